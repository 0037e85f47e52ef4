//! Straight ways out, along the normals of the pieces.
//!
//! A thin shape that has pierced a stair's riser gets out soonest over the tread, which neither the riser's own push
//! nor a shrunk copy of the shape can tell. So it is led along each of some headings until it is free.

use super::neighborhood::Neighborhood;
use super::pose::{Pose, Zone};
use crate::kernel::across;
use crate::math::{self, Vec3};
use crate::shape::Layout;

/// The most headings that are taken from the pieces.
const OF_PIECES: usize = 14;
/// The most headings in all: one toward each face, edge and corner of a cube.
const HEADINGS: usize = 26;
/// Two headings count as one if their cosine is above this. `WayOut::settle` makes up the difference.
const ALIKE: f32 = 0.95;
/// The poses that are tried along one heading.
const STRIDES: usize = 8;

pub(super) struct Headings {
    /// Each heading's unit direction, and the length of a move along it that clears the pieces which the true shape is
    /// in.
    all: [(Vec3, f32); HEADINGS],
    len: usize,
    is_persistent: bool,
}

impl Headings {
    /// Headings along the separation normals of the pieces that the shape is in, and along the face normals of all
    /// pieces within `reach`.
    ///
    /// If the shape's core `is_apart` from the pieces, the separation normals come first, so that the cube of
    /// `all_around` lies along an edge.
    #[inline(never)]
    pub(super) fn of_pieces(near: &mut Neighborhood, reach: f32, is_apart: bool) -> Self {
        let mut headings = Self { all: [(Vec3::ZERO, 0.0); _], len: 0, is_persistent: false };
        near.place(
            Pose::TRUE,
            Zone { offset: Vec3::ZERO, reach: math::min(reach, near.size / 8.0) },
        );
        for (limit, has_pushes) in [(0.0, is_apart), (0.0, !is_apart), (reach, false)] {
            near.each_near(|block, lane| {
                if block.gaps.distance[lane] <= limit {
                    headings.add_both_ways(
                        if has_pushes { &block.gaps.normal } else { &block.front }.get(lane),
                    );
                }
                headings.len >= OF_PIECES
            });
        }
        headings.measured(near, reach)
    }

    /// New headings toward the faces, edges and corners of a cube that is aligned with the first of the present ones.
    /// They lead along creases to the rims at their ends, and through gaps.
    #[inline(never)]
    pub(super) fn all_around(&self, near: &mut Neighborhood, reach: f32) -> Self {
        let [(x, _), _, (other, _), ..] = self.all;
        let y = x.cross(other).normalized().unwrap_or(across::<f32>(x.wide())[0].into());
        let (z, mut headings) = (x.cross(y), Self { len: 0, ..*self });
        for digits in 0..HEADINGS as u8 / 2 {
            let part = |digit: u8| f32::from(digit % 3) - 1.0;
            let sum = x * part(digits) + y * part(digits / 3) + z * part(digits / 9);
            headings.add_both_ways(sum / sum.length());
        }
        near.place(Pose::TRUE, Zone::default());
        headings.measured(near, reach)
    }

    fn measured(mut self, near: &mut Neighborhood, reach: f32) -> Self {
        for (heading, length) in self.all.iter_mut().take(self.len) {
            *length = stride(near, *heading, reach);
        }
        self
    }

    fn add_both_ways(&mut self, heading: Vec3) {
        let is_new = self.all.iter().take(self.len).all(|(known, _)| known.dot(heading) < ALIKE);
        if let Some([forth, back]) =
            self.all.get_mut(self.len..self.len + 2).filter(|_| is_new && heading.is_finite())
        {
            (forth.0, back.0, self.len) = (heading, -heading, self.len + 2);
        }
    }

    /// Drops the headings that point about the same way as `offset`.
    pub(super) fn skip(&mut self, offset: Vec3) {
        let alike = self
            .all
            .iter_mut()
            .filter(|(heading, _)| heading.dot(offset) > ALIKE * offset.length());
        alike.for_each(|(_, length)| *length = f32::INFINITY);
    }

