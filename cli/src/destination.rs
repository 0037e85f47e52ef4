//! The file that a command writes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::output;

pub struct Destination<'a> {
    /// As the user wrote it.
    name: &'a Path,
    kind: Kind,
}

enum Kind {
    /// Replaced only once the new one is whole.
    File(PathBuf),
    /// A pipe or a device, which must stay what it is.
    Stream(Handle),
    /// Whatever standard output leads to, by any name.
    Stdout,
}

impl<'a> Destination<'a> {
    /// Refuses, before any long work, an output that cannot be written or would destroy `input`.
    pub fn open(name: &'a Path, input: &Path) -> Result<Self> {
        spare(name, input)?;
        let kind = Kind::open(name).with_context(|| name.display().to_string())?;
        Ok(Self { name, kind })
    }

    /// Refuses an output that would destroy a file which the input refers to.
    pub fn spare(&self, others: &[PathBuf]) -> Result<()> {
        others.iter().try_for_each(|other| spare(self.name, other))
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.kind, Kind::Stdout)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let written = match &self.kind {
            Kind::File(path) => replace(path, bytes),
            Kind::Stream(stream) => stream.as_file().write_all(bytes).map_err(Into::into),
            Kind::Stdout => return output::bytes(bytes),
        };
        written.with_context(|| format!("{}: cannot write", self.name.display()))
    }
}

impl Kind {
    fn open(name: &Path) -> Result<Self> {
        ensure!(!name.is_dir(), "the output is a folder");
        ensure!(folder(name).is_dir(), "its folder does not exist");
        let is_stdout = |handle: &Handle| Handle::stdout().is_ok_and(|stdout| stdout == *handle);
        if name.exists() && !name.is_file() {
            let stream = File::options().write(true).open(name).and_then(Handle::from_file);
            let stream = stream.context("cannot write")?;
            return Ok(if is_stdout(&stream) { Self::Stdout } else { Self::Stream(stream) });
        }
        if Handle::from_path(name).is_ok_and(|file| is_stdout(&file)) {
            return Ok(Self::Stdout);
        }
        // A rename would replace a link, rather than the file behind it.
        let path = name.canonicalize().unwrap_or_else(|_| name.to_owned());
        // The trial file goes at once, so that an interrupted command leaves nothing behind.
        temporary_beside(&path).context("cannot write in its folder")?;
        Ok(Self::File(path))
    }
}

/// Compares the files and not their paths, so that no link hides one.
fn spare(output: &Path, input: &Path) -> Result<()> {
    // Opening a pipe could wait for ever, and writing to one destroys nothing.
    let is_same = output.is_file()
        && input.is_file()
        && same_file::is_same_file(output, input).unwrap_or(false);
    let (output, input) = (output.display(), input.display());
    ensure!(!is_same, "{output}: the output would replace the input {input}");
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = temporary_beside(path)?;
    file.write_all(bytes)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    // Created by hand, since a temporary file is otherwise private to its owner.
    Ok(tempfile::Builder::new().make_in(folder(path), |path| File::create_new(path))?)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
