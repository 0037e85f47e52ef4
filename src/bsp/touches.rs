//! The contacts of a shape with some triangles, in columns.

use crate::batch::Bits;
use crate::kernel::{WideSeparation, face_normal};
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::{FEATURE, SEAM};
use crate::shape::{Layout, Triangle, Twin, WideTriangle};

/// The contacts that are compared with each other. It is the same on every processor, as the results must be.
pub(super) const TOGETHER: usize = 32;

/// A contact with one triangle.
#[derive(Clone, Copy)]
pub(super) struct TriangleContact<L> {
    pub triangle: WideTriangle<L>,
    /// On the triangle.
    pub point: Wide3<L>,
    /// Toward the shape.
    pub normal: Wide3<L>,
    pub distance: L,
    pub grain: L,
    /// The normal of the triangle's front; NaN if it has no area.
    pub front: Wide3<L>,
    /// The triangle's extent.
    pub size: L,
    /// Half the width of a crack or a step that rounding may leave at its edges.
    pub seam: L,
}

const FIELDS: usize = Triangle::FIELDS + 13;

impl<L: Lanes> TriangleContact<L> {
    /// The shape has this `size`.
    #[inline(always)]
    pub(super) fn new(
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        size: f32,
    ) -> Self {
        let &WideSeparation { on_a: point, normal, distance, grain, .. } = separation;
        let (bounds, seam) = (triangle.bounds(), (triangle.max_abs() + L::splat(size)).scale(SEAM));
        let (front, size) = (face_normal(triangle), (bounds.max - bounds.min).max_element());
        Self { triangle: *triangle, point, normal, distance, grain, front, size, seam }
    }

    #[inline(always)]
    pub(super) fn separation(&self) -> WideSeparation<L> {
        let &Self { point: on_a, normal, distance, grain, .. } = self;
        WideSeparation { distance, normal, on_a, on_b: on_a + normal * distance, grain }
    }

    /// Whether the normal is the face's.
    #[inline(always)]
    pub(super) fn is_on_face(&self) -> L::Mask {
        self.front.cross(self.normal).length_squared().le(L::splat(FEATURE * FEATURE))
    }

    #[inline(always)]
    fn read(column: impl Fn(usize) -> L) -> Self {
        let [point, normal, front] =
            [Wide3::read(&column, 9), Wide3::read(&column, 12), Wide3::read(&column, 15)];
        let [distance, grain, size, seam] = [column(18), column(19), column(20), column(21)];
        Self { triangle: Twin::read(column), point, normal, distance, grain, front, size, seam }
    }

    #[inline(always)]
    fn write(&self, mut column: impl FnMut(usize, L)) {
        self.point.write(&mut column, 9);
        self.normal.write(&mut column, 12);
        self.front.write(&mut column, 15);
        column(18, self.distance);
        column(19, self.grain);
        column(20, self.size);
        column(21, self.seam);
        self.triangle.write(column);
    }

    /// The lanes of each column.
    #[inline(always)]
    pub(super) fn columns(&self) -> [L::Array; FIELDS] {
        let mut columns = [L::Array::default(); FIELDS];
        self.write(inlined!(|column, values: L| columns[column] = values.to_array()));
        columns
    }
}

/// Up to [`TOGETHER`] contacts. A set of them is a word with a bit for each.
pub(super) struct TriangleContacts {
    columns: [[f32; TOGETHER]; FIELDS],
    indices: [u32; TOGETHER],
    pub len: usize,
}

impl TriangleContacts {
    pub(super) const NONE: Self =
        Self { columns: [[0.0; TOGETHER]; FIELDS], indices: [0; TOGETHER], len: 0 };

    /// Appends one lane of some [`TriangleContact::columns`], for the triangle with this index.
    #[inline(always)]
    pub(super) fn push(&mut self, index: u32, columns: &[impl AsRef<[f32]>; FIELDS], lane: usize) {
        let next = self.len % TOGETHER;
        for (column, values) in self.columns.iter_mut().zip(columns) {
            column[next] = values.as_ref()[lane % values.as_ref().len()];
        }
        (self.indices[next], self.len) = (index, next + 1);
    }

    /// Appends the first lanes, for the triangles with these indices, if a whole register fits.
    #[inline(always)]
    pub(super) fn push_group<L: Lanes>(
        &mut self,
        indices: &[u32],
        touch: &TriangleContact<L>,
    ) -> bool {
        let next = self.len;
        if next > TOGETHER - L::WIDTH {
            return false;
        }
        touch.write(inlined!(
            |column: usize, values: L| values.store(&mut self.columns[column], next)
        ));
        self.indices.iter_mut().skip(next).zip(indices).for_each(|(slot, index)| *slot = *index);
        self.len += indices.len().min(L::WIDTH);
        true
    }

    /// Keeps the first of the `wanted`, as long as half the room stays free.
    pub(super) fn retain(&mut self, wanted: u64) {
        self.len = 0;
        for position in Bits(wanted).take(TOGETHER / 2) {
            let (from, to) = (position % TOGETHER, self.len % TOGETHER);
            self.columns.iter_mut().for_each(|column| column[to] = column[from]);
            (self.indices[to], self.len) = (self.indices[from], to + 1);
        }
    }

    #[inline(always)]
    pub(super) fn index(&self, position: usize) -> u32 {
        self.indices[position % TOGETHER]
    }

    #[inline(always)]
    pub(super) fn all(&self) -> u64 {
        Bits::below(self.len).0
    }

    /// The first position of each group of lanes.
    #[inline(always)]
    pub(super) fn groups<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L> {
        (0..self.len.min(TOGETHER)).step_by(L::WIDTH)
    }

    #[inline(always)]
    pub(super) fn group<L: Lanes>(&self, first: usize) -> TriangleContact<L> {
        TriangleContact::read(inlined!(|column| L::load(
            &self.columns[column],
            first % TOGETHER / L::WIDTH * L::WIDTH
        )))
    }

    /// One contact in every lane.
    #[inline(always)]
    pub(super) fn one<L: Lanes>(&self, position: usize) -> TriangleContact<L> {
        TriangleContact::read(inlined!(|column| L::splat(
            self.columns[column][position % TOGETHER]
        )))
    }
}
