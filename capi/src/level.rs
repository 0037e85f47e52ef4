//! Levels, where they were baked.

use core::ffi::c_void;

use bytemuck::{must_cast_ref, must_cast_slice};
use widehit::{Bsp, Chunk};

use crate::kinds::{any_shape, with_kind};
use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{chunks, input, inputs, list, output, outputs};
use crate::results::{WhContact, WhImpact, WhPart, WhRayHit, WhSeparation};
use crate::shapes::{WhRay, WhShape, WhTriangle, WhVec3};
use crate::status::{WhStatus, status};

/// A level that is open: triangles that never change, with a tag each.
#[repr(C)]
pub struct WhLevel {
    opaque: [u64; 48],
}

impl Opaque for WhLevel {
    type Inner = Bsp<'static>;
    const SEAL: [u8; 8] = *b"wh level";
}

/// Checks and opens the bytes that `widehit bake` writes, in place. They must start at a multiple of four.
/// It keeps `data`. No bytes that it accepts can make a query hang or read out of bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_open(
    level: *mut WhLevel,
    data: *const c_void,
    bytes: usize,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(level, || Ok(Bsp::from_bytes(inputs(data.cast(), bytes)?)?)) })
}

/// The memory that `wh_level_unpack` needs: 72 bytes a triangle, and at most 1 KiB besides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_unpacked_bytes(
    level: *const WhLevel,
    bytes: *mut usize,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, bytes) = unsafe { (open(level)?, output(bytes)?) };
        bytes.write(level.unpacked_chunks().saturating_mul(size_of::<Chunk>()))
    })
}

/// Gives the level a copy of its triangles that is laid out for SIMD. It keeps `memory`, and its bytes too.
/// Every answer stays the same, and rays get nearly three times as fast. Without SIMD it gains nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_unpack(
    level: *mut WhLevel,
    memory: *mut c_void,
    bytes: usize,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (memory, level) = unsafe {
            let level = open_mut(level)?;
            (chunks(memory, bytes, level.unpacked_chunks())?, level)
        };
        *level = level.unpack(memory)?;
        Ok(())
    })
}

/// Opens `rest` as the same level, without the triangles whose tag shares a bit with `tags`: the fences, for bullets.
/// It shares the level's bytes and memory, and may be `level` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_ignoring(
    level: *const WhLevel,
    tags: u32,
    rest: *mut WhLevel,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers. The level has been read before `rest` is written.
    status(|| unsafe {
        let copy = open(level).map(|level| level.ignoring(tags));
        init(rest, || copy)
    })
}

/// A triangle, by its index in the mesh that was baked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_triangle(
    level: *const WhLevel,
    index: u32,
    triangle: *mut WhTriangle,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, triangle) = unsafe { (open(level)?, output(triangle)?) };
        let found = level.triangle(index as usize).ok_or(WhStatus::WH_BAD_INDEX)?;
        triangle.write(*must_cast_ref::<_, WhTriangle>(&found))
    })
}

/// The first triangle that a ray touches. No ray slips between two that share an edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_cast(
    level: *const WhLevel,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, ray, hit) = unsafe { (open(level)?, input(ray)?, output(hit)?) };
        hit.write(level.cast(must_cast_ref(ray)))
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
    status(|| {
        let (len, mut found) = (count as usize, [None; RAYS]);
        // SAFETY: the caller keeps the rules for pointers.
        let (level, rays, hits) =
            unsafe { (open(level)?, inputs(rays, len)?, outputs(hits, len)?) };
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
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(is_clear)?.write(open(level)?.line_of_sight(from, to)) })
}

/// Whether a point is in the solid behind the triangles. Near a hole in the surface, that is a guess.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_is_solid(
    level: *const WhLevel,
    point: WhVec3,
    is_solid: *mut bool,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(is_solid)?.write(open(level)?.is_solid(point)) })
}

/// Lists the triangles that a volume or a hull touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_overlaps(
    level: *const WhLevel,
    shape: *const WhShape,
    triangles: *mut WhPart,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, mut out) =
            unsafe { (open(level)?, any_shape(shape)?, list(triangles, capacity, count)?) };
        with_kind!(shape: volume | Hull => level.query(&shape).for_each(|face| out.push(face)));
        out.finish()
    })
}

/// The triangle that stops a volume or a hull as it moves by `motion`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_sweep(
    level: *const WhLevel,
    mover: *const WhShape,
    motion: WhVec3,
    impact: *mut WhImpact,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, mover, impact) = unsafe { (open(level)?, any_shape(mover)?, output(impact)?) };
        impact.write(with_kind!(mover: volume | Hull => level.sweep(&mover, motion)))
    })
}

/// The triangle that is nearest to a volume or a hull, or deepest in it, up to `max_distance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_nearest(
    level: *const WhLevel,
    shape: *const WhShape,
    max_distance: f32,
    nearest: *mut WhSeparation,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, nearest) =
            unsafe { (open(level)?, any_shape(shape)?, output(nearest)?) };
        let found = with_kind!(shape: volume | Hull => level.nearest(&shape, max_distance));
        nearest.write(found)
    })
}

/// Lists a contact for each triangle within `margin` of a volume or a hull. The triangle is `a`, so normals lead away
/// from the level. None comes from an edge inside a flat or concave surface, where it would trip a sliding box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_contacts(
    level: *const WhLevel,
    shape: *const WhShape,
    margin: f32,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, shape, mut out) =
            unsafe { (open(level)?, any_shape(shape)?, list(contacts, capacity, count)?) };
        let add = |face, manifold: &_| out.push(WhContact::new(face, WhPart::default(), manifold));
        with_kind!(shape: volume | Hull => level.contacts(&shape, margin).for_each(add));
        out.finish()
    })
}
