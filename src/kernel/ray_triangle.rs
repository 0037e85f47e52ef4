//! A ray against a triangle.
//!
//! The corners are projected along the ray, as in Woop, Benthin and Wald, "Watertight Ray/Triangle
//! Intersection" (2013). Each edge function then has a bound on its error, which sorts lanes into
//! clear misses, clear hits, and the rare rest: rays near an edge, in the plane, or with an end on it.
//! Those are clipped against a thin shell around the triangle. No exact hit is lost, so no ray slips
//! between triangles, at a T-junction either.

use super::facet::rough_normal;
use super::rays::Interval;
use super::triangles::{AXES, Shadow};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::ROUNDING;
use crate::shape::{WideRay, WideTriangle};

/// A ray prepared for many triangles.
#[derive(Clone, Copy)]
pub(crate) struct Aim<L> {
    origin: Wide3<L>,
    direction: Wide3<L>,
    end: L,
    /// Two vectors at right angles to the ray, with no coordinate above one.
    across: [Wide3<L>; 2],
}

/// How a ray meets the planes of some triangles.
pub(crate) struct Crossing<L: Lanes> {
    /// Clearly through the inside.
    pub hit: L::Mask,
    pub unsure: L::Mask,
    distance: L,
    normal: Wide3<L>,
    /// The speed along the normal: positive from the back to the front.
    pub closing: L,
    /// The same without its sign, for a normal of at most unit length.
    steepness: L,
    slack: L,
}

impl<L: Lanes> Aim<L> {
    #[inline(always)]
    pub(crate) fn new(ray: &WideRay<L>) -> Self {
        let (d, size, zero, one) = (ray.direction, ray.direction.abs(), L::zero(), L::splat(1.0));
        let x_leads = size.x.gt(size.y) & size.x.gt(size.z);
        let y_leads = !x_leads & size.y.gt(size.z);
        let lead = L::select(x_leads, d.x, L::select(y_leads, d.y, d.z));
        // A ray without a direction is a point, and any view of it will do.
        let lead = -L::select(lead.abs().gt(zero), lead, one);
        let (x, y, z) = (d.x / lead, d.y / lead, d.z / lead);
        let views = [
            [Wide3::new(y, one, zero), Wide3::new(zero, z, one), Wide3::new(one, zero, x)],
            [Wide3::new(z, zero, one), Wide3::new(one, x, zero), Wide3::new(zero, one, y)],
        ];
        let mut across = [d; 2];
        for side in 0..2 {
            let [by_x, by_y, by_z] = views[side];
            across[side] = Wide3::select(x_leads, by_x, Wide3::select(y_leads, by_y, by_z));
        }
        Self { origin: ray.origin, direction: d, end: ray.end(), across }
    }

    /// Sorts the `live` lanes; `None` if all are clear misses.
    #[inline(always)]
    pub(crate) fn cross(&self, triangle: &WideTriangle<L>, live: L::Mask) -> Option<Crossing<L>> {
        let local = triangle.relative_to(self.origin);
        let slack = local.max_abs().scale(ROUNDING);
        let (x, y) = (local.dots(self.across[0]), local.dots(self.across[1]));
        let (run_x, run_y) = (x.rotated() - x, y.rotated() - y);
        let sides = x.times(run_y) - y.times(run_x);
        let doubt = (run_x.abs() + run_y.abs()) * slack;
        let near = live & ((-doubt).le(sides) | sides.le(doubt));
        if near.none() {
            return None;
        }

        let normal = rough_normal(&local);
        let (height, closing) = (normal.dot(local.a), normal.dot(self.direction));
        let (distance, steepness) = (height / closing, closing.abs() / normal.abs().sum());
        let leeway = (slack + slack) / steepness;
        let within = near
            & ((doubt - sides).max_element().lt(L::zero())
                | (doubt + sides).max_element().lt(L::zero()));
        let hit = within & distance.ge(leeway) & (distance + leeway).le(self.end);
        let missed =
            within & ((distance + leeway).lt(L::zero()) | (distance - leeway).gt(self.end));
        let beside = x.min_element().max(y.min_element()).gt(slack)
            | x.max_element().min(y.max_element()).lt(-slack);
        Some(Crossing {
            hit,
            unsure: near & !(hit | missed | beside),
            distance,
            normal,
            closing,
            steepness,
            slack,
        })
    }

    /// The `live` lanes that are hit, their distances, and their normals, of any length.
    #[inline(always)]
    pub(crate) fn cast(&self, triangle: &WideTriangle<L>, live: L::Mask) -> (L::Mask, L, Wide3<L>) {
        let Some(Crossing { hit, unsure, distance, normal, steepness, slack, .. }) =
            self.cross(triangle, live)
        else {
            return (!L::everywhere(), self.end, self.direction);
        };
        if unsure.none() {
            return (hit, distance, normal);
        }
        let shell = self.clip(&triangle.relative_to(self.origin), slack, unsure);
        // Along the plane its crossing means nothing, and the shell's entry is the first contact.
        let crosses = steepness.gt(self.direction.max_abs().scale(ROUNDING));
        let clamped = L::select(crosses, distance.min(shell.exit), shell.enter)
            .max(shell.enter)
            .min(self.end);
        (hit | unsure & shell.is_open(), L::select(hit, distance, clamped), normal)
    }

    /// When the ray is within `slack` of the triangle along every separating axis.
    #[inline(always)]
    fn clip(&self, local: &WideTriangle<L>, slack: L, wanted: L::Mask) -> Interval<L> {
        let mut shell = Interval { enter: L::zero(), exit: self.end };
        for index in 0..AXES {
            let Shadow { low, high, speed, .. } =
                Shadow::new(index, Wide3::all(L::zero()), local, self.direction);
            shell = Interval::slab(low - slack, high + slack, speed.inverse()).within(shell);
            if (wanted & shell.is_open()).none() {
                break;
            }
        }
        shell
    }
}
