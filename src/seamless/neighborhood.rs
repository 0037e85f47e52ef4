//! The pieces around a shape, and their separations from it in one pose.
//!
//! They are kept on the stack while they fit. If there are more, each pass lists them and finds their separations
//! again, which changes no result.

use core::mem::MaybeUninit;

use super::Search;
use super::block::{Block, PieceId, lanes_of};
use super::planes::farthest_corner;
use super::pose::Pose;
use super::shapes::ContactShape;
use crate::contact::Manifold;
use crate::fixed::broken;
use crate::kernel::WideSeparation;
use crate::lanes::{Backend, Lanes, OCTET, Stack, dispatch};
use crate::math::tolerance::{LIFT, LIFT_SEAMS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Layout, Ray, Triangle};

/// The blocks that are kept. Without SIMD the stack is short.
pub(super) const BLOCKS: usize = if f32::SHORT_CIRCUIT { 3 } else { 24 };
/// A margin that takes in any scene, and has a square.
const FARTHEST: f32 = (1_u64 << 32) as f32;

/// Takes a triangle, or `None` for a solid, and the largest coordinate that has rounded it besides a triangle's own.
/// It tells whether that was enough.
pub(crate) type AddPiece<'a> = &'a mut dyn FnMut(PieceId, Option<&Triangle>, f32) -> bool;

/// The pieces that a shape may meet. The last four calls are about a solid, so a level has no use for them.
pub(crate) trait Scene {
    /// Offers `add` the pieces that may be within `reach` of the shape, in a fixed order, and tells whether that had
    /// enough.
    fn list(&self, reach: f32, add: AddPiece) -> bool;

    /// The solid's manifold with the shape in this `pose`: its own, or else one along a given `normal`.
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

    /// Whether a segment that starts outside the solid meets it.
    fn is_entered_by(&self, _: PieceId, _: &Ray) -> bool {
        broken()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cache {
    Empty,
    /// It has all the pieces, and not yet their separations.
    Listed,
    Separated,
    /// The pieces do not fit.
    Overflowed,
}

pub(crate) struct Neighborhood<'a> {
    pub(super) scene: &'a dyn Scene,
    pub(super) shape: &'a dyn ContactShape,
    pub(super) backend: Backend,
    /// With room for the rounding of an overlap test.
    search_margin: f32,
    pub(super) margin: f32,
    /// The longest side of the shape's bounds.
    pub(super) size: f32,
    /// It holds what is within this distance of the true shape.
    pub(super) reach: f32,
    pub(super) pose: Pose,
    widest_seam: f32,
    blocks: Stack<'a, Block>,
    cache: Cache,
}

impl<'a> Neighborhood<'a> {
    #[inline]
    pub(super) fn new(search: &Search<'a>, memory: &'a mut [MaybeUninit<Block>; BLOCKS]) -> Self {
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
            reach: search_margin,
            pose: Pose::TRUE,
            widest_seam: 0.0,
            blocks: Stack::new(memory),
            cache: Cache::Empty,
        }
    }

    pub(super) fn is_empty(&mut self) -> bool {
        !self.each(&mut |_| true)
    }

    /// How far a shape is freed beyond touching, so that rounding cannot decide its normals. It is known after a pass.
    #[inline]
    pub(super) fn lift(&self) -> f32 {
        self.size * LIFT + self.widest_seam * LIFT_SEAMS
    }

    /// Puts the shape in this `pose`, among at least the pieces within `reach` of its true place.
    pub(super) fn place(&mut self, pose: Pose, reach: f32) {
        if reach > self.reach {
            (self.reach, self.cache) = (reach, Cache::Empty);
        } else if pose != self.pose && self.cache == Cache::Separated {
            self.cache = Cache::Listed;
        }
        self.pose = pose;
    }

    /// Puts the shape in this `pose`, among the pieces that matter to a move of this `length`. A contact there may be
    /// that much beyond the margin, and its neighbours must be listed too.
    pub(super) fn place_for(&mut self, pose: Pose, length: f32) {
        let needed = self.search_margin + 2.0 * (length + self.lift());
        // The spare eighth lets a pose move a little without another search of the scene.
        self.place(pose, if needed > self.reach { needed * 1.125 } else { needed });
    }

    /// Offers `stop` each piece that has a separation, and tells whether it took one.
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

    /// Offers `stop` all the blocks, some at a time, and tells whether it took any.
    #[inline(never)]
    pub(super) fn each(&mut self, stop: &mut dyn FnMut(&mut [Block]) -> bool) -> bool {
        if matches!(self.cache, Cache::Empty | Cache::Overflowed) && self.list(stop) {
            return true;
        }
        if self.cache != Cache::Separated {
            self.separate();
        }
        self.blocks.len() > 0 && stop(self.blocks.items())
    }

    /// Lists the pieces, and offers `stop` the blocks whenever there is room for no more. The last are left.
    #[inline(never)]
    fn list(&mut self, stop: &mut dyn FnMut(&mut [Block]) -> bool) -> bool {
        let (scene, mut count) = (self.scene, 0_u32);
        self.blocks.truncate(0);
        self.cache = Cache::Listed;
        let is_enough = scene.list(self.reach, &mut |id, triangle, coordinate| {
            if count as usize % OCTET == 0 {
                if self.blocks.len() == BLOCKS {
                    self.cache = Cache::Overflowed;
                    self.prepare();
                    self.separate();
                    if stop(self.blocks.items()) {
                        return true;
                    }
                    self.blocks.truncate(0);
                }
                self.blocks.push_if(true, Block::after(count));
            }
            if let Some(block) = self.blocks.items().last_mut() {
                block.push(id, triangle, coordinate);
            }
            count = count.wrapping_add(1);
            false
        });
        if !is_enough {
            self.prepare();
        }
        is_enough
    }

    #[inline(never)]
    fn prepare(&mut self) {
        dispatch!(self.backend, L => for block in self.blocks.items() {
            self.widest_seam = math::max(block.prepare::<L>(self.size), self.widest_seam);
        });
    }

    #[inline(never)]
    fn separate(&mut self) {
        let (blocks, limit) = (self.blocks.items(), self.reach + self.pose.travel(self.size));
        if self.cache == Cache::Listed {
            self.cache = Cache::Separated;
        }
        if blocks.is_empty() {
            return;
        }
        self.shape.separate(&self.pose, limit, self.backend, blocks);
        for block in blocks.iter_mut() {
            for lane in lanes_of(block.solids) {
                let (id, mut gap) = (block.ids[lane], WideSeparation::NONE);
                if let Some(manifold) = self.scene.manifold(id, &self.pose, None, limit) {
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
