//! Searches of a level, in its own frame.

use bytemuck::{must_cast_ref, must_cast_slice};
use widehit::for_c;

use super::{WhLevel, bsp};
use crate::kinds::{given, with_kind};
use crate::pointers::{cleared, input, inputs, list, output, outputs};
use crate::results::*;
use crate::shapes::{WhRay, WhShape, WhSwing, WhVec3};
use crate::status::{WhStatus, status};

/// The first triangle that a ray touches. No ray slips between two that share an edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_cast(
    level: *const WhLevel,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, ray, hit) = unsafe { (bsp(level, room)?, input(ray)?, output(hit)?) };
        hit.write(level.cast(must_cast_ref(ray)))
    })
}

/// Lists every triangle that a ray touches, from near to far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_cast_all(
    level: *const WhLevel,
    ray: *const WhRay,
    hits: *mut WhRayHit,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, ray, mut out) =
            unsafe { (bsp(level, room)?, input(ray)?, list(hits, capacity, count)?) };
        for_c::each_level_hit(level, must_cast_ref(ray), |face, hit| out.push(Some((face, hit))));
        sort_hits(out.items());
        out.finish()
    })
}

/// The results pass through the stack on their way to C, a packet's worth at a time.
const RAYS: usize = 64;

/// `wh_level_cast` for `count` rays. Neighbours that run together, as a camera's or a lidar's do row by row, are cast
/// several times faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_cast_many(
    level: *const WhLevel,
    rays: *const WhRay,
    count: u32,
    hits: *mut WhRayHit,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        let (len, mut found) = (count as usize, [None; RAYS]);
        // SAFETY: the caller keeps the rules for pointers.
        let (level, rays, hits) =
            unsafe { (bsp(level, room)?, inputs(rays, len)?, outputs(hits, len)?) };
        for (rays, hits) in rays.chunks(RAYS).zip(hits.chunks_mut(RAYS)) {
            level.cast_many(must_cast_slice(rays), &mut found)?;
            hits.iter_mut().zip(&found).for_each(|(slot, &hit)| _ = slot.write(hit.into()));
        }
        Ok(())
    })
}

/// Whether no triangle touches the segment between two points. It is faster than a cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_line_of_sight(
    level: *const WhLevel,
    from: WhVec3,
    to: WhVec3,
    is_clear: *mut bool,
) -> WhStatus {
    let room = &mut None;
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(is_clear)?.write(bsp(level, room)?.line_of_sight(from, to)) })
}

/// Whether no triangle touches each of `count` rays. Neighbours that run together are faster, as for
/// `wh_level_cast_many`. The ray from `p` to `q` is `{p, q - p, 1}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_lines_of_sight(
    level: *const WhLevel,
    rays: *const WhRay,
    count: u32,
    are_clear: *mut bool,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (level, rays, out) =
            unsafe { (bsp(level, room)?, inputs(rays, len)?, outputs(are_clear, len)?) };
        Ok(level.lines_of_sight(must_cast_slice(rays), cleared(out, len)?).map(drop)?)
    })
}

/// Whether a point is in the solid behind the triangles. Near a hole in the surface, that is a guess.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_is_solid(
    level: *const WhLevel,
    point: WhVec3,
    is_solid: *mut bool,
) -> WhStatus {
    let room = &mut None;
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(is_solid)?.write(bsp(level, room)?.is_solid(point)) })
}

/// Lists the triangles that a solid touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_overlaps(
    level: *const WhLevel,
    shape: *const WhShape,
    triangles: *mut WhPart,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, mut out) =
            unsafe { (bsp(level, room)?, given(shape)?, list(triangles, capacity, count)?) };
        with_kind!(shape: solid => level.query(&shape).for_each(|face| out.push(face)));
        out.finish()
    })
}

/// The triangle that stops a solid as it moves by `motion`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_sweep(
    level: *const WhLevel,
    mover: *const WhShape,
    motion: WhVec3,
    impact: *mut WhImpact,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, mover, impact) = unsafe { (bsp(level, room)?, given(mover)?, output(impact)?) };
        impact.write(with_kind!(mover: solid => level.sweep(&mover, motion)))
    })
}

/// The triangle that stops a solid as it makes a `swing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_swing(
    level: *const WhLevel,
    mover: *const WhShape,
    swing: *const WhSwing,
    hit: *mut WhSwingHit,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, mover, swing, hit) =
            unsafe { (bsp(level, room)?, given(mover)?, input(swing)?, output(hit)?) };
        hit.write(with_kind!(mover: solid => level.swing(&mover, must_cast_ref(swing))))
    })
}

/// The triangle that is nearest to a solid, or deepest in it, up to `max_distance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_nearest(
    level: *const WhLevel,
    shape: *const WhShape,
    max_distance: f32,
    nearest: *mut WhSeparation,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, nearest) =
            unsafe { (bsp(level, room)?, given(shape)?, output(nearest)?) };
        let found = with_kind!(shape: solid => level.nearest(&shape, max_distance));
        nearest.write(found)
    })
}

/// Lists a contact for each triangle within `margin` of a solid. The triangle is `a`, so normals lead away
/// from the level. None comes from an edge inside a flat or concave surface, where it would trip a sliding box.
/// `wh_contacts` can merge them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_contacts(
    level: *const WhLevel,
    shape: *const WhShape,
    margin: f32,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, mut out) =
            unsafe { (bsp(level, room)?, given(shape)?, list(contacts, capacity, count)?) };
        let add = |face, manifold: &_| out.push(WhContact::new(face, WhPart::default(), manifold));
        with_kind!(shape: solid => level.contacts(&shape, margin).for_each(add));
        out.finish()
    })
}
