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

#[test]
fn towers_of_cylinders_stand() {
    let sizes = [[0.5, 0.5], [0.05, 0.5], [0.25, 0.25], [0.45, 0.3], [0.1, 1.0], [1.0, 2.0]];
    let drums =
        sizes.repeat(7).into_iter().map(|[half, radius]| SharedShape::cylinder(half, radius));
    let fallen = |world: &mut _, bodies: &[_]| {
        let travel = travel(world, bodies, 20);
        (travel.iter().filter(|&&far| far > 0.25).count(), most(travel))
    };
    compare(&scenes::stacks(drums), fallen, |ours, _| ours.0 == 0);
}

/// Ground of triangles at zero height, in cells of a metre, that is 120 m long.
fn tiles() -> Collider {
    let corner = |index: u32| Vector::new((index / 9) as f32 - 60.0, 0.0, (index % 9) as f32 - 4.0);
    let cells = (0..120 * 9).filter(|index| index % 9 < 8);
    let triangles = cells.flat_map(|at| [[at, at + 1, at + 10], [at, at + 10, at + 9]]);
    ColliderBuilder::trimesh((0..121 * 9).map(corner).collect(), triangles.collect())
        .unwrap()
        .build()
}

#[test]
fn a_wheel_keeps_rolling() {
    // It rolls along a seam, with a rim on a seam, and aslant.
    for (half_width, radius, z, heading) in
        [(0.15, 0.5, 0.0, 0.0), (0.1, 0.3, 0.1, 0.0), (1.0, 0.4, 0.3, 0.03)]
    {
        let turn = Rotation::from_rotation_y(heading);
        let lying = turn * Rotation::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let pose = Pose::from_parts(Vector::new(-25.0, radius, z), lying);
        let on_box =
            Scene::on_ground([(SharedShape::cylinder(half_width, radius), pose)].into_iter());
        // The shares of its speed and of its height.
        let kept = |world: &mut PhysicsWorld, bodies: &[RigidBodyHandle]| {
            world.bodies[bodies[0]].set_linvel(turn * Vector::X * 5.0, true);
            world.bodies[bodies[0]].set_angvel(turn * Vector::Z * (-5.0 / radius), true);
            travel(world, bodies, 10);
            let wheel: &RigidBody = &world.bodies[bodies[0]];
            [wheel.linvel().length() / 5.0, wheel.translation().y / radius]
        };
        for scene in [&on_box, &Scene { scenery: vec![tiles()], ..on_box.clone() }] {
            compare(scene, kept, |ours, _| ours.iter().all(|share| (0.98..1.02).contains(share)));
        }
    }
}

#[test]
fn rounded_shapes_rest_on_their_radius() {
    let flat = [Vector::X, Vector::Z, Vector::new(-0.5, 0.0, -0.5)];
    let wedge = [&flat[..], &[Vector::Y * 0.3]].concat();
    let [a, b, c] = flat.map(|corner| corner * 10.0 - Vector::Y * 0.15);
    let slab: Collider = ColliderBuilder::round_triangle(a, b, c, 0.15).build();
    let pose = Pose::new(Vector::Y * 0.6, Vector::new(0.1, 0.7, 0.15));
    for (shape, height) in [
        (SharedShape::round_cuboid(0.4, 0.2, 0.3, 0.1), 0.3),
        (SharedShape::round_convex_hull(&wedge, 0.2).unwrap(), 0.2),
    ] {
        let on_box = Scene::on_ground([(shape, pose)].into_iter());
        let rest = |world: &mut PhysicsWorld, bodies: &[_]| {
            travel(world, bodies, 4);
            (travel(world, bodies, 4)[0], places(world, bodies)[0].y - height)
        };
        for scenery in [on_box.scenery.clone(), vec![tiles()], vec![slab.clone()]] {
            let scene = Scene { scenery, ..on_box.clone() };
            compare(&scene, rest, |(creep, lift), _| *creep < 1e-4 && lift.abs() < 0.003);
        }
    }
}

#[test]
fn towers_of_rounded_boxes_stand() {
    let die =
        |radius: f32| SharedShape::round_cuboid(0.5 - radius, 0.5 - radius, 0.5 - radius, radius);
    let dice = [0.01, 0.05, 0.1].repeat(4).into_iter().map(die);
    let drift = |world: &mut _, bodies: &[_]| most(travel(world, bodies, 20));
    compare(&scenes::stacks(dice), drift, |ours, _| *ours < 0.2);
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
    for shape in [scenes::any_shape, scenes::round_shape] {
        let scene = scenes::on_level(&hills, (Vector::Y, 1.0), 60, shape);
        compare(&scene, measure, |ours, _| *ours == ((0, 0), true));
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn nothing_falls_through_or_jumps_on_real_levels() {
    for (name, up, units) in data::WALKED_LEVELS {
        println!("{name}");
        let triangles = data::triangles(&format!("levels/{name}.obj"));
        let dropped = |shape| scenes::on_level(&triangles, (up.into(), units), 200, shape);
        compare(&dropped(scenes::any_shape), mishaps, |ours, _| *ours == (0, 0));
        // When a shape lands spinning, the solver can give back a little of what the step before took from it.
        compare(&dropped(scenes::round_shape), mishaps, |ours, _| ours.0 == 0 && ours.1 <= 1);
    }
}
