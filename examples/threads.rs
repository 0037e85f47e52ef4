//! Splits a pair search among threads. Any job system will do in rayon's place.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use widehit::{Aabb, Error, Pairs, VecBatch, VecTree};

type List = Vec<(usize, usize)>;

fn collect(pairs: &Pairs) -> List {
    let mut list = List::new();
    pairs.for_each(|a, b| list.push((a, b)));
    list
}

fn best_time<T>(work: impl Fn() -> T) -> Duration {
    let once = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed()
    };
    (0..7).map(once).min().unwrap_or_default()
}

fn main() -> Result<(), Error> {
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
