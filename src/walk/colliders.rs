//! A world's answers to the walker. A part is a triangle of a level, or the whole of a convex collider.

use core::ops::ControlFlow;

use super::WorldContact;
use super::surroundings::{Surroundings, contact_on};
use super::vast::{SURELY_VAST, Vast, is_wider};
use crate::bsp::{Survey, slop_at};
use crate::contact::ShapeHit;
use crate::kernel::{Body, Impact, Motion, Mover};
use crate::math::{self, Affine, Vec3};
use crate::shape::{Aabb, Ray};
use crate::world::{AnyShape, Part, WorldView, narrow};

/// The slop of two solids follows sums of their extents, which are at most this many times the distance to the
/// farthest corner of their bounds.
const EXTENTS: f32 = 3.0;

impl Surroundings for WorldView<'_> {
    type Part = Part;
    type Contact = WorldContact;

    #[inline(never)]
    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        let mut all = Survey::of_nothing(own);
        let _ = self.each_near(region, &mut |index, bounds| {
            let found =
                self.ask(index, |shape| Some((None, survey(shape, bounds, [own, region], up))));
            if let Some((_, Survey { slop, summit })) = found {
                all = Survey {
                    slop: math::max(slop, all.slop),
                    summit: math::max(summit, all.summit),
                };
            }
            ControlFlow::Continue(())
        });
        all
    }

    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Part, Impact)> {
        let (own, hulls) = (body.aabb(), self.hull_tests());
        let (part, hit) =
            self.first_hit(own, &motion, |shape| match Vast::new(shape, &own, hulls) {
                Some(vast) => Some((None, ShapeHit::without_point(vast.sweep(body, &motion)?))),
                None => narrow::hit(body, &motion, shape, hulls),
            })?;
        Some((part, hit.impact()))
    }

    fn cast<M: Mover>(&self, body: &M, origin: Vec3, delta: Vec3) -> Option<(Part, Vec3, Vec3)> {
        let (own, hulls) = (body.aabb(), self.hull_tests());
        let ray = Ray::new(origin, delta).with_max_distance(1.0);
        let (part, hit) = self.first_on(&ray, |shape| {
            let (face, hit) = match Vast::new(shape, &own, hulls) {
                Some(vast) => (None, vast.cast(&ray, &own)?),
                None => narrow::cast(&ray, shape, hulls)?,
            };
            // It passes through a solid that it starts in.
            (face.is_some() || hit.distance > 0.0).then_some((face, hit))
        })?;
        Some((part, hit.point, hit.normal))
    }

    #[inline(never)]
    fn plane(&self, part: Part, normal: Vec3) -> (Vec3, Vec3) {
        match (self.shape(part.collider), part.face, self.hull_tests()) {
            (Some(AnyShape::Level(level)), Some(face), _) => level.plane(face, normal),
            (Some(AnyShape::Hull(hull)), _, Some(tests)) => (tests.face_toward)(hull, normal),
            // A round shape is all face.
            (Some(AnyShape::Sphere(sphere)), ..) => (normal, sphere.support(normal)),
            (Some(AnyShape::Capsule(capsule)), ..) => (normal, capsule.support(normal)),
            (Some(AnyShape::Obb(obb)), ..) => {
                let face = face_toward(obb.axes, normal);
                (face, obb.support(face))
            }
            (Some(AnyShape::Aabb(aabb)), ..) => {
                // The corners may be infinitely far.
                let (face, corner) =
                    (face_toward(Affine::IDENTITY.axes, normal), aabb.support(normal));
                let on = |along: f32, end: f32| if along == 0.0 { 0.0 } else { end };
                (face, Vec3::new(on(face.x, corner.x), on(face.y, corner.y), on(face.z, corner.z)))
            }
            _ => (Vec3::splat(f32::NAN), Vec3::ZERO),
        }
    }

    fn spans(&self, part: Part, point: Vec3, margin: f32) -> bool {
        self.triangle(part).is_some_and(|triangle| triangle.spans(point, margin))
    }

    fn contact<M: Mover>(
        &self,
        part: Part,
        body: &M,
        [normal, facing]: [Vec3; 2],
        slack: f32,
    ) -> WorldContact {
        let Part { collider, face, .. } = part;
        let point = if face.is_some() {
            contact_on(self.triangle(part), body, normal, slack)
        } else {
            let nudge = Motion::new(normal * -(4.0 * slack + body.thickness()));
            self.ask(collider.index as usize, |shape| {
                narrow::hit(body, &nudge, shape, self.hull_tests())
            })
            .map_or(body.support(-normal), |(_, hit)| hit.point)
        };
        WorldContact { collider, face, normal: facing, point }
    }

    fn point_of(contact: &mut WorldContact) -> &mut Vec3 {
        &mut contact.point
    }
}

/// One collider, which has these `bounds`.
fn survey(shape: &AnyShape, bounds: &Aabb, [own, region]: [&Aabb; 2], up: Vec3) -> Survey {
    let apart = (bounds.max - own.min).max(own.max - bounds.min).max_abs();
    let apart = match shape {
        AnyShape::Level(level) => return level.survey(own, region, up),
        // Only the part that is near takes part in a sweep.
        _ if matches!(shape, AnyShape::Aabb(_)) || is_wider(shape, own, SURELY_VAST) => {
            math::min(apart, 4.0 * region.size().max_abs())
        }
        _ => apart,
    };
    Survey { slop: slop_at(own, EXTENTS * apart), summit: f32::MAX }
}

/// The one of the `axes`, or of their opposites, that is nearest to `direction`.
fn face_toward(axes: [Vec3; 3], direction: Vec3) -> Vec3 {
    let nearer =
        |a: Vec3, b: Vec3| if b.dot(direction).abs() > a.dot(direction).abs() { b } else { a };
    let axis = nearer(nearer(axes[0], axes[1]), axes[2]);
    axis * 1_f32.copysign(axis.dot(direction))
}
