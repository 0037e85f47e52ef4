//! Whether a point is in solid, by its winding number.
//!
//! A ray to infinity counts +1 for each face that it leaves by, and -1 for each that it enters by.
//! Unlike parity, that sum is right where closed parts overlap, and for closed parts it is the same in
//! every direction.
//!
//! Rays disagree if a surface is open. Of a height field, a ray up from below counts +1, a ray down
//! from above counts -1, and the rays that miss count nothing. So the highest count decides. But it may
//! be that of a ray which slipped in through a hole, so if few rays share it, rays aimed at triangles
//! tell which side of them the point mostly sees.
//!
//! The steps are these:
//!
//! 1. A point that is on a triangle is in solid.
//! 2. Count along six rays, one near each direction of each axis. A ray that grazes an edge is cast again at a
//!    greater slant.
//! 3. If the highest count is zero, the point is in the open. If it is negative, the point is in a part that is wound
//!    inward, which is solid unless the level has a solid outside.
//! 4. If it is positive, the point is in solid when most of the six agree. Otherwise the aimed rays decide, except
//!    that a level with a solid outside takes the point to be in the open.

use core::ops::ControlFlow;

use super::Bsp;
use super::path::{Path, padded};
use super::traverse::Exact;
use crate::batch::Bits;
use crate::kernel::ShearedRay;
use crate::lanes::{Lanes, Mask, dispatch};
use crate::math::Vec3;
use crate::math::tolerance::PLANE_SLACK;
use crate::shape::{Aabb, Layout, Ray, Sphere, Triangle};

/// How far a ray leans from its axis: little, so that it meets a height field above any point, and
/// more if that grazes an edge.
const LEANS: [f32; 3] = [0.002, 0.04, 0.5];
/// The way that it leans, which nothing that a modeller would line up follows.
const ASLANT: Vec3 = Vec3::new(0.31, 0.83, 0.47);
/// The triangles that are aimed at where the surface is open.
const WITNESSES: usize = 15;

impl Bsp<'_> {
    /// Whether `point` is in solid. A point on a triangle is, within [`TOLERANCE`](crate::TOLERANCE) of the
    /// level's largest coordinate.
    ///
    /// Closed parts may overlap, and may be wound either way. In a level baked with a solid outside,
    /// the open space is what faces enclose from within. An open surface is solid behind its faces, so
    /// a height field has air above and solid below. Near a hole or a rim the answer is a guess.
    pub fn is_solid(&self, point: impl Into<Vec3>) -> bool {
        self.is_solid_at(point.into())
    }

    #[cfg_attr(not(precompile), inline)]
    fn is_solid_at(&self, point: Vec3) -> bool {
        // Nearer than this to a triangle, no ray can tell which side the point is on.
        let on_surface = Sphere::new(point, self.bounds.max_abs() * 2.0 * PLANE_SLACK);
        if point.is_nan() || self.query(&on_surface).any() {
            return !point.is_nan();
        }
        let (mut highest, mut inside) = (i32::MIN, 0);
        for axis in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
            let mut depth = 0;
            for lean in LEANS {
                let is_sure;
                (depth, is_sure) = self.depth_along(&Ray::new(point, axis + ASLANT * lean));
                if is_sure {
                    break;
                }
            }
            (highest, inside) = (highest.max(depth), inside + usize::from(depth > 0));
        }
        match highest {
            // In a closed part that is wound inward.
            ..0 => !self.solid_outside,
            0 => false,
            1.. => inside > 3 || !self.solid_outside && self.is_mostly_behind_faces(point),
        }
    }

    #[cfg_attr(not(precompile), inline)]
    fn is_mostly_behind_faces(&self, point: Vec3) -> bool {
        let vote = |witness: usize| {
            let index =
                (2 * witness + 1) as u64 * self.triangle_count as u64 / (2 * WITNESSES) as u64;
            let Triangle { a, b, c } = self.triangle(index as usize)?;
            let ray = Ray::new(point, (a + b + c) / 3.0 - point);
            let Triangle { a, b, c } = self.triangle(self.cast(&ray)?.0.index)?;
            let is_behind = (b - a).cross(c - a).dot(ray.direction) > 0.0;
            // The front that it meets may be that of a part which is sunk into the solid.
            let leaves = |direction| self.depth_along(&Ray::new(point, direction)).0 > 0;
            Some(if is_behind || leaves(ray.direction) || leaves(-ray.direction) { 1 } else { -1 })
        };
        (0..WITNESSES).filter_map(vote).sum::<i32>() > 0
    }

    /// How many solids a ray starts in, and whether it passes every edge clearly enough to tell.
    #[inline(never)]
    fn depth_along(&self, ray: &Ray) -> (i32, bool) {
        let (winding, is_sure) = dispatch!(self.backend, L => self.winding::<L>(ray));
        (winding + i32::from(self.solid_outside), is_sure)
    }

    #[inline(always)]
    fn winding<L: Lanes>(&self, ray: &Ray) -> (i32, bool) {
        let (path, sheared) = (Path::new(ray, Vec3::ZERO), ShearedRay::<L>::new(&ray.wide()));
        let (mut winding, mut sure) = (0, true);
        let _ = self.groups_in_order::<L, Exact, ()>(
            &path,
            1.0,
            #[inline(always)]
            |group| {
                if let Some(crossing) =
                    sheared.cross(&group.relative_to(&sheared, sheared.axes()), group.live)
                {
                    sure &= crossing.unsure.none();
                    for lane in Bits(crossing.hit.bits().into()) {
                        if let Some(face) = self.face_in(group, lane)
                            && let Some(triangle) = self.triangle(face.index)
                            && let bounds = Aabb::from_wide(padded(triangle.aabb().wide()))
                            && self.is_first(&path, &bounds, group.first + lane)
                        {
                            winding += if crossing.closing.lane(lane) > 0.0 { 1 } else { -1 };
                        }
                    }
                }
                ControlFlow::Continue(None)
            },
        );
        (winding, sure)
    }
}
