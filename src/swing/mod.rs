//! Casts that turn.
//!
//! `advance` has the method, for two convex shapes. `planes` finds how far it may go in one step, and `course` where a
//! search of many shapes has to look.

mod advance;
mod body;
mod boxes;
mod course;
mod planes;

use bytemuck::{Pod, Zeroable};

pub(crate) use advance::{Separate, first_touch};
pub(crate) use course::{course, course_of_bounds};

use crate::contact::ShapeHit;
use crate::math::{self, Affine, DVec3, Vec3};

/// A motion that turns. From time 0 to time 1 the pivot moves by `translation`, and the shape turns about it by
/// `rotation`, both at even rates.
///
/// ```
/// use std::f32::consts::FRAC_PI_2;
/// use widehit::{Capsule, Sphere, Swing, Vec3};
///
/// let bat = Capsule::new([0.0; 3], [2.0, 0.0, 0.0], 0.05);
/// let swing = Swing::new(bat.a, Vec3::ZERO, Vec3::Z * FRAC_PI_2);
/// let hit = bat.swing_against(&swing, &Sphere::new([1.0, 1.0, 0.0], 0.1), &Swing::REST).unwrap();
/// assert!((hit.time - 0.432).abs() < 1e-3);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Swing {
    /// The point that it turns about, where that is at the start.
    pub pivot: Vec3,
    /// How far the pivot moves.
    pub translation: Vec3,
    /// The axis, as long as the angle in radians, which may be many turns. It turns counter-clockwise as seen from the
    /// tip.
    pub rotation: Vec3,
}

impl Swing {
    /// No motion.
    pub const REST: Self =
        Self { pivot: Vec3::ZERO, translation: Vec3::ZERO, rotation: Vec3::ZERO };

    /// A swing from its fields. For a body, the last two are its velocities times the tick.
    pub fn new(
        pivot: impl Into<Vec3>,
        translation: impl Into<Vec3>,
        rotation: impl Into<Vec3>,
    ) -> Self {
        Self { pivot: pivot.into(), translation: translation.into(), rotation: rotation.into() }
    }

    /// The swing from one pose to another, the shorter way round. Each is a position, which is the pivot, and a
    /// quaternion `[x, y, z, w]` of any length but zero.
    ///
    /// ```
    /// # use widehit::{Swing, Vec3};
    /// let swing = Swing::between(([0.0; 3], [0.0, 0.0, 0.0, 1.0]), ([5.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]));
    /// assert!(Vec3::X.transform(swing.at(1.0)).abs_diff_eq(&Vec3::new(5.0, 1.0, 0.0), 1e-6));
    /// ```
    pub fn between(
        (start, from): (impl Into<Vec3>, impl Into<[f32; 4]>),
        (end, to): (impl Into<Vec3>, impl Into<[f32; 4]>),
    ) -> Self {
        let split = |[x, y, z, w]: [f32; 4]| (DVec3::from(Vec3::new(x, y, z)), f64::from(w));
        let (pivot, (u, s), (v, t)) = (start.into(), split(from.into()), split(to.into()));
        let (sine, cosine) = (v * s - u * t + u.cross(v), s * t + u.dot(v));
        let angle = 2.0 * libm::atan2(sine.length(), cosine.abs()) * 1_f64.copysign(cosine);
        let rotation = match sine.normalized() {
            Some(axis) => (axis * angle).round(),
            None => Vec3::splat(if cosine.is_normal() { 0.0 } else { f32::NAN }),
        };
        Self { pivot, translation: end.into() - pivot, rotation }
    }

    /// The map from where a point starts to where it is at this `time`.
    #[inline]
    pub fn at(&self, time: f32) -> Affine {
        let turn = Rotor::new(self.rotation).at(time.into());
        Affine { axes: turn.axes(), translation: self.translation * time - turn.shift(self.pivot) }
    }

    /// The velocity of the point of the shape that is at `point` at this `time`.
    #[inline]
    pub(crate) fn velocity(&self, point: Vec3, time: f32) -> Vec3 {
        self.translation + self.rotation.cross(point - self.pivot - self.translation * time)
    }

    #[inline]
    fn is_finite(&self) -> bool {
        self.pivot.is_finite() && self.translation.is_finite() && self.rotation.is_finite()
    }
}

