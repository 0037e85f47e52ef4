//! A shape of the world, as a placed level meets it: brought into the level's frame, with its results brought back.

use super::colliders::OnLevel;
use super::nearest::slack_of;
use super::overlap::{self, TouchesLevel};
use super::sweeps::ThroughLevel;
use super::{Bsp, Face, PlacedBsp, contacts};
use crate::contact::Separation;
use crate::hull::{AnyConvex, BoundedOrHull};
use crate::kernel::{Impact, Motion, part_near};
use crate::math::tolerance::{ROUNDING, SLOP_OF_POSITION, TOLERANCE};
use crate::math::{Placement, Vec3};
use crate::shape::{Aabb, Capsule, Layout, Obb, Sphere};

/// A query of a [`PlacedBsp`].
#[derive(Clone, Copy, Debug)]
pub struct Framed<S> {
    pub(super) shape: S,
    pub(super) placement: Placement,
}

/// Evaluates `$work` with `$local` as the shape in the level's frame, grown by `$growth`. An optimiser keeps only the
/// arms that the shape's type can reach.
macro_rules! in_frame {
    ($framed:ident, $level:ident, $growth:expr, $travel:expr, $local:ident => $work:expr) => {{
        let (placement, growth) = (&$framed.placement, $growth);
        match $framed.shape.as_convex() {
            AnyConvex::Sphere(Sphere { center, radius }) => {
                let $local =
                    Sphere::new(placement.local_point(center), placement.grown(radius, growth));
                $work
            }
            AnyConvex::Capsule(Capsule { a, b, radius }) => {
                let (a, b) = (placement.local_point(a), placement.local_point(b));
                let $local = Capsule::new(a, b, placement.grown(radius, growth));
                $work
            }
            AnyConvex::Aabb($local) if *placement == Placement::IDENTITY => $work,
            AnyConvex::Aabb(aabb) => {
                let $local =
                    placement.local_obb(&near_part(&aabb, $level, placement, $travel), growth);
                $work
            }
            AnyConvex::Obb(obb) => {
                let $local = placement.local_obb(&obb, growth);
                $work
            }
            AnyConvex::Hull(hull) => {
                let $local = hull.in_frame_of(placement);
                $work
            }
            AnyConvex::Triangle(_) => Default::default(),
        }
    }};
}

impl Placement {
    /// A negative size stays negative, and so empty.
    #[inline]
    fn grown(&self, size: f32, growth: f32) -> f32 {
        if size < 0.0 { size } else { (size + growth) / self.scale }
    }

    fn local_obb(
        &self,
        &Obb { center, half_extents: half, axes: [x, y, z] }: &Obb,
        growth: f32,
    ) -> Obb {
        Obb {
            center: self.local_point(center),
            half_extents: Vec3::new(
                self.grown(half.x, growth),
                self.grown(half.y, growth),
                self.grown(half.z, growth),
            ),
            axes: [self.turn_back(x), self.turn_back(y), self.turn_back(z)],
        }
    }

    /// How far bringing a shape with these bounds into this frame may move a point of it.
    fn error(&self, bounds: &Aabb) -> f32 {
        if *self == Self::IDENTITY {
            return 0.0;
        }
        let relative = Aabb::new(bounds.min - self.position, bounds.max - self.position);
        // An AABB's centre is rounded in the world's frame.
        (slack_of(&relative) + slack_of(bounds) / 8.0) * (ROUNDING / TOLERANCE)
    }

    /// The part of a sweep's slop that covers the rounding of a mover's position in the world.
    pub(super) fn extra_slop(&self, bounds: &Aabb) -> f32 {
        if *self == Self::IDENTITY {
            0.0
        } else {
            slack_of(bounds) * (SLOP_OF_POSITION / TOLERANCE)
        }
    }

    /// The AABB of a finite one in this frame.
    pub(super) fn local_bounds(&self, bounds: &Aabb) -> Aabb {
        if *self == Self::IDENTITY {
            *bounds
        } else {
            self.local_obb(&upright(bounds), self.error(bounds)).aabb()
        }
    }
}

fn upright(aabb: &Aabb) -> Obb {
    Obb { center: aabb.center(), half_extents: aabb.half_extents(), axes: Placement::IDENTITY.axes }
}

/// An AABB may be endless, and an OBB may not. So this is the part of it that matters to the level.
fn near_part(aabb: &Aabb, level: &Bsp, placement: &Placement, travel: Vec3) -> Obb {
    let bounds = PlacedBsp { level, placement: *placement }.aabb();
    let part = Aabb::from_wide(part_near::<f32>(&aabb.wide(), &bounds.wide(), travel.wide()));
    if aabb.is_empty() { Obb::EMPTY } else { upright(&part) }
}

impl<S: BoundedOrHull> TouchesLevel for Framed<S> {
    #[inline]
    fn search(&self, level: &Bsp, stop: Option<overlap::StopAtFace>) -> bool {
        let error = self.placement.error(&self.shape.own_bounds());
        in_frame!(self, level, error, Vec3::ZERO, local => local.search(level, stop))
    }
}

impl<S: BoundedOrHull> Framed<S> {
    #[inline]
    pub(super) fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)> {
        let scale = self.placement.scale;
        let own = Motion {
            delta: self.placement.local_vector(motion.delta),
            // The depth that this stands for has been scaled, and must not round to before itself.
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
}

impl<S: BoundedOrHull> OnLevel for Framed<S> {
    #[inline]
    fn each_contact(&self, level: &Bsp, margin: f32, stop: contacts::StopAtContact) {
        let own = (margin + self.placement.error(&self.shape.own_bounds())) / self.placement.scale;
        let stop: contacts::StopAtContact =
            &mut |face, manifold| stop(face, &manifold.placed(&self.placement));
        in_frame!(self, level, 0.0, Vec3::ZERO, local => local.each_contact(level, own, stop));
    }

    #[inline]
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Option<(Face, Separation)> {
        // The caller checks the distance again, once it is scaled back.
        let limit = max_distance / self.placement.scale * (1.0 + ROUNDING);
        let (face, found) =
            in_frame!(self, level, 0.0, Vec3::ZERO, local => local.nearest_triangle(level, limit))?;
        Some((face, found.placed(&self.placement)))
    }
}
