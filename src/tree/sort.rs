//! Puts boxes in an order in which neighbours make tight blocks.
//!
//! The order is that of their centres along a Hilbert curve. A *run* is a range of the boxes, at first all of them,
//! and a *pass* sorts one run:
//!
//! 1. Find the bounds of the centres, and lay a [grid](super::grid) over them.
//! 2. Give each box a key, which is the position of its cell along the [curve](hilbert). A box that is far larger or
//!    farther away than a sample of the run would loosen its block or collapse the grid. Such a *misfit* gets a key
//!    that sends it to the end.
//! 3. Sort by key, with a radix sort that starts at the least significant digit. A short run is sorted by insertion.
//! 4. Look for long stretches of equal keys, which are crowded cells or the misfits. Each is the run of another pass,
//!    with a grid of its own.
//!
//! The sort is a state machine, and each of its stages is one loop over a run. So it can stop after any item and go
//! on later, which lets a world spread it over many frames.

use core::ops::Range;

use super::grid::{Boxes, Grid, MISFIT};
use super::hilbert;
use crate::fixed::insertion_sort;
use crate::shape::Aabb;

/// How deeply the sort's passes may nest. Each can set one scale of outliers aside, or zoom in a thousandfold.
const MAX_DEPTH: usize = 12;
/// A run of at most this many boxes is left unsorted. It fits in two blocks, so a pass over it would cost more than it
/// saves.
const SETTLED: usize = 16;
/// A run of at most this many boxes is sorted by insertion, which beats clearing the radix sort's histogram.
const SHORT: usize = 40;

/// A sort key, and the index of a box.
pub(super) type KeyedIndex = [u32; 2];

/// What a sort works on. The `items` index the `boxes`, and `spare` and `counts` are at least as long.
pub(super) struct Work<'a> {
    pub items: &'a mut [KeyedIndex],
    pub spare: &'a mut [KeyedIndex],
    pub counts: &'a mut [u32],
    pub boxes: Boxes<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Done,
    /// Finds the bounds of the centres.
    Measure,
    Key,
    /// Counts the keys by one digit. With `Scatter`, this is a stable counting sort by that digit.
    Count,
    Scatter,
    /// Copies the run back from the spare memory, where an odd number of digits leaves it.
    Return,
    /// Looks for the next run of more than `SETTLED` equal keys, in the innermost pass that has items left.
    Seek,
    /// Finds the end of the run of equal keys that `Seek` has found.
    Extend,
}

/// A sort that is under way.
#[derive(Clone)]
pub(super) struct Sort {
    stage: Stage,
    run: Range<usize>,
    /// The first item that the stage has not seen.
    next: usize,
    /// A stack of the passes in which `Seek` still has items to scan: where the run of each ends, outermost first.
    ends: [u32; MAX_DEPTH],
    depth: usize,
    centers: Aabb,
    grid: Grid,
    digit: u32,
}

impl Sort {
    pub(super) const DONE: Self = Self {
        stage: Stage::Done,
        run: 0..0,
        next: 0,
        ends: [0; MAX_DEPTH],
        depth: 0,
        centers: bytemuck::zeroed(),
        grid: bytemuck::zeroed(),
        digit: 0,
    };

    pub(super) fn new(len: usize) -> Self {
        let stage = if len > SETTLED { Stage::Measure } else { Stage::Done };
        Self { stage, run: 0..len, centers: Aabb::EMPTY, ..Self::DONE }
    }

    /// Takes about `steps` steps, where a step is one item in one stage. If the sort ends, returns the steps left over.
    pub(super) fn advance(&mut self, work: &mut Work, mut steps: usize) -> Option<usize> {
        while self.stage != Stage::Done {
            let end = if matches!(self.stage, Stage::Seek | Stage::Extend) {
                self.ends.get(self.depth.wrapping_sub(1)).map_or(0, |&end| end as usize)
            } else {
                self.run.end
            };
            let start = self.next;
            if steps == 0 {
                return None;
            } else if start >= end {
                self.finish_stage(work);
            } else {
                self.next = end.min(start.saturating_add(steps));
                self.take_steps(work, start..self.next, end);
                steps = steps.saturating_sub(self.next.saturating_sub(start));
            }
        }
        Some(steps)
    }

    /// The number of digits in a key, and the bits in each. Longer runs afford wider digits.
    #[inline]
    fn digits(&self) -> (u32, u32) {
        let bits = 3 * self.grid.bits + 1;
        let digits = bits.div_ceil((self.run.len() | 2).ilog2().clamp(1, 11));
        (digits, bits.div_ceil(digits.max(1)))
    }

