//! Single queries into a tree of boxes.

use parry3d::partitioning::Bvh;
use widehit::{Aabb, Ray, VecTree};

use crate::kernels::parry_aabb;
use crate::levels::QUERIES;
#[cfg(feature = "native-peers")]
use crate::native::box3d;
use crate::pairs::STRATEGIES;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::scenes::{Sample, pruning};

/// Ours, and then parry's with each of its builders.
fn entries<'a>(
    boxes: &[Aabb],
    ours: impl Fn(&VecTree) -> usize + 'a,
    theirs: impl Fn(&Bvh) -> usize + Copy + 'a,
) -> impl Iterator<Item = Entry<'a>> {
    let (mut tree, leaves) = (VecTree::new(), boxes.iter().map(parry_aabb).collect::<Vec<_>>());
    tree.rebuild(boxes).unwrap();
    let theirs = STRATEGIES.map(|strategy| {
        let bvh = Bvh::from_leaves(strategy, &leaves);
        entry(format!("parry {strategy:?}"), move || theirs(&bvh))
    });
    [entry("widehit", move || ours(&tree))].into_iter().chain(theirs)
}

fn query(boxes: &[Aabb]) -> Times {
    let mut rng = Rng(4);
    let like = |_| Aabb::placed(rng.vector(-2048.0, 2048.0), rng.vector(0.0, 127.0), [0.0; 4]);
    let queries: Vec<Aabb> = (0..QUERIES).map(like).collect();
    let theirs: Vec<_> = queries.iter().map(parry_aabb).collect();
    let entries = entries(
        boxes,
        |tree| queries.iter().map(|query| tree.query(query).count()).sum(),
        |bvh| theirs.iter().map(|query| bvh.intersect_aabb(query).count()).sum(),
    );
    #[cfg(feature = "native-peers")]
    let entries = entries.chain([box3d::tree_query(boxes, &queries)]);
    race(QUERIES, 0, entries.collect())
}

/// Everyone tests a leaf with the same call.
fn ray(boxes: &[Aabb]) -> Times {
    let mut rng = Rng(5);
    let across = |_| Ray::new(rng.vector(-2048.0, 2048.0), rng.direction().round() * 8192.0);
    let rays: Vec<Ray> = (0..QUERIES).map(across).map(|ray| ray.with_max_distance(1.0)).collect();
    let test = |ray: &Ray, index: usize| Some(ray.cast(&boxes[index])?.distance);
    let entries = entries(
        boxes,
        |tree| rays.iter().filter_map(|ray| tree.query(ray).nearest(|at| test(ray, at))).count(),
        |bvh| {
            let cast = |ray: &Ray| -> Option<(u32, f32)> {
                let [origin, direction] =
                    [ray.origin, ray.direction].map(|at| at.to_array().into());
                let theirs = parry3d::query::Ray::new(origin, direction);
                bvh.cast_ray(&theirs, 1.0, |at, _| test(ray, at as usize))
            };
            rays.iter().filter_map(cast).count()
        },
    );
    #[cfg(feature = "native-peers")]
    let entries = entries.chain([box3d::tree_rays(boxes, &rays)]);
    race(QUERIES, QUERIES / 10_000, entries.collect())
}

pub fn run(report: &Report) {
    report.row("tree/query", || query(&pruning()));
    report.row("tree/ray", || ray(&pruning()));
}
