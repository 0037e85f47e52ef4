//! Finds the parts of a compound that are near a box, or in the way of a moving box.
//!
//! The box is transformed into the compound's frame, and grown by more than the error of any test of a part. So a
//! search reaches every part that could give an answer.

use core::cell::Cell;
use core::ops::ControlFlow;

use super::Compound;
use super::format::{Block, MAX_TIERS, Sections, bound, number, tiers};
use crate::hull::AnyConvex;
use crate::kernel::{Body, InFrame, least_box_distance, placed_box};
use crate::lanes::{Lanes, OCTET, dispatch, inlined};
use crate::math::tolerance::{GENEROUS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Obb, Ray, Twin, WideAabb, WideObb};
use crate::tree::{AxisMotion, Nodes, crossing, nearest_first};

/// A callback for the index of a part. It may return a new limit, the distance or time beyond which the search skips
/// parts. A negative limit ends the search.
pub(super) type VisitPart<'a> = &'a mut dyn FnMut(usize) -> Option<f32>;
pub(super) const ENOUGH: Option<f32> = Some(-1.0);

/// An optional filter that gets the box of a tree node, in the world's frame, and tells whether to search below it.
pub(super) type Keep<'a> = Option<&'a dyn Fn(&Obb) -> bool>;

/// The finite box that a search is for, in the world's frame. With a motion, the search is ordered and limited by time,
/// and otherwise by distance.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub start: Obb,
    pub motion: Option<Vec3>,
}

/// A compound's eight-wide tree. A node's number is `height * POSITIONS + position`, with its position among the nodes
/// of that height. A node of height zero is a leaf, whose position indexes `sections.order`.
struct Tree<'a> {
    sections: &'a Sections<'a>,
    /// The index of the first block of each tier, which is all the blocks of one height.
    starts: [u32; MAX_TIERS],
    height: u32,
}

const POSITIONS: u32 = 1 << 28;

impl<'a> Tree<'a> {
    #[inline]
    fn new(sections: &'a Sections<'a>) -> Self {
        let mut starts = [0; MAX_TIERS];
        let height = starts
            .iter_mut()
            .zip(tiers(sections.len()))
            .map(|(it, tier)| *it = tier.0 as u32)
            .count();
        Self { sections, starts, height: height as u32 }
    }

    /// The bounds of a `node`, which its parent's block stores, or `None` for the root.
    #[inline]
    fn bounds(&self, node: u32) -> Option<Aabb> {
        let (height, position) = (node / POSITIONS, node % POSITIONS);
        let parent =
            (height < self.height).then(|| (height + 1) * POSITIONS + position / OCTET as u32)?;
        Some(bound(self.block(parent)?.0, position as usize))
    }
}

impl Nodes for Tree<'_> {
    type Block = Block;
    const DEPTH: usize = MAX_TIERS;

    #[inline(always)]
    fn roots(&self) -> (u32, u8) {
        (self.height * POSITIONS, 0)
    }

    #[inline(always)]
    fn is_leaf(&self, node: u32) -> bool {
        node < POSITIONS
    }

    #[inline(always)]
    fn block(&self, node: u32) -> Option<(&Block, u32)> {
        let (tier, position) = ((node / POSITIONS).checked_sub(1)?, node % POSITIONS);
        let block =
            self.sections.blocks.get((self.starts.get(tier as usize)? + position) as usize)?;
        Some((block, tier * POSITIONS + position * OCTET as u32))
    }

    #[inline(always)]
    fn follow(&self, link: u32) -> u32 {
        link
    }
}

#[inline(always)]
fn load<L: Lanes>(block: &Block, first: usize) -> WideAabb<L> {
    Twin::read(inlined!(|column| L::load_le(&block[column], first)))
}

