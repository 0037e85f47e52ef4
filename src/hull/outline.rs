//! In each lane, a face or a piece of one, as it is seen along the normal of a contact. That is the z axis here.
//!
//! The corners are gathered from each lane's own polytope. A lane with fewer repeats its first, so that all have as
//! many edges, and the extra ones have no length. A segment is clipped by narrowing its range at each edge in turn.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;

use super::polytope::{Index, Polytope, StoredBlock, number, row};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, inlined};

/// The most corners in an outline. A face with more is cut into a fan of pieces.
pub(super) const CORNERS: usize = 16;

/// One piece of a face's fan: the face's first corner, and those that follow the `skipped` ones.
#[derive(Clone, Copy)]
pub(super) struct FacePart {
    pub face: usize,
    pub skipped: usize,
}

/// The vertex number given to the hub of a face that is cut into a fan. A side that ends at the hub does not count as
/// an edge.
const HUB: f32 = -1.0;

/// The feature id of a face's interior. A corner or an edge has the numbers of its two ends as two bytes, in rising
/// order, so none has this id.
const INTERIOR: f32 = 256.0;

/// A corner, and the number of its vertex.
pub(super) type OutlineCorner<P> = (Wide3<P>, P);

pub(super) type OutlineMemory<P> = [MaybeUninit<OutlineCorner<P>>; CORNERS + 1];

/// The map from a polytope's own frame to the contact's, whose z axis is the normal.
pub(super) struct Projection<P: Lanes> {
    pub origin: Wide3<P>,
    pub axes: [Wide3<P>; 3],
    pub scale: P,
    /// The lanes in which its face is seen from behind, or else mirrored.
    pub is_clockwise: P::Mask,
}

pub(super) struct Outline<'a, P> {
    /// The corners, counter-clockwise. The first is repeated after the last, and also pads the lanes that have fewer.
    pub corners: &'a [OutlineCorner<P>],
    pub normal: Wide3<P>,
    bounds: [Wide3<P>; 2],
}

