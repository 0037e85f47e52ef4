//! Printing that survives a closed pipe, where `println!` panics.
//!
//! Reports, warnings and errors quote files and their names, so each is escaped here as a whole.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use widehit_cli::text::printable;

/// The reader of standard output has had enough, as `head` does. That is no failure.
#[derive(Debug)]
pub struct ReaderLeft;

impl fmt::Display for ReaderLeft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output was closed")
    }
}

impl std::error::Error for ReaderLeft {}

/// Writes to standard output, and flushes it.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        result => result.context("standard output"),
    }
}

pub fn line(text: impl fmt::Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

/// A line of a report.
pub fn row(name: &str, value: impl fmt::Display) -> String {
    printable(&format!("{name:<14}{value}"))
}

pub fn field(name: &str, value: impl fmt::Display) -> Result<()> {
    line(row(name, value))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn warn(path: &Path, warning: &str) {
    note(&format!("warning: {}\n", printable(&format!("{}: {warning}", path.display()))));
}

pub fn error(error: &anyhow::Error) {
    note(&format!("error: {}\n", printable(&format!("{error:#}"))));
}
