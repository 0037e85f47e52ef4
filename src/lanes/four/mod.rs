//! Four lanes of SSE2, NEON or wasm simd128, through `wide`. The target has one of them, so nothing is detected.
//!
//! The operations are `#[inline]` and not `#[inline(always)]`, which builds sooner: see [`Lanes::simplified`].

#[cfg(target_arch = "arm64ec")]
mod arm64ec;
#[cfg(not(target_arch = "arm64ec"))]
mod bytes;

#[cfg(target_arch = "arm64ec")]
use arm64ec::f32x4;
#[cfg(not(target_arch = "arm64ec"))]
use wide::f32x4;

#[cfg(target_arch = "arm64ec")]
pub(crate) use super::scalar::equal_words;
use super::{LANE_BITS, Lanes, MAX_WIDTH, Mask};

#[derive(Clone, Copy, Debug)]
pub struct F32x4(f32x4);

/// Each lane is all ones or all zeros.
#[derive(Clone, Copy, Debug)]
pub struct Mask4(f32x4);

operators! { #[inline] F32x4:
    Add add |a, b| a + b;
    Sub sub |a, b| a - b;
    Mul mul |a, b| a * b;
    Div div |a, b| a / b;
    Neg neg |a| -a;
}

operators! { #[inline] Mask4:
    BitAnd bitand |a, b| a & b;
    BitOr bitor |a, b| a | b;
    Not not |a| !a;
}

/// Defines `min` or `max`, which must give the second argument on a tie or a NaN. Those of `wide` may give either, so
/// their bits could differ between processors.
///
/// SSE2 and simd128 each have one instruction for this, where a compare and a select would take four instructions on
/// SSE2 and two on simd128. NEON has none.
macro_rules! extreme {
    ($name:ident: $sse2:ident, $simd128:ident, $wins:ident) => {
        #[inline]
        fn $name(self, other: Self) -> Self {
            #[cfg(target_feature = "sse2")]
            return Self(
                // SAFETY: it touches no memory, and the target has SSE2.
                unsafe { super::instruction::x86::$sse2(self.0.into(), other.0.into()) }.into(),
            );
            // This instruction gives its first operand on a tie or a NaN.
            #[cfg(target_feature = "simd128")]
            return Self(core::arch::wasm32::$simd128(other.0.into(), self.0.into()).into());
            #[cfg(target_feature = "neon")]
            return Self::select(self.$wins(other), self, other);
        }
    };
}

impl Lanes for F32x4 {
    const WIDTH: usize = 4;
    type Mask = Mask4;
    type Array = [f32; 4];

    #[inline]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }

    #[inline]
    fn from_array(values: [f32; 4]) -> Self {
        Self(f32x4::from_array(values))
    }

    #[inline]
    fn to_array(self) -> [f32; 4] {
        self.0.to_array()
    }

    #[inline]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    extreme!(min: _mm_min_ps, f32x4_pmin, lt);
    extreme!(max: _mm_max_ps, f32x4_pmax, gt);

    #[inline]
    fn lt(self, other: Self) -> Mask4 {
        Mask4(self.0.simd_lt(other.0))
    }

    #[inline]
    fn le(self, other: Self) -> Mask4 {
        Mask4(self.0.simd_le(other.0))
    }

    #[inline]
    fn select(mask: Mask4, yes: Self, no: Self) -> Self {
        Self(mask.0.bitselect(yes.0, no.0))
    }

    #[inline]
    fn least(self) -> Self {
        Self::splat(self.0.fast_reduce_min())
    }

    #[inline]
    fn greatest(self) -> Self {
        Self::splat(self.0.fast_reduce_max())
    }

    #[inline(always)]
    fn merge_each(register: impl Fn(usize) -> Self, merge: impl Fn(Self, Self) -> Self) -> Self {
        let [a, b, c, d] = transpose([register(0), register(1), register(2), register(3)]);
        merge(merge(a, b), merge(c, d))
    }

    #[inline]
    fn numbered(self, first: usize) -> Self {
        let first = first as u32;
        let numbers = f32x4::from_array(bytemuck::cast([first, first + 1, first + 2, first + 3]));
        Self(f32x4::splat(f32::from_bits(LANE_BITS)).bitselect(numbers, self.0))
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
        self.0.to_bitmask()
    }

    #[inline]
    fn none(self) -> bool {
        self.0.none()
    }
}

#[inline]
fn transpose([a, b, c, d]: [F32x4; 4]) -> [F32x4; 4] {
    let [a, b, c, d] = f32x4::transpose([a.0, b.0, c.0, d.0]);
    [F32x4(a), F32x4(b), F32x4(c), F32x4(d)]
}

/// A mask in which bit `i` is set if `words[i]` equals `value`.
#[cfg(not(target_arch = "arm64ec"))]
#[inline]
pub(crate) fn equal_words(words: &[u32; 8], value: u32) -> u32 {
    let ([low, high], value): ([wide::u32x4; 2], _) =
        (bytemuck::must_cast(*words), wide::u32x4::splat(value));
    low.simd_eq(value).to_bitmask() | high.simd_eq(value).to_bitmask() << 4
}
