//! The distance between two cores, by the method of Gilbert, Johnson and Keerthi (1988).
//!
//! It keeps a simplex in their Minkowski difference. Each step adds the difference that lies farthest toward the
//! origin, and keeps the face that is then nearest.
//!
//! In `f32` that goes astray on thin and nearly parallel shapes, so the result checks itself. The gap along the
//! normal bounds the distance from below, and the two weighted points bound it from above. If the bounds
//! disagree, the search runs again in `f64`.

use super::pair::{Difference, Pair};
use super::polytope::{Polytope, Vector};
use super::simplex::{Point, Simplex};
use crate::lanes::{Lanes, inlined};
use crate::math::{self, DVec3};

/// The steps of the fast search, and of the careful one. Two hulls of the greatest size seldom need twenty.
const FAST_STEPS: usize = 32;
const CAREFUL_STEPS: usize = 128;

/// A point of each core.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub on_a: Vector,
    /// From there to the point of `b`.
    pub offset: Vector,
    pub distance: f32,
    /// From `a` toward `b`, and the gap along it. They mean nothing if the search ended `near`.
    pub normal: Vector,
    pub gap: f32,
}

/// Distances at which a search can end early.
#[derive(Clone, Copy)]
pub(super) struct Enough {
    /// Any two points that are this near will do.
    pub near: f32,
    /// Beyond this there is no result.
    pub far: f32,
}

impl Pair<'_> {
    /// The nearest points, if they are not too far apart. The search starts along `guess`.
    #[inline(always)]
    pub(super) fn nearest<L: Lanes>(&self, guess: Vector, enough: Enough) -> Option<Nearest> {
        L::outlined(inlined!(|| {
            let found = self.descend(
                guess,
                enough,
                FAST_STEPS,
                inlined!(|toward| self.lowest::<L>(toward)),
            )?;
            let slack = self.grain + self.grain;
            if found.distance <= enough.near + self.grain || found.distance - found.gap <= slack {
                return Some(found);
            }
            self.nearest_in_double(guess, enough)
        }))
    }

    #[cold]
    #[inline(never)]
    fn nearest_in_double(&self, guess: Vector, enough: Enough) -> Option<Nearest> {
        let (axes, center) = (self.axes.map(DVec3::widen), DVec3::widen(self.center));
        let finer = Self { grain: self.grain / 2.0, ..*self };
        finer.descend(guess, enough, CAREFUL_STEPS, |toward: DVec3| {
            let (a, on_a) = support(self.a, toward);
            let (b, DVec3([x, y, z])) = support(self.b, DVec3(axes.map(|axis| -axis.dot(toward))));
            let on_b =
                center + (axes[0] * x + axes[1] * y + axes[2] * z) * f64::from(self.scales[1]);
            Difference { point: on_b - on_a * f64::from(self.scales[0]), vertices: [a, b] }
        })
    }

    #[inline(always)]
    fn descend<T: Point>(
        &self,
        guess: Vector,
        Enough { near, far }: Enough,
        steps: usize,
        lowest: impl Fn(T) -> Difference<T>,
    ) -> Option<Nearest> {
        let [near, far, grain, zero] = [near, far, self.grain, 0.0].map(T::Real::from);
        let mut new = lowest(T::widen(guess));
        let (mut simplex, mut enclosing) = (Simplex::point(new), None);
        let (mut normal, mut gap) = (simplex.nearest, T::Real::from(f32::NEG_INFINITY));
        for _ in 0..steps {
            if simplex.squared <= near * near {
                break;
            }
            new = lowest(simplex.nearest);
            let length = T::root(simplex.squared);
            let inverse = T::Real::from(1.0) / length;
            (normal, gap) = (simplex.nearest * inverse, simplex.nearest.dot(new.point) * inverse);
            if gap > far {
                return None;
            }
            if length - gap <= grain {
                break;
            }
            match simplex.with(new) {
                Ok(smaller) => simplex = smaller,
                Err(weights) => {
                    enclosing = Some(weights);
                    break;
                }
            }
        }

        // Whatever rounding has done, weights that are not negative and sum to one give points of the cores.
        let ([a, b, c], [u, v, w]) = (simplex.corners, simplex.weights);
        let (mut offset, mut on_a, mut total) = (normal * zero, Vector::all(0.0), zero);
        for (corner, weight) in [a, b, c, new].into_iter().zip(enclosing.unwrap_or([u, v, w, zero]))
        {
            let weight = math::max(weight, zero);
            (offset, total) = (offset + corner.point * weight, total + weight);
            on_a = on_a + self.vertex_a(corner.vertices[0].into()) * T::narrow_real(weight);
        }
        let inverse = T::Real::from(1.0) / total;
        let (offset, on_a) = ((offset * inverse).narrow(), on_a * T::narrow_real(inverse));
        Some(Nearest {
            on_a,
            offset,
            distance: offset.length(),
            normal: normal.narrow(),
            gap: T::narrow_real(gap),
        })
    }
}

fn support(polytope: &Polytope, direction: DVec3) -> (u16, DVec3) {
    let (mut record, mut best) = (f64::NEG_INFINITY, (0, DVec3::default()));
    for index in 0..polytope.vertex_count {
        let vertex = DVec3::widen(polytope.vertex(index));
        if vertex.dot(direction) > record {
            (record, best) = (vertex.dot(direction), (index as u16, vertex));
        }
    }
    best
}
