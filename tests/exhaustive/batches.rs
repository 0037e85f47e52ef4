//! Batches give what the one-pair call gives, in every lane and on every back end.

use widehit::traits::Intersects;
use widehit::{
    Aabb, ArrayBatch, Backend, Batch, Capsule, Cylinder, Error, Hits, Obb, Ray, Sphere, Triangle,
    Vec3, VecBatch,
};

use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, Sample, fields, spoiled, uniform};
use crate::support::touching::near_touching;

fn lengths() -> impl Iterator<Item = usize> {
    (0..=18).chain(61..=73).chain([127, 128, 129, 200])
}

fn ones(len: usize, hit: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..len).filter(|&index| hit(index)).collect()
}

#[track_caller]
fn assert_hits(hits: Hits, expected: &[usize], len: usize) {
    assert_eq!(hits.ones().collect::<Vec<_>>(), expected);
    assert_eq!(
        (hits.count(), hits.any(), hits.tested()),
        (expected.len(), !expected.is_empty(), len)
    );
    assert_eq!(ones(len + 70, |index| hits.contains(index)), expected);
    assert_eq!(hits.words().len(), len.div_ceil(64));
}

#[test]
fn every_query_matches_the_one_pair_call() {
    fn check<A: Sample + Intersects<B>, B: Sample>() {
        let mut rng = Rng(10);
        for len in lengths() {
            let (mut a, mut b) =
                (spoiled::<A>(&mut rng, len, 3.0), spoiled::<B>(&mut rng, len, 3.0));
            for index in (0..len).step_by(3) {
                (a[index], b[index]) = near_touching(&mut rng);
            }
            let (batch_a, batch_b) = (VecBatch::from(&a[..]), VecBatch::from(&b[..]));
            for backend in Backend::available() {
                let (view_a, view_b) =
                    (batch_a.with_backend(backend), batch_b.with_backend(backend));
                a.iter().take(12).for_each(|query| one_against_many(query, &b, view_b));
                many_against_many(&mut rng, (&a, view_a), (&b, view_b));
            }
        }
    }

    fn one_against_many<A: Sample + Intersects<B>, B: Sample>(
        query: &A,
        shapes: &[B],
        batch: Batch<B>,
    ) {
        let expected = ones(shapes.len(), |index| query.intersects(&shapes[index]));
        assert_hits(batch.overlaps(query, &mut [!0; 5]).unwrap(), &expected, shapes.len());
        let mut indices = vec![0; expected.len()];
        let listed = batch.indices(query, &mut indices).unwrap();
        assert!(listed.iter().map(|&index| index as usize).eq(expected.iter().copied()));
        assert_eq!(batch.first(query), expected.first().copied());
        assert_eq!((batch.any(query), batch.count(query)), (!expected.is_empty(), expected.len()));
    }

    fn many_against_many<A: Sample + Intersects<B>, B: Sample>(
        rng: &mut Rng,
        (a, batch_a): (&[A], Batch<A>),
        (b, batch_b): (&[B], Batch<B>),
    ) {
        let len = a.len();
        let expected = ones(len, |index| a[index].intersects(&b[index]));
        assert_hits(batch_a.overlaps_pairwise(&batch_b, &mut [!0; 5]).unwrap(), &expected, len);

        let few = batch_b.slice(..rng.below(len.min(10) + 1)).unwrap();
        let expected = ones(len, |index| few.iter().any(|other| a[index].intersects(&other)));
        assert_hits(batch_a.overlaps_any(&few, &mut [!0; 5]).unwrap(), &expected, len);
        assert_eq!(batch_a.any_pair(&few), !expected.is_empty());

        for other in [batch_b, few].iter().filter(|other| !other.is_empty()) {
            let mut pairs: Vec<_> =
                (0..len).map(|_| [rng.below(len) as u32, rng.below(other.len()) as u32]).collect();
            let mut expected = pairs.clone();
            expected.retain(|&[i, j]| a[i as usize].intersects(&b[j as usize]));
            assert_eq!(batch_a.filter_pairs(other, &mut pairs).unwrap(), expected);
        }
    }

    each_volume_pair!(check());
    check::<widehit::Capsule, widehit::Capsule>();
    check::<Ray, Triangle>();
    check::<Obb, Triangle>();
    check::<Triangle, Capsule>();
    check::<Cylinder, Cylinder>();
    check::<Sphere, Cylinder>();
    check::<Cylinder, Obb>();
}

#[test]
fn a_batch_of_one_is_the_shapes_own_method() {
    let mut rng = Rng(11);
    for _ in 0..2_000 {
        let (a, b) = near_touching::<Obb, Obb>(&mut rng);
        assert_eq!(VecBatch::from_iter([b]).any(&a), a.intersects(&b));
        let (a, b) = near_touching::<Aabb, Obb>(&mut rng);
        assert_eq!([VecBatch::from_iter([b]).any(&a); 2], [a.intersects(&b), b.intersects(&a)]);
    }
}

#[test]
fn a_lone_hit_is_found_in_every_position_of_unaligned_columns() {
    for len in lengths() {
        for position in 0..len {
            let mut x = vec![9.0; len + 1];
            x[position + 1] = 0.0;
            let (zero, one) = (vec![0.0; len], vec![1.0; len + 3]);
            let batch = Batch::<Sphere>::from_columns([&x[1..], &zero, &zero, &one[3..]]).unwrap();
            for backend in Backend::available() {
                let mut words = [0; 4];
                let hits = batch.with_backend(backend).overlaps(&Vec3::X, &mut words).unwrap();
                assert!(hits.ones().eq([position]));
            }
        }
    }
}

