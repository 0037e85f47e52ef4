//! The colliders that make one surface: those with equal layers.

use core::ops::ControlFlow;

use super::entry::Entry;
use super::memory::PairLists;
use super::partners::Link;
use super::view::WorldView;
use super::{AnyShape, Part, Slot};
use crate::compound::Side;
use crate::fixed::Assured;
use crate::joined::{Fellow, Fellows, Meeting, Room, StopAtFellow, surround};
use crate::lanes::inlined;
use crate::math::tolerance::{FEATURE, SEAM};
use crate::math::{self, Vec3};
use crate::narrow::{Held, Member};
use crate::seamless::{Landing, PieceId, WayUp};
use crate::shape::Aabb;
use crate::tree::Layers;

/// The index that stands for a query's shape, which is no collider.
pub(super) const QUERY: u32 = u32::MAX;

/// The *fellows* of `collider`: the colliders with the same layers, which may make one surface with it for the shape
/// `visitor` to meet.
pub(super) struct WorldFellows<'a> {
    view: &'a WorldView<'a>,
    collider: u32,
    layers: Layers,
    /// The index of the collider that meets the surface, or [`QUERY`]. Neither it nor any other in its group counts as
    /// a fellow.
    visitor: u32,
    visitor_group: u32,
}

impl<'a> WorldFellows<'a> {
    #[inline]
    pub(super) fn new(view: &'a WorldView<'a>, collider: u32, visitor: u32) -> Self {
        let slot = |index: u32| view.contents.slots.get(index as usize);
        let (layers, visitor_group) =
            (slot(collider).map(|it| it.layers).assured(), slot(visitor).map_or(0, |it| it.group));
        Self { view, collider, layers, visitor, visitor_group }
    }

    /// Describes the visitor, whose bounds are `own`, meeting the collider. The collider must not be a compound.
    #[inline]
    pub(super) fn meeting(&self, own: Aabb) -> Meeting<'_> {
        let (met, visitor) = (
            PieceId { collider: self.collider, part: 0 },
            PieceId { collider: self.visitor, part: 0 },
        );
        let (bounds, backend) =
            (self.whole_bounds(self.collider), self.view.contents.state.backend());
        Meeting { fellows: self, met, bounds, own, key: (visitor, self.layers), backend }
    }

    /// The collider, which has this `shape`, as one side of a pair with a compound.
    #[inline]
    pub(super) fn side(&'a self, shape: Held<'a>) -> Side<'a> {
        Side { shape, collider: self.collider, surface: Some((self, self.layers)) }
    }

    #[inline]
    fn whole_bounds(&self, collider: u32) -> Aabb {
        self.view.contents.entries.get(collider as usize).map(Entry::bounds).assured()
    }

    /// The shape of the collider at `index`, or `None` unless it is a fellow: one with the same layers that is neither
    /// the visitor nor in its group.
    #[inline(always)]
    fn shape(&self, index: usize) -> Option<&'a AnyShape<'a>> {
        let is_fellow = |slot: &&Slot| {
            slot.layers == self.layers
                && index != self.visitor as usize
                && !slot.is_in(self.visitor_group)
        };
        let contents = &self.view.contents;
        contents.slots.get(index).filter(is_fellow).map(|slot| contents.externals.shape_of(slot))
    }

    /// If the collider at `index` is a fellow, calls `stop` with it, or for a compound with each part near `region`.
    /// Returns whether `stop` ended the search.
    #[inline]
    fn offer(&self, index: usize, region: &Aabb, stop: StopAtFellow) -> bool {
        let mut stop = |part: usize| stop(PieceId { collider: index as u32, part: part as u32 });
        match self.shape(index) {
            Some(AnyShape::Compound(compound)) => self
                .view
                .compound_tests()
                .map(|tests| (tests.any_near)(compound, region, &mut stop))
                .assured(),
            shape => shape.is_some() && stop(0),
        }
    }
}

impl WorldView<'_> {
    /// Shows a `landing` on the collider of `part` the pieces of that one's surface around its point.
    #[inline]
    pub(super) fn surround(&self, part: Part, landing: &mut Landing) {
        if !self.triangle(part).is_some_and(|met| landing.is_inside(&met)) {
            surround(&WorldFellows::new(self, part.collider.index, QUERY), landing);
        }
    }
}

