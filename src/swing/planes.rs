//! How long two shapes that move and turn surely stay apart.
//!
//! Their distance is at least the gap along any normal, and that normal may turn. The usual bound takes every point to
//! close at the speed of the fastest, and so crawls wherever a shape slides. Here each corner has its own bound:
//!
//! 1. Its height along the normal stays above a parabola, with the true height and slope, and a bound on the curvature.
//!    That is zero for a corner on the axis, and for any that turns about the normal.
//! 2. The lowest parabola of one shape plus that of the other is concave. So the gap is open until that sum has its
//!    root, which is found from above, one pair of corners at a time.
//!
//! The bound is tight only if the normal turns as the true one does: with the target, with the mover, or so that an
//! edge of each stays flat. Those are the three separating functions of Catto, "Continuous Collision" (2013). He
//! chooses by the features, and tests where a step ends. Here they are tried in turn, and each holds for the whole
//! step.

use core::f32::consts::PI;
use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use crate::contact::Separation;
use crate::hull::{Corners, Hull};
use crate::lanes::{Backend, Chunk, Lanes, Mask, OCTET, Stack, Wide3, dispatch, inlined};
use crate::math::{self, Vec3};
use crate::shape::Layout;

/// The most pairs of corners that are tried in the search for the root. After that, a chord of the last pair gives a
/// safe time.
const MAX_PAIRS: usize = 6;
/// A normal is good enough if the corners that end its step close no more than this much faster than the contact,
/// and the step is at least half as long as the contact would take.
const TIGHT: f32 = 1.02;

/// One shape's corners and velocities at the present time.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub corners: Corners<'a>,
    pub pivot: Vec3,
    /// The velocity of the pivot. `spin` is the angular velocity.
    pub translation: Vec3,
    pub spin: Vec3,
    /// An upper bound on any corner's distance from the pivot.
    pub farthest: f32,
}

impl Moment<'_> {
    #[inline(always)]
    pub(super) fn velocity(&self, point: Vec3) -> Vec3 {
        self.translation + self.spin.cross(point - self.pivot)
    }
}

/// Where the mover and the target are nearest.
pub(super) struct Contact {
    /// The unit normal, toward the mover.
    normal: Vec3,
    points: [Vec3; 2],
    /// The speed at which the two nearest points approach each other along the normal.
    pub closing: f32,
}

impl Contact {
    /// The contact of a separation `found` whose first shape is the target.
    #[inline(always)]
    pub(super) fn new([mover, target]: &[Moment; 2], found: &Separation) -> Self {
        let (normal, points) = (found.normal, [found.point_b, found.point_a]);
        let closing = normal.dot(target.velocity(points[1]) - mover.velocity(points[0]));
        Self { normal, points, closing }
    }
}

/// A lower bound on the time that the gap at `contact` takes to shrink by `room`, which is positive. It is at most
/// `rest`.
#[cfg_attr(not(precompile), inline)]
pub(super) fn safe_step(moments: &[Moment; 2], contact: &Contact, room: f32, rest: f32) -> f32 {
    let step = longest_step(moments, contact, room, rest);
    if step >= rest || moments.iter().all(|it| it.corners.disc.is_none()) {
        return step;
    }
    // The bound on a rim suits a cylinder that rolls. One that tips on its rim moves like the box around it, so try
    // that box too.
    let boxed = moments.map(|it| {
        it.corners.boxed(contact.normal).map_or(it, |(corners, growth)| Moment {
            corners,
            farthest: it.farthest + growth,
            ..it
        })
    });
    math::max(longest_step(&boxed, contact, room, rest), step)
}

