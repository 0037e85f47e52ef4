//! What a frame's loops read of each collider, and the room that a mover gets in the tree.

use bytemuck::{Pod, Zeroable};

use crate::bsp::slack_of;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// A collider is at rest after this many updates without a change.
pub(super) const REST: u32 = 16;
/// The frames of a steady motion that a fat box has room for, on average.
const AHEAD: f32 = 48.0;
/// The frames of any other motion, such as a turn, that it has room for.
const ASIDE: f32 = 3.0;

/// A bit for each kind that is treated apart.
#[derive(Clone, Copy)]
pub(super) struct Kind(pub u32);

#[allow(non_upper_case_globals, reason = "these mirror the variants of `AnyShape`")]
impl Kind {
    pub(super) const Sphere: Self = Self(0);
    pub(super) const Obb: Self = Self(0);
    pub(super) const Capsule: Self = Self(0);
    pub(super) const Hull: Self = Self(0);
    pub(super) const Aabb: Self = Self(Entry::AABB);
    pub(super) const Level: Self = Self(Entry::LEVEL);
}

/// The test of a pair reads only the first half.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub min: Vec3,
    /// The last frame in which it changed.
    pub changed: u32,
    pub max: Vec3,
    pub flags: u32,
    /// Its bound in the tree, which has room to move in.
    pub fat: Aabb,
    /// Zero if no collider has this index.
    pub generation: u32,
    /// The root of its [partners](super::partners).
    pub partners: u32,
}

impl Entry {
    /// Its bounds are its shape.
    pub(super) const AABB: u32 = 1;
    pub(super) const LEVEL: u32 = 2;
    /// The next update searches the tree for it.
    pub(super) const DISPLACED: u32 = 4;
    /// All its candidates are cached, unless it has come to rest.
    pub(super) const CACHED: u32 = 8;
    /// Another collider, or none, had this index at the last update.
    pub(super) const REPLACED: u32 = 16;

    #[inline(always)]
    pub(super) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Aabb {
        Aabb { min: self.min, max: self.max }
    }

    /// Whether the cache has all its candidates in this frame.
    #[inline(always)]
    pub(super) fn is_awake(&self, frame: u32) -> bool {
        self.has(Self::CACHED) & (frame.wrapping_sub(self.changed) < REST)
    }

    /// Whether their bounds meet. Neither is empty.
    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        let [[low, high, ..], [other_low, other_high, ..]]: [&[[f32; 4]; 4]; 2] =
            [bytemuck::must_cast_ref(self), bytemuck::must_cast_ref(other)];
        let mut axes = 0;
        for axis in 0..4 {
            axes |= u32::from((low[axis] <= other_high[axis]) & (other_low[axis] <= high[axis]))
                << axis;
        }
        axes & 0b111 == 0b111
    }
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
