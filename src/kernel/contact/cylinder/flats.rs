//! The candidate normals of a cylinder against corners and straight edges, and so against a segment, a
//! triangle and a box.

use super::patch::Patch;
use super::search::{Facing, Partner, Search};
use crate::kernel::contact::triangles::nearest_on_triangle;
use crate::kernel::cylinder::{Bend, Meridian, Rim, Upright, flat_squared, radial, sign};
use crate::kernel::facet::face_normal;
use crate::kernel::line::Line;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::SQUARES;
use crate::shape::{WideObb, WideTriangle};

/// The tolerance at which the Newton search for a rim's normal stops, in grains of rounding error.
pub(super) const CLIMB_SLACK: f32 = 0.5;

/// The two corners of a core that can give the normal: the nearest to the cylinder, and the nearest to its axis.
pub(crate) struct Corners<L>([(L, Wide3<L>); 2]);

impl<L: Lanes> Corners<L> {
    #[inline(always)]
    pub(crate) fn new(own: &Upright<L>, first: Wide3<L>) -> Self {
        let [nearest, inmost] = Self::squares(own, first);
        Self([(nearest, first), (inmost, first)])
    }

    /// The squared distances of `corner` from the cylinder and from its axis.
    #[inline(always)]
    pub(crate) fn squares(own: &Upright<L>, corner: Wide3<L>) -> [L; 2] {
        let (beside, above) =
            (flat_squared(corner).sqrt() - own.radius, corner.z.abs() - own.half_height);
        [beside.max(L::zero()).squared() + above.max(L::zero()).squared(), flat_squared(corner)]
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, own: &Upright<L>, corner: Wide3<L>) {
        let squares = Self::squares(own, corner);
        for index in 0..2 {
            let (least, best) = self.0[index];
            self.0[index] =
                (squares[index].min(least), Wide3::select(squares[index].lt(least), corner, best));
        }
    }

    #[inline(always)]
    pub(crate) fn propose(&self, other: &impl Partner<L>, search: &mut Search<L>) {
        let [(_, nearest), (_, inmost)] = self.0;
        search.offer(other, search.own.outward(nearest).1, nearest);
        search.offer(other, radial(inmost).0, inmost);
    }
}

/// A straight edge in the cylinder's frame, with the directions perpendicular to it.
#[derive(Clone, Copy)]
pub(crate) struct Edge<L> {
    middle: Wide3<L>,
    half_length: L,
    along: Wide3<L>,
    /// The unit direction of the part of `along` that is perpendicular to the cylinder's axis. `run` is
    /// that part's length.
    heading: Wide3<L>,
    run: L,
    /// The unit vector perpendicular to both the edge and the cylinder's axis.
    beside: Wide3<L>,
    /// The unit vector perpendicular to the edge that is closest in direction to the cylinder's axis.
    above: Wide3<L>,
}

impl<L: Lanes> Edge<L> {
    #[inline(always)]
    fn new(middle: Wide3<L>, along: Wide3<L>, half_length: L) -> Self {
        let (heading, run) = radial(along);
        let (beside, above) =
            (Wide3::new(-heading.y, heading.x, L::zero()), Wide3 { z: run, ..heading * -along.z });
        Self { middle, half_length, along, heading, run, beside, above }
    }

    #[inline(always)]
    pub(crate) fn between(from: Wide3<L>, to: Wide3<L>) -> Self {
        let half = (to - from).scale(0.5);
        let (length, has_length) =
            (half.length(), half.length_squared().ge(L::splat(SQUARES.start)));
        Self::new(
            from + half,
            Wide3::select(has_length, half * length.inverse(), Wide3::splat(Vec3::Z)),
            length,
        )
    }

    /// The point of the edge at this signed `distance` from its middle, clamped to its ends.
    #[inline(always)]
    fn at(&self, distance: L) -> Wide3<L> {
        self.middle + self.along * distance.max(-self.half_length).min(self.half_length)
    }

    /// The point of the edge that is nearest to the cylinder's axis.
    #[inline(always)]
    fn inmost(&self) -> Wide3<L> {
        self.at(-self.middle.dot(self.heading) / self.run)
    }

    /// The offset from one cap's centre of the line through `point` that is parallel to this edge, along `beside` and
    /// `above`. `cap` and `side` are signs, which choose the cap and the sense of `beside`.
    #[inline(always)]
    fn meridian(&self, own: &Upright<L>, point: Wide3<L>, [cap, side]: [L; 2]) -> Meridian<L> {
        Meridian {
            beside: point.dot(self.beside) * side,
            above: point.dot(self.above) * cap - own.half_height * self.run,
        }
    }

