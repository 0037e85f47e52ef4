//! A moving shape against a triangle.
//!
//! A motion is blocked only if it would go deeper than the slop, so sliding and leaving are free. It
//! is then stopped where it first touches, and given the normal of the deep contact: across a seam
//! that is the surface's, where the first touch might be an edge's.

use super::bounds::Bounded;
use super::facet::Facet;
use super::rays::Interval;
use super::triangles::{AXES, Shadow};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{INSIDE_SLOPS, SLOP_OF_POSITION, SLOP_OF_REACH};
use crate::shape::{Aabb, Capsule, Layout, Sphere, Triangle, Twin, WideTriangle};

/// Where a moving shape is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The fraction of the motion at which the shape first touches, from 0 to 1.
    pub time: f32,
    /// The unit normal of the contact, toward the shape.
    pub normal: Vec3,
    /// How far the shape must move along the normal to get out, if it starts inside; else zero.
    ///
    /// If a sphere's centre or a capsule's axis all but touches an edge, a second push may be needed.
    pub depth: f32,
}

impl Impact {
    /// Kernels give a start inside as a negative time, so that the deepest comes first.
    pub(crate) fn new(time: f32, normal: Vec3) -> Self {
        let (time, depth) = if time < 0.0 { (0.0, -time) } else { (time + 0.0, 0.0) };
        Self { time, normal: normal + Vec3::ZERO, depth }
    }

    /// Whether the shape was already inside before it moved, by more than twice the slop.
    pub fn starts_inside(&self) -> bool {
        self.depth > 0.0
    }
}

/// Marks the shapes that can be swept and walked: [`Sphere`], [`Aabb`] and [`Capsule`]. This trait is
/// sealed.
pub trait Mover: Bounded + Sweep {}

#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub delta: Vec3,
    /// A start deeper than this many slops is a hit whatever the direction.
    pub inside_slops: f32,
    /// Hits after this time are of no interest.
    pub latest: f32,
}

