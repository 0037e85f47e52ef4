use core::ops::{ControlFlow, Range};

use super::block::BoundingVolume;
use super::search::PairSearch;
use super::shapes::{PairTest, Shapes};
use crate::batch::Bits;
use crate::error::{Error, collectors, most_pairs_counted};
use crate::fixed::even_parts;
use crate::lanes::Backend;
use crate::shape::Aabb;

/// The overlapping pairs of a tree, or between two. Nothing runs until you ask for them.
///
/// Each pair comes once, by your own indices: the lower first within one tree, and this tree's first
/// between two. The order of the pairs is the same on every back end, but may change between releases.
///
/// ```
/// # use widehit::{Sphere, VecBatch, VecTree};
/// let balls = VecBatch::from_iter([0.0, 1.5, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// # let mut tree = VecTree::new();
/// # tree.rebuild(&balls)?;
/// let mut found = Vec::new();
/// tree.pairs().for_each(|a, b| found.push((a, b)));
/// assert_eq!(found, [(0, 1)]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "this only describes a search"]
pub struct Pairs<'a, B: BoundingVolume = Aabb> {
    search: PairSearch<'a, B>,
    units: Range<usize>,
    pub(super) backend: Backend,
    exact: Option<ExactTest<'a>>,
}

#[derive(Clone, Copy)]
struct ExactTest<'a> {
    shapes: [&'a Shapes<'a>; 2],
    /// The exact test of the pairs. It is a pointer, so that programs which never ask for exact pairs do not link the
    /// kernels.
    test: PairTest,
}

impl<'a> Pairs<'a> {
    /// Keeps the pairs whose shapes really touch, and not only their bounds.
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn touching(self, shapes: &'a Shapes<'a>) -> Result<Self, Error> {
        self.tested([shapes; 2], shapes.own_test)
    }

    /// Like [`touching`](Self::touching), for [`Tree::pairs_with`](crate::Tree::pairs_with).
    ///
    /// # Errors
    /// If either set of shapes is not as long as its tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn touching_between(
        self,
        mine: &'a Shapes<'a>,
        theirs: &'a Shapes<'a>,
    ) -> Result<Self, Error> {
        self.tested([mine, theirs], Some(mine.test_with(theirs)))
    }

    /// Adds the exact `test` on `shapes` to this search, after checking their lengths. `test` is `None` only for an
    /// empty set of shapes.
    fn tested(self, shapes: [&'a Shapes<'a>; 2], test: Option<PairTest>) -> Result<Self, Error> {
        self.check_lens(shapes)?;
        Ok(Self { exact: test.map(|test| ExactTest { shapes, test }), ..self })
    }

    #[inline]
    pub(super) fn check_lens(&self, shapes: [&Shapes; 2]) -> Result<(), Error> {
        let [first, second] = self.search.lens();
        Error::check_len(first, shapes[0].len())?;
        Error::check_len(second, shapes[1].len())
    }
}

impl<'a, B: BoundingVolume> Pairs<'a, B> {
    pub(super) fn new(search: PairSearch<'a, B>) -> Self {
        Self { units: 0..search.units(), search, backend: Backend::best(), exact: None }
    }

    /// Searches on `backend`.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Splits the search into `count` independent parts for a job system; at least one.
    ///
    /// The parts in order give exactly the pairs of the whole, in the same order. Some parts may
    /// take longer than others, so make several for each thread.
    pub fn split(self, count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        even_parts(self.units.clone(), count).map(move |units| Self { units, ..self.clone() })
    }

    /// Calls `visit` with each pair until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(usize, usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        let _ = self.search.run(self.backend, self.units.clone(), &mut |pairs| {
            let mut kept = match self.exact {
                Some(ExactTest { shapes: [mine, theirs], test }) => {
                    test(mine, theirs, pairs, self.backend)
                }
                None => Bits::below(pairs.len()).0,
            };
            // This loop is compiled in the caller's crate, where iterators may not be optimised.
            while let position = kept.trailing_zeros() as usize
                && kept != 0
                && position < pairs.len()
                && let ControlFlow::Continue(()) = result
            {
                let [a, b] = pairs[position];
                (result, kept) = (visit(a as usize, b as usize), kept & (kept - 1));
            }
            if result.is_break() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        result
    }

    collectors!(
        "pairs",
        |a: usize, b: usize| -> [u32; 2] { [a as u32, b as u32] };
        up to Self::most_counted
    );

    pub(super) fn most_counted(&self, room: usize) -> usize {
        let [first, second] = self.search.lens();
        most_pairs_counted(room, first.max(second))
    }
}

debug_summary!([B: BoundingVolume] Pairs<'_, B>, |it| backend: it.backend);
