//! Queries of rolling ground, with each library's own height field; and what it costs to open and to dig ours.

use std::hint::black_box;

use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::details::contact_manifold_cuboid_triangle;
use parry3d::query::{ContactManifold, RayCast, ShapeCastOptions, cast_shapes};
use parry3d::shape::{Cuboid, HeightField as ParryField};
use parry3d::utils::Array2;
use widehit::{Bsp, Capsule, Chunk, Diagonal, HeightField, Obb, Ray, Vec3};

#[cfg(feature = "native-peers")]
use crate::native::box3d_terrain;
use crate::race::{Report, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::terrain::{Stored, Terrain};

const SIDE: usize = 1_024;
/// Too many for branch prediction to learn, and spread over all the ground.
const RAYS: usize = 100_000;
const MOVERS: usize = 10_000;
/// The one that Box3D has built in.
pub const MARGIN: f32 = 0.02;
pub const CRATE: Vec3 = Vec3::splat(0.5);

/// The samples of a 16-bit height map, in steps of half a millimetre. All three cut their cells this way.
fn ground(stored: Stored) -> Terrain {
    const STEP: f32 = 1.0 / 2_048.0;
    let smooth: Terrain = Terrain::rolling(SIDE);
    let samples: Vec<f32> = smooth.samples.iter().map(|height| (height / STEP).round()).collect();
    Terrain {
        samples,
        stored,
        scale: Vec3::new(1.0, STEP, 1.0),
        diagonal: Diagonal::Anti,
        ..smooth
    }
}

fn field(
    Terrain { samples, sides, scale, stored, diagonal, .. }: &Terrain,
) -> HeightField<'static> {
    let field = match stored {
        Stored::Float => HeightField::new(samples.clone(), *sides, *scale),
        _ => HeightField::new(Vec::from_iter(samples.iter().map(|&it| it as i16)), *sides, *scale),
    };
    field.unwrap().with_diagonal(*diagonal)
}

fn parry_field(terrain: &Terrain) -> ParryField {
    let [width, depth]: [usize; 2] = terrain.sides;
    let by_column: Vec<f32> =
        (0..width * depth).map(|at| terrain.samples[at % depth * width + at / depth]).collect();
    ParryField::new(
        Array2::new(depth, width, by_column),
        Vector::new((width - 1) as f32, terrain.scale.y, (depth - 1) as f32),
    )
}

/// Parry's field has its middle at the origin.
fn for_parry(point: Vec3) -> Vector {
    Vector::from(point.to_array()) - Vector::new(1.0, 0.0, 1.0) * ((SIDE - 1) as f32 / 2.0)
}

/// A random point that is so far above the ground.
fn above(rng: &mut Rng, field: &HeightField, height: f32) -> Vec3 {
    let [x, z]: [f32; 2] = [(); 2].map(|()| rng.range(8.0, SIDE as f32 - 9.0));
    Vec3::new(x, field.height_at(x, z).unwrap() + height, z)
}

fn level_heading(rng: &mut Rng) -> Vec3 {
    Vec3 { y: 0.0, ..rng.direction().round() }.normalized().unwrap_or(Vec3::X)
}

/// Each of the rays ends at a distance of one.
fn rays(stored: Stored, ray: impl Fn(&mut Rng, &HeightField) -> Ray) -> Times {
    let (terrain, rng) = (ground(stored), &mut Rng(40));
    let (field, theirs) = (field(&terrain), parry_field(&terrain));
    let rays: Vec<Ray> = (0..RAYS).map(|_| ray(rng, &field).with_max_distance(1.0)).collect();
    let convert = |ray: &Ray| {
        parry3d::query::Ray::new(for_parry(ray.origin), ray.direction.to_array().into())
    };
    let (level, parry_rays): (Bsp, Vec<parry3d::query::Ray>) =
        (field.bsp(), rays.iter().map(convert).collect());
    let parry_hits = |ray: &&parry3d::query::Ray| {
        black_box(theirs.cast_local_ray_and_get_normal(ray, 1.0, false)).is_some()
    };
    let entries = vec![
        entry("widehit", || rays.iter().filter(|ray| black_box(level.cast(ray)).is_some()).count()),
        entry("parry", || parry_rays.iter().filter(parry_hits).count()),
        #[cfg(feature = "native-peers")]
        box3d_terrain::rays(&terrain, &rays),
    ];
    race(RAYS, RAYS / 200, entries)
}

