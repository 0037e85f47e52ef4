//! The slack that makes rounding errors go one way.
//!
//! Every value is relative, so scaling a scene by a power of two changes no answer. Lowering one
//! lets a test miss; raising one widens the false hits toward [`TOLERANCE`].

/// The widest gap across which a test may report a hit, as a fraction of the two shapes' sizes.
///
/// The size of a sphere is its diameter, and that of a box its diagonal. Where a triangle, plane,
/// frustum, ray or sweep takes part, the fraction is of the largest coordinate involved.
pub const TOLERANCE: f32 = 256.0 * ROUNDOFF;

/// The largest relative error of one `f32` operation, 2^-24.
pub(crate) const ROUNDOFF: f32 = f32::EPSILON / 2.0;

/// The relative error allowed for a short chain of operations without cancellation: 2^-20.
pub(crate) const ROUNDING: f32 = 16.0 * ROUNDOFF;

/// How far the dot product of two OBB axes may be from 0 or 1: 2^-20.
pub(crate) const AXIS_ERROR: f32 = 16.0 * ROUNDOFF;

/// Growth of a box tested in an OBB's frame, per unit of summed half extents: 2^-18.
///
/// It covers [`AXIS_ERROR`] in two frames, and a dozen roundings.
pub(crate) const FRAME: f32 = 64.0 * ROUNDOFF;

/// Below this, products have underflowed and their errors are no longer relative. A gap along an
/// unnormalised axis counts only above it, and transforms allow for it.
pub(crate) const UNDERFLOW: f32 = f32::MIN_POSITIVE;

/// The squared lengths that have neither overflowed nor lost digits to underflow.
pub(crate) const SQUARES: core::ops::Range<f32> = 1e-30..1e30;

/// The safety factor on the bound of a cheap screening test. The full test follows, so tightness does not matter.
pub(crate) const GENEROUS: f32 = 1.001;

/// How far a triangle may cross a BSP's splitting plane without being listed on the far side, per unit of the level's
/// largest coordinate: 2^-21. It is enough for a triangle to lie within its own rounded plane.
#[cfg(feature = "alloc")]
pub(crate) const PLANE_THICKNESS: f32 = 8.0 * ROUNDOFF;

/// How much a path through a level is widened, per unit of its own coordinates: 2^-18.
///
/// It covers the traversal's rounding, and its share of the shell in which a ray hits a triangle.
pub(crate) const PLANE_SLACK: f32 = 64.0 * ROUNDOFF;

/// How far from a triangle a test may still accept it, per unit of the triangle's largest coordinate:
/// 2^-17. A sweep's two slops take half. The rest covers the builder's thickness and rounding, and
/// stored levels rely on it.
pub(crate) const TRIANGLE_SLACK: f32 = 128.0 * ROUNDOFF;

/// The first of the two parts of the slop, which is the depth to which a sweep may sink unblocked. It covers the
/// rounding of a position, per unit of its largest coordinate: 2^-21.
pub(crate) const SLOP_OF_POSITION: f32 = 8.0 * ROUNDOFF;

/// The second part of a sweep's slop. It covers the rounding of the test itself, which works relative to the mover, per
/// unit of the distances from the mover: 2^-19.
pub(crate) const SLOP_OF_REACH: f32 = 32.0 * ROUNDOFF;

/// A sweep reports that it starts inside if it starts deeper than this many slops. A sweep that was not blocked ends at
/// most 1.25 slops deep.
pub(crate) const INSIDE_SLOPS: f32 = 2.0;

/// The least distance that the walker keeps from surfaces, in slops. It must exceed [`INSIDE_SLOPS`], or the mover
/// itself could touch.
pub(crate) const SKIN_SLOPS: f32 = 4.0;

/// One *grain*, the rounding error of a contact, per unit of the extent of the two shapes: 2^-21. A face's normal wins
/// ties within one grain.
pub(crate) const GRAIN: f32 = 8.0 * ROUNDOFF;

/// Two lengths of a contact count as equal if they differ by at most this many grains of rounding error. A lower value
/// sends pairs of boxes down the slow path.
pub(crate) const AGREEMENT: f32 = 4.0;

/// A manifold's margin grows by this many grains of rounding error, so that shapes within the margin
/// always get a point.
pub(crate) const MARGIN_GRAINS: f32 = 4.0;

/// A point lies on a face, edge or end if it is within this part of the shape's length of it: 2^-10. Less
/// lets the ids of a stack of equal boxes flicker, and more merges points that are worth having.
pub(crate) const FEATURE: f32 = 1.0 / 1024.0;

/// Triangles of a level meet if they are this near, per unit of the largest coordinate of each: 2^-20.
/// It covers the crack at a T-junction, and the rounding of a contact's point.
pub(crate) const SEAM: f32 = 16.0 * ROUNDOFF;

/// How much farther than necessary a penetrating shape is moved out, per unit of its size: 2^-13. Less lets rounding
/// turn the normals that are found there, and more finds them too far from where it touches.
pub(crate) const LIFT: f32 = FEATURE / 8.0;

/// Besides `LIFT`, a penetrating shape is moved out by this many times the widest seam nearby, so that it clears the
/// steps between the pieces of a surface.
pub(crate) const LIFT_SEAMS: f32 = 4.0;

/// A point is no vertex of a hull if it is this near to the others' hull, and triangles that are this near to one
/// plane are one face. It is per unit of the cloud's extent: 2^-20. Stored hulls rely on it.
pub(crate) const HULL_FLATNESS: f32 = 16.0 * ROUNDOFF;

/// How far from a hull the points that it was built from can be, per unit of its reach: 2^-17.
pub(crate) const HULL_SKIN: f32 = 128.0 * ROUNDOFF;

/// Covers the rounding of a gap between a hull and another shape, per unit of their reaches.
pub(crate) const HULL_CONTACT: f32 = 40.0 * ROUNDOFF;
