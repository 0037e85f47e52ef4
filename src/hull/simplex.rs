//! In each lane, the face of a simplex that is nearest to the origin.
//!
//! That face holds the newest corner. So it is found as if the edges from there were endless, and by signs alone:
//! near the end of a search, distances differ by less than their rounding.
//!
//! The nearest point comes from cross products, and not from weights. Then it stands at right angles to the
//! simplex however near the origin is.

use crate::lanes::{Lanes, Mask, Wide3, inlined};

/// A point of the Minkowski difference, and the point of `a` that was subtracted to make it.
#[derive(Clone, Copy)]
pub(super) struct Corner<L> {
    pub point: Wide3<L>,
    pub on_a: Wide3<L>,
}

impl<L: Lanes> Corner<L> {
    #[inline(always)]
    pub(super) fn select(lanes: L::Mask, yes: &Self, no: &Self) -> Self {
        Self {
            point: Wide3::select(lanes, yes.point, no.point),
            on_a: Wide3::select(lanes, yes.on_a, no.on_a),
        }
    }
}

/// A triangle, a segment or a point. Corners that it lacks repeat the first, which makes areas and volumes exactly
/// zero.
#[derive(Clone, Copy)]
pub(super) struct Simplex<L> {
    corners: [Corner<L>; 3],
    pub nearest: Wide3<L>,
}

impl<L: Lanes> Simplex<L> {
    #[inline(always)]
    pub(super) fn point(corner: Corner<L>) -> Self {
        Self { corners: [corner; 3], nearest: corner.point }
    }

    /// Adds a corner that lies toward the origin, in the `lanes`, and keeps the nearest face. Returns the lanes in
    /// which the four corners enclose the origin, and leaves those unchanged.
    #[inline(always)]
    pub(super) fn add(&mut self, new: &Corner<L>, lanes: L::Mask) -> L::Mask {
        let ([a, b, c], apex, zero) = (&self.corners, new.point, L::zero());
        let (p, q, r) = (a.point - apex, b.point - apex, c.point - apex);
        let (normals, moments) =
            ([p.cross(q), q.cross(r), r.cross(p)], [apex.cross(p), apex.cross(q), apex.cross(r)]);
        let volume = normals[2].dot(q);

        // Side `k` is spanned by edge `k` from the apex and the next. Test the sign of each one's weight in the
        // origin's projection on that side.
        let (mut has_first, mut has_second, mut is_outside) = ([lanes; 3], [lanes; 3], [lanes; 3]);
        for k in 0..3 {
            has_first[k] = normals[k].dot(moments[(k + 1) % 3]).lt(zero);
            has_second[k] = normals[k].dot(moments[k]).gt(zero);
            is_outside[k] = (normals[k].dot(apex) * volume).ge(zero);
        }
        let on_side = inlined!(|k: usize| has_first[k] & has_second[k] & is_outside[k]);
        let on_edge = inlined!(|k: usize, edge: Wide3<L>| apex.dot(edge).lt(zero)
            & !(has_second[k] | has_first[(k + 2) % 3]));
        let is_open = is_outside[0] | is_outside[1] | is_outside[2];
        let (is_triangle, moves) = (on_side(0) | on_side(1) | on_side(2), lanes & is_open);
        let starts_at_a = on_side(0) | !is_triangle & on_edge(0, p);
        let starts_at_b = on_side(1) | !is_triangle & on_edge(1, q);
        let has_edge = is_triangle | starts_at_a | starts_at_b | on_edge(2, r);

        // A lane that does not move picks its own corners again.
        let (on_first, on_second) =
            (moves & is_triangle & starts_at_a, moves & is_triangle & starts_at_b);
        let pick = inlined!(|from_a, from_b, from_c| {
            Corner::select(from_a, a, &Corner::select(from_b, b, &Corner::select(from_c, c, new)))
        });
        let second = pick(moves & starts_at_a, !moves | starts_at_b, has_edge);
        let third =
            pick(moves & is_triangle & !(starts_at_a | starts_at_b), on_first, !moves | on_second);
        let edge = second.point - apex;
        let (mut toward, mut divisor) = (apex, L::splat(1.0));
        if L::WIDTH > 1 || !(has_edge & !is_triangle).none() {
            toward = Wide3::select(has_edge, edge.cross(apex.cross(edge)), toward);
            divisor = L::select(has_edge, edge.length_squared(), divisor);
        }
        if L::WIDTH > 1 || !is_triangle.none() {
            let normal = edge.cross(third.point - apex);
            toward = Wide3::select(is_triangle, normal * normal.dot(apex), toward);
            divisor = L::select(is_triangle, normal.length_squared(), divisor);
        }
        self.nearest = Wide3::select(moves, toward * divisor.inverse(), self.nearest);
        self.corners = [Corner::select(moves, new, a), second, third];
        lanes & !is_open
    }

    /// The nearest point as a weighted mean of the corners, including `fourth` in the lanes where the four enclose the
    /// origin.
    ///
    /// Whatever rounding has done, weights that are not negative and sum to one give points of the cores.
    #[inline(always)]
    pub(super) fn witness(&self, fourth: &Corner<L>, encloses: L::Mask) -> Corner<L> {
        let ([a, b, c], zero, one) = (&self.corners, L::zero(), L::splat(1.0));
        let fourth = Corner::select(encloses, fourth, a);
        let (p, q, r) = (b.point - a.point, c.point - a.point, fourth.point - a.point);
        let normal = p.cross(q);
        // The origin is reached from the triangle along the fourth edge, or else along the normal.
        let rise = Wide3::select(encloses, r, normal);
        let (volume, across) = (normal.dot(rise), rise.cross(a.point));
        let (is_spanned, inverse) = (volume.abs().gt(zero), volume.inverse());
        let along = -a.point.dot(p) / p.length_squared();
        let to_b = L::select(is_spanned, -across.dot(q) * inverse, along).saturate();
        let to_c = L::select(is_spanned, across.dot(p) * inverse, zero).saturate();
        let to_fourth = L::select(encloses, -normal.dot(a.point) * inverse, zero).saturate();
        let shrink = (to_b + to_c + to_fourth).max(one).inverse();
        let mean = inlined!(|[a, b, c, d]: [Wide3<L>; 4]| a
            + ((b - a) * to_b + (c - a) * to_c + (d - a) * to_fourth) * shrink);
        Corner {
            point: mean([a.point, b.point, c.point, fourth.point]),
            on_a: mean([a.on_a, b.on_a, c.on_a, fourth.on_a]),
        }
    }
}
