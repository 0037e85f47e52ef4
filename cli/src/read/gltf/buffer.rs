//! Finding the bytes of a buffer: in the GLB, in a data URI or in a file nearby.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::{Buffer, Whole, item};
use crate::read_file;
use crate::text::quoted;

pub(super) struct Buffers<'a> {
    listed: &'a [Buffer],
    binary: Option<&'a [u8]>,
    path: Option<&'a Path>,
    /// Loaded on first use, so that those of textures and animations may be missing.
    loaded: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(listed: &'a [Buffer], binary: Option<&'a [u8]>, path: Option<&'a Path>) -> Self {
        Self { listed, binary, path, loaded: vec![OnceCell::new(); listed.len()] }
    }

    pub fn get(&self, index: Whole) -> Result<&[u8]> {
        let buffer = item(self.listed, index, "buffer")?;
        self.bytes(buffer, &self.loaded[index.0]).with_context(|| format!("buffer {}", index.0))
    }

    fn bytes(&self, buffer: &Buffer, slot: &'a OnceCell<Vec<u8>>) -> Result<&'a [u8]> {
        let bytes = match (&buffer.uri, slot.get()) {
            (None, _) => self.binary.context("it has neither a URI nor a binary chunk")?,
            (Some(_), Some(bytes)) => bytes,
            (Some(uri), None) => load(uri, self.path).map(|bytes| slot.get_or_init(|| bytes))?,
        };
        let (claimed, held) = (buffer.byte_length.0, bytes.len());
        ensure!(claimed <= held, "truncated: it claims {claimed} bytes, but holds {held}");
        Ok(bytes)
    }

    /// Whether some buffer really holds this many bytes.
    pub fn any_holds(&self, len: usize) -> bool {
        (0..self.listed.len()).any(|at| self.get(Whole(at)).is_ok_and(|bytes| bytes.len() >= len))
    }

    /// The files of all the buffers, read or not.
    pub fn files(&self) -> Vec<PathBuf> {
        let uris = self.listed.iter().filter_map(|buffer| buffer.uri.as_deref());
        uris.filter(|uri| !uri.starts_with("data:"))
            .filter_map(|uri| locate(uri, self.path).ok())
            .collect()
    }
}

fn load(uri: &str, path: Option<&Path>) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let (_, data) = uri.split_once(";base64,").context("its data URI is not base64")?;
        return STANDARD_NO_PAD.decode(data.trim_end_matches('=')).context("damaged base64");
    }
    let file = locate(uri, path)?;
    ensure!(file.is_file(), "the file {} is missing", file.display());
    read_file(&file).with_context(|| file.display().to_string())
}

fn locate(uri: &str, path: Option<&Path>) -> Result<PathBuf> {
    let folder = path.and_then(Path::parent).context("it is in another file")?;
    let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    ensure!(
        !name.contains("://") && !name.starts_with('/'),
        "{} is not a relative path",
        quoted(uri)
    );
    Ok(folder.join(name))
}
