//! What a solver needs from a manifold: points that span the patch, and ids that last.

use widehit::traits::Collides;
use widehit::{Aabb, Affine, Capsule, Manifold, Obb, Sphere, Triangle, Vec3};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, linear};
use crate::support::vector::{V, v};

/// A turn about y.
fn yaw(rng: &mut Rng) -> [f32; 4] {
    [0.0, if rng.one_in(4) { 0.0 } else { rng.range(-1.0, 1.0) }, 0.0, 1.0]
}

/// The height of `point` to the left of an edge, seen along y.
fn left_of([from, to]: [V; 2], point: V) -> f64 {
    (to - from).cross(point - from).0[1]
}

fn edges(polygon: &[V]) -> impl Iterator<Item = [V; 2]> {
    (0..polygon.len()).map(|index| [polygon[index], polygon[(index + 1) % polygon.len()]])
}

fn area(polygon: &[V]) -> f64 {
    edges(polygon).map(|edge| left_of(edge, polygon[0])).sum::<f64>() / 2.0
}

/// The corners of a convex outline in order, flattened along y.
fn outline(corners: impl IntoIterator<Item = Vec3>) -> Vec<V> {
    let mut corners = Vec::from_iter(corners.into_iter().map(|at| v(Vec3 { y: 0.0, ..at })));
    let middle =
        corners.iter().fold(V([0.0; 3]), |sum, &at| sum + at) * (1.0 / corners.len() as f64);
    let angle = |at: &V| (at.0[0] - middle.0[0]).atan2(at.0[2] - middle.0[2]);
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners.dedup();
    corners
}

/// Sutherland and Hodgman's clip.
fn common(mut polygon: Vec<V>, window: &[V]) -> Vec<V> {
    for border in edges(window) {
        let mut kept = Vec::new();
        for [from, to] in edges(&polygon) {
            let (start, end) = (left_of(border, from), left_of(border, to));
            kept.extend((start >= 0.0).then_some(from));
            kept.extend((start * end < 0.0).then(|| from + (to - from) * (start / (start - end))));
        }
        polygon = kept;
    }
    polygon
}

fn positions(patch: &Manifold) -> impl Iterator<Item = Vec3> {
    patch.points().iter().map(|point| point.position)
}

/// Four corners of a regular octagon span 71% of it, and no patch here has more sides.
#[test]
fn points_span_the_common_part_of_two_faces() {
    let mut rng = Rng(138);
    for _ in 0..rounds(2_000) {
        let (half, offset) = (rng.vector(0.3, 1.0), rng.vector(-0.7, 0.7));
        let height = half.y + rng.pick(&[0.0, -0.001, 0.005]);
        let top = Obb::from_quat(Vec3 { y: height, ..offset }, half, yaw(&mut rng));
        let base = Obb::from_quat([0.0, -1.0, 0.0], [0.8, 1.0, 0.6], yaw(&mut rng));
        let tile = Triangle::from([(); 3].map(|()| Vec3 { y: 0.0, ..rng.vector(-2.0, 2.0) }));
        let patches = [
            (base.manifold(&top, 0.01), outline(base.corners())),
            (top.manifold(&base, 0.01), outline(base.corners())),
            (tile.manifold(&top, 0.01), outline(tile.corners())),
        ];
        for (patch, below) in patches {
            let whole = common(outline(top.corners()), &below);
            if whole.len() > 2 && area(&whole) > 0.02 {
                let patch = patch.unwrap();
                let part = area(&outline(positions(&patch))) / area(&whole);
                // Corners that nearly coincide count as one.
                let least = if whole.len() <= 4 { 1.0 - 0.005 / area(&whole) } else { 0.5 };
                assert!((least..1.001).contains(&part), "{part} of {whole:?}: {patch:?}");
            }
        }
    }
}

#[test]
fn a_lying_capsule_rests_on_both_ends_of_what_is_under_it() {
    let mut rng = Rng(139);
    let base = Aabb::new([-1.0, -1.0, -0.5], [1.0, 0.0, 0.5]);
    let tile = Triangle::new([-2.0, 0.0, -1.0], [0.0, 0.0, 1.0], [2.0, 0.0, -1.0]);
    let log = Capsule::new([-1.0, -0.5, 0.0], [1.0, -0.5, 0.0], 0.5);
    for _ in 0..rounds(500) {
        let [from, to] = [rng.range(-2.0, -0.1), rng.range(0.1, 2.0)];
        let [left, right] = [(); 2].map(|()| 0.25 + rng.range(-1.0, 1.0) * rng.power(-24, -8));
        let capsule = Capsule::new([from, left, 0.0], [to, right, 0.0], 0.25);
        let patches = [
            base.manifold(&capsule, 0.01),
            Obb::from(base).manifold(&capsule, 0.01),
            tile.manifold(&capsule, 0.01),
            log.manifold(&capsule, 0.01),
            capsule.manifold(&base, 0.01),
        ];
        for patch in patches.map(Option::unwrap) {
            for end in [from.max(-1.0), to.min(1.0)] {
                assert!(
                    positions(&patch).any(|at| (at.x - end).abs() < 0.02),
                    "{capsule:?} {patch:?}"
                );
            }
        }
    }
}

