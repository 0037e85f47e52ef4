//! Convex colliders that dwarf the walker, such as a slab of ten kilometres or a planet.
//!
//! A sweep's slop grows with both shapes, and the walker's skin with the slop. So the walker sweeps only the piece of
//! such a collider that it can reach. The piece is cut out in `f64`, and is then rounded no more than the walker is:
//!
//! - Of a box, it is a smaller box.
//! - Of a hull, it is the parts of its faces, as triangles.
//! - No small shape has the surface of a large sphere, capsule, cylinder or rounded hull. There the normal comes from
//!   the usual separation, and only the gap along it is measured in `f64`.

use crate::bsp::slop_at;
use crate::contact::Separation;
use crate::hull::AnyConvex;
use crate::kernel::{Impact, Motion, Mover, RayHit, advance};
use crate::math::{self, Affine, DVec3, Vec3};
use crate::narrow::{FindSeparation, Held, Member, Piece, Tables, ask};
use crate::shape::{Aabb, Capsule, Kinds, Layout, Obb, Ray};
use crate::world::{AnyShape, WorldTables, collider};

/// A collider is vast if it is more than this many times as wide as the body. Sweeps then take only the
/// piece that is near.
const VAST: f32 = 128.0;
/// The ratio of widths beyond which the skin is sized for a piece and not the whole collider. It exceeds `VAST` because
/// the body, with its skin, is wider than the mover. Up to this ratio, a person's skin is under 1 cm.
pub(super) const SURELY_VAST: f32 = 1.5 * VAST;

/// A collider so much larger than the walker that its size must not count toward the slop.
pub(super) struct Vast<'a> {
    shape: &'a AnyShape<'a>,
    tables: WorldTables,
}

/// Given a direction and a point, how far a shape reaches beyond that point in that direction, in `f64`.
type Top<'a> = &'a dyn Fn(DVec3, DVec3) -> f64;

/// A hull or a cylinder of a world. Its `KINDS` has only those two, so that a query of it links no other kind's test.
#[derive(Clone, Copy)]
struct Curved<'a>(Member<'a>);

impl Piece for Curved<'_> {
    const KINDS: Kinds = Kinds::HULL.and(Kinds::CYLINDER);
    const IS_HELD: bool = true;

    fn convex(&self) -> Option<AnyConvex<'_>> {
        self.0.convex()
    }

    fn own_bounds(&self) -> Aabb {
        self.0.own_bounds()
    }

    fn tables(&self) -> Tables {
        self.0.tables
    }
}

/// Whether `shape` is more than `times` as wide as `bounds`. It is false for AABBs and levels, which are not cut into
/// pieces here, and for a compound, which is taken part by part.
pub(super) fn is_wider(shape: &AnyShape, bounds: &Aabb, times: f32) -> bool {
    let half_width: f32 = match shape {
        AnyShape::Sphere(sphere) => sphere.radius,
        AnyShape::Capsule(capsule) => (capsule.b - capsule.a).max_abs() / 2.0 + capsule.radius,
        AnyShape::Cylinder(it) => math::max(it.half_height, it.radius),
        AnyShape::Obb(obb) => obb.half_extents.max_abs(),
        AnyShape::Hull(hull) => hull.reach(),
        AnyShape::Aabb(_) | AnyShape::Level(_) | AnyShape::Compound(_) => return false,
    };
    2.0 * half_width > times * bounds.size().max_abs()
}

