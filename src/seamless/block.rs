//! Eight pieces and their separations from a shape, in columns.

use bytemuck::{Pod, Zeroable};

use crate::batch::Bits;
use crate::kernel::{WideSeparation, face_normal};
use crate::lanes::{Lanes, Mask, OCTET, Wide3, inlined};
use crate::math::Vec3;
use crate::math::tolerance::{FEATURE, SEAM};
use crate::shape::{Layout, Triangle, Twin, WideTriangle};

pub(super) type Column = [f32; OCTET];

/// A vector for each piece of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vectors([Column; 3]);

impl Vectors {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x[lane % OCTET], y[lane % OCTET], z[lane % OCTET])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, vector: Vec3) {
        let [x, y, z] = &mut self.0;
        (x[lane % OCTET], y[lane % OCTET], z[lane % OCTET]) = (vector.x, vector.y, vector.z);
    }

    #[inline(always)]
    pub(super) fn load<L: Lanes>(&self, first: usize) -> Wide3<L> {
        Wide3::read(&inlined!(|axis: usize| L::load(&self.0[axis], first)), 0)
    }

    #[inline(always)]
    fn store<L: Lanes>(&mut self, first: usize, vectors: Wide3<L>) {
        vectors.write(
            &mut inlined!(|axis: usize, values: L| values.store(&mut self.0[axis], first)),
            0,
        );
    }
}

/// Identifies a piece within its scene.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PieceId {
    pub collider: u32,
    /// The index of a triangle in its level, or of a part in its compound. Any other solid has zero.
    pub part: u32,
}

/// A separation for each piece of a block, with the piece first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gaps {
    pub(super) point: Vectors,
    pub(super) normal: Vectors,
    /// Infinite for a piece that is too far to matter. In a `Clip`, infinity means that the distance along the normal
    /// has yet to be computed.
    pub(super) distance: Column,
    pub(super) grain: Column,
}

impl Gaps {
    #[inline(always)]
    pub(super) fn load<L: Lanes>(&self, first: usize) -> WideSeparation<L> {
        let (on_a, normal) = (self.point.load(first), self.normal.load(first));
        let (distance, grain) = (L::load(&self.distance, first), L::load(&self.grain, first));
        WideSeparation { distance, normal, on_a, on_b: on_a + normal * distance, grain }
    }

    #[inline(always)]
    pub(super) fn store<L: Lanes>(&mut self, first: usize, gap: &WideSeparation<L>) {
        self.point.store(first, gap.on_a);
        self.normal.store(first, gap.normal);
        gap.distance.store(&mut self.distance, first);
        gap.grain.store(&mut self.grain, first);
    }
}

/// Up to eight pieces, in columns, with their separations from the shape. A set of pieces is a `u32` with a bit for
/// each lane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    /// The corners of each triangle, in columns. A solid's lane is zero.
    corners: [Column; Triangle::FIELDS],
    /// For a triangle, its front normal, which is NaN if it has no area. For a solid, the normal of the face that is
    /// best aligned with the separation's normal.
    pub(super) front: Vectors,
    /// Half the height of a step that rounding may leave at the piece's edges.
    pub(super) seam: Column,
    pub(super) gaps: Gaps,
    /// The key by which pieces are taken as planes, least first: the distance, less `seam` for a face contact, so that
    /// a face wins a near tie.
    pub(super) rank: Column,
    pub(super) ids: [PieceId; OCTET],
    /// For each near piece that is not `open`, the index of the plane that hides it.
    pub(super) hider: [u8; OCTET],
    /// The number of pieces in earlier blocks.
    pub(super) start: u32,
    pub(super) len: u32,
    /// How many of the solution's planes have already been tested for hiding these pieces.
    pub(super) planes_tried: u32,
    pub(super) solids: u32,
    /// The pieces whose separation normal is a face normal.
    pub(super) on_face: u32,
    /// The pieces that have a separation.
    pub(super) near: u32,
    /// The `near` pieces that no plane hides.
    pub(super) open: u32,
}

impl Block {
    /// An empty block whose first piece will be number `start` in the scene's list.
    #[inline(always)]
    pub(super) fn after(start: u32) -> Self {
        Self { start, ..Self::zeroed() }
    }

