//! All that a walker asks about what it walks among, and a level's answers.

use super::Contact;
use crate::bsp::{Bsp, Face, PlacedBsp, Survey};
use crate::fixed::Assured;
use crate::kernel::{Impact, Motion, Mover};
use crate::math::Vec3;
use crate::shape::{Aabb, Ray, Triangle};

pub(super) trait Surroundings {
    /// Names one convex piece, such as a triangle.
    type Part: Copy;
    /// What the game is told about a contact with a part.
    type Contact: Copy;

    /// The largest slop and the greatest height of the parts that touch `region`, for a mover with the bounds `own`.
    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey;

    /// The move that lifts the middle of `body` above a height field, if the middle is below one and the
    /// body cuts its surface.
    fn rise<M: Mover>(&self, body: &M) -> Option<Vec3>;

    /// The first part that stops `body`, or the deepest that it starts in.
    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Self::Part, Impact)>;

    /// The first part on the segment from `origin` along `delta`, with the hit's point and normal. The size of `body`
    /// sets how precise they must be.
    fn cast<M: Mover>(
        &self,
        body: &M,
        origin: Vec3,
        delta: Vec3,
    ) -> Option<(Self::Part, Vec3, Vec3)>;

    /// The unit normal of a part's front face, and a point of that face. Of several faces, it takes the one that faces
    /// most nearly along `normal`. The result is NaN if there is no face.
    fn plane(&self, part: Self::Part, normal: Vec3) -> (Vec3, Vec3);

    /// Whether a point of a part's plane lies on the part, at least `margin` from its rim.
    fn spans(&self, part: Self::Part, point: Vec3, margin: f32) -> bool;

    /// The contact to report for a part within `slack` of `body`. `normals` has the direction in which the part pushes,
    /// and then the normal to report.
    fn contact<M: Mover>(
        &self,
        part: Self::Part,
        body: &M,
        normals: [Vec3; 2],
        slack: f32,
    ) -> Self::Contact;

    fn point_of(contact: &mut Self::Contact) -> &mut Vec3;
}

macro_rules! levels {
    ($($level:ty),*) => {$(
        impl Surroundings for $level {
            type Part = Face;
            type Contact = Contact;

            fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
                self.survey(own, region, up)
            }

            #[inline]
            fn rise<M: Mover>(&self, body: &M) -> Option<Vec3> {
                let own = self.is_height_field().then(|| body.aabb())?;
                let way = self.way_up(own.center(), own.size().max_abs())?;
                self.sweep_by(body, Motion::new(Vec3::ZERO)).map(|_| way.offset)
            }

            fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Face, Impact)> {
                self.sweep_by(body, motion)
            }

            fn cast<M: Mover>(&self, _: &M, origin: Vec3, delta: Vec3) -> Option<(Face, Vec3, Vec3)> {
                let (face, hit) = self.two_sided().cast(&Ray::new(origin, delta).with_max_distance(1.0))?;
                Some((face, hit.point, hit.normal))
            }

            #[inline(never)]
            fn plane(&self, face: Face, _: Vec3) -> (Vec3, Vec3) {
                self.plane_of(face)
            }

            fn spans(&self, face: Face, point: Vec3, margin: f32) -> bool {
                self.triangle(face.index).is_some_and(|triangle| triangle.spans(point, margin))
            }

            fn contact<M: Mover>(&self, face: Face, body: &M, [normal, facing]: [Vec3; 2], slack: f32) -> Contact {
                Contact { face, normal: facing, point: contact_on(self.triangle(face.index), body, normal, slack) }
            }

            fn point_of(contact: &mut Contact) -> &mut Vec3 {
                &mut contact.point
            }
        }
    )*};
}

levels!(Bsp<'_>, PlacedBsp<'_>);

#[inline]
pub(super) fn contact_on<M: Mover>(
    triangle: Option<Triangle>,
    body: &M,
    normal: Vec3,
    slack: f32,
) -> Vec3 {
    triangle.map(|triangle| body.touch_point(&triangle, normal, slack)).assured()
}
