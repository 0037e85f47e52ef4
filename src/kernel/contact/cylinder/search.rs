//! The widest gap between a cylinder and a core, among the directions that the core proposes.
//!
//! Each direction comes with a point of the core that would touch if it were the normal. The one that is nearest to the
//! cylinder bounds the distance from above, and a lane is done once the two bounds agree. Cores that overlap have no
//! such bound, and try every direction. If the widest one's point is then not on the cylinder, as happens when several
//! tie, the core takes its way out, and the same search finds where they touch.

use core::mem::MaybeUninit;

use super::patch::Patch;
use crate::kernel::contact::patch::WideManifold;
use crate::kernel::contact::separation::{WideSeparation, Witness, limit};
use crate::kernel::cylinder::Upright;
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::Vec3;
use crate::math::tolerance::{AGREEMENT, GRAIN};
use crate::shape::{WideCylinder, WideObb};

/// The shapes touch if no gap is wider than this many grains of rounding error.
const TOUCH_GRAINS: f32 = 3.0;

/// The core that a cylinder meets, in the cylinder's frame.
pub(crate) trait Partner<L: Lanes>: Sized {
    /// The core's support point against `direction`: the one with the least dot product.
    fn lowest(&self, direction: Wide3<L>) -> Wide3<L>;

    /// The point of the core that is nearest to `point`.
    fn nearest(&self, point: Wide3<L>) -> Wide3<L>;

    /// An upper bound on the magnitude of the core's coordinates.
    fn reach(&self) -> L;

    fn moved(&self, offset: Wide3<L>) -> Self;

    /// Offers `search` every direction at which the gap can peak.
    fn propose(&self, search: &mut Search<L>);

    /// Adds to `patch` the contact points of the core's side that faces the cylinder, grown by `radius`.
    fn outline(&self, patch: &mut Patch<L>, radius: L);

    /// The one of `axis` and its opposite that has the wider gap.
    #[inline(always)]
    fn facing(&self, axis: Wide3<L>) -> Wide3<L> {
        (self.lowest(axis) + self.lowest(-axis)).faced_by(axis)
    }
}

pub(crate) trait Facing<L> {
    /// The one of `axis` and its opposite that points toward this point.
    fn faced_by(self, axis: Wide3<L>) -> Wide3<L>;
}

impl<L: Lanes> Facing<L> for Wide3<L> {
    #[inline(always)]
    fn faced_by(self, axis: Self) -> Self {
        Self::select(self.dot(axis).lt(L::zero()), -axis, axis)
    }
}

pub(crate) struct Search<L: Lanes> {
    pub own: Upright<L>,
    pub grain: L,
    /// The lanes that are still searching. The results in the other lanes no longer change.
    pub(super) open: L::Mask,
    /// Two limits: a lane is done when its witness points are within the first, or its gap is wider than the second.
    enough: [L; 2],
    pub gap: L,
    /// The gap that another direction must exceed to win. After a face has won, it is one grain more than `gap`.
    to_beat: L,
    normal: Wide3<L>,
    /// The point of the core that came with the normal.
    contact: Wide3<L>,
    witness: Witness<L>,
}

impl<L: Lanes> Search<L> {
    /// Searches the `open` lanes. It is out of line, so that overlaps, separations and manifolds share its code.
    #[inline(always)]
    fn run(
        own: Upright<L>,
        other: &impl Partner<L>,
        grain: L,
        enough: [L; 2],
        open: L::Mask,
    ) -> Self {
        L::outlined(inlined!(|| {
            let (gap, contact) =
                (L::splat(f32::NEG_INFINITY), other.nearest(Wide3::all(L::zero())));
            let (normal, witness) = (Wide3::splat(Vec3::Z), Witness::none());
            let mut search =
                Self { own, grain, open, enough, gap, to_beat: gap, normal, contact, witness };
            search.try_point(contact);
            other.propose(&mut search);
            search
        }))
    }

