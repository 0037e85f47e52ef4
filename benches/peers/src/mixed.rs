//! The pairs of a settled pile of spheres, boxes, capsules and hulls, as a broad phase hands them on.

use parry3d::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use rapier3d::prelude::{Collider, Pose, TypedShape, Vector};
use widehit::{AnyShape, BakedHull, Capsule, Hull, Manifold, Obb, Sphere};
use widehit_rapier::scenes::{self, Manifolds};

use crate::contacts::{Patch, written};
use crate::race::{Report, Times, race};

/// Rapier's own.
const MARGIN: f32 = 0.02;

/// Where Rapier leaves them after five seconds, and those whose AABBs are within the margin.
fn settled(scene: &scenes::Scene) -> (Vec<Collider>, Vec<[usize; 2]>) {
    let (mut world, _) = scene.start(Manifolds::Parry);
    (0..300).for_each(|_| world.step());
    let all: Vec<Collider> = world.colliders.iter().map(|(_, it)| it.clone()).collect();
    let bounds = Vec::from_iter(all.iter().map(|it| it.compute_collision_aabb(MARGIN / 2.0)));
    let pairs = (scene.scenery.len()..all.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let near = pairs.filter(|&[a, b]| {
        parry3d::bounding_volume::BoundingVolume::intersects(&bounds[a], &bounds[b])
    });
    let near: Vec<[usize; 2]> = near.collect();
    (all, near)
}

fn baked(collider: &Collider) -> Option<BakedHull> {
    collider
        .shape()
        .as_convex_polyhedron()
        .map(|hull| BakedHull::from_points(hull.points()).unwrap())
}

fn placed<'a>(shape: TypedShape, hull: &Hull<'a>, at: &Pose) -> AnyShape<'a> {
    match shape {
        TypedShape::Ball(ball) => Sphere::new(at.translation, ball.radius).into(),
        TypedShape::Cuboid(cuboid) => {
            Obb::from_quat(at.translation, cuboid.half_extents, at.rotation).into()
        }
        TypedShape::Capsule(pill) => {
            Capsule::new(at * pill.segment.a, at * pill.segment.b, pill.radius).into()
        }
        _ => hull.placed(at.translation, at.rotation, 1.0).into(),
    }
}

/// Both sides start from poses, and keep nothing from the last round.
fn manifolds() -> Times {
    let (colliders, pairs) = settled(&scenes::pile(1000, scenes::any_shape));
    let baked: Vec<Option<BakedHull>> = colliders.iter().map(baked).collect();
    let hulls = baked.iter().map(|it| it.as_ref().map(BakedHull::hull).unwrap_or_default());
    let bodies: Vec<(TypedShape, Hull, Pose)> = colliders
        .iter()
        .zip(hulls)
        .map(|(it, hull)| (it.shape().as_typed_shape(), hull, *it.position()))
        .collect();
    let mut shapes: Vec<AnyShape> = Vec::with_capacity(bodies.len());
    let ours = |out: &mut [Option<Manifold>]| {
        shapes.clear();
        shapes.extend(bodies.iter().map(|(shape, hull, at)| placed(*shape, hull, at)));
        AnyShape::manifolds_pairwise(
            pairs.iter().map(|&[a, b]| (&shapes[a], &shapes[b], MARGIN)),
            out,
        )
        .unwrap();
    };
    let posed = Vec::from_iter(colliders.iter().map(|it| (*it.position(), it.shape())));
    let parry = |out: &mut [Patch]| {
        for (&[a, b], patch) in pairs.iter().zip(out) {
            let ((pose_a, a), (pose_b, b)) = (&posed[a], &posed[b]);
            patch.clear();
            patch.local_n1 = Vector::ZERO;
            DefaultQueryDispatcher
                .contact_manifold_convex_convex(
                    &pose_a.inv_mul(pose_b),
                    *a,
                    *b,
                    None,
                    None,
                    MARGIN,
                    patch,
                )
                .unwrap();
        }
    };
    // Resting pairs are within rounding of touching, so the count is of those within half the margin.
    let entries = vec![
        written("widehit", vec![None; pairs.len()], ours, |found| {
            found.is_some_and(|it| it.distance() < MARGIN / 2.0)
        }),
        written("parry", vec![Patch::new(); pairs.len()], parry, |patch| {
            patch.points.iter().any(|point| point.dist < MARGIN / 2.0)
        }),
    ];
    race(pairs.len(), pairs.len() / 50, entries)
}

pub fn run(report: &Report) {
    report.row("manifold/mixed", manifolds);
}
