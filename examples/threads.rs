//! Splits a pair search among threads, and then a world's frame. Any job system will do in rayon's place.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use widehit::{
    Aabb, BakedHull, Error, Handle, Hull, Layers, PairTests, Pairs, Vec3, VecBatch, VecTree,
    VecWorld, WorldManifolds,
};

type List = Vec<(usize, usize)>;

fn collect(pairs: &Pairs) -> List {
    let mut list = List::new();
    pairs.for_each(|a, b| list.push((a, b)));
    list
}

fn best_time<T>(mut work: impl FnMut() -> T) -> Duration {
    let once = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed()
    };
    (0..40).map(once).min().unwrap_or_default()
}

fn pair_search() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vector = |scale: f32| -> [f32; 3] { [(); 3].map(|()| rng.f32() * scale) };
    let boxes: VecBatch<Aabb> =
        (0..1_000_000).map(|_| Aabb::from_center_size(vector(150.0), vector(2.0))).collect();
    let mut tree = VecTree::new();
    tree.rebuild(&boxes)?;

    let parts: Vec<Pairs> = tree.pairs().split(8 * rayon::current_num_threads()).collect();
    let lists: Vec<List> = parts.par_iter().map(collect).collect();
    assert_eq!(lists.concat(), collect(&tree.pairs()), "the parts in order are the whole");

    let alone = || -> usize { tree.pairs().count() };
    let together = || -> usize { parts.par_iter().map(Pairs::count).sum() };
    println!("pairs: {}", alone());
    println!("1 thread: {:.1?}", best_time(alone));
    println!("{} threads: {:.1?}", rayon::current_num_threads(), best_time(together));
    Ok(())
}

/// Moves the hulls of a world, updates it, and counts its manifolds.
fn frame<'a>(
    world: &mut VecWorld<'a>,
    colliders: &[Handle],
    hulls: &[Hull<'a>],
    parts: usize,
) -> Result<usize, Error> {
    world.set_all(colliders, hulls)?;
    world.update_with(|tests| {
        Vec::from_iter(tests.split(parts)).into_par_iter().for_each(PairTests::run)
    })?;
    let manifolds: Vec<WorldManifolds> = world.pairs()?.manifolds(0.02).split(parts).collect();
    Ok(manifolds.par_iter().map(WorldManifolds::count).sum())
}

/// 4,000 rocks that lean on each other, and all tremble.
fn pile_of_hulls() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut vector = || Vec3::from([(); 3].map(|()| rng.f32() - 0.5));
    let rock = BakedHull::from_points(
        &[(); 16].map(|()| vector().normalized().unwrap_or(Vec3::X) * 0.62),
    )?;
    let places: Vec<(Vec3, Vec3)> = (0..4000_u16)
        .map(|at| (Vec3::from([at % 20, at / 400, at / 20 % 20].map(f32::from)), vector()))
        .collect();
    let mut poses: [Vec<Hull>; 2] = [(); 2].map(|()| {
        let place = |&(center, turn): &(Vec3, Vec3)| {
            rock.hull().placed(center + vector() * 1e-4, [turn.x, turn.y, turn.z, 0.3], 1.0)
        };
        places.iter().map(place).collect()
    });
    let mut world = VecWorld::new();
    let colliders: Vec<Handle> = poses[0]
        .iter()
        .map(|&hull| world.insert(hull, Layers::ALL, 0))
        .collect::<Result<_, _>>()?;
    println!("manifolds: {}", frame(&mut world, &colliders, &poses[0], 1)?);
    for parts in [1, 8 * rayon::current_num_threads()] {
        let time: Duration = best_time(|| {
            poses.reverse();
            frame(&mut world, &colliders, &poses[0], parts)
        });
        println!("{} at a time: {time:.1?}", parts.min(rayon::current_num_threads()));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    pair_search()?;
    pile_of_hulls()
}
