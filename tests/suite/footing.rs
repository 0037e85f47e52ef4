//! What a walker stands on, slides down and bumps into, and what it tells the game.

use widehit::{Aabb, Affine, Capsule, Moved, Sphere, Triangle, Vec3, Walk};

use crate::support::hero::{GRAVITY, Hero, RADIUS, RATES, WALK, extruded, paces, run_of};
use crate::support::level_checks::Walker;
use crate::support::levels::{self, bake, block, hall, inside_out, mapped};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::vector::v;
use crate::support::{name, rounds};

fn floor() -> Vec<Triangle> {
    extruded(&[[-20.0, 0.0], [20.0, 0.0]], 20.0)
}

/// A floor, and from x = 0 a slope up to a plateau.
fn bank(height: f32, degrees: f32) -> Vec<Triangle> {
    let run = run_of(height, degrees);
    extruded(&[[-20.0, 0.0], [0.0, 0.0], [run, height], [run + 30.0, height]], 20.0)
}

fn tilted(triangles: &[Triangle], axis: Vec3, degrees: f32) -> Vec<Triangle> {
    let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
    let turn = [axis.x * sin, axis.y * sin, axis.z * sin, cos];
    mapped(triangles, Affine::from_scale_rotation_translation([1.0; 3], turn, [0.0; 3]))
}

