//! Draws the README's picture: `cargo run --release --example scene | pnmtopng > docs/scene.png`.
//!
//! It digs craters into a height field, lowers a car onto it by a sweep, and tips poles over by casts that turn. Then
//! it casts a ray for each pixel through the world.

use std::error::Error;
use std::io::Write;

use widehit::{
    AnyShape, BakedCompound, BakedHull, Cylinder, HeightField, Layers, Obb, OwningWorld, Ray,
    SharedShape, Sphere, Swing, Vec3, WorldView,
};

const SIZE: [u16; 2] = [900, 420];
const SAMPLES: usize = 321;
const SPACING: f32 = 0.125;
const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// A collider's word is the index of its colour.
const COLORS: [[f32; 3]; 4] =
    [[0.55, 0.62, 0.36], [0.8, 0.25, 0.15], [0.85, 0.7, 0.4], [0.25, 0.45, 0.7]];
const SKY: Vec3 = Vec3::new(0.8, 0.88, 0.96);

fn hills() -> Result<HeightField<'static>, widehit::Error> {
    let mut field =
        HeightField::new(vec![0.0; SAMPLES * SAMPLES], [SAMPLES; 2], [SPACING, 1.0, SPACING])?;
    field.dig([0..SAMPLES, 0..SAMPLES], |_, at| {
        0.5 * (at.x * 0.35).sin() * (at.z * 0.3).cos() + 0.02 * (16.0 - at.z).max(0.0).powi(2)
    })?;
    Ok(field)
}

/// A rounded body and cabin on four round wheels.
fn car() -> Result<BakedCompound, widehit::Error> {
    let block = |center: [f32; 3], half: [f32; 3]| Obb::from_quat(center, half, UPRIGHT).corners();
    let body = BakedHull::from_points(&block([0.0, 0.65, 0.0], [1.7, 0.12, 0.6]))?;
    let cabin =
        [block([-0.2, 0.9, 0.0], [1.0, 0.0, 0.55]), block([-0.3, 1.35, 0.0], [0.6, 0.0, 0.45])];
    let cabin = BakedHull::from_points(cabin.as_flattened())?;
    let mut parts: Vec<AnyShape> =
        vec![body.hull().rounded(0.18).into(), cabin.hull().rounded(0.1).into()];
    for [x, z] in [[1.1, 0.8], [1.1, -0.8], [-1.1, 0.8], [-1.1, -0.8]] {
        parts.push(Cylinder::new([x, 0.42, z], Vec3::Z, 0.14, 0.42).into());
    }
    BakedCompound::new(&parts)
}

/// How far a shape falls until it lands.
fn fall(view: WorldView, shape: &AnyShape) -> Vec3 {
    let motion = Vec3::Y * -20.0;
    motion * view.sweep(shape, motion).map_or(1.0, |(_, hit)| hit.time)
}

fn scene() -> Result<OwningWorld, widehit::Error> {
    let mut world = OwningWorld::new();
    let ground = world.insert(SharedShape::from(hills()?), Layers::ALL, 0)?;
    for blast in [Sphere::new([23.5, 2.3, 23.0], 3.3), Sphere::new([14.0, 1.2, 18.5], 2.4)] {
        world.dig(ground, |field| {
            field.dig(field.samples_within(&blast.aabb()), |_, at| {
                let aside: f32 = Vec3 { y: 0.0, ..at - blast.center }.length();
                let reach: f32 = blast.radius.powi(2) - aside.powi(2);
                if reach > 0.0 { at.y.min(blast.center.y - reach.sqrt()) } else { at.y }
            })
        })?;
    }

    let barrel = SharedShape::from(Cylinder::new(Vec3::ZERO, Vec3::Y, 0.45, 0.32));
    for (shape, start, rotation, color) in [
        (&car()?.into(), Vec3::new(18.0, 5.0, 22.0), [0.0, -0.25, 0.0, 1.0], 1),
        (&barrel, Vec3::new(23.5, 5.0, 22.6), [1.0, 0.3, 0.3, 1.0], 3),
        (&barrel, Vec3::new(21.2, 5.0, 19.0), UPRIGHT, 3),
    ] {
        let end: Vec3 = start + fall(world.view(), &shape.placed(start, rotation, 1.0).shape());
        world.insert(shape.placed(end, rotation, 1.0), Layers::ALL, color)?;
    }

    // Each pole turns about its foot, until the car or a barrel stops it.
    for (x, z, axis) in [(16.0, 24.2, Vec3::new(-1.0, 0.0, -0.7)), (23.6, 19.0, Vec3::Z)] {
        let top = Vec3::new(x, 5.0, z);
        let foot: Vec3 = top + fall(world.view(), &Sphere::new(top, 0.1).into());
        let pole = Cylinder::new(foot + Vec3::Y * 1.7, Vec3::Y, 1.7, 0.07);
        let swing = Swing::new(foot, Vec3::ZERO, axis * 2.0);
        let time: f32 = world.view().swing(&pole, &swing).map_or(1.0, |(_, hit)| hit.time);
        world.insert(pole.transform(swing.at(time)), Layers::ALL, 2)?;
    }
    Ok(world)
}

fn shade(view: WorldView, ray: &Ray) -> Vec3 {
    const SUN: Vec3 = Vec3::new(-0.48, 0.64, 0.6);
    let Some((part, hit)) = view.cast(ray) else { return SKY };
    let lifted: Vec3 = hit.point + hit.normal * 0.02;
    let is_lit: bool = view.line_of_sight(lifted, lifted + SUN * 20.0);
    let sunlight: f32 = if is_lit { hit.normal.dot(SUN).max(0.0) } else { 0.0 };
    let is_wheel: bool = part.index.is_some_and(|index| index >= 2);
    let color = Vec3::from(if is_wheel { [0.25; 3] } else { COLORS[part.word as usize] });
    color * (0.35 + 0.15 * hit.normal.y + 0.7 * sunlight)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (world, [width, height]) = (scene()?, SIZE);
    let (eye, ahead, up) =
        (Vec3::new(20.0, 6.5, 33.5), Vec3::new(0.0, -0.47, -0.88), Vec3::new(0.0, 0.88, -0.47));
    let mut picture: Vec<u8> = format!("P6 {width} {height} 255\n").into();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        // Four rays for each pixel smooth the edges.
        let rays = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|[right, down]| {
            let right: f32 = f32::from(x) + right - f32::from(width) / 2.0;
            let above: f32 = f32::from(height) / 2.0 - f32::from(y) - down;
            Ray::new(eye, ahead * f32::from(width) + Vec3::X * right + up * above)
        });
        let sum = rays.iter().fold(Vec3::ZERO, |sum, ray| sum + shade(world.view(), ray));
        picture.extend(sum.to_array().map(|channel| (channel / 4.0 * 255.0) as u8));
    }
    Ok(std::io::stdout().write_all(&picture)?)
}
