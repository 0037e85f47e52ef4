//! One shape against 4,096.

use std::hint::black_box;

use bevy_shape::{Aabb3d, BoundingSphere, IntersectsVolume};
use parry3d::bounding_volume::BoundingVolume;
use parry3d::math::{Pose, Rotation};
use parry3d::query::PointQuery;
use parry3d::query::details::intersection_test_cuboid_cuboid;
use widehit::traits::{Intersects, Shape};
use widehit::{Aabb, Backend, Hits, Obb, Sphere, VecBatch};
use wreck::Collides;

#[cfg(feature = "native-peers")]
use crate::native::jolt;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, SPARSE, Sample, uniform};

const SHAPES: usize = 4096;
const QUERIES: usize = 16;
/// A few of 65,536 pairs may fall within rounding of touching.
const SLACK: usize = 3;

struct Scene<Q, S> {
    queries: Vec<Q>,
    shapes: Vec<S>,
}

impl<Q: Sample + Intersects<S>, S: Sample> Scene<Q, S> {
    fn new(side: f32) -> Self {
        let mut rng = Rng(1);
        Self { shapes: uniform(&mut rng, SHAPES, side), queries: uniform(&mut rng, QUERIES, side) }
    }

    /// The sparse scene, with queries in its midst that touch nothing.
    fn missing() -> Self {
        let Self { shapes, .. } = Self::new(SPARSE);
        let batch = VecBatch::from(&shapes[..]);
        let mut queries = uniform::<Q>(&mut Rng(2), 100_000, SPARSE);
        queries.retain(|query| !batch.any(query));
        Self { shapes, queries: queries[..QUERIES].to_vec() }
    }

    fn bulk(&self, backend: Backend) -> Entry<'_> {
        let batch = VecBatch::from(&self.shapes[..]);
        entry(format!("widehit {backend}"), move || {
            let batch = black_box(&batch).with_backend(backend);
            self.queries.iter().map(|query| batch.count(query)).sum()
        })
    }

    fn any(&self, backend: Backend) -> Entry<'_> {
        let batch = VecBatch::from(&self.shapes[..]);
        entry(format!("widehit {backend}"), move || {
            let batch = black_box(&batch).with_backend(backend);
            self.queries.iter().filter(|&query| batch.any(query)).count()
        })
    }

    /// A plain loop over shapes that were converted beforehand.
    fn each<'a, A: 'a, B: 'a>(
        &self,
        name: &str,
        (query, shape): (impl Fn(&Q) -> A, impl Fn(&S) -> B),
        test: impl Fn(&A, &B) -> bool + 'a,
    ) -> Entry<'a> {
        let queries: Vec<A> = self.queries.iter().map(query).collect();
        let shapes: Vec<B> = self.shapes.iter().map(shape).collect();
        entry(name, move || {
            let hits = |query| black_box(&shapes).iter().filter(|shape| test(query, shape)).count();
            queries.iter().map(hits).sum()
        })
    }
}

/// Our entry on every back end, the best first, and then the peers.
fn against<'a>(ours: impl Fn(Backend) -> Entry<'a>, peers: Vec<Entry<'a>>) -> Times {
    let mut entries: Vec<Entry> = Backend::available().map(ours).collect();
    entries.reverse();
    entries.extend(peers);
    race(SHAPES * QUERIES, SLACK, entries)
}

/// A peer that tests several shapes at once, given the queries and the shapes.
type BulkPeer<Q, S> = fn(&[Q], &[S]) -> Entry<'static>;

fn rows<Q: Sample + Intersects<S>, S: Sample>(
    report: &Report,
    name: &str,
    one_pair: impl Fn(&Q, &S) -> bool + Copy + 'static,
    peers: fn(&Scene<Q, S>) -> Vec<Entry<'static>>,
    in_lanes: &[BulkPeer<Q, S>],
) {
    for (density, side) in [("sparse", SPARSE), ("dense", DENSE)] {
        let scene = Scene::<Q, S>::new(side);
        report.row(&format!("{name}/{density}"), || {
            let in_lanes = in_lanes.iter().map(|peer| peer(&scene.queries, &scene.shapes));
            against(|on| scene.bulk(on), peers(&scene).into_iter().chain(in_lanes).collect())
        });
        report.extra(&format!("looped/{name}/{density}"), || {
            let ours = scene.each("widehit", (Q::clone, S::clone), one_pair);
            race(SHAPES * QUERIES, SLACK, [ours].into_iter().chain(peers(&scene)).collect())
        });
    }
}

fn any_row<Q: Sample + Intersects<Obb>, W: wreck::ColliderQuery<wreck::NoPcl>>(
    report: &Report,
    name: &str,
    convert: fn(&Q) -> W,
) {
    report.row(name, || {
        let scene = Scene::<Q, Obb>::missing();
        let mut collider = wreck::Collider::<wreck::NoPcl>::new();
        collider.add_vec(scene.shapes.iter().map(wreck_obb).collect());
        let queries: Vec<W> = scene.queries.iter().map(convert).collect();
        let theirs =
            || queries.iter().filter(|&query| black_box(&collider).collides(query)).count();
        against(|on| scene.any(on), vec![entry("wreck Collider", theirs)])
    });
}

