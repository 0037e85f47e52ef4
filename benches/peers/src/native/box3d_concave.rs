//! Box3D's entries in the races of compounds and of casts that turn.
//!
//! Its own compounds cannot move, so a car is a body with a shape for each hull. In place of its broad phase, their
//! bounds are compared in the first car's frame.

use std::mem::zeroed;

use boxddd_sys::ffi::*;
use parry3d::math::{Pose, Rotation};
use widehit::{Aabb, Swing, Vec3};

use super::box3d::vector;
use super::box3d_contacts::{SPECULATIVE, hull_around, relative};
use crate::contacts::{self, MARGIN, pose, written};
use crate::race::{Entry, entry};
use crate::support::scenes::Placement;

fn are_near(a: &b3AABB, b: &b3AABB) -> bool {
    let below = |low: b3Vec3, high: b3Vec3| {
        (low.x <= high.x + MARGIN) & (low.y <= high.y + MARGIN) & (low.z <= high.z + MARGIN)
    };
    below(a.lowerBound, b.upperBound) & below(b.lowerBound, a.upperBound)
}

pub fn cars(parts: &[Vec<Vec3>], scene: &[[Placement; 2]]) -> Entry<'static> {
    let hulls: Vec<*const b3HullData> = parts.iter().map(|points| hull_around(points)).collect();
    let poses: Vec<[Pose; 2]> = scene.iter().map(|pair| pair.each_ref().map(pose)).collect();
    // SAFETY: no hull is ever destroyed, zeros are Box3D's empty caches, and the manifold has room for four points.
    let overlap = move |[a, b]: &&[Pose; 2]| unsafe {
        let (between, mut is_overlapping) = (relative(a, b), false);
        for &second in &hulls {
            let bounds: b3AABB = b3ComputeHullAABB(second, between);
            for &first in hulls.iter().filter(|&&first| are_near(&(*first).aabb, &bounds)) {
                let mut points: [b3LocalManifoldPoint; 4] = zeroed();
                let mut manifold = b3LocalManifold { points: points.as_mut_ptr(), ..zeroed() };
                b3CollideHulls(&mut manifold, 4, first, second, between, &mut zeroed());
                is_overlapping |=
                    points[..manifold.pointCount as usize].iter().any(|it| it.separation < 0.0);
            }
        }
        is_overlapping
    };
    // SAFETY: it only sets a number.
    let set_unit = |unit: f32| unsafe { b3SetLengthUnitsPerMeter(unit) };
    entry("Box3D", move || {
        set_unit(MARGIN / SPECULATIVE);
        let count: usize = poses.iter().filter(&overlap).count();
        set_unit(1.0);
        count
    })
}

fn sweep(at: &Placement, swing: &Swing) -> b3Sweep {
    let quat = |rotation: Rotation| b3Quat {
        v: b3Vec3 { x: rotation.x, y: rotation.y, z: rotation.z },
        s: rotation.w,
    };
    let start: Rotation = pose(at).rotation;
    b3Sweep {
        localCenter: vector(Vec3::ZERO),
        c1: vector(at.center),
        c2: vector(at.center + swing.translation),
        q1: quat(start),
        q2: quat(Rotation::from_scaled_axis(contacts::vector(swing.rotation)) * start),
    }
}

pub fn swings(scene: &[([Placement; 2], Swing)]) -> Entry<'static> {
    type Swept = ([b3Vec3; 8], b3Sweep);
    let swept = |at: &Placement, swing: &Swing| {
        (Aabb::new(-at.half, at.half).corners().map(vector), sweep(at, swing))
    };
    let pairs: Vec<[Swept; 2]> =
        scene.iter().map(|([a, b], swing)| [swept(a, swing), swept(b, &Swing::REST)]).collect();
    let work = move |out: &mut [b3TOIOutput]| {
        for ([mover, target], slot) in pairs.iter().zip(out) {
            let proxy = |(points, _): &Swept| b3ShapeProxy {
                points: points.as_ptr(),
                count: 8,
                radius: 0.0,
            };
            let input = b3TOIInput {
                proxyA: proxy(target),
                proxyB: proxy(mover),
                sweepA: target.1,
                sweepB: mover.1,
                maxFraction: 1.0,
            };
            // SAFETY: each proxy has eight points.
            *slot = unsafe { b3TimeOfImpact(&input) };
        }
    };
    // SAFETY: the output is plain numbers.
    written("Box3D", vec![unsafe { zeroed() }; scene.len()], work, |it| {
        it.state != b3TOIState_b3_toiStateSeparated
    })
}
