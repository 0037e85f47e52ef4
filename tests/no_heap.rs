//! Queries, and trees in the caller's memory, allocate nothing.

mod support;

use allocation_counter::measure;
use support::rng::Rng;
use support::scenes::uniform;
use widehit::{Aabb, Chunk, Layers, Obb, Shapes, Sphere, Tree, VecBatch, VecTree};

#[test]
fn building_refitting_and_searching() {
    let mut rng = Rng(1);
    let spheres = VecBatch::<Sphere>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let aabbs = VecBatch::<Aabb>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let obbs = VecBatch::<Obb>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let (shapes, layers) = (Shapes::new(&spheres, &aabbs, &obbs), vec![Layers::ALL; 3_000]);
    let (mut memory, mut owner) = (vec![Chunk::ZERO; Tree::chunks_for(3_000)], VecTree::new());
    assert_eq!(measure(|| owner.rebuild(&shapes).unwrap()).count_total, 1);

    let used = measure(|| {
        let mut tree = Tree::build(&shapes, &mut memory).unwrap();
        tree.refit(&shapes).unwrap();
        owner.rebuild(&aabbs).unwrap();
        owner.rebuild_layered(&shapes, &layers).unwrap();
        assert!(tree.pairs().touching(&shapes).unwrap().count() > 0);
        assert!(tree.pairs_with(&owner).split(4).all(|part| part.count() > 0));
        assert!(tree.query(&Sphere::new([9.0; 3], 3.0)).count() > 0);
        assert!(obbs.any_pair(&spheres));
    });
    assert_eq!(used.count_total, 0);
}
