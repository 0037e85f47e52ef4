use super::hierarchy::Leaves;
use crate::batch::{Shapes, Soa, Storage};
use crate::kernel::Bounded;
use crate::shape::Aabb;

/// What a tree can be built over: a batch of any shape that has an AABB, or [`Shapes`]. This trait
/// is sealed.
pub trait Source: Leaves<Aabb> {}

impl<S: Bounded, C: Storage<S>> Source for Soa<S, C> {}

impl<S: Bounded, C: Storage<S>> Leaves<Aabb> for Soa<S, C> {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn for_each(&self, visit: impl FnMut(usize, Aabb)) {
        self.view().for_each_aabb(visit);
    }
}

impl Source for Shapes<'_> {}

impl Leaves<Aabb> for Shapes<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn for_each(&self, mut visit: impl FnMut(usize, Aabb)) {
        let [_, aabbs, obbs] = self.starts();
        self.spheres.for_each_aabb(&mut visit);
        self.aabbs.for_each_aabb(|index, aabb| visit(aabbs + index, aabb));
        self.obbs.for_each_aabb(|index, aabb| visit(obbs + index, aabb));
    }
}
