//! The manifolds of a world's pairs.
//!
//! Pairs are taken some at a time. Among those, each combination of kinds fills its own lanes, and then all are
//! reported in their order.

use core::ops::ControlFlow;

use super::memory::Slot;
use super::seams::{Among, Mended, may_have_seams};
use super::surface::{Meeting, Memo};
use super::{AnyShape, Part, WorldPairs, WorldView, collider};
use crate::bsp::{StopAtContact, Wanted};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::fixed::Assured;
use crate::lanes::{Lanes, inlined};
use crate::narrow::{BUCKET, FindManifold, Member, Members, ask_many};
use crate::tree::Layers;

/// The pairs that are taken at a time, and the most of them that go to a kernel together.
const WINDOW: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };
const TOGETHER: usize = if f32::SHORT_CIRCUIT { 1 } else { BUCKET };

/// The manifolds of a world's pairs, in the order of those. Nothing runs until you ask for them.
///
/// The lower index is the first shape. But a level is always first, and has a manifold for each of its
/// [contacts](crate::Bsp::contacts). Colliders with equal layers make one surface where they lie flush, so no normal
/// comes from a seam between them. A pair may have no manifold if it touches only there, or only across the tolerance.
///
/// ```
/// use widehit::{Aabb, Layers, Vec3, VecWorld};
///
/// let mut world = VecWorld::new();
/// let floor = world.insert(Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), Layers::ALL, 0)?;
/// let chest = world.insert(Aabb::new([0.0; 3], [1.0; 3]), Layers::ALL, 0)?;
/// world.update()?;
/// let mut found = Vec::new();
/// world.pairs()?.manifolds(0.01).for_each(|a, b, patch| found.push((a.collider, b.collider, patch.normal)));
/// assert_eq!(found, [(floor, chest, Vec3::Y)]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct WorldManifolds<'w> {
    pub(super) pairs: WorldPairs<'w>,
    pub(super) wanted: Wanted,
    pub(super) layers: Layers,
}

