//! Runs one workload, for `.ci/counts` to count its instructions. With no argument, lists them.
//!
//! Usage: `[WORKLOAD [BACKEND]]`. A tree is built on the best back end either way.

#[path = "../../tests/support/mod.rs"]
mod support;

use std::hint::black_box;

use support::arm;
use support::drift::{Drift, Ours};
use support::level_checks::Walker;
use support::levels::{bake, hall, rays, view};
use support::rng::Rng;
use support::scenes::{DENSE, SPARSE, Sample, central_frustum, pruning, uniform};
use widehit::traits::Intersects;
use widehit::{
    Aabb, Backend, BakedHull, Batch, Bsp, Capsule, Chunk, Compound, Cylinder, Hull, Obb, Ray,
    Sphere, Swing, Triangle, Vec3, VecBatch, VecTree, Walk,
};

/// Callgrind counts only inside this.
#[inline(never)]
fn counted(work: &mut dyn FnMut() -> usize) {
    black_box(black_box(work)());
}

fn backend() -> Backend {
    let name: Option<String> = std::env::args().nth(2);
    name.map_or(Backend::best(), |name| Backend::from_name(&name).expect("no such back end"))
}

fn scan<Q: Sample + Intersects<S>, S: Sample>(count: usize, side: f32) {
    let shapes = VecBatch::<S>::from_iter(uniform(&mut Rng(1), count, side));
    let queries: Vec<Q> = uniform(&mut Rng(2), 16, side);
    let shapes = shapes.with_backend(backend());
    counted(&mut || queries.iter().map(|query| shapes.count(query)).sum());
}

/// Writes out the pairs of 64 queries and 4,096 AABBs.
fn many<Q: Sample + Intersects<Aabb>>(side: f32) {
    let boxes = VecBatch::<Aabb>::from_iter(uniform(&mut Rng(1), 4096, side));
    let queries = VecBatch::<Q>::from_iter(uniform(&mut Rng(2), 64, side));
    let (queries, mut pairs) = (queries.with_backend(backend()), vec![[0; 2]; 64 * 4096]);
    counted(&mut || queries.pairs_with(&boxes).fill(&mut pairs).map_or(0, |pairs| pairs.len()));
}

/// A hundred motions of an arm, each among other obstacles.
fn arms() {
    let mut rng = Rng(1);
    let scene = |_| {
        let (spheres, (boards, poles)) = (arm::motion(&mut rng), arm::obstacles(&mut rng));
        (spheres[..].into(), boards[..].into(), poles[..].into())
    };
    let scenes: Vec<(VecBatch<Sphere>, VecBatch<Obb>, VecBatch<Capsule>)> =
        (0..100).map(scene).collect();
    let backend: Backend = backend();
    counted(&mut || {
        let arms =
            scenes.iter().map(|(arm, boards, poles)| (arm.with_backend(backend), boards, poles));
        arms.filter(|(arm, boards, poles)| arm.any_pair(*boards) || arm.any_pair(*poles)).count()
    });
}

type PairwiseCall<S, R> = fn(&Batch<S>, &Batch<S>, &mut [Option<R>]) -> bool;

fn pairwise<S: Sample, R: Copy>(work: PairwiseCall<S, R>) {
    let [a, b] = [1, 2].map(|seed| VecBatch::<S>::from_iter(uniform(&mut Rng(seed), 4096, 2.0)));
    let mut out: Vec<Option<R>> = vec![None; 4096];
    let [a, b] = [&a, &b].map(|batch| batch.with_backend(backend()));
    counted(&mut || work(&a, &b, &mut out).into());
}

