//! Height fields, which open as levels.

use core::ffi::c_void;
use core::ops::Range;
use core::ptr::NonNull;

use bytemuck::must_cast;
use widehit::traits::Sample;
use widehit::{Bsp, Chunk, Diagonal, Error, HeightField};

use super::{Source, WhLevel};
use crate::opaque::{init, open_mut};
use crate::pointers::{chunks, input, inputs, inputs_mut, optional_output};
use crate::shapes::{WhAabb, WhVec3};
use crate::status::WhStatus::*;
use crate::status::{Outcome, WhStatus, require, status};

const IS_BUILT_IN: bool = cfg!(feature = "height-field");

/// The types of a height field's samples: `float`, `uint16_t` and `int16_t`.
pub const WH_SAMPLE_F32: u32 = 1;
pub const WH_SAMPLE_U16: u32 = 2;
pub const WH_SAMPLE_I16: u32 = 3;

/// Each cell is cut from sample (x, z) to (x + 1, z + 1).
pub const WH_DIAGONAL_MAIN: u32 = 0;
/// Each cell is cut from sample (x + 1, z) to (x, z + 1).
pub const WH_DIAGONAL_ANTI: u32 = 1;
/// The main diagonal where x + z is even, and the other where it is odd.
pub const WH_DIAGONAL_ALTERNATING: u32 = 2;
/// The other way round.
pub const WH_DIAGONAL_ALTERNATING_ANTI: u32 = 3;

/// A terrain, as a grid of your own samples. The first is at x = z = 0, and up is y. All below it is solid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhField {
    /// They run along x, with one row for each z.
    samples: *const c_void,
    /// `WH_SAMPLE_F32` or another type.
    sample_type: u32,
    /// The samples along x, from 2 to 16,385. There is one cell fewer.
    width: u32,
    /// The same along z.
    depth: u32,
    /// The spacing along x, the height of a sample of one, and the spacing along z. All must be positive.
    scale: WhVec3,
    /// `WH_DIAGONAL_MAIN`, or whichever your renderer has.
    diagonal: u32,
    /// The bytes in a tag: 1 or 4, or zero if there are none.
    tag_bytes: u32,
    /// One for each cell, row by row.
    tags: *const c_void,
    /// Whether `wh_field_dig` may write to the samples. They must not be constant then.
    can_dig: bool,
}

/// Some columns and rows of a height field.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhArea {
    /// The first column.
    x: u32,
    /// The first row.
    z: u32,
    width: u32,
    depth: u32,
}

impl WhArea {
    /// Its columns and rows, if they lie within so many.
    fn within(self, [columns, rows]: [usize; 2]) -> Outcome<[Range<usize>; 2]> {
        let range = |first: u32, len: u32, most: usize| {
            let end = first.checked_add(len).filter(|&end| end as usize <= most);
            end.map(|end| first as usize..end as usize).ok_or(WH_BAD_INDEX)
        };
        Ok([range(self.x, self.width, columns)?, range(self.z, self.depth, rows)?])
    }

    /// The item for a column and a row, among those for the whole area.
    fn item<T: Copy>(self, items: &[T], [x, z]: [usize; 2]) -> Option<T> {
        items.get((z - self.z as usize) * self.width as usize + x - self.x as usize).copied()
    }
}

/// What lies at the front of a field's memory.
struct Front {
    field: HeightField<'static>,
    /// That of the `field`. It is made anew after each change.
    bsp: Bsp<'static>,
    can_dig: bool,
}

const FRONT_CHUNKS: usize = size_of::<Front>().div_ceil(size_of::<Chunk>());

/// A field that is open, in memory which the caller has vouched to leave alone.
#[derive(Clone, Copy)]
pub(crate) struct Ground(NonNull<Front>);

// SAFETY: a `HeightField` may be shared and sent, and the header lets none be changed while it is in use.
unsafe impl Send for Ground {}
// SAFETY: as above.
unsafe impl Sync for Ground {}

impl Ground {
    /// It always fails if fields are not built in, so the compiler drops whatever follows.
    #[inline(always)]
    pub(super) fn bsp(self) -> Outcome<&'static Bsp<'static>> {
        require(IS_BUILT_IN, WH_NOT_BUILT_IN)?;
        // SAFETY: the front has been written, and the caller keeps its memory.
        Ok(unsafe { &(*self.0.as_ptr()).bsp })
    }

    /// Makes the level again, from the field that the front has now. Nothing else may be using the front.
    unsafe fn renew(self) {
        let front: *mut Front = self.0.as_ptr();
        // SAFETY: the field has been written, and stays in place for as long as its level is used.
        unsafe { (&raw mut (*front).bsp).write((*front).field.bsp()) }
    }
}

/// The memory that a height field of so many samples needs: about 0.7 bytes for each. It is zero if a side is not from
/// 2 to 16,385. `WH_FIELD_BYTES` is a constant that is at least as large.
#[unsafe(no_mangle)]
pub extern "C" fn wh_field_bytes(width: u32, depth: u32) -> usize {
    match HeightField::chunks_for([width as usize, depth as usize]) {
        0 => 0,
        chunks => (FRONT_CHUNKS + chunks) * size_of::<Chunk>(),
    }
}

