//! The cache of candidate pairs: what it knows of each, and the quick look that passes over most of them.

use bytemuck::{Pod, Zeroable};

use super::entry::{AXES, Entry, EntryRows, compare_rows};
use super::memory::IndexPair;
use super::partners::Link;
use crate::lanes::{Lanes, inlined};

/// A candidate has its indices above these bits, which makes each the offset in bytes of its entry.
const STATE_BITS: u32 = size_of::<Entry>().ilog2();
/// Its link can change while its bounds go on meeting, or not meeting. Only then may the bits below `TOUCHES` be set,
/// since [`screen`] puts the comparison of the bounds there.
const WATCHED: u32 = 32;
const TOUCHES: u32 = 16;
const NEAR: u32 = 8;
/// Its shapes await their test.
const UNTESTED: u32 = 4;
/// One more than the link that the test has found, if that is a new one.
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

    /// This pair, once its test has `found` its link.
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

    /// The link that its test has found, if no event tells of that yet.
    #[inline(always)]
    pub(super) fn news(self) -> Option<Link> {
        (self.second_and_state & NEWS).checked_sub(1).map(Link::numbered)
    }
}

/// Whether a candidate needs a closer look: a bit for each state, and each way that its entries can compare.
const IS_DOUBTFUL: u64 = {
    let (mut table, mut case) = (0, 0);
    while case < 1 << STATE_BITS {
        let (meet, is_displaced) = (case & AXES == AXES, case & (AXES + 1) == 0);
        let is_doubtful = meet != (case & TOUCHES != 0) || case & WATCHED != 0 || is_displaced;
        (table, case) = (table | (is_doubtful as u64) << case, case + 1);
    }
    table
};

/// The pairs in one turn of the screen's loop. Firmware would rather have the flash.
const UNROLLED: usize = if f32::SHORT_CIRCUIT { 1 } else { 4 };

/// A bit for each of up to 64 `pairs` that is doubtful, with the last one lowest. This loop is most of a frame.
#[inline(never)]
pub(super) fn screen(entries: &[Entry], pairs: &[Candidate]) -> u64 {
    let (bytes, mut doubtful): (&[u8], u64) = (bytemuck::must_cast_slice(entries), 0);
    let rows = inlined!(|offset: u32| -> Option<EntryRows> {
        // Of the safe ways to say this, it alone compiles to one comparison.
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