#[cfg_attr(not(precompile), inline)]
fn longest_step(moments: &[Moment; 2], contact: &Contact, room: f32, rest: f32) -> f32 {
    let &Contact { normal, points, closing } = contact;
    let ([mover, target], search) = (moments, Search { moments, normal, room, rest });
    let (mut longest, mut corners, is_many_turns) = (0.0, [0; 2], is_many_turns(moments, rest));
    for attempt in 0..3 + usize::from(is_many_turns) {
        let edge = |side: usize| moments[side].corners.get(corners[side]) - points[side];
        let step = search.step(match attempt {
            0 => Normal::Turning(target.spin),
            1 => Normal::Turning(mover.spin),
            2 => Normal::Turning(spin_between_edges(moments, normal, [edge(0), edge(1)])),
            _ => Normal::FacingCircles,
        });
        longest = math::max(step.time, longest);
        // When the normal turns with one shape, a corner of the other ends the step. Keep it for the third attempt's
        // edge.
        corners[attempt % 2] = step.corners[attempt % 2];
        let is_tight = step.closing <= closing * TIGHT && 2.0 * step.time * closing >= room;
        if is_tight && !is_many_turns || longest >= rest {
            break;
        }
    }
    longest
}

/// Like `safe_step`, for the gap along one given `normal` that turns with the angular velocity `spin`.
#[inline(always)]
pub(super) fn safe_step_along<L: Lanes>(
    moments: &[Moment; 2],
    [normal, spin]: [Vec3; 2],
    room: f32,
    rest: f32,
) -> f32 {
    Search { moments, normal, room, rest }.step_in::<L>(Normal::Turning(spin)).time
}

/// Whether the two have more than about half a turn to make in the `rest` of the time.
#[inline]
pub(super) fn is_many_turns([mover, target]: &[Moment; 2], rest: f32) -> bool {
    (mover.spin.max_abs() + target.spin.max_abs()) * rest >= PI
}

/// The angular velocity of a `normal` that stays square to an edge of the mover and to one of the target.
#[inline(always)]
pub(super) fn spin_between_edges(
    [mover, target]: &[Moment; 2],
    normal: Vec3,
    [ours, theirs]: [Vec3; 2],
) -> Vec3 {
    let (tilt, hinge) = (normal.cross(ours), theirs - normal * normal.dot(theirs));
    let spin = hinge * ((mover.spin - target.spin).dot(tilt) / hinge.dot(tilt));
    if spin.is_finite() { target.spin + spin } else { target.spin }
}

struct Search<'a> {
    moments: &'a [Moment<'a>; 2],
    /// The unit normal at the present time, toward the mover.
    normal: Vec3,
    room: f32,
    rest: f32,
}

#[derive(Clone, Copy)]
enum Normal {
    /// The normal turns with this angular velocity.
    Turning(Vec3),
    /// The normal is fixed, and each corner counts as the whole circle that it goes round. That suits many turns.
    FacingCircles,
}

/// A step, and the corner of each shape that ends it.
struct Step {
    time: f32,
    corners: [usize; 2],
    closing: f32,
}