    /// Finds the direction of the widest gap between this edge and the rim of one cap, as `slope * side * beside + cap
    /// * above`. Returns that `slope`, the unit direction, and the rim's point.
    #[inline(always)]
    fn climb(
        &self,
        search: &Search<L>,
        signs @ [cap, side]: [L; 2],
        bend: Option<Bend<L>>,
    ) -> (L, Wide3<L>, Wide3<L>) {
        let (own, slack) = (&search.own, search.grain.scale(CLIMB_SLACK));
        let rim = Rim::new(own.radius, self.along.z, self.run);
        let slope = self.meridian(own, self.middle, signs).climb([rim], bend, slack, search.open);
        let aside = self.beside * (slope * side);
        let normal =
            (aside + self.above * cap) * (slope.squared() + L::splat(1.0)).sqrt().inverse();
        let spoke = aside - self.heading * (rim.sine * sign(self.along.z) * cap);
        (
            slope,
            normal,
            Wide3 { z: own.half_height * cap, ..spoke * (own.radius / rim.spread(slope)) },
        )
    }

    /// Offers the candidate normals of this edge against the cylinder's side and both rims.
    #[inline(always)]
    pub(crate) fn propose(&self, other: &impl Partner<L>, search: &mut Search<L>) {
        let side = sign(self.middle.dot(self.beside));
        search.offer(other, self.beside * side, self.inmost());
        search.offer(other, self.beside * -side, self.inmost());
        for cap in [1.0, -1.0] {
            let (_, normal, on_rim) = self.climb(search, [L::splat(cap), side], None);
            search.offer(other, normal, self.at((on_rim - self.middle).dot(self.along)));
        }
    }
}

/// The core of a capsule.
pub(super) struct Segment<L>(pub Wide3<L>, pub Wide3<L>);

impl<L: Lanes> Partner<L> for Segment<L> {
    #[inline(always)]
    fn lowest(&self, direction: Wide3<L>) -> Wide3<L> {
        Wide3::select((self.1 - self.0).dot(direction).lt(L::zero()), self.1, self.0)
    }

    #[inline(always)]
    fn nearest(&self, point: Wide3<L>) -> Wide3<L> {
        let line = Line::new(self.1 - self.0);
        self.0 + line.direction * line.measure(point - self.0).saturate()
    }

    #[inline(always)]
    fn reach(&self) -> L {
        self.0.max_abs().max(self.1.max_abs())
    }

    #[inline(always)]
    fn moved(&self, offset: Wide3<L>) -> Self {
        Self(self.0 + offset, self.1 + offset)
    }

    #[inline(always)]
    fn propose(&self, search: &mut Search<L>) {
        search.offer_cap(self);
        let mut corners = Corners::new(&search.own, self.0);
        corners.add(&search.own, self.1);
        corners.propose(self, search);
        if !search.is_done() {
            Edge::between(self.0, self.1).propose(self, search);
        }
    }

    #[inline(always)]
    fn outline(&self, patch: &mut Patch<L>, radius: L) {
        patch.add_rod([self.0, self.1, self.1 - self.0], radius, L::everywhere());
    }
}

impl<L: Lanes> Partner<L> for WideTriangle<L> {
    #[inline(always)]
    fn lowest(&self, direction: Wide3<L>) -> Wide3<L> {
        Segment(Segment(self.a, self.b).lowest(direction), self.c).lowest(direction)
    }

    #[inline(always)]
    fn nearest(&self, point: Wide3<L>) -> Wide3<L> {
        point + nearest_on_triangle(&self.relative_to(point)).1
    }

    #[inline(always)]
    fn reach(&self) -> L {
        self.max_abs()
    }

    #[inline(always)]
    fn moved(&self, offset: Wide3<L>) -> Self {
        self.relative_to(-offset)
    }

    #[inline(always)]
    fn propose(&self, search: &mut Search<L>) {
        search.offer_face(self, self.a.faced_by(face_normal(self)));
        if search.is_done() {
            return;
        }
        search.offer_cap(self);
        let mut corners = Corners::new(&search.own, self.a);
        corners.add(&search.own, self.b);
        corners.add(&search.own, self.c);
        corners.propose(self, search);
        for (from, to) in [(self.a, self.b), (self.b, self.c), (self.c, self.a)] {
            if search.is_done() {
                return;
            }
            Edge::between(from, to).propose(self, search);
        }
    }

    #[inline(always)]
    fn outline(&self, patch: &mut Patch<L>, _: L) {
        let corners = [(self.a, L::zero()), (self.b, L::splat(1.0)), (self.c, L::splat(2.0))];
        // No edge counts as standing alone, since it may be buried in a floor. A contact beside the line of the
        // cylinder's side would then be a bump in the way of a wheel.
        patch.add_polygon(&corners, face_normal(self), !L::everywhere());
    }
}

impl<L: Lanes> Partner<L> for WideObb<L> {
    #[inline(always)]
    fn lowest(&self, direction: Wide3<L>) -> Wide3<L> {
        self.center - self.half_extents.signed_as(direction.along(&self.axes)).combine(&self.axes)
    }

