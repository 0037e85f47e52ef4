//! Walks a character through a level, turning at walls.
//!
//! Usage: `walk [LEVEL.obj [y|z [HEIGHT]]]`: the up axis, and the character's height in level units.

#[path = "common/obj.rs"]
mod obj;

use std::error::Error;

use obj::bake;
use widehit::{Baked, Bsp, Capsule, Ray, Vec3, Walk};

const TICK: f32 = 1.0 / 60.0;

/// The middle of the largest floor triangle that has room above it.
fn spawn(level: &Bsp, up: Vec3, height: f32) -> Option<Vec3> {
    let triangles = level.triangles().map(|(_, triangle)| triangle);
    let floors =
        triangles.filter(|triangle| triangle.normal().is_some_and(|normal| normal.dot(up) > 0.9));
    let spots = floors
        .map(|floor| (floor.area(), (floor.a + floor.b + floor.c) / 3.0 + up * (0.1 * height)));
    let open = spots
        .filter(|&(_, feet)| level.cast(&Ray::new(feet, up).with_max_distance(height)).is_none());
    open.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, feet)| feet)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let baked: Baked = match arguments.first() {
        Some(path) => bake(&std::fs::read(path).map_err(|error| format!("{path}: {error}"))?[..])?,
        None => bake(&include_bytes!("courtyard.obj")[..])?,
    };
    let up: Vec3 = match arguments.get(1).map(String::as_str) {
        None | Some("y") => Vec3::Y,
        Some("z") => Vec3::Z,
        Some(other) => return Err(format!("the up axis is y or z, not {other}").into()),
    };
    let height: f32 = arguments.get(2).map_or(Ok(1.8), |text| text.parse())?;
    println!("{:?}", baked.report());

    let (level, radius) = (baked.bsp(), 0.2 * height);
    let walk = Walk::new(up).with_step_height(0.25 * height);
    let mut feet: Vec3 =
        spawn(&level, up, height).ok_or("the level has no floor with room to stand")?;
    let (mut heading, mut velocity): (Vec3, Vec3) = (up.cross(Vec3::X), Vec3::ZERO);
    for tick in 0..1200_u32 {
        let body = Capsule::new(feet + up * radius, feet + up * (height - radius), radius);
        velocity = heading * (2.0 * height) + up * (velocity.dot(up) - 5.5 * height * TICK);
        let moved = level.walk(&body, velocity * TICK, &walk);
        (feet, velocity) = (feet + moved.offset, moved.clip(velocity));
        if moved.wall.is_some_and(|wall| wall.normal.dot(heading) < -0.7) {
            heading = up.cross(heading) * 0.8 - heading * 0.6;
        }
        if tick % 60 == 0 {
            let state: &str = if moved.ground.is_some() { "on the ground" } else { "in the air" };
            println!("{:2} s: {feet:6.2?} {state}", tick / 60);
        }
    }
    Ok(())
}
