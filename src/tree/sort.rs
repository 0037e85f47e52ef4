//! Puts boxes in an order in which neighbours make tight blocks.
//!
//! A pass lays a grid over a run of boxes, and sorts them by the Hilbert position of their centres.
//! Boxes far larger or farther away than a sample of the run would loosen its blocks or collapse
//! its grid, so they go to its end. They, and every crowded cell, are a run for another pass.

use bytemuck::{Pod, Zeroable};

use super::hilbert;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// Passes within passes. Each can set one scale of outliers aside, or zoom in a thousandfold.
const MAX_DEPTH: usize = 12;
/// A run this short fits in two blocks, and another pass over it would cost more than it saves.
const SETTLED: usize = 16;
/// Below this length insertion beats clearing a histogram.
const SHORT: usize = 40;
const SAMPLES: usize = 32;
/// A box is a misfit beyond this many typical sizes, or this many spans of the sample.
const MISFIT_SIZE: f32 = 4.0;
const MISFIT_DISTANCE: f32 = 2.0;

/// In place of a cell. One more marks an empty box, which goes last.
const MISFIT: u32 = 1 << (3 * hilbert::MAX_BITS);

/// A sort key, and the index of a box.
pub(super) type Item = [u32; 2];

/// What the sort needs to know of a box.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Spot {
    /// Not finite if the box is empty or endless.
    center: Vec3,
    /// The longest side.
    size: f32,
}

impl Spot {
    #[inline(always)]
    pub(super) fn new(aabb: &Aabb) -> Self {
        let size = aabb.max - aabb.min;
        Self { center: aabb.min + size * 0.5, size: math::max(math::max(size.x, size.y), size.z) }
    }
}

/// Orders `items`, which index `spots`. `spare` and `counts` are at least as long.
pub(super) fn sort(items: &mut [Item], spare: &mut [Item], counts: &mut [u32], spots: &[Spot]) {
    let spot = |item: &Item| spots.get(item[1] as usize).copied().unwrap_or_default();
    let mut ends = [items.len(); MAX_DEPTH];
    let (mut depth, mut run) = (0, 0..items.len());
    loop {
        let mut next = run.end;
        if let (Some(items), Some(spare)) = (items.get_mut(run.clone()), spare.get_mut(run.clone()))
            && items.len() > SETTLED
            && let Some(end) = ends.get_mut(depth)
            && pass(items, spare, counts, spot)
        {
            (*end, next) = (run.end, run.start);
            depth += 1;
        }
        // Find the next run of equal keys that is long enough, in the innermost pass with any left.
        run = loop {
            let Some(&end) = ends.get(depth.wrapping_sub(1)) else { return };
            let rest = items.get(next..end).unwrap_or_default();
            let long = rest.windows(SETTLED + 1).position(|span| span[0][0] == span[SETTLED][0]);
            if let Some(skipped) = long {
                let rest = rest.get(skipped..).unwrap_or_default();
                let len = rest.iter().take_while(|item| item[0] == rest[0][0]).count();
                break next + skipped..next + skipped + len;
            }
            (depth, next) = (depth - 1, end);
        };
    }
}

/// Sorts one run, and tells whether that divided it.
fn pass(
    items: &mut [Item],
    spare: &mut [Item],
    counts: &mut [u32],
    spot: impl Fn(&Item) -> Spot,
) -> bool {
    let grid = Grid::over(items, &spot);
    // Two short loops overlap their steps better than one long one.
    items.iter_mut().for_each(|item| item[0] = grid.cell(&spot(item)));
    for [key, _] in &mut *items {
        let misfit = 1 << (3 * grid.bits) | *key & 1;
        *key = if *key < MISFIT { hilbert::position(*key, grid.bits) } else { misfit };
    }
    if items.len() <= SHORT {
        insertion_sort(items);
    } else {
        radix_sort(items, spare, counts, 3 * grid.bits + 1);
    }
    items.first().map(|item| item[0]) != items.last().map(|item| item[0])
}

struct Grid {
    /// Where the centres of all but misfits lie.
    region: Aabb,
    largest: f32,
    bits: u32,
    cells_per_unit: f32,
}

