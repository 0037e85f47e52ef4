//! Opening a mesh file, and telling its format.

mod foreign;
mod gltf;
pub(crate) mod height_map;
mod obj;
mod polygon;
mod stl;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bstr::ByteSlice;

use crate::selection::Selector;
use crate::{Model, Selection, text};

const MAX_FILE_BYTES: u64 = 1 << 32;

/// Reads an OBJ, STL, glTF or GLB file. Errors name the file.
pub fn read(path: &Path) -> Result<Model> {
    read_selected(path, &Selection::default())
}

/// Reads some parts of such a file.
pub fn read_selected(path: &Path, selection: &Selection) -> Result<Model> {
    let mut selector = Selector::new(selection);
    read_checked(path, stl::check_size)
        .and_then(|bytes| {
            let hint: Option<&str> = height_map::height_map_hint(&bytes, path);
            parse(&bytes, Some(path), &mut selector)
                .map_err(|error| hint.map_or(error, |hint| anyhow!(hint)))
        })
        .and_then(|model| selector.check_all_matched().map(|()| model))
        .with_context(|| path.display().to_string())
}

/// Reads a mesh from memory. It opens no file, so a glTF must embed its buffers.
pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
    parse(bytes, None, &mut Selector::new(&Selection::default()))
}

/// The bytes of a file or a pipe, unless there are too many.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_checked(path, |_, _| Ok(()))
}

/// `check` gets the first bytes and the length, before the rest is read.
fn read_checked(path: &Path, check: fn(&[u8], u64) -> Result<()>) -> Result<Vec<u8>> {
    const TOO_LARGE: &str = "the file is larger than the limit of 4 GiB";
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let length = file.metadata()?.len();
    ensure!(length <= MAX_FILE_BYTES, TOO_LARGE);
    (&file).take(stl::HEADER as u64).read_to_end(&mut bytes)?;
    check(&bytes, length)?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, TOO_LARGE);
    Ok(bytes)
}

/// The content decides. The extension only helps with files that are damaged.
fn parse(bytes: &[u8], path: Option<&Path>, selector: &mut Selector) -> Result<Model> {
    let extension = path.and_then(Path::extension).unwrap_or_default();
    let named = |format: &str| extension.eq_ignore_ascii_case(format);
    ensure!(!bytes.is_empty(), "the file is empty, so it has no triangles");
    if stl::is_whole_binary(bytes) {
        return stl::read_binary(bytes);
    }
    if bytes.starts_with(b"glTF") {
        return gltf::read_binary(bytes, path, selector);
    }
    if let Some(cause) = foreign::by_start(bytes) {
        bail!(cause);
    }

    let text = match text::normalized(bytes) {
        Ok(text) if !text.contains(&0) => text,
        _ if named("stl") || stl::is_like_binary(bytes) => return stl::read_binary(bytes),
        Ok(_) => bail!("binary data that is not a whole STL or GLB file"),
        Err(error) => return Err(error),
    };
    let text: &[u8] = &text;
    let first_word =
        |line: &[u8]| text::words(&line.to_str_lossy()).next().map(str::to_ascii_lowercase);
    let first: String = text.lines().find_map(first_word).unwrap_or_default();
    let model = if first.starts_with('{') {
        gltf::read_json(text, None, path, selector)
    } else if first.starts_with("solid") || first == "facet" {
        stl::read_text(text, selector)
    } else if named("stl") && bytes.contains(&0) {
        stl::read_binary(bytes)
    } else {
        obj::read(text, selector).map_err(|error| {
            match ["stl", "gltf", "glb"].into_iter().find(|it| named(it)) {
                Some(format) => error.context(format!("not a .{format} file, and not OBJ either")),
                None => error,
            }
        })
    };
    model.map_err(|error| match foreign::by_text(text) {
        Some(cause) => anyhow!(cause),
        None if text.ends_with_str("\u{FFFD}") => {
            error.context("truncated in the middle of a character")
        }
        None => error,
    })
}
