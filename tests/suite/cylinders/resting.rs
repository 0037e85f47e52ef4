//! A cylinder that lies or stands on something has the points that hold it steady, under ids that stay.

use widehit::{Aabb, AnyShape, BakedHull, Cylinder, Manifold, Obb, Triangle, Vec3};

use crate::support::cylinders::compose;
use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::contacts;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const MARGIN: f32 = 0.02;

/// Gives the manifold of a cylinder with ground whose top is at y = 0.
type Ground<'a> = &'a dyn Fn(&Cylinder) -> Manifold;

fn each_ground(check: impl Fn(&str, Ground)) {
    let slab = Aabb::new([-6.0, -2.0, -6.0], [6.0, 0.0, 6.0]);
    let block = BakedHull::from_points(&slab.corners()).unwrap();
    let shapes: [(&str, AnyShape); 5] = [
        ("an AABB", slab.into()),
        ("an OBB", Obb::from_quat(-Vec3::Y, [6.0, 1.0, 6.0], [0.0, 0.3, 0.0, 1.0]).into()),
        ("a hull", block.hull().into()),
        ("a rounded hull", block.hull().rounded(0.5).placed(Vec3::Y * -0.5, UPRIGHT, 1.0).into()),
        ("a cylinder", Cylinder::new(-Vec3::Y, Vec3::Y, 1.0, 6.0).into()),
    ];
    for (name, shape) in shapes {
        check(name, &|drum| shape.manifold(drum, MARGIN).unwrap());
        check(name, &|drum| drum.manifold(&shape, MARGIN).unwrap().swapped());
    }
    let triangle = Triangle::new([-12.0, 0.0, -7.0], [0.0, 0.0, 14.0], [12.0, 0.0, -7.0]);
    check("a triangle", &|drum| triangle.manifold(drum, MARGIN).unwrap());
    for baked in tiled_floors().map(|floor| bake(&floor)) {
        check("tiles", &|drum| {
            let found = contacts(&[baked.bsp()], &(*drum).into(), MARGIN, true);
            assert_eq!(found.len(), 1, "{found:?} {drum:?}");
            found[0]
        });
    }
}

fn ids(patch: &Manifold) -> Vec<u32> {
    let mut ids = Vec::from_iter(patch.points().iter().map(|point| point.id));
    ids.sort_unstable();
    ids
}

/// A barrel, a coin or a rod, as its half height and radius.
fn sizes(rng: &mut Rng) -> [f32; 2] {
    rng.pick(&[[0.5, 0.5], [0.5, 0.5], [0.05, 0.8], [1.0, 0.05]]).map(|it| it * rng.range(0.7, 1.0))
}

/// A turn and a shift as small as a solver leaves, or none.
fn shake(rng: &mut Rng) -> ([f32; 4], Vec3) {
    let size = rng.pick(&[0.0, 1e-7, 1e-5, 2e-4]);
    let Vec3 { x, y, z } = rng.vector(-size, size);
    ([x, y, z, 1.0], rng.vector(-size, size))
}

/// Whether the points surround `center` from above, with at least this room to each side of their polygon.
fn surrounds(patch: &Manifold, center: Vec3, room: f32) -> bool {
    (0..64_u8).map(|step| (f32::from(step) * std::f32::consts::TAU / 64.0).sin_cos()).all(
        |(x, z)| {
            patch.points().iter().any(|it| (it.position - center).dot(Vec3::new(x, 0.0, z)) >= room)
        },
    )
}

