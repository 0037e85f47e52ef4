//! Concave things that move: two cars, two meshes, and boxes that turn.

use std::f32::consts::{FRAC_PI_2, TAU};

use parry3d::bounding_volume::{Aabb as ParryAabb, BoundingVolume};
use parry3d::math::{Pose, Vector};
use parry3d::partitioning::BvhNode;
use parry3d::query::details::{
    NonlinearShapeCastMode, cast_shapes_nonlinear_support_map_support_map,
    distance_support_map_support_map, intersection_test_support_map_support_map,
};
use parry3d::query::sweep_toi::{
    Sweep, SweepToiOutput, SweepToiStatus, ToiProxy, sweep_time_of_impact,
};
use parry3d::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, distance, intersection_test,
};
use parry3d::shape::{Cuboid, SharedShape, TriMesh};
use widehit::{
    BakedCompound, BakedHull, Bsp, Chunk, Compound, Hull, Obb, PlacedBsp, Swing, SwingHit,
    Triangle, Vec3,
};

use crate::contacts::{APART, MARGIN, NEAR, PAIRS, Patch, SLACK, motions, pose, vector, written};
use crate::levels::{diagonal, parry_mesh};
#[cfg(feature = "native-peers")]
use crate::native::box3d_concave as box3d;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::data;
use crate::support::levels::bake;
use crate::support::rng::Rng;
use crate::support::scenes::{Placement, SPARSE, at_distance};

const CARS: usize = 1024;
const MESHES: usize = 256;

/// The corners of a prism with eight sides, along x or z.
fn prism(center: [f32; 3], [x, y, z]: [f32; 3], is_along_x: bool) -> Vec<Vec3> {
    let ring: [[f32; 2]; 8] = [
        [1.0, 0.5],
        [0.5, 1.0],
        [-0.5, 1.0],
        [-1.0, 0.5],
        [-1.0, -0.5],
        [-0.5, -1.0],
        [0.5, -1.0],
        [1.0, -0.5],
    ];
    let corner = |[across, up]: [f32; 2], end: f32| -> Vec3 {
        let [u, w] = if is_along_x { [end, across] } else { [across, end] };
        Vec3::from(center) + Vec3::new(u * x, up * y, w * z)
    };
    ring.into_iter().flat_map(|at| [corner(at, -1.0), corner(at, 1.0)]).collect()
}

/// A bonnet, a body and a boot that lie flush, a cabin, and four wheels.
fn car() -> Vec<Vec<Vec3>> {
    let body = [
        prism([1.5, 0.6, 0.0], [0.6, 0.3, 0.85], true),
        prism([0.0, 0.6, 0.0], [0.9, 0.3, 0.85], true),
        prism([-1.4, 0.6, 0.0], [0.5, 0.3, 0.85], true),
        prism([-0.1, 1.15, 0.0], [0.9, 0.3, 0.7], false),
    ];
    let wheel = |[x, z]: [f32; 2]| prism([x, 0.33, z], [0.33, 0.33, 0.12], false);
    body.into_iter()
        .chain([[1.3, 0.8], [1.3, -0.8], [-1.2, 0.8], [-1.2, -0.8]].map(wheel))
        .collect()
}

/// Moves the second of a pair along `step`, which is long enough to part them, until it just stops being near.
fn bisect(pair: &mut [Placement; 2], mut step: Vec3, is_near: impl Fn(&[Placement; 2]) -> bool) {
    for _ in 0..20 {
        pair[1].center += if is_near(pair) { step } else { -step };
        step = step * 0.5;
    }
}

