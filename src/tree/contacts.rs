//! From a tree's pairs to their separations or manifolds.

use core::ops::ControlFlow;

use super::Pairs;
use super::shapes::{Numbered, Shapes};
use crate::contact::{Manifold, Separation};
use crate::error::{Error, collectors};
use crate::fixed::Assured;
use crate::math;
use crate::narrow::{BUCKET, Buckets, Bulk, ask_alike};

/// The [`Separation`] or [`Manifold`] of each pair of a tree that is in contact. Nothing runs until you ask.
///
/// Pairs are numbered as [`Pairs`] are, and the first of each is the first shape of its result. Their order
/// is the same on every back end, but may change between releases.
///
/// ```
/// use widehit::{Capsule, Shapes, Sphere, VecBatch, VecTree};
///
/// let balls = VecBatch::from_iter([Sphere::new([1.0, 1.0, 0.0], 0.5), Sphere::new([9.0; 3], 0.5)]);
/// let people = VecBatch::from_iter([Capsule::new([0.0; 3], [0.0, 2.0, 0.0], 0.5)]);
/// let shapes = Shapes::from(&balls).with_capsules(&people).with_margin(0.02);
/// let mut tree = VecTree::new();
/// tree.rebuild(&shapes)?;
/// let mut found = Vec::new();
/// tree.pairs().manifolds(&shapes)?.for_each(|a, b, patch| found.push((a, b, patch.distance())));
/// assert_eq!(found, [(0, 2, 0.0)]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "this only describes a search"]
pub struct PairContacts<'a, R> {
    pairs: Pairs<'a>,
    shapes: [&'a Shapes<'a>; 2],
    search: Search<R>,
}

type Search<R> = fn(&PairContacts<R>, StopAtPair<R>);

/// A callback for each pair and its result, which returns true to end the search.
type StopAtPair<'a, R> = &'a mut dyn FnMut(usize, usize, &R) -> bool;

/// These give the pairs whose shapes are within [the margin](Shapes::with_margin) of each other; between two
/// trees, within the larger margin. It is an error if a set of shapes is not as long as its tree.
impl<'a> Pairs<'a> {
    /// The separation of each pair.
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn separations(
        self,
        shapes: &'a Shapes<'a>,
    ) -> Result<PairContacts<'a, Separation>, Error> {
        self.separations_between(shapes, shapes)
    }

    /// The manifold of each pair.
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn manifolds(self, shapes: &'a Shapes<'a>) -> Result<PairContacts<'a, Manifold>, Error> {
        self.manifolds_between(shapes, shapes)
    }

    /// Like [`separations`](Self::separations), for [`Tree::pairs_with`](crate::Tree::pairs_with).
    ///
    /// # Errors
    /// If either set of shapes is not as long as its tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn separations_between(
        self,
        mine: &'a Shapes<'a>,
        theirs: &'a Shapes<'a>,
    ) -> Result<PairContacts<'a, Separation>, Error> {
        self.check_lens([mine, theirs])?;
        Ok(PairContacts { pairs: self, shapes: [mine, theirs], search: |it, stop| it.answer(stop) })
    }

    /// Like [`manifolds`](Self::manifolds), for [`Tree::pairs_with`](crate::Tree::pairs_with).
    ///
    /// # Errors
    /// If either set of shapes is not as long as its tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn manifolds_between(
        self,
        mine: &'a Shapes<'a>,
        theirs: &'a Shapes<'a>,
    ) -> Result<PairContacts<'a, Manifold>, Error> {
        self.check_lens([mine, theirs])?;
        Ok(PairContacts { pairs: self, shapes: [mine, theirs], search: |it, stop| it.answer(stop) })
    }
}

impl<R> PairContacts<'_, R> {
    collectors!(
        "pairs and their results",
        |a: usize, b: usize, found: &R| -> Option<(usize, usize, R)> { Some((a, b, *found)) },
        by |this, stop| (this.search)(this, stop);
        up to |this: &Self, room| this.pairs.most_counted(room); if R: Copy
    );

    fn answer(&self, stop: StopAtPair<R>)
    where
        R: Bulk,
    {
        let margins = [math::max(self.shapes[0].margin, self.shapes[1].margin); BUCKET];
        let mut answer = |alike, pairs: &[[u32; 2]]| {
            let (mut found, bucket) = ([None; BUCKET], Numbered { sides: self.shapes, pairs });
            ask_alike(
                (alike, &bucket),
                &margins,
                self.pairs.backend,
                found.get_mut(..pairs.len()).assured(),
            );
            let is_enough = pairs.iter().zip(&found).any(|(&[a, b], found)| {
                found.as_ref().is_some_and(|found| stop(a as usize, b as usize, found))
            });
            if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let ([mine, theirs], mut buckets) = (self.shapes, Buckets::<[u32; 2], BUCKET>::new());
        let sorted = self.pairs.try_for_each(|a, b| {
            buckets.push([mine.locate(a).0, theirs.locate(b).0], [a as u32, b as u32], &mut answer)
        });
        if sorted.is_continue() {
            let _ = buckets.finish(&mut answer);
        }
    }
}

debug_summary!([R] PairContacts<'_, R>, |it| pairs: it.pairs);
