//! Box3D's entries in the races of contacts.
//!
//! It has no call for a signed distance. Its manifolds give one, and stand in for separations too.
//! Hulls are the exception: there it runs GJK alone, which is faster, but gives no depth.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use parry3d::math::Pose;
use widehit::{Aabb, Capsule, Triangle, Vec3};

use super::box3d::{bounds, mesh, vector};
use crate::contacts::{MARGIN, pose, written};
use crate::hulls::Rock;
use crate::race::{Entry, entry};
use crate::support::name;
use crate::support::scenes::Placement;

/// Box3D's margin, for a length unit of one.
pub const SPECULATIVE: f32 = 0.02;

enum Shape {
    Sphere(b3Sphere),
    Capsule(b3Capsule),
    Hull(*const b3HullData),
}

impl Shape {
    fn new<S>(half: Vec3) -> Self {
        let end: Vec3 = Vec3::X * half.x;
        match name::<S>().as_str() {
            "sphere" => Self::Sphere(b3Sphere { center: vector(Vec3::ZERO), radius: half.x }),
            "capsule" => Self::Capsule(b3Capsule {
                center1: vector(-end),
                center2: vector(end),
                radius: half.y,
            }),
            _ => {
                // SAFETY: it takes and gives plain values.
                let cuboid: b3BoxHull = unsafe { b3MakeBoxHull(half.x, half.y, half.z) };
                // A box starts with its hull's header, and the arrays follow that.
                Self::Hull(Box::into_raw(Box::new(cuboid)).cast())
            }
        }
    }
}

pub fn hull_around(points: &[Vec3]) -> *const b3HullData {
    let (points, count) =
        (Vec::from_iter(points.iter().copied().map(vector)), points.len() as c_int);
    // SAFETY: there are `count` points, and Box3D copies them.
    let hull: *const b3HullData = unsafe { b3CreateHull(points.as_ptr(), count, count) };
    // SAFETY: the pointer is null or points at a hull.
    assert_eq!(unsafe { hull.as_ref() }.map(|hull| hull.vertexCount), Some(count));
    hull
}

/// A shape as GJK takes it: the hull of some points, grown by a radius.
struct Core {
    pose: Pose,
    points: Vec<b3Vec3>,
    radius: f32,
}

impl Core {
    fn of(rock: &Rock) -> Self {
        Self {
            pose: pose(&rock.at),
            points: rock.points.iter().copied().map(vector).collect(),
            radius: 0.0,
        }
    }

    fn proxy(&self) -> b3ShapeProxy {
        b3ShapeProxy {
            points: self.points.as_ptr(),
            count: self.points.len() as c_int,
            radius: self.radius,
        }
    }
}

/// Box3D's own functions for this are inline in its header, so parry's stand in.
pub fn relative(a: &Pose, b: &Pose) -> b3Transform {
    let pose: Pose = a.inv_mul(b);
    let [x, y, z, s] = pose.rotation.to_array();
    b3Transform {
        p: vector(pose.translation.to_array().into()),
        q: b3Quat { v: b3Vec3 { x, y, z }, s },
    }
}

#[derive(Clone, Copy)]
struct Patch {
    manifold: b3LocalManifold,
    points: [b3LocalManifoldPoint; 4],
    axes: b3SATCache,
}

pub fn manifolds<A, B>(placements: &[[Placement; 2]], is_resting: bool) -> Entry<'static> {
    let prepare = |[a, b]: &[Placement; 2]| {
        (pose(a), Shape::new::<A>(a.half), pose(b), Shape::new::<B>(b.half))
    };
    collisions(placements.iter().map(prepare).collect(), is_resting)
}

pub fn hull_manifolds(rocks: &[[Rock; 2]], is_resting: bool) -> Entry<'static> {
    let prepare = |[a, b]: &[Rock; 2]| {
        (
            pose(&a.at),
            Shape::Hull(hull_around(&a.points)),
            pose(&b.at),
            Shape::Hull(hull_around(&b.points)),
        )
    };
    collisions(rocks.iter().map(prepare).collect(), is_resting)
}

fn collisions(pairs: Vec<(Pose, Shape, Pose, Shape)>, is_resting: bool) -> Entry<'static> {
    let (len, mut nudge): (usize, f32) = (pairs.len(), 0.0);
    // SAFETY: zeros are Box3D's empty caches and manifolds, each manifold is given room for four points, and no
    // hull is ever destroyed.
    let work = move |out: &mut [Patch]| unsafe {
        b3SetLengthUnitsPerMeter(MARGIN / SPECULATIVE);
        nudge = if is_resting { 1e-4 - nudge } else { 0.0 };
        for ((pose_a, a, pose_b, b), Patch { manifold, points, axes }) in pairs.iter().zip(out) {
            let (mut pose_b, mut simplex): (Pose, b3SimplexCache) = (*pose_b, zeroed());
            pose_b.translation.x += nudge;
            (manifold.points, manifold.pointCount) = (points.as_mut_ptr(), 0);
            if !is_resting {
                *axes = zeroed();
            }
            match (a, b) {
                (Shape::Sphere(a), Shape::Sphere(b)) => {
                    b3CollideSpheres(manifold, 4, a, b, relative(pose_a, &pose_b))
                }
                (Shape::Capsule(a), Shape::Capsule(b)) => {
                    b3CollideCapsules(manifold, 4, a, b, relative(pose_a, &pose_b))
                }
                (Shape::Sphere(a), Shape::Hull(b)) => {
                    b3CollideHullAndSphere(
                        manifold,
                        4,
                        *b,
                        a,
                        relative(&pose_b, pose_a),
                        &mut simplex,
                    );
                }
                (Shape::Capsule(a), Shape::Hull(b)) => {
                    b3CollideHullAndCapsule(
                        manifold,
                        4,
                        *b,
                        a,
                        relative(&pose_b, pose_a),
                        &mut simplex,
                    );
                }
                (Shape::Hull(a), Shape::Hull(b)) => {
                    b3CollideHulls(manifold, 4, *a, *b, relative(pose_a, &pose_b), axes)
                }
                _ => unreachable!("no race has this pair"),
            }
        }
        b3SetLengthUnitsPerMeter(1.0);
    };
    let overlaps = |patch: &Patch| {
        patch.points[..patch.manifold.pointCount as usize]
            .iter()
            .any(|point| point.separation < 0.0)
    };
    // SAFETY: as above.
    written("Box3D", vec![unsafe { zeroed() }; len], work, overlaps)
}