/// Jumps at this speed, and returns the greatest height gained and every frame until it lands.
fn jump<M: Walker>(hero: &mut Hero<M>, speed: f32, across: Vec3) -> (f32, Vec<Moved>) {
    let (floor, mut highest, mut frames) = (hero.feet.y, 0.0_f32, Vec::<Moved>::new());
    hero.velocity.y = speed;
    while frames.last().is_none_or(|moved| moved.ground.is_none()) {
        frames.push(hero.run(across));
        highest = highest.max(hero.feet.y - floor);
        assert!(frames.len() < hero.frames(5.0), "{} never lands: {:?}", name::<M>(), hero.feet);
    }
    (highest, frames)
}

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
fn a_steep_slope_is_reported_and_slid_down() {
    fn check<M: Walker>() {
        let baked = bake(&bank(12.0, 60.0));
        for rate in RATES {
            let mut hero = Hero::<M>::new(baked.bsp(), WALK, rate, [5.0, 9.3, 0.0]);
            while hero.coast().slope.is_none() {}
            let (before, frames) = (hero.coast().offset.length() * rate, hero.frames(0.5));
            for _ in 0..frames {
                let moved = hero.coast();
                let normal = moved.slope.unwrap().normal;
                assert!(moved.ground.is_none() && (normal.y - 0.5).abs() < 1e-5, "{moved:?}");
            }
            let pull = (hero.coast().offset.length() * rate - before) * rate / (frames + 1) as f32;
            assert!((pull - GRAVITY * 60_f32.to_radians().sin()).abs() < 0.01, "{rate} {pull}");
            let end = hero.run_for(Vec3::ZERO, 3.0);
            assert!(end.ground.is_some() && end.slope.is_none() && hero.feet.y < 1e-3);
        }
    }
    each_mover!(check());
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
fn a_leaning_wall_is_no_ceiling() {
    fn check<M: Walker>() {
        for (degrees, push) in [(90.1, 0.0), (90.1, 1.5), (95.0, 1.5)] {
            let baked = bake(&bank(9.0, degrees));
            for rate in RATES {
                let mut hero = Hero::<M>::new(baked.bsp(), WALK, rate, [-1.0, 0.0, 0.0]);
                assert!(hero.run_for(Vec3::X * 1.5, 1.0).wall.is_some());
                let (highest, frames) = jump(&mut hero, 5.0, Vec3::X * push);
                let is_free = frames.iter().all(|moved| moved.ceiling.is_none());
                assert!(
                    is_free && highest > if degrees < 91.0 { 1.19 } else { 1.05 },
                    "{} {degrees} {rate} {highest}",
                    name::<M>()
                );
            }
        }
        // A flat roof ends a jump, and so do two steep ones that meet.
        let top = Hero::<M>::height() + 0.5;
        for roof in [
            [[2.0, top], [0.0, top], [-2.0, top]],
            [[1.0, top - 1.8], [0.0, top + 0.2], [-1.0, top - 1.8]],
        ] {
            let baked = bake(&[floor(), extruded(&roof, 9.0)].concat());
            let (highest, frames) =
                jump(&mut Hero::<M>::new(baked.bsp(), WALK, 60.0, [0.0; 3]), 5.0, Vec3::ZERO);
            let bumps: Vec<_> = frames.iter().filter_map(|moved| moved.ceiling).collect();
            assert!(
                highest <= 0.5 && bumps.len() == 1 && bumps[0].normal.y < -0.999,
                "{} {highest} {bumps:?}",
                name::<M>()
            );
        }
    }
    each_mover!(check());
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
fn a_far_triangle_changes_nothing() {
    fn check<M: Walker>() {
        let jambs = [
            block([1.0, 0.0, 0.305], [1.2, 3.0, 5.0]),
            block([1.0, 0.0, -5.0], [1.2, 3.0, -0.305]),
        ];
        let path = |far: &[Triangle]| {
            let baked = bake(&[&floor(), &jambs.concat(), far].concat());
            let mut hero = Hero::<M>::new(baked.bsp(), WALK, 60.0, [0.0; 3]);
            (0..120).map(|_| (hero.run(Vec3::X * 1.5), hero.feet)).collect::<Vec<_>>()
        };
        let alone = path(&[]);
        assert!(alone[119].1.abs_diff_eq(&(Vec3::X * 3.0), 1e-3));
        for far in [5e3, 2e4] {
            assert_eq!(
                path(&[Triangle::new([far, 0.0, 0.0], [far, 1.0, 0.0], [far, 0.0, 1.0])]),
                alone
            );
            // The bounds of this one hold the whole level.
            assert_eq!(
                path(&[Triangle::new([far, far, -far], [far, -far, far], [-far, far, far])]),
                alone
            );
        }
    }
    each_mover!(check());
}

#[test]
fn a_start_inside_is_solved_against_all_contacts() {
    fn check<M: Walker>(height: f32, x: f32) {
        let baked = bake(&[floor(), block([-1.0, 0.0, -0.5], [0.0, height, 0.5])].concat());
        let mut hero = Hero::<M>::new(baked.bsp(), WALK, 60.0, [x, 0.0, 0.0]);
        let moved = hero.level.walk(&hero.body(), Vec3::ZERO, &WALK);
        let is_out = (hero.feet + moved.offset).abs_diff_eq(&(Vec3::X * RADIUS), 1e-3);
        assert!(
            is_out && !moved.stuck && moved.ground.is_some(),
            "{} {height} {x} {moved:?}",
            name::<M>()
        );
        hero.run_for(Vec3::X * 1.5, 1.0);
        assert!((hero.feet.x - RADIUS - 1.5).abs() < 0.01);
    }
    let mut rng = Rng(85);
    for (height, x) in [(1.0, 0.0), (1.0, 0.1), (0.7, 0.0), (1.5, 0.02)] {
        each_mover!(check(height, x));
    }
    for x in [-0.05].into_iter().chain((0..rounds(20)).map(|_| rng.range(-0.15, 0.29))) {
        check::<Capsule>(1.0, x);
        check::<Aabb>(1.0, x);
    }
}

/// Two walls that meet at the origin, and open toward negative x.
fn corner(degrees: f32) -> Vec<Triangle> {
    let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
    let wall = |side: f32| {
        let end = Vec3::new(-cos, 0.0, side * sin) * 15.0;
        [
            Triangle::new(Vec3::ZERO, end, Vec3::Y * 4.0),
            Triangle::new(end, end + Vec3::Y * 4.0, Vec3::Y * 4.0),
        ]
    };
    [floor(), wall(1.0).into(), wall(-1.0).into()].concat()
}

#[test]
fn corners_hold_it_still() {
    fn check<M: Walker>(degrees: f32) {
        let baked = bake(&corner(degrees));
        let mut hero = Hero::<M>::new(baked.bsp(), WALK, 30.0, [-9.0, 0.0, 0.01]);
        hero.run_for(Vec3::X * 10.0, 2.0);
        let tip = hero.feet;
        for (rate, speed) in paces() {
            (hero.rate, hero.feet) = (rate, tip - Vec3::X * (0.7 * speed / rate));
            let velocity = Vec3::new(speed, 0.0, 0.05 * speed);
            for frame in 0..20 {
                let moved = hero.run(velocity);
                let is_still = moved.offset.length() < 1e-4 && hero.velocity.length() < 1e-3;
                assert!(
                    frame < 3 || is_still,
                    "{} {degrees} {rate} {speed} {moved:?}",
                    name::<M>()
                );
            }
        }
        // One push gets it out of both walls.
        hero.feet = tip + Vec3::X * 0.1;
        assert!(
            !hero.run(Vec3::ZERO).stuck && hero.feet.abs_diff_eq(&tip, 5e-3),
            "{} {degrees} {:?}",
            name::<M>(),
            hero.feet - tip
        );
    }
    for degrees in [5.0, 30.0, 90.0, 135.0, 170.0] {
        each_mover!(check(degrees));
    }
}

#[test]
fn a_corridor_of_just_its_width_lets_it_fall_and_advance() {
    fn check<M: Walker>(spare: f32, skin: f32) {
        let quad = |x: f32, y: f32, z: f32| {
            let [a, b, c, d] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
                .map(|[u, v]| Vec3::new(x + u, y + v, z));
            [Triangle::new(a, b, c), Triangle::new(c, b, d)]
        };
        let cells = (-2..14).flat_map(|x| (0..6).map(move |y| (x as f32, y as f32)));
        let walls: Vec<_> = cells
            .flat_map(|(x, y)| [-1.0, 1.0].map(|side| quad(x, y, side * (RADIUS + spare))))
            .flatten()
            .collect();
        let baked = bake(&[floor(), walls].concat());
        for ((rate, speed), aside) in paces().zip([0.0, 0.3, -1.0].into_iter().cycle()) {
            let mut hero = Hero::<M>::new(baked.bsp(), WALK.with_skin(skin), rate, [0.0, 2.5, 0.0]);
            let end = hero.run_for(Vec3::new(speed, 0.0, aside * speed), 1.0);
            let is_there = hero.feet.abs_diff_eq(&(Vec3::X * speed), 2e-3 + skin);
            assert!(
                is_there && end.ground.is_some() && !end.stuck,
                "{} {spare} {rate} {speed} {:?}",
                name::<M>(),
                hero.feet
            );
        }
    }
    each_mover!(check(0.0, 0.0));
    each_mover!(check(0.004, 0.02));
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
fn it_coasts_over_ramps_and_stairs_and_is_not_launched() {
    fn check<M: Walker>(triangles: &[Triangle], height: f32, stairs: f32) {
        let baked = bake(triangles);
        for (rate, side) in RATES.into_iter().flat_map(|rate| [(rate, 1.0), (rate, -1.0)]) {
            let start = if side > 0.0 { [-1.0, 0.0, 0.0] } else { [6.0, height, 0.0] };
            let (mut hero, mut stepped) = (Hero::<M>::new(baked.bsp(), WALK, rate, start), 0.0);
            hero.velocity = Vec3::X * (8.0 * side);
            for _ in 0..hero.frames(1.1) {
                let moved = hero.coast();
                assert!(
                    moved.ground.is_some() && hero.velocity == Vec3::X * (8.0 * side),
                    "{moved:?}"
                );
                stepped += moved.stepped;
            }
            assert!((hero.feet.y + start[1] - height).abs() < 1e-3, "{:?}", hero.feet);
            assert!((stepped - stairs * side).abs() < 0.02, "{} {rate} {stepped}", name::<M>());
        }
    }
    each_mover!(check(&bank(1.0, 15.0), 1.0, 0.0));
    let stairs = (0..6_u8).flat_map(|step| {
        block([f32::from(step) * 0.3, 0.0, -2.0], [20.0, f32::from(step + 1) * 0.2, 2.0])
    });
    each_mover!(check(&[floor(), stairs.clone().collect()].concat(), 1.2, 1.2));
}

#[test]
fn a_wall_takes_only_the_velocity_that_goes_into_it() {
    fn check<M: Walker>() {
        for (degrees, rate) in [90.0, 60.0, 100.0, 47.0].into_iter().zip(RATES) {
            let baked = bake(&bank(3.0, degrees));
            let mut hero = Hero::<M>::new(baked.bsp(), WALK, rate, [-1.0, 0.0, 0.0]);
            hero.velocity = Vec3::new(6.0, 0.0, 2.0);
            for _ in 0..hero.frames(0.5) {
                hero.coast();
            }
            assert!(
                hero.velocity.abs_diff_eq(&(Vec3::Z * 2.0), 1e-4),
                "{degrees} {:?}",
                hero.velocity
            );
        }
    }
    each_mover!(check());
    assert_eq!(Moved::default().clip([1.0, -2.0, 3.0]), Vec3::new(1.0, -2.0, 3.0));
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
fn contact_points_lie_on_both_the_triangle_and_the_mover() {
    fn check<M: Walker>() {
        let rail = block([-5.0, 0.9, -12.0], [-4.9, 1.0, 12.0]);
        let triangles =
            [hall(), rail, inside_out(&block([7.0, 0.0, -11.0], [11.0, 2.4, -7.0]))].concat();
        let (baked, mut rng, mut seen) = (bake(&triangles), Rng(86), [0; 4]);
        for ray in levels::rays(&mut rng, &triangles, rounds(1_500)) {
            let mut hero = Hero::<M>::new(baked.bsp(), WALK, 60.0, ray.origin);
            if hero.level.query(&hero.body()).any() {
                continue;
            }
            hero.velocity = ray.direction * 6.0;
            for _ in 0..10 {
                let moved = hero.coast();
                for (kind, contact) in
                    [moved.ground, moved.slope, moved.wall, moved.ceiling].into_iter().enumerate()
                {
                    let Some(contact) = contact else { continue };
                    let off = triangles[contact.face.index]
                        .body()
                        .core
                        .distance_to_point(v(contact.point));
                    let apart = hero.body().body().signed_distance(v(contact.point));
                    // It has moved on since it met a wall or a ceiling, and perhaps stepped down.
                    let reach =
                        if kind == 0 { 2e-3 } else { f64::from(moved.offset.length()) + 0.4 };
                    assert!(
                        off < 0.025 && apart < reach,
                        "{} {kind} {off} {apart} {moved:?}",
                        name::<M>()
                    );
                    seen[kind] += 1;
                }
            }
        }
        assert!(seen.iter().all(|&count| count > 0), "{seen:?}");
    }
    each_mover!(check());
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
