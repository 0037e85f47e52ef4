//! A walker in tight places: its skin, corners, corridors and starts inside.

use widehit::{Aabb, Capsule, Triangle, Vec3};

use crate::support::hero::{Hero, RADIUS, WALK, floor, paces};
use crate::support::level_checks::Walker;
use crate::support::levels::{bake, block};
use crate::support::rng::Rng;
use crate::support::{name, rounds};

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
