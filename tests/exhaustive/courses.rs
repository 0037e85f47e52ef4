//! Obstacle courses, run at every rate and speed, from many starts, by each mover.
//!
//! `--nocapture` prints the worst feel on each course.

use widehit::{Aabb, Affine, Bsp, Capsule, Cylinder, Sphere, Triangle, Vec3, Walk};

use crate::support::hero::{Hero, extruded, paces, run_of};
use crate::support::level_checks::Walker;
use crate::support::levels::{bake, block, mapped, terrain};
use crate::support::rng::Rng;
use crate::support::{name, rounds};

/// A floor at y = 0 that leads along x to an obstacle at x = 0.
struct Course {
    name: String,
    triangles: Vec<Triangle>,
    step_height: f32,
    snap_distance: f32,
    /// Where the obstacle ends, and the height of the floor beyond it.
    end: [f32; 2],
    /// The highest that a mover gets if the obstacle stops it.
    stops_below: Option<f32>,
}

impl Course {
    fn new(name: impl Into<String>, profile: &[[f32; 2]]) -> Self {
        let end = profile[profile.len() - 1];
        let profile = [&[[-4.0, 0.0], [0.0, 0.0]], profile, &[[end[0] + 4.0, end[1]]]].concat();
        let mut triangles = extruded(&profile, 24.0);
        // In most levels the floor goes on beneath what stands on it.
        if profile.iter().all(|point| point[1] >= 0.0) {
            triangles.extend(extruded(&[[0.0, 0.0], [end[0] + 4.0, 0.0]], 24.0));
        }
        Self {
            name: name.into(),
            triangles,
            step_height: 0.4,
            snap_distance: 0.4,
            end,
            stops_below: None,
        }
    }

    fn kerb(height: f32, degrees: f32) -> Self {
        let run = if degrees == 90.0 { 0.0 } else { run_of(height, degrees) };
        Self::new(format!("kerb {height} at {degrees}"), &[[run, height]])
    }

    fn sill(height: f32, thickness: f32) -> Self {
        let profile = [[0.0, height], [thickness, height], [thickness, 0.0]];
        Self::new(format!("sill {height} x {thickness}"), &profile)
    }

    fn pipe(diameter: f32, sides: u8) -> Self {
        let corner = |index: u8| {
            let (sin, cos) =
                (f32::from(index) / f32::from(sides) * std::f32::consts::TAU).sin_cos();
            [-sin * diameter / 2.0, (1.0 - cos) * diameter / 2.0]
        };
        Self::new(
            format!("pipe {diameter} of {sides}"),
            &(1..=sides).map(corner).collect::<Vec<_>>(),
        )
    }

    /// Five stairs, whose risers lean back by `batter`.
    fn stairs(rise: f32, tread: f32, batter: f32) -> Self {
        let stair = |index: u8| {
            let (x, y) = (f32::from(index) * tread, f32::from(index + 1) * rise);
            [[x + batter, y], [x + tread, y]]
        };
        let profile: Vec<_> = (0..5).flat_map(stair).collect();
        Self::new(format!("stairs {rise} x {tread}, batter {batter}"), &profile)
    }

    fn under_lintel(mut self, height: f32) -> Self {
        self.triangles.extend(block([0.0, height, -24.0], [0.2, 4.0, 24.0]));
        Self { name: format!("{} under {height}", self.name), ..self }
    }

    fn stepping(self, step_height: f32) -> Self {
        Self {
            name: format!("{}, step {step_height}", self.name),
            step_height,
            snap_distance: step_height,
            ..self
        }
    }

    fn snapping(self, snap_distance: f32) -> Self {
        Self { snap_distance, ..self }
    }

    fn stops_below(self, height: f32) -> Self {
        Self { stops_below: Some(height), ..self }
    }
}

