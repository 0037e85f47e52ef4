//! The two traversals that serve every eight-wide tree.
//!
//! [`all_touching`] finds every leaf that passes a test. It is a breadth-first search in bounded memory:
//!
//! 1. Test each block in a run of nodes, and append the children that pass, as one entry. They form the next run.
//! 2. If the list grows long, set the rest of this run aside and start on the next one.
//! 3. When no next run is left, go back to the run that was set aside last.
//!
//! [`nearest_first`] looks for the nearest leaves, by a time or a distance. It is a depth-first branch and bound:
//!
//! 1. Compute when each of a block's eight children is reached, and drop those beyond the bound.
//! 2. Go into the nearest child. The others wait on a stack, together in one entry.
//! 3. At a leaf, the caller may lower the bound.
//! 4. Take the latest entry off the stack, drop the children that are now beyond the bound, and go on from step 2.
//!
//! Neither recurses, and both are written for processors on which a mispredicted branch costs as much as testing a
//! block.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::block::FAN;
use crate::lanes::{Chunk, Lanes, Mask, Stack, inlined, rarely};
use crate::math::tolerance::ROUNDING;

/// How the blocks of a tree hang together.
///
/// A *node* names a block or a leaf. A *link* names one lane of a block, and leads to a node.
pub(crate) trait Nodes {
    type Block;
    /// The most blocks on the way from a root to a leaf.
    const DEPTH: usize;

    /// The node at which a walk starts, and a bit for each further root: bit `i` stands for the link that is `i` more
    /// than that node. A tree has several roots where testing their parent would only delay them.
    fn roots(&self) -> (u32, u8);
    fn is_leaf(&self, node: u32) -> bool;
    /// A node's block, and the link of its first lane. The other lanes' links follow that one.
    fn block(&self, node: u32) -> Option<(&Self::Block, u32)>;
    fn follow(&self, link: u32) -> u32;

    /// Prefetches the memory behind some lanes of a block, whose first link is given. One of them is followed next.
    #[inline(always)]
    fn fetch(&self, _first: u32, _lanes: u32) {}
}

/// A set of links of one block: the link of its first lane, and a bit for each lane in the set. In this form they are
/// appended to a list without a loop.
#[derive(Clone, Copy)]
struct Siblings {
    first: u32,
    lanes: u32,
}

/// The number of entries that [`all_touching`] gathers from one run before it goes deeper.
const BREADTH: usize = if f32::SHORT_CIRCUIT { 0 } else { 64 };

/// The `LINKS` that [`all_touching`] needs in a tree of this depth. Once its list holds `BREADTH` entries, each tier
/// adds only one more.
pub(crate) const fn links_for(depth: usize) -> usize {
    BREADTH + depth + 2
}

/// Visits each leaf that passes `test`, provided that all its ancestors do too. Leaves that are equally deep come in
/// the order of their links.
///
/// Depth first, each test would wait for the one before, and end in a branch that cannot be predicted.
/// So this goes tier by tier: it tests a whole run of blocks, and appends the lanes that pass as the
/// next run. If that one grows long, the rest of the run waits. So the memory is bounded as in a
/// depth-first search, and the order is the same.
///
/// `test` gets a node, its block and its first link. `PLACES` is at least the depth.
#[inline(always)]
pub(crate) fn all_touching<const PLACES: usize, const LINKS: usize, N: Nodes, T>(
    nodes: &N,
    mut test: impl FnMut(u32, &N::Block, u32) -> u8,
    mut visit: impl FnMut(u32) -> ControlFlow<T>,
) -> ControlFlow<T> {
    let mut memory = ([MaybeUninit::uninit(); LINKS], [MaybeUninit::uninit(); PLACES]);
    let (mut links, mut waiting) = (Stack::new(&mut memory.0), Stack::new(&mut memory.1));
    let (mut node, others) = nodes.roots();
    links.push_if(others != 0, Siblings { first: node, lanes: others.into() });
    // What is left of the run that is being read. The next run lies beyond it.
    let (mut next, mut end) = (0, links.len());
    loop {
        if nodes.is_leaf(node) {
            visit(node)?;
        } else if let Some((block, first)) = nodes.block(node) {
            let lanes = test(node, block, first);
            links.push_if(lanes != 0, Siblings { first, lanes: lanes.into() });
        }
        if links.len() > BREADTH && links.len() > end {
            waiting.push_if(next < end, (next as u16, end as u16));
            next = end;
        }
        end = select_unpredictable(next == end, links.len(), end);
        if next == end {
            let Some(run) = waiting.pop() else { return ControlFlow::Continue(()) };
            (next, end) = (run.0.into(), run.1.into());
            links.truncate(end);
        }
        let Some(Siblings { first, lanes }) = links.items().get_mut(next) else {
            return ControlFlow::Continue(());
        };
        node = nodes.follow(*first + lanes.trailing_zeros());
        *lanes &= lanes.wrapping_sub(1);
        next += usize::from(*lanes == 0);
    }
}

/// The sort keys of a block's lanes: the time or distance at which each is reached, with the lane's number in the low
/// bits. The key of a lane that is never reached is infinite.
///
/// The least key thus gives both the nearest lane and its time, and a block's children wait on the stack as one
/// register.
#[derive(Clone, Copy)]
pub(crate) struct Keys(Chunk);