impl Search<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn step(&self, normal: Normal) -> Step {
        dispatch!(Backend::best(), L => self.step_in::<L>(normal))
    }

    #[inline(always)]
    fn step_in<L: Lanes>(&self, normal: Normal) -> Step {
        let mut memory = [[MaybeUninit::uninit(); Hull::MAX_VERTICES / OCTET]; 2];
        let ([ours, theirs], [mover, target]) = (&mut memory, self.moments);
        let (mut ours, mut theirs) = (Stack::new(ours), Stack::new(theirs));
        // Any point can be the pivot of a shape that does not turn, and the other shape's pivot gives the least
        // curvature.
        let pivot = inlined!(|own: &Moment, other: &Moment| if own.spin == Vec3::ZERO {
            other.pivot
        } else {
            own.pivot
        });
        let pivots = [pivot(mover, target), pivot(target, mover)];
        let toward = self.normal;
        let lowest = self.fill::<L>(&mut ours, (mover, pivots[0]), (toward, normal))
            + self.fill::<L>(&mut theirs, (target, pivots[1]), (-toward, normal));
        let shared = Parabola { height: self.room - lowest, ..self.between_pivots(pivots, normal) }
            .plus(self.of_disc(mover, normal))
            .plus(self.of_disc(target, normal));
        let lowest_at = inlined!(|time: f32| {
            let ((a, own), (b, other)) =
                (lowest_at::<L>(ours.as_slice(), time), lowest_at::<L>(theirs.as_slice(), time));
            ([a, b], own.plus(other).plus(shared))
        });

        let (mut corners, mut sum) = lowest_at(0.0);
        let (start, mut time) = (sum.height, self.rest);
        if !start.gt(0.0) {
            return Step { time: 0.0, corners, closing: 0.0 };
        }
        for pair in 1..=MAX_PAIRS {
            time = math::max(math::min(sum.root(), time), 0.0);
            let (lowest, next) = lowest_at(time);
            let gap = next.at(time);
            if !gap.is_finite() {
                time = 0.0;
            }
            if lowest == corners || !gap.is_finite() || gap >= 0.0 {
                break;
            }
            (corners, sum) = (lowest, next);
            if pair == MAX_PAIRS {
                time = math::max(time * (start / (start - gap)), 0.0);
            }
        }
        Step { time, corners, closing: -sum.slope }
    }

    /// Stores the parabolas of a shape's corners, relative to its pivot, and gives its lowest corner's present height.
    #[inline(always)]
    fn fill<L: Lanes>(
        &self,
        parabolas: &mut Stack<Parabolas>,
        (Moment { corners, spin, farthest, .. }, pivot): (&Moment, Vec3),
        (up, normal): (Vec3, Normal),
    ) -> f32 {
        let turning = if let Normal::Turning(turning) = normal { turning } else { Vec3::ZERO };
        // The corners' angular velocity in the frame of the turning normal.
        let relative = *spin - turning;
        let (tilt, lean) = (up.cross(relative), turning.cross(up).length());
        // The axes of the two spins drift apart over time, so the bound on the curvature must grow.
        let parting = turning.cross(*spin).length() * self.rest;
        let (bend, arm) = (tilt.length() + parting, Wide3::splat(corners.center - pivot));
        let steady = lean * parting * farthest;

        let mut lowest = L::splat(f32::INFINITY);
        for block in corners.blocks {
            let mut columns = [Chunk::ZERO; 3];
            for first in (0..OCTET).step_by(L::WIDTH) {
                let corner = corners.load::<L>(block, first);
                let (height, radius) = (corner.dot(Wide3::splat(up)), corner + arm);
                let values = if let Normal::Turning(_) = normal {
                    let curvature = Wide3::splat(*spin).cross(radius).length().scale(bend)
                        + Wide3::splat(relative).cross(radius).length().scale(lean);
                    [height, radius.dot(Wide3::splat(tilt)), curvature + L::splat(steady)]
                } else {
                    let axis = spin.wide::<f32>().unit();
                    let axis: Vec3 = if axis.is_number() { axis.into() } else { up };
                    let across = up - axis * axis.dot(up);
                    let swing = Wide3::splat(axis).cross(radius).length().scale(across.length());
                    [height - radius.dot(Wide3::splat(across)) - swing, L::zero(), L::zero()]
                };
                for column in 0..3 {
                    values[column].store(&mut columns[column].0, first);
                }
                lowest = height.min(lowest);
            }
            parabolas.push_if(true, columns);
        }
        lowest.least().lane(0)
    }

    /// A bound on the change in how far a cylinder's rims hang below their centres; zero for any other shape.
    ///
    /// A rim hangs by the radius times the sine of the angle between the axis and the normal, so a spin about the axis
    /// does not count. Any parabola in the cosine that touches the sine lies above it. For a cap that lies flat, this
    /// takes one that touches at a slight tilt, which uses up a quarter of the room at most.
    #[inline(always)]
    fn of_disc(&self, Moment { corners, spin, .. }: &Moment, normal: Normal) -> Parabola {
        let Some((axis, radius)) = corners.disc.filter(|&(_, radius)| radius > 0.0) else {
            return Parabola::default();
        };
        let (up, sine) = (self.normal, axis.cross(self.normal).length());
        let Normal::Turning(turning) = normal else {
            let around = spin
                .normalized()
                .map_or(sine, |it| it.cross(up).length() + it.cross(axis).length());
            return Parabola {
                height: radius * (sine - math::min(around, 1.0)),
                ..Parabola::default()
            };
        };
        let (relative, lean) = (*spin - turning, turning.cross(up).length());
        let parting = turning.cross(*spin).length() * self.rest;
        let curvature = spin.cross(axis).length() * (up.cross(relative).length() + parting)
            + (relative.cross(axis).length() + parting) * lean;
        let touched = math::max(sine, math::min(self.room / (2.0 * radius), 1.0));
        let leverage = radius * axis.dot(up) / touched;
        Parabola {
            height: -radius * (touched - sine) * (touched - sine) / (2.0 * touched),
            slope: leverage * axis.cross(up).dot(relative),
            curvature: leverage.abs() * curvature,
        }
    }

    /// A lower bound on the change in the gap between the two `pivots` along the normal.
    #[inline(always)]
    fn between_pivots(&self, pivots: [Vec3; 2], normal: Normal) -> Parabola {
        let turning = if let Normal::Turning(turning) = normal { turning } else { Vec3::ZERO };
        let (up, drift) = (self.normal, self.moments[0].translation - self.moments[1].translation);
        let (offset, lean) = (pivots[0] - pivots[1], turning.cross(up));
        let speed = turning.cross(drift).length();
        let sideways = if speed > 0.0 { speed / turning.length() } else { 0.0 };
        let curvature = turning.cross(offset).length() + speed * self.rest + 2.0 * sideways;
        Parabola {
            height: 0.0,
            slope: up.dot(drift) + lean.dot(offset),
            curvature: lean.length() * curvature,
        }
    }
}

