//! Small compounds of the kinds that other libraries have got wrong.

use widehit::{Aabb, BakedCompound, Layers, Obb, Sphere, Vec3, VecWorld};

use super::UPRIGHT;

fn cube(center: [f32; 3], half: f32) -> Obb {
    Obb::from_quat(center, [half; 3], UPRIGHT)
}

#[test]
fn parts_off_the_centre_are_found_in_either_order_and_within_the_margin() {
    let baked =
        BakedCompound::new(&[cube([4.0, 0.0, 0.0], 1.0), cube([-4.0, -3.0, 0.0], 1.0)]).unwrap();
    let (pair, ball) = (baked.compound(), Sphere::new([4.0, 2.25, 0.0], 0.5));
    let (parts, gap) = pair.separation(&ball).unwrap();
    assert_eq!((parts, gap.distance, gap.point_a), ([0, 0], 0.75, Vec3::new(4.0, 1.0, 0.0)));
    assert_eq!(ball.separation(&pair), Some(gap.swapped()));
    assert_eq!([1.0, 0.5].map(|margin| pair.contacts(&ball, margin).count()), [1, 0]);
    assert_eq!([1.0, 0.5].map(|margin| ball.manifold(&pair, margin).is_some()), [true, false]);
}

#[test]
fn a_part_keeps_its_own_pose() {
    let baked = BakedCompound::new(&[Obb::from_quat(
        [3.0, 0.0, 0.0],
        [2.0, 0.1, 0.1],
        [0.0, 0.0, 1.0, 1.0],
    )])
    .unwrap();
    let (post, floor) = (
        baked.compound().placed([0.0, 5.0, 0.0], UPRIGHT, 1.0),
        Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]),
    );
    let (_, hit) = post.sweep_against([0.0, -10.0, 0.0], &floor).unwrap();
    assert!((hit.time - 0.3).abs() < 1e-5 && (hit.point.x - 3.0).abs() <= 0.100_01, "{hit:?}");
}

#[test]
fn a_trigger_fires_once_for_all_the_parts() {
    let baked = BakedCompound::new(&[-1.0, 0.0, 1.0].map(|y| cube([0.0, y, 0.0], 0.4))).unwrap();
    let (mut world, mut events) = (VecWorld::new(), Vec::new());
    world.insert(cube([0.0; 3], 5.0), Layers::ALL, 0).unwrap();
    let body = world.insert(Sphere::EMPTY, Layers::ALL, 0).unwrap();
    for height in (-80..80_i8).rev().map(|step| f32::from(step) / 10.0 + 0.05) {
        world
            .set(body, baked.compound().placed([0.0, height, 0.0], UPRIGHT, 1.0))
            .and_then(|()| world.update())
            .unwrap();
        let pairs = world.pairs().unwrap();
        events.extend(
            pairs
                .began()
                .map(|_| ("began", height.round()))
                .chain(pairs.ended().map(|_| ("ended", height.round()))),
        );
    }
    assert_eq!(events, [("began", 6.0), ("ended", -6.0)]);
}
