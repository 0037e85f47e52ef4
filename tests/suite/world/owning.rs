//! A world that owns its hulls, levels and fields.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind};

use allocation_counter::measure;
use widehit::{
    Aabb, BakedHull, Capsule, Cylinder, Error, Handle, HeightField, Layers, OwningWorld, Ray,
    SharedShape, Sphere, Vec3, Walk,
};

use crate::support::excavation::excavate;
use crate::support::levels::{bake, block};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::hulls;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn flat(side: usize) -> SharedShape {
    HeightField::new(vec![0.0; side * side], [side; 2], [1.0; 3]).unwrap().into()
}

fn height(world: &OwningWorld, x: f32, z: f32) -> Option<f32> {
    world.view().cast(&Ray::new([x, 50.0, z], -Vec3::Y)).map(|(_, hit)| hit.point.y)
}

fn lower(world: &mut OwningWorld, ground: Handle, to: f32) -> Aabb {
    world.dig(ground, |field| field.dig([7..10, 7..10], |_, _| to)).unwrap()
}

#[test]
fn it_fits_in_any_struct() {
    fn check<T: 'static + Send + Sync + Clone + UnwindSafe + RefUnwindSafe + std::fmt::Debug>(
        it: T,
    ) -> T {
        std::thread::spawn(move || it).join().unwrap()
    }
    let mut world = OwningWorld::default();
    world.insert(check(flat(4)), Layers::ALL, 0).unwrap();
    assert_eq!(height(&check(world), 1.0, 1.0), Some(0.0));
}

#[test]
fn dug_worlds_give_the_results_of_fresh_ones() {
    let (rng, hulls) = (&mut Rng(350), hulls());
    let events: usize = (0..rounds(16)).map(|_| excavate(rng, &hulls, 40)).sum();
    assert!(events > rounds(100), "{events}");
}

#[test]
fn a_dig_tests_only_what_lies_there() {
    let mut world = OwningWorld::new();
    let ground = world.insert(flat(64), Layers::ALL, 0).unwrap();
    world.insert(flat(64).placed([-63.0, 0.0, 0.0], UPRIGHT, 1.0), Layers::ALL, 0).unwrap();
    for at in 0..900_u16 {
        let center = [f32::from(at % 30) * 2.0, 0.5, f32::from(at / 30) * 2.0];
        world.insert(Sphere::new(center, 0.5), Layers::ALL, at.into()).unwrap();
    }
    (0..40).for_each(|_| world.update().unwrap());

    // The first of these changes the field's bounds too.
    for (to, ended, began) in [(-3.0, 1, 0), (-1.0, 0, 0), (0.0, 0, 1)] {
        let changed = lower(&mut world, ground, to);
        assert!(
            changed.contains(&Aabb::new([6.0, to, 6.0], [10.0, 0.0, 10.0]))
                && changed.size().x < 4.1
        );
        assert_eq!(world.pairs().err(), Some(Error::NotUpdated));
        let mut tests = 0;
        world.update_with(|waiting| tests += waiting_tests(&format!("{waiting:?}"))).unwrap();
        let pairs = world.pairs().unwrap();
        assert!(
            tests <= 9 && (pairs.ended().len(), pairs.began().len()) == (ended, began),
            "{tests} {pairs:?}"
        );
    }
}

fn waiting_tests(debug: &str) -> usize {
    debug.split(|letter: char| !letter.is_ascii_digit()).find_map(|word| word.parse().ok()).unwrap()
}

#[test]
fn a_clone_keeps_the_ground_and_only_the_first_dig_copies() {
    let mut world = OwningWorld::new();
    let ground = world.insert(flat(256), Layers::ALL, 0).unwrap();
    let bytes = |world: &mut OwningWorld, to| measure(|| _ = lower(world, ground, to)).bytes_total;
    assert!(bytes(&mut world, -1.0) < 2_000);
    let saved = world.clone();
    assert!(bytes(&mut world, -2.0) > 256 * 256 * 4 && bytes(&mut world, -3.0) < 2_000);
    assert_eq!([&saved, &world].map(|it| height(it, 8.0, 8.0)), [Some(-1.0), Some(-3.0)]);
    assert_eq!(
        world.shared(ground).unwrap().unwrap().height_field().unwrap().height_at(8.0, 8.0),
        Some(-3.0)
    );

    world.clone_from(&saved);
    drop(saved);
    assert_eq!(height(&world, 8.0, 8.0), Some(-1.0));
}

