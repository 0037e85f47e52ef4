//! The broad phase against brute force.

use std::ops::ControlFlow;

use widehit::traits::Intersects;
use widehit::{
    Aabb, ArrayBatch, ArrayTree, Backend, Chunk, Error, Frustum, Layers, Obb, Pairs, Ray, ShapeId,
    Shapes, Sphere, Tree, Vec3, VecBatch, VecTree,
};

use crate::support::oracle::{Exact, judge_overlap};
use crate::support::rng::Rng;
use crate::support::scenes::{
    AWKWARD, Sample, awkward, camera, jiggled, pruning, pruning_like, spoiled, uniform,
};
use crate::support::{brute, data};

fn tree_of(boxes: &[Aabb]) -> VecTree {
    let mut tree = VecTree::new();
    tree.rebuild(boxes).unwrap();
    tree
}

fn listed(pairs: Pairs) -> Vec<[usize; 2]> {
    let mut list = Vec::new();
    pairs.for_each(|a, b| list.push([a, b]));
    list
}

/// The pairs, sorted, after checking that every back end and every split gives the same list.
#[track_caller]
fn agreed(pairs: Pairs) -> Vec<[usize; 2]> {
    let mut list = listed(pairs.clone());
    for (backend, parts) in Backend::available().zip([2, 7, 1000]) {
        assert_eq!(
            pairs.clone().with_backend(backend).split(parts).flat_map(listed).collect::<Vec<_>>(),
            list
        );
    }
    list.sort_unstable();
    list
}

const COUNTS: [usize; 14] = [0, 1, 2, 7, 8, 9, 63, 64, 65, 100, 511, 512, 513, 1500];

#[test]
fn pairs_match_brute_force_after_builds_and_refits() {
    let (mut rng, mut tree) = (Rng(30), VecTree::new());
    for count in COUNTS.into_iter().chain(COUNTS.into_iter().rev()) {
        let boxes = spoiled::<Aabb>(&mut rng, count, 12.0);
        tree.rebuild(&VecBatch::from(&boxes[..])).unwrap();
        assert_eq!(agreed(tree.pairs()), brute::pairs(&boxes));
        let boxes = spoiled::<Aabb>(&mut rng, count, 12.0);
        tree.refit(&VecBatch::from(&boxes[..])).unwrap();
        assert_eq!(agreed(tree.pairs()), brute::pairs(&boxes));
    }
}

#[test]
fn awkward_scenes_match_brute_force() {
    for name in AWKWARD {
        let boxes = awkward(name, 2_000);
        assert_eq!(agreed(tree_of(&boxes).pairs()), brute::pairs(&boxes), "{name}");
    }
    let everything = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    for aabb in [everything, Vec3::ZERO.aabb(), Aabb::new([0.0; 3], [1.0; 3]), Aabb::EMPTY] {
        let mut boxes = vec![aabb; 300];
        boxes[17] = everything;
        assert_eq!(agreed(tree_of(&boxes).pairs()), brute::pairs(&boxes));
    }
}

/// A search must look into every two blocks that meet, so their number stands for its time.
#[test]
fn stacks_of_wide_plates_make_blocks_that_keep_apart() {
    let mut rng = Rng(37);
    let mut stack = |count: usize, axis: usize, spread: f32, shift: f32| -> Vec<Aabb> {
        let mut plate = |index: usize| {
            let mut center = (rng.vector(-spread, spread) + Vec3::splat(shift)).to_array();
            let mut size = [4_000.0; 3];
            (center[axis], size[axis]) = (index as f32 / count as f32, 0.2 / count as f32);
            Aabb::from_center_size(center, size)
        };
        // Multiplying by a prime shuffles them.
        (0..count).map(|index| plate(index * 7_919 % count)).collect()
    };
    let everything = Aabb::new([f32::MIN; 3], [f32::MAX; 3]);
    for count in [2_000, 20_000] {
        for plates in [
            stack(count, 1, 1e3, 0.0),
            stack(count, 0, 1e3, 0.0),
            stack(count, 2, 2e4, 0.0),
            [stack(count / 2, 1, 1e3, 0.0), stack(count / 2, 2, 1e3, 1e4)].concat(),
        ] {
            let (tree, mut sorted) = (tree_of(&plates), Vec::new());
            tree.query(&everything).for_each(|index| sorted.push(plates[index]));
            let around = |block: &[Aabb]| block.iter().fold(Aabb::EMPTY, |all, one| all.merge(one));
            let blocks: Vec<_> = sorted.chunks(8).map(around).collect();
            let meeting = tree_of(&blocks).pairs().count();
            assert!(!tree.pairs().any() && meeting < 20 * blocks.len(), "{count}: {meeting}");
        }
    }
}

