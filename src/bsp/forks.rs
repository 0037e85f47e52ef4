//! Traversal of an unpacked level, eight boxes at a time.
//!
//! Leaves come in another order than in place. That changes no nearest hit, since both traversals
//! reach every triangle that the kernels could accept.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Bsp;
use super::format::{MAX_DEPTH, Node};
use super::traverse::Path;
use crate::batch::Bits;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack};

impl Bsp<'_> {
    /// Like [`traverse`](Self::traverse), for searches in which only the nearest result matters.
    #[inline(always)]
    pub(super) fn traverse_nearest<L: Lanes, T>(
        &self,
        path: &Path,
        mut visit: impl FnMut(Node) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        if L::SHORT_CIRCUIT || self.unpacked.forks.is_empty() {
            return self.traverse(path, visit);
        }
        let mut memory = [MaybeUninit::uninit(); MAX_DEPTH * (MAX_WIDTH - 1) + 1];
        let mut waiting = Stack::<([u32; 2], f32)>::new(&mut memory);
        let (mut current, mut latest) = ([0, 0], path.end);
        loop {
            if let [value, link @ 1..=u32::MAX] = current {
                latest = visit(Node { value, kind: Node::LEAF, link })?;
            } else if let Some(fork) = self.unpacked.forks.get(current[0] as usize) {
                let (mut entries, mut crossed) = ([0.0; MAX_WIDTH], 0);
                for first in (0..MAX_WIDTH).step_by(L::WIDTH) {
                    let (mut enter, mut exit) = (L::zero(), L::splat(latest));
                    for (axis, track) in path.axes.iter().enumerate() {
                        let near = 3 * (track.near as usize & 1);
                        let faces = [axis + near, axis + 3 - near];
                        let arrives =
                            L::load(&fork.bounds[faces[0]].0, first) - L::splat(track.front);
                        let leaves =
                            L::load(&fork.bounds[faces[1]].0, first) - L::splat(track.back);
                        enter = arrives.scale(track.inverse_speed).max(enter);
                        exit = leaves.scale(track.inverse_speed).min(exit);
                    }
                    enter.store(&mut entries, first);
                    crossed |= enter.le(exit).bits() << first;
                }
                // The nearest goes on, and the others wait in any order.
                let mut lanes = Bits(crossed.into());
                if let Some(mut nearest) = lanes.next() {
                    for lane in lanes {
                        let is_nearer = entries[lane % MAX_WIDTH] < entries[nearest % MAX_WIDTH];
                        let farther = select_unpredictable(is_nearer, nearest, lane) % MAX_WIDTH;
                        nearest = select_unpredictable(is_nearer, lane, nearest);
                        waiting.push_if(true, (fork.children[farther], entries[farther]));
                    }
                    current = fork.children[nearest % MAX_WIDTH];
                    continue;
                }
            }
            current = loop {
                let Some((child, entry)) = waiting.pop() else { return ControlFlow::Continue(()) };
                if entry <= latest {
                    break child;
                }
            };
        }
    }
}
