//! Height maps: grey PNG pictures, and raw 16-bit samples.

mod picture;
mod raw;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use widehit::{Diagonal, HeightField};

use super::{foreign, read_file};
use crate::Model;
use crate::text::numbers;
pub use raw::RawFormat;

/// How to make a terrain of a height map. The default says that a file is none.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "command", derive(clap::Args), command(next_help_heading = "Height maps"))]
pub struct HeightMapOptions {
    /// Read a grey PNG or raw 16-bit samples as a terrain, in which white is this far above black
    #[cfg_attr(
        feature = "command",
        arg(long, value_name = "HEIGHT", value_parser = parse_length, allow_hyphen_values = true)
    )]
    pub height_scale: Option<f32>,
    /// The distance between samples [default: 1]
    #[cfg_attr(
        feature = "command",
        arg(long, value_name = "X[,Z]", value_parser = parse_spacing, allow_hyphen_values = true)
    )]
    pub spacing: Option<[f32; 2]>,
    /// How cells are cut: main, anti, alternating or alternating-anti [default: main]
    #[cfg_attr(feature = "command", arg(long, value_name = "WAY", value_parser = parse_diagonal))]
    pub diagonal: Option<Diagonal>,
    /// The samples of a raw file along x and along z [default: a square]
    #[cfg_attr(feature = "command", arg(long, value_name = "WIDTHxDEPTH", value_parser = parse_sides))]
    pub sides: Option<[usize; 2]>,
    /// The samples of a raw file: u16le, u16be, i16le or i16be [default: u16le]
    #[cfg_attr(feature = "command", arg(long, value_name = "FORMAT", value_parser = RawFormat::parse))]
    pub raw: Option<RawFormat>,
}

#[cfg_attr(not(feature = "command"), allow(dead_code))]
fn parse_length(text: &str) -> Result<f32> {
    let [length] = numbers::<1>([text].into_iter())?;
    ensure!(length > 0.0, "expected a length above zero");
    Ok(length)
}

#[cfg_attr(not(feature = "command"), allow(dead_code))]
fn parse_spacing(text: &str) -> Result<[f32; 2]> {
    let (x, z): (&str, &str) = text.split_once([',', 'x', 'X']).unwrap_or((text, text));
    Ok([parse_length(x.trim())?, parse_length(z.trim())?])
}

#[cfg_attr(not(feature = "command"), allow(dead_code))]
fn parse_diagonal(text: &str) -> Result<Diagonal> {
    Ok(match text {
        "main" => Diagonal::Main,
        "anti" => Diagonal::Anti,
        "alternating" => Diagonal::Alternating,
        "alternating-anti" => Diagonal::AlternatingAnti,
        _ => bail!("expected main, anti, alternating or alternating-anti"),
    })
}

#[cfg_attr(not(feature = "command"), allow(dead_code))]
fn parse_sides(text: &str) -> Result<[usize; 2]> {
    let sides = text
        .split_once(['x', 'X', ','])
        .and_then(|(x, z)| Some([x.parse().ok()?, z.parse().ok()?]));
    sides.context("expected WIDTHxDEPTH, as in 513x257")
}

/// The grey levels of a file, row by row.
struct Levels {
    sides: [usize; 2],
    /// From zero for black to 65,535 for white.
    samples: Vec<u16>,
    /// Whether they were signed, and have been raised by 32,768.
    is_signed: bool,
    warnings: Vec<String>,
}

/// A terrain that has been read from a file.
#[derive(Debug)]
pub struct HeightMap {
    pub field: HeightField<'static>,
    pub warnings: Vec<String>,
}

/// Refuses the sides of a height map that is too large for a job, before its samples are read.
pub type CheckSides = fn([usize; 2]) -> Result<()>;

impl HeightMapOptions {
    /// Whether any is given, so that the file must be a height map.
    pub fn are_given(&self) -> bool {
        let Self { height_scale, spacing, diagonal, sides, raw } = self;
        height_scale.is_some()
            || spacing.is_some()
            || diagonal.is_some()
            || sides.is_some()
            || raw.is_some()
    }
}

/// What to tell a user who gave this file as a mesh or a level, if it looks like a height map.
pub fn height_map_hint(bytes: &[u8], path: &Path) -> Option<&'static str> {
    (picture::is_png(bytes) || raw::is_named(path)).then_some(NEEDS_SCALE)
}

