//! Each collider's entry: the bounds and flags that the hot loops of a frame read, in one cache line.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, Mask, Narrow, inlined};
use crate::math::Vec3;
use crate::shape::Aabb;

/// A collider is at rest after this many updates without a change.
pub(super) const REST: u32 = 16;

/// A moving collider gets a new fat box at least once in this many frames, in case it needs a smaller one.
const RENEWAL: u32 = 1024;

/// A timestamp: the low 29 bits of a frame's number. They are stored as the bits of a float of at least two, so that
/// `compare_rows` can compare a stamp with `Flags`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Stamp(u32);

impl Stamp {
    /// The number of frames after which stamps wrap around.
    pub(super) const PERIOD: u32 = 1 << 29;

    #[inline(always)]
    pub(super) fn of(frame: u64) -> Self {
        Self((frame as u32 % Self::PERIOD) | 2_f32.to_bits())
    }

    #[inline(always)]
    pub(super) fn since(self, earlier: Self) -> u32 {
        self.0.wrapping_sub(earlier.0) % Self::PERIOD
    }
}

/// What an update must know of a collider.
///
/// The flags also read as a float, which is infinite if the collider is [displaced](Self::DISPLACED), and otherwise
/// less than any [`Stamp`]. So the SIMD comparison of two entries' bounds also tells, in its fourth lane, whether
/// either is displaced.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Flags(u32);

impl Flags {
    pub(super) const NONE: Self = Self(0);
    /// The collider is not simply an AABB, so overlapping bounds do not prove that it touches.
    pub(super) const SHAPED: Self = Self(1);
    pub(super) const LEVEL: Self = Self(2);
    /// All the collider's candidate pairs are in the cache, unless it has come to rest.
    pub(super) const CACHED: Self = Self(4);
    /// Another collider, or none, had this index at the last update.
    pub(super) const REPLACED: Self = Self(8);
    /// The collider's layers, group or kind may differ from those at the last update.
    pub(super) const REFILTERED: Self = Self(16);
    /// The collider's margin, which is stored in its slot, is more than zero.
    pub(super) const MARGIN: Self = Self(32);
    /// The collider is in a group, which is stored in its slot.
    pub(super) const GROUP: Self = Self(64);
    /// The next update must search the tree for the collider's candidates. These bits are the whole exponent of a
    /// float, so the flags then read as infinity.
    pub(super) const DISPLACED: Self = Self(f32::INFINITY.to_bits());
    /// The flags that the next successful update clears.
    pub(super) const PENDING: Self = Self::DISPLACED.with(Self::REPLACED).with(Self::REFILTERED);

    #[inline(always)]
    pub(super) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub(super) fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub(super) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

/// A collider's bounds, flags and generation, in one cache line. Comparing the bounds of a pair reads only the first
/// half, as [`EntryRows`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub min: Vec3,
    pub flags: Flags,
    pub max: Vec3,
    /// The last frame in which the collider changed.
    pub changed: Stamp,
    /// The collider's fat box: its bound in the tree, which includes its margin and room to move. It is empty if no
    /// collider has this index.
    pub fat: Aabb,
    /// The generation of the collider's handle, or zero if no collider has this index.
    pub generation: u32,
    /// The generation of the removed collider that [`REPLACED`](Flags::REPLACED) last referred to, so that the events
    /// of its ended pairs can name it.
    pub departed: u32,
}

