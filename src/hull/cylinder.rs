//! A hull against a cylinder, by [the cylinder's search](crate::kernel::Meeting).
//!
//! The lanes find the one face and the two corners that can give the normal. Of the edges, only those are tried whose
//! arc of normals the cylinder's support points do not rule out.

use super::Hull;
use super::convex::{AnyConvex, ZERO};
use super::polytope::{Edge, Polytope, Vector, splat};
use super::side::BearingSide;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::kernel::{
    CylinderEdge, CylinderPatch, Meeting, Motion, NearestCorners, Partner, Search, Upright,
    WideHit, advance, slop,
};
use crate::lanes::{Lanes, MAX_WIDTH, Narrow, Wide3, inlined};
use crate::math::tolerance::{AGREEMENT, HULL_FLATNESS};
use crate::math::{self, Vec3};
use crate::shape::{Cylinder, Layout, Primitive, Twin, WideCylinder, WideObb};

/// A hull's core in a cylinder's frame.
#[derive(Clone, Copy)]
struct Core<'a> {
    hull: &'a Hull<'a>,
    origin: Vector,
    axes: [Vector; 3],
}

impl<'a> Core<'a> {
    fn polytope(&self) -> &'a Polytope<'a> {
        &self.hull.body.polytope
    }

    #[inline(always)]
    fn turn<L: Lanes>(&self, vector: Wide3<L>) -> Wide3<L> {
        vector.combine(&[splat(self.axes[0]), splat(self.axes[1]), splat(self.axes[2])])
    }

    #[inline(always)]
    fn place<L: Lanes>(&self, vertex: Wide3<L>) -> Wide3<L> {
        splat(self.origin) + self.turn(vertex.scale(self.hull.body.scale))
    }

    #[inline]
    fn vertex(&self, index: usize) -> Vector {
        self.place(self.polytope().vertex(index))
    }

    /// The outward normal of a face.
    #[inline]
    fn normal(&self, face: usize) -> Vector {
        self.turn(self.polytope().plane(face).0)
    }

    /// Proposes to `search` the edges of `face` that may give the normal. An edge is taken only if `is_owned` accepts
    /// its other face, so that none comes twice.
    #[inline]
    fn propose_edges(
        &self,
        face: usize,
        is_owned: impl Fn(usize) -> bool,
        search: &mut Search<f32>,
    ) {
        let (own, normal) = (search.own, self.normal(face));
        let support = own.support(-normal);
        for Edge { ends: [from, to], neighbor } in
            self.polytope().edges_of(face).filter(|it| is_owned(it.neighbor))
        {
            let (start, other) = (self.vertex(from), self.normal(neighbor));
            // The edge's normals form an arc between those of its two faces. Along each, the gap is at most the height
            // of any `point` of the cylinder above the edge. So one low point shows that the edge cannot beat the best
            // gap.
            let rules_out = |point: Vector| {
                let ([near, far], cosine) =
                    ([normal, other].map(|it| it.dot(point - start)), normal.dot(other));
                !peaks_within([near, far], cosine)
                    && math::max(near, far) < search.gap - AGREEMENT * search.grain
            };
            if !rules_out(support) && !rules_out(own.support(-other)) && !search.is_done() {
                CylinderEdge::between(start, self.vertex(to)).propose(self, search);
            }
        }
    }
}

/// Whether a vector reaches farthest along some normal strictly inside an arc. `near` and `far` are its components
/// along the arc's two ends, and `cosine` is that of the angle between the ends.
#[inline]
fn peaks_within([near, far]: [f32; 2], cosine: f32) -> bool {
    far > near * cosine && near > far * cosine
}

/// The normal nearest to `direction` on the arc between `ends`, which are the normals of the two faces at `edge`.
fn nearest_on_arc(ends @ [first, second]: [Vector; 2], edge: Vector, direction: Vector) -> Vector {
    let ([near, far], cosine) = (ends.map(|it| it.dot(direction)), first.dot(second));
    let within = edge.cross(direction.cross(edge)).unit();
    match () {
        () if peaks_within([near, far], cosine) && within.is_number() => within,
        () if far > near => second,
        () => first,
    }
}

