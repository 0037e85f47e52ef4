//! Many rays at once against the same rays alone, in every form of a level.

use widehit::{Aabb, Bsp, Error, Ray, Triangle, Vec3};

use crate::support::level_checks::{self as checks, forms};
use crate::support::levels::{self, awkward_levels, bake, bake_with, block, hall, terrain};
use crate::support::rng::Rng;
use crate::support::{data, rounds};

/// A run of rays whose ends lie along an edge, its corners included: from one eye, side by side, or
/// from a row of eyes to one corner.
fn run_along_an_edge(rng: &mut Rng, triangles: &[Triangle], eye: Vec3) -> Vec<Ray> {
    let (corners, len) = (rng.pick(triangles).corners(), 1 + rng.below(80));
    let (start, end, kind) = (rng.pick(&corners), rng.pick(&corners), rng.below(4));
    let (share, max_distance) = (rng.pick(&[1.0, 0.1, 1e-5]), rng.pick(&[1.0, 2.0, f32::INFINITY]));
    let axis =
        rng.pick(&[Vec3::X, -Vec3::Y, Vec3::Z, (end - start).normalized().unwrap_or(Vec3::ZERO)]);
    let ray = |step: usize| {
        let offset = (end - start) * (share * step as f32 / (len - 1).max(1) as f32);
        let ray = match kind {
            0 => Ray::between(eye, start + offset),
            1 => Ray::between(eye + offset, start + offset),
            2 => Ray::between(eye + offset, start),
            // Along an axis or the edge itself, and so often in the plane of a wall.
            _ => Ray::between(start + offset - axis * (eye - start).length(), start + offset),
        };
        ray.with_max_distance(max_distance)
    };
    (0..len).map(ray).collect()
}

fn check_runs(triangles: &[Triangle], count: usize) {
    let tags: Vec<u32> = (0..triangles.len() as u32).map(|index| index % 4).collect();
    let (baked, mut memory) = (bake_with(triangles, |builder| builder, &tags), Vec::new());
    let (all, mut rng, mut done) = (forms(&baked.bsp(), &mut memory), Rng(80), 0);
    let some: Vec<Bsp> = all.iter().map(|level| level.ignoring(1)).collect();
    let eyes = levels::rays(&mut rng, triangles, 500);
    while done < count {
        let eye = rng.pick(&eyes).origin;
        let mut rays = run_along_an_edge(&mut rng, triangles, eye);
        rays.extend(run_along_an_edge(&mut rng, triangles, eye));
        checks::cast_many(if rng.one_in(4) { &some } else { &all }, &rays);
        done += rays.len();
    }
    for eye in &eyes[..2] {
        checks::cast_many(&all, &levels::view(eye, [96, 12]));
    }
}

/// With `WIDEHIT_ROUNDS=50` that is a million rays.
#[test]
fn rays_at_edges_and_vertices_give_the_same_bits() {
    awkward_levels().iter().for_each(|level| check_runs(level, rounds(4_000)));
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn rays_at_the_edges_of_the_shared_levels_give_the_same_bits() {
    for name in ["levels/lqdm13_a3.obj", "levels/dungeon.obj", "meshes/spot.obj"] {
        check_runs(&data::triangles(name), rounds(20_000));
    }
}

#[test]
fn an_odd_ray_disturbs_no_neighbour() {
    let (baked, mut memory) = (bake(&hall()), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    let row = &levels::view(&Ray::new([-5.0, 2.0, 0.3], Vec3::X), [400, 1])[210..230];
    let spoilers: [fn(Ray) -> Ray; 8] = [
        |ray| ray.with_max_distance(-1.0),
        |ray| ray.with_max_distance(0.0),
        |ray| ray.with_max_distance(f32::NAN),
        |ray| Ray::new([f32::NAN, 0.0, 0.0], ray.direction),
        |ray| Ray::new([3e38; 3], ray.direction),
        |ray| Ray::new(ray.origin, [1.0, f32::INFINITY, 0.0]),
        |ray| Ray::new(ray.origin, Vec3::ZERO),
        |ray| Ray::new(ray.origin, -ray.direction),
    ];
    for spoil in spoilers {
        checks::cast_many(&forms, &row.iter().copied().map(spoil).collect::<Vec<_>>());
        for position in 0..row.len() {
            let mut rays = row.to_vec();
            rays[position] = spoil(rays[position]);
            checks::cast_many(&forms, &rays);
            checks::cast_many(&forms, &rays[..position]);
        }
    }
}

#[test]
fn ties_and_triangles_without_area_come_out_as_for_one_ray() {
    let wall = block([2.0, -1.0, -1.0], [3.0, 1.0, 1.0]);
    let wire = Triangle::new([1.0, 0.0, -0.2], [1.0, 0.0, 0.0], [1.0, 0.0, 0.2]);
    let (baked, mut memory) = (bake(&[&wall[..], &wall, &[wire], &wall].concat()), Vec::new());
    let rays: Vec<_> =
        (0..64_u8).map(|z| Ray::new(Vec3::ZERO, [1.0, 0.0, f32::from(z) / 128.0])).collect();
    checks::cast_many(&forms(&baked.bsp(), &mut memory), &rays);

    let mut hits = [None; 64];
    baked.bsp().cast_many(&rays, &mut hits).unwrap();
    let [first, last] = [hits[0].unwrap(), hits[63].unwrap()];
    assert_eq!((first.0.index, first.1.normal), (24, -Vec3::X));
    assert!(last.0.index < 12 && last.1.distance == 2.0);
}

/// The fat ray covers far more triangles than there are rays, so the packet gives up half way.
#[test]
fn a_packet_over_fine_ground_falls_back_to_single_rays() {
    let (baked, mut memory) = (bake(&terrain(96)), Vec::new());
    let Aabb { min, max } = baked.bsp().aabb();
    let mut rng = Rng(81);
    let eye = Vec3::new(min.x, 3.0 * max.x, min.z);
    let ray = |_| Ray::new(eye, [rng.range(0.0, 0.33), -1.0, rng.range(0.0, 0.33)]);
    checks::cast_many(&forms(&baked.bsp(), &mut memory), &(0..500).map(ray).collect::<Vec<_>>());
}

#[test]
fn a_short_buffer_is_refused() {
    let (baked, rays) = (bake(&hall()), [Ray::new([0.0, 5.0, 0.0], Vec3::Y); 5]);
    let error = Error::BufferTooSmall { needed: 5, found: 4 };
    assert_eq!(baked.bsp().lines_of_sight(&rays, &mut [true; 4]), Err(error));
    assert_eq!(baked.bsp().cast_many(&rays, &mut [None; 4]), Err(error));
}
