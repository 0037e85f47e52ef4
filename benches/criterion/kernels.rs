//! Each overlap kernel on each back end.

#[path = "../../tests/support/mod.rs"]
mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use support::name;
use support::rng::Rng;
use support::scenes::{DENSE, SPARSE, Sample, affine, central_frustum, uniform};
use widehit::traits::{Contains, Intersects, Target, Transform, Volume};
use widehit::{
    Aabb, Backend, Capsule, Containment, Dop18, Hits, Obb, Ray, Sphere, Triangle, VecBatch,
};

const SHAPES: usize = 4096;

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
    pair::<Sphere, Triangle>(criterion);
    pair::<Aabb, Triangle>(criterion);
    pair::<Obb, Triangle>(criterion);
    pair::<Capsule, Triangle>(criterion);
    pair::<Ray, Triangle>(criterion);
    many::<Aabb, Aabb>(criterion);
    many::<Sphere, Aabb>(criterion);
    many::<Sphere, Obb>(criterion);
}

/// Every pair of 64 shapes and 4,096.
fn many<Q: Sample + Intersects<S>, S: Sample>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("many/{}-{}", name::<Q>(), name::<S>()));
    let mut pairs: Vec<[u32; 2]> = vec![[0; 2]; 64 * SHAPES];
    group.throughput(Throughput::Elements(pairs.len() as u64));
    for (scene, side) in [("sparse", SPARSE), ("dense", DENSE)] {
        let shapes = VecBatch::<S>::from_iter(uniform(&mut Rng(1), SHAPES, side));
        let queries = VecBatch::<Q>::from_iter(uniform(&mut Rng(2), 64, side));
        for queries in Backend::available().map(|backend| queries.with_backend(backend)) {
            group.bench_function(format!("{scene}/{}", queries.backend()), |bencher| {
                bencher.iter(|| queries.pairs_with(&shapes).fill(&mut pairs).map(|it| it.len()))
            });
        }
    }
}

/// Everything else that a batch of volumes answers.
fn volume<V: Sample + Volume + Target + Transform + Contains<Sphere>>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(name::<V>());
    group.throughput(Throughput::Elements(SHAPES as u64));
    let shapes = VecBatch::<V>::from_iter(uniform(&mut Rng(1), SHAPES, SPARSE));
    let (ball, ray) = (Sphere::new([9.0; 3], 0.1), Ray::new([0.0; 3], [1.0, 0.9, 0.8]));
    let (frustum, map) = (central_frustum(SPARSE), affine(&mut Rng(2), 1.0));
    let (mut words, mut classes) =
        ([0; Hits::words_for(SHAPES)], vec![Containment::Disjoint; SHAPES]);
    let (mut sides, mut moved) = (vec![None; SHAPES], VecBatch::new());
    for backend in Backend::available() {
        let shapes = shapes.with_backend(backend);
        let mut bench = |name: &str, work: &mut dyn FnMut() -> bool| {
            group.bench_function(format!("{name}/{backend}"), |bencher| bencher.iter(&mut *work));
        };
        bench("cull", &mut || shapes.cull(&frustum, &mut words).is_ok());
        bench("classify", &mut || shapes.classify(&ball, &mut classes).is_ok());
        bench("sides", &mut || shapes.sides(&frustum.planes()[0], &mut sides).is_ok());
        bench("cast", &mut || shapes.cast(&ray).is_some());
        bench("clearance", &mut || shapes.least_clearance(&ball).is_some());
        bench("transform", &mut || shapes.transform_into(map, &mut moved).is_ok());
    }
}

fn hulls(criterion: &mut Criterion) {
    let triangles: Vec<Triangle> = uniform(&mut Rng(1), SHAPES, SPARSE);
    let hulls: VecBatch<Dop18> = triangles.iter().map(|&triangle| triangle.into()).collect();
    for backend in Backend::available() {
        let (hulls, query) = (hulls.with_backend(backend), Dop18::from(triangles[0]));
        criterion.bench_function(&format!("dop18-dop18/{backend}"), |bencher| {
            bencher.iter(|| hulls.count(&query))
        });
    }
}

criterion_group!(benches, overlaps, volume::<Sphere>, volume::<Aabb>, volume::<Obb>, hulls);
criterion_main!(benches);
