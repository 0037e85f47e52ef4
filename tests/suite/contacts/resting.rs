//! The contacts under a solver: the one of the `crates` example.

#[path = "../../../examples/crates/solver.rs"]
mod solver;

use solver::{Body, Solver, TICK};
use widehit::{BakedHull, Bsp, Obb, Vec3};

use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;

#[track_caller]
fn assert_stands(start: Vec<Body>, floor: &Bsp) {
    let mut solver = Solver::new(start.clone(), 0.6);
    for _ in 0..600 {
        solver.step(floor).unwrap();
    }
    for (body, start) in solver.bodies.iter().zip(start) {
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
        let mut solver = Solver::new(vec![Body { spin, ..body }], 0.6);
        for _ in 0..300 {
            solver.step(&floor.bsp()).unwrap();
        }
        let body = solver.bodies[0];
        assert!(body.velocity.length() + body.spin.length() < 0.01, "{body:?}");
        let hull = body.placed_hull().unwrap();
        let grounded = hull.vertices().filter(|vertex| vertex.y < 0.001).count();
        assert!(grounded >= 3 && hull.aabb().min.y > -0.003, "{body:?}: {hull:?}");
    }
}

#[test]
fn a_box_slides_over_tiles_without_a_bump() {
    let mut rng = Rng(148);
    for floor in tiled_floors().map(|floor| bake(&floor)) {
        // Along the seams with its side on one, and across them turned. It starts sunk by a millimetre.
        for (z, turn, velocity) in
            [(0.5, 0.0, Vec3::X * 3.0), (-1.0, rng.range(0.0, 1.0), Vec3::new(3.0, 0.0, 1.0))]
        {
            let shape = Obb::from_quat([-3.0, 0.249, z], [0.5, 0.25, 0.5], [0.0, turn, 0.0, 1.0]);
            let mut solver = Solver::new(vec![Body { velocity, ..Body::at_rest(shape) }], 0.0);
            for _ in 0..(2.0 / TICK) as usize {
                solver.step(&floor.bsp()).unwrap();
                let body = solver.bodies[0];
                assert!(
                    (body.velocity - velocity).length() + body.spin.length() < 0.005,
                    "{body:?}"
                );
            }
        }
    }
}
