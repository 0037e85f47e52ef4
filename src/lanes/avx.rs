//! Eight lanes of AVX, chosen at run time. AVX2 is not needed.
//!
//! `wide` picks its instructions at compile time, so these wrap `core::arch` directly.

use super::x86::*;
use super::{Lanes, Mask};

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
            work()
        }
        // SAFETY: only `detect` makes an `Avx`, after finding the feature.
        unsafe { enter(work) }
    }
}

/// Must be named by `dispatch!` alone, which does so only inside [`Avx::run`].
#[derive(Clone, Copy, Debug)]
pub struct F32x8(__m256);

#[derive(Clone, Copy, Debug)]
pub struct Mask8(__m256);

/// Calls AVX intrinsics that work on registers.
macro_rules! avx {
    ($call:expr) => {
        // SAFETY: these touch no memory, and the types of this module are used only under `Avx::run`.
        unsafe { $call }
    };
}

operators! { F32x8:
    Add add |a, b| avx!(_mm256_add_ps(a, b));
    Sub sub |a, b| avx!(_mm256_sub_ps(a, b));
    Mul mul |a, b| avx!(_mm256_mul_ps(a, b));
    Div div |a, b| avx!(_mm256_div_ps(a, b));
    Neg neg |a| avx!(_mm256_xor_ps(a, _mm256_set1_ps(-0.0)));
}

operators! { Mask8:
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
        Self(bytemuck::cast(values))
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

    #[inline(always)]
    fn select(mask: Mask8, yes: Self, no: Self) -> Self {
        Self(avx!(_mm256_blendv_ps(no.0, yes.0, mask.0)))
    }
}

impl Mask for Mask8 {
    #[inline(always)]
    fn bits(self) -> u32 {
        avx!(_mm256_movemask_ps(self.0)) as u32
    }
}
