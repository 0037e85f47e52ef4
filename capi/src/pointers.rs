//! From C's pointers to references, slices and places for results.
//!
//! Each function here refuses a pointer that is null or misaligned. Its caller vouches for what cannot be checked,
//! which is *the rules for pointers*: any other pointer is good for as many items as are claimed, for as long as the
//! result lives, and what is written overlaps nothing else that is in use.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;
use core::ptr::NonNull;

use bytemuck::Zeroable;
use widehit::Chunk;

use crate::status::WhStatus::{WH_MISALIGNED, WH_NULL_POINTER, WH_TOO_MANY, WH_TOO_SMALL};
use crate::status::{Outcome, require};

/// Memory that is lent to a tree, a world or a level must start at a multiple of this many bytes. Every size that the
/// library gives for it is such a multiple too, as `aligned_alloc` needs.
pub const WH_ALIGNMENT: usize = 32;

const _: () = assert!(WH_ALIGNMENT == align_of::<Chunk>());

/// On 32-bit Windows a 64-bit number on the stack is aligned to only four bytes, and rustc assumes no more.
#[inline(always)]
fn is_aligned<T>(pointer: *const T) -> bool {
    let is_relaxed: bool = cfg!(all(windows, target_arch = "x86")) && align_of::<T>() == 8;
    pointer.addr().is_multiple_of(if is_relaxed { 4 } else { align_of::<T>() })
}

#[inline(always)]
pub(crate) fn checked<T>(pointer: *const T) -> Outcome<NonNull<T>> {
    require(is_aligned(pointer), WH_MISALIGNED)?;
    NonNull::new(pointer.cast_mut()).ok_or(WH_NULL_POINTER)
}

/// An array of no items may be null.
#[inline(always)]
fn checked_array<T>(first: *const T, len: usize) -> Outcome<NonNull<[T]>> {
    require(len <= isize::MAX as usize / size_of::<T>(), WH_TOO_MANY)?;
    let first = if len == 0 { NonNull::dangling() } else { checked(first)? };
    Ok(NonNull::slice_from_raw_parts(first, len))
}

#[inline(always)]
pub(crate) unsafe fn input<'a, T>(pointer: *const T) -> Outcome<&'a T> {
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { checked(pointer)?.as_ref() })
}

#[inline(always)]
pub(crate) unsafe fn optional<'a, T>(pointer: *const T) -> Outcome<Option<&'a T>> {
    require(is_aligned(pointer), WH_MISALIGNED)?;
    // SAFETY: it is aligned, and the caller vouches for the rest.
    Ok(unsafe { pointer.as_ref() })
}

#[inline(always)]
pub(crate) unsafe fn optional_mut<'a, T>(pointer: *mut T) -> Outcome<Option<&'a mut T>> {
    require(is_aligned(pointer), WH_MISALIGNED)?;
    // SAFETY: it is aligned, and the caller vouches for the rest.
    Ok(unsafe { pointer.as_mut() })
}

#[inline(always)]
pub(crate) unsafe fn inputs<'a, T>(first: *const T, len: usize) -> Outcome<&'a [T]> {
    // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { checked_array(first, len)?.as_ref() })
}

/// An array whose items have values, to change them.
#[inline(always)]
pub(crate) unsafe fn inputs_mut<'a, T>(first: *mut T, len: usize) -> Outcome<&'a mut [T]> {
    // SAFETY: it is aligned, not null and not too long, and the caller vouches for the rest.
    Ok(unsafe { checked_array(first, len)?.as_mut() })
}

#[inline(always)]
pub(crate) unsafe fn outputs<'a, T>(
    first: *mut T,
    len: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    // SAFETY: these items need no value, and the caller vouches for the rest.
    unsafe { inputs_mut(first.cast(), len) }
}

/// The first `len` of some places, cleared, for a call of the library that takes a slice.
#[inline(always)]
pub(crate) fn cleared<T: Zeroable>(places: &mut [MaybeUninit<T>], len: usize) -> Outcome<&mut [T]> {
    let front = places.get_mut(..len).ok_or(WH_TOO_SMALL)?;
    front.fill_with(MaybeUninit::zeroed);
    // SAFETY: zeros make valid items.
    Ok(unsafe { written(front) })
}

