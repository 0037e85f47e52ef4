//! The lane trait, its back ends and dispatch. The only home of `unsafe` and target conditions.
//!
//! Every operation is one correctly rounded IEEE 754 operation, or exact, so all back ends give
//! the same bits. There is no fused multiply-add, reciprocal estimate or horizontal sum.
//!
//! Code that is generic over [`Lanes`] must be `#[inline(always)]`, closures included: a function
//! left out of line is compiled without AVX, and calls each intrinsic instead of containing it.

#![allow(unsafe_code)]

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A closure that is always inlined, in a place where Rust takes no attribute.
macro_rules! inlined {
    ($($closure:tt)*) => {{
        #[inline(always)]
        $($closure)*
    }};
}

/// A loop that is always unrolled, so that an index which picks an axis or a corner is a constant.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
}

/// Implements operator traits on a register wrapper.
macro_rules! operators {
    (#[$inline:meta] $type:ident: $($trait:ident $method:ident |$a:ident $(, $b:ident)?| $body:expr;)*) => {$(
        impl core::ops::$trait for $type {
            type Output = Self;
            #[$inline]
            fn $method(self $(, $type($b): Self)?) -> Self {
                let $a = self.0;
                Self($body)
            }
        }
    )*};
}

#[cfg(target_feature = "sse2")]
pub(crate) mod avx;
#[cfg(target_feature = "sse2")]
mod avx2;
mod backend;
mod bytes;
mod columns;
mod double;
#[cfg(any(
    target_feature = "sse2",
    all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
pub(crate) mod four;
mod instruction;
mod scalar;
mod stack;
#[cfg(test)]
mod tests;
mod vector;

pub use backend::Backend;
pub(crate) use backend::{InstructionSet, dispatch};
pub(crate) use bytes::{ByteWork, Bytes, HAS_BYTES};
pub use columns::Chunk;
pub(crate) use columns::{Columns, Groups, Padded, Pointer, Row};
pub(crate) use double::Double;
pub(crate) use inlined;
pub(crate) use instruction::{CACHE_LINE, prefetch, prefetch_lines, rarely, sqrt};
pub(crate) use stack::Stack;
pub(crate) use unrolled;
pub(crate) use vector::Wide3;

// `Narrow` is the lanes for the coordinates of one point: four wherever the target has SIMD, with no dispatch.
#[cfg(any(
    target_feature = "sse2",
    all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
pub(crate) use four::{F32x4 as Narrow, equal_words};
#[cfg(not(any(
    target_feature = "sse2",
    all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
pub(crate) use {f32 as Narrow, scalar::equal_words};

/// The number of lanes in the widest back end.
pub(crate) const MAX_WIDTH: usize = 8;

/// The number of values in a column of a [`Chunk`], of a tree's block and of a stored hull. Stored files and the order
/// of results depend on it, so it stays the same whatever back ends there are.
pub(crate) const OCTET: usize = 8;

const _: () = assert!(OCTET.is_multiple_of(MAX_WIDTH), "a column must fill whole registers");

/// 2^23. Adding a small whole number to it leaves that number in the low bits of the sum, which `to_bits` can read
/// with no conversion.
pub(crate) const WHOLE: f32 = (1 << 23) as f32;

/// The low bits of a float in which `Lanes::numbered` stores the index of its lane.
const LANE_BITS: u32 = MAX_WIDTH as u32 - 1;

