//! Pairs of batches that aim at the shortcuts of a search for their pairs.

use widehit::traits::Intersects;
use widehit::{Backend, Vec3, VecBatch};

use super::rng::Rng;
use super::scenes::{DENSE, SPARSE, Sample, empty_forms, fields, scaled, uniform, with_field};
use super::touching::near_touching;

pub const CROWDS: [&str; 8] =
    ["grazes", "lattice", "ordered", "clusters", "patchy", "odd", "odd pairs", "flat"];

/// Values at which a test overflows, underflows, or meets a NaN or an infinity.
fn odd_value(rng: &mut Rng) -> f32 {
    let size = match rng.below(4) {
        0 => rng.pick(&[f32::INFINITY, f32::MAX, f32::NAN, 0.0, f32::MIN_POSITIVE, 1e-45]),
        1 => rng.power(48, 68) * rng.range(1.0, 2.0),
        2 => rng.power(-80, -55) * rng.range(1.0, 2.0),
        _ => rng.power(-126, 126),
    };
    if rng.one_in(3) { -size } else { size }
}

/// The shape with an odd value in some fields, an OBB's axes included; or with one a little off; or empty.
fn odd<S: Sample>(rng: &mut Rng, shape: &S) -> S {
    let (columns, value) = (fields(shape), odd_value(rng));
    let column = rng.below(columns.len());
    match rng.below(6) {
        0 => rng.pick(&empty_forms(shape)),
        1 => with_field(shape, column, columns[column] * (1.0 + rng.power(-22, 0))),
        2 => with_field(&with_field(shape, column, value), (column + 3) % columns.len(), value),
        3 => scaled(shape, value.abs()),
        _ => with_field(shape, column, value),
    }
}

/// Shapes whose faces lie on a lattice, or a step of `f32` off it.
fn lattice<S: Sample>(rng: &mut Rng, len: usize, side: usize) -> Vec<S> {
    let shape = |_| {
        let center = Vec3::from([(); 3].map(|()| rng.below(side) as f32));
        let half = Vec3::from([(); 3].map(|()| rng.pick(&[0.0, 0.5, 1.0, 1.0])));
        let shape = S::placed(center, half, [0.0, 0.0, 0.0, 1.0]);
        let column = rng.below(S::LENGTHS);
        let value = fields(&shape)[column];
        with_field(&shape, column, rng.pick(&[value, value.next_up(), value.next_down()]))
    };
    (0..len).map(shape).collect()
}

/// Pairs from `pair`. Each shape of the longer batch fills a run of 64, whose bounds are then its own.
fn runs_of_pairs<A: Sample, B: Sample>(
    lens: [usize; 2],
    pair: impl FnMut(usize) -> (A, B),
) -> (Vec<A>, Vec<B>) {
    let pairs: Vec<(A, B)> = (0..lens[0].max(lens[1]).div_ceil(64)).map(pair).collect();
    let [first, second] = if lens[0] > lens[1] { [64, 1] } else { [1, 64] };
    (
        (0..lens[0]).map(|index| pairs[index / first % pairs.len()].0).collect(),
        (0..lens[1]).map(|index| pairs[index / second % pairs.len()].1).collect(),
    )
}

fn batch<S: Sample>(rng: &mut Rng, name: &str, len: usize, side: usize) -> Vec<S> {
    let mut shapes: Vec<S> = match name {
        "clusters" => uniform(rng, len, DENSE),
        "odd" | "patchy" => uniform(rng, len, SPARSE),
        _ => lattice(rng, len, side),
    };
    if name == "ordered" {
        shapes.sort_by_key(|shape| [0, 1, 2].map(|axis| fields(shape)[axis] as i32 / 4));
    }
    for (index, shape) in shapes.iter_mut().enumerate() {
        *shape = match name {
            "clusters" => shape.shifted(Vec3::splat(rng.pick(&[0.0, 3e3, -1e6]))),
            // The shortcuts have to stop and start again.
            "patchy" if index / 300 % 2 == 1 || index % 64 > 40 => uniform(rng, 1, DENSE)[0],
            "odd" | "ordered" if rng.one_in(if name == "odd" { 8 } else { 200 }) => odd(rng, shape),
            "flat" => (1..3 * S::POINTS).step_by(3).fold(*shape, |it, y| with_field(&it, y, 0.0)),
            _ => *shape,
        };
    }
    shapes
}

