//! Finding ghost contacts, without knowing which triangles are neighbours.
//!
//! A triangle alone may push a shape off one of its edges, although the surface goes on there. Such a normal
//! is a ghost, and makes a sliding box trip. Engines store the angle at each edge to tell. Here the
//! triangles that are in contact tell each other, which also works across T-junctions and overlaps:
//!
//! 1. A contact with a face is a floor, and the shape lies above its plane. A triangle that stays below that
//!    plane is hidden, and any other normal from it is a ghost. That settles most: the seams of a flat
//!    surface, and the side of the next block in a floor of blocks.
//! 2. A contact with an edge or a corner is a ghost if another triangle passes through its point and rises
//!    above the plane of the contact. On a real convex edge, everything falls away from that plane.
//! 3. A ghost still bears weight. It takes the normal of a real contact whose plane hides its triangle, or
//!    else that of its own face.
//!
//! A corner that is sunk at the seam of two blocks may have no floor but the side of a block. That face is
//! left out, since the top of the other block covers it.

use core::ops::ControlFlow;

use super::Bsp;
use super::candidates::{Interest, Order};
use super::path::Path;
use super::touches::{TOGETHER, TriangleContact, TriangleContacts};
use crate::batch::Bits;
use crate::kernel::face_normal;
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::tolerance::FEATURE;
use crate::math::{self, Vec3};
use crate::shape::{Ray, WideTriangle};

/// More than the angle by which rounding turns a normal.
const CLEAR_SLOPE: f32 = 2.0 * FEATURE;

impl<L: Lanes> TriangleContact<L> {
    /// How far `triangle` reaches above the plane of this contact.
    #[inline(always)]
    fn rise_of(&self, triangle: &WideTriangle<L>) -> L {
        let WideTriangle { a, b, c } = triangle.relative_to(self.point);
        self.normal.along(&[a, b, c]).max_element()
    }

    /// The slope at which a neighbour rises beyond doubt. A normal that leans little from its face makes a
    /// sliver rise less, and loses little if it is taken for a ghost.
    #[inline(always)]
    fn clear_slope(&self) -> L {
        self.front.cross(self.normal).length().scale(1.0 / 64.0).min(L::splat(CLEAR_SLOPE))
    }

    /// The second rule, in the `lanes`, for a neighbour that must rise at this `slope`.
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

    /// The first rule: whether the plane of this contact's face hides the triangle of `other`.
    #[inline(always)]
    fn hides(&self, other: &Self) -> L::Mask {
        let normal =
            Wide3::select(self.front.dot(self.normal).lt(L::zero()), -self.front, self.front);
        Self { normal, ..*self }.rise_of(&other.triangle).le(self.seam + other.seam)
    }

    /// Whether the triangle is below the plane of `other`, as far as that contact's normal can tell.
    #[inline(always)]
    fn is_below(&self, other: &Self) -> L::Mask {
        other.rise_of(&self.triangle).le(other.seam + self.seam + self.size.scale(FEATURE))
    }

    /// The normal of the face, on the side where `center` is.
    #[inline(always)]
    fn face_toward(&self, center: Vec3) -> Wide3<L> {
        let is_behind = self.front.dot(Wide3::splat(center) - self.triangle.a).lt(L::zero());
        Wide3::select(is_behind, -self.front, self.front)
    }

    /// Whether `other` ends at the plane of this triangle, which goes on in front of it.
    #[inline(always)]
    fn covers(&self, other: &Self, center: Vec3) -> L::Mask {
        let [top, side] = [
            Self { normal: self.face_toward(center), ..*self },
            Self { normal: other.face_toward(center), ..*other },
        ];
        top.rise_of(&other.triangle).abs().le(self.seam + other.seam) & !self.is_below(&side)
    }
}

/// The contacts for which `test` holds.
#[inline(always)]
fn those<L: Lanes>(
    touches: &TriangleContacts,
    test: impl Fn(&TriangleContact<L>) -> L::Mask,
) -> u64 {
    let mut found = 0;
    for first in touches.groups::<L>() {
        found |= u64::from(test(&touches.group(first)).bits()) << first;
    }
    found & touches.all()
}

#[inline(always)]
fn on_face<L: Lanes>(touches: &TriangleContacts) -> u64 {
    those::<L>(touches, inlined!(|touch| touch.is_on_face()))
}

