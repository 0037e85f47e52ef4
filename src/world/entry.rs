//! What a frame's loops read of each collider, and the room that a mover gets in the tree.

use bytemuck::{Pod, Zeroable};

use crate::bsp::slack_of;
use crate::lanes::{Lanes, Mask, Narrow};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout};

/// A collider is at rest after this many updates without a change.
pub(super) const REST: u32 = 16;
/// The frames of a steady motion that a fat box has room for, on average.
const AHEAD: f32 = 48.0;
/// The frames of any other motion, such as a turn, that it has room for.
const ASIDE: f32 = 3.0;

/// A mover gets a new fat box at least this often, in case it has shrunk.
const RENEWAL: u32 = 1024;

pub(super) const ALL_AXES: u32 = 0b111;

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
    /// Its shape is not its bounds, so it may miss what those meet.
    pub(super) const SHAPED: u32 = 1;
    /// The next update searches the tree for it.
    pub(super) const DISPLACED: u32 = 2;
    pub(super) const LEVEL: u32 = 4;
    /// All its candidates are cached, unless it has come to rest.
    pub(super) const CACHED: u32 = 8;
    /// Another collider, or none, had this index at the last update.
    pub(super) const REPLACED: u32 = 16;
    /// Its layers or its kind may differ from those at the last update.
    pub(super) const REFILTERED: u32 = 32;
    /// Those that hold until the next update.
    pub(super) const PENDING: u32 = Self::DISPLACED | Self::REPLACED | Self::REFILTERED;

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

    /// Takes new bounds if it is awake and they stay in its fat box, so that its candidates stay the same.
    #[inline(always)]
    pub(super) fn move_within(&mut self, bounds: &Aabb, frame: u32, index: u32) -> bool {
        let (own, fat) = (bounds.wide::<f32>(), self.fat.wide::<f32>());
        let is_held = fat.min.le(own.min) && own.min.le(own.max) && own.max.le(fat.max);
        let stays = self.is_awake(frame) && is_held && !(frame ^ index).is_multiple_of(RENEWAL);
        if stays {
            (self.min, self.max, self.changed) = (bounds.min, bounds.max, frame);
        }
        stays
    }

    /// A bit for each axis on which their bounds meet. Neither is empty.
    #[inline(always)]
    pub(super) fn shared_axes(&self, other: &Self) -> u32 {
        let [own, other]: [&[f32; 16]; 2] =
            [bytemuck::must_cast_ref(self), bytemuck::must_cast_ref(other)];
        let mut axes = 0;
        for axis in (0..3).step_by(Narrow::WIDTH) {
            let reaches = |from: &[f32], to: &[f32]| {
                Lanes::le(Narrow::load(from, axis), Narrow::load(to, 4 + axis))
            };
            axes |= (reaches(own, other) & reaches(other, own)).bits() << axis;
        }
        axes & ALL_AXES
    }

    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.shared_axes(other) == ALL_AXES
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
