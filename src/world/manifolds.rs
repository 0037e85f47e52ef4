//! The manifolds of a world's pairs.
//!
//! Pairs are taken some at a time. Among those, each combination of kinds fills its own lanes, and then all are
//! reported in their order.

use core::ops::ControlFlow;

use super::fellows::{WorldFellows, may_have_seams};
use super::handle::Spot;
use super::many::{Asked, ask_each};
use super::memory::IndexPair;
use super::partners::Link;
use super::{AnyShape, Part, WorldPairs, WorldView, collider};
use crate::bsp::{StopAtContact, Wanted};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::fixed::{Assured, broken, even_parts};
use crate::joined::{Among, Memo, Mended};
use crate::lanes::{Lanes, inlined};
use crate::math;
use crate::narrow::Held;
use crate::shape::Aabb;
use crate::tree::Layers;

/// The number of pairs whose manifolds are computed together.
const WINDOW: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };

/// A pair that touches or is near, and the margin of its manifolds.
#[derive(Clone, Copy)]
struct Linked {
    pair: IndexPair,
    link: Link,
    margin: f32,
}

/// The manifolds of a world's pairs, in the order of those. Nothing runs until you ask for them.
///
/// The lower index is the first shape. But a level is always first, and has a manifold for each of its
/// [contacts](crate::Bsp::contacts). A compound has one for each part. Colliders with equal layers make one surface
/// where they lie flush, so no normal comes from a seam between them. A pair may have no manifold if it touches only
/// there, or only across the tolerance.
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
    /// The start and end of the range of colliders to search. A pair is included if its lower index is in the range.
    pub(super) firsts: [usize; 2],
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

    /// Splits the search into `count` independent parts for a job system; at least one.
    ///
    /// The parts in order give exactly the manifolds of the whole, in the same order. Some parts may take longer than
    /// others, so make several for each thread.
    pub fn split(self, count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        let [start, end] = self.firsts;
        even_parts(start..end, count)
            .map(move |part| Self { firsts: [part.start, part.end], ..self })
    }

    collectors!(
        "pairs and their manifolds",
        |a: Part, b: Part, manifold: &Manifold| -> Option<(Part, Part, Manifold)> {
            Some((a, b, *manifold))
        },
        by | this,
        stop | this.search(stop)
    );

    /// Calls `stop` with each pair's manifolds in order, until it returns true. Returns whether it did.
    #[cfg_attr(not(precompile), inline)]
    fn search(&self, stop: &mut dyn FnMut(Part, Part, &Manifold) -> bool) -> bool {
        let (contents, view) = (&self.pairs.0, WorldView::new(self.pairs.0));
        let [start, end] = self.firsts;
        let mut links = self.pairs.links(start..end);
        let mut window = [Linked { pair: [0; 2], link: Link::Apart, margin: 0.0 }; WINDOW];
        let mut asked = [Asked::NONE; WINDOW];
        let mut results = [None; WINDOW];
        let mut rows = [0; WINDOW];
        // If a window holds one pair, the memo must outlast it. A longer window makes its own memo below, where that
        // does not add to the kernels' stack.
        let mut lasting: [Memo; (WINDOW == 1) as usize] = Default::default();
        loop {
            let mut len = 0;
            let is_full = links.any(|(pair @ [a, b], link)| {
                let (Some(a), Some(b)) =
                    (contents.slots.get(a as usize), contents.slots.get(b as usize))
                else {
                    return broken();
                };
                let least = if link == Link::Touching { self.wanted.margin } else { 0.0 };
                let margin = math::max(a.margin + b.margin, least);
                window[len % WINDOW] = Linked { pair, link, margin };
                asked[len % WINDOW] = Asked::new(
                    [contents.externals.shape_of(a), contents.externals.shape_of(b)],
                    margin,
                );
                len += usize::from(
                    self.layers.interacts_with(a.layers) && self.layers.interacts_with(b.layers),
                );
                len == WINDOW
            });
            let asked = asked.get(..len).assured();
            let tables = view.tables().pairs();
            ask_each(asked, tables, contents.state.backend(), (&mut results, &mut rows));
            // Report the results out of line, so that the stack for that does not add to the kernels'.
            let is_enough = f32::outlined(|| {
                let mut own = None;
                let memo = lasting.first_mut().unwrap_or_else(|| own.insert(Memo::default()));
                asked.iter().zip(&window).zip(&rows).any(|((asked, linked), &row)| {
                    if asked.is_concave() {
                        return self.of_concave((&view, memo), (linked, asked.shapes), stop);
                    }
                    let Some(own) = &results[usize::from(row) % WINDOW] else { return false };
                    let [a, b] = linked.pair;
                    linked
                        .mend((&view, memo), own)
                        .offer(own, |it| stop(contents.part(a), contents.part(b), it))
                })
            });
            if is_enough || !is_full {
                return is_enough;
            }
        }
    }

    /// Calls `stop` with each contact of a pair that has a level or a compound. Returns whether `stop` ended the
    /// search.
    #[cfg_attr(not(precompile), inline)]
    fn of_concave(
        &self,
        (view, memo): (&WorldView, &mut Memo),
        (&Linked { mut pair, margin, .. }, mut shapes): (&Linked, [&AnyShape; 2]),
        stop: &mut dyn FnMut(Part, Part, &Manifold) -> bool,
    ) -> bool {
        if let AnyShape::Level(_) = shapes[1] {
            (pair, shapes) = ([pair[1], pair[0]], [shapes[1], shapes[0]]);
        }
        let ([a, b], tables, wanted) = (pair, view.tables(), Wanted { margin, ..self.wanted });
        let (fellows, parts) =
            (WorldFellows::new(view, a, b), [view.contents.part(a), view.contents.part(b)]);
        match [shapes[0].held(tables), shapes[1].held(tables)] {
            [Held::Level(level), Held::Convex(member)] => collider::visitor(&member, tables)
                .is_some_and(|shape| {
                    let alone = |stop: StopAtContact| {
                        collider::on_level(level, &member, wanted, tables, stop)
                    };
                    let stop = &mut |face, manifold: &Manifold| {
                        stop(Part { face, ..parts[0] }, parts[1], manifold)
                    };
                    fellows.meeting(bounds(view, b)).on_level(
                        (level, &alone),
                        (shape, memo),
                        wanted,
                        stop,
                    )
                }),
            [first, second] => view.compound_tests().is_some_and(|tests| {
                let others = WorldFellows::new(view, b, a);
                (tests.each_contact)(
                    [fellows.side(first), others.side(second)],
                    wanted,
                    memo,
                    &mut |[i, j], manifold| {
                        stop(
                            parts[0].at(Spot::of(first, i)),
                            parts[1].at(Spot::of(second, j)),
                            manifold,
                        )
                    },
                )
            }),
        }
    }
}

