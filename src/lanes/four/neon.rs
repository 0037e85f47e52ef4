//! NEON, on AArch64. Its own minimum and maximum pass a NaN on, so these compare and select.

pub(super) use core::arch::aarch64::{
    float32x4_t as Floats, uint32x4_t as Bits, vabsq_f32 as abs, vaddq_f32 as add,
    vandq_u32 as and, vbslq_f32 as select, vcleq_f32 as le, vcltq_f32 as lt, vdivq_f32 as div,
    vdupq_n_f32 as splat, vmulq_f32 as mul, vmvnq_u32 as not, vnegq_f32 as neg, vorrq_u32 as or,
    vsqrtq_f32 as sqrt, vsubq_f32 as sub, vzip1q_f32 as zip_low, vzip2q_f32 as zip_high,
};
use core::arch::aarch64::{
    vaddvq_u32, vget_lane_u64, vmovn_u32, vreinterpret_u64_u16, vreinterpretq_u32_f32,
};

#[inline]
#[target_feature(enable = "neon")]
pub(super) fn min(a: Floats, b: Floats) -> Floats {
    select(lt(a, b), a, b)
}

#[inline]
#[target_feature(enable = "neon")]
pub(super) fn max(a: Floats, b: Floats) -> Floats {
    select(lt(b, a), a, b)
}

/// The bits of `yes` where `mask` has a one, and otherwise those of `no`.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn merge_bits(mask: Floats, yes: Floats, no: Floats) -> Floats {
    select(vreinterpretq_u32_f32(mask), yes, no)
}

/// No instruction gathers the lanes' bits, so each lane keeps its own bit, and the lanes are summed.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn bits(mask: Bits) -> u32 {
    // SAFETY: both types are four words.
    vaddvq_u32(and(mask, unsafe { core::mem::transmute::<[u32; 4], Bits>([1, 2, 4, 8]) }))
}

/// Narrowing the lanes to one word is quicker than that sum.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn none(mask: Bits) -> bool {
    vget_lane_u64::<0>(vreinterpret_u64_u16(vmovn_u32(mask))) == 0
}
