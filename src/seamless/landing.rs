//! The normal of a cast that lands on a seam.
//!
//! A flat side or a rim may land with less than a slop of it over the next piece of a surface. That piece is touched at
//! the same time as the one beside it, but stops the shape only sideways, by its edge. If it wins the tie, the cast has
//! a ghost normal. So the pieces around the point of contact are looked at:
//!
//! 1. A piece that stays behind the contact's plane agrees with the normal.
//! 2. One that rises above it shows that the surface goes on there. Its face gives the normal instead, if the shape
//!    rests on that face too, and runs into it faster.
//!
//! A sphere or a capsule has no edge to overhang with, and keeps its normal.

use super::is_alike;
use crate::contact::ShapeHit;
use crate::kernel::{Body, slop};
use crate::math::tolerance::{FEATURE, INSIDE_SLOPS};
use crate::math::{self, Affine, Vec3};
use crate::narrow::{Member, Piece, with_piece};
use crate::shape::{Aabb, Triangle};
use crate::swing::{Swing, SwingHit};

/// A callback that shows a landing each piece in its [region](Landing::region).
pub(crate) type Surrounding<'a> = &'a dyn Fn(&mut Landing);

/// Where a cast has been stopped.
#[derive(Clone, Copy)]
struct Arrival {
    /// The rigid map from where the shape started to where it is now.
    pose: Affine,
    point: Vec3,
    normal: Vec3,
    /// The velocity of the shape at the `point`.
    velocity: Vec3,
}

/// A search for the true normal of a cast.
pub(crate) struct Landing<'a> {
    at: Arrival,
    /// The point of the shape, where it started, that lies farthest along a unit direction.
    support: &'a dyn Fn(Vec3) -> Vec3,
    size: f32,
    /// The best normal so far.
    normal: Vec3,
}

impl Landing<'_> {
    /// The box around the point of contact in which pieces count as touching it.
    #[inline]
    pub(crate) fn region(&self) -> Aabb {
        self.at.point.aabb().inflated(self.reach())
    }

    /// Whether the point of contact is well inside the `triangle` that has been hit, and so at no seam. Most are.
    #[inline]
    pub(crate) fn is_inside(&self, &Triangle { a, b, c }: &Triangle) -> bool {
        let (normal, reach) = ((b - a).cross(c - a), self.reach());
        [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
            let inward = normal.cross(to - from);
            inward.dot(self.at.point - from) > 2.0 * reach * inward.max_abs()
        })
    }

    #[inline]
    pub(crate) fn meet_triangle(&mut self, triangle: &Triangle, front: Vec3) {
        let corners = triangle.corners();
        if corners.into_iter().any(|corner| self.rises(corner)) {
            let apart = corners.into_iter().map(|corner| (corner - self.at.point).max_abs());
            let normal = if front.dot(self.at.velocity) > 0.0 { -front } else { front };
            self.meet_face(normal, triangle.a, apart.fold(0.0, math::max));
        }
    }

    #[inline]
    pub(crate) fn meet_solid(&mut self, solid: &Member) {
        // An AABB may be endless, so only its part near the point is measured.
        let near = self.at.point.aabb().inflated(self.size);
        let within = |point: Vec3| point.max(near.min).min(near.max);
        let finite = |point: Vec3| if point.is_finite() { point } else { within(point) };
        if !self.rises(finite(solid.support(self.at.normal))) {
            return;
        }
        // The shape may rest on any face that looks against its motion. A box has three.
        let mut back = -self.at.velocity;
        for _ in 0..3 {
            let Some(direction) = back.normalized() else { break };
            let (normal, corner) = solid.face_toward(direction);
            self.meet_face(normal, finite(corner), (finite(corner) - self.at.point).max_abs());
            back -= normal * normal.dot(back);
        }
    }

    /// Takes the `normal` of a face, if the shape rests on it and runs into it fastest. The face's plane goes through
    /// `corner`, and the piece reaches as far as `apart` from the point of contact.
    #[inline(never)]
    fn meet_face(&mut self, normal: Vec3, corner: Vec3, apart: f32) {
        let Arrival { pose, point, velocity, .. } = self.at;
        let down = Vec3::from(pose.axes.map(|axis| -axis.dot(normal)));
        let lowest = pose.point((self.support)(down));
        let slack = self.slack(apart);
        // Ties go by the normals themselves, since each source of triangles lists them in its own order.
        let rank = |normal: Vec3| (normal.dot(velocity), normal.to_array());
        if normal.dot(velocity) < self.at.normal.dot(velocity)
            && rank(normal) < rank(self.normal)
            && !is_alike(normal, self.at.normal)
            // If the surface moves, the point is on the other shape, and a flat mover stops a slack short of that.
            && normal.dot(point - corner) <= 2.0 * slack
            && normal.dot(lowest - corner) >= -slack
        {
            self.normal = normal + Vec3::ZERO;
        }
    }

    /// Whether a `corner` of a piece is clearly in front of the plane of the cast's own normal.
    #[inline]
    fn rises(&self, corner: Vec3) -> bool {
        self.at.normal.dot(corner - self.at.point) > self.reach()
    }

    #[inline]
    fn reach(&self) -> f32 {
        self.size * FEATURE + self.slack(0.0)
    }

    /// How deep the shape may be in a piece that reaches as far as `apart`, without having been stopped by it.
    #[inline]
    fn slack(&self, apart: f32) -> f32 {
        INSIDE_SLOPS * slop(self.at.point.max_abs() + self.size, apart + 2.0 * self.size)
    }
}

