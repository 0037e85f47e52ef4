//! The contract of contacts for any two convex shapes, hulls included, on every back end.

use std::fmt::Debug;

use widehit::traits::Convex;
use widehit::{Backend, BakedHull, Hull, Vec3};

use super::contact_checks::{Judge, assert_same};
use super::hulls::{Cobble, Rock};
use super::oracle::judge_overlap;
use super::rng::Rng;
use super::scenes::Sample;
use super::touching::{Placeable, near_touching_at};
use super::vector::V;

/// What stands for a shape in a scene.
pub trait Party: Placeable {
    type Real<'a>: Convex;

    /// A hull's data goes in `slot`.
    fn real<'a>(&self, slot: &'a mut Option<BakedHull>, backend: Backend) -> Self::Real<'a>;
}

/// One that stands for a hull.
pub trait Stone: for<'a> Party<Real<'a> = Hull<'a>> {}

impl Stone for Rock {}
impl Stone for Cobble {}

impl<S: Sample + Convex> Party for S {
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

impl Party for Cobble {
    type Real<'a> = Hull<'a>;

    fn real<'a>(&self, slot: &'a mut Option<BakedHull>, backend: Backend) -> Hull<'a> {
        self.rock.real(slot, backend).rounded(self.own_radius)
    }
}

/// The answer of every back end, which must be the same.
#[track_caller]
pub fn ask<A: Party, B: Party, T: Copy + Debug + PartialEq>(
    pair: &(A, B),
    question: impl for<'a> Fn(&'a (), A::Real<'a>, B::Real<'a>) -> T,
) -> T {
    let mut slots = (None, None);
    let ask = |on| question(&(), pair.0.real(&mut slots.0, on), pair.1.real(&mut slots.1, on));
    let answers: Vec<T> = Backend::available().map(ask).collect();
    assert_same(&answers, &vec![answers[0]; answers.len()], pair);
    answers[0]
}

/// Of a size near one, near the origin.
pub fn plain<S: Placeable>(rng: &mut Rng, spread: f32) -> S {
    S::put(rng.vector(-spread, spread), rng.vector(0.2, 1.0), rng.quat())
}

/// Checks the overlap, the separation and a manifold, and gives the worst error.
pub fn check_contacts<A: Party, B: Party>(rng: &mut Rng, pair: &(A, B)) -> f64 {
    let size = (pair.0.body().size() + pair.1.body().size()) as f32;
    let margin = size * rng.pick(&[0.0, 1e-4, 0.02, 1.0]);
    let Some(mut judge) = Judge::new(pair) else { return 0.0 };
    let (touches, gap, patch) =
        ask(pair, |_, a, b| (a.intersects(&b), a.separation(&b), a.manifold(&b, margin)));
    let gap = gap.unwrap_or_else(|| panic!("no separation for {pair:?}"));
    judge_overlap(&pair.0, &pair.1, touches);
    judge.separation(&gap);
    assert!(touches || gap.distance > 0.0, "{gap:?} for {pair:?}");
    judge.manifold(patch.as_ref(), margin);
    judge.worst
}

/// Casts the first of two shapes that meet along `normal`, and gives the worst error.
///
/// Head on, at any angle, or grazing; and from touch, from afar, or to just short of it.
pub fn check_cast<A: Party, B: Party>(rng: &mut Rng, (a, b): (A, B), normal: V) -> f64 {
    let along = normal.cross(rng.direction()).unit() + normal * f64::from(rng.power(-20, -2));
    let direction = [normal, rng.direction(), along][rng.below(3)];
    let motion = direction * ((a.body().size() + b.body().size()) * f64::from(rng.power(-6, 3)));
    let pair = (a.moved((motion * -rng.pick(&[0.0, 0.3, 0.5, 1.0])).round()), b);
    let (Some(mut judge), motion) = (Judge::new(&pair), motion.round()) else { return 0.0 };
    judge.cast(sweep(&pair, motion).as_ref(), motion);
    judge.worst
}

pub fn check_hard_cast<A: Party, B: Party>(rng: &mut Rng) -> f64 {
    let (pair, _, normal) = near_touching_at::<A, B>(rng);
    check_cast(rng, pair, normal)
}

fn sweep<A: Party, B: Party>(pair: &(A, B), motion: Vec3) -> Option<widehit::ShapeHit> {
    ask(pair, |_, a, b| a.sweep_against(motion, &b))
}

/// A mover that touches its target is free to leave it, and to move at right angles to the normal.
pub fn check_touching_is_free<A: Party, B: Party>(rng: &mut Rng) {
    let (a, b): (A, B) = (plain(rng, 0.5), plain(rng, 0.5));
    let away = 6.0_f64.max(a.body().size() + b.body().size());
    let pair = (a.moved((rng.direction() * away).round()), b);
    let motion = (b.body().middle() - pair.0.body().middle()).round() * 1.25;
    let hit = sweep(&pair, motion).unwrap();
    // From near by, the touch is found to within the slop of the casts that follow.
    let (near, step) = (pair.0.moved(motion * (hit.time * 0.98)), motion * 0.04);
    let hit = sweep(&(near, b), step).unwrap();
    let pair = (near.moved(step * hit.time), b);
    let along = hit.normal.cross(rng.direction().round());
    for motion in [along, along * 3.0 + hit.normal * 0.01, hit.normal] {
        assert_eq!(sweep(&pair, motion), None, "{pair:?} {motion:?}");
    }
    let again = sweep(&pair, motion).unwrap();
    assert!(again.time < 1e-3 && !again.starts_inside(), "{again:?} {pair:?}");
}