impl Partner<f32> for Core<'_> {
    #[inline]
    fn lowest(&self, direction: Vector) -> Vector {
        self.vertex(self.polytope().support::<Narrow>((-direction).along(&self.axes)))
    }

    #[inline]
    fn nearest(&self, point: Vector) -> Vector {
        let found =
            self.hull.nearest_to((point - self.origin).along(&self.axes), [0.0, f32::INFINITY]);
        self.origin
            + self
                .turn(found.map_or(self.polytope().vertex(0) * self.hull.body.scale, |it| it.on_a))
    }

    #[inline]
    fn reach(&self) -> f32 {
        self.origin.max_abs() + self.hull.body.reach
    }

    #[inline]
    fn moved(&self, offset: Vector) -> Self {
        Self { origin: self.origin + offset, ..*self }
    }

    #[inline]
    fn propose(&self, search: &mut Search<f32>) {
        let (polytope, Upright { half_height, radius }) = (self.polytope(), search.own);
        let own =
            Upright { half_height: Narrow::splat(half_height), radius: Narrow::splat(radius) };
        if polytope.face_count() > 0 {
            let face = polytope.best_face::<Narrow>(inlined!(|normal, offset: Narrow| {
                let normal = self.turn(normal);
                -normal.dot(splat(self.origin))
                    - offset.scale(self.hull.body.scale)
                    - own.reach(normal)
            }));
            search.offer_face(self, -self.normal(face));
        }
        if search.is_done() {
            return;
        }
        search.offer_cap(self);
        let least = |measure: usize| {
            let square =
                inlined!(|vertex| -NearestCorners::squares(&own, self.place(vertex))[measure % 2]);
            self.vertex(polytope.best_vertex::<Narrow>(square))
        };
        let mut corners = NearestCorners::new(&search.own, least(0));
        corners.add(&search.own, least(1));
        corners.propose(self, search);
        // The normals of an edge's faces are at most 120 degrees apart. So the gap along any between them is at most
        // the greater height of a point of the cylinder above the two, or twice that if it is positive.
        let (point, scale) =
            ((search.foremost() - self.origin).along(&self.axes), self.hull.body.scale);
        let least = math::min(search.gap, search.gap / 2.0) - 2.0 * AGREEMENT * search.grain;
        let is_open = inlined!(|normal: Wide3<Narrow>, offset: Narrow| {
            (normal.dot(splat(point)) - offset.scale(scale)).ge(Narrow::splat(least))
        });
        for start in polytope.words() {
            for face in polytope.faces_where::<Narrow>(start, is_open).map(|bit| start + bit) {
                if search.is_done() {
                    return;
                }
                self.propose_edges(
                    face,
                    |other| other > face || polytope.height(other, point, scale) < least,
                    search,
                );
            }
        }
    }

    #[inline]
    fn outline(&self, patch: &mut CylinderPatch<f32>, radius: f32) {
        let (polytope, toward) = (self.polytope(), -patch.normal());
        let slack = self.hull.own_reach * 4.0 * HULL_FLATNESS;
        let has_faces = polytope.face_count() > 0;
        let side = BearingSide::<f32>::new::<Narrow>(
            &[polytope; MAX_WIDTH],
            has_faces,
            toward.along(&self.axes),
            slack,
        );
        for face in side
            .positions()
            .map(|at| side.piece(0, at))
            .filter(|it| it.skipped == 0)
            .map(|it| it.face)
        {
            let normal = self.normal(face);
            let edges = polytope
                .edges_of(face)
                .map(|edge| edge.ends.map(|end| self.vertex(end) + normal * radius));
            patch.add_face(edges, normal);
            for Edge { ends, neighbor } in polytope.edges_of(face) {
                let [from, to] = ends.map(|end| self.vertex(end));
                let edge = self.turn(polytope.vertex(ends[1]) - polytope.vertex(ends[0]));
                // A radius moves an edge out along the normal at which it is nearest to facing the cylinder.
                let skin = nearest_on_arc([normal, self.normal(neighbor)], edge, toward) * radius;
                let [first, second] = ends.map(|end| f32::from(end as u8));
                patch.add_edge(
                    [(from + skin, first), (to + skin, second)],
                    patch.leans(normal),
                    true,
                );
            }
        }
    }
}

