//! Walking among colliders that stand still.

use widehit::traits::Bounded;
use widehit::{
    Aabb, AnyShape, BakedHull, Capsule, Foothold, Handle, Layers, Obb, Sphere, Step, Vec3,
    VecWorld, Walk,
};

use crate::support::level_checks::Walker;
use crate::support::levels::{bake, hall};
use crate::support::name;
use crate::support::rng::Rng;
use crate::support::world_model::CUBE;

pub const WALK: Walk = Walk::Y_UP.with_step_height(0.4);
pub const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// It is 0.6 wide, and driven at 60 Hz.
pub struct Rider<M> {
    pub feet: Vec3,
    falling: f32,
    pub foothold: Option<Foothold>,
    pub shape: M,
}

impl<M: Walker> Rider<M> {
    pub fn at(feet: impl Into<Vec3>) -> Self {
        let (feet, probe) = (feet.into(), M::standing(Vec3::ZERO, Vec3::Y, 0.3, 0.9));
        let shape = M::standing(feet + Vec3::Y * Bounded::aabb(&probe).max.y, Vec3::Y, 0.3, 0.9);
        Self { feet, falling: 0.0, foothold: None, shape }
    }

    pub fn step(&mut self, world: &VecWorld, across: Vec3) -> Step {
        let motion = across - Vec3::Y * (self.falling + 0.003);
        let step = world.view().walk(&self.shape, motion, &WALK, self.foothold);
        let falling = -step.moved.clip(motion).y;
        *self =
            Self { falling, foothold: step.foothold, ..Self::at(self.feet + step.moved.offset) };
        step
    }
}

pub fn about_y(radians: f32) -> [f32; 4] {
    [0.0, (radians / 2.0).sin(), 0.0, (radians / 2.0).cos()]
}

/// A cube of this half side, as each kind that can turn.
pub fn cubes(hull: &BakedHull, center: Vec3, rotation: [f32; 4], half: f32) -> [AnyShape<'_>; 3] {
    [
        AnyShape::Obb(Obb::from_quat(center, [half; 3], rotation)),
        AnyShape::Hull(hull.hull().placed(center, rotation, half)),
        AnyShape::Level(CUBE.placed(center, rotation, half)),
    ]
}

pub fn cube_hull() -> BakedHull {
    BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners()).unwrap()
}

pub fn add<'a>(world: &mut VecWorld<'a>, shape: impl widehit::traits::WorldShape<'a>) -> Handle {
    world.insert(shape, Layers::ALL, 0).unwrap()
}

#[test]
fn a_corner_of_two_colliders_holds_like_one_level() {
    fn check<M: Walker>(floor: AnyShape, walls: [AnyShape; 2]) {
        let mut world = VecWorld::new();
        let [floor, left, right] = [floor, walls[0], walls[1]].map(|shape| add(&mut world, shape));
        let (mut rider, mut met) = (Rider::<M>::at([-4.0, 0.0, 0.2]), Vec::new());
        for frame in 0..150 {
            let step = rider.step(&world, Vec3::new(0.1, 0.0, 0.03));
            let case = (name::<M>(), frame, rider.feet, step);
            assert!(
                step.moved.ground.unwrap().collider == floor
                    && !world.view().overlaps(&rider.shape.aabb().center()),
                "{case:?}"
            );
            assert!(
                world.view().sweep(&rider.shape, Vec3::ZERO).is_none() && !step.moved.stuck,
                "{case:?}"
            );
            assert!(
                frame < 140 || step.moved.offset.length() < 1e-3 && rider.feet.x > -1.1,
                "{case:?}"
            );
            met.extend(step.moved.wall.map(|wall| wall.collider));
        }
        assert!(met.contains(&right) && met.iter().all(|wall| [left, right].contains(wall)));
    }
    let (hull, far) = (cube_hull(), f32::INFINITY);
    // They meet at the origin, at 50 degrees.
    let wall = |side: f32| {
        let (sin, cos) = 25_f32.to_radians().sin_cos();
        cubes(
            &hull,
            Vec3::new(6.0 * sin, 0.0, 6.0 * side * cos),
            about_y(side * 25_f32.to_radians()),
            6.0,
        )
    };
    let floors = cubes(&hull, Vec3::Y * -9.0, UNTURNED, 9.0);
    let floors = [&floors[..], &[AnyShape::Aabb(Aabb::new([-far; 3], [far, 0.0, far]))]].concat();
    for (index, &floor) in floors.iter().enumerate() {
        for other in 0..3 {
            each_mover!(check(floor, [wall(-1.0)[index % 3], wall(1.0)[other]]));
        }
    }
}

