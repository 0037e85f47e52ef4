//! Convex hulls. This file holds a hull and each shape to the contract.

use widehit::{Aabb, Backend, BakedHull, Capsule, Hull, Obb, Sphere, Triangle, Vec3};

use crate::support::contact_checks::{Judge, assert_same, hard_pair};
use crate::support::hulls::{Cobble, MODELS, Rock};
use crate::support::oracle::{Exact, judge_overlap};
use crate::support::parties::{check_contacts, check_hard_cast, check_touching_is_free, plain};
use crate::support::rng::Rng;
use crate::support::rounds;

/// The answer of every back end, which must be the same.
macro_rules! ask {
    ($pair:expr, |$a:ident, $b:ident| $question:expr) => {
        crate::support::parties::ask(&$pair, |_, $a, $b| $question)
    };
}

// These use the macro.
mod building;
mod levels;
mod patches;
mod queries;
mod rounded;
mod stored;
mod trees;

/// `$count` is the number of hard pairs. Casts are fewer, since their oracle is slow.
macro_rules! pair_tests {
    ($($name:ident: $a:ty, $b:ty, $count:literal;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn hard_pairs_keep_the_contract() {
                let (mut rng, mut worst) = (Rng(161), 0.0_f64);
                for _ in 0..rounds($count) {
                    let pair = hard_pair::<$a, $b>(&mut rng);
                    worst = worst.max(check_contacts(&mut rng, &pair));
                }
                println!("{}: 2^{:.1}", stringify!($name), worst.log2());
            }

            #[test]
            fn hard_casts_keep_the_contract() {
                let mut rng = Rng(162);
                let errors = (0..rounds($count / 20)).map(|_| check_hard_cast::<$a, $b>(&mut rng));
                println!("casts of {}: 2^{:.1}", stringify!($name), errors.fold(0.0, f64::max).log2());
            }

            #[test]
            fn a_cast_that_only_touches_is_free() {
                let mut rng = Rng(163);
                (0..rounds(60)).for_each(|_| check_touching_is_free::<$a, $b>(&mut rng));
            }
        }
    )*};
}

pair_tests! {
    hull_hull: Rock, Rock, 400;
    hull_point: Rock, Vec3, 400;
    sphere_hull: Sphere, Rock, 400;
    hull_capsule: Rock, Capsule, 400;
    capsule_hull: Capsule, Rock, 400;
    aabb_hull: Aabb, Rock, 400;
    hull_obb: Rock, Obb, 400;
    hull_triangle: Rock, Triangle, 400;
    triangle_hull: Triangle, Rock, 400;
    rounded_rounded: Cobble, Cobble, 100;
    hull_rounded: Rock, Cobble, 100;
    rounded_point: Cobble, Vec3, 100;
    sphere_rounded: Sphere, Cobble, 100;
    rounded_capsule: Cobble, Capsule, 100;
    capsule_rounded: Capsule, Cobble, 100;
    aabb_rounded: Aabb, Cobble, 100;
    rounded_obb: Cobble, Obb, 100;
    rounded_triangle: Cobble, Triangle, 100;
    triangle_rounded: Triangle, Cobble, 100;
}

/// The oracle here is that of boxes, and the pairs are those that the box tests draw.
#[test]
fn the_hull_of_a_box_agrees_with_the_box() {
    let mut rng = Rng(130);
    for _ in 0..rounds(500) {
        let boxes = hard_pair::<Obb, Obb>(&mut rng);
        let size = (boxes.0.body().size() + boxes.1.body().size()) as f32;
        let margin = size * rng.pick(&[0.0, 1e-4, 0.02, 1.0]);
        let Some(mut judge) = Judge::new(&boxes) else { continue };
        let [a, b] = [boxes.0, boxes.1].map(|frame| Rock { model: &MODELS[0], frame });
        let of_hulls =
            ask!((a, b), |a, b| (a.intersects(&b), a.separation(&b), a.manifold(&b, margin)));
        let mixed =
            ask!((boxes.0, b), |a, b| (a.intersects(&b), a.separation(&b), a.manifold(&b, margin)));
        for (touches, gap, patch) in [of_hulls, mixed] {
            judge_overlap(&boxes.0, &boxes.1, touches);
            judge.separation(&gap.unwrap());
            judge.manifold(patch.as_ref(), margin);
            let difference = gap.unwrap().distance - boxes.0.separation(&boxes.1).unwrap().distance;
            assert!(f64::from(difference.abs()) <= judge.tolerance(), "{boxes:?}");
        }
    }
}

