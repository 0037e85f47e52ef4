//! The grid that a pass of the sort lays over a run of boxes.
//!
//! 1. Sample the run, to learn where most centres lie and how large a typical box is.
//! 2. Cover the centres, but for those that are far from the sample.
//! 3. Start from one cubic cell, and divide its side by four until there are a few cells for each box.
//! 4. If a typical box is much longer than a cell, stretch the cells to match. Where a box lies within its own length
//!    says little about what it meets, so a stack of wide plates is best sorted by height alone.
//!
//! A box that is outside the grid, or far larger than both a cell and a typical box, is a *misfit* and gets no cell.

use bytemuck::{Pod, Zeroable};

use super::hilbert;
use super::sort::KeyedIndex;
use crate::fixed::{Assured, insertion_sort};
use crate::lanes::{Lanes, Mask, Narrow, WHOLE, inlined};
use crate::math::tolerance::ROUNDING;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

const SAMPLES: usize = 32;
/// A box is a *misfit*, which gets no cell, if it is over this many times as large as both a typical box and a cell.
const MISFIT_SIZE: f32 = 4.0;
/// A box also gets no cell if its centre lies outside the sampled centres' bounds by this many times their longest
/// side.
const MISFIT_DISTANCE: f32 = 2.0;

/// A box whose centre has a coordinate beyond this gets no cell, so that no difference of two centres overflows.
const FARTHEST: Vec3 = Vec3::splat(1e38);
/// Cells are stretched if a typical box spans more than this many of them, and the run has over `2 * SAMPLES` boxes.
const LONG: f32 = 4.0;
/// The most times that a cell's side is divided by four. That is enough for the range of sizes in the contract.
const MAX_QUARTERINGS: usize = 24;

/// The cell number for a box that is too large or too far away for the grid. An empty box gets `MISFIT + 1`, so that it
/// sorts last.
pub(super) const MISFIT: u32 = 1 << (3 * hilbert::MAX_BITS);

/// What the sort needs to know of a box.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CenterAndSize {
    /// Not finite if the box is empty or endless.
    pub center: Vec3,
    /// The longest side.
    size: f32,
}

impl CenterAndSize {
    #[inline(always)]
    pub(super) fn new(aabb: &Aabb) -> Self {
        let size = aabb.max - aabb.min;
        Self { center: aabb.min + size * 0.5, size: math::max(math::max(size.x, size.y), size.z) }
    }
}

/// The boxes to sort, by index.
#[derive(Clone, Copy)]
pub(super) struct Boxes<'a> {
    pub centers: &'a [CenterAndSize],
    /// Gives the three sides of the box at an index. The sort needs those of only a few boxes, so they are not stored.
    pub size: &'a dyn Fn(usize) -> Vec3,
}

impl Boxes<'_> {
    #[inline(always)]
    pub(super) fn center_and_size(&self, item: &KeyedIndex) -> CenterAndSize {
        self.centers.get(item[1] as usize).copied().assured()
    }

    /// Grows `bounds` to hold the centres of the `items`, ignoring NaNs.
    #[inline(always)]
    pub(super) fn around_centers(&self, items: &[KeyedIndex], bounds: Aabb) -> Aabb {
        let (mut low, mut high) = (row(bounds.min, 0.0), row(bounds.max, 0.0));
        for first in (0..3).step_by(Narrow::WIDTH) {
            let (mut min, mut max) = (Narrow::load(&low, first), Narrow::load(&high, first));
            for item in items {
                let center = Narrow::load(
                    &bytemuck::must_cast::<_, [f32; 4]>(self.center_and_size(item)),
                    first,
                );
                (min, max) = (Lanes::min(center, min), Lanes::max(center, max));
            }
            min.store(&mut low, first);
            max.store(&mut high, first);
        }
        Aabb::new([low[0], low[1], low[2]], [high[0], high[1], high[2]])
    }
}

