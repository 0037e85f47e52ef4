//! What a walker can stand on: gullies, slopes, ledges and stairs.

use widehit::{Aabb, Capsule, Sphere, Vec3, Walk};

use crate::support::hero::{
    GRAVITY, Hero, RADIUS, RATES, WALK, bank, extruded, floor, jump, paces, run_of, tilted,
};
use crate::support::level_checks::Walker;
use crate::support::levels::{bake, block};
use crate::support::name;

#[test]
fn a_gully_is_ground() {
    fn check<M: Walker>(sides: [f32; 2], incline: f32) {
        let profile = [[-run_of(3.0, sides[0]), 3.0], [0.0, 0.0], [run_of(3.0, sides[1]), 3.0]];
        let baked = bake(&tilted(&extruded(&profile, 20.0), Vec3::X, -incline));
        for ((rate, speed), walk) in paces().zip([WALK, Walk::Y_UP, WALK].into_iter().cycle()) {
            let walk = walk.with_constant_speed(true).with_snap_distance(0.1);
            let mut hero =
                Hero::<M>::new(baked.bsp(), walk, rate, [-0.05 * speed.sqrt(), 2.0, 0.0]);
            let case = (name::<M>(), sides, incline, rate, speed);
            let ground = hero.run_for(Vec3::ZERO, 1.5).ground.unwrap_or_else(|| panic!("{case:?}"));
            assert!(
                (ground.normal.y - incline.to_radians().cos()).abs() < 1e-3,
                "{case:?} {ground:?}"
            );
            hero.run_for(Vec3::ZERO, 0.1);
            let rest = hero.feet;
            hero.run_for(Vec3::ZERO, 0.3);
            assert!(
                hero.feet.abs_diff_eq(&rest, 1e-4) && hero.velocity.length() < 1e-3,
                "{case:?} {:?}",
                hero.feet - rest
            );
            for heading in [Vec3::Z, Vec3::new(0.6, 0.0, 0.8), Vec3::new(-0.6, 0.0, -0.8), -Vec3::Z]
            {
                let (start, frames) = (hero.feet, hero.frames(0.2));
                for _ in 0..frames {
                    let moved = hero.run(heading * speed);
                    assert!(moved.ground.is_some(), "{case:?} {heading:?} {moved:?}");
                }
                let (gone, along) = (hero.feet - start, heading.z * speed * frames as f32 / rate);
                assert!(
                    (gone.z - along).abs() < 2e-3 && gone.x.abs() < 2e-3,
                    "{case:?} {heading:?} {gone:?}"
                );
            }
            assert!(jump(&mut hero, 5.0, Vec3::ZERO).0 > 1.15, "{case:?}");
        }
    }
    for (sides, incline) in [([50.0, 50.0], 0.0), ([50.0, 90.0], 0.0), ([75.0, 55.0], 20.0)] {
        each_mover!(check(sides, incline));
    }
}

#[test]
fn a_gully_is_a_way_up_but_the_corner_of_two_banks_is_not() {
    fn check<M: Walker>(sides: f32, incline: f32, is_way: bool) {
        let profile = [[-run_of(9.0, sides), 9.0], [0.0, 0.0], [run_of(9.0, sides), 9.0]];
        let baked = bake(&[floor(), tilted(&extruded(&profile, 20.0), Vec3::X, -incline)].concat());
        for (rate, speed) in paces() {
            let walk = WALK.with_constant_speed(true);
            let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [0.02, 0.0, -2.5]);
            hero.run_for(Vec3::Z * speed, 5.5 / speed);
            if !is_way {
                jump(&mut hero, 5.0, Vec3::Z * speed);
            }
            let case = (name::<M>(), incline, rate, speed, hero.feet);
            assert!(if is_way { hero.feet.z > 2.9 } else { hero.feet.y < 1e-3 }, "{case:?}");
        }
    }
    each_mover!(check(55.0, 15.0, true));
    // These banks have 50 degrees.
    each_mover!(check(33.0, 40.0, false));
}

#[test]
fn jumps_do_not_climb_steep_slopes() {
    fn check<M: Walker>(degrees: f32) {
        let baked = bake(&bank(2.0, degrees));
        for (rate, speed) in paces() {
            let mut hero = Hero::<M>::new(baked.bsp(), WALK, rate, [-0.6, 0.0, 0.0]);
            for _ in 0..2 {
                let (highest, _) = jump(&mut hero, 5.0, Vec3::X * speed);
                assert!(
                    highest < 1.3 && hero.feet.y < 1e-3,
                    "{} {degrees} {rate} {speed}",
                    name::<M>()
                );
            }
        }
    }
    each_mover!(check(47.0));
    each_mover!(check(70.0));
}