impl Fellows for WorldFellows<'_> {
    #[inline]
    fn any_near(&self, region: &Aabb, stop: StopAtFellow) -> bool {
        let visit = &mut |index: usize, _: &Aabb| {
            if self.offer(index, region, stop) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        self.view.each_near(region, visit).is_break()
    }

    #[inline]
    fn in_order(&self, region: &Aabb, stop: StopAtFellow) -> bool {
        self.view.in_order(region, &mut |index| self.offer(index, region, stop))
    }

    #[inline]
    fn get<'a>(&'a self, id: PieceId, room: &'a mut Room<'a>) -> Option<Fellow<'a>> {
        let tables = self.view.tables();
        match self.shape(id.collider as usize)?.held(tables) {
            Held::Convex(member) => Fellow::solid(member),
            Held::Level(level) => Some(Fellow::Level(self.view.seen(level))),
            Held::Compound(compound) => {
                let part = room.insert((tables.compounds()?.part)(compound, id.part as usize)?);
                Fellow::solid(Member { shape: part.convex(), tables: tables.pairs() })
            }
        }
    }

    #[inline]
    fn bounds(&self, id: PieceId) -> Aabb {
        match (self.shape(id.collider as usize), self.view.compound_tests()) {
            (Some(AnyShape::Compound(compound)), Some(tests)) => {
                (tests.bounds_of)(compound, id.part as usize)
            }
            _ => self.whole_bounds(id.collider),
        }
    }

    #[inline]
    fn is_partner(&self, collider: u32) -> bool {
        let contents = &self.view.contents;
        let partners = contents.partners.get(self.visitor as usize);
        partners
            .is_none_or(|it| it.link_to(PairLists::view(contents.pairs).0, collider) != Link::Apart)
    }

    #[inline]
    fn has_levels(&self) -> bool {
        true
    }

    #[inline]
    fn has_ground(&self) -> bool {
        self.view.may_have_ground()
    }

    #[inline]
    fn way_up(&self, own: &Aabb, point: Vec3, size: f32) -> Option<WayUp> {
        self.view.way_up(own, (point, size), &|index| self.shape(index).is_some())
    }
}

/// A quick test for whether a pair's contact may lie at a seam. For each of the two colliders, it tells whether that
/// has a third partner which may lie flush with the other, within `margin` of where the two meet.
#[inline(always)]
pub(super) fn may_have_seams(
    view: &WorldView,
    ([a, b], link): ([u32; 2], Link),
    margin: f32,
) -> [bool; 2] {
    let contents = &view.contents;
    let (Some(first), Some(second)) =
        (contents.entries.get(a as usize), contents.entries.get(b as usize))
    else {
        return [false; 2];
    };
    // Where the two are only near, `low` is above `high`, by no more than the margin.
    let (low, high) = (first.min.max(second.min), first.max.min(second.max));
    // `reach` exceeds any gap across which a fellow counts as flush. That gap follows the smaller collider's extent, so
    // an infinite collider does not widen it.
    let extent = math::min((first.max - first.min).max_abs(), (second.max - second.min).max_abs());
    let coordinate = (-low).max(high).max_abs();
    let reach =
        Vec3::splat(margin + extent * FEATURE + (coordinate + extent / FEATURE) * (8.0 * SEAM));
    let (min, max) = (low - reach, high + reach);
    let rows = [[min.x, min.y, min.z, 0.0], [max.x, max.y, max.z, 0.0]];

    let is_near = inlined!(|index: u32| {
        contents.entries.get(index as usize).is_some_and(inlined!(|it: &Entry| it.reaches(&rows)))
    });
    let has_third = inlined!(|index: u32, second: u32| {
        let Some(partners) = contents.partners.get(index as usize) else { return false };
        partners
            .any_other((second, link), is_near)
            .unwrap_or_else(|| has_other(view, &Aabb { min, max }, [a, b]))
    });
    [has_third(a, b), has_third(b, a)]
}

/// Whether the bounds of any collider but those of a `pair` meet `region`.
#[inline(never)]
fn has_other(view: &WorldView, region: &Aabb, pair: [u32; 2]) -> bool {
    let visit = &mut |index: usize, _: &Aabb| {
        if pair.contains(&(index as u32)) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    view.each_near(region, visit).is_break()
}
