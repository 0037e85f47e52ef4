//! Decides whether a shortcut (culling, or the byte screen) is worth trying, from the work that it has saved so far.
//!
//! Work is estimated, and never timed. A bad estimate only costs time.

use super::tile::{RUN, RUNS};
use crate::shape::Shape;

/// The work of one *scan*: the cheapest exact test, of one query against a run of 64 rows. All work is on this scale.
pub(super) const SCAN: i32 = 32;

/// A shortcut that is to be tried soon earns the search's work shifted right by this many bits, until its first trial.
const FIRST_TRIAL_SHARE: u32 = 4;
/// An idle shortcut otherwise earns the work shifted right by this many bits: enough to notice a change of scene.
const RETRIAL_SHARE: u32 = 7;
/// The cap on a budget's savings and on its debt, so that a shortcut which stops paying is soon switched off.
const MOST_SAVED: i32 = 256 * SCAN;

/// The scans that may be spent at once on culling spatially ordered rows, even if the search could end
/// at its first pair.
///
/// A short search, as for the spheres of a robot arm, would be over before it had earned a trial. The allowance is
/// enough to cull one tile of spheres.
pub(super) const fn first_cull(queries: usize, rows: usize) -> usize {
    if queries <= RUN / 2 && rows <= 2 * RUNS * RUN { 12 } else { 0 }
}

/// The scans that may be spent on a shortcut's first trial, in a search that must test all `queries`
/// against all `runs`.
///
/// Even if the trial fails, the search must cost at most a tenth more than a plain loop of scans, which also pays for a
/// call for each query.
pub(super) const fn stake(queries: usize, runs: usize) -> usize {
    queries.saturating_mul(runs) / 16 + queries / 6
}

/// The work of finding the envelopes of a run.
pub(super) const fn envelopes_cost<S: Shape>() -> i32 {
    // By measurement, the cost grows about as the square of the number of floats in a shape.
    SCAN / 4 + (S::FIELDS * S::FIELDS) as i32 * SCAN / 32
}

/// The work that a shortcut may spend on a trial: what it has saved, less what it has cost.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    work: i32,
    share: u32,
}

impl Budget {
    /// A budget that starts with the work of `scans` scans. If it `is_eager`, it earns faster until its first trial.
    #[inline(always)]
    pub(super) fn new(scans: usize, is_eager: bool) -> Self {
        let work = scans.min((MOST_SAVED / SCAN) as usize) as i32 * SCAN;
        Self { work, share: if is_eager { FIRST_TRIAL_SHARE } else { RETRIAL_SHARE } }
    }

    /// Spends `cost` if the budget holds that much, and tells whether it did.
    #[inline(always)]
    pub(super) fn spend(&mut self, cost: i32) -> bool {
        let is_enough = self.work >= cost;
        if is_enough {
            *self = Self { work: self.work - cost, share: RETRIAL_SHARE };
        }
        is_enough
    }

    /// Adds the work that the shortcut has saved, which is negative if the shortcut cost more than it spared.
    #[inline(always)]
    pub(super) fn save(&mut self, saving: i32) {
        self.work = (self.work + saving).clamp(-MOST_SAVED, MOST_SAVED);
    }

    /// Adds a small share of the `work` that the search has done, so that an idle shortcut is tried again in time.
    #[inline(always)]
    pub(super) fn earn(&mut self, work: i32) {
        self.save(work >> self.share);
    }
}
