//! The cache of candidate pairs: the state of each, and the branchless screen that finds the few that may have changed.

use bytemuck::{Pod, Zeroable};

use super::entry::{AXES, Entry, EntryRows, compare_rows};
use super::memory::IndexPair;
use super::partners::Link;
use crate::lanes::{Lanes, inlined};

/// The number of low bits that a `Candidate` keeps for its state. Shifting a collider's index past them also gives the
/// byte offset of its entry.
const STATE_BITS: u32 = size_of::<Entry>().ilog2();
/// Marks a pair whose link can change even if the overlap of its bounds does not, so that it always needs a closer
/// look. Only such a pair may have the bits below `TOUCHES` set, since [`screen`] ORs the comparison of the bounds into
/// those.
const WATCHED: u32 = 32;
const TOUCHES: u32 = 16;
const NEAR: u32 = 8;
/// Marks a pair whose shapes are still to be tested.
const UNTESTED: u32 = 4;
/// The bits for the result of a pair's test: one more than the link that it found, or zero if that is unchanged.
const NEWS: u32 = 3;

/// Two colliders whose fat boxes meet, with the lower index first, and their link at the last update.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    first: u32,
    second_and_state: u32,
}

impl Candidate {
    #[inline(always)]
    pub(super) fn new([a, b]: IndexPair, link: Link, is_watched: bool) -> Self {
        let state = match link {
            Link::Apart => 0,
            Link::Near => NEAR,
            Link::Touching => TOUCHES,
        };
        let state = state | if is_watched { WATCHED } else { 0 };
        Self { first: a << STATE_BITS, second_and_state: b << STATE_BITS | state }
    }

    #[inline(always)]
    pub(super) fn untested(pair: IndexPair, link: Link) -> Self {
        Self::new(pair, link, true).with(UNTESTED)
    }

    /// This candidate with the result of its test recorded. It keeps its old link, and has `found` as its `news` if
    /// that differs.
    #[inline(always)]
    pub(super) fn tested(self, found: Link) -> Self {
        let news = if found == self.link() { 0 } else { found as u32 + 1 };
        Self::new(self.pair(), self.link(), true).with(news)
    }

    #[inline(always)]
    fn with(self, state: u32) -> Self {
        Self { second_and_state: self.second_and_state | state, ..self }
    }

    #[inline(always)]
    pub(super) fn pair(self) -> IndexPair {
        [self.first >> STATE_BITS, self.second_and_state >> STATE_BITS]
    }

    #[inline(always)]
    pub(super) fn link(self) -> Link {
        Link::numbered(self.second_and_state / NEAR % 4)
    }

    #[inline(always)]
    pub(super) fn is_untested(self) -> bool {
        self.second_and_state & UNTESTED != 0
    }

    /// The new link that this pair's test has found, if no event has been recorded for it yet.
    #[inline(always)]
    pub(super) fn news(self) -> Option<Link> {
        (self.second_and_state & NEWS).checked_sub(1).map(Link::numbered)
    }
}

/// A table of 64 bits that tells whether a candidate needs a closer look. Its index is the candidate's state, ORed with
/// the result of `compare_rows` on its entries.
const IS_DOUBTFUL: u64 = {
    let (mut table, mut case) = (0, 0);
    while case < 1 << STATE_BITS {
        let (meet, is_displaced) = (case & AXES == AXES, case & (AXES + 1) == 0);
        let is_doubtful = meet != (case & TOUCHES != 0) || case & WATCHED != 0 || is_displaced;
        (table, case) = (table | (is_doubtful as u64) << case, case + 1);
    }
    table
};

/// The number of pairs in each iteration of the loop in `screen`. Without SIMD it is not unrolled, to save flash.
const UNROLLED: usize = if f32::SHORT_CIRCUIT { 1 } else { 4 };

/// A bit for each of up to 64 `pairs` that needs a closer look, with the last pair in the lowest bit. This loop takes
/// most of a frame's time.
#[inline(never)]
pub(super) fn screen(entries: &[Entry], pairs: &[Candidate]) -> u64 {
    let (bytes, mut doubtful): (&[u8], u64) = (bytemuck::must_cast_slice(entries), 0);
    let rows = inlined!(|offset: u32| -> Option<EntryRows> {
        // Of the safe ways to write this bounds check, only this one compiles to a single comparison.
        let row =
            bytes.get(offset as usize..(offset as usize).checked_add(size_of::<EntryRows>())?)?;
        Some(bytemuck::must_cast::<[u8; 32], EntryRows>(row.try_into().ok()?))
    });
    let mut add = inlined!(|&Candidate { first: a, second_and_state: b }: &Candidate| {
        let case = b | compare_rows(&rows(a)?, &rows(b >> STATE_BITS << STATE_BITS)?);
        doubtful = doubtful << 1 | IS_DOUBTFUL.wrapping_shr(case) & 1;
        Some(())
    });
    let (groups, rest) = pairs.as_chunks::<UNROLLED>();
    groups.iter().try_for_each(inlined!(|group: &[Candidate; UNROLLED]| group
        .iter()
        .try_for_each(&mut add)));
    rest.iter().try_for_each(add);
    doubtful
}
