//! Each kind of volume as JSON and as Rust. `{:?}` prints a float that reads back to the same bits.

use std::f64::consts::PI;

use serde_json::{Value, json};
use widehit::{Aabb, Cylinder, Dop, Obb, Sphere, Vec3};

pub struct Fit {
    pub name: &'static str,
    /// In `f64`, because the cube of an `f32` may not fit in one.
    pub volume: f64,
    /// What to know when comparing the volume with the others.
    pub remark: Option<String>,
    pub fields: Value,
    /// How to get the shape from a constant that is not one.
    pub rust_usage: Option<&'static str>,
    pub rust_type: String,
    pub rust_value: String,
}

impl Fit {
    pub fn aabb(name: &'static str, aabb: Aabb) -> Self {
        let Aabb { min, max } = aabb;
        Self {
            name,
            volume: product(aabb.size()),
            remark: None,
            fields: json!({ "min": min.to_array(), "max": max.to_array() }),
            rust_usage: None,
            rust_type: "Aabb".to_owned(),
            rust_value: format!("Aabb {{\n    min: {},\n    max: {},\n}}", rust(min), rust(max)),
        }
    }

    pub fn sphere(name: &'static str, Sphere { center, radius }: Sphere) -> Self {
        Self {
            name,
            volume: 4.0 / 3.0 * PI * f64::from(radius).powi(3),
            remark: None,
            fields: json!({ "center": center.to_array(), "radius": radius }),
            rust_usage: None,
            rust_type: "Sphere".to_owned(),
            rust_value: format!(
                "Sphere {{\n    center: {},\n    radius: {radius:?},\n}}",
                rust(center)
            ),
        }
    }

    pub fn obb(name: &'static str, Obb { center, half_extents, axes }: Obb) -> Self {
        Self {
            name,
            volume: 8.0 * product(half_extents),
            remark: None,
            fields: json!({
                "center": center.to_array(),
                "half_extents": half_extents.to_array(),
                "axes": axes.map(Vec3::to_array),
            }),
            rust_usage: None,
            rust_type: "Obb".to_owned(),
            rust_value: format!(
                "Obb {{\n    center: {},\n    half_extents: {},\n    axes: [\n        {},\n    ],\n}}",
                rust(center),
                rust(half_extents),
                axes.map(rust).join(",\n        "),
            ),
        }
    }

    pub fn cylinder(name: &'static str, cylinder: Cylinder) -> Self {
        let Cylinder { center, half_height, radius, axis } = cylinder;
        Self {
            name,
            volume: 2.0 * PI * f64::from(radius).powi(2) * f64::from(half_height),
            remark: None,
            fields: json!({
                "center": center.to_array(),
                "half_height": half_height,
                "radius": radius,
                "axis": axis.to_array(),
            }),
            rust_usage: None,
            rust_type: "Cylinder".to_owned(),
            rust_value: format!(
                "Cylinder {{\n    center: {},\n    half_height: {half_height:?},\n    \
                radius: {radius:?},\n    axis: {},\n}}",
                rust(center),
                rust(axis),
            ),
        }
    }

    pub fn dop<const K: usize>(name: &'static str, dop: Dop<K>) -> Self {
        let row = |limits: &[f32]| limits.iter().map(|x| format!(" {x:?},")).collect::<String>();
        Self {
            name,
            volume: dop_volume(&dop),
            remark: None,
            fields: json!({ "min": dop.min(), "max": dop.max() }),
            rust_usage: None,
            rust_type: format!("Dop<{K}>"),
            rust_value: format!(
                "Dop::from_limits([\n   {}\n   {}\n])",
                row(dop.min()),
                row(dop.max())
            ),
        }
    }
}

/// Measures a copy of about unit size, since the k-DOP's own volume may not fit in an `f32`.
fn dop_volume<const K: usize>(dop: &Dop<K>) -> f64 {
    let size = product(dop.aabb().size()).cbrt();
    // Scaling by a power of two is exact.
    let scale = if size > 0.0 { size.log2().round().exp2() } else { 1.0 };
    let limits = [dop.min(), dop.max()].concat();
    let unit =
        Dop::<K>::from_limits(std::array::from_fn(|at| (f64::from(limits[at]) / scale) as f32));
    f64::from(unit.volume()) * scale.powi(3)
}

fn product(size: Vec3) -> f64 {
    size.to_array().into_iter().map(f64::from).product()
}

fn rust(Vec3 { x, y, z }: Vec3) -> String {
    format!("Vec3::new({x:?}, {y:?}, {z:?})")
}
