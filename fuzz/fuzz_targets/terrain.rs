//! Height fields against their baked levels, as they are dug, and in worlds that own them or have them on loan.

#![no_main]

use std::sync::LazyLock;

use widehit::{Aabb, BakedHull, Bsp, HeightField, Ray, Sphere, Vec3, Walk};
use widehit_fuzz::support::excavation::excavate;
use widehit_fuzz::support::rng::Rng;
use widehit_fuzz::support::surfaces::{CURVED, PLAIN, Prop, hulls};
use widehit_fuzz::support::terrain::{DIAGONALS, Stored, Terrain};
use widehit_fuzz::support::terrain_checks::{check_ray, check_shape, heading, twins};
use widehit_fuzz::{Input, in_range};

static HULLS: LazyLock<Vec<BakedHull>> = LazyLock::new(hulls);

/// Whole samples, each of which the input chooses.
fn terrain(input: &mut Input) -> Terrain {
    let sides: [usize; 2] = [(); 2].map(|()| 2 + usize::from(input.byte() % 18));
    let [x, z]: [f32; 2] = [(); 2].map(|()| f32::from(2 + input.byte() % 16) / 7.0);
    let (choice, step): (u8, f32) = (input.byte(), f32::from(1 + input.byte() % 8));
    let mut terrain =
        Terrain::new(sides, [x, 1.0 / 128.0, z], |_, _| f32::from(input.byte()) * step);
    terrain.holes.fill_with(|| input.byte() >= 224);
    let stored: Stored = [Stored::Float, Stored::Unsigned, Stored::Signed][usize::from(choice % 3)];
    Terrain { stored, diagonal: DIAGONALS[usize::from(choice >> 6)], ..terrain }
}

/// Any bits as samples, scales and queries are refused or answered, and break no invariant.
fn hostile(input: &mut Input) {
    let (sides, scale): ([usize; 2], Vec3) =
        ([(); 2].map(|()| usize::from(input.byte() % 12)), input.vector());
    let samples: Vec<f32> = (0..sides[0] * sides[1]).map(|_| input.float()).collect();
    let Ok(mut field) = HeightField::new(samples, sides, scale) else { return };
    let region: Aabb = input.shape();
    let _ = field.dig(field.samples_within(&region), |_, _| input.float());
    let (level, ball, ray): (Bsp, Sphere, Ray) =
        (field.bsp(), input.shape(), Ray::new(input.vector(), input.vector()));
    assert!(level.triangles().all(|(_, triangle)| level.aabb().contains(&triangle.aabb())));
    if in_range(&ball) && in_range(&level.aabb()) {
        let is_touched: bool = level.triangles().any(|(_, triangle)| ball.intersects(&triangle));
        assert!(is_touched || !level.query(&ball).any());
    }
    let _ = (
        level.cast(&ray),
        level.is_solid(ray.origin),
        level.contacts(&ball, input.float()).count(),
    );
    let _ = (level.sweep(&region, ray.direction), level.walk(&ball, ray.direction, &Walk::Y_UP));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let (job, rng): (u8, &mut Rng) =
        (input.byte(), &mut Rng(u64::from_le_bytes([(); 8].map(|()| input.byte()))));
    if job < 4 {
        excavate(rng, &HULLS, 6);
        return;
    } else if job < 96 {
        return hostile(input);
    }
    let mut terrain: Terrain = terrain(input);
    let mut field: HeightField = terrain.field();
    (0..job % 3).for_each(|_| terrain.dig(rng, &mut field));
    let baked = terrain.baked();
    let twins: Vec<Bsp> = twins(&field.bsp(), &baked.bsp());
    let make = rng.pick(&[[PLAIN; 2], CURVED].concat());
    let (direction, prop): (Vec3, Prop) = (heading(rng, &terrain), make(rng, 0.7, &HULLS));
    check_ray(
        &twins,
        &Ray::new(terrain.point_near(rng) - direction * rng.pick(&[0.0, 2.0, 50.0]), direction),
    );
    check_shape(&twins, (prop, terrain.point_near(rng)), direction, rng.pick(&[0.0, 0.02, 0.5]));
});
