//! Whether a hull holds the whole of another shape.

use super::Hull;
use super::convex::{AnyConvex, ZERO};
use super::polytope::Vector;
use crate::lanes::dispatch;
use crate::math;
use crate::math::tolerance::{HULL_CONTACT, HULL_SKIN};
use crate::shape::{Cylinder, Layout};

impl Hull<'_> {
    /// Whether all of `inner`, which is no cylinder, is in this hull.
    #[inline(never)]
    pub(crate) fn holds(&self, inner: &AnyConvex) -> bool {
        let corners = self.paired(inner, ZERO, |pair, body| {
            let slack = self.slack_for(body.reach + body.radius);
            let holds =
                |index| self.holds_ball(pair.vertex_b(index) * pair.unit, body.radius, slack);
            Some((0..pair.b.vertex_count).all(holds))
        });
        corners == Some(true)
    }

    /// Whether the cylinder `inner` is in this hull, which it is if the hull holds a polygon around each rim. That
    /// polygon is found one corner at a time, with shorter sides wherever a corner sticks out.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn holds_cylinder(&self, inner: &Cylinder) -> bool {
        /// The tangent of half the angle of the shortest side. Its corner is 2^-21 of the radius from the rim.
        const SHORTEST: f32 = 1.0 / 1024.0;

        let (frame, slack) =
            (inner.wide::<f32>().frame(), self.slack_for(inner.half_height + inner.radius));
        let (center, [u, v, axis]) =
            (self.body.to_local(frame.center), frame.axes.map(|it| it.along(&self.body.axes)));
        let holds_quarter = |middle: Vector, [first, second]: [Vector; 2]| {
            // Progress around the quarter circle and the next step, both as tangents of half angles.
            let (mut done, mut step) = (0.0, 1.0);
            while done < 1.0 && step >= SHORTEST {
                let next = math::min(done + step, 1.0);
                // The tangents to the circle at the two angles meet here.
                let corner = (first * (1.0 - done * next) + second * (done + next))
                    * (inner.radius / (1.0 + done * next));
                (done, step) = if self.holds_ball(middle + corner, 0.0, slack) {
                    (next, step * 1.5)
                } else {
                    (done, step / 2.0)
                };
            }
            done >= 1.0
        };
        let holds_rim = |middle: Vector| {
            [[u, v], [v, -u], [-u, -v], [-v, u]].into_iter().all(|it| holds_quarter(middle, it))
        };
        let half = axis * inner.half_height;
        !self.is_empty()
            && !inner.is_empty()
            && holds_rim(center + half)
            && holds_rim(center - half)
    }

    /// How far a shape of this `reach` may stick out of the hull, and still count as contained.
    fn slack_for(&self, reach: f32) -> f32 {
        self.body.reach * HULL_SKIN + (self.body.radius + reach) * HULL_CONTACT
    }

    /// Whether the hull holds a ball, within `slack`. The `center` is in the hull's own frame.
    fn holds_ball(&self, center: Vector, radius: f32, slack: f32) -> bool {
        let (body, room) = (&self.body, self.body.radius - radius + slack);
        let (_, height) =
            dispatch!(self.backend, L => body.polytope.nearest_plane::<L>(center, body.scale));
        // Near a sharp corner, a point can be within `room` of every plane and yet far outside, so check its true
        // distance.
        let is_inside = height < -slack || room < 0.0;
        height <= room && (is_inside || self.offset_to(center, [room; 2]).is_some())
    }
}
