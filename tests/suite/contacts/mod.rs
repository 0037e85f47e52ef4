//! Separations, manifolds and casts of one pair.

use widehit::traits::{Collides, Intersects};
use widehit::{Aabb, Capsule, Obb, Sphere, Triangle, Vec3};

use crate::support::contact_checks::{self, hard_pair};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::scenes::Sample;
use crate::support::touching::near_touching_at;
use crate::support::{name, rounds};

/// `.ci/full` makes these a million for each order of each pair.
const HARD_PAIRS: usize = 1_000;

fn hard_pairs<A: Sample + Collides<B> + Intersects<B>, B: Sample>() {
    let (mut rng, mut worst) = (Rng(131), 0.0_f64);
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

macro_rules! pair_tests {
    ($($name:ident: $a:ty, $b:ty;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn hard_pairs_keep_the_contract() {
                hard_pairs::<$a, $b>();
                if name::<$a>() != name::<$b>() {
                    hard_pairs::<$b, $a>();
                }
            }

            #[test]
            fn hard_casts_keep_the_contract() {
                hard_casts::<$a, $b>();
                hard_casts::<$b, $a>();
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