fn vector<T: From<[f32; 3]>>(vector: widehit::Vec3) -> T {
    vector.to_array().into()
}

fn bevy_aabb(aabb: &Aabb) -> Aabb3d {
    Aabb3d { min: vector(aabb.min), max: vector(aabb.max) }
}

fn bevy_sphere(sphere: &Sphere) -> BoundingSphere {
    BoundingSphere::new(sphere.center.to_array(), sphere.radius)
}

pub fn parry_aabb(aabb: &Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(vector(aabb.min), vector(aabb.max))
}

fn parry_obb(obb: &Obb) -> (Pose, parry3d::shape::Cuboid) {
    let [x, y, z] = obb.axes.map(vector);
    let pose = Pose::from_parts(vector(obb.center), Rotation::from_rotation_axes(x, y, z));
    (pose, parry3d::shape::Cuboid::new(vector(obb.half_extents)))
}

fn obvhs_aabb(aabb: &Aabb) -> obvhs::aabb::Aabb {
    obvhs::aabb::Aabb::new(vector(aabb.min), vector(aabb.max))
}

pub fn wreck_sphere(sphere: &Sphere) -> wreck::Sphere {
    wreck::Sphere::new(vector(sphere.center), sphere.radius)
}

fn wreck_aabb(aabb: &Aabb) -> wreck::Cuboid {
    wreck::Cuboid::from_aabb(vector(aabb.min), vector(aabb.max))
}

pub fn wreck_obb(obb: &Obb) -> wreck::Cuboid {
    wreck::Cuboid::new(vector(obb.center), obb.axes.map(vector), obb.half_extents.to_array())
}

/// AABBs, against a loop that only reads their columns.
fn streaming<const COUNT: usize>() -> Times {
    let batch = VecBatch::<Aabb>::from_iter(uniform(&mut Rng(3), COUNT, SPARSE));
    let (query, mut words) = (Aabb::new([-9.0; 3], [-8.0; 3]), vec![0; Hits::words_for(COUNT)]);
    let ours = entry("widehit", || usize::from(batch.overlaps(&query, &mut words).unwrap().any()));
    race(COUNT, 0, vec![ours, entry("reading", || usize::from(read(black_box(&batch)) == 0))])
}

fn read<S: Shape>(batch: &VecBatch<S>) -> u32 {
    let [a, b, c, d, e, f]: [&[u32]; 6] =
        std::array::from_fn(|k| &bytemuck::cast_slice(batch.column(k).unwrap())[..batch.len()]);
    (0..batch.len()).fold(0, |seen, i| seen | a[i] | b[i] | c[i] | d[i] | e[i] | f[i])
}

pub fn run(report: &Report) {
    rows::<Sphere, Aabb>(
        report,
        "sphere-aabb",
        Sphere::intersects,
        |scene| {
            vec![
                scene.each("bevy_shape", (bevy_sphere, bevy_aabb), |a, b| a.intersects(b)),
                scene.each("wreck", (wreck_sphere, wreck_aabb), |a, b| a.collides(b)),
                scene.each("parry", (Sphere::clone, parry_aabb), |a, b| {
                    b.distance_to_local_point(vector(a.center), true) <= a.radius
                }),
            ]
        },
        &[
            #[cfg(feature = "native-peers")]
            jolt::scans,
        ],
    );
    rows::<Aabb, Aabb>(
        report,
        "aabb-aabb",
        Aabb::intersects,
        |scene| {
            vec![
                scene.each("bevy_shape", (bevy_aabb, bevy_aabb), |a, b| a.intersects(b)),
                scene.each("parry", (parry_aabb, parry_aabb), |a, b| a.intersects(b)),
                scene.each("obvhs", (obvhs_aabb, obvhs_aabb), |a, b| a.intersect_aabb(b)),
            ]
        },
        &[
            #[cfg(feature = "native-peers")]
            jolt::scans,
        ],
    );
    rows::<Sphere, Obb>(
        report,
        "sphere-obb",
        Sphere::intersects,
        |scene| {
            vec![
                scene.each("wreck", (wreck_sphere, wreck_obb), |a, b| a.collides(b)),
                scene.each("parry", (Sphere::clone, parry_obb), |a, (pose, b)| {
                    b.distance_to_point(pose, vector(a.center), true) <= a.radius
                }),
            ]
        },
        &[],
    );
    rows::<Obb, Obb>(
        report,
        "obb-obb",
        Obb::intersects,
        |scene| {
            vec![
                scene.each("wreck", (wreck_obb, wreck_obb), |a, b| a.collides(b)),
                scene.each("parry", (parry_obb, parry_obb), |a, b| {
                    intersection_test_cuboid_cuboid(&a.0.inv_mul(&b.0), &a.1, &b.1)
                }),
            ]
        },
        &[],
    );
    any_row(report, "sphere-obb/any", wreck_sphere);
    any_row(report, "obb-obb/any", wreck_obb);
    report.extra("stream/4096", streaming::<SHAPES>);
    report.extra("stream/1048576", streaming::<{ 1 << 20 }>);
}
