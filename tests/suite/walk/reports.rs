//! What a step tells the game: slopes, ceilings, contact points and the velocity to keep.

use widehit::{Moved, Triangle, Vec3};

use crate::support::hero::{GRAVITY, Hero, RATES, WALK, bank, extruded, floor, jump};
use crate::support::level_checks::Walker;
use crate::support::levels::{self, bake, block, hall, inside_out};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::vector::v;
use crate::support::{name, rounds};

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
        assert!(seen.iter().all(|&count| count > 0) || rounds(1_500) < 1_500, "{seen:?}");
    }
    each_mover!(check());
    check::<widehit::Obb>();
}
