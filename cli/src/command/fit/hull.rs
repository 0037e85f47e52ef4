//! The convex hull, within a limit on its vertices, grown or rounded. Its constant is its stored form.

use anyhow::Result;
use serde_json::json;
use widehit::{BakedHull, Error, Hull, Vec3};

use super::volumes::Fit;

/// So many fill a line of 100 columns.
const BYTES_PER_LINE: usize = 16;

#[derive(Clone, Copy, clap::Args)]
pub struct HullOptions {
    /// The most vertices in a convex hull, from 4 to 256; it is grown if it needs more
    #[arg(long, value_name = "N", default_value_t = Hull::MAX_VERTICES, value_parser = vertex_limit)]
    max_vertices: usize,
    /// Keep a hull's vertices on the mesh, and find the radius with which it holds the rest
    #[arg(long)]
    rounded: bool,
}

fn vertex_limit(text: &str) -> Result<usize, String> {
    let limit = text.parse().ok().filter(|limit| (4..=Hull::MAX_VERTICES).contains(limit));
    limit.ok_or_else(|| format!("expected a whole number from 4 to {}", Hull::MAX_VERTICES))
}

pub struct FittedHull {
    pub baked: BakedHull,
    /// `None` unless a rounded hull was asked for.
    pub radius: Option<f32>,
    pub is_grown: bool,
}

impl FittedHull {
    fn new(points: &[[f32; 3]], options: HullOptions) -> Result<Self, Error> {
        let HullOptions { max_vertices, rounded } = options;
        if rounded {
            let (baked, radius) = BakedHull::from_points_rounded(points, max_vertices)?;
            return Ok(Self { baked, radius: Some(radius), is_grown: false });
        }
        // A limited hull does not tell whether it was grown, so the true one is tried first.
        let (baked, is_grown) = match BakedHull::from_points(points) {
            Ok(baked) if baked.hull().vertices().len() <= max_vertices => (baked, false),
            Ok(_) | Err(Error::TooManyVertices { .. }) => {
                (BakedHull::from_points_limited(points, max_vertices)?, true)
            }
            Err(error) => return Err(error),
        };
        Ok(Self { baked, radius: None, is_grown })
    }

    /// The shape that holds the points.
    pub fn hull(&self) -> Hull<'_> {
        self.baked.hull().rounded(self.radius.unwrap_or(0.0))
    }
}

impl Fit {
    pub fn hull(
        name: &'static str,
        points: &[[f32; 3]],
        options: HullOptions,
    ) -> Result<(Self, FittedHull)> {
        let fitted = FittedHull::new(points, options)?;
        let (hull, is_grown) = (fitted.hull(), fitted.is_grown);
        let grown = || format!("grown to keep within {} vertices", options.max_vertices);
        // All the radius's digits are given, since a shorter one might not hold the points.
        let rounded = fitted.radius.map(|radius| format!("rounded by a radius of {radius:?}"));
        let fit = Self {
            name,
            volume: volume(&hull),
            remark: rounded.or_else(|| is_grown.then(grown)),
            fields: json!({
                "vertices": Vec::from_iter(hull.vertices().map(Vec3::to_array)),
                "faces": Vec::from_iter(hull.faces().map(Vec::from_iter)),
                "grown": is_grown,
                "radius": hull.radius(),
            }),
            rust_usage: Some("Open it once with `widehit::Hull::from_bytes`."),
            rust_type: "&[u8]".to_owned(),
            rust_value: rust_bytes(fitted.baked.as_bytes()),
        };
        Ok((fit, fitted))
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