/// A cylinder and a hull, neither of which is empty.
struct Couple<'a> {
    cylinder: WideCylinder<f32>,
    hull: &'a Hull<'a>,
    is_hull_first: bool,
}

impl<'a> Couple<'a> {
    #[inline]
    fn new(a: &AnyConvex<'a>, b: &AnyConvex<'a>) -> Option<Self> {
        let (hull, other, is_hull_first) = super::queries::hull_first(a, b)?;
        let AnyConvex::Primitive(Primitive::Cylinder(cylinder)) = other else {
            return crate::fixed::broken();
        };
        let cylinder = Cylinder::wide::<f32>(cylinder);
        (cylinder.is_valid() && !hull.is_empty()).then_some(Self { cylinder, hull, is_hull_first })
    }

    /// The pair as the cylinder's search takes it, with the hull moved by `shift`.
    #[inline]
    fn meeting(&self, shift: Vector) -> Meeting<'_, f32, Core<'a>> {
        let (hull, body) = (self.hull, &self.hull.body);
        Meeting::new(&self.cylinder, body.radius, |frame: &WideObb<f32>| Core {
            hull,
            origin: ((body.anchor - frame.center) + body.offset + shift).along(&frame.axes),
            axes: body.axes.map(|axis| axis.along(&frame.axes)),
        })
    }
}

/// `Some` if a hull and a cylinder, in either order, touch or come within `margin`.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn touch(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<()> {
    let pair = Couple::new(a, b)?;
    // A stored face may be this far from its plane, so the margin is widened by that much.
    let margin = margin + pair.hull.body.reach * HULL_FLATNESS;
    pair.meeting(ZERO).touches(margin, true).then_some(())
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn separation(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<Separation> {
    let pair = Couple::new(a, b)?;
    let found = Some(pair.meeting(ZERO).separation(margin)).filter(|it| it.is_within(margin))?;
    Separation::from_lane(&if pair.is_hull_first { found.swapped() } else { found })
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn manifold(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<Manifold> {
    let pair = Couple::new(a, b)?;
    let found = pair.meeting(ZERO).manifold(math::max(margin, 0.0));
    Manifold::from_lane(&if pair.is_hull_first { found.swapped() } else { found })
}

/// Casts `mover` against `target`, of which one is a hull and one a cylinder. It uses Newton's method on the
/// separation, as for any pair that has no separating axes to list.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn hit(mover: &AnyConvex, motion: &Motion, target: &AnyConvex) -> Option<ShapeHit> {
    let pair = Couple::new(mover, target).filter(|_| motion.delta.is_finite())?;
    let (cylinder, sign) = (&pair.cylinder, if pair.is_hull_first { 1.0 } else { -1.0 });
    let delta: Vector = motion.delta.wide() * sign;
    let apart: f32 = (pair.hull.center() - Vec3::from(cylinder.center)).max_abs();
    let slop = slop(cylinder.center.max_abs(), apart + pair.hull.reach() + cylinder.size())
        + motion.extra_slop;
    // Shapes that together are thinner than four slops could never sink deep enough to be stopped.
    let thickness = math::min(cylinder.radius, cylinder.half_height) + pair.hull.thickness();
    let extra = math::max(slop + slop - thickness, 0.0);
    let at = |time: f32| pair.meeting(delta * time).separation(f32::INFINITY);
    let mut blocked = advance::<f32>(&motion.by(delta), slop, true, |time, _, _| {
        let found = at(time);
        (found.normal, found.distance - extra)
    });
    let time = math::max(blocked.time, 0.0);
    let touch = blocked.lanes.then(|| at(time))?;
    // Prefer the cylinder's point: a rounded hull's moves sideways with any error in the normal.
    let on_hull = if blocked.time < 0.0 { touch.on_b } else { touch.on_a - delta * time };
    let point = if pair.is_hull_first { touch.on_a } else { on_hull };
    blocked.normal = blocked.normal * sign;
    ShapeHit::from_lane(&WideHit { blocked, point })
}
