//! Collide-and-slide. The tests here drive it with a falling speed of their own, and without `clip`.

mod confinement;
mod options;
mod reports;
mod roaming;

use widehit::{Affine, Bsp, Capsule, Moved, Obb, Ray, Sphere, Triangle, Vec3, Walk};

use crate::support::level_checks::{Walker, shrunk};
use crate::support::levels::{self, bake, block, hall, mapped};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::vector::v;
use crate::support::{data, rounds};

/// A character 0.8 wide and up to 1.8 high, in metres, in a level with this many units a metre.
struct Character<'a, M> {
    level: Bsp<'a>,
    center: Vec3,
    up: Vec3,
    unit: f32,
    mover: std::marker::PhantomData<M>,
}

impl<'a, M: Walker> Character<'a, M> {
    fn new(level: Bsp<'a>, center: Vec3, up: Vec3, unit: f32) -> Self {
        Self { level, center, up, unit, mover: std::marker::PhantomData }
    }

    fn shape(&self) -> M {
        M::standing(self.center, self.up, 0.4 * self.unit, 0.9 * self.unit)
    }

    fn step(&mut self, motion: Vec3) -> Moved {
        let moved = self.level.walk(
            &self.shape(),
            motion,
            &Walk::new(self.up).with_step_height(0.45 * self.unit),
        );
        self.center += moved.offset;
        moved
    }

    /// Walks with gravity, and returns the last step.
    fn go(&mut self, across: Vec3, steps: usize) -> Moved {
        (0..steps).map(|_| self.step(across - self.up * (0.1 * self.unit))).last().unwrap()
    }
}

#[test]
fn stairs_slopes_and_walls_with_any_up_axis() {
    fn check<M: Walker>(turn: [f32; 4], speed: f32) {
        let map = Affine::from_scale_rotation_translation([1.0; 3], turn, [0.0; 3]);
        let (baked, [ahead, up, _]) = (bake(&mapped(&hall(), map)), map.axes);
        // Stairs, a gentle ramp, a steep one, and a wall too high to step on.
        for (z, distance, rise) in
            [(0.0, 7.0, 2.0), (4.0, 5.4, 1.7), (8.0, 7.0, 0.0), (-4.0, 7.0, 0.0)]
        {
            let mut hero =
                Character::<M>::new(baked.bsp(), Vec3::new(-2.0, 1.0, z).transform(map), up, 1.0);
            assert!(hero.go(Vec3::ZERO, 10).ground.is_some());
            let (floor, steps) = (hero.center, (distance / speed) as usize);
            let end = hero.go(ahead * speed, steps);
            let height = (hero.center - floor).dot(up);
            let case = (crate::support::name::<M>(), z, speed, height, end);
            assert!((height - rise).abs() < if z == 4.0 { 0.5 } else { 0.01 }, "{case:?}");
            assert!(end.ground.is_some() && end.wall.is_some() == (rise == 0.0), "{case:?}");
            // On the way back it keeps to the ground without any gravity.
            for _ in 0..steps {
                let moved = hero.step(ahead * -speed);
                assert!(
                    moved.ground.is_some(),
                    "{moved:?} at {:?} after {case:?}",
                    (hero.center.dot(ahead), hero.center.dot(up))
                );
            }
            assert!((hero.center - floor).dot(up).abs() < 0.01, "{case:?}");
        }
    }
    for speed in [0.02, 0.1, 0.3] {
        each_mover!(check([0.0, 0.0, 0.0, 1.0], speed));
        each_mover!(check([1.0, 0.0, 0.0, 1.0], speed));
        check::<Capsule>([0.3, 0.5, 0.1, 0.8], speed);
    }
}

#[test]
fn it_rests_on_gentle_slopes_and_slides_down_steep_ones() {
    fn check<M: Walker>(level: Bsp) {
        let mut hero = Character::<M>::new(level, Vec3::new(2.0, 3.0, 4.0), Vec3::Y, 1.0);
        assert!(
            hero.go(Vec3::ZERO, 60)
                .ground
                .is_some_and(|ground| (ground.normal.y - 0.894).abs() < 0.01)
        );
        assert!((hero.center.x - 2.0).abs() < 1e-3);
        hero.center = Vec3::new(2.0, 6.0, 8.0);
        assert!(hero.go(Vec3::ZERO, 200).ground.is_some() && hero.center.x < 0.0);
        assert!(hero.step(Vec3::Y * 20.0).ceiling.is_some_and(|ceiling| ceiling.normal.y < -0.99));
    }
    let baked = bake(&hall());
    each_mover!(check(baked.bsp()));
}

#[test]
fn it_slides_along_walls_into_corners_and_out_again() {
    fn check<M: Walker>(level: Bsp) {
        let mut hero = Character::<M>::new(level, Vec3::new(-2.0, 1.0, 0.5), Vec3::Y, 1.0);
        hero.go(Vec3::new(0.1, 0.0, 0.05), 300);
        let tip = hero.center;
        assert!(tip.x > 6.0 && hero.go(Vec3::X * 0.1, 20).offset.length() < 1e-3, "{tip:?}");
        hero.go(Vec3::X * -0.1, 10);
        assert!(hero.center.x < tip.x - 0.9);
    }
    let wall = |side: f32| {
        Obb::from_axes(
            [5.0, 0.0, side * 1.5],
            [9.0, 5.0, 0.2],
            [[1.0, 0.0, side * -0.2], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        )
    };
    let walls = [-1.0, 1.0].map(|side| levels::hexahedron(wall(side).corners())).concat();
    let baked = bake(&[block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]), walls].concat());
    each_mover!(check(baked.bsp()));
}

