//! Searches of a tree with one shape, ray or camera.

use bytemuck::must_cast_ref;
use widehit::traits::Intersects;
use widehit::{Aabb, Query, Ray};

use super::WhTree;
use crate::kinds::{given, with_kind};
use crate::opaque::open;
use crate::pointers::{input, list, optional, output};
use crate::results::{WH_MAX_NEAREST, WhRayHit, WhSeparation, WhShapeHit};
use crate::shapes::{WhFrustum, WhLayers, WhRay, WhShape, WhVec3};
use crate::status::WhStatus::WH_TOO_MANY;
use crate::status::{WhStatus, status};

#[inline(always)]
fn within<'a, Q: Intersects<Aabb>>(query: Query<'a, Q>, layers: Option<&WhLayers>) -> Query<'a, Q> {
    match layers {
        Some(layers) => query.with_layers(layers.into()),
        None => query,
    }
}

/// Lists the shapes that a volume touches. Here and in the next four calls, `layers` are those of the query, and
/// null finds every shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_overlaps(
    tree: *const WhTree,
    layers: *const WhLayers,
    shape: *const WhShape,
    indices: *mut u32,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, shape, mut out) = unsafe {
            (open(tree)?, optional(layers)?, given(shape)?, list(indices, capacity, count)?)
        };
        let add = |index: usize| out.push(index as u32);
        with_kind!(shape: volume => {
            let query = within(own.tree.query(&shape), layers);
            if own.contents.are_bounds() {
                query.for_each(add);
            } else {
                query.touching(&own.contents.shapes)?.for_each(add);
            }
        });
        out.finish()
    })
}

/// Lists the shapes whose bounds a camera may see.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_cull(
    tree: *const WhTree,
    layers: *const WhLayers,
    frustum: *const WhFrustum,
    indices: *mut u32,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, frustum, mut out) = unsafe {
            (open(tree)?, optional(layers)?, input(frustum)?, list(indices, capacity, count)?)
        };
        within(own.tree.cull(&frustum.into()), layers).for_each(|index| out.push(index as u32));
        out.finish()
    })
}

/// The first shape that a ray touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_cast(
    tree: *const WhTree,
    layers: *const WhLayers,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, ray, hit) =
            unsafe { (open(tree)?, optional(layers)?, input(ray)?, output(hit)?) };
        let query = within(own.tree.query(must_cast_ref::<_, Ray>(ray)), layers);
        hit.write(query.cast(&own.contents.shapes)?)
    })
}

/// The shape that stops a volume as it moves by `motion`. If it starts inside some, that is the deepest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_sweep(
    tree: *const WhTree,
    layers: *const WhLayers,
    mover: *const WhShape,
    motion: WhVec3,
    hit: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, mover, hit) =
            unsafe { (open(tree)?, optional(layers)?, given(mover)?, output(hit)?) };
        hit.write(with_kind!(mover: volume => {
            within(own.tree.query(&mover), layers).sweep(motion, &own.contents.shapes)?
        }))
    })
}

/// The shapes that are nearest to a volume, from near to far, up to `max_distance`. It finds at most `capacity`,
/// which must not exceed `WH_MAX_NEAREST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_nearest(
    tree: *const WhTree,
    layers: *const WhLayers,
    shape: *const WhShape,
    max_distance: f32,
    nearest: *mut WhSeparation,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, shape, out) = unsafe {
            (open(tree)?, optional(layers)?, given(shape)?, list(nearest, capacity, count)?)
        };
        let (shapes, mut room) = (&own.contents.shapes, [None; WH_MAX_NEAREST as usize]);
        let room = room.get_mut(..capacity as usize).ok_or(WH_TOO_MANY)?;
        let found = with_kind!(shape: volume => {
            within(own.tree.query(&shape), layers).nearest_shapes(shapes, max_distance, room)?
        });
        out.finish_with(found.iter().copied())
    })
}
