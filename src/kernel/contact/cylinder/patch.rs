//! The points of a cylinder's manifold. Each is on the cylinder, and the other shape is straight along the normal.
//!
//! - A cylinder that *stands* meets the other with a cap. The candidates are four points of its rim, the other's
//!   corners over the cap, and the places where its edges cross the rim.
//! - One that *lies* meets it along a line of its side. It gets the two ends of the part of that line which is under
//!   the other shape.
//!
//! The four points of a rim turn with its tilt and not with its spin, and each is named for its quarter. The ends of a
//! line are named by their order along the axis, so neither depends on where the other shape ends.

use super::cap::{Cap, CapMemory};
use crate::kernel::contact::patch::{WideManifold, WidePoint};
use crate::kernel::contact::separation::WideSeparation;
use crate::kernel::cylinder::{Upright, flat, flat_squared, radial, sign};
use crate::kernel::line::Line;
use crate::kernel::rays::Interval;
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::{AGREEMENT, FEATURE};

/// A face gives no contact points if the cosine between its normal and the contact's is below this. It would bear no
/// load, and its heights would be inaccurate. Its edges still count.
const STEEP: f32 = 0.25;

/// A cylinder still counts as lying along an edge that crosses the line of its side at up to this slope, as far as the
/// edge stays within this fraction of the radius. Without that allowance, the least twist would leave one contact
/// point, on which the cylinder would rock.
const STRAY: f32 = 0.125;

/// An edge that passes within this fraction of the radius from a cap's centre bears much of the load at the two points
/// where it crosses the rim.
const OVERHANG: f32 = 0.5;

/// The rim's own points must be this fraction of the radius away from an edge that is within `OVERHANG` of the cap's
/// centre, so that none displaces a point where the edge crosses the rim.
const CLEARANCE: f32 = 0.35;

/// A point's id is eight times the number of the other shape's corner or edge, plus a code: `CROSSING` or one more
/// for the two ends of a clipped edge, or `DEEPEST` for the deepest point. The quarters of a rim and the ends of a
/// line count from one.
const CROSSING: f32 = 5.0;
const DEEPEST: f32 = 7.0;

/// A point of the other shape, and a whole number below 256 that names it.
pub(crate) type NamedCorner<L> = (Wide3<L>, L);

/// Whether a cylinder whose axis has this `cosine` with the normal meets the other shape with a cap.
#[inline(always)]
pub(super) fn is_standing<L: Lanes>(cosine: L) -> L::Mask {
    cosine.squared().gt(L::splat(0.5))
}

pub(crate) struct Patch<'a, L: Lanes> {
    own: Upright<L>,
    separation: &'a WideSeparation<L>,
    limit: L,
    stands: L::Mask,
    /// The unit direction of the normal's part that is perpendicular to the cylinder's axis.
    out: Wide3<L>,
    /// The direction from the axis to the first of the rim's four points.
    spoke: Wide3<L>,
    on_cap: Cap<'a, L>,
    /// The lowest and the highest contact point on the line of the side, for a cylinder that lies.
    ends: [WidePoint<L>; 2],
}

impl<'a, L: Lanes> Patch<'a, L> {
    #[inline(always)]
    pub(super) fn new(
        (own, spoke): (Upright<L>, Wide3<L>),
        separation: &'a WideSeparation<L>,
        margin: L,
        memory: &'a mut CapMemory<L>,
    ) -> Self {
        Self {
            own,
            separation,
            limit: separation.limit(margin),
            stands: is_standing(separation.normal.z),
            out: radial(separation.normal).0,
            spoke: radial(spoke).0,
            on_cap: Cap::new(memory, separation.grain),
            ends: [WidePoint::absent(); 2],
        }
    }

    #[inline(always)]
    pub(crate) fn normal(&self) -> Wide3<L> {
        self.separation.normal
    }

    /// The height of the cap that faces the other shape.
    #[inline(always)]
    fn cap(&self) -> L {
        self.own.half_height * sign(self.normal().z)
    }

    /// Projects `point` back along the normal onto the plane of the facing cap. Returns its x and y there,
    /// and the distance.
    #[inline(always)]
    fn onto_cap(&self, point: Wide3<L>) -> (Wide3<L>, L) {
        let distance = (point.z - self.cap()) / self.normal().z;
        (flat(point - self.normal() * distance), distance)
    }

