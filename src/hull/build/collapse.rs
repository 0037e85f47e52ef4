//! Takes vertices from a solid that holds a cloud, after the progressive hulls of Sander, Gu, Gortler, Hoppe and
//! Snyder, "Silhouette Clipping" (2000).
//!
//! The triangles around an edge or a vertex have a ring of edges as their rim. A plane hinges on each edge of the
//! ring, and falls inward until it rests on the cloud. Any point above all those planes can replace what is inside the
//! ring, since no triangle from it to the ring cuts the cloud.
//!
//! 1. Find a low such point for each edge, and rank the edges by how far theirs stick out.
//! 2. Replace the best few that do not disturb each other, and take the hull again. Repeat down to the limit.
//! 3. Lower single vertices in the same way.

use alloc::vec;
use alloc::vec::Vec;

use super::nearest::way_to;
use super::polyhedron::Polyhedron;
use super::{ROUGH_VERTICES, mean};
use crate::math::{self, DVec3};

/// How far below a ring lies the goal that a new vertex is placed nearest to, per unit of the ring's width. A low value
/// finds the point that sticks out least, and a high one the point that adds least volume, which can be the tip of a
/// spike.
const PULL: f64 = 1.0;

/// Each round considers one edge for every this many vertices. A lower value would be quicker, but would collapse edges
/// that stick out more.
const PATIENCE: usize = 4;

/// The most rounds of lowering vertices. Each moves about a quarter of them.
const MAX_LOWERINGS: usize = 8;

/// A vertex is lowered only if that gains this share of the cloud's extent.
const WORTHWHILE: f64 = 1e-4;

/// How far a new vertex may stick out, in extents of the cloud. Beyond that its planes are all but parallel, and it may
/// not be finite.
const FARTHEST: f64 = 4.0;

/// Lengths below this share of the cloud's extent are noise from Quickhull's grid.
const NOISE: f64 = 1e-7;

/// A plane through an edge of a ring, with all the cloud below it.
#[derive(Clone, Copy)]
struct Hinge {
    /// The edge's two vertices, which run counter-clockwise about the inside of the ring.
    ends: [usize; 2],
    normal: DVec3,
    offset: f64,
}

/// A new vertex that can replace the two ends of an edge, or one vertex if both of `old` are the same.
struct Replacement {
    old: [usize; 2],
    new: DVec3,
    /// How far `new` is from the cloud, or how much farther than the vertex that it lowers.
    cost: f64,
}

/// The corners of a cloud that is not flat, around which solids are drawn tight.
pub(super) struct Wrapped<'a> {
    cloud: &'a [DVec3],
    center: DVec3,
    extent: f64,
}

impl<'a> Wrapped<'a> {
    pub(super) fn new(cloud: &'a [DVec3], extent: f64) -> Self {
        Self { cloud, center: mean(cloud), extent }
    }

    /// A solid of at most `most` vertices around the cloud, unless it runs out of edges that can be replaced.
    pub(super) fn collapsed(&self, most: usize) -> Option<Polyhedron> {
        let mut solid = Polyhedron::around(self.cloud, ROUGH_VERTICES);
        while solid.vertices.len() > most {
            let (rings, len) = (self.rings(&solid), solid.vertices.len());
            let edges = rings.iter().enumerate().flat_map(|(from, ring)| {
                ring.iter().map(move |hinge| [from, hinge.ends[0]]).filter(|[from, to]| from < to)
            });
            let choices = edges.filter_map(|edge| self.replacement(&solid, &rings, edge));
            // Far above the limit, even a poor choice sticks out less than the last ones will.
            let count: usize =
                if len > PATIENCE * most { len } else { len.div_ceil(PATIENCE).min(len - most) };
            solid = replaced(&solid, &rings, choices.collect(), count)?;
        }
        Some(self.lowered(&solid))
    }

    /// Moves each vertex of `solid`, which holds the cloud, as near to the cloud as it can come while the others stay.
    pub(super) fn lowered(&self, solid: &Polyhedron) -> Polyhedron {
        let mut solid = Polyhedron::around(&solid.vertices, ROUGH_VERTICES);
        for _ in 0..MAX_LOWERINGS {
            let rings: Vec<Vec<Hinge>> = self.rings(&solid);
            let lower = |vertex: usize| {
                let choice: Replacement = self.replacement(&solid, &rings, [vertex; 2])?;
                let cost: f64 = choice.cost - self.distance(solid.vertices[vertex]);
                (cost < -WORTHWHILE * self.extent).then_some(Replacement { cost, ..choice })
            };
            let choices: Vec<Replacement> = (0..rings.len()).filter_map(lower).collect();
            let Some(next) = replaced(&solid, &rings, choices, rings.len()) else { break };
            solid = next;
        }
        solid
    }

    fn distance(&self, point: DVec3) -> f64 {
        way_to(self.cloud, point, NOISE * self.extent).length()
    }

