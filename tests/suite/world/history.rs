//! Results depend on a world's contents, and not on how it came by them.

use widehit::storage::{Slot, WorldMemory};
use widehit::{ArrayWorld, Backend, Chunk, Handle, Layers, Sphere, VecWorld, World};

use super::exercise;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::world_model::transcript::transcript;
use crate::support::world_model::{Model, Thing};

const REACH: usize = 5;

/// Makes `world` hold what the model does, in a shuffled order.
fn restore<M: WorldMemory<'static>>(
    world: &mut World<M>,
    model: &Model,
    generation: u32,
    rng: &mut Rng,
) {
    Vec::from_iter(world.handles()).into_iter().for_each(|handle| world.remove(handle).unwrap());
    let mut things = Vec::from_iter(&model.things);
    while !things.is_empty() {
        let (&handle, thing) = things.swap_remove(rng.below(things.len()));
        world.restore(handle, thing.shape(), thing.layers, thing.word).unwrap();
        world.set_margin(handle, thing.margin).unwrap();
        world.set_group(handle, thing.group).unwrap();
    }
    world.set_generation(generation);
    world.update().unwrap();
}

/// The same frames for any world that has these contents.
fn play<M: WorldMemory<'static>>(world: &mut World<M>, mut model: Model) -> String {
    let (mut rng, mut text) = (Rng(9), String::new());
    for _ in 0..3 {
        let (leaver, _) =
            model.things.iter().nth(rng.below(model.things.len())).map(|(&a, &b)| (a, b)).unwrap();
        model.things.remove(&leaver);
        world.remove(leaver).unwrap();
        (0..2).for_each(|_| model.insert(world, Thing::new(&mut rng, 6, REACH)));
        model.drift(world, REACH);
        world.update().unwrap();
        text += &transcript(world, REACH);
    }
    text
}

#[test]
fn a_copy_a_rollback_and_a_late_joiner_stay_in_lockstep() {
    let mut unseen = vec!["Manifold", "RayHit", "ShapeHit", "ground: Some", "wall: Some"];
    for seed in 0..rounds(2).max(2) as u64 {
        let (mut host, mut rng) = (VecWorld::new(), Rng(seed));
        let mut model = exercise(&mut host, seed, [60, 300], 10, REACH);
        model.update(&mut host);
        let (saved, generation) = (host.clone(), host.generation());
        let expected = play(&mut host, model.clone());
        unseen.retain(|result| !expected.contains(result));

        for backend in Backend::available() {
            let (mut slots, mut memory) =
                (vec![Slot::EMPTY; 500], vec![Chunk::ZERO; World::chunks_for(500, 2_000)]);
            let mut copy = World::new_in(&mut slots, &mut memory).unwrap();
            copy.copy_from(&saved).unwrap();
            copy.set_backend(backend);
            assert!(transcript(&copy, REACH) == transcript(&saved, REACH));
            assert!(play(&mut copy, model.clone()) == expected, "a copy on {backend}");

            let (mut joiner, mut stranger) = (VecWorld::new(), VecWorld::new());
            exercise(&mut stranger, seed + 99, [150, 60], 10, 9);
            for (name, world) in
                [("joiner", &mut joiner), ("stranger", &mut stranger), ("rollback", &mut host)]
            {
                world.set_backend(backend);
                restore(world, &model, generation, &mut rng);
                assert!(play(world, model.clone()) == expected, "a {name} on {backend}");
            }
        }
    }
    assert!(unseen.is_empty(), "the frames never gave {unseen:?}");
}

#[test]
fn indices_that_a_restored_handle_skips_touch_nothing() {
    let (ball, mut world) = (Sphere::new([0.0; 3], 1.0), ArrayWorld::<8, 1>::new());
    let handles = [4, 5, 6].map(|index| Handle { index, generation: 1 });
    handles.iter().for_each(|&handle| world.restore(handle, ball, Layers::ALL, 0).unwrap());

    // A copy and a refused update both make the next one search around every index.
    let mut copy = VecWorld::new();
    copy.copy_from(&world).and_then(|()| copy.update()).unwrap();
    assert_eq!(copy.pairs().unwrap().count(), 3);
    assert!(world.update().is_err());
    world.remove(handles[2]).and_then(|()| world.update()).unwrap();
    assert!(world.pairs().unwrap().began().eq([(handles[0], handles[1])]));
}

#[test]
fn small_worlds_with_gaps_among_their_handles_match_the_model() {
    fn play(mut world: World<impl WorldMemory<'static>>, rng: &mut Rng) -> usize {
        let mut model = Model::default();
        for _ in 0..6 {
            model.adopt(&mut world, rng.below(10) as u32, Thing::new(rng, 10, 1));
            (0..rng.below(5)).for_each(|_| model.act(&mut world, rng, 10, 1));
        }
        model.update(&mut world);
        model.events
    }
    let rng = &mut Rng(8);
    let both = |_| play(ArrayWorld::<10, 3>::new(), rng) + play(VecWorld::new(), rng);
    assert!((0..rounds(100).max(10)).map(both).sum::<usize>() > 20);
}