#[test]
fn it_stands_still_and_walks_straight_on_a_huge_slope() {
    fn check<M: Walker>() {
        let slope = 30_f32.to_radians().tan();
        let baked = bake(&extruded(&[[-2e3, -2e3 * slope], [2e3, 2e3 * slope]], 2e3));
        for (rate, x) in RATES.into_iter().zip([1500.0, 0.0, -700.0, 3.0]) {
            let walk = WALK.with_constant_speed(true);
            let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [x, x * slope + 0.5, 0.3 * x]);
            hero.run_for(Vec3::ZERO, 1.0);
            let rest = hero.feet;
            for _ in 0..hero.frames(20.0) {
                assert!(hero.run(Vec3::ZERO).ground.is_some());
            }
            assert!(
                hero.feet.abs_diff_eq(&rest, 1e-3),
                "{} {rate} {:?}",
                name::<M>(),
                hero.feet - rest
            );
            hero.run_for(Vec3::X * 0.5, 2.0);
            assert!(
                (hero.feet - rest).abs_diff_eq(&Vec3::new(1.0, slope, 0.0), 0.02),
                "{:?}",
                hero.feet - rest
            );
        }
    }
    each_mover!(check());
}

#[test]
fn at_a_ledge_it_falls_or_stands_level() {
    fn check<M: Walker>(is_round: bool) {
        let baked = bake(&bank(1.5, 90.0));
        for (rate, flat_foot) in RATES.into_iter().flat_map(|rate| [(rate, false), (rate, true)]) {
            let walk = WALK.with_flat_foot(flat_foot);
            for (past, falls) in [(0.28, is_round && !flat_foot), (0.31, true)] {
                let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [-past, 1.6, 0.0]);
                assert!(hero.run_for(Vec3::ZERO, 2.0).ground.is_some());
                let height = if falls { 0.0 } else { 1.5 };
                assert!(
                    (hero.feet.y - height).abs() < 1e-3,
                    "{} {walk:?} {past} {:?}",
                    name::<M>(),
                    hero.feet
                );
            }
            let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [-0.5, 0.0, 0.0]);
            jump(&mut hero, 5.0, Vec3::X * 1.5);
            assert!(hero.feet.y < 1e-3, "{} {walk:?}", name::<M>());

            hero.feet = Vec3::new(0.2, 1.5, 0.0);
            while hero.run(Vec3::X * -0.5).ground.is_some() && flat_foot {
                assert!((hero.feet.y - 1.5).abs() < 1e-3);
            }
            assert!(!flat_foot || (hero.feet.x + RADIUS).abs() < 0.02, "{:?}", hero.feet);
        }
    }
    check::<Sphere>(true);
    check::<Capsule>(true);
    check::<Aabb>(false);
}

#[test]
fn no_ledge_throws_it_forward() {
    fn check<M: Walker>(height: f32, degrees: f32) {
        let baked = bake(&bank(height, degrees));
        let walks = [
            WALK,
            WALK.with_flat_foot(true),
            WALK.with_snap_distance(0.55),
            Walk::Y_UP.with_snap_distance(0.3),
        ];
        for ((rate, speed), walk) in paces().flat_map(|pace| walks.map(|walk| (pace, walk))) {
            let mut hero = Hero::<M>::new(baked.bsp(), walk, rate, [0.6, height + 1e-3, 0.0]);
            while hero.feet.x > -1.0 {
                // A fall that glances off the ledge may turn forward, and nothing else may add to the stride.
                let falling = (GRAVITY / rate - hero.velocity.y) / rate;
                let (from, moved) = (hero.feet, hero.run(Vec3::X * -speed));
                let case = (name::<M>(), height, degrees, rate, speed, walk, from);
                assert!(-moved.offset.x <= speed / rate + falling + 2e-3, "{case:?} {moved:?}");
            }
            assert!(hero.run_for(Vec3::ZERO, 1.0).ground.is_some() && hero.feet.y < 1e-3);
        }
    }
    for height in [0.2, 0.39, 0.405, 0.41, 0.43, 0.45, 0.48, 0.6] {
        for degrees in [90.0, 80.0, 60.0] {
            each_mover!(check(height, degrees));
        }
    }
}

#[test]
fn a_long_snap_does_not_hang_a_jumper_on_a_ledge() {
    let baked = bake(&bank(0.8, 90.0));
    for feet in [[-0.29, 0.65, 0.0], [-0.26, 0.7, 0.0]] {
        let mut hero = Hero::<Capsule>::new(baked.bsp(), WALK.with_snap_distance(1.0), 60.0, feet);
        while hero.run(Vec3::X * 0.01).ground.is_none() {}
        assert!(hero.feet.y < 1e-3, "{:?}", hero.feet);
    }
}

#[test]
fn a_box_climbs_a_stair_while_it_overlaps_the_slope_beside_it() {
    // The slope is as high as the first stair just where the second one starts.
    let slope = extruded(&[[0.0, 0.0], [0.25, 0.375], [1.0, 1.5]], 1.0);
    let stairs =
        [block([0.0, 0.0, 1.0], [2.0, 0.375, 3.0]), block([0.25, 0.0, 1.0], [2.0, 2.0, 3.0])];
    let baked = bake(&[slope, floor(), stairs.concat()].concat());
    for (rate, speed) in paces() {
        let mut hero = Hero::<Aabb>::new(baked.bsp(), WALK, rate, [-0.5, 0.0, 1.0]);
        hero.run_for(Vec3::X * speed, 1.0 / speed);
        let top = Vec3::new(0.25 - RADIUS, 0.375, 1.0);
        assert!(hero.feet.abs_diff_eq(&top, 1e-3), "{rate} {speed} {:?}", hero.feet);
    }
}
