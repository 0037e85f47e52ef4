//! Rays through real levels.

use std::hint::black_box;
use std::time::Duration;

use obvhs::BvhBuildParams;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use parry3d::query::RayCast;
use widehit::{Affine, Bsp, Chunk, Ray, Triangle, Vec3};

use crate::levels::{LEVELS, QUERIES, against, diagonal, parry_mesh, read, row};
#[cfg(feature = "native-peers")]
use crate::native::embree;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::levels::{bake, bake_with, mapped, rays, terrain, view};
use crate::support::rng::Rng;

/// With `ANY`, a peer that can stops at the first hit that it finds.
fn rust_peers<'a, const ANY: bool>(triangles: &[Triangle], rays: &'a [Ray]) -> Vec<Entry<'a>> {
    let vector = |vector: Vec3| glam::Vec3A::from(vector.to_array());
    let theirs: Vec<_> = triangles
        .iter()
        .map(|t| obvhs::triangle::Triangle { v0: vector(t.a), v1: vector(t.b), v2: vector(t.c) })
        .collect();
    let convert = |ray: &Ray| {
        obvhs::ray::Ray::new(vector(ray.origin), vector(ray.direction), 0.0, ray.max_distance)
    };
    // The two kinds of tree share these methods, but no trait.
    macro_rules! obvhs_entry {
        ($name:expr, $tree:expr) => {{
            let (tree, rays) = ($tree, rays.iter().map(convert).collect::<Vec<_>>());
            let order = tree.primitive_indices.iter();
            let leaves: Vec<RtTriangle> = order.map(|&at| (&theirs[at as usize]).into()).collect();
            entry($name, move || {
                let test = |ray: &obvhs::ray::Ray, at: usize| -> f32 { leaves[at].intersect(ray) };
                let hits = |&&ray: &&obvhs::ray::Ray| match ANY {
                    true => !tree.ray_traverse_miss(ray, test),
                    false => tree.ray_traverse(ray, &mut RayHit::none(), test),
                };
                rays.iter().filter(hits).count()
            })
        }};
    }

    let (mut peers, spent) = (Vec::new(), &mut Duration::default());
    for (name, build) in [
        ("medium", BvhBuildParams::medium_build()),
        ("very slow", BvhBuildParams::very_slow_build()),
    ] {
        let wide = obvhs::cwbvh::builder::build_cwbvh_from_tris(&theirs, build, spent);
        let binary = obvhs::bvh2::builder::build_bvh2_from_tris(&theirs, build, spent);
        peers.push(obvhs_entry!(format!("obvhs CWBVH {name}"), wide));
        peers.push(obvhs_entry!(format!("obvhs BVH2 {name}"), binary));
    }
    let mesh = parry_mesh(triangles);
    peers.push(entry("parry", move || {
        let cast = |ray: &Ray| -> Option<f32> {
            let [origin, direction] = [ray.origin, ray.direction].map(|at| at.to_array().into());
            let end: f32 = ray.max_distance.min(f32::MAX);
            mesh.cast_local_ray(&parry3d::query::Ray::new(origin, direction), end, true)
        };
        rays.iter().filter_map(cast).count()
    }));
    peers
}

fn hits(level: &Bsp, rays: &[Ray]) -> usize {
    rays.iter().filter(|ray| black_box(level.cast(ray)).is_some()).count()
}

fn nearest(triangles: &[Triangle]) -> Times {
    let rays: &[Ray] = &rays(&mut Rng(1), triangles, QUERIES);
    let peers = [
        rust_peers::<false>(triangles, rays),
        #[cfg(feature = "native-peers")]
        embree::nearest(triangles, rays, true),
    ];
    against(triangles, QUERIES, |level| hits(level, rays), peers.into_iter().flatten().collect())
}

/// The same against Embree's default mode, in which a ray may slip between two triangles.
#[cfg(feature = "native-peers")]
fn leaky(triangles: &[Triangle]) -> Times {
    let rays: &[Ray] = &rays(&mut Rng(1), triangles, QUERIES);
    against(triangles, QUERIES, |level| hits(level, rays), embree::nearest(triangles, rays, false))
}

fn any(triangles: &[Triangle]) -> Times {
    let length: f32 = diagonal(triangles) / 10.0;
    let rays: Vec<Ray> = rays(&mut Rng(1), triangles, QUERIES);
    let rays: Vec<Ray> = rays.iter().map(|ray| ray.with_max_distance(length)).collect();
    let segments: Vec<[Vec3; 2]> = rays.iter().map(|ray| [ray.origin, ray.at(length)]).collect();
    let peers = [
        rust_peers::<true>(triangles, &rays),
        #[cfg(feature = "native-peers")]
        embree::any(triangles, &rays),
    ];
    let ours = |level: &Bsp| -> usize {
        segments.iter().filter(|&&[from, to]| !level.line_of_sight(from, to)).count()
    };
    against(triangles, QUERIES, ours, peers.into_iter().flatten().collect())
}

