//! The points of a manifold: where a side of each core overlaps the other, as seen along the normal.
//!
//! The edges of each face are clipped to the other, as in Cyrus and Beck (1978). Each lane has a pair.

use core::mem::MaybeUninit;

use super::outline::{CORNERS, Outline, Projection};
use super::pair::{Frames, Pair};
use super::side::BearingSide;
use crate::batch::Bits;
use crate::kernel::{PatchPoint, WideSeparation, across, choose};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, WHOLE, Wide3, inlined};
use crate::math::tolerance::{AGREEMENT, FEATURE, HULL_FLATNESS};

/// The least cosine between the contact normal and a face that the other outline's points may rest on. A steeper face
/// would give inaccurate heights, but its own edges still count.
const STEEP: f32 = 0.25;

pub(super) struct Patch<P: Lanes> {
    /// The axes along which the points are placed. The third is the normal.
    pub axes: [Wide3<P>; 3],
    /// The contact points, with the deepest first.
    pub points: [PatchPoint<P>; 4],
    /// For each point, the id of the feature that it lies on in each core.
    features: [[P; 2]; 4],
    /// The lanes whose first point is the separation's witness, and not a corner from clipping.
    has_witness: P::Mask,
}

impl<P: Lanes> Frames<P> {
    /// The patch of cores that have this `separation`, in the `lanes`, where the surfaces are within `limit`.
    /// Where the distance is infinite, only the normal counts.
    #[inline(always)]
    pub(super) fn patch<'a, L: Lanes>(
        &self,
        pair: impl Fn(usize) -> &'a Pair<'a>,
        lanes: P::Mask,
        separation: &WideSeparation<P>,
        limit: P,
    ) -> Patch<P> {
        let (normal, [u, v], zero) = (separation.normal, across(separation.normal), P::zero());
        let (axes, radius) = ([u, v, normal], self.radii[0] + self.radii[1]);
        let mut witness = PatchPoint {
            place: separation.on_a.along(&axes),
            distance: separation.distance - radius,
        };
        witness.place.z = witness.place.z + self.radii[0];
        let absent = PatchPoint::absent();
        let mut patch = Patch {
            axes,
            points: [witness, absent, absent, absent],
            features: [[zero; 2]; 4],
            has_witness: lanes,
        };
        let is_unknown = lanes & separation.distance.ge(P::splat(f32::INFINITY));
        // A sphere touches at one point.
        let lanes = lanes & P::from_fn(inlined!(|lane| pair(lane).b.face_count() as f32)).gt(zero);
        if lanes.none() {
            return patch;
        }

        let of_a = Projection {
            origin: Wide3::all(zero),
            axes: [
                Wide3::new(u.x, v.x, normal.x),
                Wide3::new(u.y, v.y, normal.y),
                Wide3::new(u.z, v.z, normal.z),
            ],
            scale: self.scales[0],
            is_clockwise: !P::everywhere(),
        };
        let [x, y, z] = self.axes;
        let of_b = Projection {
            origin: self.center.along(&axes),
            axes: [x.along(&axes), y.along(&axes), z.along(&axes)],
            scale: self.scales[1],
            is_clockwise: x.cross(y).dot(z).gt(zero),
        };
        let flatness = inlined!(
            |side: usize| (self.reaches[side] / self.scales[side]).scale(4.0 * HULL_FLATNESS)
        );
        let mut polytopes = [[pair(0).a; MAX_WIDTH], [pair(0).b; MAX_WIDTH]];
        for lane in 1..P::WIDTH {
            (polytopes[0][lane], polytopes[1][lane]) = (pair(lane).a, pair(lane).b);
        }
        let mine = BearingSide::new::<L>(&polytopes[0], lanes, normal, flatness(0));
        let theirs =
            BearingSide::new::<L>(&polytopes[1], lanes, (-normal).along(&self.axes), flatness(1));

        let is_lone_point = is_unknown & !mine.has(0);
        if !is_lone_point.none() {
            let (place, low) = (
                (mine.deepest * of_a.scale).along(&axes),
                of_b.origin + (theirs.deepest * of_b.scale).combine(&of_b.axes),
            );
            let lone = PatchPoint {
                place: Wide3 { z: place.z + self.radii[0], ..place },
                distance: low.z - place.z - radius,
            };
            witness = PatchPoint::select(is_lone_point, &lone, &witness);
            patch.points[0] = witness;
        }

        let [first, second] = &mut [[MaybeUninit::uninit(); _]; 2];
        for i in mine.positions() {
            let on_a =
                Outline::trace(inlined!(|lane| (pair(lane).a, mine.piece(lane, i))), &of_a, first);
            for j in theirs.positions() {
                let lanes = mine.has(i) & theirs.has(j);
                if !lanes.none() {
                    let on_b = Outline::trace(
                        inlined!(|lane| (pair(lane).b, theirs.piece(lane, j))),
                        &of_b,
                        second,
                    );
                    self.extend(&mut patch, lanes, [&on_a, &on_b], (&witness, i + j > 0), limit);
                }
            }
        }
        if (0..P::WIDTH).any(inlined!(|lane| pair(lane).has_skin())) {
            L::outlined(inlined!(|| patch.reach_skins::<L>(&pair, lanes)));
        }
        patch
    }

    /// Clips the outlines `a` and `b` to each other, and refills `patch` with the best four of the resulting points
    /// and, if it `has_earlier` ones from other faces, of those.
    #[inline(always)]
    fn extend(
        &self,
        patch: &mut Patch<P>,
        lanes: P::Mask,
        [a, b]: [&Outline<P>; 2],
        (witness, has_earlier): (&PatchPoint<P>, bool),
        limit: P,
    ) {
        let mut memory = [MaybeUninit::uninit(); 4 + 2 * CORNERS];
        let (mut points, earlier) = (Stack::new(&mut memory), (patch.points, patch.features));
        let [deepest, second, third, fourth] = patch.points;
        points.push_first(
            if has_earlier { 4 } else { 0 },
            [deepest.only_in(!patch.has_witness), second, third, fourth],
        );

        let (is_round, steep) = ((self.radii[0] + self.radii[1]).gt(P::zero()), P::splat(STEEP));
        let (a_bears, b_bears) = (a.normal.z.ge(steep), b.normal.z.le(-steep));
        let mut add = inlined!(|mut place: Wide3<P>, mut top: P, lanes: P::Mask| {
            if !(is_round & lanes).none() {
                let below = b.skin(Wide3 { z: top, ..place }, self.radii[1], -1.0, self.grain);
                (place.z, top) =
                    (place.z + a.skin(place, self.radii[0], 1.0, self.grain), top - below);
            }
            let distance = top - place.z;
            let lanes = lanes & distance.le(limit);
            points.push_if(!lanes.none(), PatchPoint { place, distance }.only_in(lanes));
        });
        for (&(start, _), &(end, _)) in a.edges() {
            let (on_a, enters) = b.entry(start, end, self.grain);
            add(on_a, b.height(on_a), enters & b_bears);
        }
        for (&(start, _), &(end, _)) in b.edges() {
            let (on_b, enters) = a.entry(start, end, self.grain);
            add(
                Wide3 { z: a.height(on_b), ..on_b },
                on_b.z,
                enters & a_bears & (b_bears | !is_round),
            );
        }

        let (chosen, has_witness) = choose(points.items(), witness, self.grain);
        let near =
            self.reaches[0].min(self.reaches[1]).scale(2.0 * FEATURE) + self.grain.scale(AGREEMENT);
        for (slot, point) in chosen.iter().enumerate() {
            if (lanes & point.place.x.is_number()).none() && !has_earlier {
                continue;
            }
            let mut features = [a.feature(point.place, near), b.feature(point.place, near)];
            // A point that came from an earlier pair of faces keeps its features.
            for (known, theirs) in
                earlier.0.iter().zip(&earlier.1).take(if has_earlier { 4 } else { 0 })
            {
                let is_same = known.place.le(point.place) & point.place.le(known.place);
                features = [
                    P::select(is_same, theirs[0], features[0]),
                    P::select(is_same, theirs[1], features[1]),
                ];
            }
            patch.points[slot] = PatchPoint::select(lanes, point, &patch.points[slot]);
            for side in 0..2 {
                patch.features[slot][side] =
                    P::select(lanes, features[side], patch.features[slot][side]);
            }
        }
        patch.has_witness = lanes & has_witness | !lanes & patch.has_witness;
    }
}

