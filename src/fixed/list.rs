/// A buffer of up to `N` items that wait to be processed together. Once it is full, the caller must
/// [`drain`](Self::drain) it before the next push.
#[derive(Clone, Copy)]
pub(crate) struct ShortList<T, const N: usize> {
    items: [T; N],
    len: usize,
}

impl<T: Copy + Default, const N: usize> ShortList<T, N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { items: [T::default(); N], len: 0 }
    }

    /// Appends `item` if `keep`, without branching on `keep`, and tells whether the list is now full.
    #[inline(always)]
    pub(crate) fn push_if(&mut self, keep: bool, item: T) -> bool {
        debug_assert!(self.len < N);
        self.items[self.len % N] = item;
        self.len += usize::from(keep);
        self.len == N
    }

    /// The items in their order. The list is then empty.
    #[inline(always)]
    pub(crate) fn drain(&mut self) -> &mut [T] {
        &mut self.items[..core::mem::take(&mut self.len).min(N)]
    }
}
