//! Eight lanes of AVX, chosen at run time. AVX2 is not needed.

use super::instruction::x86::*;
use super::{LANE_BITS, Lanes, Mask};

cpufeatures::new!(cpuid, "avx", "popcnt");

/// Proof that the processor and the operating system support AVX, and POPCNT, which is older.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Avx(());

impl Avx {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        cpuid::get().then_some(Self(()))
    }

    /// Runs `work`, which must be `#[inline(always)]`, compiled for AVX.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx,popcnt")]
        fn enter<R>(work: impl FnOnce() -> R) -> R {
            align_stack();
            work()
        }
        // SAFETY: only `detect` makes an `Avx`, after finding the feature.
        unsafe { enter(work) }
    }
}

/// Makes the compiler align this function's frame for a register. Otherwise it may spill registers across cache
/// lines, in every other run of a program.
#[inline(always)]
pub(super) fn align_stack() {
    core::hint::black_box(&core::mem::MaybeUninit::<__m256>::uninit());
}

/// Eight `f32` lanes in an AVX register. Its methods run AVX instructions unchecked, so only `dispatch!`, inside
/// [`Avx::run`], and the byte lanes of AVX2, which implies AVX, may name this type.
#[derive(Clone, Copy, Debug)]
pub struct F32x8(pub(super) __m256);

#[derive(Clone, Copy, Debug)]
pub struct Mask8(__m256);

/// Calls AVX intrinsics that work on registers.
macro_rules! avx {
    ($call:expr) => {
        // SAFETY: these touch no memory, and the types of this module are used only under `Avx::run`.
        unsafe { $call }
    };
}

operators! { #[inline(always)] F32x8:
    Add add |a, b| avx!(_mm256_add_ps(a, b));
    Sub sub |a, b| avx!(_mm256_sub_ps(a, b));
    Mul mul |a, b| avx!(_mm256_mul_ps(a, b));
    Div div |a, b| avx!(_mm256_div_ps(a, b));
    Neg neg |a| avx!(_mm256_xor_ps(a, _mm256_set1_ps(-0.0)));
}

operators! { #[inline(always)] Mask8:
    BitAnd bitand |a, b| avx!(_mm256_and_ps(a, b));
    BitOr bitor |a, b| avx!(_mm256_or_ps(a, b));
    Not not |a| avx!(_mm256_xor_ps(a, _mm256_castsi256_ps(_mm256_set1_epi32(-1))));
}