#[test]
fn it_recovers_from_a_start_inside() {
    fn check<M: Walker>(level: Bsp) {
        let mut hero = Character::<M>::new(level, Vec3::new(11.9, 0.2, 11.8), Vec3::Y, 1.0);
        let moved = hero.step(Vec3::ZERO);
        assert!(
            !moved.stuck && moved.ground.is_some() && !level.query(&hero.shape()).any(),
            "{moved:?}"
        );
        assert!(moved.offset.length() < 1.0, "{:?} {moved:?}", hero.shape());
        assert_eq!(hero.step(Vec3::splat(f32::NAN)), Moved::default());
    }
    let baked = bake(&hall());
    each_mover!(check(baked.bsp()));
    let slot =
        bake(&[block([-9.0; 3], [-0.1, 9.0, 9.0]), block([0.1, -9.0, -9.0], [9.0; 3])].concat());
    assert!(slot.bsp().walk(&Sphere::new(Vec3::ZERO, 0.5), Vec3::ZERO, &Walk::new(Vec3::Y)).stuck);
    assert_eq!(slot.bsp().walk(&Sphere::EMPTY, Vec3::X, &Walk::new(Vec3::Y)), Moved::default());
}

fn wander<M: Walker>(triangles: &[Triangle], up: Vec3, unit: f32, steps: usize) {
    let (baked, mut rng) = (bake(triangles), Rng(80));
    let (level, starts) = (baked.bsp(), levels::rays(&mut rng, triangles, 2_000));
    let mut hero = Character::<M>::new(level, Vec3::ZERO, up, unit);
    let (mut across, mut falling, mut travelled) = (Vec3::ZERO, 0.0, 0.0);
    for step in 0..steps {
        let mut is_lost = step % 500 == 0 || !level.aabb().contains(&hero.center);
        while is_lost {
            (hero.center, falling) =
                (rng.pick(&starts).origin + up * (unit * rng.range(0.0, 1.0)), 0.0);
            is_lost = level.query(&M::standing(hero.center, up, 0.42 * unit, 0.92 * unit)).any();
        }
        if rng.one_in(20) {
            across = rng.direction().cross(v(up)).round() * (unit * rng.pick(&[0.02, 0.1, 0.35]));
        }
        let before = hero.center;
        let moved = hero.step(across - up * falling);
        let case = (crate::support::name::<M>(), step, before, across, falling, moved);
        falling = match moved.ground {
            Some(_) if rng.one_in(50) => -0.15 * unit,
            Some(_) => 0.01 * unit,
            None => (falling + 0.01 * unit).min(0.3 * unit),
        };
        travelled += moved.offset.length();

        // A step is shorter than the mover, so passing through would put a triangle between the centres.
        assert!(
            !moved.stuck && level.cast(&Ray::between(before, hero.center)).is_none(),
            "{case:?}"
        );
        let (shape, slop) = (hero.shape(), level.slop(&hero.shape()));
        level.query(&shape).for_each(|face| {
            let gap =
                shrunk(&shape.body(), slop.into()).gap(&level.triangle(face.index).unwrap().body());
            assert!(gap > 0.0, "in {face:?}: {case:?}");
        });

        // Wherever its own shape has room to go, with some to spare, it does go.
        let back = across.normalized().unwrap_or(up) * (-0.1 * unit);
        let ahead =
            M::standing(hero.center + back + up * (0.011 * unit), up, 0.41 * unit, 0.91 * unit);
        if moved.wall.is_some() && !level.query(&ahead).any() && level.sweep(&shape, back).is_none()
        {
            let retreat = level.walk(&shape, back, &Walk::new(up));
            // It may stand on the ridge of a slope of 46 degrees, which leaves 48% of a motion up it.
            assert!(
                retreat.offset.dot(back) >= 0.48 * back.dot(back),
                "sticks: {case:?} {retreat:?}"
            );
        }
    }
    assert!(travelled > steps as f32 * unit * 0.03);
}

#[test]
fn random_steps_never_pass_through_or_stick() {
    each_mover!(wander(&hall(), Vec3::Y, 1.0, rounds(10_000)));
    let far = mapped(&hall(), Affine::from_translation([900.0, -300.0, 500.0]));
    each_mover!(wander(&far, Vec3::Y, 1.0, rounds(5_000)));
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn random_steps_on_the_shared_levels() {
    for (name, up, unit) in data::WALKED_LEVELS {
        each_mover!(wander(
            &data::triangles(&format!("levels/{name}.obj")),
            up,
            unit,
            rounds(10_000)
        ));
    }
}

#[test]
fn speed_changes_neither_what_is_climbed_nor_what_blocks() {
    fn check<M: Walker>() {
        let floor = block([-9.0, -1.0, -9.0], [40.0, 0.0, 9.0]);
        let stair = |step: u8| {
            block([f32::from(step) * 0.25, 0.0, -9.0], [40.0, f32::from(step + 1) * 0.2, 9.0])
        };
        let stairs = bake(&[floor.clone(), (0..10).flat_map(stair).collect()].concat());
        let ledge = bake(&[floor, block([0.0, 0.0, -9.0], [40.0, 0.48, 9.0])].concat());
        let mut rng = Rng(81);
        for (level, rise) in [(stairs.bsp(), 2.0), (ledge.bsp(), 0.0)].repeat(rounds(40)) {
            let (speed, start) = (rng.range(0.05, 2.5), Vec3::new(rng.range(-3.0, -1.0), 1.0, 0.0));
            let mut hero = Character::<M>::new(level, start, Vec3::Y, 1.0);
            hero.go(Vec3::ZERO, 10);
            let floor = hero.center.y;
            hero.go(Vec3::X * speed, (15.0 / speed) as usize);
            assert!(
                (hero.center.y - floor - rise).abs() < 0.01,
                "{speed} {start:?} {:?}",
                hero.center
            );
        }
    }
    each_mover!(check());
}
