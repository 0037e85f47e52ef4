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

/// Covers a short chain of operations on values that nothing has cancelled: 2^-20.
pub(crate) const ROUNDING: f32 = 16.0 * ROUNDOFF;

/// How far the dot product of two OBB axes may be from 0 or 1: 2^-20.
pub(crate) const AXIS_ERROR: f32 = 16.0 * ROUNDOFF;

/// Growth of a box tested in an OBB's frame, per unit of summed half extents: 2^-18.
///
/// It covers [`AXIS_ERROR`] in two frames, and a dozen roundings.
pub(crate) const FRAME: f32 = 64.0 * ROUNDOFF;

/// A gap along an unnormalised axis counts only above this. Below it products have underflowed,
/// and their errors are no longer relative.
pub(crate) const UNDERFLOW: f32 = f32::MIN_POSITIVE;

/// The factor on a cheap bound that a full test follows, where tightness does not matter.
pub(crate) const GENEROUS: f32 = 1.001;
