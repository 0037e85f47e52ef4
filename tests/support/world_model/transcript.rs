//! A world's answers as text, to compare across histories, memories and back ends.

use std::fmt::Write;

use widehit::storage::WorldMemory;
use widehit::{Backend, Capsule, Handle, Obb, Ray, Vec3, VecWorld, Walk, World};

use super::{Choose, Model, Pair, Thing};
use crate::support::rng::Rng;
use crate::support::scenes::central_frustum;

/// All that an updated world says, in full precision.
pub fn transcript<M: WorldMemory<'static>>(world: &World<M>, reach: usize) -> String {
    let (pairs, view, mut rng) = (world.pairs().unwrap(), world.view(), Rng(5));
    let lists: [Vec<Pair>; 3] =
        [pairs.began().collect(), pairs.ended().collect(), pairs.touching().collect()];
    let mut text = format!("{lists:?}");
    pairs.manifolds(0.1).for_each(|a, b, patch| write!(text, "{a:?}{b:?}{patch:?}").unwrap());
    let (mut parts, mut handles) =
        (vec![widehit::Part::default(); world.len()], vec![Handle::default(); world.len()]);
    for _ in 0..20 {
        let (at, motion) = (rng.point(reach), rng.point(reach));
        let (body, block) =
            (Capsule::new(at, at + Vec3::Y, 0.25), Obb::from_quat(at, [1.0; 3], rng.quat()));
        let walk = Walk::Y_UP.with_step_height(0.3);
        let answers = (
            view.cast(&Ray::new(at, motion)),
            view.sweep(&body, motion),
            view.overlapping(&block, &mut parts).unwrap(),
            view.nearest(&at, f32::INFINITY, &mut [None; 4]).to_vec(),
            view.walk(&body, motion * 0.25, &walk, None),
        );
        writeln!(text, "{answers:?}").unwrap();
    }
    text + &format!("{:?}", view.cull(&central_frustum(reach as f32), &mut handles))
}

/// The transcripts of a few frames of every kind of collider.
pub fn story(backend: Backend) -> String {
    let (mut world, mut model, mut rng, mut text) =
        (VecWorld::new(), Model::default(), Rng(6), String::new());
    world.set_backend(backend);
    for frame in 0..24 {
        (0..3).for_each(|_| model.insert(&mut world, Thing::new(&mut rng, 10, 4)));
        model.drift(&mut world, 4);
        world.update().unwrap();
        if frame % 8 == 7 {
            text += &transcript(&world, 4);
        }
    }
    text
}
