//! Worlds against a brute-force model.

mod groups;
mod history;
mod lending;
mod limits;
mod margins;
mod owning;
mod riding;
mod vast;
mod walking;

use widehit::storage::{Slot, WorldMemory};
use widehit::{
    Aabb, ArrayWorld, Backend, Chunk, Handle, Layers, Ray, Sphere, Vec3, VecTree, VecWorld, World,
};

use crate::support::drift::{Drift, Ours};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{AWKWARD, awkward, pruning_like};
use crate::support::world_model::{Model, Thing};

/// Starts with `count` colliders, and does `steps` of all operations.
fn exercise<M: WorldMemory<'static>>(
    world: &mut World<M>,
    seed: u64,
    [count, steps]: [usize; 2],
    kinds: usize,
    reach: usize,
) -> Model {
    let (mut model, mut rng) = (Model::default(), Rng(seed));
    model.has_margins = seed % 2 == 1;
    (0..count).for_each(|_| model.insert(world, Thing::new(&mut rng, kinds, reach)));
    for step in 0..steps {
        model.act(world, &mut rng, kinds, reach);
        if step % 64 == 0 {
            model.update(world);
            if world.pairs().is_ok() {
                model.check_manifolds(world, rng.pick(&[0.0, 0.25]));
            }
        }
    }
    model
}

#[test]
fn every_operation_on_every_kind() {
    for (seed, backend) in (0..rounds(6) as u64).zip(Backend::available().cycle()) {
        let mut world = VecWorld::new();
        world.set_backend(backend);
        let (count, reach) = [(0, 2), (30, 4), (120, 8), (40, 1)][seed as usize % 4];
        let model = exercise(&mut world, seed, [count, 400], 10, reach);
        assert!(model.events > 100 && model.refusals == 0, "{}", model.events);
    }
}

/// These last long enough for the tree to be sorted several times over, a little in each frame.
#[test]
fn long_lives() {
    for seed in 0..rounds(2) as u64 {
        let model = exercise(&mut VecWorld::new(), seed, [200, 2_500], 2, 10);
        assert!(model.events > 2_000, "{}", model.events);
    }
}

#[test]
fn worlds_that_run_out_of_room() {
    let (mut refusals, mut events) = (0, 0);
    for seed in 0..rounds(4) as u64 {
        let inline = exercise(&mut ArrayWorld::<24, 12>::new(), seed, [16, 600], 10, 2);
        // Lent memory may hold anything.
        let mut memory =
            vec![bytemuck::cast::<_, Chunk>([0xdead_beef_u32; 8]); World::chunks_for(40, 30)];
        let lent = exercise(
            &mut World::new_in(&mut [Slot::EMPTY; 40], &mut memory).unwrap(),
            seed,
            [30, 600],
            4,
            2,
        );
        (refusals, events) = (
            refusals + inline.refusals.min(lent.refusals),
            events + inline.events.min(lent.events),
        );
    }
    assert!(refusals > 20 && events > 200 || rounds(4) < 4, "{refusals} {events}");
}

/// The pairs of a fresh tree are the oracle here, and `tree.rs` holds those to brute force.
#[test]
fn large_and_awkward_scenes() {
    let scenes =
        AWKWARD.iter().map(|name| awkward(name, 1_500)).chain([pruning_like(rounds(8_000))]);
    for (boxes, (odds, churn)) in scenes.zip([(1, 0), (3, 20), (10, 40)].into_iter().cycle()) {
        let is_finite = |aabb: &Aabb| aabb.center().is_finite() && !aabb.is_empty();
        let mut scene = Drift::new(boxes.into_iter().filter(is_finite).collect(), odds, churn);
        let (mut ours, mut tree) = (Ours::new(&scene), VecTree::new());
        scene.start(&mut ours);
        for frame in 0..160 {
            scene.frame(&mut ours);
            if frame % 40 == 39 {
                let (world, mut expected) = (&ours.world, Vec::new());
                tree.rebuild(&scene.boxes()).unwrap();
                tree.pairs().for_each(|a, b| expected.push([a as u64, b as u64]));
                let words = |(a, b)| [a, b].map(|handle| world.word(handle).unwrap());
                let mut found = Vec::from_iter(world.pairs().unwrap().touching().map(words));
                found.iter_mut().for_each(|pair| pair.sort_unstable());
                found.sort_unstable();
                expected.sort_unstable();
                assert!(found == expected, "{} and {} pairs", found.len(), expected.len());
            }
        }
    }
}

#[test]
fn a_floor_keeps_thousands_of_partners_in_order() {
    let (mut world, mut rng) = (VecWorld::new(), Rng(3));
    let ball = |index: usize, height: f32| Sphere::new([index as f32, height, 0.0], 0.25);
    let mut balls = Vec::from_iter(
        (0..3_000).map(|index| (world.insert(ball(index, 0.0), Layers::ALL, 0).unwrap(), true)),
    );
    let floor = world.insert(Aabb::new([-9.0; 3], [9e3, 0.0, 9.0]), Layers::ALL, 0).unwrap();
    for _ in 0..60 {
        for _ in 0..100 {
            let index = rng.below(balls.len());
            balls[index].1 ^= true;
            world
                .set(balls[index].0, ball(index, if balls[index].1 { 0.25 } else { 0.3 }))
                .unwrap();
        }
        world.update().unwrap();
        let down = balls.iter().filter(|it| it.1).map(|it| it.0);
        assert!(world.pairs().unwrap().partners(floor).unwrap().eq(down));
    }
}

#[test]
fn a_sweep_names_the_face_and_the_point() {
    let (mut world, cube) = (VecWorld::new(), &*crate::support::world_model::CUBE);
    let door = world
        .insert(cube.placed([10.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0], 2.0), Layers::ALL, 0)
        .unwrap();
    let (part, hit) =
        world.view().sweep(&Sphere::new([0.0, 0.5, 1.5], 1.0), [14.0, 0.0, 0.0]).unwrap();
    assert!(
        (hit.time - 0.5).abs() < 1e-5 && hit.point.abs_diff_eq(&Vec3::new(8.0, 0.5, 1.5), 1e-4),
        "{hit:?}"
    );
    let (by_ray, _) = world.view().cast(&Ray::new([0.0, 0.5, 1.5], Vec3::X)).unwrap();
    assert!(
        part == by_ray && part.collider == door && part.face.is_some() && door != Handle::default()
    );
}

#[test]
fn clearing_ends_every_pair() {
    let (mut world, ball) = (VecWorld::new(), Sphere::new([0.0; 3], 1.0));
    world.set_backend(Backend::SCALAR);
    let [a, gone, b] = [0, 1, 2].map(|word| world.insert(ball, Layers::ALL, word).unwrap());
    world.remove(gone).unwrap();
    world.update().unwrap();
    world.clear();
    assert!(world.is_empty() && !world.contains(b) && !world.view().overlaps(&ball));
    world.update().unwrap();
    assert!(world.pairs().unwrap().ended().eq([(a, b)]));
    assert_eq!(world.backend(), Backend::SCALAR);
}
