//! Thirty-two bytes of AVX2, chosen at run time.

use bytemuck::{Pod, Zeroable};

use super::avx::{F32x8, align_stack};
use super::instruction::x86::*;
use super::{ByteWork, Bytes};

cpufeatures::new!(cpuid, "avx2", "popcnt");

/// Proof that the processor and the operating system support AVX2 and POPCNT.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        cpuid::get().then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn run<W: ByteWork>(self, work: W) -> W::Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,popcnt")]
        fn enter<W: ByteWork>(work: W) -> W::Output {
            align_stack();
            work.run::<U8x32>()
        }
        // SAFETY: only `detect` makes an `Avx2`, after finding both features.
        unsafe { enter(work) }
    }
}

/// An AVX2 register of 32 bytes. Only [`Avx2::run`] names this type, so it is never used without AVX2.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct U8x32(__m256i);

macro_rules! avx2 {
    ($call:expr) => {
        // SAFETY: these touch no memory, and a `U8x32` is used only under `Avx2::run`.
        unsafe { $call }
    };
}

operators! { #[inline(always)] U8x32:
    BitOr bitor |a, b| avx2!(_mm256_or_si256(a, b));
}

impl Bytes for U8x32 {
    type Floats = F32x8;

    #[inline(always)]
    fn narrowed([a, b, c, d]: [F32x8; 4]) -> Self {
        Self(avx2!({
            let low = _mm256_packs_epi32(_mm256_cvttps_epi32(a.0), _mm256_cvttps_epi32(b.0));
            let high = _mm256_packs_epi32(_mm256_cvttps_epi32(c.0), _mm256_cvttps_epi32(d.0));
            // Packing works within each half of a register, and so interleaves the halves in fours.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), order)
        }))
    }

    #[inline(always)]
    fn splat(value: u8) -> Self {
        Self(avx2!(_mm256_set1_epi8(value as i8)))
    }

    #[inline(always)]
    fn saturating_sub(self, other: Self) -> Self {
        Self(avx2!(_mm256_subs_epu8(self.0, other.0)))
    }

    #[inline(always)]
    fn equal_bits(self, other: Self) -> u32 {
        avx2!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, other.0))) as u32
    }
}
