use core::mem::MaybeUninit;

/// A stack with a fixed capacity that costs nothing to make, where clearing an array would cost as
/// much as a short traversal.
///
/// Invariant: the first `len` items are initialised.
pub(crate) struct Stack<'a, T> {
    items: &'a mut [MaybeUninit<T>],
    len: usize,
}

impl<'a, T: Copy> Stack<'a, T> {
    /// An empty stack in the memory `items`. That memory is borrowed, and not kept beside the length, so that the
    /// length can stay in a register.
    #[inline(always)]
    pub(crate) fn new(items: &'a mut [MaybeUninit<T>]) -> Self {
        Self { items, len: 0 }
    }

    #[inline(always)]
    pub(crate) fn capacity(&self) -> usize {
        self.items.len()
    }

    /// Pushes `item` if `keep`, without branching on `keep`. Callers size the stack so that it never fills.
    #[inline(always)]
    pub(crate) fn push_if(&mut self, keep: bool, item: T) {
        debug_assert!(!keep || self.len < self.items.len());
        if let Some(slot) = self.items.get_mut(self.len) {
            slot.write(item);
            self.len += usize::from(keep);
        }
    }

    /// Pushes the first `count` of `items`, without branching on `count`. There must be room for all `N`.
    #[inline(always)]
    pub(crate) fn push_first<const N: usize>(&mut self, count: usize, items: [T; N]) {
        debug_assert!(self.len + N <= self.items.len());
        if let Some(slots) = self.items.get_mut(self.len..).and_then(<[_]>::first_chunk_mut::<N>) {
            for index in 0..N {
                slots[index].write(items[index]);
            }
            self.len += count.min(N);
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The items, from the bottom up.
    #[inline(always)]
    pub(crate) fn items(&mut self) -> &mut [T] {
        Stack { items: self.items, len: self.len }.into_items()
    }

    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[T] {
        // SAFETY: the first `len` items are in bounds and initialised, and have the layout of `T`.
        unsafe { core::slice::from_raw_parts(self.items.as_ptr().cast(), self.len) }
    }

    #[inline(always)]
    pub(crate) fn into_items(self) -> &'a mut [T] {
        // SAFETY: the first `len` items are in bounds and initialised, and have the layout of `T`.
        unsafe { core::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.len) }
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the item was among the first `len`, which are in bounds and initialised.
        Some(unsafe { self.items.get_unchecked(self.len).assume_init() })
    }
}
