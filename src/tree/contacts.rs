//! From a tree's pairs to their separations or manifolds.
//!
//! Pairs come in the tree's order, with their kinds mixed. Each combination of kinds has a bucket, which is
//! answered when it is full, so that every group of lanes is too. Two hulls have a bucket of their own, and a hull
//! with another shape is answered at once.

use core::fmt;
use core::ops::ControlFlow;

use super::Pairs;
use super::hulls::{Member, PairAnswer};
use super::shapes::{KINDS, Kind, Shapes, with_kind};
use crate::contact::{Manifold, Rows, Separation, Table};
use crate::error::Error;
use crate::fixed::Assured;
use crate::hull::GROUP;
use crate::lanes::OCTET;
use crate::math::{self, Vec3};

/// The pairs in a bucket. It is the same on every processor, and so is the order of the results.
const BUCKET: usize = 2 * OCTET;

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
    search: fn(&PairContacts<R>, Stop<R>),
}

/// Takes each pair in turn, and tells whether that was enough.
pub(super) type Stop<'a, R> = &'a mut dyn FnMut(usize, usize, &R) -> bool;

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
        Ok(PairContacts { pairs: self, shapes: [mine, theirs], search })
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
        Ok(PairContacts { pairs: self, shapes: [mine, theirs], search })
    }
}

impl<R> PairContacts<'_, R> {
    /// Calls `visit` with each pair and its result until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(usize, usize, &R) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        (self.search)(self, &mut |a, b, contact| {
            result = visit(a, b, contact);
            result.is_break()
        });
        result
    }

    /// Calls `visit` with each pair and its result.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, &R)) {
        (self.search)(self, &mut |a, b, contact| {
            visit(a, b, contact);
            false
        });
    }
}

fn search<R: PairAnswer>(contacts: &PairContacts<R>, stop: Stop<R>) {
    let [mine, theirs] = contacts.shapes;
    let (margin, backend) = (math::max(mine.margin, theirs.margin), contacts.pairs.backend);
    let answer = |[first, second]: [usize; 2], rows: &[[u32; 2]], stop: Stop<R>| {
        let kernel = with_kind!(first, A => with_kind!(second, B => R::kernel::<A, B>()));
        let side = |shapes, kind, side| match with_kind!(kind, K => Some(Table::new(&K::batch(shapes))))
        {
            Some(table) => Rows::Listed(table, rows, side),
            None => Rows::NONE,
        };
        let mut results = [None; BUCKET];
        let results = results.get_mut(..rows.len()).assured();
        kernel.run(
            &[side(mine, first, 0), side(theirs, second, 1), Rows::NONE],
            margin,
            backend,
            results,
        );
        let starts = [mine.starts()[first % KINDS], theirs.starts()[second % KINDS]];
        rows.iter().zip(results).any(|(&[a, b], result)| {
            result
                .as_ref()
                .is_some_and(|result| stop(starts[0] + a as usize, starts[1] + b as usize, result))
        })
    };

    let mut buckets = [([[0; 2]; BUCKET], 0); KINDS * KINDS];
    let (mut of_hulls, mut waiting, mut ask_group) = ([[0; 2]; GROUP], 0, None);
    let sorted = contacts.pairs.try_for_each(|a, b| {
        if let Some((_, tests)) = mine.hull(a).or(theirs.hull(b)) {
            let is_enough = if mine.hull(a).and(theirs.hull(b)).is_some() {
                (of_hulls[waiting % GROUP], waiting) =
                    ([a as u32, b as u32], (waiting + 1) % GROUP);
                let ask = ask_group.insert(R::ASK_GROUP(tests));
                waiting == 0 && ask(contacts.shapes, &of_hulls, margin, stop)
            } else {
                let pair = [Member::Numbered(mine, a), Member::Numbered(theirs, b)];
                R::ASK(tests)(pair, margin, Vec3::ZERO).is_some_and(|result| stop(a, b, &result))
            };
            return if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        }
        let ((first, a), (second, b)) = (mine.locate(a), theirs.locate(b));
        let (rows, len) = &mut buckets[(first * KINDS + second) % (KINDS * KINDS)];
        rows[*len % BUCKET] = [a as u32, b as u32];
        *len = (*len + 1) % BUCKET;
        if *len == 0 && answer([first, second], rows, stop) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    if sorted.is_continue()
        && !ask_group
            .is_some_and(|ask| ask(contacts.shapes, &of_hulls[..waiting % GROUP], margin, stop))
    {
        let mut rest = buckets.iter().enumerate().filter(|(_, bucket)| bucket.1 > 0);
        rest.any(|(kinds, (rows, len))| {
            answer([kinds / KINDS, kinds % KINDS], &rows[..len % BUCKET], stop)
        });
    }
}

impl<R> fmt::Debug for PairContacts<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairContacts").field("pairs", &self.pairs).finish_non_exhaustive()
    }
}
