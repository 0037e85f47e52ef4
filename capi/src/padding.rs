//! Fields whose padding is written too, so that equal values have equal bytes.

use core::mem::MaybeUninit;

/// The padding from a multiple of four bytes that is none of eight, up to a pointer's alignment.
pub(crate) const TO_POINTER: usize = align_of::<*const u8>() - 4;

/// A field, and the `N` bytes of padding that C puts after it. The header shows only the `T`.
///
/// The library writes zeros there, but C need not.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Padded<T, const N: usize> {
    pub value: T,
    padding: [MaybeUninit<u8>; N],
}

impl<T, const N: usize> From<T> for Padded<T, N> {
    #[inline(always)]
    fn from(value: T) -> Self {
        Self { value, padding: [MaybeUninit::new(0); N] }
    }
}

/// A result's `bool` and the three bytes after it, which one store writes. The header shows only the `bool`.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Flag(u32);

impl From<bool> for Flag {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(u32::from_ne_bytes([value.into(), 0, 0, 0]))
    }
}
