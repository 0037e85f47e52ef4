//! The pieces around a shape, and their separations from it in one pose.
//!
//! As many as fit are kept on the stack. Each pass lists the rest and finds their separations again, which changes no
//! result.

use core::mem::MaybeUninit;

use super::Search;
use super::block::{Block, PieceId, lanes_of};
use super::buried::WayUp;
use super::planes::farthest_corner;
use super::pose::{Pose, Zone};
use super::shapes::ContactShape;
use crate::contact::Manifold;
use crate::fixed::broken;
use crate::kernel::WideSeparation;
use crate::lanes::{Backend, OCTET, Stack, dispatch};
use crate::math::tolerance::{LIFT, LIFT_SEAMS, SEAM, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Layout, Ray, Triangle};

/// The pieces are listed afresh if the cached zone reaches farther than needed by more than this fraction of the
/// shape's size.
const SPARE: f32 = 1.0 / 8.0;
/// A move is long if it is more than this part of the shape's size.
const LONG_MOVE: f32 = 1.0 / 5.0;
/// The cap on the margin: large enough to take in any scene, and small enough that its square is finite.
const FARTHEST: f32 = (1_u64 << 32) as f32;

/// A callback that takes a piece's id, its triangle (`None` for a solid), and the largest coordinate whose rounding has
/// affected it besides a triangle's own corners. It returns true to stop the listing.
pub(crate) type AddPiece<'a> = &'a mut dyn FnMut(PieceId, Option<&Triangle>, f32) -> bool;

/// The pieces that a shape may meet. The last three methods apply only to solids, so a level need not implement them.
pub(crate) trait Scene {
    /// Calls `add` with each piece that may be in `zone`, in a fixed order, leaving out the first `skipped`. Returns
    /// whether `add` stopped the listing.
    fn list(&self, zone: Zone, skipped: usize, add: AddPiece) -> bool;

    /// Whether a segment enters a solid from outside, or first meets a triangle that `blocks` it.
    fn is_blocked(&self, segment: &Ray, blocks: &dyn Fn(&Triangle) -> bool) -> bool;

    /// Whether a solid piece holds this `point`.
    fn is_solid_at(&self, _point: Vec3) -> bool {
        false
    }

    /// Whether any piece may be [ground](Self::is_ground).
    fn has_ground(&self) -> bool;

    /// Whether this piece belongs to a height field, so that everything below it is solid.
    fn is_ground(&self, id: PieceId) -> bool;

    /// The way out for a shape of this `size`, if its middle is at a `point` below the ground.
    fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp>;

    /// The manifold of a solid with the shape in a given pose: along `normal` if there is one, and else along the
    /// pair's own.
    fn manifold(
        &self,
        _: PieceId,
        _: &Pose,
        _normal: Option<Vec3>,
        _margin: f32,
    ) -> Option<Manifold> {
        broken()
    }

    /// The solid's point that lies farthest along a unit `direction`.
    fn farthest(&self, _: PieceId, _direction: Vec3) -> Vec3 {
        broken()
    }

    /// The normal of the solid's face that looks most nearly along a unit `direction`.
    fn face_toward(&self, _: PieceId, _direction: Vec3) -> Vec3 {
        broken()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    Empty,
    /// The blocks hold the pieces, but not their separations in the present pose.
    Listed,
    Separated,
}

pub(crate) struct Neighborhood<'a> {
    pub(super) scene: &'a dyn Scene,
    pub(super) shape: &'a dyn ContactShape,
    pub(super) backend: Backend,
    /// The margin, plus room for the rounding of an overlap test.
    search_margin: f32,
    pub(super) margin: f32,
    /// The longest side of the shape's bounds.
    pub(super) size: f32,
    /// The region whose pieces are listed.
    pub(super) zone: Zone,
    pub(super) pose: Pose,
    widest_seam: f32,
    blocks: Stack<'a, Block>,
    cache: Cache,
    /// Whether there are more pieces than the blocks hold.
    has_more: bool,
}

