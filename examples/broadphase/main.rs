//! Finds the pairs of shapes that touch, in a file of boxes or in a generated scene.

mod box_file;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::time::Instant;

use widehit::{Aabb, Backend, Obb, Shapes, Sphere, Vec3, VecBatch, VecTree};

#[derive(Default)]
struct Scene {
    spheres: VecBatch<Sphere>,
    aabbs: VecBatch<Aabb>,
    obbs: VecBatch<Obb>,
}

/// The whole job. An engine would keep the tree, and `refit` it until it `should_rebuild`.
fn count_pairs(scene: &Scene, backend: Backend) -> Result<usize, widehit::Error> {
    let shapes = Shapes::new(&scene.spheres, &scene.aabbs, &scene.obbs);
    let mut tree = VecTree::new();
    tree.rebuild(&shapes.with_backend(backend))?;
    Ok(tree.pairs().with_backend(backend).touching(&shapes)?.count())
}

fn generate(count: usize) -> Scene {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |low: f32, high: f32| -> f32 { low + (high - low) * rng.f32() };
    let mut scene = Scene::default();
    for index in 0..count {
        let center = Vec3::from([(); 3].map(|()| random(-45.0, 45.0)));
        let half = Vec3::from([(); 3].map(|()| random(0.2, 1.0)));
        match index % 3 {
            0 => scene.spheres.push(Sphere::new(center, half.x)),
            1 => scene.aabbs.push(Aabb::from_center_size(center, half * 2.0)),
            _ => scene.obbs.push(Obb::from_quat(center, half, [(); 4].map(|()| random(-1.0, 1.0)))),
        }
    }
    scene
}

fn run(arguments: &[OsString], out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let scene: Scene = match arguments {
        [] => generate(100_000),
        [path] if path != "--help" => {
            let named = |cause: String| format!("{path:?}: {cause}");
            let bytes: Vec<u8> = std::fs::read(path).map_err(|error| named(error.to_string()))?;
            Scene { aabbs: box_file::parse(&bytes).map_err(named)?, ..Scene::default() }
        }
        _ => return Err("usage: broadphase [BOXES.txt], a box a line: min x y z, max x y z".into()),
    };
    writeln!(
        out,
        "shapes: {} spheres, {} AABBs, {} OBBs",
        scene.spheres.len(),
        scene.aabbs.len(),
        scene.obbs.len()
    )?;
    let empty: usize = scene.aabbs.iter().filter(Aabb::is_empty).count();
    if empty > 0 {
        writeln!(
            io::stderr(),
            "warning: {empty} boxes have a NaN or min > max, and touch nothing"
        )?;
    }

    let timed = |backend: Backend| -> Result<(usize, f64), widehit::Error> {
        let start = Instant::now();
        Ok((count_pairs(&scene, backend)?, start.elapsed().as_secs_f64() * 1e3))
    };
    let (scalar_pairs, scalar_time) = timed(Backend::SCALAR)?;
    let (pairs, time) = timed(Backend::best())?;
    assert_eq!(pairs, scalar_pairs, "every back end gives the same answer");
    writeln!(out, "pairs: {pairs}")?;
    writeln!(out, "back end: {}", Backend::best())?;
    writeln!(out, "time: {time:.2} ms (scalar: {scalar_time:.2} ms)")?;
    Ok(())
}

fn status(result: Result<(), Box<dyn Error>>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // A reader such as `head` has had enough, and that is no failure.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    status(run(&arguments, &mut io::stdout()))
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut closed = io::pipe().unwrap().1;
    assert_eq!(status(run(&[], &mut closed)), ExitCode::SUCCESS);
}
