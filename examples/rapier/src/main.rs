//! Drops a pile of mixed shapes under Rapier, with our manifolds and with parry's.

use std::time::Instant;

use widehit_rapier::scenes::{self, Manifolds, Scene};

const STEPS: u32 = 600;

fn main() {
    let scene: Scene = scenes::pile(1000, scenes::any_shape);
    for manifolds in [Manifolds::Widehit, Manifolds::Parry] {
        let ((mut world, bodies), start) = (scene.start(manifolds), Instant::now());
        (0..STEPS).for_each(|_| world.step());
        let top: f32 =
            bodies.iter().map(|&body| world.bodies[body].translation().y).fold(0.0, f32::max);
        println!(
            "{manifolds:?}: {:.2?} a step; the pile is {top:.1} m high",
            start.elapsed() / STEPS
        );
    }
}
