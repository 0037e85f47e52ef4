//! The convex hull, within a limit on its vertices. Its constant is its stored form.

use anyhow::Result;
use serde_json::json;
use widehit::{BakedHull, Error, Hull, Vec3};

use super::volumes::Fit;

/// So many fill a line of 100 columns.
const BYTES_PER_LINE: usize = 16;

impl Fit {
    pub fn hull(
        name: &'static str,
        points: &[[f32; 3]],
        max_vertices: usize,
    ) -> Result<(Self, BakedHull)> {
        // A limited hull does not tell whether it was grown, so the true one is tried first.
        let (baked, is_grown) = match BakedHull::from_points(points) {
            Ok(baked) if baked.hull().vertices().len() <= max_vertices => (baked, false),
            Ok(_) | Err(Error::TooManyVertices { .. }) => {
                (BakedHull::from_points_limited(points, max_vertices)?, true)
            }
            Err(error) => return Err(error.into()),
        };
        let hull = baked.hull();
        let fit = Self {
            name,
            volume: volume(&hull),
            remark: is_grown.then(|| format!("grown to keep within {max_vertices} vertices")),
            fields: json!({
                "vertices": Vec::from_iter(hull.vertices().map(Vec3::to_array)),
                "faces": Vec::from_iter(hull.faces().map(Vec::from_iter)),
                "grown": is_grown,
            }),
            rust_usage: Some("Open it once with `widehit::Hull::from_bytes`."),
            rust_type: "&[u8]".to_owned(),
            rust_value: rust_bytes(baked.as_bytes()),
        };
        Ok((fit, baked))
    }
}

/// Measures a copy of about unit size, since the hull's own volume may not fit in an `f32`.
fn volume(hull: &Hull) -> f64 {
    let size = hull.aabb().size().to_array().into_iter().fold(f32::MIN_POSITIVE, f32::max);
    // Scaling by a power of two is exact.
    let scale = (-f64::from(size).log2().round()).exp2();
    let unit = hull.placed(Vec3::ZERO, [0.0, 0.0, 0.0, 1.0], scale as f32);
    f64::from(unit.volume()) / scale.powi(3)
}

pub fn rust_bytes(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        format!("   {}\n", String::from_iter(bytes.iter().map(|byte| format!(" {byte:#04x},"))))
    };
    format!("&[\n{}]", String::from_iter(bytes.chunks(BYTES_PER_LINE).map(line)))
}
