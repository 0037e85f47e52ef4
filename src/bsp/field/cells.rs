//! The two triangles of each cell, one at a time or four cells' worth in lanes.
//!
//! Cell (x, z) lies between the samples (x, z) and (x + 1, z + 1). Its first triangle has the edge at the lower x, and
//! the second is the same turned half a circle. Both face up.

use core::ops::ControlFlow;

use bytemuck::must_cast;

use super::HeightField;
use super::storage::{StoredHeight, with_samples};
use crate::bsp::format::Indices;
use crate::bsp::source::{Corners, Group, VisitGroup};
use crate::lanes::{Lanes, Mask, OCTET, Wide3, inlined, rarely};
use crate::math::Vec3;
use crate::shape::{Triangle, WideTriangle};

/// The cells in a *strip*, which lie side by side along x. Their first triangles fill four lanes, and their second ones
/// the next four.
pub(super) const STRIP: usize = OCTET / 2;

/// Which way the cells of a [`HeightField`] are cut into triangles. Choose the way that your renderer has.
///
/// ```
/// use widehit::{Diagonal, HeightField};
///
/// let saddle = HeightField::new(&[1.0, -1.0, -1.0, 1.0], [2, 2], [1.0; 3])?;
/// assert_eq!(saddle.height_at(0.5, 0.5), Some(1.0));
/// assert_eq!(saddle.with_diagonal(Diagonal::Anti).height_at(0.5, 0.5), Some(-1.0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// From sample (x, z) to (x + 1, z + 1).
    #[default]
    Main,
    /// From sample (x + 1, z) to (x, z + 1).
    Anti,
    /// `Main` where x + z is even, and `Anti` where it is odd.
    Alternating,
    /// `Anti` where x + z is even, and `Main` where it is odd.
    AlternatingAnti,
}

impl Diagonal {
    /// The discriminant of the `Diagonal` that gives this pattern when cell (x, z) is taken as the origin.
    #[inline(always)]
    fn seen_from(self, [x, z]: [usize; 2]) -> usize {
        self as usize ^ (self as usize >> 1 & (x ^ z))
    }

    #[inline(always)]
    fn is_anti_at(self, cell: [usize; 2]) -> bool {
        self.seen_from(cell) % 2 == 1
    }
}

