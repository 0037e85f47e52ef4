//! Plain shapes. Each has the layout of its twin in the library, and is declared again so that it has words for C.

use bytemuck::{Pod, Zeroable, must_cast};
use widehit::{Frustum, Vec3};

use crate::compound::WhCompound;
use crate::hull::WhHull;
use crate::level::WhLevel;
use crate::padding::{Padded, TO_POINTER};

/// A point or a direction.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WhVec3 {
    x: f32,
    y: f32,
    z: f32,
}

impl From<WhVec3> for Vec3 {
    #[inline(always)]
    fn from(WhVec3 { x, y, z }: WhVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for WhVec3 {
    #[inline(always)]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

/// A rotation, as a quaternion of any length but zero. {0, 0, 0, 1} turns nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhQuat {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

impl From<WhQuat> for [f32; 4] {
    fn from(rotation: WhQuat) -> Self {
        must_cast(rotation)
    }
}

/// A solid ball. With a radius of zero it is a point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhSphere {
    center: WhVec3,
    radius: f32,
}

/// A solid box along the axes. Its bounds may be infinite.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhAabb {
    min: WhVec3,
    max: WhVec3,
}

/// A solid box that is turned.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhObb {
    center: WhVec3,
    half_extents: WhVec3,
    /// Their dot products must be within 2^-20 of 0 or 1. `wh_obb` sees to that.
    axes: [WhVec3; 3],
}

/// The points within a radius of the segment from `a` to `b`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhCapsule {
    a: WhVec3,
    b: WhVec3,
    radius: f32,
}

/// A solid cylinder that is truly round.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhCylinder {
    center: WhVec3,
    /// From the centre to each cap.
    half_height: f32,
    radius: f32,
    /// Its square must be within 2^-20 of 1. `wh_cylinder` sees to that.
    axis: WhVec3,
}

/// A triangle. It has two sides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhTriangle {
    a: WhVec3,
    b: WhVec3,
    c: WhVec3,
}

/// A hull that is scaled, turned, and then moved.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhPlacedHull {
    pub(crate) hull: *const WhHull,
    pub(crate) position: WhVec3,
    pub(crate) rotation: WhQuat,
    pub(crate) scale: f32,
}

/// A compound that is scaled, turned, and then moved.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhPlacedCompound {
    pub(crate) compound: *const WhCompound,
    pub(crate) position: WhVec3,
    pub(crate) rotation: WhQuat,
    pub(crate) scale: f32,
}

/// A level that is scaled, turned, and then moved.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhPlacedLevel {
    pub(crate) level: *const WhLevel,
    pub(crate) position: WhVec3,
    pub(crate) rotation: WhQuat,
    pub(crate) scale: f32,
}

/// The fields of a `WhShape`.
#[derive(Clone, Copy)]
#[repr(C)]
pub union WhShapeFields {
    pub(crate) sphere: WhSphere,
    pub(crate) aabb: WhAabb,
    pub(crate) obb: Padded<WhObb, TO_POINTER>,
    pub(crate) capsule: WhCapsule,
    pub(crate) triangle: WhTriangle,
    pub(crate) hull: WhPlacedHull,
    pub(crate) level: WhPlacedLevel,
    pub(crate) cylinder: WhCylinder,
    pub(crate) compound: WhPlacedCompound,
}

/// A shape of any kind. Make one with `wh_sphere` and its kin, or fill it in yourself. Those calls clear the bytes
/// that the shape does not use, so equal shapes have equal bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhShape {
    /// `WH_SPHERE` or another kind. It says which member of `as` is in use.
    pub(crate) kind: Padded<u32, TO_POINTER>,
    pub(crate) r#as: WhShapeFields,
}

/// The points `origin + t * direction`, for `t` from 0 to `max_distance`, which may be `INFINITY`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhRay {
    origin: WhVec3,
    /// It may have any length, and distances count in lengths of it.
    direction: WhVec3,
    max_distance: f32,
}

/// A motion that turns. From time 0 to 1 the pivot moves, and the shape turns about it, both at even rates.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhSwing {
    /// The point that it turns about, where that is at the start.
    pivot: WhVec3,
    /// How far the pivot moves.
    translation: WhVec3,
    /// The axis, as long as the angle in radians, which may be many turns. Seen from the tip it is counter-clockwise.
    rotation: WhVec3,
}

/// The points `p` with `dot(normal, p) == offset`. The normal points to the front.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhPlane {
    normal: WhVec3,
    offset: f32,
}

/// What a camera sees: the space in front of six planes. A plane of all zeros leaves out nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhFrustum {
    pub(crate) planes: [WhPlane; 6],
}

impl From<&WhFrustum> for Frustum {
    fn from(frustum: &WhFrustum) -> Self {
        Self::from_planes::<6>(must_cast(frustum.planes))
    }
}

/// Two shapes meet only if each one's `membership` shares a bit with the other's `filter`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhLayers {
    membership: u32,
    filter: u32,
}

impl From<&WhLayers> for widehit::Layers {
    fn from(layers: &WhLayers) -> Self {
        must_cast(*layers)
    }
}
