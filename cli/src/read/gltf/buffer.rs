//! Finding the bytes of a buffer: in the GLB, in a data URI or in a file nearby.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::Buffer;
use crate::read_file;
use crate::text::quoted;

pub(super) fn load<'a>(
    buffer: &Buffer,
    binary: Option<&'a [u8]>,
    path: Option<&Path>,
) -> Result<Cow<'a, [u8]>> {
    let bytes: Cow<[u8]> = match &buffer.uri {
        None => binary.context("it has neither a URI nor a binary chunk")?.into(),
        Some(uri) if uri.starts_with("data:") => {
            let (_, data) = uri.split_once(";base64,").context("its data URI is not base64")?;
            STANDARD_NO_PAD.decode(data.trim_end_matches('=')).context("damaged base64")?.into()
        }
        Some(uri) => load_file(uri, path)?.into(),
    };
    let (claimed, held) = (buffer.byte_length, bytes.len());
    ensure!(claimed <= held, "truncated: it claims {claimed} bytes, but holds {held}");
    Ok(bytes)
}

fn load_file(uri: &str, path: Option<&Path>) -> Result<Vec<u8>> {
    let folder = path.and_then(Path::parent).context("it is in another file")?;
    let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    ensure!(
        !name.contains("://") && !name.starts_with('/'),
        "{} is not a relative path",
        quoted(uri)
    );
    let file = folder.join(name);
    ensure!(file.is_file(), "the file {} is missing", file.display());
    read_file(&file).with_context(|| file.display().to_string())
}
