//! What a walker stands on, and how that has moved since.

use bytemuck::{Pod, Zeroable};

use crate::math::tolerance::ROUNDING;
use crate::math::{self, Affine, DVec3, Vec3};
use crate::shape::Aabb;
use crate::world::{AnyShape, Handle, WorldView};

/// What a walker stands on, and where that was at the time. It is plain data: save it with the walker's position.
///
/// ```
/// # use widehit::{Aabb, Layers, Sphere, VecWorld, Walk};
/// # let mut world = VecWorld::new();
/// let floor = world.insert(Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), Layers::ALL, 0)?;
/// let body = Sphere::new([0.0, 0.6, 0.0], 0.5);
/// let step = world.view().walk(&body, [0.0, -0.2, 0.0], &Walk::Y_UP, None);
/// assert_eq!(step.foothold.unwrap().collider(), floor);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Foothold {
    collider: Handle,
    /// Which kind of shape `pose` was taken from. Poses of different kinds cannot be compared.
    kind: u32,
    /// A frame that moves with the collider.
    pose: Affine,
    /// The half extents of the collider's box in that frame, to notice when it is resized. They are zero for a hull, a
    /// level or a compound, and on an infinite axis.
    half_extents: Vec3,
}

impl Foothold {
    /// The collider.
    pub fn collider(&self) -> Handle {
        self.collider
    }

    /// A foothold on `collider` where it is now. It is `None` if the collider is gone, empty, or not in this view.
    pub(super) fn on(world: &WorldView, collider: Handle) -> Option<Self> {
        let (shape, bounds) = world.visible(collider)?;
        let (kind, pose, half_extents) = match shape {
            AnyShape::Obb(obb) => {
                (1, Affine { axes: obb.axes, translation: obb.center }, obb.half_extents)
            }
            AnyShape::Hull(hull) => {
                (2, (world.tables().hulls?.placement)(hull).affine(), Vec3::ZERO)
            }
            AnyShape::Level(level) => (3, level.pose(), Vec3::ZERO),
            AnyShape::Compound(compound) => (4, compound.pose(), Vec3::ZERO),
            // These shapes have no frame of their own, so their AABB stands in for them.
            AnyShape::Sphere(_)
            | AnyShape::Aabb(_)
            | AnyShape::Capsule(_)
            | AnyShape::Cylinder(_) => {
                let Aabb { min, max } = bounds;
                let [x, y, z] = [span(min.x, max.x), span(min.y, max.y), span(min.z, max.z)];
                (0, Affine::from_translation([x.0, y.0, z.0]), Vec3::new(x.1, y.1, z.1))
            }
        };
        Some(Self { collider, kind, pose, half_extents })
    }

    /// How far the ground under `pivot` has gone since this foothold, and how it has turned.
    ///
    /// The poses of successive frames cancel, to the precision of `f64`, so that a long ride does not drift.
    #[inline(never)]
    pub(super) fn motion(
        &self,
        world: &WorldView,
        pivot: Vec3,
        up: Vec3,
    ) -> Option<(Vec3, Affine)> {
        let now =
            Self::on(world, self.collider).filter(|now| now != self && now.kind == self.kind)?;
        let follow = |point: DVec3| now.pose.image(self.pose.preimage(point));
        let (start, end) = (DVec3::from(pivot), follow(pivot.into()));
        let turned = |axis: Vec3| (follow(start + axis.into()) - end).round().normalized();
        let axes = [turned(Vec3::X)?, turned(Vec3::Y)?, turned(Vec3::Z)?];
        let shift = now.resized(now.half_extents - self.half_extents, (end - start).round(), up);
        Some((shift, Affine { axes, translation: Vec3::ZERO }))
    }

    /// The motion of the ground, if a box's centre has moved by `shift` and its half extents have grown by `growth`.
    ///
    /// The top takes a rider along, as a piston's does. Two sides take it only as far as both of them go, so a bridge
    /// can be drawn out from under it.
    fn resized(&self, growth: Vec3, mut shift: Vec3, up: Vec3) -> Vec3 {
        let rounding = (self.pose.translation.max_abs() + self.half_extents.max_abs()) * ROUNDING;
        for (axis, growth) in self.pose.axes.into_iter().zip(growth.to_array()) {
            let (middle, lean) = (axis.dot(shift), axis.dot(up));
            let shared = math::max(middle.abs() - growth.abs(), 0.0).copysign(middle);
            let is_upright = 2.0 * lean * lean > 1.0;
            if growth.abs() > rounding {
                shift +=
                    axis * if is_upright { growth * 1_f32.copysign(lean) } else { shared - middle };
            }
        }
        shift
    }
}

/// The middle of an interval, and half its length. Infinite ends are ignored: the finite end, or zero, is the middle.
fn span(low: f32, high: f32) -> (f32, f32) {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => ((low + high) * 0.5, (high - low) * 0.5),
        (true, false) => (low, 0.0),
        (false, true) => (high, 0.0),
        (false, false) => (0.0, 0.0),
    }
}
