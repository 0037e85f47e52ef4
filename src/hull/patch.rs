//! The points of a manifold: where a face of each core overlaps the other, as seen along the normal.
//!
//! Each core's face holds its deepest vertex and the flattest edge from there, since that edge lies on the other
//! core or is the next to. Faces that are all but coplanar with it count too, so a flat side that was modelled
//! with noise still bears weight as a whole.
//!
//! The edges of each face are clipped to the other, as in Cyrus and Beck (1978). Of the points that gives,
//! the manifold keeps the deepest, the farthest from that, the farthest from their line, and the farthest
//! outside their triangle.

use super::convex::across;
use super::outline::Outline;
use super::pair::Pair;
use super::polytope::{Polytope, Vector, splat};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math;
use crate::math::tolerance::{AGREEMENT, FEATURE, HULL_FLATNESS};

/// The faces of each core that are clipped.
const FACES: usize = 8;
/// The least cosine between two faces that count as one side: 0.6 degrees.
const FLUSH: f32 = 1.0 - 1.0 / 16384.0;
/// A face that is steeper than this cosine bears nothing, and its heights would be inaccurate. Its edges still count.
const STEEP: f32 = 0.25;
/// The points that are gathered before the best four are chosen.
const GATHERED: usize = 24;

/// A point of the patch.
#[derive(Clone, Copy, Default)]
pub(super) struct PatchPoint {
    /// Where it is on `a`, along the patch's axes. The third is the normal.
    pub place: [f32; 3],
    /// To the surface of `b`, radius included.
    pub distance: f32,
    pub id: u32,
}

pub(super) struct Patch {
    pub axes: [Vector; 3],
    points: [PatchPoint; GATHERED],
    len: usize,
    grain: f32,
}

/// The faces of one core that are clipped.
struct Side {
    faces: [u16; FACES],
    len: usize,
}

impl Side {
    /// The side of `polytope` toward a unit `direction`.
    #[inline(always)]
    fn new<L: Lanes>(polytope: &Polytope, direction: Vector, slack: f32) -> Self {
        let (deepest, toward) =
            (polytope.vertex(polytope.support::<L>(direction)), splat::<L>(direction));
        let top = splat::<L>(deepest);
        let flattest = polytope.best_vertex::<L>(inlined!(|vertex| {
            -((vertex - top).dot(toward).squared() / (vertex - top).length_squared())
        }));
        let next = splat::<L>(polytope.vertex(flattest));
        let face = polytope.best_face::<L>(inlined!(|normal: Wide3<L>, offset: L| {
            let holds_edge = normal.dot(top).min(normal.dot(next)).ge(offset - L::splat(slack));
            normal.dot(toward) + L::select(holds_edge, L::splat(2.0), L::zero())
        }));
        let (mut side, own) =
            (Self { faces: [face as u16; FACES], len: 1 }, splat::<L>(polytope.plane(face).0));
        for start in polytope.words() {
            for bit in polytope
                .faces_where::<L>(start, inlined!(|normal, _| normal.dot(own).ge(L::splat(FLUSH))))
            {
                if start + bit != face && side.len < FACES {
                    (side.faces[side.len], side.len) = ((start + bit) as u16, side.len + 1);
                }
            }
        }
        side
    }

    #[inline(always)]
    fn faces(&self) -> impl Iterator<Item = usize> {
        self.faces.iter().take(self.len).map(|&face| face.into())
    }
}