impl WorldManifolds<'_> {
    /// Keeps the pairs in which both colliders would pair with one that has these layers.
    ///
    /// `Layers::new(!0, !TRIGGER)` spares a solver the colliders that are only in `TRIGGER`.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Gives a pair with a level one manifold for each plane, as [the level's own](crate::LevelContacts::merged)
    /// contacts can.
    pub fn merged(self) -> Self {
        Self { wanted: self.wanted.merged(), ..self }
    }

    collectors!(
        "pairs and their manifolds",
        |a: Part, b: Part, manifold: &Manifold| -> Option<(Part, Part, Manifold)> {
            Some((a, b, *manifold))
        },
        by | this,
        stop | this.search(stop)
    );

    /// Tells whether `stop` took one.
    #[cfg_attr(not(precompile), inline)]
    fn search(&self, stop: &mut dyn FnMut(Part, Part, &Manifold) -> bool) -> bool {
        let (contents, view) = (&self.pairs.0, WorldView::new(self.pairs.0));
        let slot = |index: u32| contents.slots.get(index as usize);
        let is_kept =
            |&index: &u32| slot(index).is_some_and(|it| self.layers.interacts_with(it.layers));
        let mut pairs = self.pairs.indices().filter(|pair| pair.iter().all(is_kept));
        let (mut window, mut results) = ([[0; 2]; WINDOW], [None; WINDOW]);
        let memo = &mut Memo::default();
        loop {
            let len = window.iter_mut().zip(&mut pairs).map(|(slot, pair)| *slot = pair).count();
            let window = window.get(..len).assured();
            ask_many::<_, TOGETHER>(
                FindManifold(self.wanted.margin),
                [contents; 2],
                window,
                contents.state.backend(),
                &mut results,
            );
            // Out of line, so that its stack does not add to that of the kernels.
            let is_enough = f32::outlined(|| {
                window.iter().zip(&results).any(|(&[a, b], result)| {
                    // A pair with a level has no result here, and its place still holds an earlier window's.
                    if contents.kind(a).is_none() || contents.kind(b).is_none() {
                        return self.on_level((&view, memo), [a, b], stop);
                    }
                    let Some(own) = result else { return false };
                    match self.mend((&view, memo), [a, b], own) {
                        Mended::Unchanged => stop(contents.part(a), contents.part(b), own),
                        Mended::Changed(mended) => {
                            stop(contents.part(a), contents.part(b), &mended)
                        }
                        Mended::Gone => false,
                    }
                })
            });
            if is_enough || len < WINDOW {
                return is_enough;
            }
        }
    }

    /// Either collider of a convex pair may be a part of a surface, which the other meets.
    #[inline(always)]
    fn mend(
        &self,
        (view, memo): (&WorldView, &mut Memo),
        [a, b]: [u32; 2],
        own: &Manifold,
    ) -> Mended {
        let [around_a, around_b] = may_have_seams(view, [a, b], self.wanted.margin);
        // A volume holds the points of a shallow contact, so it touches whatever lies against them.
        let among = inlined!(|visitor: u32| {
            let slot = view.contents.slots.get(visitor as usize);
            let thickness = slot.map_or(0.0, inlined!(|slot: &Slot| slot.shape.thickness()));
            if thickness >= -own.distance() { Among::Partners } else { Among::All }
        });
        let doubt =
            |has_third: bool, among: Among| (has_third || among == Among::All).then_some(among);
        match [doubt(around_b, among(b)), doubt(around_a, among(a))] {
            [None, None] => Mended::Unchanged,
            doubts => self.mend_in_doubt((view, memo), [a, b], own, doubts),
        }
    }

    /// For each collider whose surface may go on, `doubts` tells where to look for the rest of it.
    #[inline(never)]
    fn mend_in_doubt(
        &self,
        (view, memo): (&WorldView, &mut Memo),
        [a, b]: [u32; 2],
        own: &Manifold,
        doubts: [Option<Among>; 2],
    ) -> Mended {
        for ([collider, visitor], among) in [[a, b], [b, a]].into_iter().zip(doubts) {
            let Some(among) = among else { continue };
            let Some((meeting, member)) = meeting(view, collider, visitor) else { continue };
            let Some(shape) = collider::visitor(&member, view.hull_tests()) else { continue };
            let turned =
                |manifold: Manifold| if collider == a { manifold } else { manifold.swapped() };
            match meeting.mend((shape, memo), &turned(*own), self.wanted.margin, among) {
                Mended::Unchanged => {}
                Mended::Changed(mended) => return Mended::Changed(turned(mended)),
                Mended::Gone => return Mended::Gone,
            }
        }
        Mended::Unchanged
    }

    /// Offers `stop` the contacts of a pair if it has a level, and tells whether that took one.
    #[cfg_attr(not(precompile), inline)]
    fn on_level(
        &self,
        (view, memo): (&WorldView, &mut Memo),
        [a, b]: [u32; 2],
        stop: &mut dyn FnMut(Part, Part, &Manifold) -> bool,
    ) -> bool {
        let (contents, hulls) = (&view.contents, view.hull_tests());
        [[a, b], [b, a]].into_iter().any(|[collider, visitor]| {
            if let Some(AnyShape::Level(level)) =
                contents.slots.get(collider as usize).map(|slot| &slot.shape)
                && let Some((meeting, member)) = meeting(view, collider, visitor)
                && let Some(shape) = collider::visitor(&member, hulls)
            {
                let alone = |stop: StopAtContact| {
                    collider::on_level(level, &member, self.wanted, hulls, stop)
                };
                return meeting.on_level(
                    (level, &alone),
                    (shape, memo),
                    self.wanted,
                    &mut |face, manifold| {
                        stop(
                            Part { face, ..contents.part(collider) },
                            contents.part(visitor),
                            manifold,
                        )
                    },
                );
            }
            false
        })
    }
}

/// Where the collider with the index `visitor` meets another, and its shape, unless it is a level.
#[inline(always)]
fn meeting<'a>(
    view: &'a WorldView<'a>,
    collider: u32,
    visitor: u32,
) -> Option<(Meeting<'a>, Member<'a>)> {
    let (own, own_index) =
        (view.contents.entries.get(visitor as usize)?.bounds(), Some(visitor as usize));
    Some((
        Meeting { view, collider: collider as usize, own, own_index },
        view.contents.member(visitor)?,
    ))
}
