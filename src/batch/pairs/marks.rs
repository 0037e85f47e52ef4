//! Marks the shapes of one batch that touch any of another.
//!
//! In a crowd each shape touches one of the first few others. A loop that takes a group of shapes through the others,
//! and stops once all are marked, learns that sooner than a search could start. So it goes first where a sample shows a
//! crowd, and where the batch is too short for a sample to pay.

use super::goal::Goal;
use super::search::{along_first, along_second};
use super::tile::RUN;
use crate::batch::{Batch, Hits};
use crate::kernel::Intersects;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, dispatch, inlined};
use crate::shape::Shape;

/// The most shapes of the other batch that `mark_by_groups` tries. Up to this many, it does not pay to leave marked
/// shapes out of the search.
const FEW: usize = 2 * RUN;
/// The fewest pairs in the `mark_by_groups` loop for which `is_crowd` samples first. With fewer, the sample would cost
/// a noticeable part of the loop.
const WORTH_A_SAMPLE: usize = 64 * RUN;
/// The size of the sample in `is_crowd`: groups of shapes spread along the batch, and shapes of the other batch.
const SAMPLE: [usize; 2] = [4, 8];

/// Writes a bit to `words` for each of `mine`, which is set if it touches any of `theirs`.
#[inline]
pub(super) fn mark<S: Intersects<T>, T: Shape>(
    mine: &Batch<S>,
    theirs: &Batch<T>,
    words: &mut [u64],
) {
    let is_small = mine.len() <= RUN
        || theirs.len() <= 2
        || mine.len().saturating_mul(theirs.len().min(FEW)) < WORTH_A_SAMPLE;
    if is_small || is_crowd(mine, theirs) {
        let left = mark_by_groups(mine, theirs, FEW, words);
        if left > 0 && theirs.len() > FEW {
            let _ =
                along_second(mine, &theirs.part(FEW, usize::MAX), &mut Goal::MarkQueries(words));
        }
        return;
    }
    words.fill(0);
    let _ = if theirs.len() <= FEW {
        along_first(mine, theirs, &mut Goal::MarkRows(words))
    } else {
        along_second(mine, theirs, &mut Goal::MarkQueries(words))
    };
}

/// Whether a tenth of a sample of `mine` touch one of the first few of `theirs`. A wrong yes only forgoes a speed-up.
#[inline]
fn is_crowd<S: Intersects<T>, T: Shape>(mine: &Batch<S>, theirs: &Batch<T>) -> bool {
    let ([groups, others], mut marked) = (SAMPLE, 0);
    (0..groups).any(|group| {
        let group = mine.part(mine.len() / groups * group, MAX_WIDTH);
        marked += group.len() - mark_by_groups(&group, theirs, others, &mut [0]);
        marked >= groups * MAX_WIDTH / 10
    })
}

/// Writes a bit for each of `mine` that touches one of the first `len` of `theirs`, and returns the number that do not.
fn mark_by_groups<S: Intersects<T>, T: Shape>(
    mine: &Batch<S>,
    theirs: &Batch<T>,
    len: usize,
    words: &mut [u64],
) -> usize {
    dispatch!(mine.fitting_backend(), L => {
        mark_in::<L, S, T>(mine, theirs.part(0, len), words);
        mine.len() - Hits::new(words, mine.len()).count()
    })
}

#[inline(always)]
fn mark_in<L: Lanes, S: Intersects<T>, T: Shape>(
    mine: &Batch<S>,
    theirs: Batch<T>,
    words: &mut [u64],
) {
    let Some(mine) = mine.reader::<L>() else { return };
    let hits_from = inlined!(|start| {
        let (group, mut hit) = (mine.load(start), !L::everywhere());
        for shape in theirs {
            hit = hit | S::overlap(&group, &shape.wide());
            if (!hit).none() {
                break;
            }
        }
        hit
    });
    mine.fill(words, hits_from);
}