    /// Runs the current stage on the items in `part`. `end` is where all of the stage's items end.
    #[inline(always)]
    fn take_steps(&mut self, work: &mut Work, part: Range<usize>, end: usize) -> Option<()> {
        let Work { items, spare, counts, boxes } = work;
        let (grid, boxes) = (self.grid, *boxes);
        match self.stage {
            Stage::Measure => self.centers = boxes.around_centers(items.get(part)?, self.centers),
            Stage::Key => {
                // Cells and keys are computed in two short loops, whose iterations a processor overlaps better than
                // those of one long loop.
                let items = items.get_mut(part)?;
                items.iter_mut().for_each(|item| item[0] = grid.cell(&boxes.center_and_size(item)));
                for [key, _] in items {
                    let misfit = 1 << (3 * grid.bits) | *key & 1;
                    *key = if *key < MISFIT { hilbert::position(*key, grid.bits) } else { misfit };
                }
            }
            Stage::Count | Stage::Scatter => {
                let (width, digit) = (self.digits().1, self.digit);
                let (from, to) = if digit % 2 == 0 { (items, spare) } else { (spare, items) };
                let to = (self.stage == Stage::Scatter).then_some(&mut **to);
                tally(from.get(part)?, width * digit, counts.get_mut(..1 << width)?, to);
            }
            Stage::Return => {
                let sorted = spare.get(part.clone())?;
                items.get_mut(part)?.iter_mut().zip(sorted).for_each(|(slot, item)| *slot = *item);
            }
            Stage::Seek => {
                let mut spans =
                    items.get(part.start..end.min(part.end + SETTLED))?.windows(SETTLED + 1);
                let start = part.start + spans.position(|span| span[0][0] == span[SETTLED][0])?;
                (self.stage, self.run.start, self.next) = (Stage::Extend, start, start + 1);
            }
            Stage::Extend => {
                let key = items.get(self.run.start)?[0];
                self.next =
                    part.start + items.get(part.clone())?.iter().position(|item| item[0] != key)?;
                self.finish_extending();
            }
            Stage::Done => {}
        }
        Some(())
    }

    fn finish_extending(&mut self) {
        self.run.end = self.next;
        self.stage = Stage::Seek;
        if self.depth < MAX_DEPTH {
            (self.stage, self.next, self.centers) = (Stage::Measure, self.run.start, Aabb::EMPTY);
        }
    }

    #[inline(never)]
    fn finish_stage(&mut self, work: &mut Work) {
        // These slices may be out of range, and then are empty. That happens only in stages that do not use them.
        let items = work.items.get_mut(self.run.clone()).unwrap_or_default();
        let (digits, width) = self.digits();
        let counts = work.counts.get_mut(..1 << width).unwrap_or_default();
        self.stage = match self.stage {
            Stage::Measure => {
                (self.grid, self.digit) = (Grid::over(items, self.centers, work.boxes), 0);
                Stage::Key
            }
            Stage::Key if items.len() <= SHORT => {
                insertion_sort(items, |&[key, _]| key);
                Stage::Seek
            }
            Stage::Count => {
                let mut start = self.run.start as u32;
                counts.iter_mut().for_each(|count| (*count, start) = (start, start + *count));
                Stage::Scatter
            }
            Stage::Scatter if self.digit + 1 == digits => {
                if digits % 2 == 1 {
                    Stage::Return
                } else {
                    Stage::Seek
                }
            }
            Stage::Key | Stage::Scatter => {
                self.digit += u32::from(self.stage == Stage::Scatter);
                counts.fill(0);
                Stage::Count
            }
            Stage::Return => Stage::Seek,
            Stage::Extend => return self.finish_extending(),
            Stage::Seek | Stage::Done => {
                self.depth = self.depth.saturating_sub(1);
                self.stage = if self.depth == 0 { Stage::Done } else { Stage::Seek };
                return;
            }
        };
        self.next = self.run.start;
        if self.stage == Stage::Seek {
            // If all the run's keys are equal, `Seek` would find the same run again, so it is skipped.
            let is_divided = items.first().map(|item| item[0]) != items.last().map(|item| item[0]);
            match self.ends.get_mut(self.depth) {
                Some(end) if is_divided => {
                    (*end, self.depth) = (self.run.end as u32, self.depth + 1)
                }
                _ => self.next = self.run.end,
            }
        }
    }
}

/// One loop of a counting sort: increments the count for each item's digit, which starts at bit `shift` of its key. If
/// `to` is given, the item is also written there, at the position that the count held. `counts` has an entry for each
/// value of a digit.
///
/// It is out of line, so that its loops keep everything in registers.
#[inline(never)]
fn tally(items: &[KeyedIndex], shift: u32, counts: &mut [u32], to: Option<&mut [KeyedIndex]>) {
    let Some(mask) = counts.len().checked_sub(1) else { return };
    let places = items.iter().map(|item| {
        let count = &mut counts[item[0].wrapping_shr(shift) as usize & mask];
        (core::mem::replace(count, count.wrapping_add(1)), item)
    });
    let Some(to) = to else { return places.for_each(drop) };
    for (place, item) in places {
        if let Some(slot) = to.get_mut(place as usize) {
            *slot = *item;
        }
    }
}
