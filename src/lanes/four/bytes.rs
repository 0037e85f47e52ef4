//! Sixteen bytes of SSE2, NEON or wasm simd128, through `wide`.

use bytemuck::must_cast;
use wide::{i16x8, u8x16};

use super::F32x4;
use crate::lanes::Bytes;

impl Bytes for u8x16 {
    type Floats = F32x4;

    #[inline]
    fn narrowed([a, b, c, d]: [F32x4; 4]) -> Self {
        Self::narrow_i16x8(shorts(a, b), shorts(c, d))
    }

    #[inline]
    fn splat(value: u8) -> Self {
        Self::splat(value)
    }

    #[inline]
    fn saturating_sub(self, other: Self) -> Self {
        self.saturating_sub(other)
    }

    #[inline]
    fn equal_bits(self, other: Self) -> u32 {
        self.simd_eq(other).to_bitmask()
    }
}

#[inline]
fn shorts(low: F32x4, high: F32x4) -> i16x8 {
    i16x8::from_i32x8_saturate(must_cast([low.0.fast_trunc_int(), high.0.fast_trunc_int()]))
}
