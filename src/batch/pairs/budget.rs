//! Decides whether a shortcut is worth trying, from what it has saved so far.
//!
//! Work is estimated, and never timed. A bad estimate only costs time.

use super::tile::{RUN, RUNS};
use crate::shape::Shape;

/// The work of the cheapest tests, for one query against a run of rows. All work is counted in these units.
pub(super) const SCAN: i32 = 32;

/// A search that can end early earns its first trial as one part in two to this power of its work so far.
const FIRST_TRIAL_SHARE: u32 = 4;
/// A shortcut that has failed earns far more slowly: just enough to notice when the scene changes.
const RETRIAL_SHARE: u32 = 7;
/// Savings count up to here, so that a shortcut which stops paying soon rests.
const MOST_SAVED: i32 = 256 * SCAN;

/// The scans that ordered rows may spend on culling at once, though the search could end with its first pair.
///
/// A search as short as an arm's would be over before it had earned a trial. This is enough for a tile of spheres.
pub(super) const fn first_cull(queries: usize, rows: usize) -> usize {
    if queries <= RUN / 2 && rows <= 2 * RUNS * RUN { 12 } else { 0 }
}

/// The scans that a search may spend on a first trial, if it has to see every pair of so many queries and runs.
///
/// A trial that fails must leave it within a tenth of a loop of scans, which also pays a call for each query.
pub(super) const fn stake(queries: usize, runs: usize) -> usize {
    queries.saturating_mul(runs) / 16 + queries / 6
}

/// The work of finding the envelopes of a run.
pub(super) const fn envelopes_cost<S: Shape>() -> i32 {
    // Measured, it grows about as the square of a shape's numbers.
    SCAN / 4 + (S::FIELDS * S::FIELDS) as i32 * SCAN / 32
}

/// The work that a shortcut may spend on a trial: what it has saved, less what it has cost.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    work: i32,
    share: u32,
}

impl Budget {
    /// One that starts with the work of so many scans. If it `is_eager`, it soon earns a first trial too.
    #[inline(always)]
    pub(super) fn new(scans: usize, is_eager: bool) -> Self {
        let work = scans.min((MOST_SAVED / SCAN) as usize) as i32 * SCAN;
        Self { work, share: if is_eager { FIRST_TRIAL_SHARE } else { RETRIAL_SHARE } }
    }

    /// Spends `cost`, if there is that much.
    #[inline(always)]
    pub(super) fn spend(&mut self, cost: i32) -> bool {
        let is_enough = self.work >= cost;
        if is_enough {
            *self = Self { work: self.work - cost, share: RETRIAL_SHARE };
        }
        is_enough
    }

    /// A `saving` may be negative.
    #[inline(always)]
    pub(super) fn save(&mut self, saving: i32) {
        self.work = (self.work + saving).clamp(-MOST_SAVED, MOST_SAVED);
    }

    /// Earns toward the next trial, for `work` that was done meanwhile.
    #[inline(always)]
    pub(super) fn earn(&mut self, work: i32) {
        self.save(work >> self.share);
    }
}
