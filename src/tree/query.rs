use core::ops::ControlFlow;

use super::Layers;
use super::block::Block;
use super::layout::View;
use super::shapes::Shapes;
use crate::error::{Error, collectors};
use crate::kernel::{Culling, Figure, Intersects, Sieve, Sifts};
use crate::lanes::{Backend, Chunk, Lanes, dispatch, inlined};
use crate::math::Vec3;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Primitive, Ray};

/// The shapes of a tree whose AABBs a query touches. Nothing runs until you ask for them.
///
/// They come in the tree's order, which is the same on every back end.
///
/// ```
/// # use widehit::{Aabb, Sphere, VecBatch, VecTree};
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// # let mut tree = VecTree::new();
/// # tree.rebuild(&balls)?;
/// let near = tree.query(&Aabb::new([-1.0; 3], [5.0; 3]));
/// assert!(near.any() && near.count() == 2);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "this only describes a search"]
pub struct Query<'a, Q> {
    pub(super) view: View<'a, Aabb>,
    pub(super) shape: Q,
    pub(super) layers: Option<Layers>,
    pub(super) backend: Backend,
}

impl<'a, Q> Query<'a, Q> {
    pub(super) fn new(view: View<'a, Aabb>, shape: Q) -> Self {
        Self { view, shape, layers: None, backend: Backend::best() }
    }

    /// The same search for another shape.
    #[inline(always)]
    pub(super) fn with_shape<S>(&self, shape: S) -> Query<'a, S> {
        Query { view: self.view, shape, layers: self.layers, backend: self.backend }
    }

    pub(super) fn check_len(&self, shapes: &Shapes) -> Result<(), Error> {
        Error::check_len(self.view.plan.len, shapes.len())
    }

    /// Searches on `backend`.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Keeps the shapes that would pair with one that has these layers.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }
}

impl<Q: Sifts<Aabb>> Query<'_, Q> {
    collectors!(
        "shapes",
        |index: usize| -> u32 { index as u32 },
        by | this,
        stop | this.offer(true, stop)
    );

    /// Calls `stop` with each index whose AABB the query touches, until it returns true. Unless `is_exact`, a query
    /// with no test in lanes, such as a hull or a level, is tested only by its own bounds.
    #[inline]
    pub(super) fn offer(&self, is_exact: bool, stop: &mut dyn FnMut(usize) -> bool) {
        self.shape.sift(Offer { query: self.with_shape(()), is_exact, stop });
    }
}

struct Offer<'a> {
    query: Query<'a, ()>,
    is_exact: bool,
    stop: &'a mut dyn FnMut(usize) -> bool,
}

impl Sieve<Aabb> for Offer<'_> {
    type Found = ();

    #[inline]
    fn exact<Q: Intersects<Aabb>>(self, shape: &Q) {
        let search = precompiled!(
            search::<Q> as fn(&Query<Q>, &mut dyn FnMut(usize) -> bool), for volumes [Vec3] [Ray] [Culling]
        );
        search(&self.query.with_shape(*shape), self.stop);
    }

    #[cfg_attr(not(precompile), inline)]
    fn rough(self, bounds: &Aabb, touches: &dyn Fn(&Aabb) -> bool) {
        let Query { view, layers, backend, .. } = self.query;
        let is_touched =
            |slot| !self.is_exact || view.lane(0, slot).is_some_and(|(own, _)| touches(&own));
        if !bounds.is_empty() {
            let _ = dispatch!(backend, L => view.all_touching::<0, ()>(
                layers,
                inlined!(|_, block| block.meeting::<L>(bounds)),
                inlined!(|slot| match view.index_of_slot.get(slot) {
                    Some(&index) if is_touched(slot) && (self.stop)(index as usize) => ControlFlow::Break(()),
                    _ => ControlFlow::Continue(()),
                }),
            ));
        }
    }
}

/// Calls `stop` with each index whose AABB the query's shape touches, until it returns true.
#[inline(never)]
fn search<Q: Intersects<Aabb>>(query: &Query<Q>, stop: &mut dyn FnMut(usize) -> bool) {
    let _ = match query.shape.figure() {
        // The commonest query has a loop of its own. No bound in a block is inside out, so
        // comparisons are enough.
        Figure::Primitive(Primitive::Aabb(ref aabb))
            if query.layers.is_none() && !f32::SHORT_CIRCUIT && !aabb.is_empty() =>
        {
            dispatch!(query.backend, L => indices(
                &query.view,
                None,
                inlined!(|block| block.meeting::<L>(aabb)),
                stop,
            ))
        }
        _ => dispatch!(query.backend, L => {
            let shape = query.shape.wide::<L>();
            indices(
                &query.view,
                query.layers,
                inlined!(|block| Block::<Aabb>::test::<L>(block, inlined!(|bounds| Q::overlap(&shape, bounds)))),
                stop,
            )
        }),
    };
}

#[inline(always)]
fn indices(
    view: &View<Aabb>,
    layers: Option<Layers>,
    test: impl Fn(&[Chunk; 6]) -> u8,
    stop: &mut dyn FnMut(usize) -> bool,
) -> ControlFlow<()> {
    view.all_touching::<0, ()>(
        layers,
        inlined!(|_, block| test(block)),
        inlined!(|slot| match view.index_of_slot.get(slot) {
            Some(&index) if stop(index as usize) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }),
    )
}

debug_summary!([Q: core::fmt::Debug] Query<'_, Q>, |it| shape: it.shape);