#[test]
fn powers_of_two_change_no_bits() {
    let mut rng = Rng(164);
    for round in 0..rounds(300) {
        let (rock, turn): (Rock, _) = (plain(&mut rng, 0.0), rng.quat());
        let (position, motion) = (rng.vector(-1.5, 1.5), rng.vector(-1.0, 1.0));
        let radius = if round % 3 == 2 { rng.range(0.0, 0.5) } else { 0.0 };
        let answers = |factor: f32| {
            let points: Vec<Vec3> =
                rock.body().core.vertices().iter().map(|at| at.round() * factor).collect();
            let baked = BakedHull::from_points(&points).unwrap();
            let a = baked.hull().rounded(radius * factor);
            let b = a.placed(position * factor, turn, 0.7);
            let (gap, patch) = (a.separation(&b).unwrap(), a.manifold(&b, 0.1 * factor));
            (
                (gap.distance / factor, gap.normal, gap.point_a / factor),
                patch.map(|patch| patch.points().iter().map(|point| point.id).collect::<Vec<_>>()),
                a.sweep_against(motion * factor, &b).map(|hit| (hit.time, hit.normal)),
            )
        };
        assert_eq!(answers(rng.pick(&[1.0 / 4096.0, 65_536.0])), answers(1.0), "{rock:?}");
    }
}

/// Small hulls share the lanes in another way than large ones, and an empty one leaves its lane idle.
#[test]
fn many_pairs_give_the_bits_of_one() {
    let (mut rng, large) = (Rng(184), BakedHull::cylinder(1.0, 1.0, 40).unwrap());
    for _ in 0..rounds(60) {
        let len = rng.below(50);
        let rocks: Vec<(Rock, Rock)> = (0..len).map(|_| hard_pair(&mut rng)).collect();
        let baked: Vec<_> = rocks.iter().map(|(a, b)| [a.bake(), b.bake()]).collect();
        let mut pairs: Vec<[Hull; 2]> = rocks
            .iter()
            .zip(&baked)
            .map(|((a, b), baked)| [a.place(&baked[0]), b.place(&baked[1])])
            .collect();
        for (pair, (rock, _)) in pairs.iter_mut().zip(&rocks) {
            if rng.one_in(20) {
                let Obb { center, axes, half_extents } = rock.frame;
                pair[rng.below(2)] = rng.pick(&[Hull::default(), large.hull()]).placed_along(
                    center,
                    axes,
                    half_extents.x,
                );
            }
        }
        let margin = rng.pick(&[f32::NAN, 0.01, 1.0, f32::INFINITY]);
        let gaps: Vec<_> = pairs.iter().map(|[a, b]| a.separation(b)).collect();
        let patches: Vec<_> = pairs.iter().map(|[a, b]| a.manifold(b, margin)).collect();
        let aim = |(a, b): &(Rock, Rock)| {
            (b.frame.center - a.frame.center) * rng.pick(&[0.0, 1.0, 1.0, f32::NAN])
                + rng.vector(-1.0, 1.0) * a.frame.half_extents.x
        };
        let motions: Vec<Vec3> = rocks.iter().map(aim).collect();
        let hits: Vec<_> = pairs
            .iter()
            .zip(&motions)
            .map(|([a, b], &motion)| a.sweep_against(motion, b))
            .collect();
        for backend in Backend::available() {
            pairs.iter_mut().for_each(|[a, _]| *a = a.with_backend(backend));
            let (all, case) = (|| pairs.iter().map(|[a, b]| (a, b)), &(backend, &rocks));
            assert_same(
                Hull::sweeps_pairwise(all(), &motions, &mut [None; 50]).unwrap(),
                &hits,
                case,
            );
            let stale = pairs.iter().find_map(|[a, b]| a.separation(b));
            assert_same(Hull::separations_pairwise(all(), &mut [stale; 50]).unwrap(), &gaps, case);
            assert_same(
                Hull::manifolds_pairwise(all(), margin, &mut [None; 50]).unwrap(),
                &patches,
                case,
            );
        }
    }
    let (hull, mut short) = (large.hull(), [None; 2]);
    assert_eq!(
        Hull::separations_pairwise([(&hull, &hull); 3], &mut short),
        Err(widehit::Error::BufferTooSmall { needed: 3, found: 2 })
    );
}