impl<'a, P: Lanes> Outline<'a, P> {
    /// Projects one piece of a face in each lane. `piece` gives a lane's polytope, and the piece to trace.
    #[inline(always)]
    pub(super) fn trace<'p>(
        piece: impl Fn(usize) -> (&'p Polytope<'p>, FacePart),
        projection: &Projection<P>,
        memory: &'a mut OutlineMemory<P>,
    ) -> Self {
        let Projection { origin, axes, scale, is_clockwise } = projection;
        let (mut rings, mut planes, mut hubs) =
            ([(&[][..], &[][..]); MAX_WIDTH], [[0.0; 4]; MAX_WIDTH], [[0.0; 4]; MAX_WIDTH]);
        let mut longest = 0;
        for lane in 0..P::WIDTH {
            let (polytope, FacePart { face, skipped }) = piece(lane);
            let all = polytope.corners_of(face);
            let ring = all.get(skipped..all.len().min(skipped + CORNERS)).unwrap_or_default();
            (rings[lane], planes[lane]) = ((ring, polytope.vertices), row(polytope.planes, face));
            hubs[lane] = numbered(polytope.vertices, all.first());
            hubs[lane][3] = if all.len() > CORNERS { HUB } else { hubs[lane][3] };
            longest = longest.max(ring.len());
        }
        let (mut corners, backward) = (Stack::new(memory), is_clockwise.bits());
        let mut bounds =
            [Wide3::all(P::splat(f32::INFINITY)), Wide3::all(P::splat(f32::NEG_INFINITY))];
        for step in 0..longest.min(CORNERS) {
            let mut rows = hubs;
            for lane in 0..if step > 0 { P::WIDTH } else { 0 } {
                let (ring, vertices) = rings[lane];
                if step < ring.len() {
                    let position =
                        select_unpredictable(backward >> lane & 1 == 1, ring.len() - step, step);
                    rows[lane] = numbered(vertices, ring.get(position));
                }
            }
            let [x, y, z, numbers] = P::columns_of(&rows);
            let corner = *origin + (Wide3::new(x, y, z) * *scale).combine(axes);
            bounds = [corner.min(bounds[0]), corner.max(bounds[1])];
            corners.push_if(true, (corner, numbers));
        }
        if let Some(&first) = corners.items().first() {
            corners.push_if(true, first);
        }
        let [x, y, z, _] = P::columns_of(&planes);
        Self { corners: corners.into_items(), normal: Wide3::new(x, y, z).combine(axes), bounds }
    }

    /// The two ends of each edge.
    #[inline(always)]
    pub(super) fn edges(
        &self,
    ) -> impl Iterator<Item = (&'a OutlineCorner<P>, &'a OutlineCorner<P>)> + use<'a, P> {
        self.corners.iter().zip(self.corners.get(1..).unwrap_or_default())
    }

    /// The z of the face's plane at the x and y of `at`.
    #[inline(always)]
    pub(super) fn height(&self, at: Wide3<P>) -> P {
        let Some(&(first, _)) = self.corners.first() else { return at.z };
        first.z
            - ((at.x - first.x) * self.normal.x + (at.y - first.y) * self.normal.y) / self.normal.z
    }

    /// The distance along z from `at`, a point of this face, to the surface that `radius` grows around it: upward if
    /// `up` is one, and downward if it is minus one. That surface is the face's plane moved out, or the capsule around
    /// an edge.
    #[inline(always)]
    pub(super) fn skin(&self, at: Wide3<P>, radius: P, up: f32, grain: P) -> P {
        let zero = P::zero();
        if radius.gt(zero).none() {
            return zero;
        }
        P::outlined(inlined!(|| {
            let flat = inlined!(|vector: Wide3<P>| Wide3 { z: zero, ..vector });
            let (mut skin, mut area, mut is_inside) = (radius, zero, P::everywhere());
            for (&(from, _), &(to, _)) in self.edges() {
                let (offset, along) = (at - from, to - from);
                let (run, rise) = (flat(along).length_squared(), along.z.scale(up));
                let room = inlined!(|fraction: P| {
                    radius.squared() - flat(offset - along * fraction).length_squared()
                });
                // A capsule is a row of balls. The highest one over the point lies a little uphill of it.
                let over = flat(offset).dot(along) / run;
                let uphill = rise * (room(over).max(zero) / (run * along.length_squared())).sqrt();
                let highest = (over + uphill).saturate();
                // If the point is beside the capsule, the square root is NaN and `max` drops it.
                skin = (rise * highest - offset.z.scale(up) + room(highest).sqrt()).max(skin);
                let left = along.cross(offset - self.normal * radius).z;
                (area, is_inside) = (area + left, is_inside & left.ge(zero));
            }
            let has_area = area.gt(grain * flat(self.bounds[1] - self.bounds[0]).sum());
            let skin = P::select(is_inside & has_area, radius / self.normal.z.abs(), skin);
            P::select(radius.gt(zero), skin, zero)
        }))
    }

    /// The point at which a segment enters this outline, or its start if that is inside; and the lanes that have
    /// one. The outline is widened by `slack`.
    #[inline(always)]
    pub(super) fn entry(&self, start: Wide3<P>, end: Wide3<P>, slack: P) -> (Wide3<P>, P::Mask) {
        let (edge, zero) = (end - start, P::zero());
        let (mut enter, mut exit, mut live) = (zero, P::splat(1.0), P::everywhere());
        // Clips the segment to a half-plane. The start is `room` inside it, and the end is `room - less` inside.
        let mut narrow = inlined!(|room: P, less: P| {
            let (crossing, starts_out, ends_out) = (room / less, room.lt(zero), room.lt(less));
            enter = P::select(starts_out, crossing.max(enter), enter);
            exit = P::select(ends_out, crossing.min(exit), exit);
            live = live & !(starts_out & ends_out);
        });
        for (&(from, _), &(to, _)) in self.edges() {
            let (offset, along) = (start - from, to - from);
            let widening = slack * (along.x.abs() + along.y.abs());
            narrow(
                offset.y * along.x - offset.x * along.y + widening,
                edge.x * along.y - edge.y * along.x,
            );
        }
        // Clip to the bounds too, since widening the edges of a sliver makes it much longer.
        let (above, below) = (start - self.bounds[0], self.bounds[1] - start);
        narrow(above.x + slack, -edge.x);
        narrow(above.y + slack, -edge.y);
        narrow(below.x + slack, edge.x);
        narrow(below.y + slack, edge.y);
        (start + edge * enter, live & enter.le(exit))
    }

    /// The id of the corner or the edge within `near` of the point `at`, or else `INTERIOR`. A corner or an edge has
    /// the same id in every face.
    #[inline(always)]
    pub(super) fn feature(&self, at: Wide3<P>, near: P) -> P {
        let near = near.squared();
        let (mut corner, mut edge, mut nearest) =
            (P::zero(), P::splat(INTERIOR), P::splat(f32::INFINITY));
        for (&(from, first), &(to, second)) in self.edges() {
            let (offset, along) = (at - from, to - from);
            let squared = offset.x.squared() + offset.y.squared();
            (corner, nearest) =
                (P::select(squared.lt(nearest), first, corner), squared.min(nearest));
            let is_near = (along.x * offset.y - along.y * offset.x)
                .squared()
                .lt(near * (along.x.squared() + along.y.squared()));
            let is_near = is_near & first.min(second).gt(P::splat(HUB));
            edge = P::select(is_near, first.min(second).scale(256.0) + first.max(second), edge);
        }
        P::select(nearest.le(near), corner.scale(257.0), edge)
    }
}

/// The vertex at a corner, and its number.
#[inline(always)]
fn numbered(vertices: &[StoredBlock<3>], corner: Option<&[Index; 2]>) -> [f32; 4] {
    let [vertex, _] = corner.copied().unwrap_or_default();
    let [x, y, z] = row(vertices, number(vertex));
    [x, y, z, vertex[0].into()]
}
