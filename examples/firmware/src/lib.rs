//! The game: a character who walks and shoots in a level in flash, among 256 bouncing balls.
//!
//! The same code runs on the board, the host and wasm, and must end with the same hash.

#![no_std]

#[cfg(target_os = "none")]
pub mod meter;
pub mod world;

use widehit::{
    ArrayBatch, ArrayTree, Bsp, Capsule, Ray, Shapes, Sphere, Tree, Vec3, Walk, include_bsp,
};

pub static LEVEL: &[u8] = include_bsp!(concat!(env!("OUT_DIR"), "/level.bsp"));

pub const FRAMES: u32 = 300;
pub const RAYS: u8 = 8;
const MOVERS: usize = 256;
const FENCE: u32 = 1;
const TICK: f32 = 1.0 / 30.0;

/// Opening the level, and the parts of a frame, for whoever measures them.
#[derive(Clone, Copy)]
pub enum Part {
    Open,
    Walk,
    Rays,
    Move,
    Rebuild,
    Refit,
    Pairs,
}

/// All zeros at first, so a `static` one costs no flash.
pub struct Game {
    balls: ArrayBatch<Sphere, MOVERS>,
    velocities: [Vec3; MOVERS],
    tree: ArrayTree<{ Tree::chunks_for(MOVERS) }>,
    feet: Vec3,
    heading: Vec3,
    falling: f32,
    hash: u32,
}

fn mix(hash: &mut u32, value: u32) -> u32 {
    *hash = (hash.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1).wrapping_add(1);
    *hash
}

impl Game {
    pub const fn new() -> Self {
        let (balls, tree, zero) = (ArrayBatch::new(), ArrayTree::new(), Vec3::ZERO);
        Self {
            balls,
            velocities: [zero; MOVERS],
            tree,
            feet: zero,
            heading: zero,
            falling: 0.0,
            hash: 0,
        }
    }

    /// Plays every frame, and calls `done` after each part of one. `None` if anything was refused.
    pub fn play(&mut self, done: &mut dyn FnMut(Part)) -> Option<u32> {
        (self.feet, self.heading) = (Vec3::new(-4.0, 0.5, 3.0), -Vec3::Z);
        for velocity in &mut self.velocities {
            let mut random =
                || -> f32 { f32::from((mix(&mut self.hash, 0) >> 16) as i16) / 32_768.0 };
            self.balls
                .push(Sphere::new(Vec3::new(random(), random(), random()) * 5.0, 0.3))
                .ok()?;
            *velocity = Vec3::new(random(), random(), random()) * 2.0;
        }
        done(Part::Move);
        let level = Bsp::from_bytes(LEVEL).ok()?;
        done(Part::Open);
        for _ in 0..FRAMES {
            self.walk(&level);
            done(Part::Walk);
            self.shoot(&level.ignoring(FENCE));
            done(Part::Rays);
            self.bounce()?;
            done(Part::Move);
            if self.tree.is_empty() || self.tree.should_rebuild() {
                self.tree.rebuild(&self.balls).ok()?;
                done(Part::Rebuild);
            } else {
                self.tree.refit(&self.balls).ok()?;
                done(Part::Refit);
            }
            self.collide()?;
            done(Part::Pairs);
        }
        Some(self.hash)
    }

    #[inline(never)]
    fn walk(&mut self, level: &Bsp) {
        let body = Capsule::new(self.feet + Vec3::Y * 0.35, self.feet + Vec3::Y * 1.45, 0.35);
        let motion = (self.heading * 4.0 - Vec3::Y * self.falling) * TICK;
        let moved = level.walk(&body, motion, &Walk::new(Vec3::Y).with_step_height(0.4));
        self.feet += moved.offset;
        self.falling = if moved.ground.is_some() { 0.0 } else { self.falling + 9.8 * TICK };
        if moved.wall.is_some_and(|wall| wall.normal.dot(self.heading) < -0.7) {
            self.heading = Vec3::Y.cross(self.heading) * -0.96 - self.heading * 0.28;
        }
        for coordinate in self.feet.to_array() {
            mix(&mut self.hash, coordinate.to_bits());
        }
    }

    #[inline(never)]
    fn shoot(&mut self, level: &Bsp) {
        for shot in 0..RAYS {
            let spread =
                Vec3::Y.cross(self.heading) * (f32::from(shot) * 0.2 - 0.7) - Vec3::Y * 0.15;
            if let Some((face, hit)) =
                level.cast(&Ray::new(self.feet + Vec3::Y * 1.6, self.heading + spread))
            {
                mix(&mut self.hash, face.index as u32 ^ hit.distance.to_bits());
            }
        }
    }

    fn bounce(&mut self) -> Option<()> {
        for (index, velocity) in self.velocities.iter_mut().enumerate() {
            let ball = self.balls.get(index)?;
            let turn = |at: f32, speed: f32| -> f32 {
                if at.abs() > 5.0 { speed.copysign(-at) } else { speed }
            };
            let (at, speed) = (ball.center, *velocity);
            *velocity = Vec3::new(turn(at.x, speed.x), turn(at.y, speed.y), turn(at.z, speed.z));
            self.balls.set(index, Sphere::new(at + *velocity * TICK, ball.radius)).ok()?;
        }
        Some(())
    }

    #[inline(never)]
    fn collide(&mut self) -> Option<()> {
        let shapes = Shapes::from(&self.balls);
        self.tree.pairs().touching(&shapes).ok()?.for_each(|a, b| {
            mix(&mut self.hash, (a << 16 | b) as u32);
        });
        Some(())
    }
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}

/// Refers to a symbol that does not exist, so an image with any path to a panic fails to link.
#[cfg(any(feature = "no-panic", all(target_os = "none", not(debug_assertions))))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}

#[cfg(all(target_os = "none", debug_assertions))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::asm::udf()
}
