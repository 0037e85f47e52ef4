//! A world: its memory, its changes and its pairs.

pub(crate) mod queries;

use core::ffi::c_void;
use core::ops::Range;

pub(crate) use queries::{WhFilter, view};
use widehit::storage::{LentWorld, Slot};
use widehit::{Chunk, Error, Handle, Layers, World};

use crate::kinds::{any_shape, with_kind};
use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{chunks, list, optional, output, outputs};
use crate::results::{WhContact, WhHandle};
use crate::shapes::{WhLayers, WhShape};
use crate::status::WhStatus::{WH_BAD_ARGUMENT, WH_SHARED_MEMORY, WH_TOO_MANY};
use crate::status::{WhStatus, require, status};

/// Colliders by handle, that come, go and move: volumes, hulls and levels.
#[repr(C)]
pub struct WhWorld {
    opaque: [u64; 128],
}

pub(crate) struct Lent {
    world: World<LentWorld<'static, 'static>>,
    /// The addresses of its memory. A copy of the C struct has the same ones.
    addresses: Range<usize>,
}

impl Opaque for WhWorld {
    type Inner = Lent;
    const SEAL: [u8; 8] = *b"wh world";
}

pub const WH_BYTES_PER_COLLIDER: usize = 512;
pub const WH_BYTES_PER_PAIR: usize = 64;

// A world's chunks are linear in both counts, and its slots are rounded up by less than one chunk.
const _: () = {
    let (base, chunk) = (World::chunks_for(0, 0), size_of::<Chunk>());
    assert!((base + 1) * chunk <= crate::tree::WH_BASE_BYTES);
    assert!((World::chunks_for(1, 0) - base) * chunk + size_of::<Slot>() <= WH_BYTES_PER_COLLIDER);
    assert!((World::chunks_for(0, 1) - base) * chunk <= WH_BYTES_PER_PAIR);
};

/// The chunks that hold the slots, and the rest. `None` beyond the limits.
fn chunks_for(colliders: u32, pairs: u32) -> Option<[usize; 2]> {
    let rest =
        Some(World::chunks_for(colliders as usize, pairs as usize)).filter(|&len| len > 0)?;
    let slots = (colliders as usize).checked_mul(size_of::<Slot>())?;
    Some([slots.div_ceil(size_of::<Chunk>()), rest])
}

/// The memory that a world needs for so many colliders and so many pairs that touch, or zero beyond the limits of
/// 2^24 and 2^26. `WH_WORLD_BYTES` is a constant that is at least as large.
#[unsafe(no_mangle)]
pub extern "C" fn wh_world_bytes(colliders: u32, pairs: u32) -> usize {
    let chunks = chunks_for(colliders, pairs).map_or(0, |[slots, rest]| slots + rest);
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
        // SAFETY: the front has room for this many slots and no other use, and each is written before it is read.
        let slots = unsafe {
            let slots = outputs(front.as_mut_ptr().cast::<Slot>(), colliders as usize)?;
            slots.iter_mut().for_each(|slot| _ = slot.write(Slot::EMPTY));
            &mut *(core::ptr::from_mut(slots) as *mut [Slot])
        };
        Ok(Lent { world: World::new_in(slots, rest)?, addresses: start.addr()..end.addr() })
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
        Ok(open_mut(world)?.world.copy_from(&open(other)?.world)?)
    })
}

/// Adds a volume, a hull or a level. With null `layers` it meets all others. `word` is yours: an entity's id, say.
///
/// The shape is copied. But the world keeps a hull's bytes, and a level's `WhLevel` itself: remove its
/// colliders before you move, unpack or overwrite that, or open it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_insert(
    world: *mut WhWorld,
    shape: *const WhShape,
    layers: *const WhLayers,
    word: u64,
    collider: *mut WhHandle,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, shape, layers, collider) = unsafe {
            (&mut open_mut(world)?.world, any_shape(shape)?, optional(layers)?, output(collider)?)
        };
        let layers = layers.map_or(Layers::ALL, Layers::from);
        collider
            .write(with_kind!(shape: volume | Hull | Level => world.insert(shape, layers, word)?))
    })
}

/// Like `wh_world_insert`, under a handle that the collider had before or has in another world: to load a game, or
/// join one late. Then set the generation, update, and pass over the events of that update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_restore(
    world: *mut WhWorld,
    collider: WhHandle,
    shape: *const WhShape,
    layers: *const WhLayers,
    word: u64,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, shape, layers) =
            unsafe { (&mut open_mut(world)?.world, any_shape(shape)?, optional(layers)?) };
        let (collider, layers) = (collider.into(), layers.map_or(Layers::ALL, Layers::from));
        with_kind!(shape: volume | Hull | Level => world.restore(collider, shape, layers, word))?;
        Ok(())
    })
}

