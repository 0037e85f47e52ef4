//! Batches give the contacts that one pair does, in every lane and at every length.

use widehit::traits::Collides;
use widehit::{Aabb, Backend, Capsule, Cylinder, Error, Obb, Sphere, Triangle, Vec3, VecBatch};

use crate::support::contact_checks::{assert_same, hard_pair, pairwise};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, empty_forms, spoiled, uniform};

fn agree<A: Sample + Collides<B>, B: Sample>() {
    let mut rng = Rng(135);
    for len in (0..rounds(1)).flat_map(|_| (0..18).chain([33, 70])) {
        // Some lanes take a careful path, and some hold nonsense. Neither may disturb the others.
        let mut pair = || {
            let (a, b) = match rng.below(2) {
                0 => hard_pair::<A, B>(&mut rng),
                _ => (spoiled(&mut rng, 1, 2.0)[0], spoiled(&mut rng, 1, 2.0)[0]),
            };
            (a, b, rng.vector(-2.0, 2.0))
        };
        pairwise(&Vec::from_iter((0..len).map(|_| pair())), 0.1);
    }

    let (a, b) = (uniform::<A>(&mut rng, 1, 0.1)[0], uniform::<B>(&mut rng, 1, 0.1)[0]);
    let (first, second) = (empty_forms(&a).into_iter(), empty_forms(&b).into_iter());
    for (a, b) in first.map(|a| (a, b)).chain(second.map(|b| (a, b))) {
        let answers = (a.separation(&b), a.manifold(&b, 9.0), a.sweep_against(Vec3::X, &b));
        assert_eq!(answers, (None, None, None), "{a:?} {b:?}");
    }
}

#[test]
fn every_pair_of_types_gives_the_one_pair_answers() {
    macro_rules! each_with_the_later_ones {
        () => {};
        ($first:ty $(, $later:ty)*) => {
            $(agree::<$first, $later>();)*
            each_with_the_later_ones!($($later),*);
        };
    }
    each_with_the_later_ones!(Cylinder, Sphere, Capsule, Aabb, Obb, Triangle);
    agree::<Cylinder, Cylinder>();
    agree::<Sphere, Sphere>();
    agree::<Capsule, Capsule>();
    agree::<Aabb, Aabb>();
    agree::<Obb, Obb>();
}

fn one_and_indexed<A: Sample + Collides<B>, B: Sample>() {
    let mut rng = Rng(136);
    for len in [1, 2, 5, 8, 9, 31, 32, 33, 70] {
        let (a, b) = (spoiled::<A>(&mut rng, 9, 2.0), spoiled::<B>(&mut rng, len, 2.0));
        let listed = Vec::from_iter((0..len).map(|_| [rng.below(9) as u32, rng.below(len) as u32]));
        let against_one = Vec::from_iter((0..len as u32).map(|row| [0, row]));
        let motion = rng.vector(-2.0, 2.0);
        let expected = |pairs: &[[u32; 2]]| -> (Vec<_>, Vec<_>, Vec<_>) {
            let shapes = pairs.iter().map(|pair| (a[pair[0] as usize], b[pair[1] as usize]));
            shapes
                .map(|(a, b)| (a.separation(&b), a.manifold(&b, 0.1), a.sweep_against(motion, &b)))
                .collect()
        };
        let motions = VecBatch::from_iter(vec![motion; len]);
        let (gaps, patches, hits) = (&mut [None; 71], &mut [None; 71], &mut [None; 71]);
        for backend in Backend::available() {
            let (mine, theirs) = (VecBatch::from_iter(a.clone()), VecBatch::from_iter(b.clone()));
            let (mine, theirs) = (mine.with_backend(backend), theirs.with_backend(backend));
            let (case, right) = (&(backend, len), expected(&against_one));
            assert_same(theirs.separations(&a[0], gaps).unwrap(), &right.0, case);
            assert_same(theirs.manifolds(&a[0], 0.1, patches).unwrap(), &right.1, case);
            assert_same(theirs.sweeps(&a[0], motion, hits).unwrap(), &right.2, case);
            let right = expected(&listed);
            assert_same(mine.separations_indexed(&theirs, &listed, gaps).unwrap(), &right.0, case);
            assert_same(
                mine.manifolds_indexed(&theirs, &listed, 0.1, patches).unwrap(),
                &right.1,
                case,
            );
            assert_same(
                mine.sweeps_indexed(&motions, &theirs, &listed, hits).unwrap(),
                &right.2,
                case,
            );
        }
        assert_eq!((gaps[len], patches[len], hits[len]), (None, None, None));
    }
}

