//! A hull's queries of a level. The hull's own features fill the lanes, so triangles are tested one at a time.

use super::candidates::Candidates;
use super::contacts::{StopAtContact, Wanted};
use super::nearest::Nearest;
use super::overlap::StopAtFace;
use super::{Bsp, Face, volumes};
use crate::batch::{Batch, Bits};
use crate::contact::Separation;
use crate::hull::{AnyConvex, Hull};
use crate::kernel::{Body, Impact, Motion};
use crate::math::Vec3;
use crate::seamless::Zone;
use crate::shape::{Aabb, Layout, Triangle, WideTriangle};

fn convex(triangle: &WideTriangle<f32>) -> AnyConvex<'static> {
    AnyConvex::of(&Triangle::from_wide(*triangle))
}

#[inline]
fn touched_within(bounds: &Aabb, hull: &Hull, candidates: &Candidates) -> Bits {
    let mut touched = 0;
    candidates.for_each_group::<f32>(|triangle, _, at| {
        let is_near = Aabb::from_wide(triangle.bounds()).intersects(bounds);
        touched |= u64::from(is_near && hull.touches(&convex(triangle), 0.0)) << at;
    });
    Bits(touched)
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn touched(_: &Bsp, hull: &Hull, candidates: &Candidates) -> Bits {
    touched_within(&hull.aabb(), hull, candidates)
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn search(level: &Bsp, hull: &Hull, stop: Option<StopAtFace>) -> bool {
    let bounds = hull.aabb();
    level.find_touched(&bounds, &|candidates| touched_within(&bounds, hull, candidates), stop)
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn first_impact(level: &Bsp, hull: &Hull, motion: Motion) -> Option<(Face, Impact)> {
    level.find_impact(&hull.aabb(), 0.0, motion, |candidates, motion, first| {
        candidates.for_each_group::<f32>(|triangle, _, at| {
            if let Some(hit) = hull.hit(&convex(triangle), motion, true) {
                first.offer(motion, hit.blocked.time, candidates.index(at), || {
                    hit.blocked.normal.into()
                });
            }
        });
    })
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn each_contact(level: &Bsp, hull: &Hull, wanted: Wanted, stop: StopAtContact) -> bool {
    let bounds = hull.aabb();
    let near = |zone: Zone, stop: StopAtFace| {
        volumes::search(level, &bounds.moved(zone.offset).inflated(zone.reach), Some(stop))
    };
    !hull.is_empty() && level.find_contacts(hull, &near, wanted, stop)
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn nearest_triangle(level: &Bsp, hull: &Hull, max_distance: f32) -> Nearest {
    let separations =
        |triangles: &Batch<Triangle>, wanted: Bits, found: &mut [Option<Separation>]| {
            for at in wanted {
                if let (Some(triangle), Some(found)) = (triangles.get(at), found.get_mut(at)) {
                    *found = hull.separation(&triangle);
                }
            }
        };
    level.nearest_to(&hull.aabb(), &separations, max_distance)
}

#[inline]
pub(super) fn point_on(triangle: &Triangle, hull: &Hull) -> Option<Vec3> {
    hull.separation(triangle).map(|found| found.point_b)
}
