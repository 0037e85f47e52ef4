//! Raw 16-bit samples, row by row. Such a file says neither its sides nor its format.
//!
//! Terrain tools write squares of little-endian unsigned samples unless they are told otherwise, so that is assumed. A
//! wrong guess makes smooth ground jagged. So if another reading is far smoother, the user is asked which is meant.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{HeightMapOptions, Levels};

/// One reading is far rougher than another if its steps are this many times as large, by their root mean square.
const FAR_ROUGHER: f64 = 4.0;
/// Real ground can have ridges that run one way, so rows are doubted only beyond this factor.
const FAR_ROUGHER_ACROSS: f64 = 16.0;

/// How a raw sample is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RawFormat {
    pub is_signed: bool,
    pub is_big_endian: bool,
}

impl RawFormat {
    const ALL: [(&str, Self); 4] = [
        ("u16le", Self { is_signed: false, is_big_endian: false }),
        ("u16be", Self { is_signed: false, is_big_endian: true }),
        ("i16le", Self { is_signed: true, is_big_endian: false }),
        ("i16be", Self { is_signed: true, is_big_endian: true }),
    ];

    pub fn parse(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|(_, format)| format).context("expected u16le, u16be, i16le or i16be")
    }

    /// A signed sample is raised by 32,768.
    fn level(self, bytes: [u8; 2]) -> u16 {
        let stored: u16 =
            if self.is_big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) };
        stored ^ u16::from(self.is_signed) << 15
    }

    /// The root mean square of the steps between samples that are `apart` in the file, within runs of this length.
    fn roughness(self, samples: &[[u8; 2]], apart: usize, run: usize) -> f64 {
        let step = |(&a, &b): (&[u8; 2], &[u8; 2])| {
            u64::from(self.level(a).abs_diff(self.level(b))).pow(2)
        };
        let sum: u64 =
            samples.chunks(run).flat_map(|run| run.iter().zip(&run[apart..]).map(step)).sum();
        (sum as f64 / samples.len() as f64).sqrt()
    }
}

pub(super) fn is_named(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("raw") || it.eq_ignore_ascii_case("r16"))
}

pub(super) fn read(
    bytes: &[u8],
    options: &HeightMapOptions,
    check: impl Fn([usize; 2]) -> Result<()>,
) -> Result<Levels> {
    let sides @ [width, depth]: [usize; 2] =
        options.sides.map_or_else(|| square_sides(bytes.len()), Ok)?;
    check(sides)?;
    let (count, found): (usize, usize) = (width * depth, bytes.len());
    ensure!(
        found == 2 * count,
        "{width} x {depth} samples of 16 bits take {} bytes, but the file has {found}{}",
        2 * count,
        other_size(found, count).unwrap_or_default(),
    );

    let (samples, format): (&[[u8; 2]], RawFormat) =
        (bytes.as_chunks().0, options.raw.unwrap_or_default());
    let along_rows = |format: RawFormat| format.roughness(samples, 1, width);
    let own: f64 = along_rows(format);
    if options.raw.is_none() {
        let others = RawFormat::ALL.into_iter().map(|(name, other)| (name, along_rows(other)));
        if let Some((name, _)) =
            others.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, least)| least * FAR_ROUGHER < own)
        {
            bail!(
                "its format is not clear: it may be u16le, but is far smoother as {name}; say which with --raw"
            );
        }
    }
    let is_doubtful: bool = options.sides.is_none()
        && format.roughness(samples, width, count) > FAR_ROUGHER_ACROSS * own.max(1.0);
    let warning = is_doubtful.then(|| {
        format!("it is read as a square of {width} x {depth}, but its rows do not join up; if it is none, give --sides")
    });
    let samples: Vec<u16> = samples.iter().map(|&sample| format.level(sample)).collect();
    Ok(Levels {
        sides,
        samples,
        is_signed: format.is_signed,
        warnings: warning.into_iter().collect(),
    })
}

fn square_sides(bytes: usize) -> Result<[usize; 2]> {
    let side: usize = (bytes / 2).isqrt();
    ensure!(
        2 * side * side == bytes,
        "{bytes} bytes are no square of 16-bit samples, so its sides are not clear; give --sides WIDTHxDEPTH{}",
        if bytes.isqrt().pow(2) == bytes {
            ". They would be a square of 8-bit or 32-bit ones, which are not read"
        } else {
            ""
        },
    );
    Ok([side; 2])
}

/// Names the size of sample that would fit.
fn other_size(bytes: usize, count: usize) -> Option<String> {
    let bits: usize = [8, 32].into_iter().find(|bits| bits / 8 * count == bytes)?;
    Some(format!("; that is {bits} bits a sample, so export it with 16"))
}
