//! The contacts under a solver: the one of the `crates` example.

#[path = "../../../examples/crates/solver.rs"]
mod solver;
#[path = "../../../examples/crates/yard.rs"]
mod yard;

use solver::{Body, Solver, Support, TICK};
use widehit::{Aabb, AnyShape, BakedHull, Bsp, Layers, Obb, Sphere, Vec3, VecWorld, WorldView};
use yard::Yard;

use crate::support::levels::{bake, block, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::stairs;
use crate::surfaces::colliders::{TILE_KINDS, with_tiles};

fn on_level<'a>(level: &'a Bsp, bodies: Vec<Body<'a>>, friction: f32) -> Yard<'a> {
    let mut world = VecWorld::new();
    world.insert(level, Layers::ALL, 0).unwrap();
    Yard::new(world, Solver::new(bodies, friction)).unwrap()
}

/// Advances a solver whose one body is no collider, but the query of a view.
fn step_in(view: &WorldView, solver: &mut Solver) {
    let mut patches = Vec::new();
    view.contacts(&solver.bodies[0].shape, 0.2).merged().for_each(|part, patch| {
        patches.push(((Support::plane(part.collider.index, patch), 0), *patch));
    });
    solver.step(&patches);
}

#[track_caller]
fn assert_stands(start: Vec<Body>, floor: &Bsp) {
    let mut yard = on_level(floor, start.clone(), 0.6);
    (0..600).for_each(|_| yard.step().unwrap());
    for (body, start) in yard.solver.bodies.iter().zip(start) {
        let moved = (body.shape.center - start.shape.center).length();
        assert!(moved < 0.02 && body.velocity.length() < 0.01, "{start:?} became {body:?}");
    }
}

#[test]
fn a_tower_of_ten_boxes_stands() {
    let (floor, mut rng) = (bake(&tiled_floors()[1]), Rng(147));
    // Flush with each other, off by a hair, and piled by hand.
    for disorder in [0.0, 1e-4, 0.05] {
        let mut cube = |story: u8| {
            let stray = rng.vector(-disorder, disorder);
            let center = Vec3 { y: f32::from(story) + 0.5, ..stray };
            Body::at_rest(Obb::from_quat(center, [0.5; 3], [0.0, 8.0 * stray.y, 0.0, 1.0]))
        };
        assert_stands(Vec::from_iter((0..10).map(&mut cube)), &floor.bsp());
    }
}

#[test]
fn a_tower_of_barrels_and_boxes_stands() {
    let (floor, mut rng) = (bake(&tiled_floors()[1]), Rng(149));
    let barrel = BakedHull::cylinder(0.5, 1.0, 12).unwrap();
    for disorder in [0.0, 1e-4, 0.05] {
        // Each kind stands on each kind.
        let mut body = |story: u8| {
            let stray = rng.vector(-disorder, disorder);
            let center = Vec3 { y: f32::from(story) + 0.5, ..stray };
            let rotation = [0.0, 8.0 * stray.y, 0.0, 1.0];
            match story % 3 {
                2 => Body::at_rest(Obb::from_quat(center, [0.5; 3], rotation)),
                _ => Body::from_hull(barrel.hull(), center, rotation).unwrap(),
            }
        };
        assert_stands(Vec::from_iter((0..6).map(&mut body)), &floor.bsp());
    }
}

#[test]
fn dropped_rocks_come_to_rest_on_a_face() {
    let (floor, mut rng) = (bake(&tiled_floors()[1]), Rng(150));
    for _ in 0..10 {
        // Its origin is outside it, so it must turn about its centre of mass to stay in its box.
        let rock = BakedHull::from_points(&[(); 16].map(|()| rng.vector(1.0, 1.8))).unwrap();
        let (turn, spin) = (rng.vector(-1.0, 1.0), rng.vector(-2.0, 2.0));
        let body = Body::from_hull(rock.hull(), Vec3::Y, [turn.x, turn.y, turn.z, 1.0]).unwrap();
        let level = floor.bsp();
        let mut yard = on_level(&level, vec![Body { spin, ..body }], 0.6);
        (0..300).for_each(|_| yard.step().unwrap());
        let body = yard.solver.bodies[0];

        assert!(body.velocity.length() + body.spin.length() < 0.01, "{body:?}");
        let AnyShape::Hull(hull) = body.collider() else { unreachable!() };
        let grounded = hull.vertices().filter(|vertex| vertex.y < 0.001).count();
        assert!(grounded >= 3 && hull.aabb().min.y > -0.003, "{body:?}: {hull:?}");
    }
}

/// Slides boxes without friction: along the seams with a side on one, and across them turned. Each is the query of a
/// view, and then a collider with a margin. It starts sunk by a millimetre, or hovers by one.
#[track_caller]
fn assert_slides(world: &VecWorld) {
    let mut rng = Rng(148);
    for (z, turn, velocity) in [
        (0.5, 0.0, Vec3::X * 3.0),
        (-1.0, rng.range(0.0, 1.0), Vec3::new(3.0, 0.0, 1.0)),
        (-3.0, 0.0, Vec3::new(2.9, 0.0, 3.1)),
    ] {
        for height in [0.249, 0.251] {
            let shape = Obb::from_quat([-3.0, height, z], [0.5, 0.25, 0.5], [0.0, turn, 0.0, 1.0]);
            let start = || Solver::new(vec![Body { velocity, ..Body::at_rest(shape) }], 0.0);
            let (mut solver, mut yard) = (start(), Yard::new(world.clone(), start()).unwrap());
            for frame in 0..(2.0 / TICK) as usize {
                step_in(&world.view(), &mut solver);
                yard.step().unwrap();
                for body in [solver.bodies[0], yard.solver.bodies[0]] {
                    let landing = if frame == 0 && height > 0.25 {
                        Vec3::Y * (0.001 / TICK)
                    } else {
                        Vec3::ZERO
                    };
                    assert!(
                        (body.velocity + landing - velocity).length() + body.spin.length() < 0.005,
                        "{body:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_box_slides_over_tiles_without_a_bump() {
    for floor in tiled_floors().map(|floor| bake(&floor)) {
        let (level, mut world) = (floor.bsp(), VecWorld::new());
        world.insert(&level, Layers::ALL, 0).unwrap();
        assert_slides(&world);
    }
}

#[test]
fn a_box_slides_over_a_hundred_colliders_without_a_bump() {
    with_tiles(|tiles| {
        (0..TILE_KINDS)
            .for_each(|kind| assert_slides(&tiles.floor(kind, 10, 1.0, Layers::new(1, 2))))
    });
}

#[test]
fn a_ball_at_100_metres_a_second_does_not_pass_a_thin_wall() {
    let pane = Aabb::new([10.0, -90.0, -90.0], [10.01, 90.0, 90.0]);
    let (baked, hull) = (
        bake(&block(pane.min.into(), pane.max.into())),
        BakedHull::from_points(&pane.corners()).unwrap(),
    );
    let (level, obb, mut rng) = (
        baked.bsp(),
        Obb::from_quat(pane.center(), pane.half_extents(), [0.0, 0.0, 0.0, 1.0]),
        Rng(310),
    );
    for wall in [pane.into(), obb.into(), hull.hull().into(), AnyShape::Level((&level).into())] {
        for _ in 0..rounds(25) {
            let mut world = VecWorld::new();
            world.insert(wall, Layers::ALL, 0).unwrap();
            let (ball, heading) =
                (Sphere::new(rng.vector(0.0, 2.0), 0.05), Vec3::X + rng.vector(-0.5, 0.5));
            let ball =
                Body { velocity: heading * (100.0 / heading.length()), ..Body::from_ball(ball) };
            let mut yard = Yard::new(world, Solver::new(vec![ball], 0.6)).unwrap();
            let farthest = (0..20).fold(0.0, |farthest: f32, _| {
                yard.step().unwrap();
                farthest.max(yard.solver.bodies[0].shape.center.x)
            });
            assert!((farthest - 9.95).abs() < 0.002, "{ball:?} reached {farthest}");
        }
    }
}

/// The energy of a crate's motion, for each unit of its mass.
fn energy(&Body { shape, velocity, spin, .. }: &Body) -> f32 {
    let half = shape.half_extents;
    let turning =
        |(axis, own): (Vec3, f32)| axis.dot(spin).powi(2) * (half.dot(half) - own * own) / 3.0;
    0.5 * (velocity.dot(velocity)
        + shape.axes.into_iter().zip(half.to_array()).map(turning).sum::<f32>())
}

/// `.ci/full` makes these more than a thousand crates.
#[test]
fn crates_tumble_down_stairs_and_gain_no_speed_from_a_contact() {
    let (mut rng, baked) = (Rng(309), bake(&stairs(16, 8.0)));
    let (level, [mut of_level, mut of_boxes]) = (baked.bsp(), [VecWorld::new(), VecWorld::new()]);
    of_level.insert(&level, Layers::ALL, 0).unwrap();
    for step in 0..=16_u8 {
        let (start, end) = (f32::from(step) * 0.25 - 0.25, f32::from(step) * 0.25);
        let [start, end] =
            [if step == 0 { -20.0 } else { start }, if step == 16 { 20.0 } else { end }];
        of_boxes
            .insert(
                Aabb::new([start, -1.0, -8.0], [end, f32::from(step) * 0.1875, 8.0]),
                Layers::ALL,
                step.into(),
            )
            .unwrap();
    }
    for world in [&of_level, &of_boxes].into_iter().cycle().take(rounds(10)) {
        let center = Vec3::new(rng.range(2.5, 3.5), 3.9, rng.range(-1.0, 1.0));
        let shape = Obb::from_quat(center, rng.vector(0.2, 0.5), rng.quat());
        let body =
            Body { velocity: Vec3::X * -1.5, spin: rng.vector(-3.0, 3.0), ..Body::at_rest(shape) };
        let mut solver = Solver::new(vec![body], 0.4);
        for _ in 0..180 {
            let before = solver.bodies[0];
            step_in(&world.view(), &mut solver);
            let falling = Body { velocity: before.velocity - Vec3::Y * (9.8 * TICK), ..before };
            let gain = energy(&Body { shape: before.shape, ..solver.bodies[0] }) - energy(&falling);
            // A crate that spins can sink in, and the solver then pushes it out by a fifth of that in a tick.
            let nearest =
                of_boxes.view().nearest(&before.shape, 0.0, &mut [None]).first().copied().flatten();
            let push = nearest.map_or(0.0, |(_, gap)| 0.2 * gap.distance / TICK);
            assert!(gain < 0.001 + push * push, "gained {gain}: {before:?}");
        }
    }
}
