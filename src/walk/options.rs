//! What a game chooses about walking.

use crate::math::{self, Vec3};

/// The default slope limit: the cosine of 46 degrees, so that every ramp that was meant to have 45 is walkable.
pub(super) const DEFAULT_MIN_UP: f32 = 0.694_658_4;

/// The largest step height or snap distance, to which an infinite one is clamped: 2^24, the end of
/// the contract's range.
const LONGEST: f32 = 16_777_216.0;

/// How a character walks.
///
/// ```
/// use widehit::Walk;
///
/// const HERO: Walk = Walk::Y_UP.with_step_height(0.4).with_max_slope(50_f32.to_radians());
/// let on_a_planet = Walk::new([3.0, 4.0, 12.0]).with_step_height(0.4).with_flat_foot(true);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Walk {
    pub(super) up: Vec3,
    /// The cosine of the steepest slope that is ground.
    pub(super) min_up: f32,
    pub(super) step_height: f32,
    snap_distance: Option<f32>,
    pub(super) skin: f32,
    pub(super) constant_speed: bool,
    pub(super) flat_foot: bool,
}

impl Walk {
    /// `Walk::new(Vec3::Y)`, as a constant.
    pub const Y_UP: Self = Self {
        up: Vec3::Y,
        min_up: DEFAULT_MIN_UP,
        step_height: 0.0,
        snap_distance: None,
        skin: 0.0,
        constant_speed: false,
        flat_foot: false,
    };

    /// `Walk::new(Vec3::Z)`, as a constant.
    pub const Z_UP: Self = Self { up: Vec3::Z, ..Self::Y_UP };

    /// Walking on slopes of up to 46 degrees, without steps and with the thinnest safe skin.
    ///
    /// `up` may have any length. If it is zero or not finite there is no ground, and the mover slides
    /// along everything, as if it flew.
    pub fn new(up: impl Into<Vec3>) -> Self {
        Self { up: up.into().normalized().unwrap_or(Vec3::ZERO), ..Self::Y_UP }
    }

    /// The steepest slope that is ground, in radians. The mover slides down steeper ones, and crosses
    /// them only if they rise no more than the step height.
    pub const fn with_max_slope(self, radians: f32) -> Self {
        // The margin keeps a slope of exactly this angle walkable, however its normal is rounded.
        let min_up = math::cos(within(radians, 0.0, 1.6)) - 1e-6;
        Self { min_up: within(min_up, 1e-3, 1.0), ..self }
    }

    /// The highest obstacle that the mover crosses, whatever its shape.
    pub const fn with_step_height(self, height: f32) -> Self {
        Self { step_height: within(height, 0.0, LONGEST), ..self }
    }

    /// The farthest that the mover follows the ground down. Unless set, it is the step height.
    ///
    /// Any distance keeps it on a downward slope. With zero it leaves the ground there too.
    pub const fn with_snap_distance(self, distance: f32) -> Self {
        Self { snap_distance: Some(within(distance, 0.0, LONGEST)), ..self }
    }

    /// Whether slopes leave the horizontal part of a motion as it is, in speed and heading.
    ///
    /// Otherwise an uphill motion is projected onto the slope, which slows it and turns it aside.
    pub const fn with_constant_speed(self, constant_speed: bool) -> Self {
        Self { constant_speed, ..self }
    }

    /// Whether a sphere or capsule keeps its height at a ledge until it is clear of it, as a box does.
    ///
    /// Otherwise it rolls over the edge, and slides off when the contact gets too steep.
    pub const fn with_flat_foot(self, flat_foot: bool) -> Self {
        Self { flat_foot, ..self }
    }

    /// The gap that the mover keeps from the level, where there is room for it.
    ///
    /// It is never less than four times the [slop](crate::Bsp::sweep) of the triangles nearby.
    pub const fn with_skin(self, skin: f32) -> Self {
        Self { skin: within(skin, 0.0, f32::INFINITY), ..self }
    }

    pub(super) fn snap_distance(&self) -> f32 {
        self.snap_distance.unwrap_or(self.step_height)
    }
}

/// Clamps `value`. Unlike `f32::clamp`, this cannot panic, and turns a NaN into `low`.
const fn within(value: f32, low: f32, high: f32) -> f32 {
    if value > high {
        high
    } else if value > low {
        value
    } else {
        low
    }
}
