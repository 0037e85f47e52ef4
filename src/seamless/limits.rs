//! The planes that a move must keep to, and the shortest move that does.

use super::planes::{ContactPlane, PLANES, Role, Solution};
use super::shapes::ContactShape;
use crate::math::{self, Vec3};

/// Half-spaces that constrain a move. Each is a unit normal, and how deep the true shape is below its plane.
#[derive(Clone)]
pub(super) struct Limits {
    planes: [(Vec3, f32); 2 * PLANES],
    len: usize,
}

impl Limits {
    pub(super) const NONE: Self = Self { planes: [(Vec3::ZERO, 0.0); _], len: 0 };

    pub(super) fn of(solution: &Solution) -> Self {
        let mut limits = Self::NONE;
        limits.add_planes(solution);
        limits
    }

    pub(super) fn of_real(solution: &Solution) -> Self {
        let mut limits = Self::NONE;
        solution
            .real()
            .for_each(|(_, plane)| limits.push(plane.normal, -solution.true_distance(plane)));
        limits
    }

    pub(super) fn push(&mut self, normal: Vec3, depth: f32) {
        if let Some(slot) = self.planes.get_mut(self.len) {
            (*slot, self.len) = ((normal, depth), self.len + 1);
        }
    }

    /// Adds the real planes of `solution`. If its pose is not free, also adds the ghosts that the shape is in, because
    /// penetration depths cannot tell a ghost from a real contact.
    pub(super) fn add_planes(&mut self, solution: &Solution) {
        let is_free = solution.is_free();
        for plane in solution.planes() {
            if plane.role == Role::Real
                || plane.role == Role::Ghost && !is_free && plane.distance < 0.0
            {
                self.push(plane.normal, -solution.true_distance(plane));
            }
        }
    }

    /// Adds a plane for each ghost within `reach`, so that no move runs into its piece.
    pub(super) fn add_ghosts(&mut self, solution: &Solution, shape: &dyn ContactShape, reach: f32) {
        for plane in solution.planes() {
            if let Some((normal, depth)) = ghost_limit(plane, solution, shape, reach) {
                self.push(normal, depth);
            }
        }
    }

    /// The shortest move that clears every plane by `lift`, or in a tight fit just clears them. `None` if no move does.
    #[inline(never)]
    pub(super) fn shortest(&self, lift: f32) -> Option<Vec3> {
        let (mut lifted, len) = (self.planes, self.len.min(2 * PLANES));
        lifted[..len].iter_mut().for_each(|plane| plane.1 += lift);
        let nearest =
            |planes: &[(Vec3, f32)]| math::nearest_allowed(planes, Vec3::ZERO, lift / 8.0);
        nearest(&lifted[..len]).or_else(|| nearest(&self.planes[..len]))
    }

    /// Keeps only the active constraints: the planes that a move by `offset` clears by at most twice `lift`.
    pub(super) fn retain_active(&mut self, offset: Vec3, lift: f32) {
        let (all, len) = (self.planes, core::mem::take(&mut self.len));
        let active =
            all.iter().take(len).filter(|(normal, depth)| normal.dot(offset) <= depth + 2.0 * lift);
        active.take(PLANES).for_each(|&(normal, depth)| self.push(normal, depth));
    }
}

/// The normal and depth with which a ghost `plane` limits a move; `None` if it is no ghost or is beyond `reach`. The
/// shape or its core must be free in the solution's pose. The limit is the triangle's face if the shape is above that,
/// as on a concave surface, and otherwise the ghost's own plane.
#[inline(never)]
pub(super) fn ghost_limit(
    plane: &ContactPlane,
    solution: &Solution,
    shape: &dyn ContactShape,
    reach: f32,
) -> Option<(Vec3, f32)> {
    (plane.role == Role::Ghost && plane.distance <= reach).then(|| {
        let above_face = plane.face.dot(shape.farthest(-plane.face) - plane.point);
        // The true shape's height above the face's plane, if the shape just touches that plane in the free pose.
        let least = solution.pose.true_distance(
            plane.point,
            plane.face,
            -solution.lift / 4.0 - shape.radius() * f32::from(!solution.is_free()),
        );
        if plane.triangle.is_some() && above_face >= least {
            (plane.face, -above_face)
        } else {
            (plane.normal, -solution.true_distance(plane))
        }
    })
}