    #[inline(always)]
    fn nearest(&self, point: Wide3<L>) -> Wide3<L> {
        self.center + self.own_bounds().clamp(self.local(point)).combine(&self.axes)
    }

    #[inline(always)]
    fn reach(&self) -> L {
        self.center.max_abs() + self.half_extents.sum()
    }

    #[inline(always)]
    fn moved(&self, offset: Wide3<L>) -> Self {
        self.relative_to(-offset)
    }

    #[inline(always)]
    fn facing(&self, axis: Wide3<L>) -> Wide3<L> {
        self.center.faced_by(axis)
    }

    #[inline(always)]
    fn propose(&self, search: &mut Search<L>) {
        for axis in self.axes {
            search.offer_face(self, self.facing(axis));
        }
        search.offer_cap(self);
        if search.is_done() {
            return;
        }
        let mut corners = Corners::new(&search.own, self.corner(0));
        for index in 1..8 {
            corners.add(&search.own, self.corner(index));
        }
        corners.propose(self, search);
        let mut turned = *self;
        for _ in 0..3 {
            if search.is_done() {
                return;
            }
            propose_edges(&turned, search);
            let [x, y, z] = turned.axes;
            (turned.axes, turned.half_extents) = ([y, z, x], turned.half_extents.rotated());
        }
    }

    #[inline(always)]
    fn outline(&self, patch: &mut Patch<L>, _: L) {
        let slopes = patch.normal().along(&self.axes);
        let steep = slopes.abs();
        let (is_y, is_z) =
            (steep.y.gt(steep.x) & steep.y.ge(steep.z), steep.z.gt(steep.x.max(steep.y)));
        // For each axis, starting with that of the face that meets the cylinder: the half edge, what it adds to a
        // corner's number, and the unit axis.
        let mut halves = [(self.center, L::zero(), self.center); 3];
        for slot in 0..3 {
            for (first, lanes) in [(0, L::everywhere()), (1, is_y), (2, is_z)] {
                let axis = (first + slot) % 3;
                let (half, name, normal) = &mut halves[slot];
                *half = Wide3::select(lanes, self.axes[axis] * self.half_extents.on(axis), *half);
                *name = L::select(lanes, L::splat([0.5, 1.0, 2.0][axis]), *name);
                *normal = Wide3::select(lanes, self.axes[axis], *normal);
            }
        }
        let [(w, of_w, normal), (u, of_u, _), (v, of_v, _)] = halves;
        let toward = -sign(normal.dot(patch.normal()));
        let (middle, name) = (self.center + w * toward, L::splat(3.5) + of_w * toward);
        let corners = [
            (middle - u - v, name - of_u - of_v),
            (middle + u - v, name + of_u - of_v),
            (middle + u + v, name + of_u + of_v),
            (middle - u + v, name - of_u + of_v),
        ];
        patch.add_polygon(&corners, normal, patch.leans(normal));
    }
}

/// Offers the candidate normals of a box's four edges along its first axis.
///
/// Seen along those edges the box is a rectangle. A rim is flattest toward its cap, so any peak of the gap that
/// can be the highest is reached by climbing from the cap's direction, and that climb passes at most one side
/// of the rectangle.
#[inline(always)]
fn propose_edges<L: Lanes>(obb: &WideObb<L>, search: &mut Search<L>) {
    let ([along, u, v], half) = (obb.axes, obb.half_extents);
    let edge = Edge::new(obb.center, along, half.x);
    let normal = obb.facing(edge.beside);
    let (first, second) = (normal.faced_by(u) * half.y, normal.faced_by(v) * half.z);
    search.offer(obb, normal, Edge { middle: obb.center - first - second, ..edge }.inmost());
    // If the cylinder's side lies on a face of the box, it may cross only that face's other edge, so try that edge too.
    let other =
        Wide3::select(u.dot(normal).abs().lt(v.dot(normal).abs()), first - second, second - first);
    search.try_point(Edge { middle: obb.center + other, ..edge }.inmost());
    for cap in [1.0, -1.0] {
        let (cap, start) = (L::splat(cap), edge.above.scale(cap));
        let (u, v) = (start.faced_by(u), start.faced_by(v));
        let first = obb.center - u * half.y - v * half.z;
        let side = sign(first.dot(edge.beside));
        let is_along_u = ((u - v).dot(edge.beside) * side).lt(L::zero());
        let (onward, width) =
            (Wide3::select(is_along_u, u, v), L::select(is_along_u, half.y, half.z));
        let second = first + onward * (width + width);
        let bend = (onward.dot(start) / onward.dot(edge.beside)).abs();
        let beyond = edge.meridian(&search.own, second, [cap, side]);
        let (slope, normal, on_rim) =
            Edge { middle: first, ..edge }.climb(search, [cap, side], Some((bend, beyond)));
        let middle = Wide3::select(slope.ge(bend), second, first);
        search.offer(obb, normal, Edge { middle, ..edge }.at((on_rim - middle).dot(along)));
    }
}
