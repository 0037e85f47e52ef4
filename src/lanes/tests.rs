//! Every back end against plain arithmetic. These also run under Miri.

extern crate std;

use core::hint::black_box;
use core::mem::MaybeUninit;

use super::{
    Backend, ByteWork, Bytes, Columns, HAS_BYTES, Lanes, MAX_WIDTH, Mask, Pointer, Stack, dispatch,
};

#[test]
fn a_tie_or_a_nan_gives_the_second_argument() {
    for backend in Backend::available() {
        for (a, b) in [(0.0, -0.0), (-0.0, 0.0), (f32::NAN, 1.0), (1.0, f32::NAN)] {
            let picked = dispatch!(backend, L => {
                let (a, b) = (L::splat(black_box(a)), L::splat(black_box(b)));
                [Lanes::min(a, b).lane(0), Lanes::max(a, b).lane(L::WIDTH - 1)]
            });
            assert_eq!(picked.map(f32::to_bits), [b.to_bits(); 2], "{a} and {b} on {backend}");
        }
    }
}

const FIRST: [f32; MAX_WIDTH] = [1.5, -2.0, 0.0, 9.0, -0.0, 4.0, 1e-40, 3e38];
const SECOND: [f32; MAX_WIDTH] = [1.5, 3.0, -1.0, 0.25, 2.0, -8.0, 0.5, 3e38];

#[inline(always)]
fn operations<L: Lanes>(first: usize) {
    let (a, b) = (L::load(&FIRST, first), L::load(&SECOND, first));
    let (less, at_most) = (a.lt(b), a.le(b));
    let results = [a + b, a - b, a * b, a / b, -a, a.abs(), a.abs().sqrt(), L::select(less, a, b)];
    let masks = [less, at_most, !less, !less & at_most, less | !at_most].map(Mask::bits);
    for lane in 0..L::WIDTH {
        let (a, b) = (FIRST[first + lane], SECOND[first + lane]);
        let root = f64::from(a.abs()).sqrt() as f32;
        let expected = [a + b, a - b, a * b, a / b, -a, a.abs(), root, if a < b { a } else { b }];
        assert_eq!(results.map(|it| it.lane(lane).to_bits()), expected.map(f32::to_bits));
        assert_eq!(masks.map(|it| it >> lane & 1 == 1), [a < b, a <= b, a >= b, a == b, a != b]);
        let numbered = L::load(&FIRST, first).numbered(first).lane(lane).to_bits();
        assert_eq!(numbered, a.to_bits() & !7 | (first + lane) as u32);
        assert!(!L::from_fn(|at| f32::from(at == lane)).gt(L::zero()).none());
    }
    assert!(a.lt(a).none());
    let nan = L::splat(f32::NAN);
    assert!((!a.both_numbers(b) | a.both_numbers(nan) | nan.both_numbers(b)).none());
    let own = SECOND[first..][..L::WIDTH].iter().copied();
    assert_eq!(Some(b.least().lane(first)), own.clone().reduce(f32::min));
    assert_eq!(Some(b.greatest().lane(first)), own.reduce(f32::max));
    assert_eq!(L::load_le(&SECOND.map(f32::to_le_bytes), first).lane(0), SECOND[first]);
}

#[test]
fn each_lane_gets_the_bits_of_plain_arithmetic() {
    for backend in Backend::available() {
        for first in (0..MAX_WIDTH).step_by(backend.lanes()) {
            dispatch!(backend, L => operations::<L>(first));
        }
    }
}

#[test]
fn rows_and_columns_change_places() {
    let value = |row: usize, column: usize| (10 * row + column) as f32;
    let rows: [[f32; 7]; MAX_WIDTH] =
        core::array::from_fn(|row| core::array::from_fn(|column| value(row, column)));
    for backend in Backend::available() {
        let back = dispatch!(backend, L => {
            let [a, b, c, d, e, f, g] = L::columns_of(&rows);
            assert_eq!(e.lane(L::WIDTH - 1), value(L::WIDTH - 1, 4));
            L::rows_of([a, b, c, d, e, f, g, a])
        });
        for (back, row) in back.iter().zip(&rows).take(backend.lanes()) {
            assert_eq!((&back[..7], back[7]), (&row[..], row[0]), "{backend}");
        }
    }
}

#[test]
fn each_register_is_merged_into_a_lane() {
    let value = |register: usize, lane: usize| ((register + 1) << ((lane + register) % 8)) as f32;
    for backend in Backend::available() {
        dispatch!(backend, L => {
            let sums = L::merge_each(inlined!(|at| L::from_fn(|lane| value(at, lane))), inlined!(|a, b| a + b));
            for register in 0..L::WIDTH {
                assert_eq!(sums.lane(register), (0..L::WIDTH).map(|lane| value(register, lane)).sum::<f32>());
            }
        });
    }
}

#[test]
fn each_byte_gets_the_bits_of_plain_arithmetic() {
    struct Check;

    impl ByteWork for Check {
        type Output = ();

        #[inline(always)]
        fn run<B: Bytes>(self) {
            let value = |index: usize| (index * 37 % 256) as u8;
            let quarter = inlined!(|quarter: usize| {
                B::Floats::from_fn(|lane| {
                    f32::from(value(quarter * B::Floats::WIDTH + lane)) + 0.75
                })
            });
            let bytes = B::narrowed([quarter(0), quarter(1), quarter(2), quarter(3)]);
            let excess = bytes.saturating_sub(B::splat(100)) | B::splat(2);
            let least = excess.equal_bits(B::splat(2));
            for (index, &found) in bytemuck::bytes_of(&excess).iter().enumerate() {
                assert_eq!(found, value(index).saturating_sub(100) | 2);
                assert_eq!(least >> index & 1 == 1, found == 2);
            }
        }
    }
    for backend in Backend::available() {
        assert_eq!(backend.with_bytes(Check).is_some(), HAS_BYTES && backend.lanes() > 1);
    }
}

#[test]
fn a_last_group_stays_inside_its_column() {
    let values: [f32; 22] = core::array::from_fn(|index| index as f32);
    let columns = Columns::<[Pointer; 2]>::strided(&values, 11, 11);
    for backend in Backend::available() {
        let ends = dispatch!(backend, L => {
            let groups = columns.groups::<L>().unwrap();
            let gathered: L = groups.gather(1, &[usize::MAX; MAX_WIDTH]);
            [groups.load(1, usize::MAX).lane(L::WIDTH - 1), gathered.lane(0)]
        });
        assert_eq!(ends, [21.0; 2], "{backend}");
    }
}

#[test]
fn a_stack_shows_only_what_was_pushed() {
    let mut memory = [MaybeUninit::uninit(); 5];
    let mut stack = Stack::new(&mut memory);
    stack.push_if(false, 9);
    stack.push_if(true, 1);
    stack.push_first(2, [2, 3, 9, 9]);
    stack.truncate(4);
    assert_eq!(stack.items(), [1, 2, 3]);
    assert_eq!([(); 4].map(|()| stack.pop()), [Some(3), Some(2), Some(1), None]);
}
