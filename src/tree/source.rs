use super::hierarchy::{FitJob, LeafSizes, Leaves, fit};
use super::shapes::{Batched, Shapes};
use crate::batch::{Batch, Soa, Storage};
use crate::kernel::Bounded;
use crate::math::Vec3;
use crate::narrow::Piece;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Kind, Layout, Triangle, with_kind};

/// What a tree can be built over: [`Shapes`], or a batch, slice, array or `Vec` of any shape that has
/// an AABB. This trait is sealed.
///
/// ```
/// use widehit::{Aabb, VecTree};
///
/// let boxes: &[Aabb] = &[Aabb::new([0.0; 3], [2.0; 3]), Aabb::new([1.0; 3], [3.0; 3])];
/// let mut tree = VecTree::new();
/// tree.rebuild(boxes)?;
/// assert_eq!(tree.pairs().count(), 1);
/// # Ok::<(), widehit::Error>(())
/// ```
pub trait Source: Leaves<Aabb> {}

impl<S: Bounded, C: Storage<S>> Source for Soa<S, C> {}

impl<S: Bounded, C: Storage<S>> Leaves<Aabb> for Soa<S, C> {
    fn count(&self) -> usize {
        self.len()
    }

    fn aabb_at(&self, index: usize) -> Option<Aabb> {
        Some(self.get(index)?.aabb())
    }

    #[inline]
    fn for_each(&self, visit: impl FnMut(usize, Aabb)) {
        self.view().for_each_aabb(visit);
    }

    #[inline]
    fn fit(&self, job: FitJob) -> LeafSizes {
        fn fit_batch<S: Bounded>(batch: &Batch<S>, job: FitJob) -> LeafSizes {
            fit(batch, job)
        }
        let fit = precompiled!(
            fit_batch::<S> as fn(&Batch<S>, FitJob) -> LeafSizes,
            for volumes [Triangle] [Vec3]
        );
        fit(&self.view(), job)
    }
}

impl Source for Shapes<'_> {}

impl Leaves<Aabb> for Shapes<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn aabb_at(&self, index: usize) -> Option<Aabb> {
        Some(grown(self.member(index as u32)?.own_bounds(), self.margin))
    }

    #[inline]
    fn for_each(&self, mut visit: impl FnMut(usize, Aabb)) {
        let starts = self.starts();
        for (kind, start) in Kind::ALL.into_iter().zip(starts).take(Kind::Cylinder as usize) {
            with_kind!(Kinds::COMMON, kind, V => V::batch(self).for_each_aabb(|row, aabb| {
                visit(start + row, grown(aabb, self.margin));
            }));
        }
        if let Some(tests) = self.tables().cylinders {
            for (index, cylinder) in (starts[Kind::Cylinder as usize]..).zip(&self.cylinders) {
                visit(index, grown((tests.aabb)(&cylinder), self.margin));
            }
        }
        if let Some(tests) = self.tables().hulls {
            for (index, hull) in (starts[Kind::COUNT]..).zip(self.hulls) {
                visit(index, grown((tests.aabb)(hull), self.margin));
            }
        }
    }

    fn fit(&self, job: FitJob) -> LeafSizes {
        fit(self, job)
    }
}

#[inline(always)]
fn grown(aabb: Aabb, margin: f32) -> Aabb {
    if margin > 0.0 { Aabb::from_wide(aabb.wide().padded(margin)) } else { aabb }
}

fn fit_slice<S: Bounded>(shapes: &[S], job: FitJob) -> LeafSizes {
    fit(shapes, job)
}

macro_rules! slices {
    ($([$($generics:tt)*] $slice:ty),*) => {$(
        impl<S: Bounded, $($generics)*> Source for $slice {}

        impl<S: Bounded, $($generics)*> Leaves<Aabb> for $slice {
            fn count(&self) -> usize {
                self.len()
            }

            fn aabb_at(&self, index: usize) -> Option<Aabb> {
                self.get(index).map(S::aabb)
            }

            #[inline]
            fn for_each(&self, mut visit: impl FnMut(usize, Aabb)) {
                self.iter().enumerate().for_each(|(index, shape)| visit(index, shape.aabb()));
            }

            #[inline]
            fn fit(&self, job: FitJob) -> LeafSizes {
                precompiled!(fit_slice::<S> as fn(&[S], FitJob) -> LeafSizes, for volumes [Triangle] [Vec3])(self, job)
            }
        }
    )*};
}

slices!([] [S], [] &[S], [const N: usize] [S; N]);
#[cfg(feature = "alloc")]
slices!([] alloc::vec::Vec<S>);