impl Entry {
    #[inline(always)]
    pub(super) fn has(&self, flag: Flags) -> bool {
        self.flags.has(flag)
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Aabb {
        Aabb { min: self.min, max: self.max }
    }

    /// Whether the collider is *awake*: it has changed in the last `REST` frames, and all its candidate pairs are
    /// cached.
    #[inline(always)]
    pub(super) fn is_awake(&self, now: Stamp) -> bool {
        self.has(Flags::CACHED) & (now.since(self.changed) < REST)
    }

    /// The fast path of a move: stores `bounds` and returns true if the collider is awake and they stay in its fat box
    /// with their `margin`, so that its candidates stay the same. It also refuses once in `RENEWAL` frames, staggered
    /// by `index`.
    #[inline(always)]
    pub(super) fn move_within(
        &mut self,
        bounds: &Aabb,
        margin: f32,
        now: Stamp,
        index: u32,
    ) -> bool {
        let Aabb { min, max } = *bounds;
        let (low, high) = ([min.x, min.y, min.z, max.x], [max.x, max.y, max.z, max.z]);
        let fat: &[f32] = &bytemuck::must_cast_ref::<Self, [f32; 16]>(self)[8..];
        let held = four_columns(inlined!(|first| {
            let (low, high, margin) =
                (Narrow::load(&low, first), Narrow::load(&high, first), Narrow::splat(margin));
            Lanes::le(Narrow::load(fat, first), low - margin)
                & Lanes::le(low, high)
                & Lanes::le(high + margin, Narrow::load(&fat[3..], first))
        }));
        let stays =
            held & AXES == AXES && self.is_awake(now) && !(now.0 ^ index).is_multiple_of(RENEWAL);
        if stays {
            (self.min, self.max, self.changed) = (min, max, now);
        }
        stays
    }

    /// Marks the collider as displaced, so that the next update finds its candidates afresh. Unless it already was, its
    /// `index` is appended to `list`, whose length is `len`.
    #[inline(always)]
    pub(super) fn displace(
        &mut self,
        index: u32,
        now: Stamp,
        (list, len): (&mut [u32], &mut usize),
    ) {
        if let Some(place) = list.get_mut(*len).filter(|_| !self.has(Flags::DISPLACED)) {
            (*place, *len) = (index, *len + 1);
        }
        (self.flags, self.changed) = (self.flags.with(Flags::DISPLACED), now);
    }

    /// Whether the bounds of the two entries overlap. Neither may be empty.
    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.reaches(other.rows())
    }

    /// Whether this entry's bounds overlap those in `rows`. Neither may be empty.
    #[inline(always)]
    pub(super) fn reaches(&self, rows: &EntryRows) -> bool {
        compare_rows(self.rows(), rows) & AXES == AXES
    }

    #[inline(always)]
    fn rows(&self) -> &EntryRows {
        &bytemuck::must_cast_ref::<Self, [EntryRows; 2]>(self)[0]
    }
}

/// The first half of an entry: its least corner and its flags, and then its greatest corner and its stamp.
pub(super) type EntryRows = [[f32; 4]; 2];

/// Compares two entries. Bits 0 to 2 are set for the axes on which their bounds overlap, and bit 3 if neither is
/// displaced.
#[inline(always)]
pub(super) fn compare_rows([low, high]: &EntryRows, [other_low, other_high]: &EntryRows) -> u32 {
    four_columns(inlined!(|first| {
        let column = inlined!(|row: &[f32; 4]| Narrow::load(row, first));
        Lanes::le(column(low), column(other_high)) & Lanes::le(column(other_low), column(high))
    }))
}

pub(super) const AXES: u32 = 0b111;

/// A bit for each of four columns that passes `test`. That is called for each register, with its first column.
#[inline(always)]
fn four_columns(test: impl Fn(usize) -> <Narrow as Lanes>::Mask) -> u32 {
    let mut bits = 0;
    for first in (0..4).step_by(Narrow::WIDTH) {
        bits |= test(first).bits() << first;
    }
    bits
}

/// Grows `bounds`, which must not be empty, by `margin`. Rounding is monotonic, so two boxes that would overlap if this
/// were exact still do.
#[inline(always)]
pub(super) fn padded(bounds: &Aabb, margin: f32) -> Aabb {
    Aabb::new(bounds.min - Vec3::splat(margin), bounds.max + Vec3::splat(margin))
}
