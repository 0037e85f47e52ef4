//! The axis-aligned box around points.

use super::{check_finite, corners};
use crate::error::Error;
use crate::lanes::{Backend, Lanes, MAX_WIDTH, dispatch, inlined};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Triangle};

impl Aabb {
    /// The smallest box around the points; empty if there are none.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        match bounds(Backend::best(), points) {
            Some(aabb) => Ok(aabb),
            None => check_finite(points).map(|()| Self::EMPTY),
        }
    }

    /// The smallest box around the triangles; empty if there are none.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first triangle with an infinite or NaN coordinate.
    pub fn from_triangles(triangles: &[Triangle]) -> Result<Self, Error> {
        Self::from_points(corners(triangles))
            .or_else(|_| check_finite(triangles).map(|()| Self::EMPTY))
    }
}

/// The bounds of `points`; `None` if there are none, or one is not finite.
fn bounds(backend: Backend, points: &[impl Copy + Into<Vec3>]) -> Option<Aabb> {
    dispatch!(backend.narrowed(points.len()), L => bounds_in_lanes::<L>(points))
}

/// Computes `bounds` without shuffling. A group of points fills three registers as it lies in memory: x, y, z, x, and
/// so on. Each lane thus always sees the same axis, and the axes are sorted out only at the end.
#[inline(always)]
fn bounds_in_lanes<L: Lanes>(points: &[impl Copy + Into<Vec3>]) -> Option<Aabb> {
    let first: Vec3 = (*points.first()?).into();
    let (mut low, mut high) = ([L::splat(f32::INFINITY); 3], [L::splat(f32::NEG_INFINITY); 3]);
    // Zero times a value is NaN unless the value is finite.
    let mut poison = [L::zero(); 3];
    // The last group overlaps the one before it: seeing a point twice does no harm.
    let last = points.get(points.len().checked_sub(L::WIDTH)?..)?;
    for group in points.chunks_exact(L::WIDTH).chain([last]) {
        let mut converted = [first; MAX_WIDTH];
        for index in 0..L::WIDTH {
            converted[index] = group[index].into();
        }
        let floats: &[f32] = bytemuck::must_cast_slice(&converted);
        for register in 0..3 {
            let values = L::from_fn(inlined!(|lane| floats[register * L::WIDTH + lane]));
            low[register] = low[register].min(values);
            high[register] = high[register].max(values);
            poison[register] = poison[register] + values * L::zero();
        }
    }

    let (mut min, mut max, mut finite) = (first.to_array(), first.to_array(), true);
    for register in 0..3 {
        let (low, high) = (low[register].to_array(), high[register].to_array());
        let poison = poison[register].to_array();
        for lane in 0..L::WIDTH {
            let axis = (register * L::WIDTH + lane) % 3;
            min[axis] = math::min(min[axis], low.as_ref()[lane]);
            max[axis] = math::max(max[axis], high.as_ref()[lane]);
            finite &= poison.as_ref()[lane] == 0.0;
        }
    }
    // Which zero survives depends on the width; adding 0.0 makes either positive.
    finite.then_some(Aabb::new(Vec3::from(min) + Vec3::ZERO, Vec3::from(max) + Vec3::ZERO))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_sees_every_coordinate_and_gives_positive_zeros() {
        let bits = |aabb: Aabb| bytemuck::cast::<Aabb, [u32; 6]>(aabb);
        for backend in Backend::available() {
            for (len, odd) in (2..=26).flat_map(|len| (0..3 * len).map(move |odd| (len, odd))) {
                for value in [1.0, -1.0, 0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                    let mut points = [[-0.0; 3]; 26];
                    points[odd / 3][odd % 3] = value;
                    let mut ends = [[0.0; 3]; 2];
                    ends[usize::from(value > 0.0)][odd % 3] = value;
                    let expected = value.is_finite().then(|| Aabb::new(ends[0], ends[1]));
                    assert_eq!(bounds(backend, &points[..len]).map(bits), expected.map(bits));
                }
            }
        }
    }
}
