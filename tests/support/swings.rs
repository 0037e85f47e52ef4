//! Casts that turn, against dense sampling in `f64`. Tests and the fuzzer share it.

use std::fmt::Debug;

use widehit::{Swing, SwingHit};

use super::contact_checks::gap_along;
use super::drum::Drum;
use super::hulls::polytope_distance;
use super::oracle::{Body, Core, TOLERANCE};
use super::vector::{ORIGIN, V, v};

/// No two samples are nearer in time than this.
const FINEST: f64 = 1.0 / 65_536.0;

/// A body and its motion.
#[derive(Clone, Copy, Debug)]
pub struct Swinging(pub Body, pub Swing);

impl Swinging {
    /// Rodrigues' rotation.
    fn turned(&self, vector: V, time: f64) -> V {
        let angle = v(self.1.rotation).length();
        if angle == 0.0 {
            return vector;
        }
        let (axis, (sine, cosine)) = (v(self.1.rotation).unit(), (angle * time).sin_cos());
        let along = axis * axis.dot(vector);
        along + (vector - along) * cosine + axis.cross(vector) * sine
    }

    pub fn at(&self, time: f64) -> Body {
        let (pivot, turned) = (v(self.1.pivot), |vector| self.turned(vector, time));
        let moved = |point: V| pivot + v(self.1.translation) * time + turned(point - pivot);
        let core = match self.0.core {
            Core::Segment(ends) => Core::Segment(ends.map(moved)),
            Core::Triangle(corners) => Core::Triangle(corners.map(moved)),
            Core::Block { center, half, axes } => {
                Core::Block { center: moved(center), half, axes: axes.map(turned) }
            }
            Core::Hull { model, center, axes } => {
                Core::Hull { model, center: moved(center), axes: axes.map(turned) }
            }
            Core::Cylinder(drum) => {
                Core::Cylinder(Drum { center: moved(drum.center), axis: turned(drum.axis), ..drum })
            }
        };
        Body { core, ..self.0 }
    }

    /// The greatest speed that its turning gives a corner.
    fn turning_speed(&self) -> f64 {
        let speed = |corner: V| v(self.1.rotation).cross(corner - v(self.1.pivot)).length();
        self.0.core.greatest(speed)
    }
}

fn distance(a: &Body, b: &Body) -> f64 {
    if a.core.is_cylinder() || b.core.is_cylinder() {
        return a.gap(b);
    }
    polytope_distance(&a.core, &b.core) - a.radius - b.radius
}

/// A quick bound on that from below, by steps of Frank and Wolfe.
fn least_distance(a: &Body, b: &Body) -> f64 {
    let (ours, theirs) = (a.core.farthest(), b.core.farthest());
    let (mut nearest, mut widest) = (theirs(ORIGIN) - ours(ORIGIN), f64::MIN);
    for _ in 0..24 {
        let step = theirs(-nearest) - ours(nearest) - nearest;
        widest = widest.max((nearest + step).dot(nearest.unit()));
        nearest = nearest + step * (-nearest.dot(step) / step.dot(step)).clamp(0.0, 1.0);
        if nearest.length() < 1.25 * widest || nearest.length().is_nan() {
            break;
        }
    }
    widest - a.radius - b.radius
}

/// The radius of a ball inside, or less.
fn thickness(body: &Body) -> f64 {
    (-body.signed_distance(body.middle())).max(0.0)
}

/// Holds what was `found` for a mover and a target to the contract. It gives the samples that it has taken.
#[track_caller]
pub fn check([mover, target]: [Swinging; 2], found: Option<SwingHit>, case: &dyn Debug) -> usize {
    let case = &(found, mover.1, target.1, case);
    let reach = [mover, target].map(|it| it.0.largest_coordinate() + v(it.1.pivot).largest());
    // The slop is at most a quarter of this.
    let tolerance = (reach[0] + reach[1]) * TOLERANCE;
    // Shapes that together are too thin to sink are stopped if they come to touch at all.
    let is_thin = thickness(&mover.0) + thickness(&target.0)
        < (mover.0.size() + target.0.size()) * TOLERANCE / 64.0;
    let allowed =
        if is_thin && distance(&mover.0, &target.0) > tolerance { 0.0 } else { tolerance / 2.0 };
    let speed = (v(mover.1.translation) - v(target.1.translation)).length()
        + mover.turning_speed()
        + target.turning_speed();

    let (mut time, mut samples, end) = (0.0, 0, found.map_or(1.0, |hit| f64::from(hit.time)));
    while time < end {
        let (a, b) = (mover.at(time), target.at(time));
        let mut gap = least_distance(&a, &b);
        if gap < speed * FINEST * 16.0 {
            gap = distance(&a, &b);
            assert!(
                gap > -allowed,
                "sunk by {:e} tolerances at {time}: {case:?}",
                -gap / tolerance
            );
        }
        (time, samples) = (time + ((gap + allowed) / speed).max(FINEST), samples + 1);
    }

    let Some(hit) = found else { return samples };
    assert!(
        (0.0..=1.0).contains(&hit.time) && (v(hit.normal).length() - 1.0).abs() < 1e-5,
        "{case:?}"
    );
    if hit.stopped_early {
        return samples;
    }
    let (a, b) = (mover.at(end), target.at(end));
    let (gap, tolerance) = (distance(&a, &b), tolerance + speed * f64::from(f32::EPSILON));
    assert!((gap + f64::from(hit.depth)).abs() <= tolerance, "the gap is {gap:e}: {case:?}");
    assert!(b.signed_distance(v(hit.point)).abs() <= tolerance, "off the target: {case:?}");
    if hit.starts_inside() {
        assert!(
            hit.time == 0.0 && (gap_along(&b, &a, v(hit.normal)) - gap).abs() <= tolerance,
            "{case:?}"
        );
    } else {
        // A normal's angle is not promised, and a round target's point turns with it.
        let aside = (b.radius * tolerance).sqrt() / 8.0;
        assert!(
            a.signed_distance(v(hit.point)) <= 2.0 * tolerance + aside,
            "off the mover: {case:?}"
        );
        let ahead = b.signed_distance(v(hit.point) + v(hit.normal) * (256.0 * tolerance));
        assert!(ahead > 128.0 * tolerance, "the normal does not leave the target: {case:?}");
    }
    samples
}
