//! What a cylinder needs besides its contacts, which are in `contact/cylinder`.
//!
//! Each test works in the cylinder's own frame, where it stands on the z axis about the origin.

mod climb;
mod contain;
mod frusta;
mod rays;
mod transform;
mod vast;

pub(super) use climb::{Bend, Meridian, Rim, STEEPEST};
pub(super) use contain::{capsule_holds, holds_ball, holds_box, holds_cylinder, sphere_holds};
pub(super) use frusta::frustum_cylinder;
pub(super) use rays::{normal_of_hit, ray_cylinder};
pub(super) use transform::image;

use super::line::across;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{ROUNDING, SQUARES};
use crate::shape::{Twin, WideCylinder, WideObb, WideSphere};

/// One where `value` is not negative, and else minus one.
#[inline(always)]
pub(super) fn sign<L: Lanes>(value: L) -> L {
    L::select(value.lt(L::zero()), L::splat(-1.0), L::splat(1.0))
}

/// The part of a vector across the z axis.
#[inline(always)]
pub(super) fn flat<L: Lanes>(vector: Wide3<L>) -> Wide3<L> {
    Wide3 { z: L::zero(), ..vector }
}

/// The squared length of a vector's x and y part.
#[inline(always)]
pub(super) fn flat_squared<L: Lanes>(vector: Wide3<L>) -> L {
    vector.x.squared() + vector.y.squared()
}

/// The unit direction from the z axis to `point`, and the distance. For a point on the axis, the direction is x.
#[inline(always)]
pub(super) fn radial<L: Lanes>(point: Wide3<L>) -> (Wide3<L>, L) {
    let (squared, zero) = (flat_squared(point), L::zero());
    let (length, is_off) = (squared.sqrt(), squared.ge(L::splat(SQUARES.start)));
    let (x, y) = (L::select(is_off, point.x / length, L::splat(1.0)), point.y / length);
    (Wide3::new(x, L::select(is_off, y, zero), zero), length)
}

/// A cylinder in its own frame.
#[derive(Clone, Copy)]
pub(crate) struct Upright<L> {
    pub half_height: L,
    pub radius: L,
}

impl<L: Lanes> Upright<L> {
    /// How far the cylinder reaches from its centre along a unit `direction`.
    #[inline(always)]
    pub(crate) fn reach(&self, direction: Wide3<L>) -> L {
        self.half_height * direction.z.abs() + self.radius * flat_squared(direction).sqrt()
    }

    /// A point of a rim that lies farthest along `direction`.
    #[inline(always)]
    pub(crate) fn support(&self, direction: Wide3<L>) -> Wide3<L> {
        Wide3 { z: self.half_height * sign(direction.z), ..radial(direction).0 * self.radius }
    }

    /// The point of the solid cylinder that is nearest to `point`.
    #[inline(always)]
    pub(crate) fn clamp(&self, point: Wide3<L>) -> Wide3<L> {
        let shrink = (self.radius / flat_squared(point).sqrt()).min(L::splat(1.0));
        Wide3::new(
            point.x * shrink,
            point.y * shrink,
            point.z.max(-self.half_height).min(self.half_height),
        )
    }

    /// The signed distance of `point` from the surface, and the outward normal at the nearest surface point. A cap wins
    /// a tie with the side.
    #[inline(always)]
    pub(crate) fn outward(&self, point: Wide3<L>) -> (L, Wide3<L>) {
        let ((away, length), zero) = (radial(point), L::zero());
        let (beside, above) = (length - self.radius, point.z.abs() - self.half_height);
        let (squared, is_side) = (beside.squared() + above.squared(), beside.gt(above));
        let is_rim = beside.min(above).gt(zero) & squared.ge(L::splat(SQUARES.start));
        let distance = L::select(is_rim, squared.sqrt(), beside.max(above));
        let out = L::select(is_rim, beside / distance, L::select(is_side, L::splat(1.0), zero));
        let up = L::select(is_rim, above / distance, L::select(is_side, zero, L::splat(1.0)));
        (distance, Wide3 { z: up * sign(point.z), ..away * out })
    }
}

impl<L: Lanes> WideCylinder<L> {
    #[inline(always)]
    pub(crate) fn upright(&self) -> Upright<L> {
        Upright { half_height: self.half_height, radius: self.radius }
    }

    /// The cylinder's own frame, with its axis as z, in the form of the OBB around it.
    #[inline(always)]
    pub(crate) fn frame(&self) -> WideObb<L> {
        let axis = self.unit_axis();
        let ([u, v], half_extents) =
            (across(axis), Wide3::new(self.radius, self.radius, self.half_height));
        WideObb { center: self.center, half_extents, axes: [u, v, axis] }
    }

    /// The same cylinder, seen from the centre of `frame` along its axes.
    #[inline(always)]
    pub(crate) fn in_frame_of(&self, frame: &WideObb<L>) -> Self {
        Self {
            center: frame.local(self.center),
            axis: self.unit_axis().along(&frame.axes),
            ..*self
        }
    }

    /// A unit vector across the axis, from which the quarters of a rim are counted.
    ///
    /// Any such choice jumps somewhere as the axis turns. The x axis of [`frame`](Self::frame) jumps at the very
    /// directions that shapes rest along, and this vector only near a direction that no scene favours.
    #[inline(always)]
    pub(crate) fn first_spoke(&self) -> Wide3<L> {
        const ODD: [Vec3; 2] = [Vec3::new(0.53, 0.37, 0.76), Vec3::new(-0.71, 0.67, 0.19)];
        let (first, second) =
            (self.axis.cross(Wide3::splat(ODD[0])), self.axis.cross(Wide3::splat(ODD[1])));
        let spoke = Wide3::select(first.length_squared().gt(L::splat(1.0 / 256.0)), first, second);
        spoke * spoke.length().inverse()
    }

    /// A point of the cylinder that lies farthest along a unit `direction`. If a whole cap or a whole line of the side
    /// does, this is its middle.
    #[inline(always)]
    pub(crate) fn support(&self, direction: Wide3<L>) -> Wide3<L> {
        let frame = self.frame();
        let (local, zero) = (direction.along(&frame.axes), L::zero());
        let rim = self.upright().support(local);
        let across = Wide3::select(flat_squared(local).gt(zero), rim, Wide3::all(zero));
        let point = Wide3 { z: L::select(local.z.abs().gt(zero), rim.z, zero), ..across };
        self.center + point.combine(&frame.axes)
    }

    /// The signed distance of `point` from the surface, and a bound on its error near zero.
    #[inline(always)]
    pub(super) fn signed_distance(&self, point: Wide3<L>) -> (L, L) {
        let (offset, axis, zero) = (point - self.center, self.unit_axis(), L::zero());
        let beside = offset.cross(axis).length() - self.radius;
        let above = offset.dot(axis).abs() - self.half_height;
        let outside = (zero.max(beside).squared() + zero.max(above).squared()).sqrt();
        (outside + beside.max(above).min(zero), self.size().scale(ROUNDING))
    }
}

#[inline(always)]
pub(super) fn cylinder_sphere<L: Lanes>(
    cylinder: &WideCylinder<L>,
    sphere: &WideSphere<L>,
) -> L::Mask {
    let (distance, error) = cylinder.signed_distance(sphere.center);
    let reach = sphere.radius.scale(1.0 + 2.0 * ROUNDING) + error + error;
    distance.le(reach) & cylinder.is_valid() & sphere.radius.ge(L::zero())
}
