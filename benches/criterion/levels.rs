//! The broad phase and a level's queries, on each back end.

#[path = "../../tests/support/mod.rs"]
mod support;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use support::level_checks::Walker;
use support::levels::{bake, hall, rays};
use support::rng::Rng;
use support::scenes::pruning;
use widehit::{Aabb, Backend, Capsule, Chunk, Ray, Sphere, Vec3, VecBatch, VecTree, Walk};

fn tree(criterion: &mut Criterion) {
    let (boxes, mut tree) = (VecBatch::from_iter(pruning()), VecTree::new());
    let mut group = criterion.benchmark_group("tree");
    for backend in Backend::available() {
        let boxes = boxes.with_backend(backend);
        tree.rebuild(&boxes).unwrap();
        group.bench_function(format!("build/{backend}"), |bencher| {
            bencher.iter(|| tree.rebuild(&boxes))
        });
        group.bench_function(format!("refit/{backend}"), |bencher| {
            bencher.iter(|| tree.refit(&boxes))
        });
        group.bench_function(format!("pairs/{backend}"), |bencher| {
            bencher.iter(|| tree.pairs().with_backend(backend).count())
        });
    }
}

fn mover<M: Walker>(ray: &Ray) -> M {
    M::standing(ray.origin, Vec3::Y, 0.2, 0.4)
}

fn level(criterion: &mut Criterion) {
    let (baked, rays) = (bake(&hall()), rays(&mut Rng(1), &hall(), 4096));
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let forms = [("in-place", baked.bsp()), ("unpacked", baked.bsp().unpack(&mut memory).unwrap())];
    let (mut group, walk) =
        (criterion.benchmark_group("level"), Walk::new(Vec3::Y).with_step_height(0.3));
    group.throughput(Throughput::Elements(rays.len() as u64));
    for (backend, (form, level)) in
        Backend::available().flat_map(|backend| forms.map(|form| (backend, form)))
    {
        let level = level.with_backend(backend);
        let mut bench = |name: &str, query: &dyn Fn(&Ray) -> bool| {
            group.bench_function(format!("{name}/{form}/{backend}"), |bencher| {
                bencher.iter(|| rays.iter().filter(|ray| query(ray)).count())
            });
        };
        bench("ray", &|ray| level.cast(ray).is_some());
        bench("solid", &|ray| level.is_solid(ray.origin));
        bench("touching", &|ray| level.query(&mover::<Capsule>(ray)).count() > 0);
        bench("sweep-sphere", &|ray| level.sweep(&mover::<Sphere>(ray), ray.direction).is_some());
        bench("sweep-capsule", &|ray| level.sweep(&mover::<Capsule>(ray), ray.direction).is_some());
        bench("sweep-box", &|ray| level.sweep(&mover::<Aabb>(ray), ray.direction).is_some());
        bench("walk", &|ray| level.walk(&mover::<Capsule>(ray), ray.direction * 0.1, &walk).stuck);
    }
}

criterion_group!(benches, tree, level);
criterion_main!(benches);
