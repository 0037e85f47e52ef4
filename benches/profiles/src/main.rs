//! Prints the best time of each main call, in nanoseconds. `.ci/profiles` compares builds of it.

#[path = "../../../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::{Duration, Instant};

use support::level_checks::Walker;
use support::levels::{bake, hall, rays};
use support::rng::Rng;
use support::scenes::{SPARSE, pruning, uniform};
use widehit::{Aabb, Bsp, Capsule, Chunk, Obb, Ray, Shapes, Sphere, Vec3, VecBatch, VecTree, Walk};

/// Times `call` on each of the inputs.
fn time<T, R>(name: &str, inputs: &[T], mut call: impl FnMut(&T) -> R) {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while began.elapsed() < Duration::from_secs(1) {
        let start = Instant::now();
        for input in inputs {
            black_box(call(input));
        }
        best = best.min(start.elapsed());
    }
    println!("{name} {}", best.as_nanos() / inputs.len() as u128);
}

fn batches() {
    let boxes: VecBatch<Aabb> = uniform(&mut Rng(1), 4096, SPARSE).into_iter().collect();
    let turned: VecBatch<Obb> = uniform(&mut Rng(1), 4096, SPARSE).into_iter().collect();
    let (balls, mut words): (Vec<Sphere>, _) = (uniform(&mut Rng(2), 16, SPARSE), [0; 64]);
    time("overlaps/aabbs", &balls, |ball| boxes.overlaps(ball, &mut words).is_ok());
    time("overlaps/obbs", &balls, |ball| turned.overlaps(ball, &mut words).is_ok());
    let lights: VecBatch<Sphere> = uniform(&mut Rng(3), 64, SPARSE).into_iter().collect();
    time("pairs/batches", &[()], |()| lights.pairs_with(&boxes).count());
    time("cast/batch", &balls, |ball| boxes.cast(&Ray::new(ball.center, Vec3::X)));
}

fn trees() {
    let boxes: Vec<Aabb> = pruning();
    let (batch, mut tree) = (VecBatch::from(&boxes[..]), VecTree::new());
    let shapes = Shapes::from(&batch);
    time("rebuild/batch", &[()], |()| tree.rebuild(&batch));
    time("rebuild/slice", &[()], |()| tree.rebuild(&boxes));
    time("rebuild/shapes", &[()], |()| tree.rebuild(&shapes));
    time("refit", &[()], |()| tree.refit(&batch));
    time("pairs", &[()], |()| tree.pairs().count());
    time("pairs/touching", &[()], |()| tree.pairs().touching(&shapes).map(|pairs| pairs.count()));
}

fn levels(form: &str, level: &Bsp) {
    let rays: Vec<Ray> = rays(&mut Rng(3), &hall(), 4096);
    let standing = |ray: &Ray| (Capsule::standing(ray.origin, Vec3::Y, 0.2, 0.4), ray.direction);
    let movers: Vec<(Capsule, Vec3)> = rays.iter().map(standing).collect();
    let bodies: VecBatch<Capsule> = movers.iter().map(|mover| mover.0).collect();
    let (walk, mut words) = (Walk::new(Vec3::Y).with_step_height(0.3), [0; 64]);
    time(&format!("cast/{form}"), &rays, |ray| level.cast(ray));
    time(&format!("overlaps/{form}"), &[()], |()| level.overlaps(&bodies, &mut words).is_ok());
    time(&format!("sweep/{form}"), &movers, |(body, motion)| level.sweep(body, *motion));
    time(&format!("walk/{form}"), &movers, |(body, motion)| level.walk(body, *motion, &walk));
}

fn main() {
    batches();
    trees();
    let baked = bake(&hall());
    let mut memory: Vec<Chunk> = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    levels("in-place", &baked.bsp());
    levels("unpacked", &baked.bsp().unpack(&mut memory).unwrap());
}
