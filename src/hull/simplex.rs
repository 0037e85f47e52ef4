//! The point of a simplex that is nearest to the origin, in `f32` or `f64`.
//!
//! Its direction comes from cross products, and not from the weights. Then it stands at right angles to the
//! simplex however near the origin is.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::pair::Difference;
use super::polytope::Vector;
use crate::math::{self, DVec3};

/// A vector of either precision.
pub(super) trait Point:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Self::Real, Output = Self>
{
    type Real: Copy
        + PartialOrd
        + From<f32>
        + Neg<Output = Self::Real>
        + Add<Output = Self::Real>
        + Sub<Output = Self::Real>
        + Mul<Output = Self::Real>
        + Div<Output = Self::Real>;

    fn dot(self, other: Self) -> Self::Real;
    fn cross(self, other: Self) -> Self;
    fn root(square: Self::Real) -> Self::Real;
    fn widen(vector: Vector) -> Self;
    fn narrow(self) -> Vector;
    fn narrow_real(value: Self::Real) -> f32;
}

macro_rules! points {
    ($($point:ty, $real:ty, $root:path, |$vector:ident| $widen:expr, $narrow:expr;)*) => {$(
        impl Point for $point {
            type Real = $real;

            #[inline(always)]
            fn dot(self, other: Self) -> $real {
                <$point>::dot(self, other)
            }

            #[inline(always)]
            fn cross(self, other: Self) -> Self {
                <$point>::cross(self, other)
            }

            #[inline(always)]
            fn root(square: $real) -> $real {
                $root(square)
            }

            #[inline(always)]
            fn widen($vector: Vector) -> Self {
                $widen
            }

            #[inline(always)]
            fn narrow(self) -> Vector {
                let $vector = self;
                $narrow
            }

            #[inline(always)]
            fn narrow_real(value: $real) -> f32 {
                value as f32
            }
        }
    )*};
}

points! {
    Vector, f32, math::sqrt, |vector| vector, vector;
    DVec3, f64, libm::sqrt, |vector| math::Vec3::from(vector).into(), Vector::splat(vector.round());
}

/// The face of a simplex that is nearest to the origin. Corners beyond `len` repeat one, and have no weight.
#[derive(Clone, Copy)]
pub(super) struct Simplex<T: Point> {
    pub corners: [Difference<T>; 3],
    pub weights: [T::Real; 3],
    len: u32,
    pub nearest: T,
    pub squared: T::Real,
}

impl<T: Point> Simplex<T> {
    #[inline(always)]
    fn new(corners: [Difference<T>; 3], weights: [T::Real; 3], len: u32, nearest: T) -> Self {
        Self { corners, weights, len, nearest, squared: nearest.dot(nearest) }
    }

    #[inline(always)]
    pub(super) fn point(a: Difference<T>) -> Self {
        Self::new([a; 3], [1.0.into(), 0.0.into(), 0.0.into()], 1, a.point)
    }

    #[inline(always)]
    fn segment(a: Difference<T>, b: Difference<T>) -> Self {
        let (edge, zero) = (b.point - a.point, T::Real::from(0.0));
        let (to_a, to_b) = (b.point.dot(edge), -a.point.dot(edge));
        if to_a > zero && to_b > zero {
            let inverse = T::Real::from(1.0) / (to_a + to_b);
            let nearest = edge.cross(a.point.cross(edge)) * inverse;
            return Self::new([a, b, a], [to_a * inverse, to_b * inverse, zero], 2, nearest);
        }
        Self::point(if to_b > zero { b } else { a })
    }

    #[inline(always)]
    fn triangle(a: Difference<T>, b: Difference<T>, c: Difference<T>) -> Self {
        let (ab, ac, zero) = (b.point - a.point, c.point - a.point, T::Real::from(0.0));
        let normal = ab.cross(ac);
        let (area, to_b, to_c) =
            (normal.dot(normal), normal.dot(ac.cross(a.point)), normal.dot(a.point.cross(ab)));
        if to_b > zero && to_c > zero && to_b + to_c <= area {
            let inverse = T::Real::from(1.0) / area;
            let weights = [(area - to_b - to_c) * inverse, to_b * inverse, to_c * inverse];
            return Self::new([a, b, c], weights, 3, normal * (normal.dot(a.point) * inverse));
        }
        // An edge from `a` can hold the nearest point only if it leads toward the origin.
        let (down_b, down_c) = (-a.point.dot(ab), -a.point.dot(ac));
        let takes_b = if (down_b > zero) == (down_c > zero) { to_b > to_c } else { down_b > zero };
        let (from, to) =
            if to_b > zero && to_c > zero { (b, c) } else { (a, if takes_b { b } else { c }) };
        Self::segment(from, to)
    }

    /// With one more corner, which lies toward the origin. If the four enclose that, it gives their weights.
    #[inline(always)]
    pub(super) fn with(&self, new: Difference<T>) -> Result<Self, [T::Real; 4]> {
        let [a, b, c] = self.corners;
        if self.len == 1 {
            return Ok(Self::segment(new, a));
        }
        let (mut sides, mut weights) = (1_u32, [T::Real::from(0.0); 4]);
        if self.len == 3 {
            let (p, q, r) = (a.point - new.point, b.point - new.point, c.point - new.point);
            let (volume, apex) = (p.dot(q.cross(r)), new.point);
            let parts = [apex.dot(r.cross(q)), apex.dot(p.cross(r)), apex.dot(q.cross(p))];
            let is_outside = |part: T::Real| u32::from(part * volume <= 0.0.into());
            sides = is_outside(parts[2]) | is_outside(parts[0]) << 1 | is_outside(parts[1]) << 2;
            weights = [parts[0], parts[1], parts[2], volume - parts[0] - parts[1] - parts[2]];
            if sides == 0 {
                weights = weights.map(|weight| weight / volume);
            }
        }
        let (ring, mut best) = ([a, b, c, a], None::<Self>);
        while sides != 0 {
            let side = sides.trailing_zeros() as usize % 3;
            let face = Self::triangle(new, ring[side], ring[side + 1]);
            if best.is_none_or(|best| face.squared < best.squared) {
                best = Some(face);
            }
            sides &= sides - 1;
        }
        best.ok_or(weights)
    }
}
