//! One shape against many.

use core::ops::ControlFlow;

use super::hits::Bits;
use super::scan::store;
use super::{Batch, Hits, Soa, Storage};
use crate::error::{Collector, Error, prefix};
use crate::kernel::Intersects;
use crate::lanes::{Lanes, dispatch};
use crate::shape::{AsShape, Shape};

impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Sets a bit for each shape that `query` touches.
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
    #[inline]
    pub fn overlaps<'w>(
        &self,
        query: &impl AsShape<Shape: Intersects<S>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error> {
        let words = prefix(words, Hits::words_for(self.len()))?;
        self.view().scan_words(&query.as_shape(), words);
        Ok(Hits::new(words, self.len()))
    }

    /// Lists the indices of the shapes that `query` touches, in rising order.
    ///
    /// # Errors
    /// If `indices` cannot hold them all. The error says how many there are.
    pub fn indices<'i>(
        &self,
        query: &impl AsShape<Shape: Intersects<S>>,
        indices: &'i mut [u32],
    ) -> Result<&'i mut [u32], Error> {
        let (query, mut found, mut words) = (query.as_shape(), Collector::new(indices), [0; 16]);
        let len = 64 * words.len();
        for (part, shapes) in self.chunks(len).enumerate() {
            shapes.scan_words(&query, &mut words);
            let used = words.get(..Hits::words_for(shapes.len())).unwrap_or_default();
            Hits::new(used, shapes.len())
                .ones()
                .for_each(|bit| found.push((part * len + bit) as u32));
        }
        found.finish()
    }

    /// Whether `query` touches any shape. It stops soon after the first.
    #[inline]
    pub fn any(&self, query: &impl AsShape<Shape: Intersects<S>>) -> bool {
        self.first(query).is_some()
    }

    /// The lowest index among the shapes that `query` touches.
    #[inline]
    pub fn first(&self, query: &impl AsShape<Shape: Intersects<S>>) -> Option<usize> {
        self.view().scan_first(&query.as_shape())
    }

    /// The number of shapes that `query` touches.
    #[inline]
    pub fn count(&self, query: &impl AsShape<Shape: Intersects<S>>) -> usize {
        self.view().scan_count(&query.as_shape())
    }
}

/// These are compiled once for each pair of shapes, whatever their storage.
impl<S: Shape> Batch<'_, S> {
    #[inline]
    fn scan_words(&self, query: &impl Intersects<S>, words: &mut [u64]) {
        let _ = self.scan(query, store(words));
    }

    #[inline]
    fn scan_first(&self, query: &impl Intersects<S>) -> Option<usize> {
        let found = self.scan(query, |base, word| match Bits(word).next() {
            Some(bit) => ControlFlow::Break(base + bit),
            None => ControlFlow::Continue(()),
        });
        found.break_value()
    }

    #[inline]
    fn scan_count(&self, query: &impl Intersects<S>) -> usize {
        let mut count = 0;
        let _ = self.scan::<_, ()>(query, |_, word| {
            count += word.count_ones() as usize;
            ControlFlow::Continue(())
        });
        count
    }

    #[inline(always)]
    fn scan<Q: Intersects<S>, B>(
        &self,
        query: &Q,
        sink: impl FnMut(usize, u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        dispatch!(self.fitting_backend(), L => self.scan_in::<L, Q, B>(query, sink))
    }

    #[inline(always)]
    fn scan_in<L: Lanes, Q: Intersects<S>, B>(
        &self,
        query: &Q,
        sink: impl FnMut(usize, u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(shapes) = self.reader::<L>() else { return ControlFlow::Continue(()) };
        let query = query.wide::<L>();
        shapes.scan(
            Q::SCREENED.then_some(
                #[inline(always)]
                |start| Q::screen(&query, &shapes.load(start)),
            ),
            #[inline(always)]
            |start| Q::overlap(&query, &shapes.load(start)),
            sink,
        )
    }
}
