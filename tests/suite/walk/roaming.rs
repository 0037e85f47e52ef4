//! A character roams whole levels at random rates and speeds.

use widehit::{Bsp, Capsule, Ray, Triangle, Vec3, Walk};

use crate::support::hero::{Hero, paces};
use crate::support::level_checks::Walker;
use crate::support::levels::{self, bake, hall};
use crate::support::rng::Rng;
use crate::support::{data, name, rounds};

struct Place<'a> {
    level: Bsp<'a>,
    starts: Vec<Ray>,
    up: Vec3,
    unit: f32,
}

impl<'a> Place<'a> {
    /// A character at rest on some ground.
    fn spawn<M: Walker>(&self, rng: &mut Rng) -> Hero<'a, M> {
        loop {
            let walk = Walk::new(self.up)
                .with_step_height(0.45 * self.unit)
                .with_constant_speed(rng.one_in(2))
                .with_flat_foot(rng.one_in(4));
            let mut hero = Hero::<M>::new(self.level, walk, 30.0, rng.pick(&self.starts).origin);
            (hero.up, hero.unit) = (self.up, self.unit);
            if !self.level.query(&hero.body()).any()
                && (0..60).any(|_| hero.run(Vec3::ZERO).ground.is_some())
            {
                return hero;
            }
        }
    }

    /// Walls often lie along the axes, and stop only what meets them squarely.
    fn heading(&self, rng: &mut Rng) -> Vec3 {
        let angle = if rng.one_in(2) {
            rng.range(0.0, 360.0)
        } else {
            rng.pick(&[0.0, 90.0, 180.0, 270.0])
        };
        let (sin, cos) = f32::to_radians(angle).sin_cos();
        Vec3::X * cos + Vec3::X.cross(self.up) * sin
    }
}

/// The first pace at which a stopped character gets on, if it steps back a little and tries again.
fn gets_past<M: Walker>(stopped: &Hero<M>, heading: Vec3, rng: &mut Rng) -> Option<(f32, f32)> {
    paces().find_map(|(rate, speed)| {
        let mut hero = *stopped;
        let back = heading * (rng.range(0.0, -speed / rate) * hero.unit);
        let retreat = hero.level.walk(&hero.body(), back, &hero.walk);
        if retreat.ground.is_some() && retreat.offset.abs_diff_eq(&back, 1e-4 * hero.unit) {
            hero.feet += retreat.offset;
        }
        hero.rate = rate;
        let mut frames = 0..hero.frames(0.3 / speed) + 2;
        let is_past = frames.any(|_| {
            let moved = hero.run(heading * speed);
            moved.ground.is_some() && (hero.feet - stopped.feet).dot(heading) > 0.1 * hero.unit
        });
        is_past.then_some((rate, speed))
    })
}

/// The first pace that covers the next stretch without meeting any wall.
fn meets_no_wall<M: Walker>(start: &Hero<M>, heading: Vec3, metres: f32) -> Option<(f32, f32)> {
    paces().find(|&(rate, speed)| {
        let mut hero = *start;
        hero.rate = rate;
        let is_free = (0..hero.frames(metres / speed)).all(|_| {
            let moved = hero.run(heading * speed);
            moved.ground.is_some() && moved.wall.is_none()
        });
        is_free && (hero.feet - start.feet).dot(heading) > 0.99 * metres * hero.unit
    })
}

