//! What a world refuses, and that it then loses nothing.

use widehit::storage::Slot;
use widehit::{
    Aabb, ArrayWorld, Chunk, Error, Handle, Layers, Part, Sphere, Vec3, VecBatch, VecTree,
    VecWorld, Walk, World, WorldView,
};

use crate::support::world_model::CUBE;

fn ball(x: f32) -> Sphere {
    Sphere::new([x, 0.0, 0.0], 1.0)
}

#[test]
fn after_too_many_pairs_the_next_update_reports_every_event() {
    let mut world = ArrayWorld::<8, 2>::new();
    let [a, b, c, d, e] =
        [0.0, 1.0, 10.0, 20.0, 30.0].map(|x| world.insert(ball(x), Layers::ALL, 0).unwrap());
    world.update().unwrap();
    world.remove(a).unwrap();
    world.set_all(&[d, e], &[ball(10.5), ball(11.0)]).unwrap();
    let error = world.update().unwrap_err();
    assert_eq!(error.to_string(), "the world has room for 2 pairs, but at least 3 are needed");
    assert_eq!(
        world.pairs().unwrap_err().to_string(),
        "the world has changed since its last update"
    );

    let mut larger = ArrayWorld::<5, 3>::new();
    larger.copy_from(&world).and_then(|()| larger.update()).unwrap();
    let pairs = larger.pairs().unwrap();
    assert!(pairs.began().eq([(c, d), (c, e), (d, e)]) && pairs.ended().eq([(a, b)]));

    world.remove(c).and_then(|()| world.update()).unwrap();
    let pairs = world.pairs().unwrap();
    assert!(pairs.began().eq([(d, e)]) && pairs.ended().eq([(a, b)]));

    assert_eq!(world.copy_from(&larger), Err(Error::TooManyPairs { needed: 3, capacity: 2 }));
    assert_eq!(
        ArrayWorld::<4, 9>::new().copy_from(&larger),
        Err(Error::WorldFull { needed: 5, capacity: 4 })
    );
    assert!(world.handles().eq([b, d, e]));

    // Once no event names the higher indices, they need no room.
    world.remove(d).and(world.remove(e)).and_then(|()| world.update()).unwrap();
    assert!(ArrayWorld::<2, 1>::new().copy_from(&world).is_err());
    world.update().and_then(|()| ArrayWorld::<2, 0>::new().copy_from(&world)).unwrap();
}

#[test]
fn errors_give_the_numbers() {
    let mut world = ArrayWorld::<1, 0>::new();
    let only = world.insert(ball(0.0), Layers::ALL, 0).unwrap();
    let message = |result: Result<(), Error>| result.unwrap_err().to_string();
    let full = world.insert(ball(0.0), Layers::ALL, 0).map(drop);
    assert_eq!(message(full), "the world has room for 1 colliders, but 2 are needed");
    assert_eq!(
        message(world.restore(only, ball(0.0), Layers::ALL, 0)),
        "another collider has index 0"
    );
    let stale = Handle { index: 7, generation: 3 };
    assert_eq!(
        message(world.remove(stale)),
        "the handle of index 7 and generation 3 names no collider"
    );
    assert_eq!(
        world.set_all(&[only], &[ball(0.0); 2]),
        Err(Error::LengthMismatch { expected: 1, found: 2 })
    );
    assert_eq!(
        world.view().overlapping(&Vec3::ZERO, &mut Vec::<Part>::new()),
        Err(Error::BufferTooSmall { needed: 1, found: 0 })
    );

    let needed = World::chunks_for(4, 0);
    let (mut slots, mut memory) = ([Slot::EMPTY; 4], vec![Chunk::ZERO; needed - 1]);
    assert_eq!(
        World::new_in(&mut slots, &mut memory).err(),
        Some(Error::BufferTooSmall { needed, found: needed - 1 })
    );

    let (mut heap, capacity) = (VecWorld::new(), World::MAX_LEN);
    let far =
        heap.restore(Handle { index: capacity as u32, generation: 1 }, ball(0.0), Layers::ALL, 0);
    assert_eq!(far, Err(Error::WorldFull { needed: capacity + 1, capacity }));
    assert!(heap.restore(Handle::default(), ball(0.0), Layers::ALL, 0).is_err() && heap.is_empty());
    assert!(VecWorld::with_capacity(capacity + 1, 0).is_err());
}

#[test]
fn an_empty_world_answers() {
    fn check<'a>(world: &mut World<impl widehit::storage::WorldMemory<'a>>) {
        assert!(world.pairs().unwrap().touching().next().is_none() && world.update().is_ok());
        let (view, ball) = (world.view(), ball(0.0));
        assert!(view.line_of_sight(Vec3::ZERO, Vec3::X) && view.sweep(&ball, Vec3::X).is_none());
        assert!(view.overlapping(&ball, &mut [Part::default()]).unwrap().is_empty());
        assert!(view.nearest(&ball, 9.0, &mut [None]).is_empty());
        assert_eq!(view.walk(&ball, Vec3::X, &widehit::Walk::Y_UP, None).moved.offset, Vec3::X);
        assert!(world.remove(Handle::default()).is_err());
    }
    check(&mut VecWorld::new());
    check(&mut ArrayWorld::<0, 0>::new());
    check(&mut ArrayWorld::<3, 3>::new());
    let mut memory = [bytemuck::cast::<_, Chunk>([1_u32; 8]); World::chunks_for(2, 2)];
    check(&mut World::new_in(&mut [Slot::EMPTY; 2], &mut memory).unwrap());
}

