//! Eight bounds, a column for each field.
//!
//! An empty bound, and a lane that holds none, is all NaN: it fails every comparison, even with an
//! infinite box, and merging ignores it. So tests between blocks need no check of validity.

use bytemuck::Pod;

use crate::lanes::{Chunk, Lanes, Mask, OCTET, inlined};
use crate::math;
use crate::shape::{Aabb, Layout, Twin};

/// The number of bounds in a block, which is the same on every back end.
pub(crate) const FAN: usize = OCTET;

/// An AABB or a k-DOP: an intersection of slabs. Its fields are the slabs' lower limits, starting with x, y and z, and
/// then their upper limits.
pub(crate) trait BoundingVolume: Layout {
    /// A block of eight such bounds, with one chunk for each field.
    type Columns: Pod + AsRef<[Chunk]> + AsMut<[Chunk]>;
    const SLABS: usize = Self::FIELDS / 2;
}

impl BoundingVolume for Aabb {
    type Columns = [Chunk; 6];
}

pub(crate) trait Block<B: BoundingVolume> {
    fn bound(&self, lane: usize) -> B;
    /// Stores `bound` in `lane`. It must be valid, or else empty on its first slab, in which case the lane becomes NaN.
    fn set_bound(&mut self, lane: usize, bound: &B);
    fn clear(&mut self);
    /// The bound that encloses all eight of the block's bounds.
    fn merged(&self) -> B;
    /// A bit for each lane that passes `test`, which is called with one register of bounds at a time.
    fn test<L: Lanes>(&self, test: impl Fn(&B::WideTwin<L>) -> L::Mask) -> u8;
    /// A bit for each lane whose bound overlaps `bound`.
    fn meeting<L: Lanes>(&self, bound: &B) -> u8;
}

impl<B: BoundingVolume> Block<B> for B::Columns {
    #[inline(always)]
    fn bound(&self, lane: usize) -> B {
        B::from_fields(inlined!(|field| self.as_ref()[field].0[lane % FAN]))
    }

    #[inline(always)]
    fn set_bound(&mut self, lane: usize, bound: &B) {
        let fields = bound.fields();
        if fields[0] <= fields[B::SLABS] {
            for field in 0..B::FIELDS {
                self.as_mut()[field].0[lane % FAN] = fields[field];
            }
        } else {
            self.as_mut().iter_mut().for_each(|column| column.0[lane % FAN] = f32::NAN);
        }
    }

    fn clear(&mut self) {
        self.as_mut().fill(Chunk([f32::NAN; FAN]));
    }

    #[inline(always)]
    fn merged(&self) -> B {
        /// Reduces eight values with `pick`, as a tree to keep the dependency chain short. Each is first compared with
        /// `start`, which drops NaNs.
        #[inline(always)]
        fn fold(values: &[f32; FAN], start: f32, pick: impl Fn(f32, f32) -> f32) -> f32 {
            let mut half = [start; 4];
            for i in 0..4 {
                half[i] = pick(values[i], pick(values[i + 4], start));
            }
            pick(pick(half[0], half[2]), pick(half[1], half[3]))
        }
        B::from_fields(inlined!(|field| match &self.as_ref()[field].0 {
            lows if field < B::SLABS => fold(lows, f32::INFINITY, math::min),
            highs => fold(highs, f32::NEG_INFINITY, math::max),
        }))
    }

    #[inline(always)]
    fn test<L: Lanes>(&self, test: impl Fn(&B::WideTwin<L>) -> L::Mask) -> u8 {
        let mut bits = 0;
        for first in (0..FAN).step_by(L::WIDTH) {
            let bounds = Twin::read(inlined!(|field| L::load(&self.as_ref()[field].0, first)));
            bits |= test(&bounds).bits() << first;
        }
        bits as u8
    }

    #[inline(always)]
    fn meeting<L: Lanes>(&self, bound: &B) -> u8 {
        let (columns, fields) = (self.as_ref(), bound.fields());
        let mut bits = 0;
        for first in (0..FAN).step_by(L::WIDTH) {
            let mut meet = L::everywhere();
            for low in 0..B::SLABS {
                let high = low + B::SLABS;
                meet = meet
                    & (L::load(&columns[low].0, first).le(L::splat(fields[high]))
                        & L::splat(fields[low]).le(L::load(&columns[high].0, first)));
                if L::SHORT_CIRCUIT && meet.none() {
                    break;
                }
            }
            bits |= meet.bits() << first;
        }
        bits as u8
    }
}