fn crossed() -> Vec<Course> {
    let tiles: Vec<_> = (1..30).map(|index| [index as f32 / 10.0, 0.0]).collect();
    let ramp = run_of(0.5, 30.0);
    vec![
        Course::new("seams", &tiles),
        Course::kerb(0.15, 70.0),
        Course::kerb(0.25, 60.0),
        Course::kerb(0.399, 47.0),
        Course::kerb(0.399, 85.0),
        Course::kerb(0.4, 90.0),
        Course::kerb(0.2, 110.0),
        Course::kerb(0.39, 108.0),
        Course::kerb(0.01, 90.0),
        Course::kerb(0.35, 90.0).stepping(0.5),
        Course::kerb(1.0, 45.0),
        Course::sill(0.15, 0.01),
        Course::sill(0.399, 0.0),
        Course::pipe(0.3, 8),
        Course::pipe(0.3, 32),
        Course::stairs(0.3, 0.3, 0.0).stepping(0.3),
        Course::stairs(0.18, 0.28, 0.0),
        Course::stairs(0.18, 0.28, -0.03),
        Course::stairs(0.22, 0.25, 0.1),
        Course::stairs(0.2, 0.1, 0.0),
        Course::sill(0.05, 0.2).under_lintel(2.0).stepping(0.35),
        Course::sill(0.18, 0.2).under_lintel(1.99).stepping(0.6),
        Course::new("ridge", &[[0.15, 0.35], [0.3, 0.0]]),
        Course::new("ramp to a step", &[[ramp, 0.5], [ramp, 0.899]]).snapping(0.6),
        Course::new("step to a ramp", &[[0.0, 0.399], [ramp, 0.899]]),
        Course::new("gutter", &[[0.0, -0.2], [0.5, -0.2], [0.5, 0.1]]),
        Course::new("ditch", &[[0.25, -0.35], [0.5, 0.0]]),
    ]
}

fn blocked() -> Vec<Course> {
    vec![
        Course::kerb(0.401, 90.0).stops_below(1e-3),
        Course::kerb(0.401, 47.0).stops_below(1e-3),
        Course::kerb(0.401, 70.0).stops_below(1e-3),
        Course::kerb(0.251, 90.0).stepping(0.25).stops_below(1e-3),
        Course::kerb(3.0, 47.0).stops_below(1e-3),
        Course::kerb(3.0, 89.9).stops_below(1e-3),
        Course::kerb(3.0, 120.0).stops_below(1e-3),
        Course::sill(0.401, 0.0).stops_below(1e-3),
        Course::pipe(0.5, 32).stops_below(1e-3),
        Course::new("bank and cliff", &[[0.2, 0.3], [0.2, 3.0]]).stops_below(0.3),
        Course::new("cliff and bank", &[[0.05, 0.3], [1.0, 1.5]]).stops_below(1e-3),
        Course::sill(0.2, 0.2).under_lintel(0.75).stops_below(0.2),
    ]
}

/// How a run felt. Less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Feel {
    /// The time lost or gained, as the metres that it would have covered.
    lost: f32,
    /// Frames without ground.
    flicker: usize,
    /// The longest move backward, or the longest move at all once it has been stopped.
    jitter: f32,
    /// How far it ended to the side of its heading.
    drift: f32,
}

impl Feel {
    fn worst(self, other: Self) -> Self {
        Self {
            lost: self.lost.max(other.lost),
            flicker: self.flicker.max(other.flicker),
            jitter: self.jitter.max(other.jitter),
            drift: self.drift.max(other.drift),
        }
    }
}

/// One way to run a course.
#[derive(Clone, Copy, Debug)]
struct Run {
    rate: f32,
    speed: f32,
    /// The distance before the obstacle.
    lead: f32,
    /// The angle to the x axis, in degrees.
    heading: f32,
    walk: Walk,
    setting: Setting,
}

/// How a course lies in its level.
#[derive(Clone, Copy, Debug)]
struct Setting {
    /// Units in a metre.
    unit: f32,
    /// Degrees about the up axis.
    turn: f32,
    offset: f32,
    /// Whether the course is baked as it is, and then placed.
    is_placed: bool,
}