fn compounds() -> Times {
    let parts: Vec<Vec<Vec3>> = car();
    let hulls: Vec<BakedHull> =
        parts.iter().map(|points| BakedHull::from_points(points).unwrap()).collect();
    let baked =
        BakedCompound::new(&hulls.iter().map(BakedHull::hull).collect::<Vec<Hull>>()).unwrap();
    let placed =
        |at: &Placement| -> Compound { baked.compound().placed(at.center, at.rotation, 1.0) };

    let mut rng = Rng(33);
    let crash = |_| -> [Placement; 2] {
        let (gap, center, bearing) =
            (rng.range(NEAR[0], NEAR[1]), rng.vector(0.0, SPARSE), rng.range(0.0, TAU));
        let mut pair = [(); 2].map(|()| {
            let (lean, heading) = (rng.vector(-0.03, 0.03), rng.range(0.0, TAU));
            Placement {
                center,
                half: Vec3::ZERO,
                rotation: [lean.x, heading.sin(), lean.z, heading.cos()],
            }
        });
        let is_near =
            |[a, b]: &[Placement; 2]| placed(a).separation(&placed(b)).unwrap().1.distance < gap;
        bisect(&mut pair, Vec3::new(bearing.cos(), 0.0, bearing.sin()) * 4.0, is_near);
        pair
    };
    let scene: Vec<[Placement; 2]> = (0..CARS).map(crash).collect();

    let (cars, mut room) =
        (Vec::from_iter(scene.iter().map(|pair| pair.each_ref().map(placed))), [None; 64]);
    let ours = move || -> usize {
        let overlap = |[a, b]: &&[Compound; 2]| -> bool {
            a.contacts(b, MARGIN)
                .fill(&mut room)
                .unwrap()
                .iter()
                .flatten()
                .any(|(_, it)| it.distance() < 0.0)
        };
        cars.iter().filter(overlap).count()
    };

    let piece = |points: &Vec<Vec3>| {
        let points: Vec<Vector> = points.iter().copied().map(vector).collect();
        (Pose::IDENTITY, SharedShape::convex_hull(&points).unwrap())
    };
    let shape = SharedShape::compound(parts.iter().map(piece).collect());
    type Kept = ([Pose; 2], Vec<Patch>, Option<ContactManifoldsWorkspace>);
    let mut kept: Vec<Kept> =
        scene.iter().map(|pair| (pair.each_ref().map(pose), Vec::new(), None)).collect();
    let parry = move || -> usize {
        let overlap = |([a, b], patches, workspace): &mut Kept| -> usize {
            // It keeps its memory and its table of pairs, but the cars are not at rest.
            for patch in patches.iter_mut() {
                patch.clear();
                patch.local_n1 = Vector::ZERO;
            }
            DefaultQueryDispatcher
                .contact_manifolds(&a.inv_mul(b), &*shape, &*shape, MARGIN, patches, workspace)
                .unwrap();
            patches.iter().flat_map(|patch| &patch.points).any(|point| point.dist < 0.0).into()
        };
        kept.iter_mut().map(overlap).sum()
    };
    let entries = vec![
        entry("widehit", ours),
        entry("parry", parry),
        #[cfg(feature = "native-peers")]
        box3d::cars(&parts, &scene),
    ];
    race(CARS, CARS / 50, entries)
}

