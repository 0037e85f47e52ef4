//! The files that commands read.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use widehit::{Baked, LoadError};
use widehit_cli::{Model, Selection};

use crate::output;

/// Reads a mesh, and passes on the reader's warnings.
pub fn read_mesh(path: &Path, selection: &Selection) -> Result<Model> {
    let model = widehit_cli::read_selected(path, selection)?;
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
