//! Calls on one shape or two.

use bytemuck::must_cast;
use widehit::Ray;

use crate::kinds::{WH_TRIANGLE, any_shape, with_kind};
use crate::pointers::{input, output};
use crate::results::{WhManifold, WhRayHit, WhSeparation, WhShapeHit, unnamed};
use crate::shapes::{WhAabb, WhRay, WhShape, WhVec3};
use crate::status::{WhStatus, status};

/// Evaluates `$work` for any two volumes, triangles or hulls, except two triangles.
macro_rules! with_pair {
    ($a:ident, $b:ident => $work:expr) => {
        if $a.kind() == WH_TRIANGLE {
            with_kind!($a: Triangle => with_kind!($b: volume | Hull => $work))
        } else {
            with_kind!($a: volume | Hull => with_kind!($b: volume | Triangle | Hull => $work))
        }
    };
}

/// A box that holds a shape of any kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_bounds(shape: *const WhShape, bounds: *mut WhAabb) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (shape, bounds) = unsafe { (any_shape(shape)?, output(bounds)?) };
        let aabb = with_kind!(shape: volume | Triangle | Hull | Level => shape.aabb());
        bounds.write(must_cast::<_, WhAabb>(aabb))
    })
}

/// Where a ray first touches a volume, a triangle or a hull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_cast(
    shape: *const WhShape,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (shape, ray, hit) = unsafe { (any_shape(shape)?, input(ray)?, output(hit)?) };
        let ray: Ray = must_cast(*ray);
        hit.write(unnamed(with_kind!(shape: volume | Triangle | Hull => ray.cast(&shape))))
    })
}

/// Whether two shapes touch. Here and in the next three calls they are volumes, triangles or hulls, but not two
/// triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_intersects(
    a: *const WhShape,
    b: *const WhShape,
    touches: *mut bool,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, touches) = unsafe { (any_shape(a)?, any_shape(b)?, output(touches)?) };
        touches.write(with_pair!(a, b => a.intersects(&b)))
    })
}

/// The signed distance from `a` to `b`, the normal, and a point on each. It is found unless a shape is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_separation(
    a: *const WhShape,
    b: *const WhShape,
    separation: *mut WhSeparation,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, separation) = unsafe { (any_shape(a)?, any_shape(b)?, output(separation)?) };
        separation.write(unnamed(with_pair!(a, b => a.separation(&b))))
    })
}

/// The patch in which `a` touches `b`, or comes within `margin` of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_manifold(
    a: *const WhShape,
    b: *const WhShape,
    margin: f32,
    manifold: *mut WhManifold,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, manifold) = unsafe { (any_shape(a)?, any_shape(b)?, output(manifold)?) };
        manifold.write(with_pair!(a, b => a.manifold(&b, margin)).as_ref())
    })
}

/// Where `target` stops `mover` as that moves by `motion`. If both move, pass the difference of their motions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_sweep(
    mover: *const WhShape,
    motion: WhVec3,
    target: *const WhShape,
    hit: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (mover, target, hit) = unsafe { (any_shape(mover)?, any_shape(target)?, output(hit)?) };
        hit.write(unnamed(with_pair!(mover, target => mover.sweep_against(motion, &target))))
    })
}