impl Setting {
    const ALL: [Self; 6] = [
        Self { unit: 1.0, turn: 0.0, offset: 0.0, is_placed: false },
        Self { unit: 1.0, turn: 33.0, offset: 17.3, is_placed: false },
        Self { unit: 32.0, turn: 0.0, offset: 0.0, is_placed: false },
        Self { unit: 100.0, turn: 200.0, offset: 0.0, is_placed: false },
        Self { unit: 1.0, turn: 33.0, offset: 17.3, is_placed: true },
        Self { unit: 32.0, turn: 200.0, offset: 500.0, is_placed: true },
    ];

    fn pose(&self) -> (Vec3, [f32; 4], f32) {
        let (sin, cos) = (self.turn / 2.0).to_radians().sin_cos();
        (Vec3::splat(self.offset), [0.0, sin, 0.0, cos], self.unit)
    }

    fn map(&self) -> Affine {
        let (position, rotation, scale) = self.pose();
        Affine::from_scale_rotation_translation([scale; 3], rotation, position)
    }

    /// A vector of the level, in the course's axes and in metres.
    fn measure(&self, vector: Vec3) -> Vec3 {
        self.map().axes.map(|axis| axis.dot(vector) / (self.unit * self.unit)).into()
    }
}

impl Run {
    fn heading(&self) -> Vec3 {
        let (sin, cos) = self.heading.to_radians().sin_cos();
        Vec3::new(cos, 0.0, sin)
    }

    /// The velocity along a heading of the course, in the level's axes.
    fn velocity(&self, heading: Vec3) -> Vec3 {
        let [x, _, z] = self.setting.map().axes;
        (x * heading.x + z * heading.z) * (self.speed / self.setting.unit)
    }

    fn hero<'a, M: Walker>(&self, level: Bsp<'a>, [x, y]: [f32; 2]) -> Hero<'a, M> {
        let feet = Vec3::new(x, y, 0.0).transform(self.setting.map());
        let mut hero = Hero::new(level, self.walk, self.rate, feet);
        (hero.unit, hero.pose) =
            (self.setting.unit, self.setting.is_placed.then(|| self.setting.pose()));
        assert!(hero.run(Vec3::ZERO).ground.is_some());
        hero
    }

    /// Goes from one end of a course to the other, and checks that it arrives.
    fn cross<M: Walker>(&self, level: Bsp, from: [f32; 2], to: [f32; 2]) -> Result<Feel, String> {
        let (mut hero, mut feel) = (self.hero::<M>(level, from), Feel::default());
        let heading = self.heading() * (to[0] - from[0]).signum();
        let (start, distance) = (hero.feet, (to[0] - from[0]) / heading.x);
        let velocity = self.velocity(heading);
        for frame in 1..=hero.frames(2.5 * distance / self.speed) {
            let moved = hero.run(velocity);
            let gone = self.setting.measure(hero.feet - start);
            if moved.stuck || moved.ceiling.is_some() || hero.touches() {
                return Err(format!("{moved:?} after {gone:?}"));
            }
            feel.flicker += usize::from(moved.ground.is_none());
            feel.jitter = feel.jitter.max(-self.setting.measure(moved.offset).dot(heading));
            if gone.x / heading.x >= distance {
                feel.lost = (frame as f32 * self.speed / self.rate - gone.dot(heading)).abs();
                feel.drift = gone.dot(heading.cross(Vec3::Y)).abs();
                let is_down = (gone.y - (to[1] - from[1])).abs() < 1e-3;
                return if is_down { Ok(feel) } else { Err(format!("ends after {gone:?}")) };
            }
        }
        Err(format!("stopped after {:?}", self.setting.measure(hero.feet - start)))
    }

    /// Runs into an obstacle, and goes on pushing.
    fn push<M: Walker>(&self, level: Bsp, highest: f32) -> Result<Feel, String> {
        let (lead, heading, mut feel) = (self.lead + 2.0, self.heading(), Feel::default());
        let mut hero = self.hero::<M>(level, [-lead, 0.0]);
        let (start, arrival) = (hero.feet, hero.frames(lead / (heading.x * self.speed)) + 15);
        for frame in 0..arrival + 20 {
            let moved = hero.run(self.velocity(heading));
            let [gone, offset] =
                [hero.feet - start, moved.offset].map(|it| self.setting.measure(it));
            feel.flicker += usize::from(moved.ground.is_none());
            if frame >= arrival {
                feel.jitter = feel.jitter.max(offset.x.hypot(offset.y));
                feel.drift += (offset.z - heading.z * self.speed / self.rate).abs();
            }
            let is_over = gone.y > highest || gone.x > lead + 0.2;
            if is_over || moved.stuck || (frame >= arrival && moved.wall.is_none()) {
                return Err(format!("{moved:?} after {gone:?}"));
            }
        }
        Ok(feel)
    }

    fn over<M: Walker>(&self, course: &Course, level: Bsp) -> Result<Feel, String> {
        let (before, after) = ([-self.lead, 0.0], [course.end[0] + self.lead, course.end[1]]);
        match course.stops_below {
            Some(highest) => self.push::<M>(level, highest),
            None => Ok(self
                .cross::<M>(level, before, after)?
                .worst(self.cross::<M>(level, after, before)?)),
        }
    }
}