    /// Adds a candidate point of the cylinder in the `lanes`: to the cap's where it stands, and as an end of the side's
    /// line where it lies.
    #[inline(always)]
    fn add(&mut self, point: WidePoint<L>, lanes: L::Mask) {
        let lanes = lanes & point.distance.le(self.limit);
        self.on_cap.add(&point, lanes & self.stands);
        let lanes = lanes & !self.stands;
        if !lanes.none() {
            let tie = self.tie();
            for (end, sense) in self.ends.iter_mut().zip([-1.0, 1.0]) {
                let beyond = (point.position.z - end.position.z).scale(sense);
                let is_deeper =
                    point.distance.lt(end.distance - self.separation.grain.scale(AGREEMENT));
                let is_beyond = beyond.gt(tie) | beyond.ge(-tie) & is_deeper | !end.is_present();
                *end = WidePoint::select(lanes & is_beyond, &point, end);
            }
        }
    }

    /// The distance along the axis within which two points of the side's line tie. The deeper one then stays, or
    /// else the earlier.
    #[inline(always)]
    fn tie(&self) -> L {
        self.own.half_height.min(self.own.radius).scale(FEATURE)
            + self.separation.grain.scale(AGREEMENT)
    }

    /// The directions of a rim's four points, a quarter turn apart, starting from `first`.
    #[inline(always)]
    fn quarters(first: Wide3<L>) -> [Wide3<L>; 4] {
        let second = Wide3::new(-first.y, first.x, L::zero());
        [first, second, -first, -second]
    }

    /// The direction of the rim's first point against a face with this `normal`, whose dot product with the contact
    /// normal is `cosine`. It is turned just so far that one of the four points is the deepest. They turn together, so
    /// that the impulses which they keep stay in balance.
    #[inline(always)]
    fn tilted_spoke(&self, normal: Wide3<L>, cosine: L) -> Wide3<L> {
        let (down, tilt) = radial(normal * sign(cosine));
        let (mut nearest, mut least) = (self.spoke, L::splat(0.5));
        for spoke in Self::quarters(down) {
            let is_nearer = spoke.dot(self.spoke).gt(least);
            (nearest, least) =
                (Wide3::select(is_nearer, spoke, nearest), spoke.dot(self.spoke).max(least));
        }
        Wide3::select((tilt * self.own.radius).gt(self.separation.grain), nearest, self.spoke)
    }

    /// Adds the cylinder's own points that are under a convex face. It has `edges` with these ends,
    /// and its `normal` may have either sign.
    #[inline(always)]
    pub(crate) fn add_face(
        &mut self,
        edges: impl IntoIterator<Item = [Wide3<L>; 2]>,
        normal: Wide3<L>,
    ) {
        let (along, grain, Upright { half_height, radius }) =
            (self.normal(), self.separation.grain, self.own);
        // The first four points are the rim's quarters, or the ends of the side's line. The fifth is the
        // rim's deepest point.
        let mut points = [Wide3 { z: self.cap(), ..self.out * radius }; 5];
        for (slot, spoke) in Self::quarters(self.spoke).into_iter().enumerate() {
            let on_side =
                Wide3 { z: half_height.scale([-1.0, 1.0][slot % 2]), ..self.out * radius };
            points[slot] =
                Wide3::select(self.stands, Wide3 { z: self.cap(), ..spoke * radius }, on_side);
        }
        let (mut left, mut right) = ([L::everywhere(); 5], [L::everywhere(); 5]);
        let (mut corner, middle) =
            (Wide3::all(L::splat(f32::NAN)), Wide3 { z: self.cap(), ..Wide3::all(L::zero()) });
        // The lanes in which the whole cap is on one side of every edge, and on the other.
        let mut is_clear = [self.stands; 2];
        for [from, to] in edges {
            let inward = along.cross(to - from);
            let (length, center) = (inward.length(), (middle - from).dot(inward));
            // Leave out a point that is within rounding of an edge, since clipping that edge finds it.
            let (rounding, overhang) = (grain * length, (radius * length).scale(OVERHANG));
            let is_cut = self.stands & center.abs().lt(overhang);
            let clearance =
                L::select(is_cut, (radius * length).scale(CLEARANCE) + rounding, rounding);
            for slot in 0..5 {
                let (height, least) = (
                    (points[slot] - from).dot(inward),
                    if slot < 4 { clearance } else { rounding },
                );
                (left[slot], right[slot]) =
                    (left[slot] & height.gt(least), right[slot] & height.lt(-least));
            }
            let reach = radius * length + rounding;
            (corner, is_clear) =
                (from, [is_clear[0] & center.gt(reach), is_clear[1] & center.lt(-reach)]);
        }
        let cosine = normal.dot(along);
        for (point, spoke) in
            points.iter_mut().zip(Self::quarters(self.tilted_spoke(normal, cosine)))
        {
            *point = Wide3::select(
                is_clear[0] | is_clear[1],
                Wide3 { z: self.cap(), ..spoke * radius },
                *point,
            );
        }
        for (slot, position) in points.into_iter().enumerate() {
            let lanes = (left[slot] | right[slot]) & cosine.abs().ge(L::splat(STEEP));
            let id = L::splat([1.0, 2.0, 3.0, 4.0, DEEPEST][slot]);
            let point =
                WidePoint { position, distance: (corner - position).dot(normal) / cosine, id };
            match slot {
                0 | 1 => self.add(point, lanes),
                2 | 3 => self.add(point, lanes & self.stands),
                _ => self.on_cap.offer(&point, lanes & self.stands),
            }
        }
    }