/// A suspension of 0.8 m that leans a little. Most wheels are on the ground.
fn wheel(rng: &mut Rng, field: &HeightField) -> Ray {
    let height: f32 = rng.range(0.4, 0.85);
    Ray::new(
        above(rng, field, height),
        (rng.vector(-0.15, 0.15) - Vec3::Y).normalized().unwrap() * 0.8,
    )
}

/// From eye height, nearly level, over a tenth of the field.
fn glance(rng: &mut Rng, field: &HeightField) -> Ray {
    Ray::new(
        above(rng, field, 1.8),
        (level_heading(rng) + Vec3::Y * rng.range(-0.05, 0.05)) * (SIDE as f32 / 10.0),
    )
}

/// A character of 1.8 m that starts in the open, and goes 2 m along and 0.5 m down.
fn sweeps() -> Times {
    const RADIUS: f32 = 0.3;
    const CORE: Vec3 = Vec3::new(0.0, 0.6, 0.0);
    let (terrain, rng) = (ground(Stored::Signed), &mut Rng(41));
    let (field, theirs) = (field(&terrain), parry_field(&terrain));
    let mut path = |_: usize| {
        let height: f32 = rng.range(1.0, 1.7);
        Ray::new(above(rng, &field, height), level_heading(rng) * 2.0 - Vec3::Y * 0.5)
    };
    let paths: Vec<Ray> = (0..MOVERS).map(&mut path).collect();
    let (level, shape) = (field.bsp(), parry3d::shape::Capsule::new_y(CORE.y, RADIUS));
    let ours =
        |path: &&Ray| {
            black_box(level.sweep(
                &Capsule::new(path.origin - CORE, path.origin + CORE, RADIUS),
                path.direction,
            ))
            .is_some()
        };
    let parry_hits = |path: &&Ray| {
        let (pose, options) = (
            Pose::from_translation(for_parry(path.origin)),
            ShapeCastOptions::with_max_time_of_impact(1.0),
        );
        let motion: Vector = path.direction.to_array().into();
        black_box(
            cast_shapes(&Pose::IDENTITY, Vector::ZERO, &theirs, &pose, motion, &shape, options)
                .unwrap(),
        )
        .is_some()
    };
    let entries = vec![
        entry("widehit", || paths.iter().filter(ours).count()),
        entry("parry", || paths.iter().filter(parry_hits).count()),
        #[cfg(feature = "native-peers")]
        box3d_terrain::sweeps(&terrain, &[-CORE, CORE], RADIUS, &paths),
    ];
    race(MOVERS, MOVERS / 50, entries)
}

