//! Height fields that are opened, dug and searched, alone and in a world.

use std::ffi::c_void;
use std::ops::Range;

use bytemuck::Pod;
use widehit::traits::Sample;
use widehit::{Aabb, Diagonal, Error, Handle, HeightField, Layers, OwningWorld, SharedShape, Vec3};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::constructors::wh_level;
use crate::level::WhLevel;
use crate::level::field::*;
use crate::shapes::WhAabb;
use crate::status::{Outcome, WhStatus};
use crate::twins::{Memory, Stored, cast, opaque, pointer, with};
use crate::world::colliders::{wh_world_insert, wh_world_reshape};
use crate::world::pairs::wh_world_update;
use crate::world::{WhWorld, wh_world_bytes, wh_world_init};
use crate::{levels, worlds};

/// A `WhField`, with its fields in reach.
#[repr(C)]
struct Description(*const c_void, u32, [u32; 2], Vec3, u32, u32, *const c_void, bool);

const DIAGONALS: [Diagonal; 4] =
    [Diagonal::Main, Diagonal::Anti, Diagonal::Alternating, Diagonal::AlternatingAnti];

pub fn field(input: &mut Input, stored: &Stored) {
    match input.byte() % 3 {
        0 => over(WH_SAMPLE_F32, Input::float, input, stored),
        1 => over(WH_SAMPLE_U16, |input| u16::from(input.byte()), input, stored),
        _ => over(WH_SAMPLE_I16, |input| i16::from(input.byte()) - 128, input, stored),
    }
}

fn over<'i, T: Sample + Pod>(
    sample_type: u32,
    sample: fn(&mut Input<'i>) -> T,
    input: &mut Input<'i>,
    stored: &Stored,
) {
    let sides @ [width, depth]: [usize; 2] = [(); 2].map(|()| usize::from(input.byte() % 10));
    let (scale, diagonal, tag_bytes) =
        (input.vector(), input.byte() % 4, [0, 1, 4][usize::from(input.byte() % 3)]);
    let few: [T; 5] = [(); 5].map(|()| sample(input));
    let mut samples: Box<[T]> = few.into_iter().cycle().take(width * depth).collect();
    let cells: usize = width.saturating_sub(1) * depth.saturating_sub(1);
    let small: Vec<u8> = (0..cells).map(|cell| cell as u8).collect();
    let large: Vec<u32> = (0..cells).map(|cell| cell as u32 * 0x0101).collect();

    let twin = HeightField::new(samples.to_vec(), sides, scale).and_then(|field| match tag_bytes {
        0 => Ok(field),
        1 => field.with_tags(small.clone()),
        _ => field.with_tags(large.clone()),
    });
    let twin: Outcome<HeightField> =
        outcome(twin.map(|field| field.with_diagonal(DIAGONALS[usize::from(diagonal)])));
    let tags = if tag_bytes == 1 { small.as_ptr().cast() } else { large.as_ptr().cast() };
    let (first, sides) = (samples.as_mut_ptr().cast(), sides.map(|side| side as u32));
    let given =
        Description(first, sample_type, sides, scale, diagonal.into(), tag_bytes, tags, true);
    let (mut level, bytes) = (opaque(), wh_field_bytes(sides[0], sides[1]));
    let mut memory = Memory::new(bytes);
    let status = c!(wh_field_open(&mut *level, pointer(Some(&given)), memory.start(), bytes));
    expect_status(&twin, status);
    if let Ok(twin) = twin {
        play(&mut *level, twin, input, stored);
    }
}

/// C is given its field in place, and Rust's world owns a copy.
fn play(level: *mut WhLevel, mut twin: HeightField<'static>, input: &mut Input, stored: &Stored) {
    let (at, turn, bytes) = (input.vector(), [0.0_f32, 0.6, 0.0, 0.8], wh_world_bytes(5, 10));
    let (mut ours, mut memory, mut world) = (opaque(), Memory::new(bytes), OwningWorld::new());
    let ours: *mut WhWorld = &mut *ours;
    ok(c!(wh_world_init(ours, 5, 10, memory.start(), bytes)));
    let tile: SharedShape = SharedShape::from(twin.clone()).placed(at, turn, 1.0);
    let ground: Handle = world.insert(tile, Layers::ALL, 0).unwrap();
    let (tile, all) = (wh_level(level, cast(at), cast(turn), 1.0), std::ptr::null());
    expect(Ok(ground), |out| c!(wh_world_insert(ours, &tile, all, 0, out)));
    for _ in 0..input.byte() % 5 {
        let (theirs, shape) = stored.shape(input);
        let handle = with!(shape: solid | Level => outcome(world.insert(shape, Layers::ALL, 0)));
        expect(handle, |out| c!(wh_world_insert(ours, &theirs, all, 0, out)));
    }

    twin.take_changes();
    for _ in 0..input.byte() % 4 {
        let area @ [x, z, columns, rows]: [usize; 4] = [(); 4].map(|()| (input.byte() % 6).into());
        let (is_dig, few): (bool, [f32; 3]) =
            (input.byte() % 3 != 1, [(); 3].map(|()| input.float()));
        let heights: Box<[f32]> = few.into_iter().cycle().take(columns * rows).collect();
        let holes: Box<[bool]> = heights.iter().map(|&height| height < 0.0).collect();
        let edit = |field: &mut HeightField| -> Result<(), Error> {
            let ranges: [Range<usize>; 2] = [x..x + columns, z..z + rows];
            let place = |[column, row]: [usize; 2]| (row - z) * columns + column - x;
            match is_dig {
                true => field.dig(ranges, |at, _| heights[place(at)]),
                false => field.set_holes(ranges, |at| holes[place(at)]),
            }
        };
        // SAFETY: these are its fields, in the header's order.
        let area = unsafe { std::mem::transmute::<[u32; 4], WhArea>(area.map(|it| it as u32)) };
        let mut changes: WhAabb = cast(Aabb::EMPTY);
        let status: WhStatus = match is_dig {
            true => c!(wh_field_dig(level, area, heights.as_ptr(), &mut changes)),
            false => c!(wh_field_set_holes(level, area, holes.as_ptr(), &mut changes)),
        };
        expect_status(&outcome(edit(&mut twin)), status);
        expect_value(twin.take_changes(), &changes);
        // An edit that fails has changed the field too, and then Rust does not tell where.
        let region: Aabb = world.dig(ground, |field| edit(field).or(Ok(()))).unwrap();
        expect(Ok(region), |out| c!(wh_world_reshape(ours, cast(ground), &changes, out)));

        world.update().unwrap();
        ok(c!(wh_world_update(ours, std::ptr::null_mut())));
        worlds::pairs(ours, outcome(world.pairs()), ground, input);
    }
    levels::queries((level, &twin.bsp()), input, stored);
}
