//! The files that commands read and write.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use widehit::{Baked, LoadError};
use widehit_cli::Model;

use crate::output;

/// Reads a mesh, and passes on the reader's warnings.
pub fn read_mesh(path: &Path) -> Result<Model> {
    let model = widehit_cli::read(path)?;
    model.warnings.iter().for_each(|warning| output::warn(path, warning));
    Ok(model)
}

pub fn read_level(path: &Path) -> Result<Baked> {
    let bytes = widehit_cli::read_file(path).with_context(|| path.display().to_string())?;
    Baked::from_bytes(&bytes).map_err(|error| {
        let hint =
            if error == LoadError::NotBsp { "; `widehit bake` makes one from a mesh" } else { "" };
        anyhow!("{}: {error}{hint}", path.display())
    })
}

/// Refuses, before any long work, an output that cannot be written or would destroy the input.
pub fn check_output(input: &Path, output: &Path) -> Result<()> {
    let name = output.display();
    ensure!(!output.is_dir(), "{name}: the output is a folder");
    ensure!(folder(output).is_dir(), "{name}: its folder does not exist");
    if let (Ok(input), Ok(output)) = (input.canonicalize(), output.canonicalize()) {
        ensure!(input != output, "{name}: the output would replace the input");
    }
    Ok(())
}

/// Replaces the file only once the new one is whole.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A rename would replace a link, rather than the file behind it.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    write_and_rename(&target, bytes).with_context(|| format!("{}: cannot write", path.display()))
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // Pipes and devices must stay what they are.
        return Ok(fs::write(path, bytes)?);
    }
    // Created by hand, since a temporary file is otherwise private to its owner.
    let mut file =
        tempfile::Builder::new().make_in(folder(path), |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
