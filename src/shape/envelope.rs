//! The envelope of a shape: a box around all that a test can take to touch it.
//!
//! If a test of overlap passes two shapes, their envelopes meet. That holds for any bits, within the contract's range
//! or beyond it, so a search may skip the pairs whose envelopes are apart and still give the test's own answers.
//! Bounds alone would not do, since a test also passes shapes across a small gap.
//!
//! Each face is one rounded sum of a core's face and a margin. Rounding keeps order, so faces that would meet in exact
//! arithmetic still do, however far they are from the origin.

use super::{
    Aabb, Capsule, Cylinder, Dop, Frustum, Layout, Obb, Plane, Ray, Sphere, Triangle, WideAabb,
    WideCapsule, WideCylinder, WideObb, every_volume_is,
};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{ROUNDOFF, TOLERANCE};

/// The padding of an envelope, per unit of its shape's size. It covers the false hits of every test many times over.
const ROOM: f32 = 64.0 * TOLERANCE;
/// The least padding of an envelope. A test squares its gaps, and so takes any gap below 2^-63 for zero.
const LEAST_ROOM: f32 = 1e-18;
/// Beyond this margin an envelope is all of space. A test whose squares overflow passes shapes at any distance.
const WIDEST_MARGIN: f32 = 1e18 * ROOM;
/// How far an OBB's six dot products of axes may be from 0 and 1 in all, for [`ROOM`] to cover the error.
const SKEW: f32 = 2.0 * TOLERANCE;

/// What a kind of shape has for an envelope.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Enclosure {
    /// No envelope: the shape is unbounded, or the error of its tests grows with its coordinates.
    None,
    Roomy,
    /// The shape is its own envelope, so two such shapes touch exactly if their envelopes meet.
    Exact,
}

/// The points within `margin` of the box `core` on each axis, plus a little padding. If it has a NaN, its shape
/// touches nothing.
#[derive(Clone, Copy)]
pub(crate) struct Envelope<L> {
    pub core: WideAabb<L>,
    pub margin: L,
}

impl<L: Lanes> Envelope<L> {
    #[inline(always)]
    pub(crate) fn empty() -> Self {
        Self { core: Aabb::EMPTY.wide(), margin: L::zero() }
    }

    /// The envelope around this one and `other`. A NaN in `other` is dropped.
    #[inline(always)]
    pub(crate) fn merged(self, other: Self) -> Self {
        let (min, max) = (other.core.min.min(self.core.min), other.core.max.max(self.core.max));
        Self { core: WideAabb { min, max }, margin: other.margin.max(self.margin) }
    }

    /// The envelope as an AABB. It includes the margin and the padding, unless shapes of type `S` are
    /// their own envelopes.
    #[inline(always)]
    pub(crate) fn bounds<S: Enveloped>(self) -> WideAabb<L> {
        if S::ENCLOSURE == Enclosure::Exact {
            return self.core;
        }
        let reach = Wide3::all(self.margin.scale(1.0 + ROOM) + L::splat(LEAST_ROOM));
        let (is_vast, endless) =
            (self.margin.gt(L::splat(WIDEST_MARGIN)), Wide3::all(L::splat(f32::INFINITY)));
        WideAabb {
            min: Wide3::select(is_vast, -endless, self.core.min - reach),
            max: Wide3::select(is_vast, endless, self.core.max + reach),
        }
    }
}

/// The padding that covers the rounding error in the faces of an envelope's box, at coordinates like `point`'s.
#[inline(always)]
pub(crate) fn rounding_near<L: Lanes>(point: Wide3<L>) -> L {
    point.abs().sum().scale(2.0 * ROUNDOFF)
}

pub(crate) trait Enveloped: Layout {
    const ENCLOSURE: Enclosure = Enclosure::None;

    #[inline(always)]
    fn envelope<L: Lanes>(_: &Self::WideTwin<L>) -> Envelope<L> {
        Envelope { margin: L::splat(f32::INFINITY), ..Envelope::empty() }
    }
}

macro_rules! envelopes {
    ($($name:ident: $shape:ty => $enclosure:ident, $envelope:expr;)*) => {$(
        impl Enveloped for $shape {
            const ENCLOSURE: Enclosure = Enclosure::$enclosure;

            #[inline(always)]
            fn envelope<L: Lanes>($name: &Self::WideTwin<L>) -> Envelope<L> {
                $envelope
            }
        }
    )*};
}

envelopes! {
    point: Vec3 => Exact, Envelope { core: WideAabb::point(*point), margin: L::zero() };
    aabb: Aabb => Exact, Envelope { core: *aabb, margin: L::zero() };
    sphere: Sphere => Roomy, Envelope { core: WideAabb::point(sphere.center), margin: sphere.radius };
    capsule: Capsule => Roomy, around_capsule(capsule);
    obb: Obb => Roomy, around_obb(obb);
    cylinder: Cylinder => Roomy, around_cylinder(cylinder);
}

every_volume_is!(Enveloped);

impl Enveloped for Triangle {}
impl Enveloped for Plane {}
impl Enveloped for Ray {}
impl Enveloped for Frustum {}
impl<const K: usize> Enveloped for Dop<K> {}

#[inline(always)]
fn around_capsule<L: Lanes>(capsule: &WideCapsule<L>) -> Envelope<L> {
    Envelope {
        core: WideAabb { min: capsule.a.min(capsule.b), max: capsule.a.max(capsule.b) },
        margin: capsule.radius + capsule.axis().abs().sum().scale(ROOM),
    }
}

/// The envelope of an OBB. It is all of space if the axes are not orthonormal, since such a box is beyond the contract,
/// and its tests may pass anything.
#[inline(always)]
fn around_obb<L: Lanes>(obb: &WideObb<L>) -> Envelope<L> {
    let [x, y, z] = obb.axes;
    let lengths = Wide3::new(x.length_squared(), y.length_squared(), z.length_squared());
    let angles = Wide3::new(x.dot(y), y.dot(z), z.dot(x));
    let skew = ((lengths - Wide3::all(L::splat(1.0))).abs() + angles.abs()).sum();
    let is_square = skew.le(L::splat(SKEW));
    let margin = obb.half_extents.sum().scale(ROOM)
        + L::select(is_square, L::zero(), L::splat(f32::INFINITY));
    // An infinite half extent times a zero in its axis is NaN.
    let reach = obb.reach().min(Wide3::all(L::splat(f32::MAX)));
    Envelope {
        core: WideAabb { min: obb.center - reach, max: obb.center + reach },
        margin: margin + rounding_near(obb.center),
    }
}

/// The envelope of a cylinder. It is all of space if the axis is not of unit length, since such a cylinder is beyond
/// the contract, and its tests may pass anything.
#[inline(always)]
fn around_cylinder<L: Lanes>(cylinder: &WideCylinder<L>) -> Envelope<L> {
    let is_unit = (cylinder.axis.length_squared() - L::splat(1.0)).abs().le(L::splat(SKEW));
    let margin =
        cylinder.size().scale(ROOM) + L::select(is_unit, L::zero(), L::splat(f32::INFINITY));
    let reach = cylinder.reach().min(Wide3::all(L::splat(f32::MAX)));
    Envelope {
        core: WideAabb { min: cylinder.center - reach, max: cylinder.center + reach },
        margin: margin + rounding_near(cylinder.center),
    }
}
