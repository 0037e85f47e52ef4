//! Reading a batch in groups of lanes, and packing the answers into words.

use core::ops::ControlFlow;

use super::{Batch, Bits, Read};
use crate::lanes::{Backend, Groups, Lanes, MAX_WIDTH, Mask, inlined};
use crate::shape::{Shape, Twin};

/// The shapes of a batch, a register at a time.
pub(crate) struct Reader<'a, S: Shape, L>(Groups<'a, S::ColumnStarts, L>, usize);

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

    /// Loads a register of shapes from `start` on. Lanes past the end hold anything. It may be `None`
    /// for an empty batch.
    #[inline(always)]
    pub(crate) fn group<L: Lanes>(&self, start: usize) -> Option<S::WideTwin<L>> {
        match self.storage.columns().padded_to(start + L::WIDTH) {
            Some(columns) => Some(Reader::<S, L>(columns.groups()?, columns.len()).load(start)),
            None => Some(self.reader::<f32>()?.gather(&core::array::from_fn(|lane| start + lane))),
        }
    }

    /// A reader of the `len` shapes from `start` on, if there are that many and they fill a register.
    #[inline(always)]
    pub(crate) fn run<L: Lanes>(&self, start: usize, len: usize) -> Option<Reader<'_, S, L>> {
        Some(Reader(self.storage.columns().slice(start, len)?.groups()?, len))
    }
}

impl<S: Shape, L: Lanes> Reader<'_, S, L> {
    /// The first row of each group. The last group may overlap the one before.
    #[inline(always)]
    pub(crate) fn groups(&self) -> impl Iterator<Item = usize> {
        (0..self.1).step_by(L::WIDTH).map(|start| self.0.first_row(start))
    }

    /// The first row of the group that covers `start`.
    #[inline(always)]
    pub(crate) fn first_row(&self, start: usize) -> usize {
        self.0.first_row(start)
    }

    /// The group of shapes that covers `start`.
    #[inline(always)]
    pub(crate) fn load(&self, start: usize) -> S::WideTwin<L> {
        Twin::read(inlined!(|column| self.0.load(column, start)))
    }

    /// One field of the group of shapes that covers `start`.
    #[inline(always)]
    pub(crate) fn column(&self, column: usize, start: usize) -> L {
        self.0.load(column, start)
    }

    #[inline(always)]
    pub(crate) fn gather<G: Lanes>(&self, rows: &[usize; MAX_WIDTH]) -> S::WideTwin<G> {
        Twin::read(inlined!(|column| self.0.gather(column, rows)))
    }

    /// Gives `sink` a word of `test`'s answers for every 64 shapes, with the index of the first.
    ///
    /// `test` gets a start to [`load`](Self::load) from, in this batch or one as long. So does
    /// `screen`, if there is one: a cheaper test that passes all that `test` passes. While hits are
    /// rare it runs first, without a branch, and `test` sees only the groups that it leaves.
    #[inline(always)]
    pub(crate) fn scan<B>(
        &self,
        screen: Option<impl Fn(usize) -> L::Mask>,
        test: impl Fn(usize) -> L::Mask,
        mut sink: impl FnMut(usize, u64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (len, last) = (self.1, self.0.first_row(usize::MAX));
        let (mut base, mut word) = (0, 0_u64);
        while base < len {
            let rare = word & word.wrapping_sub(1) == 0;
            let mut pending = Bits::below(len - base).0;
            word = 0;
            // This condition lets the compiler see that every group of the word is in range, so that none is
            // moved back to fit.
            if L::WIDTH > 1 && base < last && last - base >= 64 - L::WIDTH {
                match &screen {
                    Some(screen) if rare => pending = whole_word::<L>(base, screen),
                    _ => (word, pending) = (whole_word::<L>(base, &test), 0),
                }
            }
            while pending != 0 {
                let offset = pending.trailing_zeros() as usize / L::WIDTH * L::WIDTH;
                let start = base + offset;
                let repeated = start - self.0.first_row(start);
                word |= u64::from(test(start).bits() >> repeated) << offset;
                pending &= u64::MAX << L::WIDTH << offset;
            }
            sink(base, word)?;
            base += 64;
        }
        ControlFlow::Continue(())
    }

    /// A bit for each of the first 64 shapes that `test` passes. The reader must have that many.
    #[inline(always)]
    pub(crate) fn word(&self, test: impl Fn(&S::WideTwin<L>) -> L::Mask) -> u64 {
        whole_word::<L>(0, &inlined!(|start| test(&self.load(start))))
    }

    /// A word of `test`'s answers for the groups that hold a bit of `chosen`, and zeros for the rest. With `first_only`
    /// it stops at the first hit.
    #[inline(always)]
    pub(crate) fn chosen(
        &self,
        mut chosen: u64,
        first_only: bool,
        test: impl Fn(&S::WideTwin<L>) -> L::Mask,
    ) -> u64 {
        let (mut word, enough) = (0, if first_only { chosen } else { 0 });
        while chosen != 0 && word & enough == 0 {
            // Start the group at the lowest chosen bit that is left, so that it covers as many chosen bits as it can.
            let first = self.0.first_row(chosen.trailing_zeros() as usize);
            word |= u64::from(test(&self.load(first)).bits()) << (first % 64);
            chosen &= u64::MAX << L::WIDTH << (first % 64);
        }
        word
    }

    /// The first index with the least finite value among the lanes that `test` passes.
    #[inline(always)]
    pub(crate) fn least(
        &self,
        test: impl Fn(&S::WideTwin<L>) -> (L::Mask, L),
    ) -> Option<(usize, f32)> {
        let (mut index, mut least) = (None, f32::INFINITY);
        for first in self.groups() {
            let (passed, values) = test(&self.load(first));
            for lane in Bits((passed & values.lt(L::splat(least))).bits().into()) {
                let value = values.lane(lane);
                if value < least {
                    (index, least) = (Some(first + lane), value);
                }
            }
        }
        Some((index?, least))
    }

    /// Runs `test` on every shape, with no cheaper test before it, and stores a bit for each shape in `words`.
    #[inline(always)]
    pub(crate) fn fill(&self, words: &mut [u64], test: impl Fn(usize) -> L::Mask) {
        let _ = self.scan(None::<fn(usize) -> L::Mask>, test, store(words));
    }
}

#[inline(always)]
fn whole_word<L: Lanes>(base: usize, test: &impl Fn(usize) -> L::Mask) -> u64 {
    let mut word = 0;
    for offset in (0..64).step_by(L::WIDTH) {
        word |= u64::from(test(base + offset).bits()) << offset;
    }
    word
}

/// A sink for [`Reader::scan`] that stores every word.
#[inline(always)]
pub(crate) fn store(words: &mut [u64]) -> impl FnMut(usize, u64) -> ControlFlow<()> {
    inlined!(|base, word| {
        if let Some(slot) = words.get_mut(base / 64) {
            *slot = word;
        }
        ControlFlow::Continue(())
    })
}
