//! A shortcut for two boxes.
//!
//! Any plane between them gives a safe step. The widest of their fifteen axes is found in two registers, far sooner
//! than their separation, and it also tells which way the normal should turn.

use core::ops::ControlFlow::{self, Break, Continue};

use super::SwingHit;
use super::advance::{Pair, Progress};
use super::body::Body;
use super::planes::{Moment, is_many_turns, safe_step_along, spin_between_edges};
use crate::contact::Separation;
use crate::hull::Corners;
use crate::kernel::{Body as _, InFrame};
use crate::lanes::{Backend, Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::Vec3;
use crate::shape::{Layout, Obb};

/// The shortcut may crawl where a separation would not, so it gives up after this many steps.
const MAX_STEPS: usize = 12;

/// The two edge directions whose cross product is each separating axis: 0 to 2 are the mover's, and 3 to 5 the
/// target's. Face normals come first, and so win ties.
const EDGES: [[usize; 16]; 2] = [
    [4, 5, 3, 1, 2, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2],
    [5, 3, 4, 2, 0, 1, 3, 4, 5, 3, 4, 5, 3, 4, 5, 5],
];

impl Pair<'_> {
    /// Advances two boxes by separating axes alone. Returns `Break` with the answer if that settles it, or `Continue`
    /// if the general method must go on from `progress`.
    #[cfg_attr(not(precompile), inline)]
    pub(super) fn approach(
        &self,
        boxes: [&Obb; 2],
        progress: &mut Progress,
    ) -> ControlFlow<Option<SwingHit>> {
        dispatch!(Backend::best(), L => {
            let mut target = posed(self.target, boxes[1], 0.0);
            for _ in 0..MAX_STEPS {
                let mover = posed(self.mover, boxes[0], progress.time);
                if self.target.rotor.angle > 0.0 {
                    target = posed(self.target, boxes[1], progress.time);
                }
                let (moments, (gap, normal, edges)) = ([mover.1, target.1], widest_axis::<L>([&mover.0, &target.0]));
                if gap - self.padding <= -self.slop && progress.time > 0.0 {
                    let found = meeting([&mover.0, &target.0], (gap, normal, edges), self.slop);
                    let at = inlined!(|time: f64| {
                        let pair = [&posed(self.mover, boxes[0], time).0, &posed(self.target, boxes[1], time).0];
                        meeting(pair, widest_axis::<L>(pair), self.slop)
                    });
                    let hit = found.and_then(inlined!(|it| self.blocked(progress, &moments, &it, at)));
                    return if hit.is_some() { Break(hit) } else { Continue(()) };
                }
                if !(gap - self.padding).gt(-self.slop) || is_many_turns(&moments, 1.0) {
                    break;
                }
                let spin = match edges {
                    [3..=5, _] => moments[1].spin,
                    [_, 0..=2] => moments[0].spin,
                    [ours, theirs] => {
                        spin_between_edges(&moments, normal, [mover.0.axes[ours % 3], target.0.axes[theirs % 3]])
                    }
                };
                let safe = inlined!(|room, rest| safe_step_along::<L>(&moments, [normal, spin], room, rest));
                if self.step(progress, gap - self.padding, safe).is_none() {
                    return Break(None);
                }
            }
            Continue(())
        })
    }
}

/// The box and the motion at `time` of a `body` whose centred shape is the box `centered`.
#[inline(always)]
fn posed(body: &Body, centered: &Obb, time: f64) -> (Obb, Moment<'static>) {
    let (placement, arm) = body.placement(time);
    let posed = Obb { center: placement.position, ..centered.out_of_frame(&placement) };
    (posed, body.moment(Corners::of_box(&posed), arm))
}

/// The separating axis with the widest gap: that gap, its normal toward the mover, and the two [`EDGES`] that it is
/// perpendicular to.
#[inline(always)]
fn widest_axis<L: Lanes>([mover, target]: [&Obb; 2]) -> (f32, Vec3, [usize; 2]) {
    let ([a, b, c], [d, e, f]) = (mover.axes, target.axes);
    let (edges, between) = ([a, b, c, d, e, f], mover.center - target.center);
    let (mut widest, mut normal, mut winner) = (f32::NEG_INFINITY, Vec3::ZERO, 0);
    let mut offer = inlined!(|first: usize| {
        let edge = inlined!(|side: usize| {
            let field = inlined!(|axis: usize, lane: usize| edges
                [EDGES[side][(first + lane) % 16] % 6]
                .to_array()[axis]);
            Wide3::read(&inlined!(|axis| L::from_fn(inlined!(|lane| field(axis, lane)))), 0)
        });
        let axis = edge(0).cross(edge(1));
        let reach = inlined!(|Obb { half_extents, axes: [x, y, z], .. }: &Obb| {
            axis.along(&[Wide3::splat(*x), Wide3::splat(*y), Wide3::splat(*z)])
                .abs()
                .dot(Wide3::splat(*half_extents))
        });
        // Edges that are parallel, or nearly so, have no axis.
        let (squared, along) = (axis.length_squared(), axis.dot(Wide3::splat(between)));
        let (inverse, exists) = (squared.sqrt().inverse(), squared.gt(L::splat(f32::EPSILON)));
        let gaps = (along.abs() - reach(mover) - reach(target)) * inverse;
        let gaps = L::select(exists & gaps.is_number(), gaps, L::splat(f32::NEG_INFINITY));
        let top = gaps.greatest();
        let lane = gaps.ge(top).bits().trailing_zeros() as usize;
        let toward = (axis * L::select(along.lt(L::zero()), -inverse, inverse)).lane(lane);
        let (new, old) = ((top.lane(0), toward, first + lane), (widest, normal, winner));
        (widest, normal, winner) = core::hint::select_unpredictable(new.0 > old.0, new, old);
    });
    if L::WIDTH == 8 {
        offer(0);
        offer(8);
    } else {
        (0..16).step_by(L::WIDTH).for_each(offer);
    }
    (widest, normal, [EDGES[0][winner % 16], EDGES[1][winner % 16]])
}

/// The separation of the target from the mover, if they overlap by their [widest axis](widest_axis), and a corner or
/// two edges meet there. Where whole edges or faces lie on each other, the point may be on only one, and then this
/// gives `None`.
#[inline(always)]
fn meeting(
    [mover, target]: [&Obb; 2],
    (distance, normal, edges): (f32, Vec3, [usize; 2]),
    slop: f32,
) -> Option<Separation> {
    let (ours, theirs) = (mover.support(-normal) - normal * distance, target.support(normal));
    let point_a = match edges {
        [3..=5, _] => ours,
        [_, 0..=2] => theirs,
        [own, other] => {
            let (aside, edge) = (normal.cross(mover.axes[own % 3]), target.axes[other % 3]);
            theirs + edge * ((ours - theirs).dot(aside) / edge.dot(aside))
        }
    };
    let point_b = point_a + normal * distance;
    let holds = inlined!(|obb: &Obb, point: Vec3| {
        let obb = obb.wide::<f32>();
        (obb.local(point.wide()).abs() - obb.half_extents).le(Wide3::all(slop))
    });
    (holds(target, point_a) & holds(mover, point_b)).then_some(Separation {
        distance,
        normal,
        point_a,
        point_b,
    })
}
