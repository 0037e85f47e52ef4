//! Cuts a cylinder to the length that lies beside a region, in `f64`, for a walker on a cylinder that dwarfs it.

use crate::math::{self, DVec3};
use crate::shape::{Aabb, Cylinder};

impl Cylinder {
    /// Cuts the cylinder to a length that still holds its nearest point to every point of `region`. Returns that part's
    /// centre, unit axis and half height.
    #[inline]
    fn exact_part(&self, region: &Aabb) -> (DVec3, DVec3, f64) {
        let (center, half) = (DVec3::from(self.center), f64::from(self.half_height));
        let axis = DVec3::from(self.axis) * DVec3::from(self.axis).length().recip();
        let (middle, reach) = (
            (DVec3::from(region.center()) - center).dot(axis),
            f64::from(region.half_extents().length()),
        );
        // Keep the part at least as long as it is wide, so that the shortest way out never leads through a cut end.
        let reach = reach + 2.0 * f64::from(self.radius);
        let [low, high] =
            [middle - reach, middle + reach].map(|end| math::min(half, math::max(-half, end)));
        (center + axis * ((low + high) / 2.0), axis, (high - low) / 2.0)
    }

    /// The ends of the axis of the cylinder's part beside `region`, if the region lies wholly between the caps. A
    /// capsule on that axis then has the same surface there.
    #[inline]
    pub(crate) fn axis_beside(&self, region: &Aabb) -> Option<[DVec3; 2]> {
        let (center, axis, half_height) = self.exact_part(region);
        let height = (DVec3::from(region.center()) - self.center.into()).dot(axis).abs();
        let is_between =
            height + f64::from(region.half_extents().length()) < f64::from(self.half_height);
        is_between.then(|| [center - axis * half_height, center + axis * half_height])
    }

    /// The cylinder cut to the length that lies beside `region`, rounded to nearest.
    #[inline]
    pub(crate) fn part_beside(&self, region: &Aabb) -> Self {
        let (center, _, half_height) = self.exact_part(region);
        Self { center: center.round(), half_height: half_height as f32, ..*self }
    }

    /// How far the cylinder's part beside `region` reaches from `origin` along `direction`, as a dot product with
    /// `direction`, which has about unit length.
    #[inline]
    pub(crate) fn top_along(&self, region: &Aabb, direction: DVec3, origin: DVec3) -> f64 {
        let (center, axis, half_height) = self.exact_part(region);
        let across = f64::from(self.radius) * direction.cross(axis).length();
        (center - origin).dot(direction) + half_height * direction.dot(axis).abs() + across
    }
}
