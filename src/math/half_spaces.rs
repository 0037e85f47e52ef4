//! The nearest point that a few half-spaces allow.
//!
//! This is Seidel's incremental method ("Small-dimensional linear programming and convex hulls made
//! easy", 1991). If the best point so far breaks the next plane, the new best point lies on that plane,
//! which leaves the same problem with one dimension fewer. Unlike pushing out of each plane in turn, it
//! is exact in a sharp corner.

use super::Vec3;

/// The point nearest to `target` that is at most `slack` behind every plane. Each plane allows the points whose dot
/// product with its unit normal is at least its offset.
#[inline(never)]
pub(crate) fn nearest_allowed(planes: &[(Vec3, f32)], target: Vec3, slack: f32) -> Option<Vec3> {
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