/// A register of `f32` values.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The number of lanes: a divisor of [`MAX_WIDTH`].
    const WIDTH: usize;
    /// Whether a branch that skips a few operations pays: true on the small in-order processors
    /// that have no SIMD, and false on those where a mispredicted branch costs dozens.
    const SHORT_CIRCUIT: bool = !backend::HAS_SIMD;
    /// The result of a comparison.
    type Mask: Mask;
    /// The lanes as `[f32; WIDTH]`.
    type Array: Copy + Default + AsRef<[f32]> + AsMut<[f32]> + for<'a> TryFrom<&'a [f32]>;

    fn splat(value: f32) -> Self;
    fn from_array(values: Self::Array) -> Self;
    fn to_array(self) -> Self::Array;

    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// `if self < other { self } else { other }`: a tie or a NaN gives `other`.
    fn min(self, other: Self) -> Self;
    /// `if self > other { self } else { other }`: a tie or a NaN gives `other`.
    fn max(self, other: Self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// The least lane, in every lane. None may be NaN, and the sign of a zero is left open.
    fn least(self) -> Self;
    /// Puts each lane's number, counted from `first`, in its lowest three bits.
    fn numbered(self, first: usize) -> Self;

    /// Runs `work`, which must be `#[inline(always)]`, in a separate function that is compiled with this back
    /// end's instructions.
    #[inline(never)]
    fn outlined<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Runs `work`, which must be `#[inline(always)]` and short, in an inlinable function that is compiled with this
    /// back end's instructions.
    ///
    /// This only shortens the build. The compiler copies the body of an `#[inline(always)]` function before optimising
    /// it, and so optimises it again at every call. It optimises this function first, and then copies it.
    #[inline]
    fn simplified<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Reduces `WIDTH` registers at once: lane `i` of the result is all the lanes of `register(i)`, combined by
    /// `merge` in any order.
    #[inline(always)]
    fn merge_each(register: impl Fn(usize) -> Self, merge: impl Fn(Self, Self) -> Self) -> Self {
        let column = inlined!(|column| Self::from_fn(|lane| register(lane).lane(column)));
        (1..Self::WIDTH).fold(column(0), |merged, next| merge(merged, column(next)))
    }

    /// The greatest lane, in every lane. As for [`least`](Self::least), none may be NaN, and the sign of a
    /// zero is left open.
    #[inline(always)]
    fn greatest(self) -> Self {
        -(-self).least()
    }

    /// Transposes `rows`, one for each lane, into a register for each column. A row has four to eight values.
    #[inline(always)]
    fn columns_of<const N: usize>(rows: &[[f32; N]]) -> [Self; N] {
        let mut columns = [Self::zero(); N];
        for column in 0..N {
            columns[column] = Self::from_fn(
                #[inline(always)]
                |lane| rows.get(lane).map_or(0.0, |row| row[column]),
            );
        }
        columns
    }

    /// Transposes eight `columns` into a row for each lane: the reverse of `columns_of`.
    #[inline(always)]
    fn rows_of(columns: [Self; 8]) -> [[f32; 8]; MAX_WIDTH] {
        let mut rows = [[0.0; 8]; MAX_WIDTH];
        for lane in 0..Self::WIDTH {
            for column in 0..8 {
                rows[lane][column] = columns[column].lane(lane);
            }
        }
        rows
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn scale(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }

    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }

    /// One over this, by a true division.
    #[inline(always)]
    fn inverse(self) -> Self {
        Self::splat(1.0) / self
    }

    /// Clamps to 0..=1, and turns NaN into zero.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.max(Self::zero()).min(Self::splat(1.0))
    }

    #[inline(always)]
    fn everywhere() -> Self::Mask {
        Self::zero().le(Self::zero())
    }

    /// The lanes that are not NaN.
    #[inline(always)]
    fn is_number(self) -> Self::Mask {
        self.le(self)
    }

    /// The lanes in which neither is NaN.
    #[inline(always)]
    fn both_numbers(self, other: Self) -> Self::Mask {
        self.is_number() & other.is_number()
    }

    /// The sum, rounded toward positive infinity by at most two units in the last place.
    #[inline(always)]
    fn add_up(self, other: Self) -> Self {
        let sum = self + other;
        // Subtracting the larger term from the sum is exact (Dekker), so one of these two comparisons detects a sum
        // that was rounded down.
        let short = (sum - self).lt(other) | (sum - other).lt(self);
        Self::select(short, sum + sum.abs().scale(f32::EPSILON), sum)
    }

    /// The difference, rounded toward negative infinity.
    #[inline(always)]
    fn sub_down(self, other: Self) -> Self {
        Self::zero() - other.add_up(-self)
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> f32 {
        self.to_array().as_ref()[lane % Self::WIDTH]
    }

    /// A mask of the first `count` lanes.
    #[inline(always)]
    fn first(count: usize) -> Self::Mask {
        Self::from_fn(|lane| lane as f32).lt(Self::splat(count.min(MAX_WIDTH) as u8 as f32))
    }

    /// Loads a register from `values`, starting at the index `first`; all zeros if the slice is too short.
    #[inline(always)]
    fn load(values: &[f32], first: usize) -> Self {
        // With debug assertions on, `copy_from_slice` would send every load through the stack.
        Self::from_array(match values.get(first..first + Self::WIDTH).map(Self::Array::try_from) {
            Some(Ok(lanes)) => lanes,
            _ => Self::Array::default(),
        })
    }

    /// Loads lanes from little-endian bytes, which need no alignment.
    #[inline(always)]
    fn load_le(values: &[[u8; 4]; OCTET], first: usize) -> Self {
        let first = first % OCTET / Self::WIDTH * Self::WIDTH;
        if cfg!(target_endian = "big") {
            return Self::from_fn(|lane| f32::from_le_bytes(values[(first + lane) % OCTET]));
        }
        // SAFETY: `first` is a multiple of the width below `OCTET`, so the lanes are in bounds, and any bits are
        // floats.
        Self::from_array(unsafe {
            values.as_ptr().add(first).cast::<Self::Array>().read_unaligned()
        })
    }

    /// Stores this register in `values`, starting at the index `first`; does nothing if the slice is too short.
    #[inline(always)]
    fn store(self, values: &mut [f32], first: usize) {
        if let Some(slots) = values.get_mut(first..).and_then(|rest| rest.get_mut(..Self::WIDTH)) {
            slots.copy_from_slice(self.to_array().as_ref());
        }
    }

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> f32) -> Self {
        let mut values = Self::Array::default();
        for index in 0..Self::WIDTH {
            values.as_mut()[index] = lane(index);
        }
        Self::from_array(values)
    }
}

/// A truth value for each lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Lane `i` as bit `i`.
    fn bits(self) -> u32;

    #[inline(always)]
    fn none(self) -> bool {
        self.bits() == 0
    }
}
