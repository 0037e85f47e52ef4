//! Whether a point is in solid, by its winding number.
//!
//! A ray to infinity counts +1 for each face that it leaves by, and -1 for each that it enters by.
//! Unlike parity, that sum is right where closed parts overlap.

use core::ops::ControlFlow;

use super::Bsp;
use super::traverse::Path;
use crate::batch::Bits;
use crate::kernel::Aim;
use crate::lanes::{Lanes, Mask, dispatch};
use crate::math::Vec3;
use crate::math::tolerance::PLANE_SLACK;
use crate::shape::{Layout, Ray, Sphere};

/// Far from each other, and from anything that a modeller would line up.
const DIRECTIONS: [[f32; 3]; 8] = [
    [0.31, 0.83, 0.47],
    [-0.79, -0.37, 0.53],
    [0.43, -0.59, -0.71],
    [-0.61, 0.41, -0.67],
    [0.89, -0.29, 0.23],
    [-0.19, -0.97, -0.13],
    [-0.17, 0.11, 0.93],
    [0.73, 0.49, -0.39],
];

impl Bsp<'_> {
    /// Whether `point` is in solid. A point on a triangle is, within [`TOLERANCE`](crate::TOLERANCE) of the
    /// level's largest coordinate.
    ///
    /// Closed parts may overlap, and may be wound either way. In a level baked with a solid outside,
    /// the open space is what faces enclose from within. Where a mesh has holes the answer is the
    /// majority of a few rays.
    pub fn is_solid(&self, point: impl Into<Vec3>) -> bool {
        let point = point.into();
        // Nearer than this to a triangle, no ray can tell which side the point is on.
        let on_surface = Sphere::new(point, self.bounds.max_abs() * 2.0 * PLANE_SLACK);
        if point.is_nan() || self.query(&on_surface).any() {
            return !point.is_nan();
        }
        // A ray that grazes an edge cannot be counted, and has only a small vote.
        let (mut solid, mut open) = (0, 0);
        for direction in DIRECTIONS {
            let ray = Ray::new(point, direction);
            let (winding, sure) = dispatch!(self.backend, L => self.winding::<L>(&ray));
            let is_solid = if self.solid_outside { winding >= 0 } else { winding != 0 };
            *(if is_solid { &mut solid } else { &mut open }) +=
                if sure { DIRECTIONS.len() } else { 1 };
            if solid.max(open) >= 2 * DIRECTIONS.len() {
                break;
            }
        }
        solid > open
    }

    #[inline(always)]
    fn winding<L: Lanes>(&self, ray: &Ray) -> (i32, bool) {
        let (path, aim) = (Path::new(self, ray, Vec3::ZERO), Aim::<L>::new(&ray.wide()));
        let (mut winding, mut sure) = (0, true);
        let _ = self.groups_in_order::<L, ()>(
            &path,
            #[inline(always)]
            |group| {
                if let Some(crossing) = aim.cross(&group.triangles, group.live) {
                    sure &= crossing.unsure.none();
                    for lane in Bits(crossing.hit.bits().into()) {
                        if self.face_in(group, lane).is_some()
                            && self.is_first(&path, group.first + lane)
                        {
                            winding += if crossing.closing.lane(lane) > 0.0 { 1 } else { -1 };
                        }
                    }
                }
                ControlFlow::Continue(f32::MAX)
            },
        );
        (winding, sure)
    }
}
