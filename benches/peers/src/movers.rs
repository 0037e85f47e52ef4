//! Shapes in real levels: the faces that they touch, their contacts, and their sweeps.

use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Vector};
use parry3d::query::details::contact_manifold_pfm_pfm;
use parry3d::query::{
    ContactManifold, PointQuery, ShapeCastOptions, cast_shapes, intersection_test,
};
use parry3d::shape::{Shape, SharedShape};
use widehit::{Aabb, Bsp, Capsule, Ray, Sphere, Triangle, Vec3, VecBatch};

use crate::levels::{against, diagonal, parry_mesh, row};
#[cfg(feature = "native-peers")]
use crate::native::{box3d, box3d_contacts};
use crate::race::{Report, Times, entry, race};
use crate::support::level_checks::Walker;
use crate::support::levels::{self, rays};
use crate::support::rng::Rng;

/// Each takes hundreds of branches, so these are already too many to learn.
const MOVERS: usize = 10_000;

/// The movers' radius, and each one's start and motion. `may_start` gets a place and that radius.
fn paths_where(triangles: &[Triangle], may_start: impl Fn(Vec3, f32) -> bool) -> (f32, Vec<Ray>) {
    let (diagonal, starts) = (diagonal(triangles), rays(&mut Rng(2), triangles, 8 * MOVERS));
    let path = |ray: &Ray| Ray::new(ray.origin, ray.direction * (diagonal * 0.05));
    let radius: f32 = diagonal * 0.005;
    let starts = starts.iter().filter(|ray| may_start(ray.origin, radius));
    let paths: Vec<Ray> = starts.take(MOVERS).map(path).collect();
    assert_eq!(paths.len(), MOVERS);
    (radius, paths)
}

fn paths(triangles: &[Triangle]) -> (f32, Vec<Ray>) {
    paths_where(triangles, |_, _| true)
}

fn pose(path: &Ray) -> Pose {
    Pose::from_translation(path.origin.to_array().into())
}

/// `height` is the half height in radii, and `core` the points that Box3D rounds, for a radius of one.
fn sweep<M: Walker>(
    triangles: &[Triangle],
    parry_shape: fn(f32) -> SharedShape,
    height: f32,
    #[allow(unused_variables)] (core, rounding): (&[Vec3], f32),
) -> Times {
    let standing = |at: Vec3, radius: f32| M::standing(at, Vec3::Y, radius, radius * height);
    let baked = levels::bake(triangles);
    // A sweep that starts in a triangle ends at once, so each starts in the open.
    let (radius, paths) =
        paths_where(triangles, |at, radius| !baked.bsp().query(&standing(at, radius * 1.01)).any());
    let movers: Vec<M> = paths.iter().map(|path| standing(path.origin, radius)).collect();
    let (mesh, shape) = (parry_mesh(triangles), parry_shape(radius));
    let hits = |path: &&Ray| -> bool {
        let (motion, still) = (path.direction.to_array().into(), Vector::ZERO);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        cast_shapes(&pose(path), motion, &*shape, &Pose::IDENTITY, still, &mesh, options)
            .unwrap()
            .is_some()
    };
    let peers = vec![
        entry("parry", || paths.iter().filter(hits).count()),
        #[cfg(feature = "native-peers")]
        box3d::sweep(
            triangles,
            &core.iter().map(|&point| point * radius).collect::<Vec<_>>(),
            rounding * radius,
            &paths,
        ),
    ];
    let ours = |level: &Bsp| -> usize {
        let sweeps = movers.iter().zip(&paths);
        sweeps
            .filter_map(|(mover, path)| std::hint::black_box(level.sweep(mover, path.direction)))
            .count()
    };
    against(triangles, MOVERS, ours, peers)
}

fn faces(triangles: &[Triangle]) -> Times {
    let (radius, paths) = paths(triangles);
    let standing = |path: &Ray| Capsule::standing(path.origin, Vec3::Y, radius, 2.0 * radius);
    let capsules: Vec<Capsule> = paths.iter().map(standing).collect();
    let (mesh, shape) = (parry_mesh(triangles), parry3d::shape::Capsule::new_y(radius, radius));
    let touched = |path: &Ray| -> usize {
        let (pose, bounds) = (pose(path), shape.compute_aabb(&pose(path)));
        let touches = |&index: &u32| -> bool {
            intersection_test(&Pose::IDENTITY, &mesh.triangle(index), &pose, &shape)
                .unwrap()
                .intersecting
        };
        mesh.bvh().intersect_aabb(&bounds).filter(touches).count()
    };
    let peers = vec![
        entry("parry", || paths.iter().map(touched).sum()),
        #[cfg(feature = "native-peers")]
        box3d::faces(triangles, &capsules),
    ];
    let (capsules, mut found) = (&capsules, vec![0; triangles.len()]);
    let ours = move |level: &Bsp| -> usize {
        capsules.iter().map(|capsule| level.query(capsule).fill(&mut found).unwrap().len()).sum()
    };
    against(triangles, MOVERS, ours, peers)
}