/// Two batches of these `lens`, as one of the [`CROWDS`], at any scale and often far from the origin.
pub fn crowd<A: Sample, B: Sample>(
    rng: &mut Rng,
    name: &str,
    lens: [usize; 2],
) -> (Vec<A>, Vec<B>) {
    let side = rng.pick(&[6, 16, 40]);
    let (first, second): (Vec<A>, Vec<B>) = match name {
        "grazes" => runs_of_pairs(lens, |_| near_touching(rng)),
        "odd pairs" => runs_of_pairs(lens, |_| {
            let (a, b) = near_touching(rng);
            let (odd_a, odd_b) = (odd(rng, &a), odd(rng, &b));
            rng.pick(&[(odd_a, b), (a, odd_b), (odd_a, odd_b)])
        }),
        _ => (batch(rng, name, lens[0], side), batch(rng, name, lens[1], side)),
    };
    let offset = if rng.one_in(4) { rng.vector(-1.0, 1.0) * rng.power(10, 26) } else { Vec3::ZERO };
    let scale =
        [1.0, 1.0, rng.power(-70, 70), rng.power(-126, 126) * rng.power(-20, 0)][rng.below(4)];
    (
        first.iter().map(|shape| scaled(&shape.shifted(offset), scale)).collect(),
        second.iter().map(|shape| scaled(&shape.shifted(offset), scale)).collect(),
    )
}

/// Holds every search for the pairs of two batches to the call for one pair, on every back end.
#[track_caller]
pub fn check_pairs<A: Sample + Intersects<B>, B: Sample>(first: &[A], second: &[B], case: &str) {
    let mut expected: Vec<[u32; 2]> = Vec::new();
    for (i, a) in (0..).zip(first) {
        expected.extend((0..).zip(second).filter(|(_, b)| a.intersects(b)).map(|(j, _)| [i, j]));
    }
    let mut touched: Vec<usize> = expected.iter().map(|pair| pair[0] as usize).collect();
    touched.dedup();

    let (mine, theirs) = (VecBatch::from(first), VecBatch::from(second));
    let mut order: Option<Vec<[u32; 2]>> = None;
    for backend in Backend::available() {
        let mine = mine.with_backend(backend);
        let (pairs, mut visited) = (mine.pairs_with(&theirs), Vec::new());
        pairs.for_each(|i, j| visited.push([i as u32, j as u32]));
        let mut sorted = visited.clone();
        sorted.sort_unstable();
        if sorted != expected {
            let mut all = expected.iter().chain(&sorted);
            let is_lone = |pair: &&[u32; 2]| expected.contains(pair) != sorted.contains(pair);
            let shapes = all.find(is_lone).map(|&[i, j]| (first[i as usize], second[j as usize]));
            panic!(
                "{case} on {backend}: {} for {} pairs: {shapes:?}",
                sorted.len(),
                expected.len()
            );
        }
        assert!(*order.get_or_insert(visited.clone()) == visited, "{case} on {backend}: the order");

        let mut buffer = vec![[9; 2]; visited.len() + 9];
        assert!(pairs.fill(&mut buffer).unwrap() == visited, "{case} on {backend}: `fill`");
        assert_eq!(buffer[visited.len()..], [[9; 2]; 9], "{case} on {backend}");
        assert_eq!(pairs.count(), visited.len(), "{case} on {backend}");
        assert_eq!(mine.any_pair(&theirs), !visited.is_empty(), "{case} on {backend}");
        let mut words = vec![u64::MAX; first.len() / 64 + 2];
        let marked: Vec<usize> = mine.overlaps_any(&theirs, &mut words).unwrap().ones().collect();
        assert_eq!(marked, touched, "{case} on {backend}");
    }
}