impl Grid {
    fn over(items: &[Item], spot: impl Fn(&Item) -> Spot) -> Self {
        let (mut low, mut high) = (Aabb::EMPTY.min, Aabb::EMPTY.max);
        for item in items {
            let center = spot(item).center;
            (low, high) = (center.min(low), center.max(high));
        }
        let (core, typical) = Self::sample(items, &spot);
        let reach = Vec3::splat(core.size().max_abs() * MISFIT_DISTANCE);
        let near = Aabb::new(core.min - reach, core.max + reach);
        let region = Aabb::new(low.max(near.min), high.min(near.max));
        let (size, side) = (region.size(), region.size().max_abs());

        // Flat and thin scenes fill few cells, and need a finer grid.
        let cells = |bits: u32| -> f32 {
            let cells = (size / side * (1 << bits) as f32).max(Vec3::splat(1.0));
            cells.x * cells.y * cells.z
        };
        let mut bits = 2;
        while bits < hilbert::MAX_BITS && cells(bits) < 4.0 * items.len() as f32 {
            bits += 2;
        }
        let cells_per_unit = ((1 << bits) - 1) as f32 / math::max(side, 1e-30);
        let largest = MISFIT_SIZE * math::max(1.0 / cells_per_unit, typical);
        Self { region, largest, bits, cells_per_unit }
    }

    /// The bounds of a sample's centres, less the outermost, and the geometric mean of its sizes.
    fn sample(items: &[Item], spot: impl Fn(&Item) -> Spot) -> (Aabb, f32) {
        let (mut outer, mut inner) = (Aabb::EMPTY, Aabb::EMPTY);
        let (mut found, mut log_sizes) = (0, 0);
        for step in 0..items.len().min(SAMPLES) as u32 {
            // Steps of the golden ratio do not fall in with patterns in the input.
            let spread = (u64::from(step.wrapping_mul(0x9e37_79b9)) * items.len() as u64) >> 32;
            let position = if items.len() <= SAMPLES { step as usize } else { spread as usize };
            let Some(item) = items.get(position) else { continue };
            let Spot { center, size } = spot(item);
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
            // Nothing is known, so nothing is a misfit for its size or distance.
            0..4 => (Aabb::new([-f32::MAX; 3], [f32::MAX; 3]), f32::MAX),
            _ => (inner, f32::from_bits(log_sizes / found * SAMPLES as u32)),
        }
    }

    #[inline(always)]
    fn cell(&self, &Spot { center, size }: &Spot) -> u32 {
        // Adding 2^23 leaves the nearest integer in the low bits.
        let cell = (center - self.region.min) * self.cells_per_unit + Vec3::splat(8_388_608.0);
        let low = |value: f32| value.to_bits() & ((1 << hilbert::MAX_BITS) - 1);
        let (min, max) = (self.region.min, self.region.max);
        let inside = (min.x..=max.x).contains(&center.x)
            && (min.y..=max.y).contains(&center.y)
            && (min.z..=max.z).contains(&center.z);
        if inside && size <= self.largest && cell.x + cell.y + cell.z < f32::MAX {
            hilbert::pack([low(cell.x), low(cell.y), low(cell.z)])
        } else {
            MISFIT | u32::from(size < 0.0)
        }
    }
}

fn insertion_sort(items: &mut [Item]) {
    for end in 1..items.len() {
        let Some((item, sorted)) = items.get_mut(..=end).and_then(<[Item]>::split_last_mut) else {
            return;
        };
        let mut hole = item;
        for earlier in sorted.iter_mut().rev() {
            if earlier[0] <= hole[0] {
                break;
            }
            core::mem::swap(earlier, hole);
            hole = earlier;
        }
    }
}

/// Least significant digit first, and so stable. Longer runs afford wider digits.
fn radix_sort(items: &mut [Item], spare: &mut [Item], counts: &mut [u32], key_bits: u32) {
    let passes = key_bits.div_ceil((items.len() | 2).ilog2().clamp(1, 11));
    let width = key_bits.div_ceil(passes.max(1));
    let Some(counts) = counts.get_mut(..1 << width) else { return };
    let (mut from, mut to) = (items, spare);
    for pass in 0..passes {
        let digit = |item: &Item| (item[0] >> (width * pass)) as usize & ((1 << width) - 1);
        counts.fill(0);
        for item in &*from {
            if let Some(count) = counts.get_mut(digit(item)) {
                *count += 1;
            }
        }
        let mut start = 0;
        counts.iter_mut().for_each(|count| (*count, start) = (start, start + *count));
        for item in &*from {
            if let Some(next) = counts.get_mut(digit(item))
                && let Some(slot) = to.get_mut(*next as usize)
            {
                *slot = *item;
                *next += 1;
            }
        }
        (from, to) = (to, from);
    }
    if passes % 2 == 1 {
        to.iter_mut().zip(from).for_each(|(slot, item)| *slot = *item);
    }
}
