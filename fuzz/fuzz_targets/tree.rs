//! The broad phase against brute force.

#![no_main]

use widehit::{
    Aabb, Backend, Chunk, Layers, Obb, Pairs, Ray, ShapeId, Shapes, Sphere, Tree, VecBatch, VecTree,
};
use widehit_fuzz::support::brute;
use widehit_fuzz::support::scenes::central_frustum;
use widehit_fuzz::{Input, in_range};

fn sorted(pairs: Pairs, parts: usize) -> Vec<[usize; 2]> {
    let list = |backend: Backend, parts: usize| -> Vec<[usize; 2]> {
        let mut list = Vec::new();
        let parts = pairs.clone().with_backend(backend).split(parts);
        parts.for_each(|part| part.for_each(|a, b| list.push([a, b])));
        list
    };
    let mut whole = list(Backend::SCALAR, 1);
    assert!(Backend::available().skip(1).all(|backend| list(backend, parts) == whole));
    whole.sort_unstable();
    whole
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let (parts, copies) = (usize::from(input.byte() % 5), usize::from(input.byte() % 6));
    let (ball, obb): (Sphere, Obb) = (input.shape(), input.shape());
    let mut boxes: Vec<Aabb> = input.shapes::<Aabb>(50).repeat(1 + copies);
    let batch = VecBatch::from(&boxes[..]);
    let layer = |index: usize| u32::from(bytes[index % bytes.len()]);
    let layers: Vec<Layers> =
        (0..boxes.len()).map(|i| Layers::new(layer(i), !layer(i + 1))).collect();

    let mut tree = VecTree::new();
    tree.rebuild_layered(&batch, &layers).unwrap();
    let mut expected = brute::pairs(&boxes);
    expected.retain(|&[a, b]| layers[a].interacts_with(layers[b]));
    assert_eq!(sorted(tree.pairs(), parts), expected);

    let mut memory: Vec<Chunk> = vec![Chunk::ZERO; Tree::chunks_for(boxes.len())];
    let mut lent = Tree::build(&batch, &mut memory).unwrap();
    lent.set_layers(&layers).unwrap();
    assert_eq!(lent.pairs().fill(&mut vec![[0; 2]; expected.len()]).unwrap().len(), expected.len());
    assert_eq!(lent.pairs().any(), !expected.is_empty());
    let (own, mut indices) = (Layers::new(parts as u32, !(copies as u32)), [0; 300]);
    let found = lent.query(&ball.aabb()).with_layers(own).fill(&mut indices).unwrap();
    found.sort_unstable();
    let meets = |&i: &usize| own.interacts_with(layers[i]) && brute::meet(&ball.aabb(), &boxes[i]);
    assert!(found.iter().map(|&index| index as usize).eq((0..boxes.len()).filter(meets)));

    tree.rebuild(&batch).unwrap();
    assert!(!tree.should_rebuild());
    boxes.reverse();
    let batch = VecBatch::from(&boxes[..]);
    tree.refit(&batch).unwrap();
    assert!(tree.looseness() >= 1.0);
    assert_eq!(sorted(tree.pairs(), parts), brute::pairs(&boxes));
    assert_eq!(tree.query(&ball).count(), batch.count(&ball));

    let ray = Ray::new(ball.center, obb.center);
    if in_range(&ray) && boxes.iter().all(in_range) {
        let first = batch.cast(&ray).map(|(index, hit)| (index, hit.distance));
        assert_eq!(tree.query(&ray).near_to_far().next(), first);
        assert_eq!(
            tree.query(&ray).nearest(|index| Some(ray.cast(&boxes[index])?.distance)),
            first
        );
        let frustum = central_frustum(8.0);
        let mut words = [0; 5];
        assert!(tree.cull(&frustum).count() <= batch.cull(&frustum, &mut words).unwrap().count());
        let plane = frustum.planes()[0];
        assert_eq!(
            batch.sides(&plane, &mut [None; 300]).unwrap(),
            boxes.iter().map(|aabb| plane.side(aabb)).collect::<Vec<_>>()
        );
        assert_eq!(batch.aabb(), batch.merged());
    }

    let (spheres, obbs, none) =
        (VecBatch::from_iter([ball]), VecBatch::from_iter([obb]), VecBatch::new());
    let (movers, fixed, mut other) =
        (Shapes::new(&spheres, &none, &obbs), Shapes::from(&batch), VecTree::new());
    assert_eq!([1, 2].map(|index| movers.id(index)), [Some(ShapeId::Obb(0)), None]);
    other.rebuild(&movers).unwrap();
    let candidates = brute::pairs_between(&[ball.aabb(), obb.aabb()], &boxes);
    assert_eq!(sorted(other.pairs_with(&tree), parts), candidates);
    let touch = |&[a, b]: &[usize; 2]| [ball.intersects(&boxes[b]), obb.intersects(&boxes[b])][a];
    let exact = sorted(other.pairs_with(&tree).touching_between(&movers, &fixed).unwrap(), parts);
    assert_eq!(exact, candidates.into_iter().filter(touch).collect::<Vec<_>>());

    let mut grown: VecBatch<Aabb> = VecBatch::new();
    obbs.swept_aabbs_into(&VecBatch::from_iter([ball.center]), 0.5, ball.radius, &mut grown)
        .unwrap();
    if in_range(&obb) && in_range(&ball) && !obb.is_empty() {
        assert!(brute::meet(&grown.get(0).unwrap(), &(obb.center + ball.center * 0.5).aabb()));
    }
});
