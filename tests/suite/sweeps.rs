//! A moving shape against one triangle, where rounding decides which features meet.

use widehit::{Aabb, Capsule, Cylinder, Obb, Sphere, Triangle, Vec3};

use crate::support::level_checks::{self as checks, Walker};
use crate::support::levels::bake;
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::Sample;
use crate::support::touching::{
    awkward_half, awkward_rotations, contact_normal, near_touching, size_and_position, small_gap,
    support,
};

#[test]
fn sweeps_block_on_penetration_alone() {
    fn check<M: Walker>() {
        let mut rng = Rng(63);
        for _ in 0..rounds(500) {
            let ((size, center), [turn, own_turn]) =
                (size_and_position(&mut rng), awkward_rotations(&mut rng));
            let triangle = Triangle::placed(center, awkward_half(&mut rng, size), turn);
            let half = rng.vector(0.05, 1.0) * size;
            let (fixed, moving) = (triangle.body(), M::placed(Vec3::ZERO, half, own_turn).body());
            let normal = contact_normal(&mut rng, &fixed, &moving);
            let touch = support(&mut rng, &fixed, normal) - support(&mut rng, &moving, -normal);
            // Head on, grazing, or sliding; from afar, or from the contact itself.
            let sideways = normal.cross(rng.direction()).unit() * f64::from(size);
            let (push, gap) = (
                f64::from(size),
                small_gap(&mut rng, fixed.largest_coordinate() + f64::from(size)),
            );
            let motion = sideways * rng.pick(&[0.0, 3.0])
                + normal * rng.pick(&[0.0, -push, push, gap * 8.0]);
            let start = touch + normal * gap - motion * rng.pick(&[0.0, 0.5, 1.0]);
            checks::sweep_pair(
                &M::placed(start.round(), half, own_turn),
                motion.round(),
                &triangle,
            );
        }
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
    check::<Capsule>();
    check::<Cylinder>();
}

#[test]
fn a_graze_that_starts_beside_a_corner_is_stopped() {
    let triangle = Triangle::new([0.0, -5.0, 0.0], [0.0; 3], [10.0, 0.0, 0.0]);
    for x in [0.0, 5e-5, 1e-4, 1.2e-4, 2e-4] {
        let (center, motion) = (Vec3::new(x, 0.5, 0.0), Vec3::new(9.0, -0.0015, 0.0));
        let impacts = [
            checks::sweep_alone(&Sphere::new(center, 0.5), motion, &triangle),
            checks::sweep_alone(&Capsule::new(center, center + Vec3::Y, 0.5), motion, &triangle),
            checks::sweep_alone(
                &Capsule::new(center - Vec3::Z, center + Vec3::Z, 0.5),
                motion,
                &triangle,
            ),
        ];
        assert_eq!(impacts.map(|impact| impact.map(|impact| impact.time)), [Some(0.0); 3], "{x}");
    }
}

/// The mover starts a hair from where two features are equally near, and slides a long way on a
/// slope of a few slops. A normal from the wrong feature is steeper than that, either way.
#[test]
fn ties_between_features_neither_tunnel_nor_snag() {
    fn check<M: Walker>() {
        let (mut rng, mut stopped) = (Rng(68), 0);
        for _ in 0..rounds(1_000) {
            let ((size, center), [turn, own_turn]) =
                (size_and_position(&mut rng), awkward_rotations(&mut rng));
            let shape = [awkward_half(&mut rng, size), rng.vector(0.2, 1.0) * size][rng.below(2)];
            let triangle = Triangle::placed(center, shape, turn);
            let (long, thick) = (size * rng.power(-8, 1), size * rng.power(-8, -1));
            let half = Vec3::new(long, thick, thick * rng.range(1.0, 2.0));
            let (fixed, moving) = (triangle.body(), M::placed(Vec3::ZERO, half, own_turn).body());

            let normal = contact_normal(&mut rng, &fixed, &moving);
            let (fixed_point, moving_point) =
                (support(&mut rng, &fixed, normal), support(&mut rng, &moving, -normal));
            // Toward a corner of the triangle, or so that the contact runs along the mover.
            let along = match rng.below(3) {
                0 => moving_point - rng.pick(&moving.core.vertices()),
                _ => rng.pick(&fixed.core.vertices()) - fixed_point,
            };
            let along = along - normal * along.dot(normal);
            // Up to 2^-12 radii from a tie, two squared distances are the same in `f32`.
            let radius = if moving.radius > 0.0 { moving.radius } else { thick.into() };
            let aside = normal.cross(rng.direction()) * f64::from(rng.power(-24, -12));
            let ahead = f64::from(rng.range(-0.3, 1.0) * rng.power(-13, -12));
            let hair = (aside + along * (ahead / along.length().max(radius))) * radius;

            let slop = (fixed.largest_coordinate() + moving.size()) / 524_288.0;
            let lift = slop * rng.pick(&[0.0, 0.0, -0.2, 1.0]);
            let start = fixed_point - moving_point + hair + normal * lift;
            let sink = slop * rng.pick(&[0.0, -0.25, 1.0, 1.0, 1.0]) * f64::from(rng.power(1, 5));
            let motion = (along - normal * sink).round();

            let mover = M::placed(start.round(), half, own_turn);
            checks::sweep_pair(&mover, motion, &triangle);
            stopped += usize::from(checks::sweep_alone(&mover, motion, &triangle).is_some());
        }
        assert!((rounds(100)..rounds(900)).contains(&stopped), "{stopped}");
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
    check::<Capsule>();
    check::<Cylinder>();
}

#[test]
fn a_collapsed_triangle_still_has_a_way_out() {
    let (a, b) = (Vec3::ZERO, Vec3::Y * 0.5);
    for corners in [[a, a, b], [a, b, a], [b, a, a], [a, a, a]] {
        checks::sweep_pair(&Sphere::new(a, 0.5), Vec3::Y, &corners.into());
        checks::sweep_pair(&Capsule::new(-b, b, 0.5), Vec3::Y, &corners.into());
        checks::sweep_pair(&Aabb::new([-0.5; 3], [0.5; 3]), Vec3::Y, &corners.into());
    }
}

#[test]
fn an_axis_that_all_but_touches_a_corner_is_out_in_one_push() {
    let low = -0.023_437_5;
    let triangle = Triangle::new([low; 3], [low, low, -3.0], [7.748_604e-6, 0.5, 0.0]);
    let mut at = Vec3::Z * 7.748_604e-6;
    let push = |at: Vec3| {
        checks::sweep_alone(&Capsule::standing(at, Vec3::Y, 0.5, 1.0), Vec3::ZERO, &triangle)
    };
    at += push(at).map(|impact| impact.normal * impact.depth).unwrap();
    assert!(push(at).is_none() && at.length() < 0.51);
}

#[test]
fn one_push_frees_a_core_that_all_but_touches() {
    let mut rng = Rng(69);
    for _ in 0..rounds(2_000) {
        let (core, triangle) = near_touching::<Vec3, Triangle>(&mut rng);
        let size = triangle.body().largest_coordinate() as f32;
        let (radius, axis) = (size * rng.power(-6, 0), rng.vector(-size, size));
        if size > 1e-6 {
            checks::sweep_pair(&Sphere::new(core, radius), Vec3::ZERO, &triangle);
            let start = core - axis * rng.pick(&[0.0, 0.5]);
            checks::sweep_pair(&Capsule::new(start, core + axis, radius), Vec3::ZERO, &triangle);
        }
    }
}

#[test]
fn a_levels_hit_is_at_the_foremost_point_or_on_the_edge_that_was_met() {
    let floor = bake(&[Triangle::new([-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0])]);
    let (floor, down) = (floor.bsp(), Vec3::new(0.0, -4.0, 0.0));
    let crate_at = |z: f32| Aabb::new([-1.0, 1.0, z - 1.0], [1.0, 3.0, z + 1.0]);
    // This one is sunk as deep from above as from below, so the point must follow the normal that was chosen.
    let sunk = Obb::from_quat([0.0, 0.0, -5.0], [1.0, 1.0, 2.0], [0.0, 0.0, 1.0, 2.0]);
    let side = floor.sweep(&sunk, down).unwrap().1.normal.y;
    let log = Capsule::new([1.0, 2.0, 0.0], [2.0, 3.0, 0.0], 0.5);
    let cases = [
        (floor.sweep(&crate_at(-2.0), down), [0.0, 0.0, -2.0]),
        (floor.sweep(&crate_at(-9.5), down), [0.0, 0.0, -9.0]),
        (floor.sweep(&log, down), [1.0, 0.0, 0.0]),
        (floor.sweep(&Sphere::new([2.0, 2.0, -9.5], 1.0), down), [2.0, 0.0, -9.0]),
        (floor.sweep(&sunk, down), [0.2 * side, 0.0, -5.0]),
    ];
    for (found, expected) in cases {
        assert!(found.unwrap().1.point.abs_diff_eq(&Vec3::from(expected), 1e-3), "{found:?}");
    }
}
