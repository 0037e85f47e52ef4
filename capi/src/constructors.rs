//! Calls that make shapes, frusta and swings.

use bytemuck::{Zeroable, must_cast};
use widehit::{Aabb, Capsule, Cylinder, DepthRange, Frustum, Obb, Sphere, Swing, Triangle};

use crate::compound::WhCompound;
use crate::hull::WhHull;
use crate::kinds::*;
use crate::level::WhLevel;
use crate::padding::Padded;
use crate::pointers::{input, output};
use crate::shapes::*;
use crate::status::{WhStatus, status};

impl WhShape {
    /// `set` writes the member for this `kind`. All other bytes are zero.
    #[inline(always)]
    pub(crate) fn new(kind: u32, set: impl FnOnce(&mut WhShapeFields)) -> Self {
        // No member is larger than this one.
        let mut fields = WhShapeFields { obb: Padded::from(WhObb::zeroed()) };
        set(&mut fields);
        Self { kind: kind.into(), r#as: fields }
    }
}

macro_rules! plain_shapes {
    ($($shape:ty: $kind:ident, $($member:ident).+;)*) => {$(
        impl From<$shape> for WhShape {
            #[inline(always)]
            fn from(shape: $shape) -> Self {
                Self::new($kind, |fields| fields.$($member).+ = must_cast(shape))
            }
        }
    )*};
}

plain_shapes! {
    Sphere: WH_SPHERE, sphere;
    Aabb: WH_AABB, aabb;
    Obb: WH_OBB, obb.value;
    Capsule: WH_CAPSULE, capsule;
    Cylinder: WH_CYLINDER, cylinder;
    Triangle: WH_TRIANGLE, triangle;
}

/// A sphere, or with a radius of zero a point.
#[unsafe(no_mangle)]
pub extern "C" fn wh_sphere(center: WhVec3, radius: f32) -> WhShape {
    Sphere::new(center, radius).into()
}

/// A box along the axes.
#[unsafe(no_mangle)]
pub extern "C" fn wh_aabb(min: WhVec3, max: WhVec3) -> WhShape {
    Aabb::new(min, max).into()
}

/// A box that is turned about its centre.
#[unsafe(no_mangle)]
pub extern "C" fn wh_obb(center: WhVec3, half_extents: WhVec3, rotation: WhQuat) -> WhShape {
    Obb::from_quat(center, half_extents, rotation).into()
}

/// A capsule around the segment from `a` to `b`.
#[unsafe(no_mangle)]
pub extern "C" fn wh_capsule(a: WhVec3, b: WhVec3, radius: f32) -> WhShape {
    Capsule::new(a, b, radius).into()
}

/// A cylinder along an `axis` of any length but zero.
#[unsafe(no_mangle)]
pub extern "C" fn wh_cylinder(
    center: WhVec3,
    axis: WhVec3,
    half_height: f32,
    radius: f32,
) -> WhShape {
    Cylinder::new(center, axis, half_height, radius).into()
}

/// A triangle.
#[unsafe(no_mangle)]
pub extern "C" fn wh_triangle(a: WhVec3, b: WhVec3, c: WhVec3) -> WhShape {
    Triangle::new(a, b, c).into()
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
    WhShape::new(WH_HULL, |it| it.hull = WhPlacedHull { hull, position, rotation, scale })
}

/// A compound in some place, in the same way. The shape points to `compound`.
#[unsafe(no_mangle)]
pub extern "C" fn wh_compound(
    compound: *const WhCompound,
    position: WhVec3,
    rotation: WhQuat,
    scale: f32,
) -> WhShape {
    let placed = WhPlacedCompound { compound, position, rotation, scale };
    WhShape::new(WH_COMPOUND, |it| it.compound = placed)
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
    WhShape::new(WH_LEVEL, |it| it.level = WhPlacedLevel { level, position, rotation, scale })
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

/// The swing from one pose to another, the shorter way round. The position is its pivot.
#[unsafe(no_mangle)]
pub extern "C" fn wh_swing_between(
    start: WhVec3,
    start_rotation: WhQuat,
    end: WhVec3,
    end_rotation: WhQuat,
) -> WhSwing {
    must_cast(Swing::between((start, start_rotation), (end, end_rotation)))
}
