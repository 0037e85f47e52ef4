//! A world: its memory, and its copies.

pub(crate) mod colliders;
pub(crate) mod pairs;
pub(crate) mod queries;

use core::ffi::c_void;
use core::ops::Range;

pub(crate) use queries::{WhFilter, view};
use widehit::storage::{LentWorld, Slot};
use widehit::{Chunk, World};

use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{chunks, inputs_mut, outputs, written};
use crate::shapes::WhPlacedHull;
use crate::status::WhStatus::{WH_SHARED_MEMORY, WH_TOO_MANY};
use crate::status::{WhStatus, require, status};

/// Colliders by handle, that come, go and move: solids and levels.
#[repr(C)]
pub struct WhWorld {
    opaque: [u64; 128],
}

pub(crate) struct Lent {
    world: World<LentWorld<'static, 'static>>,
    /// One for each index. The world has only a placed shape's axes, which do not give back its quaternion.
    placings: &'static mut [Placing],
    /// The addresses of its memory. A copy of the C struct has the same ones.
    addresses: Range<usize>,
}

/// The object and the place with which a hull, a compound or a level was last given.
#[derive(Clone, Copy)]
struct Placing(WhPlacedHull);

// SAFETY: its pointer is only handed back to the caller, and never followed.
unsafe impl Send for Placing {}
// SAFETY: as above.
unsafe impl Sync for Placing {}

/// What a collider takes before the world's chunks.
const FRONT: usize = size_of::<Slot>() + size_of::<Placing>();

impl Opaque for WhWorld {
    type Inner = Lent;
    const SEAL: [u8; 8] = *b"wh world";
}

pub const WH_BYTES_PER_COLLIDER: usize = 576;
pub const WH_BYTES_PER_PAIR: usize = 64;

// A world's chunks are linear in both counts, and its front is rounded up by less than one chunk.
const _: () = {
    let (base, chunk) = (World::chunks_for(0, 0), size_of::<Chunk>());
    assert!((base + 1) * chunk <= crate::tree::WH_BASE_BYTES);
    assert!((World::chunks_for(1, 0) - base) * chunk + FRONT <= WH_BYTES_PER_COLLIDER);
    assert!((World::chunks_for(0, 1) - base) * chunk <= WH_BYTES_PER_PAIR);
};

/// The chunks that hold the slots and the placings, and the rest. `None` beyond the limits.
fn chunks_for(colliders: u32, pairs: u32) -> Option<[usize; 2]> {
    let rest =
        Some(World::chunks_for(colliders as usize, pairs as usize)).filter(|&len| len > 0)?;
    let front = (colliders as usize).checked_mul(FRONT)?;
    Some([front.div_ceil(size_of::<Chunk>()), rest])
}

/// The memory that a world needs for so many colliders and so many pairs that touch, or zero beyond the limits of
/// 2^24 and 2^26, or of `size_t`. `WH_WORLD_BYTES` is a constant that is at least as large.
#[unsafe(no_mangle)]
pub extern "C" fn wh_world_bytes(colliders: u32, pairs: u32) -> usize {
    let chunks = chunks_for(colliders, pairs).map_or(0, |[front, rest]| front + rest);
    chunks.checked_mul(size_of::<Chunk>()).unwrap_or(0)
}

/// Makes an empty world with room for so many colliders, and so many pairs that touch. It keeps `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_init(
    world: *mut WhWorld,
    colliders: u32,
    pairs: u32,
    memory: *mut c_void,
    bytes: usize,
) -> WhStatus {
    let make = || {
        let [front, rest] = chunks_for(colliders, pairs).ok_or(WH_TOO_MANY)?;
        // SAFETY: the caller keeps the rules for pointers.
        let memory = unsafe { chunks(memory, bytes, front + rest)? };
        let Range { start, end } = memory.as_ptr_range();
        let (front, rest) = memory.split_at_mut_checked(front).unwrap_or_default();
        // SAFETY: the front has room for this many slots and placings, and no other use. Each slot is written before it
        // is read, and zeros make valid placings.
        let (slots, placings) = unsafe {
            let (first, len) = (front.as_mut_ptr().cast::<Slot>(), colliders as usize);
            let slots = outputs(first, len)?;
            slots.iter_mut().for_each(|slot| _ = slot.write(Slot::EMPTY));
            (written(slots), inputs_mut(first.add(len).cast(), len)?)
        };
        let addresses: Range<usize> = start.addr()..end.addr();
        Ok(Lent { world: World::new_in(slots, rest)?, placings, addresses })
    };
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(world, make) })
}

/// Makes `world` a copy of `other`, with its handles, pairs and pending changes: to roll back, or to move to a larger
/// one. `world` must have been initialized in memory of its own, with enough room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_copy(world: *mut WhWorld, other: *const WhWorld) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers. Two worlds whose memory is apart are two structs.
    status(|| unsafe {
        let (mine, theirs) = (&open(world)?.addresses, &open(other)?.addresses);
        require(mine.end <= theirs.start || theirs.end <= mine.start, WH_SHARED_MEMORY)?;
        let (own, other) = (open_mut(world)?, open(other)?);
        own.world.copy_from(&other.world)?;
        own.placings.iter_mut().zip(&*other.placings).for_each(|(own, other)| *own = *other);
        Ok(())
    })
}
