//! A character that is driven as the manual's frame loop says, and the ground that it is tried on.

use std::marker::PhantomData;

use widehit::{Affine, Bsp, Moved, PlacedBsp, Triangle, Vec3, Walk};

use super::level_checks::Walker;
use super::levels::mapped;
use super::name;

pub const RADIUS: f32 = 0.3;
pub const GRAVITY: f32 = 9.8;
pub const WALK: Walk = Walk::Y_UP.with_step_height(0.4);

pub const RATES: [f32; 4] = [30.0, 60.0, 144.0, 240.0];

/// Frame rates and speeds, in every combination.
pub fn paces() -> impl Iterator<Item = (f32, f32)> + Clone {
    RATES.into_iter().flat_map(|rate| [0.5, 1.5, 4.0, 10.0].map(|speed| (rate, speed)))
}

/// It is 0.6 wide and, unless it is a sphere, 1.8 high. Lengths are in metres, times `unit`.
#[derive(Clone, Copy)]
pub struct Hero<'a, M> {
    pub level: Bsp<'a>,
    /// The position, rotation and scale of the level, if it is placed.
    pub pose: Option<(Vec3, [f32; 4], f32)>,
    pub walk: Walk,
    pub up: Vec3,
    pub unit: f32,
    /// Frames in a second.
    pub rate: f32,
    pub feet: Vec3,
    pub velocity: Vec3,
    mover: PhantomData<M>,
}

impl<'a, M: Walker> Hero<'a, M> {
    pub fn new(level: Bsp<'a>, walk: Walk, rate: f32, feet: impl Into<Vec3>) -> Self {
        let (feet, velocity) = (feet.into(), Vec3::ZERO);
        Self {
            level,
            pose: None,
            walk,
            up: Vec3::Y,
            unit: 1.0,
            rate,
            feet,
            velocity,
            mover: PhantomData,
        }
    }

    pub fn height() -> f32 {
        M::standing(Vec3::ZERO, Vec3::Y, RADIUS, 0.9).aabb().size().y
    }

    pub fn center(&self) -> Vec3 {
        self.feet + self.up * (Self::height() / 2.0 * self.unit)
    }

    pub fn body(&self) -> M {
        M::standing(self.center(), self.up, RADIUS * self.unit, 0.9 * self.unit)
    }

    fn placed(&self) -> Option<PlacedBsp<'_>> {
        self.pose.map(|(position, rotation, scale)| self.level.placed(position, rotation, scale))
    }

    pub fn touches(&self) -> bool {
        let body = self.body();
        self.placed().map_or_else(|| self.level.query(&body).any(), |it| it.query(&body).any())
    }

    /// A frame in which nothing but gravity changes the velocity.
    pub fn coast(&mut self) -> Moved {
        self.velocity -= self.up * (GRAVITY * self.unit / self.rate);
        let (body, motion) = (self.body(), self.velocity / self.rate);
        let moved = match self.placed() {
            Some(placed) => placed.walk(&body, motion, &self.walk),
            None => self.level.walk(&body, motion, &self.walk),
        };
        self.feet += moved.offset;
        self.velocity = moved.clip(self.velocity);
        moved
    }

    /// A frame in which the player sets the level velocity.
    pub fn run(&mut self, velocity: Vec3) -> Moved {
        self.velocity = velocity * self.unit + self.up * self.velocity.dot(self.up);
        self.coast()
    }

    /// Runs for this long, and returns the last frame.
    pub fn run_for(&mut self, velocity: Vec3, seconds: f32) -> Moved {
        (0..self.frames(seconds)).map(|_| self.run(velocity)).last().unwrap()
    }

    pub fn frames(&self, seconds: f32) -> usize {
        (seconds * self.rate).ceil() as usize
    }
}

/// A line of (x, y) points, drawn out along z to `half_width` each way. Its left side is the front.
pub fn extruded(profile: &[[f32; 2]], half_width: f32) -> Vec<Triangle> {
    let quad = |ends: &[[f32; 2]]| {
        let [[a, b], [c, d]] =
            [ends[0], ends[1]].map(|[x, y]| [-half_width, half_width].map(|z| Vec3::new(x, y, z)));
        [Triangle::new(a, b, c), Triangle::new(c, b, d)]
    };
    profile.windows(2).flat_map(quad).collect()
}

/// How far a slope of this many degrees runs while it rises by `height`.
pub fn run_of(height: f32, degrees: f32) -> f32 {
    height / degrees.to_radians().tan()
}

pub fn floor() -> Vec<Triangle> {
    extruded(&[[-20.0, 0.0], [20.0, 0.0]], 20.0)
}

/// A floor, and from x = 0 a slope up to a plateau.
pub fn bank(height: f32, degrees: f32) -> Vec<Triangle> {
    let run = run_of(height, degrees);
    extruded(&[[-20.0, 0.0], [0.0, 0.0], [run, height], [run + 30.0, height]], 20.0)
}

/// Jumps at this speed, and returns the greatest height gained and every frame until it lands.
pub fn jump<M: Walker>(hero: &mut Hero<M>, speed: f32, across: Vec3) -> (f32, Vec<Moved>) {
    let (floor, mut highest, mut frames) = (hero.feet.y, 0.0_f32, Vec::<Moved>::new());
    hero.velocity.y = speed;
    while frames.last().is_none_or(|moved| moved.ground.is_none()) {
        frames.push(hero.run(across));
        highest = highest.max(hero.feet.y - floor);
        assert!(frames.len() < hero.frames(5.0), "{} never lands: {:?}", name::<M>(), hero.feet);
    }
    (highest, frames)
}

pub fn tilted(triangles: &[Triangle], axis: Vec3, degrees: f32) -> Vec<Triangle> {
    let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
    let turn = [axis.x * sin, axis.y * sin, axis.z * sin, cos];
    mapped(triangles, Affine::from_scale_rotation_translation([1.0; 3], turn, [0.0; 3]))
}
