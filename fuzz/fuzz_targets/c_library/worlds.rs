//! Any sequence of calls on a world, which is often too small for them.

use bytemuck::Zeroable;
use widehit::storage::Slot;
use widehit::{
    Chunk, Error, Foothold, Handle, Layers, Part, Ray, Vec3, World, WorldPairs, WorldView,
};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::results::WH_MAX_NEAREST;
use crate::shapes::WhLayers;
use crate::status::{Outcome, WhStatus};
use crate::twins::{self, Memory, Stored, cast, opaque, pointer, with};
use crate::walk::{WhFoothold, wh_world_walk};
use crate::world::queries::*;
use crate::world::*;

/// A `WhFilter`, with its fields in reach.
#[repr(C)]
struct Filter(*const WhLayers, Handle, u32);

fn outcome<T>(result: Result<T, Error>) -> Outcome<T> {
    result.map_err(Into::into)
}

pub fn world(input: &mut Input, stored: &Stored) {
    let [colliders, room]: [u32; 2] = [(); 2].map(|()| (input.byte() % 12).into());
    let bytes: usize = wh_world_bytes(colliders, room);
    let mut both = [(); 2].map(|()| (opaque::<WhWorld>(), Memory::new(bytes)));
    let [mut ours, mut spare] = both.each_mut().map(|(world, memory)| {
        let world: *mut WhWorld = &mut **world;
        expect_status(&Ok(()), c!(wh_world_init(world, colliders, room, memory.start(), bytes)));
        world
    });
    let mut slots = vec![Slot::EMPTY; colliders as usize];
    let mut memory = vec![Chunk::ZERO; World::chunks_for(slots.len(), room as usize)];
    let mut twin = World::new_in(&mut slots, &mut memory).unwrap();
    let mut footholds: (WhFoothold, Option<Foothold>) = (Zeroable::zeroed(), None);

    while !input.0.is_empty() {
        let (call, byte, layers) = (input.byte() % 10, input.byte(), twins::layers(input));
        let invented = Handle { index: (byte % 16).into(), generation: (byte / 16).into() };
        let collider: Handle = twin.handles().nth(byte.into()).unwrap_or(invented);
        let (own, word): (Layers, u64) = (layers.unwrap_or(Layers::ALL), u64::from(byte) << 29);
        let (named, layers_at) = (cast(collider), pointer(layers.as_ref()));
        match call {
            0 | 1 => {
                let (theirs, shape) = stored.shape(input);
                let handle = with!(shape | Hull | Level => outcome(twin.insert(shape, own, word)));
                expect(handle, |out| c!(wh_world_insert(ours, &theirs, layers_at, word, out)));
            }
            2 => {
                let (theirs, shape) = stored.shape(input);
                let done = with!(shape | Hull | Level => outcome(twin.restore(collider, shape, own, word)));
                expect_status(&done, c!(wh_world_restore(ours, named, &theirs, layers_at, word)));
            }
            3 => {
                let (theirs, shape) = stored.shape(input);
                let done = with!(shape | Hull | Level => outcome(twin.set(collider, shape)));
                expect_status(&done, c!(wh_world_set(ours, named, &theirs)));
            }
            4 => {
                let done: Outcome = outcome(twin.set_layers(collider, own));
                expect_status(&done, c!(wh_world_set_layers(ours, named, cast(own))));
            }
            5 => expect_status(&outcome(twin.remove(collider)), c!(wh_world_remove(ours, named))),
            6 => {
                let updated = twin.update().and_then(|()| Ok(twin.pairs()?.count() as u32));
                expect(outcome(updated), |out| c!(wh_world_update(ours, out)));
            }
            7 => {
                expect_status(
                    &Err::<(), _>(WhStatus::WH_SHARED_MEMORY),
                    c!(wh_world_copy(ours, ours)),
                );
                expect_status(&Ok(()), c!(wh_world_copy(spare, ours)));
                (ours, spare) = (spare, ours);
                twin.set_generation(byte.into());
                expect_status(&Ok(()), c!(wh_world_set_generation(ours, byte.into())));
            }
            8 => pairs(ours, outcome(twin.pairs()), input),
            _ => {
                let view = twin.view().skipping(collider).ignoring(byte.into());
                let view: WorldView = layers.map_or(view, |layers| view.with_layers(layers));
                let filter = Filter(layers_at, collider, byte.into());
                searches((ours, pointer(Some(&filter))), view, &mut footholds, input, stored);
            }
        }
        let word = twin.pairs().map_or(twin.word(collider), |pairs| pairs.word(collider));
        expect(outcome(word), |out| c!(wh_world_word(ours, named, out)));
        expect(Ok(twin.generation()), |out| c!(wh_world_generation(ours, out)));
    }
}

