use core::any::Any;
use core::fmt;
use core::ops::ControlFlow;

use super::Layers;
use super::block::Block;
use super::layout::View;
use super::shapes::Shapes;
use crate::error::{Error, collectors};
use crate::kernel::{Culling, Intersects};
use crate::lanes::{Backend, Chunk, Lanes, dispatch};
use crate::math::Vec3;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Obb, Ray, Sphere};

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

impl<'a, Q: Intersects<Aabb>> Query<'a, Q> {
    pub(super) fn new(view: View<'a, Aabb>, shape: Q) -> Self {
        Self { view, shape, layers: None, backend: Backend::best() }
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

    /// Calls `visit` with each index until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let search = precompiled!(
            search::<Q> as fn(&Query<Q>, &mut dyn FnMut(usize) -> bool),
            for [Aabb] [Sphere] [Obb] [Capsule] [Vec3] [Ray] [Culling]
        );
        let mut result = ControlFlow::Continue(());
        search(self, &mut |index| {
            result = visit(index);
            result.is_break()
        });
        result
    }

    collectors!("shapes", |index: usize| -> u32 { index as u32 });

    /// Whether there is any shape.
    pub fn any(&self) -> bool {
        self.try_for_each(|_| ControlFlow::Break(())).is_break()
    }
}

/// Offers `stop` each index until it takes one.
#[inline(never)]
fn search<Q: Intersects<Aabb>>(query: &Query<Q>, stop: &mut dyn FnMut(usize) -> bool) {
    let _ = match (&query.shape as &dyn Any).downcast_ref::<Aabb>() {
        // The commonest query has a loop of its own. No bound in a block is inside out, so
        // comparisons are enough.
        Some(aabb) if query.layers.is_none() && !f32::SHORT_CIRCUIT && !aabb.is_empty() => {
            dispatch!(query.backend, L => indices(
                &query.view,
                None,
                #[inline(always)]
                |block| block.meeting::<L>(aabb),
                stop,
            ))
        }
        _ => dispatch!(query.backend, L => {
            let shape = query.shape.wide::<L>();
            indices(
                &query.view,
                query.layers,
                #[inline(always)]
                |block| Block::<Aabb>::test::<L>(block, #[inline(always)] |bounds| Q::overlap(&shape, bounds)),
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
        #[inline(always)]
        |_, block| test(block),
        #[inline(always)]
        |slot| match view.index_of_slot.get(slot) {
            Some(&index) if stop(index as usize) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        },
    )
}

impl<Q: fmt::Debug> fmt::Debug for Query<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("shape", &self.shape).finish_non_exhaustive()
    }
}
