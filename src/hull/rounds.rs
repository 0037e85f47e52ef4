//! The faces of one core, from the nearest to a point on, and the gap along the normal of each.
//!
//! Faces are stored in eight lanes. Each round takes the next one from every lane, so nothing is moved between
//! lanes, and measures all eight against one vertex of the other core at a time.

use super::polytope::{Polytope, StoredBlock, Vector, load, splat};
use crate::batch::Bits;
use crate::lanes::{Lanes, Mask, OCTET, WHOLE, Wide3, inlined};

/// A core whose faces are to be tried, and the other core in its frame.
pub(super) struct Facing<'a, F> {
    pub own: &'a Polytope<'a>,
    pub other: &'a Polytope<'a>,
    pub scales: [f32; 2],
    /// A point of the other core. Its height above a face bounds the gap there.
    pub point: Vector,
    /// The other core's origin.
    pub center: Vector,
    /// Turns a direction into the other core's frame.
    pub turn: F,
}

/// One round of the search: a face in each of eight lanes, with the gap along its normal.
pub(super) struct Round {
    /// The height of `Facing::point` above each lane's face. `next_heights` has it for each lane's next face.
    pub heights: [f32; OCTET],
    next_heights: [f32; OCTET],
    blocks: [f32; OCTET],
    gaps: [f32; OCTET],
    lowest: [f32; OCTET],
    has_begun: bool,
}

impl Round {
    pub(super) const BEFORE_FIRST: Self = Self {
        heights: [f32::INFINITY; OCTET],
        next_heights: [f32::INFINITY; OCTET],
        blocks: [0.0; OCTET],
        gaps: [f32::NEG_INFINITY; OCTET],
        lowest: [0.0; OCTET],
        has_begun: false,
    };

    /// Goes on to each lane's next face, and measures the gap of those that the view's point is more than `least`
    /// above.
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(
        &mut self,
        view: &Facing<impl Fn(Wide3<L>) -> Wide3<L>>,
        least: f32,
    ) {
        let (point, nothing, one) =
            (splat::<L>(view.point), L::splat(f32::NEG_INFINITY), L::splat(1.0));
        let is_first = !core::mem::replace(&mut self.has_begun, true);
        for first in (0..OCTET).step_by(L::WIDTH) {
            let (last_height, last_block) =
                (L::load(&self.heights, first), L::load(&self.blocks, first));
            let (mut top, mut second, mut count) = (nothing, nothing, L::splat(WHOLE));
            let (mut chosen, planes) = (count, view.own.planes);
            let plane = inlined!(|block: &StoredBlock<4>| (
                load::<L, 4>(block, first),
                L::load_le(&block[3], first).scale(view.scales[0])
            ));
            for block in planes {
                let mut height = plane(block).0.dot(point) - plane(block).1;
                if !is_first {
                    let is_new =
                        height.lt(last_height) | height.le(last_height) & count.gt(last_block);
                    height = L::select(is_new, height, nothing);
                }
                (chosen, count) = (L::select(height.gt(top), count, chosen), count + one);
                (top, second) = (height.max(top), height.min(top).max(second));
            }
            let (mut normal, mut offset, mut count) = (point, nothing, L::splat(WHOLE));
            for block in planes {
                let is_reached = count.le(chosen);
                normal = Wide3::select(is_reached, plane(block).0, normal);
                (offset, count) =
                    (L::select(is_reached, L::load_le(&block[3], first), offset), count + one);
            }
            top.store(&mut self.heights, first);
            second.store(&mut self.next_heights, first);
            chosen.store(&mut self.blocks, first);

            let (is_open, direction) = (top.gt(L::splat(least)), (view.turn)(normal));
            let (mut bottom, mut lowest, mut count) = (-nothing, L::splat(WHOLE), L::splat(WHOLE));
            if L::WIDTH > 1 || !is_open.none() {
                for block in view.other.vertices {
                    for row in 0..OCTET {
                        let coordinate =
                            inlined!(|axis: usize| L::splat(f32::from_le_bytes(block[axis][row])));
                        let height = Wide3::read(&coordinate, 0).dot(direction);
                        (bottom, lowest) =
                            (height.min(bottom), L::select(height.lt(bottom), count, lowest));
                        count = count + one;
                    }
                }
            }
            let gap = normal.dot(splat(view.center)) + bottom.scale(view.scales[1])
                - offset.scale(view.scales[0]);
            L::select(is_open, gap.max(nothing), nothing).store(&mut self.gaps, first);
            lowest.store(&mut self.lowest, first);
        }
    }

    /// The lanes whose faces may have a gap above `least`.
    #[inline(always)]
    pub(super) fn open<L: Lanes>(&self, least: f32) -> Bits {
        above::<L>(&self.heights, least)
    }

    /// Whether any face of a later round may have a gap above `least`.
    #[inline(always)]
    pub(super) fn has_more<L: Lanes>(&self, least: f32) -> bool {
        above::<L>(&self.next_heights, least).0 != 0
    }

    /// The widest gap, and the first lane that has it.
    #[inline(always)]
    pub(super) fn widest<L: Lanes>(&self) -> (f32, usize) {
        let (mut tops, mut lanes) = (L::splat(f32::NEG_INFINITY), 0);
        for first in (0..OCTET).step_by(L::WIDTH) {
            tops = L::load(&self.gaps, first).max(tops);
        }
        for first in (0..OCTET).step_by(L::WIDTH) {
            lanes |= L::load(&self.gaps, first).ge(tops.greatest()).bits() << first;
        }
        let lane = lanes.trailing_zeros() as usize % OCTET;
        (self.gaps[lane], lane)
    }

    /// The face in a lane, and the vertex of the other core that is lowest along its normal.
    #[inline(always)]
    pub(super) fn face_and_vertex(&self, lane: usize) -> (usize, usize) {
        let number =
            inlined!(|column: &[f32; OCTET]| usize::from(column[lane % OCTET].to_bits() as u8));
        (number(&self.blocks) * OCTET + lane % OCTET, number(&self.lowest))
    }
}

#[inline(always)]
fn above<L: Lanes>(values: &[f32; OCTET], least: f32) -> Bits {
    let mut lanes = 0;
    for first in (0..OCTET).step_by(L::WIDTH) {
        lanes |= L::load(values, first).gt(L::splat(least)).bits() << first;
    }
    Bits(lanes.into())
}
