//! Finds the pairs of shapes that touch, in a file of boxes or in a generated scene.

mod box_file;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use widehit::{Aabb, Backend, Intersects, Obb, Shape, Sphere, Vec3, VecBatch};

#[derive(Default)]
struct Scene {
    spheres: VecBatch<Sphere>,
    aabbs: VecBatch<Aabb>,
    obbs: VecBatch<Obb>,
}

fn within<S: Shape + Intersects<S>>(shapes: &VecBatch<S>, backend: Backend) -> usize {
    let shapes = shapes.with_backend(backend);
    let later =
        |(index, shape): (usize, S)| shapes.slice(index + 1..).map_or(0, |rest| rest.count(&shape));
    shapes.iter().enumerate().map(later).sum()
}

fn between<A: Shape + Intersects<B>, B: Shape>(
    a: &VecBatch<A>,
    b: &VecBatch<B>,
    backend: Backend,
) -> usize {
    a.iter().map(|shape| b.with_backend(backend).count(&shape)).sum()
}

fn count_pairs(scene: &Scene, backend: Backend) -> Result<usize, widehit::Error> {
    let Scene { spheres, aabbs, obbs } = scene;
    Ok(within(spheres, backend)
        + within(aabbs, backend)
        + within(obbs, backend)
        + between(spheres, aabbs, backend)
        + between(spheres, obbs, backend)
        + between(aabbs, obbs, backend))
}

fn generate(count: usize) -> Scene {
    let mut state: u64 = 1;
    let mut random = |low: f32, high: f32| -> f32 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        low + (high - low) * (state >> 40) as f32 / (1 << 24) as f32
    };
    let mut scene = Scene::default();
    for index in 0..count {
        let center = Vec3::from([(); 3].map(|()| random(-30.0, 30.0)));
        let half = Vec3::from([(); 3].map(|()| random(0.2, 1.0)));
        match index % 3 {
            0 => scene.spheres.push(Sphere::new(center, half.x)),
            1 => scene.aabbs.push(Aabb::from_center_size(center, half * 2.0)),
            _ => scene.obbs.push(Obb::from_quat(center, half, [(); 4].map(|()| random(-1.0, 1.0)))),
        }
    }
    scene
}

fn run() -> Result<(), Box<dyn Error>> {
    let scene: Scene = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => generate(30_000),
        [path] if path != "--help" => {
            let named = |cause: String| format!("{}: {cause}", path.display());
            let bytes: Vec<u8> = std::fs::read(path).map_err(|error| named(error.to_string()))?;
            Scene { aabbs: box_file::parse(&bytes).map_err(named)?, ..Scene::default() }
        }
        _ => return Err("usage: broadphase [BOXES.txt], a box a line: min x y z, max x y z".into()),
    };
    println!(
        "shapes: {} spheres, {} AABBs, {} OBBs",
        scene.spheres.len(),
        scene.aabbs.len(),
        scene.obbs.len()
    );
    let empty: usize = scene.aabbs.iter().filter(Aabb::is_empty).count();
    if empty > 0 {
        eprintln!("warning: {empty} boxes have a NaN or min > max, and touch nothing");
    }

    let timed = |backend: Backend| -> Result<(usize, f64), widehit::Error> {
        let start = Instant::now();
        Ok((count_pairs(&scene, backend)?, start.elapsed().as_secs_f64() * 1e3))
    };
    let (scalar_pairs, scalar_time) = timed(Backend::SCALAR)?;
    let (pairs, time) = timed(Backend::best())?;
    assert_eq!(pairs, scalar_pairs, "every back end gives the same answer");
    println!("pairs: {pairs}");
    println!("back end: {}", Backend::best());
    println!("time: {time:.2} ms (scalar: {scalar_time:.2} ms)");
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