    /// The lanes in which a face with this `normal` is tilted from the contact normal, so that the cylinder can lie
    /// along one of its edges alone.
    #[inline(always)]
    pub(crate) fn leans(&self, normal: Wide3<L>) -> L::Mask {
        normal.cross(self.normal()).max_abs().gt(L::splat(FEATURE))
    }

    /// Adds the contact points of a face and of its edges. In the lanes `is_alone`, a lying cylinder may stray from an
    /// edge by `STRAY` and still lie along it.
    #[inline(always)]
    pub(super) fn add_polygon<const N: usize>(
        &mut self,
        corners: &[NamedCorner<L>; N],
        normal: Wide3<L>,
        is_alone: L::Mask,
    ) {
        let mut edges = [[normal; 2]; N];
        for index in 0..N {
            edges[index] = [corners[index].0, corners[(index + 1) % N].0];
        }
        self.add_face(edges, normal);
        for index in 0..N {
            self.add_edge([corners[index], corners[(index + 1) % N]], is_alone, L::everywhere());
        }
    }

    /// Adds the contact points of a capsule's or cylinder's side, in the `lanes`, by taking its line that faces this
    /// cylinder as an edge. Its `axis` may have any length.
    #[inline(always)]
    pub(super) fn add_rod(&mut self, [from, to, axis]: [Wide3<L>; 3], radius: L, lanes: L::Mask) {
        let across = Line::new(axis).reject(self.normal());
        let (offset, lies) =
            (across * (radius / across.length()), across.length().ge(L::splat(STEEP)));
        self.add_edge(
            [(from - offset, L::zero()), (to - offset, L::splat(1.0))],
            L::everywhere(),
            lanes & lies,
        );
    }

    /// Adds the two ends of the part of an edge that is over the cylinder, in the `lanes`. In the lanes `is_alone`, a
    /// lying cylinder may stray from the edge by `STRAY` and still lie along it.
    #[inline(always)]
    pub(crate) fn add_edge(
        &mut self,
        [(from, first), (to, second)]: [NamedCorner<L>; 2],
        is_alone: L::Mask,
        lanes: L::Mask,
    ) {
        let (zero, one) = (L::zero(), L::splat(1.0));
        let mut part = Interval { enter: one, exit: zero };
        if !(lanes & self.stands).none() {
            part = self.over_cap(from, to);
        }
        if !(lanes & !self.stands).none() {
            let over_side = self.over_side(from, to, is_alone);
            part.enter = L::select(self.stands, part.enter, over_side.enter);
            part.exit = L::select(self.stands, part.exit, over_side.exit);
        }
        let lanes = lanes & part.enter.le(part.exit);
        if lanes.none() {
            return;
        }
        // Order the corners' numbers, so that an edge gives the same ids from either of its faces.
        let edge = first.min(second).scale(256.0) + first.max(second);
        for (end, fraction) in [part.enter, part.exit].into_iter().enumerate() {
            let is_later = if end == 0 { first.gt(second) } else { first.lt(second) };
            let crossing = edge.scale(8.0) + L::splat(CROSSING) + L::select(is_later, one, zero);
            let id = L::select(fraction.le(zero), first.scale(8.0 * 257.0), crossing);
            let id = L::select(fraction.ge(one), second.scale(8.0 * 257.0), id);
            let (position, distance) = self.onto_surface(from + (to - from) * fraction);
            self.add(WidePoint { position, distance, id }, lanes);
        }
    }

