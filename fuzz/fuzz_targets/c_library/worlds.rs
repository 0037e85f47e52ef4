//! Any sequence of calls on a world, which is often too small for them.
//!
//! Outside the contract's range an answer may depend on the shape of the tree. So the twin has the very same history.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::c_void;

use bytemuck::Zeroable;
use widehit::storage::{LentWorld, Slot};
use widehit::{
    Chunk, Foothold, Handle, Layers, Manifold, Part, Ray, Vec3, World, WorldPairs, WorldView,
};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::results::WH_MAX_NEAREST;
use crate::shapes::{WhLayers, WhShape};
use crate::status::{Outcome, WhStatus};
use crate::twins::{self, Memory, Stored, Twin, cast, opaque, pointer, with};
use crate::walk::{WhFoothold, wh_world_walk};
use crate::world::colliders::*;
use crate::world::pairs::*;
use crate::world::queries::*;
use crate::world::*;

/// A `WhFilter`, with its fields in reach.
#[repr(C)]
struct Filter(*const WhLayers, Handle, u32, u32);

/// The same for a `WhContactSearch`.
#[repr(C)]
struct Search(*const WhLayers, u32, u32, bool);

/// The same for a `WhCollider`.
#[repr(C)]
struct Collider(u64, WhShape, Layers, f32, u32);

/// Runs the jobs whose bits are set in the byte that `context` points to.
unsafe extern "C" fn run_some(context: *mut c_void, jobs: *mut WhJob, count: u32) {
    let chosen: u8 = c!(*context.cast());
    for index in (0..count as usize).rev().filter(|index| chosen >> index & 1 == 1) {
        ok(c!(wh_job_run(jobs.add(index))));
    }
}

fn bytes_of(shape: &WhShape) -> [u8; size_of::<WhShape>()] {
    // SAFETY: the library's constructors write every byte.
    unsafe { std::mem::transmute_copy(shape) }
}

/// Sets up to 64 volumes of one kind at a time, as C does.
fn set_in_runs(
    world: &mut World<LentWorld<'_, 'static>>,
    mut colliders: &[Handle],
    mut shapes: &[Twin],
) -> Outcome {
    fn like<S: Copy + 'static>(_first: S, shapes: &[Twin]) -> Vec<S> {
        let typed =
            |&it: &Twin| with!(it: solid | Level => Ok((&it as &dyn Any).downcast_ref().copied()));
        shapes.iter().map_while(|shape| typed(shape).ok()?).collect()
    }
    while let Some(&first) = shapes.first() {
        let is_placed: bool = matches!(first, Twin::Hull(_) | Twin::Compound(_) | Twin::Level(_));
        let most: usize = if is_placed { 1 } else { 64 };
        let len: usize = with!(first: solid | Level => {
            let run = like(first, &shapes[..shapes.len().min(most)]);
            outcome(world.set_all(&colliders[..run.len()], &run)).map(|()| run.len())
        })?;
        (colliders, shapes) = (&colliders[len..], &shapes[len..]);
    }
    Ok(())
}

