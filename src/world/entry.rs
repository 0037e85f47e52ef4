//! What a frame's loops read of each collider.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Lanes, Mask, Narrow, inlined};
use crate::math::Vec3;
use crate::shape::Aabb;

/// A collider is at rest after this many updates without a change.
pub(super) const REST: u32 = 16;

/// A mover gets a new fat box at least this often, in case it has shrunk.
const RENEWAL: u32 = 1024;

/// The low bits of a frame's number, as the bits of a float of at least two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Stamp(u32);

impl Stamp {
    /// The frames after which they come round.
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
/// These also read as a float, which is infinite if the collider is [displaced](Self::DISPLACED), and otherwise less
/// than any [`Stamp`]. So the comparison that tells whether two entries' bounds meet also tells that, in a fourth lane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Flags(u32);

impl Flags {
    pub(super) const NONE: Self = Self(0);
    /// Its shape is not its bounds, so it may miss what those meet.
    pub(super) const SHAPED: Self = Self(1);
    pub(super) const LEVEL: Self = Self(2);
    /// All its candidates are cached, unless it has come to rest.
    pub(super) const CACHED: Self = Self(4);
    /// Another collider, or none, had this index at the last update.
    pub(super) const REPLACED: Self = Self(8);
    /// Its layers, its group or its kind may differ from those at the last update.
    pub(super) const REFILTERED: Self = Self(16);
    /// Its slot has a margin.
    pub(super) const MARGIN: Self = Self(32);
    /// Its slot has a group.
    pub(super) const GROUP: Self = Self(64);
    /// The next update searches the tree for it. This is the whole exponent of the float.
    pub(super) const DISPLACED: Self = Self(f32::INFINITY.to_bits());
    /// The flags that hold until the next update.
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

/// The test of a pair reads only the first half, as [`EntryRows`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub min: Vec3,
    pub flags: Flags,
    pub max: Vec3,
    /// The last frame in which it changed.
    pub changed: Stamp,
    /// Its bound in the tree, which holds its margin and has room to move in.
    /// It is empty if no collider has this index.
    pub fat: Aabb,
    /// Zero if no collider has this index.
    pub generation: u32,
    /// The generation of the collider that [`REPLACED`](Flags::REPLACED) last referred to.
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

    /// Whether the cache has all its candidates in this frame.
    #[inline(always)]
    pub(super) fn is_awake(&self, now: Stamp) -> bool {
        self.has(Flags::CACHED) & (now.since(self.changed) < REST)
    }

    /// Takes new bounds if it is awake and they stay in its fat box with their `margin`, so that its candidates stay
    /// the same.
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

    /// Has the next update find its candidates afresh, by adding its `index` to a `list` that has `len` of them.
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

    /// Whether their bounds meet. Neither is empty.
    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.reaches(other.rows())
    }

    /// Whether its bounds meet those in these `rows`. Neither is empty.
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

/// A bit for each axis on which two entries' bounds meet, and then one if neither is displaced.
#[inline(always)]
pub(super) fn compare_rows([low, high]: &EntryRows, [other_low, other_high]: &EntryRows) -> u32 {
    four_columns(inlined!(|first| {
        let column = inlined!(|row: &[f32; 4]| Narrow::load(row, first));
        Lanes::le(column(low), column(other_high)) & Lanes::le(column(other_low), column(high))
    }))
}

pub(super) const AXES: u32 = 0b111;

/// A bit for each of four columns that passes a `test`, which takes the lanes from some column on.
#[inline(always)]
fn four_columns(test: impl Fn(usize) -> <Narrow as Lanes>::Mask) -> u32 {
    let mut bits = 0;
    for first in (0..4).step_by(Narrow::WIDTH) {
        bits |= test(first).bits() << first;
    }
    bits
}

/// Bounds that are not empty, with a `margin` around them. Rounding keeps the order of two numbers, so those that would
/// meet if this were exact still do.
#[inline(always)]
pub(super) fn padded(bounds: &Aabb, margin: f32) -> Aabb {
    Aabb::new(bounds.min - Vec3::splat(margin), bounds.max + Vec3::splat(margin))
}
