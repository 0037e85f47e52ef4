//! The nearest point that a few half-spaces allow.
//!
//! This is Seidel's incremental method ("Small-dimensional linear programming and convex hulls made
//! easy", 1991). If the best point so far breaks the next plane, the new best point lies on that plane,
//! which leaves the same problem with one dimension fewer. Unlike pushing out of each plane in turn, it
//! is exact in a sharp corner.

use crate::math::Vec3;

/// Up to `N` planes. Each allows the points whose dot product with its unit normal is at least its offset.
pub(super) struct Planes<const N: usize> {
    /// The newest is last. A normal of zero allows everything.
    planes: [(Vec3, f32); N],
}

impl<const N: usize> Planes<N> {
    pub(super) fn new() -> Self {
        Self { planes: [(Vec3::ZERO, 0.0); N] }
    }

    /// When there is no room, the oldest goes.
    pub(super) fn push(&mut self, normal: Vec3, offset: f32) {
        push(&mut self.planes, (normal, offset));
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Vec3) -> bool) {
        self.planes
            .iter_mut()
            .filter(|plane| !keep(plane.0))
            .for_each(|plane| *plane = (Vec3::ZERO, 0.0));
    }

    /// The part of `wish` that planes through the origin allow, give or take a fraction of its length.
    pub(super) fn clip(&self, wish: Vec3, fraction: f32) -> Vec3 {
        clip(&self.planes, wish, fraction)
    }

    /// The point nearest to `target` that is at most `slack` behind every plane.
    pub(super) fn nearest(&self, target: Vec3, slack: f32) -> Option<Vec3> {
        nearest(&self.planes, target, slack)
    }
}

#[inline(never)]
fn push(planes: &mut [(Vec3, f32)], mut plane: (Vec3, f32)) {
    planes.iter_mut().rev().for_each(|slot| core::mem::swap(slot, &mut plane));
}

#[inline(never)]
fn clip(planes: &[(Vec3, f32)], wish: Vec3, fraction: f32) -> Vec3 {
    let slack = fraction * wish.max_abs();
    // What rounding leaves in a corner has no direction worth a sweep.
    nearest(planes, wish, slack).filter(|free| free.max_abs() > slack).unwrap_or(Vec3::ZERO)
}

#[inline(never)]
fn nearest(planes: &[(Vec3, f32)], target: Vec3, slack: f32) -> Option<Vec3> {
    let depth = |&(normal, offset): &(Vec3, f32), point: Vec3| offset - normal.dot(point);
    let onto = |plane: &(Vec3, f32), point: Vec3, direction: Vec3| {
        point + direction * (depth(plane, point) / plane.0.dot(direction))
    };
    let mut best = target;
    for (count, first) in planes.iter().enumerate() {
        if depth(first, best) > slack {
            let on_first = onto(first, target, first.0);
            best = on_first;
            for (count, second) in planes.iter().take(count).enumerate() {
                if depth(second, best) > slack {
                    let crease = first.0.cross(second.0);
                    best = onto(second, on_first, crease.cross(first.0));
                    for third in planes.iter().take(count) {
                        if depth(third, best) > slack {
                            best = onto(third, best, crease);
                        }
                    }
                }
            }
        }
    }
    // Planes that leave no room end in a point that breaks one of them, or that is not finite.
    (best.is_finite() && planes.iter().all(|plane| depth(plane, best) <= slack)).then_some(best)
}
