//! Reading a batch in groups of lanes, and packing the answers into words.

use core::ops::ControlFlow;

use super::{Batch, Read};
use crate::lanes::{Backend, Groups, Lanes, MAX_WIDTH, Mask};
use crate::shape::{Shape, Twin};

/// The shapes of a batch, a register at a time.
pub(crate) struct Reader<'a, S: Shape, L>(Groups<'a, S::Row, L>, usize);

impl<S: Shape> Batch<'_, S> {
    /// The back end on which [`reader`](Self::reader) succeeds unless the batch is empty.
    #[inline(always)]
    pub(crate) fn fitting_backend(&self) -> Backend {
        self.backend().narrowed(self.len())
    }

    #[inline(always)]
    pub(crate) fn reader<L: Lanes>(&self) -> Option<Reader<'_, S, L>> {
        Some(Reader(self.storage.columns().groups()?, self.len()))
    }
}

impl<S: Shape, L: Lanes> Reader<'_, S, L> {
    /// The group of shapes that covers `start`.
    #[inline(always)]
    pub(crate) fn load(&self, start: usize) -> S::Wide<L> {
        Twin::read(
            #[inline(always)]
            |column| self.0.load(column, start),
        )
    }

    #[inline(always)]
    pub(crate) fn gather(&self, rows: &[usize; MAX_WIDTH]) -> S::Wide<L> {
        Twin::read(
            #[inline(always)]
            |column| self.0.gather(column, rows),
        )
    }

    /// Gives `sink` a word of `test`'s answers for every 64 shapes, with the index of the first.
    ///
    /// `test` gets a start to [`load`](Self::load) from, in this batch or one as long.
    #[inline(always)]
    pub(crate) fn scan<B>(
        &self,
        test: impl Fn(usize) -> L::Mask,
        mut sink: impl FnMut(usize, u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let len = self.1;
        let mut base = 0;
        while base < len {
            let mut word = 0;
            if L::WIDTH > 1 && len - base >= 64 {
                // A constant count unrolls, with constant shifts.
                for group in 0..64 / L::WIDTH {
                    let offset = group * L::WIDTH;
                    word |= u64::from(test(base + offset).bits()) << offset;
                }
            } else {
                let mut offset = 0;
                while offset < (len - base).min(64) {
                    let start = base + offset;
                    let repeated = start - self.0.first_row(start);
                    word |= u64::from(test(start).bits() >> repeated) << offset;
                    offset += L::WIDTH;
                }
            }
            sink(base, word)?;
            base += 64;
        }
        ControlFlow::Continue(())
    }
}

/// A sink for [`Reader::scan`] that stores every word.
#[inline(always)]
pub(crate) fn store(words: &mut [u64]) -> impl FnMut(usize, u64) -> ControlFlow<()> {
    #[inline(always)]
    |base, word| {
        if let Some(slot) = words.get_mut(base / 64) {
            *slot = word;
        }
        ControlFlow::Continue(())
    }
}
