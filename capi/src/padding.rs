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

impl<T: Default, const N: usize> Default for Padded<T, N> {
    #[inline(always)]
    fn default() -> Self {
        T::default().into()
    }
}
