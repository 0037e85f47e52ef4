//! A ray against a triangle.
//!
//! The projection is that of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
//!
//! 1. Move the ray's origin to zero, and rename the axes so that the ray moves fastest along the last.
//! 2. Shear the corners along the ray. The ray becomes the origin of a plane, and the triangle lies flat in it.
//! 3. For each edge, compute an *edge function*, whose sign says on which side of the edge the origin is. The ray's
//!    line passes through the triangle if the three signs agree.
//! 4. Compare each with a bound on its rounding error. That sorts the lanes into clear misses, clear hits, and the
//!    rare rest: rays near an edge, in the triangle's plane, or with an end on it.
//! 5. Clip those rare rays against a thin shell around the triangle.
//!
//! No exact hit is lost, so no ray slips between triangles, at a T-junction either.

use super::facet::rough_normal;
use super::rays::Interval;
use super::triangles::{AXES, Shadow};
use crate::lanes::{Chunk, Lanes, MAX_WIDTH, Mask, Wide3, inlined, rarely};
use crate::math::tolerance::ROUNDING;
use crate::shape::{Twin, WideRay, WideTriangle};

/// A ray prepared for many triangles.
#[derive(Clone, Copy)]
pub(crate) struct ShearedRay<L: Lanes> {
    origin: Wide3<L>,
    direction: Wide3<L>,
    end: L,
    /// Whether x, or else y, is the *leading* axis: the one along which the ray moves fastest.
    leads: [L::Mask; 2],
    /// The origin in the ray's view, whose axes are renamed so that the leading one is last.
    pub(super) origin_in_view: Wide3<L>,
    /// The shear factors of x and y that project the view along the ray. Neither exceeds one in magnitude.
    pub(super) shear: [L; 2],
}

/// The part of the ray-triangle test that is shared by all rays with one origin and one leading axis.
#[derive(Clone, Copy)]
pub(crate) struct RelativeTriangle<L> {
    /// The triangle relative to the ray's origin. `view` has the ray's leading axis last, and `local` keeps the
    /// axes as they are.
    pub(super) view: WideTriangle<L>,
    local: WideTriangle<L>,
    slack: L,
    /// The triangle's normal, of any length.
    pub normal: Wide3<L>,
    /// The plane's offset from the origin, in lengths of the normal.
    height: L,
    /// The sum of the magnitudes of the normal's coordinates, which is at least its length.
    weight: L,
}

impl<L: Lanes> RelativeTriangle<L> {
    #[inline(always)]
    pub(crate) fn columns(&self) -> [Chunk; 24] {
        let mut columns = [Chunk::ZERO; 24];
        let Self { view, local, slack, normal, height, weight } = *self;
        let rest = Wide3::new(slack, height, weight);
        let vectors = [view.a, view.b, view.c, local.a, local.b, local.c, normal, rest];
        for (vector, columns) in vectors.iter().zip(columns.as_chunks_mut::<3>().0) {
            for axis in 0..3 {
                vector.on(axis).store(&mut columns[axis].0, 0);
            }
        }
        columns
    }

    /// Broadcasts one `lane` of the `columns` that `Self::columns` stored.
    #[inline(always)]
    pub(crate) fn splat(columns: &[Chunk; 24], lane: usize) -> Self {
        let column = inlined!(|column: usize| L::splat(columns[column].0[lane % MAX_WIDTH]));
        let [a, b, c] =
            [Wide3::read(&column, 9), Wide3::read(&column, 12), Wide3::read(&column, 15)];
        let (view, local, normal) =
            (Twin::read(&column), WideTriangle { a, b, c }, Wide3::read(&column, 18));
        Self { view, local, normal, slack: column(21), height: column(22), weight: column(23) }
    }
}

/// How a ray meets the planes of some triangles.
pub(crate) struct Crossing<L: Lanes> {
    /// The lanes in which the ray clearly passes through the triangle's interior.
    pub hit: L::Mask,
    pub unsure: L::Mask,
    distance: L,
    /// The ray's direction dotted with the triangle's normal: positive from the back to the front.
    pub closing: L,
    /// The magnitude of `closing`, rescaled to a normal of at most unit length.
    steepness: L,
}

impl<L: Lanes> ShearedRay<L> {
    #[inline(always)]
    pub(crate) fn new(ray: &WideRay<L>) -> Self {
        Self::until(ray, ray.end())
    }

    /// Like `new`, for a caller that has already computed the ray's `end`.
    #[inline(always)]
    pub(crate) fn until(&WideRay { origin, direction, .. }: &WideRay<L>, end: L) -> Self {
        let size = direction.abs();
        let x_leads = size.x.gt(size.y) & size.x.gt(size.z);
        let leads = [x_leads, !x_leads & size.y.gt(size.z)];
        let Wide3 { x, y, z: lead } = in_view(leads, direction);
        // A ray without a direction is a point, and any view of it will do.
        let lead = -L::select(lead.abs().gt(L::zero()), lead, L::splat(1.0));
        let (origin_in_view, shear) = (in_view(leads, origin), [x / lead, y / lead]);
        Self { origin, direction, end, leads, origin_in_view, shear }
    }

