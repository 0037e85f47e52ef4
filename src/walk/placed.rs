//! Walking in a placed level.

use super::surroundings::{Surroundings, contact_on, plane_of};
use super::{Contact, Moved, Walk, step};
use crate::bsp::{Face, PlacedBsp, Survey};
use crate::kernel::{Impact, Motion, Mover};
use crate::math::Vec3;
use crate::shape::{Aabb, Ray};

impl PlacedBsp<'_> {
    /// As for [`Bsp::walk`](crate::Bsp::walk). To walk among several levels, or to ride one, put them in a
    /// [`World`](crate::World).
    #[must_use = "nothing has moved until you add the offset"]
    pub fn walk(&self, mover: &impl Mover, motion: impl Into<Vec3>, walk: &Walk) -> Moved {
        step(self, mover, motion.into(), walk)
    }
}

impl Surroundings for PlacedBsp<'_> {
    type Part = Face;
    type Contact = Contact;

    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        self.survey(own, region, up)
    }

    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Face, Impact)> {
        self.sweep_by(body, motion)
    }

    fn cast<M: Mover>(&self, _: &M, origin: Vec3, delta: Vec3) -> Option<(Face, Vec3, Vec3)> {
        let (face, hit) = self.cast(&Ray::new(origin, delta).with_max_distance(1.0))?;
        Some((face, hit.point, hit.normal))
    }

    /// The normal is found before the triangle is placed, since that rounds it.
    fn plane(&self, face: Face, _: Vec3) -> (Vec3, Vec3) {
        let (normal, corner) = plane_of(self.level.triangle(face.index));
        (self.placement.turn(normal), self.placement.world_point(corner))
    }

    fn spans(&self, face: Face, point: Vec3, margin: f32) -> bool {
        self.triangle(face.index).is_some_and(|triangle| triangle.spans(point, margin))
    }

    fn contact<M: Mover>(
        &self,
        face: Face,
        body: &M,
        [normal, facing]: [Vec3; 2],
        slack: f32,
    ) -> Contact {
        Contact {
            face,
            normal: facing,
            point: contact_on(self.triangle(face.index), body, normal, slack),
        }
    }

    fn point_of(contact: &mut Contact) -> &mut Vec3 {
        &mut contact.point
    }
}
