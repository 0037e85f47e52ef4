//! Cylinders around points.
//!
//! Along one direction, the smallest circle and the two farthest points give the smallest cylinder. Principal axes do
//! not find that direction: a drum about as high as it is wide has none, and a coin needs it to within its thickness.
//!
//! 1. Judge the directions that start the [search for a box](super::search), on the same sample of extreme points.
//! 2. Tilt the best few by ever smaller steps while that helps (a compass search), and the best of those further.
//! 3. Add the points of the cloud that stick out to the sample, and repeat until none does.

use core::ops::Range;

use super::axial::{self, across};
use super::cloud::{Blocks, Cloud};
use super::frame::Frame;
use super::sample::{CAPACITY, Sample};
use super::search::{self, DIRECTIONS, SEEDS};
use super::{MEASURING_ERROR, covariance, round_up};
use crate::error::Error;
use crate::fixed::insertion_sort;
use crate::math::{self, DVec3, Vec3};
use crate::shape::Cylinder;

/// The search for a circle stops once its radius is within this factor of the minimal one. More would hide the gain of
/// a small tilt.
const RATIO: f64 = 1.0 + 1e-6;
/// A direction replaces another only if it costs less than this share of the other's cost, so that rounding tilts no
/// exact axis.
const BETTER: f64 = 1.0 - 1e-5;
/// The search ends once the cost on the whole cloud is within this factor of the cost on the sample.
const WORTHWHILE: f64 = 1.001;
/// The most rounds of adding outliers to the sample. Each is a few passes over the cloud, and adds up to four points.
const MAX_ROUNDS: usize = (CAPACITY - SEEDS) / 4;
/// How many of the best starting directions are refined by tilting.
const FINALISTS: usize = 4;
/// The range of the tilts that are tried on each finalist, in radians.
const COARSE: Range<f64> = 1.0 / 256.0..1.0 / 4.0;
/// The range of the tilts that are tried on the winner, in radians. The least is lost when the axis is rounded to
/// `f32`.
const FINE: Range<f64> = 1.0 / 16_777_216.0..1.0 / 64.0;
/// The most trial tilts in one compass search.
const MAX_TRIALS: usize = 400;
/// The number of trials that must fail in a row before the tilt is halved.
const PATIENCE: usize = 5;
/// The cosine and the sine of the golden angle, by which the bearing turns after a failed trial. Bearings then never
/// repeat, so some of them follow a crease in the cost.
const TURN: [f64; 2] = [-0.737_368_878_078_319_7, 0.675_490_294_261_523_8];

impl Cylinder {
    /// A tight cylinder around the points; empty if there are none.
    ///
    /// It is the best that a local search finds, and not always the smallest. Flat points get a disc, and points in a
    /// line a segment, but for rounding. The time is linear in the number of points.
    ///
    /// ```
    /// use widehit::{Cylinder, Obb};
    ///
    /// let tile = Obb::from_quat([0.0; 3], [3.0, 0.1, 4.0], [0.1, 0.2, 0.3, 0.9]);
    /// let coin = Cylinder::from_points(&tile.corners())?;
    /// assert!(coin.radius < 5.001 && coin.half_height < 0.101);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, |cloud| around(cloud, tight_axis(cloud)))
    }
}

/// The smallest cylinder along a unit axis, and its padded volume but for a constant factor.
#[derive(Clone, Copy)]
struct AxialFit {
    axis: DVec3,
    center: DVec3,
    cost: f64,
}

impl AxialFit {
    /// Fits `cloud` along `axis`. `padding` is added to the radius and the height in the cost, so that discs compare by
    /// area and segments by length.
    fn new(cloud: Cloud<'_>, axis: DVec3, padding: f64) -> Self {
        let origin: DVec3 = axial::center(cloud, axis, RATIO);
        let start = [f64::INFINITY, f64::NEG_INFINITY, 0.0];
        let [low, high, squared] = cloud.fold(start, |[low, high, squared], point| {
            let (height, aside) = ((point - origin).dot(axis), across(point - origin, axis));
            [
                math::min(height, low),
                math::max(height, high),
                math::max(aside.length_squared(), squared),
            ]
        });
        let radius: f64 = libm::sqrt(squared) + padding;
        let center: DVec3 = origin + axis * ((low + high) * 0.5);
        Self { axis, center, cost: radius * radius * (high - low + padding) }
    }

    /// Becomes `other` if that is cheaper, and tells whether it did.
    fn improve(&mut self, other: Self) -> bool {
        let is_better: bool = other.cost < self.cost * BETTER;
        if is_better {
            *self = other;
        }
        is_better
    }
}

/// A sample as a cloud of its own, with the anchor that its points are relative to.
struct AnchoredSample<'a>(&'a Sample, DVec3);

impl Blocks for AnchoredSample<'_> {
    fn for_each_block(&self, visit: &mut dyn FnMut(&[Vec3])) {
        self.0.points().iter().for_each(|&point| visit(&[(point + self.1).round()]));
    }
}