const NEEDS_SCALE: &str = "a height map does not say how high it is; give the height of white above black with \
    --height-scale, and the distance between samples with --spacing";

impl HeightMap {
    /// Errors name the file.
    pub fn read(path: &Path, options: &HeightMapOptions, check: CheckSides) -> Result<Self> {
        read_file(path)
            .and_then(|bytes| Self::from_bytes(&bytes, path, options, check))
            .with_context(|| path.display().to_string())
    }

    /// The content tells a PNG. Raw samples have no mark, so the file's `name` or an option must tell those.
    pub fn from_bytes(
        bytes: &[u8],
        name: &Path,
        options: &HeightMapOptions,
        check: CheckSides,
    ) -> Result<Self> {
        let check = |sides @ [width, depth]: [usize; 2]| -> Result<()> {
            let most: usize = HeightField::MAX_SIDE;
            ensure!(
                width.min(depth) >= 2,
                "{width} x {depth} samples make no cell; it needs at least 2 x 2"
            );
            ensure!(
                width.max(depth) <= most,
                "{width} x {depth} samples exceed the limit of {most} a side"
            );
            check(sides)
        };
        ensure!(!bytes.is_empty(), "the file is empty");
        if let Some(cause) = foreign::height_map_by_start(bytes) {
            bail!(cause);
        }
        let is_png: bool = picture::is_png(bytes);
        ensure!(
            is_png || raw::is_named(name) || options.raw.is_some() || options.sides.is_some(),
            "the options are those of a height map, but this is no PNG, and is not named .raw or .r16; if it holds raw \
             16-bit samples, give their format with --raw"
        );
        let height: f32 = options.height_scale.context(NEEDS_SCALE)?;
        let levels: Levels = if is_png {
            picture::read(bytes, options, check)?
        } else {
            raw::read(bytes, options, check)?
        };

        let [x, z]: [f32; 2] = options.spacing.unwrap_or([1.0; 2]);
        let (Levels { sides, samples, is_signed, warnings }, scale) =
            (levels, [x, height / f32::from(u16::MAX), z]);
        let field = match is_signed {
            true => HeightField::new(
                Vec::from_iter(samples.into_iter().map(|it| (it ^ 0x8000) as i16)),
                sides,
                scale,
            ),
            false => HeightField::new(samples, sides, scale),
        };
        let field =
            field.map_err(|error| anyhow!("with this --spacing and --height-scale, {error}"))?;
        Ok(Self { field: field.with_diagonal(options.diagonal.unwrap_or_default()), warnings })
    }

    /// For [`points`](Self::points).
    pub fn check_points([width, depth]: [usize; 2]) -> Result<()> {
        Model::check_size(0, (width * depth) as u64)
    }

    /// For [`mesh`](Self::mesh).
    pub fn check_mesh([width, depth]: [usize; 2]) -> Result<()> {
        Model::check_size((2 * (width - 1) * (depth - 1)) as u64, 0).map_err(|error| {
            anyhow!("{width} x {depth} samples are too many to bake: {error}; a `HeightField` takes them as they are")
        })
    }

    /// Its samples, row by row.
    pub fn points(&self) -> Model {
        let ([width, depth], mut model) = (self.field.sides(), Model::default());
        let samples =
            (0..width * depth).filter_map(|at| self.field.sample([at % width, at / width]));
        model.vertices.extend(samples.map(|point| point.to_array()));
        model
    }

    /// Its triangles, with the indices that they have in the field.
    pub fn mesh(&self) -> Result<Model> {
        let mut model: Model = self.points();
        let [width, _]: [usize; 2] = self.field.sides();
        for (face, triangle) in self.field.bsp().triangles() {
            let [x, z]: [usize; 2] = self.field.cell_of(face.index);
            let [first_x, _, first_z]: [f32; 3] = model.vertices[z * width + x];
            let vertex = |corner: widehit::Vec3| {
                (z + usize::from(corner.z > first_z)) * width + x + usize::from(corner.x > first_x)
            };
            model.push_triangle(triangle.corners().map(|corner| vertex(corner) as u32), None)?;
        }
        Ok(model)
    }
}
