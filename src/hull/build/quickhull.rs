//! The hull of points on a grid, as triangles: Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm" (1996).
//!
//! Each triangle lists the points that are outside it. The farthest of all becomes a vertex, the triangles that it
//! sees give way to a cone, and their points go to the new triangles.
//!
//! Which side of a triangle a point is on is decided in integers. So the surface is closed and convex whatever the
//! points are, and the tolerance only decides which of them are worth a vertex.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

use crate::math::{self, DVec3};

/// Coordinates are whole numbers below this, so that a normal fits in an `i64`.
pub(super) const GRID: f64 = (1 << 29) as f64;

pub(super) struct HullFacet {
    /// The corners run counter-clockwise, as seen from outside.
    pub corners: [usize; 3],
    /// The facet across the edge that starts at each corner.
    pub neighbors: [usize; 3],
    pub normal: DVec3,
    pub area: f64,
    exact_normal: [i64; 3],
    /// The points outside this facet, with the farthest last.
    outside: Vec<usize>,
    is_live: bool,
    /// The last point from which this facet was found to be visible.
    seen_by: usize,
}

pub(super) struct Shell<'a> {
    pub points: &'a [DVec3],
    pub facets: Vec<HullFacet>,
    /// A point that is this near to the surface is left out.
    tolerance: f64,
    live: usize,
    /// Facets with points outside, by the height of the farthest.
    pending: BinaryHeap<(u64, usize)>,
}

fn whole(vector: DVec3) -> [i64; 3] {
    vector.0.map(|coordinate| coordinate as i64)
}

impl<'a> Shell<'a> {
    /// The shell of four of the `points`; `None` if they lie in one plane.
    pub(super) fn tetrahedron(
        points: &'a [DVec3],
        [a, mut b, mut c, d]: [usize; 4],
        tolerance: f64,
    ) -> Option<Self> {
        let mut surface =
            Self { points, facets: Vec::new(), tolerance, live: 4, pending: BinaryHeap::new() };
        match surface.exact_height(&surface.facet([a, b, c], [0; 3]), d) {
            0 => return None,
            1.. => (b, c) = (c, b),
            _ => {}
        }
        let sides = [
            ([a, b, c], [1, 2, 3]),
            ([b, a, d], [0, 3, 2]),
            ([c, b, d], [0, 1, 3]),
            ([a, c, d], [0, 2, 1]),
        ];
        surface.facets = sides.map(|(corners, neighbors)| surface.facet(corners, neighbors)).into();
        Some(surface)
    }

    fn facet(&self, corners: [usize; 3], neighbors: [usize; 3]) -> HullFacet {
        let [u, v] =
            [1, 2].map(|corner| whole(self.points[corners[corner]] - self.points[corners[0]]));
        let exact_normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        let normal = DVec3(exact_normal.map(|coordinate| coordinate as f64));
        let area = normal.length();
        let (normal, outside) = (normal * (1.0 / area), Vec::new());
        HullFacet {
            corners,
            neighbors,
            normal,
            area,
            exact_normal,
            outside,
            is_live: true,
            seen_by: usize::MAX,
        }
    }

    fn exact_height(&self, facet: &HullFacet, point: usize) -> i128 {
        let offset = whole(self.points[point] - self.points[facet.corners[0]]);
        (0..3).map(|axis| i128::from(facet.exact_normal[axis]) * i128::from(offset[axis])).sum()
    }

    fn height(&self, facet: &HullFacet, point: usize) -> f64 {
        facet.normal.dot(self.points[point] - self.points[facet.corners[0]])
    }

    fn sees(&self, point: usize, facet: &HullFacet) -> bool {
        // The rounded height is off by far less than one step of the grid, so only a smaller height needs the exact
        // test.
        let height = self.height(facet, point);
        if height.abs() > 1.0 { height > 0.0 } else { self.exact_height(facet, point) > 0 }
    }

    pub(super) fn live_facets(&self) -> impl Iterator<Item = (usize, &HullFacet)> {
        self.facets.iter().enumerate().filter(|(_, facet)| facet.is_live)
    }

    /// Adds the farthest point again and again, up to `most` vertices. Tells whether none is left outside.
    pub(super) fn grow(&mut self, most: usize) -> bool {
        self.distribute(0..self.points.len(), 0);
        while let Some((_, facet)) = self.pending.pop() {
            while let Some(point) = self.facets[facet].outside.pop() {
                let Some(visible) = self.visible_from(point, facet) else { continue };
                // By Euler's formula, the shell has `live / 2 + 2` vertices.
                if self.live / 2 + 2 >= most {
                    return false;
                }
                self.raise(point, &visible);
            }
        }
        true
    }

    /// Makes `point` a vertex, unless it is inside or within the tolerance.
    pub(super) fn insert(&mut self, point: usize) {
        let seen =
            self.live_facets().find(|(_, facet)| self.sees(point, facet)).map(|(index, _)| index);
        if let Some(visible) = seen.and_then(|facet| self.visible_from(point, facet)) {
            self.raise(point, &visible);
        }
    }

