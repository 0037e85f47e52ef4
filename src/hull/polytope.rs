//! The vertices and faces of a convex core, in lanes. Queries read them where they are stored.

use crate::batch::Bits;
use crate::fixed::Assured;
use crate::lanes::{Lanes, Mask, OCTET, WHOLE, Wide3, inlined, prefetch_lines};

/// One vector. Unlike a `Vec3`, it has the operations of lanes, and they are always inlined.
pub(super) type Vector = Wide3<f32>;

/// Eight rows of `N` little-endian floats, in columns. A last block repeats its last row.
pub(crate) type StoredBlock<const N: usize> = [[[u8; 4]; OCTET]; N];

/// A little-endian index.
pub(super) type Index = [u8; 2];

/// A closed convex surface about the origin.
///
/// A face may have only two corners. Such a *bevel* halves the angle at a sharp edge, and gives a segment or
/// a flat polygon planes all around.
#[derive(Clone, Copy)]
pub(super) struct Polytope<'a> {
    pub vertices: &'a [StoredBlock<3>],
    /// The unit normal of each face, which points out, and its offset.
    pub planes: &'a [StoredBlock<4>],
    /// The first corner of each face, and then the number of corners.
    pub starts: &'a [Index],
    /// For each corner of each face: its vertex, and the face across the edge from there to the next corner.
    pub corners: &'a [[Index; 2]],
    pub vertex_count: usize,
}

/// An edge, as one of its two faces has it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [usize; 2],
    pub neighbor: usize,
}

#[inline(always)]
pub(super) fn number(index: Index) -> usize {
    u16::from_le_bytes(index).into()
}

impl<'a> Polytope<'a> {
    pub(super) const EMPTY: Self =
        Self { vertices: &[], planes: &[], starts: &[], corners: &[], vertex_count: 0 };

    #[inline(always)]
    pub(super) fn face_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline(always)]
    pub(super) fn vertex(&self, index: usize) -> Vector {
        let [x, y, z] = row(self.vertices, index);
        Vector::new(x, y, z)
    }

    #[inline(always)]
    pub(super) fn plane(&self, face: usize) -> (Vector, f32) {
        let [x, y, z, offset] = row(self.planes, face);
        (Vector::new(x, y, z), offset)
    }

    /// Prefetches the face planes. Like the other prefetches here, it covers as much as a hull of sixteen vertices has.
    #[inline(always)]
    pub(super) fn prefetch_planes(&self) {
        prefetch_lines::<9, _>(self.planes.as_ptr());
    }

    /// Prefetches the corners, and the starts that follow them. Their first cache line came with the planes.
    #[inline(always)]
    pub(super) fn prefetch_corners(&self) {
        prefetch_lines::<6, _>(self.corners.as_ptr().wrapping_byte_add(64));
    }

    #[inline(always)]
    pub(super) fn prefetch_vertices(&self) {
        prefetch_lines::<4, _>(self.vertices.as_ptr());
    }

    /// A face's corners, counter-clockwise as seen from outside. It may be empty for a stored hull that is still being
    /// checked.
    #[inline(always)]
    pub(super) fn corners_of(&self, face: usize) -> &'a [[Index; 2]] {
        match self.starts.get(face..) {
            Some(&[start, end, ..]) => {
                self.corners.get(number(start)..number(end)).unwrap_or_default()
            }
            _ => &[],
        }
    }

    #[inline(always)]
    pub(super) fn edges_of(&self, face: usize) -> impl Iterator<Item = Edge> + use<'a> {
        let corners = self.corners_of(face);
        let mut last = corners.last().copied().unwrap_or_default();
        corners.iter().map(inlined!(move |&corner: &[Index; 2]| {
            let [start, neighbor] = core::mem::replace(&mut last, corner);
            Edge { ends: [number(start), number(corner[0])], neighbor: number(neighbor) }
        }))
    }

    /// The vertex that lies farthest along `direction`.
    #[inline(always)]
    pub(super) fn support<L: Lanes>(&self, direction: Vector) -> usize {
        let direction = splat::<L>(direction);
        self.best_vertex::<L>(inlined!(|vertex| vertex.dot(direction)))
    }

    #[inline(always)]
    pub(super) fn best_vertex<L: Lanes>(&self, score: impl Fn(Wide3<L>) -> L) -> usize {
        best(self.vertices, inlined!(|block, first| score(load(block, first))))
    }

    /// The face with the greatest `score`, which is given the faces' normals and offsets.
    #[inline(always)]
    pub(super) fn best_face<L: Lanes>(&self, score: impl Fn(Wide3<L>, L) -> L) -> usize {
        best(
            self.planes,
            inlined!(|block, first| score(load(block, first), L::load_le(&block[3], first))),
        )
    }

    /// The faces that pass `test`, of the 64 from `start` on.
    #[inline(always)]
    pub(super) fn faces_where<L: Lanes>(
        &self,
        start: usize,
        test: impl Fn(Wide3<L>, L) -> L::Mask,
    ) -> Bits {
        let (blocks, mut passed) = (self.planes.get(start / OCTET..).assured(), 0);
        for (position, block) in blocks.iter().take(64 / OCTET).enumerate() {
            for first in (0..OCTET).step_by(L::WIDTH) {
                let lanes = test(load(block, first), L::load_le(&block[3], first));
                passed |= u64::from(lanes.bits()) << (position * OCTET + first);
            }
        }
        Bits(passed & Bits::below(self.face_count().saturating_sub(start)).0)
    }

    /// The `start` of each run of 64 faces, for [`faces_where`](Self::faces_where).
    #[inline(always)]
    pub(super) fn words(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.face_count()).step_by(64)
    }

    /// The face that `point` is highest above, if the polytope has this `scale`, and that height.
    #[inline(always)]
    pub(super) fn nearest_plane<L: Lanes>(&self, point: Vector, scale: f32) -> (usize, f32) {
        let wide = splat::<L>(point);
        let face =
            self.best_face::<L>(inlined!(|normal, offset| normal.dot(wide) - offset.scale(scale)));
        (face, self.height(face, point, scale))
    }

    #[inline(always)]
    pub(super) fn height(&self, face: usize, point: Vector, scale: f32) -> f32 {
        let (normal, offset) = self.plane(face);
        normal.dot(point) - offset * scale
    }
}

