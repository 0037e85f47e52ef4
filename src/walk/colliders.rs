//! A world's answers to the walker. A part is a level's triangle, a compound's part, or a whole convex collider.

use core::ops::ControlFlow;

use super::WorldContact;
use super::surroundings::{Surroundings, contact_on};
use super::vast::{SURELY_VAST, Vast, is_wider};
use crate::bsp::{Survey, slop_at};
use crate::contact::ShapeHit;
use crate::fixed::Assured;
use crate::kernel::{Impact, Motion, Mover, RayHit};
use crate::math::{self, Vec3};
use crate::narrow::Held;
use crate::shape::{Aabb, Ray};
use crate::world::{AnyShape, Part, Spot, WorldTables, WorldView, collider};

/// The slop of two solids grows with sums of their extents. Those are at most this many times the distance to the
/// farthest corner of their bounds.
const EXTENTS: f32 = 3.0;

impl Surroundings for WorldView<'_> {
    type Part = Part;
    type Contact = WorldContact;

    #[inline(never)]
    fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        let mut all = Survey::of_nothing(own);
        let mut add = |shape: &AnyShape, bounds: &Aabb| {
            let Survey { slop, summit } = survey(shape, bounds, [own, region], up);
            all = Survey { slop: math::max(slop, all.slop), summit: math::max(summit, all.summit) };
        };
        let _ = self.each_near(region, &mut |index, bounds| {
            self.ask(index, |shape| {
                match shape {
                    AnyShape::Compound(compound) => {
                        self.each_part(compound, (region, Vec3::ZERO, 0.0), &mut |_, part| {
                            let bounds = part.bounds(self.tables());
                            if bounds.intersects(region) {
                                add(part, &bounds);
                            }
                            None
                        })
                    }
                    _ => add(shape, bounds),
                }
                None::<(_, ())>
            });
            ControlFlow::Continue(())
        });
        all
    }

    #[inline(never)]
    fn rise<M: Mover>(&self, body: &M) -> Option<Vec3> {
        let own = self.may_have_ground().then(|| body.aabb())?;
        let (way, at_rest) = (
            self.way_up(&own, (own.center(), own.size().max_abs()), &|_| true)?,
            Motion::new(Vec3::ZERO),
        );
        let is_in = |shape: &AnyShape| {
            shape
                .is_height_field()
                .then(|| collider::hit(body, &at_rest, shape, WorldTables::NONE))?
        };
        let search = self.each_near(&own, &mut |index, _| {
            let is_found = way.overhead.has(index as u32) && self.ask(index, is_in).is_some();
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        search.is_break().then_some(way.offset)
    }

    fn sweep<M: Mover>(&self, body: &M, motion: Motion) -> Option<(Part, Impact)> {
        let (own, tables) = (body.aabb(), self.tables());
        let sweep = |shape: &AnyShape| match Vast::new(shape, &own, tables) {
            Some(vast) => Some((Spot::WHOLE, ShapeHit::without_point(vast.sweep(body, &motion)?))),
            None => collider::hit(body, &motion, shape, tables),
        };
        let (part, hit) = self.first_hit(own, &motion, |shape| {
            let AnyShape::Compound(compound) = shape else { return sweep(shape) };
            let (way, time) =
                ((&own, motion.delta, motion.latest), |hit: &ShapeHit| hit.time - hit.depth);
            let (index, hit) =
                self.first_part(compound, way, time, &|part| Some(sweep(part)?.1))?;
            Some((Spot::in_part(index), hit))
        })?;
        Some((part, hit.impact()))
    }

    fn cast<M: Mover>(&self, body: &M, origin: Vec3, delta: Vec3) -> Option<(Part, Vec3, Vec3)> {
        let (own, tables) = (body.aabb(), self.tables());
        let ray = Ray::new(origin, delta).with_max_distance(1.0);
        let enter = |solid: &AnyShape| {
            let hit = match Vast::new(solid, &own, tables) {
                Some(vast) => vast.cast(&ray, &own)?,
                None => collider::cast(&ray, solid, tables)?.1,
            };
            // The ray passes through a solid that it starts in.
            (hit.distance > 0.0).then_some(hit)
        };
        let (part, hit) = self.first_on(&ray, |shape| match shape {
            AnyShape::Level(level) => {
                level.two_sided().cast(&ray).map(|(face, hit)| (Spot::on_face(Some(face)), hit))
            }
            AnyShape::Compound(compound) => self
                .first_part(
                    compound,
                    (&origin.aabb(), delta, 1.0),
                    |hit: &RayHit| hit.distance,
                    &enter,
                )
                .map(|(index, hit)| (Spot::in_part(index), hit)),
            solid => Some((Spot::WHOLE, enter(solid)?)),
        })?;
        Some((part, hit.point, hit.normal))
    }

    #[inline(never)]
    fn plane(&self, part: Part, normal: Vec3) -> (Vec3, Vec3) {
        let tables = self.tables();
        let found = self.shape_met(part).and_then(|shape| match shape.held(tables) {
            Held::Convex(member) => Some(member.face_toward(normal)),
            Held::Level(level) => Some(level.plane_of(part.face?)),
            Held::Compound(_) => None,
        });
        found.assured()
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
        let Part { collider, face, index, .. } = part;
        let point = if face.is_some() {
            contact_on(self.triangle(part), body, normal, slack)
        } else {
            let nudge = Motion::new(normal * -(4.0 * slack + body.thickness()));
            self.shape_met(part)
                .and_then(|shape| collider::hit(body, &nudge, &shape, self.tables()))
                .map_or(body.support(-normal), |(_, hit)| hit.point)
        };
        WorldContact { collider, face, part: index, normal: facing, point }
    }

    fn point_of(contact: &mut WorldContact) -> &mut Vec3 {
        &mut contact.point
    }
}

/// Surveys one collider, or one part of a compound, which has these `bounds`.
fn survey(shape: &AnyShape, bounds: &Aabb, [own, region]: [&Aabb; 2], up: Vec3) -> Survey {
    if let AnyShape::Level(level) = shape {
        return level.survey(own, region, up);
    }
    let apart = (bounds.max - own.min).max(own.max - bounds.min).max_abs();
    // An AABB or a vast collider is cut down to its near part before a sweep, so its full size does
    // not add to the slop.
    let is_cut = matches!(shape, AnyShape::Aabb(_)) || is_wider(shape, own, SURELY_VAST);
    let apart = if is_cut { math::min(apart, 4.0 * region.size().max_abs()) } else { apart };
    Survey { slop: slop_at(own, EXTENTS * apart), summit: f32::MAX }
}
