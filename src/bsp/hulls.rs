//! A hull in a level. It fills the lanes itself, and so takes one triangle at a time.

use super::candidates::Candidates;
use super::colliders::{ColliderOrHull, OnLevel};
use super::contacts::{self, ContactSearch, ContactShape};
use super::overlap::{self, TouchesLevel};
use super::sweeps::{MoverOrHull, ThroughLevel};
use super::{Bsp, Face};
use crate::batch::{Batch, Bits};
use crate::contact::Separation;
use crate::hull::{AnyConvex, Hull};
use crate::kernel::{Impact, Motion, WideManifold, WideSeparation};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Triangle, WideTriangle};

fn convex(triangle: &WideTriangle<f32>) -> AnyConvex<'static> {
    AnyConvex::Triangle(Triangle::from_wide(*triangle))
}

impl TouchesLevel for Hull<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn search(&self, level: &Bsp, stop: Option<overlap::StopAtFace>) -> bool {
        let bounds = self.aabb();
        let touched = |candidates: &Candidates| {
            let mut touched = 0;
            candidates.for_each_group::<f32>(|triangle, _, at| {
                let is_near = Aabb::from_wide(triangle.bounds()).intersects(&bounds);
                touched |= u64::from(is_near && self.touches(&convex(triangle))) << at;
            });
            Bits(touched)
        };
        level.find_touched(&bounds, &touched, stop)
    }
}

impl MoverOrHull for Hull<'_> {}

impl ThroughLevel for Hull<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)> {
        level.find_impact(&self.aabb(), 0.0, motion, |candidates, motion, first| {
            candidates.for_each_group::<f32>(|triangle, _, at| {
                if let Some(hit) = self.hit(&convex(triangle), motion, true) {
                    first.offer(motion, hit.blocked.time, candidates.index(at), || {
                        hit.blocked.normal.into()
                    });
                }
            });
        })
    }
}

impl super::colliders::SealedQuery for Hull<'_> {}

impl ColliderOrHull for Hull<'_> {
    type Shape = Self;

    #[inline]
    fn as_collider(&self) -> Self {
        *self
    }
}

impl OnLevel for Hull<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn each_contact(&self, level: &Bsp, margin: f32, stop: contacts::StopAtContact) {
        contacts::search(level, self, margin, stop);
    }

    #[cfg_attr(not(precompile), inline)]
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Option<(Face, Separation)> {
        let separations =
            |triangles: &Batch<Triangle>, wanted: Bits, found: &mut [Option<Separation>]| {
                for at in wanted {
                    if let (Some(triangle), Some(found)) = (triangles.get(at), found.get_mut(at)) {
                        *found = self.separation(&triangle);
                    }
                }
            };
        level.nearest_to(&self.aabb(), &separations, max_distance)
    }
}

impl ContactShape for Hull<'_> {
    const MAY_BE_SHARP: bool = true;

    fn bounds_and_center(&self) -> (Aabb, Vec3) {
        (self.aabb(), self.center())
    }

    fn surroundings(&self, distance: f32) -> impl TouchesLevel {
        Aabb::from_wide(self.aabb().wide().padded(distance))
    }

    #[cfg_attr(not(precompile), inline)]
    fn offer(search: &mut ContactSearch<Self>, indices: &[u32]) -> bool {
        let (hull, margin) = (search.shape, search.margin);
        search.offer_in(indices, |triangle| {
            hull.separation_within(&convex(triangle), margin)
                .map_or(WideSeparation::NONE, WideSeparation::swapped)
        })
    }

    #[cfg_attr(not(precompile), inline)]
    fn report(search: &mut ContactSearch<Self>, wanted: u64, real: u64) -> bool {
        let (hull, margin) = (search.shape, search.margin);
        search.report_in(wanted, real, |triangle, separation| {
            let found = hull.manifold_along(&convex(triangle), &separation.swapped(), margin);
            found.map_or_else(
                || WideManifold::new(&WideSeparation::NONE, 0.0, [], margin),
                WideManifold::swapped,
            )
        })
    }
}
