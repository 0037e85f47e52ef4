//! Convex hulls. This file holds a hull and each shape to the contract.

use widehit::{Aabb, Backend, BakedHull, Capsule, Hull, Obb, Sphere, Triangle, Vec3};

use crate::support::contact_checks::{Judge, assert_same, hard_pair};
use crate::support::hulls::{MODELS, Rock};
use crate::support::oracle::{Exact, judge_overlap};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::Sample;
use crate::support::touching::{Placeable, near_touching_at};

/// What stands for a shape in a scene.
trait Party: Placeable {
    type Real<'a>;

    /// A hull's data goes in `slot`.
    fn real<'a>(&self, slot: &'a mut Option<BakedHull>, backend: Backend) -> Self::Real<'a>;
}

impl<S: Sample> Party for S {
    type Real<'a> = S;

    fn real(&self, _: &mut Option<BakedHull>, _: Backend) -> S {
        *self
    }
}

impl Party for Rock {
    type Real<'a> = Hull<'a>;

    fn real<'a>(&self, slot: &'a mut Option<BakedHull>, backend: Backend) -> Hull<'a> {
        self.place(slot.get_or_insert_with(|| self.bake())).with_backend(backend)
    }
}

/// The answer of every back end, which must be the same.
macro_rules! ask {
    ($pair:expr, |$a:ident, $b:ident| $question:expr) => {{
        let mut slots = (None, None);
        let ask = |backend| {
            let ($a, $b) =
                ($pair.0.real(&mut slots.0, backend), $pair.1.real(&mut slots.1, backend));
            $question
        };
        let answers: Vec<_> = Backend::available().map(ask).collect();
        assert_same(&answers, &vec![answers[0]; answers.len()], &$pair);
        answers[0]
    }};
}

// These use the macro.
mod building;
mod levels;
mod patches;
mod queries;
mod stored;
mod trees;

/// A rock of a size near one, near the origin.
fn plain<S: Placeable>(rng: &mut Rng, spread: f32) -> S {
    S::put(rng.vector(-spread, spread), rng.vector(0.2, 1.0), rng.quat())
}

/// Head on, at any angle, or grazing; and from touch, from afar, or to just short of it.
fn hard_cast<A: Placeable, B: Placeable>(rng: &mut Rng) -> ((A, B), Vec3) {
    let ((a, b), _, normal) = near_touching_at::<A, B>(rng);
    let along = normal.cross(rng.direction()).unit() + normal * f64::from(rng.power(-20, -2));
    let direction = [normal, rng.direction(), along][rng.below(3)];
    let motion = direction * ((a.body().size() + b.body().size()) * f64::from(rng.power(-6, 3)));
    ((a.moved((motion * -rng.pick(&[0.0, 0.3, 0.5, 1.0])).round()), b), motion.round())
}

macro_rules! pair_tests {
    ($($name:ident: $a:ty, $b:ty;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn hard_pairs_keep_the_contract() {
                let (mut rng, mut worst) = (Rng(161), 0.0_f64);
                for _ in 0..rounds(400) {
                    let pair = hard_pair::<$a, $b>(&mut rng);
                    let size = (pair.0.body().size() + pair.1.body().size()) as f32;
                    let margin = size * rng.pick(&[0.0, 1e-4, 0.02, 1.0]);
                    let Some(mut judge) = Judge::new(&pair) else { continue };
                    let (touches, gap, patch) =
                        ask!(pair, |a, b| (a.intersects(&b), a.separation(&b), a.manifold(&b, margin)));
                    judge_overlap(&pair.0, &pair.1, touches);
                    judge.separation(&gap.unwrap());
                    assert!(touches || gap.unwrap().distance > 0.0, "{gap:?} for {pair:?}");
                    judge.manifold(patch.as_ref(), margin);
                    worst = worst.max(judge.worst);
                }
                println!("{}: 2^{:.1}", stringify!($name), worst.log2());
            }

            #[test]
            fn hard_casts_keep_the_contract() {
                let (mut rng, mut worst) = (Rng(162), 0.0_f64);
                for _ in 0..rounds(20) {
                    let (pair, motion) = hard_cast::<$a, $b>(&mut rng);
                    let Some(mut judge) = Judge::new(&pair) else { continue };
                    judge.cast(ask!(pair, |a, b| a.sweep_against(motion, &b)).as_ref(), motion);
                    worst = worst.max(judge.worst);
                }
                println!("casts of {}: 2^{:.1}", stringify!($name), worst.log2());
            }

            #[test]
            fn a_cast_that_only_touches_is_free() {
                let mut rng = Rng(163);
                for _ in 0..rounds(60) {
                    let (a, b): ($a, $b) = (plain(&mut rng, 0.5), plain(&mut rng, 0.5));
                    let pair = (a.moved((rng.direction() * 6.0).round()), b);
                    let motion = (b.body().middle() - pair.0.body().middle()).round() * 1.25;
                    let hit = ask!(pair, |a, b| a.sweep_against(motion, &b)).unwrap();
                    // From near by, the touch is found to within the slop of the casts that follow.
                    let (near, step) = (pair.0.moved(motion * (hit.time * 0.98)), motion * 0.04);
                    let hit = ask!((near, b), |a, b| a.sweep_against(step, &b)).unwrap();
                    let pair = (near.moved(step * hit.time), b);
                    let along = hit.normal.cross(rng.direction().round());
                    for motion in [along, along * 3.0 + hit.normal * 0.01, hit.normal] {
                        assert_eq!(ask!(pair, |a, b| a.sweep_against(motion, &b)), None, "{pair:?} {motion:?}");
                    }
                    let again = ask!(pair, |a, b| a.sweep_against(motion, &b)).unwrap();
                    assert!(again.time < 1e-3 && !again.starts_inside(), "{again:?} {pair:?}");
                }
            }
        }
    )*};
}

pair_tests! {
    hull_hull: Rock, Rock;
    hull_point: Rock, Vec3;
    sphere_hull: Sphere, Rock;
    hull_capsule: Rock, Capsule;
    capsule_hull: Capsule, Rock;
    aabb_hull: Aabb, Rock;
    hull_obb: Rock, Obb;
    hull_triangle: Rock, Triangle;
    triangle_hull: Triangle, Rock;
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
    for _ in 0..rounds(200) {
        let (rock, turn): (Rock, _) = (plain(&mut rng, 0.0), rng.quat());
        let (position, motion) = (rng.vector(-1.5, 1.5), rng.vector(-1.0, 1.0));
        let answers = |factor: f32| {
            let points: Vec<Vec3> =
                rock.body().core.vertices().iter().map(|at| at.round() * factor).collect();
            let baked = BakedHull::from_points(&points).unwrap();
            let (a, b) = (baked.hull(), baked.hull().placed(position * factor, turn, 0.7));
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
