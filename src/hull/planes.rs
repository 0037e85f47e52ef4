//! A hull against planes: its bounds, its side of one, and frusta.

use super::Hull;
use super::convex::{AXES, AnyConvex, PosedCore, ZERO};
use super::polytope::Vector;
use crate::kernel::Sided;
use crate::lanes::dispatch;
use crate::math::tolerance::{GENEROUS, HULL_CONTACT, HULL_SKIN, ROUNDING, ROUNDOFF};
use crate::math::{self, DVec3};
use crate::shape::{Aabb, Capsule, Frustum, Layout, Plane, Shape, WideAabb};

impl Hull<'_> {
    /// The AABB around this hull, rounded outward. It also holds every point that the hull was built from.
    #[inline(never)]
    pub fn aabb(&self) -> Aabb {
        let (PosedCore { anchor, offset, .. }, reach) = (self.body, self.reach());
        let [x, y, z] = AXES.map(|axis| self.extent(axis));
        let (low, high) = (Vector::new(x[0], y[0], z[0]), Vector::new(x[1], y[1], z[1]));
        let skin = Vector::all(reach * HULL_SKIN) + offset.abs().scale(ROUNDING);
        let bounds = WideAabb {
            min: anchor.sub_down(skin - low - offset),
            max: anchor.add_up(offset + high + skin),
        };
        Aabb::from_wide(bounds.or_empty(!self.is_empty()))
    }

    /// The least and the greatest height along a unit `direction`, above the hull's origin.
    #[inline(never)]
    fn extent(&self, direction: Vector) -> [f32; 2] {
        let PosedCore { polytope, axes, scale, .. } = &self.body;
        let local = direction.along(axes);
        let ends = dispatch!(self.backend, L => [polytope.support::<L>(-local), polytope.support::<L>(local)]);
        let [low, high] = ends.map(|end| polytope.vertex(end).dot(local) * scale);
        [low - self.body.radius, high + self.body.radius]
    }

    /// The height of the hull's origin above a plane, and a length that bounds the rounding of any height.
    fn height_and_slack(&self, plane: &Plane) -> (f32, f32) {
        let center = self.body.anchor + self.body.offset;
        (
            plane.wide::<f32>().height(center),
            center.abs().sum() * ROUNDING + self.reach() * HULL_CONTACT,
        )
    }

    /// Whether the hull meets `frustum`. Unless one holds the other, two polyhedra meet only if an edge of one meets
    /// the other. A frustum's edges may be endless.
    #[inline(never)]
    pub(super) fn meets_frustum(&self, frustum: &Frustum) -> bool {
        let [is_kept, is_inside] = self.culled_by(frustum);
        if is_inside || !is_kept {
            return is_kept;
        }
        let (PosedCore { polytope, axes, scale, radius, .. }, reach) = (self.body, self.reach());
        let planes = frustum.planes().map(|plane| {
            // Use less slack: a sharp corner of the frustum magnifies it, and the clipping below is in `f64`.
            let (height, slack) = self.height_and_slack(&plane);
            let slack = slack - reach * (HULL_CONTACT - ROUNDING);
            (
                DVec3::widen(plane.normal.wide::<f32>().along(&axes)),
                f64::from(height) + f64::from(slack),
            )
        });
        // Clips a segment to the front of every plane except the two `skipped`.
        let clip = |[from, to]: [DVec3; 2], skipped: [usize; 2]| {
            let (mut enter, mut exit) = (0.0, 1.0);
            for (_, (normal, height)) in
                planes.iter().enumerate().filter(|(index, _)| !skipped.contains(index))
            {
                match (normal.dot(from) + height, normal.dot(to) + height) {
                    (..0.0, ..0.0) => return None,
                    (start @ ..0.0, end) => enter = math::max(start / (start - end), enter),
                    (start, end @ ..0.0) => exit = math::min(start / (start - end), exit),
                    _ => {}
                }
            }
            (enter <= exit)
                .then(|| [enter, exit].map(|fraction| (from + (to - from) * fraction).round()))
        };

        let vertex = |index| DVec3::widen(polytope.vertex(index) * scale);
        let own_edges = (0..polytope.face_count())
            .flat_map(|face| polytope.edges_of(face).map(|edge| edge.ends));
        let meets = |ends: [usize; 2]| {
            if radius == 0.0 {
                return clip(ends.map(vertex), [6; 2]).is_some();
            }
            let [a, b] = ends.map(|end| self.body.to_world(polytope.vertex(end), scale));
            frustum.intersects(&Capsule::new(a, b, radius + reach * (4.0 * ROUNDOFF)))
        };
        if own_edges.filter(|[from, to]| from < to).chain([[0; 2]]).any(meets) {
            return true;
        }
        let local = Self {
            body: PosedCore { anchor: ZERO, offset: ZERO, axes: AXES, ..self.body },
            ..*self
        };
        (0..36).map(|index| [index / 6 % 6, index % 6]).filter(|[i, j]| i < j).any(|[i, j]| {
            let ((first, low), (second, high)) = (planes[i], planes[j]);
            let along = first.cross(second);
            let nearest = along.cross(second * low - first * high) * (1.0 / along.length_squared());
            // Cut the frustum's edge to the ball around the hull, since the test's slack grows with the edge's length.
            let room = f64::from(reach * GENEROUS) * f64::from(reach * GENEROUS)
                - nearest.length_squared();
            let half = along * libm::sqrt(room / along.length_squared());
            room >= 0.0
                && clip([nearest - half, nearest + half], [i, j]).is_some_and(|[a, b]| {
                    local.touches(&AnyConvex::of(&Capsule::new(a, b, 0.0)), 0.0)
                })
        })
    }
}

impl Sided for Hull<'_> {
    fn sides_of(&self, plane: &Plane) -> [bool; 2] {
        let ((height, slack), [low, high]) =
            (self.height_and_slack(plane), self.extent(plane.normal.wide()));
        let is_valid = !self.is_empty() && !plane.is_empty();
        [is_valid && height + high >= -slack, is_valid && height + low <= slack]
    }

    fn culled_by(&self, frustum: &Frustum) -> [bool; 2] {
        let mut is_inside = true;
        let is_kept = !self.is_empty()
            && !Shape::is_empty(frustum)
            && frustum.planes().iter().all(|plane| {
                let (height, slack) = self.height_and_slack(plane);
                // The sphere around the hull settles most planes.
                if height.abs() > self.reach() + slack {
                    return height > 0.0;
                }
                let [low, high] = self.extent(plane.normal.wide());
                is_inside &= height + low >= -slack;
                height + high >= -slack
            });
        [is_kept, is_kept && is_inside]
    }
}
