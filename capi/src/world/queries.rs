//! Searches of a world.

use bytemuck::{must_cast_ref, must_cast_slice_mut};
use widehit::WorldView;

use super::WhWorld;
use crate::kinds::{any_shape, with_kind};
use crate::opaque::open;
use crate::pointers::{buffer, input, list, optional, output};
use crate::results::{WH_MAX_NEAREST, WhHandle, WhPart, WhRayHit, WhSeparation, WhShapeHit};
use crate::shapes::{WhFrustum, WhLayers, WhRay, WhShape, WhVec3};
use crate::status::{Outcome, WhStatus, status};

/// What a search of a world leaves out. All zeros, like a null pointer, leave out nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhFilter {
    /// If this is not null, it finds only the colliders that would pair with one which has these layers.
    layers: *const WhLayers,
    /// One collider to leave out: the one that asks, say.
    skipped: WhHandle,
    /// It leaves out the triangles whose tag shares a bit with this.
    ignored_tags: u32,
}

#[inline]
pub(crate) unsafe fn view<'a>(
    world: *const WhWorld,
    filter: *const WhFilter,
) -> Outcome<WorldView<'a>> {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe {
        let view = open(world)?.world.view();
        let Some(filter) = optional(filter)? else { return Ok(view) };
        let view = view.try_skipping(filter.skipped.into())?.ignoring(filter.ignored_tags);
        Ok(optional(filter.layers)?.map_or(view, |layers| view.with_layers(layers.into())))
    }
}

/// The first collider that a ray touches. Searches need no update, since they see every change at once. In each of
/// them `filter` may be null, and ties go to the lowest handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_cast(
    world: *const WhWorld,
    filter: *const WhFilter,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, ray, hit) = unsafe { (view(world, filter)?, input(ray)?, output(hit)?) };
        hit.write(view.cast(must_cast_ref(ray)))
    })
}

/// The collider that stops a volume or a hull as it moves by `motion`. If it starts inside some, that is the deepest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_sweep(
    world: *const WhWorld,
    filter: *const WhFilter,
    mover: *const WhShape,
    motion: WhVec3,
    hit: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, mover, hit) = unsafe { (view(world, filter)?, any_shape(mover)?, output(hit)?) };
        hit.write(with_kind!(mover: volume | Hull => view.sweep(&mover, motion)))
    })
}

/// Lists the colliders that a volume or a hull touches, in order. A level comes once, with one of its triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_overlaps(
    world: *const WhWorld,
    filter: *const WhFilter,
    shape: *const WhShape,
    parts: *mut WhPart,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, shape, out, count) = unsafe {
            let out = buffer(parts, capacity as usize)?;
            (view(world, filter)?, any_shape(shape)?, out, output(count)?)
        };
        count.write_len(with_kind!(shape: volume | Hull => view.overlapping(&shape, out)))
    })
}

/// The colliders that are nearest to a volume or a hull, from near to far, up to `max_distance`. It finds at most
/// `capacity`, which must not exceed `WH_MAX_NEAREST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_nearest(
    world: *const WhWorld,
    filter: *const WhFilter,
    shape: *const WhShape,
    max_distance: f32,
    nearest: *mut WhSeparation,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, shape, out) =
            unsafe { (view(world, filter)?, any_shape(shape)?, list(nearest, capacity, count)?) };
        let mut room = [None; WH_MAX_NEAREST as usize];
        let room = room.get_mut(..capacity as usize).ok_or(WhStatus::WH_TOO_MANY)?;
        let found = with_kind!(shape: volume | Hull => view.nearest(&shape, max_distance, room));
        out.finish_with(found.iter().copied())
    })
}

/// Lists the colliders whose bounds a camera may see, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_cull(
    world: *const WhWorld,
    filter: *const WhFilter,
    frustum: *const WhFrustum,
    colliders: *mut WhHandle,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, frustum, out, count) = unsafe {
            let out = buffer(colliders, capacity as usize)?;
            (view(world, filter)?, input(frustum)?, out, output(count)?)
        };
        count.write_len(view.cull(&frustum.into(), must_cast_slice_mut(out)))
    })
}
