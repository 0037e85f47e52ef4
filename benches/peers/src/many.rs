//! Many shapes against many.

use std::hint::black_box;

use widehit::traits::Intersects;
use widehit::{Aabb, Backend, Capsule, Obb, Sphere, VecBatch, VecTree};

use crate::kernels::{wreck_obb, wreck_sphere};
#[cfg(feature = "native-peers")]
use crate::native::jolt::{self, Query};
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::arm;
use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, SPARSE, Sample, uniform};

const QUERIES: usize = 64;
/// The tests in a round, which are too many for a branch predictor to learn.
const TESTS: usize = 1 << 23;

#[cfg(not(feature = "native-peers"))]
use widehit::traits::Shape as Query;

#[derive(Clone, Copy, PartialEq)]
enum Job {
    List,
    Count,
}

fn boxes<Q: Sample + Intersects<Aabb> + Query>(len: usize, side: f32, job: Job) -> Times {
    let mut rng = Rng(1);
    let boxes: Vec<Aabb> = uniform(&mut rng, len, side);
    let sets: Vec<Vec<Q>> =
        (0..TESTS.div_ceil(QUERIES * len)).map(|_| uniform(&mut rng, QUERIES, side)).collect();
    let batch: &VecBatch<Aabb> = &VecBatch::from(&boxes[..]);
    let batches: &Vec<VecBatch<Q>> = &sets.iter().map(|set| VecBatch::from(&set[..])).collect();
    let room: usize = batches.iter().map(|set| set.pairs_with(batch).count()).max().unwrap();

    let ours = |backend: Backend| {
        let mut pairs: Vec<[u32; 2]> = vec![[0; 2]; room];
        entry(format!("widehit {backend}"), move || {
            let search = |set: &VecBatch<Q>| match job {
                Job::List => {
                    set.with_backend(backend).pairs_with(batch).fill(&mut pairs).unwrap().len()
                }
                Job::Count => set.with_backend(backend).pairs_with(batch).count(),
            };
            black_box(batches).iter().map(search).sum()
        })
    };
    let scans = |name: String, backend: Backend| {
        let mut indices: Vec<u32> = vec![0; len];
        entry(name, move || {
            let scan = |query: Q| match job {
                Job::List => {
                    batch.with_backend(backend).indices(&query, &mut indices).unwrap().len()
                }
                Job::Count => batch.with_backend(backend).count(&query),
            };
            black_box(batches).iter().flatten().map(scan).sum()
        })
    };
    let mut backends: Vec<Backend> =
        Backend::available().filter(|it| it.lanes() > 1 || *it == Backend::best()).collect();
    backends.reverse();
    let mut entries: Vec<Entry> = backends.iter().map(|&backend| ours(backend)).collect();
    entries.extend(
        backends.iter().map(|&backend| scans(format!("widehit {backend}, scans"), backend)),
    );
    #[cfg(feature = "native-peers")]
    entries.extend(if job == Job::List {
        jolt::list(&sets, &boxes)
    } else {
        jolt::count(&sets, &boxes)
    });
    #[cfg(not(feature = "native-peers"))]
    entries.push(scans("our scans".into(), Backend::best()));
    // One pair in a million may fall within rounding of touching.
    let tests: usize = sets.len() * QUERIES * len;
    race(tests, tests >> 20, entries)
}

fn arm() -> Times {
    let mut rng = Rng(1);
    let motions: Vec<Vec<Sphere>> = (0..128).map(|_| arm::motion(&mut rng)).collect();
    let scenes: Vec<(Vec<Obb>, Vec<Capsule>)> = (0..32).map(|_| arm::obstacles(&mut rng)).collect();

    let arms: Vec<VecBatch<Sphere>> = motions.iter().map(|it| VecBatch::from(&it[..])).collect();
    let batches: Vec<(VecBatch<Obb>, VecBatch<Capsule>)> =
        scenes.iter().map(|(boards, poles)| (boards[..].into(), poles[..].into())).collect();
    let ours = || {
        blocked(&arms, &batches, |arm, (boards, poles)| arm.any_pair(boards) || arm.any_pair(poles))
    };
    let swapped = || {
        blocked(&arms, &batches, |arm, (boards, poles)| boards.any_pair(arm) || poles.any_pair(arm))
    };
    let looped = || {
        blocked(&arms, &scenes, |arm, (boards, poles)| {
            boards.iter().any(|board| arm.any(board)) || poles.iter().any(|pole| arm.any(pole))
        })
    };

    let wreck_arms: Vec<wreck::Collider<wreck::NoPcl>> =
        motions.iter().map(|it| wreck_arm(it)).collect();
    let wreck_scenes: Vec<wreck::Collider<wreck::NoPcl>> = scenes.iter().map(wreck_scene).collect();
    let theirs = || blocked(&wreck_arms, &wreck_scenes, |arm, scene| arm.collides_other(scene));

    // wreck reads other memory, so it goes before the loop, which is too long to notice a cold cache.
    let entries: Vec<Entry> = vec![
        entry("widehit", ours),
        entry("widehit, swapped", swapped),
        entry("wreck", theirs),
        entry("our loop of any", looped),
    ];
    race(motions.len() * scenes.len(), 1, entries)
}