impl Keys {
    /// Makes a block's keys, and a bit for each lane that is reached. `reach` gets the first lane of each register, and
    /// tells which of its lanes are reached, and when.
    #[inline(always)]
    pub(crate) fn new<L: Lanes>(mut reach: impl FnMut(usize) -> (L::Mask, L)) -> (Self, u32) {
        let (mut keys, mut lanes) = (Chunk::ZERO, 0);
        for first in (0..FAN).step_by(L::WIDTH) {
            let (reached, when) = reach(first);
            // Subnormal keys would all be equal where they are flushed to zero.
            let key = when.max(L::splat(f32::MIN_POSITIVE)).numbered(first);
            L::select(reached, key, L::splat(f32::INFINITY)).store(&mut keys.0, first);
            lanes |= reached.bits() << first;
        }
        (Self(keys), lanes)
    }

    /// Widens `bound` to a finite limit for keys, so that no lane that is reached by `bound` has a key above it. A key
    /// may be a little more than its lane's time.
    #[inline(always)]
    pub(crate) fn limit<L: Lanes>(bound: f32) -> L {
        (L::splat(bound).scale(1.0 + 2.0 * ROUNDING) + L::splat(2.0 * f32::MIN_POSITIVE))
            .min(L::splat(f32::MAX))
    }

    /// A bit for each lane whose key is at most `limit`.
    #[inline(always)]
    pub(crate) fn within<L: Lanes>(&self, limit: L) -> u32 {
        let mut lanes = 0;
        for first in (0..FAN).step_by(L::WIDTH) {
            lanes |= L::load(&self.0.0, first).le(limit).bits() << first;
        }
        lanes
    }

    /// Returns the number of the lane with the least key, and makes that key infinite.
    #[inline(always)]
    pub(crate) fn take<L: Lanes>(&mut self) -> u32 {
        let mut least = L::load(&self.0.0, 0);
        for first in (L::WIDTH..FAN).step_by(L::WIDTH) {
            least = least.min(L::load(&self.0.0, first));
        }
        let least = least.least();
        for first in (0..FAN).step_by(L::WIDTH) {
            let keys = L::load(&self.0.0, first);
            L::select(keys.le(least), L::splat(f32::INFINITY), keys).store(&mut self.0.0, first);
        }
        least.lane(0).to_bits() % FAN as u32
    }
}

/// Visits the leaves that are reached by `bound`, roughly from near to far.
///
/// `reach` gets a node, its block, the first lane of a register, and the bound. It tells which of those lanes are
/// reached within the bound, and when: a finite time or distance that is not negative. So the walk serves rays, sweeps
/// and distances alike. `visit` returns a new bound if it has found a nearer one.
///
/// Each step enters the nearest lane of a block, and the other lanes wait on a stack of `PLACES` entries. Where blocks
/// overlap much, most steps would go to the blocks around the start, which no bound rules out. So those that are
/// reached by the time `horizon` are opened first, breadth first, while the stack has room to spare. A tree with
/// several roots needs a horizon, and one with leaves at different depths cannot have one.
#[inline(always)]
pub(crate) fn nearest_first<const PLACES: usize, const LINKS: usize, L: Lanes, N: Nodes, T>(
    nodes: &N,
    horizon: Option<f32>,
    bound: f32,
    reach: impl Fn(u32, &N::Block, usize, L) -> (L::Mask, L),
    mut visit: impl FnMut(u32) -> ControlFlow<T, Option<f32>>,
) -> ControlFlow<T> {
    let mut memory = [MaybeUninit::uninit(); PLACES];
    let mut waiting = Stack::<(Keys, u32)>::new(&mut memory);
    let mut limit = Keys::limit::<L>(bound);
    if let Some(horizon) = horizon {
        // Each block that is opened here may take an entry of the stack, and `DEPTH` entries must be left for a
        // descent.
        let mut room = (PLACES - N::DEPTH) as u32 - 1 - nodes.roots().1.count_ones();
        let _ = all_touching::<PLACES, LINKS, N, ()>(
            nodes,
            inlined!(|node, block, links| {
                let has_blocks = !nodes.is_leaf(nodes.follow(links));
                let (start, mut around) = (L::splat(if has_blocks { horizon } else { -1.0 }), 0);
                let (mut keys, mut lanes) = Keys::new::<L>(inlined!(|first| {
                    let (reached, when) = reach(node, block, first, limit);
                    around |= (reached & when.le(start)).bits() << first;
                    (reached & when.gt(start), when)
                }));
                if around.count_ones() > room {
                    rarely();
                    (keys, lanes) =
                        Keys::new::<L>(inlined!(|first| reach(node, block, first, limit)));
                    around = 0;
                }
                waiting.push_if(lanes != 0, (keys, links));
                room -= around.count_ones();
                around as u8
            }),
            |_| ControlFlow::Continue(()),
        );
    }

    let mut node = horizon.is_none().then(|| nodes.roots().0);
    loop {
        let (mut keys, mut links, mut lanes) = (Keys(Chunk::ZERO), 0, 0);
        if let Some(node) = node {
            let Some((block, first_link)) = nodes.block(node) else {
                return ControlFlow::Continue(());
            };
            links = first_link;
            (keys, lanes) = Keys::new::<L>(inlined!(|first| reach(node, block, first, limit)));
            nodes.fetch(links, lanes);
        }
        node = loop {
            while lanes == 0 {
                let Some(rest) = waiting.pop() else { return ControlFlow::Continue(()) };
                (keys, links) = rest;
                lanes = keys.within(limit);
            }
            let node = nodes.follow(links + keys.take::<L>());
            if !nodes.is_leaf(node) {
                waiting.push_if(lanes & (lanes - 1) != 0, (keys, links));
                break Some(node);
            }
            // `keys` picks the next lane and `lanes` only counts those left, so it does not matter which bit is
            // cleared.
            lanes &= lanes - 1;
            if let Some(bound) = visit(node)? {
                limit = Keys::limit(bound);
                lanes = keys.within(limit);
            }
        };
    }
}
