//! Finding ghost contacts, without knowing which triangles are neighbours.
//!
//! A triangle alone may push a shape off one of its edges, although the surface goes on there. Such a normal
//! is a ghost, and makes a sliding box trip. Engines store the angle at each edge to tell. Here the
//! triangles that are in contact tell each other, which also works across T-junctions and overlaps:
//!
//! 1. A contact with an edge or a corner is a ghost if another triangle passes through its point and rises
//!    above the plane of the contact. On a real convex edge, everything falls away from that plane.
//! 2. Any contact is one if its triangle only reaches up to the plane of a contact with a face, from below.
//!    That is the side of the next block in a floor of blocks, or a ledge seen from above.
//! 3. A ghost still bears weight. It takes the normal of a real contact whose plane hides its triangle, or
//!    else that of its own face.

use core::ops::ControlFlow;

use super::Bsp;
use super::candidates::{Interest, Order};
use super::path::Path;
use super::touches::{Touch, Touches};
use crate::batch::Bits;
use crate::kernel::face_normal;
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::tolerance::FEATURE;
use crate::math::{self, Vec3};
use crate::shape::{Ray, WideTriangle};

/// A triangle that rises at this slope does so beyond doubt, whatever rounding did to the normal.
const CLEAR_SLOPE: f32 = 2.0 * FEATURE;

impl<L: Lanes> Touch<L> {
    /// How far `triangle` reaches above the plane of this contact.
    #[inline(always)]
    fn rise_of(&self, triangle: &WideTriangle<L>) -> L {
        let WideTriangle { a, b, c } = triangle.relative_to(self.point);
        self.normal.along(&[a, b, c]).max_element()
    }

    /// The first rule, in the `lanes`, for a neighbour that must rise at this `slope`.
    #[inline(always)]
    fn is_continued_by(&self, other: &Self, slope: L, lanes: L::Mask) -> L::Mask {
        let (around, seam) = (other.triangle.relative_to(self.point), self.seam + other.seam);
        let lanes = lanes
            & self.rise_of(&other.triangle).gt(seam + slope * other.size)
            & other.front.dot(around.a).abs().le(seam);
        if lanes.none() {
            return lanes;
        }
        // The point is within the three edges. The bounds keep it from the line beyond a sliver's tip.
        let (WideTriangle { a, b, c }, bounds) = (around, around.bounds());
        let areas = other.front.along(&[a.cross(b), b.cross(c), c.cross(a)]);
        lanes
            & areas.min_element().ge(-seam * other.size)
            & bounds.min.max(-bounds.max).le(Wide3::all(seam))
    }

    /// The second rule.
    #[inline(always)]
    fn is_floor_over(&self, other: &Self) -> L::Mask {
        let seam = self.seam + other.seam;
        self.normal.dot(other.normal).lt(L::splat(1.0 - FEATURE))
            & self.rise_of(&other.triangle).abs().le(seam)
            & other.rise_of(&self.triangle).gt(seam + self.size.scale(CLEAR_SLOPE))
    }
}

/// The contacts for which `test` holds.
#[inline(always)]
fn those<L: Lanes>(touches: &Touches, test: impl Fn(&Touch<L>) -> L::Mask) -> u64 {
    let mut found = 0;
    for first in touches.groups::<L>() {
        found |= u64::from(test(&touches.group(first)).bits()) << first;
    }
    found & touches.all()
}

