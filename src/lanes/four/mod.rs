//! Four lanes, over the instructions of SSE2, NEON or wasm simd128. The target has one of them, so nothing is detected.
//!
//! The operations are `#[inline]` and not `#[inline(always)]`, which builds sooner: see [`Lanes::simplified`].

#[cfg_attr(target_feature = "sse2", path = "sse2.rs")]
#[cfg_attr(target_feature = "neon", path = "neon.rs")]
#[cfg_attr(target_feature = "simd128", path = "simd128.rs")]
mod instructions;

use super::{LANE_BITS, Lanes, MAX_WIDTH, Mask};

#[derive(Clone, Copy, Debug)]
pub struct F32x4(instructions::Floats);

#[derive(Clone, Copy, Debug)]
pub struct Mask4(instructions::Bits);

/// Calls one of the `instructions`.
macro_rules! run {
    ($instruction:ident($($argument:expr),*)) => {{
        #[allow(unused_unsafe, reason = "some of them are safe to call")]
        // SAFETY: they touch no memory, and the target has them.
        unsafe { instructions::$instruction($($argument),*) }
    }};
}

operators! { #[inline] F32x4:
    Add add |a, b| run!(add(a, b));
    Sub sub |a, b| run!(sub(a, b));
    Mul mul |a, b| run!(mul(a, b));
    Div div |a, b| run!(div(a, b));
    Neg neg |a| run!(neg(a));
}

operators! { #[inline] Mask4:
    BitAnd bitand |a, b| run!(and(a, b));
    BitOr bitor |a, b| run!(or(a, b));
    Not not |a| run!(not(a));
}

impl Lanes for F32x4 {
    const WIDTH: usize = 4;
    type Mask = Mask4;
    type Array = [f32; 4];

    #[inline]
    fn splat(value: f32) -> Self {
        Self(run!(splat(value)))
    }

    #[inline]
    fn from_array(values: [f32; 4]) -> Self {
        // SAFETY: both types are four floats. A checked cast goes through memory in a debugging build.
        Self(unsafe { core::mem::transmute::<[f32; 4], instructions::Floats>(values) })
    }

    #[inline]
    fn to_array(self) -> [f32; 4] {
        // SAFETY: both types are four floats.
        unsafe { core::mem::transmute::<instructions::Floats, [f32; 4]>(self.0) }
    }

    #[inline]
    fn abs(self) -> Self {
        Self(run!(abs(self.0)))
    }

    #[inline]
    fn sqrt(self) -> Self {
        Self(run!(sqrt(self.0)))
    }

    #[inline]
    fn min(self, other: Self) -> Self {
        Self(run!(min(self.0, other.0)))
    }

    #[inline]
    fn max(self, other: Self) -> Self {
        Self(run!(max(self.0, other.0)))
    }

    #[inline]
    fn lt(self, other: Self) -> Mask4 {
        Mask4(run!(lt(self.0, other.0)))
    }

    #[inline]
    fn le(self, other: Self) -> Mask4 {
        Mask4(run!(le(self.0, other.0)))
    }

    #[inline]
    fn select(mask: Mask4, yes: Self, no: Self) -> Self {
        Self(run!(select(mask.0, yes.0, no.0)))
    }

    #[inline]
    fn least(self) -> Self {
        let [a, b, c, d] = self.to_array();
        let halves = self.min(Self::from_array([c, d, a, b]));
        let [a, b, c, d] = halves.to_array();
        halves.min(Self::from_array([b, a, d, c]))
    }

    #[inline]
    fn numbered(self, first: usize) -> Self {
        let first = first as u32;
        let numbers = Self::from_array(bytemuck::cast([first, first + 1, first + 2, first + 3]));
        let low = Self::splat(f32::from_bits(LANE_BITS));
        Self(run!(merge_bits(low.0, numbers.0, self.0)))
    }

    #[inline(always)]
    fn columns_of<const N: usize>(rows: &[[f32; N]]) -> [Self; N] {
        let mut columns = [Self::zero(); N];
        let Some([a, b, c, d]) = rows.first_chunk() else { return columns };
        for first in [0, N - 4] {
            let quad = inlined!(|row: &[f32; N]| Self::load(row, first));
            let quads = transpose([quad(a), quad(b), quad(c), quad(d)]);
            [columns[first], columns[first + 1], columns[first + 2], columns[first + 3]] = quads;
        }
        columns
    }

    #[inline]
    fn rows_of([a, b, c, d, e, f, g, h]: [Self; 8]) -> [[f32; 8]; MAX_WIDTH] {
        let (mut rows, low, high) =
            ([[0.0; 8]; MAX_WIDTH], transpose([a, b, c, d]), transpose([e, f, g, h]));
        for lane in 0..4 {
            low[lane].store(&mut rows[lane], 0);
            high[lane].store(&mut rows[lane], 4);
        }
        rows
    }
}

impl Mask for Mask4 {
    #[inline]
    fn bits(self) -> u32 {
        run!(bits(self.0))
    }

    #[inline]
    fn none(self) -> bool {
        run!(none(self.0))
    }
}

#[inline]
fn transpose([a, b, c, d]: [F32x4; 4]) -> [F32x4; 4] {
    let zip =
        |a: F32x4, b: F32x4| [F32x4(run!(zip_low(a.0, b.0))), F32x4(run!(zip_high(a.0, b.0)))];
    let ([low_ac, high_ac], [low_bd, high_bd]) = (zip(a, c), zip(b, d));
    let ([first, second], [third, fourth]) = (zip(low_ac, low_bd), zip(high_ac, high_bd));
    [first, second, third, fourth]
}