    /// Appends a triangle, or a solid if `triangle` is `None`. `coordinate` is the largest coordinate whose rounding
    /// has affected the piece, besides a triangle's own corners. It is kept in `seam` until `prepare` runs.
    #[inline(always)]
    pub(super) fn push(&mut self, id: PieceId, triangle: Option<&Triangle>, coordinate: f32) {
        let lane = self.len as usize % OCTET;
        match triangle {
            Some(triangle) => {
                for (column, &value) in self.corners.iter_mut().zip(triangle.fields()) {
                    column[lane] = value;
                }
            }
            None => self.solids |= 1 << lane,
        }
        (self.ids[lane], self.seam[lane], self.len) = (id, coordinate, self.len + 1);
    }

    /// Computes `front` and `seam` for a shape of this `size`, as neither depends on the pose. Returns the widest seam.
    #[inline(always)]
    pub(super) fn prepare<L: Lanes>(&mut self, size: f32) -> f32 {
        let mut widest = L::zero();
        for first in self.groups::<L>() {
            let triangles = self.triangles::<L>(first);
            let coordinate = triangles.max_abs().max(L::load(&self.seam, first));
            let seam = (coordinate + L::splat(size)).scale(SEAM);
            self.front.store(first, face_normal(&triangles));
            seam.store(&mut self.seam, first);
            widest = L::select(L::first(self.len as usize - first), seam.max(widest), widest);
        }
        widest.greatest().lane(0)
    }

    /// Recomputes `rank`, `near` and `on_face` from new separations, and marks all near pieces as not hidden.
    #[inline(always)]
    pub(super) fn classify<L: Lanes>(&mut self) {
        let (mut near, mut on_face) = (0, 0);
        for first in self.groups::<L>() {
            let WideSeparation { distance, normal, .. } = self.gaps.load::<L>(first);
            let is_on_face = is_parallel(self.front.load(first), normal);
            let lead = L::select(is_on_face, L::load(&self.seam, first), L::zero());
            (distance - lead).store(&mut self.rank, first);
            near |=
                (distance.abs().lt(L::splat(f32::INFINITY)) & normal.is_number()).bits() << first;
            on_face |= is_on_face.bits() << first;
        }
        (self.near, self.on_face) = (near & self.all(), on_face);
        self.reopen();
    }

    /// Forgets which planes hide the pieces.
    #[inline(always)]
    pub(super) fn reopen(&mut self) {
        (self.open, self.planes_tried) = (self.near, 0);
    }

    #[inline(always)]
    pub(super) fn all(&self) -> u32 {
        Bits::below(self.len as usize).0 as u32
    }

    /// The pieces that the plane with this index hides.
    #[inline(always)]
    pub(super) fn hidden_by(&self, plane: usize) -> u32 {
        let named = (0..OCTET)
            .fold(0, |all, lane| all | u32::from(self.hider[lane] == plane as u8) << lane);
        named & self.near & !self.open
    }

    /// The first lane of each register-wide group that holds a piece.
    #[inline(always)]
    pub(super) fn groups<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L> {
        groups_of::<L>(self.all())
    }

    #[inline(always)]
    pub(super) fn triangles<L: Lanes>(&self, first: usize) -> WideTriangle<L> {
        Twin::read(inlined!(|column| L::load(&self.corners[column], first)))
    }

    /// The triangle in `lane`, or `None` if that piece is a solid.
    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> Option<Triangle> {
        (self.solids >> lane & 1 == 0)
            .then(|| Triangle::from_wide(self.triangles::<f32>(lane % OCTET)))
    }
}

/// The first lane of each register-wide group that holds any of the set `pieces`.
#[inline(always)]
pub(super) fn groups_of<L: Lanes>(pieces: u32) -> impl Iterator<Item = usize> + use<L> {
    let has_some = move |&first: &usize| u64::from(pieces) >> first & Bits::below(L::WIDTH).0 != 0;
    (0..OCTET / L::WIDTH).map(|group| group * L::WIDTH).filter(has_some)
}

/// The lane of each piece in the set `pieces`.
#[inline(always)]
pub(super) fn lanes_of(pieces: u32) -> impl Iterator<Item = usize> {
    Bits(pieces.into()).map(|lane| lane % OCTET)
}

/// Whether two unit vectors lie along one line, within the angle that the contract allows.
#[inline(always)]
fn is_parallel<L: Lanes>(a: Wide3<L>, b: Wide3<L>) -> L::Mask {
    a.cross(b).length_squared().le(L::splat(FEATURE * FEATURE / 4.0))
}

/// Whether two unit vectors count as one normal.
#[inline(always)]
pub(crate) fn is_alike(a: Vec3, b: Vec3) -> bool {
    (a - b).dot(a - b) <= FEATURE * FEATURE / 4.0
}
