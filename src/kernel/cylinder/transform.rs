//! A cylinder around the affine image of a cylinder, which the map may slant and flatten.

use crate::kernel::line::across;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::FRAME;
use crate::shape::WideCylinder;

/// A cylinder around the image of `cylinder` under the linear map with these `axes`. `center` is the mapped centre, and
/// is off by at most `error`.
///
/// For a long cylinder the new axis follows the mapped axis. For a flat one it is perpendicular to the mapped caps.
#[inline(always)]
pub(in crate::kernel) fn image<L: Lanes>(
    cylinder: &WideCylinder<L>,
    axes: &[Wide3<L>; 3],
    center: Wide3<L>,
    error: L,
) -> WideCylinder<L> {
    let ([u, v, w], radius) = (cylinder.frame().axes, cylinder.radius);
    let (u, v, w) = (u.combine(axes), v.combine(axes), w.combine(axes));
    let is_rod = (w.length() * cylinder.half_height).ge(u.length().max(v.length()) * radius);
    let (along, square) = (w.unit(), u.unit().cross(v.unit()).unit());
    let square = Wide3::select(square.dot(w).lt(L::zero()), -square, square);
    let axis = Wide3::select(is_rod & along.is_number() | !square.is_number(), along, square);
    let axis = Wide3::select(axis.is_number(), axis, Wide3::splat(Vec3::Y));

    let [x, y] = across(axis);
    let frame = [x, y, axis];
    let (u, v, w) = (u.along(&frame), v.along(&frame), w.along(&frame) * cylinder.half_height);
    // The greater singular value of the 2x2 matrix of the x and y of `u` and `v` is the mean of these two lengths.
    let stretch = (hypot(u.x + v.y, u.y - v.x) + hypot(u.x - v.y, u.y + v.x)).scale(0.5);
    let (half_height, radius) =
        (w.z.abs() + hypot(u.z, v.z) * radius, hypot(w.x, w.y) + stretch * radius);
    let slack = (half_height + radius).scale(FRAME / 2.0) + error;
    WideCylinder { center, half_height: half_height + slack, radius: radius + slack, axis }
}

#[inline(always)]
fn hypot<L: Lanes>(x: L, y: L) -> L {
    (x.squared() + y.squared()).sqrt()
}