impl<P: Lanes> Patch<P> {
    /// Moves every point but the first out to the true surfaces, in those of the `lanes` that have a rounded hull.
    #[inline(always)]
    fn reach_skins<'a, L: Lanes>(&mut self, pair: &impl Fn(usize) -> &'a Pair<'a>, lanes: P::Mask) {
        for point in &mut self.points[1..] {
            let (on_a, mut shifts) = (point.place.combine(&self.axes), [P::Array::default(); 2]);
            let ends = [on_a, on_a + self.axes[2] * point.distance];
            for lane in Bits((lanes & point.place.x.is_number()).bits().into())
                .filter(|&lane| pair(lane).has_skin())
            {
                let own = inlined!(|vector: Wide3<P>| Wide3::splat(vector.lane(lane)));
                let [of_a, of_b] =
                    pair(lane).skin_beyond::<L>([own(ends[0]), own(ends[1])], own(self.axes[2]));
                (shifts[0].as_mut()[lane % P::WIDTH], shifts[1].as_mut()[lane % P::WIDTH]) =
                    (of_a, of_b);
            }
            let (of_a, of_b) = (P::from_array(shifts[0]), P::from_array(shifts[1]));
            (point.place.z, point.distance) = (point.place.z + of_a, point.distance - of_a - of_b);
        }
    }

    /// The id of the point in `slot`: a hash of its two features, small enough for an `f32` to hold exactly.
    #[inline(always)]
    pub(super) fn id(&self, slot: usize) -> P {
        let [of_a, of_b] = self.features[slot % 4];
        let (of_a, of_b) = (of_a + P::splat(WHOLE), of_b + P::splat(WHOLE));
        P::from_fn(inlined!(|lane| {
            let both = of_a.lane(lane).to_bits() << 16 | of_b.lane(lane).to_bits() & 0xffff;
            (both.wrapping_mul(0x9e37_79b1) >> 8) as i32 as f32
        }))
    }
}
