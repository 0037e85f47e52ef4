//! Any sequence of operations on a world, against the brute-force model. Then any numbers, which must not panic.

#![no_main]

use widehit::{
    Aabb, ArrayWorld, Backend, Capsule, Cylinder, Layers, Obb, Ray, Sphere, Vec3, VecWorld, Walk,
    WorldView,
};
use widehit_fuzz::Input;
use widehit_fuzz::support::level_checks::Walker;
use widehit_fuzz::support::world_model::transcript::transcript;
use widehit_fuzz::support::world_model::{CUBE, Choose, Model, Thing};

struct Bytes<'a>(Input<'a>);

impl Choose for Bytes<'_> {
    fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.byte()) % bound
    }
}

fn any_numbers(mut input: Input) {
    let (mut world, mut foothold) = (ArrayWorld::<16, 120>::new(), None);
    for _ in 0..4 {
        let level =
            CUBE.placed(input.vector(), [input.float(), input.float(), 0.0, 1.0], input.float());
        let first = world.insert(level, Layers::ALL, 0).unwrap();
        world.insert(input.shape::<Aabb>(), Layers::ALL, 0).unwrap();
        world.insert(input.shape::<Sphere>(), Layers::ALL, 0).unwrap();
        world.insert(input.shape::<Cylinder>(), Layers::ALL, 0).unwrap();
        world.update().unwrap();
        world
            .pairs()
            .unwrap()
            .manifolds(input.float())
            .for_each(|a, b, _| assert_ne!(a.collider, b.collider));

        let (view, body, motion) = (world.view(), input.shape::<Capsule>(), input.vector());
        let ray: Ray = input.shape();
        assert!(view.cast(&ray).is_none_or(|(part, _)| world.contains(part.collider)));
        assert!(view.nearest(&body, input.float(), &mut [None; 3]).iter().all(Option::is_some));
        foothold = view
            .walk(&body, motion, &Walk::Y_UP.with_step_height(input.float()), foothold)
            .foothold;
        let _ = view.walk(&input.shape::<Cylinder>(), motion, &Walk::Y_UP, foothold);
        world.set(first, input.shape::<Obb>()).unwrap();
    }
}

/// A character that starts clear of everything ends so.
fn walks(view: WorldView, from: &mut Bytes, reach: usize) {
    let (mut center, walk) = (from.point(reach), Walk::Y_UP.with_step_height(0.3));
    let body = |center: Vec3, radius: f32| Capsule::standing(center, Vec3::Y, radius, radius + 0.5);
    for _ in 0..3 {
        if view.overlaps(&body(center, 0.26)) {
            return;
        }
        let step = view.walk(&body(center, 0.25), from.point(1), &walk, None);
        center += step.moved.offset;
        assert!(!step.moved.stuck && !view.overlaps(&body(center, 0.249)), "{center:?} {step:?}");
    }
}

/// A world that is filled again under the same handles has the same pairs, and gives the same next handle.
fn rejoins(world: VecWorld<'static>, mut joiner: VecWorld<'static>) {
    joiner.clear();
    for handle in world.handles() {
        let (layers, word) = (world.layers(handle).unwrap(), world.word(handle).unwrap());
        joiner.restore(handle, world.shape(handle).unwrap(), layers, word).unwrap();
        joiner.set_group(handle, world.group(handle).unwrap()).unwrap();
    }
    joiner.set_generation(world.generation());
    joiner.update().unwrap();
    assert!(joiner.pairs().unwrap().touching().eq(world.pairs().unwrap().touching()));
    let [first, second] = [joiner, world].map(|mut it| it.insert(Sphere::EMPTY, Layers::ALL, 0));
    assert_eq!(first, second);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut from = Bytes(Input(bytes));
    let (kinds, reach) = (2 + from.below(9), 1 + from.below(6));
    if from.below(4) == 0 {
        return any_numbers(from.0);
    }
    let (mut world, mut model) = (ArrayWorld::<32, 24>::new(), Model::default());
    model.has_margins = true;
    let mut stroll = Bytes(Input(from.0.0));
    while !from.0.0.is_empty() {
        if let index @ 0..32 = from.below(256) {
            model.adopt(&mut world, index as u32, Thing::new(&mut from, kinds, reach));
        }
        model.act(&mut world, &mut from, kinds, reach);
    }
    model.update(&mut world);
    if world.pairs().is_ok() {
        model.check_manifolds(&world, 0.25);
        let mut copy = VecWorld::new();
        copy.copy_from(&world).unwrap();
        copy.set_backend(Backend::SCALAR);
        assert!(transcript(&copy, reach) == transcript(&world, reach));
        walks(world.view(), &mut stroll, reach);
        rejoins(copy.clone(), VecWorld::new());
        rejoins(copy.clone(), copy);
    }
});
