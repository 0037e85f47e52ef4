//! Rays and sweeps through real levels. A row reports the level with the worse ratio.

use std::time::Duration;

use obvhs::BvhBuildParams;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use parry3d::math::{Pose, Vector};
use parry3d::query::{RayCast, ShapeCastOptions, cast_shapes};
use parry3d::shape::{SharedShape, TriMesh};
use widehit::{Aabb, Affine, Bsp, Capsule, Chunk, Ray, Sphere, Triangle, Vec3};

use crate::race::{Entry, Report, Times, entry, race};
use crate::support::data;
use crate::support::level_checks::Walker;
use crate::support::levels::{bake, bake_with, mapped, rays};
use crate::support::rng::Rng;

const LEVELS: [&str; 2] = ["levels/lqdm13_a3.obj", "levels/dungeon.obj"];
const RAYS: usize = 20_000;
const SWEEPS: usize = 2_000;

fn worse(times: impl Fn(&[Triangle]) -> Times) -> Times {
    let [a, b] = LEVELS.map(|name| times(&data::triangles(name)));
    if a.ratio() < b.ratio() { a } else { b }
}

/// Ours on an unpacked level and in place, and then the peers.
fn against(
    triangles: &[Triangle],
    items: usize,
    ours: impl Fn(&Bsp) -> usize,
    peers: Vec<Entry>,
) -> Times {
    let baked = bake(triangles);
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let (in_place, unpacked) = (baked.bsp(), baked.bsp().unpack(&mut memory).unwrap());
    let mut entries =
        vec![entry("widehit", || ours(&unpacked)), entry("widehit in place", || ours(&in_place))];
    entries.extend(peers);
    race(items, items / 200, entries)
}

fn parry_mesh(triangles: &[Triangle]) -> TriMesh {
    let vertices =
        triangles.iter().flat_map(Triangle::corners).map(|corner| corner.to_array().into());
    let indices =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    TriMesh::new(vertices.collect(), indices.collect()).unwrap()
}

fn hits(level: &Bsp, rays: &[Ray]) -> usize {
    rays.iter().filter(|ray| std::hint::black_box(level.cast(ray)).is_some()).count()
}

fn cast(triangles: &[Triangle]) -> Times {
    let rays: &[Ray] = &rays(&mut Rng(1), triangles, RAYS);
    let vector = |vector: Vec3| glam::Vec3A::from(vector.to_array());
    let theirs: Vec<_> = triangles
        .iter()
        .map(|t| obvhs::triangle::Triangle { v0: vector(t.a), v1: vector(t.b), v2: vector(t.c) })
        .collect();
    let in_order = |order: &[u32]| -> Vec<RtTriangle> {
        order.iter().map(|&index| (&theirs[index as usize]).into()).collect()
    };
    let their_rays: &[_] = &rays
        .iter()
        .map(|ray| obvhs::ray::Ray::new_inf(vector(ray.origin), vector(ray.direction)))
        .collect::<Vec<_>>();

    let mut peers: Vec<Entry> = Vec::new();
    for (name, build) in [
        ("medium", BvhBuildParams::medium_build()),
        ("very slow", BvhBuildParams::very_slow_build()),
    ] {
        let wide =
            obvhs::cwbvh::builder::build_cwbvh_from_tris(&theirs, build, &mut Duration::default());
        let binary =
            obvhs::bvh2::builder::build_bvh2_from_tris(&theirs, build, &mut Duration::default());
        let (wide_leaves, binary_leaves) =
            (in_order(&wide.primitive_indices), in_order(&binary.primitive_indices));
        peers.push(entry(format!("obvhs CWBVH {name}"), move || {
            let hit = |&&ray: &&_| {
                wide.ray_traverse(ray, &mut RayHit::none(), |ray, id| {
                    wide_leaves[id].intersect(ray)
                })
            };
            their_rays.iter().filter(hit).count()
        }));
        peers.push(entry(format!("obvhs BVH2 {name}"), move || {
            let hit = |&&ray: &&_| {
                binary.ray_traverse(ray, &mut RayHit::none(), |ray, id| {
                    binary_leaves[id].intersect(ray)
                })
            };
            their_rays.iter().filter(hit).count()
        }));
    }
    let mesh = parry_mesh(triangles);
    peers.push(entry("parry", move || {
        let convert = |ray: &Ray| {
            parry3d::query::Ray::new(ray.origin.to_array().into(), ray.direction.to_array().into())
        };
        rays.iter().filter_map(|ray| mesh.cast_local_ray(&convert(ray), f32::MAX, true)).count()
    }));
    against(triangles, RAYS, |level| hits(level, rays), peers)
}

fn sweep<M: Walker>(
    triangles: &[Triangle],
    their_shape: fn(f32) -> SharedShape,
    height: f32,
) -> Times {
    let diagonal: f32 = Aabb::from_triangles(triangles).unwrap().size().length();
    let (radius, reach, starts) =
        (diagonal * 0.005, diagonal * 0.05, rays(&mut Rng(2), triangles, SWEEPS));
    let movers: Vec<M> = starts
        .iter()
        .map(|ray| M::standing(ray.origin, Vec3::Y, radius, radius * height))
        .collect();
    let (mesh, shape) = (parry_mesh(triangles), their_shape(radius));
    let theirs = entry("parry", || {
        let hit = |ray: &&Ray| {
            let (pose, motion) = (
                Pose::from_translation(ray.origin.to_array().into()),
                (ray.direction * reach).to_array().into(),
            );
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            cast_shapes(&pose, motion, &*shape, &Pose::IDENTITY, Vector::ZERO, &mesh, options)
                .unwrap()
                .is_some()
        };
        starts.iter().filter(hit).count()
    });
    let ours = |level: &Bsp| {
        movers
            .iter()
            .zip(&starts)
            .filter_map(|(mover, ray)| level.sweep(mover, ray.direction * reach))
            .count()
    };
    against(triangles, SWEEPS, ours, vec![theirs])
}

/// Rays in place through a turned level, with and without the triangles' own planes.
fn turned(name: &str) -> Times {
    let triangles = mapped(
        &data::triangles(name),
        Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [0.0; 3]),
    );
    let rays = rays(&mut Rng(1), &triangles, RAYS);
    let [general, axes] = [true, false]
        .map(|on| bake_with(&triangles, |builder| builder.with_general_planes(on), &[]));
    let entries = [("widehit", general.bsp()), ("axis planes only", axes.bsp())];
    let rays = &rays;
    race(RAYS, 0, entries.map(|(name, level)| entry(name, move || hits(&level, rays))).into())
}

pub fn run(report: &Report) {
    report.row_with_data("bsp/ray", || worse(cast));
    report.row_with_data("bsp/sweep-sphere", || {
        worse(|level| sweep::<Sphere>(level, SharedShape::ball, 1.0))
    });
    report.row_with_data("bsp/sweep-capsule", || {
        worse(|level| sweep::<Capsule>(level, |r| SharedShape::capsule_y(r, r), 2.0))
    });
    report.row_with_data("bsp/sweep-box", || {
        worse(|level| sweep::<Aabb>(level, |r| SharedShape::cuboid(r, r, r), 1.0))
    });
    for name in LEVELS.into_iter().filter(|_| crate::support::data::folder().is_some()) {
        report.extra(&format!("turned/{}", &name[7..name.len() - 4]), || turned(name));
    }
}
