//! WebAssembly's simd128. Its pseudo-minimum and pseudo-maximum give their first operand on a tie or a NaN.

pub(super) use core::arch::wasm32::{
    f32x4_abs as abs, f32x4_add as add, f32x4_div as div, f32x4_le as le, f32x4_lt as lt,
    f32x4_mul as mul, f32x4_neg as neg, f32x4_splat as splat, f32x4_sqrt as sqrt, f32x4_sub as sub,
    v128 as Floats, v128 as Bits, v128_and as and, v128_not as not, v128_or as or,
};
use core::arch::wasm32::{
    f32x4_pmax, f32x4_pmin, i32x4_bitmask, i32x4_shuffle, v128_any_true, v128_bitselect,
};
pub(super) use merge_bits as select;

#[inline]
pub(super) fn min(a: Floats, b: Floats) -> Floats {
    f32x4_pmin(b, a)
}

#[inline]
pub(super) fn max(a: Floats, b: Floats) -> Floats {
    f32x4_pmax(b, a)
}

/// The bits of `yes` where `mask` has a one, and otherwise those of `no`.
#[inline]
pub(super) fn merge_bits(mask: Floats, yes: Floats, no: Floats) -> Floats {
    v128_bitselect(yes, no, mask)
}

#[inline]
pub(super) fn zip_low(a: Floats, b: Floats) -> Floats {
    i32x4_shuffle::<0, 4, 1, 5>(a, b)
}

#[inline]
pub(super) fn zip_high(a: Floats, b: Floats) -> Floats {
    i32x4_shuffle::<2, 6, 3, 7>(a, b)
}

#[inline]
pub(super) fn bits(mask: Bits) -> u32 {
    i32x4_bitmask(mask).into()
}

#[inline]
pub(super) fn none(mask: Bits) -> bool {
    !v128_any_true(mask)
}