#[test]
fn lying_it_keeps_a_point_at_each_end_while_it_rests_and_rolls() {
    each_ground(|name, ground| {
        let mut rng = Rng(3450);
        for _ in 0..rounds(8) {
            let ([half_height, radius], sunk) = (sizes(&mut rng), rng.pick(&[-0.005, 0.0, 0.002]));
            let heading = [0.0, rng.range(-1.0, 1.0) * rng.pick(&[0.0, 1.0]), 0.0, 1.0];
            let (lying, stride) = (compose(heading, [1.0, 0.0, 0.0, 1.0]), rng.pick(&[0.0, 0.125]));
            let (ahead, mut first) = (Obb::from_quat(Vec3::ZERO, [1.0; 3], heading).axes[0], None);
            for frame in -12..12_i8 {
                let ((tilt, shift), way) = (shake(&mut rng), f32::from(frame) * stride);
                let (sin, cos) = (way / radius / 2.0).sin_cos();
                let turn = compose(tilt, compose(lying, [0.0, sin, 0.0, cos]));
                let center = ahead * way + Vec3::Y * (radius - sunk) + shift;
                let drum = Cylinder::from_quat(center, half_height, radius, turn);
                let patch = ground(&drum);
                let case = (name, frame, drum, patch);
                let [a, b] = patch.points() else { panic!("not two points: {case:?}") };
                // The ids of the ends, in the order of the axis.
                let mut ends = [a, b].map(|it| ((it.position - center).dot(drum.axis), it.id));
                ends.sort_by(|a, b| a.0.total_cmp(&b.0));
                assert!(ends[1].0 - ends[0].0 > 2.0 * half_height - 1e-3, "{case:?}");
                assert!(patch.normal.y > 0.9999, "{case:?}");
                let ends = ends.map(|end| end.1);
                assert_eq!(*first.get_or_insert(ends), ends, "{case:?}");
            }
        }
    });
}

#[test]
fn standing_it_keeps_points_all_round_while_it_rests_and_spins() {
    each_ground(|name, ground| {
        let mut rng = Rng(3451);
        for _ in 0..rounds(8) {
            let ([half_height, radius], sunk) = (sizes(&mut rng), rng.pick(&[-0.005, 0.0, 0.002]));
            let place =
                Vec3 { y: half_height - sunk, ..rng.vector(-2.0, 2.0) * rng.pick(&[0.0, 1.0]) };
            let (cap, mut first) = (rng.pick(&[UPRIGHT, [1.0, 0.0, 0.0, 0.0]]), None);
            // A lean that spins with it takes the lowest point all round the rim.
            let (lean, spin) = (rng.pick(&[0.0, 1e-3]), rng.pick(&[0.0, 0.15]));
            for frame in 0..24_u8 {
                let ((tilt, shift), (sin, cos)) =
                    (shake(&mut rng), (f32::from(frame) * spin).sin_cos());
                let turn = compose(compose([0.0, sin, 0.0, cos], [lean, 0.0, 0.0, 1.0]), cap);
                let drum =
                    Cylinder::from_quat(place + shift, half_height, radius, compose(tilt, turn));
                let patch = ground(&drum);
                let case = (name, frame, drum, patch);
                // Three points that are evenly spread leave half the radius.
                assert!(surrounds(&patch, drum.center, 0.25 * radius), "unsteady: {case:?}");
                assert!(patch.normal.y > 0.9999, "{case:?}");
                assert_eq!(*first.get_or_insert(ids(&patch)), ids(&patch), "{case:?}");
            }
        }
    });
}

/// Equal caps that are flush have rims that cross wherever rounding puts them.
#[test]
fn one_on_its_like_is_steady_and_keeps_its_ids() {
    let mut rng = Rng(3452);
    for _ in 0..rounds(60) {
        let [half_height, radius] = sizes(&mut rng);
        let below = Cylinder::new(Vec3::Y * -half_height, Vec3::Y, half_height, radius);
        let aside = Vec3 { y: 0.0, ..rng.vector(-radius, radius) } * rng.pick(&[0.0, 0.05, 0.3]);
        let mut first = None;
        for frame in 0..12 {
            let (tilt, shift) = shake(&mut rng);
            let center = aside + Vec3::Y * (half_height - 0.001) + shift;
            let above = Cylinder::from_quat(center, half_height, radius, tilt);
            let patch = below.manifold(&above, MARGIN).unwrap();
            let case = (frame, below, above, patch);
            assert!(surrounds(&patch, center, 0.1 * radius) && patch.normal.y > 0.9999, "{case:?}");
            assert_eq!(*first.get_or_insert(ids(&patch)), ids(&patch), "{case:?}");
        }
    }
}

