//! Margins, and the tests of an update as a job. The model in `mod.rs` has them among all other operations.

use std::panic::{AssertUnwindSafe, catch_unwind};

use widehit::{AnyShape, ArrayWorld, Backend, Capsule, Error, Layers, Obb, Sphere, Vec3, VecWorld};

use crate::support::contact_checks::signed_distance;
use crate::support::hulls::Rock;
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::Sample;
use crate::support::touching::{Placeable, near_touching_at};

/// Whether two colliders get a manifold with these margins.
fn get_manifold(shapes: [AnyShape; 2], margins: [f32; 2]) -> bool {
    let mut world = ArrayWorld::<2, 1>::new();
    for (shape, margin) in shapes.into_iter().zip(margins) {
        let handle = world.insert(shape, Layers::ALL, 0).unwrap();
        world.set_margin(handle, margin).unwrap();
    }
    world.update().unwrap();
    world.pairs().unwrap().manifolds(0.0).any()
}

/// Two shapes that are apart, and margins whose sum is the least that reaches across the gap.
fn just_within<A: Placeable, B: Placeable>(rng: &mut Rng) -> Option<((A, B), [f32; 2])> {
    let ((a, b), _, normal) = near_touching_at::<A, B>(rng);
    let b = b.moved(
        (normal * ((a.body().size() + b.body().size()) * f64::from(rng.power(-10, 3)))).round(),
    );
    let gap = (signed_distance(&a.body(), &b.body()) as f32).next_up();
    let share = rng.pick(&[0.0, 0.5, 1.0]);
    (gap > 0.0 && gap < 1e7).then_some(((a, b), [gap * share, gap * (1.0 - share)]))
}

#[test]
fn a_pair_that_is_just_within_its_margins_has_a_manifold() {
    fn check<
        A: Sample + Placeable + Into<AnyShape<'static>>,
        B: Sample + Placeable + Into<AnyShape<'static>>,
    >() {
        let mut rng = Rng(311);
        for ((a, b), margins) in (0..rounds(150)).filter_map(|_| just_within::<A, B>(&mut rng)) {
            assert!(get_manifold([a.into(), b.into()], margins), "{a:?} {b:?} {margins:?}");
        }
        for ((rock, b), margins) in (0..rounds(10)).filter_map(|_| just_within::<Rock, B>(&mut rng))
        {
            // A built hull may be a little smaller than its cloud.
            let (baked, margins) =
                (rock.bake(), margins.map(|it| it + rock.body().size() as f32 * 1e-5));
            assert!(
                get_manifold([b.into(), rock.place(&baked).into()], margins),
                "{rock:?} {b:?} {margins:?}"
            );
        }
    }
    use widehit::{Aabb, Obb};
    check::<Sphere, Sphere>();
    check::<Sphere, Aabb>();
    check::<Aabb, Aabb>();
    check::<Aabb, Obb>();
    check::<Obb, Obb>();
    check::<Obb, Sphere>();
    check::<Obb, Capsule>();
    check::<Capsule, Capsule>();
    check::<Capsule, Aabb>();
}

#[test]
fn near_pairs_take_room_and_make_no_events() {
    let (mut world, ball) = (ArrayWorld::<3, 1>::new(), |x: f32| Sphere::new([x, 0.0, 0.0], 1.0));
    let [left, middle, _] =
        [-3.0, 0.0, 4.0].map(|x| world.insert(ball(x), Layers::ALL, 0).unwrap());
    world.set_margin(middle, 2.0).unwrap();
    assert_eq!(world.update(), Err(Error::TooManyPairs { needed: 2, capacity: 1 }));
    world.set_margin(middle, 1.0).unwrap();
    for (x, events) in [(-3.0, [0, 0]), (-2.0, [1, 0]), (-2.5, [0, 1]), (-2.75, [0, 0])] {
        world.set(left, ball(x)).and_then(|()| world.update()).unwrap();
        let pairs = world.pairs().unwrap();
        assert_eq!(
            ([pairs.began().len(), pairs.ended().len()], pairs.manifolds(0.0).count()),
            (events, 1)
        );
    }
    for margin in [-1.0, f32::NAN] {
        assert_eq!(world.set_margin(middle, margin).and(world.margin(middle)), Ok(0.0));
    }
    assert!(
        world.set_margin(middle, f32::INFINITY).unwrap_err().to_string().contains("at most 2^24")
    );
}

#[test]
fn diagonal_rods_that_touch_nothing_take_little_room() {
    for margin in [0.0, 0.05] {
        let rod = |at: u16, lift: f32| {
            let start = Vec3::new(f32::from(at % 25), lift, f32::from(at / 25));
            Capsule::new(start, start + Vec3::splat(40.0), 0.1)
        };
        let mut world = VecWorld::new();
        let handles =
            Vec::from_iter((0..500).map(|at| world.insert(rod(at, 0.0), Layers::ALL, 0).unwrap()));
        handles.iter().for_each(|&handle| world.set_margin(handle, margin).unwrap());
        for frame in 0..6_u8 {
            let rods = Vec::from_iter((0..500).map(|at| rod(at, f32::from(frame) * 0.01)));
            world.set_all(&handles, &rods).and_then(|()| world.update()).unwrap();
        }
        assert!(
            world.pairs().unwrap().count() == 0 && world.pair_capacity() < 7 * 500,
            "{}",
            world.pair_capacity()
        );
    }
}

#[test]
fn a_job_that_panics_loses_no_event() {
    for backend in Backend::available() {
        let (mut world, ball) =
            (VecWorld::with_capacity(9, 9).unwrap(), |x: f32| Sphere::new([x, x, 0.0], 1.0));
        world.set_backend(backend);
        let [a, b] = [0.0, 1.5].map(|x| world.insert(ball(x), Layers::ALL, 0).unwrap());
        world.update().unwrap();
        world.set(b, ball(1.4)).unwrap();
        let fail = |tests: widehit::PairTests| {
            tests.run();
            std::panic::resume_unwind(Box::new(()))
        };
        assert!(catch_unwind(AssertUnwindSafe(|| world.update_with(fail))).is_err());
        assert_eq!(world.pairs().err(), Some(Error::NotUpdated));
        world.update().unwrap();
        assert!(world.pairs().unwrap().began().eq([(a, b)]));
    }
}

/// A search remembers the surface that it solved last, and each part of a split starts without that.
#[test]
fn the_pieces_of_a_surface_may_have_different_margins() {
    let mut rng = Rng(5);
    for _ in 0..rounds(300) {
        let mut world = VecWorld::new();
        for _ in 0..8 {
            let center = Vec3::from([(); 3].map(|()| rng.below(4) as f32 / 4.0));
            let half = Vec3::from([(); 3].map(|()| rng.pick(&[0.25, 0.5, 0.75])));
            let turn = rng.pick(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.5, 0.0, 0.75_f32.sqrt()]]);
            let block = world.insert(Obb::from_quat(center, half, turn), Layers::ALL, 0).unwrap();
            world.set_margin(block, rng.pick(&[0.0, 0.01, 0.5, 2.0])).unwrap();
        }
        world.update().unwrap();
        let all = world.pairs().unwrap().manifolds(0.02);
        let [whole, in_parts] = [1, 8].map(|parts| {
            let mut found = Vec::new();
            all.split(parts).for_each(|part| part.for_each(|a, b, it| found.push((a, b, *it))));
            found
        });
        assert_eq!(whole, in_parts);
    }
}
