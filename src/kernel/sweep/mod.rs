//! A moving shape against a triangle.
//!
//! The *slop* is a small depth, in proportion to the coordinates, that a sweep ignores. Every sweep follows these
//! rules:
//!
//! 1. A shape that starts more than twice the slop deep is reported as inside, with its depth and the way out.
//! 2. Otherwise the motion is blocked only if it would go deeper than the slop. So sliding along a surface and
//!    leaving it are free.
//! 3. A blocked shape is stopped where it first touches, but is given the normal of the deep contact. Across a seam
//!    that is the surface's normal, where the first touch might give an edge's.
//!
//! Spheres and capsules use conservative advancement, in [`rounded`], and cylinders do so on their separation. Boxes
//! use separating axes, in [`boxes`].

mod body;
mod boxes;
mod rounded;

pub(crate) use body::Body;
use boxes::sweep_aabb;
pub(super) use boxes::{Clip, sweep_obb};
pub(crate) use rounded::advance;
pub(super) use rounded::sweep_rounded;

use super::bounds::Bounded;
use super::contact::sweep_cylinder;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{INSIDE_SLOPS, SLOP_OF_POSITION, SLOP_OF_REACH};
use crate::shape::{Aabb, Capsule, Cylinder, Layout, Obb, Sphere, WideTriangle, every_volume_is};

/// Where a moving shape is stopped, as a [`ShapeHit`](crate::ShapeHit) without its point. The walker needs no more.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub time: f32,
    pub normal: Vec3,
    pub depth: f32,
}

impl Impact {
    /// Converts a kernel's result. Kernels encode a start inside as a `time` of minus the depth, so that the
    /// deepest sorts first.
    #[inline]
    pub(crate) fn new(time: f32, normal: Vec3) -> Self {
        let (time, depth) = if time < 0.0 { (0.0, -time) } else { (time + 0.0, 0.0) };
        Self { time, normal: normal + Vec3::ZERO, depth }
    }
}

/// Marks the shapes that can be walked: [`Sphere`], [`Aabb`], [`Obb`], [`Capsule`] and [`Cylinder`]. This trait is
/// sealed.
pub trait Mover: Bounded + Sweep {}

#[derive(Clone, Copy, Debug)]
pub struct Motion<D = Vec3> {
    pub delta: D,
    /// A start deeper than this many slops is a hit whatever the direction.
    pub inside_slops: f32,
    /// Hits up to this time are ignored. A start inside has a negative time.
    pub earliest: f32,
    /// Hits after this time are ignored.
    pub latest: f32,
    /// Extra slop for a sweep in a placed level, since the mover's position is rounded in another frame. The AABB sweep
    /// ignores it, because an AABB has become an OBB there.
    pub extra_slop: f32,
}

impl<D> Motion<D> {
    #[inline(always)]
    pub(crate) const fn new(delta: D) -> Self {
        Self {
            delta,
            inside_slops: INSIDE_SLOPS,
            earliest: f32::NEG_INFINITY,
            latest: 1.0,
            extra_slop: 0.0,
        }
    }

    /// A motion by `delta`, with the same limits as this one.
    #[inline(always)]
    pub(crate) fn by<E>(&self, delta: E) -> Motion<E> {
        let Self { inside_slops, earliest, latest, extra_slop, .. } = *self;
        Motion { delta, inside_slops, earliest, latest, extra_slop }
    }
}

impl Motion {
    /// Whether an impact is neither too early nor too late to be of interest.
    #[inline(always)]
    pub(crate) fn admits(&self, impact: &Impact) -> bool {
        impact.time - impact.depth > self.earliest && impact.time <= self.latest
    }

    #[inline(always)]
    fn wide<L: Lanes>(&self) -> Motion<Wide3<L>> {
        self.by(Wide3::splat(self.delta))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blocked<L: Lanes> {
    pub lanes: L::Mask,
    pub time: L,
    pub normal: Wide3<L>,
}

pub(crate) trait Sweep: Body {
    /// Sweeps this shape against the triangles in the `live` lanes, in which neither shape may be empty.
    fn sweep_lanes<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L>;
}

#[inline(always)]
pub(crate) fn slop<L: Lanes>(coordinate: L, reach: L) -> L {
    coordinate.scale(SLOP_OF_POSITION) + reach.scale(SLOP_OF_REACH)
}

macro_rules! sweeps {
    (|$motion:ident, $triangle:ident, $live:ident| $($it:ident: $volume:ty => $sweep:expr;)*) => {$(
        impl Mover for $volume {}

        impl Sweep for $volume {
            #[inline(always)]
            fn sweep_lanes<L: Lanes>(
                &self, motion: &Motion, $triangle: &WideTriangle<L>, $live: L::Mask,
            ) -> Blocked<L> {
                let ($it, $motion) = (self, &motion.wide());
                $sweep
            }
        }
    )*};
}

sweeps! { |motion, triangle, live|
    it: Sphere => sweep_rounded((Wide3::splat(it.center), None, L::splat(it.radius)), motion, triangle, live);
    it: Capsule => {
        let core = (Wide3::splat(it.a), Some(Wide3::splat(it.b - it.a)), L::splat(it.radius));
        sweep_rounded(core, motion, triangle, live)
    };
    it: Cylinder => sweep_cylinder(&it.wide(), motion, triangle, live);
    it: Aabb => sweep_aabb(it, motion, triangle, live);
    it: Obb => sweep_obb(&it.wide(), motion, triangle, live);
}

every_volume_is!(Mover);
