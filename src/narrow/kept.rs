//! A manifold that is carried along with its shapes, for as long as they hardly move against each other.
//!
//! The larger shape is the *base*, and holds the normal. The smaller is the *mover*. If no point of the mover has gone
//! farther than some *drift* in the base's frame, then the true distance has changed by no more than that, and nor has
//! the distance of any kept point. So twice the drift bounds the error, and the test needs no look at the shapes.

use core::hint::select_unpredictable;

use super::convex::Convex;
use super::piece::Piece;
use crate::contact::{Manifold, ManifoldPoint};
use crate::hull::AnyConvex;
use crate::kernel::Carried;
use crate::lanes::{Lanes, Narrow, Wide3, inlined};
use crate::math::Vec3;
use crate::shape::{Layout, Obb, WideObb, with_primitive};

/// A [`Manifold`] that you keep from an earlier frame, and [refresh](Self::refreshed) while its shapes are at rest.
///
/// Between boxes or hulls, that takes less than a tenth of the time of a call for a new one.
///
/// ```
/// use widehit::{Aabb, KeptManifold, Obb};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let chest = |y: f32| Obb::from_quat([0.0, y, 0.0], [0.5; 3], [0.0, 0.6, 0.0, 0.8]);
/// let kept = KeptManifold::new(&floor, &chest(0.5), &floor.manifold(&chest(0.5), 0.02).unwrap());
///
/// let settled = kept.refreshed(&floor, &chest(0.499), 0.005).unwrap();
/// assert!((settled.distance() + 0.001).abs() < 1e-6);
/// assert!(kept.refreshed(&floor, &chest(0.6), 0.005).is_none()); // Ask for a new one.
/// ```
#[derive(Clone, Copy, Debug)]
pub struct KeptManifold {
    /// The pose of the mover's carriage in the frame of the base's, when the manifold was kept. A carriage is a box
    /// that holds a shape and moves with it.
    pose: Pose,
    /// The half extents of the first shape's carriage and of the second's.
    sizes: [Wide3<f32>; 2],
    is_mover_first: bool,
    /// From the first shape toward the second, in the base's frame.
    normal: Wide3<f32>,
    /// A column each for x, y and z of the points in the first shape's frame, x, y and z of those on the mover in the
    /// mover's frame, and the distances.
    columns: [[f32; 4]; 7],
    ids: [u32; 4],
    len: u8,
}

impl KeptManifold {
    /// Keeps the `manifold` that `a` and `b` have where they are now.
    #[inline]
    pub fn new(a: &impl Convex, b: &impl Convex, manifold: &Manifold) -> Self {
        Self::between([&carriage(&*a.own_shape()), &carriage(&*b.own_shape())], manifold)
    }

    /// The manifold of the same two shapes where they are now; `None` if you must ask for a new one.
    ///
    /// Its distance is within `tolerance` of the true one, and so is the shapes' gap along its normal. Each point is
    /// within that of both shapes, and keeps its id. All that is beside the rounding of their coordinates.
    ///
    /// It gives one until either has moved or turned against the other by about half the tolerance since it was kept,
    /// however far they have gone together. It never gives one for a triangle, a level, a whole compound or an endless
    /// box.
    #[inline]
    pub fn refreshed(&self, a: &impl Convex, b: &impl Convex, tolerance: f32) -> Option<Manifold> {
        self.carried([&carriage(&*a.own_shape()), &carriage(&*b.own_shape())], tolerance)
    }

    #[cfg_attr(not(precompile), inline)]
    fn between([a, b]: [&WideObb<f32>; 2], manifold: &Manifold) -> Self {
        let is_mover_first = a.half_extents.length_squared() < b.half_extents.length_squared();
        let (base, mover) = if is_mover_first { (b, a) } else { (a, b) };
        let (normal, mut columns, mut ids) = (manifold.normal.wide::<f32>(), [[0.0; 4]; 7], [0; 4]);
        // Unused slots get an infinite distance, so that they are never the deepest.
        columns[6] = [f32::INFINITY; 4];
        for (slot, point) in (0..4).zip(manifold.points()) {
            let on_a = a.local(point.position.wide());
            let on_b = b.local(point.position.wide()) + (normal * point.distance).along(&b.axes);
            let mut column = |column: usize, value: f32| columns[column % 7][slot] = value;
            on_a.write(&mut column, 0);
            if is_mover_first { on_a } else { on_b }.write(&mut column, 3);
            column(6, point.distance);
            ids[slot] = point.id;
        }
        Self {
            pose: pose_in(base, mover),
            sizes: [a.half_extents, b.half_extents],
            is_mover_first,
            normal: normal.along(&base.axes),
            columns,
            ids,
            len: manifold.points().len() as u8,
        }
    }

