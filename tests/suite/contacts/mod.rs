//! Separations, manifolds and casts. This file holds each pair of shapes to the contract.

mod kept;
mod levels;
mod patches;
mod resting;
mod trees;

use widehit::traits::{Collides, Intersects};
use widehit::{Aabb, Capsule, Obb, Sphere, Triangle, Vec3};

use crate::support::contact_checks::{self, hard_pair};
use crate::support::rng::Rng;
use crate::support::scenes::{Sample, at_distance, scaled};
use crate::support::touching::near_touching_at;
use crate::support::{name, rounds};

/// `.ci/full` makes these a million for each pair of shapes, half of them in each order.
const HARD_PAIRS: usize = 500;

fn hard_pairs<A: Sample + Collides<B> + Intersects<B>, B: Sample>(seed: u64) {
    let (mut rng, mut worst) = (Rng(seed), 0.0_f64);
    for _ in 0..rounds(HARD_PAIRS) {
        let pair = hard_pair::<A, B>(&mut rng);
        let size = (pair.0.body().size() + pair.1.body().size()) as f32;
        let margin = size * rng.pick(&[0.0, 1e-4, 0.02, 1.0]);
        worst = worst.max(contact_checks::contacts(&pair, margin));
    }
    println!("{} and {}: 2^{:.1}", name::<A>(), name::<B>(), worst.log2());
}

fn hard_casts<A: Sample + Collides<B>, B: Sample>() {
    let (mut rng, mut worst) = (Rng(132), 0.0_f64);
    for _ in 0..rounds(20) {
        let ((a, b), _, normal) = near_touching_at::<A, B>(&mut rng);
        let size = a.body().size() + b.body().size();
        // Head on, at any angle, or grazing; and from touch, from afar, or to just short of it.
        let along = normal.cross(rng.direction()).unit() + normal * f64::from(rng.power(-20, -2));
        let direction = [normal, rng.direction(), along][rng.below(3)];
        let motion = direction * (size * f64::from(rng.power(-6, 3)));
        let before = rng.pick(&[0.0, 0.3, 0.5, 1.0]);
        let pair = (a.shifted((motion * -before).round()), b);
        worst = worst.max(contact_checks::cast(&pair, motion.round()));
    }
    println!("{} at {}: 2^{:.1}", name::<A>(), name::<B>(), worst.log2());
}

/// A mover that touches its target is free to leave it, and to move at right angles to the normal.
fn touching_is_free<A: Sample + Collides<B>, B: Sample>() {
    let mut rng = Rng(133);
    for _ in 0..rounds(200) {
        let [a, b] = at_distance::<A, B>(&mut rng, 0.25);
        let (a, b): (A, B) = (a.shape(), b.shape());
        let gap = a.separation(&b).unwrap();
        let motion = gap.normal * (gap.distance + 0.25);
        let Some(hit) = a.sweep_against(motion, &b) else {
            // Within the tolerance, the normal may be that of a face which the triangle lies just beside.
            contact_checks::cast(&(a, b), motion);
            continue;
        };
        let there = a.shifted(motion * hit.time);
        let along = hit.normal.cross(rng.direction().round());
        for motion in [along, along * 3.0 + hit.normal * 0.01, hit.normal] {
            assert_eq!(there.sweep_against(motion, &b), None, "{there:?} {motion:?} {b:?}");
        }
        let again = there.sweep_against(motion, &b).unwrap();
        assert!(again.time < 1e-3 && !again.starts_inside(), "{again:?}");
    }
}

/// No tolerance is a fixed length.
pub fn scale_changes_nothing<A: Sample + Collides<B>, B: Sample>() {
    let mut rng = Rng(134);
    for _ in 0..rounds(100) {
        let distance = rng.range(-0.2, 0.2);
        let [a, b] = at_distance::<A, B>(&mut rng, distance);
        let (a, b): (A, B) = (a.shape(), b.shape());
        let motion = rng.vector(-1.0, 1.0);
        let answers = |factor: f32| {
            let (a, b) = (scaled(&a, factor), scaled(&b, factor));
            let (gap, patch) = (a.separation(&b).unwrap(), a.manifold(&b, 0.1 * factor));
            (
                (gap.distance / factor, gap.normal, gap.point_a / factor),
                patch.map(|patch| patch.points().iter().map(|point| point.id).collect::<Vec<_>>()),
                a.sweep_against(motion * factor, &b).map(|hit| (hit.time, hit.normal)),
            )
        };
        assert_eq!(answers(rng.pick(&[1.0 / 4096.0, 65_536.0])), answers(1.0), "{a:?} {b:?}");
    }
}

/// Only the near part of an AABB reaches the kernel, where a normal that leans a little does no harm.
#[test]
fn a_normal_holds_over_the_whole_of_a_long_aabb() {
    let (rod, mut rng) = (Aabb::new([-0.01, -900.0, -0.01], [0.01, 900.0, 0.01]), Rng(150));
    for _ in 0..rounds(300) {
        let (center, tilt) =
            (Vec3::new(0.015, rng.range(-1.0, 1.0), 0.0101), rng.range(-5e-4, 5e-4));
        let speck = Obb::from_quat(center, Vec3::ZERO, [0.0, -0.01, tilt, 1.0]);
        assert_eq!(rod.separation(&speck).unwrap().normal.y, 0.0);
        assert_eq!(speck.manifold(&rod, 1.0).unwrap().normal.y, 0.0);
    }
}

#[test]
fn flat_aabbs_stop_each_other_from_either_side() {
    let sheet = |x: f32| Aabb::new([x, 0.0, 0.0], [x, 1.0, 1.0]);
    for side in [-1.0, 1.0] {
        let hit = sheet(side).sweep_against(Vec3::X * (-2.0 * side), &sheet(0.0)).unwrap();
        assert!((hit.time - 0.5).abs() < 1e-4 && hit.normal == Vec3::X * side, "{hit:?}");
    }
}

macro_rules! pair_tests {
    ($($name:ident: $a:ty, $b:ty;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn hard_pairs_keep_the_contract() {
                hard_pairs::<$a, $b>(130);
                hard_pairs::<$b, $a>(131);
            }

            #[test]
            fn hard_casts_keep_the_contract() {
                hard_casts::<$a, $b>();
                hard_casts::<$b, $a>();
            }

            #[test]
            fn a_cast_that_only_touches_is_free() {
                touching_is_free::<$a, $b>();
                touching_is_free::<$b, $a>();
            }

            #[test]
            fn powers_of_two_change_no_bits() {
                scale_changes_nothing::<$a, $b>();
            }
        }
    )*};
}

pair_tests! {
    spheres: Sphere, Sphere;
    sphere_capsule: Sphere, Capsule;
    sphere_aabb: Sphere, Aabb;
    sphere_obb: Sphere, Obb;
    sphere_triangle: Sphere, Triangle;
    capsules: Capsule, Capsule;
    capsule_aabb: Capsule, Aabb;
    capsule_obb: Capsule, Obb;
    capsule_triangle: Capsule, Triangle;
    aabbs: Aabb, Aabb;
    aabb_obb: Aabb, Obb;
    aabb_triangle: Aabb, Triangle;
    obbs: Obb, Obb;
    obb_triangle: Obb, Triangle;
}
