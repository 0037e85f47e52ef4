//! A world's colliders: to add, change, remove and read back.

use core::mem::MaybeUninit;

use bytemuck::{must_cast, must_cast_slice};
use widehit::traits::WorldShape;
use widehit::{AnyShape, Backend, Handle, Layers, for_c};

use super::{Lent, WhWorld};
use crate::kinds::{Given, Kind, WH_COMPOUND, WH_HULL, WH_LEVEL, all_given, given, with_kind};
use crate::opaque::{open, open_mut};
use crate::pointers::{input, inputs, list, optional, optional_output, output, written};
use crate::results::WhHandle;
use crate::shapes::{WhAabb, WhLayers, WhShape};
use crate::status::WhStatus::{WH_NOT_BUILT_IN, WH_WRONG_KIND};
use crate::status::{Outcome, WhStatus, require, status};

impl Lent {
    /// Notes how a collider's `shape` was placed, if it is no volume. The collider has just been given that shape.
    #[inline(never)]
    fn note_placing(&mut self, collider: Handle, shape: &Given) {
        if let (Some(place), Some(placing)) =
            (self.placings.get_mut(collider.index as usize), shape.placing())
        {
            place.0 = placing;
        }
    }

    fn set(&mut self, collider: Handle, shape: &Given) -> Outcome {
        with_kind!(shape: solid | Level => self.world.set(collider, shape))?;
        self.note_placing(collider, shape);
        Ok(())
    }

    /// Sets the first of some `shapes`, and up to a block of those after it that are of its type. Returns how many.
    fn set_run<S: Kind + WorldShape<'static>>(
        &mut self,
        _first: S,
        colliders: &[Handle],
        shapes: &[Given],
    ) -> Outcome<usize> {
        let (mut block, mut len) = ([const { MaybeUninit::<S>::uninit() }; 64], 0);
        for (place, shape) in block.iter_mut().zip(shapes.iter().map_while(|it| it.get::<S>().ok()))
        {
            place.write(shape);
            len += 1;
        }
        // SAFETY: the loop has written so many.
        let run = unsafe { written(block.get_mut(..len).unwrap_or_default()) };
        self.world.set_all(colliders.get(..len).unwrap_or_default(), run)?;
        Ok(len)
    }

    /// A collider's shape, as it was given.
    fn shape(&self, collider: Handle) -> Outcome<WhShape> {
        let placed = |kind: u32| {
            let placing = self.placings.get(collider.index as usize).ok_or(WH_WRONG_KIND)?;
            Ok(WhShape::new(kind, |fields| fields.hull = placing.0))
        };
        match self.world.shape(collider)? {
            AnyShape::Sphere(it) => Ok(it.into()),
            AnyShape::Aabb(it) => Ok(it.into()),
            AnyShape::Obb(it) => Ok(it.into()),
            AnyShape::Capsule(it) => Ok(it.into()),
            AnyShape::Cylinder(it) => Ok(it.into()),
            AnyShape::Hull(_) => placed(WH_HULL),
            AnyShape::Compound(_) => placed(WH_COMPOUND),
            AnyShape::Level(_) => placed(WH_LEVEL),
            _ => Err(WH_WRONG_KIND),
        }
    }
}

/// Adds a solid or a level. With null `layers` it meets all others. `word` is yours: an entity's id, say.
///
/// The shape is copied. But the world keeps the bytes of a hull or a compound, and a level's `WhLevel` itself: remove
/// its colliders before you move, unpack or overwrite that, or open it again.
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
        let (lent, shape, layers, collider) =
            unsafe { (open_mut(world)?, given(shape)?, optional(layers)?, output(collider)?) };
        let layers = layers.map_or(Layers::ALL, Layers::from);
        let handle = with_kind!(shape: solid | Level => lent.world.insert(shape, layers, word))?;
        lent.note_placing(handle, shape);
        collider.write(handle)
    })
}

/// Like `wh_world_insert`, under a handle that the collider had before or has in another world: to load a game, or
/// join one late. Set its margin and its group too. After the last one, set the generation, update, and pass over the
/// events of that update.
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
        let (lent, shape, layers) = unsafe { (open_mut(world)?, given(shape)?, optional(layers)?) };
        let (collider, layers) = (collider.into(), layers.map_or(Layers::ALL, Layers::from));
        with_kind!(shape: solid | Level => lent.world.restore(collider, shape, layers, word))?;
        lent.note_placing(collider, shape);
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
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { open_mut(world)?.set(collider.into(), given(shape)?) })
}