#[test]
fn slices_arrays_and_vecs_make_the_tree_that_a_batch_does() {
    let obbs: [Obb; 300] = spoiled(&mut Rng(38), 300, 12.0).try_into().unwrap();
    let (mut tree, slice) = (VecTree::new(), &obbs[..]);
    tree.rebuild(&VecBatch::from(slice)).unwrap();
    let expected = listed(tree.pairs());
    tree.rebuild(&obbs).unwrap();
    assert_eq!(listed(tree.pairs()), expected);
    tree.refit(&Vec::from(obbs)).unwrap();
    assert_eq!(listed(tree.pairs()), expected);
    assert_eq!(tree.refit(&&slice[1..]), Err(Error::LengthMismatch { expected: 300, found: 299 }));
}

#[test]
fn the_pruning_scene_has_its_published_count() {
    assert_eq!(agreed(tree_of(&pruning()).pairs()).len(), 11_811);
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn box_files_have_their_published_counts() {
    for (name, count) in [("boxes/box3d_bounds01.txt", 650), ("boxes/box3d_bounds02.txt", 14_969)] {
        assert_eq!(agreed(tree_of(&data::boxes(name)).pairs()).len(), count);
    }
}

fn random_layers(rng: &mut Rng, count: usize) -> Vec<Layers> {
    let kinds = [
        Layers::ALL,
        Layers::NONE,
        Layers::new(1, !1),
        Layers::new(2, 1),
        Layers::new(1 << 31, 1 << 31 | 1),
    ];
    (0..count).map(|_| rng.pick(&kinds)).collect()
}

fn allowed(a: Layers, b: Layers) -> bool {
    a.membership & b.filter != 0 && b.membership & a.filter != 0
}

#[test]
fn layers_prune_and_survive_a_refit() {
    let mut rng = Rng(31);
    for count in COUNTS {
        let (boxes, layers) =
            (spoiled::<Aabb>(&mut rng, count, 9.0), random_layers(&mut rng, count));
        let (batch, mut tree) = (VecBatch::from(&boxes[..]), VecTree::new());
        let expected = |layers: &[Layers]| {
            brute::pairs(&boxes)
                .into_iter()
                .filter(|&[a, b]| allowed(layers[a], layers[b]))
                .collect::<Vec<_>>()
        };
        tree.rebuild_layered(&batch, &layers).unwrap();
        tree.refit(&batch).unwrap();
        assert_eq!(agreed(tree.pairs()), expected(&layers));

        let (query, own) = (Aabb::new([2.0; 3], [6.0; 3]), Layers::new(1, 3));
        let hits =
            (0..count).filter(|&i| brute::meet(&query, &boxes[i]) && allowed(own, layers[i]));
        assert_eq!(tree.query(&query).with_layers(own).count(), hits.count());

        let layers = random_layers(&mut rng, count);
        tree.set_layers(&layers).unwrap();
        assert_eq!(agreed(tree.pairs()), expected(&layers));
        tree.rebuild(&batch).unwrap();
        assert_eq!(agreed(tree.pairs()), brute::pairs(&boxes));
        assert!(!tree.query(&query).with_layers(Layers::NONE).any());
    }
}

#[test]
fn pairs_between_trees_of_any_two_sizes() {
    let mut rng = Rng(32);
    for mine in [0, 1, 9, 70, 1500] {
        for theirs in [0, 3, 64, 700] {
            let (a, b) =
                (spoiled::<Aabb>(&mut rng, mine, 9.0), spoiled::<Aabb>(&mut rng, theirs, 9.0));
            let (mut first, second) = (tree_of(&a), tree_of(&b));
            let mut expected = brute::pairs_between(&a, &b);
            assert_eq!(agreed(first.pairs_with(&second)), expected);
            let layers = random_layers(&mut rng, mine);
            first.set_layers(&layers).unwrap();
            expected.retain(|pair| allowed(layers[pair[0]], Layers::ALL));
            assert_eq!(agreed(first.pairs_with(&second)), expected);
        }
    }
}

#[test]
fn exact_pairs_of_mixed_shapes() {
    let mut rng = Rng(33);
    for counts in [[0, 0, 0], [1, 0, 2], [0, 9, 0], [3, 40, 50], [70, 70, 70]] {
        let spheres = VecBatch::<Sphere>::from_iter(uniform(&mut rng, counts[0], 6.0));
        let aabbs = VecBatch::<Aabb>::from_iter(uniform(&mut rng, counts[1], 6.0));
        let obbs = VecBatch::<Obb>::from_iter(uniform(&mut rng, counts[2], 6.0));
        let shapes = Shapes::new(&spheres, &aabbs, &obbs);
        let body = |index| match shapes.id(index).unwrap() {
            ShapeId::Sphere(i) => spheres.get(i).unwrap().body(),
            ShapeId::Aabb(i) => aabbs.get(i).unwrap().body(),
            ShapeId::Obb(i) => obbs.get(i).unwrap().body(),
            other => panic!("{other:?}"),
        };
        let touch = |&[a, b]: &[usize; 2]| {
            let (a, b) = (body(a), body(b));
            (a.middle() - b.middle()).length() < 3.5 && a.gap(&b) <= 0.0
        };
        let all = (0..shapes.len()).flat_map(|a| (a + 1..shapes.len()).map(move |b| [a, b]));
        let expected: Vec<_> = all.filter(touch).collect();
        let mut tree = VecTree::new();
        tree.rebuild(&shapes).unwrap();
        assert_eq!(agreed(tree.pairs().touching(&shapes).unwrap()), expected);
        assert_eq!(shapes.id(shapes.len()), None);

        // The OBBs against everything: each meets itself, and each of its partners.
        let (movers, mut mover_tree) = (Shapes::from(&obbs), VecTree::new());
        mover_tree.rebuild(&movers).unwrap();
        let is_obb = |index: &&usize| **index >= counts[0] + counts[1];
        let pairs = mover_tree.pairs_with(&tree).touching_between(&movers, &shapes).unwrap();
        assert_eq!(
            agreed(pairs).len(),
            counts[2] + expected.iter().flatten().filter(is_obb).count()
        );
    }
}

#[test]
fn queries_match_a_scan() {
    fn check<Q: Sample + Intersects<Aabb>>() {
        let mut rng = Rng(34);
        for count in COUNTS {
            let boxes = spoiled::<Aabb>(&mut rng, count, 8.0);
            let (tree, batch) = (tree_of(&boxes), VecBatch::from(&boxes[..]));
            for query in uniform::<Q>(&mut rng, 8, 8.0) {
                let mut expected = vec![0; count];
                let expected = batch.indices(&query, &mut expected).unwrap();
                for backend in Backend::available() {
                    let mut found = vec![0; expected.len()];
                    tree.query(&query)
                        .with_backend(backend)
                        .fill(&mut found)
                        .unwrap()
                        .sort_unstable();
                    assert_eq!(found, expected, "{query:?}");
                }
            }
        }
    }
    check::<Vec3>();
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
}

#[test]
fn a_search_stops_when_told() {
    let tree = tree_of(&pruning_like(3_000));
    let (all, mut seen) = (listed(tree.pairs()), 0);
    let stopped = tree.pairs().try_for_each(|a, b| {
        seen += 1;
        if seen == 200 { ControlFlow::Break([a, b]) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((stopped, seen), (ControlFlow::Break(all[199]), 200));
    assert!(tree.pairs().any() && !VecTree::new().pairs().any());
}

#[test]
fn looseness_tells_when_to_rebuild() {
    for boxes in [pruning_like(4_000), awkward("uneven", 4_000), awkward("hollow", 4_000)] {
        let mut tree = tree_of(&boxes);
        assert_eq!(tree.looseness(), 1.0);
        tree.refit(&VecBatch::from_iter(jiggled(&mut Rng(1), &boxes, 5.0))).unwrap();
        assert!(!tree.should_rebuild(), "{tree:?}");
        tree.refit(&VecBatch::from_iter(jiggled(&mut Rng(1), &boxes, 400.0))).unwrap();
        assert!(tree.should_rebuild(), "{tree:?}");
    }
}

#[test]
fn bounds_of_a_batch_hold_margin_and_motion() {
    let mut rng = Rng(35);
    for count in 0..20 {
        let shapes = VecBatch::<Obb>::from_iter(spoiled(&mut rng, count, 8.0));
        let velocities = VecBatch::<Vec3>::from_iter(uniform(&mut rng, count, -3.0));
        for backend in Backend::available() {
            let (shapes, mut out) = (shapes.with_backend(backend), ArrayBatch::<Aabb, 19>::new());
            shapes.aabbs_into(0.0, &mut out).unwrap();
            assert!(out.iter().eq(shapes.iter().map(|shape| shape.aabb())));
            shapes.swept_aabbs_into(&velocities, -0.5, 0.25, &mut out).unwrap();
            for ((shape, velocity), swept) in shapes.iter().zip(&velocities).zip(&out) {
                let tight = shape.aabb();
                assert_eq!(swept.is_empty(), shape.is_empty());
                if tight.size().length() < 10.0
                    && tight.center().length() < 20.0
                    && !shape.is_empty()
                {
                    let grown = [tight.min - swept.min, swept.max - tight.max + velocity * 0.5];
                    assert!(grown.iter().all(|&side| (side - Vec3::splat(0.25)).length() < 1e-5));
                    judge_overlap(&shape, &swept, true);
                }
            }
        }
    }
}

#[test]
fn neither_the_alignment_of_its_memory_nor_a_spare_chunk_changes_a_tree() {
    let (boxes, needed) = (pruning_like(500), Tree::chunks_for(500));
    let listed = |pairs: Pairs| pairs.fill(&mut [[0; 2]; 2_000]).unwrap().to_vec();
    let (expected, mut memory) = (listed(tree_of(&boxes).pairs()), vec![Chunk::ZERO; needed + 2]);
    assert!(expected.len() > 100);
    for (start, spare) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut tree = Tree::build(&boxes[..], &mut memory[start..][..needed + spare]).unwrap();
        tree.refit(&boxes[..]).unwrap();
        assert_eq!(listed(tree.pairs()), expected);
    }
    // Copies land at either alignment.
    let copies = vec![tree_of(&boxes); 8];
    assert!(copies.iter().all(|copy| listed(copy.pairs()) == expected));
}

#[test]
fn memory_is_bounded_and_errors_give_the_numbers() {
    for count in (0..5_000).chain([1 << 20, Tree::MAX_LEN - 1]) {
        assert!(Tree::chunks_for(count) <= Tree::chunks_for(count + 1));
        assert!(Tree::chunks_for(count) as u64 * 32 <= 62 * count as u64 + 2048, "{count}");
    }
    let batch = VecBatch::from_iter([Aabb::new([0.0; 3], [1.0; 3]); 20]);
    let needed = Tree::chunks_for(20);
    let error = Tree::build(&batch, &mut vec![Chunk::ZERO; needed - 1]).unwrap_err();
    assert_eq!(error, Error::BufferTooSmall { needed, found: needed - 1 });

    let mut tree = ArrayTree::<{ Tree::chunks_for(20) }>::new();
    tree.rebuild(&batch).unwrap();
    let mismatch = Error::LengthMismatch { expected: 20, found: 3 };
    let few = batch.slice(..3).unwrap();
    assert_eq!(tree.refit(&few), Err(mismatch));
    assert_eq!(tree.rebuild_layered(&batch, &[Layers::ALL; 3]), Err(mismatch));
    assert_eq!(tree.pairs().touching(&Shapes::from(&few)).unwrap_err(), mismatch);
    assert_eq!(
        tree.pairs().fill(&mut [[0; 2]; 9]),
        Err(Error::BufferTooSmall { needed: 190, found: 9 })
    );
    assert_eq!(
        tree.query(&Vec3::ZERO).fill(&mut []),
        Err(Error::BufferTooSmall { needed: 20, found: 0 })
    );
    let small = Error::BufferTooSmall { needed: 20, found: 4 };
    assert_eq!(batch.aabbs_into(0.0, &mut ArrayBatch::<Aabb, 4>::new()), Err(small));

    // Pages of zeros that are never touched cost nothing.
    let column = vec![0.0; Tree::MAX_LEN + 1];
    let points = widehit::Batch::<Vec3>::from_columns([&column; 3].map(Vec::as_slice)).unwrap();
    assert_eq!(
        tree.rebuild(&points),
        Err(Error::TooMany { count: column.len(), max: Tree::MAX_LEN })
    );
    assert_eq!(tree.pairs().count(), 190);
}

#[test]
fn rays_and_frusta_match_a_scan() {
    let mut rng = Rng(36);
    for count in COUNTS {
        let mut balls = uniform::<Sphere>(&mut rng, count, 12.0);
        balls.extend_from_within(..count / 3);
        let (balls, mut boxes, mut tree) =
            (VecBatch::from_iter(balls), VecBatch::<Aabb>::new(), VecTree::new());
        balls.aabbs_into(0.0, &mut boxes).unwrap();
        tree.rebuild(&balls).unwrap();
        for backend in Backend::available() {
            let ray = Ray::new(rng.vector(0.0, 6.0), rng.vector(-0.2, 1.0));
            let query = tree.query(&ray).with_backend(backend);
            let nearest = query.nearest(|index| Some(ray.cast(&balls.get(index)?)?.distance));
            assert_eq!(nearest, balls.cast(&ray).map(|(index, hit)| (index, hit.distance)));

            let entry = |(index, aabb)| Some((index, ray.cast::<Aabb>(&aabb)?.distance));
            let mut expected: Vec<_> = boxes.iter().enumerate().filter_map(entry).collect();
            expected.sort_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(query.near_to_far().collect::<Vec<_>>(), expected);

            let (rows, depth) = camera(&mut rng, Vec3::splat(6.0), 8.0);
            let (frustum, mut kept) = (Frustum::from_row_major(rows, depth), Vec::new());
            tree.cull(&frustum).with_backend(backend).for_each(|index| kept.push(index));
            kept.sort_unstable();
            assert!(boxes.cull(&frustum, &mut [0; 32]).unwrap().ones().eq(kept));
        }
    }
}

/// More blocks hold the start than can be opened at once, and more lanes pass than fit in one run.
#[test]
fn crowded_queries_keep_their_order_and_their_nearest() {
    let mut rng = Rng(37);
    for (count, side) in [(300, 1.0), (5_000, 1.0), (5_000, 6.0), (40_000, 12.0)] {
        let (boxes, layers) =
            (uniform::<Aabb>(&mut rng, count, side), random_layers(&mut rng, count));
        let (mut tree, mut order) = (VecTree::new(), Vec::new());
        tree.rebuild_layered(&boxes, &layers).unwrap();
        tree.query(&Aabb::new([-99.0; 3], [99.0; 3])).for_each(|index| order.push(index));
        assert_eq!(order.len(), count);
        for backend in Backend::available() {
            let (query, own) =
                (Aabb::from_center_size(rng.vector(0.0, side), [2.0; 3]), rng.pick(&layers));
            let mut found = Vec::new();
            tree.query(&query).with_backend(backend).for_each(|index| found.push(index));
            assert!(order.iter().filter(|&&index| query.intersects(&boxes[index])).eq(&found));

            let ray = Ray::new(query.center(), rng.pick(&[Vec3::X, Vec3::new(0.3, -1.0, 0.6)]));
            let to_core = |index: usize| {
                let core = Aabb::from_center_size(boxes[index].center(), boxes[index].size() / 4.0);
                Some(ray.cast(&core)?.distance)
            };
            for layer in [None, Some(own)] {
                let query = tree.query(&ray).with_backend(backend);
                let nearest = layer.map_or(query, |own| query.with_layers(own)).nearest(to_core);
                let kept =
                    (0..count).filter(|&index| layer.is_none_or(|own| allowed(own, layers[index])));
                let hits = kept.filter_map(|index| Some((index, to_core(index)?)));
                assert_eq!(nearest, hits.min_by(|a, b| a.1.total_cmp(&b.1)));
            }
        }
    }
}
