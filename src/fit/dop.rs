//! The k-DOP around points.

use super::{check_finite, corners};
use crate::Error;
use crate::lanes::{Backend, Lanes, dispatch};
use crate::math::Vec3;
use crate::shape::{Dop, Layout, Triangle, WideDop};

impl<const K: usize> Dop<K> {
    /// The smallest hull around the points, rounded outward; empty if there are none.
    ///
    /// # Errors
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        check_finite(points)?;
        Ok(dispatch!(Backend::best(), L => hull::<L, K>(points)))
    }

    /// The smallest hull around the triangles, rounded outward; empty if there are none.
    ///
    /// # Errors
    /// [`Error::NonFinite`] names the first triangle with an infinite or NaN coordinate.
    pub fn from_triangles(triangles: &[Triangle]) -> Result<Self, Error> {
        check_finite(triangles)?;
        Self::from_points(corners(triangles))
    }
}

#[inline(always)]
fn hull<L: Lanes, const K: usize>(points: &[impl Copy + Into<Vec3>]) -> Dop<K> {
    let mut hulls = Dop::<K>::EMPTY.wide::<L>();
    for group in points.chunks(L::WIDTH) {
        let points = Vec3::gather::<L>(|lane| group.get(lane).map(|&point| point.into()));
        hulls = WideDop::point(points).merged(&hulls);
    }
    let mut hull = Dop::<K>::EMPTY.wide::<f32>();
    Dop::<K>::for_each_lane::<L>(&hulls, |_, lane| hull = lane.wide::<f32>().merged(&hull));
    Dop::from_wide(hull)
}