    /// The ring around each vertex, with each face cut into a fan.
    fn rings(&self, solid: &Polyhedron) -> Vec<Vec<Hinge>> {
        let mut rings = vec![Vec::new(); solid.vertices.len()];
        for face in &solid.faces {
            for pair in face.corners[1..].windows(2) {
                let [a, b, c] = [&face.corners[0], &pair[0], &pair[1]].map(|it| it.vertex);
                for (vertex, ends) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
                    rings[vertex].push(self.hinge(solid, ends, face.normal));
                }
            }
        }
        rings
    }

    /// The plane of a face with the normal `up`, turned about one edge until it rests on the cloud.
    fn hinge(&self, solid: &Polyhedron, ends: [usize; 2], up: DVec3) -> Hinge {
        let [from, to] = ends.map(|end| solid.vertices[end]);
        let inward: DVec3 = up.cross(to - from).normalized().unwrap_or_default();
        // The slope is kept as a fraction, and starts straight down.
        let (mut rise, mut run) = (-1.0, 0.0);
        for &point in self.cloud {
            let (height, along) = ((point - from).dot(up), (point - from).dot(inward));
            if height * run > rise * along && along > NOISE * self.extent {
                (rise, run) = (height, along);
            }
        }
        let normal = (up * run - inward * math::min(rise, 0.0)).normalized().unwrap_or(up);
        Hinge { ends, normal, offset: normal.dot(from) }
    }

    fn replacement(
        &self,
        solid: &Polyhedron,
        rings: &[Vec<Hinge>],
        old: [usize; 2],
    ) -> Option<Replacement> {
        let around = old[..1 + usize::from(old[0] != old[1])].iter().flat_map(|&end| &rings[end]);
        let is_rim = |hinge: &Hinge| !hinge.ends.iter().any(|end| old.contains(end));
        let ring: Vec<Hinge> = around.copied().filter(is_rim).collect();
        let spanned = |hinge: &Hinge| {
            let [from, to] = hinge.ends.map(|end| solid.vertices[end] - self.center);
            from.cross(to)
        };
        let area = ring.iter().map(spanned).fold(DVec3::default(), |sum, next| sum + next);
        let middle = (solid.vertices[old[0]] + solid.vertices[old[1]]) * 0.5;
        let goal: DVec3 = middle - area.normalized()? * (PULL * libm::sqrt(area.length()));
        let new: DVec3 = nearest_above(&ring, goal, &[], NOISE * self.extent)?;
        // Planes that spread apart above the ring meet behind the cloud, and a point there turns triangles over.
        let is_outward: bool = ring.iter().all(|hinge| spanned(hinge).dot(new - self.center) > 0.0);
        let cost: f64 = self.distance(new);
        (is_outward && cost < FARTHEST * self.extent).then_some(Replacement { old, new, cost })
    }
}

/// The nearest point to `goal` that is above all the `hinges`, and is reached without moving along the orthonormal
/// directions `fixed`.
///
/// If one more plane rules out the nearest point so far, the new one lies on that plane (Seidel, "Small-dimensional
/// linear programming and convex hulls made easy", 1991). Each call fixes one more direction, so they go three deep.
fn nearest_above(hinges: &[Hinge], goal: DVec3, fixed: &[DVec3], noise: f64) -> Option<DVec3> {
    let mut point: DVec3 = goal;
    for (index, &Hinge { normal, offset, .. }) in hinges.iter().enumerate() {
        if normal.dot(point) >= offset - noise {
            continue;
        }
        let free = fixed.iter().fold(normal, |free, &axis| free - axis * axis.dot(free));
        let free: DVec3 = free.normalized().filter(|_| free.length() > NOISE)?;
        let on_plane = goal + free * ((offset - normal.dot(goal)) / normal.dot(free));
        point = nearest_above(&hinges[..index], on_plane, &[fixed, &[free]].concat(), noise)?;
    }
    Some(point)
}

/// The hull of `solid` after the cheapest `count` of the `choices` are applied, skipping any that would move another's
/// ring. `None` if there are no choices.
fn replaced(
    solid: &Polyhedron,
    rings: &[Vec<Hinge>],
    mut choices: Vec<Replacement>,
    count: usize,
) -> Option<Polyhedron> {
    choices.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut vertices: Vec<Option<DVec3>> = solid.vertices.iter().copied().map(Some).collect();
    let mut is_pinned = vec![false; vertices.len()];
    for &Replacement { old, new, .. } in choices.iter().take(count) {
        if old.iter().all(|&end| !is_pinned[end]) {
            (vertices[old[0]], vertices[old[1]]) = (None, Some(new));
            let ring = old.iter().flat_map(|&end| &rings[end]).flat_map(|hinge| hinge.ends);
            ring.chain(old).for_each(|vertex| is_pinned[vertex] = true);
        }
    }
    let vertices: Vec<DVec3> = vertices.into_iter().flatten().collect();
    (!choices.is_empty()).then(|| Polyhedron::around(&vertices, ROUGH_VERTICES))
}
