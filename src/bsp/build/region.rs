//! A cell under construction, with the piece of each triangle that lies in it.
//!
//! Pieces decide which cells a triangle is listed in, and where to split. They are never stored.

use alloc::vec::Vec;

use super::polyhedron::{CellShape, bounds_of, sides};
use crate::math::{self, DVec3, HalfSpace};
use crate::shape::Plane;

pub(super) struct Fragment {
    pub triangle: u32,
    corners: core::ops::Range<u32>,
    /// The bounds of the piece, rounded to the nearest `f32`.
    pub min: [f32; 3],
    pub max: [f32; 3],
}

pub(super) struct Region {
    pub cell: CellShape,
    pub pieces: Vec<Fragment>,
    corners: Vec<DVec3>,
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub plane: Plane,
    /// The side that takes the pieces which lie in the plane: 0 behind, 1 in front. With `None`, each
    /// goes to the side that it faces.
    pub flat_side: Option<usize>,
}

impl Region {
    pub(super) fn new(cell: CellShape, pieces: usize) -> Self {
        Self { cell, pieces: Vec::with_capacity(pieces), corners: Vec::with_capacity(3 * pieces) }
    }

    /// Adds the piece whose corners `fill` appends.
    pub(super) fn push(&mut self, triangle: u32, fill: impl FnOnce(&mut Vec<DVec3>)) {
        let start = self.corners.len();
        fill(&mut self.corners);
        let [min, max] = bounds_of(&self.corners[start..]).map(|corner| corner.round().to_array());
        self.pieces.push(Fragment {
            triangle,
            corners: start as u32..self.corners.len() as u32,
            min,
            max,
        });
    }

    pub(super) fn corners(&self, piece: &Fragment) -> &[DVec3] {
        &self.corners[piece.corners.start as usize..piece.corners.end as usize]
    }

    /// Whether a piece reaches more than `thickness` behind a plane, and in front of it.
    #[inline]
    pub(super) fn reaches(
        &self,
        piece: &Fragment,
        behind: &HalfSpace,
        thickness: f64,
    ) -> [bool; 2] {
        let (mut low, mut high) = (0.0, 0.0);
        for &corner in self.corners(piece) {
            let height = behind.height(corner);
            (low, high) = (math::min(height, low), math::max(height, high));
        }
        [low < -thickness, high > thickness]
    }

    pub(super) fn faced_side(&self, piece: &Fragment, behind: &HalfSpace) -> usize {
        let [a, b, c, ..] = *self.corners(piece) else { return 0 };
        usize::from((b - a).cross(c - a).dot(behind.normal) > 0.0)
    }

    /// The regions behind and in front. Every point of a piece ends up within `thickness` of its side.
    pub(super) fn divide(&self, split: &Split, thickness: f64) -> [Self; 2] {
        let spaces = sides(&split.plane);
        let mut halves =
            spaces.map(|space| Self::new(self.cell.clipped(&space), self.pieces.len() * 5 / 8));
        for piece in &self.pieces {
            let corners = self.corners(piece);
            let side = match self.reaches(piece, &spaces[0], thickness) {
                [true, true] => {
                    for (half, space) in halves.iter_mut().zip(&spaces) {
                        half.push(piece.triangle, |kept| {
                            space.clip(corners, |corner| kept.push(corner))
                        });
                    }
                    continue;
                }
                [false, false] => {
                    split.flat_side.unwrap_or_else(|| self.faced_side(piece, &spaces[0]))
                }
                [_, front] => usize::from(front),
            };
            halves[side].push(piece.triangle, |kept| kept.extend_from_slice(corners));
        }
        halves
    }
}