/// The first rule. Of the contacts `on_face`, it gives one for each plane that no other hides; and the ghosts
/// that those hide.
#[inline(always)]
fn floors_in<L: Lanes>(touches: &TriangleContacts, on_face: u64) -> [u64; 2] {
    let (mut floors, mut untried, mut ghosts) = (0, on_face, [0; TOGETHER]);
    while let Some(position) = Bits(untried).next() {
        let (floor, mut hidden, mut alike) = (touches.one::<L>(position), 0, 0);
        for first in touches.groups::<L>() {
            let other = touches.group::<L>(first);
            hidden |= u64::from(floor.hides(&other).bits()) << first;
            alike |= u64::from(floor.normal.dot(other.normal).ge(L::splat(1.0 - FEATURE)).bits())
                << first;
        }
        ghosts[position % TOGETHER] = (hidden & !(alike & on_face)) as u32;
        floors = floors & !hidden | 1 << position;
        untried &= !(hidden | floors);
    }
    [floors, Bits(floors).fold(0, |all, floor| all | u64::from(ghosts[floor % TOGETHER]))]
}

impl Bsp<'_> {
    /// One contact for each plane that may hide others.
    #[inline(never)]
    pub(super) fn floors(&self, touches: &TriangleContacts) -> u64 {
        dispatch!(self.backend, L => floors_in::<L>(touches, on_face::<L>(touches))[0])
    }

    /// The real ones among `touches`, and those on a covered face. The shape has this `center`.
    ///
    /// Unless they `are_all` the triangles that can tell, the level is asked too.
    #[inline(never)]
    pub(super) fn real_contacts(
        &self,
        touches: &TriangleContacts,
        center: Vec3,
        are_all: bool,
    ) -> [u64; 2] {
        dispatch!(self.backend, L => self.real_in::<L>(touches, center, are_all))
    }

    #[inline(always)]
    fn real_in<L: Lanes>(
        &self,
        touches: &TriangleContacts,
        center: Vec3,
        are_all: bool,
    ) -> [u64; 2] {
        let on_face = on_face::<L>(touches);
        let visible = touches.all() & !floors_in::<L>(touches, on_face)[1];
        let (mut real, mut covered) = (visible, 0);
        for position in Bits(visible & !on_face) {
            let (touch, mut is_ghost) = (touches.one::<L>(position), false);
            for first in touches.groups::<L>() {
                // A normal's own error can make a neighbour seem to rise. Then only one of the two may give way.
                let other = touches.group::<L>(first);
                let is_earlier = L::first(position.saturating_sub(first));
                let is_deeper = other.distance.lt(touch.distance)
                    | is_earlier & other.distance.le(touch.distance);
                let slope =
                    L::select(is_deeper | other.is_on_face(), L::zero(), touch.clear_slope());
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
        for position in Bits(visible & !real) {
            let ghost = touches.one::<L>(position);
            let under = (on_face | !real)
                & those::<L>(touches, inlined!(|other| ghost.covers(other, center)));
            if under != 0
                && real & those::<L>(touches, inlined!(|other| ghost.is_below(other))) == 0
            {
                (real, covered) = (real & !under, covered | under);
            }
        }
        [real, covered]
    }

    /// The second rule, for a neighbour that is not among the contacts at hand.
    #[inline(never)]
    fn continues(&self, touches: &TriangleContacts, position: usize) -> bool {
        let TriangleContact { point, seam, .. } = touches.one::<f32>(position);
        let path =
            Path::new(&Ray::new(point, Vec3::ZERO).with_max_distance(1.0), Vec3::splat(2.0 * seam));
        let found = self.candidates(&path, Order::Any, &mut |candidates| {
            let mut is_continued = false;
            dispatch!(self.backend, L => candidates.for_each_group::<L>(inlined!(|triangle, live, _| {
                let (touch, bounds) = (touches.one::<L>(position), triangle.bounds());
                let (front, size) = (face_normal(triangle), (bounds.max - bounds.min).max_element());
                let other = TriangleContact { triangle: *triangle, front, size, ..touch };
                is_continued |= !touch.is_continued_by(&other, touch.clear_slope(), live).none();
            })));
            let all = Interest { latest: 1.0, inset: 0.0 };
            if is_continued { ControlFlow::Break(()) } else { ControlFlow::Continue(all) }
        });
        found.is_break()
    }
}

/// The third rule: a normal for each of `ghosts`, and the least distance that is credible along it.
///
/// Of the planes that hide a triangle, the one most like its own is taken. The shape has this `center`.
#[inline(always)]
pub(super) fn mend<L: Lanes>(
    ghosts: &TriangleContact<L>,
    touches: &TriangleContacts,
    real: u64,
    center: Vec3,
) -> (Wide3<L>, L) {
    let mut normal = ghosts.face_toward(center);
    let (mut likeness, mut deepest) = (L::splat(-1.0), 0.0);
    for position in Bits(real) {
        let touch = touches.one::<L>(position);
        let cosine = touch.normal.dot(ghosts.front).abs().max(L::zero());
        let is_better = ghosts.is_below(&touch) & cosine.gt(likeness);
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