/// The number of pairings of an arm's motion and a scene in which they touch.
fn blocked<A, S>(arms: &[A], scenes: &[S], touch: impl Fn(&A, &S) -> bool) -> usize {
    black_box(arms).iter().map(|arm| scenes.iter().filter(|scene| touch(arm, scene)).count()).sum()
}

fn wreck_arm(spheres: &[Sphere]) -> wreck::Collider<wreck::NoPcl> {
    let mut arm = wreck::Collider::new();
    arm.add_vec(spheres.iter().map(wreck_sphere).collect());
    arm
}

fn wreck_scene((boards, poles): &(Vec<Obb>, Vec<Capsule>)) -> wreck::Collider<wreck::NoPcl> {
    let capsule = |it: &Capsule| {
        wreck::Capsule::new(it.a.to_array().into(), it.b.to_array().into(), it.radius)
    };
    let mut scene = wreck::Collider::new();
    scene.add_vec(boards.iter().map(wreck_obb).collect());
    scene.add_vec(poles.iter().map(capsule).collect());
    scene
}

/// A tree's ways to the pairs of so many AABBs, as densely set as the sparse 4,096. Times are for the whole search.
fn or_a_tree(few: usize, many: usize) -> Times {
    let (mut rng, side) = (Rng(1), SPARSE * (many as f32 / 4096.0).cbrt());
    let boxes = VecBatch::<Aabb>::from_iter(uniform(&mut rng, many, side));
    let sets: Vec<VecBatch<Aabb>> = (0..TESTS.div_ceil(few * many).min(256))
        .map(|_| uniform(&mut rng, few, side)[..].into())
        .collect();
    let [mut kept, mut of_many, mut of_few] = [(); 3].map(|()| VecTree::new());
    kept.rebuild(&boxes).unwrap();
    let through = |tree: &VecTree, queries: &VecBatch<Aabb>| -> usize {
        queries.iter().map(|it| tree.query(&it).count()).sum()
    };
    let mut beside = VecTree::new();
    let entries: Vec<Entry> = vec![
        entry("widehit", || sets.iter().map(|set| set.pairs_with(&boxes).count()).sum()),
        entry("a kept tree", || sets.iter().map(|set| through(&kept, set)).sum()),
        entry("a new tree of the many", || {
            let search = |set: &VecBatch<Aabb>| {
                of_many.rebuild(&boxes).unwrap();
                beside.rebuild(set).unwrap();
                beside.pairs_with(&of_many).count()
            };
            sets.iter().map(search).sum()
        }),
        entry("a new tree of the few", || {
            let search = |set: &VecBatch<Aabb>| {
                of_few.rebuild(set).unwrap();
                through(&of_few, &boxes)
            };
            sets.iter().map(search).sum()
        }),
    ];
    race(sets.len(), 0, entries)
}

pub fn run(report: &Report) {
    type Scene = fn(Job) -> Times;
    let scenes: [(&str, Scene); 5] = [
        ("aabbs-sparse", |job| boxes::<Aabb>(4096, SPARSE, job)),
        ("aabbs-dense", |job| boxes::<Aabb>(4096, DENSE, job)),
        ("spheres-sparse", |job| boxes::<Sphere>(4096, SPARSE, job)),
        ("spheres-dense", |job| boxes::<Sphere>(4096, DENSE, job)),
        ("million", |job| boxes::<Aabb>(1_000_000, SPARSE, job)),
    ];
    for (name, scene) in scenes {
        report.row(&format!("many/{name}"), || scene(Job::List));
    }
    report.row("many/arm", arm);
    for (name, scene) in scenes {
        report.extra(&format!("counted/{name}"), || scene(Job::Count));
    }
    for many in [256, 4096, 1_000_000] {
        for few in [8, 64, 256, 1000].into_iter().filter(|&few| few <= many) {
            report.extra(&format!("or-a-tree/{few}x{many}"), || or_a_tree(few, many));
        }
    }
}