/// Pairs of hulls of 16 vertices, some of which overlap. `test` is also given the way from the first to the second.
fn hulls<R>(test: fn(&Hull, &Hull, Vec3) -> Option<R>) {
    let mut rng = Rng(1);
    let mut rock = || BakedHull::from_points(&[(); 16].map(|()| rng.direction().round())).unwrap();
    let baked: [BakedHull; 16] = [(); 16].map(|()| rock());
    let pair = |_| {
        let between: Vec3 = rng.vector(-1.0, 1.0);
        let [a, b] = [Vec3::ZERO, between].map(|center| {
            baked[rng.below(baked.len())].hull().with_backend(backend()).placed(
                center,
                rng.quat(),
                rng.range(0.2, 1.0),
            )
        });
        (a, b, between)
    };
    let pairs: Vec<(Hull, Hull, Vec3)> = (0..1000).map(pair).collect();
    counted(&mut || {
        pairs.iter().filter_map(|(a, b, between)| black_box(test(a, b, *between))).count()
    });
}

fn tree(work: fn(&mut VecTree, &VecBatch<Aabb>, Backend) -> usize) {
    let (boxes, mut tree) = (VecBatch::from_iter(pruning()), VecTree::new());
    tree.rebuild(&boxes).unwrap();
    let backend: Backend = backend();
    counted(&mut || work(&mut tree, &boxes, backend));
}

fn level(unpack: bool, query: fn(&Bsp, &Ray) -> bool) {
    let (baked, rays) = (bake(&hall()), rays(&mut Rng(1), &hall(), 1000));
    let mut memory: Vec<Chunk> = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let level: Bsp = if unpack { baked.bsp().unpack(&mut memory).unwrap() } else { baked.bsp() };
    let level: Bsp = level.with_backend(backend());
    counted(&mut || rays.iter().filter(|ray| query(&level, ray)).count());
}

/// It starts in the open. A start inside would count the instructions of `contacts`.
fn sweep<M: Walker>(level: &Bsp, ray: &Ray) -> bool {
    let mover: M = M::standing(ray.origin, Vec3::Y, 0.2, 0.4);
    !level.query(&mover).any() && level.sweep(&mover, ray.direction).is_some()
}