#[test]
fn one_against_many_and_listed_pairs() {
    one_and_indexed::<Obb, Obb>();
    one_and_indexed::<Capsule, Aabb>();
    one_and_indexed::<Triangle, Sphere>();
    one_and_indexed::<Vec3, Capsule>();
    one_and_indexed::<Obb, Vec3>();
    one_and_indexed::<Vec3, Vec3>();
    one_and_indexed::<Obb, Cylinder>();
}

#[test]
fn a_lane_that_overflows_does_not_follow_its_neighbours() {
    let (far, rod) = (
        Vec3::new(7.4101514e28, 27.749702, 27.749702),
        Aabb::new([0.0, 9.125, 13.875], [27.75, 9.125, 13.875]),
    );
    let (needle, tile) =
        (Triangle::new(far, -far, far), Triangle::new(Vec3::ZERO, Vec3::X, Vec3::Y));
    let rod = Obb::from_quat(rod.center(), rod.half_extents(), [0.0, 0.0, 7.4101514e28, 1.0]);
    pairwise(&[(needle, rod, Vec3::X), (tile, rod, Vec3::X)], 99.0);
}

#[test]
fn a_point_is_a_sphere_without_a_radius() {
    let mut rng = Rng(137);
    for obb in uniform::<Obb>(&mut rng, 99, 1.0) {
        let point = rng.vector(-1.0, 2.0);
        assert_eq!(point.separation(&obb), Sphere::new(point, 0.0).separation(&obb));
        assert_eq!(obb.manifold(&point, 0.3), obb.manifold(&Sphere::new(point, 0.0), 0.3));
    }
}

#[test]
fn mistakes_are_errors_with_their_numbers() {
    let balls = VecBatch::<Sphere>::from_iter(uniform(&mut Rng(1), 5, 1.0));
    let (four, motions) = (balls.slice(1..).unwrap(), VecBatch::from_iter([Vec3::X; 3]));
    let (gaps, hits) = (&mut [None; 4], &mut [None; 9]);
    let short = Error::BufferTooSmall { needed: 5, found: 4 };
    assert_eq!(balls.separations(&Vec3::X, gaps), Err(short));
    assert_eq!(balls.separations_pairwise(&balls, gaps), Err(short));
    assert_eq!(balls.separations_indexed(&balls, &[[0, 0]; 5], gaps), Err(short));
    let unequal = |expected, found| Error::LengthMismatch { expected, found };
    assert_eq!(four.separations_pairwise(&balls, gaps), Err(unequal(4, 5)));
    assert_eq!(balls.sweeps_pairwise(&motions, &balls, hits), Err(unequal(5, 3)));
    assert_eq!(balls.sweeps_indexed(&motions, &four, &[[0, 0]], hits), Err(unequal(1, 3)));
    let outside = |index, len| Err(Error::IndexOutOfRange { index, len });
    assert_eq!(balls.separations_indexed(&four, &[[4, 3], [0, 4]], gaps), outside(4, 4));
    assert_eq!(balls.separations_indexed(&four, &[[4, 3], [7, 0]], gaps), outside(7, 5));
    assert_eq!((*gaps, *hits), ([None; 4], [None; 9]));
}
