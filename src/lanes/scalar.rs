//! One lane: the fallback, and the shapes' own methods.

use super::{LANE_BITS, Lanes, Mask};
use crate::math;

impl Lanes for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;
    type Array = [f32; 1];

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn from_array([value]: [f32; 1]) -> Self {
        value
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 1] {
        [self]
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        math::sqrt(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        math::min(self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        math::max(self, other)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    /// Without SIMD, `work` is always inlined, because the optimiser gives smaller firmware if it sees
    /// everything at once.
    #[cfg(not(any(
        target_feature = "sse2",
        all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
        all(target_arch = "wasm32", target_feature = "simd128")
    )))]
    #[inline(always)]
    fn simplified<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn least(self) -> Self {
        self
    }

    #[inline(always)]
    fn numbered(self, first: usize) -> Self {
        f32::from_bits(self.to_bits() & !LANE_BITS | first as u32)
    }
}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self)
    }
}

/// A mask in which bit `i` is set if `words[i]` equals `value`.
#[allow(dead_code, reason = "a target with SIMD has its own")]
#[inline]
pub(crate) fn equal_words(words: &[u32; 8], value: u32) -> u32 {
    (0..8).fold(0, |bits, at| bits | u32::from(words[at] == value) << at)
}
