//! The last few planes that a walker has met, and the moves that they allow.

use crate::math::{Vec3, nearest_allowed};

/// Up to `N` planes. Each allows the points whose dot product with its unit normal is at least its offset.
pub(super) struct Planes<const N: usize> {
    /// The newest is last. A normal of zero allows everything.
    planes: [(Vec3, f32); N],
}

impl<const N: usize> Planes<N> {
    pub(super) fn new() -> Self {
        Self { planes: [(Vec3::ZERO, 0.0); N] }
    }

    /// Adds a plane, and drops the oldest if there is no room.
    pub(super) fn push(&mut self, normal: Vec3, offset: f32) {
        push(&mut self.planes, (normal, offset));
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Vec3) -> bool) {
        self.planes
            .iter_mut()
            .filter(|plane| !keep(plane.0))
            .for_each(|plane| *plane = (Vec3::ZERO, 0.0));
    }

    /// The motion nearest to `wish` that the planes allow, to within `fraction` of its length. They must pass
    /// through the origin.
    pub(super) fn clip(&self, wish: Vec3, fraction: f32) -> Vec3 {
        clip(&self.planes, wish, fraction)
    }

    /// The point nearest to `target` that is at most `slack` behind every plane.
    pub(super) fn nearest(&self, target: Vec3, slack: f32) -> Option<Vec3> {
        nearest_allowed(&self.planes, target, slack)
    }
}

#[inline(never)]
fn push(planes: &mut [(Vec3, f32)], mut plane: (Vec3, f32)) {
    planes.iter_mut().rev().for_each(|slot| core::mem::swap(slot, &mut plane));
}

#[inline(never)]
fn clip(planes: &[(Vec3, f32)], wish: Vec3, fraction: f32) -> Vec3 {
    let slack = fraction * wish.max_abs();
    // In a corner, a remainder within the slack is only rounding, and is not worth a sweep.
    nearest_allowed(planes, wish, slack).filter(|free| free.max_abs() > slack).unwrap_or(Vec3::ZERO)
}