/// GJK stops once it finds an overlap, and reports a distance of zero.
pub fn hull_distances(rocks: &[[Rock; 2]]) -> Entry<'static> {
    let pairs: Vec<[Core; 2]> = rocks.iter().map(|pair| pair.each_ref().map(Core::of)).collect();
    let work = move |out: &mut [b3DistanceOutput]| {
        for ([a, b], slot) in pairs.iter().zip(out) {
            let input = b3DistanceInput {
                proxyA: a.proxy(),
                proxyB: b.proxy(),
                transform: relative(&a.pose, &b.pose),
                useRadii: false,
            };
            // SAFETY: each proxy has `count` points, zeros are an empty cache, and no simplexes are asked for.
            *slot = unsafe { b3ShapeDistance(&input, &mut zeroed(), null_mut(), 0) };
        }
    };
    // SAFETY: the output is plain numbers.
    written("Box3D", vec![unsafe { zeroed() }; rocks.len()], work, |found| found.distance <= 0.0)
}

pub fn casts<S>(placements: &[[Placement; 2]], motions: &[Vec3]) -> Entry<'static> {
    let core = |at: Placement| -> Core {
        let (points, radius) = match Shape::new::<S>(at.half) {
            Shape::Capsule(capsule) => (vec![capsule.center1, capsule.center2], capsule.radius),
            _ => (Aabb::new(-at.half, at.half).corners().map(vector).into(), 0.0),
        };
        Core { pose: pose(&at), points, radius }
    };
    core_casts(placements.iter().map(|pair| pair.map(core)), motions)
}

pub fn hull_casts(rocks: &[[Rock; 2]], motions: &[Vec3]) -> Entry<'static> {
    core_casts(rocks.iter().map(|pair| pair.each_ref().map(Core::of)), motions)
}

fn core_casts(pairs: impl Iterator<Item = [Core; 2]>, motions: &[Vec3]) -> Entry<'static> {
    let pairs: Vec<([Core; 2], Vec3)> = pairs.zip(motions.iter().copied()).collect();
    let work = move |out: &mut [b3CastOutput]| {
        for (([mover, target], motion), slot) in pairs.iter().zip(out) {
            let motion =
                target.pose.rotation.inverse() * parry3d::math::Vector::from(motion.to_array());
            let input = b3ShapeCastPairInput {
                proxyA: target.proxy(),
                proxyB: mover.proxy(),
                transform: relative(&target.pose, &mover.pose),
                translationB: vector(motion.to_array().into()),
                maxFraction: 1.0,
                canEncroach: false,
            };
            // SAFETY: each proxy has `count` points.
            *slot = unsafe { b3ShapeCast(&input) };
        }
    };
    // SAFETY: zeros are a miss.
    written("Box3D", vec![unsafe { zeroed() }; motions.len()], work, |cast| cast.hit)
}

/// The capsules that have a contact. It leaves out the backs of triangles and removes no ghosts, so the
/// count is checked loosely here, and the entry reports `ours`.
pub fn level_contacts(triangles: &[Triangle], capsules: &[Capsule], ours: usize) -> Entry<'static> {
    struct Search {
        capsule: b3Capsule,
        has_contact: bool,
    }
    unsafe extern "C" fn collide(
        a: b3Vec3,
        b: b3Vec3,
        c: b3Vec3,
        _: c_int,
        search: *mut c_void,
    ) -> bool {
        // SAFETY: the context is the search below, zeros are empty, and the manifold has room for two points.
        unsafe {
            let search = &mut *search.cast::<Search>();
            let (mut points, mut simplex): ([b3LocalManifoldPoint; 2], b3SimplexCache) = zeroed();
            let mut manifold = b3LocalManifold { points: points.as_mut_ptr(), ..zeroed() };
            b3CollideTriangleAndCapsule(
                &mut manifold,
                2,
                [a, b, c].as_ptr(),
                &search.capsule,
                &mut simplex,
            );
            search.has_contact |= manifold.pointCount > 0;
        }
        true
    }
    let (mesh, capsules) = (mesh(triangles), capsules.to_vec());
    let search = move || -> usize {
        let has_contact = |&&Capsule { a, b, radius }: &&Capsule| -> bool {
            let near: b3AABB = bounds(&Capsule::new(a, b, radius + SPECULATIVE).aabb());
            let capsule = b3Capsule { center1: vector(a), center2: vector(b), radius };
            let mut search = Search { capsule, has_contact: false };
            // SAFETY: the mesh is never destroyed, and the callback takes this context.
            unsafe { b3QueryMesh(&mesh, near, Some(collide), (&raw mut search).cast()) };
            search.has_contact
        };
        capsules.iter().filter(has_contact).count()
    };
    let found: usize = search();
    assert!((ours / 2..=ours).contains(&found), "Box3D found {found}, and widehit {ours}");
    entry("Box3D", move || search() + ours - found)
}
