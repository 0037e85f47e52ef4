//! Removing ghost contacts, without knowing which triangles are neighbours.
//!
//! A triangle alone may push a shape off one of its edges, although the surface goes on there. Such a normal
//! is a ghost, and makes a sliding box trip. Engines store the angle at each edge to tell. Here the
//! triangles that are in contact tell each other, which also works across T-junctions and overlaps:
//!
//! 1. A contact with an edge or a corner is a ghost if another triangle passes through its point and rises
//!    above the plane of the contact. On a real convex edge, everything falls away from that plane.
//! 2. A contact with a face is one too if the triangle only reaches up to the plane of another such contact,
//!    from below. That is the side of the next block in a floor of blocks, or a ledge seen from above.
//! 3. A ghost still bears weight. It is clipped again along the normal of a real contact whose plane hides
//!    it, or else along its own face's normal.
//!
//! No step depends on the order of the contacts.

use core::ops::ControlFlow;

use super::contacts::Body;
use super::{Bsp, Face};
use crate::contact::{Manifold, Rows};
use crate::kernel::{face_normal, nearest_on_triangle};
use crate::lanes::{MAX_WIDTH, Wide3};
use crate::math::tolerance::{FEATURE, SEAM};
use crate::math::{self, Vec3};
use crate::shape::{Layout, Sphere, Triangle};

/// A triangle that rises at this slope does so beyond doubt, whatever rounding did to the normal.
const CLEAR_SLOPE: f32 = 2.0 * FEATURE;

/// A contact with one triangle.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub face: Face,
    triangle: Triangle,
    manifold: Manifold,
    /// The normal of the triangle's front; NaN if it has no area.
    front: Vec3,
    /// The width of a crack or a step that rounding may leave at its edges.
    seam: f32,
    is_on_face: bool,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Real,
    Ghost,
    Mended,
}

impl Touch {
    pub(super) fn new(face: Face, triangle: Triangle, manifold: &Manifold) -> Self {
        let (wide, manifold) = (triangle.wide::<f32>(), *manifold);
        let (front, seam): (Vec3, f32) = (face_normal(&wide).into(), wide.max_abs() * SEAM);
        let is_on_face = front.cross(manifold.normal).max_abs() <= FEATURE;
        Self { face, triangle, manifold, front, seam, is_on_face, verdict: Verdict::Real }
    }

    /// Offers it to `stop`, unless it is a ghost.
    pub(super) fn report(&self, stop: &mut dyn FnMut(Face, &Manifold) -> bool) -> bool {
        self.verdict != Verdict::Ghost && stop(self.face, &self.manifold)
    }

    fn point(&self) -> Vec3 {
        self.manifold.deepest().point_a
    }

    fn is_deeper_than(&self, other: &Self) -> bool {
        (self.manifold.distance(), self.face) < (other.manifold.distance(), other.face)
    }

    /// How far `triangle` reaches above the plane of this contact, once that is bent up at `slope`.
    fn rise_of(&self, triangle: &Triangle, slope: f32) -> f32 {
        let rise = |corner: Vec3| {
            let offset = corner - self.point();
            offset.dot(self.manifold.normal) - offset.max_abs() * slope
        };
        math::max(math::max(rise(triangle.a), rise(triangle.b)), rise(triangle.c))
    }

    /// The first rule.
    fn is_continued_by(&self, triangle: &Triangle, slope: f32, seam: f32) -> bool {
        self.rise_of(triangle, slope) > seam
            && nearest_on_triangle(&triangle.wide::<f32>().relative_to(Wide3::splat(self.point())))
                .0
                <= seam
    }

    fn hides(&self, other: &Self, seam: f32) -> bool {
        self.rise_of(&other.triangle, FEATURE) <= seam
    }

    /// The second rule.
    fn is_floor_over(&self, other: &Self, seam: f32) -> bool {
        self.is_on_face
            && self.manifold.normal.dot(other.manifold.normal) < 1.0 - FEATURE
            && self.rise_of(&other.triangle, 0.0).abs() <= seam
            && other.rise_of(&self.triangle, CLEAR_SLOPE) > seam
    }
}

