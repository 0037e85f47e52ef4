//! Volumes against a plane.

use super::frusta::cull;
use super::overlap::{Intersects, Overlap};
use super::volume::{Solid, Volume};
use crate::lanes::Lanes;
use crate::shape::{
    Aabb, Capsule, Cylinder, Frustum, Layout, Obb, Operand, Plane, Sphere, Twin, WidePlane,
    every_volume_is,
};

/// Where a volume lies with respect to a plane.
///
/// ```
/// # use widehit::{Plane, Side, Sphere, Vec3};
/// let water = Plane::new(Vec3::Y, 0.0);
/// assert_eq!(water.side(&Sphere::new([0.0, 0.5, 0.0], 1.0)), Some(Side::Crossing));
/// assert_eq!(water.side(&Sphere::new([0.0, -3.0, 0.0], 1.0)), Some(Side::Back));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Wholly on the side that the normal points to.
    Front,
    /// Wholly on the other side.
    Back,
    /// On both sides, or touching the plane.
    Crossing,
}

impl Side {
    /// The side of a volume that reaches the front, the back, both or neither.
    #[inline(always)]
    pub(crate) fn new(front: bool, back: bool) -> Option<Self> {
        [None, Some(Self::Front), Some(Self::Back), Some(Self::Crossing)]
            [usize::from(front) | usize::from(back) << 1]
    }
}

/// The lanes whose volume may reach the front, and those where it may reach the back.
#[inline(always)]
pub(crate) fn sides<L: Lanes, V: Solid>(
    plane: &WidePlane<L>,
    volume: &V::WideTwin<L>,
) -> [L::Mask; 2] {
    let (center, slack) = V::center_and_slack(volume);
    let (height, reach) = (plane.height(center), V::reach(volume, plane.normal) + slack);
    // An infinite box makes these NaN, and counts as crossing.
    let valid = plane.is_valid() & volume.is_valid();
    [valid & !height.lt(-reach), valid & !height.gt(reach)]
}

#[inline(always)]
fn crosses<L: Lanes, V: Solid>(plane: &WidePlane<L>, volume: &V::WideTwin<L>) -> L::Mask {
    let [front, back] = sides::<L, V>(plane, volume);
    front & back
}

pairs! {
    (a: Plane, b: Sphere) or_swapped => crosses::<L, Sphere>, (a, b);
    (a: Plane, b: Aabb) or_swapped => crosses::<L, Aabb>, (a, b);
    (a: Plane, b: Obb) or_swapped => crosses::<L, Obb>, (a, b);
    (a: Plane, b: Capsule) or_swapped => crosses::<L, Capsule>, (a, b);
    (a: Plane, b: Cylinder) or_swapped => crosses::<L, Cylinder>, (a, b);
}

every_volume_is!(Intersects<Plane>);

/// A convex shape that can be classified against a plane or a frustum.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a convex shape")]
pub(crate) trait Sided {
    /// Whether the shape may reach the front of `plane`, and whether it may reach the back, as for [`sides`].
    fn sides_of(&self, plane: &Plane) -> [bool; 2];
    /// Whether no single plane of `frustum` rejects the shape, and whether it is inside all six, as for [`cull`].
    fn culled_by(&self, frustum: &Frustum) -> [bool; 2];
}

impl<V: Volume> Sided for V {
    #[inline(always)]
    fn sides_of(&self, plane: &Plane) -> [bool; 2] {
        sides::<f32, V>(&plane.wide(), &self.wide())
    }

    #[inline(always)]
    fn culled_by(&self, frustum: &Frustum) -> [bool; 2] {
        cull::<f32, V>(&frustum.wide(), &self.wide())
    }
}

impl Plane {
    /// Which side a [`Convex`](crate::traits::Convex) shape is on; `None` if either is empty. Doubt counts as crossing.
    #[inline]
    pub fn side<V: Operand<OwnShape: Sided>>(&self, volume: &V) -> Option<Side> {
        let [front, back] = volume.own_shape().sides_of(self);
        Side::new(front, back)
    }
}