impl<'a> Vast<'a> {
    /// `None` unless `shape` dwarfs a walker with these `bounds`.
    #[inline]
    pub(super) fn new(shape: &'a AnyShape<'a>, bounds: &Aabb, tables: WorldTables) -> Option<Self> {
        is_wider(shape, bounds, VAST).then_some(Self { shape, tables })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn sweep<M: Mover>(&self, body: &M, motion: &Motion) -> Option<Impact> {
        // A deeply buried body may touch no piece, so test the whole collider first. Its way out is long, and
        // need not be precise.
        let at_rest = Motion { inside_slops: 0.5, ..Motion::new(Vec3::ZERO) };
        if let Some(buried) =
            self.sweep_whole(self.shape, body, &at_rest).filter(|it| it.depth > body.thickness())
        {
            return motion.admits(&buried).then_some(buried);
        }
        let region: Aabb = around(&body.aabb(), motion.delta);
        if let Some((ends, radius)) = self.as_capsule(&region) {
            return sweep_round(body, motion, ends, radius).filter(|impact| motion.admits(impact));
        }
        let found: Option<Impact> = match self.shape {
            AnyShape::Obb(obb) => {
                self.sweep_whole(&AnyShape::Obb(box_within(obb, &region)?), body, motion)
            }
            // The hulls' table cannot sweep a cylinder against a hull's faces, so a cylindrical body goes this way too.
            AnyShape::Hull(hull)
                if hull.radius() > 0.0 || M::PRIMITIVE_KINDS.has(Kinds::CYLINDER) =>
            {
                let top = self.tables.hulls?.top_along;
                self.sweep_held(body, motion, self.shape, &|up, origin| top(hull, up, origin))
            }
            AnyShape::Hull(hull) => {
                (self.tables.hulls?.sweep_surface)(hull, &region, &body.primitive(), motion)
            }
            AnyShape::Cylinder(whole) => {
                let tests = self.tables.cylinders?;
                let part = AnyShape::Cylinder((tests.part_beside)(whole, &region));
                self.sweep_held(body, motion, &part, &|up, origin| {
                    (tests.top_along)(whole, &region, up, origin)
                })
            }
            AnyShape::Sphere(_)
            | AnyShape::Capsule(_)
            | AnyShape::Aabb(_)
            | AnyShape::Level(_)
            | AnyShape::Compound(_) => self.sweep_whole(self.shape, body, motion),
        };
        found.filter(|impact| motion.admits(impact))
    }

    /// Casts a `ray` that ends at a distance of one. Only boxes and sharp hulls are cut to a piece: the walker's rays
    /// look for edges, so a round shape needs none.
    #[cold]
    #[inline(never)]
    pub(super) fn cast(&self, ray: &Ray, walker: &Aabb) -> Option<RayHit> {
        let region: Aabb =
            around(&Aabb::from_center_size(ray.origin, walker.size()), ray.direction);
        match self.shape {
            AnyShape::Obb(obb) => ray.cast(&box_within(obb, &region)?),
            AnyShape::Hull(hull) if hull.radius() == 0.0 => {
                (self.tables.hulls?.cast_surface)(hull, &region, ray)
            }
            AnyShape::Hull(_)
            | AnyShape::Cylinder(_)
            | AnyShape::Sphere(_)
            | AnyShape::Capsule(_)
            | AnyShape::Aabb(_)
            | AnyShape::Level(_)
            | AnyShape::Compound(_) => Some(collider::cast(ray, self.shape, self.tables)?.1),
        }
    }

    /// The ends and the radius of a capsule whose surface is the collider's within `region`, if there is one.
    #[inline]
    fn as_capsule(&self, region: &Aabb) -> Option<([DVec3; 2], f32)> {
        match self.shape {
            AnyShape::Sphere(ball) => Some(([ball.center.into(); 2], ball.radius)),
            AnyShape::Capsule(pill) => Some((axis_beside(pill, region), pill.radius)),
            AnyShape::Cylinder(it) => {
                Some(((self.tables.cylinders?.axis_beside)(it, region)?, it.radius))
            }
            AnyShape::Aabb(_)
            | AnyShape::Obb(_)
            | AnyShape::Hull(_)
            | AnyShape::Level(_)
            | AnyShape::Compound(_) => None,
        }
    }

    /// Sweeps `body` against `shape`, a hull or a cylinder, with the gap measured by `top`.
    #[inline(never)]
    fn sweep_held<M: Mover>(
        &self,
        body: &M,
        motion: &Motion,
        shape: &AnyShape,
        top: Top,
    ) -> Option<Impact> {
        let Held::Convex(member) = shape.held(self.tables) else { return None };
        sweep_curved(
            body,
            motion,
            &|body| ask(FindSeparation(f32::INFINITY), body, &Curved(member)),
            top,
        )
    }

    #[inline(never)]
    fn sweep_whole<M: Mover>(&self, shape: &AnyShape, body: &M, motion: &Motion) -> Option<Impact> {
        collider::hit(body, motion, shape, self.tables).map(|(_, hit)| hit.impact())
    }
}

/// The box that `own` sweeps along `delta`, grown by the width of `own`, so that the body never meets a
/// piece's cut faces.
fn around(own: &Aabb, delta: Vec3) -> Aabb {
    let margin = Vec3::splat(own.size().max_abs());
    Aabb::new(own.min + delta.min(Vec3::ZERO) - margin, own.max + delta.max(Vec3::ZERO) + margin)
}

/// A part of `obb` that holds all of it that is in `region`.
fn box_within(obb: &Obb, region: &Aabb) -> Option<Obb> {
    let frame = Affine { axes: obb.axes, translation: obb.center };
    let DVec3(local) = frame.preimage(region.center().into());
    let (DVec3(limits), reach) =
        (DVec3::from(obb.half_extents), f64::from(region.half_extents().length()));
    let (mut middle, mut half) = ([0.0; 3], [0.0; 3]);
    for axis in 0..3 {
        let (at, limit) = (local[axis], limits[axis]);
        if at.abs() - reach > limit {
            return None;
        }
        let [low, high] = [at - reach, at + reach].map(|end| within(end, -limit, limit));
        (middle[axis], half[axis]) = ((low + high) / 2.0, (high - low) / 2.0);
    }
    let center: Vec3 = frame.image(DVec3(middle)).round();
    Some(Obb { center, half_extents: DVec3(half).round(), ..*obb })
}

/// The ends of the part of a capsule's axis that holds the nearest point on the axis to every point of `region`.
fn axis_beside(capsule: &Capsule, region: &Aabb) -> [DVec3; 2] {
    let start = DVec3::from(capsule.a);
    let axis: DVec3 = DVec3::from(capsule.b) - start;
    let Some(along) = axis.normalized() else { return [start; 2] };
    let middle: f64 = (DVec3::from(region.center()) - start).dot(along);
    let reach = f64::from(region.half_extents().length());
    [middle - reach, middle + reach].map(|at| start + along * within(at, 0.0, axis.length()))
}

/// Clamps `value`. `f64::clamp` can panic, and on a small processor `f64::min` and `f64::max` call the C library.
fn within(value: f64, low: f64, high: f64) -> f64 {
    math::min(high, math::max(low, value))
}

/// Sweeps `body` against the points within `radius` of the segment between the `ends`.
fn sweep_round<M: Mover>(
    body: &M,
    motion: &Motion,
    ends: [DVec3; 2],
    radius: f32,
) -> Option<Impact> {
    let [a, b] = ends.map(DVec3::round);
    sweep_curved(
        body,
        motion,
        &|body| ask(FindSeparation(f32::INFINITY), body, &Capsule::new(a, b, radius)),
        &|up, origin| {
            // The rounded normal is only nearly of unit length, and the radius would magnify that.
            let surface: f64 = f64::from(radius) * (1.0 + up.length_squared()) / 2.0;
            math::max(up.dot(ends[0] - origin), up.dot(ends[1] - origin)) + surface
        },
    )
}

/// Sweeps `body` by conservative advancement. `separation` is only as precise as the large shape's size allows, so it
/// gives just the normal, and `top` measures the gap along that in `f64`.
#[inline(never)]
fn sweep_curved<M: Mover>(
    body: &M,
    motion: &Motion,
    separation: &dyn Fn(&M) -> Option<Separation>,
    top: Top,
) -> Option<Impact> {
    let own: Aabb = body.aabb();
    let slop: f32 = slop_at(&own, own.size().max_abs() + motion.delta.max_abs());
    let blocked = advance::<f32>(&motion.by(motion.delta.wide()), slop, true, |time, _, _| {
        let body: M = body.moved(motion.delta * time);
        let Some(found) = separation(&body) else {
            return (motion.delta.wide(), f32::INFINITY);
        };
        let gap = -top((-found.normal).into(), body.support(found.normal).into());
        ((-found.normal).wide(), gap as f32)
    });
    blocked.lanes.then(|| Impact::new(blocked.time, blocked.normal.into()))
}