impl Motion {
    pub(crate) fn new(delta: Vec3) -> Self {
        Self { delta, inside_slops: INSIDE_SLOPS, latest: 1.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Blocked<L: Lanes> {
    pub lanes: L::Mask,
    pub time: L,
    pub normal: Wide3<L>,
}

pub trait Sweep: Layout {
    /// Tests the `live` lanes. Neither shape is empty there.
    fn sweep<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L>;
    fn moved(&self, offset: Vec3) -> Self;
    fn inflated(&self, skin: f32) -> Self;
    /// How far the surface can move in before the shape changes its kind.
    fn thickness(&self) -> f32;
    /// The point that lies farthest along a unit direction.
    fn support(&self, direction: Vec3) -> Vec3;
}

#[inline(always)]
pub(crate) fn slop<L: Lanes>(coordinate: L, reach: L) -> L {
    coordinate.scale(SLOP_OF_POSITION) + reach.scale(SLOP_OF_REACH)
}

/// A grazing contact halves its distance each step, and the slop is over 2^-19 of the distance.
const MAX_STEPS: usize = 24;

/// Conservative advancement (Mirtich, 1996). Distance is convex in time, so a Newton step toward
/// contact never passes it, and reaches a face in one.
#[inline(always)]
fn sweep_rounded<L: Lanes>(
    (start, axis, radius): (Vec3, Option<Wide3<L>>, f32),
    motion: &Motion,
    triangle: &WideTriangle<L>,
    mut active: L::Mask,
) -> Blocked<L> {
    let (local, zero, delta) =
        (triangle.relative_to(Wide3::splat(start)), L::zero(), Wide3::splat(motion.delta));
    let span = axis.unwrap_or(Wide3::all(zero));
    let slop = slop(L::splat(start.max_abs()), local.max_abs() + span.max_abs() + L::splat(radius));
    let (radius, facet) = (L::splat(radius).max(slop + slop), Facet::new(&local));
    let mut blocked = Blocked { lanes: !L::everywhere(), time: zero, normal: delta };
    let mut time = zero;
    for step in 0..MAX_STEPS {
        let offset = facet.offset(delta * time, axis);
        let distance = offset.length();
        let (mut normal, mut gap) = (offset * distance.inverse(), distance - radius);
        if step == 0 {
            let pierced = active & distance.le(slop);
            if !pierced.none() {
                let (out, further) = facet.way_out(span);
                (normal, gap) = (
                    Wide3::select(pierced, out, normal),
                    L::select(pierced, -radius - further, gap),
                );
            }
            let inside = active & gap.lt(slop.scale(-motion.inside_slops));
            blocked = Blocked { lanes: inside, time: L::select(inside, gap, zero), normal };
            active = active & !inside;
        }
        let closing = -normal.dot(delta);
        active = active & closing.gt(zero);
        blocked.normal = Wide3::select(active, normal, blocked.normal);
        blocked.lanes = blocked.lanes | active & gap.le(-slop);
        active = active & gap.gt(-slop);

        let inverse = closing.inverse();
        blocked.time = L::select(active & gap.gt(zero), time + gap * inverse, blocked.time);
        // Aiming a little past the slop gets there in finitely many steps.
        time = L::select(active, time + (gap + slop.scale(1.25)) * inverse, time);
        active = active & time.le(L::splat(1.0)) & blocked.time.le(L::splat(motion.latest));
        if active.none() {
            break;
        }
    }
    Blocked { lanes: blocked.lanes | active, ..blocked }
}

/// Clips the motion against the box's and the triangle's shadows on every separating axis.
#[inline(always)]
fn sweep_box<L: Lanes>(
    aabb: &Aabb,
    motion: &Motion,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let (half, zero, delta) =
        (Wide3::splat(aabb.half_extents()), L::zero(), Wide3::splat(motion.delta));
    let local = triangle.relative_to(Wide3::splat(aabb.min)).relative_to(half);
    let slop = slop(L::splat(aabb.min.max_abs()), local.max_abs() + half.max_element());
    let half = half.max(Wide3::all(slop + slop));

    let (mut deep, mut touch) = (Interval { enter: zero, exit: L::splat(1.0) }, zero);
    let (mut depth, mut entry_normal, mut way_out) = (L::splat(f32::INFINITY), delta, delta);
    for index in 0..AXES {
        let Shadow { axis, low, high, reach } = Shadow::new(index, half, &local);
        let overlap = (-low).min(high);
        let outward = Wide3::select((-low).lt(high), -axis, axis);
        // Only toward a side that the centre is on: past a floor's far edge is no way out.
        let shorter = overlap.lt(depth) & overlap.le(reach + slop);
        (way_out, depth) =
            (Wide3::select(shorter, outward, way_out), L::select(shorter, overlap, depth));

        let inverse = axis.dot(delta).inverse();
        let slab = Interval::slab(low + slop, high - slop, inverse);
        entry_normal = Wide3::select(slab.enter.gt(deep.enter), outward, entry_normal);
        (deep, touch) = (slab.within(deep), Interval::slab(low, high, inverse).enter.max(touch));
        let reachable = deep.enter.le(deep.exit) & touch.le(L::splat(motion.latest));
        if (live & (reachable | depth.gt(slop.scale(motion.inside_slops)))).none() {
            return Blocked { lanes: !L::everywhere(), time: zero, normal: delta };
        }
    }
    let depth = depth.min(half.sum());
    let (inside, from_outside) = (depth.gt(slop.scale(motion.inside_slops)), deep.enter.gt(zero));
    let normal = Wide3::select(from_outside, entry_normal, way_out);
    let entering =
        deep.enter.le(deep.exit) & touch.le(L::splat(motion.latest)) & normal.dot(delta).lt(zero);
    Blocked {
        lanes: live & (inside | entering),
        time: L::select(inside, -depth, touch),
        normal: Wide3::select(inside, way_out, normal),
    }
}

impl Sweep for Sphere {
    #[inline(always)]
    fn sweep<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded((self.center, None, self.radius), motion, triangle, live)
    }

    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.center + offset, self.radius)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self::new(self.center, self.radius + skin)
    }

    fn thickness(&self) -> f32 {
        self.radius
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        self.center + direction * self.radius
    }
}

impl Sweep for Capsule {
    #[inline(always)]
    fn sweep<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded(
            (self.a, Some(Wide3::splat(self.b - self.a)), self.radius),
            motion,
            triangle,
            live,
        )
    }

    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.a + offset, self.b + offset, self.radius)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self { radius: self.radius + skin, ..*self }
    }

    fn thickness(&self) -> f32 {
        self.radius
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        (if (self.b - self.a).dot(direction) > 0.0 { self.b } else { self.a })
            + direction * self.radius
    }
}

impl Sweep for Aabb {
    #[inline(always)]
    fn sweep<L: Lanes>(
        &self,
        motion: &Motion,
        triangle: &WideTriangle<L>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_box(self, motion, triangle, live)
    }

    fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.min + offset, self.max + offset)
    }

    fn inflated(&self, skin: f32) -> Self {
        Self::new(self.min - Vec3::splat(skin), self.max + Vec3::splat(skin))
    }

    fn thickness(&self) -> f32 {
        Wide3::<f32>::splat(self.half_extents()).min_element()
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        let end = |along: f32, min: f32, max: f32| if along > 0.0 { max } else { min };
        let (min, max) = (self.min, self.max);
        Vec3::new(
            end(direction.x, min.x, max.x),
            end(direction.y, min.y, max.y),
            end(direction.z, min.z, max.z),
        )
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
                let (motion, triangle) = (Motion::new(motion.into()), triangle.wide::<f32>());
                let live = !self.is_empty() && triangle.is_valid() && motion.delta.is_finite();
                let blocked = Sweep::sweep::<f32>(self, &motion, &triangle, live);
                blocked.lanes.then(|| Impact::new(blocked.time, blocked.normal.into()))
            }
        }
    )*};
}

movers!(Sphere, Aabb, Capsule);
