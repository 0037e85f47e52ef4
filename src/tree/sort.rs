//! Puts boxes in an order in which neighbours make tight blocks.
//!
//! A pass lays a grid over a run of boxes, and sorts them by the Hilbert position of their centres.
//! Boxes far larger or farther away than a sample of the run would loosen its blocks or collapse
//! its grid, so they go to its end. They, and every crowded cell, are a run for another pass.

use super::grid::{Boxes, Grid, MISFIT};
use super::hilbert;

/// Passes within passes. Each can set one scale of outliers aside, or zoom in a thousandfold.
const MAX_DEPTH: usize = 12;
/// A run this short fits in two blocks, and another pass over it would cost more than it saves.
const SETTLED: usize = 16;
/// Below this length insertion beats clearing a histogram.
const SHORT: usize = 40;

/// A sort key, and the index of a box.
pub(super) type Item = [u32; 2];

/// Orders `items`, which index `boxes`. `spare` and `counts` are at least as long.
pub(super) fn sort(items: &mut [Item], spare: &mut [Item], counts: &mut [u32], boxes: Boxes) {
    let mut ends = [items.len(); MAX_DEPTH];
    let (mut depth, mut run) = (0, 0..items.len());
    loop {
        let mut next = run.end;
        if let (Some(items), Some(spare)) = (items.get_mut(run.clone()), spare.get_mut(run.clone()))
            && items.len() > SETTLED
            && let Some(end) = ends.get_mut(depth)
            && pass(items, spare, counts, boxes)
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
fn pass(items: &mut [Item], spare: &mut [Item], counts: &mut [u32], boxes: Boxes) -> bool {
    let grid = Grid::over(items, boxes);
    // Two short loops overlap their steps better than one long one.
    items.iter_mut().for_each(|item| item[0] = grid.cell(&boxes.spot(item)));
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

pub(super) fn insertion_sort(items: &mut [Item]) {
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