fn swings() -> Times {
    let (mut rng, mut scene) = (Rng(34), Vec::<([Placement; 2], Swing)>::new());
    let cast = |[mover, target]: &[Obb; 2], swing: &Swing| {
        mover.swing_against(swing, target, &Swing::REST)
    };
    while scene.len() < PAIRS {
        let apart = |_| -> [Placement; 2] {
            let distance: f32 = rng.range(APART[0], APART[1]);
            at_distance::<Obb, Obb>(&mut rng, distance)
        };
        let pairs: Vec<[Placement; 2]> = (0..PAIRS).map(apart).collect();
        for (pair, motion) in pairs.iter().zip(motions(&pairs)) {
            let swing = Swing::new(
                pair[0].center,
                motion,
                rng.direction().round() * rng.range(0.0, FRAC_PI_2),
            );
            if scene.len() < PAIRS
                && cast(&pair.map(|at| at.shape()), &swing).is_some() == rng.one_in(2)
            {
                scene.push((*pair, swing));
            }
        }
    }
    let boxes: Vec<([Obb; 2], Swing)> =
        scene.iter().map(|(pair, swing)| (pair.map(|at| at.shape()), *swing)).collect();
    let ours = |out: &mut [Option<SwingHit>]| {
        boxes.iter().zip(out).for_each(|((pair, swing), slot)| *slot = cast(pair, swing));
    };
    let posed = |([a, b], swing): &([Placement; 2], Swing)| {
        let motion = NonlinearRigidMotion::new(
            pose(a),
            Vector::ZERO,
            vector(swing.translation),
            vector(swing.rotation),
        );
        (
            motion,
            Cuboid::new(vector(a.half)),
            NonlinearRigidMotion::constant_position(pose(b)),
            Cuboid::new(vector(b.half)),
        )
    };
    let posed: Vec<_> = scene.iter().map(posed).collect();
    let parry = |out: &mut [Option<parry3d::query::ShapeCastHit>]| {
        for ((motion, a, rest, b), slot) in posed.iter().zip(out) {
            let mode = NonlinearShapeCastMode::StopAtPenetration;
            *slot = cast_shapes_nonlinear_support_map_support_map(
                &DefaultQueryDispatcher,
                motion,
                a,
                a,
                rest,
                b,
                b,
                0.0,
                1.0,
                mode,
            );
        }
    };
    // Rapier's continuous detection takes this route.
    let sweeps = Vec::from_iter(posed.iter().map(|(motion, a, rest, b)| {
        let [a, b] = [a, b].map(|it| ToiProxy::from_shape(it).unwrap());
        let sweep = Sweep::from_poses(&motion.start, &motion.position_at_time(1.0), Vector::ZERO);
        (a, sweep, b, Sweep::constant(&rest.start, Vector::ZERO))
    }));
    let by_sweeps = |out: &mut [Option<SweepToiOutput>]| {
        for ((a, sweep, b, rest), slot) in sweeps.iter().zip(out) {
            *slot = Some(sweep_time_of_impact(b, rest, a, sweep, 1.0, 0.005));
        }
    };
    let entries = vec![
        written("widehit", vec![None; PAIRS], ours, Option::is_some),
        written("parry by sweeps", vec![None; PAIRS], by_sweeps, |it| {
            it.is_some_and(|it| it.status != SweepToiStatus::Separated)
        }),
        written("parry", vec![None; PAIRS], parry, Option::is_some),
        #[cfg(feature = "native-peers")]
        box3d::swings(&scene),
    ];
    race(PAIRS, SLACK, entries)
}

/// Two copies of a mesh, given the pose of the second in the frame of the first.
type OfMeshes = fn(&Pose, &TriMesh) -> f32;

/// Parry's own call descends one tree for each triangle of the other. Its trees can also be walked together.
fn touch_in_one_walk(between: &Pose, mesh: &TriMesh) -> bool {
    let is_near = |a: &BvhNode, b: &BvhNode| a.aabb().intersects(&b.aabb().transform_by(between));
    mesh.bvh().leaf_pairs(mesh.bvh(), is_near).any(|(a, b)| {
        intersection_test_support_map_support_map(between, &mesh.triangle(a), &mesh.triangle(b))
    })
}

/// Parry's own call forgets the best distance for each triangle. This keeps it, and so visits far fewer.
fn distance_with_one_bound(between: &Pose, mesh: &TriMesh) -> f32 {
    let gap = |a: &ParryAabb, b: &ParryAabb| {
        (a.mins - b.maxs).max(b.mins - a.maxs).max(Vector::ZERO).length()
    };
    let nearest_box = |own: &ParryAabb, best: f32| -> f32 {
        // A branch is as near as the nearest box of the other tree's leaves.
        let leaf = |index: u32, _: f32| Some(gap(own, &mesh.bvh().leaf_node(index)?.aabb()));
        mesh.bvh()
            .find_best(best, |node, _| gap(own, &node.aabb()), leaf)
            .map_or(best, |(_, it)| it)
    };
    let nearest_triangle = |index: u32, best: f32| -> Option<f32> {
        let own = mesh.triangle(index).transformed(between);
        let bounds: ParryAabb = own.local_aabb();
        let leaf = |other: u32, _: f32| {
            Some(distance_support_map_support_map(&Pose::IDENTITY, &mesh.triangle(other), &own))
        };
        Some(mesh.bvh().find_best(best, |node, _| gap(&bounds, &node.aabb()), leaf)?.1)
    };
    let branch = |node: &BvhNode, best: f32| nearest_box(&node.aabb().transform_by(between), best);
    mesh.bvh().find_best(f32::MAX, branch, nearest_triangle).map_or(f32::MAX, |(_, it)| it)
}

