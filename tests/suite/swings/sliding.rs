//! Shapes that touch all the way, and are not stopped.

use widehit::{
    Aabb, Affine, AnyShape, BakedCompound, Capsule, Layers, Obb, Sphere, Swing, Vec3, VecWorld,
};

use crate::support::compounds::HULLS;
use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{CURVED, PLAIN, tilt};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[test]
fn sliding_and_spinning_over_seams_is_free() {
    let (mut rng, floors) = (Rng(338), tiled_floors().map(|floor| bake(&floor)));
    let tile = |at: u8| {
        Aabb::from_center_size(
            [f32::from(at % 8) * 2.0 - 7.0, -1.0, f32::from(at / 8) * 2.0 - 7.0],
            [2.0; 3],
        )
    };
    let tiles = Vec::from_iter((0..64).map(tile));
    let (paving, mut world) = (BakedCompound::new(&tiles).unwrap(), VecWorld::new());
    tiles.iter().for_each(|&tile| _ = world.insert(tile, Layers::ALL, 0).unwrap());
    let curved = CURVED.into_iter().cycle().take(rounds(60));
    for make in std::iter::repeat_n(PLAIN, rounds(150)).chain(curved) {
        let prop = make(&mut rng, 1.0, &HULLS);
        let center = Vec3 { y: prop.reach_below(Vec3::Y), ..rng.vector(-2.0, 2.0) };
        let (shape, slide) = (prop.at(center), Vec3 { y: 0.0, ..rng.vector(-2.0, 2.0) });
        let swing =
            Swing::new(center + rng.vector(-0.5, 0.5), slide, Vec3::Y * rng.range(-7.0, 7.0));
        let press = Swing { translation: slide - Vec3::Y * 0.01, ..swing };
        for (swing, is_stopped) in [(swing, false), (press, true)] {
            let mut hits = Vec::from(
                floors.each_ref().map(|floor| floor.bsp().swing(&shape, &swing).map(|it| it.1)),
            );
            hits.push(world.view().swing(&shape, &swing).map(|it| it.1));
            hits.push(shape.swing_against(&swing, &paving.compound(), &Swing::REST));
            for (floor, hit) in hits.into_iter().enumerate() {
                assert_eq!(hit.is_some(), is_stopped, "{floor} {hit:?} {shape:?} {swing:?}");
                assert!(
                    hit.is_none_or(|hit| hit.time < 0.01
                        && !hit.stopped_early
                        && !hit.starts_inside()),
                    "{hit:?}"
                );
            }
        }
    }
}

#[test]
fn rolling_tipping_and_rocking_are_free() {
    let mut rng = Rng(339);
    for _ in 0..rounds(500) {
        // The whole scene is turned and moved, so that nothing is exact.
        let (offset, turn) = (rng.vector(-3.0, 3.0), tilt(&mut rng));
        let frame = Affine::from_scale_rotation_translation([1.0; 3], turn, offset);
        let (point, vector) = (
            |at: [f32; 3]| Vec3::from(at).transform(frame),
            |it: Vec3| it.transform(Affine { translation: Vec3::ZERO, ..frame }),
        );
        let block =
            |center, half: [f32; 3]| AnyShape::from(Obb::from_quat(point(center), half, turn));
        let rod = |a, b, radius| AnyShape::from(Capsule::new(point(a), point(b), radius));
        let ball = |center, radius| AnyShape::from(Sphere::new(point(center), radius));
        let swing = |pivot, translation, rotation| {
            Swing::new(point(pivot), vector(translation), vector(rotation))
        };
        let (floor, angle, any) =
            (block([0.0, -1.0, 0.0], [9.0, 1.0, 9.0]), rng.range(0.1, 1.5), rng.vector(-9.0, 9.0));
        let axle = rod([0.0, 0.0, -1.0], [0.0, 0.0, 1.0], 0.25);
        let scenes = [
            (
                "a ball rolls",
                ball([0.0, 0.5, 0.0], 0.5),
                swing([0.0, 0.5, 0.0], Vec3::X * 3.0, any),
                floor,
            ),
            (
                "a log rolls",
                rod([0.0, 0.5, -1.0], [0.0, 0.5, 1.0], 0.5),
                swing([0.0, 0.5, 0.0], Vec3::X, Vec3::Z * any.z),
                floor,
            ),
            (
                "a chest tips",
                block([0.5, 0.5, 0.0], [0.5; 3]),
                swing([0.0; 3], Vec3::ZERO, Vec3::Z * angle),
                floor,
            ),
            (
                "a plank rocks",
                block([0.7, 0.3, 0.0], [2.0, 0.05, 0.3]),
                swing([0.0; 3], Vec3::ZERO, Vec3::Z * any.z),
                axle,
            ),
            (
                "a ball orbits",
                ball([0.5, 0.0, 0.0], 0.25),
                swing([0.0; 3], Vec3::Z * 0.5, Vec3::Z * any.z),
                axle,
            ),
            (
                "a rod twirls",
                rod([-1.0, 0.35, 0.0], [1.0, 0.35, 0.0], 0.1),
                swing([0.0; 3], Vec3::ZERO, Vec3::Y * angle),
                axle,
            ),
        ];
        for (name, mover, swing, target) in scenes {
            assert_eq!(
                mover.swing_against(&swing, &target, &Swing::REST),
                None,
                "{name}: {mover:?} {swing:?} {target:?}"
            );
            assert_eq!(
                target.swing_against(&Swing::REST, &mover, &swing),
                None,
                "{name}: {mover:?} {swing:?} {target:?}"
            );
        }
    }
}

#[test]
fn a_chest_that_tips_over_is_stopped_when_its_side_lands() {
    let (chest, floor) =
        (Obb::from_quat([0.5, 0.5, 0.0], [0.5; 3], UPRIGHT), Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]));
    let hit = chest
        .swing_against(&Swing::new(Vec3::ZERO, Vec3::ZERO, Vec3::Z * 2.0), &floor, &Swing::REST)
        .unwrap();
    assert!(
        (hit.time * 2.0 - std::f32::consts::FRAC_PI_2).abs() < 1e-4
            && hit.normal.abs_diff_eq(&Vec3::Y, 1e-4),
        "{hit:?}"
    );
    assert!((hit.point.x + 1.0).abs() < 1e-3, "{hit:?}");
}

#[test]
fn a_shape_that_was_stopped_can_leave_and_cannot_go_on() {
    let mut rng = Rng(340);
    for _ in 0..rounds(1_000) {
        let sword = Capsule::new(Vec3::ZERO, rng.direction().round() * 2.0, 0.02);
        let swing = Swing::new(Vec3::ZERO, Vec3::ZERO, rng.direction().round().cross(sword.b));
        let post =
            Obb::from_quat((sword.b * 0.7).transform(swing.at(0.8)), [0.02, 0.02, 0.3], rng.quat());
        let Some(hit) = sword.swing_against(&swing, &post, &Swing::REST).filter(|it| it.time > 0.0)
        else {
            continue;
        };
        let stopped = Capsule { b: sword.b.transform(swing.at(hit.time)), ..sword };
        let again = stopped.swing_against(&swing, &post, &Swing::REST).unwrap();
        assert!(again.time < 0.01 && !again.starts_inside(), "{again:?}");
        let back = Swing { rotation: swing.rotation * -hit.time, ..swing };
        assert_eq!(stopped.swing_against(&back, &post, &Swing::REST), None);
    }
}