#[test]
fn characters_go_round_each_other_and_through_triggers() {
    const SOLID: Layers = Layers::new(1, 1);
    let body = |feet: Vec3| Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
    let (mut world, mut feet) =
        (VecWorld::new(), [Vec3::new(-2.0, 0.0, 0.05), Vec3::new(2.0, 0.0, 0.0)]);
    add(&mut world, Aabb::new([-9.0; 3], [9.0, 0.0, 9.0]));
    world.insert(Aabb::new([-1.0; 3], [1.0; 3]), Layers::new(2, !0), 0).unwrap();
    let (handles, mut bumps) = (feet.map(|feet| add(&mut world, body(feet))), 0);
    for _ in 0..120 {
        for (own, heading) in [(0, 0.05), (1, -0.05)] {
            let others = world.view().with_layers(SOLID).skipping(handles[own]);
            let step = others.walk(&body(feet[own]), [heading, -0.01, 0.0], &WALK, None);
            feet[own] += step.moved.offset;
            world.set(handles[own], body(feet[own])).unwrap();
            if let Some(wall) = step.moved.wall {
                let gap = (wall.point - feet[1 - own]).cross(Vec3::Y).length();
                assert!(wall.collider == handles[1 - own] && (gap - 0.3).abs() < 1e-3, "{wall:?}");
                bumps += 1;
            }
            assert!(
                (feet[0] - feet[1]).length() >= 0.6 && feet[own].y < 1e-3 && step.pusher.is_none()
            );
        }
    }
    assert!(bumps > 10 && feet[0].x > 2.0 && feet[1].x < -2.0, "{bumps} {feet:?}");
}

#[test]
fn a_world_of_one_level_walks_as_the_level_does() {
    let (baked, mut rng) = (bake(&hall()), Rng(15));
    let (level, mut world) = (baked.bsp(), VecWorld::new());
    add(&mut world, &level);
    let (mut rider, mut across) = (Rider::<Capsule>::at([-2.0, 0.0, 0.0]), Vec3::X * 0.1);
    for _ in 0..crate::support::rounds(3_000) {
        if rng.one_in(60) {
            across = rng.direction().round().cross(Vec3::Y) * 0.15;
        }
        let alone = level.walk(&rider.shape, across - Vec3::Y * (rider.falling + 0.003), &WALK);
        let moved = rider.step(&world, across).moved;
        assert_eq!(
            (moved.offset, moved.ground.and_then(|it| it.face)),
            (alone.offset, alone.ground.map(|it| it.face))
        );
    }
}

#[test]
fn random_steps_among_solids_never_enter_one_or_stick() {
    fn check<M: Walker>(world: &VecWorld, origin: Vec3) {
        let (mut rng, mut across, mut travelled) = (Rng(16), Vec3::ZERO, 0.0);
        let (mut rider, steps) =
            (Rider::<M>::at(origin + Vec3::Y * 4.0), crate::support::rounds(3_000));
        for _ in 0..steps {
            if rng.one_in(30) {
                let homeward = if (rider.feet - origin).length() > 6.0 {
                    (origin - rider.feet) / 6.0
                } else {
                    Vec3::ZERO
                };
                across = (rng.direction().round() + homeward.cross(Vec3::Y) * -1.0).cross(Vec3::Y)
                    * rng.pick(&[0.03, 0.1, 0.3]);
            }
            let before = rider.feet;
            let step = rider.step(world, across);
            rider.falling = if step.moved.ground.is_some() && rng.one_in(60) {
                -0.08
            } else {
                rider.falling.min(0.3)
            };
            travelled += step.moved.offset.length();
            let inside = world.view().sweep(&rider.shape, Vec3::ZERO);
            assert!(
                !step.moved.stuck && inside.is_none(),
                "{} {before:?} {across:?} {step:?} {inside:?}",
                name::<M>()
            );
        }
        assert!(travelled > steps as f32 * 0.04, "{travelled}");
    }
    let (hull, far) = (BakedHull::cylinder(1.0, 1.5, 7).unwrap(), f32::INFINITY);
    for origin in [Vec3::ZERO, Vec3::new(700.0, -300.0, 90.0)] {
        let (mut world, mut rng) = (VecWorld::new(), Rng(17));
        add(&mut world, Aabb::new([-far; 3], [far, origin.y, far]));
        for index in 0..72 {
            let center = origin
                + Vec3::new(rng.range(-8.0, 8.0), rng.range(-0.5, 0.5), rng.range(-8.0, 8.0));
            let (half, rotation) = (rng.vector(0.2, 0.8), rng.quat());
            let round = [
                AnyShape::Sphere(Sphere::new(center, half.x)),
                AnyShape::Capsule(crate::support::scenes::Sample::placed(center, half, rotation)),
                AnyShape::Aabb(Aabb::new(center - half, center + half)),
            ];
            add(
                &mut world,
                [round, cubes(&hull, center, rotation, half.x)].as_flattened()[index % 6],
            );
        }
        each_mover!(check(&world, origin));
    }
}