/// `wh_world_set` for `count` colliders. It is faster if volumes of one kind come together. A failure ends the call,
/// and the colliders before it keep their new shapes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set_all(
    world: *mut WhWorld,
    colliders: *const WhHandle,
    shapes: *const WhShape,
    count: u32,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (lent, colliders, shapes) =
            unsafe { (open_mut(world)?, inputs(colliders, len)?, all_given(shapes, len)?) };
        let (mut colliders, mut shapes): (&[Handle], &[Given]) =
            (must_cast_slice(colliders), shapes);
        while let (Some(&collider), Some(first)) = (colliders.first(), shapes.first()) {
            // Without SIMD a run gains nothing, and its loop would cost every call of `wh_world_set` flash.
            let done: usize = if first.placing().is_some() || Backend::best() == Backend::SCALAR {
                lent.set(collider, first).map(|()| 1)?
            } else {
                with_kind!(first: volume => lent.set_run(first, colliders, shapes)?)
            };
            colliders = colliders.get(done..).unwrap_or_default();
            shapes = shapes.get(done..).unwrap_or_default();
        }
        Ok(())
    })
}

/// Tells the world that a collider's height field has been dug, or has new holes. `changes` is what that call gave.
/// Do so before the world's next search or update, which will test again only what lies there.
///
/// Unless `region` is null, it gets the changes where the collider is placed: wake what that overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_reshape(
    world: *mut WhWorld,
    collider: WhHandle,
    changes: *const WhAabb,
    region: *mut WhAabb,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, changes, region) =
            unsafe { (&mut open_mut(world)?.world, *input(changes)?, optional_output(region)?) };
        require(cfg!(feature = "height-field"), WH_NOT_BUILT_IN)?;
        require(matches!(world.shape(collider.into())?, AnyShape::Level(_)), WH_WRONG_KIND)?;
        let placed: WhAabb =
            must_cast(for_c::reshape(world, collider.into(), &must_cast(changes))?);
        region.map_or(Ok(()), |region| region.write(placed))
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

/// Gives a collider a margin of up to 2^24, for a solver that looks ahead: what it can travel in a tick. Two that are
/// within the sum of theirs get contacts, and take the room of a pair. Events and searches take no notice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set_margin(
    world: *mut WhWorld,
    collider: WhHandle,
    margin: f32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| Ok(unsafe { open_mut(world)? }.world.set_margin(collider.into(), margin)?))
}

/// Puts a collider in a group, whose number you choose, or with zero in none. Two of one group never pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_set_group(
    world: *mut WhWorld,
    collider: WhHandle,
    group: u32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| Ok(unsafe { open_mut(world)? }.world.set_group(collider.into(), group)?))
}

/// Removes a collider. Its index is free at once, and the next update ends its pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_remove(world: *mut WhWorld, collider: WhHandle) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| Ok(unsafe { open_mut(world)? }.world.remove(collider.into())?))
}

/// Removes every collider. The next update ends all pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_clear(world: *mut WhWorld) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { open_mut(world) }.map(|lent| lent.world.clear()))
}

/// Lists the handles of all colliders, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_handles(
    world: *const WhWorld,
    colliders: *mut WhHandle,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe {
        list(colliders, capacity, count)?.finish_with(open(world)?.world.handles())
    })
}

/// All that a world knows of a collider. With its handle, that is enough to restore it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhCollider {
    word: u64,
    /// As you gave it. So a hull, a compound or a level has your pointer of that time: save what that stands for.
    shape: WhShape,
    layers: WhLayers,
    margin: f32,
    group: u32,
}

/// Reads a collider back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_get(
    world: *const WhWorld,
    collider: WhHandle,
    found: *mut WhCollider,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (lent, found) = unsafe { (open(world)?, output(found)?) };
        let (world, collider) = (&lent.world, collider.into());
        found.write(WhCollider {
            word: world.word(collider)?,
            shape: lent.shape(collider)?,
            layers: must_cast(world.layers(collider)?),
            margin: world.margin(collider)?,
            group: world.group(collider)?,
        })
    })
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