/// Crates of 1 m that have come to rest: each lies along the slope, turned any way, and is up to 5 mm in.
fn contacts() -> Times {
    let (terrain, rng) = (ground(Stored::Signed), &mut Rng(42));
    let (field, theirs) = (field(&terrain), parry_field(&terrain));
    let level: Bsp = field.bsp();
    let mut dropped = |_: usize| -> (Obb, Pose) {
        let start: Vec3 = above(rng, &field, 2.0);
        let (_, below) = level.cast(&Ray::new(start, -Vec3::Y)).unwrap();
        let lean = Rotation::from_rotation_arc(Vector::Y, below.normal.to_array().into());
        let rotation: Rotation = lean * Rotation::from_rotation_y(rng.range(0.0, 6.3));
        let (_, landing) = level
            .sweep(&Obb::from_quat(start, CRATE, rotation.to_array()), Vec3::Y * -2.0)
            .unwrap();
        let center: Vec3 = start - Vec3::Y * (2.0 * landing.time + rng.range(0.0, 0.005));
        (
            Obb::from_quat(center, CRATE, rotation.to_array()),
            Pose::from_parts(center.to_array().into(), rotation),
        )
    };
    let (boxes, poses): (Vec<Obb>, Vec<Pose>) = (0..MOVERS).map(&mut dropped).unzip();
    let ours = |obb: &&Obb| -> bool {
        let mut points: usize = 0;
        level.contacts(*obb, MARGIN).for_each(|_, patch| points += black_box(patch).points().len());
        points > 0
    };
    // The crates rest, so each peer keeps what it has found for each triangle.
    let cuboid = Cuboid::new(CRATE.to_array().into());
    let mut kept: Vec<Vec<ContactManifold<(), ()>>> = vec![Vec::new(); MOVERS];
    let parry_touches = |pose: &Pose, patches: &mut Vec<ContactManifold<(), ()>>| -> bool {
        let pose = Pose::from_parts(for_parry(pose.translation.to_array().into()), pose.rotation);
        let (inverse, mut points, mut next): (Pose, usize, usize) = (pose.inverse(), 0, 0);
        theirs.map_elements_in_local_aabb(
            &cuboid.aabb(&pose).loosened(MARGIN),
            &mut |_, triangle| {
                if next == patches.len() {
                    patches.push(ContactManifold::new());
                }
                let patch = &mut patches[next];
                next += 1;
                contact_manifold_cuboid_triangle(
                    &inverse, &pose, &cuboid, triangle, None, None, MARGIN, patch, true,
                );
                points += patch.points.len();
            },
        );
        points > 0
    };
    let entries = vec![
        entry("widehit", || boxes.iter().filter(ours).count()),
        entry("parry", || {
            poses.iter().zip(&mut kept).map(|(pose, it)| usize::from(parry_touches(pose, it))).sum()
        }),
        #[cfg(feature = "native-peers")]
        box3d_terrain::contacts(&terrain, &boxes, &poses),
    ];
    race(MOVERS, MOVERS / 200, entries)
}

/// From samples that are in memory. Parry takes them in its own order, and they are copied for it outside the timing.
fn open(side: usize) -> Times {
    let terrain: Terrain = Terrain::rolling(side);
    let mut memory: Vec<Chunk> = vec![Chunk::ZERO; HeightField::chunks_for(terrain.sides)];
    let ours = || {
        black_box(HeightField::new_in(&terrain.samples, terrain.sides, terrain.scale, &mut memory))
            .is_ok()
            .into()
    };
    let theirs = || {
        let (heights, start) =
            (Array2::new(side, side, terrain.samples.clone()), std::time::Instant::now());
        let field: ParryField = black_box(ParryField::new(heights, Vector::ONE));
        let spent: std::time::Duration = start.elapsed();
        drop(field);
        (1, spent)
    };
    race(1, 0, vec![entry("widehit", ours), crate::race::self_timed("parry", theirs)])
}

/// An edit of 32 x 32 samples anywhere, beside a loop that only changes those.
fn dig(side: usize) -> Times {
    const EDITS: usize = 1_000;
    let (terrain, rng) = (Terrain::rolling(side), &mut Rng(43));
    let corners: Vec<[usize; 2]> =
        (0..EDITS).map(|_| [(); 2].map(|()| rng.below(side - 32))).collect();
    let mut field =
        HeightField::new(terrain.samples.clone(), terrain.sides, terrain.scale).unwrap();
    let mut samples: Vec<f32> = terrain.samples;
    let ours = || {
        corners
            .iter()
            .filter(|corner| field.dig(corner.map(|at| at..at + 32), |_, point| -point.y).is_ok())
            .count()
    };
    let plain = || {
        for (&[x, z], row) in
            corners.iter().flat_map(|corner| (0..32).map(move |row| (corner, row)))
        {
            black_box(&mut samples)[(z + row) * side + x..][..32]
                .iter_mut()
                .for_each(|sample| *sample = -*sample);
        }
        EDITS
    };
    race(EDITS, 0, vec![entry("widehit", ours), entry("the samples alone", plain)])
}

pub fn run(report: &Report) {
    report.row("terrain/ray-short", || rays(Stored::Signed, wheel));
    report.row("terrain/ray-long", || rays(Stored::Signed, glance));
    report.extra("field/ray-short-f32", || rays(Stored::Float, wheel));
    report.extra("field/ray-long-f32", || rays(Stored::Float, glance));
    report.row("terrain/sweep", sweeps);
    report.row("terrain/contacts", contacts);
    for side in [SIDE, 4 * SIDE] {
        report.extra(&format!("field/open-{side}"), || open(side));
        report.extra(&format!("field/dig-{side}"), || dig(side));
    }
}