impl<'a> Neighborhood<'a> {
    #[inline]
    pub(super) fn new(search: &Search<'a>, memory: &'a mut [MaybeUninit<Block>]) -> Self {
        let (&Search { scene, shape, margin, backend }, bounds) = (search, search.shape.bounds());
        let margin = math::min(margin, FARTHEST);
        let search_margin = margin + bounds.max_abs() * TOLERANCE;
        Self {
            scene,
            shape,
            backend,
            search_margin,
            margin,
            size: bounds.size().max_abs(),
            zone: Zone { offset: Vec3::ZERO, reach: search_margin },
            pose: Pose::TRUE,
            widest_seam: 0.0,
            blocks: Stack::new(memory),
            cache: Cache::Empty,
            has_more: false,
        }
    }

    #[inline]
    pub(super) fn is_empty(&mut self) -> bool {
        self.list();
        self.blocks.len() == 0
    }

    /// How far a shape is freed beyond touching, so that rounding cannot decide its normals. It depends on the pieces'
    /// seams, so it is known only once they have been listed.
    #[inline]
    pub(super) fn lift(&self) -> f32 {
        self.size * LIFT + self.widest_seam * LIFT_SEAMS
    }

    /// Puts the shape in this `pose`, among the pieces in just this `zone`.
    pub(super) fn place_in(&mut self, pose: Pose, zone: Zone) {
        if zone != self.zone {
            (self.zone, self.cache) = (zone, Cache::Empty);
        } else if pose != self.pose && self.cache == Cache::Separated {
            self.cache = Cache::Listed;
        }
        self.pose = pose;
    }

    /// Puts the shape in this `pose`, among the pieces in this `zone` and perhaps a few more.
    pub(super) fn place(&mut self, pose: Pose, zone: Zone) {
        let is_served = self.zone.room_at(zone.offset) >= zone.reach
            && self.zone.reach <= zone.reach + self.size * SPARE;
        // The spare eighth lets a pose move a little without another search of the scene.
        self.place_in(
            pose,
            if is_served { self.zone } else { Zone { reach: zone.reach * 1.125, ..zone } },
        );
    }

    /// The zone of the pieces that matter to the shape's contacts once it is moved by `offset`: those within the margin
    /// of its path. A piece at the path's end may be beyond the margin by the move's length, and then its neighbours
    /// must be listed too.
    ///
    /// A long path takes in far more than the shape touches, so then only the pieces around its end count.
    pub(super) fn zone_at(&self, offset: Vec3) -> Zone {
        let is_long = offset.length() > self.size * LONG_MOVE;
        let path = self.zone_between(if is_long { offset } else { Vec3::ZERO }, offset);
        let more = if is_long {
            self.size * (SPARE / 8.0)
        } else {
            math::min(offset.length(), self.size * SPARE / 2.0)
        };
        Zone { reach: path.reach + more, ..path }
    }

    /// The zone that covers the margin around the shape's path from one offset to another.
    pub(super) fn zone_between(&self, from: Vec3, to: Vec3) -> Zone {
        Zone {
            offset: (from + to) * 0.5,
            reach: self.search_margin + 2.0 * self.lift() + 0.5 * (to - from).length(),
        }
    }

    /// Calls `stop` with the block and lane of each piece that has a separation, until it returns true. Tells whether
    /// it did.
    #[inline(always)]
    pub(super) fn each_near(&mut self, mut stop: impl FnMut(&Block, usize) -> bool) -> bool {
        self.each(&mut |blocks| {
            blocks.iter().any(|block| lanes_of(block.near).any(|lane| stop(block, lane)))
        })
    }

    /// The point of a piece that lies farthest along a unit `direction`.
    #[inline]
    pub(super) fn farthest(scene: &dyn Scene, block: &Block, lane: usize, direction: Vec3) -> Vec3 {
        match block.triangle(lane) {
            Some(triangle) => farthest_corner(&triangle, direction),
            None => scene.farthest(block.ids[lane % OCTET], direction),
        }
    }

    /// Forgets which planes hide the pieces.
    pub(super) fn reopen(&mut self) {
        self.blocks.items().iter_mut().for_each(Block::reopen);
    }