pub fn world(input: &mut Input, stored: &Stored) {
    let [colliders, room]: [u32; 2] = [(); 2].map(|()| (input.byte() % 12).into());
    let bytes: usize = wh_world_bytes(colliders, room);
    let mut both = [(); 2].map(|()| (opaque::<WhWorld>(), Memory::new(bytes)));
    let [mut ours, mut spare] = both.each_mut().map(|(world, memory)| {
        let world: *mut WhWorld = &mut **world;
        ok(c!(wh_world_init(world, colliders, room, memory.start(), bytes)));
        world
    });
    let chunks: usize = World::chunks_for(colliders as usize, room as usize);
    let mut memories =
        [(); 2].map(|()| (vec![Slot::EMPTY; colliders as usize], vec![Chunk::ZERO; chunks]));
    let [mut twin, mut spare_twin] =
        memories.each_mut().map(|(slots, memory)| World::new_in(slots, memory).unwrap());
    let mut footholds: (WhFoothold, Option<Foothold>) = (Zeroable::zeroed(), None);
    let mut given: HashMap<Handle, WhShape> = HashMap::new();

    while !input.0.is_empty() {
        let (call, byte, layers) = (input.byte() % 15, input.byte(), twins::layers(input));
        let invented = Handle { index: (byte % 16).into(), generation: (byte / 16).into() };
        let collider: Handle = twin.handles().nth(byte.into()).unwrap_or(invented);
        let (own, word): (Layers, u64) = (layers.unwrap_or(Layers::ALL), u64::from(byte) << 29);
        let (named, layers_at) = (cast(collider), pointer(layers.as_ref()));
        match call {
            0 | 1 => {
                let (theirs, shape) = stored.shape(input);
                let handle = with!(shape: solid | Level => outcome(twin.insert(shape, own, word)));
                given.extend(handle.map(|handle| (handle, theirs)));
                expect(handle, |out| c!(wh_world_insert(ours, &theirs, layers_at, word, out)));
            }
            2 => {
                let (theirs, shape) = stored.shape(input);
                let done = with!(shape: solid | Level => outcome(twin.restore(collider, shape, own, word)));
                given.extend(done.map(|()| (collider, theirs)));
                expect_status(&done, c!(wh_world_restore(ours, named, &theirs, layers_at, word)));
            }
            3 => {
                let (theirs, shape) = stored.shape(input);
                let done = with!(shape: solid | Level => outcome(twin.set(collider, shape)));
                given.extend(done.map(|()| (collider, theirs)));
                expect_status(&done, c!(wh_world_set(ours, named, &theirs)));
            }
            4 => {
                let done: Outcome = outcome(twin.set_layers(collider, own));
                expect_status(&done, c!(wh_world_set_layers(ours, named, cast(own))));
            }
            5 => expect_status(&outcome(twin.remove(collider)), c!(wh_world_remove(ours, named))),
            6 => {
                let updated = twin.update().and_then(|()| Ok(twin.pairs()?.count() as u32));
                let (mut jobs, mut chosen) = (opaque::<[WhJob; 4]>(), byte >> 4);
                let (first, context) = (jobs.as_mut_ptr(), (&raw mut chosen).cast());
                expect(outcome(updated), |out| match u32::from(byte % 5) {
                    0 => c!(wh_world_update(ours, out)),
                    len => c!(wh_world_update_with(ours, first, len, Some(run_some), context, out)),
                });
            }
            7 => {
                expect_status(
                    &Err::<(), _>(WhStatus::WH_SHARED_MEMORY),
                    c!(wh_world_copy(ours, ours)),
                );
                ok(c!(wh_world_copy(spare, ours)));
                spare_twin.copy_from(&twin).unwrap();
                (ours, spare, twin, spare_twin) = (spare, ours, spare_twin, twin);
                twin.set_generation(byte.into());
                ok(c!(wh_world_set_generation(ours, byte.into())));
            }
            8 => pairs(ours, outcome(twin.pairs()), collider, input),
            9 => {
                let margin: f32 = input.float();
                let done: Outcome = outcome(twin.set_margin(collider, margin));
                expect_status(&done, c!(wh_world_set_margin(ours, named, margin)));
            }
            10 => {
                let group: u32 = (input.byte() % 3).into();
                let done: Outcome = outcome(twin.set_group(collider, group));
                expect_status(&done, c!(wh_world_set_group(ours, named, group)));
            }
            11 => {
                // Each of a few shapes is repeated, so that there are long runs of one kind.
                let few: [(WhShape, Twin); 3] = [(); 3].map(|()| stored.shape(input));
                let all = || twin.handles().chain((byte % 7 == 0).then_some(collider));
                let handles: Vec<Handle> = all().cycle().take(byte.into()).collect();
                let (theirs, shapes): (Vec<WhShape>, Vec<Twin>) =
                    (0..handles.len()).map(|at| few[at * 3 / handles.len()]).unzip();
                let is_good = |&at: &usize| {
                    twin.contains(handles[at])
                        && !matches!(shapes[at], Twin::Triangle(_) | Twin::Unknown)
                };
                given.extend(
                    (0..handles.len()).take_while(is_good).map(|at| (handles[at], theirs[at])),
                );
                let done: Outcome = set_in_runs(&mut twin, &handles, &shapes);
                let (first, len) = (handles.as_ptr().cast(), handles.len() as u32);
                expect_status(&done, c!(wh_world_set_all(ours, first, theirs.as_ptr(), len)));
            }
            12 if byte % 4 == 0 => {
                twin.clear();
                ok(c!(wh_world_clear(ours)));
            }
            12 => expect_list(byte, Ok(twin.handles().collect()), |out, room, count| {
                c!(wh_world_handles(ours, out, room, count))
            }),
            _ => {
                let group: u32 = (byte % 3).into();
                let view =
                    twin.view().skipping(collider).ignoring(byte.into()).skipping_group(group);
                let view: WorldView = layers.map_or(view, |layers| view.with_layers(layers));
                let filter = Filter(layers_at, collider, byte.into(), group);
                searches((ours, pointer(Some(&filter))), view, &mut footholds, input, stored);
            }
        }
        let word = twin.pairs().map_or(twin.word(collider), |pairs| pairs.word(collider));
        expect(outcome(word), |out| c!(wh_world_word(ours, named, out)));
        let mut read: Box<Collider> = opaque();
        let status: WhStatus = c!(wh_world_get(ours, named, (&raw mut *read).cast()));
        expect_status(&outcome(twin.word(collider)), status);
        if twin.contains(collider) {
            let Collider(word, shape, layers, margin, group) = *read;
            assert_eq!(bytes_of(&shape), bytes_of(&given[&collider]));
            assert_eq!((Ok(word), Ok(layers)), (twin.word(collider), twin.layers(collider)));
            assert_eq!((Ok(margin), Ok(group)), (twin.margin(collider), twin.group(collider)));
        }
        expect(Ok(twin.generation()), |out| c!(wh_world_generation(ours, out)));
    }
}

