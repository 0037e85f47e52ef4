//! Whether a point is in solid, by its winding number.
//!
//! A ray to infinity counts +1 for each face that it leaves by, and -1 for each that it enters by.
//! Unlike parity, that sum is right where closed parts overlap, and for closed parts it is the same in
//! every direction.
//!
//! Rays disagree if a surface is open. Of a baked terrain, a ray up from below counts +1, a ray down
//! from above counts -1, and the rays that miss count nothing. So the highest count decides. But it may
//! be that of a ray which slipped in through a hole, so if few rays share it, rays aimed at triangles
//! tell which side of them the point mostly sees. From far in front of a cup's mouth that is the back too, as it is
//! from far below a terrain. They differ in that a ground is flat, or its faces all look one way.
//!
//! The steps are these:
//!
//! 1. A point that is on a triangle is in solid.
//! 2. Count along six rays, one near each direction of each axis. A ray that grazes an edge is cast again at a
//!    greater slant.
//! 3. If the highest count is zero, the point is in the open. If it is negative, the point is in a part that is wound
//!    inward, which is solid unless the level has a solid outside.
//! 4. If it is positive, the point is in solid when most of the six agree. Otherwise it is in the open if
//!    the level has a solid outside, or if the surface that was met is far away and no ground. Failing that,
//!    the aimed rays decide.

use core::ops::ControlFlow;

use super::path::Path;
use super::source::{Group, TriangleSource};
use super::{Bsp, stored};
use crate::batch::Bits;
use crate::kernel::ShearedRay;
use crate::lanes::{Lanes, Mask, dispatch, inlined};
use crate::math::tolerance::PLANE_SLACK;
use crate::math::{Affine, Vec3};
use crate::seamless::WayUp;
use crate::shape::{Layout, Ray, Sphere, Triangle};

/// How far a winding ray leans from its axis, on each try. The first is slight, so that the ray meets a terrain above
/// any point. The others are for a ray that grazes an edge.
const LEANS: [f32; 3] = [0.002, 0.04, 0.5];
/// The direction in which winding rays lean. It is arbitrary, so that modelled geometry is unlikely to line up with it.
const ASLANT: Vec3 = Vec3::new(0.31, 0.83, 0.47);
/// The number of triangles at which rays are aimed, to vote on which side of an open surface a point is.
const WITNESSES: u64 = 15;
/// A level counts as a terrain if, of `SAMPLES` triangles, more than `LOOKING_UP` of the area faces up. A cube without
/// a lid has three fifths at most, however it is turned.
const SAMPLES: u64 = 63;
const LOOKING_UP: f32 = 0.75;

/// The unit vector of a `side`: 0 to 2 are along x, y and z, and 3 to 5 against them.
fn toward(side: usize) -> Vec3 {
    Affine::IDENTITY.axes[side % 3] * if side < 3 { 1.0 } else { -1.0 }
}

