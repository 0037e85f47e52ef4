//! `widehit bake`: from a mesh or a height map to a level.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use widehit::{BakeReport, Baked, BspBuilder, Error, Mesh};
use widehit_cli::{HeightMap, HeightMapOptions, Model, Selection, Tags};

use crate::destination::Destination;
use crate::{files, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// An OBJ, STL, glTF or GLB file, or a height map
    mesh: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Where to write the level
    #[arg(short, long, value_name = "LEVEL.bsp")]
    output: PathBuf,
    /// Give a material this tag, in place of a bit of its own; may be repeated
    #[arg(long = "tag", value_name = "NAME=MASK", value_parser = parse_tag)]
    tags: Vec<(String, u32)>,
    /// Mark a sealed level that is seen from inside, with solid all around it
    #[arg(long)]
    solid_outside: bool,
    #[command(flatten)]
    height_map: HeightMapOptions,
}

fn parse_tag(text: &str) -> Result<(String, u32)> {
    let (name, mask) = text.rsplit_once('=').context("expected NAME=MASK, as in fence=0x4")?;
    Ok((name.to_owned(), super::parse_mask(mask)?))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let path = &arguments.mesh;
    let destination = Destination::open(&arguments.output, path)?;
    let map = files::read_height_map(
        path,
        &arguments.height_map,
        &arguments.selection,
        HeightMap::check_mesh,
    )?;
    let mut model = map
        .as_ref()
        .map_or_else(|| files::read_mesh(path, &arguments.selection), HeightMap::mesh)?;
    destination.spare(&model.companions)?;
    model.weld();
    let (baked, tags) = bake(&model, arguments).with_context(|| path.display().to_string())?;
    destination.write(baked.as_bytes())?;
    // A terrain's rim is always open.
    if map.is_none() {
        warn_of_open_edges(path, &model);
    }
    warn_of_crowded_tags(path, &model, &tags);
    let report = report(&baked.report(), &model, &tags);
    if destination.is_stdout() {
        output::note(&format!("{report}\n"));
        return Ok(());
    }
    output::line(report)
}

fn bake(model: &Model, arguments: &Arguments) -> Result<(Baked, Tags)> {
    ensure!(!model.triangles.is_empty(), "no triangles; points and lines cannot be baked");
    let tags = model.tags(&arguments.tags)?;
    let baked = BspBuilder::new(Mesh::new(&model.vertices, &model.triangles)?)
        .with_tags(&tags.of_triangles)
        .with_solid_outside(arguments.solid_outside)
        .build_with_progress(progress())
        .map_err(|error| match error {
            // After welding, the index would mean nothing to the user.
            Error::TooFar { index } => {
                anyhow!("the vertex {:?} lies beyond the limit of 2^30", model.vertices[index])
            }
            other => other.into(),
        })?;
    ensure!(baked.report().triangles > 0, "no triangles but those with a repeated corner");
    Ok((baked, tags))
}

/// Silent for a short build. A terminal gets one line that changes, and a log a line now and then.
fn progress() -> impl FnMut(f32) {
    let terminal = io::stderr().is_terminal();
    let pause = Duration::from_millis(if terminal { 250 } else { 2000 });
    let (mut last, mut shown) = (Instant::now(), false);
    move |done| {
        let finished = done >= 1.0;
        if if finished { shown } else { last.elapsed() >= pause } {
            let end = if terminal && !finished { '\r' } else { '\n' };
            output::note(&format!("baking {:3.0}%{end}", 100.0 * done));
            (last, shown) = (Instant::now(), true);
        }
    }
}

/// An edge is open if only one triangle has it.
fn warn_of_open_edges(path: &Path, model: &Model) {
    let kept = model.triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a);
    let mut edges: Vec<_> = kept
        .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
        .map(|[a, b]| [a.min(b), a.max(b)])
        .collect();
    edges.sort_unstable();
    let mut open = edges.chunk_by(|a, b| a == b).filter(|uses| uses.len() == 1);
    if let Some(first) = open.next() {
        let ([from, to], count) =
            (first[0].map(|end| model.vertices[end as usize]), 1 + open.count());
        let warning = format!(
            "{count} open edges, such as {from:?} to {to:?}; unless they are T-junctions, the \
             surface has holes, and inside and outside are uncertain near them"
        );
        output::warn(path, &warning);
    }
}

fn warn_of_crowded_tags(path: &Path, model: &Model, tags: &Tags) {
    if let Some(&first) = tags.crowded.first() {
        let warning = format!(
            "a tag has 32 bits, too few for {} materials: {} of them, from {:?} on, share the tag \
             {:#010x}; choose those that matter with --tag NAME=MASK",
            model.materials.len(),
            tags.crowded.len(),
            model.materials[first],
            tags.of_materials[first],
        );
        output::warn(path, &warning);
    }
}

fn report(report: &BakeReport, model: &Model, tags: &Tags) -> String {
    let mut rows = vec![
        output::row("triangles", report.triangles),
        output::row("skipped", report.skipped),
        output::row("nodes", report.nodes),
        output::row("depth", report.depth),
        output::row("bytes", report.bytes),
    ];
    if !model.materials.is_empty() && model.triangle_materials.contains(&None) {
        rows.push(output::row("tag", "0x00000000  (no material)"));
    }
    for (name, tag) in model.materials.iter().zip(&tags.of_materials) {
        rows.push(output::row("tag", format_args!("{tag:#010x}  {name}")));
    }
    rows.join("\n")
}