fn camera(triangles: &[Triangle]) -> Times {
    let eyes: Vec<Ray> = rays(&mut Rng(3), triangles, 4);
    let rays: &[Ray] = &eyes.iter().flat_map(|eye| view(eye, [256, 144])).collect::<Vec<_>>();
    let peers = [
        rust_peers::<false>(triangles, rays),
        #[cfg(feature = "native-peers")]
        embree::packets(triangles, rays),
    ];
    let (mut out, mut count) = (vec![None; rays.len()], None);
    let ours = move |level: &Bsp| -> usize {
        let hits = black_box(level.cast_many(rays, &mut out).unwrap());
        // Counting reads all the hits again, so only the first call does it. That one is not timed.
        *count.get_or_insert_with(|| hits.iter().flatten().count())
    };
    against(triangles, rays.len(), ours, peers.into_iter().flatten().collect())
}

/// Rays in place through a turned level, with and without the triangles' own planes.
fn turned(triangles: &[Triangle]) -> Times {
    let turn = Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [0.0; 3]);
    let triangles: Vec<Triangle> = mapped(triangles, turn);
    let rays: &[Ray] = &rays(&mut Rng(1), &triangles, QUERIES);
    let [general, axes] = [true, false]
        .map(|on| bake_with(&triangles, |builder| builder.with_general_planes(on), &[]));
    let entries = [("widehit", general.bsp()), ("axis planes only", axes.bsp())];
    race(QUERIES, 0, entries.map(|(name, level)| entry(name, move || hits(&level, rays))).into())
}

/// The same rays with one more triangle, 1e7 away, and without it.
fn far(triangles: &[Triangle], extra: [[f32; 3]; 3], unpack: bool) -> Times {
    let rays: &[Ray] = &rays(&mut Rng(1), triangles, QUERIES);
    let baked = [bake(&[triangles, &[extra.into()]].concat()), bake(triangles)];
    let mut memory = baked.each_ref().map(|baked| vec![Chunk::ZERO; baked.bsp().unpacked_chunks()]);
    let entries = ["widehit", "without it"].into_iter().zip(&baked).zip(&mut memory);
    let entries = entries.map(|((name, baked), memory)| {
        let level: Bsp = if unpack { baked.bsp().unpack(memory).unwrap() } else { baked.bsp() };
        entry(name, move || hits(&level, rays))
    });
    race(QUERIES, usize::MAX, entries.collect())
}

/// Rays that do not run together, in one call and one by one.
fn scattered(triangles: &[Triangle], direction: Option<Vec3>) -> Times {
    let aim = |ray: &Ray| Ray::new(ray.origin, direction.unwrap_or(ray.direction));
    let rays: Vec<Ray> = rays(&mut Rng(1), triangles, QUERIES).iter().map(aim).collect();
    let baked = bake(triangles);
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let level: Bsp = baked.bsp().unpack(&mut memory).unwrap();
    let [many, single] = &mut [(); 2].map(|()| vec![None; QUERIES]);
    let entries = vec![
        entry("widehit", || level.cast_many(&rays, many).unwrap().iter().flatten().count()),
        entry("one by one", || {
            single.iter_mut().zip(&rays).for_each(|(out, ray)| *out = level.cast(ray));
            single.iter().flatten().count()
        }),
    ];
    race(QUERIES, 0, entries)
}

pub fn run(report: &Report) {
    row(report, "bsp/ray", nearest);
    report.row("bsp/ray-large", || nearest(&terrain(500)));
    #[cfg(feature = "native-peers")]
    row(report, "bsp/ray-leaky", leaky);
    row(report, "bsp/ray-any", any);
    row(report, "bsp/ray-camera", camera);
    if crate::support::data::folder().is_none() {
        return;
    }
    for level in LEVELS {
        report.extra(&format!("turned/{level}"), || turned(&read(level)));
    }
    for (name, direction) in [("random", None), ("parallel", Some(-Vec3::Y))] {
        report.extra(&format!("scattered/{name}"), || scattered(&read("dungeon"), direction));
    }
    let star = [[1e7, 1e7, 1e7], [1e7, 1.01e7, 1e7], [1e7, 1e7, 1.01e7]];
    let ocean = [[-1e7, -20.0, -1e7], [0.0, -20.0, 1e7], [1e7, -20.0, -1e7]];
    for (name, extra) in [("star", star), ("ocean", ocean)] {
        for (form, unpack) in [("unpacked", true), ("in-place", false)] {
            report.extra(&format!("far/{name}/{form}"), || far(&read("dungeon"), extra, unpack));
        }
    }
}
