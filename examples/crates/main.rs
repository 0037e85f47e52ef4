//! Drops crates into the courtyard, where they tumble and come to rest.

#[path = "../common/obj.rs"]
mod obj;
mod solver;

use std::error::Error;

use solver::{Body, Solver, TICK};
use widehit::{Baked, Bsp, Obb, Vec3};

/// Three layers of sixteen, above the foot of the stairs.
fn crates() -> Vec<Body> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random =
        |low: f32, high: f32| Vec3::from([(); 3].map(|()| low + (high - low) * rng.f32()));
    let body = |index: u8| {
        let place = Vec3::from([index % 4, index / 16, index / 4 % 4].map(f32::from)) * 1.6;
        let (center, turn) =
            (place + Vec3::new(-1.0, 3.0, -2.4) + random(-0.1, 0.1), random(-1.0, 1.0));
        let shape = Obb::from_quat(center, random(0.25, 0.4), [turn.x, turn.y, turn.z, 1.0]);
        Body { spin: random(-2.0, 2.0), ..Body::at_rest(shape) }
    };
    (0..48).map(body).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let baked: Baked = obj::bake(&include_bytes!("../courtyard.obj")[..])?;
    let (level, mut solver): (Bsp, Solver) = (baked.bsp(), Solver::new(crates(), 0.6));
    for second in 1..=20_u8 {
        for _ in 0..(1.0 / TICK).round() as u32 {
            solver.step(&level)?;
        }
        let is_moving = |body: &&Body| body.velocity.length() + body.spin.length() > 0.01;
        let moving: usize = solver.bodies.iter().filter(is_moving).count();
        let gaps = solver.bodies.iter().filter_map(|body| level.separation(&body.shape, 0.0));
        let depth: f32 = gaps.fold(0.0, |depth, (_, gap)| f32::max(depth, -gap.distance));
        println!(
            "{second:2} s: {moving:2} crates move; the deepest is {:.1} mm into the level",
            depth * 1e3
        );
        if moving == 0 {
            return Ok(());
        }
    }
    Err("the crates did not come to rest".into())
}