    // Inlined, because a call would copy both carriages, and the loads from those copies would stall.
    #[cfg_attr(not(precompile), inline(always))]
    fn carried(&self, [a, b]: [&WideObb<f32>; 2], tolerance: f32) -> Option<Manifold> {
        // Each arm reads the carriages itself. Choosing references to the base and the mover would put both in memory.
        let (now, normal) = match self.is_mover_first {
            true => (pose_in(b, a), self.normal.combine(&b.axes)),
            false => (pose_in(a, b), self.normal.combine(&a.axes)),
        };
        let outward = if self.is_mover_first { -self.normal } else { self.normal };
        let (mut squares, mut rises) = ([0.0; 4], [0.0; 4]);
        for start in (0..4).step_by(Narrow::WIDTH) {
            let change = vectors(&now, start) - vectors(&self.pose, start);
            change.length_squared().store(&mut squares, start);
            change.dot(Wide3::splat(outward.into())).store(&mut rises, start);
        }
        let mover_size = self.sizes[usize::from(!self.is_mover_first)];
        let growth =
            (a.half_extents - self.sizes[0]).abs() + (b.half_extents - self.sizes[1]).abs();
        // The squared entries of the difference of two rotations sum to twice the square of the farthest that a unit
        // vector moves.
        let chords = squares[0] + squares[1] + squares[2];
        let swing = Lanes::sqrt(0.5 * mover_size.length_squared() * chords);
        let drift = Lanes::sqrt(squares[3]) + growth.sum() + swing;
        if !((drift + drift).le(tolerance) & a.has_size() & b.has_size()) {
            return None;
        }

        let (tilt, lift) = (Vec3::new(rises[0], rises[1], rises[2]), rises[3]);
        let (first, mut found) = (Obb::from_wide(*a).wide::<Narrow>(), [[0.0; 4]; 4]);
        for start in (0..4).step_by(Narrow::WIDTH) {
            let column = inlined!(|column: usize| Narrow::load(&self.columns[column % 7], start));
            let Wide3 { x, y, z } = first.center + Wide3::read(&column, 0).combine(&first.axes);
            let rise = Narrow::splat(lift) + Wide3::read(&column, 3).dot(Wide3::splat(tilt));
            for (values, column) in [x, y, z, column(6) + rise].into_iter().zip(&mut found) {
                values.store(column, start);
            }
        }
        let [xs, ys, zs, distances] = &found;
        let point = inlined!(|slot: usize| ManifoldPoint {
            position: Vec3::new(xs[slot % 4], ys[slot % 4], zs[slot % 4]),
            distance: distances[slot % 4],
            id: self.ids[slot % 4],
        });
        let deeper =
            |a: usize, b: usize| select_unpredictable(distances[b % 4] < distances[a % 4], b, a);
        let deepest = deeper(deeper(0, 1), deeper(2, 3));
        let later = inlined!(|slot: usize| point(select_unpredictable(slot == deepest, 0, slot)));
        let points = [point(deepest), later(1), later(2), later(3)];
        Manifold::from_first(normal.into(), points, self.len.into())
    }
}

/// The columns x, y and z of four vectors: a box's three axes, and its centre.
type Pose = [[f32; 4]; 3];

#[inline(always)]
fn vectors(pose: &Pose, start: usize) -> Wide3<Narrow> {
    Wide3::read(&inlined!(|column: usize| Narrow::load(&pose[column % 3], start)), 0)
}

#[inline(always)]
fn pose_in(base: &WideObb<f32>, mover: &WideObb<f32>) -> Pose {
    let ([u, v, w], c) = (mover.axes, mover.center - base.center);
    let mut pose = [[u.x, v.x, w.x, c.x], [u.y, v.y, w.y, c.y], [u.z, v.z, w.z, c.z]];
    let axes = Obb::from_wide(*base).wide::<Narrow>().axes;
    for start in (0..4).step_by(Narrow::WIDTH) {
        let seen = vectors(&pose, start).along(&axes);
        seen.write(
            &mut |column: usize, values: Narrow| values.store(&mut pose[column % 3], start),
            0,
        );
    }
    pose
}

#[inline(always)]
fn carriage<P: Piece>(shape: &P) -> WideObb<f32> {
    let found = match shape.convex() {
        Some(AnyConvex::Primitive(primitive)) => {
            with_primitive!(P::KINDS, &primitive, volume => Some(volume.carriage()), _ => None)
        }
        Some(AnyConvex::Hull(hull)) => Some(hull.carriage()),
        None => None,
    };
    found.unwrap_or(Obb::EMPTY.wide())
}