fn roam<M: Walker>(place: &Place, steps: usize, failures: &mut Vec<String>) {
    let (mut rng, paces) = (Rng(83), paces().collect::<Vec<_>>());
    let (mut hero, mut taken, mut stops) = (place.spawn::<M>(&mut rng), 0, 0);
    while taken < steps {
        if rng.one_in(4) || !place.level.aabb().contains(&hero.center()) {
            hero = place.spawn(&mut rng);
        }
        let (heading, (rate, speed)) = (place.heading(&mut rng), rng.pick(&paces));
        hero.rate = rate;
        if rng.one_in(8) {
            hero.velocity = place.up * (5.0 * place.unit);
        }
        let (mut still, mut was_free) = (0, false);
        for _ in 0..hero.frames(6.0 / speed).min(200) {
            let (earlier, before) = (hero, hero.center());
            let moved = hero.run(heading * speed);
            taken += 1;
            let case = || {
                format!(
                    "{} {before:?} {heading:?} {rate} {speed} {:?} {moved:?}",
                    name::<M>(),
                    hero.walk
                )
            };
            // The centre of a body that goes round a corner may cut it, but the way up and over is free.
            let corner = before + place.up * moved.offset.dot(place.up);
            let is_free = |path: &[Vec3]| {
                path.windows(2).all(|leg| place.level.line_of_sight(leg[0], leg[1]))
            };
            let is_through =
                !is_free(&[before, hero.center()]) && !is_free(&[before, corner, hero.center()]);
            assert!(!moved.stuck && !is_through, "{}", case());
            assert!(!place.level.query(&hero.body()).any(), "touches: {}", case());

            // Slopes turn each pace aside differently, unless the speed is constant.
            let is_head_on = moved.wall.is_some_and(|wall| wall.normal.dot(heading) < -0.2);
            if was_free && is_head_on && hero.walk == hero.walk.with_constant_speed(true) {
                stops += 1;
                if let Some(pace) = meets_no_wall(&earlier, heading, speed / rate + 0.3) {
                    failures.push(format!("no wall at {pace:?}: {}", case()));
                }
            }
            was_free = moved.ground.is_some() && moved.wall.is_none();

            let is_still = moved.offset.length() < 1e-3 * speed / rate * place.unit;
            still = if is_still && moved.ground.is_some() { still + 1 } else { 0 };
            if still == 3 {
                stops += 1;
                if let Some(pace) = gets_past(&hero, heading, &mut rng) {
                    failures.push(format!("passes at {pace:?}: {}", case()));
                }
                break;
            }
        }
    }
    println!("{}: {taken} steps, {stops} stops", name::<M>());
    assert!(stops > steps / 10_000);
}

fn check(triangles: &[Triangle], up: Vec3, unit: f32, steps: usize) -> Vec<String> {
    let (baked, starts) = (bake(triangles), levels::rays(&mut Rng(84), triangles, 20_000));
    let (place, mut failures) = (Place { level: baked.bsp(), starts, up, unit }, Vec::new());
    each_mover!(roam(&place, steps, &mut failures));
    failures
}

#[test]
fn what_stops_one_pace_stops_all() {
    let failures = check(&hall(), Vec3::Y, 1.0, rounds(10_000));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A leaning edge stops the capsule's head, and beside its foot is a rock that is too high by a millimetre.
#[test]
fn a_low_crest_beyond_an_obstacle_at_the_head_lifts_no_one() {
    let (baked, heading) = (bake(&hall()), Vec3::new(-0.7756798, 0.0, 0.6311266));
    let corner = Vec3::new(-11.227025, 0.0002, -9.933419);
    let walk = Walk::Y_UP.with_step_height(0.45).with_constant_speed(true);
    for (rate, speed) in paces() {
        for back in [0.0, 0.5, 0.9] {
            let start = corner - heading * (back * speed / rate);
            let mut hero = Hero::<Capsule>::new(baked.bsp(), walk, rate, start);
            hero.run_for(heading * speed, 0.5 / speed);
            assert!(hero.feet.abs_diff_eq(&corner, 1e-3), "{rate} {speed} {:?}", hero.feet);
        }
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn what_stops_one_pace_stops_all_on_the_shared_levels() {
    let failures = data::WALKED_LEVELS.map(|(name, up, unit)| {
        check(&data::triangles(&format!("levels/{name}.obj")), up, unit, rounds(10_000))
    });
    assert!(failures.iter().all(Vec::is_empty), "{}", failures.concat().join("\n"));
}
