//! Searches of a world.

use bytemuck::{must_cast_ref, must_cast_slice};
use widehit::{Part, WorldView, for_c};

use super::WhWorld;
use crate::kinds::{given, with_kind};
use crate::opaque::open;
use crate::pointers::{cleared, input, inputs, list, optional, output, outputs};
use crate::results::*;
use crate::shapes::{WhFrustum, WhLayers, WhRay, WhShape, WhSwing, WhVec3};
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
    /// A group to leave out, or zero.
    skipped_group: u32,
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
        let view = view.try_skipping_group(filter.skipped_group)?;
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

/// Lists every hit of a ray, from near to far. A volume or a hull comes once, where the ray enters it. A level comes
/// once for each triangle, and a compound for each part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_cast_all(
    world: *const WhWorld,
    filter: *const WhFilter,
    ray: *const WhRay,
    hits: *mut WhRayHit,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, ray, mut out) =
            unsafe { (view(world, filter)?, input(ray)?, list(hits, capacity, count)?) };
        for_c::each_world_hit(&view, must_cast_ref(ray), |part, hit| out.push(Some((part, hit))));
        sort_hits(out.items());
        out.finish()
    })
}

/// Whether no collider touches each of `count` rays. It is faster than casts. The ray from `p` to `q` is
/// `{p, q - p, 1}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_lines_of_sight(
    world: *const WhWorld,
    filter: *const WhFilter,
    rays: *const WhRay,
    count: u32,
    are_clear: *mut bool,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (view, rays, out) =
            unsafe { (view(world, filter)?, inputs(rays, len)?, outputs(are_clear, len)?) };
        Ok(view.lines_of_sight(must_cast_slice(rays), cleared(out, len)?).map(drop)?)
    })
}

/// The collider that stops a solid as it moves by `motion`. If it starts inside some, that is the deepest.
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
        let (view, mover, hit) = unsafe { (view(world, filter)?, given(mover)?, output(hit)?) };
        hit.write(with_kind!(mover: solid => view.sweep(&mover, motion)))
    })
}

/// The collider that stops a solid as it makes a `swing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_swing(
    world: *const WhWorld,
    filter: *const WhFilter,
    mover: *const WhShape,
    swing: *const WhSwing,
    hit: *mut WhSwingHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, mover, swing, hit) =
            unsafe { (view(world, filter)?, given(mover)?, input(swing)?, output(hit)?) };
        hit.write(with_kind!(mover: solid => view.swing(&mover, must_cast_ref(swing))))
    })
}

/// Lists the contacts of a solid with all that is within `margin` of it, in order. The collider is `a`, so normals lead
/// away from it. `merged` is as for `wh_contacts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_shape_contacts(
    world: *const WhWorld,
    filter: *const WhFilter,
    shape: *const WhShape,
    margin: f32,
    merged: bool,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, shape, mut out) =
            unsafe { (view(world, filter)?, given(shape)?, list(contacts, capacity, count)?) };
        let add = |part: Part, manifold: &_| {
            let own: WhPart = part.query_part.map(WhPart::from).unwrap_or_default();
            out.push(WhContact::new(part, own, manifold));
        };
        with_kind!(shape: solid => merged_if!(merged, view.contacts(&shape, margin)).for_each(add));
        out.finish()
    })
}

/// Lists the colliders that a solid touches, in order. A level or a compound comes once, with one of its triangles or
/// parts.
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
        let (view, shape, mut out) =
            unsafe { (view(world, filter)?, given(shape)?, list(parts, capacity, count)?) };
        with_kind!(shape: solid => for_c::each_overlap(&view, &shape, |part| out.push(part)));
        for_c::sort_by_key(out.items(), |part| part.collider.index.into());
        out.finish()
    })
}

/// The colliders that are nearest to a solid, from near to far, up to `max_distance`. It finds at most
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
            unsafe { (view(world, filter)?, given(shape)?, list(nearest, capacity, count)?) };
        let mut room = [None; WH_MAX_NEAREST as usize];
        let room = room.get_mut(..capacity as usize).ok_or(WhStatus::WH_TOO_MANY)?;
        let found = with_kind!(shape: solid => view.nearest(&shape, max_distance, room));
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
        let (view, frustum, mut out) =
            unsafe { (view(world, filter)?, input(frustum)?, list(colliders, capacity, count)?) };
        for_c::each_seen(&view, &frustum.into(), |collider| out.push(collider));
        for_c::sort_by_key(out.items(), |collider| collider.index.into());
        out.finish()
    })
}
