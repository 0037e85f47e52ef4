//! The pairs of two batches are those of the call for one pair, whichever shortcuts run.

use std::ops::ControlFlow::{Break, Continue};

use widehit::traits::Intersects;
use widehit::{Aabb, Backend, Batch, Cylinder, Error, Obb, Ray, Sphere, Triangle, Vec3, VecBatch};

use crate::support::crowds::{CROWDS, check_pairs, crowd};
use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, SPARSE, Sample, uniform};
use crate::support::{arm, name, rounds};

/// It prints how many tests it has made.
#[test]
fn ties_and_extremes_give_the_answers_of_one_pair() {
    fn check<A: Sample + Intersects<B>, B: Sample>(tests: &mut usize) {
        let mut rng = Rng(300);
        for round in 0..rounds(2 * CROWDS.len()) {
            let kind = CROWDS[round % CROWDS.len()];
            let lens = [rng.pick(&[9, 24, 63, 64, 65, 130]), rng.pick(&[500, 1_024, 1_100, 1_537])];
            let lens = if rng.one_in(2) { lens } else { [lens[1], lens[0]] };
            let (first, second) = crowd::<A, B>(&mut rng, kind, lens);
            let case = format!("{} and {}, {kind}, round {round}", name::<A>(), name::<B>());
            check_pairs(&first, &second, &case);
            *tests += lens[0] * lens[1];
        }
    }
    let tests = &mut 0;
    each_volume_pair!(check(tests));
    each_capsule_pair!(check(tests));
    check::<Cylinder, Cylinder>(tests);
    check::<Sphere, Cylinder>(tests);
    check::<Cylinder, Obb>(tests);
    check::<Aabb, Vec3>(tests);
    check::<Vec3, Sphere>(tests);
    println!("{tests} tests");
}

#[test]
fn any_lengths_give_the_answers_of_one_pair() {
    fn check<A: Sample + Intersects<B>, B: Sample>(side: f32) {
        let mut rng = Rng(301);
        for short in [0, 1, 2, 3, 5, 8, 33, 64, 70] {
            for long in [0, 1, 3, 4, 7, 9, 63, 64, 65, 127, 129, 511, 512, 513, 520, 1_030] {
                for [mine, theirs] in [[short, long], [long, short]] {
                    let (first, second) =
                        (uniform::<A>(&mut rng, mine, side), uniform(&mut rng, theirs, side));
                    check_pairs::<A, B>(&first, &second, &format!("{mine} against {theirs}"));
                }
            }
        }
    }
    check::<Aabb, Aabb>(DENSE);
    check::<Aabb, Aabb>(SPARSE);
    check::<Sphere, Obb>(SPARSE / 2.0);
}

#[test]
fn shapes_without_envelopes_have_pairs_too() {
    let mut rng = Rng(302);
    for [rays, triangles] in [[20, 700], [700, 20]] {
        let rays: Vec<Ray> = uniform(&mut rng, rays, DENSE);
        check_pairs::<_, Triangle>(&rays, &uniform(&mut rng, triangles, DENSE), "rays");
    }
}

#[test]
fn an_arm_touches_what_its_spheres_do() {
    let mut rng = Rng(303);
    for round in 0..rounds(40) {
        let (spheres, (boards, poles)) = (arm::motion(&mut rng), arm::obstacles(&mut rng));
        check_pairs(&spheres, &boards, &format!("boards, round {round}"));
        check_pairs(&poles, &spheres, &format!("poles, round {round}"));
    }
}

/// A search for any pair earns its shortcuts as it goes, so the pair has to come late.
#[test]
fn a_lone_pair_is_found_anywhere_among_many() {
    let mut rng = Rng(304);
    let at = |x: usize, y: f32| Aabb::from_center_size([x as f32 * 2.0, y, 0.0], [1.0; 3]);
    for is_ordered in [false, true] {
        let places: Vec<usize> =
            (0..9_000).map(|x| if is_ordered { x } else { rng.below(9_000) }).collect();
        let boxes: VecBatch<Aabb> = places.iter().map(|&x| at(x, 0.0)).collect();
        for _ in 0..6 {
            let mut probes: VecBatch<Aabb> =
                (0..150).map(|_| at(rng.below(9_000), 1.0001)).collect();
            for backend in Backend::available() {
                assert!(!probes.with_backend(backend).any_pair(&boxes));
            }
            let (probe, target) = (60 + rng.below(90), rng.below(9_000));
            probes.set(probe, at(places[target], 1.0)).unwrap();
            for backend in Backend::available() {
                let probes = probes.with_backend(backend);
                assert!(probes.any_pair(&boxes) && boxes.with_backend(backend).any_pair(&probes));
                assert!(probes.overlaps_any(&boxes, &mut [0; 3]).unwrap().ones().eq([probe]));
            }
        }
    }
}

/// A batch's memory goes on past its end, and lanes may read there.
#[test]
fn shapes_past_the_end_of_a_batch_touch_nothing() {
    let (ball, away) = (Sphere::new([0.0; 3], 1.0), Sphere::new([9.0; 3], 1.0));
    let crowd = VecBatch::from(&[ball; 600][..]);
    for len in 0..20 {
        let mut balls: VecBatch<Sphere> =
            (0..40).map(|at| if at < len { away } else { ball }).collect();
        let columns = [0, 1, 2, 3].map(|column| balls.column(column).unwrap()[..len].to_vec());
        let borrowed =
            Batch::<Sphere>::from_columns(columns.each_ref().map(Vec::as_slice)).unwrap();
        let check = |few: Batch<Sphere>| {
            for few in Backend::available().map(|backend| few.with_backend(backend)) {
                assert_eq!(
                    [few.count(&ball), few.count(&away), few.pairs_with(&crowd).count()],
                    [0, len, 0]
                );
            }
        };
        check(borrowed);
        check(balls.slice(..len).unwrap());
        balls.truncate(len);
        check(balls.view());
    }
}

#[test]
fn a_visit_stops_where_it_breaks() {
    let mut rng = Rng(305);
    let [a, b] = [100, 2_000].map(|len| VecBatch::<Aabb>::from_iter(uniform(&mut rng, len, DENSE)));
    let mut buffer = vec![[0; 2]; 200_000];
    let all = a.pairs_with(&b).fill(&mut buffer).unwrap();
    for last in [0, 1, 777, all.len() - 1] {
        let mut seen = 0;
        let stop = a.pairs_with(&b).try_for_each(|i, j| {
            seen += 1;
            if seen > last { Break([i as u32, j as u32]) } else { Continue(()) }
        });
        assert_eq!((stop, seen), (Break(all[last]), last + 1));
    }
}

#[test]
fn a_short_buffer_learns_how_much_is_needed() {
    let heap = VecBatch::from(&vec![Aabb::new([0.0; 3], [1.0; 3]); 100_000][..]);
    let (few, some) = (heap.slice(..70).unwrap(), heap.slice(..600).unwrap());
    for backend in Backend::available() {
        for found in [0, 5, 41_999] {
            let refusal =
                few.with_backend(backend).pairs_with(&some).fill(&mut vec![[0; 2]; found]).err();
            assert_eq!(refusal, Some(Error::BufferTooSmall { needed: 42_000, found }));
        }
        // To count all ten billion would take seconds.
        let refusal = heap.with_backend(backend).pairs_with(&heap).fill(&mut [[0; 2]; 10]).err();
        assert_eq!(
            refusal,
            Some(Error::BufferTooSmall { needed: 20 + 1_600_000 + 65_536 + 1, found: 10 })
        );
    }
}
