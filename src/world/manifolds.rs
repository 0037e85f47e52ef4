//! The manifolds of a world's pairs.
//!
//! Pairs are taken some at a time. Among those, each combination of kinds fills its own lanes, and then all are
//! reported in their order.

use core::ops::ControlFlow;

use super::shape::Held;
use super::{Part, WorldPairs, collider};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::fixed::Assured;
use crate::lanes::Lanes;
use crate::narrow::{BUCKET, FindManifold, ask_many};
use crate::tree::Layers;

/// The pairs that are taken at a time, and the most of them that go to a kernel together.
const WINDOW: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };
const TOGETHER: usize = if f32::SHORT_CIRCUIT { 1 } else { BUCKET };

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

impl WorldManifolds<'_> {
    /// Keeps the pairs in which both colliders would pair with one that has these layers.
    ///
    /// `Layers::new(!0, !TRIGGER)` spares a solver the colliders that are only in `TRIGGER`.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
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
        let (contents, hulls) = (&self.pairs.0, self.pairs.0.state.hull_tests);
        let slot = |index: u32| contents.slots.get(index as usize);
        let is_kept =
            |&index: &u32| slot(index).is_some_and(|it| self.layers.interacts_with(it.layers));
        let mut pairs = self.pairs.indices().filter(|pair| pair.iter().all(is_kept));
        let (mut window, mut results) = ([[0; 2]; WINDOW], [None; WINDOW]);
        loop {
            let len = window.iter_mut().zip(&mut pairs).map(|(slot, pair)| *slot = pair).count();
            let window = window.get(..len).assured();
            ask_many::<_, TOGETHER>(
                FindManifold(self.margin),
                [contents; 2],
                window,
                contents.state.backend(),
                &mut results,
            );
            let is_enough = window.iter().zip(&results).any(|(&[a, b], result)| {
                let mut report = |[a, b]: [u32; 2], face, manifold: &Manifold| {
                    stop(Part { face, ..contents.part(a) }, contents.part(b), manifold)
                };
                let (level, other, pair) = match [a, b]
                    .map(|index| Some(slot(index)?.shape.held(hulls)))
                {
                    [Some(Held::Level(level)), Some(Held::Convex(other))] => (level, other, [a, b]),
                    [Some(Held::Convex(other)), Some(Held::Level(level))] => (level, other, [b, a]),
                    _ => {
                        return result
                            .as_ref()
                            .is_some_and(|manifold| report([a, b], None, manifold));
                    }
                };
                collider::on_level(level, &other, self.margin, hulls, &mut |face, manifold| {
                    report(pair, Some(face), manifold)
                })
            });
            if is_enough || len < WINDOW {
                return is_enough;
            }
        }
    }
}
