//! A solver's frame in a world: 4,000 boxes at rest on each other, which all tremble, and every manifold read.

use std::hint::black_box;

use widehit::{Aabb, Handle, Layers, Obb, Vec3, VecWorld};

use crate::race::{Entry, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::scenes::Placement;

const STACKS_EACH_WAY: u8 = 20;
const HEIGHT: u8 = 10;
/// The half extents of the ground, whose top is at zero.
pub const GROUND: Vec3 = Vec3::new(50.0, 1.0, 50.0);
/// The one that Box3D has built in.
const MARGIN: f32 = 0.02;

/// Two poses of every box, 1e-4 apart, which the frames take in turn. Each is sunk 2 mm into the one below.
pub type Poses = [Vec<Placement>; 2];

fn stacks() -> Poses {
    let (mut rng, mut first) = (Rng(15), Vec::<Placement>::new());
    for stack in 0..u16::from(STACKS_EACH_WAY).pow(2) {
        let [x, z] =
            [stack / u16::from(STACKS_EACH_WAY), stack % u16::from(STACKS_EACH_WAY)].map(f32::from);
        first.extend((0..HEIGHT).map(f32::from).map(|y| {
            let (sin, cos) = rng.range(-0.1, 0.1).sin_cos();
            let center = Vec3::new(1.5 * x + rng.range(-0.05, 0.05), 0.498 + 0.998 * y, 1.5 * z);
            Placement { center, half: Vec3::splat(0.5), rotation: [0.0, sin, 0.0, cos] }
        }));
    }
    let trembled =
        |at: &Placement| Placement { center: at.center + rng.direction().round() * 1e-4, ..*at };
    [first.iter().map(trembled).collect(), first]
}

/// Each call is a frame, and counts the pairs that have a manifold.
fn ours(poses: &Poses) -> Entry<'static> {
    let mut boxes: [Vec<Obb>; 2] =
        poses.each_ref().map(|all| all.iter().map(Placement::shape).collect());
    let mut world = VecWorld::with_capacity(boxes[0].len() + 1, 2 * boxes[0].len()).unwrap();
    world
        .insert(Aabb::from_center_size(Vec3::Y * -GROUND.y, GROUND * 2.0), Layers::ALL, 0)
        .unwrap();
    let handles: Vec<Handle> =
        boxes[0].iter().map(|&it| world.insert(it, Layers::ALL, 0).unwrap()).collect();
    entry("widehit", move || {
        boxes.reverse();
        world.set_all(&handles, &boxes[0]).and_then(|()| world.update()).unwrap();
        let mut count: usize = 0;
        world.pairs().unwrap().manifolds(MARGIN).for_each(|_, _, patch| {
            count += usize::from(!black_box(patch).points().is_empty());
        });
        count
    })
}

/// It needs Box3D, since no other peer has a collide phase of its own.
pub fn frames() -> Times {
    let poses: Poses = stacks();
    race(1, 0, vec![ours(&poses), crate::native::box3d_pile::collide_phase(poses)])
}
