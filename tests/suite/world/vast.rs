//! Walking on convex colliders of many kilometres.

use widehit::{Aabb, AnyShape, BakedHull, Capsule, Cylinder, Obb, Sphere, Vec3, VecWorld};

use super::walking::{Rider, UNTURNED, WALK, about_y, add, cube_hull, cubes};
use crate::support::level_checks::Walker;
use crate::support::name;

/// Each has its top at the origin. With it comes the radius with which it falls away along x.
fn grounds<'a>(cube: &'a BakedHull, slab: &'a BakedHull) -> Vec<(AnyShape<'a>, f32)> {
    let mut all = vec![
        (AnyShape::Obb(Obb::from_quat([0.0, -1.0, 0.0], [5e3, 1.0, 5e3], UNTURNED)), f32::MAX),
        (AnyShape::Hull(slab.hull().placed([1e3, -1.0, 2e3], about_y(0.4), 1.0)), f32::MAX),
    ];
    for size in [2e3, 5e4] {
        let (center, along) = (Vec3::Y * -size, Vec3::Z * size);
        let [obb, hull, _] = cubes(cube, center + along / 2.0, about_y(0.3), size);
        all.extend([(obb, f32::MAX), (hull, f32::MAX)]);
        all.push((AnyShape::Sphere(Sphere::new(center, size)), size));
        all.push((AnyShape::Capsule(Capsule::new(center - along, center + along, size)), size));
        all.push((AnyShape::Cylinder(Cylinder::new(center, Vec3::Z, size, size)), size));
        let drum = Cylinder::new(center + along / 2.0, Vec3::Y, size, size);
        all.push((AnyShape::Cylinder(drum), f32::MAX));
        let die = cube.hull().rounded(1.0).placed(center, about_y(0.3), size / 2.0);
        all.push((AnyShape::Hull(die), f32::MAX));
    }
    let beam = Capsule::new([-5e3, -2.0, 0.0], [5e3, -2.0, 0.0], 2.0);
    all.push((AnyShape::Capsule(beam), f32::MAX));
    let pipe = Cylinder::between(beam.a, beam.b, 2.0);
    let [coin, stage] = [5e3, 9.0].map(|radius| Cylinder::new(-Vec3::Y, Vec3::Y, 1.0, radius));
    all.extend([pipe, coin, stage].map(|it| (AnyShape::Cylinder(it), f32::MAX)));
    all
}

#[test]
fn it_keeps_to_the_ground_and_passes_a_door() {
    fn check<M: Walker>(ground: AnyShape, radius: f32) {
        let mut world = VecWorld::new();
        add(&mut world, ground);
        for (z0, z1) in [(-9.0, -0.32), (0.32, 9.0)] {
            add(&mut world, Aabb::new([2.0, -1.0, z0], [2.2, 3.0, z1]));
        }
        for (start, stride) in [(0.0, 0.03), (-0.02, 0.2), (-0.6, 1.0)] {
            let mut rider = Rider::<M>::at([0.0, start, 0.0]);
            while rider.feet.x < 6.0 {
                let step = rider.step(&world, Vec3::X * stride);
                let hover = rider.feet.y + rider.feet.x * rider.feet.x / 2.0 / radius;
                let case = (name::<M>(), ground, start, rider.feet, step);
                // The way out of a deep start is only as precise as the whole collider.
                let is_leaving = start < -0.5 && rider.feet.x < 1.5;
                assert!(step.moved.ground.is_some() && !step.moved.stuck || is_leaving, "{case:?}");
                assert!(hover.abs() < 2e-3 || is_leaving, "{hover} {case:?}");
                assert!((step.moved.offset.x / stride - 1.0).abs() < 0.02, "{case:?}");
            }
        }
    }
    let slab = BakedHull::from_points(&Aabb::new([-5e3, -1.0, -5e3], [5e3, 1.0, 5e3]).corners());
    for (ground, radius) in grounds(&cube_hull(), &slab.unwrap()) {
        each_mover!(check(ground, radius));
    }
}

#[test]
fn kerbs_and_ramps_are_measured_to_a_centimetre() {
    /// How high it is at x = 2, if it gets there.
    fn cross<M: Walker>(world: &VecWorld, stride: f32) -> Option<f32> {
        let mut rider = Rider::<M>::at([-1.0, 0.0, 0.0]);
        (0..(8.0 / stride) as usize).find_map(|_| {
            assert!(rider.step(world, Vec3::X * stride).moved.ground.is_some(), "{:?}", rider.feet);
            (rider.feet.x > 2.0).then_some(rider.feet.y)
        })
    }
    fn check<M: Walker>(world: &VecWorld, height: f32, degrees: f32) {
        for stride in [0.01, 0.1, 0.5] {
            let (top, case) = (cross::<M>(world, stride), (name::<M>(), height, degrees, stride));
            assert_eq!(top.is_some(), height < 0.4 && degrees < 46.0, "{case:?}");
            assert!(degrees > 0.0 || top.is_none_or(|top| (top - height).abs() < 2e-3), "{case:?}");
        }
    }
    let hull = cube_hull();
    for (height, degrees) in [(0.0, 0.0), (0.39, 0.0), (0.41, 0.0), (0.0, 30.0_f32), (0.0, 60.0)] {
        // The near edge of this cube's top is over the origin.
        let ((sin, cos), half) = (degrees.to_radians().sin_cos(), (degrees / 2.0).to_radians());
        let center = Vec3::new(5e3 * (cos + sin), height + 5e3 * (sin - cos), 0.0);
        let obstacles = cubes(&hull, center, [0.0, 0.0, half.sin(), half.cos()], 5e3);
        let floors = cubes(&hull, Vec3::new(-4_999.0, -5e3, 0.0), UNTURNED, 5e3);
        for (floor, obstacle) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut world = VecWorld::new();
            add(&mut world, floors[floor]);
            add(&mut world, obstacles[obstacle]);
            each_mover!(check(&world, height, degrees));
        }
    }
}

#[test]
fn a_long_snap_does_not_bring_the_hover_back() {
    let mut world = VecWorld::new();
    add(&mut world, Obb::from_quat([0.0, -1.0, 0.0], [2.5e3, 1.0, 2.5e3], UNTURNED));
    let (body, walk) =
        (Rider::<Capsule>::at([0.0, 0.01, 0.0]).shape, WALK.with_snap_distance(20.0));
    let moved = world.view().walk(&body, [0.03, -0.02, 0.0], &walk, None).moved;
    assert!(moved.ground.is_some() && moved.offset.y < -0.004, "{moved:?}");
}

#[test]
fn a_hull_without_volume_still_blocks() {
    fn check<M: Walker>(world: &VecWorld) {
        let mut rider = Rider::<M>::at([-1.0, 0.0, 0.0]);
        (0..40).for_each(|_| _ = rider.step(world, Vec3::X * 0.1));
        assert!((-0.31..-0.2).contains(&rider.feet.x), "{} {:?}", name::<M>(), rider.feet);
    }
    let fence = [[0.0, 0.45, -900.0], [0.0, 0.45, 900.0], [0.0, 9.0, 0.0]];
    for corners in [2, 3] {
        let (baked, mut world) =
            (BakedHull::from_points(&fence[..corners]).unwrap(), VecWorld::new());
        add(&mut world, Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]));
        add(&mut world, baked.hull());
        each_mover!(check(&world));
    }
}
