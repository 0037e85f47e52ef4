//! Writes out pairs as indices.
//!
//! A loop over the bits of a word ends in a mispredicted branch, which costs more than finding a dozen pairs did. So in
//! a crowd a table gives the positions of each byte's bits, all eight places are written, and the end moves on
//! by their number. The idea is from Langdale and Lemire, "Parsing Gigabytes of JSON per Second" (2019).

use super::goal::Found;
use super::tile::{RUN, RUNS};
use crate::batch::Bits;
use crate::fixed::Assured;
use crate::lanes::Lanes;

/// The average number of pairs in a word below which the lookup table is slower than a loop over the bits.
const CROWD: u32 = 2;
/// The number of pairs that are buffered before they are written out.
const ENOUGH: usize = 768;
/// The spare slots at the end of the buffer of pairs: the most that listing one word may write to.
const OVERHANG: usize = RUN + 8;

/// The low bits of a place (a pair packed in a `u16`) that hold its row. The row is counted from one tile's length
/// before the first pair's, and so is never negative.
const ROW_BITS: u32 = (2 * RUNS * RUN).ilog2();

/// For each byte, the positions of its bits from the lowest up, and their number.
static POSITIONS: ([[u16; 8]; 256], [u8; 256]) = {
    let (mut positions, mut counts, mut index) = ([[0; 8]; 256], [0; 256], 0);
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 == 1 {
            positions[byte][counts[byte] as usize] = bit as u16;
            counts[byte] += 1;
        }
        index += 1;
    }
    (positions, counts)
};

/// Writes as many of the `found` pairs as fit, and returns the total number. They must be of one tile and
/// one run of queries.
#[inline]
pub(super) fn write_pairs(found: &[Found], rows_first: bool, pairs: &mut [[u32; 2]]) -> usize {
    if !<f32 as Lanes>::SHORT_CIRCUIT && is_crowd(found) {
        return write_crowd(found, rows_first, pairs);
    }
    let mut len = 0;
    for &Found { query, first_row, rows } in found {
        for row in Bits(rows).map(|row| first_row + row as u32) {
            if let Some(pair) = pairs.get_mut(len) {
                *pair = if rows_first { [row, query] } else { [query, row] };
            }
            len += 1;
        }
    }
    len
}

/// Whether the words average at least `CROWD` pairs, judged from four that are spread evenly. Neighbouring words are
/// mostly of one query, so they would tell little.
#[inline]
fn is_crowd(found: &[Found]) -> bool {
    let pairs_at =
        |quarter: usize| found.get(found.len() * quarter / 4).map_or(0, |it| it.rows.count_ones());
    found.len() >= 4 && (0..4).map(pairs_at).sum::<u32>() >= 4 * CROWD
}

#[inline]
fn write_crowd(mut found: &[Found], rows_first: bool, pairs: &mut [[u32; 2]]) -> usize {
    let Some(first) = found.first() else { return 0 };
    // A place is a pair packed in a `u16`: the query in its high bits and the row in its low ones, as
    // offsets from these two.
    let (first_query, first_row) = (first.query, first.first_row.wrapping_sub(1 << (ROW_BITS - 1)));
    let query_of = |place: u16| first_query + u32::from(place >> ROW_BITS);
    let row_of = |place: u16| first_row.wrapping_add(u32::from(place % (1 << ROW_BITS)));
    let (mut places, mut written) = ([0; ENOUGH + OVERHANG], 0);
    while !found.is_empty() {
        let mut len = 0;
        while len < ENOUGH
            && let Some(room) = places[len..].first_chunk_mut()
            && let Some(next) = found.split_off_first()
        {
            let first =
                (next.query - first_query) << ROW_BITS | next.first_row.wrapping_sub(first_row);
            len += write_places(next.rows, first as u16, room);
        }
        let slots = pairs
            .get_mut(written..)
            .unwrap_or_default()
            .iter_mut()
            .zip(places.get(..len).assured());
        if rows_first {
            slots.for_each(|(pair, &place)| *pair = [row_of(place), query_of(place)]);
        } else {
            slots.for_each(|(pair, &place)| *pair = [query_of(place), row_of(place)]);
        }
        written += len;
    }
    written
}

/// Writes `first` plus the position of each bit of `word`, and returns their number.
#[inline(always)]
fn write_places(word: u64, first: u16, places: &mut [u16; OVERHANG]) -> usize {
    let mut len = 0;
    for offset in (0..RUN as u16).step_by(8) {
        let byte = usize::from((word >> offset) as u8);
        // The XOR acts as a sum. With a real sum, the compiler would add `first` to `offset` and broadcast
        // that for every byte.
        let found = POSITIONS.0[byte].map(|position| (position ^ offset) + first);
        places[len % RUN..][..8].copy_from_slice(&found);
        len += usize::from(POSITIONS.1[byte]);
    }
    len
}
