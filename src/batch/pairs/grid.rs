//! Maps the faces of boxes to cells of eight bits.
//!
//! The map never reverses two values, rounding included. So a lower cell proves a lower value, and only equal cells
//! leave a doubt. Nothing else is asked of it: a grid that fits the scene badly gives more doubts, and no wrong answer.

use bytemuck::{Pod, Zeroable};

use super::envelopes::Envelopes;
use super::tile::RUN;
use crate::lanes::{Bytes, Lanes, inlined, unrolled};
use crate::math::{max, min};
use crate::shape::WideAabb;

/// The cell that marks an empty box, on its first face. It is below every cell in use.
pub(super) const EMPTY: u8 = 0;
/// The range of cells in use. Cell 255 is spare, so that adding one to a cell never overflows.
const FIRST_CELL: f32 = 1.0;
const LAST_CELL: f32 = 254.0;

/// The number of extreme values, at each end of an axis, that the grid may leave out as outliers.
const OUTLIERS: usize = 2;
/// How far the grid extends toward outliers, as a multiple of the span of the other values.
const REACH: f32 = 1.0;
/// The largest magnitude of a grid's origin, its scale and the scale's inverse, so that no number maps to NaN.
const LIMIT: f32 = 1e30;

/// The six faces of a box: its least x, y and z, and then the negatives of its greatest.
///
/// Box `a` meets box `b` if no face of `a` is above the same face of [`inside_out`] `b`, so all six compare one way.
#[inline(always)]
pub(super) fn faces<L: Lanes>(aabb: &WideAabb<L>) -> [L; 6] {
    let (min, max) = (aabb.min, -aabb.max);
    [min.x, min.y, min.z, max.x, max.y, max.z]
}

#[inline(always)]
pub(super) fn inside_out<L: Lanes>(aabb: &WideAabb<L>) -> WideAabb<L> {
    WideAabb { min: aabb.max, max: aabb.min }
}

/// For each of the [`faces`], the value at the start of cell zero, and the cells in a unit of length.
#[derive(Zeroable)]
pub(super) struct Grid {
    origins: [f32; 6],
    scales: [f32; 6],
}

impl Grid {
    /// A grid that spans these boxes, but for outliers. Whatever lies beyond it shares the cells at its ends.
    #[inline(always)]
    pub(super) fn around<L: Lanes>(boxes: &Envelopes<L>) -> Self {
        let extremes = least_above(boxes, [f32::NEG_INFINITY; 6]);
        let mut bulk = extremes;
        for _ in 0..OUTLIERS {
            bulk = least_above(boxes, bulk);
        }
        let mut grid = Self::zeroed();
        for axis in 0..3 {
            let reach = REACH * (bulk[axis] + bulk[axis + 3]).abs();
            let ends = [axis, axis + 3].map(|face| (face, max(bulk[face] - reach, extremes[face])));
            // The first and the last cell are kept for values that lie beyond the boxes.
            let scale = (LAST_CELL - FIRST_CELL - 2.0) / -(ends[0].1 + ends[1].1);
            let scale = min(max(scale, 1.0 / LIMIT), LIMIT);
            for (face, end) in ends {
                grid.origins[face] = min(max(end - (FIRST_CELL + 1.0) / scale, -LIMIT), LIMIT);
                grid.scales[face] = scale;
            }
        }
        grid
    }

    /// Writes the cells of a run of boxes. Given an index, `group` returns the [`faces`] of the boxes from there on,
    /// and a mask of those that are not empty.
    #[inline(always)]
    pub(super) fn cells<B: Bytes>(
        &self,
        group: impl Fn(usize) -> ([B::Floats; 6], <B::Floats as Lanes>::Mask),
        cells: &mut Cells,
    ) {
        let registers: &mut [B] = bytemuck::cast_slice_mut(core::slice::from_mut(cells));
        for part in 0..RUN / B::WIDTH {
            let quarter = inlined!(|quarter: usize| group((4 * part + quarter) * B::Floats::WIDTH));
            let [a, b, c, d] = [quarter(0), quarter(1), quarter(2), quarter(3)];
            unrolled!(face in [0, 1, 2, 3, 4, 5] {
                let places = [self.place(face, a), self.place(face, b), self.place(face, c), self.place(face, d)];
                registers[face * (RUN / B::WIDTH) + part] = B::narrowed(places);
            });
        }
    }

    /// The position of one `face` on the grid: its cell, with a fraction.
    #[inline(always)]
    fn place<L: Lanes>(&self, face: usize, (faces, exists): ([L; 6], L::Mask)) -> L {
        let place = (faces[face] - L::splat(self.origins[face])).scale(self.scales[face]);
        // Taking `max` before `min` sends a NaN to the first cell.
        let place = place.max(L::splat(FIRST_CELL)).min(L::splat(LAST_CELL));
        if face == 0 { L::select(exists, place, L::splat(EMPTY.into())) } else { place }
    }
}

/// For each face, the least finite value above its floor; or the floor, if there is none.
#[inline(always)]
fn least_above<L: Lanes>(boxes: &Envelopes<L>, mut floors: [f32; 6]) -> [f32; 6] {
    let endless = L::splat(f32::INFINITY);
    let mut least = [endless; 6];
    for number in 0..boxes.groups() {
        let faces = faces(&boxes.group(number));
        for face in 0..6 {
            let is_above = faces[face].gt(L::splat(floors[face]));
            least[face] = L::select(is_above, faces[face], endless).min(least[face]);
        }
    }
    for face in 0..6 {
        let least = least[face].least().lane(0);
        floors[face] = if least < f32::INFINITY { least } else { floors[face] };
    }
    floors
}

/// For each of the [`faces`], the cells of a run of boxes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Cells(pub [[u8; RUN]; 6]);

impl Cells {
    /// One face of the boxes that fill register number `part`.
    #[inline(always)]
    pub(super) fn load<B: Bytes>(&self, face: usize, part: usize) -> B {
        bytemuck::cast_slice(core::slice::from_ref(self))[face * (RUN / B::WIDTH) + part]
    }
}