    /// The ray, up to its end.
    #[inline(always)]
    pub(crate) fn ray(&self) -> WideRay<L> {
        WideRay { origin: self.origin, direction: self.direction, max_distance: self.end }
    }

    /// The lanes whose ray moves fastest along `axis`.
    #[inline(always)]
    pub(crate) fn leads_on(&self, axis: usize) -> L::Mask {
        self.leads.get(axis).copied().unwrap_or(!(self.leads[0] | self.leads[1]))
    }

    /// The indices of the world's axes in the order of the first lane's view, which has the leading axis last.
    #[inline(always)]
    pub(crate) fn axes(&self) -> [usize; 3] {
        let (x_leads, y_leads) = (self.leads[0].bits() & 1, self.leads[1].bits() & 1);
        // The constant lists the axes x, y, z, x, y in two bits each. The shift picks three in a row.
        let axes = 0b01_00_10_01_00 >> (2 * x_leads + 4 * y_leads);
        [axes & 3, axes >> 2 & 3, axes >> 4 & 3]
    }

    /// Permutes a triangle's axes into each lane's view. Where the lanes share their [`axes`](Self::axes), loading the
    /// triangle's columns in that order gives the same result at no cost.
    #[inline(always)]
    pub(crate) fn view(&self, &WideTriangle { a, b, c }: &WideTriangle<L>) -> WideTriangle<L> {
        let leads = self.leads;
        WideTriangle { a: in_view(leads, a), b: in_view(leads, b), c: in_view(leads, c) }
    }

    /// Prepares `triangle` for the test, relative to the ray's origin. `view` is the same triangle after
    /// [`view`](Self::view).
    #[inline(always)]
    pub(crate) fn project(
        &self,
        triangle: &WideTriangle<L>,
        view: &WideTriangle<L>,
    ) -> RelativeTriangle<L> {
        let (local, view) =
            (triangle.relative_to(self.origin), view.relative_to(self.origin_in_view));
        let (slack, normal) = (view.max_abs().scale(ROUNDING), rough_normal(&local));
        RelativeTriangle {
            view,
            slack,
            local,
            normal,
            height: normal.dot(local.a),
            weight: normal.abs().sum(),
        }
    }

    /// Classifies the `live` lanes as clear hits, clear misses or unsure; `None` if all are clear misses.
    #[inline(always)]
    pub(crate) fn cross(
        &self,
        triangle: &RelativeTriangle<L>,
        live: L::Mask,
    ) -> Option<Crossing<L>> {
        let &RelativeTriangle {
            view: WideTriangle { a, b, c }, slack, normal, height, weight, ..
        } = triangle;
        let depth = Wide3::new(a.z, b.z, c.z);
        let x = Wide3::new(a.x, b.x, c.x) + depth * self.shear[0];
        let y = Wide3::new(a.y, b.y, c.y) + depth * self.shear[1];
        let (run_x, run_y) = (x.rotated() - x, y.rotated() - y);
        let sides = x.times(run_y) - y.times(run_x);
        let doubt = (run_x.abs() + run_y.abs()) * slack;
        let near = live & ((-doubt).le(sides) | sides.le(doubt));
        if near.none() {
            return None;
        }

        let closing = normal.dot(self.direction);
        let (distance, steepness) = (height / closing, closing.abs() / weight);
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
            closing,
            steepness,
        })
    }

    /// The `live` lanes that are hit, and their distances; `None` if all are clear misses.
    #[inline(always)]
    pub(crate) fn cast(
        &self,
        triangle: &RelativeTriangle<L>,
        live: L::Mask,
    ) -> Option<(L::Mask, L)> {
        let Crossing { hit, unsure, distance, steepness, .. } = self.cross(triangle, live)?;
        if unsure.none() {
            return Some((hit, distance));
        }
        rarely();
        // A shell of infinite thickness would hold every ray.
        let unsure = unsure & triangle.slack.lt(L::splat(f32::INFINITY));
        let shell = self.clip(&triangle.local, triangle.slack, unsure);
        // For a ray parallel to the plane the crossing distance means nothing, so its first contact is where it
        // enters the shell.
        let crosses = steepness.gt(self.direction.max_abs().scale(ROUNDING));
        let clamped = L::select(crosses, distance.min(shell.exit), shell.enter)
            .max(shell.enter)
            .min(self.end);
        Some((hit | unsure & shell.is_open(), L::select(hit, distance, clamped)))
    }

    /// The interval of distances in which the ray is within `slack` of the triangle along every separating axis.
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

/// A vector with its axes renamed so that the leading one is last.
#[inline(always)]
fn in_view<L: Lanes>([x_leads, y_leads]: [L::Mask; 2], vector: Wide3<L>) -> Wide3<L> {
    let (x_last, y_last) = (vector.rotated(), vector.rotated().rotated());
    Wide3::select(x_leads, x_last, Wide3::select(y_leads, y_last, vector))
}
