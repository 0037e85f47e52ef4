//! One volume around another. Each rounds outward, and empty stays empty.

use super::{ENDLESS, outward};
use crate::lanes::Wide3;
use crate::math::tolerance::AXIS_ERROR;
use crate::math::{self, DVec3, Vec3};
use crate::shape::{Aabb, Capsule, Cylinder, Obb, Sphere, Triangle};

macro_rules! conversions {
    ($($(#[$doc:meta])* $from:ty => $to:ty, |$shape:ident| $convert:expr;)*) => {$(
        impl From<$from> for $to {
            $(#[$doc])*
            fn from($shape: $from) -> Self {
                if $shape.aabb().is_empty() { Self::EMPTY } else { $convert }
            }
        }
    )*};
}

conversions! {
    Vec3 => Aabb, |point| point.aabb();
    Triangle => Aabb, |triangle| triangle.aabb();
    Sphere => Aabb, |sphere| sphere.aabb();
    Capsule => Aabb, |capsule| capsule.aabb();
    Cylinder => Aabb, |cylinder| cylinder.aabb();
    Obb => Aabb, |obb| obb.aabb();

    Vec3 => Sphere, |point| Sphere::new(point, 0.0);
    /// The radius is half the diagonal.
    Aabb => Sphere, |aabb| {
        let (center, half) = centered(&aabb);
        Sphere::new(center, outward(DVec3::from(half).length()))
    };
    /// The radius is half the diagonal.
    Obb => Sphere, |obb| {
        let skew = 1.0 + 2.0 * f64::from(AXIS_ERROR);
        Sphere::new(obb.center, outward(DVec3::from(obb.half_extents).length() * skew))
    };

    Vec3 => Obb, |point| Obb { center: point, half_extents: Vec3::ZERO, ..Obb::EMPTY };
    Sphere => Obb, |sphere| Obb {
        center: sphere.center,
        half_extents: Vec3::splat(sphere.radius).min(ENDLESS),
        ..Obb::EMPTY
    };
    Aabb => Obb, |aabb| {
        let (center, half_extents) = centered(&aabb);
        Obb { center, half_extents, ..Obb::EMPTY }
    };
}

/// A centre, and half extents that reach both corners from it, or reach [`ENDLESS`].
fn centered(aabb: &Aabb) -> (Vec3, Vec3) {
    let (min, max) = (aabb.min.to_array(), aabb.max.to_array());
    let center = Vec3::from([0, 1, 2].map(|axis| {
        let (low, high) =
            (min[axis].clamp(-f32::MAX, f32::MAX), max[axis].clamp(-f32::MAX, f32::MAX));
        // On an endless axis, centre as near to zero as possible, so that what is cut off is far from the origin.
        if high - low < ENDLESS.x {
            low * 0.5 + high * 0.5
        } else {
            math::min(math::max(0.0, low), high)
        }
    }));
    let [min, middle, max] = [aabb.min, center, aabb.max].map(Wide3::<f32>::splat);
    (center, Vec3::from(max.add_up(-middle).max(middle.add_up(-min))).min(ENDLESS))
}
