//! The back ends against each other, and against the oracle.

#![no_main]

use widehit::traits::Intersects;
use widehit::{Backend, VecBatch};
use widehit_fuzz::support::oracle::judge_overlap;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::{Input, each_volume_pair, in_range};

fn check<Q: Sample + Intersects<S>, S: Sample>(skip: &mut u8, input: &mut Input) {
    *skip = skip.wrapping_sub(1);
    if *skip != u8::MAX {
        return;
    }
    let (query, shapes): (Q, Vec<S>) = (input.shape(), input.shapes(12));
    let answers: Vec<bool> =
        shapes.iter().map(|&shape| VecBatch::from_iter([shape]).any(&query)).collect();
    for (shape, &answer) in shapes.iter().zip(&answers) {
        if query.is_hollow() || shape.is_hollow() {
            assert!(!answer, "{query:?} {shape:?}");
        } else if in_range(&query) && in_range(shape) {
            judge_overlap(&query, shape, answer);
        }
    }

    let len: usize = shapes.len() * 7;
    let batch: VecBatch<S> = shapes.iter().cycle().take(len).copied().collect();
    let queries: VecBatch<Q> = (0..len).map(|_| query).collect();
    let expected: Vec<usize> = (0..len).filter(|index| answers[index % shapes.len()]).collect();
    for backend in Backend::available() {
        let (batch, queries) = (batch.with_backend(backend), queries.with_backend(backend));
        let words = &mut [0; 2];
        assert!(batch.overlaps(&query, words).unwrap().ones().eq(expected.clone()));
        assert!(queries.overlaps_pairwise(&batch, words).unwrap().ones().eq(expected.clone()));
        assert_eq!(batch.indices(&query, &mut [0; 84]).unwrap().len(), batch.count(&query));
        assert_eq!(batch.first(&query), expected.first().copied());
        assert_eq!(queries.overlaps_any(&batch, words).unwrap().any(), !expected.is_empty());
        assert_eq!(queries.any_pair(&batch), !expected.is_empty());
        let mut pairs: Vec<[u32; 2]> = (0..len as u32).map(|index| [index / 2, index]).collect();
        let kept = queries.filter_pairs(&batch, &mut pairs).unwrap();
        assert!(kept.iter().map(|pair| pair[1] as usize).eq(expected.clone()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let mut skip: u8 = input.byte() % 9;
    each_volume_pair!(check(&mut skip, &mut input));
});
