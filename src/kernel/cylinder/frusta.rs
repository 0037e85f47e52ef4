//! A cylinder against a frustum, exactly.
//!
//! If they meet and the cylinder is not inside, it meets a face. Its section with that face's plane is then either
//! wholly in the face, so that any point of the section is, or it meets an edge.

use super::rays::Probe;
use crate::kernel::frusta::cull;
use crate::kernel::rays::Interval;
use crate::kernel::volume::Solid;
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::ROUNDOFF;
use crate::shape::{Cylinder, WideCylinder, WideFrustum};

#[inline(always)]
pub(in crate::kernel) fn frustum_cylinder<L: Lanes>(
    frustum: &WideFrustum<L>,
    cylinder: &WideCylinder<L>,
) -> L::Mask {
    let [kept, mut touches] = cull::<L, Cylinder>(frustum, cylinder);
    if (kept & !touches).none() {
        return kept;
    }
    let (frame, own, zero) = (cylinder.frame(), cylinder.upright(), L::zero());
    let (center, slack) = Cylinder::center_and_slack(cylinder);
    // Each plane's normal in the cylinder's frame, and the height of the cylinder's centre above that plane.
    let mut planes = [(center, zero); 6];
    for (local, plane) in planes.iter_mut().zip(&frustum.planes) {
        *local = (plane.normal.along(&frame.axes), plane.height(center));
    }
    let room = inlined!(|(normal, height): (Wide3<L>, L), point: Wide3<L>| normal.dot(point)
        + height
        + slack);
    for (index, &(normal, height)) in planes.iter().enumerate() {
        // Find a point of the cylinder on this plane, or the nearest one if the plane misses the cylinder.
        let fraction = (-height / own.reach(normal)).max(L::splat(-1.0)).min(L::splat(1.0));
        let (point, mut is_inside) = (own.support(normal) * fraction, L::everywhere());
        for plane in planes {
            is_inside = is_inside & room(plane, point).ge(zero);
        }
        touches = touches | is_inside;

        for (other, &(second, its_height)) in planes.iter().enumerate().take(index) {
            let cosine = second.dot(normal);
            let aside = second - normal * cosine;
            let aside = aside - normal * aside.dot(normal);
            let origin =
                aside * ((height * cosine - its_height) / aside.length_squared()) - normal * height;
            let edge = Probe { origin, direction: normal.cross(aside).unit() };
            let ([slab, tube], is_near) = edge.through(&own, slack);
            let mut inside = slab.within(tube);
            for (_, &plane) in
                planes.iter().enumerate().filter(|&(third, _)| third != index && third != other)
            {
                let inverse = plane.0.dot(edge.direction).inverse();
                inside = Interval::slab(-room(plane, origin), L::splat(f32::INFINITY), inverse)
                    .within(inside);
            }
            let is_edge = aside.max_abs().gt(L::splat(ROUNDOFF));
            touches = touches | is_edge & is_near & inside.enter.le(inside.exit);
        }
    }
    kept & touches
}