/// Runs each course in every way, and lists the runs that fail or feel worse than `allowed`.
fn sweep(courses: Vec<Course>, options: fn(Walk) -> Walk, headings: &[f32], allowed: Feel) {
    let movers =
        [Run::over::<Sphere>, Run::over::<Capsule>, Run::over::<Aabb>, Run::over::<Cylinder>];
    let (mut rng, mut failures) = (Rng(82), Vec::new());
    for course in &courses {
        let levels = Setting::ALL.map(|setting| {
            bake(&mapped(
                &course.triangles,
                if setting.is_placed { Affine::IDENTITY } else { setting.map() },
            ))
        });
        let (mut worst, mut failure) = (Feel::default(), None);
        for (round, (rate, speed)) in paces().cycle().take(rounds(16)).enumerate() {
            let choice = rng.below(levels.len());
            let (level, setting) = (levels[choice].bsp(), Setting::ALL[choice]);
            let walk = Walk::Y_UP
                .with_step_height(course.step_height * setting.unit)
                .with_snap_distance(course.snap_distance * setting.unit);
            let (lead, heading) = (rng.range(0.6, 1.0), rng.pick(headings));
            let run = Run { rate, speed, lead, heading, walk: options(walk), setting };
            // The cylinder is the slowest, and takes every third run.
            let names = ["sphere", "capsule", "box", "cylinder"].into_iter();
            for (mover, over) in names.zip(movers).take(if round % 3 == 0 { 4 } else { 3 }) {
                match over(&run, course, level) {
                    Ok(feel) if feel.worst(allowed) == allowed => worst = worst.worst(feel),
                    bad => failure = Some(format!("{}: {mover} {bad:?} {run:?}", course.name)),
                }
            }
        }
        println!("{:40} {worst:.4?}", course.name);
        failures.extend(failure);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn whatever_is_low_is_crossed() {
    // A slope halves the speed at most, and these rise by a metre.
    sweep(
        crossed(),
        |walk| walk,
        &[0.0],
        Feel { lost: 1.2, flicker: 0, jitter: 1e-3, drift: 2e-3 },
    );
}

#[test]
fn constant_speed_loses_no_time_at_any_heading() {
    let allowed = Feel { lost: 0.01, flicker: 0, jitter: 1e-3, drift: 0.01 };
    sweep(crossed(), |walk| walk.with_constant_speed(true), &[0.0, 30.0, 45.0, 75.0], allowed);
}

#[test]
fn a_flat_foot_crosses_the_same() {
    let allowed = Feel { lost: 0.01, flicker: 0, jitter: 1e-3, drift: 0.01 };
    sweep(
        crossed(),
        |walk| walk.with_constant_speed(true).with_flat_foot(true),
        &[0.0, 45.0],
        allowed,
    );
}

#[test]
fn a_thick_skin_crosses_the_same() {
    let roomy =
        crossed().into_iter().filter(|course| !course.name.contains("under 1.99")).collect();
    let allowed = Feel { lost: 0.01, flicker: 0, jitter: 1e-3, drift: 0.01 };
    sweep(roomy, |walk| walk.with_constant_speed(true).with_skin(0.02), &[0.0, 45.0], allowed);
}

#[test]
fn whatever_is_high_and_steep_is_not() {
    let allowed = Feel { lost: 0.0, flicker: 0, jitter: 2e-4, drift: 0.01 };
    sweep(blocked(), |walk| walk, &[0.0, 30.0, 60.0], allowed);
}

/// Its slopes reach 35 degrees.
fn rolling_ground() -> Vec<Triangle> {
    let stretch =
        Affine::from_scale_rotation_translation([2.0, 1.0, 2.0], [0.0, 0.0, 0.0, 1.0], [0.0; 3]);
    mapped(&terrain(10), stretch)
}

#[test]
fn a_rim_rolls_over_a_ridge_at_full_speed() {
    let (baked, walk) = (bake(&rolling_ground()), Walk::Y_UP.with_snap_distance(0.3));
    let (start, velocity) =
        (Vec3::new(9.597_891, 0.725_714_7, 7.834_934), Vec3::new(1.371_491, 0.0, -0.607_464));
    let mut hero = Hero::<Cylinder>::new(baked.bsp(), walk.with_constant_speed(true), 240.0, start);
    (0..4).for_each(|_| _ = hero.run(velocity));
    let behind = (start + velocity / 60.0 - hero.feet).cross(Vec3::Y).length();
    assert!(behind < 1e-4, "{behind}");
}

#[test]
fn rolling_ground_holds_it_and_never_stops_it() {
    fn check<M: Walker>(level: Bsp, up: Vec3, map: Affine) {
        let mut rng = Rng(87);
        for (rate, speed) in paces().cycle().take(rounds(32)) {
            let constant = rng.one_in(2);
            let walk = Walk::new(up)
                .with_snap_distance(0.3)
                .with_step_height(rng.pick(&[0.0, 0.4]))
                .with_constant_speed(constant)
                .with_flat_foot(rng.one_in(2));
            let start = Vec3::new(rng.range(8.0, 12.0), 1.1, rng.range(8.0, 12.0)).transform(map);
            let mut hero = Hero::<M>::new(level, walk, rate, start);
            hero.up = up;
            hero.run_for(Vec3::ZERO, 0.6);
            let (start, frames) = (hero.feet, hero.frames(2.0 / speed));
            let velocity = rng.direction().round().cross(up).normalized().unwrap() * speed;
            for _ in 0..frames {
                let moved = hero.run(velocity);
                assert!(
                    moved.ground.is_some() && moved.wall.is_none(),
                    "{} {rate} {speed} {walk:?} {moved:?}",
                    name::<M>()
                );
            }
            let behind = (start + velocity * (frames as f32 / rate) - hero.feet).cross(up).length();
            assert!(
                behind < if constant { 0.01 } else { 0.7 },
                "{} {rate} {speed} {behind}",
                name::<M>()
            );
        }
    }
    let ground = rolling_ground();
    each_mover!(check(bake(&ground).bsp(), Vec3::Y, Affine::IDENTITY));
    let map = Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [40.0; 3]);
    each_mover!(check(bake(&mapped(&ground, map)).bsp(), map.axes[1], map));
}
