//! The size and height of the triangles around a walker.

use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::path::Path;
use super::sweeps::slop_at;
use super::{Bsp, Face};
use crate::fixed::Assured;
use crate::kernel::{Overlap, face_normal, slop};
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Triangle};

/// A survey assumes triangles whose corners are up to this many times the mover's size away. Only those that reach
/// farther can raise the slop.
const SMALL: f32 = 4.0;

/// What a walker must know about a region before it sweeps there.
pub(crate) struct Survey {
    /// The largest slop of a sweep against any triangle that touches the region.
    pub slop: f32,
    /// No triangle in the region stops a shape that stays above this height. It may be higher than it need be, and
    /// differ between trees, so use it only to skip a sweep.
    pub summit: f32,
}

impl Survey {
    pub(crate) fn of_nothing(own: &Aabb) -> Self {
        Self { slop: slop_at(own, SMALL * own.size().max_abs()), summit: f32::MIN }
    }
}

impl Bsp<'_> {
    /// The unit normal of a triangle's front, which is NaN if it has no area, and a corner.
    #[inline]
    pub(crate) fn plane_of(&self, face: Face) -> (Vec3, Vec3) {
        self.triangle(face.index).map(|it| (face_normal::<f32>(&it.wide()).into(), it.a)).assured()
    }

    /// Surveys the triangles that touch `region`, for a mover with the bounds `own`.
    #[inline(never)]
    pub(crate) fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        let (center, path) = (own.center(), Path::at_rest(self, region));
        // Starting from `SMALL` sizes lets most triangles skip the overlap test below.
        let (mut farthest, mut summit) = (SMALL * own.size().max_abs(), f32::MIN);
        let _ = self.candidates(&path, Order::Any, &mut |candidates: &Candidates| {
            dispatch!(self.backend, L => candidates.for_each_group::<L>(
                inlined!(|triangles, live, _| {
                    let local = triangles.relative_to(Wide3::splat(center));
                    let (reach, up) = (local.max_abs(), Wide3::splat(up));
                    // Here `L` may be plain `f32`, whose own `max` would be a call to the C library.
                    let top = Lanes::max(Lanes::max(local.a.dot(up), local.b.dot(up)), local.c.dot(up));
                    let blocks_below = top - slop(L::splat(center.max_abs()), reach).scale(0.5);
                    summit = greatest(summit, blocks_below, live);
                    let farther = live & reach.gt(L::splat(farthest));
                    if !farther.none() {
                        // Count only triangles that touch the region: the candidates differ between trees, and
                        // the slop must not.
                        let touches = <Aabb as Overlap<Triangle>>::overlap(&region.wide(), triangles);
                        farthest = greatest(farthest, reach, farther & touches);
                    }
                }),
            ));
            ControlFlow::Continue(Interest { latest: path.end, inset: 0.0 })
        });
        Survey { slop: slop_at(own, farthest), summit: summit + center.dot(up) }
    }
}

/// The greatest of `so_far` and the `values` in these `lanes`.
#[inline(always)]
fn greatest<L: Lanes>(so_far: f32, values: L, lanes: L::Mask) -> f32 {
    L::select(lanes, values.max(L::splat(so_far)), L::splat(so_far)).greatest().lane(0)
}
