//! The choice of four points on a cylinder's cap.
//!
//! The deepest place on a rim moves all round it with the least rocking. So four points that span the patch are chosen
//! with no regard to depth. The deepest point then replaces the nearest of those, and takes its id.

use core::mem::MaybeUninit;

use crate::kernel::contact::candidates::{PatchPoint, spanning};
use crate::kernel::contact::patch::WidePoint;
use crate::kernel::cylinder::flat_squared;
use crate::lanes::{Lanes, Mask, Stack, Wide3};
use crate::math::tolerance::AGREEMENT;

/// The capacity of a cap's list of candidate points. A box gives up to twelve. A hull may give more, and a full list is
/// then cut to its best four.
const CANDIDATES: usize = 16;

/// The deepest point may replace a chosen point that is within this fraction of the radius from it, as any point in the
/// same quarter of a rim is.
const NEARBY: f32 = 0.77;

pub(super) type CapMemory<L> = [MaybeUninit<PatchPoint<L>>; CANDIDATES];

pub(super) struct Cap<'a, L> {
    /// The candidate points. All lie at the cap's height, so each stores its id in its z coordinate.
    candidates: Stack<'a, PatchPoint<L>>,
    deepest: WidePoint<L>,
    grain: L,
}

impl<'a, L: Lanes> Cap<'a, L> {
    #[inline(always)]
    pub(super) fn new(memory: &'a mut CapMemory<L>, grain: L) -> Self {
        Self { candidates: Stack::new(memory), deepest: WidePoint::absent(), grain }
    }

    /// Considers `point` for the deepest point only, without adding it to the candidates.
    #[inline(always)]
    pub(super) fn offer(&mut self, point: &WidePoint<L>, lanes: L::Mask) {
        self.deepest = WidePoint::select(
            lanes & point.distance.lt(self.deepest.distance),
            point,
            &self.deepest,
        );
    }

    #[inline(always)]
    pub(super) fn add(&mut self, point: &WidePoint<L>, lanes: L::Mask) {
        if lanes.none() {
            return;
        }
        if self.candidates.len() == CANDIDATES {
            let best = self.spanning();
            self.candidates.truncate(0);
            self.candidates.push_first(4, best);
        }
        let candidate =
            PatchPoint { place: Wide3 { z: point.id, ..point.position }, distance: point.distance };
        self.candidates.push_if(true, candidate.only_in(lanes));
        self.offer(point, lanes);
    }

    /// The first candidate that is present, and the three that span the largest patch with it.
    #[inline(always)]
    fn spanning(&self) -> [PatchPoint<L>; 4] {
        L::outlined(crate::lanes::inlined!(|| {
            let (points, mut first) = (self.candidates.as_slice(), PatchPoint::<L>::absent());
            for point in points {
                first = PatchPoint::select(first.place.x.is_number(), &first, point);
            }
            spanning(points, first, self.grain)
        }))
    }

    /// The manifold points of a cap that has this `height` and `radius`, with the deepest first; and the lanes in which
    /// that first point is the separation's `witness`.
    #[inline(always)]
    pub(super) fn choose(
        &self,
        witness: &WidePoint<L>,
        height: L,
        radius: L,
    ) -> ([WidePoint<L>; 4], L::Mask) {
        let slack = self.grain.scale(2.0 * AGREEMENT);
        let is_witness = !self.deepest.distance.le(witness.distance + slack);
        let deepest = WidePoint::select(is_witness, witness, &self.deepest);
        let as_deep = deepest.distance.min(witness.distance) + slack;

        let (mut points, mut least) = ([deepest; 4], L::splat(f32::INFINITY));
        for (slot, PatchPoint { place, distance }) in self.spanning().into_iter().enumerate() {
            let point = WidePoint { position: Wide3 { z: height, ..place }, distance, id: place.z };
            // Choose what goes first: a point that is as deep as the deepest. Failing that, it is the one that the
            // deepest will replace: the nearest, or an empty slot if none is near.
            let apart = L::select(
                point.is_present(),
                flat_squared(place - deepest.position),
                radius.scale(NEARBY).squared(),
            );
            let apart = L::select(point.is_present() & distance.le(as_deep), L::splat(-1.0), apart);
            let goes_first = apart.lt(least);
            points[slot] =
                if slot == 0 { point } else { WidePoint::select(goes_first, &points[0], &point) };
            (points[0], least) =
                (WidePoint::select(goes_first, &point, &points[0]), apart.min(least));
        }
        let (stays, id) =
            (least.lt(L::zero()), L::select(points[0].is_present(), points[0].id, deepest.id));
        points[0] = WidePoint::select(stays, &points[0], &WidePoint { id, ..deepest });
        (points, is_witness & !stays)
    }
}