const WORKLOADS: [(&str, fn()); 49] = [
    ("sphere-aabb", || scan::<Sphere, Aabb>(4096, SPARSE)),
    ("aabb-aabb", || scan::<Aabb, Aabb>(4096, SPARSE)),
    ("aabb-aabb-small", || scan::<Aabb, Aabb>(21, SPARSE)),
    ("sphere-obb", || scan::<Sphere, Obb>(4096, DENSE)),
    ("obb-obb-sparse", || scan::<Obb, Obb>(4096, SPARSE)),
    ("obb-obb-dense", || scan::<Obb, Obb>(4096, DENSE)),
    ("aabb-aabb-tiny", || scan::<Aabb, Aabb>(3, SPARSE)),
    ("many-aabbs-sparse", || many::<Aabb>(SPARSE)),
    ("many-aabbs-dense", || many::<Aabb>(DENSE)),
    ("many-spheres-sparse", || many::<Sphere>(SPARSE)),
    ("many-spheres-dense", || many::<Sphere>(DENSE)),
    ("many-arm", arms),
    ("cull", || {
        let (boxes, frustum) = (VecBatch::from_iter(pruning()), central_frustum(2000.0));
        let boxes = boxes.with_backend(backend());
        counted(&mut || boxes.cull(&frustum, &mut [0; 157]).unwrap().count());
    }),
    ("separation", || pairwise::<Capsule, _>(|a, b, out| a.separations_pairwise(b, out).is_ok())),
    ("separation-obbs", || pairwise::<Obb, _>(|a, b, out| a.separations_pairwise(b, out).is_ok())),
    ("manifold", || pairwise::<Obb, _>(|a, b, out| a.manifolds_pairwise(b, 0.06, out).is_ok())),
    ("manifold-cylinders", || {
        pairwise::<Cylinder, _>(|a, b, out| a.manifolds_pairwise(b, 0.06, out).is_ok())
    }),
    ("cast", || pairwise::<Obb, _>(|a, b, out| b.sweeps(&a.get(0).unwrap(), Vec3::X, out).is_ok())),
    ("cast-capsules", || {
        pairwise::<Capsule, _>(|a, b, out| b.sweeps(&a.get(0).unwrap(), Vec3::X, out).is_ok())
    }),
    ("hull-separation", || hulls(|a, b, _| a.separation(b))),
    ("hull-manifold", || hulls(|a, b, _| a.manifold(b, 0.06))),
    ("hull-cast", || hulls(|a, b, between| a.sweep_against(between, b))),
    ("hull-swing", || {
        hulls(|a, b, between| {
            a.swing_against(&Swing::new(between, between, between), b, &Swing::REST)
        })
    }),
    ("compound-contacts", || {
        let baked = support::compounds::scattered(&mut Rng(1), 8, 1.5);
        let (mut rng, whole) = (Rng(2), baked.compound().with_backend(backend()));
        let others: Vec<Compound> = (0..200)
            .map(|_| whole.placed(rng.direction().round() * 3.0, rng.quat(), 1.0))
            .collect();
        counted(&mut || others.iter().map(|other| whole.contacts(other, 0.06).count()).sum());
    }),
    ("mesh-separation", || {
        let baked = bake(&hall());
        let mut memory: Vec<Chunk> = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
        let level: Bsp = baked.bsp().unpack(&mut memory).unwrap().with_backend(backend());
        let mut rng = Rng(1);
        let mut near = || {
            level.separation(level.placed(rng.direction().round() * 30.0, rng.quat(), 1.0), 99.0)
        };
        counted(&mut || (0..100).filter_map(|_| near()).count());
    }),
    ("hull-group", || {
        let baked = BakedHull::cone(1.0, 1.0, 15).unwrap();
        let mut rng = Rng(1);
        let place =
            |_| baked.hull().with_backend(backend()).placed(rng.vector(-1.0, 1.0), rng.quat(), 1.0);
        let (row, mut out): (Vec<Hull>, _) = ((0..1001).map(place).collect(), vec![None; 1000]);
        counted(&mut || {
            Hull::manifolds_pairwise(row.iter().zip(&row[1..]), 0.06, &mut out)
                .map_or(0, |out| out.len())
        });
    }),
    ("hull-ray", || {
        hulls(|_, b, between| Ray::new(between * -2.0, between + Vec3::X * 0.1).cast(b))
    }),
    ("tree-build", || tree(|tree, boxes, _| tree.rebuild(boxes).map_or(0, |()| 1))),
    ("tree-refit", || tree(|tree, boxes, _| tree.refit(boxes).map_or(0, |()| 1))),
    ("tree-pairs", || tree(|tree, _, on| tree.pairs().with_backend(on).count())),
    ("tree-query", || {
        tree(|tree, boxes, on| {
            boxes.iter().take(1000).map(|aabb| tree.query(&aabb).with_backend(on).count()).sum()
        });
    }),
    ("tree-ray", || {
        tree(|tree, boxes, on| {
            let cast = |ray: Ray| {
                tree.query(&ray)
                    .with_backend(on)
                    .nearest(|at| Some(ray.cast(&boxes.get(at)?)?.distance))
            };
            boxes
                .iter()
                .take(1000)
                .filter_map(|aabb| cast(Ray::new(aabb.max * 0.9, aabb.min)))
                .count()
        });
    }),
    ("world-frames", || {
        let mut scene = Drift::new(pruning(), 10, 50);
        let mut ours = Ours::new(&scene);
        ours.world.set_backend(backend());
        scene.start(&mut ours);
        counted(&mut || (0..100).map(|_| scene.frame(&mut ours)).sum());
    }),
    ("world-ray", || {
        let scene = Drift::new(pruning(), 10, 0);
        let mut ours = Ours::new(&scene);
        ours.world.set_backend(backend());
        scene.start(&mut ours);
        let cast = |aabb: &Aabb| ours.world.view().cast(&Ray::new(aabb.max * 0.9, aabb.min));
        counted(&mut || scene.arrivals[..1000].iter().filter_map(cast).count());
    }),
    ("ray-in-place", || level(false, |level, ray| black_box(level.cast(ray)).is_some())),
    ("ray-unpacked", || level(true, |level, ray| black_box(level.cast(ray)).is_some())),
    ("ray-any", || level(true, |level, ray| level.line_of_sight(ray.origin, ray.at(3.0)))),
    ("ray-with-a-star", || {
        let star = Triangle::new([1e7; 3], [1e7, 2e7, 1e7], [1e7, 1e7, 2e7]);
        let (baked, rays) =
            (bake(&[hall(), vec![star]].concat()), rays(&mut Rng(1), &hall(), 1000));
        let level: Bsp = baked.bsp().with_backend(backend());
        counted(&mut || rays.iter().filter(|ray| black_box(level.cast(ray)).is_some()).count());
    }),
    ("ray-camera", || {
        let (baked, rays) = (bake(&hall()), view(&Ray::new([-5.0, 2.0, 0.3], Vec3::X), [256, 16]));
        let mut memory: Vec<Chunk> = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
        let (level, mut hits) = (baked.bsp().unpack(&mut memory).unwrap(), vec![None; rays.len()]);
        let level: Bsp = level.with_backend(backend());
        counted(&mut || level.cast_many(&rays, &mut hits).map_or(0, |hits| hits.len()));
    }),
    ("faces", || level(true, |level, ray| level.query(&Sphere::new(ray.origin, 1.0)).count() > 2)),
    ("closest", || {
        level(true, |level, ray| level.closest_point(ray.origin, f32::INFINITY).is_some())
    }),
    ("contacts", || {
        level(true, |level, ray| {
            let (body, mut any) = (Capsule::standing(ray.origin, Vec3::Y, 0.4, 0.8), false);
            level.contacts(&body, 0.02).for_each(|_, _| any = true);
            any
        })
    }),
    ("sweep-sphere", || level(true, sweep::<Sphere>)),
    ("sweep-capsule", || level(true, sweep::<Capsule>)),
    ("sweep-box", || level(true, sweep::<Aabb>)),
    ("terrain-ray-short", || {
        terrain(|level, eye| {
            level.cast(&Ray::new(eye, [0.1, -2.0, 0.1]).with_max_distance(1.0)).is_some()
        })
    }),
    ("terrain-ray-long", || {
        terrain(|level, eye| level.cast(&Ray::new(eye, [0.8, -0.02, 0.6])).is_some())
    }),
    ("walk-flat", || {
        let baked = bake(&hall());
        let (level, walk) =
            (baked.bsp().with_backend(backend()), Walk::new(Vec3::Y).with_step_height(0.4));
        let mut center = Vec3::new(-3.0, 0.9, -10.0);
        let mut step = || -> bool {
            let body = Capsule::standing(center, Vec3::Y, 0.3, 0.9);
            let moved = level.walk(&body, [0.0, -0.003, 0.02], &walk);
            center += moved.offset;
            moved.ground.is_some()
        };
        counted(&mut || (0..1000).filter(|_| step()).count());
    }),
    ("walk", || {
        level(false, |level, ray| {
            let body = Capsule::standing(ray.origin, Vec3::Y, 0.2, 0.4);
            level.walk(&body, ray.direction, &Walk::new(Vec3::Y).with_step_height(0.3)).stuck
        });
    }),
];

/// Queries from 1,000 places that are 1.8 above rolling ground.
fn terrain(query: fn(&Bsp, Vec3) -> bool) {
    let field = support::terrain::Terrain::rolling(256).field();
    let eye = |at: usize| {
        field.sample([at * 37 % 255, at * 101 % 251]).unwrap() + Vec3::new(0.3, 1.8, 0.6)
    };
    let (level, eyes): (Bsp, Vec<Vec3>) =
        (field.bsp().with_backend(backend()), (0..1000).map(eye).collect());
    counted(&mut || eyes.iter().filter(|&&eye| query(&level, eye)).count());
}

fn main() {
    match std::env::args().nth(1) {
        Some(name) => {
            WORKLOADS.iter().find(|workload| workload.0 == name).expect("no such workload").1()
        }
        None => WORKLOADS.iter().for_each(|workload| println!("{}", workload.0)),
    }
}