    /// Adds each point to the `outside` list of the first facet that it sees, from `first` on, and queues those facets.
    fn distribute(&mut self, points: impl IntoIterator<Item = usize>, first: usize) {
        for point in points {
            if let Some(index) =
                (first..self.facets.len()).find(|&index| self.sees(point, &self.facets[index]))
            {
                self.facets[index].outside.push(point);
            }
        }
        for index in first..self.facets.len() {
            let facet = &self.facets[index];
            // Floats that are not negative sort in the order of their bits.
            let heights =
                facet.outside.iter().map(|&point| self.height(facet, point).abs().to_bits());
            if let Some((height, position)) = heights.zip(0..).max() {
                let last = facet.outside.len() - 1;
                self.facets[index].outside.swap(position, last);
                self.pending.push((height, index));
            }
        }
    }

    /// The facets that `point` sees, of which `first` is one; `None` if it is within the tolerance of one.
    fn visible_from(&mut self, point: usize, first: usize) -> Option<Vec<usize>> {
        let (mut visible, mut next) = (alloc::vec![first], 0);
        self.facets[first].seen_by = point;
        while let Some(&index) = visible.get(next) {
            if self.is_near(point, &self.facets[index]) {
                return None;
            }
            for neighbor in self.facets[index].neighbors {
                if self.facets[neighbor].seen_by != point
                    && self.sees(point, &self.facets[neighbor])
                {
                    self.facets[neighbor].seen_by = point;
                    visible.push(neighbor);
                }
            }
            next += 1;
        }
        Some(visible)
    }

    /// Whether `point` is within the tolerance of the facet's triangle. Its plane would not do: a point can be near the
    /// plane of each facet, and yet far beyond a sharp edge.
    fn is_near(&self, point: usize, facet: &HullFacet) -> bool {
        let corners = facet.corners.map(|corner| self.points[corner] - self.points[point]);
        let mut edges = (0..3).map(|side| (corners[side], corners[(side + 1) % 3] - corners[side]));
        let is_near_edge = |(start, along): (DVec3, DVec3)| {
            let fraction =
                math::min(math::max(-start.dot(along) / along.length_squared(), 0.0), 1.0);
            (start + along * fraction).length_squared() <= self.tolerance * self.tolerance
        };
        self.height(facet, point) <= self.tolerance
            && (edges.clone().all(|(start, along)| facet.normal.dot(start.cross(along)) >= 0.0)
                || edges.any(is_near_edge))
    }

    /// Replaces the `visible` facets by a cone from their rim to `apex`.
    fn raise(&mut self, apex: usize, visible: &[usize]) {
        let is_rim = |facets: &[HullFacet], (index, side): (usize, usize)| {
            facets[facets[index].neighbors[side]].seen_by != apex
        };
        let mut edges = visible.iter().flat_map(|&index| [(index, 0), (index, 1), (index, 2)]);
        let Some(start) = edges.find(|&edge| is_rim(&self.facets, edge)) else { return };
        let (mut rim, mut edge) = (Vec::new(), start);
        loop {
            // Turn about the end of this edge until the rim goes on.
            if is_rim(&self.facets, edge) {
                rim.push(edge);
            } else {
                edge = self.twin(edge);
            }
            edge.1 = (edge.1 + 1) % 3;
            if edge == start {
                break;
            }
        }

        let (first, len) = (self.facets.len(), rim.len());
        for (position, &(index, side)) in rim.iter().enumerate() {
            let ((outer, outer_side), corners) =
                (self.twin((index, side)), self.facets[index].corners);
            let neighbors =
                [outer, first + (position + 1) % len, first + (position + len - 1) % len];
            self.facets.push(self.facet([corners[side], corners[(side + 1) % 3], apex], neighbors));
            self.facets[outer].neighbors[outer_side] = first + position;
        }
        let mut orphans = Vec::new();
        for &index in visible {
            self.facets[index].is_live = false;
            orphans.extend(core::mem::take(&mut self.facets[index].outside));
        }
        self.live = self.live + len - visible.len();
        self.distribute(orphans, first);
    }

    /// The same edge, as the facet on its other side has it.
    pub(super) fn twin(&self, (index, side): (usize, usize)) -> (usize, usize) {
        let HullFacet { corners, neighbors, .. } = &self.facets[index];
        let end = self.facets[neighbors[side]]
            .corners
            .iter()
            .position(|&corner| corner == corners[(side + 1) % 3]);
        (neighbors[side], end.unwrap_or(0))
    }

    /// The vertices, from the sharpest to the flattest. One in the middle of a face or an edge has a full turn
    /// of angles around it.
    pub(super) fn vertices_by_sharpness(&self) -> Vec<usize> {
        let mut turns = alloc::collections::BTreeMap::<usize, f64>::new();
        for (_, HullFacet { corners, area, .. }) in self.live_facets() {
            for side in 0..3 {
                let [u, v] = [1, 2].map(|step| {
                    self.points[corners[(side + step) % 3]] - self.points[corners[side]]
                });
                *turns.entry(corners[side]).or_default() += libm::atan2(*area, u.dot(v));
            }
        }
        let mut vertices: Vec<usize> = turns.keys().copied().collect();
        vertices.sort_by(|a, b| turns[a].total_cmp(&turns[b]));
        vertices
    }
}
