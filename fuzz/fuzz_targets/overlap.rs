//! The back ends against each other, and against the oracle; and storage against a `Vec`.

#![no_main]

use widehit::traits::Intersects;
use widehit::{ArrayBatch, Backend, Batch, Vec3, VecBatch};
use widehit_fuzz::support::crowds::check_pairs;
use widehit_fuzz::support::oracle::judge_overlap;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::{Input, each_capsule_pair, each_cylinder_pair, each_volume_pair, in_range};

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

/// Long batches of a few shapes, in runs or in turn, so that each shortcut of a search for pairs gets to run.
fn many<A: Sample + Intersects<B>, B: Sample>(skip: &mut u8, input: &mut Input) {
    fn repeated<S: Sample>(input: &mut Input, len: usize) -> Vec<S> {
        let (run, count) = ([1, 8, 64, 200][usize::from(input.byte() % 4)], input.byte() % 12 + 1);
        let shapes: Vec<S> = (0..count).map(|_| input.shape()).collect();
        (0..len).map(|index| shapes[index / run % shapes.len()]).collect()
    }
    *skip = skip.wrapping_sub(1);
    if *skip != u8::MAX {
        return;
    }
    let mut lens = [usize::from(input.byte() % 72), 5 * usize::from(input.byte())];
    lens.rotate_left(usize::from(input.byte() % 2));
    check_pairs::<A, B>(&repeated(input, lens[0]), &repeated(input, lens[1]), "many");
}

/// Owned batches against a `Vec`, and views of them.
fn storage(input: &mut Input) {
    let (mut model, mut heap, mut inline) =
        (Vec::new(), VecBatch::new(), ArrayBatch::<Vec3, 20>::new());
    while !input.0.is_empty() {
        let (index, point) = (usize::from(input.byte() % 24), Vec3::splat(input.byte().into()));
        match input.byte() % 12 {
            0 => {
                let removed: Option<Vec3> = (index < model.len()).then(|| model.swap_remove(index));
                assert_eq!(
                    [heap.swap_remove(index).ok(), inline.swap_remove(index).ok()],
                    [removed; 2]
                );
            }
            1 => {
                let set: Option<()> = model.get_mut(index).map(|slot| *slot = point);
                assert_eq!([heap.set(index, point).ok(), inline.set(index, point).ok()], [set; 2]);
            }
            2 => assert_eq!([heap.pop(), inline.pop()], [model.pop(); 2]),
            3 => assert_eq!(
                heap.slice(index..).ok().map(|rest| rest.iter().collect::<Vec<_>>()).as_deref(),
                model.get(index..)
            ),
            4 => {
                model.truncate(index);
                heap.truncate(index);
                inline.truncate(index);
                heap.reserve(9 * index);
                assert!(heap.capacity() >= model.len() + 9 * index);
            }
            5 => {
                model.iter_mut().for_each(|stored| stored.y = point.y);
                heap.column_mut(1).unwrap().fill(point.y);
                inline.column_mut(1).unwrap().fill(point.y);
            }
            6 if index == 0 => {
                (model, heap) = (Vec::new(), VecBatch::with_capacity(point.x as usize));
                inline.clear();
            }
            _ if inline.extend([point; 2]).is_ok() => {
                heap.extend([point; 2]);
                model.extend([point; 2]);
            }
            _ => assert!(model.len() > 18),
        }
        let borrowed =
            Batch::<Vec3>::from_columns([0, 1, 2].map(|column| heap.column(column).unwrap()))
                .unwrap();
        assert!(inline == borrowed && borrowed.chunks(index).flatten().eq(model.iter().copied()));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    // A search of many pairs is slow, so only the last 25 values ask for one.
    let kind: u8 = input.byte();
    if let Some(mut skip) = kind.checked_sub(231) {
        each_volume_pair!(many(&mut skip, &mut input));
        each_capsule_pair!(many(&mut skip, &mut input));
        each_cylinder_pair!(many(&mut skip, &mut input));
    } else if kind % 19 == 18 {
        storage(&mut input);
    } else {
        let mut skip: u8 = kind % 19;
        each_volume_pair!(check(&mut skip, &mut input));
        each_cylinder_pair!(check(&mut skip, &mut input));
    }
});