fn pairs(ours: *const WhWorld, twin: Outcome<WorldPairs>, input: &mut Input) {
    let (room, margin) = (input.byte(), input.float());
    let lists: [(u32, Outcome<Vec<_>>); 4] = [
        (0, Err(WhStatus::WH_BAD_ARGUMENT)),
        (WH_BEGAN, twin.map(|it| it.began().collect())),
        (WH_ENDED, twin.map(|it| it.ended().collect())),
        (WH_TOUCHING, twin.map(|it| it.touching().collect())),
    ];
    for (which, list) in lists {
        expect_list(room, list, |out, room, count| {
            c!(wh_world_pairs(ours, which, out, room, count))
        });
    }
    let mut contacts: Vec<Vec<Field>> = Vec::new();
    let listed =
        twin.map(|it| it.manifolds(margin).for_each(|a, b, it| contacts.push(all![a, b, *it])));
    expect_list(room, listed.map(|()| contacts), |out, room, count| {
        c!(wh_world_contacts(ours, margin, out, room, count))
    });
}

fn searches(
    (ours, filter): (*const WhWorld, *const WhFilter),
    view: WorldView,
    (foothold, last): &mut (WhFoothold, Option<Foothold>),
    input: &mut Input,
    stored: &Stored,
) {
    let ((query, shape), room) = (stored.shape(input), input.byte() % (WH_MAX_NEAREST as u8 + 1));
    let (ray, motion, limit): (Ray, Vec3, f32) = (input.shape(), input.vector(), input.float());
    let ((options, walk), (camera, frustum)) = (twins::walk(input), twins::camera(input));

    expect(Ok(found(view.cast(&ray))), |out| c!(wh_world_cast(ours, filter, &cast(ray), out)));
    expect(with!(shape | Hull => Ok(found(view.sweep(&shape, motion)))), |out| {
        c!(wh_world_sweep(ours, filter, &query, cast(motion), out))
    });
    let (mut parts, mut handles) = ([Part::default(); 12], [Handle::default(); 12]);
    let touched = with!(shape | Hull => Ok(view.overlapping(&shape, &mut parts).unwrap().to_vec()));
    expect_list(room, touched, |out, room, count| {
        c!(wh_world_overlaps(ours, filter, &query, out, room, count))
    });
    let seen: Vec<Handle> = view.cull(&frustum, &mut handles).unwrap().to_vec();
    expect_list(room, Ok(seen), |out, room, count| {
        c!(wh_world_cull(ours, filter, &camera, out, room, count))
    });
    let mut slots = vec![None; room.into()];
    let nearest = with!(shape | Hull => {
        Ok(view.nearest(&shape, limit, &mut slots).iter().copied().map(found).collect())
    });
    expect_list(room, nearest, |out, room, count| {
        c!(wh_world_nearest(ours, filter, &query, limit, out, room, count))
    });

    let (taken, mut velocity) =
        (with!(shape => Ok(view.walk(&shape, motion, &walk, *last))), cast(motion));
    let expected = taken.map(|it| {
        let [x, y, z] = it.turn.axes;
        all![step(&it.moved), surface(it.pusher), it.carried, x, y, z]
    });
    expect(expected, |out| {
        c!(wh_world_walk(
            ours,
            filter,
            &query,
            cast(motion),
            &options,
            &mut velocity,
            foothold,
            out
        ))
    });
    expect_value(taken.map_or(motion, |it| it.moved.clip(motion)), &velocity);
    *last = taken.map_or(*last, |it| it.foothold);
}