#[test]
fn solids_that_are_low_are_crossed_and_others_are_not() {
    /// Returns how high it ends, if it gets to x = 4.
    fn cross<M: Walker>(world: &VecWorld, stride: f32, lead: f32) -> Option<f32> {
        let mut rider = Rider::<M>::at([-lead, 0.0, 0.0]);
        for _ in 0..(14.0 / stride) as usize {
            let step = rider.step(world, Vec3::X * stride);
            let is_clear = world.view().sweep(&rider.shape, Vec3::ZERO).is_none();
            assert!(
                step.moved.ground.is_some() && is_clear,
                "{} {stride} {lead} {:?} {step:?}",
                name::<M>(),
                rider.feet
            );
            if rider.feet.x > 4.0 {
                return Some(rider.feet.y);
            }
        }
        None
    }
    let (hull, mut rng) = (cube_hull(), Rng(18));
    for kind in 0..4 {
        // A cube of side 20 whose top has its near edge here, and rises at this angle.
        let slab = |x: f32, y: f32, degrees: f32| {
            let ((sin, cos), half) = (degrees.to_radians().sin_cos(), (degrees / 2.0).to_radians());
            let center = Vec3::new(x + 10.0 * (cos + sin), y + 10.0 * (sin - cos), 0.0);
            let cubes = cubes(&hull, center, [0.0, 0.0, half.sin(), half.cos()], 10.0);
            if kind == 3 && degrees == 0.0 {
                AnyShape::Aabb(Aabb::from_center_size(center, [20.0; 3]))
            } else {
                cubes[kind % 3]
            }
        };
        let pipe = |radius: f32| {
            AnyShape::Capsule(Capsule::new([0.0, radius, -5.0], [0.0, radius, 5.0], radius))
        };
        let courses = [
            ("seam", vec![slab(0.0, 0.0, 0.0)], Some(0.0)),
            ("kerb", vec![slab(0.0, 0.15, 0.0)], Some(0.15)),
            ("high kerb", vec![slab(0.0, 0.39, 0.0)], Some(0.39)),
            ("wall", vec![slab(0.0, 0.42, 0.0)], None),
            (
                "stairs",
                Vec::from_iter(
                    (0..6_u8).map(f32::from).map(|it| slab(it * 0.3, 0.2 + it * 0.2, 0.0)),
                ),
                Some(1.2),
            ),
            ("ramp", vec![slab(0.0, 0.0, 30.0)], Some(2.5)),
            ("bank", vec![slab(0.0, 0.0, 55.0)], None),
            ("pipe", vec![pipe(0.17)], Some(0.0)),
            ("main", vec![pipe(0.4)], None),
            ("mound", vec![AnyShape::Sphere(Sphere::new([1.0, -1.7, 0.0], 2.0))], Some(0.0)),
        ];
        for (course, shapes, expected) in courses {
            let mut world = VecWorld::new();
            shapes
                .into_iter()
                .chain([slab(-10.0, 0.0, 0.0)])
                .for_each(|shape| _ = add(&mut world, shape));
            for stride in [0.02, 0.07, 0.2].repeat(crate::support::rounds(1)) {
                let lead = rng.range(1.0, 2.0);
                let ends = [cross::<Sphere>, cross::<Capsule>, cross::<Aabb>]
                    .map(|cross| cross(&world, stride, lead));
                let allowed = if course == "ramp" { 0.2 } else { 5e-3 };
                let is_right = |end: &Option<f32>| {
                    end.zip(expected).map_or(*end == expected, |(a, b)| (a - b).abs() < allowed)
                };
                assert!(
                    ends.iter().all(is_right),
                    "{course} of kind {kind} at {stride} from {lead}: {ends:?}"
                );
            }
        }
    }
}