    /// The final normal, and the gap along it. For shapes that are far apart, many directions tie within a grain, and
    /// the one between the nearest points is the best of them.
    #[inline(always)]
    fn best(&self, other: &impl Partner<L>) -> (Wide3<L>, L) {
        let Witness { offset, squared, .. } = self.witness;
        let leans = self.gap.gt(L::zero())
            & offset.cross(self.normal).max_abs().gt(self.grain.scale(AGREEMENT));
        if leans.none() {
            return (self.normal, self.gap);
        }
        let normal = offset * squared.sqrt().inverse();
        let gap = self.gap_along(other, normal);
        let wins = leans & gap.gt(self.gap - self.grain);
        (Wide3::select(wins, normal, self.normal), L::select(wins, gap.max(self.gap), self.gap))
    }

    /// Takes `point`, on the core, as the witness in the open lanes where it is the nearest to the cylinder so far.
    #[inline(always)]
    pub(super) fn try_point(&mut self, point: Wide3<L>) {
        self.try_point_in(point, self.open);
    }

    #[inline(always)]
    fn try_point_in(&mut self, point: Wide3<L>, lanes: L::Mask) {
        let on_a = self.own.clamp(point);
        let pair = Witness::new(on_a, point - on_a);
        self.witness = self.witness.or_else(lanes & pair.squared.lt(self.witness.squared), pair);
    }

    #[inline(always)]
    fn gap_along(&self, other: &impl Partner<L>, normal: Wide3<L>) -> L {
        other.lowest(normal).dot(normal) - self.own.reach(normal)
    }

    /// Offers a direction whose `gap` is known, in the open `lanes`. If it wins, a later direction must be wider by
    /// `lead` to replace it.
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        [gap, lead]: [L; 2],
        normal: Wide3<L>,
        contact: Wide3<L>,
        lanes: L::Mask,
    ) {
        let wins = lanes & gap.gt(self.to_beat);
        self.gap = L::select(wins, gap, self.gap);
        self.to_beat = L::select(wins, gap + lead, self.to_beat);
        self.normal = Wide3::select(wins, normal, self.normal);
        self.contact = Wide3::select(wins, contact, self.contact);
        self.try_point_in(contact, lanes);
    }

    /// Offers a unit `normal`, and the point of the core that goes with it. A NaN is passed over.
    #[inline(always)]
    pub(crate) fn offer(&mut self, other: &impl Partner<L>, normal: Wide3<L>, contact: Wide3<L>) {
        self.take([self.gap_along(other, normal), L::zero()], normal, contact, self.open);
    }

    /// Offers the opposite of the normal of one of the core's faces.
    #[inline(always)]
    pub(crate) fn offer_face(&mut self, other: &impl Partner<L>, normal: Wide3<L>) {
        let gap = self.gap_along(other, normal);
        let contact = other.nearest(self.own.support(normal) + normal * gap);
        self.take([gap, self.grain], normal, contact, self.open);
    }

    /// Offers the normal of the nearer cap. A core's faces come first, so that a floor's normal wins a tie.
    #[inline(always)]
    pub(crate) fn offer_cap(&mut self, other: &impl Partner<L>) {
        let normal = other.facing(Wide3::splat(Vec3::Z));
        let lowest = other.lowest(normal);
        self.take(
            [lowest.z * normal.z - self.own.half_height, self.grain],
            normal,
            lowest,
            self.open,
        );
        // A face that lies flat on the cap has no single lowest point, so also try the core's point nearest to the
        // axis at that height.
        self.try_point(other.nearest(normal * (lowest.z * normal.z)));
    }

    /// The cylinder's point that seems to be nearest to the core so far, or deepest in it.
    #[inline(always)]
    pub(crate) fn foremost(&self) -> Wide3<L> {
        Wide3::select(self.gap.gt(L::zero()), self.witness.on_a, self.own.support(self.normal))
    }

    /// Closes the lanes that are done, and tells whether all are.
    #[inline(always)]
    pub(crate) fn is_done(&mut self) -> bool {
        let (distance, [near, far]) = (self.witness.squared.sqrt(), self.enough);
        self.open = self.open
            & self.gap.le(far)
            & distance.gt(near)
            & distance.gt(self.gap + self.grain + self.grain);
        self.open.none()
    }
}

/// A cylinder, and a core in its frame that is grown by a radius.
pub(crate) struct Meeting<'a, L, P> {
    cylinder: &'a WideCylinder<L>,
    frame: WideObb<L>,
    other: P,
    radius: L,
    grain: L,
}

