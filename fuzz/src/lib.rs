//! Turns a fuzzer's bytes into shapes.

pub mod hulls;
#[path = "../../tests/support/mod.rs"]
pub mod support;

use support::oracle::Exact;
use support::scenes::{Sample, fields, with_field};
use widehit::Vec3;

/// The bytes that are left. Past the end they read as zero.
pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// Mostly a value on a coarse grid, where shapes touch exactly, or a few steps of `f32` from
    /// it. Sometimes any bits at all.
    pub fn float(&mut self) -> f32 {
        let kind: u8 = self.byte();
        if kind >= 250 {
            return f32::from_le_bytes([(); 4].map(|()| self.byte()));
        }
        let coarse = f32::from(self.byte() as i8) / 8.0;
        match kind {
            0..128 => coarse,
            128..200 => coarse * (1.0 + f32::from(self.byte() as i8) * f32::EPSILON),
            200..225 => coarse + f32::from(self.byte()) / 2048.0,
            _ => coarse / (1 << (kind - 225)) as f32,
        }
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.float(), self.float(), self.float())
    }

    pub fn shape<S: Sample>(&mut self) -> S {
        let (center, half) = (self.vector(), self.vector().to_array().map(f32::abs));
        let shape = S::placed(center, half.into(), [self.float(), self.float(), self.float(), 1.0]);
        match usize::from(self.byte()).checked_sub(220) {
            Some(column) => with_field(&shape, column % S::LENGTHS, self.float()),
            None => shape,
        }
    }

    /// Shapes until the bytes run out.
    pub fn shapes<S: Sample>(&mut self, most: usize) -> Vec<S> {
        (0..most).map_while(|_| (!self.0.is_empty()).then(|| self.shape())).collect()
    }
}

/// Whether a shape lies in the range where the contract holds, and where `f64` can judge it.
pub fn in_range<S: Sample + Exact>(shape: &S) -> bool {
    let lengths = &fields(shape)[..S::LENGTHS];
    lengths.iter().all(|length| *length == 0.0 || (1e-6..4e6).contains(&length.abs()))
}
