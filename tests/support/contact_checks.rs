//! The contract of separations, manifolds and casts, checked against `f64`.

use std::fmt::Debug;

use widehit::traits::{Collides, Intersects};
use widehit::{Backend, Manifold, Separation, ShapeHit, Vec3, VecBatch};

use super::oracle::{Body, Core, Exact, TOLERANCE, minimize_in, scale};
use super::rng::Rng;
use super::scenes::Sample;
use super::touching::{
    Placeable, awkward_half, awkward_rotations, near_touching_at, size_and_position,
};
use super::vector::{UNIT, V, v};

/// The gap between the shadows of two bodies on a unit direction, from `a` toward `b`.
pub fn gap_along(a: &Body, b: &Body, normal: V) -> f64 {
    let origin = a.core.vertices()[0];
    let heights = |body: &Body| {
        body.core.extremes(normal).into_iter().map(move |at| (at - origin).dot(normal))
    };
    heights(b).fold(f64::MAX, f64::min) - heights(a).fold(f64::MIN, f64::max) - a.radius - b.radius
}

/// By search where the cores are apart. Otherwise by trying the direction across every two edges.
pub fn signed_distance(a: &Body, b: &Body) -> f64 {
    let (gap, radii) = (a.gap(b), a.radius + b.radius);
    let is_signed =
        [a, b].iter().any(|it| matches!(it.core, Core::Hull { .. } | Core::Cylinder(_)));
    if is_signed || gap + radii > (a.size() + b.size()) * 1e-12 {
        return gap;
    }
    let mut directions = Vec::from(UNIT);
    for [from, to] in a.core.edges().into_iter().chain(b.core.edges()) {
        if from != to
            && directions.iter().all(|known| known.cross((to - from).unit()).length() > 1e-14)
        {
            directions.push((to - from).unit());
        }
    }
    let across = directions
        .iter()
        .flat_map(|&first| directions.iter().map(move |&second| first.cross(second)));
    let gaps = across.filter(|axis| axis.length() > 0.0).map(|axis| gap_along(a, b, axis.unit()));
    gaps.fold(f64::MIN, f64::max).min(-radii)
}

/// Two shapes that barely touch, overlap, share a centre, or are well apart.
pub fn hard_pair<A: Placeable, B: Placeable>(rng: &mut Rng) -> (A, B) {
    if rng.one_in(8) {
        let ((size, center), [turn_a, turn_b]) = (size_and_position(rng), awkward_rotations(rng));
        let (ratio, stray) = (rng.pick(&[1.0, 1.0, 1e-3, 1e3]), rng.pick(&[0.0, 1e-6, 0.01, 1.0]));
        let (half, other) = (awkward_half(rng, size), awkward_half(rng, size * ratio));
        let other = if rng.one_in(4) { half } else { other };
        let offset = rng.vector(-size, size) * stray;
        return (A::put(center, half, turn_a), B::put(center + offset, other, turn_b));
    }
    let ((a, b), _, normal) = near_touching_at::<A, B>(rng);
    let size = a.body().size() + b.body().size();
    let push = f64::from(rng.range(-1.0, 1.0) * rng.power(-14, 2)) * size;
    let offset = match rng.below(4) {
        0 => return (a, b),
        1 => rng.direction() * push,
        _ => normal * push,
    };
    (a, b.moved(offset.round()))
}

/// The truth about a pair, and the worst error so far as a fraction of what the tolerance is measured by.
pub struct Judge<'a> {
    a: Body,
    b: Body,
    scale: f64,
    pub distance: f64,
    pub worst: f64,
    case: &'a dyn Debug,
}

impl<'a> Judge<'a> {
    /// `None` outside the contract's range.
    pub fn new<A: Exact, B: Exact>(pair: &'a (A, B)) -> Option<Self> {
        let (a, b, scale) = (pair.0.body(), pair.1.body(), scale(&pair.0, &pair.1));
        let distance = signed_distance(&a, &b);
        let is_in_range =
            [scale, scale + distance.abs()].iter().all(|size| (1e-6..1.6e7).contains(size));
        is_in_range.then(|| Self {
            a,
            b,
            scale: scale + distance.abs(),
            distance,
            worst: 0.0,
            case: pair,
        })
    }

    pub fn tolerance(&self) -> f64 {
        self.scale * TOLERANCE
    }

    #[track_caller]
    fn small(&mut self, error: f64, what: &str, found: &dyn Debug) {
        let (error, truth, case) = (error / self.scale, self.distance, self.case);
        assert!(
            error <= TOLERANCE,
            "{what} is off by {error:e}: {found:?}, truly {truth:e}, for {case:?}"
        );
        self.worst = self.worst.max(error);
    }

    /// A point is given in the world's coordinates, and so is rounded as they are.
    #[track_caller]
    fn on_surface(&mut self, body: Body, point: V, what: &str, found: &dyn Debug) {
        let rounding = point.largest() * f64::from(f32::EPSILON) * 2.0;
        self.small(body.signed_distance(point).abs() - rounding, what, found);
    }

    #[track_caller]
    fn normal_and_distance(&mut self, normal: Vec3, distance: f32, found: &dyn Debug) {
        assert!((v(normal).length() - 1.0).abs() < 2e-6, "{found:?} for {:?}", self.case);
        self.small((f64::from(distance) - self.distance).abs(), "the distance", found);
        self.small(
            (gap_along(&self.a, &self.b, v(normal).unit()) - self.distance).abs(),
            "the gap",
            found,
        );
    }

