//! Registers of bytes, which hold four times as many values as those of floats.

#![allow(dead_code, reason = "a target without SIMD has no bytes to run this on")]

use core::ops::BitOr;

use bytemuck::Pod;

use super::{Backend, InstructionSet, Lanes};

/// Whether [`Backend::with_bytes`] ever runs its work on this target. It does not on Arm64EC, where the `wide`
/// crate has no SIMD.
pub(crate) const HAS_BYTES: bool = super::backend::HAS_SIMD && !cfg!(target_arch = "arm64ec");

/// A register of `u8` values. Code that is generic over it must be `#[inline(always)]`, as for [`Lanes`].
pub(crate) trait Bytes: Pod + BitOr<Output = Self> {
    /// The register of floats that has the same size in bytes.
    type Floats: Lanes;
    /// The number of bytes: a divisor of 64.
    const WIDTH: usize = size_of::<Self>();

    /// Truncates each lane of the four registers to a byte, in order. The values must lie from 0 to 255.
    fn narrowed(floats: [Self::Floats; 4]) -> Self;
    fn splat(value: u8) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    /// Bit `i` tells whether byte `i` equals the other's.
    fn equal_bits(self, other: Self) -> u32;
}

/// Work that is written once for every kind of [`Bytes`].
pub(crate) trait ByteWork {
    type Output;

    fn run<B: Bytes>(self) -> Self::Output;
}

impl Backend {
    /// Runs `work` on the widest bytes that go with this back end, if it has any.
    #[inline(always)]
    pub(crate) fn with_bytes<W: ByteWork>(self, work: W) -> Option<W::Output> {
        #[cfg(target_feature = "sse2")]
        if let (InstructionSet::Avx(_), Some(avx2)) = (self.0, super::avx2::Avx2::detect()) {
            return Some(avx2.run(work));
        }
        match self.0 {
            InstructionSet::Scalar => None,
            _ => on_sixteen(work),
        }
    }
}

#[cfg(any(
    target_feature = "sse2",
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
#[inline(never)]
fn on_sixteen<W: ByteWork>(work: W) -> Option<W::Output> {
    Some(work.run::<wide::u8x16>())
}

#[cfg(not(any(
    target_feature = "sse2",
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
#[inline(always)]
fn on_sixteen<W: ByteWork>(_: W) -> Option<W::Output> {
    None
}
