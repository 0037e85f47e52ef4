use core::ops::{Add, Mul, Neg, Sub};

use super::Lanes;
use crate::math::Vec3;
use crate::math::tolerance::SQUARES;

/// A vector in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Wide3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

/// `simplified!(a = self, b = other => a.x * b.x)` evaluates the expression through [`Lanes::simplified`], with `a` and
/// `b` as references.
macro_rules! simplified {
    ($($name:ident = $value:expr),* => $body:expr) => {{
        $(let $name = &$value;)*
        L::simplified(inlined!(move || $body))
    }};
}

/// Defines methods that apply a lane operation to each coordinate.
macro_rules! per_axis {
    ($($visibility:vis fn $method:ident($($other:ident)?);)*) => {$(
        #[inline(always)]
        $visibility fn $method(self $(, $other: Self)?) -> Self {
            simplified!(own = self $(, $other = $other)? => Self {
                x: own.x.$method($($other.x)?),
                y: own.y.$method($($other.y)?),
                z: own.z.$method($($other.z)?),
            })
        }
    )*};
}

impl<L: Lanes> Wide3<L> {
    #[inline(always)]
    pub(crate) fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    /// The same value on each axis.
    #[inline(always)]
    pub(crate) fn all(value: L) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub(crate) fn splat(vector: Vec3) -> Self {
        simplified!(a = vector => Self::new(L::splat(a.x), L::splat(a.y), L::splat(a.z)))
    }

    /// The vector in three columns from `first` on.
    #[inline(always)]
    pub(crate) fn read(column: &impl Fn(usize) -> L, first: usize) -> Self {
        Self::new(column(first), column(first + 1), column(first + 2))
    }

    #[inline(always)]
    pub(crate) fn write(self, column: &mut impl FnMut(usize, L), first: usize) {
        column(first, self.x);
        column(first + 1, self.y);
        column(first + 2, self.z);
    }

    per_axis! {
        pub(crate) fn abs();
        pub(crate) fn min(other);
        pub(crate) fn max(other);
        pub(crate) fn add_up(other);
        pub(crate) fn sub_down(other);
    }

    #[inline(always)]
    pub(crate) fn scale(self, factor: f32) -> Self {
        self * L::splat(factor)
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> L {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> L {
        simplified!(a = self, b = other => a.x * b.x + a.y * b.y + a.z * b.z)
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> L {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> L {
        self.length_squared().sqrt()
    }

    /// The unit vector, however short or long this one is; NaN if it is zero.
    #[inline(always)]
    pub(crate) fn unit(self) -> Self {
        let scaled = self * self.max_abs().inverse();
        scaled * scaled.length().inverse()
    }

    /// The unit vector, and the lanes in which the squared length is in range, so that the result equals that of
    /// [`Vec3::normalized`].
    #[inline(always)]
    pub(crate) fn normalized(self) -> (Self, L::Mask) {
        let (squared, length) = (self.length_squared(), self.length());
        let is_in_range = squared.ge(L::splat(SQUARES.start)) & squared.lt(L::splat(SQUARES.end));
        (Self::new(self.x / length, self.y / length, self.z / length), is_in_range)
    }

    /// Negated on each axis where `other` is negative.
    #[inline(always)]
    pub(crate) fn signed_as(self, other: Self) -> Self {
        let signed = inlined!(|value: L, sign: L| L::select(sign.lt(L::zero()), -value, value));
        simplified!(a = self, b = other => Self::new(signed(a.x, b.x), signed(a.y, b.y), signed(a.z, b.z)))
    }

    /// The product on each axis.
    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        simplified!(a = self, b = other => Self::new(a.x * b.x, a.y * b.y, a.z * b.z))
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        simplified!(a = self, b = other => (a.times(b.rotated()) - a.rotated().times(*b)).rotated())
    }

    #[inline(always)]
    pub(crate) fn min_element(self) -> L {
        self.x.min(self.y).min(self.z)
    }

    #[inline(always)]
    pub(crate) fn max_element(self) -> L {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub(crate) fn max_abs(self) -> L {
        simplified!(vector = self => vector.abs().max_element())
    }

    /// The coordinates of this vector along three axes.
    #[inline(always)]
    pub(crate) fn along(self, axes: &[Self; 3]) -> Self {
        simplified!(a = self => Self::new(a.dot(axes[0]), a.dot(axes[1]), a.dot(axes[2])))
    }

    /// The sum of three vectors, weighted by this one's coordinates.
    #[inline(always)]
    pub(crate) fn combine(self, axes: &[Self; 3]) -> Self {
        simplified!(weights = self => axes[0] * weights.x + axes[1] * weights.y + axes[2] * weights.z)
    }

    /// Where this vector is at most `other` on every axis.
    #[inline(always)]
    pub(crate) fn le(self, other: Self) -> L::Mask {
        simplified!(a = self, b = other => a.x.le(b.x) & a.y.le(b.y) & a.z.le(b.z))
    }

    #[inline(always)]
    pub(crate) fn is_number(self) -> L::Mask {
        self.x.both_numbers(self.y) & self.z.is_number()
    }

    #[inline(always)]
    pub(crate) fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        simplified!(mask = mask, yes = yes, no = no => Self::new(
            L::select(*mask, yes.x, no.x),
            L::select(*mask, yes.y, no.y),
            L::select(*mask, yes.z, no.z),
        ))
    }

    #[inline(always)]
    pub(crate) fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    /// The coordinate on an axis, counted modulo three.
    #[inline(always)]
    pub(crate) fn on(self, axis: usize) -> L {
        [self.x, self.y, self.z][axis % 3]
    }

    /// The vector with these `coordinates` on the axis `first` and on the two axes that follow it cyclically.
    #[inline(always)]
    pub(crate) fn starting_at(first: usize, coordinates: [L; 3]) -> Self {
        let on = |axis: usize| coordinates[(axis + 3 - first % 3) % 3];
        Self::new(on(0), on(1), on(2))
    }

    /// The same vector with its axes renamed: y, z, x.
    #[inline(always)]
    pub(crate) fn rotated(self) -> Self {
        Self::new(self.y, self.z, self.x)
    }
}

impl<L: Lanes> Add for Wide3<L> {
    type Output = Self;
    per_axis!(fn add(other););
}

impl<L: Lanes> Sub for Wide3<L> {
    type Output = Self;
    per_axis!(fn sub(other););
}

impl<L: Lanes> Neg for Wide3<L> {
    type Output = Self;
    per_axis!(
        fn neg();
    );
}

impl<L: Lanes> Mul<L> for Wide3<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        simplified!(a = self, b = factor => Self::new(a.x * *b, a.y * *b, a.z * *b))
    }
}

impl From<Wide3<f32>> for Vec3 {
    #[inline(always)]
    fn from(vector: Wide3<f32>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}
