//! Traversal of an unpacked level, eight boxes at a time.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::build::MAX_DEPTH;
use super::{FAN, Fork, Unpacked};
use crate::batch::Bits;
use crate::bsp::format::Indices;
use crate::bsp::leaves::Group;
use crate::bsp::traverse::Path;
use crate::lanes::{Lanes, Mask, Stack};
use crate::shape::{Layout, Triangle, Twin};

/// The time at which a path enters a child, rounded down, with the child's lane in its low bits.
/// Integers are ordered without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u32);

impl Entry {
    /// Leaves out the sign too, which only a zero can have.
    const TIME: u32 = i32::MAX as u32 - (FAN as u32 - 1);

    #[inline(always)]
    fn new(times: &[f32; FAN], lane: usize) -> Self {
        Self(times[lane % FAN].to_bits() & Self::TIME | lane as u32)
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.0 as usize % FAN
    }

    #[inline(always)]
    fn time(self) -> f32 {
        f32::from_bits(self.0 & Self::TIME)
    }
}

impl Fork {
    /// The children that `path` enters by the time `latest`, and when.
    #[inline(always)]
    fn crossed<L: Lanes>(&self, path: &Path, latest: f32) -> (Bits, [f32; FAN]) {
        let (mut entries, mut crossed) = ([0.0; FAN], 0);
        for first in (0..FAN).step_by(L::WIDTH) {
            let (mut enter, mut exit) = (L::zero(), L::splat(latest));
            for (axis, track) in path.axes.iter().enumerate() {
                let near = 3 * (track.near as usize & 1);
                let arrives = L::load(&self.bounds[axis + near].0, first) - L::splat(track.front);
                let leaves = L::load(&self.bounds[axis + 3 - near].0, first) - L::splat(track.back);
                enter = arrives.scale(track.inverse_speed).max(enter);
                exit = leaves.scale(track.inverse_speed).min(exit);
            }
            enter.store(&mut entries, first);
            crossed |= enter.le(exit).bits() << first;
        }
        (Bits(crossed.into()), entries)
    }
}

impl Unpacked<'_> {
    #[inline(always)]
    pub(in crate::bsp) fn exists(&self) -> bool {
        !self.forks.is_empty()
    }

    /// The triangles from `row` on, of the leaf that has `len` rows from `first` on.
    #[inline(always)]
    fn group<L: Lanes>(&self, first: usize, len: usize, row: usize) -> Option<Group<'_, L>> {
        let columns =
            self.columns.get(first * Triangle::FIELDS + row..)?.get(..8 * len + L::WIDTH)?;
        let triangles = Twin::read(
            #[inline(always)]
            |column| L::load(columns, column * len),
        );
        Some(Group {
            triangles,
            live: L::first(len - row),
            first: first + row,
            indices: Indices::Wide(self.indices),
        })
    }

    /// Visits the leaves that `path` meets, roughly from near to far.
    #[inline(always)]
    pub(in crate::bsp) fn traverse<L: Lanes, T>(
        &self,
        path: &Path,
        mut visit: impl FnMut(&Group<L>) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        let mut memory = [MaybeUninit::uninit(); MAX_DEPTH * (FAN - 1)];
        let mut waiting = Stack::<([u32; 2], f32)>::new(&mut memory);
        let (mut current, mut latest) = ([0, 0], path.end);
        loop {
            if let [first, len @ 1..=u32::MAX] = current {
                for row in (0..FAN).step_by(L::WIDTH) {
                    if row < len as usize
                        && let Some(group) = self.group(first as usize, len as usize, row)
                    {
                        latest = visit(&group)?;
                    }
                }
            } else if let Some(fork) = self.forks.get(current[0] as usize) {
                let (mut lanes, entries) = fork.crossed::<L>(path, latest);
                // The nearest goes on, and the others wait in any order.
                if let Some(first) = lanes.next() {
                    let mut nearest = Entry::new(&entries, first);
                    for entry in lanes.map(|lane| Entry::new(&entries, lane)) {
                        let farther = entry.max(nearest);
                        nearest = entry.min(nearest);
                        waiting.push_if(true, (fork.children[farther.lane()], farther.time()));
                    }
                    current = fork.children[nearest.lane()];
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
