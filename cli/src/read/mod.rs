//! Opening a mesh file, and telling its format.

mod gltf;
mod obj;
mod polygon;
mod stl;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::{Model, text};

const MAX_FILE_BYTES: u64 = 1 << 32;

/// How files that people mistake for a readable mesh begin.
const FOREIGN: [(&[u8], &str); 10] = [
    (b"\x1F\x8B", "gzip compression is not supported; unpack the file first"),
    (b"PK\x03\x04", "zip compression is not supported; unpack it, or export OBJ, STL or glTF"),
    (
        b"\x28\xB5\x2F\xFD",
        "zstd compression is not supported; unpack it, or export OBJ, STL or glTF",
    ),
    (b"\xFD7zXZ", "xz compression is not supported; unpack the file first"),
    (b"DRACO", "Draco compression is not supported; export without compression"),
    (b"BLENDER", "this is a Blender project; export it as OBJ, STL or glTF"),
    (b"Kaydara FBX", "FBX is not supported; export OBJ, STL or glTF"),
    (b"ply\n", "PLY is not supported; export OBJ, STL or glTF"),
    (b"ply\r", "PLY is not supported; export OBJ, STL or glTF"),
    (b"version https://git-lfs", "this is a Git LFS pointer; fetch the file with `git lfs pull`"),
];

/// Reads an OBJ, STL, glTF or GLB file. Errors name the file.
pub fn read(path: &Path) -> Result<Model> {
    read_file(path)
        .and_then(|bytes| parse(&bytes, Some(path)))
        .with_context(|| path.display().to_string())
}

/// Reads a mesh from memory. It opens no file, so a glTF must embed its buffers.
pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
    parse(bytes, None)
}

/// The bytes of a file or a pipe, unless there are too many.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    const TOO_LARGE: &str = "the file is larger than the limit of 4 GiB";
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, TOO_LARGE);
    ensure!(
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES,
        TOO_LARGE
    );
    Ok(bytes)
}

/// The content decides. The extension only helps with files that are damaged.
fn parse(bytes: &[u8], path: Option<&Path>) -> Result<Model> {
    let extension = path.and_then(Path::extension).unwrap_or_default();
    let named = |format: &str| extension.eq_ignore_ascii_case(format);
    ensure!(!bytes.is_empty(), "the file is empty, so it has no triangles");
    if stl::is_whole_binary(bytes) {
        return stl::read_binary(bytes);
    }
    if bytes.starts_with(b"glTF") {
        return gltf::read_binary(bytes, path);
    }
    if let Some((_, cause)) = FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        bail!(*cause);
    }

    let text = match text::decode(bytes) {
        Ok(text) if !text.trim_end_matches(['\0', '\n']).contains('\0') => text,
        _ if named("stl") || stl::is_like_binary(bytes) => return stl::read_binary(bytes),
        Ok(_) => bail!("binary data that is not a whole STL or GLB file"),
        Err(error) => return Err(error),
    };
    let text = text.trim_end_matches(['\0', '\n']);
    let first = text.lines().flat_map(text::words).next().unwrap_or_default().to_ascii_lowercase();
    if first.starts_with('{') {
        gltf::read_json(text, None, path)
    } else if first.starts_with("solid") || first == "facet" {
        stl::read_text(text)
    } else if named("stl") && bytes.contains(&0) {
        stl::read_binary(bytes)
    } else {
        obj::read(text).map_err(|error| {
            match ["stl", "gltf", "glb"].into_iter().find(|it| named(it)) {
                Some(format) => error.context(format!("not a .{format} file, and not OBJ either")),
                None => error,
            }
        })
    }
}