/// Shakes `top` on `base`, in a frame that is turned, and expects each id to stay at its place.
fn ids_last<A: Sample + Collides<B> + Moves, B: Sample + Moves>(base: A, top: B, count: usize) {
    let mut rng = Rng(140);
    for _ in 0..rounds(100) {
        let map =
            Affine::from_scale_rotation_translation([1.0; 3], rng.quat(), rng.vector(-9.0, 9.0));
        let mut shaken = || {
            let shake = rng.power(-24, -11);
            let [x, y, z] = rng.vector(-shake, shake).to_array();
            let nudge = Affine::from_scale_rotation_translation(
                [1.0; 3],
                [x, y, z, 1.0],
                rng.vector(-shake, shake),
            );
            base.moved(map).manifold(&top.moved(map * nudge), 0.02).unwrap()
        };
        let (before, after) = (shaken(), shaken());
        for point in before.points() {
            let same = after.points().iter().find(|other| other.id == point.id);
            let is_near = same.is_some_and(|same| (same.position - point.position).length() < 0.02);
            assert!(
                is_near && before.points().len() == count,
                "{:?}: {before:?} {after:?}",
                top.body()
            );
        }
    }
}

/// A rigid move that leaves a shape's size alone, which `transform` does not promise.
trait Moves {
    fn moved(&self, map: Affine) -> Self;
}

impl Moves for Obb {
    fn moved(&self, map: Affine) -> Self {
        let axes = self.axes.map(|axis| linear(map, axis));
        Self { center: self.center.transform(map), axes, ..*self }
    }
}

impl Moves for Capsule {
    fn moved(&self, map: Affine) -> Self {
        Self::new(self.a.transform(map), self.b.transform(map), self.radius)
    }
}

impl Moves for Triangle {
    fn moved(&self, map: Affine) -> Self {
        self.transform(map)
    }
}

#[test]
fn ids_last_while_the_same_features_touch() {
    let base = Obb::from(Aabb::new([-1.0, -1.0, -1.0], [1.0, 0.0, 1.0]));
    let tile = Triangle::new([-4.0, 0.0, -1.0], [0.0, 0.0, 4.0], [4.0, 0.0, -1.0]);
    let chest = |z: f32| Obb::from_quat([0.0, 0.3, z], [0.3; 3], [0.0, 0.1, 0.0, 1.0]);
    let log = |z: f32| Capsule::new([0.1, 0.3, z - 0.5], [0.0, 0.3, z + 0.5], 0.3);
    for z in [0.0, -1.0] {
        ids_last(base, chest(z), 4);
        ids_last(tile, chest(z), 4);
        ids_last(base, log(z), 2);
        ids_last(tile, log(z), 2);
    }
    ids_last(log(0.0), Capsule::new([0.08, 0.9, -0.3], [0.03, 0.9, 0.2], 0.3), 2);
}

#[test]
fn a_margin_admits_what_is_within_it() {
    let (floor, ball) = (Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]), Sphere::new([0.0, 1.5, 0.0], 1.0));
    let found = [0.5, 0.49, -1.0, f32::NAN, f32::INFINITY]
        .map(|margin| floor.manifold(&ball, margin).is_some());
    assert_eq!(found, [true, false, false, false, true]);
    let resting = ball.shifted(Vec3::Y * -0.5);
    assert!([0.0, -1.0, f32::NAN].iter().all(|&margin| floor.manifold(&resting, margin).is_some()));
}

#[test]
fn an_endless_box_is_a_floor() {
    fn check<S: Sample + Collides<Aabb>>(shape: S, count: usize)
    where
        Aabb: Collides<S>,
    {
        let floor = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]);
        for height in [-0.25, 0.0, 2.0] {
            let shape = shape.shifted(Vec3::new(70.0, height, -3.0));
            let (gap, patch) =
                (floor.separation(&shape).unwrap(), floor.manifold(&shape, 2.5).unwrap());
            assert!((gap.distance - height).abs() < 1e-4 && gap.normal.y > 0.9999, "{gap:?}");
            assert!(gap.point_a.y.abs() < 1e-4 && patch.points().len() == count, "{patch:?}");
            let hit = shape.sweep_against([1.0, -4.0, 0.0], &floor).unwrap();
            assert!((hit.time - height.max(0.0) / 4.0).abs() < 1e-4, "{hit:?}");
        }
    }
    check(Sphere::new(Vec3::Y, 1.0), 1);
    check(Capsule::new(Vec3::Y, [1.0; 3], 1.0), 2);
    check(Aabb::new([0.0; 3], [1.0; 3]), 4);
    check(Obb::from_quat(Vec3::Y, [1.0; 3], [0.0, 0.6, 0.0, 0.8]), 4);
    check(Triangle::new(Vec3::ZERO, Vec3::X, Vec3::Z), 3);
}

#[test]
fn a_swapped_manifold_lies_on_the_other_shape() {
    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let log = Capsule::new([0.0, 0.25, 0.0], [2.0, 0.25, 0.0], 0.5);
    let patch = floor.manifold(&log, 0.0).unwrap();
    let swapped = patch.swapped();
    assert_eq!((swapped.normal, swapped.points().len()), (-Vec3::Y, 2));
    for (old, new) in patch.points().iter().zip(swapped.points()) {
        assert_eq!((old.position.y, new.position.y), (0.0, -0.25));
        assert_eq!((old.position.x, old.distance, old.id), (new.position.x, new.distance, new.id));
    }
}
