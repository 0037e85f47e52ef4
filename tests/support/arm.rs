//! A motion planner's question: does an arm of spheres touch anything along a short motion?

use std::f32::consts::{FRAC_PI_2, PI};

use widehit::{Affine, Capsule, Obb, Sphere, Vec3};

use super::rng::Rng;

const POSES: usize = 8;

/// The joints of a Franka Panda, from its maker's modified Denavit-Hartenberg table: a length, an offset and a twist,
/// and then the range of the angle.
const JOINTS: [[f32; 5]; 7] = [
    [0.0, 0.333, 0.0, -2.9, 2.9],
    [0.0, 0.0, -FRAC_PI_2, -1.76, 1.76],
    [0.0, 0.316, FRAC_PI_2, -2.9, 2.9],
    [0.0825, 0.0, FRAC_PI_2, -3.07, -0.07],
    [-0.0825, 0.384, -FRAC_PI_2, -2.9, 2.9],
    [0.0, 0.0, FRAC_PI_2, -0.02, 3.75],
    [0.088, 0.0, FRAC_PI_2, -2.9, 2.9],
];
/// The spheres on the way to each joint. The hand has 18 more, which makes 59.
const LINK_SPHERES: [usize; 7] = [7, 2, 9, 3, 13, 2, 5];

fn turn(axis: Vec3, angle: f32) -> Affine {
    let (part, w) = (axis * (angle / 2.0).sin(), (angle / 2.0).cos());
    Affine::from_scale_rotation_translation([1.0; 3], [part.x, part.y, part.z, w], [0.0; 3])
}

fn spheres(angles: [f32; 7]) -> Vec<Sphere> {
    let (mut frame, mut spheres) = (Affine::IDENTITY, Vec::new());
    for (joint, [length, offset, twist, ..]) in JOINTS.into_iter().enumerate() {
        let start: Vec3 = frame.translation;
        frame = frame * turn(Vec3::X, twist) * Affine::from_translation([length, 0.0, offset]);
        frame = frame * turn(Vec3::Z, angles[joint]);
        let step: Vec3 = (frame.translation - start) * (1.0 / LINK_SPHERES[joint] as f32);
        let radius: f32 = 0.08 - 0.006 * joint as f32;
        let ball = |index: usize| Sphere::new(start + step * (index + 1) as f32, radius);
        spheres.extend((0..LINK_SPHERES[joint]).map(ball));
    }
    for index in 0..18_u8 {
        let place = [0.0, f32::from(index % 6) * 0.03 - 0.075, 0.12 + f32::from(index / 6) * 0.04];
        spheres.push(Sphere::new(place, 0.025).transform(frame));
    }
    spheres
}

/// The arm in eight poses along a short motion, with each sphere's poses side by side.
pub fn motion(rng: &mut Rng) -> Vec<Sphere> {
    let start: [f32; 7] = JOINTS.map(|[.., low, high]| rng.range(low, high));
    let step: [f32; 7] = JOINTS.map(|_| rng.range(-0.03, 0.03));
    let pose = |pose: usize| spheres(std::array::from_fn(|k| start[k] + step[k] * pose as f32));
    let poses: [Vec<Sphere>; POSES] = std::array::from_fn(pose);
    (0..POSES * poses[0].len()).map(|index| poses[index % POSES][index / POSES]).collect()
}

/// From 10 to 20 boards and poles within the arm's reach. About half of its motions touch none.
pub fn obstacles(rng: &mut Rng) -> (Vec<Obb>, Vec<Capsule>) {
    let (mut boards, mut poles) = (Vec::new(), Vec::new());
    for index in 0..10 + rng.below(11) {
        let (around, out) = (rng.range(-PI, PI), rng.range(0.3, 0.75));
        let center = Vec3::new(out * around.cos(), out * around.sin(), rng.range(0.0, 1.1));
        if index % 2 == 0 {
            let half = [rng.range(0.05, 0.25), rng.range(0.05, 0.25), rng.range(0.01, 0.06)];
            boards.push(Obb::from_quat(center, half, rng.quat()));
        } else {
            let half: Vec3 = rng.direction().round() * rng.range(0.05, 0.2);
            poles.push(Capsule::new(center - half, center + half, rng.range(0.02, 0.06)));
        }
    }
    (boards, poles)
}