    /// Calls `stop` with all the blocks, some at a time and with up-to-date separations, until it returns true. Tells
    /// whether it did.
    #[inline(never)]
    pub(super) fn each(&mut self, stop: &mut dyn FnMut(&mut [Block]) -> bool) -> bool {
        if self.cache == Cache::Empty {
            self.list();
        }
        if self.blocks.len() == 0 {
            return false;
        }
        if core::mem::replace(&mut self.cache, Cache::Separated) != Cache::Separated {
            self.separator().separate(self.blocks.items());
        }
        stop(self.blocks.items()) || self.has_more && self.each_of_the_rest(stop)
    }

    #[inline(never)]
    fn list(&mut self) {
        let (blocks, mut count, mut farthest) = (&mut self.blocks, 0, f32::NEG_INFINITY);
        let room = blocks.capacity() * OCTET;
        blocks.truncate(0);
        self.scene.list(self.zone, 0, &mut |id, triangle, coordinate| {
            if count < room {
                if count % OCTET == 0 {
                    blocks.push_if(true, Block::after(count as u32));
                }
                blocks
                    .items()
                    .last_mut()
                    .into_iter()
                    .for_each(|block| block.push(id, triangle, coordinate));
            } else {
                // Pieces that do not fit still count toward the widest seam, so that the lift does not depend on the
                // memory.
                let own = triangle.map_or(0.0, |triangle| triangle.wide::<f32>().max_abs());
                farthest = math::max(math::max(own, coordinate), farthest);
            }
            count += 1;
            false
        });
        (self.cache, self.has_more) = (Cache::Listed, count > room);
        let widest =
            math::max(self.separator().prepare(self.blocks.items()), (farthest + self.size) * SEAM);
        self.widest_seam = math::max(widest, self.widest_seam);
    }

    #[inline(never)]
    fn each_of_the_rest(&mut self, stop: &mut dyn FnMut(&mut [Block]) -> bool) -> bool {
        let (separator, room) = (self.separator(), self.blocks.capacity() * OCTET);
        let mut offer = |blocks: &mut [Block; 1]| {
            separator.prepare(blocks);
            separator.separate(blocks);
            stop(blocks)
        };
        let mut block = [Block::after(room as u32)];
        let is_enough = self.scene.list(self.zone, room, &mut |id, triangle, coordinate| {
            if block[0].len as usize == OCTET {
                if offer(&mut block) {
                    return true;
                }
                block[0] = Block::after(block[0].start.wrapping_add(OCTET as u32));
            }
            block[0].push(id, triangle, coordinate);
            false
        });
        is_enough || offer(&mut block)
    }

    #[inline(always)]
    fn separator(&self) -> Separator<'a> {
        let &Self { scene, shape, backend, size, zone, pose, .. } = self;
        let limit = zone.reach + (pose.offset - zone.offset).length() + pose.shrinkage(size);
        Separator { scene, shape, backend, size, pose, limit }
    }
}

/// Fills in blocks for a shape in one pose.
struct Separator<'a> {
    scene: &'a dyn Scene,
    shape: &'a dyn ContactShape,
    backend: Backend,
    size: f32,
    pose: Pose,
    /// No piece that matters is farther from the shape.
    limit: f32,
}

impl Separator<'_> {
    /// Runs `Block::prepare` on each block, and returns the widest seam.
    #[inline(never)]
    fn prepare(&self, blocks: &mut [Block]) -> f32 {
        let mut widest = 0.0;
        dispatch!(self.backend, L => for block in blocks {
            widest = math::max(block.prepare::<L>(self.size), widest);
        });
        widest
    }

    #[inline(never)]
    fn separate(&self, blocks: &mut [Block]) {
        self.shape.separate(&self.pose, self.limit, self.backend, blocks);
        for block in blocks.iter_mut() {
            for lane in lanes_of(block.solids) {
                let (id, mut gap) = (block.ids[lane], WideSeparation::NONE);
                if let Some(manifold) = self.scene.manifold(id, &self.pose, None, self.limit) {
                    let found = manifold.deepest();
                    (gap.on_a, gap.normal, gap.distance) =
                        (found.point_a.wide(), found.normal.wide(), found.distance);
                    block.front.set(lane, self.scene.face_toward(id, found.normal));
                }
                block.gaps.store(lane, &gap);
            }
        }
        dispatch!(self.backend, L => for block in blocks {
            block.classify::<L>();
        });
    }
}
