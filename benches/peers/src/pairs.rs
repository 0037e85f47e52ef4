//! All overlapping pairs among many boxes.

use std::hint::black_box;

use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use widehit::{Aabb, Backend, Layers, VecBatch, VecTree};

use crate::kernels::parry_aabb;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::data;
use crate::support::rng::Rng;
use crate::support::scenes::{AWKWARD, awkward, jiggled, pruning, pruning_like};

pub const STRATEGIES: [BvhBuildStrategy; 2] = [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc];

/// Both sides hand every pair to a callback.
fn our_pairs(tree: &VecTree, backend: Backend) -> usize {
    let mut count: usize = 0;
    tree.pairs().with_backend(backend).for_each(|a, b| count += usize::from(a != b));
    count
}

fn their_pairs(bvh: &Bvh, workspace: &mut BvhWorkspace) -> usize {
    let mut count: usize = 0;
    bvh.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| count += usize::from(a != b));
    count
}

fn our_cold(name: &str, boxes: &[Aabb], backend: Backend) -> Entry<'static> {
    let (batch, mut tree) = (VecBatch::from(boxes), VecTree::new());
    entry(name, move || {
        tree.rebuild(black_box(&batch)).unwrap();
        our_pairs(&tree, backend)
    })
}

fn cold(boxes: &[Aabb]) -> Times {
    let theirs: Vec<_> = boxes.iter().map(parry_aabb).collect();
    let mut entries: Vec<Entry> =
        Backend::available().map(|on| our_cold(&format!("widehit {on}"), boxes, on)).collect();
    entries.reverse();
    for strategy in STRATEGIES {
        // A tree that is rebuilt keeps its memory, as ours does. It already holds the boxes, too.
        let (mut bvh, mut workspace) =
            (Bvh::from_leaves(strategy, &theirs), BvhWorkspace::default());
        entries.push(entry(format!("parry {strategy:?}"), move || {
            bvh.rebuild(&mut workspace, strategy);
            their_pairs(&bvh, &mut workspace)
        }));
    }
    race(1, 0, entries)
}

/// Trees built for `boxes`, which then go back and forth between two nearby positions.
fn warm(boxes: &[Aabb]) -> Times {
    let frames: [Vec<Aabb>; 2] = [1, 2].map(|seed| jiggled(&mut Rng(seed), boxes, 4.0));
    let ours = frames.each_ref().map(|frame| VecBatch::from(&frame[..]));
    let theirs = frames.each_ref().map(|frame| frame.iter().map(parry_aabb).collect::<Vec<_>>());

    let (mut tree, mut turns) = (VecTree::new(), ours.iter().cycle());
    tree.rebuild(&VecBatch::from(boxes)).unwrap();
    let mut entries = vec![entry("widehit", move || {
        tree.refit(turns.next().unwrap()).unwrap();
        our_pairs(&tree, Backend::best())
    })];
    for strategy in STRATEGIES {
        let mut bvh = Bvh::from_iter(strategy, boxes.iter().map(parry_aabb).enumerate());
        let (mut workspace, mut turns) = (BvhWorkspace::default(), theirs.iter().cycle());
        entries.push(entry(format!("parry {strategy:?}"), move || {
            for (aabb, index) in turns.next().unwrap().iter().zip(0..) {
                bvh.insert_or_update_partially(*aabb, index, 0.0);
            }
            bvh.refit(&mut workspace);
            their_pairs(&bvh, &mut workspace)
        }));
    }
    race(1, 0, entries)
}

/// The search alone, when nine shapes in ten ignore each other, against the search with no layers.
fn layered(boxes: &[Aabb]) -> Times {
    let kind =
        |index: usize| if index.is_multiple_of(10) { Layers::ALL } else { Layers::new(1, !1) };
    let (batch, layers) = (VecBatch::from(boxes), (0..boxes.len()).map(kind).collect::<Vec<_>>());
    let (mut pruned, mut plain) = (VecTree::new(), VecTree::new());
    pruned.rebuild_layered(&batch, &layers).unwrap();
    plain.rebuild(&batch).unwrap();
    let afterwards = || {
        let mut count: usize = 0;
        plain.pairs().for_each(|a, b| count += usize::from(layers[a].interacts_with(layers[b])));
        count
    };
    race(
        1,
        0,
        vec![
            entry("widehit", || pruned.pairs().count()),
            entry("filtering afterwards", afterwards),
        ],
    )
}

/// Building, refitting and searching, each alone.
fn phases(boxes: &[Aabb]) -> Times {
    let batch = VecBatch::from(boxes);
    let mut trees = [(); 3].map(|()| VecTree::new());
    trees.iter_mut().for_each(|tree| tree.rebuild(&batch).unwrap());
    let [built, refitted, searched] = &mut trees;
    let entries = vec![
        entry("widehit", || built.rebuild(&batch).map_or(1, |()| 0)),
        entry("widehit refit", || refitted.refit(&batch).map_or(1, |()| 0)),
        entry("search", || our_pairs(searched, Backend::best())),
    ];
    race(1, usize::MAX, entries)
}

pub fn run(report: &Report) {
    report.row("pairs/cold", || cold(&pruning()));
    report.row("pairs/warm", || warm(&pruning()));
    report.row("pairs/million", || warm(&pruning_like(1_000_000)));
    report.row_with_data("pairs/real", || cold(&data::boxes("boxes/box3d_bounds02.txt")));
    report.row("pairs/uneven", || cold(&awkward("uneven", 10_000)));

    report.extra("tree/layers", || layered(&pruning_like(100_000)));
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        report.extra(&format!("tree/build/{count}"), || phases(&pruning_like(count)));
    }
    for (name, count) in AWKWARD.iter().flat_map(|name| [(name, 10_000), (name, 300_000)]) {
        report.extra(&format!("tree/awkward/{name}/{count}"), || {
            let scenes = [("widehit", awkward(name, count)), ("uniform", pruning_like(count))];
            race(
                1,
                usize::MAX,
                scenes.map(|(name, boxes)| our_cold(name, &boxes, Backend::best())).into(),
            )
        });
    }
}
