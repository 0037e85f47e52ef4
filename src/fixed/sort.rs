//! Sorts in place, without recursion.
//!
//! A short list is sorted by insertion. A long one takes a radix exchange sort (Hildebrandt and Isbitz, 1959):
//!
//! 1. Find the highest bit in which the keys of a run differ, and move those with a zero there to the front.
//! 2. Repeat on that front part until it is short, and then sort it by insertion.
//! 3. Find the next run from the keys. It is the items that agree with the first unsorted one, down to the highest
//!    bit in which that differs from the last sorted one.
//!
//! Each partition settles a bit, so no input makes the sort quadratic. Step 3 spares it a stack.

/// A run this short is sorted by insertion.
const SHORT: usize = 24;

/// Sorts a list of any length. Items with equal keys may change places.
#[inline(never)]
pub(crate) fn sort_by_key<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64) {
    let (mut start, mut len) = (0, items.len());
    while let Some(run) = items.get_mut(start..start + len) {
        let differing = |first: &T| run.iter().fold(0, |bits, item| bits | key(item) ^ key(first));
        if len > SHORT
            && let Some(bit) = run.first().and_then(|first| differing(first).checked_ilog2())
        {
            len = partition(run, |item| key(item) >> bit & 1 == 0);
            continue;
        }
        insertion_sort(run, &key);
        start += len;
        // Find the next run: the items that agree with the first unsorted key, down to the highest bit in which that
        // key differs from the last sorted one.
        let Some([last, rest @ ..]) = items.get(start.wrapping_sub(1)..) else { return };
        let Some(first) = rest.first().map(&key) else { return };
        let bit = (key(last) ^ first).checked_ilog2().unwrap_or(0);
        len = rest.iter().take_while(|item| (key(item) ^ first) >> bit == 0).count();
    }
}

/// Sorts by `key`, and items with equal keys by `tie`.
#[inline]
pub(crate) fn sort_with_ties<T: Copy>(
    mut items: &mut [T],
    key: impl Fn(&T) -> u64,
    tie: impl Fn(&T) -> u64,
) {
    sort_by_key(items, &key);
    // `chunk_by_mut` would link a panic.
    while let Some(first) = items.first().map(&key) {
        let len = items.iter().take_while(|item| key(item) == first).count();
        let Some(ties) = items.split_off_mut(..len) else { return };
        sort_by_key(ties, &tie);
    }
}

/// Lomuto's partition, without a branch. Moves the items that `goes_first` accepts to the front, and
/// returns their number.
#[inline(always)]
fn partition<T: Copy>(run: &mut [T], goes_first: impl Fn(&T) -> bool) -> usize {
    let mut first = 0;
    for next in 0..run.len() {
        let (item, hole) = (run[next], first.min(next));
        (run[next], run[hole]) = (run[hole], item);
        first += usize::from(goes_first(&item));
    }
    first
}

/// Sorts a short list, or one that is nearly in order. Items with equal keys keep their order.
#[inline]
pub(crate) fn insertion_sort<T: Copy, K: PartialOrd>(items: &mut [T], key: impl Fn(&T) -> K) {
    for end in 1..items.len() {
        let Some([sorted @ .., last]) = items.get_mut(..=end) else { return };
        let (item, mut hole) = (*last, last);
        for earlier in sorted.iter_mut().rev().take_while(|earlier| key(&item) < key(earlier)) {
            *hole = *earlier;
            hole = earlier;
        }
        *hole = item;
    }
}

#[test]
fn it_agrees_with_the_standard_sort() {
    let mut rng = fastrand::Rng::with_seed(1);
    for len in (0..300).step_by(7) {
        for mask in [0, 3, 0xff00_00ff, u64::MAX] {
            let mut ours: [u64; 300] =
                core::array::from_fn(|_| rng.u64(..) >> rng.u32(..64) & mask);
            let mut theirs = ours;
            sort_by_key(&mut ours[..len], |&key| key);
            theirs[..len].sort_unstable();
            assert_eq!(ours, theirs);
        }
    }
}
