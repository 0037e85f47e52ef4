//! Vectors, rotations and tolerances.

mod affine;
mod checksum;
mod double;
mod eigen;
mod half_spaces;
mod placement;
mod polygon;
mod rotation;
pub(crate) mod tolerance;
mod vec3;

pub use affine::Affine;
pub(crate) use checksum::{checksum, is_sealed, seal};
pub(crate) use double::DVec3;
pub(crate) use eigen::Eigen;
pub(crate) use half_spaces::nearest_allowed;
pub(crate) use placement::Placement;
pub(crate) use polygon::{HalfSpace, clipped_area, middle_within, with_part_within};
pub(crate) use rotation::{axes_from_quat, orthonormalize};
pub use vec3::Vec3;

pub(crate) use crate::lanes::sqrt;

/// The smaller value, or `b` on a tie or a NaN. `f32::min` leaves the sign of zero to the target.
#[inline(always)]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// The larger value, or `b` on a tie or a NaN.
#[inline(always)]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The least `f32` that is not below `value`.
#[inline]
pub(crate) fn round_up(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) < value { nearest.next_up() } else { nearest }
}

/// The cosine of an angle of at most 1.6 radians, within 2e-7. This is Taylor's series.
pub(crate) const fn cos(radians: f32) -> f32 {
    let (mut sum, mut order) = (1.0, 14.0);
    while order > 0.0 {
        sum = 1.0 - sum * radians * radians / (order * (order - 1.0));
        order -= 2.0;
    }
    sum
}

/// The sine and the cosine of an angle of at most 1.6 radians, rounded to `f32`. They come from Taylor's series, which
/// need no branch, and are as good as exact in that range.
#[inline(always)]
pub(crate) fn sin_cos(radians: f64) -> (f32, f32) {
    /// The first seven Taylor coefficients, without their signs, of the sine (`power` 1) or the cosine (`power` 0).
    const fn terms(mut power: f64) -> [f64; 7] {
        let (mut terms, mut next) = ([1.0; 7], 1);
        while next < 7 {
            power += 2.0;
            (terms[next], next) = (terms[next - 1] / (power * (power - 1.0)), next + 1);
        }
        terms
    }
    let square = radians * radians;
    let fourth = square * square;
    let sum = |[a, b, c, d, e, f, g]: [f64; 7]| {
        (a - b * square)
            + fourth * (c - d * square)
            + fourth * fourth * (e - f * square + g * fourth)
    };
    ((radians * sum(const { terms(1.0) })) as f32, sum(const { terms(0.0) }) as f32)
}

/// Whether two values that are made of floats have the same bits. Unlike `==`, this holds for a NaN, and
/// tells 0.0 from -0.0.
#[inline(always)]
pub(crate) fn is_same<T: bytemuck::Pod>(a: &T, b: &T) -> bool {
    let bits = |value| -> &[u32] { bytemuck::must_cast_slice(core::slice::from_ref(value)) };
    bits(a).iter().zip(bits(b)).fold(0, |differing, (a, b)| differing | a ^ b) == 0
}