/// Where a shape that turns is stopped. Its fields are those of a [`ShapeHit`], and one more.
///
/// ```
/// use widehit::{Aabb, Obb, Swing, Vec3};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let plank = Obb::from_quat([0.0, 1.0, 0.0], [2.0, 0.0, 0.5], [0.0, 0.0, 0.0, 1.0]);
/// let tip = Swing::new(plank.center, Vec3::ZERO, Vec3::Z);
/// let hit = plank.swing_against(&tip, &floor, &Swing::REST).unwrap();
/// assert!((hit.time.sin() - 0.5).abs() < 1e-4 && hit.normal == Vec3::Y && !hit.stopped_early);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SwingHit {
    /// The fraction of the swing at which the shape first touches, from 0 to 1.
    pub time: f32,
    /// The unit normal of the contact, toward the moving shape.
    pub normal: Vec3,
    /// The point of the target that it touches then, or that is deepest in it if it starts inside.
    pub point: Vec3,
    /// How far the shape must move along the normal to get out, if it starts inside; else zero.
    pub depth: f32,
    /// Whether the search ran out of steps, as it may if the shape passes close by for many turns. The way is then free
    /// up to `time`, and the normal and the point are those of the last near approach. Cast again for the rest.
    pub stopped_early: bool,
}

impl SwingHit {
    /// Whether the shape was already inside before it moved, by more than twice the slop.
    pub fn starts_inside(&self) -> bool {
        self.depth > 0.0
    }

    /// A key by which the first hit comes first, and the deepest start inside before that.
    #[inline]
    pub(crate) fn order(&self) -> f32 {
        self.time - self.depth
    }

    /// This start inside, with the normal, point and depth of a straight `sweep` if that also starts inside.
    #[inline]
    pub(crate) fn leaving_as(self, sweep: Option<ShapeHit>) -> Self {
        let inside = sweep.filter(ShapeHit::starts_inside);
        inside.map_or(self, |ShapeHit { normal, point, depth, .. }| Self {
            normal,
            point,
            depth,
            ..self
        })
    }
}

/// A rotation at an even rate.
#[derive(Clone, Copy)]
struct Rotor {
    /// The unit axis, or zero for no rotation.
    axis: Vec3,
    /// The angle at time 1, in radians. It is an `f64` because after many turns an `f32` would place the shape no
    /// better than its slop.
    angle: f64,
}

impl Rotor {
    #[inline]
    fn new(rotation: Vec3) -> Self {
        if rotation == Vec3::ZERO {
            return Self { axis: Vec3::ZERO, angle: 0.0 };
        }
        let (rotation, angle) = (DVec3::from(rotation), DVec3::from(rotation).length());
        Self { axis: (rotation * angle.recip()).round(), angle }
    }

    #[inline(always)]
    fn at(&self, time: f64) -> Turn {
        use core::f64::consts::PI;

        let mut half = self.angle * time / 2.0;
        if half == 0.0 {
            return Turn([Vec3::ZERO; 3]);
        }
        // A whole turn changes nothing.
        if half.abs() > PI / 2.0 {
            half -= PI * libm::round(half / PI);
        }
        let (sine, cosine) = math::sin_cos(half);
        let (Vec3 { x, y, z }, across) = (self.axis, self.axis * (2.0 * sine * cosine));
        let inward = self.axis * (2.0 * sine * sine);
        let [xx, yy, zz, xy, yz, zx] =
            [inward.x * x, inward.y * y, inward.z * z, inward.x * y, inward.y * z, inward.z * x];
        Turn([
            Vec3::new(-yy - zz, xy + across.z, zx - across.y),
            Vec3::new(xy - across.z, -zz - xx, yz + across.x),
            Vec3::new(zx + across.y, yz - across.x, -xx - yy),
        ])
    }
}

/// A rotation matrix minus the identity: how far it moves the unit vectors x, y and z. In this form a slight turn of a
/// long arm loses no digits.
#[derive(Clone, Copy)]
struct Turn([Vec3; 3]);

impl Turn {
    /// How far it moves the tip of an `arm`.
    #[inline]
    fn shift(&self, arm: Vec3) -> Vec3 {
        self.0[0] * arm.x + self.0[1] * arm.y + self.0[2] * arm.z
    }

    #[inline]
    fn axes(&self) -> [Vec3; 3] {
        [Vec3::X + self.0[0], Vec3::Y + self.0[1], Vec3::Z + self.0[2]]
    }
}
