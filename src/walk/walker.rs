//! A mover among its surroundings, and the one sweep that every move is made of.
//!
//! Positions are offsets from where the mover started.

use super::Walk;
use super::surroundings::Surroundings;
use crate::bsp::Survey;
use crate::kernel::{Motion, Mover};
use crate::math::tolerance::SKIN_SLOPS;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Kinds};

pub(super) struct Walker<'a, S, M> {
    pub world: &'a S,
    pub walk: &'a Walk,
    /// The mover, inflated by the skin.
    pub body: M,
    /// What the game has asked for in this step.
    pub motion: Vec3,
    /// The largest slop (the depth that a sweep ignores) of anything within the step's reach.
    pub slop: f32,
    /// The gap that the mover keeps from surfaces. Heights that differ by less are the same to the walker.
    pub skin: f32,
    /// The body's radius, or its least half extent. The lengths of probes are in proportion to this.
    pub radius: f32,
    /// Nothing within the step's reach stops a body that stays above this height.
    pub summit: f32,
}

/// A contact of the body with a part of its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Touch<P> {
    pub part: P,
    /// Where the body is.
    pub at: Vec3,
    /// The direction in which the part pushes.
    pub normal: Vec3,
    /// The normal that decides whether this is ground, and is reported. It starts as `normal`, and may become that of
    /// a tread or a gully.
    pub facing: Vec3,
    /// Whether the contact is on an edge of the part, and not on its face.
    pub is_edge: bool,
}

/// Where the body is, and what it touches there.
///
/// Moves change a `Place` through `&mut`, because a small processor's stack has no room for copies.
pub(super) struct Place<P> {
    pub at: Vec3,
    /// The body's contact, which is ground if its `facing` is walkable.
    pub touch: Option<Touch<P>>,
}

impl<'a, S: Surroundings, M: Mover> Walker<'a, S, M> {
    /// Surveys what the step can reach, and sizes the skin to suit. It is `None` if the mover or the
    /// motion is not valid.
    #[inline(always)]
    pub(super) fn new(world: &'a S, mover: &M, motion: Vec3, walk: &'a Walk) -> Option<Self> {
        let own = mover.aabb();
        if own.is_empty() || !motion.is_finite() {
            return None;
        }
        let stairs = walk.up * math::max(walk.step_height, walk.snap_distance());
        let room = 2.0 * walk.skin + mover.thickness() / 4.0;
        let margin = stairs.max(-stairs) + Vec3::splat(motion.length() + room);
        let region = Aabb::new(own.min - margin, own.max + margin);
        let Survey { slop, summit } = world.survey(&own, &region, walk.up);
        let skin = math::max(walk.skin, SKIN_SLOPS * slop);
        // The summit holds only within the surveyed region, which a thick skin may leave, and only if
        // there is an up axis.
        let is_covered = 2.0 * skin <= room && walk.up != Vec3::ZERO;
        let (body, summit) = (mover.inflated(skin), if is_covered { summit } else { f32::MAX });
        let walker =
            Self { world, walk, body, motion, slop, skin, radius: body.thickness(), summit };
        (slop > 0.0 && skin.is_finite()).then_some(walker)
    }

    /// Whether a move by `delta` from `from` is known to pass above everything near, and so needs no sweep.
    #[inline(never)]
    pub(super) fn clears_all(&self, from: Vec3, delta: Vec3) -> bool {
        // The survey covers little more than the motion from the start, so trust it only for a
        // horizontal move from there.
        let is_surveyed = from.max_abs() <= self.skin / 2.0 && self.height(delta) == 0.0;
        is_surveyed && self.height(self.point(from, self.walk.up)) >= self.summit
    }

    /// The fraction of `delta` after which the body first touches something that it would sink into.
    /// If there is such a thing, it goes into `touch`.
    ///
    /// A sweep lets a mover sink a slop deep, so a short one would miss what a long one meets. This one
    /// looks a radius farther than it goes, and so a slow walker meets what a fast one does.
    pub(super) fn sweep(
        &self,
        from: Vec3,
        delta: Vec3,
        touch: &mut Option<Touch<S::Part>>,
    ) -> Option<f32> {
        self.sweep_unless_inside(from, delta, touch, f32::MAX)
    }

    /// Like `sweep`, but the fraction is negative if the body starts more than `inside_slops` slops deep.
    #[inline(never)]
    pub(super) fn sweep_unless_inside(
        &self,
        from: Vec3,
        delta: Vec3,
        touch: &mut Option<Touch<S::Part>>,
        inside_slops: f32,
    ) -> Option<f32> {
        let length = delta.max_abs();
        let reach = length + self.radius;
        let motion =
            Motion { inside_slops, latest: length / reach, ..Motion::new(delta / length * reach) };
        let (part, impact) = self.world.sweep(&self.body.moved(from), motion)?;
        let time = math::min(impact.time / motion.latest, 1.0);
        let at = from + delta * time;
        // At a seam, an edge can win the tie with the face beside it. So if the face's plane separates the body from
        // the part just as well, use the face's normal.
        let (front, corner) = self.world.plane(part, impact.normal);
        let alignment = front.dot(impact.normal);
        let face = front * 1_f32.copysign(alignment);
        let is_face = if M::IS_ROUND {
            (1.0 - alignment.abs()) * self.radius < self.slop / 8.0
        } else {
            // A cylinder's rim that is stopped while it moves along the face is still rolling over the edge.
            let is_rim = const { M::PRIMITIVE_KINDS.has(Kinds::CYLINDER) };
            let parallel = if is_rim { -self.leeway() * length } else { 0.0 };
            face.dot(corner - self.point(at, face)) < self.slop && face.dot(delta) < parallel
        };
        let normal = if is_face { face } else { impact.normal };
        *touch = Some(Touch { part, at, normal, facing: normal, is_edge: !is_face });
        Some(time - impact.depth)
    }

    /// The part of a vector along the up axis.
    pub(super) fn height(&self, vector: Vec3) -> f32 {
        vector.dot(self.walk.up)
    }

    /// The part of `vector` that is at right angles to up.
    #[inline(never)]
    pub(super) fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector - self.walk.up * self.height(vector)
    }

    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        self.height(normal) >= self.walk.min_up
    }

    /// How far a plane with this normal rises along the horizontal part of `run`.
    #[inline(never)]
    pub(super) fn rise(&self, normal: Vec3, run: Vec3) -> f32 {
        self.height(run) - normal.dot(run) / self.height(normal)
    }

    /// The point of the body that a surface with this normal touches. A box gives one of its corners.
    #[inline(never)]
    pub(super) fn point(&self, at: Vec3, normal: Vec3) -> Vec3 {
        self.body.support(-normal) + at
    }

    #[inline(never)]
    pub(super) fn report(&self, touch: &Touch<S::Part>, slot: &mut Option<S::Contact>) {
        let normals = [touch.normal, touch.facing + Vec3::ZERO];
        *slot = Some(self.world.contact(
            touch.part,
            &self.body.moved(touch.at),
            normals,
            2.0 * self.slop,
        ));
    }
}

/// The unit vector along `vector`, or zero. It is not inlined, to spare a small processor's flash.
#[inline(never)]
pub(super) fn direction(vector: Vec3) -> Vec3 {
    vector.normalized().unwrap_or(Vec3::ZERO)
}
