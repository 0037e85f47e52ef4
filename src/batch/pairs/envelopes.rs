//! The envelopes of a run of queries, which both the cull and the byte screen start from.

use core::mem::MaybeUninit;

use super::tile::{Queries, RUN};
use crate::lanes::{Lanes, Stack, inlined};
use crate::shape::{Aabb, Layout, Shape, Twin, WideAabb};

/// A group of boxes, as arrays from which a single one can be read.
type Group<L> = [<L as Lanes>::Array; 6];

/// Room for [`Envelopes`], in lanes of four or more.
pub(super) type EnvelopeMemory<L> = [MaybeUninit<Group<L>>; RUN / 4];

/// The envelopes of a run of queries, as boxes in groups of lanes. Lanes past the last query hold anything.
pub(super) struct Envelopes<'a, L: Lanes>(Stack<'a, Group<L>>);

impl<'a, L: Lanes> Envelopes<'a, L> {
    #[inline(always)]
    pub(super) fn new(memory: &'a mut EnvelopeMemory<L>) -> Self {
        Self(Stack::new(memory))
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.0.truncate(0);
    }

    /// Computes the envelopes of `queries`, unless some have been stored since the last `clear`.
    #[inline(always)]
    pub(super) fn fill<Q: Shape>(&mut self, queries: Queries<Q>) {
        if self.groups() > 0 {
            return;
        }
        // Outlined, so that a program has one copy of this for each kind of query.
        L::outlined(inlined!(move || {
            for offset in (0..queries.len()).step_by(L::WIDTH) {
                let Some(shapes) = queries.batch.group::<L>(queries.first + offset) else { break };
                let (bounds, mut group) =
                    (Q::envelope(&shapes).bounds::<Q>(), Group::<L>::default());
                bounds.write(inlined!(|face, values: L| group[face] = values.to_array()));
                self.0.push_if(true, group);
            }
        }));
    }

    #[inline(always)]
    pub(super) fn groups(&self) -> usize {
        self.0.len()
    }

    /// The envelopes in group `number`, or empty boxes past the last group.
    #[inline(always)]
    pub(super) fn group(&self, number: usize) -> WideAabb<L> {
        match self.0.as_slice().get(number) {
            Some(group) => Twin::read(inlined!(|face: usize| L::from_array(group[face]))),
            None => Aabb::EMPTY.wide(),
        }
    }

    /// Visits the first `len` envelopes in order, each broadcast to every lane.
    #[inline(always)]
    pub(super) fn for_each(&self, len: usize, mut visit: impl FnMut(usize, WideAabb<L>)) {
        let mut query = 0;
        for group in self.0.as_slice() {
            for lane in 0..L::WIDTH.min(len.saturating_sub(query)) {
                visit(
                    query,
                    Twin::read(inlined!(|face: usize| L::splat(group[face].as_ref()[lane]))),
                );
                query += 1;
            }
        }
    }

    /// The envelope of one `query`, broadcast to every lane.
    #[inline(always)]
    pub(super) fn of(&self, query: usize) -> Option<WideAabb<L>> {
        let group = self.0.as_slice().get(query / L::WIDTH)?;
        Some(Twin::read(inlined!(|face: usize| L::splat(group[face].as_ref()[query % L::WIDTH]))))
    }
}
