//! Riding on colliders that move, and being pushed by them.

use widehit::{Aabb, AnyShape, Capsule, Cylinder, Layers, Obb, Sphere, Vec3, VecWorld};

use super::walking::{Rider, UNTURNED, WALK, about_y, add, cube_hull, cubes};
use crate::support::level_checks::Walker;
use crate::support::levels::{bake, block};
use crate::support::name;
use crate::support::world_model::CUBE;

/// Stands 2.5 from the axis of a platform whose top `path` gives, and returns the worst drift and change of height.
fn ride<M: Walker>(kind: usize, frames: u16, path: impl Fn(f32) -> (Vec3, f32)) -> [f32; 2] {
    let (hull, mut worst) = (cube_hull(), [0.0_f32; 2]);
    let shape = |(top, angle): (Vec3, f32)| match kind {
        3 => AnyShape::Aabb(Aabb::from_center_size(top - Vec3::Y * 4.0, [8.0; 3])),
        4 => AnyShape::Cylinder(Cylinder::new(top - Vec3::Y * 4.0, Vec3::Y, 4.0, 4.0)),
        _ => cubes(&hull, top - Vec3::Y * 4.0, about_y(angle), 4.0)[kind],
    };
    let spot = |(top, angle): (Vec3, f32)| top + Vec3::new(angle.cos(), 0.0, -angle.sin()) * 2.5;
    let (mut world, mut rider, mut facing) =
        (VecWorld::new(), Rider::<M>::at(spot(path(0.0))), Vec3::X);
    let platform = add(&mut world, shape(path(0.0)));
    for frame in 0..=frames {
        let pose = path(f32::from(frame) / 60.0);
        world.set(platform, shape(pose)).unwrap();
        let step = rider.step(&world, Vec3::ZERO);
        let case = (name::<M>(), kind, frame, step);
        assert!(
            step.moved.ground.is_some_and(|it| it.collider == platform) && !step.moved.stuck,
            "{case:?}"
        );
        assert!(step.pusher.is_none() && rider.feet.y >= pose.0.y, "{case:?}");
        let off = rider.feet - spot(pose);
        (worst, facing) =
            ([worst[0].max(off.x.hypot(off.z)), worst[1].max(off.y)], facing.transform(step.turn));
        assert!(facing.abs_diff_eq(&((spot(pose) - pose.0) / 2.5), 2e-3), "{facing:?} {case:?}");
    }
    worst
}

#[test]
fn a_lift_and_a_turntable_are_ridden_for_ten_thousand_frames() {
    // It falls faster than gravity, and sways.
    let lift =
        |time: f32| (Vec3::new(3.0 * (0.7 * time).sin(), 12.0 * (1.5 * time).sin(), 0.0), 0.0);
    let turntable = |time: f32| (Vec3::new(20.0, 1.0, -7.0), 1.3 * time);
    let both = |time: f32| (lift(time).0 + Vec3::splat(100.0), -2.0 * time);
    for kind in 0..3 {
        let worst = [
            ride::<Capsule>(kind, 10_000, lift),
            ride::<Capsule>(kind, 10_000, turntable),
            ride::<Sphere>(kind, 2_000, both),
            ride::<Aabb>(kind, 2_000, both),
            ride::<Cylinder>(kind, 500, both),
            ride::<Capsule>(3, 2_000, lift),
            ride::<Capsule>(4, 500, lift),
        ];
        println!("{kind}: {worst:?}");
        assert!(worst.as_flattened().iter().all(|&error| error < 1e-3), "{kind}: {worst:?}");
    }
}

