//! Drops crates, barrels and rocks into the courtyard, where they tumble and come to rest.

#[path = "../common/obj.rs"]
mod obj;
mod solver;

use std::error::Error;

use solver::{Body, Solver, TICK};
use widehit::{Baked, BakedHull, Bsp, Hull, Obb, Vec3};

/// Its centre of mass is not at its origin.
const ROCK: [[f32; 3]; 9] = [
    [-0.4, 0.0, -0.2],
    [-0.3, 0.0, 0.3],
    [0.3, 0.0, 0.3],
    [0.2, 0.0, -0.4],
    [0.5, 0.2, 0.0],
    [0.0, 0.3, 0.4],
    [-0.4, 0.4, 0.0],
    [0.0, 0.4, -0.3],
    [0.2, 0.6, 0.1],
];

/// Three layers of sixteen, above the foot of the stairs. Crates take turns with the `hulls`.
fn bodies<'a>(hulls: &[Hull<'a>]) -> Option<Vec<Body<'a>>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random =
        |low: f32, high: f32| Vec3::from([(); 3].map(|()| low + (high - low) * rng.f32()));
    let body = |index: u8| {
        let place = Vec3::from([index % 4, index / 16, index / 4 % 4].map(f32::from)) * 1.6;
        let (center, turn) =
            (place + Vec3::new(-1.0, 3.0, -2.4) + random(-0.1, 0.1), random(-1.0, 1.0));
        let rotation = [turn.x, turn.y, turn.z, 1.0];
        let body: Body = match hulls.get(usize::from(index) % (hulls.len() + 1)) {
            Some(&hull) => Body::from_hull(hull, center, rotation)?,
            None => Body::at_rest(Obb::from_quat(center, random(0.25, 0.4), rotation)),
        };
        Some(Body { spin: random(-2.0, 2.0), ..body })
    };
    (0..48).map(body).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let baked: Baked = obj::bake(&include_bytes!("../courtyard.obj")[..])?;
    let (barrel, rock) = (BakedHull::cylinder(0.3, 0.8, 10)?, BakedHull::from_points(&ROCK)?);
    let bodies: Vec<Body> = bodies(&[barrel.hull(), rock.hull()]).ok_or("a hull is empty")?;
    let (level, mut solver): (Bsp, Solver) = (baked.bsp(), Solver::new(bodies, 0.6));
    for second in 1..=20_u8 {
        for _ in 0..(1.0 / TICK).round() as u32 {
            solver.step(&level)?;
        }
        let is_moving = |body: &&Body| body.velocity.length() + body.spin.length() > 0.01;
        let moving: usize = solver.bodies.iter().filter(is_moving).count();
        let mut depth: f32 = 0.0;
        for body in &solver.bodies {
            body.touch(&level, |_, patch| depth = depth.max(-patch.distance()));
        }
        println!(
            "{second:2} s: {moving:2} bodies move; the deepest is {:.1} mm into the level",
            depth * 1e3
        );
        if moving == 0 {
            return Ok(());
        }
    }
    Err("the bodies did not come to rest".into())
}
