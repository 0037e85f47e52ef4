//! The leaves of two unpacked trees that are near each other.
//!
//! Both trees are walked together, as in Gottschalk, Lin and Manocha, "OBBTree" (1996). Of two boxes, the larger is
//! opened. The other is brought into its frame, and meets its eight children at once, on the six axes of their faces.
//! The nearest child comes first, and the rest wait as in [`nearest_first`](crate::tree::nearest_first).

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Unpacked;
use super::build::MAX_DEPTH;
use crate::bsp::Bsp;
use crate::bsp::source::Group;
use crate::kernel::{least_box_distance, placed_box};
use crate::lanes::{Chunk, Lanes, Stack, inlined};
use crate::math::Placement;
use crate::shape::{Aabb, Layout, Twin, WideObb};
use crate::tree::{FAN, Keys, Nodes};

/// A fork or a leaf, and its bounds.
#[derive(Clone, Copy)]
pub(in crate::bsp) struct Branch {
    node: u32,
    pub bounds: Aabb,
}

/// The children of a fork, which wait to meet a branch of the other tree.
#[derive(Clone, Copy)]
struct Opened {
    keys: Keys,
    fork: u32,
    /// Which of the two trees the fork is in: 0 or 1.
    side: usize,
    other: Branch,
}

/// Two levels that are unpacked.
pub(in crate::bsp) struct TreePair<'a> {
    pub levels: [&'a Bsp<'a>; 2],
    /// For each level, the placement of the other in its frame.
    pub others: &'a [Placement; 2],
}

impl Unpacked<'_> {
    #[inline(always)]
    fn child(&self, fork: u32, lane: u32) -> Option<Branch> {
        let (block, links) = self.block(fork)?;
        let bounds = Aabb::from_fields(inlined!(|field| block[field].0[lane as usize % FAN]));
        Some(Branch { node: self.follow(links + lane), bounds })
    }
}

impl TreePair<'_> {
    /// Visits the pairs of leaves that may be within `limit`, in the first level's units, roughly from near to far.
    /// `visit` may give a new limit.
    #[inline(always)]
    pub(in crate::bsp) fn near_leaves<L: Lanes>(
        &self,
        limit: f32,
        mut visit: impl FnMut([Branch; 2]) -> ControlFlow<(), Option<f32>>,
    ) -> ControlFlow<()> {
        let mut memory = [MaybeUninit::uninit(); 2 * MAX_DEPTH];
        let (mut waiting, mut limit) = (Stack::<Opened>::new(&mut memory), Keys::limit::<L>(limit));
        let mut pair = self.levels.map(|level| Branch { node: 0, bounds: level.padded_bounds() });
        loop {
            match self.side_to_open(&pair) {
                Some(side) => {
                    let (fork, other) = (pair[side].node, pair[1 - side]);
                    if let Some((block, _)) = self.levels[side].unpacked.block(fork) {
                        let (keys, lanes) = self.keys::<L>(side, block, &other.bounds, limit);
                        waiting.push_if(lanes != 0, Opened { keys, fork, side, other });
                    }
                }
                None => limit = visit(pair)?.map_or(limit, Keys::limit),
            }
            pair = loop {
                let Some(mut opened) = waiting.pop() else { return ControlFlow::Continue(()) };
                let lanes = opened.keys.within(limit);
                if lanes != 0 {
                    let (lane, side) = (opened.keys.take::<L>(), opened.side % 2);
                    waiting.push_if(lanes & (lanes - 1) != 0, opened);
                    if let Some(child) = self.levels[side].unpacked.child(opened.fork, lane) {
                        break if side == 0 {
                            [child, opened.other]
                        } else {
                            [opened.other, child]
                        };
                    }
                }
            };
        }
    }

    /// Which branch of a pair to descend into: the wider one, unless that is a leaf. It is `None` for two leaves.
    #[inline(always)]
    fn side_to_open(&self, [first, second]: &[Branch; 2]) -> Option<usize> {
        let width = inlined!(|branch: &Branch| {
            let bounds = branch.bounds.wide::<f32>();
            (bounds.max - bounds.min).sum()
        });
        let tree = &self.levels[0].unpacked;
        match (tree.is_leaf(first.node), tree.is_leaf(second.node)) {
            (true, true) => None,
            (false, false) => {
                Some(usize::from(width(first) < width(second) * self.others[0].scale))
            }
            (is_leaf, _) => Some(usize::from(is_leaf)),
        }
    }

    /// Lower bounds on the distances from the children in `block`, of tree `side`, to the other tree's box `other`; and
    /// a bit for each child within `limit`. Distances are in the first level's units.
    #[inline(always)]
    fn keys<L: Lanes>(
        &self,
        side: usize,
        block: &[Chunk; 6],
        other: &Aabb,
        limit: L,
    ) -> (Keys, u32) {
        let other: WideObb<L> = placed_box(&other.wide(), &self.others[side % 2]);
        let unit = if side == 0 { 1.0 } else { self.others[0].scale };
        Keys::new::<L>(inlined!(|first| {
            let bounds = Twin::read(inlined!(|column| L::load(&block[column].0, first)));
            let distance = least_box_distance(&other, &bounds).scale(unit);
            (distance.le(limit) & bounds.min.x.is_number(), distance)
        }))
    }

    /// Visits the triangles of a `leaf` on one `side`.
    #[inline(always)]
    pub(in crate::bsp) fn groups<L: Lanes>(
        &self,
        side: usize,
        leaf: &Branch,
        mut visit: impl FnMut(&Group<L>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let visit = &mut inlined!(|group: &Group<L>| visit(group).map_continue(|()| None));
        self.levels[side % 2].unpacked.groups(leaf.node, visit).map_continue(drop)
    }
}