    /// The part of an edge that is over the cap.
    #[inline(always)]
    fn over_cap(&self, from: Wide3<L>, to: Wide3<L>) -> Interval<L> {
        let start = self.onto_cap(from).0;
        let line = Line::new(self.onto_cap(to).0 - start);
        let closest = -line.measure(start);
        let room = self.own.radius.squared() - flat_squared(start + line.direction * closest);
        let span =
            L::select(room.ge(L::zero()), (room * line.inverse_squared).sqrt(), -L::splat(1.0));
        Interval {
            enter: (closest - span).max(L::zero()),
            exit: (closest + span).min(L::splat(1.0)),
        }
    }

    /// The part of an edge that is over the line of the side.
    #[inline(always)]
    fn over_side(&self, from: Wide3<L>, to: Wide3<L>, is_alone: L::Mask) -> Interval<L> {
        let (Upright { half_height, radius }, normal, out) = (self.own, self.normal(), self.out);
        let (aside, rise, edge) =
            (Wide3::new(-out.y, out.x, L::zero()), normal.z / normal.dot(out), to - from);
        let (start, drift) = (from.dot(aside), edge.dot(aside));
        let (height, climb) =
            (from.z - (from.dot(out) - radius) * rise, edge.z - edge.dot(out) * rise);
        let whole = Interval { enter: L::zero(), exit: L::splat(1.0) };
        let abreast = Interval::slab(-half_height - height, half_height - height, climb.inverse())
            .within(whole);
        let within =
            inlined!(|half: L| Interval::slab(-half - start, half - start, drift.inverse())
                .within(abreast));
        let slack = self.separation.grain.scale(AGREEMENT);
        let (tight, loose) =
            (within(radius.scale(FEATURE) + slack), within(radius.scale(STRAY) + slack));
        let is_along = drift.abs().le(climb.abs().scale(STRAY));
        let strays = is_alone & is_along & tight.enter.le(tight.exit);
        let (enter, exit) = (
            L::select(strays, loose.enter, tight.enter),
            L::select(strays, loose.exit, tight.exit),
        );
        // An edge that crosses the side's line gives one point, so that the points of several faces stay in line.
        let (crosses, crossing) =
            (!is_along & enter.le(exit), (-start / drift).max(enter).min(exit));
        Interval {
            enter: L::select(crosses, crossing, enter),
            exit: L::select(crosses, crossing, exit),
        }
    }

    /// The point of the cylinder that is straight below `point` along the normal, and the distance. The distance is NaN
    /// if that point is beyond the end of the side.
    #[inline(always)]
    fn onto_surface(&self, point: Wide3<L>) -> (Wide3<L>, L) {
        let (normal, out) = (self.normal(), self.out);
        let aside = point.y * out.x - point.x * out.y;
        let surface = (self.own.radius.squared() - aside.squared()).max(L::zero()).sqrt();
        let to_side = (point.dot(out) - surface) / normal.dot(out);
        let distance = L::select(self.stands, self.onto_cap(point).1, to_side);
        let position = point - normal * distance;
        let is_on =
            position.z.abs().le(self.own.half_height + self.separation.grain.scale(AGREEMENT));
        (position, L::select(is_on | self.stands, distance, L::splat(f32::NAN)))
    }