impl Bsp<'_> {
    /// Whether `point` is in solid. A point on a triangle is, within [`TOLERANCE`](crate::TOLERANCE) of the
    /// level's largest coordinate.
    ///
    /// Closed parts may overlap, and may be wound either way. In a level baked with a solid outside,
    /// the open space is what faces enclose from within. A terrain has air above and solid below, however deep.
    /// Any other open surface is solid behind its faces, to about its own width. Near a hole or a rim the answer is a
    /// guess, except in a [`HeightField`](crate::HeightField): that is solid just where it has a triangle overhead.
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
        if let Some(surface) = self.surface() {
            return surface.covers(self, point);
        }
        let (mut highest, mut ways_out) = (i32::MIN, Bits(0));
        for side in 0..6 {
            let axis = toward(side);
            let mut depth = 0;
            for lean in LEANS {
                let is_sure;
                (depth, is_sure) = self.depth_along(&Ray::new(point, axis + ASLANT * lean));
                if is_sure {
                    break;
                }
            }
            (highest, ways_out.0) = (highest.max(depth), ways_out.0 | u64::from(depth > 0) << side);
        }
        match highest {
            // A negative count means that the point is in a closed part that is wound inward.
            ..0 => !self.solid_outside,
            0 => false,
            1.. if ways_out.0.count_ones() > 3 => true,
            1.. => {
                !self.solid_outside
                    && ways_out.any(|side| {
                        self.is_wide_toward(point, side) || self.is_ground(toward(side))
                    })
                    && self.is_mostly_behind_faces(point)
            }
        }
    }

    /// Whether a ray from `point` that leans well away from `side` still leaves a solid, which shows that
    /// the surface is near.
    #[cfg_attr(not(precompile), inline)]
    fn is_wide_toward(&self, point: Vec3, side: usize) -> bool {
        (0..6).filter(|other| other % 3 != side % 3).any(|other| {
            let direction = toward(side) + toward(other) * 0.5 + ASLANT * LEANS[0];
            self.depth_along(&Ray::new(point, direction)).0 > 0
        })
    }

    #[cfg_attr(not(precompile), inline)]
    fn is_ground(&self, up: Vec3) -> bool {
        // A level that is much wider than it is high is a terrain, even if most of its triangles belong to props.
        let size = self.bounds.size();
        let height = size.dot(up).abs();
        if size.to_array().iter().filter(|&&width| width > 4.0 * height).count() == 2 {
            return true;
        }
        let (mut looking_up, mut all) = (0.0, 0.0);
        for Triangle { a, b, c } in self.sampled::<SAMPLES>() {
            let normal = (b - a).cross(c - a);
            let area = normal.length();
            // Rounding tilts a wall either way, so a face must tilt by more than that to count as facing up.
            looking_up += if normal.dot(up) > area * LEANS[0] { area } else { 0.0 };
            all += area;
        }
        looking_up > all * LOOKING_UP
    }

    /// `COUNT` triangles, spread evenly over the indices.
    #[inline]
    fn sampled<const COUNT: u64>(&self) -> impl Iterator<Item = Triangle> {
        let len = self.triangle_count as u64;
        (0..COUNT).filter_map(move |at| self.triangle(((2 * at + 1) * len / (2 * COUNT)) as usize))
    }

    #[cfg_attr(not(precompile), inline)]
    fn is_mostly_behind_faces(&self, point: Vec3) -> bool {
        let vote = |Triangle { a, b, c }: Triangle| {
            let ray = Ray::new(point, (a + b + c) / 3.0 - point);
            let Triangle { a, b, c } = self.triangle(self.two_sided().cast(&ray)?.0.index)?;
            let is_behind = (b - a).cross(c - a).dot(ray.direction) > 0.0;
            // A ray that meets a front may have met a part that is sunk into the solid, so check the
            // winding both ways too.
            let leaves = |direction| self.depth_along(&Ray::new(point, direction)).0 > 0;
            Some(if is_behind || leaves(ray.direction) || leaves(-ray.direction) { 1 } else { -1 })
        };
        self.sampled::<WITNESSES>().filter_map(vote).sum::<i32>() > 0
    }

    /// How many solids a ray starts in, and whether it passes every edge clearly enough to tell.
    #[inline(never)]
    fn depth_along(&self, ray: &Ray) -> (i32, bool) {
        // Always use the stored tree: the unpacked one reaches other grazed triangles, which could change the answer.
        let (winding, is_sure) = winding(&stored::EXACT, self, ray);
        (winding + i32::from(self.solid_outside), is_sure)
    }

    /// The way out for a shape of this `size` whose middle, `point`, is below the ground. It is `None` for any other
    /// point, and if the level is no height field.
    #[inline]
    pub(crate) fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp> {
        self.surface()?.way_up(self, point, size)
    }
}

/// A source that can tell directly whether a point is in its solid, and so needs no winding rays.
pub(super) trait Covers {
    fn covers(&self, level: &Bsp, point: Vec3) -> bool;
    /// As for [`Bsp::way_up`].
    fn way_up(&self, level: &Bsp, point: Vec3, size: f32) -> Option<WayUp>;
}

/// The number of faces that `ray` leaves by, minus those that it enters by; and whether it grazes no edge.
#[inline(always)]
fn winding(source: &impl TriangleSource, level: &Bsp, ray: &Ray) -> (i32, bool) {
    let (path, mut winding, mut is_sure) = (Path::new(ray, Vec3::ZERO), 0, true);
    let _ = dispatch!(level.backend, L => {
        let sheared = ShearedRay::<L>::new(&ray.wide());
        source.along::<L, ()>(level, &path, inlined!(|group: &Group<L>| {
            if let Some(crossing) = sheared.cross(&group.relative_to(&sheared, sheared.axes()), group.live) {
                is_sure &= crossing.unsure.none();
                for lane in Bits(crossing.hit.bits().into()) {
                    if level.face_in(group, lane).is_some() && source.counts(level, &path, group, lane) {
                        winding += if crossing.closing.lane(lane) > 0.0 { 1 } else { -1 };
                    }
                }
            }
            ControlFlow::Continue(None)
        }))
    });
    (winding, is_sure)
}
