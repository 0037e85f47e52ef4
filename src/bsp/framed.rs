//! A shape of the world, as a placed level meets it: brought into the level's frame, with its results brought back.

use super::candidates::Candidates;
use super::contacts::{StopAtContact, Wanted};
use super::in_level::InLevel;
use super::nearest::Nearest;
use super::options::Options;
use super::overlap::StopAtFace;
use super::path::slack_of;
use super::{Bsp, Face, PlacedBsp};
use crate::batch::Bits;
use crate::hull::AnyConvex;
use crate::kernel::{Impact, InFrame, Motion, part_near};
use crate::lanes::inlined;
use crate::math::tolerance::{ROUNDING, SLOP_OF_POSITION, TOLERANCE};
use crate::math::{Placement, Vec3};
use crate::narrow::{Piece, with_piece};
use crate::shape::{Aabb, Kind, Kinds, Layout, Obb, Primitive, only_for};

/// A query shape in the world's frame, with the placement and the options of the level that it is tested against.
#[derive(Clone, Copy, Debug)]
pub struct Framed<S> {
    pub(super) shape: S,
    pub(super) placement: Placement,
    pub(super) options: Options,
}

/// Evaluates `$work` with `$local` as the shape in the level's frame, grown by `$growth`. `$travel` is the shape's
/// motion in the world, which decides how much of an AABB is kept.
macro_rules! in_frame {
    ($framed:ident, $level:ident, $growth:expr, $travel:expr, $local:ident => $work:expr) => {{
        let (frame, growth) = (&$framed.placement, $growth);
        $framed.options.apply($level, inlined!(|$level| {
            if let Some(AnyConvex::Primitive(Primitive::Aabb(aabb))) = $framed.shape.convex() {
                only_for!(S::KINDS, Kinds::of(Kind::Aabb), if frame.is_identity() {
                    let $local = aabb;
                    $work
                } else {
                    let $local = near_part(&aabb, $level, frame, growth, $travel);
                    $work
                })
            } else {
                with_piece!(S, $framed.shape,
                    volume => { let $local = volume.in_frame(frame, growth); $work },
                    hull => { let $local = hull.in_frame_of(frame); $work }
                )
            }
        }))
    }};
}

impl Placement {
    /// How far bringing a shape with these bounds into this frame may move a point of it.
    fn error(&self, bounds: &Aabb) -> f32 {
        if self.is_identity() {
            return 0.0;
        }
        let relative = Aabb::new(bounds.min - self.position, bounds.max - self.position);
        // The second term is for an AABB, whose centre is rounded in the world's frame.
        (slack_of(&relative) + slack_of(bounds) / 8.0) * (ROUNDING / TOLERANCE)
    }

    /// The part of a sweep's slop that covers the rounding of a mover's position in the world.
    pub(super) fn extra_slop(&self, bounds: &Aabb) -> f32 {
        if self.is_identity() { 0.0 } else { slack_of(bounds) * (SLOP_OF_POSITION / TOLERANCE) }
    }

    /// An AABB in this frame around the finite world `bounds`, with room for rounding.
    pub(super) fn local_bounds(&self, bounds: &Aabb) -> Aabb {
        if self.is_identity() { *bounds } else { bounds.in_frame(self, self.error(bounds)).aabb() }
    }

    /// An AABB in the world around `own`, which is in this frame.
    pub(super) fn world_bounds(&self, own: &Aabb) -> Aabb {
        if self.is_identity() {
            return *own;
        }
        // A query is rounded in proportion to its coordinates in both frames, so the slack covers both.
        let slack = (own.max_abs() * self.scale + self.position.max_abs()) * TOLERANCE;
        Aabb::from_wide(own.transform(self.affine()).wide().padded(slack))
    }
}

/// The part of `aabb` that can matter to the level, as an OBB in the level's frame. It is cut because an AABB may be
/// infinite, and an OBB may not.
fn near_part(aabb: &Aabb, level: &Bsp, frame: &Placement, growth: f32, travel: Vec3) -> Obb {
    let bounds = frame.world_bounds(&level.aabb());
    let part = Aabb::from_wide(part_near::<f32>(&aabb.wide(), &bounds.wide(), travel.wide()));
    if aabb.is_empty() { Obb::EMPTY } else { part.in_frame(frame, growth) }
}

impl<S> Framed<S> {
    #[inline]
    fn placed<'a>(&self, level: &'a Bsp<'a>) -> PlacedBsp<'a> {
        PlacedBsp { level, placement: self.placement, options: self.options }
    }
}

impl<S: Piece> InLevel for Framed<S> {
    #[inline]
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool {
        if const { S::KINDS.has(Kinds::CONCAVE) }
            && let Some(whole) = self.shape.concave()
        {
            return self.placed(level).search_by(whole, stop);
        }
        if const { S::KINDS.has(Kinds::TRIANGLE) } && self.placement.is_identity() {
            return self.options.apply(level, |level| self.shape.search(level, stop));
        }
        let error = self.placement.error(&self.shape.own_bounds());
        in_frame!(self, level, error, Vec3::ZERO, local => local.search(level, stop))
    }

    #[inline]
    fn touched(&self, level: &Bsp, candidates: &Candidates) -> Bits {
        let error = self.placement.error(&self.shape.own_bounds());
        in_frame!(self, level, error, Vec3::ZERO, local => local.touched(level, candidates))
    }

    #[inline]
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)> {
        let scale = self.placement.scale;
        let own = Motion {
            delta: self.placement.local_vector(motion.delta),
            // `earliest` stands for a depth that was scaled to the world. Scaling it back must not round it
            // to an earlier time.
            earliest: motion.earliest / scale * if scale == 1.0 { 1.0 } else { 1.0 - ROUNDING },
            extra_slop: self.placement.extra_slop(&self.shape.own_bounds()) / scale,
            ..motion
        };
        let (face, impact) =
            in_frame!(self, level, 0.0, motion.delta, local => local.first_impact(level, own))?;
        Some((
            face,
            Impact {
                normal: self.placement.turn(impact.normal),
                depth: impact.depth * scale,
                ..impact
            },
        ))
    }

    #[inline]
    fn each_contact(&self, level: &Bsp, wanted: Wanted, stop: StopAtContact) -> bool {
        if const { S::KINDS.has(Kinds::CONCAVE) }
            && let Some(whole) = self.shape.concave()
        {
            return self.placed(level).contacts_by(whole, wanted, stop);
        }
        let margin = wanted.margin + self.placement.error(&self.shape.own_bounds());
        let own = Wanted { margin: margin / self.placement.scale, ..wanted };
        let stop: StopAtContact =
            &mut |face, manifold| stop(face, &manifold.placed(&self.placement));
        in_frame!(self, level, 0.0, Vec3::ZERO, local => local.each_contact(level, own, stop))
    }

    #[inline]
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Nearest {
        // The limit is rounded up. The caller checks the distance again, once it is scaled back.
        let limit = max_distance / self.placement.scale * (1.0 + ROUNDING);
        let (face, found) =
            in_frame!(self, level, 0.0, Vec3::ZERO, local => local.nearest_triangle(level, limit))?;
        Some((face, found.placed(&self.placement)))
    }
}
