//! Height fields: the caller's samples as a source of triangles.
//!
//! `cells` makes triangles from the samples in `storage`. `search` finds the cells near a query, through the `pyramid`
//! that `dig` keeps up to date. `ground` tells what lies below them.

mod cells;
mod dig;
mod ground;
mod pyramid;
mod search;
mod storage;

pub use cells::Diagonal;
use dig::Changes;
use pyramid::{Block, MAX_CELLS, Tiers};
pub use storage::{Rows, Sample, Tag};
use storage::{Samples, Tags, Values};

use super::format::{Indices, MAX_COORDINATE, Node};
use super::{Bsp, Surface};
use crate::error::{Error, prefix};
use crate::fixed::Assured;
use crate::lanes::{Backend, Chunk};
use crate::math::Vec3;
use crate::shape::{Aabb, Triangle};

/// A terrain, as a grid of your own samples. It copies none of them, and can be [dug](Self::dig).
///
/// The samples run along x, one row for each z, and up is y. The first is at x = z = 0. [`bsp`](Self::bsp) makes it a
/// level, which has every query, and can be placed and put in a world.
///
/// That gives the answers of a level baked from the same triangles, except that all below them is solid. So a shape
/// that touches the ground is pushed up, however deep it has sunk. One that is wholly buried touches nothing, and
/// [`is_solid`](Bsp::is_solid) tells.
///
/// ```
/// use widehit::{HeightField, Ray, Vec3};
///
/// // Three samples along x and two along z, 2 m apart, in centimetres.
/// let samples: [u16; 6] = [0, 100, 200, 0, 100, 200];
/// let field = HeightField::new(&samples, [3, 2], [2.0, 0.01, 2.0])?;
///
/// let (face, hit) = field.bsp().cast(&Ray::new([3.0, 9.0, 1.0], -Vec3::Y)).unwrap();
/// assert_eq!((field.cell_of(face.index), hit.point.y), ([1, 0], 1.5));
/// # Ok::<(), widehit::Error>(())
/// ```
///
/// A clone shares what the field only reads, and copies the rest to the heap.
#[cfg_attr(feature = "alloc", derive(Clone))]
pub struct HeightField<'a> {
    samples: Samples<'a>,
    tags: Tags<'a>,
    /// The blocks of the pyramid, and then a bit for each cell that is set if it is a hole.
    memory: Values<'a, Chunk>,
    tiers: Tiers,
    /// The number of cells along x and along z: one fewer than the samples.
    cells: [usize; 2],
    scale: Vec3,
    cells_per_unit: [f32; 2],
    diagonal: Diagonal,
    hole_count: usize,
    /// The AABB around every sample.
    bounds: Aabb,
    /// How much a search is widened on every side, to cover rounding.
    slack: f32,
    changes: Changes,
    /// The tree that `bsp` borrows: one leaf, which lists no triangle. It is a field because a constant would not
    /// outlive a code module that is reloaded.
    nodes: [[u32; 2]; 1],
}

impl<'a> HeightField<'a> {
    /// The most samples along a side: 16,385.
    pub const MAX_SIDE: usize = MAX_CELLS + 1;

    /// The chunks that a field with so many samples along x and z needs: about 0.7 bytes a sample, unless it is small
    /// or very narrow.
    ///
    /// It gives zero if a side is not from 2 to [`MAX_SIDE`](Self::MAX_SIDE).
    pub const fn chunks_for([width, depth]: [usize; 2]) -> usize {
        if width < 2 || depth < 2 || width > Self::MAX_SIDE || depth > Self::MAX_SIDE {
            return 0;
        }
        // A strip's hole flags are read as two bytes, so one spare byte follows the last.
        let hole_bytes = ((width - 1) * (depth - 1)).div_ceil(8) + 1;
        2 * Tiers::new([width - 1, depth - 1]).blocks + hole_bytes.div_ceil(size_of::<Chunk>())
    }