    #[track_caller]
    pub fn separation(&mut self, found: &Separation) {
        let (on_a, on_b) = (v(found.point_a), v(found.point_b));
        self.normal_and_distance(found.normal, found.distance, found);
        self.on_surface(self.a, on_a, "the first point", found);
        self.on_surface(self.b, on_b, "the second point", found);
        let rounding = on_a.largest().max(on_b.largest()) * f64::from(f32::EPSILON) * 4.0;
        let along = (on_b - on_a).dot(v(found.normal));
        self.small((along - self.distance).abs() - rounding, "the points' gap", found);
    }

    #[track_caller]
    pub fn manifold(&mut self, found: Option<&Manifold>, margin: f32) {
        let Some(found) = found else {
            // The oracle takes a gap as small as its own rounding for a touch.
            return assert!(
                self.distance + self.scale * 1e-11 > margin.into(),
                "none within {margin:e} for {:?}",
                self.case
            );
        };
        self.normal_and_distance(found.normal, found.distance(), found);
        for (index, point) in found.points().iter().enumerate() {
            assert!(found.points()[..index].iter().all(|other| other.id != point.id), "{found:?}");
            assert!(point.distance >= found.distance(), "{found:?}");
            self.small(f64::from(point.distance - margin), "the margin", found);
            self.on_surface(self.a, v(point.position), "a point", found);
            if index > 0 {
                let opposite = v(point.position) + v(found.normal) * point.distance.into();
                self.on_surface(self.b, opposite, "the opposite of a point", found);
            }
        }
    }

    /// Rule 7, with the slop no deeper than the tolerance.
    #[track_caller]
    pub fn cast(&mut self, found: Option<&ShapeHit>, motion: Vec3) {
        let (a, b, motion) = (self.a, self.b, v(motion));
        let at = |time: f64| signed_distance(&a.moved(motion * time), &b);
        self.scale = a.largest_coordinate().max(b.largest_coordinate()) * 2.0 + motion.largest();
        // A cylinder's distance is slow to find, and known to no more than these steps resolve.
        let steps = if a.core.is_cylinder() || b.core.is_cylinder() { 32 } else { 72 };
        let deepest = |end: f64| -minimize_in(steps, |part| at(part * end)).0;
        let found = &(found, motion);
        let Some(hit) = found.0 else { return self.small(deepest(1.0), "a miss", found) };
        let (time, there) = (f64::from(hit.time), a.moved(motion * hit.time.into()));
        assert!(
            (0.0..=1.0).contains(&time) && (v(hit.normal).length() - 1.0).abs() < 2e-6,
            "{found:?}"
        );
        self.on_surface(b, v(hit.point), "the point", found);
        if hit.starts_inside() {
            assert_eq!(time, 0.0);
            self.small(self.distance, "a start inside", found);
        } else {
            assert!(
                v(hit.normal).dot(motion) < motion.length() * 1e-6,
                "{found:?} for {:?}",
                self.case
            );
            self.small(at(time).abs(), "the first touch", found);
            self.small(there.signed_distance(v(hit.point)), "the point on the mover", found);
            self.small(deepest(time), "the way there", found);
        }
    }
}

/// Checks the separation and a manifold of a pair, and gives the worst error.
pub fn contacts<A: Sample + Collides<B> + Intersects<B>, B: Sample>(
    pair: &(A, B),
    margin: f32,
) -> f64 {
    let Some(mut judge) = Judge::new(pair) else { return 0.0 };
    let separation = pair.0.separation(&pair.1).unwrap_or_else(|| panic!("none for {pair:?}"));
    judge.separation(&separation);
    assert!(separation.distance > 0.0 || pair.0.intersects(&pair.1), "{separation:?} for {pair:?}");
    judge.manifold(pair.0.manifold(&pair.1, margin).as_ref(), margin);
    judge.worst
}

pub fn cast<A: Sample + Collides<B>, B: Sample>(pair: &(A, B), motion: Vec3) -> f64 {
    let Some(mut judge) = Judge::new(pair) else { return 0.0 };
    judge.cast(pair.0.sweep_against(motion, &pair.1).as_ref(), motion);
    judge.worst
}

/// Debug text tells the signs of zero apart, and equates NaNs.
#[track_caller]
pub fn assert_same<T: Debug + PartialEq>(found: &[T], expected: &[T], case: &dyn Debug) {
    assert!(
        found == expected || format!("{found:?}") == format!("{expected:?}"),
        "{found:?} is not {expected:?} for {case:?}"
    );
}

/// Checks that every back end gives the one-pair answers for rows that go together.
pub fn pairwise<A: Sample + Collides<B>, B: Sample>(pairs: &[(A, B, Vec3)], margin: f32) {
    let (a, b, motions): (VecBatch<A>, VecBatch<B>, VecBatch<Vec3>) =
        pairs.iter().copied().collect();
    let gaps: Vec<_> = pairs.iter().map(|(a, b, _)| a.separation(b)).collect();
    let patches: Vec<_> = pairs.iter().map(|(a, b, _)| a.manifold(b, margin)).collect();
    let hits: Vec<_> = pairs.iter().map(|(a, b, motion)| a.sweep_against(*motion, b)).collect();
    let room = pairs.len() + 1;
    for backend in Backend::available() {
        let (a, case) = (a.with_backend(backend), &(backend, pairs));
        assert_same(a.separations_pairwise(&b, &mut vec![None; room]).unwrap(), &gaps, case);
        assert_same(
            a.manifolds_pairwise(&b, margin, &mut vec![None; room]).unwrap(),
            &patches,
            case,
        );
        assert_same(a.sweeps_pairwise(&motions, &b, &mut vec![None; room]).unwrap(), &hits, case);
    }
}
