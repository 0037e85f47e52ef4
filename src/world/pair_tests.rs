//! The costly part of an update: the exact tests of the pairs that their bounds do not settle.

use core::mem::MaybeUninit;

use super::Slot;
use super::cache::Candidate;
use super::collider::touch_concave;
use super::entry::Entry;
use super::external::Externals;
use super::many::{Asked, ask_each};
use super::partners::Link;
use super::tables::WorldTables;
use crate::fixed::{Assured, even_parts};
use crate::lanes::{Backend, Lanes, Stack};

/// The number of pairs that are tested together.
pub(super) const WINDOW: usize = if f32::SHORT_CIRCUIT { 1 } else { 128 };

/// The tests of shapes that [an update](crate::World::update_with) is waiting for, or a part of them.
///
/// ```
/// use widehit::{Layers, Sphere, VecWorld};
///
/// let mut world = VecWorld::new();
/// for x in 0..100_u8 {
///     world.insert(Sphere::new([x.into(), 0.0, 0.0], 0.75), Layers::ALL, 0)?;
/// }
/// world.update_with(|tests| {
///     std::thread::scope(|scope| tests.split(2).for_each(|part| _ = scope.spawn(|| part.run())));
/// })?;
/// assert_eq!(world.pairs()?.count(), 99);
/// # Ok::<(), widehit::Error>(())
/// ```
#[must_use = "the update runs these itself, on one thread, if you do not"]
pub struct PairTests<'w> {
    pub(super) colliders: Colliders<'w>,
    pub(super) candidates: &'w mut [Candidate],
}

/// The read-only parts of a world that the tests of pairs need.
#[derive(Clone, Copy)]
pub(super) struct Colliders<'w> {
    pub entries: &'w [Entry],
    pub slots: &'w [Slot<'w>],
    pub externals: Externals<'w>,
    pub tables: WorldTables,
    pub backend: Backend,
}

impl<'w> PairTests<'w> {
    /// Splits the tests into `count` independent parts for a job system; at least one.
    ///
    /// Some parts may take longer than others, so make several for each thread.
    pub fn split(self, count: usize) -> impl ExactSizeIterator<Item = Self> + use<'w> {
        let Self { colliders, mut candidates } = self;
        even_parts(0..candidates.len(), count).map(move |part| Self {
            colliders,
            candidates: candidates.split_off_mut(..part.len()).assured(),
        })
    }

    /// Runs these tests on the current thread.
    #[cfg_attr(not(precompile), inline)]
    pub fn run(self) {
        let mut untested = self.candidates.iter_mut().filter(|it| it.is_untested()).peekable();
        while untested.peek().is_some() {
            let mut window = [const { None }; WINDOW];
            let len =
                window.iter_mut().zip(&mut untested).map(|(slot, it)| *slot = Some(it)).count();
            let window = window.get_mut(..len).assured();
            self.colliders.look_for(Link::Touching, window);
            self.colliders.look_for(Link::Near, window);
        }
    }
}

impl Colliders<'_> {
    /// Tests the `waiting` pairs for the `wanted` link, touching or near, and takes out those that this settles. A pair
    /// that does not touch but has a margin stays, to be tested for nearness. Every pair's bounds must overlap once
    /// they are grown by their margins.
    #[inline(never)]
    fn look_for(&self, wanted: Link, waiting: &mut [Option<&mut Candidate>]) -> Option<()> {
        if waiting.iter().all(Option::is_none) {
            return None;
        }
        let (mut memory, mut notes) = ([MaybeUninit::uninit(); WINDOW], [(0_u8, false); WINDOW]);
        let mut pairs = Stack::new(&mut memory);
        for (place, candidate) in waiting.iter().enumerate() {
            let Some([a, b]) = candidate.as_ref().map(|it| it.pair().map(|index| index as usize))
            else {
                continue;
            };
            let (first, second) = (self.slots.get(a)?, self.slots.get(b)?);
            let margin = first.margin.add_up(second.margin);
            if wanted == Link::Near
                || margin == 0.0
                || self.entries.get(a)?.meets(self.entries.get(b)?)
            {
                let asked = if wanted == Link::Near { margin } else { 0.0 };
                notes[pairs.len() % WINDOW] = (place as u8, margin > 0.0);
                pairs.push_if(
                    true,
                    Asked::new(
                        [self.externals.shape_of(first), self.externals.shape_of(second)],
                        asked,
                    ),
                );
            }
        }
        let (pairs, mut found, mut rows) = (pairs.as_slice(), [None::<()>; WINDOW], [0; WINDOW]);
        ask_each(pairs, self.tables.pairs(), self.backend, (&mut found, &mut rows));
        for ((pair, &row), &(place, has_margin)) in pairs.iter().zip(&rows).zip(&notes) {
            // A pair with a level or a compound is taken to be near without a test, which would cost as much as its
            // contacts do.
            let is_found = match pair.is_concave() {
                true => wanted == Link::Near || touch_concave(pair.shapes, self.tables),
                false => found[usize::from(row) % WINDOW].is_some(),
            };
            if is_found || wanted == Link::Near || !has_margin {
                let candidate = waiting.get_mut(usize::from(place))?.take()?;
                *candidate = candidate.tested(if is_found { wanted } else { Link::Apart });
            }
        }
        Some(())
    }
}

debug_summary!(PairTests<'_>, |it| len: it.candidates.iter().filter(|it| it.is_untested()).count());