/// The generation of the newest handle. Save it with the colliders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_generation(
    world: *const WhWorld,
    generation: *mut u32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(generation)?.write(open(world)?.world.generation()) })
}

/// Takes over another world's generation, so that new handles are the same in both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set_generation(world: *mut WhWorld, generation: u32) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { open_mut(world) }.map(|lent| lent.world.set_generation(generation)))
}

/// Gives a collider another shape, of any kind. That is how it moves. The same shape again is no change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set(
    world: *mut WhWorld,
    collider: WhHandle,
    shape: *const WhShape,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, shape) = unsafe { (&mut open_mut(world)?.world, any_shape(shape)?) };
        Ok(with_kind!(shape: volume | Hull | Level => world.set(collider.into(), shape))?)
    })
}

/// Gives a collider other layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set_layers(
    world: *mut WhWorld,
    collider: WhHandle,
    layers: WhLayers,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let world = unsafe { &mut open_mut(world)?.world };
        Ok(world.set_layers(collider.into(), (&layers).into())?)
    })
}

/// Removes a collider. Its index is free at once, and the next update ends its pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_remove(world: *mut WhWorld, collider: WhHandle) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| Ok(unsafe { open_mut(world)? }.world.remove(collider.into())?))
}

/// A collider's word. Between an update and the next change, it also knows those that were removed before that
/// update, since their pairs have just ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_word(
    world: *const WhWorld,
    collider: WhHandle,
    word: *mut u64,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, word, collider) =
            unsafe { (&open(world)?.world, output(word)?, collider.into()) };
        word.write(world.pairs().map_or_else(|_| world.word(collider), |it| it.word(collider))?)
    })
}

/// Finds the pairs that have begun and ended, at a cost that follows what has changed. Unless `touching` is null, it
/// gets the number of pairs that touch. With `WH_TOO_MANY_PAIRS` at least so many do.
///
/// That failure loses nothing. Remove or move some colliders, or copy the world to a larger one, and update again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_update(world: *mut WhWorld, touching: *mut u32) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, touching) = unsafe {
            (
                &mut open_mut(world)?.world,
                (!touching.is_null()).then(|| output(touching)).transpose()?,
            )
        };
        let count = world.update().and_then(|()| Ok(world.pairs()?.count()));
        if let (Some(touching), Ok(count) | Err(Error::TooManyPairs { needed: count, .. })) =
            (touching, count)
        {
            touching.write(u32::try_from(count).unwrap_or(u32::MAX))?;
        }
        Ok(count.map(drop)?)
    })
}

/// Two colliders, with the lower index first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhHandlePair {
    a: WhHandle,
    b: WhHandle,
}

/// The pairs that touch, and did not at the update before.
pub const WH_BEGAN: u32 = 1;
/// The pairs that touched at the update before, and no longer do.
pub const WH_ENDED: u32 = 2;
/// All pairs that touch.
pub const WH_TOUCHING: u32 = 3;

/// Lists the pairs that `which` names, in the order of their handles: `WH_BEGAN`, `WH_ENDED` or `WH_TOUCHING`.
/// Two levels never make a pair. This call and the next need an update since the last change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_pairs(
    world: *const WhWorld,
    which: u32,
    pairs: *mut WhHandlePair,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, out) = unsafe { (&open(world)?.world, list(pairs, capacity, count)?) };
        let named = |(a, b): (Handle, Handle)| WhHandlePair { a: a.into(), b: b.into() };
        match which {
            WH_BEGAN => out.finish_with(world.pairs()?.began().map(named)),
            WH_ENDED => out.finish_with(world.pairs()?.ended().map(named)),
            WH_TOUCHING => out.finish_with(world.pairs()?.touching().map(named)),
            _ => Err(WH_BAD_ARGUMENT),
        }
    })
}

/// Lists the manifolds of the pairs that touch, with points up to `margin` apart. A level is always `a`, and has a
/// contact for each triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_contacts(
    world: *const WhWorld,
    margin: f32,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, mut out) = unsafe { (&open(world)?.world, list(contacts, capacity, count)?) };
        world.pairs()?.manifolds(margin).for_each(|a, b, manifold| {
            out.push(WhContact::new(a, b, manifold));
        });
        out.finish()
    })
}
