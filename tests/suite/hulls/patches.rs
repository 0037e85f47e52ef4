//! What a solver needs from a hull's manifold: points that span the patch, and ids that last.

use widehit::{Aabb, Affine, BakedHull, Capsule, Manifold, Obb, Triangle, Vec3};

use crate::support::hulls::{MODELS, Rock};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::linear;
use crate::support::vector::{UNIT, v};

/// How far a patch reaches along a direction.
fn reach(patch: &Manifold, direction: Vec3) -> f32 {
    patch.points().iter().map(|point| point.position.dot(direction)).fold(f32::MIN, f32::max)
}

/// Twice the area of the largest quadrilateral with these corners, seen along y.
fn area(patch: &Manifold) -> f64 {
    let at = |index: usize| v(patch.points()[index % patch.points().len()].position);
    let across = |[a, b, c, d]: [usize; 4]| (at(a) - at(b)).cross(at(c) - at(d)).dot(UNIT[1]).abs();
    [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]].map(across).into_iter().fold(0.0, f64::max)
}

/// A cube whose faces are not quite flat rests like a box, and so does its mirror image. Its deepest point
/// can be in the middle, and leave only three for the rim.
#[test]
fn a_cube_spans_as_much_as_a_box() {
    let mut rng = Rng(178);
    for _ in 0..rounds(600) {
        let [first, second] =
            [(); 2].map(|()| [0.0, rng.pick(&[0.0, 1.0, 1.0]) * rng.range(-1.0, 1.0), 0.0, 1.0]);
        let (half, offset) = (rng.vector(0.3, 1.0), rng.vector(-0.7, 0.7));
        let mut top = Obb::from_quat(
            Vec3 { y: half.y + rng.pick(&[0.0, -0.001, 0.005]), ..offset },
            half,
            first,
        );
        let base = Obb::from_quat([0.0, -1.0, 0.0], [0.8, 1.0, 0.6], second);
        top.axes[0] = top.axes[0] * rng.pick(&[-1.0, 1.0]);
        let Some(expected) = base.manifold(&top, 0.01).filter(|patch| area(patch) > 0.1) else {
            continue;
        };
        let rocks = [base, top].map(|frame| Rock { model: &MODELS[rng.below(3)], frame });
        let baked = rocks.map(|rock| rock.bake());
        let [below, above] = [0, 1].map(|index| rocks[index].place(&baked[index]));
        for patch in
            [below.manifold(&above, 0.01), base.manifold(&above, 0.01), top.manifold(&below, 0.01)]
        {
            assert!(
                area(&patch.unwrap()) > 0.4 * area(&expected),
                "{patch:?} {expected:?} {rocks:?}"
            );
        }
    }
}

#[test]
fn a_barrel_stands_on_its_rim_and_lies_on_its_side() {
    let floor = Triangle::new([-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]);
    for sides in [4, 16, 128] {
        let baked = BakedHull::cylinder(1.0, 4.0, sides).unwrap();
        let standing = floor
            .manifold(&baked.hull().placed([0.0, 2.0, 0.0], [0.0, 0.3, 0.0, 1.0], 1.0), 0.01)
            .unwrap();
        assert!(area(&standing) > 3.4, "{standing:?}");
        let lying =
            floor.manifold(&baked.hull().placed(Vec3::Y, [1.0, 0.0, 0.0, 1.0], 1.0), 0.01).unwrap();
        assert!(reach(&lying, Vec3::Z) > 1.999 && reach(&lying, -Vec3::Z) > 1.999, "{lying:?}");
    }
}

#[test]
fn ids_last_while_the_same_features_touch() {
    let mut rng = Rng(179);
    let slab = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0, 0.0, 1.0]).corners()).unwrap();
    let chest = BakedHull::from_points(
        &Obb::from_quat([0.0, 0.3, 0.0], [0.3, 0.3, 0.2], [0.0, 0.1, 0.0, 1.0]).corners(),
    )
    .unwrap();
    for _ in 0..rounds(300) {
        let pose =
            |rotation, offset| Affine::from_scale_rotation_translation([1.0; 3], rotation, offset);
        let (map, z) = (pose(rng.quat(), rng.vector(-9.0, 9.0)), rng.pick(&[0.0, -1.0]));
        let axes = |map: Affine| [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| linear(map, axis));
        let base = slab.hull().placed_along(Vec3::ZERO.transform(map), axes(map), 1.0);
        let mut shaken = || {
            let shake = rng.power(-24, -11);
            let Vec3 { x, y, z: w } = rng.vector(-shake, shake);
            let map = map * pose([x, y, w, 1.0], rng.vector(-shake, shake) + Vec3::Z * z);
            let top = chest.hull().placed_along(Vec3::ZERO.transform(map), axes(map), 1.0);
            let ends =
                [[0.1, 0.3, -0.5], [0.0, 0.3, 0.5]].map(|end| Vec3::from(end).transform(map));
            [base.manifold(&top, 0.02), base.manifold(&Capsule::new(ends[0], ends[1], 0.3), 0.02)]
                .map(Option::unwrap)
        };
        for ((before, after), count) in shaken().into_iter().zip(shaken()).zip([4, 2]) {
            for point in before.points() {
                let same = after.points().iter().find(|other| other.id == point.id);
                let is_near =
                    same.is_some_and(|same| (same.position - point.position).length() < 0.02);
                assert!(is_near && before.points().len() == count, "{before:?} {after:?}");
            }
        }
    }
}

/// Whether the patch surrounds a point, as seen along y.
fn surrounds(patch: &Manifold, point: Vec3) -> bool {
    let beyond = |direction: Vec3| reach(patch, direction) > point.dot(direction);
    (0..64_u8)
        .map(|step| (f32::from(step) * 0.1).sin_cos())
        .all(|(x, z)| beyond(Vec3::new(x, 0.0, z)))
}

#[test]
fn faces_of_many_corners_and_noisy_lids_bear_weight_everywhere() {
    let (mut rng, floor) = (Rng(187), Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]));
    for _ in 0..rounds(60) {
        // A slice of a cake has one corner that matters, and a whole cake has none.
        let (sides, angle, noise) =
            rng.pick(&[(32, 1.0, 0.0), (100, 1.0, 0.0), (64, 6.2, 0.0), (32, 6.1, 1e-4)]);
        let turn = rng.range(0.0, 6.0);
        let rim = (0..sides)
            .map(|side: u8| (turn + angle * f32::from(side) / f32::from(sides - 1)).sin_cos());
        let outline =
            rim.chain([(0.0, 0.0)]).flat_map(|(x, z)| [0.0, 0.3].map(|y| Vec3::new(x, y, z)));
        let points: Vec<Vec3> =
            outline.map(|point| point + Vec3::Y * rng.range(-noise, noise)).collect();
        let baked = BakedHull::from_points(&points).unwrap();
        let (cake, center) = (baked.hull(), baked.hull().center_of_mass().unwrap());
        assert!(surrounds(&floor.manifold(&cake, 0.01).unwrap(), center), "{sides} {turn}");

        let toward = Vec3 { y: center.y, ..rng.pick(&points) } - center;
        let spot = Vec3 { y: 0.302, ..center + toward * rng.pick(&[0.0, 0.5, 0.97]) };
        let patch = cake.manifold(&Aabb::from_center_size(spot, [0.004; 3]), 0.001).unwrap();
        assert!(area(&patch) > 1.5e-5, "{sides} {turn} {spot:?} {patch:?}");
    }
}