pub fn pairs(ours: *const WhWorld, twin: Outcome<WorldPairs>, collider: Handle, input: &mut Input) {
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

    let partners = twin.and_then(|it| outcome(it.partners(collider))).map(Vec::from_iter);
    expect_list(room, partners, |out, room, count| {
        c!(wh_world_partners(ours, cast(collider), out, room, count))
    });

    let (layers, [parts, part, flags]) = (twins::layers(input), [(); 3].map(|()| input.byte() % 4));
    let search = Search(pointer(layers.as_ref()), parts.into(), part.into(), flags == 1);
    let listed = twin.and_then(|it| {
        let all = layers.map_or(it.manifolds(margin), |own| it.manifolds(margin).with_layers(own));
        let mut parts = if search.3 { all.merged() } else { all }.split(parts.into());
        let (part, mut found) = (parts.nth(part.into()).ok_or(WhStatus::WH_BAD_INDEX)?, Vec::new());
        part.for_each(|a, b, it| found.push(all![a, b, *it]));
        Ok(found)
    });
    expect_list(room, listed, |out, room, count| {
        c!(wh_world_contacts_with(ours, pointer(Some(&search)), margin, out, room, count))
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
    expect(with!(shape: solid => Ok(found(view.sweep(&shape, motion)))), |out| {
        c!(wh_world_sweep(ours, filter, &query, cast(motion), out))
    });
    let mut hits = vec![None; 1024];
    let hits = view.cast_all(&ray, &mut hits).unwrap().iter().copied().map(found);
    expect_list(room, Ok(hits.collect()), |out, room, count| {
        c!(wh_world_cast_all(ours, filter, &cast(ray), out, room, count))
    });
    let rays: Vec<Ray> = [ray, input.shape()].into_iter().cycle().take(room.into()).collect();
    let mut are_clear: Vec<bool> = vec![false; rays.len()];
    view.lines_of_sight(&rays, &mut are_clear).unwrap();
    expect_each(rays.len(), Ok(are_clear), |out| {
        c!(wh_world_lines_of_sight(ours, filter, rays.as_ptr().cast(), room.into(), out))
    });
    let (turn, swing) = twins::swing(input);
    expect(with!(shape: solid => Ok(found(view.swing(&shape, &swing)))), |out| {
        c!(wh_world_swing(ours, filter, &query, &turn, out))
    });
    let (merged, mut contacts) = (room % 2 == 1, Vec::new());
    let add = |part: Part, it: &Manifold| {
        contacts.push(all![part, part.query_part.map_or(all![Unnamed], |own| all![own]), *it]);
    };
    let listed: Outcome = with!(shape: solid => {
        let all = view.contacts(&shape, limit);
        if merged { all.merged() } else { all }.for_each(add);
        Ok(())
    });
    expect_list(room, listed.map(|()| contacts), |out, room, count| {
        c!(wh_world_shape_contacts(ours, filter, &query, limit, merged, out, room, count))
    });
    let (mut parts, mut handles) = ([Part::default(); 12], [Handle::default(); 12]);
    let touched = with!(shape: solid => Ok(view.overlapping(&shape, &mut parts).unwrap().to_vec()));
    expect_list(room, touched, |out, room, count| {
        c!(wh_world_overlaps(ours, filter, &query, out, room, count))
    });
    let seen: Vec<Handle> = view.cull(&frustum, &mut handles).unwrap().to_vec();
    expect_list(room, Ok(seen), |out, room, count| {
        c!(wh_world_cull(ours, filter, &camera, out, room, count))
    });
    let mut slots = vec![None; room.into()];
    let nearest = with!(shape: solid => {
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