#[inline(always)]
pub(super) fn splat<L: Lanes>(vector: Vector) -> Wide3<L> {
    Wide3::splat(vector.into())
}

/// Loads the first three columns of `block` as one register of vectors, starting at the row `first`.
#[inline(always)]
pub(super) fn load<L: Lanes, const N: usize>(block: &StoredBlock<N>, first: usize) -> Wide3<L> {
    Wide3::new(
        L::load_le(&block[0], first),
        L::load_le(&block[1], first),
        L::load_le(&block[2], first),
    )
}

/// The row at `index`, counted through all the `blocks`; zeros if there is none.
#[inline(always)]
pub(super) fn row<const N: usize>(blocks: &[StoredBlock<N>], index: usize) -> [f32; N] {
    let mut values = [0.0; N];
    if let Some(block) = blocks.get(index / OCTET) {
        for column in 0..N {
            values[column] = f32::from_le_bytes(block[column][index % OCTET]);
        }
    }
    values
}

/// The block of up to eight `rows`.
#[inline(always)]
pub(super) fn block<const N: usize>(rows: &[[f32; N]]) -> StoredBlock<N> {
    let mut block = [[[0; 4]; OCTET]; N];
    for lane in 0..OCTET {
        let Some(row) = rows.get(lane).or(rows.last()) else { break };
        for column in 0..N {
            block[column][lane] = row[column].to_le_bytes();
        }
    }
    block
}

/// The row with the greatest score. A NaN is passed over.
///
/// A tie goes to the lowest of the eight lanes, and there to the first block, whatever the back end's width.
#[inline(always)]
fn best<L: Lanes, const N: usize>(
    blocks: &[StoredBlock<N>],
    score: impl Fn(&StoredBlock<N>, usize) -> L,
) -> usize {
    let (mut record, mut winner) = (f32::NEG_INFINITY, 0);
    let Some((head, rest)) = blocks.split_first() else { return 0 };
    for first in (0..OCTET).step_by(L::WIDTH) {
        // `WHOLE` is so large that adding one increments the float's low bits, which thus count the blocks.
        let mut count = L::splat(WHOLE);
        let (mut tops, mut counts) = (score(head, first).max(L::splat(f32::NEG_INFINITY)), count);
        for block in rest {
            let scores = score(block, first);
            count = count + L::splat(1.0);
            (tops, counts) = (scores.max(tops), L::select(scores.gt(tops), count, counts));
        }
        let top = tops.greatest();
        let lane = (tops.ge(top).bits() | 1 << (L::WIDTH - 1)).trailing_zeros() as usize;
        if L::WIDTH == OCTET || top.lane(0) > record {
            (record, winner) = (
                top.lane(0),
                usize::from(counts.lane(lane).to_bits() as u8) * OCTET + first + lane,
            );
        }
    }
    winner
}
