//! Convex polygons in `f64`, cut by planes.

use super::{DVec3, Vec3};

/// The points behind a plane.
#[derive(Clone, Copy)]
pub(crate) struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

impl HalfSpace {
    pub(crate) const EVERYWHERE: Self = Self { normal: DVec3([0.0; 3]), offset: 1.0 };

    #[inline]
    pub(crate) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Gives `keep` the corners of the part of `polygon` that is inside (Sutherland and Hodgman).
    #[inline]
    pub(crate) fn clip(&self, polygon: &[DVec3], mut keep: impl FnMut(DVec3)) {
        let Some(&last) = polygon.last() else { return };
        let (mut from, mut from_height) = (last, self.height(last));
        for &to in polygon {
            let to_height = self.height(to);
            if from_height < 0.0 && to_height > 0.0 || from_height > 0.0 && to_height < 0.0 {
                keep(from + (to - from) * (from_height / (from_height - to_height)));
            }
            if to_height <= 0.0 {
                keep(to);
            }
            (from, from_height) = (to, to_height);
        }
    }

    /// A square on the plane that reaches at least 0.4 times `reach` each way from the point nearest to
    /// `middle`, counter-clockwise from outside. The normal must be of unit length.
    pub(crate) fn square(&self, middle: DVec3, reach: f64) -> [DVec3; 4] {
        let (middle, normal) = (middle - self.normal * self.height(middle), self.normal);
        let u = normal.cross(DVec3::AXES[usize::from(normal.0[0].abs() > 0.6)]) * reach;
        [middle + u, middle + normal.cross(u), middle - u, middle - normal.cross(u)]
    }

    /// Twice the area of the part of `polygon` that is inside.
    pub(crate) fn doubled_area(&self, polygon: &[DVec3]) -> f64 {
        let (mut fan, mut sum) = (None::<(DVec3, DVec3)>, DVec3::default());
        self.clip(polygon, |corner| {
            let (hub, spoke) = fan.unwrap_or((corner, DVec3::default()));
            sum = sum + spoke.cross(corner - hub);
            fan = Some((hub, corner - hub));
        });
        sum.length()
    }
}

/// The area of the part of `square` that lies in all the `spaces`, of which there are at most 25.
pub(crate) fn clipped_area<'a>(
    square: [DVec3; 4],
    spaces: impl Iterator<Item = &'a HalfSpace>,
) -> f64 {
    /// Room for the square's four corners and one more for each cut. The rest is for corners that rounding repeats.
    const MAX_CORNERS: usize = 48;
    let (mut corners, mut len) = ([square[0]; MAX_CORNERS], square.len());
    corners[..len].copy_from_slice(&square);
    for space in spaces {
        let before = corners;
        space.clip(&before[..core::mem::take(&mut len).min(MAX_CORNERS)], |corner| {
            corners[len % MAX_CORNERS] = corner;
            len += 1;
        });
    }
    HalfSpace::EVERYWHERE.doubled_area(&corners[..len.min(MAX_CORNERS)]) / 2.0
}

/// Gives `take` the corners of the part of a triangle that lies in a box.
#[inline(always)]
pub(crate) fn with_part_within<R>(
    triangle: [DVec3; 3],
    [min, max]: [Vec3; 2],
    take: impl FnOnce(&[DVec3]) -> R,
) -> R {
    /// Room for the triangle's three corners and one more for each of six cuts. The rest is for corners that
    /// rounding repeats.
    const MAX_CORNERS: usize = 16;
    let (mut corners, mut len) = ([DVec3::default(); MAX_CORNERS], triangle.len());
    corners[..len].copy_from_slice(&triangle);
    for normal in DVec3::AXES {
        for (normal, corner) in [(normal, max), (normal * -1.0, min)] {
            let (before, space) =
                (corners, HalfSpace { normal, offset: normal.dot(corner.into()) });
            space.clip(&before[..core::mem::take(&mut len).min(MAX_CORNERS)], |corner| {
                corners[len % MAX_CORNERS] = corner;
                len += 1;
            });
        }
    }
    take(&corners[..len.min(MAX_CORNERS)])
}

/// The mean of the corners of the part of a triangle that lies in a box, which is a point of both.
pub(crate) fn middle_within(triangle: [Vec3; 3], [min, max]: [Vec3; 2]) -> Vec3 {
    let is_inside = |&corner: &Vec3| corner.max(min).min(max) == corner;
    if triangle.iter().all(is_inside) {
        return (triangle[0] + triangle[1] + triangle[2]) / 3.0;
    }
    with_part_within(triangle.map(DVec3::from), [min, max], |corners| {
        let sum = corners.iter().fold(DVec3::default(), |sum, &corner| sum + corner);
        (sum * (1.0 / corners.len() as f64)).round()
    })
}
