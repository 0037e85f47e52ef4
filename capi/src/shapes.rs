//! Plain shapes. Each has the layout of its twin in the library, and is declared again so that it has words for C.

use bytemuck::{Pod, Zeroable, must_cast};
use widehit::{DepthRange, Frustum, Obb, Vec3};

use crate::hull::WhHull;
use crate::kinds::{WH_AABB, WH_CAPSULE, WH_HULL, WH_LEVEL, WH_OBB, WH_SPHERE, WH_TRIANGLE};
use crate::level::WhLevel;
use crate::pointers::{input, output};
use crate::status::{WhStatus, status};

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
    pub(crate) obb: WhObb,
    pub(crate) capsule: WhCapsule,
    pub(crate) triangle: WhTriangle,
    pub(crate) hull: WhPlacedHull,
    pub(crate) level: WhPlacedLevel,
}

/// A shape of any kind. Make one with `wh_sphere` and its kin, or fill it in yourself.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhShape {
    /// `WH_SPHERE` or another kind. It says which member of `as` is in use.
    pub(crate) kind: u32,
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
    planes: [WhPlane; 6],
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

/// A sphere, or with a radius of zero a point.
#[unsafe(no_mangle)]
pub extern "C" fn wh_sphere(center: WhVec3, radius: f32) -> WhShape {
    WhShape { kind: WH_SPHERE, r#as: WhShapeFields { sphere: WhSphere { center, radius } } }
}

/// A box along the axes.
#[unsafe(no_mangle)]
pub extern "C" fn wh_aabb(min: WhVec3, max: WhVec3) -> WhShape {
    WhShape { kind: WH_AABB, r#as: WhShapeFields { aabb: WhAabb { min, max } } }
}

/// A box that is turned about its centre.
#[unsafe(no_mangle)]
pub extern "C" fn wh_obb(center: WhVec3, half_extents: WhVec3, rotation: WhQuat) -> WhShape {
    let obb = must_cast(Obb::from_quat(center, half_extents, rotation));
    WhShape { kind: WH_OBB, r#as: WhShapeFields { obb } }
}

/// A capsule around the segment from `a` to `b`.
#[unsafe(no_mangle)]
pub extern "C" fn wh_capsule(a: WhVec3, b: WhVec3, radius: f32) -> WhShape {
    WhShape { kind: WH_CAPSULE, r#as: WhShapeFields { capsule: WhCapsule { a, b, radius } } }
}

/// A triangle.
#[unsafe(no_mangle)]
pub extern "C" fn wh_triangle(a: WhVec3, b: WhVec3, c: WhVec3) -> WhShape {
    WhShape { kind: WH_TRIANGLE, r#as: WhShapeFields { triangle: WhTriangle { a, b, c } } }
}

/// A hull in some place; a `scale` of 1 keeps its size, and a negative one mirrors it through its origin. The shape
/// points to `hull`, which many may share.
#[unsafe(no_mangle)]
pub extern "C" fn wh_hull(
    hull: *const WhHull,
    position: WhVec3,
    rotation: WhQuat,
    scale: f32,
) -> WhShape {
    let hull = WhPlacedHull { hull, position, rotation, scale };
    WhShape { kind: WH_HULL, r#as: WhShapeFields { hull } }
}

/// A level in some place, to put in a world: the ground, a door or a lift. A negative `scale` mirrors it through
/// its origin. The shape points to `level`.
#[unsafe(no_mangle)]
pub extern "C" fn wh_level(
    level: *const WhLevel,
    position: WhVec3,
    rotation: WhQuat,
    scale: f32,
) -> WhShape {
    let level = WhPlacedLevel { level, position, rotation, scale };
    WhShape { kind: WH_LEVEL, r#as: WhShapeFields { level } }
}

/// Clip space has depths from 0 to 1, as in Direct3D, Vulkan and Metal. They may be reversed.
pub const WH_DEPTH_ZERO_TO_ONE: u32 = 0;
/// Clip space has depths from -1 to 1, as in OpenGL.
pub const WH_DEPTH_MINUS_ONE_TO_ONE: u32 = 1;

/// The frustum of a view-projection `matrix`: 16 floats, as GLM or DirectXMath keeps them, with the translation in
/// the last four. `depth` is `WH_DEPTH_ZERO_TO_ONE` or `WH_DEPTH_MINUS_ONE_TO_ONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_frustum_from_matrix(
    matrix: *const f32,
    depth: u32,
    frustum: *mut WhFrustum,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (columns, frustum) = unsafe { (*input(matrix.cast())?, output(frustum)?) };
        let depth = match depth {
            WH_DEPTH_ZERO_TO_ONE => DepthRange::ZeroToOne,
            WH_DEPTH_MINUS_ONE_TO_ONE => DepthRange::MinusOneToOne,
            _ => return Err(WhStatus::WH_BAD_ARGUMENT),
        };
        let planes = must_cast(Frustum::from_column_major(columns, depth).planes());
        frustum.write(WhFrustum { planes })
    })
}
