use core::fmt;
use core::ops::ControlFlow;

use super::Layers;
use super::block::Block;
use super::layout::View;
use crate::error::{Collector, Error};
use crate::kernel::Intersects;
use crate::lanes::{Backend, Lanes, dispatch};
use crate::shape::Aabb;

/// The shapes of a tree whose AABBs a query touches. Nothing runs until you ask for them.
///
/// They come in the tree's order, which is the same on every back end.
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

    /// Searches on `backend`.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Keeps the shapes that would pair with one that has these layers.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Calls `visit` with each index until it breaks.
    pub fn try_for_each<T>(&self, visit: impl FnMut(usize) -> ControlFlow<T>) -> ControlFlow<T> {
        dispatch!(self.backend, L => self.run::<L, T>(visit))
    }

    #[inline(always)]
    fn run<L: Lanes, T>(&self, mut visit: impl FnMut(usize) -> ControlFlow<T>) -> ControlFlow<T> {
        let shape = self.shape.wide::<L>();
        self.view.descend(
            0,
            0,
            self.layers,
            #[inline(always)]
            |block| {
                Block::<Aabb>::test::<L>(
                    block,
                    #[inline(always)]
                    |_, bounds| Q::overlap(&shape, bounds),
                )
            },
            |slot| match self.view.index_of_slot.get(slot) {
                Some(&index) => visit(index as usize),
                None => ControlFlow::Continue(()),
            },
        )
    }

    /// Calls `visit` with each index.
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        let _ = self.try_for_each::<()>(|index| {
            visit(index);
            ControlFlow::Continue(())
        });
    }

    /// Writes the indices to the front of `buffer`, and returns that part.
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    pub fn fill<'b>(&self, buffer: &'b mut [u32]) -> Result<&'b mut [u32], Error> {
        let mut found = Collector::new(buffer);
        self.for_each(|index| found.push(index as u32));
        found.finish()
    }

    /// The number of shapes.
    pub fn count(&self) -> usize {
        let mut count = 0;
        self.for_each(|_| count += 1);
        count
    }

    /// Whether there is any shape.
    pub fn any(&self) -> bool {
        self.try_for_each(|_| ControlFlow::Break(())).is_break()
    }
}

impl<Q: fmt::Debug> fmt::Debug for Query<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("shape", &self.shape).finish_non_exhaustive()
    }
}
