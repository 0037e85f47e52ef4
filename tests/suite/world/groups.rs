//! Colliders that belong together: by a group, or as the parts of a compound.

use widehit::{
    Aabb, AnyShape, BakedCompound, Capsule, Error, Obb, Sphere, Vec3, VecWorld, WorldView,
};

use super::walking::{Rider, UNTURNED, about_y, add};
use crate::support::level_checks::Walker;
use crate::support::name;

#[test]
fn a_ragdoll_meets_the_floor_and_another_but_not_itself() {
    let mut world = VecWorld::new();
    let floor = add(&mut world, Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]));
    let limbs = [(0.0, 1), (0.5, 1), (1.0, 1), (1.5, 2), (2.0, 2)].map(|(x, group)| {
        let limb = add(&mut world, Aabb::new([x, -0.01, 0.0], [x + 0.6, 0.3, 0.3]));
        world.set_group(limb, group).map(|()| limb).unwrap()
    });
    world.update().unwrap();
    assert!(
        world
            .pairs()
            .unwrap()
            .began()
            .eq(limbs.map(|it| (floor, it)).into_iter().chain([(limbs[2], limbs[3])]))
    );
    // A limb is no part of the surface that its own ragdoll lies on.
    let mut normals = Vec::new();
    world.pairs().unwrap().manifolds(0.0).for_each(|a, b, it| {
        normals.extend(
            (a.collider == floor && b.collider == limbs[0]).then_some((it.normal, it.distance())),
        )
    });
    assert_eq!(normals, [(Vec3::Y, -0.01)]);

    // It is torn off, and then joins the other.
    world.set_group(limbs[2], 0).and_then(|()| world.update()).unwrap();
    assert!(world.pairs().unwrap().began().eq([(limbs[1], limbs[2])]));
    world.set_group(limbs[2], 2).and_then(|()| world.update()).unwrap();
    assert!(
        world.pairs().unwrap().ended().eq([(limbs[2], limbs[3])]) && world.group(limbs[2]) == Ok(2)
    );
}

#[test]
fn a_view_skips_many_groups_and_names_its_limit() {
    let mut world = VecWorld::new();
    for group in [0, 1, 1, 2, u32::MAX] {
        let ball = add(&mut world, Sphere::new(Vec3::ZERO, 1.0));
        world.set_group(ball, group).unwrap();
    }
    let count = |view: WorldView| view.contacts(&Vec3::ZERO, 0.0).count();
    let (view, last) = (world.view(), world.handles().last().unwrap());
    assert_eq!([0, 1, 4, u32::MAX].map(|group| count(view.skipping_group(group))), [5, 3, 5, 4]);
    assert_eq!(count(view.skipping_group(1).skipping(last).skipping_group(2)), 1);
    let full = (0..32).try_fold(view, WorldView::try_skipping_group).unwrap();
    assert_eq!(
        (count(full), full.try_skipping_group(9).err()),
        (2, Some(Error::TooMany { count: 33, max: 32 }))
    );
}

fn tram(x: f32) -> [Aabb; 2] {
    [
        Aabb::new([x - 0.05, -0.1, -1.0], [x + 3.0, 0.0, 1.0]),
        Aabb::new([x - 0.05, 0.0, -1.0], [x, 2.5, 1.0]),
    ]
}

#[test]
fn a_rider_at_the_back_of_a_tram_stays_in_it() {
    fn ride<M: Walker>(is_compound: bool) {
        let (baked, mut world) = (BakedCompound::new(&tram(0.0)).unwrap(), VecWorld::new());
        let handles = [(); 2].map(|()| add(&mut world, Aabb::EMPTY));
        let (mut rider, mut x) = (Rider::<M>::at(Vec3::X * 0.31), 0.0);
        for frame in 0..150_u8 {
            // It reaches 15 m/s, at 30 frames a second.
            x += 0.5 * (f32::from(frame) / 100.0).min(1.0);
            if is_compound {
                world.set(handles[0], baked.compound().placed(Vec3::X * x, UNTURNED, 1.0)).unwrap();
            } else {
                world.set_all(&handles, &tram(x)).unwrap();
                handles.iter().for_each(|&it| world.set_group(it, 7).unwrap());
            }
            let step = rider.step(&world, Vec3::ZERO);
            assert!(
                step.pusher.is_none()
                    && step.moved.ground.unwrap().part == is_compound.then_some(0),
                "{step:?}"
            );
        }
        assert!(
            (rider.feet.x - x - 0.31).abs() < 0.02,
            "{} is {} from the wall",
            name::<M>(),
            rider.feet.x - x
        );
    }
    for is_compound in [false, true] {
        each_mover!(ride(is_compound));
    }
}

#[test]
fn a_door_of_the_tram_still_pushes_its_rider() {
    let (mut world, mut rider) = (VecWorld::new(), Rider::<Capsule>::at(Vec3::X * 0.4));
    let [floor, door] = tram(0.0).map(|part| add(&mut world, part));
    [floor, door].iter().for_each(|&it| world.set_group(it, 7).unwrap());
    rider.step(&world, Vec3::ZERO);
    world.set(floor, tram(1.0)[0]).and_then(|()| world.set(door, tram(1.2)[1])).unwrap();
    let step = rider.step(&world, Vec3::ZERO);
    assert!(
        step.pusher.is_some_and(|it| it.collider == door) && (rider.feet.x - 1.5).abs() < 0.01,
        "{step:?}"
    );
}

#[test]
fn a_compound_is_walked_as_its_parts_are_and_carries_as_it_turns() {
    let stair = |at: u8| {
        Aabb::new([2.0 + f32::from(at) * 0.3, 0.0, -2.0], [6.0, 0.2 + f32::from(at) * 0.2, 2.0])
    };
    // The deck is vast, so the walker must cut it, and must not take its skin from it.
    let deck = Obb::from_quat([0.0, -1.0, 0.0], [5e3, 1.0, 5e3], UNTURNED);
    let baked = BakedCompound::new(&Vec::from_iter(
        (0..6).map(|at| AnyShape::from(stair(at))).chain([deck.into()]),
    ))
    .unwrap();
    let (mut whole, mut apart) = (VecWorld::new(), VecWorld::new());
    let ship = add(&mut whole, baked.compound());
    baked.compound().parts().for_each(|part| _ = add(&mut apart, part));
    let (mut rider, mut twin) =
        (Rider::<Capsule>::at([0.0, 0.01, 0.0]), Rider::<Capsule>::at([0.0, 0.01, 0.0]));
    for _ in 0..90 {
        let [ours, theirs] =
            [rider.step(&whole, Vec3::X * 0.05), twin.step(&apart, Vec3::X * 0.05)]
                .map(|it| it.moved.ground);
        assert_eq!(rider.feet, twin.feet);
        assert_eq!(
            ours.map(|it| (it.part, it.point)),
            theirs.map(|it| (Some(it.collider.index as usize), it.point))
        );
    }
    assert!((rider.feet.y - 1.2).abs() < 0.01, "{:?}", rider.feet);

    let start = rider.feet;
    for frame in 1..=100_u8 {
        let placed = baked.compound().placed(
            Vec3::Y * f32::from(frame) / 10.0,
            about_y(f32::from(frame) / 20.0),
            1.0,
        );
        whole.set(ship, placed).unwrap();
        rider.step(&whole, Vec3::ZERO);
        assert!(
            rider.feet.abs_diff_eq(&start.transform(placed.pose()), 5e-3),
            "{frame} {:?}",
            rider.feet
        );
    }
}