#[test]
fn a_dig_that_fails_panics_or_replaces_the_field_leaves_a_true_world() {
    let mut world = OwningWorld::new();
    let ground = world.insert(flat(16), Layers::ALL, 0).unwrap();
    let ball = world.insert(Sphere::new([8.0, 0.5, 8.0], 0.5), Layers::ALL, 0).unwrap();
    let touches =
        |world: &mut OwningWorld| world.update().and_then(|()| Ok(world.pairs()?.count())) == Ok(1);
    assert!(touches(&mut world));
    assert!(
        world.dig(ball, |_| Ok(())).unwrap_err().to_string().contains("only a shared height field")
    );

    let mut saved = None;
    let failed = world.dig(ground, |field| {
        saved = Some(field.clone());
        field.dig([7..10, 7..11], |[_, z], _| if z < 10 { -1.0 } else { f32::NAN })
    });
    assert!(failed == Err(Error::BadSample { x: 7, z: 10 }) && !touches(&mut world));
    let restore = |field: &mut HeightField<'static>| {
        // The copy may get the address that the field has had.
        *field = HeightField::new(&[0.0; 4], [2, 2], [1.0; 3])?;
        *field = saved.as_ref().unwrap().clone();
        Ok(())
    };
    assert!(world.dig(ground, restore).is_ok() && touches(&mut world));
    let interrupted =
        |field: &mut HeightField| field.set_holes([6..10, 6..10], |_| true).map(|()| panic!());
    assert!(
        catch_unwind(AssertUnwindSafe(|| world.dig(ground, interrupted))).is_err()
            && !touches(&mut world)
    );
    let half_dug = |field: &mut HeightField| {
        field.dig([1..4, 1..5], |[_, z], _| if z < 4 { 5.0 } else { panic!() })
    };
    assert!(catch_unwind(AssertUnwindSafe(|| world.dig(ground, half_dug))).is_err());
    assert!(
        world.view().overlaps(&Sphere::new([2.0, 5.0, 2.0], 0.5))
            && height(&world, 13.0, 2.0) == Some(0.0)
    );
}

#[test]
fn a_shape_is_freed_with_its_last_collider() {
    let mut world = OwningWorld::with_capacity(8, 8).unwrap();
    let makers: [fn() -> SharedShape; 4] = [
        || flat(9),
        || BakedHull::cylinder(2.0, 2.0, 12).unwrap().into(),
        || bake(&block([-2.0; 3], [2.0; 3])).into(),
        || SharedShape::unpacked(bake(&block([-2.0; 3], [2.0; 3]))).unwrap(),
    ];
    for make in makers {
        let mut handles = [Handle::default(); 4];
        let held = measure(|| {
            let shape = make();
            handles = [0.0, 20.0, 40.0, 60.0].map(|x| {
                world.insert(shape.placed([x, 0.0, 0.0], UPRIGHT, 1.0), Layers::ALL, 0).unwrap()
            });
            assert_eq!(
                measure(|| world.set(handles[0], shape.placed(Vec3::Y, UPRIGHT, 1.0)).unwrap())
                    .count_total,
                0
            );
        });
        assert!(
            height(&world, 61.0, 1.0).is_some()
                && world.shape(handles[3]).unwrap().aabb().min.x > 50.0
        );
        let freed = measure(|| {
            world.remove(handles[0]).unwrap();
            world.set(handles[1], Aabb::EMPTY).unwrap();
            world.set_all(&[handles[2], handles[0], handles[3]], &[Aabb::EMPTY; 3]).unwrap_err();
            assert!(height(&world, 61.0, 1.0).is_some() && height(&world, 41.0, 1.0).is_none());
            world.clear();
        });
        assert_eq!(held.bytes_current + freed.bytes_current, 0);
    }
}

