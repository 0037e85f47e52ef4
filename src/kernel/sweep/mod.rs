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
//! Spheres and capsules use conservative advancement, in [`rounded`]. Boxes use separating axes, in [`boxes`].

mod body;
mod boxes;
mod rounded;

pub(crate) use body::Body;
use boxes::sweep_aabb;
pub(super) use boxes::{Clip, sweep_obb};
pub(crate) use rounded::advance;
pub(super) use rounded::sweep_rounded;

use super::bounds::Bounded;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{INSIDE_SLOPS, SLOP_OF_POSITION, SLOP_OF_REACH};
use crate::shape::{Aabb, Capsule, Layout, Obb, Sphere, Triangle, WideTriangle};

/// Where a moving shape is stopped.
///
/// ```
/// # use widehit::{Sphere, Triangle};
/// let floor = Triangle::new([-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]);
/// let impact = Sphere::new([0.0, 3.0, 0.0], 1.0).sweep([0.0, -4.0, 0.0], &floor).unwrap();
/// assert!((impact.time - 0.5).abs() < 1e-5 && !impact.starts_inside());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The fraction of the motion at which the shape first touches, from 0 to 1.
    pub time: f32,
    /// The unit normal of the contact, toward the shape.
    pub normal: Vec3,
    /// How far the shape must move along the normal to get out, if it starts inside; else zero.
    pub depth: f32,
}

impl Impact {
    /// Kernels give a start inside as a negative time, so that the deepest comes first.
    #[inline]
    pub(crate) fn new(time: f32, normal: Vec3) -> Self {
        let (time, depth) = if time < 0.0 { (0.0, -time) } else { (time + 0.0, 0.0) };
        Self { time, normal: normal + Vec3::ZERO, depth }
    }

    /// Whether the shape was already inside before it moved, by more than twice the slop.
    pub fn starts_inside(&self) -> bool {
        self.depth > 0.0
    }
}

/// Marks the shapes that can be swept and walked: [`Sphere`], [`Aabb`], [`Obb`] and [`Capsule`]. This
/// trait is sealed.
pub trait Mover: Bounded + Sweep {
    /// Where this shape is stopped by `triangle`, as for [`Sphere::sweep`].
    #[inline]
    fn sweep(&self, motion: impl Into<Vec3>, triangle: &Triangle) -> Option<Impact> {
        sweep(self, motion.into(), triangle)
    }
}

fn sweep(mover: &impl Mover, motion: Vec3, triangle: &Triangle) -> Option<Impact> {
    let live = !mover.is_empty() && !triangle.is_empty() && motion.is_finite();
    let blocked = mover.sweep_lanes::<f32>(&Motion::new(motion), &triangle.wide(), live);
    blocked.lanes.then(|| Impact::new(blocked.time, blocked.normal.into()))
}

#[derive(Clone, Copy, Debug)]
pub struct Motion<D = Vec3> {
    pub delta: D,
    /// A start deeper than this many slops is a hit whatever the direction.
    pub inside_slops: f32,
    /// Hits up to this time are of no interest. A start inside has a negative one.
    pub earliest: f32,
    /// Nor are hits after this time.
    pub latest: f32,
    /// Adds to the slop in a placed level, since the mover's position is rounded in another frame. An AABB has
    /// become an OBB there.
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

    /// The same limits on another `delta`.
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
    /// Tests the `live` lanes. Neither shape is empty there.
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

impl Sweep for Sphere {
    #[inline(always)]
    fn sweep_lanes<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded(
            (Wide3::splat(self.center), None, L::splat(self.radius)),
            &motion.wide(),
            triangle,
            live,
        )
    }
}

impl Sweep for Capsule {
    #[inline(always)]
    fn sweep_lanes<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded(
            (Wide3::splat(self.a), Some(Wide3::splat(self.b - self.a)), L::splat(self.radius)),
            &motion.wide(),
            triangle,
            live,
        )
    }
}

impl Sweep for Aabb {
    #[inline(always)]
    fn sweep_lanes<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_aabb(self, &motion.wide(), triangle, live)
    }
}

impl Sweep for Obb {
    #[inline(always)]
    fn sweep_lanes<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_obb(&self.wide(), &motion.wide(), triangle, live)
    }
}

macro_rules! movers {
    ($($shape:ty),*) => {$(
        impl Mover for $shape {}

        impl $shape {
            /// Where this shape is stopped by `triangle` when it moves by `motion`.
            ///
            /// [`Bsp::sweep`](crate::Bsp::sweep) says what stops a shape.
            pub fn sweep(&self, motion: impl Into<Vec3>, triangle: &Triangle) -> Option<Impact> {
                Mover::sweep(self, motion, triangle)
            }
        }
    )*};
}

movers!(Sphere, Aabb, Obb, Capsule);
