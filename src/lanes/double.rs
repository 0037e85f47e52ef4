//! One lane of `f64`, so that a careful path can be the same code as the fast one.

use super::{Lanes, Wide3};
use crate::math::{self, DVec3};

/// One `f64` lane. Values are widened from `f32` on the way in, and rounded to `f32` on the way out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Double(pub f64);

operators! { #[inline(always)] Double:
    Add add |a, b| a + b;
    Sub sub |a, b| a - b;
    Mul mul |a, b| a * b;
    Div div |a, b| a / b;
    Neg neg |a| -a;
}

impl Lanes for Double {
    const WIDTH: usize = 1;
    type Mask = bool;
    type Array = [f32; 1];

    fn splat(value: f32) -> Self {
        Self(value.into())
    }

    fn from_array([value]: [f32; 1]) -> Self {
        Self::splat(value)
    }

    fn to_array(self) -> [f32; 1] {
        [self.0 as f32]
    }

    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    fn sqrt(self) -> Self {
        Self(libm::sqrt(self.0))
    }

    fn min(self, other: Self) -> Self {
        Self(math::min(self.0, other.0))
    }

    fn max(self, other: Self) -> Self {
        Self(math::max(self.0, other.0))
    }

    fn lt(self, other: Self) -> bool {
        self.0 < other.0
    }

    fn le(self, other: Self) -> bool {
        self.0 <= other.0
    }

    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    fn least(self) -> Self {
        self
    }

    fn numbered(self, first: usize) -> Self {
        Self::splat(self.lane(0).numbered(first))
    }
}

impl DVec3 {
    pub(crate) fn widen(vector: Wide3<f32>) -> Self {
        math::Vec3::from(vector).into()
    }

    pub(crate) fn narrow(self) -> Wide3<f32> {
        Wide3::splat(self.round())
    }
}