impl Linked {
    /// Corrects `own`, the manifold of this convex pair alone, if its contact lies at a seam. Either collider may be
    /// part of a surface that the other meets.
    #[inline(always)]
    fn mend(&self, (view, memo): (&WorldView, &mut Memo), own: &Manifold) -> Mended {
        let [a, b] = self.pair;
        let among = inlined!(|visitor: u32| {
            let Some(slot) = view.contents.slots.get(visitor as usize) else {
                return Among::All;
            };
            // A volume at least as thick as the contact is deep contains the contact points, so whatever lies against
            // those is among its partners. If the pair is only near, the visitor's own margin must reach well beyond
            // the points for that to hold.
            let holds_points = match self.link {
                Link::Touching => {
                    view.contents.externals.shape_of(slot).thickness() >= -own.distance()
                }
                Link::Near | Link::Apart => own.distance() < slot.margin * 0.75,
            };
            if holds_points { Among::Partners } else { Among::All }
        });
        let [around_a, around_b] = may_have_seams(view, (self.pair, self.link), self.margin);
        let doubt =
            |has_third: bool, among: Among| (has_third || among == Among::All).then_some(among);
        match [doubt(around_b, among(b)), doubt(around_a, among(a))] {
            [None, None] => Mended::Unchanged,
            doubts => self.mend_in_doubt((view, memo), own, doubts),
        }
    }

    /// The slow path of `mend`. For each collider of the pair, `doubts` tells where to look for others that continue
    /// its surface, or is `None` if none can.
    #[inline(never)]
    fn mend_in_doubt(
        &self,
        (view, memo): (&WorldView, &mut Memo),
        own: &Manifold,
        doubts: [Option<Among>; 2],
    ) -> Mended {
        let [a, b] = self.pair;
        for ([collider, visitor], among) in [[a, b], [b, a]].into_iter().zip(doubts) {
            let Some(among) = among else { continue };
            let Some(member) = view.contents.member(visitor) else { continue };
            let Some(shape) = collider::visitor(&member, view.tables()) else { continue };
            let (fellows, own) = (
                WorldFellows::new(view, collider, visitor),
                if collider == a { *own } else { own.swapped() },
            );
            match fellows.meeting(bounds(view, visitor)).mend(
                (shape, memo),
                &own,
                self.margin,
                among,
            ) {
                Mended::Unchanged => {}
                mended if collider == a => return mended,
                mended => return mended.swapped(),
            }
        }
        Mended::Unchanged
    }
}

#[inline(always)]
fn bounds(view: &WorldView, collider: u32) -> Aabb {
    view.contents.entries.get(collider as usize).map(|entry| entry.bounds()).assured()
}
