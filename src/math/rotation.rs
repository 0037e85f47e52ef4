use super::{DVec3, Vec3};

/// The images of x, y and z under an `[x, y, z, w]` quaternion of any length.
pub(crate) fn axes_from_quat(quat: [f32; 4]) -> Option<[Vec3; 3]> {
    let [x, y, z, w] = quat.map(f64::from);
    let norm = x * x + y * y + z * z + w * w;
    let s = 2.0 / norm;
    let axes = [
        [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
        [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)],
        [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)],
    ];
    norm.is_normal().then(|| axes.map(|axis| DVec3(axis).round()))
}

/// Makes `axes` orthonormal, keeping the direction of the first, the plane of the first two, and the side of the third.
/// `None` if the first two span no plane, or any is not finite.
pub(crate) fn orthonormalize(axes: [Vec3; 3]) -> Option<[Vec3; 3]> {
    let [first, second, third] = axes.map(DVec3::from);
    // Products of `f32` values are exact in `f64`, so the normal is accurate however small it is.
    let normal = first.cross(second).normalized()?;
    let first = first.normalized()?;
    let side = if normal.dot(third) < 0.0 { -1.0 } else { 1.0 };
    axes[2].is_finite().then(|| [first, normal.cross(first), normal * side].map(DVec3::round))
}