/// Each contestant gives the distance of two copies of a mesh, or only zero and one for whether they touch.
fn meshes(ours: fn(&PlacedBsp, &PlacedBsp) -> f32, peers: [(&str, OfMeshes); 2]) -> Times {
    let triangles: Vec<Triangle> = data::triangles("meshes/spot.obj");
    let (baked, size, mesh) = (bake(&triangles), diagonal(&triangles), parry_mesh(&triangles));
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let (in_place, unpacked) = (baked.bsp(), baked.bsp().unpack(&mut memory).unwrap());
    fn placed<'a>(level: &'a Bsp, pair: &[Placement; 2]) -> [PlacedBsp<'a>; 2] {
        pair.map(|at| level.placed(at.center, at.rotation, 1.0))
    }

    let mut rng = Rng(35);
    let graze = |_| -> [Placement; 2] {
        let mut pair = [(); 2].map(|()| Placement {
            center: Vec3::ZERO,
            half: Vec3::ZERO,
            rotation: rng.quat(),
        });
        let away: Vec3 = rng.direction().round() * size;
        bisect(
            &mut pair,
            away,
            |pair| matches!(placed(&unpacked, pair), [a, b] if a.intersects(b)),
        );
        pair[1].center += away * rng.range(-0.02, 0.02);
        pair
    };
    let scene: Vec<[Placement; 2]> = (0..MESHES).map(graze).collect();
    let form = |name: &str, level| -> Entry {
        let pairs: Vec<[PlacedBsp; 2]> = scene.iter().map(|pair| placed(level, pair)).collect();
        entry(name, move || total(pairs.iter().map(|[a, b]| ours(a, b))))
    };
    let poses: Vec<[Pose; 2]> = scene.iter().map(|pair| pair.each_ref().map(pose)).collect();
    let mut entries = vec![form("widehit", &unpacked), form("widehit in place", &in_place)];
    let (poses, mesh) = (&poses, &mesh);
    entries.extend(peers.map(|(name, peer)| {
        entry(name, move || total(poses.iter().map(|[a, b]| peer(&a.inv_mul(b), mesh))))
    }));
    let expected: usize =
        total(scene.iter().map(|pair| placed(&unpacked, pair)).map(|[a, b]| ours(&a, &b)));
    race(MESHES, expected / 25, entries)
}

/// The sum of some distances in thousandths, by which the contestants' answers are compared.
fn total(distances: impl Iterator<Item = f32>) -> usize {
    (distances.map(|distance| distance.max(0.0)).sum::<f32>() * 1e3) as usize
}

pub fn run(report: &Report) {
    report.row("compound/manifold", compounds);
    report.row("cast/turning", swings);
    report.row_with_data("mesh/overlap", || {
        let stock: OfMeshes = |between, mesh| {
            f32::from(
                !intersection_test(&Pose::IDENTITY, mesh, between, mesh).unwrap().intersecting,
            )
        };
        let tuned: OfMeshes = |between, mesh| f32::from(!touch_in_one_walk(between, mesh));
        meshes(|a, b| f32::from(!a.intersects(b)), [("parry", stock), ("parry in one walk", tuned)])
    });
    report.row_with_data("mesh/distance", || {
        let stock: OfMeshes =
            |between, mesh| distance(&Pose::IDENTITY, mesh, between, mesh).unwrap().distance;
        meshes(
            |a, b| a.separation(b, f32::INFINITY).unwrap().1.distance,
            [("parry", stock), ("parry with one bound", distance_with_one_bound)],
        )
    });
}