    /// Adds the contact points with another cylinder's cap, in the `lanes`, where this cylinder stands. The two caps
    /// overlap in a lens, and each of the four quarter directions gets the lens's farthest point that way.
    #[inline(always)]
    pub(super) fn add_disc(
        &mut self,
        center: Wide3<L>,
        normal: Wide3<L>,
        radius: L,
        lanes: L::Mask,
    ) {
        let (cosine, slack, own) =
            (normal.dot(self.normal()), self.separation.grain.scale(AGREEMENT), self.own.radius);
        // The other cap projects onto this one as an ellipse. Use the circle inscribed in that ellipse.
        let (shadow, other) = (self.onto_cap(center).0, radius * cosine.abs());
        let is_smaller = other.lt(own);
        let (small, large) = (other.min(own), other.max(own));
        let middle = Wide3::select(is_smaller, shadow, Wide3::all(L::zero()));
        let (toward, apart) = radial(Wide3::select(is_smaller, -shadow, shadow));
        let chord = (((apart - large) * (apart + large) + small.squared()) / (apart + apart))
            .max(-small)
            .min(small);
        let half_chord =
            Wide3::new(-toward.y, toward.x, L::zero()) * ((small - chord) * (small + chord)).sqrt();
        // Align the quarters with a narrow lens, or else two of them would share each of its tips.
        let is_narrow = apart.gt(small.scale(STEEP)) & chord.gt(small.scale(-0.75));
        let first = Wide3::select(is_narrow, toward, self.tilted_spoke(normal, cosine));

        let holds = inlined!(|point: Wide3<L>| {
            flat_squared(point).le((own + slack).squared())
                & flat_squared(point - shadow).le((other + slack).squared())
        });
        for (slot, spoke) in Self::quarters(first).into_iter().enumerate() {
            let tip = middle + toward * chord + half_chord * sign(half_chord.dot(spoke));
            let (on_own, on_other) = (spoke * own, shadow + spoke * other);
            let place =
                Wide3::select(holds(on_own), on_own, Wide3::select(holds(on_other), on_other, tip));
            let position = Wide3 { z: self.cap(), ..place };
            let point = WidePoint {
                position,
                distance: (center - position).dot(normal) / cosine,
                id: L::splat(slot as f32 + 1.0),
            };
            self.add(point, lanes & holds(place));
        }
    }

    #[inline(always)]
    pub(super) fn manifold(&self, margin: L) -> WideManifold<L> {
        let (separation, absent) = (self.separation, WidePoint::absent());
        let witness = WidePoint {
            position: separation.on_a,
            distance: separation.distance,
            id: L::splat(DEEPEST),
        };

        let [mut low, mut high] = self.ends;
        let (is_single, last) =
            ((high.position.z - low.position.z).le(self.tie()), self.own.half_height - self.tie());
        let lone = L::select(
            low.position.z.abs().ge(last),
            sign(low.position.z).scale(0.5) + L::splat(1.5),
            witness.id,
        );
        (low.id, high.id) =
            (L::select(is_single, lone, L::splat(1.0)), L::select(is_single, lone, L::splat(2.0)));
        let is_reversed = high.distance.lt(low.distance);
        let (deeper, other) = (
            WidePoint::select(is_reversed, &high, &low),
            WidePoint::select(is_reversed, &low, &high),
        );
        // Where the cylinder lies flat, the separation's point is anywhere on the line, and an end is better.
        let mut is_witness =
            !deeper.distance.le(separation.distance + separation.grain.scale(2.0 * AGREEMENT));
        let mut points = [WidePoint::select(is_witness, &witness, &deeper), deeper, other, absent];

        if !self.stands.none() {
            let (on_cap, has_witness) = self.on_cap.choose(&witness, self.cap(), self.own.radius);
            is_witness = self.stands & has_witness | !self.stands & is_witness;
            for slot in 0..4 {
                points[slot] = WidePoint::select(self.stands, &on_cap[slot], &points[slot]);
            }
        }
        let [first, second, third, fourth] = points;
        let deepest = separation.at(first.position, first.distance).or_else(is_witness, separation);
        let distance =
            L::select(separation.distance.is_number(), deepest.distance, separation.distance);
        WideManifold::new(
            &WideSeparation { distance, ..deepest },
            first.id,
            [second, third, fourth],
            margin,
        )
    }
}