fn tight_axis(cloud: Cloud<'_>) -> DVec3 {
    // Rounding the points makes a disc about this thick.
    let largest: f32 =
        cloud.fold(0.0, |largest, point| math::max(point.round().max_abs(), largest));
    let padding: f64 = f64::from(largest) * f64::from(2.0 * f32::EPSILON);
    let principal: Frame = covariance::of_points(cloud);
    let mut sample: Sample = search::seeded(cloud, principal, padding);
    let mut best = AxialFit { axis: DVec3::AXES[1], center: cloud.anchor, cost: f64::INFINITY };
    for _ in 0..MAX_ROUNDS {
        let starts = [best.axis].into_iter().chain(DIRECTIONS).chain(principal.0);
        let starts = starts.chain(search::ditetrahedron_axes(&sample));
        let anchored = AnchoredSample(&sample, cloud.anchor);
        let few = Cloud::new(&anchored, sample.points().len(), cloud.anchor.round());
        let hoped: AxialFit = best_from(starts, &|axis| AxialFit::new(few, axis, padding));
        best.improve(AxialFit::new(cloud, hoped.axis, padding));
        if best.cost <= hoped.cost * WORTHWHILE {
            break;
        }
        add_outliers(&mut sample, cloud, hoped);
    }
    best.axis
}

/// The best fit that a search finds from these directions, which may have any length.
fn best_from(starts: impl Iterator<Item = DVec3>, judge: &dyn Fn(DVec3) -> AxialFit) -> AxialFit {
    let none = AxialFit { axis: DVec3::AXES[1], center: DVec3::default(), cost: f64::INFINITY };
    let mut finalists = [none; FINALISTS];
    for start in starts.filter_map(DVec3::normalized).map(judge) {
        // Starts that lie within the first tilt of each other lead to one fit, and would crowd out the others.
        let is_near = |other: &AxialFit| {
            other.cost.is_finite() && other.axis.cross(start.axis).length() < COARSE.end
        };
        let rival: usize = finalists.iter().position(is_near).unwrap_or(FINALISTS - 1);
        finalists[rival.min(FINALISTS - 1)].improve(start);
        insertion_sort(&mut finalists, |finalist| finalist.cost);
    }
    let mut best: AxialFit = none;
    for finalist in finalists.into_iter().filter(|finalist| finalist.cost.is_finite()) {
        best.improve(tilted(finalist, COARSE, judge));
    }
    tilted(best, FINE, judge)
}

fn tilted(mut best: AxialFit, tilts: Range<f64>, judge: &dyn Fn(DVec3) -> AxialFit) -> AxialFit {
    let Some(Frame([mut ahead, mut aside, _])) = Frame::about(best.axis) else { return best };
    let (mut tilt, mut failures) = (tilts.end, 0);
    for _ in 0..MAX_TRIALS {
        let trial: Option<DVec3> = (best.axis + ahead * tilt).normalized();
        if trial.is_some_and(|axis| best.improve(judge(axis))) {
            // Longer steps get along a crease before the trials run out.
            (tilt, failures) = (math::min(tilt * 2.0, tilts.end), 0);
            continue;
        }
        (ahead, aside) = (ahead * TURN[0] + aside * TURN[1], aside * TURN[0] - ahead * TURN[1]);
        failures += 1;
        if failures % PATIENCE == 0 {
            tilt /= 2.0;
        }
        if tilt < tilts.start {
            break;
        }
    }
    best
}

/// Adds the points farthest along the axis of `fit`, and the one farthest from that axis in each of its halves.
fn add_outliers(sample: &mut Sample, cloud: Cloud<'_>, fit: AxialFit) {
    search::add_extremes(sample, cloud, &[fit.axis]);
    let mut widest = [(0.0, cloud.anchor); 2];
    cloud.for_each(|point| {
        let offset: DVec3 = point - fit.center;
        let half = &mut widest[usize::from(offset.dot(fit.axis) > 0.0)];
        let squared: f64 = across(offset, fit.axis).length_squared();
        if squared > half.0 {
            *half = (squared, point);
        }
    });
    widest.into_iter().for_each(|(_, point)| sample.insert(point - cloud.anchor));
}

/// The cylinder along this unit direction, rounded to `f32`, that holds every point.
fn around(cloud: Cloud<'_>, direction: DVec3) -> Cylinder {
    let axis: Vec3 = direction.round();
    let unit: DVec3 = DVec3::from(axis).normalized().unwrap_or(direction);
    let center: Vec3 = AxialFit::new(cloud, unit, 0.0).center.round();
    // The centre can lie beyond every point, and so beyond the range of `f32`.
    let center: Vec3 = center.min(Vec3::splat(f32::MAX)).max(Vec3::splat(f32::MIN));
    let [half_height, radius] = cloud.fold([0.0; 2], |[half_height, radius], point| {
        let offset: DVec3 = point - center.into();
        let height: f64 = offset.dot(unit).abs() + offset.abs().dot(unit.abs()) * MEASURING_ERROR;
        let aside: f64 = across(offset, unit).length() + offset.length() * MEASURING_ERROR;
        [math::max(half_height, height), math::max(radius, aside)]
    });
    Cylinder { center, half_height: round_up(half_height), radius: round_up(radius), axis }
}
