//! One shape of a swinging pair, and where it is at some time.

use super::planes::Moment;
use super::{Rotor, Swing, course_of_bounds};
use crate::hull::{AnyConvex, Corners, OwnedConvex};
use crate::kernel::part_near;
use crate::math::{self, Placement, Vec3};
use crate::shape::{Aabb, Layout, Obb, Primitive};

pub(super) struct Body<'a> {
    /// The shape, centred on the origin, so that the rounding of a rotation follows only its size.
    shape: OwnedConvex<'a>,
    /// Where its centre starts.
    pub center: Vec3,
    /// The vector from the pivot to `center`, or zero if the shape does not turn.
    arm: Vec3,
    pub translation: Vec3,
    pub rotor: Rotor,
    /// The radius of a ball about the centre that holds the shape.
    pub reach: f32,
}

impl<'a> Body<'a> {
    /// Prepares `shape` for its `swing`; `None` if the shape is empty or endless, or the swing is not finite.
    #[inline(always)]
    pub(super) fn new(shape: &AnyConvex<'a>, swing: &Swing) -> Option<Self> {
        let shape = OwnedConvex::from(*shape);
        let (center, reach) = shape.ball()?;
        let shape = shape.relative_to(center);
        let (translation, rotor) = (swing.translation, Rotor::new(swing.rotation));
        let arm = if rotor.angle > 0.0 { center - swing.pivot } else { Vec3::ZERO };
        (swing.is_finite() && (center.max_abs() + reach).is_finite()).then_some(Self {
            shape,
            center,
            arm,
            translation,
            rotor,
            reach,
        })
    }

    /// The length to which the rounding error of the turned centre is proportional.
    #[inline]
    pub(super) fn lever(&self) -> f32 {
        self.arm.max_abs() * math::min(self.rotor.angle as f32, 1.0)
    }

    #[inline]
    pub(super) fn thickness(&self) -> f32 {
        self.shape.thickness()
    }

    /// The shape when it is centred, if it is a box.
    #[inline]
    pub(super) fn as_box(&self) -> Option<&Obb> {
        if let OwnedConvex::Primitive(Primitive::Obb(obb)) = &self.shape { Some(obb) } else { None }
    }

    /// The placement of the centred shape at this `time`, and the vector from the pivot to its centre then.
    #[inline(always)]
    pub(super) fn placement(&self, time: f64) -> (Placement, Vec3) {
        let turn = self.rotor.at(time);
        let shift = turn.shift(self.arm);
        let position = self.center + (self.translation * time as f32 + shift);
        (Placement { position, axes: turn.axes(), scale: 1.0 }, self.arm + shift)
    }

    /// The placed shape at this `time`, and the vector from the pivot to its centre then.
    #[inline]
    pub(super) fn at(&self, time: f64) -> (OwnedConvex<'a>, Vec3) {
        let (placement, arm) = self.placement(time);
        (self.shape.placed(&placement), arm)
    }

    /// The shape's motion at an instant when it has these `corners`, and `arm` leads from the pivot to its centre.
    #[inline(always)]
    pub(super) fn moment<'c>(&self, corners: Corners<'c>, arm: Vec3) -> Moment<'c> {
        Moment {
            corners,
            pivot: corners.center - arm,
            translation: self.translation,
            spin: self.rotor.axis * self.rotor.angle as f32,
            farthest: arm.length() + self.reach,
        }
    }
}

/// Cuts an AABB, which may be endless, to the part that `other` comes near during the swings. Any other `shape` is
/// returned unchanged.
#[inline]
pub(super) fn near_part<'a>(
    shape: &AnyConvex<'a>,
    other: &AnyConvex,
    [own_swing, other_swing]: [&Swing; 2],
) -> AnyConvex<'a> {
    let AnyConvex::Primitive(Primitive::Aabb(aabb)) = shape else { return *shape };
    let Some((center, reach)) = OwnedConvex::from(*other).ball() else { return *shape };
    let around = Aabb::new(center - Vec3::splat(reach), center + Vec3::splat(reach));
    let (start, delta) = course_of_bounds(&around, [other_swing, own_swing]);
    if aabb.is_empty() || !start.max_abs().is_finite() {
        return *shape;
    }
    AnyConvex::of(&Aabb::from_wide(part_near::<f32>(&aabb.wide(), &start.wide(), delta.wide())))
}
