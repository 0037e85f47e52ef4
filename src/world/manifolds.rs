//! The manifolds of a world's pairs.
//!
//! Pairs are taken some at a time. Among those, each combination of kinds fills its own lanes, and then all are
//! reported in their order.

use core::ops::ControlFlow;

use super::hulls::VisitFace;
use super::memory::IndexPair;
use super::shape::with_volume;
use super::{AnyShape, Part, WorldPairs};
use crate::batch::Bits;
use crate::bsp::PlacedBsp;
use crate::contact::{Answer, Collides, Kernel, Manifold, Rows};
use crate::fixed::Assured;
use crate::hull::{GROUP, Hull};
use crate::lanes::Lanes;
use crate::shape::{Layout, Shape};
use crate::tree::Layers;

/// The pairs that are taken at a time, and the most of them that go to a kernel together.
const WINDOW: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };
const TOGETHER: usize = if f32::SHORT_CIRCUIT { 1 } else { GROUP };

/// The manifolds of a world's pairs, in the order of those. Nothing runs until you ask for them.
///
/// The lower index is the first shape. But a level is always first, and has a manifold for each of its
/// [contacts](crate::Bsp::contacts). A pair that touches only across the tolerance may have none.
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
    pub(super) margin: f32,
    pub(super) layers: Layers,
}

type Visit<'a> = &'a mut dyn FnMut(Part, Part, &Manifold) -> ControlFlow<()>;

impl<'w> WorldManifolds<'w> {
    /// Keeps the pairs in which both colliders would pair with one that has these layers.
    ///
    /// `Layers::new(!0, !TRIGGER)` spares a solver the colliders that are only in `TRIGGER`.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Calls `visit` with each pair and its manifold until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(Part, Part, &Manifold) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        let _ = self.search(&mut |a, b, manifold| {
            result = visit(a, b, manifold);
            if result.is_break() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        result
    }

    /// Calls `visit` with each pair and its manifold.
    pub fn for_each(&self, mut visit: impl FnMut(Part, Part, &Manifold)) {
        let _ = self.search(&mut |a, b, manifold| {
            visit(a, b, manifold);
            ControlFlow::Continue(())
        });
    }

    #[cfg_attr(not(precompile), inline)]
    fn search(&self, visit: Visit) -> ControlFlow<()> {
        let contents = &self.pairs.0;
        let is_kept = |&index: &u32| {
            contents
                .slots
                .get(index as usize)
                .is_some_and(|it| self.layers.interacts_with(it.layers))
        };
        let mut pairs = self.pairs.indices().filter(|pair| pair.iter().all(is_kept));
        let (mut window, mut results) = ([[0; 2]; WINDOW], [None; WINDOW]);
        loop {
            let len = window.iter_mut().zip(&mut pairs).map(|(slot, pair)| *slot = pair).count();
            let window = window.get(..len).assured();
            self.answer(window, &mut results);
            for (&[a, b], result) in window.iter().zip(&results) {
                let mut report = |[a, b]: IndexPair, face, manifold: &Manifold| {
                    visit(Part { face, ..contents.part(a) }, contents.part(b), manifold)
                };
                let (level, other, pair) = match (self.shapes([a, b]), result) {
                    (Some([AnyShape::Level(level), other]), _) => (level, other, [a, b]),
                    (Some([other, AnyShape::Level(level)]), _) => (level, other, [b, a]),
                    (_, Some(manifold)) => {
                        report([a, b], None, manifold)?;
                        continue;
                    }
                    _ => continue,
                };
                self.on_level(level, other, &mut |face, manifold| {
                    report(pair, Some(face), manifold)
                })?;
            }
            if len < WINDOW {
                return ControlFlow::Continue(());
            }
        }
    }

    #[inline]
    fn shapes(&self, [a, b]: IndexPair) -> Option<[&'w AnyShape<'w>; 2]> {
        let slots = self.pairs.0.slots;
        Some([&slots.get(a as usize)?.shape, &slots.get(b as usize)?.shape])
    }

    #[inline]
    fn on_level(&self, level: &PlacedBsp, shape: &AnyShape, visit: VisitFace) -> ControlFlow<()> {
        with_volume!(AnyShape: shape, volume => level.contacts(volume, self.margin).try_for_each(visit),
            other => match (other, self.pairs.0.state.hull_tests) {
                (AnyShape::Hull(hull), Some(tests)) => (tests.on_level)(hull, level, self.margin, visit),
                _ => ControlFlow::Continue(()),
            },
        )
    }

    /// Stores the manifold of each pair in which there is no level.
    #[inline]
    fn answer(&self, window: &[IndexPair], results: &mut [Option<Manifold>; WINDOW]) -> Option<()> {
        let (mut open, kinds) = (Bits::below(window.len()), |pair: [&AnyShape<'w>; 2]| {
            pair.map(core::mem::discriminant)
        });
        while let Some(first) = open.next() {
            let leader = self.shapes(*window.get(first)?)?;
            let (mut group, mut places, mut len) = ([leader; TOGETHER], [first; TOGETHER], 1);
            for other in open {
                let shapes = self.shapes(*window.get(other)?)?;
                if len < TOGETHER && kinds(shapes) == kinds(leader) {
                    (group[len], places[len], len) = (shapes, other, len + 1);
                    open.0 &= !(1 << other);
                }
            }
            let mut found = [None; TOGETHER];
            self.answer_alike(&group, found.get_mut(..len)?);
            places
                .iter()
                .zip(found)
                .take(len)
                .for_each(|(&place, found)| results[place % WINDOW] = found);
        }
        Some(())
    }

    /// The first pairs of `group`, which all have the same kinds, get a result each.
    #[inline]
    fn answer_alike(
        &self,
        group: &[[&AnyShape; 2]; TOGETHER],
        out: &mut [Option<Manifold>],
    ) -> Option<()> {
        fn kernel<A: Collides<B>, B: Shape>(_: &A, _: &B) -> Kernel<Manifold> {
            Manifold::kernel::<A, B>()
        }
        fn fields<'s>(shape: &'s AnyShape) -> &'s [f32] {
            with_volume!(AnyShape: shape, volume => volume.fields(), _ => &[])
        }
        let ([first, second], state) = (group[0], self.pairs.0.state);
        let kernel = with_volume!(AnyShape: first,
            a => with_volume!(AnyShape: second, b => Some(kernel(a, b)), _ => None),
            _ => None,
        );
        if let Some(kernel) = kernel {
            let (firsts, seconds) = (group.map(|[a, _]| fields(a)), group.map(|[_, b]| fields(b)));
            let rows = [Rows::Scattered(&firsts), Rows::Scattered(&seconds), Rows::NONE];
            kernel.run(&rows, self.margin, state.backend(), out);
        } else if let [AnyShape::Hull(a), AnyShape::Hull(b)] = group[0] {
            let hulls = group.map(|pair| -> [&Hull; 2] {
                if let [AnyShape::Hull(a), AnyShape::Hull(b)] = pair { [a, b] } else { [a, b] }
            });
            (state.hull_tests?.manifolds)(&hulls, self.margin, out);
        } else {
            for ([a, b], slot) in group.iter().zip(out) {
                *slot = (state.hull_tests?.manifold)(&a.convex()?, &b.convex()?, self.margin);
            }
        }
        Some(())
    }
}