/// A bound from below on a height, over time.
#[derive(Clone, Copy, Default)]
struct Parabola<L = f32> {
    height: L,
    slope: L,
    /// The downward acceleration, which is not negative.
    curvature: L,
}

/// Eight parabolas, with a column for each field.
type Parabolas = [Chunk; 3];

impl<L: Lanes> Parabola<L> {
    #[inline(always)]
    fn read(column: impl Fn(usize) -> L) -> Self {
        Self { height: column(0), slope: column(1), curvature: column(2) }
    }

    #[inline(always)]
    fn at(&self, time: f32) -> L {
        self.height + (self.slope - self.curvature.scale(time / 2.0)).scale(time)
    }
}

impl Parabola {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let (height, slope) = (self.height + other.height, self.slope + other.slope);
        Self { height, slope, curvature: self.curvature + other.curvature }
    }

    /// The time at which the parabola falls to zero from a positive height; infinite or NaN if never. The slope's sign
    /// picks the form of the quadratic formula that has no cancellation.
    #[inline(always)]
    fn root(&self) -> f32 {
        let &Self { height, slope, curvature } = self;
        let speed = math::sqrt(slope * slope + 2.0 * curvature * height);
        let [above, below] = select_unpredictable(
            slope < 0.0,
            [2.0 * height, speed - slope],
            [slope + speed, curvature],
        );
        above / below
    }
}

/// The first of the `parabolas` that are lowest at this `time`, and its index.
#[inline(always)]
fn lowest_at<L: Lanes>(parabolas: &[Parabolas], time: f32) -> (usize, Parabola) {
    let height = inlined!(|block: &Parabolas, first: usize| {
        Parabola::read(inlined!(|column| L::load(&block[column].0, first))).at(time)
    });
    let mut lowest = L::splat(f32::INFINITY);
    for block in parabolas {
        for first in (0..OCTET).step_by(L::WIDTH) {
            lowest = height(block, first).min(lowest);
        }
    }
    let lowest = lowest.least();
    for (position, block) in parabolas.iter().enumerate() {
        for first in (0..OCTET).step_by(L::WIDTH) {
            let lanes = height(block, first).le(lowest).bits();
            if lanes != 0 {
                let lane = (first + lanes.trailing_zeros() as usize) % OCTET;
                return (
                    position * OCTET + lane,
                    Parabola::read(inlined!(|column| block[column].0[lane])),
                );
            }
        }
    }
    // Every height has overflowed, so no time is safe.
    (usize::MAX, Parabola { height: f32::NEG_INFINITY, ..Parabola::default() })
}
