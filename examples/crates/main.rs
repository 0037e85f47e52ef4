//! Shoots a ball at a pane. Then drops crates, barrels and rocks into the courtyard, where they come to rest.

#[path = "../common/obj.rs"]
mod obj;
mod solver;
mod yard;

use std::error::Error;

use solver::{Body, Solver, TICK};
use widehit::{Aabb, Baked, BakedHull, Bsp, Hull, Layers, Obb, Sphere, Vec3, VecWorld};
use yard::Yard;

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

/// Where a ball ends that flies at 100 m/s toward a pane at x = 10, which is a centimetre thick.
fn shoot() -> Result<f32, widehit::Error> {
    let mut world = VecWorld::new();
    world.insert(Aabb::new([10.0, -9.0, -9.0], [10.01, 9.0, 9.0]), Layers::ALL, 0)?;
    let ball = Body { velocity: Vec3::X * 100.0, ..Body::from_ball(Sphere::new(Vec3::ZERO, 0.05)) };
    let mut yard = Yard::new(world, Solver::new(vec![ball], 0.6))?;
    (0..30).try_for_each(|_| yard.step())?;
    Ok(yard.solver.bodies[0].shape.center.x)
}

fn main() -> Result<(), Box<dyn Error>> {
    match shoot()? {
        x @ ..10.0 => println!("a ball at 100 m/s stops at x = {x:.2}, before the pane"),
        _ => return Err("the ball has passed the pane".into()),
    }
    let baked: Baked = obj::bake(&include_bytes!("../courtyard.obj")[..])?;
    let (barrel, rock) = (BakedHull::cylinder(0.3, 0.8, 10)?, BakedHull::from_points(&ROCK)?);
    let bodies: Vec<Body> = bodies(&[barrel.hull(), rock.hull()]).ok_or("a hull is empty")?;
    let (level, mut world): (Bsp, VecWorld) = (baked.bsp(), VecWorld::new());
    world.insert(&level, Layers::ALL, 0)?;
    let mut yard = Yard::new(world, Solver::new(bodies, 0.6))?;
    for second in 1..=20_u8 {
        (0..(1.0 / TICK).round() as u32).try_for_each(|_| yard.step())?;
        let is_moving = |body: &&Body| body.velocity.length() + body.spin.length() > 0.01;
        let moving: usize = yard.solver.bodies.iter().filter(is_moving).count();
        let depth: f32 =
            yard.patches()?.iter().fold(0.0, |depth, (_, patch)| depth.max(-patch.distance()));
        println!(
            "{second:2} s: {moving:2} bodies move; the deepest overlap is {:.1} mm",
            depth * 1e3
        );
        if moving == 0 {
            return Ok(());
        }
    }
    Err("the bodies did not come to rest".into())
}