#[test]
fn storage_behaves_like_a_vec() {
    let mut rng = Rng(12);
    let (mut model, mut heap, mut inline) =
        (Vec::new(), VecBatch::new(), ArrayBatch::<Obb, 300>::new());
    for shape in uniform::<Obb>(&mut rng, 600, DENSE) {
        let index = rng.below(model.len().max(1));
        match rng.below(if model.is_empty() { 1 } else { 8 }) {
            5 => {
                let removed = Ok(model.swap_remove(index));
                assert_eq!([heap.swap_remove(index), inline.swap_remove(index)], [removed; 2]);
            }
            6 => {
                model[index] = shape;
                assert_eq!([heap.set(index, shape), inline.set(index, shape)], [Ok(()); 2]);
            }
            7 => assert_eq!([heap.pop(), inline.pop()], [model.pop(); 2]),
            _ => {
                model.push(shape);
                heap.push(shape);
                inline.push(shape).unwrap();
            }
        }
        assert!(heap.iter().eq(model.iter().copied()) && heap == inline);
        assert_eq!((heap.get(model.len()), heap.iter().len()), (None, model.len()));
    }
    assert_eq!(inline.iter().next_back(), model.last().copied());
    heap.column_mut(4).unwrap()[2] = 7.0;
    assert_eq!((fields(&heap.get(2).unwrap())[4], heap.column(4).unwrap()[2]), (7.0, 7.0));
    assert!(heap.column(15).is_none() && heap.column_mut(15).is_none() && heap != inline);
    let capacity = heap.capacity();
    heap.clear();
    assert!(heap.is_empty() && heap.capacity() == capacity);
}

#[test]
fn owned_columns_are_aligned_and_staggered() {
    fn check(batch: Batch<Obb>) {
        let mut offsets: Vec<_> =
            (0..15).map(|k| batch.column(k).unwrap().as_ptr().addr() % 4096).collect();
        assert!(offsets.iter().all(|offset| offset % 32 == 0));
        offsets.sort_unstable();
        offsets.dedup();
        assert_eq!(offsets.len(), 15);
    }
    for capacity in [1, 1008, 1016, 1024, 4096] {
        check(VecBatch::with_capacity(capacity).view());
    }
    check(ArrayBatch::<Obb, 1024>::new().view());
}

#[test]
fn ranges_cover_the_batch() {
    let batch: VecBatch<Aabb> = uniform(&mut Rng(13), 300, DENSE).into_iter().collect();
    let ball = Sphere::new([2.0; 3], 1.0);
    let (mut whole, mut parts) = ([0; 5], [0; 5]);
    batch.overlaps(&ball, &mut whole).unwrap();
    for (chunk, words) in batch.chunks(128).zip(parts.chunks_mut(2)) {
        chunk.overlaps(&ball, words).unwrap();
    }
    assert_eq!(whole, parts);
    assert!(batch.slice(7..=20).unwrap().iter().eq(batch.iter().skip(7).take(14)));
    assert_eq!(batch.with_backend(Backend::SCALAR).slice(3..).unwrap().backend(), Backend::SCALAR);
}

#[test]
fn errors_give_the_numbers() {
    let ball = Sphere::new([0.0; 3], 1.0);
    let mut batch = ArrayBatch::<Sphere, 70>::new();
    batch.extend([ball; 69]).unwrap();
    assert_eq!(batch.extend([ball; 2]), Err(Error::Full { capacity: 70 }));
    assert_eq!(batch.len(), 69);
    batch.push(ball).unwrap();
    assert_eq!(batch.push(ball), Err(Error::Full { capacity: 70 }));

    let past = |index, len| Error::IndexOutOfRange { index, len };
    assert_eq!(batch.set(70, ball), Err(past(70, 70)));
    assert_eq!(batch.swap_remove(71), Err(past(71, 70)));
    assert_eq!(batch.slice(..72), Err(past(72, 70)));
    assert_eq!(batch.slice(73..), Err(past(73, 70)));
    let (start, end) = (5, 4);
    assert_eq!(batch.slice(start..end), Err(Error::BackwardRange { start, end }));

    let short = |needed, found| Error::BufferTooSmall { needed, found };
    assert_eq!(batch.overlaps(&ball, &mut [0]), Err(short(2, 1)));
    assert_eq!(batch.overlaps_any(&batch, &mut []), Err(short(2, 0)));
    assert_eq!(batch.indices(&ball, &mut [0; 9]), Err(short(70, 9)));

    let few = batch.slice(..3).unwrap();
    let mismatch = Error::LengthMismatch { expected: 70, found: 3 };
    assert_eq!(batch.overlaps_pairwise(&few, &mut [0; 2]), Err(mismatch));
    assert_eq!(batch.filter_pairs(&few, &mut [[69, 2], [1, 3]]), Err(past(3, 3)));
    assert_eq!(few.filter_pairs(&batch, &mut [[4, 2]]), Err(past(4, 3)));

    let error = Batch::<Vec3>::from_columns([&[0.0; 2], &[0.0; 2], &[0.0; 5]]).unwrap_err();
    assert_eq!(error.to_string(), "column 2 has 5 values, but column 0 has 2");
}

#[test]
fn back_ends_can_be_seen_and_named() {
    let all: Vec<_> = Backend::available().collect();
    assert_eq!((all[0], all[all.len() - 1]), (Backend::SCALAR, Backend::best()));
    assert!(all.iter().all(|&backend| Backend::from_name(backend.name()) == Some(backend)));
    assert_eq!(Backend::from_name("mmx"), None);
}