/// Opens a height field as a `level`, which every call on levels then takes but the two for unpacking. It keeps the
/// samples, the tags and `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_field_open(
    level: *mut WhLevel,
    field: *const WhField,
    memory: *mut c_void,
    bytes: usize,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers. The front chunks have room for a `Front`, and no other use.
    let make = || unsafe {
        require(IS_BUILT_IN, WH_NOT_BUILT_IN)?;
        let given: &WhField = input(field)?;
        let sides: [usize; 2] = [given.width as usize, given.depth as usize];
        require(sides.iter().all(|&side| side <= HeightField::MAX_SIDE), WH_TOO_MANY)?;
        require(sides.iter().all(|&side| side >= 2), WH_BAD_ARGUMENT)?;
        let memory = chunks(memory, bytes, FRONT_CHUNKS + HeightField::chunks_for(sides))?;
        let (front, rest) = memory.split_at_mut_checked(FRONT_CHUNKS).ok_or(WH_TOO_SMALL)?;
        let (field, ground) = (given.open(sides, rest)?, Ground(NonNull::from(front).cast()));
        (&raw mut (*ground.0.as_ptr()).field).write(field);
        (&raw mut (*ground.0.as_ptr()).can_dig).write(given.can_dig);
        ground.renew();
        Ok(Source::Field { ground, ignored: 0 })
    };
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(level, make) })
}

impl WhField {
    /// The `sides` are its own, and within their limits. Its pointers must keep the rules.
    unsafe fn open(
        &self,
        sides @ [width, depth]: [usize; 2],
        memory: &'static mut [Chunk],
    ) -> Outcome<HeightField<'static>> {
        let diagonal: Diagonal = match self.diagonal {
            WH_DIAGONAL_MAIN => Diagonal::Main,
            WH_DIAGONAL_ANTI => Diagonal::Anti,
            WH_DIAGONAL_ALTERNATING => Diagonal::Alternating,
            WH_DIAGONAL_ALTERNATING_ANTI => Diagonal::AlternatingAnti,
            _ => return Err(WH_BAD_ARGUMENT),
        };
        let cells: usize = (width - 1) * (depth - 1);
        // SAFETY: the caller vouches for the samples and the tags.
        let mut field: HeightField = unsafe {
            let field = match self.sample_type {
                WH_SAMPLE_F32 => self.over::<f32>(sides, memory),
                WH_SAMPLE_U16 => self.over::<u16>(sides, memory),
                WH_SAMPLE_I16 => self.over::<i16>(sides, memory),
                _ => Err(WH_BAD_ARGUMENT),
            }?;
            match self.tag_bytes {
                0 => field,
                1 => field.with_tags(inputs::<u8>(self.tags.cast(), cells)?)?,
                4 => field.with_tags(inputs::<u32>(self.tags.cast(), cells)?)?,
                _ => return Err(WH_BAD_ARGUMENT),
            }
        }
        .with_diagonal(diagonal);
        // A new field counts as changed all over, and the first dig must not report that.
        field.take_changes();
        Ok(field)
    }

    /// The field over samples of this type, for which the caller vouches.
    unsafe fn over<T: Sample + 'static>(
        &self,
        sides: [usize; 2],
        memory: &'static mut [Chunk],
    ) -> Outcome<HeightField<'static>> {
        let (first, len): (*const T, usize) = (self.samples.cast(), sides[0] * sides[1]);
        // SAFETY: the caller vouches for so many samples, and by `can_dig` that they may be written.
        Ok(unsafe {
            if self.can_dig {
                HeightField::new_in(inputs_mut(first.cast_mut(), len)?, sides, self.scale, memory)?
            } else {
                HeightField::new_in(inputs(first, len)?, sides, self.scale, memory)?
            }
        })
    }
}

/// Runs an `edit` of a level's field, and writes what has changed, even if the edit fails.
#[inline(always)]
unsafe fn change(
    level: *mut WhLevel,
    changes: *mut WhAabb,
    edit: impl FnOnce(&mut Front) -> Outcome<Result<(), Error>>,
) -> Outcome {
    require(IS_BUILT_IN, WH_NOT_BUILT_IN)?;
    // SAFETY: the caller keeps the rules for pointers, and has the field to itself.
    unsafe {
        let (level, changes) = (open_mut(level)?, optional_output(changes)?);
        let Source::Field { ground, .. } = *level else { return Err(WH_WRONG_KIND) };
        let front: &mut Front = &mut *ground.0.as_ptr();
        let (result, region) = (edit(front)?, front.field.take_changes());
        ground.renew();
        changes.map_or(Ok(()), |changes| changes.write(must_cast::<_, WhAabb>(region)))?;
        Ok(result?)
    }
}

/// Gives an area of a height field's samples new `heights`, row by row, at a cost that follows the area. A height is a
/// y in the field's frame, and is rounded to a sample. Nothing else may be using the field, through this level, a copy
/// of it or a world.
///
/// Unless it is null, `changes` gets a box around what has changed. Give that to `wh_world_reshape` for each collider
/// that has the field. Do so after `WH_BAD_SAMPLE` too, since the samples before the bad one keep their new heights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_field_dig(
    level: *mut WhLevel,
    samples: WhArea,
    heights: *const f32,
    changes: *mut WhAabb,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe {
        change(level, changes, |Front { field, can_dig, .. }| {
            require(*can_dig, WH_READ_ONLY)?;
            let [columns, rows] = samples.within(field.sides())?;
            let heights: &[f32] = inputs(heights, columns.len() * rows.len())?;
            Ok(field.dig([columns, rows], |at, old| samples.item(heights, at).unwrap_or(old.y)))
        })
    })
}

/// Makes each of an area of cells a hole, or mends it, as `holes` says row by row. The samples may be constant. The
/// rest is as for `wh_field_dig`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_field_set_holes(
    level: *mut WhLevel,
    cells: WhArea,
    holes: *const bool,
    changes: *mut WhAabb,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe {
        change(level, changes, |Front { field, .. }| {
            let [columns, rows] = cells.within(field.sides().map(|side| side - 1))?;
            let holes: &[bool] = inputs(holes, columns.len() * rows.len())?;
            Ok(field.set_holes([columns, rows], |at| cells.item(holes, at) == Some(true)))
        })
    })
}