    /// Schedules every heading to be tried within `longest`, unless one piece blocks it from end to end. A `stride`
    /// only bounds a move from above, so it can miss a gap beside a large piece.
    pub(super) fn persist(&mut self, near: &mut Neighborhood, longest: f32) {
        self.is_persistent = true;
        // The offsets at which a shape overlaps one piece form a convex set, so testing both ends is enough.
        let at_start = sunk_pieces(near, Vec3::ZERO, 0.0);
        for (heading, length) in self.all.iter_mut().take(self.len) {
            if *length < longest
                || sunk_pieces(near, *heading * longest, near.lift()) & at_start == 0
            {
                *length = math::min(*length, longest / 3.0);
            }
        }
    }

    /// Schedules each heading to be tried once more, from exactly this `length`, unless the shape would there still be
    /// in a piece that it started in.
    pub(super) fn probe(&mut self, near: &mut Neighborhood, length: f32) {
        self.is_persistent = false;
        let at_start = sunk_pieces(near, Vec3::ZERO, 0.0);
        for slot in self.all.iter_mut().take(self.len) {
            let is_blocked = sunk_pieces(near, slot.0 * length, near.lift()) & at_start != 0;
            slot.1 = if is_blocked { f32::INFINITY } else { length };
        }
    }

    /// Tries the remaining headings, shortest estimate first, and returns the first move of at most `longest` that
    /// frees the shape. Each heading tried is used up.
    #[inline(never)]
    pub(super) fn next_way_out(&mut self, near: &mut Neighborhood, longest: f32) -> Option<Vec3> {
        loop {
            let shortest =
                self.all.iter_mut().take(self.len).reduce(|a, b| if b.1 < a.1 { b } else { a });
            let slot = shortest.filter(|slot| slot.1 < longest)?;
            let (heading, mut length) = (slot.0, core::mem::replace(&mut slot.1, f32::INFINITY));
            for _ in 0..STRIDES {
                let offset = heading * length;
                near.place(Pose::moved(offset), Zone { offset, reach: 0.0 });
                match stride(near, heading, longest - length) {
                    0.0 => return Some(offset),
                    more if length + more > longest
                        && (!self.is_persistent || length >= longest) =>
                    {
                        break;
                    }
                    // Among small pieces each stride is short, so advance by at least half the length so far.
                    more => length = math::min(length + math::max(more, length / 2.0), longest),
                }
            }
        }
    }
}

/// The length of a move along `heading` that clears the pieces which the shape is now in. Returns early with any length
/// above `enough`.
///
/// Any plane that has a piece below it bounds that move. Three are tried: the piece's own, its face's, and the one
/// across the heading.
fn stride(near: &mut Neighborhood, heading: Vec3, enough: f32) -> f32 {
    let (scene, shape, offset, lift) = (near.scene, near.shape, near.pose.offset, near.lift());
    let (last, mut longest) = (shape.farthest(-heading) + offset, 0.0);
    near.each_near(|block, lane| {
        if block.gaps.distance[lane] < -lift / 4.0 {
            let leaving =
                |normal: Vec3, depth: f32| (depth + lift) / math::max(normal.dot(heading), 0.0);
            let mut least = leaving(block.gaps.normal.get(lane), -block.gaps.distance[lane]);
            if least > longest {
                least = math::min(
                    leaving(
                        heading,
                        heading.dot(Neighborhood::farthest(scene, block, lane, heading) - last),
                    ),
                    least,
                );
            }
            if least > longest {
                let front = block.front.get(lane);
                let face = if front.dot(heading) < 0.0 { -front } else { front };
                let depth = face.dot(
                    Neighborhood::farthest(scene, block, lane, face)
                        - shape.farthest(-face)
                        - offset,
                );
                longest = math::max(math::min(leaving(face, depth), least), longest);
            }
        }
        longest > enough
    });
    longest
}

/// A bit for each piece that the shape is at least `depth` into, once moved by `offset`. Only the first 64 pieces at
/// the shape's true place count, so the masks of different offsets can be compared.
fn sunk_pieces(near: &mut Neighborhood, offset: Vec3, depth: f32) -> u64 {
    let mut sunk = 0;
    near.place_in(Pose::moved(offset), Zone::default());
    near.each_near(|block, lane| {
        let Some(bit) = 1_u64.checked_shl(block.start + lane as u32) else { return true };
        sunk |= if block.gaps.distance[lane] <= -depth { bit } else { 0 };
        false
    });
    sunk
}