impl Arrival {
    #[inline]
    fn true_normal<P: Piece>(self, mover: &P, surrounding: Surrounding) -> Vec3 {
        fn has_edges<V: Body>(_: &V) -> bool {
            !V::IS_ROUND
        }
        let found = with_piece!(P, mover,
            volume => has_edges(volume).then(|| self.search(&volume.aabb(), &|it| volume.support(it), surrounding)),
            hull => Some(self.search(&hull.aabb(), &|it| hull.support(it), surrounding))
        );
        found.unwrap_or(self.normal)
    }

    #[inline(never)]
    fn search(self, own: &Aabb, support: &dyn Fn(Vec3) -> Vec3, surrounding: Surrounding) -> Vec3 {
        let size = own.size().max_abs();
        let mut landing = Landing { at: self, support, size, normal: self.normal };
        if size.is_finite() {
            surrounding(&mut landing);
        }
        landing.normal
    }
}

impl ShapeHit {
    /// This hit of a `mover` that makes a straight `motion`, with the surface's normal in place of a seam's.
    #[inline]
    pub(crate) fn landed(self, mover: &impl Piece, motion: Vec3, around: Surrounding) -> Self {
        if self.starts_inside() {
            return self;
        }
        let pose = Affine::from_translation(motion * self.time);
        let at = Arrival { pose, point: self.point, normal: self.normal, velocity: motion };
        Self { normal: at.true_normal(mover, around), ..self }
    }

    /// Like [`landed`](Self::landed) for the mover's own seams: the surface makes the `motion`, at a still `target`.
    #[inline]
    pub(crate) fn landed_on(self, target: &impl Piece, motion: Vec3, around: Surrounding) -> Self {
        let back = Self { normal: -self.normal, point: self.point - motion * self.time, ..self };
        Self { normal: Vec3::ZERO - back.landed(target, -motion, around).normal, ..self }
    }
}

impl SwingHit {
    /// This hit between a surface and a `visitor`, with the surface's normal in place of a seam's. The surface makes
    /// the first of the `swings` if `is_surface_first`, and the visitor makes the other.
    #[inline]
    pub(crate) fn landed(
        self,
        visitor: &impl Piece,
        (swings, is_surface_first): ([&Swing; 2], bool),
        around: Surrounding,
    ) -> Self {
        let ([own, its], sign) =
            if is_surface_first { ([swings[1], swings[0]], -1.0) } else { (swings, 1.0) };
        let moved = its.at(self.time);
        let is_landing = !self.starts_inside() && !self.stopped_early;
        // The surface's pieces are known where they started, so the contact is taken there.
        let Some(back) = moved.inverse().filter(|_| is_landing) else { return self };
        let velocity = own.velocity(self.point, self.time) - its.velocity(self.point, self.time);
        let at = Arrival {
            pose: back * own.at(self.time),
            point: back.point(self.point),
            normal: back.direction(self.normal * sign),
            velocity: back.direction(velocity),
        };
        let normal = at.true_normal(visitor, around);
        if normal == at.normal {
            return self;
        }
        Self { normal: moved.direction(normal * sign) + Vec3::ZERO, ..self }
    }
}
