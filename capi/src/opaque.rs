//! Rust values inside structs that C owns and cannot read.
//!
//! A seal stands before the value. So a struct that is zeroed, is of another type, or has failed to open is refused.

use crate::pointers::checked;
use crate::status::WhStatus::WH_NOT_INITIALIZED;
use crate::status::{Outcome, require};

pub(crate) trait Opaque: Sized {
    /// The header lets threads share it and hand it on.
    type Inner: Send + Sync;
    const SEAL: [u8; 8];
}

#[repr(C)]
struct Sealed<T> {
    seal: [u8; 8],
    inner: T,
}

#[inline(always)]
fn sealed<O: Opaque>(pointer: *const O) -> Outcome<*mut Sealed<O::Inner>> {
    const {
        assert!(size_of::<Sealed<O::Inner>>() <= size_of::<O>());
        assert!(align_of::<Sealed<O::Inner>>() <= align_of::<O>());
    }
    Ok(checked(pointer)?.as_ptr().cast())
}

#[inline(always)]
unsafe fn inner<O: Opaque>(pointer: *const O) -> Outcome<*mut O::Inner> {
    let sealed = sealed(pointer)?;
    // SAFETY: the caller vouches for the struct, and both fields lie within it.
    unsafe {
        require((*sealed).seal == O::SEAL, WH_NOT_INITIALIZED)?;
        Ok(&raw mut (*sealed).inner)
    }
}

#[inline(always)]
pub(crate) unsafe fn open<'a, O: Opaque>(pointer: *const O) -> Outcome<&'a O::Inner> {
    // SAFETY: the seal shows that `init` has written the value, and the caller vouches that it is as it was left.
    unsafe { Ok(&*inner(pointer)?) }
}

#[inline(always)]
pub(crate) unsafe fn open_mut<'a, O: Opaque>(pointer: *mut O) -> Outcome<&'a mut O::Inner> {
    // SAFETY: as in `open`, and the caller vouches that nothing else uses it.
    unsafe { Ok(&mut *inner(pointer)?) }
}

/// If `make` fails, the struct is left without a seal: whatever it held may borrow memory that has been reused.
#[inline(always)]
pub(crate) unsafe fn init<O: Opaque>(
    pointer: *mut O,
    make: impl FnOnce() -> Outcome<O::Inner>,
) -> Outcome {
    // SAFETY: the caller vouches that the struct may be written, and the value fits in it.
    unsafe {
        close(pointer)?;
        sealed(pointer)?.write(Sealed { seal: O::SEAL, inner: make()? });
    }
    Ok(())
}

/// Moves the value out, and leaves the struct without a seal.
#[inline(always)]
pub(crate) unsafe fn take<O: Opaque>(pointer: *mut O) -> Outcome<O::Inner> {
    // SAFETY: as in `open_mut`. Without its seal, nothing reads the value again.
    unsafe {
        let value = inner(pointer)?.read();
        close(pointer).map(|()| value)
    }
}

/// Leaves the struct without a seal, whatever it held.
#[inline(always)]
pub(crate) unsafe fn close<O: Opaque>(pointer: *mut O) -> Outcome {
    // SAFETY: the caller vouches that the struct may be written.
    unsafe { (*sealed(pointer)?).seal = [0; 8] };
    Ok(())
}
