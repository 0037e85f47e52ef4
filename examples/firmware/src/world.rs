//! A second game, in a world: a character rides a turntable on a lift and shoots, while balls come, bounce and go.

use widehit::{
    Aabb, ArrayWorld, Bsp, Capsule, Foothold, Handle, Layers, Obb, Part, Ray, Sphere, Vec3, Walk,
};

use crate::{FRAMES, TICK, mix};

const BALLS: usize = 44;

pub type SmallWorld<'a> = ArrayWorld<'a, 48, 64>;

/// Plays every frame, and calls `done` after each. `None` if anything was refused, or the character fell off.
pub fn play<'a>(
    world: &mut SmallWorld<'a>,
    level: &'a Bsp<'a>,
    done: &mut dyn FnMut(),
) -> Option<u32> {
    let (solid, loose) = (Layers::new(1, !0), Layers::new(2, !0));
    let platform = |frame: u32| -> Obb {
        let time: f32 = frame as f32 * TICK;
        Obb::from_quat(
            [-4.0, 1.0 + time * (10.0 - time) / 8.0, 3.0],
            [1.5, 0.1, 1.5],
            [0.0, time, 0.0, 4.0],
        )
    };
    world.insert(level, solid, 0).ok()?;
    world.insert(Aabb::new([-2.0; 3], [2.0; 3]), Layers::new(4, 2), 0).ok()?;
    let lift: Handle = world.insert(platform(0), solid, 0).ok()?;

    let (mut hash, mut balls) = (0_u32, [(Handle::default(), Vec3::ZERO, Vec3::ZERO); BALLS]);
    let (mut feet, mut foothold): (Vec3, Option<Foothold>) = (Vec3::new(-3.2, 1.1, 3.0), None);
    for frame in 0..FRAMES {
        world.set(lift, platform(frame)).ok()?;
        for (ball, center, velocity) in &mut balls {
            if center.length() > 6.0 && center.dot(*velocity) > 0.0 {
                *velocity = -*velocity;
            }
            *center += *velocity * TICK;
            if world.set(*ball, Sphere::new(*center, 0.4)).is_err() {
                let mut random =
                    || -> f32 { f32::from((mix(&mut hash, 0) >> 16) as i16) / 32_768.0 };
                (*center, *velocity) = (
                    Vec3::new(random(), random(), random()) * 5.0,
                    Vec3::new(random(), random(), random()),
                );
                *ball = world.insert(Sphere::new(*center, 0.4), loose, 0).ok()?;
            }
        }

        let body = Capsule::new(feet + Vec3::Y * 0.35, feet + Vec3::Y * 1.45, 0.35);
        let walk = Walk::Y_UP.with_step_height(0.4);
        let step = world.view().with_layers(Layers::new(1, 1)).walk(
            &body,
            [0.0, -0.01, 0.0],
            &walk,
            foothold,
        );
        (feet, foothold) = (feet + step.moved.offset, step.foothold);
        foothold.filter(|it| it.collider() == lift)?;
        feet.to_array().iter().for_each(|coordinate| _ = mix(&mut hash, coordinate.to_bits()));

        let eye: Vec3 = feet + Vec3::Y * 1.6;
        let aim = Ray::new(eye, balls[frame as usize % BALLS].1 - eye);
        if let Some((Part { collider, face, .. }, hit)) = world.view().cast(&aim) {
            mix(&mut hash, collider.generation ^ hit.distance.to_bits());
            if face.is_none() && frame % 8 == 0 && world.layers(collider).ok()? == loose {
                world.remove(collider).ok()?;
            }
        }

        world.update().ok()?;
        let pairs = world.pairs().ok()?;
        for (a, b) in pairs.began().chain(pairs.ended()) {
            mix(&mut hash, a.generation << 16 | b.generation);
        }
        done();
    }
    Some(hash)
}
