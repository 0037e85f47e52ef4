//! Seeded numbers. Only exactly rounded operations are used, so scenes match on every processor.

use widehit::Vec3;

use super::vector::{V, v};

/// Steele, Lea and Flood's SplitMix64.
#[derive(Clone)]
pub struct Rng(pub u64);

impl Rng {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        [(); 3].map(|()| self.range(low, high)).into()
    }

    /// A power of two with an exponent in `low..=high`.
    pub fn power(&mut self, low: i32, high: i32) -> f32 {
        let exponent = low + self.below((high - low + 1) as usize) as i32;
        f32::from_bits(((exponent + 127) as u32) << 23)
    }

    pub fn direction(&mut self) -> V {
        loop {
            let vector = v(self.vector(-1.0, 1.0));
            if (0.1..1.0).contains(&vector.length()) {
                return vector.unit();
            }
        }
    }

    /// A uniformly random rotation, as a quaternion that is not normalised.
    pub fn quat(&mut self) -> [f32; 4] {
        loop {
            let quat = [(); 4].map(|()| self.range(-1.0, 1.0));
            if (0.01..1.0).contains(&quat.iter().map(|part| part * part).sum::<f32>()) {
                return quat;
            }
        }
    }
}