#[test]
fn logs_that_lie_side_by_side_touch_at_the_ends_of_what_they_share() {
    let mut rng = Rng(3453);
    for _ in 0..rounds(200) {
        let (frame, slide) =
            (Obb::from_quat(Vec3::ZERO, [1.0; 3], rng.quat()), rng.range(-1.5, 1.5));
        let [across, along, _] = frame.axes;
        let first = Cylinder::new(rng.vector(-3.0, 3.0), along, 1.0, 0.3);
        let center = first.center + across * 0.499 + along * slide;
        let second = Cylinder::new(center, along * rng.pick(&[-1.0, 1.0]), 1.0, 0.2);
        let patch = first.manifold(&second, MARGIN).unwrap();
        let [a, b] = patch.points() else { panic!("{patch:?} {first:?} {second:?}") };
        let span = (a.position - b.position).length();
        assert!((span - 2.0 + slide.abs()).abs() < 1e-3, "{patch:?} {first:?} {second:?}");
    }
}

#[test]
fn over_the_edge_of_a_table_it_is_held_on_both_sides_of_its_centre() {
    let (table, mut rng) = (Aabb::new([-6.0, -1.0, -6.0], [0.0, 0.0, 6.0]), Rng(3454));
    for _ in 0..rounds(200) {
        let (center, (tilt, _)) = (Vec3::new(rng.range(-0.45, -0.2), 0.499, 0.0), shake(&mut rng));
        let standing = Cylinder::from_quat(center, 0.5, 0.5, tilt);
        let patch = table.manifold(&standing, MARGIN).unwrap();
        assert!(surrounds(&patch, center, 0.02), "{patch:?} {standing:?}");

        let lying = Cylinder::from_quat(center, 0.5, 0.5, compose(tilt, [0.0, 0.0, 1.0, 1.0]));
        let patch = table.manifold(&lying, MARGIN).unwrap();
        let [a, b] = patch.points() else { panic!("{patch:?} {lying:?}") };
        let (low, high) = (a.position.x.min(b.position.x), a.position.x.max(b.position.x));
        assert!((low - center.x + 0.5).abs() < 1e-3 && high.abs() < 1e-3, "{patch:?} {lying:?}");
    }
}

/// The table's edge is at x = 0. Where that is near the barrel's centre, it bears on both ends of the chord.
#[test]
fn over_an_edge_it_keeps_its_support_and_its_ids() {
    let table = Aabb::new([-5.0, -1.0, -5.0], [0.0, 0.0, 5.0]);
    let block = BakedHull::from_points(&table.corners()).unwrap();
    let mut rng = Rng(3452);
    for ground in [AnyShape::from(table), block.hull().into()] {
        for x in [-0.01, -0.05, -0.1, -0.2, -0.29] {
            let mut first = None;
            for _ in 0..rounds(100) {
                let axis = Vec3 { y: 1.0, ..rng.vector(-1e-4, 1e-4) * rng.pick(&[0.0, 0.1, 1.0]) };
                let barrel = Cylinder::new([x, 0.499, 0.0], axis, 0.5, 0.3);
                let patch = ground.manifold(&barrel, MARGIN).unwrap();
                // The deepest point may stand for a crossing, but only on the side to which the barrel leans.
                let is_upright = axis.x >= 0.0 && axis.z == 0.0;
                assert!(
                    surrounds(&patch, barrel.center, 0.0) || !is_upright,
                    "{barrel:?} {patch:?}"
                );
                let mut ids = ids(&patch);
                let known: &Vec<u32> = first.get_or_insert_with(|| ids.clone());
                ids.retain(|id| known.contains(id));
                assert!(
                    ids.len() >= 3 && ids.len() + 1 >= patch.points().len(),
                    "{barrel:?} {patch:?}"
                );
            }
        }
    }
}

#[test]
fn equal_logs_keep_their_ids_where_their_ends_are_flush() {
    let lower = Cylinder::new([0.0, -0.2, 0.0], Vec3::Z, 1.0, 0.2);
    let upper = |z: f32, tilt: f32| Cylinder::new([0.0, 0.199, z], [0.0, tilt, 1.0], 1.0, 0.2);
    let ids_at = |(z, tilt)| ids(&lower.manifold(&upper(z, tilt), MARGIN).unwrap());
    let found = [(0.0, 0.0), (-1e-7, 0.0), (1e-7, 0.0), (0.0, 1e-5), (0.0, -1e-5)].map(ids_at);
    assert!(found.iter().all(|ids| ids.len() == 2 && *ids == found[0]), "{found:?}");
}