impl Pair<'_> {
    /// The patch of cores that have this `separation`, as far as `limit` from the surface of `b`. Where the
    /// distance is infinite, only the normal counts.
    #[inline(always)]
    pub(super) fn patch<L: Lanes>(&self, separation: &WideSeparation<f32>, limit: f32) -> Patch {
        let (normal, [u, v]) = (separation.normal, across(separation.normal));
        let (axes, grain) = ([u, v, normal], self.grain);
        let mut patch = Patch { axes, points: [PatchPoint::default(); GATHERED], len: 0, grain };
        let Vector { x, y, z } = separation.on_a.along(&axes);
        let mut deepest =
            PatchPoint { place: [x, y, z], distance: separation.distance - self.radius, id: 0 };
        if self.a.face_count() > 0 && self.b.face_count() > 0 {
            deepest.id = self.clip::<L>(&mut patch, [x, y], limit);
        } else if deepest.distance == f32::INFINITY {
            // One core is a point.
            let (on_a, on_b) = (self.vertex_a(0), self.vertex_b(self.lowest_of_b::<L>(normal)));
            let Vector { x, y, z } = on_a.along(&axes);
            deepest = PatchPoint { place: [x, y, z], distance: normal.dot(on_b - on_a), id: 0 };
        }
        // The separation's own point may lie anywhere in a flat patch, so a corner that is as deep is better.
        patch.keep_best();
        if patch
            .points()
            .first()
            .is_none_or(|first| first.distance > deepest.distance + 2.0 * AGREEMENT * grain)
        {
            (patch.points[patch.len % GATHERED], patch.points[0]) = (patch.points[0], deepest);
            patch.len += 1;
            patch.keep_best();
        }
        patch
    }

    /// Fills `patch`, and gives the id of the point at `witness`.
    #[inline(always)]
    fn clip<L: Lanes>(&self, patch: &mut Patch, witness: [f32; 2], limit: f32) -> u32 {
        let (axes, slack) = (patch.axes, self.grain);
        let axes_of_b =
            [self.axes[0].along(&axes), self.axes[1].along(&axes), self.axes[2].along(&axes)];
        let axes_of_a =
            [0, 1, 2].map(|axis| Vector::new(axes[0].on(axis), axes[1].on(axis), axes[2].on(axis)));
        let flatness =
            inlined!(|side: usize| 4.0 * HULL_FLATNESS * self.reaches[side] / self.scales[side]);
        let mine = Side::new::<L>(self.a, axes[2], flatness(0));
        let theirs = Side::new::<L>(self.b, (-axes[2]).along(&self.axes), flatness(1));
        let near = 2.0 * FEATURE * Lanes::min(self.reaches[0], self.reaches[1]) + AGREEMENT * slack;

        let (mut of_a, mut of_b, mut own_id) = (Outline::EMPTY, Outline::EMPTY, None);
        for face_of_a in mine.faces() {
            of_a.trace(self.a, face_of_a, self.scales[0], &axes_of_a, Vector::all(0.0));
            for face_of_b in theirs.faces() {
                of_b.trace(self.b, face_of_b, self.scales[1], &axes_of_b, self.center.along(&axes));
                let id = inlined!(|at| mix(of_a.feature(at, near), of_b.feature(at, near)));
                own_id.get_or_insert_with(inlined!(|| id(witness)));
                let (faces_b, faces_a) = (of_a.normal.z >= STEEP, of_b.normal.z <= -STEEP);
                for is_of_a in [true, false] {
                    let (clipped, window, is_level) =
                        if is_of_a { (&of_a, &of_b, faces_a) } else { (&of_b, &of_a, faces_b) };
                    if !is_level || self.radius > 0.0 && !faces_a {
                        continue;
                    }
                    clipped.entries::<L>(
                        window,
                        slack,
                        inlined!(|at: [f32; 2], own: f32| {
                            let (height, top) = if is_of_a {
                                (own, of_b.height(at))
                            } else {
                                (of_a.height(at), own)
                            };
                            let distance = top - height - of_b.skin(at, self.radius);
                            if distance <= limit {
                                patch.push(PatchPoint {
                                    place: [at[0], at[1], height],
                                    distance,
                                    id: id(at),
                                });
                            }
                        }),
                    );
                }
            }
        }
        own_id.unwrap_or(0)
    }
}

/// An id from the feature of each core. It is small enough for an `f32` to hold exactly.
#[inline(always)]
fn mix(of_a: u16, of_b: u16) -> u32 {
    (u32::from(of_a) << 16 | u32::from(of_b)).wrapping_mul(0x9e37_79b1) >> 8
}

impl Patch {
    /// The deepest is first.
    #[inline(always)]
    pub(super) fn points(&self) -> &[PatchPoint] {
        self.points.get(..self.len).unwrap_or_default()
    }

    #[inline(always)]
    fn push(&mut self, point: PatchPoint) {
        let known = self.points.iter_mut().take(self.len).find(|known| known.id == point.id);
        if let Some(known) = known {
            if point.distance < known.distance - self.grain {
                *known = point;
            }
            return;
        }
        if self.len == GATHERED {
            self.keep_best();
        }
        (self.points[self.len % GATHERED], self.len) = (point, self.len + 1);
    }

    #[inline(always)]
    fn keep_best(&mut self) {
        if self.len > 1 {
            self.choose();
        }
    }

    /// Keeps up to four points. Earlier ones win ties within rounding, so that a patch at rest keeps its choice.
    #[inline(never)]
    fn choose(&mut self) {
        let (grain, Some(points @ [_, ..])) = (self.grain, self.points.get_mut(..self.len)) else {
            return;
        };
        let mut kept = 0;
        let mut keep =
            |points: &mut [PatchPoint], least: f32, score: &dyn Fn(&PatchPoint) -> f32| {
                let (mut record, mut best) = (least, None);
                for (index, point) in points.iter().enumerate().skip(kept) {
                    if score(point) > record {
                        (record, best) = (score(point) + grain, Some(index));
                    }
                }
                let best = best.filter(|&best| best < points.len() && kept < points.len())?;
                points.swap(kept, best);
                kept += 1;
                points.get(kept - 1).map(|point| point.place)
            };
        // How far a point is on the left of a line.
        let aside = |[x, y, _]: [f32; 3], to: [f32; 3], point: &PatchPoint| {
            let (run, rise) = (to[0] - x, to[1] - y);
            (run * (point.place[1] - y) - rise * (point.place[0] - x))
                / Lanes::sqrt(run * run + rise * rise)
        };
        let least = AGREEMENT * grain;
        if let Some(a) = keep(points, f32::NEG_INFINITY, &|point| -point.distance)
            && let Some(b) = keep(points, 0.0, &|point| {
                Vector::new(point.place[0] - a[0], point.place[1] - a[1], 0.0).length()
            })
            && let Some(c) = keep(points, least, &|point| aside(a, b, point).abs())
        {
            let is_left = aside(a, b, &PatchPoint { place: c, ..PatchPoint::default() }) > 0.0;
            let [a, b] = if is_left { [b, a] } else { [a, b] };
            keep(points, least, &|point| {
                math::max(aside(a, b, point), math::max(aside(b, c, point), aside(c, a, point)))
            });
        }
        self.len = kept;
    }
}
