//! Rapier with our manifolds, beside Rapier with parry's. Run them with `--release`.

#[path = "../../../tests/support/data.rs"]
#[allow(dead_code)]
mod data;

use rapier3d::parry::query::{RayCast, contact};
use rapier3d::prelude::*;
use widehit_rapier::scenes::{self, Manifolds, Scene};

/// Gives `check` what `measure` makes of ours and of parry's, with Rapier's recycling of contacts on and off.
fn compare<T: std::fmt::Debug>(
    scene: &Scene,
    measure: impl Fn(&mut PhysicsWorld, &[RigidBodyHandle]) -> T,
    check: impl Fn(&T, &T) -> bool,
) {
    let results = [true, false].map(|recycling| {
        let [ours, parry] = [Manifolds::Widehit, Manifolds::Parry].map(|manifolds| {
            let (mut world, bodies) = scene.start(manifolds);
            world.integration_parameters.contact_recycling = recycling;
            measure(&mut world, &bodies)
        });
        println!("recycling {recycling}: ours {ours:?}, parry {parry:?}");
        check(&ours, &parry)
    });
    assert_eq!(results, [true; 2]);
}

fn places(world: &PhysicsWorld, bodies: &[RigidBodyHandle]) -> Vec<Vector> {
    bodies.iter().map(|&body| world.bodies[body].translation()).collect()
}

/// How far each body goes in so many seconds.
fn travel(world: &mut PhysicsWorld, bodies: &[RigidBodyHandle], seconds: usize) -> Vec<f32> {
    let before = places(world, bodies);
    (0..60 * seconds).for_each(|_| world.step());
    places(world, bodies).iter().zip(before).map(|(now, then)| now.distance(then)).collect()
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

#[test]
fn a_pyramid_stands() {
    // Without recycling, Rapier's solver topples the larger one after some ten seconds, whoever finds its contacts.
    for (base, seconds) in [(25, 20), (40, 5)] {
        let drift = |world: &mut _, bodies: &[_]| most(travel(world, bodies, seconds));
        compare(&scenes::pyramid(base), drift, |ours, parry| *ours < 0.2 && *ours < parry * 1.05);
    }
}

#[test]
fn towers_of_prisms_stand() {
    let fallen = |world: &mut _, bodies: &[_]| {
        let travel = travel(world, bodies, 20);
        (
            travel.iter().filter(|&&far| far > 0.5).count(),
            travel.iter().sum::<f32>() / travel.len() as f32,
        )
    };
    compare(&scenes::towers(42), fallen, |ours, parry| {
        ours.0 == 0 && ours.1 < parry.1 * 1.1 + 0.005
    });
}

/// Means over the bodies, and over the pairs that overlap.
#[derive(Debug)]
struct Pile {
    creep: f32,
    height: f32,
    depth: f32,
    points: f32,
}

#[test]
fn a_pile_of_hulls_settles() {
    let settled = |world: &mut PhysicsWorld, bodies: &[_]| {
        travel(world, bodies, 15);
        let creep = travel(world, bodies, 2).iter().sum::<f32>() / bodies.len() as f32;
        // Parry measures the depths in both piles.
        let depths = world.narrow_phase.contact_pairs().filter_map(|pair| {
            let [a, b] = [pair.collider1, pair.collider2].map(|it| &world.colliders[it]);
            Some(-contact(a.position(), a.shape(), b.position(), b.shape(), 0.0).unwrap()?.dist)
        });
        let depths = Vec::from_iter(depths);
        let height =
            places(world, bodies).iter().map(|place| place.y).sum::<f32>() / bodies.len() as f32;
        let manifolds =
            world.narrow_phase.contact_pairs().flat_map(|pair| &pair.rigid().unwrap().manifolds);
        let points = manifolds
            .map(|it| it.points.iter().filter(|point| point.dist < 0.0).count())
            .sum::<usize>();
        Pile {
            creep,
            height,
            depth: depths.iter().sum::<f32>() / depths.len() as f32,
            points: points as f32 / depths.len() as f32,
        }
    };
    // Each of Rapier's points is a spring, so a pair with more of them sinks less.
    compare(&scenes::pile(1000, scenes::rock), settled, |ours, parry| {
        ours.creep < 1e-4
            && (ours.height / parry.height - 1.0).abs() < 0.03
            && ours.depth * ours.points < 1.25 * parry.depth * parry.points
    });
}

/// The bodies whose centres pass through a triangle, and the steps in which one that touches no other body gains more
/// energy than lifts it by 5 cm.
fn mishaps(world: &mut PhysicsWorld, bodies: &[RigidBodyHandle]) -> (usize, usize) {
    let (_, level) = world.colliders.iter().find(|(_, it)| it.parent().is_none()).unwrap();
    let (level, mut crossings, mut jumps) = (level.shared_shape().clone(), 0, 0);
    let energy =
        |body: &RigidBody| body.kinetic_energy() / body.mass() + 9.81 * body.center_of_mass().y;
    for _ in 0..600 {
        let before = Vec::from_iter(
            bodies.iter().map(|&it| (world.bodies[it].translation(), energy(&world.bodies[it]))),
        );
        world.step();
        for (&handle, (place, then)) in bodies.iter().zip(before) {
            let body = &world.bodies[handle];
            let path = Ray::new(place, body.translation() - place);
            crossings += usize::from(level.as_trimesh().unwrap().intersects_local_ray(&path, 1.0));
            // Rapier's sweeps may hold back a fast body in the air, which would pass for a gain.
            let pairs = Vec::from_iter(world.narrow_phase.contact_pairs_with(body.colliders()[0]));
            let is_on_level_alone = matches!(pairs[..], [pair] if pair.has_any_active_contact());
            jumps += usize::from(is_on_level_alone && energy(body) - then > 9.81 * 0.05);
        }
    }
    (crossings, jumps)
}

#[test]
fn nothing_falls_through_a_mesh_that_is_the_second_shape() {
    let corner = |x: u8, z: u8| {
        [x.into(), (f32::from(x) * 0.7).sin() * (f32::from(z) * 0.5).cos() / 2.0, z.into()]
    };
    let cells = (0..40).flat_map(|x| {
        (0..40)
            .map(move |z| [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)])
    });
    let hills = Vec::from_iter(cells.flat_map(|[a, b, c, d]| {
        [widehit::Triangle::new(a, b, c), widehit::Triangle::new(a, c, d)]
    }));
    let scene = scenes::on_level(&hills, (Vector::Y, 1.0), 60, scenes::any_shape);
    // Rapier orders a pair by when its colliders came.
    let measure = |world: &mut PhysicsWorld, bodies: &[_]| {
        let (handle, level) = world.colliders.iter().find(|(_, it)| it.parent().is_none()).unwrap();
        let level = level.clone();
        world.insert_collider(level, None);
        world.remove_collider(handle);
        let found = mishaps(world, bodies);
        let is_second = |pair: &ContactPair| world.colliders[pair.collider2].parent().is_none();
        (found, world.narrow_phase.contact_pairs().any(is_second))
    };
    compare(&scene, measure, |ours, _| *ours == ((0, 0), true));
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn nothing_falls_through_or_jumps_on_real_levels() {
    for (name, up, units) in data::WALKED_LEVELS {
        println!("{name}");
        let triangles = data::triangles(&format!("levels/{name}.obj"));
        let scene = scenes::on_level(&triangles, (up.into(), units), 200, scenes::any_shape);
        compare(&scene, mishaps, |ours, _| *ours == (0, 0));
    }
}
