//! Each overlap kernel on each back end.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use support::rng::Rng;
use support::scenes::{DENSE, SPARSE, Sample, uniform};
use widehit::traits::Intersects;
use widehit::{Backend, Hits, VecBatch};

const SHAPES: usize = 4096;

fn name<T>() -> String {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase()
}

fn pair<Q: Sample + Intersects<S>, S: Sample>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("{}-{}", name::<Q>(), name::<S>()));
    let mut words = [0; Hits::words_for(SHAPES)];
    for (scene, count, side) in
        [("sparse", SHAPES, SPARSE), ("dense", SHAPES, DENSE), ("small", 21, DENSE)]
    {
        let mut rng = Rng(1);
        let shapes = VecBatch::<S>::from_iter(uniform(&mut rng, count, side));
        let queries: Vec<Q> = uniform(&mut rng, 16, side);
        group.throughput(Throughput::Elements((count * queries.len()) as u64));
        for backend in Backend::available() {
            let shapes = shapes.with_backend(backend);
            group.bench_function(format!("{scene}/{backend}"), |bencher| {
                bencher.iter(|| {
                    for query in &queries {
                        black_box(shapes.overlaps(query, &mut words)).ok();
                    }
                });
            });
        }
    }
}

fn overlaps(criterion: &mut Criterion) {
    each_volume_pair!(pair(criterion));
}

criterion_group!(benches, overlaps);
criterion_main!(benches);
