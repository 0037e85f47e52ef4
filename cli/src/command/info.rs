//! `widehit info`: what a level holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use widehit::{BakeReport, Baked};

use crate::files;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A baked level
    level: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Description {
    triangles: usize,
    skipped: usize,
    nodes: usize,
    depth: usize,
    bytes: usize,
    min: [f32; 3],
    max: [f32; 3],
    solid_outside: bool,
    tags: Vec<TagUse>,
}

#[derive(Serialize)]
struct TagUse {
    tag: u32,
    triangles: usize,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let file = files::read_level(&arguments.level)?;
    let description = describe(&file);
    if arguments.json {
        return output::json(&description);
    }
    output::field("triangles", description.triangles)?;
    output::field("skipped", description.skipped)?;
    output::field("nodes", description.nodes)?;
    output::field("depth", description.depth)?;
    output::field("bytes", description.bytes)?;
    output::field("min", format_args!("{:?}", description.min))?;
    output::field("max", format_args!("{:?}", description.max))?;
    output::field("outside", if description.solid_outside { "solid" } else { "open" })?;
    description.tags.iter().try_for_each(|TagUse { tag, triangles }| {
        output::field("tag", format_args!("{tag:#010x}  {triangles} triangles"))
    })
}

fn describe(baked: &Baked) -> Description {
    let (level, BakeReport { triangles, skipped, nodes, depth, bytes, .. }) =
        (baked.bsp(), baked.report());
    let mut uses = BTreeMap::new();
    level.triangles().for_each(|(face, _)| *uses.entry(face.tag).or_insert(0) += 1);
    Description {
        triangles,
        skipped,
        nodes,
        depth,
        bytes,
        min: level.aabb().min.into(),
        max: level.aabb().max.into(),
        solid_outside: level.is_solid_outside(),
        tags: uses.into_iter().map(|(tag, triangles)| TagUse { tag, triangles }).collect(),
    }
}
