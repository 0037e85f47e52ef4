//! Box3D's entries in the races of contacts.
//!
//! It has no call for a signed distance. Its manifolds give one, and stand in for separations too.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;

use boxddd_sys::ffi::*;
use parry3d::math::{Pose, Rotation};
use widehit::{Aabb, Capsule, Triangle, Vec3};

use super::box3d::{bounds, mesh, vector};
use crate::contacts::{MARGIN, written};
use crate::race::{Entry, entry};
use crate::support::name;
use crate::support::scenes::Placement;

/// Box3D's margin, for a length unit of one.
const SPECULATIVE: f32 = 0.02;

enum Shape {
    Sphere(b3Sphere),
    Capsule(b3Capsule),
    Hull(Box<b3BoxHull>),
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
            // SAFETY: it takes and gives plain values.
            _ => Self::Hull(Box::new(unsafe { b3MakeBoxHull(half.x, half.y, half.z) })),
        }
    }
}

fn pose(at: &Placement) -> Pose {
    Pose::from_parts(at.center.to_array().into(), Rotation::from_array(at.rotation).normalize())
}

/// Box3D's own functions for this are inline in its header, so parry's stand in.
fn relative(a: &Pose, b: &Pose) -> b3Transform {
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
    let (pairs, mut nudge): (Vec<(Pose, Shape, Pose, Shape)>, f32) =
        (placements.iter().map(prepare).collect(), 0.0);
    // SAFETY: zeros are Box3D's empty caches and manifolds, and each manifold is given room for four points.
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
                        &b.base,
                        a,
                        relative(&pose_b, pose_a),
                        &mut simplex,
                    );
                }
                (Shape::Capsule(a), Shape::Hull(b)) => {
                    b3CollideHullAndCapsule(
                        manifold,
                        4,
                        &b.base,
                        a,
                        relative(&pose_b, pose_a),
                        &mut simplex,
                    );
                }
                (Shape::Hull(a), Shape::Hull(b)) => {
                    b3CollideHulls(manifold, 4, &a.base, &b.base, relative(pose_a, &pose_b), axes)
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
    written("Box3D", vec![unsafe { zeroed() }; placements.len()], work, overlaps)
}

pub fn casts<S>(placements: &[[Placement; 2]], motions: &[Vec3]) -> Entry<'static> {
    let core = |at: &Placement| -> (Pose, Vec<b3Vec3>, f32) {
        match Shape::new::<S>(at.half) {
            Shape::Capsule(capsule) => {
                (pose(at), vec![capsule.center1, capsule.center2], capsule.radius)
            }
            _ => (pose(at), Aabb::new(-at.half, at.half).corners().map(vector).into(), 0.0),
        }
    };
    let pairs: Vec<_> = placements
        .iter()
        .zip(motions)
        .map(|([a, b], &motion)| (core(a), core(b), motion))
        .collect();
    let work = move |out: &mut [b3CastOutput]| {
        for ((mover, target, motion), slot) in pairs.iter().zip(out) {
            let proxy = |(_, points, radius): &(Pose, Vec<b3Vec3>, f32)| b3ShapeProxy {
                points: points.as_ptr(),
                count: points.len() as c_int,
                radius: *radius,
            };
            let motion =
                target.0.rotation.inverse() * parry3d::math::Vector::from(motion.to_array());
            let input = b3ShapeCastPairInput {
                proxyA: proxy(target),
                proxyB: proxy(mover),
                transform: relative(&target.0, &mover.0),
                translationB: vector(motion.to_array().into()),
                maxFraction: 1.0,
                canEncroach: false,
            };
            // SAFETY: each proxy has `count` points.
            *slot = unsafe { b3ShapeCast(&input) };
        }
    };
    // SAFETY: zeros are a miss.
    written("Box3D", vec![unsafe { zeroed() }; placements.len()], work, |cast| cast.hit)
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
