//! One oriented box around others.
//!
//! A fit grows by its rounding and may turn, so fitting again and again inflates a box. Here all the
//! boxes are fitted at once, and not at all if one of them already holds the rest.

use super::cloud::{Blocks, Cloud};
use super::{ENDLESS, MEASURING_ERROR, obb};
use crate::math::tolerance::ROUNDING;
use crate::math::{DVec3, Vec3};
use crate::shape::{Aabb, Obb};

/// A function that passes every box to a visitor. It is called once for each pass over them.
type Each<'a> = &'a dyn Fn(&mut dyn FnMut(&Obb));

struct BoxCloud<'a>(Each<'a>);

impl BoxCloud<'_> {
    fn for_each(&self, mut visit: impl FnMut(&Obb)) {
        self.0(&mut |obb| {
            if !obb.is_empty() {
                visit(obb);
            }
        });
    }
}

impl Blocks for BoxCloud<'_> {
    fn for_each_block(&self, visit: &mut dyn FnMut(&[Vec3])) {
        self.for_each(|obb| visit(&outer_corners(obb)));
    }
}

pub(super) fn around(each: Each) -> Obb {
    let (boxes, diagonal) = (BoxCloud(each), |obb: &Obb| DVec3::from(obb.half_extents).length());
    let (mut largest, mut bounds, mut count) = (Obb::EMPTY, Aabb::EMPTY, 0_usize);
    boxes.for_each(|obb| {
        if count == 0 || diagonal(obb) > diagonal(&largest) {
            largest = *obb;
        }
        (bounds, count) = (bounds.merge(obb), count + 1);
    });

    let (mut holds_all, mut is_finite) = (true, true);
    boxes.for_each(|obb| {
        holds_all = holds_all && holds(&largest, obb);
        is_finite &= outer_corners(obb).iter().all(|corner| corner.is_finite());
    });
    if holds_all && (is_finite || count == 1) {
        return largest;
    }
    let cloud = Cloud::new(&boxes, count.saturating_mul(8), outer_corners(&largest)[0]);
    let fit = is_finite.then(|| obb::tight(cloud, bounds));
    fit.filter(|fit| fit.half_extents.max_abs() < ENDLESS.x)
        .unwrap_or(Obb { half_extents: ENDLESS, ..Obb::EMPTY })
}

/// The corners, moved out so that they enclose the exact ones however they are rounded.
fn outer_corners(obb: &Obb) -> [Vec3; 8] {
    let slack = (obb.center.max_abs() + obb.half_extents.max_abs()) * ROUNDING;
    Obb { half_extents: obb.half_extents + Vec3::splat(slack), ..*obb }.corners()
}

/// Whether `outer` surely holds `inner`. `contains` errs the other way, and so cannot tell.
fn holds(outer: &Obb, inner: &Obb) -> bool {
    let offset = DVec3::from(inner.center) - outer.center.into();
    let (room, half) = (DVec3::from(outer.half_extents), DVec3::from(inner.half_extents));
    let rows = DVec3::inverse_rows(outer.axes.map(DVec3::from));
    outer == inner
        || (0..3).all(|axis| {
            let shadow = |vector: DVec3| {
                vector.dot(rows[axis]).abs() + vector.abs().dot(rows[axis].abs()) * MEASURING_ERROR
            };
            // With the same axes nothing is rounded, so a box that lies flush is held too.
            let reach = if outer.axes == inner.axes {
                half.0[axis]
            } else {
                DVec3(inner.axes.map(|edge| shadow(edge.into()))).dot(half)
            };
            shadow(offset) <= room.0[axis] - reach
        })
}
