//! Box3D's whole world, of which only the collide phase is timed, by its own profile.

use std::time::Duration;

use boxddd_sys::ffi::*;
use widehit::Vec3;

use super::box3d::vector;
use crate::pile::{GROUND, Poses};
use crate::race::{Entry, self_timed};
use crate::support::scenes::Placement;

fn rotation(at: &Placement) -> b3Quat {
    let [x, y, z, s] = at.rotation;
    b3Quat { v: b3Vec3 { x, y, z }, s }
}

fn add(world: b3WorldId, at: &Placement, kind: b3BodyType) -> b3BodyId {
    // SAFETY: the world is never destroyed, and Box3D copies the definitions and the hull, which starts the box.
    unsafe {
        let (position, rotation) = (vector(at.center), rotation(at));
        let body = b3CreateBody(
            world,
            &b3BodyDef { type_: kind, position, rotation, ..b3DefaultBodyDef() },
        );
        let cuboid: b3BoxHull = b3MakeBoxHull(at.half.x, at.half.y, at.half.z);
        b3CreateHullShape(body, &b3DefaultShapeDef(), (&raw const cuboid).cast());
        body
    }
}

/// Each call is a step, and counts the contacts that have a manifold. Bodies stay awake, and recycle their contacts.
pub fn collide_phase(mut poses: Poses) -> Entry<'static> {
    // SAFETY: it takes and gives plain values.
    let world: b3WorldId =
        unsafe { b3CreateWorld(&b3WorldDef { enableSleep: false, ..b3DefaultWorldDef() }) };
    let ground =
        Placement { center: Vec3::Y * -GROUND.y, half: GROUND, rotation: [0.0, 0.0, 0.0, 1.0] };
    add(world, &ground, b3BodyType_b3_staticBody);
    let bodies: Vec<b3BodyId> =
        poses[0].iter().map(|at| add(world, at, b3BodyType_b3_dynamicBody)).collect();
    let mut steps: usize = 0;
    // SAFETY: the world and its bodies are never destroyed.
    self_timed("Box3D", move || unsafe {
        poses.reverse();
        for (&body, at) in bodies.iter().zip(&poses[0]) {
            b3Body_SetTransform(body, vector(at.center), rotation(at));
        }
        // A step of no time skips the solver, which would only push the collide phase's data out of the cache.
        b3World_Step(world, 0.0, 1);
        let counters: b3Counters = b3World_GetCounters(world);
        steps += 1;
        assert!(steps < 3 || counters.recycledContactCount == counters.awakeContactCount);
        let spent = Duration::from_secs_f32(b3World_GetProfile(world).collide / 1e3);
        (counters.manifoldCounts.iter().sum::<i32>() as usize, spent)
    })
}
