//! `widehit cast`: rays from standard input.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use widehit::Ray;
use widehit_cli::text::{Lines, UNMARKED_UTF_16, is_failed_cell, numbers, words};

use crate::files;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A baked level
    level: PathBuf,
    /// Pass through triangles whose tag shares a bit with this mask
    #[arg(long, value_name = "MASK", default_value = "0", value_parser = super::parse_mask)]
    ignore: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let file = files::read_level(&arguments.level)?;
    let level = file.bsp().ignoring(arguments.ignore);
    for (text, line) in Lines::new(io::stdin().lock()).zip(1_u64..) {
        let ray = text.and_then(|text| parse_ray(&String::from_utf8_lossy(&text)));
        let Some(ray) = ray.with_context(|| format!("standard input: line {line}"))? else {
            continue;
        };
        match level.cast(&ray) {
            // Adding zero turns -0 into 0.
            Some((face, hit)) => {
                output::line(format_args!("{} {}", hit.distance + 0.0, face.index))?
            }
            None => output::line("miss")?,
        }
    }
    Ok(())
}

/// `None` for a blank line or a comment.
fn parse_ray(text: &str) -> Result<Option<Ray>> {
    ensure!(!text.contains('\0'), "it has a zero byte. {UNMARKED_UTF_16}");
    if let Some(cell) = text.split([' ', '\t', ',', ';']).find(|cell| !cell.is_empty()) {
        ensure!(!is_failed_cell(cell), "{cell:?} is a spreadsheet's error, and not a number");
    }
    if words(text).next().is_none() {
        return Ok(None);
    }
    let [x, y, z, direction @ ..] =
        numbers::<6>(words(text)).context("not \"ox oy oz dx dy dz\"")?;
    ensure!(direction != [0.0; 3], "the direction is zero");
    Ok(Some(Ray::new([x, y, z], direction)))
}
