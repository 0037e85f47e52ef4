//! One volume around two, or around a batch. Empty is the identity.

use super::{ENDLESS, outward};
use crate::Error;
use crate::batch::{Soa, Storage, StorageMut};
use crate::kernel::Bounded;
use crate::math::tolerance::ROUNDING;
use crate::math::{self, DVec3, Vec3};
use crate::shape::{Aabb, Dop, Obb, Shape, Sphere};

impl Aabb {
    /// The smallest AABB around this one and another shape.
    #[inline]
    #[must_use]
    pub fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
        let (a, b) = (self.aabb(), (*other).into().aabb());
        Self::new(a.min.min(b.min), a.max.max(b.max))
    }
}

impl Sphere {
    /// The smallest sphere around this one and another sphere or a point, rounded outward.
    ///
    /// A box counts as the sphere around it.
    #[must_use]
    pub fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
        merge_unless_empty([*self, (*other).into()], Self::is_empty, |[a, b]| {
            let reach = |center: Vec3, ball: &Self| {
                (DVec3::from(ball.center) - center.into()).length() + f64::from(ball.radius)
            };
            let (small, large) = if a.radius < b.radius { (a, b) } else { (b, a) };
            let radius = f64::from(large.radius);
            if small.center == large.center || outward(reach(large.center, &small)) <= large.radius
            {
                return large;
            }
            let toward = DVec3::from(small.center) - large.center.into();
            let shift = (reach(large.center, &small) - radius) / 2.0 / toward.length();
            let center = (DVec3::from(large.center) + toward * shift).round();
            let merged =
                Self::new(center, outward(math::max(reach(center, &a), reach(center, &b))));
            if merged.is_empty() { Self::new(Vec3::ZERO, f32::INFINITY) } else { merged }
        })
    }
}

impl Obb {
    /// A tight OBB around this one and another volume or a point.
    ///
    /// It fits a box to the corners of both, which costs far more than any test.
    #[must_use]
    pub fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
        merge_unless_empty([*self, (*other).into()], Self::is_empty, |boxes| {
            // Grown so that the rounded corners still enclose the exact ones.
            let corners = boxes.map(|obb| {
                let slack = (obb.center.max_abs() + obb.half_extents.max_abs()) * ROUNDING;
                Self { half_extents: obb.half_extents + Vec3::splat(slack), ..obb }.corners()
            });
            let fit = Self::from_points(corners.as_flattened()).ok();
            fit.filter(|fit| fit.half_extents.max_abs() < ENDLESS.x)
                .unwrap_or(Self { half_extents: ENDLESS, ..Self::EMPTY })
        })
    }
}

fn merge_unless_empty<S: Default + Copy>(
    pair: [S; 2],
    is_empty: fn(&S) -> bool,
    merge: impl Fn([S; 2]) -> S,
) -> S {
    match pair.each_ref().map(is_empty) {
        [true, true] => S::default(),
        [true, false] => pair[1],
        [false, true] => pair[0],
        [false, false] => merge(pair),
    }
}

/// Marks the volumes that have a `merge` method. This trait is sealed.
pub trait Merge: Shape + Default + Join {}

pub(crate) trait Join {
    fn join(&self, other: &Self) -> Self;
}

macro_rules! merges {
    ($([$($generics:tt)*] $shape:ty),*) => {$(
        impl<$($generics)*> Merge for $shape {}

        impl<$($generics)*> Join for $shape {
            #[inline]
            fn join(&self, other: &Self) -> Self {
                self.merge(other)
            }
        }
    )*};
}

merges!([] Sphere, [] Aabb, [] Obb, [const K: usize] Dop<K>);

impl<S: Merge, C: Storage<S>> Soa<S, C> {
    /// One volume around the whole batch: each shape merged in turn.
    pub fn merged(&self) -> S {
        self.iter().fold(S::default(), |merged, shape| merged.join(&shape))
    }

    /// Replaces the contents of `out` with shape `i` merged with shape `i` of `other`, such as where
    /// each mover was and where it is now.
    ///
    /// # Errors
    /// If the lengths differ, or `out` cannot hold the result.
    pub fn merge_into<T: Shape + Into<S>>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        out: &mut Soa<S, impl StorageMut<S>>,
    ) -> Result<(), Error> {
        Error::check_len(self.len(), other.len())?;
        let mut out = out.writer(self.len())?;
        for (index, (a, b)) in self.iter().zip(other).enumerate() {
            out.store(index, &a.join(&b.into()).wide::<f32>());
        }
        Ok(())
    }
}

impl<S: Bounded, C: Storage<S>> Soa<S, C> {
    /// The AABB around the whole batch.
    pub fn aabb(&self) -> Aabb {
        let mut all = Aabb::EMPTY;
        self.view()
            .for_each_aabb(|_, one| all = Aabb::new(one.min.min(all.min), one.max.max(all.max)));
        all
    }
}