#[test]
fn a_door_pushes_and_then_crushes() {
    fn check<M: Walker>(kind: usize) {
        let (hull, baked) = (
            cube_hull(),
            bake(
                &[
                    block([-20.0, -1.0, -9.0], [9.0, 0.0, 9.0]),
                    block([3.0, 0.0, -9.0], [4.0, 9.0, 9.0]),
                ]
                .concat(),
            ),
        );
        let (level, mut world) = (baked.bsp(), VecWorld::new());
        let door_at = |x: f32| cubes(&hull, Vec3::new(x - 5.0, 1.0, 0.0), UNTURNED, 5.0)[kind];
        let (door, mut rider) = (add(&mut world, door_at(-1.0)), Rider::<M>::at([0.0; 3]));
        let room = add(&mut world, &level);
        for frame in 0..76_u8 {
            let x = -0.97 + f32::from(frame) * 0.05;
            world.set(door, door_at(x)).unwrap();
            let step = rider.step(&world, Vec3::ZERO);
            let case = (name::<M>(), kind, x, rider.feet, step);
            assert_eq!(step.moved.stuck, x > 2.4, "{case:?}");
            assert_eq!(
                step.pusher.map(|it| (it.collider, it.normal.x > 0.99)),
                (x > -0.3).then_some((door, true)),
                "{case:?}"
            );
            assert!(
                rider.feet.x < 2.701 && rider.feet.y.abs() < 1e-3 && rider.feet.z.abs() < 1e-3,
                "{case:?}"
            );
            if x < 2.4 {
                assert!(
                    (rider.feet.x - (x + 0.3).max(0.0)).abs() < 1e-3
                        && step.moved.ground.unwrap().collider == room,
                    "{case:?}"
                );
            } else if x > 2.55 {
                break;
            }
        }
    }
    (0..3).for_each(|kind| each_mover!(check(kind)));
}

#[test]
fn a_lift_crushes_against_a_ceiling_and_leaves_a_rider_on_a_ledge() {
    let lift_at = |y: f32| Aabb::new([-2.0, y - 0.5, -2.0], [0.0, y, 2.0]);
    let mut world = VecWorld::new();
    let (lift, ledge) = (
        add(&mut world, lift_at(0.0)),
        add(&mut world, Aabb::new([0.0, -9.0, -2.0], [2.0, -1.0, 2.0])),
    );
    add(&mut world, Aabb::new([-9.0, 3.0, -9.0], [9.0, 4.0, 9.0]));
    let (mut rising, mut sinking) =
        (Rider::<Capsule>::at([-1.0, 0.0, 0.0]), Rider::<Aabb>::at([-0.1, 0.0, 0.0]));
    for frame in 0..20_u8 {
        let height = f32::from(frame) * 0.07;
        world.set(lift, lift_at(height)).unwrap();
        let step = rising.step(&world, Vec3::ZERO);
        assert!(step.moved.stuck == (height > 1.2) && rising.feet.y < 1.201, "{height} {step:?}");
        world.set(lift, lift_at(-height)).unwrap();
        let ground = sinking.step(&world, Vec3::ZERO).moved.ground.unwrap().collider;
        assert!(ground == if height > 1.0 { ledge } else { lift } && sinking.feet.y >= -1.0);
    }
}

#[test]
fn ground_that_is_no_longer_there_carries_nobody() {
    let (top, solid) = (Vec3::new(100.0, 10.0, 50.0), Layers::new(1, 1));
    let parked = AnyShape::Aabb(Aabb::from_center_size(top - Vec3::Y * 500.0, [4.0; 3]));
    let changes = [
        (AnyShape::Aabb(Aabb::EMPTY), solid),
        (AnyShape::Aabb(Aabb::new([f32::NAN; 3], [f32::NAN; 3])), solid),
        (AnyShape::Obb(Obb::EMPTY), solid),
        (AnyShape::Sphere(Sphere::EMPTY), solid),
        (AnyShape::Level(CUBE.placed(top + Vec3::new(3.0, -5.0, 0.0), UNTURNED, 5.0)), solid),
        (parked, Layers::NONE),
    ];
    for (shape, layers) in changes {
        let (mut world, mut rider) = (VecWorld::new(), Rider::<Capsule>::at(top));
        let floor = add(&mut world, Aabb::from_center_size(top - Vec3::Y * 2.0, [4.0; 3]));
        assert!(rider.step(&world, Vec3::ZERO).foothold.is_some());
        world.set(floor, shape).and(world.set_layers(floor, layers)).unwrap();
        let step =
            world.view().with_layers(solid).walk(&rider.shape, Vec3::ZERO, &WALK, rider.foothold);
        assert!(
            step.carried == Vec3::ZERO && step.moved.offset.length() < 1e-2,
            "{shape:?} {step:?}"
        );
    }
}

