//! Positions along the three-dimensional Hilbert curve.
//!
//! The curve visits every cell of a grid, always stepping to a neighbour, so cells that are close along it are close
//! in space. It passes through the eight octants of a cube in turn, and through each by a rotated or mirrored copy of
//! itself. So a cell's position is found from the highest bits of its coordinates down:
//!
//! 1. One bit of each coordinate names an octant.
//! 2. The state, which says how the curve lies in this cube, gives the octant's rank. That is the next three bits of
//!    the position.
//! 3. The octant becomes the cube, with a new state.
//!
//! A table that is built at compile time takes two such steps in one lookup.
//!
//! The state machine is from Chris Hamilton, "Compact Hilbert Indices" (2006): a state is the corner at which the
//! curve enters a cube, and the axis along which it leaves.

/// The most bits of a coordinate.
pub(super) const MAX_BITS: u32 = 10;

const STATES: usize = 8 * 3;

/// The table that takes two steps of the curve's state machine at once. Its index is a state and two bits of each
/// coordinate. An entry has six bits of the position in its low bits, and the next state above them.
static STEPS: [u16; STATES * 64] = {
    let mut steps = [0; STATES * 64];
    let mut index = 0;
    while index < steps.len() {
        let (state, high) = step(index / 64, octant(index >> 1));
        let (state, low) = step(state, octant(index));
        steps[index] = (state << 6 | high << 3 | low) as u16;
        index += 1;
    }
    steps
};

/// Packs bits 0, 2 and 4, one from each coordinate, into the number of an octant.
const fn octant(bits: usize) -> usize {
    bits & 1 | bits >> 1 & 2 | bits >> 2 & 4
}

const fn rotate_right(bits: usize, by: usize) -> usize {
    (bits | bits << 3) >> (by % 3) & 7
}

/// The state inside an octant, and the octant's rank along the curve.
const fn step(state: usize, octant: usize) -> (usize, usize) {
    const ENTRY: [usize; 8] = [0, 0, 0, 3, 3, 6, 6, 5];
    const TURN: [usize; 8] = [0, 1, 1, 2, 2, 1, 1, 0];
    let (entry, axis) = (state % 8, state / 8);
    let gray = rotate_right(octant ^ entry, axis + 1);
    let rank = gray ^ gray >> 1 ^ gray >> 2;
    let entry = entry ^ rotate_right(ENTRY[rank], 2 - axis);
    (entry + 8 * ((axis + TURN[rank] + 1) % 3), rank)
}

/// A cell's coordinates in one word.
#[inline(always)]
pub(super) fn pack([x, y, z]: [u32; 3]) -> u32 {
    x | y << MAX_BITS | z << (2 * MAX_BITS)
}

/// The position along the Hilbert curve of a [`pack`]ed cell, in a grid whose coordinates have `bits` bits. `bits` must
/// be even.
#[inline(always)]
pub(super) fn position(cell: u32, bits: u32) -> u32 {
    // The next bits of each coordinate are kept at its top, so that the loop shifts by constants.
    let (mut state, mut position, mut cell) = (0, 0, cell << (MAX_BITS.wrapping_sub(bits) % 32));
    for _ in 0..bits / 2 {
        // The product moves the three pairs of bits next to each other.
        let digits =
            (cell >> (MAX_BITS - 2) & pack([3; 3])).wrapping_mul(1 << 16 | 1 << 8 | 1) >> 16 & 63;
        cell <<= 2;
        let next = STEPS.get((state | digits) as usize).map_or(0, |&next| u32::from(next));
        (state, position) = (next & !63, position << 6 | next & 63);
    }
    position
}

#[test]
fn the_curve_visits_every_cell_by_single_steps() {
    let mut cells = [[99; 3]; 4096];
    for index in 0..4096 {
        let cell = [index & 15, index >> 4 & 15, index >> 8];
        cells[position(pack(cell), 4) as usize] = cell;
    }
    let distance = |pair: &[[u32; 3]]| (0..3).map(|i| pair[0][i].abs_diff(pair[1][i])).sum::<u32>();
    assert!(cells.windows(2).all(|pair| distance(pair) == 1));
}
