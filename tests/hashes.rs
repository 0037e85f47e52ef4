//! One pinned hash for each scene, demanded from every back end and processor.

mod support;

use support::Hash;
use support::rng::Rng;
use support::scenes::{DENSE, Sample, awkward, spoiled};
use support::touching::near_touching;
use widehit::traits::Intersects;
use widehit::{Backend, Obb, Shapes, Sphere, VecBatch, VecTree};

#[track_caller]
fn pin(expected: u64, scene: impl Fn(Backend, &mut Hash)) {
    for backend in Backend::available() {
        let mut hash = Hash::default();
        scene(backend, &mut hash);
        assert!(hash.0 == expected, "{backend} gave {:#018x}, not {expected:#018x}", hash.0);
    }
}

/// Emulated runs set this, so that a silent fall back to another back end cannot pass.
#[test]
fn the_expected_back_end_runs() {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    match std::env::var("WIDEHIT_EXPECT_BACKEND") {
        Ok(expected) => assert_eq!(Backend::best().name(), expected),
        Err(_) => assert_eq!(names[0], "scalar"),
    }
}

#[test]
fn overlaps() {
    fn add<A: Sample + Intersects<B>, B: Sample>(backend: Backend, hash: &mut Hash) {
        let mut rng = Rng(20);
        let (a, b): (VecBatch<A>, VecBatch<B>) =
            (0..2_001).map(|_| near_touching::<A, B>(&mut rng)).unzip();
        let mut words = [0; 32];
        a.with_backend(backend).overlaps_pairwise(&b, &mut words).unwrap();
        words.into_iter().for_each(|word| hash.add(word));

        let shapes = VecBatch::<B>::from_iter(spoiled(&mut rng, 1_003, DENSE));
        for query in spoiled::<A>(&mut rng, 24, DENSE) {
            shapes.with_backend(backend).overlaps(&query, &mut words).unwrap();
            words.into_iter().for_each(|word| hash.add(word));
        }
    }
    pin(0x3238ab71cf481fd4, |backend, hash| each_volume_pair!(add(backend, hash)));
}

#[test]
fn pairs_in_order() {
    pin(0x5985130bee733e61, |backend, hash| {
        let mut rng = Rng(21);
        let spheres = VecBatch::<Sphere>::from_iter(spoiled(&mut rng, 700, 25.0));
        let aabbs = VecBatch::from_iter(awkward("uneven", 2_000));
        let obbs = VecBatch::<Obb>::from_iter(spoiled(&mut rng, 700, 25.0));
        let (shapes, mut tree) = (Shapes::new(&spheres, &aabbs, &obbs), VecTree::new());
        tree.rebuild(&shapes.with_backend(backend)).unwrap();
        let pairs = tree.pairs().with_backend(backend);
        for pairs in [pairs.clone(), pairs.touching(&shapes).unwrap()] {
            pairs.for_each(|a, b| hash.add((a as u64) << 32 | b as u64));
        }
        let query = tree.query(&Sphere::new([9.0; 3], 6.0));
        query.with_backend(backend).for_each(|index| hash.add(index as u64));
    });
}
