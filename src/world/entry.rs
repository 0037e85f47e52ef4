//! What a frame's loops read of each collider, and the room that a mover gets in the tree.

use core::ops::BitAnd;

use bytemuck::{Pod, Zeroable};

use crate::bsp::slack_of;
use crate::lanes::{Lanes, Mask, Narrow, inlined};
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// A collider is at rest after this many updates without a change.
pub(super) const REST: u32 = 16;
/// The frames of a steady motion that a fat box has room for, on average.
const AHEAD: f32 = 48.0;
/// The frames of any other motion, such as a turn, that it has room for.
const ASIDE: f32 = 3.0;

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
    /// Its layers or its kind may differ from those at the last update.
    pub(super) const REFILTERED: Self = Self(16);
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
    /// Its bound in the tree, which has room to move in. It is empty if no collider has this index.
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

    /// Takes new bounds if it is awake and they stay in its fat box, so that its candidates stay the same.
    #[inline(always)]
    pub(super) fn move_within(&mut self, bounds: &Aabb, now: Stamp, index: u32) -> bool {
        let Aabb { min, max } = *bounds;
        let (low, high) = ([min.x, min.y, min.z, max.x], [max.x, max.y, max.z, max.z]);
        let fat: &[f32] = &bytemuck::must_cast_ref::<Self, [f32; 16]>(self)[8..];
        let held = compare([(fat, &low), (&low, &high), (&high, &fat[3..])]);
        let stays =
            held & AXES == AXES && self.is_awake(now) && !(now.0 ^ index).is_multiple_of(RENEWAL);
        if stays {
            (self.min, self.max, self.changed) = (min, max, now);
        }
        stays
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
    compare([(low, other_high), (other_low, high)])
}

pub(super) const AXES: u32 = 0b111;

/// A bit for each of four columns in which the first row of each pair is no greater than the second.
#[inline(always)]
fn compare<const N: usize>(pairs: [(&[f32], &[f32]); N]) -> u32 {
    let mut bits = 0;
    for first in (0..4).step_by(Narrow::WIDTH) {
        let test =
            inlined!(|(low, high)| Lanes::le(Narrow::load(low, first), Narrow::load(high, first)));
        let mut all = test(pairs[0]);
        for pair in 1..N {
            all = all.bitand(test(pairs[pair]));
        }
        bits |= all.bits() << first;
    }
    bits
}

/// The least fat box. A search of the tree must reach a collider whatever the bounds above it, or results would
/// depend on history. So its leaf is wider than any test errs.
pub(super) fn snug(bounds: &Aabb) -> Aabb {
    let slack = Vec3::splat(2.0 * slack_of(bounds));
    if bounds.is_empty() { Aabb::EMPTY } else { Aabb::new(bounds.min - slack, bounds.max + slack) }
}

/// A fat box for bounds that go on changing as they just did, unless that is too fast to be worth one.
///
/// Things that start together would all need their next box in the same frame, so `seed` varies its room.
pub(super) fn fattened(before: &Aabb, now: &Aabb, seed: u32) -> Option<Aabb> {
    let (down, up, size) = (before.min - now.min, now.max - before.max, now.size().max_abs());
    let speed = math::max(down.max_abs(), up.max_abs());
    if !(down.is_finite() && up.is_finite() && 2.0 * speed <= size) {
        return None;
    }
    let chance = f32::from((seed.wrapping_mul(0x9e37_79b9) >> 24) as u8) / 256.0;
    let frames = math::min(size / speed, AHEAD) * (0.25 + 1.5 * chance);
    let (Aabb { min, max }, aside) = (snug(now), Vec3::splat(math::min(ASIDE * speed, size / 8.0)));
    Some(Aabb::new(min - (down * frames).max(aside), max + (up * frames).max(aside)))
}
