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

/// The loop takes at most so many of the others. Up to there, it is not worth leaving a marked shape out of the search.
const FEW: usize = 2 * RUN;
/// With fewer pairs than this among those, a sample would cost a noticeable part of the loop.
const WORTH_A_SAMPLE: usize = 64 * RUN;
/// A sample is so many groups of shapes along the batch, against so many of the others.
const SAMPLE: [usize; 2] = [4, 8];

/// `words` has a bit for each of `mine`.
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

/// Whether a tenth of the sample's shapes touch another. A wrong yes only forgoes a gain.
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