#[test]
fn a_box_that_changes_size_carries_by_its_top() {
    // How its low and its high corner move in a frame, and how the rider should.
    let changes = [
        [Vec3::ZERO, Vec3::Y * -0.2, Vec3::Y * -0.2],
        [Vec3::ZERO, Vec3::Y * 0.1, Vec3::Y * 0.1],
        [Vec3::Y * 0.3, Vec3::X * 0.5, Vec3::ZERO],
        [Vec3::new(0.1, -0.5, 0.0), Vec3::X * 0.3, Vec3::X * 0.1],
    ];
    for ([low, high, expected], is_obb) in
        changes.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let (mut world, mut rider) = (VecWorld::new(), Rider::<Capsule>::at([0.0; 3]));
        let floor = add(&mut world, Aabb::EMPTY);
        for frame in (0..20_u8).map(f32::from) {
            let aabb = Aabb::new(
                Vec3::new(-2.0, -9.0, -2.0) + low * frame,
                Vec3::new(2.0, 0.0, 2.0) + high * frame,
            );
            world
                .set(floor, if is_obb { AnyShape::Obb(aabb.into()) } else { AnyShape::Aabb(aabb) })
                .unwrap();
            let step = rider.step(&world, Vec3::ZERO);
            let is_along = rider.feet.abs_diff_eq(&(expected * frame), 2e-3);
            assert!(
                is_along && step.moved.ground.is_some(),
                "{low:?} {high:?} {frame} {:?}",
                rider.feet
            );
        }
    }
}

#[test]
fn a_seesaw_and_a_swinging_door() {
    fn check<M: Walker>(kind: usize) {
        let (hull, mut world, mut rider) =
            (cube_hull(), VecWorld::new(), Rider::<M>::at([1.5, 0.0, 0.0]));
        let plank = add(&mut world, Aabb::EMPTY);
        for frame in (0..600_u16).map(f32::from) {
            let (sin, cos) = (0.15 * (frame * 0.0314).sin()).sin_cos();
            let center = Vec3::new(8.0 * sin * cos, -4.0 * (cos * cos - sin * sin), 0.0);
            world.set(plank, cubes(&hull, center, [0.0, 0.0, sin, cos], 4.0)[kind]).unwrap();
            let step = rider.step(&world, Vec3::ZERO);
            let is_steady =
                step.moved.ground.is_some() && step.pusher.is_none() && !step.moved.stuck;
            assert!(
                is_steady && (rider.feet.length() - 1.5).abs() < 0.15,
                "{} {frame} {:?} {step:?}",
                name::<M>(),
                rider.feet
            );
        }

        // The face of the door runs along x from its hinge at the origin, and sweeps toward the rider.
        world.set(plank, Aabb::new([-9.0; 3], [9.0, 0.0, 9.0])).unwrap();
        let (door, mut rider, mut pushes) =
            (add(&mut world, Aabb::EMPTY), Rider::<M>::at([1.0, 0.0, -0.5]), 0);
        for angle in (0..60_u8).map(|frame| f32::from(frame) * 0.02) {
            let (along, back) = (
                Vec3::new(angle.cos(), 0.0, -angle.sin()),
                Vec3::new(angle.sin(), 0.0, angle.cos()),
            );
            world
                .set(door, cubes(&hull, (along + back) * 2.0 + Vec3::Y, about_y(angle), 2.0)[kind])
                .unwrap();
            let step = rider.step(&world, Vec3::ZERO);
            assert!(
                rider.feet.dot(back) <= -0.3 && rider.feet.y < 1e-3 && !step.moved.stuck,
                "{angle} {step:?}"
            );
            pushes += usize::from(step.pusher.is_some_and(|it| it.collider == door));
        }
        assert!(pushes > 40);
    }
    (0..3).for_each(|kind| each_mover!(check(kind)));
}
