//! One module for each subcommand.

pub mod bake;
pub mod cast;
pub mod fit;
pub mod info;
pub mod render;

use anyhow::{Context, Result};

/// A tag or a mask on the command line.
fn parse_mask(text: &str) -> Result<u32> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (&*text, 10),
    };
    u32::from_str_radix(digits, radix).ok().context("a mask has 32 bits, as in 12, 0xC or 0b1100")
}