/// Mends or marks the ghosts among `touches`. Unless those are all of the shape's, it also asks the level.
#[inline(never)]
pub(super) fn remove(level: &Bsp, body: &Body, margin: f32, touches: &mut [Touch], are_all: bool) {
    let size = body.bounds.size().max_abs();
    let own = if size.is_finite() { size * SEAM } else { 0.0 };
    let seam = |first: &Touch, second: &Touch| own + first.seam + second.seam;

    mark(touches, |touch, others| {
        // A normal's own error can make a neighbour seem to rise. Then only one of the two may give way.
        let is_continued = |other: &Touch| {
            let slope =
                if other.is_on_face || other.is_deeper_than(touch) { 0.0 } else { CLEAR_SLOPE };
            other.face != touch.face
                && touch.is_continued_by(&other.triangle, slope, seam(touch, other))
        };
        !touch.is_on_face
            && (others.iter().any(is_continued)
                || !are_all && is_continued_in(level, touch, seam(touch, touch)))
    });
    mark(touches, |touch, others| {
        others.iter().any(|other| {
            other.verdict == Verdict::Real && other.is_floor_over(touch, seam(touch, other))
        })
    });

    let real = touches.iter().filter(|touch| touch.verdict == Verdict::Real);
    let deepest = real.map(|touch| touch.manifold.distance()).reduce(math::min);
    let mut next = 0;
    while let Some(kernel) = body.slanted
        && next < touches.len()
    {
        let (mut triangles, mut normals) =
            ([[0.0; Triangle::FIELDS]; MAX_WIDTH], [[0.0; 3]; MAX_WIDTH]);
        let (mut chosen, mut len) = ([(0, 0.0); MAX_WIDTH], 0);
        while let Some(touch) = touches.get(next)
            && len < MAX_WIDTH
        {
            if touch.verdict == Verdict::Ghost {
                let (normal, floor) =
                    match hiding_normal(touch, touches, |other| seam(touch, other)) {
                        Some(normal) => (normal, f32::NEG_INFINITY),
                        // A shape that reaches around a far edge of the triangle is not that deep in its face.
                        None => {
                            let is_behind =
                                touch.front.dot(body.bounds.center() - touch.triangle.a) < 0.0;
                            let depth = deepest
                                .map(|deepest| math::min(deepest, touch.manifold.distance()));
                            let floor = depth
                                .map_or(f32::NEG_INFINITY, |depth| 2.0 * math::min(depth, 0.0));
                            (
                                if is_behind { -touch.front } else { touch.front },
                                floor - seam(touch, touch),
                            )
                        }
                    };
                (triangles[len], normals[len]) =
                    (bytemuck::must_cast(touch.triangle), normal.to_array());
                (chosen[len], len) = ((next, floor), len + 1);
            }
            next += 1;
        }
        let sources = [
            Rows::Packed(triangles.as_flattened(), Triangle::FIELDS),
            Rows::One(body.fields),
            Rows::Packed(normals.as_flattened(), Vec3::FIELDS),
        ];
        let mut found = [None; MAX_WIDTH];
        if len > 0 {
            kernel.run(&sources, margin, level.backend, found.get_mut(..len).unwrap_or_default());
        }
        for ((index, floor), manifold) in chosen.into_iter().zip(&found) {
            if let (Some(touch), Some(manifold)) = (touches.get_mut(index), manifold)
                && manifold.distance() >= floor
            {
                (touch.manifold, touch.verdict) = (*manifold, Verdict::Mended);
            }
        }
    }

    // Triangles that cut through each other can rule out every normal. Any is better than none.
    if are_all
        && touches.iter().all(|touch| touch.verdict == Verdict::Ghost)
        && let Some(deepest) = touches
            .iter_mut()
            .reduce(|best, touch| if touch.is_deeper_than(best) { touch } else { best })
    {
        deepest.verdict = Verdict::Real;
    }
}

/// Marks the ghosts among the real contacts, all at once.
#[inline(always)]
fn mark(touches: &mut [Touch], is_ghost: impl Fn(&Touch, &[Touch]) -> bool) {
    let is_marked = |touch: &Touch| touch.verdict == Verdict::Real && is_ghost(touch, touches);
    let marks =
        touches.iter().rev().fold(0_u64, |marks, touch| marks << 1 | u64::from(is_marked(touch)));
    for (position, touch) in touches.iter_mut().enumerate().take(64) {
        if marks >> position & 1 == 1 {
            touch.verdict = Verdict::Ghost;
        }
    }
}

/// The first rule, for a neighbour that is not among the contacts at hand.
fn is_continued_in(level: &Bsp, touch: &Touch, seam: f32) -> bool {
    let neighbours = level.query(&Sphere::new(touch.point(), seam));
    let found = neighbours.try_for_each(|face| {
        let triangle = level.triangle(face.index);
        match triangle.filter(|triangle| touch.rise_of(triangle, CLEAR_SLOPE) > seam) {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    });
    found.is_break()
}

/// Of the real contacts whose planes hide the ghost's triangle, the normal that is most like its face's.
fn hiding_normal(ghost: &Touch, touches: &[Touch], seam: impl Fn(&Touch) -> f32) -> Option<Vec3> {
    let hiding = touches
        .iter()
        .filter(|touch| touch.verdict == Verdict::Real && touch.hides(ghost, seam(touch)));
    let order =
        |touch: &Touch| (-math::max(touch.manifold.normal.dot(ghost.front).abs(), 0.0), touch.face);
    hiding
        .reduce(|best, touch| if order(touch) < order(best) { touch } else { best })
        .map(|touch| touch.manifold.normal)
}