impl Lanes for F32x8 {
    const WIDTH: usize = 8;
    type Mask = Mask8;
    type Array = [f32; 8];

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(avx!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn from_array(values: [f32; 8]) -> Self {
        // SAFETY: both types are eight floats. A checked cast goes through memory in a debugging build.
        Self(unsafe { core::mem::transmute::<[f32; 8], __m256>(values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 8] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(avx!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(avx!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(avx!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(avx!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Mask8 {
        Mask8(avx!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Mask8 {
        Mask8(avx!(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)))
    }

    /// The mask with every lane set. The default compares zero with zero, which the compiler does not fold for AVX.
    #[inline(always)]
    fn everywhere() -> Mask8 {
        Mask8(avx!(_mm256_castsi256_ps(_mm256_set1_epi32(-1))))
    }

    #[inline(always)]
    fn both_numbers(self, other: Self) -> Mask8 {
        Mask8(avx!(_mm256_cmp_ps::<_CMP_ORD_Q>(self.0, other.0)))
    }

    #[inline(always)]
    fn select(mask: Mask8, yes: Self, no: Self) -> Self {
        Self(avx!(blend(no.0, yes.0, mask.0)))
    }

    #[inline(always)]
    fn outlined<R>(work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx,popcnt")]
        fn apart<R>(work: impl FnOnce() -> R) -> R {
            align_stack();
            work()
        }
        // SAFETY: this type is used only under `Avx::run`, which has found both features.
        unsafe { apart(work) }
    }

    #[inline(always)]
    fn simplified<R>(work: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx,popcnt")]
        fn within<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: as for `outlined`.
        unsafe { within(work) }
    }

    #[inline(always)]
    fn least(self) -> Self {
        let halves = self.min(Self(avx!(_mm256_permute2f128_ps::<1>(self.0, self.0))));
        let pairs = halves.min(Self(avx!(_mm256_permute_ps::<0b01_00_11_10>(halves.0))));
        pairs.min(Self(avx!(_mm256_permute_ps::<0b10_11_00_01>(pairs.0))))
    }

    #[inline(always)]
    fn greatest(self) -> Self {
        let halves = self.max(Self(avx!(_mm256_permute2f128_ps::<1>(self.0, self.0))));
        let pairs = halves.max(Self(avx!(_mm256_permute_ps::<0b01_00_11_10>(halves.0))));
        pairs.max(Self(avx!(_mm256_permute_ps::<0b10_11_00_01>(pairs.0))))
    }

    #[inline(always)]
    fn merge_each(register: impl Fn(usize) -> Self, merge: impl Fn(Self, Self) -> Self) -> Self {
        let twos = inlined!(|Self(a), Self(b)| merge(
            Self(avx!(_mm256_unpacklo_ps(a, b))),
            Self(avx!(_mm256_unpackhi_ps(a, b)))
        ));
        let fours = inlined!(|Self(a), Self(b)| merge(
            Self(avx!(_mm256_shuffle_ps::<0b01_00_01_00>(a, b))),
            Self(avx!(_mm256_shuffle_ps::<0b11_10_11_10>(a, b))),
        ));
        let half = inlined!(|at: usize| fours(
            twos(register(at), register(at + 1)),
            twos(register(at + 2), register(at + 3))
        ));
        let (Self(low), Self(high)) = (half(0), half(4));
        merge(
            Self(avx!(_mm256_permute2f128_ps::<0x20>(low, high))),
            Self(avx!(_mm256_permute2f128_ps::<0x31>(low, high))),
        )
    }

    #[inline(always)]
    fn columns_of<const N: usize>(rows: &[[f32; N]]) -> [Self; N] {
        let mut columns = [Self::zero(); N];
        let Some(rows) = rows.first_chunk::<8>() else { return columns };
        for first in [0, N - 4] {
            let mut quads = [Self::zero().0; 4];
            for lane in 0..4 {
                let mut halves = [0.0; 8];
                halves[..4].copy_from_slice(&rows[lane][first..][..4]);
                halves[4..].copy_from_slice(&rows[lane + 4][first..][..4]);
                quads[lane] = Self::from_array(halves).0;
            }
            let quads = transpose(quads);
            for column in 0..4 {
                columns[first + column] = Self(quads[column]);
            }
        }
        columns
    }

    #[inline(always)]
    fn rows_of(columns: [Self; 8]) -> [[f32; 8]; 8] {
        let mut rows = [[0.0; 8]; 8];
        for first in [0, 4] {
            let quads = &columns[first..];
            let quads = transpose([quads[0].0, quads[1].0, quads[2].0, quads[3].0]);
            for lane in 0..4 {
                let halves = Self(quads[lane]).to_array();
                rows[lane][first..][..4].copy_from_slice(&halves[..4]);
                rows[lane + 4][first..][..4].copy_from_slice(&halves[4..]);
            }
        }
        rows
    }

    #[inline(always)]
    fn numbered(self, _: usize) -> Self {
        let [low, numbers]: [__m256; 2] =
            bytemuck::cast([[LANE_BITS; 8], [0, 1, 2, 3, 4, 5, 6, 7]]);
        Self(avx!(_mm256_or_ps(_mm256_andnot_ps(low, self.0), numbers)))
    }
}

impl Mask for Mask8 {
    #[inline(always)]
    fn bits(self) -> u32 {
        avx!(movemask(self.0))
    }
}

// `movemask` and `blend` are written in assembly, because the compiler turns their intrinsics into vectors of single
// bits. Without AVX2 it then packs and unpacks those through half a dozen instructions, just where a branch waits for
// them. Miri runs no assembly, so it gets the intrinsics.

#[cfg(miri)]
use _mm256_blendv_ps as blend;

#[cfg(miri)]
#[target_feature(enable = "avx")]
fn movemask(mask: __m256) -> u32 {
    _mm256_movemask_ps(mask) as u32
}

#[cfg(not(miri))]
#[inline]
#[target_feature(enable = "avx")]
fn movemask(mask: __m256) -> u32 {
    let bits: u32;
    // SAFETY: the instruction only reads one register and writes another, with a bit for each of eight lanes.
    unsafe {
        core::arch::asm!(
            "vmovmskps {bits:e}, {mask}",
            bits = lateout(reg) bits,
            mask = in(ymm_reg) mask,
            options(pure, nomem, nostack, preserves_flags),
        );
        #[cfg(not(debug_assertions))]
        core::hint::assert_unchecked(bits < 1 << 8);
    }
    bits
}

#[cfg(not(miri))]
#[inline]
#[target_feature(enable = "avx")]
fn blend(no: __m256, yes: __m256, mask: __m256) -> __m256 {
    let chosen: __m256;
    // SAFETY: the instruction only reads three registers and writes one.
    unsafe {
        core::arch::asm!(
            "vblendvps {chosen}, {no}, {yes}, {mask}",
            chosen = lateout(ymm_reg) chosen,
            no = in(ymm_reg) no,
            yes = in(ymm_reg) yes,
            mask = in(ymm_reg) mask,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    chosen
}

/// Transposes two 4 by 4 matrices: one in the low halves of the four registers, and one in the high halves.
#[inline(always)]
fn transpose([a, b, c, d]: [__m256; 4]) -> [__m256; 4] {
    avx!({
        let (ab, cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let (high_ab, high_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0b01_00_01_00>(ab, cd),
            _mm256_shuffle_ps::<0b11_10_11_10>(ab, cd),
            _mm256_shuffle_ps::<0b01_00_01_00>(high_ab, high_cd),
            _mm256_shuffle_ps::<0b11_10_11_10>(high_ab, high_cd),
        ]
    })
}