impl<'a, L: Lanes, P: Partner<L>> Meeting<'a, L, P> {
    /// Pairs a cylinder with a core that is grown by `radius`. `other` gets the cylinder's frame, and returns the
    /// core in that frame.
    #[inline(always)]
    pub(crate) fn new(
        cylinder: &'a WideCylinder<L>,
        radius: L,
        other: impl FnOnce(&WideObb<L>) -> P,
    ) -> Self {
        let frame = cylinder.frame();
        let other = other(&frame);
        Self {
            cylinder,
            frame,
            grain: (cylinder.size() + other.reach()).scale(GRAIN),
            other,
            radius,
        }
    }

    /// Those of the `lanes` in which the shapes touch, or come within `margin` of that.
    #[inline(always)]
    pub(crate) fn touches(&self, margin: L, lanes: L::Mask) -> L::Mask {
        let far =
            self.radius + margin + (self.grain + self.radius.scale(GRAIN)).scale(TOUCH_GRAINS);
        lanes
            & Search::run(self.cylinder.upright(), &self.other, self.grain, [far; 2], lanes)
                .gap
                .le(far)
    }

    /// The separation in the cylinder's frame. In a lane beyond `margin`, only the distance is meaningful, and
    /// it may be too low.
    #[inline(always)]
    fn local_separation(&self, margin: L) -> WideSeparation<L> {
        let (own, grain, zero) = (self.cylinder.upright(), self.grain, L::zero());
        let far = limit(margin, (grain + self.radius.scale(GRAIN)).scale(2.0)) + self.radius;
        let search @ Search { contact, witness, .. } =
            Search::run(own, &self.other, grain, [L::splat(-1.0), far], L::everywhere());
        let (normal, gap) = search.best(&self.other);
        let shift = normal * (-gap).max(zero);
        let on_a = own.clamp(contact + shift);
        let mut pair = witness.or_else(gap.lt(zero), Witness::new(on_a, contact + shift - on_a));
        let is_lost = gap.lt(zero) & pair.squared.gt(grain.scale(AGREEMENT).squared());
        if !is_lost.none() {
            let enough = [grain + grain, L::splat(f32::INFINITY)];
            let touch = Search::run(own, &self.other.moved(shift), grain, enough, is_lost).witness;
            pair = pair.or_else(is_lost, touch);
        }
        let distance = L::select(gap.gt(L::splat(f32::NEG_INFINITY)), gap, L::splat(f32::NAN));
        let cores = WideSeparation {
            distance,
            normal,
            on_a: pair.on_a,
            on_b: pair.on_a + pair.offset - shift,
            grain,
        };
        cores.rounded(None, self.radius)
    }

    /// The separation, with the normal from the cylinder toward the other shape. In a lane beyond `margin`, all that is
    /// sure is that it is beyond.
    #[inline(always)]
    pub(crate) fn separation(&self, margin: L) -> WideSeparation<L> {
        self.local_separation(margin).placed(&self.frame)
    }

    #[inline(always)]
    pub(crate) fn manifold(&self, margin: L) -> WideManifold<L> {
        match &self.local_separation(margin).within(margin) {
            Some(separation) => self.clipped(separation, margin),
            None => WideManifold::absent(),
        }
    }

    /// The manifold for a `separation` that is known. Where its distance is infinite, only the normal counts.
    #[inline(always)]
    pub(super) fn manifold_along(
        &self,
        separation: &WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L> {
        let (on_a, on_b) = (self.frame.local(separation.on_a), self.frame.local(separation.on_b));
        let normal = separation.normal.along(&self.frame.axes);
        let mut manifold = self.clipped(
            &WideSeparation { normal, on_a, on_b, grain: self.grain, ..*separation },
            margin,
        );
        manifold.normal = separation.normal;
        manifold
    }

    #[inline(always)]
    fn clipped(&self, separation: &WideSeparation<L>, margin: L) -> WideManifold<L> {
        L::outlined(inlined!(|| {
            let spoke = self.cylinder.first_spoke().along(&self.frame.axes);
            let mut memory = [MaybeUninit::uninit(); _];
            let mut patch =
                Patch::new((self.cylinder.upright(), spoke), separation, margin, &mut memory);
            self.other.outline(&mut patch, self.radius);
            patch.manifold(margin).placed(&self.frame)
        }))
    }
}
