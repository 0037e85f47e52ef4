//! Stands in for `wide::f32x4` on Arm64EC, for which `wide` has plain arrays and no NEON. With those, contacts and
//! sweeps take up to three times the instructions.

use core::arch::aarch64::*;
use core::mem::transmute;

#[derive(Clone, Copy, Debug)]
#[allow(non_camel_case_types, reason = "it has the name that it stands in for")]
pub(super) struct f32x4(float32x4_t);

macro_rules! neon {
    ($call:expr) => {
        // SAFETY: the target has NEON, these touch no memory, and any 16 bytes are valid as four floats or words.
        unsafe { $call }
    };
}

operators! { #[inline] f32x4:
    Add add |a, b| neon!(vaddq_f32(a, b));
    Sub sub |a, b| neon!(vsubq_f32(a, b));
    Mul mul |a, b| neon!(vmulq_f32(a, b));
    Div div |a, b| neon!(vdivq_f32(a, b));
    Neg neg |a| neon!(vnegq_f32(a));
    BitAnd bitand |a, b| floats(neon!(vandq_u32(words(a), words(b))));
    BitOr bitor |a, b| floats(neon!(vorrq_u32(words(a), words(b))));
    Not not |a| floats(neon!(vmvnq_u32(words(a))));
}

macro_rules! methods {
    ($($name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {
        impl f32x4 {$(
            #[inline]
            pub(super) fn $name($($arguments)*) -> $result {
                neon!($body)
            }
        )*}
    };
}

methods! {
    splat(value: f32) -> Self = Self(vdupq_n_f32(value));
    from_array(values: [f32; 4]) -> Self = Self(transmute::<[f32; 4], float32x4_t>(values));
    to_array(self) -> [f32; 4] = transmute::<float32x4_t, [f32; 4]>(self.0);
    abs(self) -> Self = Self(vabsq_f32(self.0));
    sqrt(self) -> Self = Self(vsqrtq_f32(self.0));
    simd_lt(self, other: Self) -> Self = Self(floats(vcltq_f32(self.0, other.0)));
    simd_le(self, other: Self) -> Self = Self(floats(vcleq_f32(self.0, other.0)));
    bitselect(self, ones: Self, zeros: Self) -> Self = Self(vbslq_f32(words(self.0), ones.0, zeros.0));
    fast_reduce_min(self) -> f32 = vminnmvq_f32(self.0);
    fast_reduce_max(self) -> f32 = vmaxnmvq_f32(self.0);
    to_bitmask(self) -> u32 = vaddvq_u32(vandq_u32(words(self.0), transmute::<[u32; 4], uint32x4_t>([1, 2, 4, 8])));
    none(self) -> bool = vmaxvq_u32(words(self.0)) == 0;
    transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] = {
        let (even, odd) = (vzipq_f32(a.0, c.0), vzipq_f32(b.0, d.0));
        let (low, high) = (vzipq_f32(even.0, odd.0), vzipq_f32(even.1, odd.1));
        [Self(low.0), Self(low.1), Self(high.0), Self(high.1)]
    };
}

#[inline]
fn words(floats: float32x4_t) -> uint32x4_t {
    neon!(vreinterpretq_u32_f32(floats))
}

#[inline]
fn floats(words: uint32x4_t) -> float32x4_t {
    neon!(vreinterpretq_f32_u32(words))
}
