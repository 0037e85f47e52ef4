//! Four lanes through `wide`: SSE2, NEON or wasm simd128.

use wide::f32x4;

use super::{LANE_BITS, Lanes, Mask};

#[derive(Clone, Copy, Debug)]
pub struct F32x4(f32x4);

#[derive(Clone, Copy, Debug)]
pub struct Mask4(f32x4);

operators! { F32x4:
    Add add |a, b| a + b;
    Sub sub |a, b| a - b;
    Mul mul |a, b| a * b;
    Div div |a, b| a / b;
    Neg neg |a| a ^ f32x4::splat(-0.0);
}

operators! { Mask4:
    BitAnd bitand |a, b| a & b;
    BitOr bitor |a, b| a | b;
    Not not |a| !a;
}

/// Intel specifies that a tie or a NaN gives the second operand, as the trait does. `wide` leaves that
/// open, so this calls the instruction itself.
#[cfg(target_feature = "sse2")]
macro_rules! pick {
    ($instruction:ident, $wins:ident, $a:ident, $b:ident) => {{
        use bytemuck::cast;
        // SAFETY: it touches no memory, and the target has SSE2.
        Self(cast(unsafe { super::instruction::x86::$instruction(cast($a.0), cast($b.0)) }))
    }};
}

/// The minimum and maximum of NEON and wasm pass a NaN on, so these compare and select.
#[cfg(not(target_feature = "sse2"))]
macro_rules! pick {
    ($instruction:ident, $wins:ident, $a:ident, $b:ident) => {
        Self::select($a.$wins($b), $a, $b)
    };
}

impl Lanes for F32x4 {
    const WIDTH: usize = 4;
    type Mask = Mask4;
    type Array = [f32; 4];

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }

    #[inline(always)]
    fn from_array(values: [f32; 4]) -> Self {
        Self(f32x4::from_array(values))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        pick!(_mm_min_ps, lt, self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        pick!(_mm_max_ps, gt, self, other)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Mask4 {
        Mask4(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Mask4 {
        Mask4(self.0.simd_le(other.0))
    }

    #[inline(always)]
    fn select(mask: Mask4, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }

    #[inline(always)]
    fn least(self) -> Self {
        let [a, b, c, d] = self.to_array();
        let halves = self.min(Self::from_array([c, d, a, b]));
        let [a, b, c, d] = halves.to_array();
        halves.min(Self::from_array([b, a, d, c]))
    }

    #[inline(always)]
    fn numbered(self, first: usize) -> Self {
        let first = first as u32;
        let numbers: f32x4 = bytemuck::cast([first, first + 1, first + 2, first + 3]);
        Self(self.0 & bytemuck::cast::<_, f32x4>([!LANE_BITS; 4]) | numbers)
    }
}

impl Mask for Mask4 {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.to_bitmask()
    }
}