/// Counts the points that are within a mover's radius of the level.
fn closest(triangles: &[Triangle]) -> Times {
    let ((radius, paths), mesh) = (paths(triangles), parry_mesh(triangles));
    let is_near = |path: &&Ray| -> bool {
        let point: Vector = path.origin.to_array().into();
        mesh.project_local_point(point, false).point.distance(point) < radius * 1.5
    };
    let peers = vec![entry("parry", || paths.iter().filter(is_near).count())];
    let ours = |level: &Bsp| -> usize {
        let distance = |path: &Ray| {
            (level.closest_point(path.origin, f32::INFINITY).unwrap().1 - path.origin).length()
        };
        paths.iter().filter(|path| distance(path) < radius * 1.5).count()
    };
    against(triangles, MOVERS, ours, peers)
}

/// Counts the capsules that have a contact. The margin is the one that Box3D has built in.
fn contacts(triangles: &[Triangle], is_merged: bool) -> Times {
    const MARGIN: f32 = 0.02;
    let (radius, paths) = paths(triangles);
    let standing = |path: &Ray| Capsule::standing(path.origin, Vec3::Y, radius, 2.0 * radius);
    let capsules: Vec<Capsule> = paths.iter().map(standing).collect();
    let (mesh, shape) = (parry_mesh(triangles), parry3d::shape::Capsule::new_y(radius, radius));
    let mut patch = ContactManifold::<(), ()>::new();
    let mut has_contact = |path: &&Ray| -> bool {
        let (pose, mut any) = (pose(path), false);
        for index in mesh.bvh().intersect_aabb(&shape.compute_aabb(&pose).loosened(MARGIN)) {
            patch.clear();
            contact_manifold_pfm_pfm(
                &pose,
                &mesh.triangle(index),
                0.0,
                None,
                &shape.segment,
                radius,
                None,
                MARGIN,
                &mut patch,
            );
            any |= !patch.points.is_empty();
        }
        any
    };
    let ours = |level: &Bsp| -> usize {
        let has_contact = |capsule: &&Capsule| -> bool {
            let mut points: usize = 0;
            let search = level.contacts(*capsule, MARGIN);
            if is_merged { search.merged() } else { search }
                .for_each(|_, patch| points += patch.points().len());
            points > 0
        };
        capsules.iter().filter(has_contact).count()
    };
    let peers = vec![
        entry("parry", || paths.iter().filter(&mut has_contact).count()),
        #[cfg(feature = "native-peers")]
        box3d_contacts::level_contacts(triangles, &capsules, ours(&levels::bake(triangles).bsp())),
    ];
    against(triangles, MOVERS, ours, peers)
}

/// Slivers around one point, all of which a ball touches. Time is for one triangle.
fn fan(count: u32) -> Times {
    let triangles: Vec<Triangle> = levels::fan(count);
    let (baked, batch) = (levels::bake(&triangles), VecBatch::from(&triangles[..]));
    let (ball, mut words) = (Sphere::new([0.0; 3], 20.0), vec![0; triangles.len() / 64 + 1]);
    let entries = vec![
        entry("widehit", || baked.bsp().query(&ball).count()),
        entry("brute force", || batch.overlaps(&ball, &mut words).unwrap().count()),
    ];
    race(triangles.len(), 0, entries)
}

pub fn run(report: &Report) {
    for count in [3_000, 30_000, 300_000] {
        report.extra(&format!("fan/{count}"), || fan(count));
    }
    row(report, "bsp/faces", faces);
    row(report, "bsp/closest", closest);
    row(report, "bsp/contacts", |level| contacts(level, false));
    row(report, "bsp/contacts-merged", |level| contacts(level, true));
    row(report, "bsp/sweep-sphere", |level| {
        sweep::<Sphere>(level, SharedShape::ball, 1.0, (&[Vec3::ZERO], 1.0))
    });
    row(report, "bsp/sweep-capsule", |level| {
        sweep::<Capsule>(level, |r| SharedShape::capsule_y(r, r), 2.0, (&[-Vec3::Y, Vec3::Y], 1.0))
    });
    row(report, "bsp/sweep-box", |level| {
        let corners: [Vec3; 8] = Aabb::new([-1.0; 3], [1.0; 3]).corners();
        sweep::<Aabb>(level, |r| SharedShape::cuboid(r, r, r), 1.0, (&corners, 0.0))
    });
}
