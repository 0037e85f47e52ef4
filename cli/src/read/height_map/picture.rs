//! A PNG as a height map. Its top row is at z = 0.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::{BitDepth, Decoder, Transformations};

use super::{HeightMapOptions, Levels};

const DAMAGED: &str = "the PNG is damaged or cut short";

/// Only the start of the signature counts, so that a file whose line ends have been converted is called damaged.
pub(super) fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG")
}

/// Editors save grey pictures with a palette, with three equal channels, or with alpha, so those are read too.
pub(super) fn read(
    bytes: &[u8],
    options: &HeightMapOptions,
    check: impl Fn([usize; 2]) -> Result<()>,
) -> Result<Levels> {
    ensure!(options.raw.is_none(), "--raw is for raw samples, and this is a PNG");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, depth): (u32, u32) = decoder.read_header_info().context(DAMAGED)?.size();
    let sides: [usize; 2] = [width as usize, depth as usize];
    check(sides)?;
    ensure!(
        options.sides.is_none_or(|given| given == sides),
        "the PNG has {width} x {depth} samples, and not those of --sides"
    );

    let mut reader = decoder.read_info().context(DAMAGED)?;
    let mut pixels: Vec<u8> = vec![0; reader.output_buffer_size().context("the PNG is too large")?];
    reader.next_frame(&mut pixels).context(DAMAGED)?;
    let (color, bits) = reader.output_color_type();
    let (channels, channel_bytes): (usize, usize) =
        (color.samples(), if bits == BitDepth::Sixteen { 2 } else { 1 });

    let (mut samples, mut transparent): (Vec<u16>, usize) =
        (Vec::with_capacity(sides[0] * sides[1]), 0);
    for pixel in pixels.chunks_exact(channels * channel_bytes) {
        // An 8-bit value is repeated in both bytes, which multiplies it by 257 and keeps white white.
        let channel = |at: usize| {
            u16::from_be_bytes([pixel[at * channel_bytes], pixel[(at + 1) * channel_bytes - 1]])
        };
        ensure!(
            channels < 3 || channel(0) == channel(1) && channel(0) == channel(2),
            "the pixel in column {}, row {} has a colour, so its height is not clear; export the map in grey",
            samples.len() % sides[0],
            samples.len() / sides[0],
        );
        transparent += usize::from(channels % 2 == 0 && channel(channels - 1) != u16::MAX);
        samples.push(channel(0));
    }
    let warning = (transparent > 0).then(|| {
        format!("{transparent} pixels are not opaque; they are read as ground, and not as holes")
    });
    Ok(Levels { sides, samples, is_signed: false, warnings: warning.into_iter().collect() })
}