/// Each of the `places` must have a value.
#[inline(always)]
pub(crate) unsafe fn written<T>(places: &mut [MaybeUninit<T>]) -> &mut [T] {
    // SAFETY: the two types have one layout, and the caller vouches for the values.
    unsafe { &mut *(core::ptr::from_mut(places) as *mut [T]) }
}

/// The first `needed` chunks of lent memory. They are cleared, since C's memory may come with no value at all.
pub(crate) unsafe fn chunks<'a, T>(
    memory: *mut T,
    bytes: usize,
    needed: usize,
) -> Outcome<&'a mut [Chunk]> {
    let first = checked(memory.cast::<Chunk>())?;
    require(needed <= bytes / size_of::<Chunk>(), WH_TOO_SMALL)?;
    let mut chunks = checked_array(first.as_ptr(), needed)?;
    // SAFETY: the caller vouches for that many bytes, and zeros make valid chunks.
    unsafe {
        first.write_bytes(0, needed);
        Ok(chunks.as_mut())
    }
}

/// The place for one result.
pub(crate) struct Output<'a, T>(&'a mut MaybeUninit<T>);

#[inline(always)]
pub(crate) unsafe fn output<'a, T>(pointer: *mut T) -> Outcome<Output<'a, T>> {
    // SAFETY: it is aligned and not null, it needs no value, and the caller vouches for the rest.
    Ok(Output(unsafe { checked(pointer)?.cast().as_mut() }))
}

#[inline(always)]
pub(crate) unsafe fn optional_output<'a, T>(pointer: *mut T) -> Outcome<Option<Output<'a, T>>> {
    // SAFETY: it needs no value, and the caller vouches for the rest.
    Ok(unsafe { optional_mut(pointer.cast())? }.map(Output))
}

impl<T> Output<'_, T> {
    /// This cannot fail. Its result is that of the call which it ends.
    #[inline(always)]
    pub(crate) fn write(self, value: impl Into<T>) -> Outcome {
        self.0.write(value.into());
        Ok(())
    }
}

/// The place for any number of results. It counts on past its end, so that the caller learns how many there are.
pub(crate) struct List<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    len: usize,
    count: Output<'a, u32>,
}

#[inline(always)]
pub(crate) unsafe fn list<'a, T>(
    first: *mut T,
    capacity: u32,
    count: *mut u32,
) -> Outcome<List<'a, T>> {
    // SAFETY: the caller vouches for both pointers.
    unsafe { Ok(List { slots: outputs(first, capacity as usize)?, len: 0, count: output(count)? }) }
}

impl<T> List<'_, T> {
    #[inline(always)]
    pub(crate) fn push(&mut self, item: impl Into<T>) {
        if let Some(slot) = self.slots.get_mut(self.len) {
            slot.write(item.into());
        }
        self.len = self.len.saturating_add(1);
    }

    /// Pushes a pair of two of so many `shapes`. A heap has a quadratic number of them, so this breaks where the
    /// header says that counting ends.
    #[inline(always)]
    pub(crate) fn push_pair(&mut self, pair: T, shapes: usize) -> ControlFlow<()> {
        self.push(pair);
        let room: usize = self.slots.len();
        if self.len > room && self.len > widehit::for_c::most_pairs_counted(room, shapes) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// All that has been pushed, or nothing if that did not fit.
    #[inline(always)]
    pub(crate) fn items(&mut self) -> &mut [T] {
        // SAFETY: `push` has written each place below the length.
        unsafe { written(self.slots.get_mut(..self.len).unwrap_or_default()) }
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> Outcome {
        self.count.write(u32::try_from(self.len).unwrap_or(u32::MAX))?;
        require(self.len <= self.slots.len(), WH_TOO_SMALL)
    }

    #[inline(always)]
    pub(crate) fn finish_with(mut self, items: impl Iterator<Item: Into<T>>) -> Outcome {
        items.for_each(|item| self.push(item));
        self.finish()
    }
}
