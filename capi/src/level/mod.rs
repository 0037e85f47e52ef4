//! Levels: to open one, and to read its triangles.

pub(crate) mod field;
pub(crate) mod queries;

use core::ffi::c_void;

use bytemuck::must_cast;
use field::Ground;
use widehit::{Bsp, Chunk, PlacedBsp};

use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{chunks, inputs, output};
use crate::shapes::WhTriangle;
use crate::status::WhStatus::{WH_BAD_INDEX, WH_WRONG_KIND};
use crate::status::{Outcome, WhStatus, status};
use crate::stored::open_padded;

/// A level that is open: triangles with a tag each, which were baked or are those of a height field.
#[repr(C)]
pub struct WhLevel {
    opaque: [u64; 48],
}

impl Opaque for WhLevel {
    type Inner = Source;
    const SEAL: [u8; 8] = *b"wh level";
}

/// Where a level's triangles are.
#[allow(clippy::large_enum_variant, reason = "there is no heap, and C's struct has room")]
pub(crate) enum Source {
    Baked(Bsp<'static>),
    /// A field's bounds change as it is dug. So its `Bsp` lies in its memory, where every copy of the level finds it.
    Field {
        ground: Ground,
        ignored: u32,
    },
}

impl Source {
    /// The level in its own frame, for a world to keep.
    #[inline(always)]
    pub(crate) fn as_collider(&'static self) -> Outcome<PlacedBsp<'static>> {
        match self {
            Self::Baked(level) => Ok(level.into()),
            Self::Field { ground, ignored } => {
                Ok(PlacedBsp::from(ground.bsp()?).ignoring(*ignored))
            }
        }
    }

    #[inline(always)]
    fn baked(&self) -> Outcome<&Bsp<'static>> {
        let Self::Baked(level) = self else { return Err(WH_WRONG_KIND) };
        Ok(level)
    }
}

/// A level for one call. That of a height field which ignores some tags is made in `room`.
#[inline(always)]
pub(crate) unsafe fn bsp<'a>(
    level: *const WhLevel,
    room: &'a mut Option<Bsp<'static>>,
) -> Outcome<&'a Bsp<'static>> {
    // SAFETY: the caller keeps the rules for pointers.
    Ok(match unsafe { open(level)? } {
        Source::Baked(level) => level,
        Source::Field { ground, ignored: 0 } => ground.bsp()?,
        Source::Field { ground, ignored } => room.insert(ground.bsp()?.ignoring(*ignored)),
    })
}

/// Checks and opens the bytes that `widehit bake` writes, in place. They must start at a multiple of four, and padding
/// may follow them. It keeps `data`. No bytes that it accepts can make a query hang or read out of bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_open(
    level: *mut WhLevel,
    data: *const c_void,
    bytes: usize,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe {
        init(level, || open_padded(inputs(data.cast(), bytes)?, Bsp::from_bytes).map(Source::Baked))
    })
}

/// The memory that `wh_level_unpack` needs: 72 bytes a triangle, and at most 1 KiB besides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_unpacked_bytes(
    level: *const WhLevel,
    bytes: *mut usize,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, bytes) = unsafe { (open(level)?.baked()?, output(bytes)?) };
        bytes.write(level.unpacked_chunks().saturating_mul(size_of::<Chunk>()))
    })
}

/// Gives a baked level a copy of its triangles that is laid out for SIMD. It keeps `memory`, and its bytes too.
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
            (chunks(memory, bytes, level.baked()?.unpacked_chunks())?, level)
        };
        *level = Source::Baked(level.baked()?.unpack(memory)?);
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
    let without_tags = |level: &Source| match *level {
        Source::Baked(level) => Source::Baked(level.ignoring(tags)),
        Source::Field { ground, ignored } => Source::Field { ground, ignored: ignored | tags },
    };
    // SAFETY: the caller keeps the rules for pointers. The level has been read before `rest` is written.
    status(|| unsafe {
        let copy = open(level).map(without_tags);
        init(rest, || copy)
    })
}

/// The number of triangles in the mesh that was baked. A height field has two for each cell, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_triangle_count(
    level: *const WhLevel,
    count: *mut u32,
) -> WhStatus {
    let room = &mut None;
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(count)?.write(bsp(level, room)?.triangle_count() as u32) })
}

/// The vertices of a triangle, by its index among those. In a height field's hole it gives `WH_BAD_INDEX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_triangle(
    level: *const WhLevel,
    index: u32,
    triangle: *mut WhTriangle,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, triangle) = unsafe { (bsp(level, room)?, output(triangle)?) };
        let found: WhTriangle = must_cast(level.triangle(index as usize).ok_or(WH_BAD_INDEX)?);
        triangle.write(found)
    })
}
