//! Lists, sorts and slicing within memory that already exists. The versions in `core` can panic, and those in
//! `alloc` need a heap.

mod list;
mod sort;

use core::ops::Range;

use bytemuck::Pod;

pub(crate) use list::ShortList;
pub(crate) use sort::{insertion_sort, sort_by_key, sort_with_ties};

/// Unwraps a value that an invariant guarantees to be present, though the compiler cannot tell.
pub(crate) trait Assured<T: Default> {
    /// The value. If it is missing, the invariant is [`broken`].
    fn assured(self) -> T;
}

impl<T: Default> Assured<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn assured(self) -> T {
        let Some(value) = self else { return broken() };
        value
    }
}

/// Handles a broken invariant. A query must not panic, so a release build goes on with the default value. That would
/// pass for a miss, so builds with debug assertions, such as the tests and the fuzzers, panic here.
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn broken<T: Default>() -> T {
    if cfg!(debug_assertions) {
        panic!("an invariant of widehit is broken");
    }
    T::default()
}

/// Splits `len` items off the front of `memory`, which is aligned for them.
#[inline]
pub(crate) fn take<'a, T: Pod, Unit: Pod>(memory: &mut &'a [Unit], len: usize) -> &'a [T] {
    let section = memory.split_off(..units::<T, Unit>(len)).assured();
    bytemuck::try_cast_slice(section).ok().assured()
}

/// Like [`take`], but splits off a mutable slice.
#[inline]
pub(crate) fn take_mut<'a, T: Pod, Unit: Pod>(
    memory: &mut &'a mut [Unit],
    len: usize,
) -> &'a mut [T] {
    let section = memory.split_off_mut(..units::<T, Unit>(len)).assured();
    bytemuck::try_cast_slice_mut(section).ok().assured()
}

/// The number of `Unit`s that hold `len` items of `T`. If the last unit has room for more items, the slice that `take`
/// returns includes those too.
#[inline(always)]
const fn units<T, Unit>(len: usize) -> usize {
    match size_of::<T>() / size_of::<Unit>() {
        0 => len.div_ceil(size_of::<Unit>() / size_of::<T>()),
        each => len * each,
    }
}

/// Cuts a range into `count` parts of nearly equal length, in order; at least one.
pub(crate) fn even_parts(
    whole: Range<usize>,
    count: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    let (start, count) = (whole.start, count.max(1));
    let (each, longer) = (whole.len() / count, whole.len() % count);
    let cut = move |part: usize| start + part * each + part.min(longer);
    (0..count).map(move |part| cut(part)..cut(part + 1))
}