#[test]
fn setting_the_same_shape_is_no_change() {
    let mut world = VecWorld::new();
    let shapes = [Aabb::new([0.0; 3], [1.0; 3]), Aabb::new([f32::NAN; 3], [1.0; 3])];
    let handles = shapes.map(|shape| world.insert(shape, Layers::ALL, 0).unwrap());
    let nowhere = CUBE.placed(Vec3::ZERO, [0.0; 4], 1.0);
    let level = world.insert(nowhere, Layers::ALL, 0).unwrap();
    world.update().and_then(|()| world.set(level, nowhere)).unwrap();
    world.set_all(&handles, &shapes).and(world.set_layers(handles[0], Layers::ALL)).unwrap();
    assert!(world.pairs().is_ok());
}

#[test]
fn generations_pass_over_zero() {
    let mut world = VecWorld::new();
    world.set_generation(u32::MAX - 1);
    let handles = [(); 2].map(|()| world.insert(ball(0.0), Layers::ALL, 0).unwrap());
    assert_eq!(handles.map(|handle| handle.generation), [u32::MAX, 1]);
}

#[test]
fn the_lowest_free_index_is_found_among_thousands() {
    let mut world = VecWorld::new();
    let handles =
        Vec::from_iter((0..9_000).map(|_| world.insert(Sphere::EMPTY, Layers::ALL, 0).unwrap()));
    let freed = [63, 64, 4_095, 4_096, 8_191, 8_999];
    freed.iter().rev().for_each(|&index| world.remove(handles[index]).unwrap());
    let mut next = || world.insert(Sphere::EMPTY, Layers::ALL, 0).unwrap().index as usize;
    assert_eq!((freed.map(|_| next()), next()), (freed, 9_000));
}

#[test]
fn a_view_skips_up_to_its_limit_and_then_says_so() {
    const MOST: usize = WorldView::MAX_SKIPPED;
    let mut world = VecWorld::new();
    let floor_at = |x: f32| Aabb::new([x - 9.0, -2.0, -9.0], [x + 9.0, -1.0, 9.0]);
    let [floor, stale] = [(); 2].map(|()| world.insert(floor_at(0.0), Layers::ALL, 0).unwrap());
    world.remove(stale).unwrap();
    let balls = [(); MOST].map(|()| world.insert(ball(0.0), Layers::ALL, 0).unwrap());
    let mut view = world.view();
    assert_eq!(stale.index, balls[0].index);
    assert!(
        balls[1..]
            .iter()
            .copied()
            .fold(view.skipping(stale), WorldView::skipping)
            .overlaps(&[0.0; 3])
    );
    for (count, &handle) in balls.iter().enumerate() {
        let mut found = [Handle::default(); MOST];
        assert_eq!(view.overlapping(&[0.0; 3], &mut found).unwrap(), &balls[count..]);
        view = view.skipping(handle);
    }
    assert_eq!(view.try_skipping(floor).err(), Some(Error::TooMany { count: MOST + 1, max: MOST }));
    assert!(std::panic::catch_unwind(|| view.skipping(floor)).is_err());

    // A rider leaves out its floor as well, while that carries it.
    let (body, fall) = (Sphere::new([0.0, -0.4, 0.0], 0.5), Vec3::Y * -0.2);
    let foothold = view.walk(&body, fall, &Walk::Y_UP, None).foothold;
    world.set(floor, Aabb::new([-8.0, -2.0, -9.0], [10.0, -1.5, 9.0])).unwrap();
    let view = balls.into_iter().fold(world.view(), WorldView::skipping);
    let step = view.walk(&body, fall, &Walk::Y_UP, foothold);
    assert!(step.carried.abs_diff_eq(&Vec3::new(1.0, -0.5, 0.0), 1e-3) && step.pusher.is_none());
}

#[test]
fn a_heap_of_shapes_in_one_place_is_refused_without_counting_every_pair() {
    const LEN: usize = 20_000;
    let linear = LEN + 1..25 * LEN;
    let mut slots = vec![Slot::EMPTY; LEN];
    let mut memory = vec![Chunk::ZERO; World::chunks_for(LEN, LEN)];
    let mut world = World::new_in(&mut slots, &mut memory).unwrap();
    let apart = Vec::from_iter((0..LEN).map(|x| ball(x as f32 * 1.5)));
    let handles = Vec::from_iter(apart.iter().map(|&it| world.insert(it, Layers::ALL, 0).unwrap()));
    // A tenth are searched for one by one, and all by a search of the whole tree.
    for moved in [LEN / 10, LEN] {
        world.update().unwrap();
        world.set_all(&handles[..moved], &vec![ball(0.0); moved]).unwrap();
        let Err(Error::TooManyPairs { needed, capacity: LEN }) = world.update() else { panic!() };
        assert!(linear.contains(&needed), "{needed}");

        world.set_all(&handles, &apart).and_then(|()| world.update()).unwrap();
        let pairs = world.pairs().unwrap();
        assert_eq!((pairs.count(), pairs.began().len(), pairs.ended().len()), (LEN - 1, 0, 0));
    }

    let mut tree = VecTree::new();
    tree.rebuild(&VecBatch::from_iter([ball(0.0); LEN])).unwrap();
    let Err(Error::BufferTooSmall { needed, .. }) = tree.pairs().fill(&mut vec![[0; 2]; LEN])
    else {
        panic!()
    };
    assert!(linear.contains(&needed), "{needed}");
}