    /// A field of `f32`, `u16` or `i16` samples, with so many along x and along z.
    ///
    /// The `scale` has the spacing along x, the height of a sample of one, and the spacing along z. To dig the field,
    /// give the samples as `&mut`, or in a `Vec`.
    ///
    /// # Errors
    /// - If a side is not from 2 to [`MAX_SIDE`](Self::MAX_SIDE), or the number of samples is not their product.
    /// - If the `scale` is not positive, or makes the field wider than 2^30.
    /// - If a height is not finite, or lies beyond 2^30. The error names its sample. NaN is no
    ///   [hole](Self::set_holes).
    /// - If the heap has no room.
    #[cfg(feature = "alloc")]
    pub fn new<T: Sample + 'a>(
        samples: impl Rows<'a, T>,
        sides: [usize; 2],
        scale: impl Into<Vec3>,
    ) -> Result<Self, Error> {
        Self::with_memory(T::samples(samples.into_values()), sides, scale.into(), |chunks| {
            let mut memory = alloc::vec::Vec::new();
            crate::error::try_lengthen(&mut memory, chunks, Chunk::ZERO)
                .map(|()| Values::Owned(memory))
        })
    }

    /// Like [`new`](Self::new), without a heap.
    ///
    /// ```
    /// use widehit::{Chunk, HeightField};
    ///
    /// static SAMPLES: [i16; 64 * 32] = [-200; 64 * 32];
    /// let mut memory = [Chunk::ZERO; HeightField::chunks_for([64, 32])];
    /// let field = HeightField::new_in(&SAMPLES, [64, 32], [1.0, 0.01, 1.0], &mut memory)?;
    /// assert!(field.bsp().is_solid([9.0, -3.0, 9.0]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `new`, and if `memory` is shorter than [`chunks_for`](Self::chunks_for) the sides.
    pub fn new_in<T: Sample + 'a>(
        samples: impl Rows<'a, T>,
        sides: [usize; 2],
        scale: impl Into<Vec3>,
        memory: &'a mut [Chunk],
    ) -> Result<Self, Error> {
        Self::with_memory(T::samples(samples.into_values()), sides, scale.into(), |chunks| {
            prefix(memory, chunks).map(Values::Lent)
        })
    }

    fn with_memory(
        samples: Samples<'a>,
        sides @ [width, depth]: [usize; 2],
        scale: Vec3,
        memory: impl FnOnce(usize) -> Result<Values<'a, Chunk>, Error>,
    ) -> Result<Self, Error> {
        Error::check_count(width.max(depth), Self::MAX_SIDE)?;
        if width.min(depth) < 2 {
            return Err(Error::BadArgument {
                rule: "a height field needs at least 2 samples along each side",
            });
        }
        Error::check_len(width * depth, storage::with_samples!(&samples, it => it.get().len()))?;
        let cells = [width - 1, depth - 1];
        let extents = [scale.x * cells[0] as f32, scale.y, scale.z * cells[1] as f32];
        if !scale
            .to_array()
            .iter()
            .zip(extents)
            .all(|(&step, all)| step >= f32::MIN_POSITIVE && all <= MAX_COORDINATE)
        {
            return Err(Error::BadArgument {
                rule: "a height field's scale must be positive, and keep it within 2^30",
            });
        }
        let mut field = Self {
            samples,
            tags: Tags::NONE,
            memory: memory(Self::chunks_for(sides))?,
            tiers: Tiers::new(cells),
            cells,
            scale,
            cells_per_unit: [1.0 / scale.x, 1.0 / scale.z],
            diagonal: Diagonal::Main,
            hole_count: 0,
            bounds: Aabb::EMPTY,
            slack: 0.0,
            changes: Changes::ALL,
            nodes: [[0, (Node::LEAF as u32).to_le()]],
        };
        field.open().map(|()| field)
    }

    /// The same field, with its cells cut another way.
    #[must_use]
    pub fn with_diagonal(self, diagonal: Diagonal) -> Self {
        Self { diagonal, changes: Changes::ALL, ..self }
    }

    /// The same field, with a `u8` or a `u32` for each cell, row by row. Its triangles have that as their
    /// [tag](crate::Face::tag).
    ///
    /// # Errors
    /// If there is not one for each cell. There is one cell fewer than samples along each side.
    pub fn with_tags<T: Tag + 'a>(self, tags: impl Rows<'a, T>) -> Result<Self, Error> {
        let tags = tags.into_values();
        Error::check_len(self.cells[0] * self.cells[1], tags.get().len())?;
        Ok(Self { tags: T::tags(tags), changes: Changes::ALL, ..self })
    }

    /// The samples along x and along z.
    #[inline]
    pub fn sides(&self) -> [usize; 2] {
        [self.cells[0] + 1, self.cells[1] + 1]
    }

    /// The samples as they are now, row by row, to save or to draw. It is `None` if they are not of the type `T`.
    ///
    /// ```
    /// # use widehit::HeightField;
    /// let mut field = HeightField::new(vec![500_u16; 4], [2, 2], [1.0, 0.01, 1.0])?;
    /// field.dig([0..1, 0..2], |_, point| point.y - 1.0)?;
    /// assert_eq!(field.samples::<u16>().unwrap(), [400, 500, 400, 500]);
    /// assert!(field.samples::<f32>().is_none());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn samples<T: Sample>(&self) -> Option<&[T]> {
        T::values_of(&self.samples)
    }

    /// The field as a level. Its [`aabb`](Bsp::aabb) holds every sample. It has no splitting planes, so
    /// [`cell_at`](Bsp::cell_at) gives the whole of it.
    #[cfg_attr(not(precompile), inline)]
    pub fn bsp(&self) -> Bsp<'_> {
        Bsp {
            nodes: &self.nodes,
            planes: &[],
            vertices: &[],
            tags: &[],
            corners: Indices::Wide(&[]),
            references: Indices::Wide(&[]),
            unpacked: Default::default(),
            surface: Some(self),
            triangle_count: 2 * self.cells[0] * self.cells[1],
            reference_count: 0,
            bounds: self.bounds,
            root: 0,
            near_scale: self.bounds.max_abs(),
            depth: 0,
            solid_outside: false,
            ignored: 0,
            ignores_backs: false,
            backend: Backend::best(),
        }
    }

    #[inline(always)]
    fn blocks(&self) -> &[Block] {
        self.memory.get().as_chunks().0
    }

    #[inline(always)]
    fn holes(&self) -> &[u8] {
        bytemuck::must_cast_slice(self.memory.get().get(2 * self.tiers.blocks..).assured())
    }

    /// The memory, split into the pyramid's blocks and the bitmap of holes.
    #[inline(always)]
    fn sections_mut(&mut self) -> (&mut [Block], &mut [u8]) {
        let memory = self.memory.get_mut().ok().assured();
        let (blocks, holes) = memory.split_at_mut_checked(2 * self.tiers.blocks).assured();
        (blocks.as_chunks_mut().0, bytemuck::must_cast_slice_mut(holes))
    }
}

impl Surface for HeightField<'_> {
    #[inline]
    fn triangle(&self, index: usize) -> Option<Triangle> {
        self.triangle_in(self.cell_of(index), index % 2)
    }

    #[inline]
    fn tag(&self, index: usize) -> u32 {
        self.tags.of(index / 2)
    }
}

debug_summary!(HeightField<'_>, |it| sides: it.sides(), scale: it.scale, holes: it.hole_count, bounds: it.bounds);
