//! The files that commands read.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use widehit::{Baked, LoadError};
use widehit_cli::{CheckSides, HeightMap, HeightMapOptions, Model, Selection, height_map_hint};

use crate::output;

/// Reads a mesh, and passes on the reader's warnings.
pub fn read_mesh(path: &Path, selection: &Selection) -> Result<Model> {
    let model = widehit_cli::read_selected(path, selection)?;
    model.warnings.iter().for_each(|warning| output::warn(path, warning));
    Ok(model)
}

/// Reads a height map if any of the `options` is given, and passes on the reader's warnings.
pub fn read_height_map(
    path: &Path,
    options: &HeightMapOptions,
    selection: &Selection,
    check: CheckSides,
) -> Result<Option<HeightMap>> {
    if !options.are_given() {
        return Ok(None);
    }
    let is_whole: bool = selection.only.is_empty() && selection.except.is_empty();
    ensure!(
        is_whole,
        "{}: a height map has no parts for --only or --except to choose",
        path.display()
    );
    let map: HeightMap = HeightMap::read(path, options, check)?;
    map.warnings.iter().for_each(|warning| output::warn(path, warning));
    Ok(Some(map))
}

pub fn read_level(path: &Path) -> Result<Baked> {
    let bytes = widehit_cli::read_file(path).with_context(|| path.display().to_string())?;
    Baked::from_bytes(&bytes).map_err(|error| {
        let hint: String = match height_map_hint(&bytes, path) {
            _ if error != LoadError::NotBsp => String::new(),
            Some(hint) => format!("; `bake` and `render` take a height map, but {hint}"),
            None => "; `widehit bake` makes one from a mesh".to_owned(),
        };
        anyhow!("{}: {error}{hint}", path.display())
    })
}
