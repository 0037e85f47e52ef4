//! The oracles' own `f64` vector.

use std::ops::{Add, Mul, Neg, Sub};

use widehit::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct V(pub [f64; 3]);

pub const ORIGIN: V = V([0.0; 3]);
pub const UNIT: [V; 3] = [V([1.0, 0.0, 0.0]), V([0.0, 1.0, 0.0]), V([0.0, 0.0, 1.0])];

#[inline(always)]
pub fn v(vector: Vec3) -> V {
    V([vector.x.into(), vector.y.into(), vector.z.into()])
}

impl V {
    #[inline(always)]
    pub fn dot(self, other: V) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, other: V) -> V {
        let minor = |i: usize, j: usize| self.0[i] * other.0[j] - self.0[j] * other.0[i];
        V([minor(1, 2), minor(2, 0), minor(0, 1)])
    }

    #[inline(always)]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn unit(self) -> V {
        self * (1.0 / self.length())
    }

    pub fn largest(self) -> f64 {
        self.0.iter().fold(0.0, |largest, value| value.abs().max(largest))
    }

    pub fn round(self) -> Vec3 {
        self.0.map(|value| value as f32).into()
    }
}

impl Add for V {
    type Output = V;
    #[inline(always)]
    fn add(self, other: V) -> V {
        V([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for V {
    type Output = V;
    #[inline(always)]
    fn sub(self, other: V) -> V {
        self + -other
    }
}

impl Neg for V {
    type Output = V;
    #[inline(always)]
    fn neg(self) -> V {
        self * -1.0
    }
}

impl Mul<f64> for V {
    type Output = V;
    #[inline(always)]
    fn mul(self, factor: f64) -> V {
        V([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
