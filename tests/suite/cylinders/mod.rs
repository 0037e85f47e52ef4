//! Cylinders. This file holds a cylinder and each shape to the contract.
//!
//! The tests that take any volume, any mover or any prop have their rows for cylinders too.

mod cases;
mod resting;
mod wheels;

use widehit::{Aabb, Capsule, Cylinder, Obb, Sphere, Triangle, Vec3};

use crate::contacts::scale_changes_nothing;
use crate::support::contact_checks::hard_pair;
use crate::support::cylinders::{hard_cylinder_pair, touching_cylinder};
use crate::support::hulls::{Cobble, Rock};
use crate::support::parties::{Party, check_cast, check_contacts, check_touching_is_free};
use crate::support::rng::Rng;
use crate::support::{name, rounds};

/// Two hundred times the rounds make 100,000 against each shape, half of them in each order.
const HARD_PAIRS: usize = 500;

fn hard_pairs<B: Party>() {
    let (rng, mut worst) = (&mut Rng(3430), 0.0_f64);
    for round in 0..rounds(HARD_PAIRS) {
        let (a, b) = if round % 5 == 0 { hard_pair(rng) } else { hard_cylinder_pair::<B>(rng) };
        let error = match round % 2 {
            0 => check_contacts(rng, &(a, b)),
            _ => check_contacts(rng, &(b, a)),
        };
        worst = worst.max(error);
    }
    println!("cylinder and {}: 2^{:.1}", name::<B>(), worst.log2());
}

fn hard_casts<B: Party>() {
    let (rng, mut worst) = (&mut Rng(3431), 0.0_f64);
    for round in 0..rounds(20) {
        let ((a, b), normal) = touching_cylinder::<B>(rng);
        let error = match round % 2 {
            0 => check_cast(rng, (a, b), normal),
            _ => check_cast(rng, (b, a), -normal),
        };
        worst = worst.max(error);
    }
    println!("casts of cylinder and {}: 2^{:.1}", name::<B>(), worst.log2());
}

macro_rules! pair_tests {
    ($($name:ident: $other:ty $(, $primitive:ty)?;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn hard_pairs_keep_the_contract() {
                hard_pairs::<$other>();
            }

            #[test]
            fn hard_casts_keep_the_contract() {
                hard_casts::<$other>();
            }

            #[test]
            fn a_cast_that_only_touches_is_free() {
                let rng = &mut Rng(3432);
                for _ in 0..rounds(60) {
                    check_touching_is_free::<Cylinder, $other>(rng);
                    check_touching_is_free::<$other, Cylinder>(rng);
                }
            }

            $(
                #[test]
                fn powers_of_two_change_no_bits() {
                    scale_changes_nothing::<Cylinder, $primitive>();
                }
            )?
        }
    )*};
}

pair_tests! {
    point: Vec3;
    sphere: Sphere, Sphere;
    capsule: Capsule, Capsule;
    aabb: Aabb, Aabb;
    obb: Obb, Obb;
    triangle: Triangle, Triangle;
    cylinder: Cylinder, Cylinder;
    hull: Rock;
    rounded_hull: Cobble;
}
