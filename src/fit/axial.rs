//! A cloud seen along a direction, in which the smallest circle gives the axis of a capsule or a cylinder.

use super::ball;
use super::cloud::{Blocks, Cloud};
use crate::math::{DVec3, Vec3};

/// A cloud projected along a unit direction, relative to its anchor. It is scaled by a quarter, so that it fits in
/// `f32`.
struct AxialView<'a>(Cloud<'a>, DVec3);

impl Blocks for AxialView<'_> {
    fn for_each_block(&self, visit: &mut dyn FnMut(&[Vec3])) {
        let &Self(cloud, direction) = self;
        cloud.for_each(|point| visit(&[(across(point - cloud.anchor, direction) * 0.25).round()]));
    }
}

/// The part of `vector` that is square to a unit `direction`.
pub(super) fn across(vector: DVec3, direction: DVec3) -> DVec3 {
    vector - direction * vector.dot(direction)
}

/// A point on an axis along a unit `direction`, such that all points lie within `ratio` times the least possible radius
/// of that axis.
pub(super) fn center(cloud: Cloud<'_>, direction: DVec3, ratio: f64) -> DVec3 {
    let projection = AxialView(cloud, direction);
    cloud.anchor + ball::center(Cloud::new(&projection, cloud.len, Vec3::ZERO), ratio) * 4.0
}