impl HeightField<'_> {
    /// The cell, as x and z, of the triangle with this index.
    ///
    /// Cells are numbered row by row, as samples are, and the triangles of cell `n` are `2 * n` and `2 * n + 1`.
    #[inline]
    pub fn cell_of(&self, triangle: usize) -> [usize; 2] {
        // There are fewer than 2^32 cells, and a 32-bit division is faster.
        let (cell, width) = ((triangle / 2) as u32, (self.cells[0] as u32).max(1));
        [(cell % width) as usize, (cell / width) as usize]
    }

    /// The point of the sample in this column and row, if there is one.
    #[inline]
    pub fn sample(&self, [x, z]: [usize; 2]) -> Option<Vec3> {
        if x > self.cells[0] || z > self.cells[1] {
            return None;
        }
        let y = with_samples!(&self.samples, it => it.get().get(self.position([x, z]))?.times(self.scale.y));
        Some(Vec3::new(x as i32 as f32 * self.scale.x, y, z as i32 as f32 * self.scale.z))
    }

    /// The height of the ground at this place. It is `None` over a hole, and beyond the rim.
    ///
    /// ```
    /// # use widehit::HeightField;
    /// let ramp = HeightField::new(&[0_u16, 100, 0, 100], [2, 2], [4.0, 0.01, 4.0])?;
    /// assert_eq!((ramp.height_at(1.0, 2.0), ramp.height_at(5.0, 2.0)), (Some(0.25), None));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.ground_at([x, z], |_| true)
    }

    /// The height of the ground at (x, z), on a triangle whose index `counts` accepts.
    #[inline]
    pub(super) fn ground_at(
        &self,
        [x, z]: [f32; 2],
        counts: impl Fn(usize) -> bool,
    ) -> Option<f32> {
        let split = |place: f32, end: f32, spacing: f32, cells: usize| {
            let cell = ((place / spacing) as u32).min(cells as u32 - 1);
            (0.0..=end).contains(&place).then_some((cell as usize, place / spacing - cell as f32))
        };
        let (column, u) = split(x, self.bounds.max.x, self.scale.x, self.cells[0])?;
        let (row, v) = split(z, self.bounds.max.z, self.scale.z, self.cells[1])?;
        // A border belongs to the cells on both sides of it, and one of them may be a hole.
        let borders = usize::from(u == 0.0 && column > 0) + 2 * usize::from(v == 0.0 && row > 0);
        (0..4).filter(|back| back & !borders == 0).find_map(|back| {
            let cell @ [column, row] = [column - back % 2, row - back / 2];
            let (u, v, is_anti) =
                (u + (back % 2) as f32, v + (back / 2) as f32, self.diagonal.is_anti_at(cell));
            let is_second = if is_anti { u + v > 1.0 } else { u > v };
            let Triangle { a, b, c } = self.triangle_in(cell, is_second.into())?;
            let (u, v) = if is_second { (1.0 - u, 1.0 - v) } else { (u, v) };
            let height = a.y + (b.y - a.y) * v + (c.y - if is_anti { a.y } else { b.y }) * u;
            counts(2 * (row * self.cells[0] + column) + usize::from(is_second)).then_some(height)
        })
    }

    /// The first or the second triangle of a cell, for a `half` of 0 or 1. It is `None` if the cell is a hole.
    #[inline]
    pub(super) fn triangle_in(&self, [x, z]: [usize; 2], half: usize) -> Option<Triangle> {
        if self.hole_count > 0 && self.holes_from([x, z]) & 1 == 1 {
            return None;
        }
        let last_row = if self.diagonal.is_anti_at([x, z]) { half } else { 1 - half };
        let (a, b) = (self.sample([x + half, z + half])?, self.sample([x + half, z + 1 - half])?);
        Some(Triangle { a, b, c: self.sample([x + 1 - half, z + last_row])? })
    }

    #[inline(always)]
    pub(super) fn position(&self, [x, z]: [usize; 2]) -> usize {
        z * (self.cells[0] + 1) + x
    }

    /// The hole flags of the strip that starts at cell (x, z), in the low `STRIP` bits. Higher bits mean nothing.
    #[inline(always)]
    fn holes_from(&self, [x, z]: [usize; 2]) -> u32 {
        let cell = z * self.cells[0] + x;
        let bytes = self.holes().get(cell / 8..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| u32::from(u16::from_le_bytes(bytes)) >> (cell % 8))
    }

    /// The unscaled samples along the low-z edge of the strip that starts at `cell`. Any beyond the
    /// field's rim mean nothing.
    #[inline(always)]
    pub(super) fn edge<T: Copy + Into<f32>>(
        &self,
        samples: &[T],
        cell: [usize; 2],
    ) -> [f32; STRIP + 1] {
        let first = self.position(cell);
        if let Some(&[a, b, c, d, e]) = samples.get(first..first + STRIP + 1) {
            return [a.into(), b.into(), c.into(), d.into(), e.into()];
        }
        rarely();
        core::array::from_fn(|at| samples.get(first + at).map_or(0.0, |&sample| sample.into()))
    }

    /// Visits the triangles of `len` cells along x, starting at `cell`. It takes at most [`STRIP`] cells.
    #[inline(always)]
    pub(super) fn visit_strip<L: Lanes, T>(
        &self,
        cell @ [x, z]: [usize; 2],
        len: usize,
        visit: &mut impl VisitGroup<L, T>,
    ) -> ControlFlow<T, Option<f32>> {
        const COLUMNS: [f32; OCTET] = [0., 1., 2., 3., 0., 1., 2., 3.];
        const HALVES: [f32; OCTET] = [0., 0., 0., 0., 1., 1., 1., 1.];
        /// For each [`Diagonal`], 1.0 in the lanes whose cell has the anti-diagonal.
        const ANTI: [[f32; OCTET]; 4] = [
            [0.; OCTET],
            [1.; OCTET],
            [0., 1., 0., 1., 0., 1., 0., 1.],
            [1., 0., 1., 0., 1., 0., 1., 0.],
        ];

        let [lower, upper] = with_samples!(&self.samples, samples => {
            [self.edge(samples.get(), cell), self.edge(samples.get(), [x, z + 1])]
        });
        let (&[ref low_left @ .., _], &[_, ref low_right @ ..]) = (&lower, &lower);
        let (&[ref up_left @ .., _], &[_, ref up_right @ ..]) = (&upper, &upper);
        let first_index = 2 * (z * self.cells[0] + x) as u32;
        let indices: [u32; OCTET] = core::array::from_fn(|lane| {
            (first_index + (2 * (lane % STRIP) + lane / STRIP) as u32).to_le()
        });
        let holes = if self.hole_count > 0 { self.holes_from(cell) % (1 << STRIP) } else { 0 };

        let mut latest = None;
        for first in (0..OCTET).step_by(L::WIDTH) {
            let (column, half) = (L::load(&COLUMNS, first), L::load(&HALVES, first));
            let mut live = column.lt(L::splat(len as i32 as f32));
            if holes != 0 {
                rarely();
                live = live
                    & L::from_fn(|lane| (holes >> ((first + lane) % STRIP) & 1) as f32)
                        .le(L::zero());
            }
            if L::WIDTH < OCTET && live.none() {
                continue;
            }
            let heights = inlined!(|of_first: &[f32; STRIP], of_second: &[f32; STRIP]| {
                L::load(&must_cast::<_, [f32; OCTET]>([*of_first, *of_second]), first)
                    .scale(self.scale.y)
            });
            let (left, row) = (L::splat(x as i32 as f32) + column, L::splat(z as i32 as f32));
            let other = L::splat(1.0) - half;
            let (own_x, other_x) =
                ((left + half).scale(self.scale.x), (left + other).scale(self.scale.x));
            let (own_z, other_z) =
                ((row + half).scale(self.scale.z), (row + other).scale(self.scale.z));
            let is_anti = L::load(&ANTI[self.diagonal.seen_from(cell) % 4], first).gt(L::zero());
            let last_y =
                L::select(is_anti, heights(low_right, up_left), heights(up_right, low_left));
            let corners = Corners::Registers(WideTriangle {
                a: Wide3::new(own_x, heights(low_left, up_right), own_z),
                b: Wide3::new(own_x, heights(up_left, low_right), other_z),
                c: Wide3::new(other_x, last_y, L::select(is_anti, own_z, other_z)),
            });
            latest = visit(&Group { corners, live, first, indices: Indices::Wide(&indices) })?
                .or(latest);
        }
        ControlFlow::Continue(latest)
    }
}