impl Compound<'_> {
    /// An AABB around the compound's parts. It is made from at most eight boxes that hold them, so it may not
    /// be the tightest.
    #[cfg_attr(not(precompile), inline)]
    pub fn aabb(&self) -> Aabb {
        let Some(root) = self.sections.blocks.last().filter(|_| !self.is_empty()) else {
            return Aabb::EMPTY;
        };
        dispatch!(self.backend, L => {
            let mut all: WideAabb<L> = Aabb::EMPTY.wide();
            for first in (0..OCTET).step_by(L::WIDTH) {
                let placed: WideObb<L> = placed_box(&load(root, first), &self.placement);
                // The lanes that hold no bound are NaN, and are dropped here.
                all.min = (placed.center - placed.reach()).min(all.min);
                all.max = (placed.center + placed.reach()).max(all.max);
            }
            let low = inlined!(|it: L| it.least().lane(0) + 0.0);
            let high = inlined!(|it: L| it.greatest().lane(0) + 0.0);
            let WideAabb { min, max } = all;
            Aabb::new([low(min.x), low(min.y), low(min.z)], [high(max.x), high(max.y), high(max.z)])
        })
    }

    /// Visits the parts that `probe` may reach by this `limit`, roughly from near to far, in the same order on every
    /// back end.
    #[inline(never)]
    pub(super) fn search(&self, probe: &Probe, limit: f32, keep: Keep, visit: VisitPart) {
        if self.is_empty() || probe.start.is_empty() || limit.is_nan() {
            return;
        }
        let (at, start) = (&self.placement, &probe.start);
        let coordinates =
            start.center.max_abs() + start.half_extents.wide::<f32>().sum() + at.position.max_abs();
        let slack = 2.0 * TOLERANCE * (coordinates + self.own_bounds.max_abs() * at.scale);
        let local = start.in_frame(at, slack);
        let Some(motion) = probe.motion else {
            return dispatch!(self.backend, L => {
                let local: WideObb<L> = local.wide();
                self.walk::<L>(limit, keep, visit, inlined!(|bounds, limit| {
                    let distance = least_box_distance(&local, bounds).scale(at.scale);
                    (distance.le(limit), distance)
                }))
            });
        };
        let (WideAabb { min, max }, motion) =
            (local.aabb().wide::<f32>(), at.local_vector(motion).wide::<f32>());
        let motion_on =
            |axis: usize| AxisMotion::of_extent(min.on(axis), max.on(axis), motion.on(axis));
        let motions = [motion_on(0), motion_on(1), motion_on(2)];
        if motion.is_number() {
            dispatch!(self.backend, L => self.walk::<L>(limit, keep, visit, inlined!(|&WideAabb { min, max }, latest| {
                let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
                let during = crossing(&motions, inlined!(|column| columns[column]), latest);
                (during.is_open(), during.enter)
            })));
        }
    }

    /// Walks the tree from near to far. Given some bounds and the current limit, `reach` returns the lanes that are
    /// within the limit, and the distance or time of each.
    #[inline(always)]
    fn walk<L: Lanes>(
        &self,
        limit: f32,
        keep: Keep,
        visit: VisitPart,
        reach: impl Fn(&WideAabb<L>, L) -> (L::Mask, L),
    ) {
        let (tree, is_kept) = (Tree::new(&self.sections), Cell::new(true));
        let _ = nearest_first::<MAX_TIERS, 0, L, _, ()>(
            &tree,
            None,
            math::max(limit, 0.0) * GENEROUS,
            inlined!(|node, block, first, limit| {
                if let Some(keep) = keep.filter(|_| first == 0) {
                    is_kept
                        .set(tree.bounds(node).is_none_or(|bounds| keep(&self.in_world(&bounds))));
                }
                let bounds = load::<L>(block, first);
                let (reached, when) = reach(&bounds, limit);
                (
                    reached
                        & bounds.min.x.is_number()
                        & L::first(usize::from(is_kept.get()) * OCTET),
                    when,
                )
            }),
            inlined!(|slot| {
                let index = self.sections.order.get(slot as usize).copied().map(number);
                ControlFlow::Continue(index.and_then(&mut *visit).map(|limit| limit * GENEROUS))
            }),
        );
    }

    /// A finite box to search with in place of `bounds`, which may be infinite. No part is farther from the box than
    /// from `bounds`, so the search misses none.
    #[inline]
    pub(super) fn box_for(&self, bounds: &Aabb) -> Obb {
        finite_box(bounds, || self.aabb())
    }

    /// Calls `stop` with the index of each part that may touch `region`, until it returns true. Tells whether it did.
    #[inline]
    pub(crate) fn any_index_near(
        &self,
        region: &Aabb,
        stop: &mut dyn FnMut(usize) -> bool,
    ) -> bool {
        self.any_in_box(&self.box_for(region), stop)
    }

    #[inline]
    pub(super) fn any_in_box(&self, region: &Obb, stop: &mut dyn FnMut(usize) -> bool) -> bool {
        let mut is_enough = false;
        self.search(&Probe { start: *region, motion: None }, 0.0, None, &mut |index| {
            is_enough = stop(index);
            ENOUGH.filter(|_| is_enough)
        });
        is_enough
    }

    /// Calls `stop` with the index and placed shape of each part that may touch `region`, until it returns true.
    /// Tells whether it did.
    #[inline]
    pub(crate) fn any_near(
        &self,
        region: &Aabb,
        stop: &mut dyn FnMut(usize, &AnyConvex) -> bool,
    ) -> bool {
        self.any_index_near(region, &mut |index| {
            self.placed_part(index).is_some_and(|part| stop(index, &part.convex()))
        })
    }

    /// Visits the parts that `bounds` may meet as they move by `motion` in each unit of time, up to the time `end`.
    #[inline]
    pub(crate) fn along(&self, bounds: &Aabb, motion: Vec3, end: f32, visit: VisitPart) {
        // An infinite box is cut to the region that the compound passes through, as seen from the moving box.
        let start = finite_box(bounds, || self.aabb().merge(&self.aabb().moved(motion * -end)));
        self.search(&Probe { start, motion: Some(motion) }, end, None, visit);
    }

    /// Visits the parts that `ray` may touch.
    #[inline]
    pub(crate) fn along_ray(&self, ray: &Ray, visit: VisitPart) {
        if !ray.is_empty() {
            self.along(&ray.origin.aabb(), ray.direction, ray.max_distance, visit);
        }
    }
}

/// `bounds` as an OBB. If they reach beyond `MAX_COORDINATE`, they are first clamped to the box that `matter` returns.
#[inline]
pub(super) fn finite_box(bounds: &Aabb, matter: impl FnOnce() -> Aabb) -> Obb {
    if bounds.is_empty() {
        return Obb::EMPTY;
    }
    if bounds.max_abs() <= super::format::MAX_COORDINATE {
        return Obb::around(bounds);
    }
    let (matter, whole) = (matter().wide::<f32>(), bounds.wide::<f32>());
    Obb::around(&Aabb::from_wide(WideAabb {
        min: matter.clamp(whole.min),
        max: matter.clamp(whole.max),
    }))
}
