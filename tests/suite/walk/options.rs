//! A walker's options, and odd values for them and for its motion.

use widehit::{Moved, Sphere, Vec3, Walk};

use crate::support::hero::{Hero, RADIUS, WALK, bank, floor, paces, tilted};
use crate::support::level_checks::Walker;
use crate::support::levels::bake;
use crate::support::name;

#[test]
fn a_ramp_slows_and_turns_it_unless_the_speed_is_constant() {
    fn check<M: Walker>(degrees: f32, slowed: f32) {
        let baked = bake(&bank(12.0, degrees));
        for ((rate, speed), constant) in paces().flat_map(|pace| [(pace, false), (pace, true)]) {
            let walk = WALK.with_constant_speed(constant);
            let mut hero = Hero::<M>::new(
                baked.bsp(),
                walk,
                rate,
                [5.0, 5.6 * degrees.to_radians().tan(), 0.0],
            );
            hero.run_for(Vec3::ZERO, 0.6);
            for (x, kept) in [(1.0, if constant { 1.0 } else { slowed }), (-1.0, 1.0)] {
                let moved = hero.run(Vec3::new(x, 0.0, 1.0) * speed);
                let pace = moved.offset * (rate / speed);
                assert!(
                    (pace.x - x * kept).abs() < 1e-3 && (pace.z - 1.0).abs() < 1e-3,
                    "{pace:?}"
                );
                assert!(moved.ground.is_some() && moved.stepped == 0.0, "{moved:?}");
            }
        }
    }
    each_mover!(check(30.0, 0.75));
    each_mover!(check(45.0, 0.5));
}

#[test]
fn the_snap_distance_is_apart_from_the_step_height() {
    fn check<M: Walker>() {
        for (step, snap, drop, follows) in [
            (0.4, 0.8, 0.7, true),
            (0.0, 0.3, 0.25, true),
            (0.2, 0.2, 0.4, false),
            (0.5, 0.1, 0.45, false),
        ] {
            let baked = bake(&bank(drop, 90.0));
            for (rate, speed) in paces() {
                let walk = Walk::Y_UP.with_snap_distance(snap).with_step_height(step);
                let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [0.1, drop, 0.0]);
                let frames: Vec<_> =
                    (0..hero.frames(0.8 / speed)).map(|_| hero.run(Vec3::X * -speed)).collect();
                let case = (name::<M>(), step, snap, rate, speed);
                assert_eq!(frames.iter().all(|moved| moved.ground.is_some()), follows, "{case:?}");
                hero.run_for(Vec3::ZERO, 0.5);
                hero.run_for(Vec3::X * 4.0, 0.6);
                assert_eq!(hero.feet.x > 0.0, drop <= step, "{case:?}");
            }
        }
    }
    each_mover!(check());
}

#[test]
fn the_slope_limit_is_a_constant_and_exact() {
    const LIMITS: [(f32, Walk); 4] = {
        const fn limit(degrees: f32) -> (f32, Walk) {
            (degrees, Walk::Y_UP.with_max_slope(degrees.to_radians()))
        }
        [limit(10.0), limit(45.0), limit(60.0), limit(85.0)]
    };
    for (degrees, walk) in LIMITS {
        for (slope, is_ground) in [(degrees, true), (degrees + 0.01, false)] {
            let baked = bake(&tilted(&floor(), Vec3::Z, slope));
            let moved = baked.bsp().walk(&Sphere::new(Vec3::Y * 4.0, 0.3), Vec3::Y * -4.0, &walk);
            assert_eq!(
                (moved.ground.is_some(), moved.slope.is_some()),
                (is_ground, !is_ground),
                "{slope}"
            );
        }
    }
    assert_eq!([Walk::Y_UP, Walk::Z_UP], [Vec3::Y, Vec3::Z].map(Walk::new));
}

#[test]
fn without_an_up_axis_it_flies_along_everything() {
    fn check<M: Walker>(walk: Walk) {
        let baked = bake(&bank(9.0, 60.0));
        let mut hero = Hero::<M>::new(baked.bsp(), walk, 60.0, [-1.0, 0.5, 0.0]);
        for (motion, frames) in [(Vec3::Y * -0.05, 20), (Vec3::X * 0.05, 100)] {
            for _ in 0..frames {
                let moved = hero.level.walk(&hero.body(), motion, &walk);
                hero.feet += moved.offset;
                assert!(moved.ground.is_none() && !hero.level.query(&hero.body()).any());
                assert!(moved.wall.is_none_or(|wall| moved.clip(motion).dot(wall.normal) > -1e-6));
            }
        }
        assert!(hero.feet.y > 1.5, "{:?}", hero.feet);
    }
    each_mover!(check(Walk::new(Vec3::ZERO).with_step_height(0.4)));
    each_mover!(check(Walk::new(Vec3::splat(f32::NAN))));
}

#[test]
fn odd_input_moves_it_safely_or_not_at_all() {
    fn check<M: Walker>() {
        let baked = bake(&bank(3.0, 90.0));
        let mut hero = Hero::<M>::new(baked.bsp(), WALK, 60.0, [0.5, 3.0, 0.0]);
        hero.run(Vec3::ZERO);
        let (level, body) = (hero.level, hero.body());
        for odd in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert_eq!(level.walk(&body, [0.0, odd, 0.0], &WALK), Moved::default());
            let lost = M::standing(Vec3::X * odd, Vec3::Y, RADIUS, 0.9);
            assert_eq!(level.walk(&lost, Vec3::X, &WALK), Moved::default());
        }
        for tiny in [1e-10, 1e-25, 1e-44] {
            let moved = level.walk(&body, Vec3::new(1.0, -1.0, 1.0) * tiny, &WALK);
            assert!(moved.ground.is_some() && moved.offset.length() < 1e-4, "{moved:?}");
        }
        let moved = level.walk(&body, -Vec3::X, &WALK.with_snap_distance(f32::INFINITY));
        assert!(moved.ground.is_some() && (moved.stepped + 3.0).abs() < 1e-3, "{moved:?}");
        let dive = level.walk(&body, Vec3::Y * -1e6, &WALK);
        assert!(dive.ground.is_some() && dive.offset.length() < 1e-3, "{dive:?}");
    }
    each_mover!(check());
}