/// Pads a vector to four floats, which fill a register. The compiler makes much worse code for three.
#[inline(always)]
fn row(Vec3 { x, y, z }: Vec3, last: f32) -> [f32; 4] {
    [x, y, z, last]
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Grid {
    /// The bounds of the centres of all the boxes that get a cell.
    region: Aabb,
    largest: f32,
    pub bits: u32,
    cells_per_unit: Vec3,
}

impl Grid {
    /// Chooses a grid for the `items`. `centers` must enclose all their centres.
    pub(super) fn over(items: &[KeyedIndex], centers: Aabb, boxes: Boxes) -> Self {
        let (core, typical) = core_and_typical_size(items, boxes);
        let reach = Vec3::splat(core.size().max_abs() * MISFIT_DISTANCE);
        let near = Aabb::new((core.min - reach).max(-FARTHEST), (core.max + reach).min(FARTHEST));
        let region = Aabb::new(centers.min.max(near.min), centers.max.min(near.max));

        let (mut bits, mut cells_per_unit) = resolution(region.size(), items.len(), Vec3::ZERO);
        let largest = MISFIT_SIZE * math::max(1.0 / cells_per_unit.x, typical);
        if typical * cells_per_unit.x > LONG && items.len() > 2 * SAMPLES {
            let least = common_size(items, boxes).min(Vec3::splat(typical)) * 0.5;
            (bits, cells_per_unit) = resolution(region.size(), items.len(), least);
        }
        Self { region, largest, bits, cells_per_unit }
    }

    #[inline(always)]
    pub(super) fn cell(&self, center_and_size: &CenterAndSize) -> u32 {
        let (min, max) =
            (row(self.region.min, f32::NEG_INFINITY), row(self.region.max, self.largest));
        let (mut cell, mut fits) = ([0.0; 4], true);
        for first in (0..4).step_by(Narrow::WIDTH) {
            let load = inlined!(|row: &[f32; 4]| Narrow::load(row, first));
            let own = load(bytemuck::must_cast_ref(center_and_size));
            fits &= (!(Lanes::le(load(&min), own) & Lanes::le(own, load(&max)))).none();
            let place = (own - load(&min)) * load(&row(self.cells_per_unit, 0.0));
            // Adding 2^23 rounds each coordinate to the nearest integer, and leaves that in the float's low bits.
            (place + Narrow::splat(WHOLE)).store(&mut cell, first);
        }
        let low = |axis: usize| cell[axis].to_bits() & ((1 << hilbert::MAX_BITS) - 1);
        if fits {
            hilbert::pack([low(0), low(1), low(2)])
        } else {
            MISFIT | u32::from(center_and_size.size < 0.0)
        }
    }
}

/// Chooses a grid with about four cells for each of `len` boxes in a region of this `size`, but no cell shorter than
/// `least`. Returns the bits in a cell's coordinate, and the cells per unit of length on each axis.
#[inline(never)]
fn resolution(size: Vec3, len: usize, least: Vec3) -> (u32, Vec3) {
    let (mut side, mut per_unit, mut bits) = (size.max_abs(), Vec3::ZERO, 2);
    for _ in 0..MAX_QUARTERINGS {
        side = math::max(side / 4.0, 1e-30);
        let cell = least.max(Vec3::splat(side));
        per_unit = Vec3::new(1.0 / cell.x, 1.0 / cell.y, 1.0 / cell.z);
        let cells = size.times(per_unit).max(Vec3::splat(1.0));
        if cells.max_abs() > (1 << bits) as f32 * (1.0 + ROUNDING) {
            bits += 2;
        }
        // Flat and thin scenes fill few cells, and need a finer grid.
        if bits == hilbert::MAX_BITS || cells.x * cells.y * cells.z >= 4.0 * len as f32 {
            break;
        }
    }
    // Coordinates are rounded to nearest, so shrink the scale by one cell for the highest to fit in `bits`.
    (bits, per_unit * (1.0 - 1.0 / (1 << bits) as f32))
}

/// Up to `SAMPLES` items, spread evenly over `items`.
fn sample(items: &[KeyedIndex]) -> impl Iterator<Item = &KeyedIndex> {
    (0..items.len().min(SAMPLES) as u32).filter_map(|step| {
        // Steps of the golden ratio do not fall in with patterns in the input.
        let spread = (u64::from(step.wrapping_mul(0x9e37_79b9)) * items.len() as u64) >> 32;
        items.get(if items.len() <= SAMPLES { step as usize } else { spread as usize })
    })
}

/// Samples the `items`. Returns the bounds of the sampled centres without the outermost on each side, and the geometric
/// mean of the sampled sizes.
fn core_and_typical_size(items: &[KeyedIndex], boxes: Boxes) -> (Aabb, f32) {
    let (mut outer, mut inner) = (Aabb::EMPTY, Aabb::EMPTY);
    let (mut found, mut log_sizes) = (0, 0);
    for CenterAndSize { center, size } in sample(items).map(|item| boxes.center_and_size(item)) {
        if center.is_finite() {
            inner = Aabb::new(
                center.max(outer.min).min(inner.min),
                center.min(outer.max).max(inner.max),
            );
            outer = Aabb::new(center.min(outer.min), center.max(outer.max));
            // The bits of a float are close to its logarithm.
            log_sizes += size.to_bits() / SAMPLES as u32;
            found += 1;
        }
    }
    match found {
        // Too few centres are finite to judge by, so no box is to be set aside for its size or distance.
        0..4 => (Aabb::new([-f32::MAX; 3], [f32::MAX; 3]), f32::MAX),
        _ => (inner, f32::from_bits(log_sizes / found * SAMPLES as u32)),
    }
}

/// On each axis, the length that three in four of the sampled boxes do not exceed.
fn common_size(items: &[KeyedIndex], boxes: Boxes) -> Vec3 {
    let mut size = [0.0; 3];
    for axis in 0..3 {
        // Floats that are not negative sort in the same order as their bits.
        let mut lengths = [0; SAMPLES];
        for (length, item) in lengths.iter_mut().zip(sample(items)) {
            *length = (boxes.size)(item[1] as usize).to_array()[axis].to_bits();
        }
        insertion_sort(&mut lengths, |&bits| bits);
        size[axis] = f32::from_bits(lengths[SAMPLES * 3 / 4]);
    }
    size.into()
}
