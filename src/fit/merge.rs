//! One volume around two, or around a batch. Empty is the identity.

use super::{boxes, outward};
use crate::Error;
use crate::batch::{Soa, Storage, StorageMut};
use crate::kernel::Bounded;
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
        let (a, b): (Self, Self) = (*self, (*other).into());
        let (small, large) = match (a.is_empty(), b.is_empty()) {
            (true, true) => return Self::EMPTY,
            (true, false) => return b,
            (false, true) => return a,
            _ if a.radius < b.radius => (a, b),
            _ => (b, a),
        };
        let reach = |center: Vec3, ball: &Self| {
            (DVec3::from(ball.center) - center.into()).length() + f64::from(ball.radius)
        };
        if small.center == large.center || outward(reach(large.center, &small)) <= large.radius {
            return large;
        }
        let toward = DVec3::from(small.center) - large.center.into();
        let shift = (reach(large.center, &small) - f64::from(large.radius)) / 2.0 / toward.length();
        let center = (DVec3::from(large.center) + toward * shift).round();
        let merged = Self::new(center, outward(math::max(reach(center, &a), reach(center, &b))));
        if merged.is_empty() { Self::new(Vec3::ZERO, f32::INFINITY) } else { merged }
    }
}

impl Obb {
    /// A tight OBB around this one and another volume or a point.
    ///
    /// If one holds the other, it is that one. Otherwise it is fitted to the corners of both, which
    /// costs far more than any test.
    #[must_use]
    pub fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
        let pair = [*self, (*other).into()];
        boxes::around(&|visit| pair.iter().for_each(visit))
    }
}

/// Marks the volumes that have a `merge` method. This trait is sealed.
pub trait Merge: Shape + Default + Enclose {
    /// A volume around this one and another shape. Each volume's own `merge` says how tight it is.
    #[must_use]
    fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self;
}

pub(crate) trait Enclose: Sized {
    /// One volume around many.
    fn enclose(shapes: impl Iterator<Item = Self> + Clone) -> Self;
}

macro_rules! merges {
    ($([$($generics:tt)*] $shape:ty => |$shapes:ident| $around:expr;)*) => {$(
        impl<$($generics)*> Merge for $shape {
            #[inline]
            fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
                <$shape>::merge(self, other)
            }
        }

        impl<$($generics)*> Enclose for $shape {
            fn enclose($shapes: impl Iterator<Item = Self> + Clone) -> Self {
                $around
            }
        }
    )*};
}

merges! {
    [] Aabb => |aabbs| in_turn(aabbs);
    [const K: usize] Dop<K> => |dops| in_turn(dops);
    [] Obb => |obbs| boxes::around(&|visit| obbs.clone().for_each(|obb| visit(&obb)));
    [] Sphere => |spheres| {
        // Each merge takes in some empty space, and in a bad order that adds up. So try the sphere around the AABB too.
        let boxed = Self::from(in_turn(spheres.clone().map(Aabb::from)));
        let merged = in_turn(spheres);
        if boxed.radius < merged.radius { boxed } else { merged }
    };
}

fn in_turn<S: Merge>(shapes: impl Iterator<Item = S>) -> S {
    shapes.fold(S::default(), |merged, shape| merged.merge(&shape))
}

impl<S: Merge, C: Storage<S>> Soa<S, C> {
    /// One volume around the whole batch.
    ///
    /// A sphere or an OBB is never larger than the one around the batch's [AABB](Self::aabb).
    pub fn merged(&self) -> S {
        S::enclose(self.iter())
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
            out.store(index, &a.merge(&b).wide::<f32>());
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
