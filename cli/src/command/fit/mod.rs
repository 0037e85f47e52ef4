//! `widehit fit`: the bounding volumes of a mesh, side by side, or a compound of its parts.

mod compound;
mod hull;
mod volumes;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, json};
use widehit::{Aabb, Cylinder, Dop14, Dop18, Dop26, Obb, Sphere};
use widehit_cli::{HeightMap, HeightMapOptions, Model, Selection};

use crate::destination::Destination;
use crate::{files, output};
use compound::CompoundFit;
use hull::{FittedHull, HullOptions};
use volumes::Fit;

#[derive(clap::Args)]
pub struct Arguments {
    /// An OBJ, STL, glTF or GLB file, which needs only points, or a height map
    mesh: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Make a compound, with a convex hull for each object or node
    #[arg(long)]
    compound: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "rust")]
    json: bool,
    /// Print Rust constants
    #[arg(long)]
    rust: bool,
    #[command(flatten)]
    hull: HullOptions,
    /// Also write the convex hull or the compound to this file, in its stored form
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    height_map: HeightMapOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.mesh;
    ensure!(
        !(arguments.compound && arguments.height_map.are_given()),
        "{}: a height map has no parts for --compound",
        path.display()
    );
    let destination = arguments.output.as_deref().map(|name| Destination::open(name, path));
    let (destination, selection) = (destination.transpose()?, &arguments.selection);
    let mut model = match files::read_height_map(
        path,
        &arguments.height_map,
        selection,
        HeightMap::check_points,
    )? {
        Some(map) => map.points(),
        None => files::read_mesh(path, selection)?,
    };
    destination.iter().try_for_each(|it| it.spare(&model.companions))?;
    // It tells whether to go on, since a report would spoil the bytes on standard output.
    let store = |bytes: &[u8]| match destination {
        Some(destination) => destination.write(bytes).map(|()| !destination.is_stdout()),
        None => Ok(true),
    };
    let form = if arguments.json {
        Form::Json
    } else if arguments.rust {
        Form::Rust
    } else {
        Form::Table
    };
    if arguments.compound {
        let fit =
            CompoundFit::new(&model, arguments.hull).with_context(|| path.display().to_string())?;
        fit.warnings().for_each(|warning| output::warn(path, &warning));
        return if store(fit.as_bytes())? { fit.print(form) } else { Ok(()) };
    }
    if !model.triangles.is_empty() {
        // Formats repeat vertices differently, which would move the centroid and the covariance.
        model.weld();
    }
    let (fits, hull) =
        fit_all(&model, arguments.hull).with_context(|| path.display().to_string())?;
    match form {
        _ if !store(hull.baked.as_bytes())? => {
            if let Some(radius) = hull.radius {
                output::warn(path, &format!("the stored hull lacks its radius, {radius:?}"));
            }
            Ok(())
        }
        Form::Table => print_table(fits),
        Form::Json => print_json(fits, model.vertices.len()),
        Form::Rust => print_rust(&fits, hull.radius),
    }
}

#[derive(Clone, Copy)]
enum Form {
    Table,
    Json,
    Rust,
}

fn fit_all(model: &Model, options: HullOptions) -> Result<(Vec<Fit>, FittedHull)> {
    let points = &model.vertices;
    ensure!(!points.is_empty(), "no triangles and no points");
    // Farther out, a fitted volume may not be finite.
    ensure!(
        points.as_flattened().iter().all(|x| x.abs() <= 1e18),
        "a vertex lies beyond the limit of 1e18"
    );
    let (hull_fit, hull) = Fit::hull("hull", points, options)?;
    let fits = vec![
        Fit::aabb("aabb", Aabb::from_points(points)?),
        Fit::sphere("sphere", Sphere::from_points_minimal(points)?),
        Fit::sphere("sphere_fast", Sphere::from_points(points)?),
        Fit::sphere("sphere_centroid", Sphere::from_points_centroid(points)?),
        Fit::obb("obb", Obb::from_points(points)?),
        Fit::obb("obb_covariance", Obb::from_points_covariance(points)?),
        Fit::cylinder("cylinder", Cylinder::from_points(points)?),
        Fit::dop("dop14", Dop14::from_points(points)?),
        Fit::dop("dop18", Dop18::from_points(points)?),
        Fit::dop("dop26", Dop26::from_points(points)?),
        hull_fit,
    ];
    Ok((fits, hull))
}

fn print_json(fits: Vec<Fit>, points: usize) -> Result<()> {
    let mut all = Map::from_iter([("points".to_owned(), json!(points))]);
    for mut fit in fits {
        fit.fields["volume"] = json!(fit.volume);
        all.insert(fit.name.to_owned(), fit.fields);
    }
    output::json(&all)
}

fn print_rust(fits: &[Fit], hull_radius: Option<f32>) -> Result<()> {
    output::line("use widehit::{Aabb, Cylinder, Dop, Obb, Sphere, Vec3};")?;
    fits.iter().try_for_each(|fit @ Fit { rust_type, rust_value, .. }| {
        let (name, volume) = (fit.name.to_uppercase(), rounded(fit.volume));
        let remark = fit.remark.as_ref().map(|text| format!(", {text}")).unwrap_or_default();
        let usage = fit.rust_usage.map(|text| format!("\n/// {text}")).unwrap_or_default();
        output::line(format_args!(
            "\n/// Volume {volume}{remark}.{usage}\npub const {name}: {rust_type} = {rust_value};"
        ))
    })?;
    hull_radius.into_iter().try_for_each(|radius| {
        output::line(
            "\n/// Give it to `widehit::Hull::rounded`, or `HULL` does not hold the mesh.",
        )?;
        output::line(format_args!("pub const HULL_RADIUS: f32 = {radius:?};"))
    })
}

fn print_table(mut fits: Vec<Fit>) -> Result<()> {
    fits.sort_by(|a, b| a.volume.total_cmp(&b.volume));
    let least = fits.first().map_or(0.0, |fit| fit.volume);
    output::line(format_args!("{:<16}{:>16}{:>10}", "shape", "volume", "x least"))?;
    fits.iter().try_for_each(|Fit { name, volume, remark, .. }| {
        let ratio = if least > 0.0 { format!("{:.2}", volume / least) } else { "-".to_owned() };
        let remark = remark.as_ref().map(|text| format!("  {text}")).unwrap_or_default();
        output::line(format_args!("{name:<16} {:>15} {ratio:>9}{remark}", rounded(*volume)))
    })
}

/// Six significant digits.
fn rounded(value: f64) -> String {
    let scientific = format!("{value:.5e}");
    match scientific.parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-4..1e12).contains(&value) => value.to_string(),
        _ => scientific,
    }
}
