//! The parts of two shapes that are near each other. One is a compound, or both are.
//!
//! The first's tree is searched with a box around the second, and then the second's with a box around each part that
//! was found. A branch is opened only if the other shape has a part or a triangle near it. So the time follows the
//! parts that are near, even if each shape lies within the other's bounds.

use core::cell::Cell;

use super::Compound;
use super::format::MAX_COORDINATE;
use super::search::{Probe, VisitPart, finite_box};
use crate::bsp::PlacedBsp;
use crate::fixed::broken;
use crate::hull::{AnyConvex, OwnedConvex};
use crate::kernel::Body;
use crate::math::tolerance::{GENEROUS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::narrow::{ConcaveQuestion, Held, Named, Piece, Question, ask};
use crate::shape::{Aabb, Obb};

/// Takes a box and the side (0 or 1) whose shape it moves with. Returns a box that holds it, and that box's straight
/// motion, as the other shape sees them.
pub(super) type Course<'a> = &'a dyn Fn(&Obb, usize) -> (Obb, Vec3);

/// One side of a pair that is tested by itself: a part, a convex shape or a level.
#[derive(Clone, Copy)]
pub(super) enum Single<'a> {
    Convex(OwnedConvex<'a>),
    Level(&'a PlacedBsp<'a>),
}

/// A callback that takes the indices of two parts, and the parts. Like a [`VisitPart`], it may return a new limit for
/// the search.
pub(super) type VisitPair<'v, 'a> = &'v mut dyn FnMut([usize; 2], [&Single<'a>; 2]) -> Option<f32>;

/// Visits the pairs of parts that may be within `limit`, which is a time if there is a `course`, and otherwise a
/// distance.
#[inline(never)]
pub(super) fn each_pair<'a>(
    [first, second]: [Held<'a>; 2],
    course: Option<Course>,
    limit: f32,
    visit: VisitPair<'_, 'a>,
) {
    let search = Search {
        course,
        limit: Cell::new(if limit.is_nan() { limit } else { math::max(limit, 0.0) }),
    };
    search.each_part(&first, 0, (&second, None), &mut |i| {
        // The first shape's part is placed lazily, once a part of the second is found near it.
        let mut placed = None;
        search.each_part(&second, 1, (&first, Some(i)), &mut |j| {
            let ours = placed.get_or_insert_with(|| single(&first, i)).as_ref()?;
            let limit = visit([i, j], [ours, &single(&second, j)?])?;
            search.limit.set(limit);
            Some(limit)
        });
        Some(search.limit.get())
    });
}

#[inline]
fn single<'a>(whole: &Held<'a>, index: usize) -> Option<Single<'a>> {
    match whole {
        Held::Convex(member) => Some(Single::Convex(member.shape.into())),
        Held::Level(level) => Some(Single::Level(level)),
        Held::Compound(compound) => compound.placed_part(index).map(Single::Convex),
    }
}

struct Search<'a> {
    course: Option<Course<'a>>,
    limit: Cell<f32>,
}

impl Search<'_> {
    /// Visits the parts of `whole`, the shape on this `side`, that `other` may reach; with an `index`, only that part
    /// of `other` counts. A shape that is no compound is its own only part.
    #[inline]
    fn each_part(
        &self,
        whole: &Held,
        side: usize,
        (other, index): (&Held, Option<usize>),
        visit: VisitPart,
    ) {
        let Held::Compound(compound) = whole else {
            visit(0);
            return;
        };
        let of_bounds =
            |bounds: Aabb| finite_box(&bounds, || self.cover(&compound.root_box(), side).aabb());
        let (start, is_concave) = match (other, index) {
            (Held::Convex(member), _) => (of_bounds(member.shape.own_bounds()), false),
            (Held::Level(level), _) => (of_bounds(level.aabb()), true),
            (Held::Compound(other), None) => (other.root_box(), true),
            (Held::Compound(other), Some(index)) => (other.box_of(index), false),
        };
        let probe = match self.course.map(|course| course(&start, 1 - side)) {
            Some((start, motion)) => Probe { start, motion: Some(motion) },
            None => Probe { start, motion: None },
        };
        let keep = |branch: &Obb| has_any_in(other, &self.cover(branch, side));
        compound.search(&probe, self.limit.get(), is_concave.then_some(&keep), visit);
    }

    /// A box around everything that `start`, a box of the shape on this `side`, reaches within the search's limit, as
    /// the other shape sees it.
    #[inline]
    fn cover(&self, start: &Obb, side: usize) -> Obb {
        let limit = math::min(self.limit.get() * GENEROUS, MAX_COORDINATE);
        let Some((start, motion)) = self.course.map(|course| course(start, side)) else {
            return start.inflated(limit);
        };
        let half = motion * (limit / 2.0);
        let [x, y, z] = start.axes.map(|axis| axis.dot(half).abs());
        Obb {
            center: start.center + half,
            half_extents: start.half_extents + Vec3::new(x, y, z),
            ..start
        }
    }
}

/// Whether a part or a triangle of `shape` may be in `region`.
#[inline]
fn has_any_in(shape: &Held, region: &Obb) -> bool {
    match shape {
        Held::Compound(compound) => compound.any_in_box(region, &mut |_| true),
        Held::Level(level) => {
            let slack = (level.aabb().max_abs() + region.aabb().max_abs()) * TOLERANCE;
            level.faces(&region.inflated(slack)).any()
        }
        Held::Convex(_) => broken(),
    }
}

impl Compound<'_> {
    #[inline]
    pub(super) fn root_box(&self) -> Obb {
        if self.is_empty() { Obb::EMPTY } else { self.in_world(&self.own_bounds) }
    }

    #[inline]
    fn box_of(&self, index: usize) -> Obb {
        self.sections.bounds_of(index).map_or(Obb::EMPTY, |bounds| self.in_world(&bounds))
    }
}

/// Asks about one pair that [`each_pair`] has found. If a side is a level, its index becomes that of the triangle.
#[inline]
pub(super) fn ask_singles<Q: Question>(
    question: Q,
    indices: [usize; 2],
    pair: [&Single; 2],
) -> Named<Q::Answer> {
    ask_singles_by(question, indices, pair, |a, b| ask(question, a, b))
}

/// Like `ask_singles`, but a pair of convex shapes is answered by `of_convex`.
#[inline]
pub(super) fn ask_singles_by<Q: ConcaveQuestion>(
    question: Q,
    [i, j]: [usize; 2],
    pair: [&Single; 2],
    of_convex: impl FnOnce(&AnyConvex, &AnyConvex) -> Option<Q::Answer>,
) -> Named<Q::Answer> {
    let (level, other, is_level_first) = match pair {
        [Single::Convex(a), Single::Convex(b)] => {
            return Some(([i, j], of_convex(&a.convex(), &b.convex())?));
        }
        [Single::Level(level), Single::Convex(other)] => (level, other, true),
        [Single::Convex(other), Single::Level(level)] => (level, other, false),
        [Single::Level(_), Single::Level(_)] => return broken(),
    };
    let (face, answer) = question.of_level(level, &other.convex(), is_level_first)?;
    Some((if is_level_first { [face, j] } else { [i, face] }, answer))
}
