//! SSE2. Intel specifies that a minimum or maximum gives its second operand on a tie or a NaN, as [`Lanes`] does.
//!
//! [`Lanes`]: crate::lanes::Lanes

pub(super) use crate::lanes::instruction::x86::{
    __m128 as Floats, __m128 as Bits, _mm_add_ps as add, _mm_and_ps as and, _mm_cmple_ps as le,
    _mm_cmplt_ps as lt, _mm_div_ps as div, _mm_max_ps as max, _mm_min_ps as min, _mm_mul_ps as mul,
    _mm_or_ps as or, _mm_set1_ps as splat, _mm_sqrt_ps as sqrt, _mm_sub_ps as sub,
    _mm_unpackhi_ps as zip_high, _mm_unpacklo_ps as zip_low,
};
use crate::lanes::instruction::x86::{_mm_andnot_ps, _mm_movemask_ps, _mm_xor_ps};
pub(super) use merge_bits as select;

#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn neg(value: Floats) -> Floats {
    _mm_xor_ps(value, splat(-0.0))
}

#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn abs(value: Floats) -> Floats {
    _mm_andnot_ps(splat(-0.0), value)
}

#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn not(mask: Bits) -> Bits {
    _mm_xor_ps(mask, splat(f32::from_bits(!0)))
}

/// The bits of `yes` where `mask` has a one, and otherwise those of `no`.
#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn merge_bits(mask: Floats, yes: Floats, no: Floats) -> Floats {
    or(and(mask, yes), _mm_andnot_ps(mask, no))
}

#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn bits(mask: Bits) -> u32 {
    _mm_movemask_ps(mask) as u32
}

#[inline]
#[target_feature(enable = "sse2")]
pub(super) fn none(mask: Bits) -> bool {
    bits(mask) == 0
}