#[test]
fn ten_thousand_tiles_stream_through_and_the_heap_does_not_grow() {
    const LOADED: usize = 9;
    let mut world = OwningWorld::new();
    let hero = world.insert(Aabb::EMPTY, Layers::ALL, 0).unwrap();
    let mut tiles = [None::<[Handle; 2]>; LOADED];
    let mut stream = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            // The tiles come round again, so that the coordinates stay small.
            let corner = Vec3::X * (number % 100 * 16) as f32;
            tiles[number % LOADED].into_iter().flatten().for_each(|old| world.remove(old).unwrap());
            let prop: SharedShape = match number % 2 {
                0 => {
                    BakedHull::from_points(&Aabb::new([0.0; 3], [1.0; 3]).corners()).unwrap().into()
                }
                _ => bake(&block([0.0; 3], [1.0; 3])[6..8]).into(),
            };
            let new = [flat(17), prop]
                .map(|it| world.insert(it.placed(corner, UPRIGHT, 1.0), Layers::ALL, 0).unwrap());
            tiles[number % LOADED] = Some(new);

            let body = Sphere::new(corner + Vec3::new(8.0, -0.5, 8.0), 0.5);
            lower(&mut world, new[0], -1.0);
            world.set(hero, body).and_then(|()| world.update()).unwrap();
            assert!(world.pairs().unwrap().partners(hero).unwrap().eq([new[0]]));
            let step = world.view().skipping(hero).walk(&body, -Vec3::Y, &Walk::Y_UP, None);
            assert_eq!(step.moved.ground.map(|it| it.collider), Some(new[0]));
        }
    };
    stream(0..200);
    let used = measure(|| stream(200..10_200));
    assert!(used.bytes_current == 0 && used.bytes_max < 50_000, "{used:?}");
}

#[test]
fn a_shared_volume_is_moved_by_its_pose() {
    let quarter_turn = [0.0, 0.0, 1.0, 1.0];
    let rods: [SharedShape; 4] = [
        Aabb::new([0.0, -0.5, -0.5], [3.0, 0.5, 0.5]).into(),
        Capsule::new([0.5, 0.0, 0.0], [2.5, 0.0, 0.0], 0.5).into(),
        Cylinder::new([1.5, 0.0, 0.0], Vec3::X, 1.5, 0.5).into(),
        Sphere::new([2.5, 0.0, 0.0], 0.5).into(),
    ];
    for rod in rods {
        let mut world = OwningWorld::new();
        let handle = world.insert(&rod, Layers::ALL, 0).unwrap();
        let ball = world.insert(Sphere::new([7.0, 7.25, 0.0], 0.5), Layers::ALL, 0).unwrap();
        assert_eq!(height(&world, 2.5, 0.0), Some(0.5));
        world.set(handle, rod.placed([7.0, 1.0, 0.0], quarter_turn, 2.0)).unwrap();
        world.update().unwrap();
        let (pairs, mut depths) = (world.pairs().unwrap(), Vec::new());
        pairs.manifolds(0.0).for_each(|_, _, patch| depths.push(-patch.distance()));
        assert!(pairs.began().eq([(handle, ball)]));
        assert!(depths.len() == 1 && (depths[0] - 0.25).abs() < 1e-5, "{depths:?}");
        for scale in [0.0, f32::NAN] {
            assert!(
                !rod.placed([0.0; 3], UPRIGHT, scale)
                    .shape()
                    .intersects(&Sphere::new([0.0; 3], 9.0))
            );
        }
    }
}

#[test]
fn a_shared_box_stays_empty_or_endless_where_it_is_placed() {
    let lifted = |aabb: Aabb| SharedShape::from(aabb).placed([0.0, 1.0, 0.0], UPRIGHT, 1.0);
    assert!(!lifted(Aabb::EMPTY).shape().intersects(&Sphere::new([0.0; 3], 9.0)));
    let far = f32::INFINITY;
    let ground = lifted(Aabb::new([-far, -1.0, -far], [far, 0.0, far]));
    assert!(
        ground.shape().intersects(&[500.0, 0.9, 7.0])
            && !ground.shape().intersects(&[500.0, 1.1, 7.0])
    );
}