impl Bsp<'_> {
    /// The real ones among `touches`. Unless those `are_all` that the shape has, it also asks the level.
    #[inline(never)]
    pub(super) fn real_contacts(&self, touches: &Touches, are_all: bool) -> u64 {
        dispatch!(self.backend, L => self.real_in::<L>(touches, are_all))
    }

    #[inline(always)]
    fn real_in<L: Lanes>(&self, touches: &Touches, are_all: bool) -> u64 {
        let (on_face, mut real) =
            (those::<L>(touches, inlined!(|touch| touch.is_on_face())), touches.all());
        for position in Bits(real & !on_face) {
            let (touch, mut is_ghost) = (touches.one::<L>(position), false);
            for first in touches.groups::<L>() {
                // A normal's own error can make a neighbour seem to rise. Then only one of the two may give way.
                let other = touches.group::<L>(first);
                let is_earlier = L::first(position.saturating_sub(first));
                let is_deeper = other.distance.lt(touch.distance)
                    | is_earlier & other.distance.le(touch.distance);
                let slope =
                    L::select(is_deeper | other.is_on_face(), L::zero(), L::splat(CLEAR_SLOPE));
                let continued = touch.is_continued_by(&other, slope, L::first(touches.len - first));
                is_ghost = u64::from(continued.bits()) << first & !(1 << position) != 0;
                if is_ghost {
                    break;
                }
            }
            if is_ghost || !are_all && self.continues(touches, position) {
                real &= !(1 << position);
            }
        }
        for position in Bits(on_face) {
            if real >> position & 1 == 1 && real != 1 << position {
                let floor = touches.one::<L>(position);
                real &= !those::<L>(touches, inlined!(|other| floor.is_floor_over(other)));
            }
        }
        real
    }

    /// The first rule, for a neighbour that is not among the contacts at hand.
    #[inline(never)]
    fn continues(&self, touches: &Touches, position: usize) -> bool {
        let Touch { point, seam, .. } = touches.one::<f32>(position);
        let path =
            Path::new(&Ray::new(point, Vec3::ZERO).with_max_distance(1.0), Vec3::splat(2.0 * seam));
        let found = self.candidates(&path, Order::Any, &mut |candidates| {
            let mut is_continued = false;
            dispatch!(self.backend, L => candidates.for_each_group::<L>(inlined!(|triangle, live, _| {
                let (touch, bounds) = (touches.one::<L>(position), triangle.bounds());
                let (front, size) = (face_normal(triangle), (bounds.max - bounds.min).max_element());
                let other = Touch { triangle: *triangle, front, size, ..touch };
                is_continued |= !touch.is_continued_by(&other, L::splat(CLEAR_SLOPE), live).none();
            })));
            if is_continued { ControlFlow::Break(()) } else { ControlFlow::Continue(Interest { latest: 1.0, inset: 0.0 }) }
        });
        found.is_break()
    }
}

/// The third rule: a normal for each of `ghosts`, and the least distance that is credible along it.
///
/// Of the planes that hide a triangle, the one most like its own is taken. The shape has this `center`.
#[inline(always)]
pub(super) fn mend<L: Lanes>(
    ghosts: &Touch<L>,
    touches: &Touches,
    real: u64,
    center: Vec3,
) -> (Wide3<L>, L) {
    let is_behind = ghosts.front.dot(Wide3::splat(center) - ghosts.triangle.a).lt(L::zero());
    let mut normal = Wide3::select(is_behind, -ghosts.front, ghosts.front);
    let (mut likeness, mut deepest) = (L::splat(-1.0), 0.0);
    for position in Bits(real) {
        let touch = touches.one::<L>(position);
        let hides = touch
            .rise_of(&ghosts.triangle)
            .le(touch.seam + ghosts.seam + ghosts.size.scale(FEATURE));
        let cosine = touch.normal.dot(ghosts.front).abs().max(L::zero());
        let is_better = hides & cosine.gt(likeness);
        (normal, likeness) = (
            Wide3::select(is_better, touch.normal, normal),
            L::select(is_better, cosine, likeness),
        );
        deepest = math::min(touches.one::<f32>(position).distance, deepest);
    }
    // A shape that reaches around a far edge of the triangle is not that deep in its face.
    let credible = ghosts.distance.min(L::splat(deepest)).scale(2.0) - ghosts.seam;
    let endless = L::splat(f32::NEG_INFINITY);
    (normal, if real == 0 { endless } else { L::select(likeness.lt(L::zero()), credible, endless) })
}
