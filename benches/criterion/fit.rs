//! Each fit, on clouds from the size of a merge to that of a scan.

#[path = "../../tests/support/mod.rs"]
mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use support::rng::Rng;
use widehit::{Aabb, Error, Obb, Sphere, Triangle, Vec3};

/// Points in a tilted brick.
fn cloud(count: usize) -> Vec<Vec3> {
    let mut rng = Rng(1);
    let [a, b, c] = Obb::from_quat(Vec3::ZERO, Vec3::ZERO, rng.quat()).axes;
    let mut point = || a * rng.range(0.0, 1.0) + b * rng.range(0.0, 2.0) + c * rng.range(0.0, 3.0);
    (0..count).map(|_| point()).collect()
}

fn measure<T, V>(
    criterion: &mut Criterion,
    name: &str,
    input: &[T],
    fit: impl Fn(&[T]) -> Result<V, Error>,
) {
    let mut group = criterion.benchmark_group(format!("fit-{name}"));
    group.sample_size(20).throughput(Throughput::Elements(input.len() as u64));
    group.bench_function(input.len().to_string(), |bencher| bencher.iter(|| fit(black_box(input))));
}

fn fits(criterion: &mut Criterion) {
    for points in [16, 1000, 1_000_000].map(cloud) {
        measure(criterion, "aabb", &points, Aabb::from_points);
        measure(criterion, "sphere", &points, Sphere::from_points);
        measure(criterion, "sphere-minimal", &points, Sphere::from_points_minimal);
        measure(criterion, "sphere-centroid", &points, Sphere::from_points_centroid);
        measure(criterion, "obb", &points, Obb::from_points);
        measure(criterion, "obb-covariance", &points, Obb::from_points_covariance);
        let triangles: &[Triangle] = bytemuck::cast_slice(points.as_chunks::<3>().0);
        measure(criterion, "obb-surface", triangles, Obb::from_triangles_covariance);
    }
}

criterion_group!(benches, fits);
criterion_main!(benches);
