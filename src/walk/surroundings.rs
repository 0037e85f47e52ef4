//! All that a walker asks about what it walks among, and a level's answers.

use super::Contact;
use crate::bsp::{Bsp, Face, Survey};
use crate::kernel::{Impact, Motion, Mover, face_normal};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Ray};

pub(super) trait Surroundings {
    /// Names one convex piece, such as a triangle.
    type Part: Copy;

    /// What the parts that touch `region` mean to a mover with the bounds `own`.
    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey;

    /// The first part that stops `body`, or the deepest that it starts in.
    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Self::Part, Impact)>;

    /// The first part on the segment from `origin` along `delta`, its point, and its normal.
    fn cast(&self, origin: Vec3, delta: Vec3) -> Option<(Self::Part, Vec3, Vec3)>;

    /// The unit normal of a flat part's front, and a point of it. The normal is NaN if it has no face.
    fn plane(&self, part: Self::Part) -> (Vec3, Vec3);

    /// Whether a point of a part's plane lies on the part, at least `margin` from its rim.
    fn spans(&self, part: Self::Part, point: Vec3, margin: f32) -> bool;

    /// The report of a part that pushes `body` along `normal`, and is within `slack` of it.
    fn contact<M: Mover>(&self, part: Self::Part, body: &M, normal: Vec3, slack: f32) -> Contact;
}

impl Surroundings for Bsp<'_> {
    type Part = Face;

    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        self.survey(own, region, up)
    }

    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Face, Impact)> {
        self.sweep_by(body, motion)
    }

    fn cast(&self, origin: Vec3, delta: Vec3) -> Option<(Face, Vec3, Vec3)> {
        let (face, hit) = self.cast(&Ray::new(origin, delta).with_max_distance(1.0))?;
        Some((face, hit.point, hit.normal))
    }

    #[inline(never)]
    fn plane(&self, face: Face) -> (Vec3, Vec3) {
        let triangle = self.triangle(face.index).unwrap_or_else(bytemuck::Zeroable::zeroed);
        (face_normal::<f32>(&triangle.wide()).into(), triangle.a)
    }

    fn spans(&self, face: Face, point: Vec3, margin: f32) -> bool {
        self.triangle(face.index).is_some_and(|triangle| triangle.spans(point, margin))
    }

    fn contact<M: Mover>(&self, face: Face, body: &M, normal: Vec3, slack: f32) -> Contact {
        let point =
            self.triangle(face.index).map(|triangle| body.touch_point(&triangle, normal, slack));
        Contact { face, normal, point: point.unwrap_or(Vec3::ZERO) }
    }
}
