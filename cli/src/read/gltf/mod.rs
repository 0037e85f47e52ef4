//! glTF 2.0 and its binary container, GLB.
//!
//! Only the parts that place triangles are parsed, so a missing or odd texture does no harm.

mod accessor;
mod buffer;
mod colliders;
mod document;
mod primitive;
mod scene;
mod skin;
mod transform;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use crate::Model;
use crate::selection::Selector;
use accessor::Accessors;
use buffer::Buffers;
use document::{Document, Preamble};

/// Parts of the names of extensions that move no triangle.
#[rustfmt::skip]
const HARMLESS: [&str; 16] = [
    "_material", "_texture", "_light", "_technique", "_image", "_animation", "_audio", "_interactivity",
    "_node_visibility", "_node_selectability", "_node_hoverability", "_xmp", "_metadata", "_features",
    "_outline", "_webgl",
];

pub(super) fn read_binary(
    bytes: &[u8],
    path: Option<&Path>,
    selector: &mut Selector,
) -> Result<Model> {
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).context("truncated GLB header")?;
        anyhow::Ok(u32::from_le_bytes(*word) as usize)
    };
    let (version, length, held) = (word(4)?, word(8)?, bytes.len());
    ensure!(version == 2, "glTF version {version} is not supported; export glTF 2.0");
    ensure!(
        length <= held,
        "truncated: the header claims {length} bytes, but the file holds {held}"
    );

    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let size = word(at)?;
        let chunk = bytes[at + 8..length].get(..size).with_context(|| {
            format!("truncated: a chunk claims {size} bytes, but {} are left", length - at - 8)
        })?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + size;
    }
    let json = crate::text::normalized(json.context("the GLB has no JSON chunk")?)?;
    read_json(&json, binary, path, selector)
}

pub(super) fn read_json(
    json: &[u8],
    binary: Option<&[u8]>,
    path: Option<&Path>,
    selector: &mut Selector,
) -> Result<Model> {
    let explain = |error: serde_json::Error| {
        anyhow!("{} glTF: {error}", if error.is_eof() { "truncated" } else { "invalid" })
    };
    let warning =
        check_support(&serde_json::from_str(&String::from_utf8_lossy(json)).map_err(explain)?)?;
    let document: Document = serde_json::from_slice(json).map_err(explain)?;
    let buffers = Buffers::new(&document.buffers, binary, path);
    let accessors = Accessors::new(&document, &buffers);
    let mut model = scene::flatten(&document, &accessors, selector)?;
    model.gather_collapsed();
    model.warnings.extend(warning);
    model.companions = buffers.files();
    Ok(model)
}

/// Refuses what cannot be read, and gives a warning for what perhaps cannot.
fn check_support(preamble: &Preamble) -> Result<Option<String>> {
    let text = |field: &str| match &preamble.asset[field] {
        Value::String(text) => Some(text.clone()),
        other => other.as_f64().map(|number| number.to_string()),
    };
    // The first release of the format did not demand a version.
    let version = text("version").or(preamble.scenes.is_object().then(|| "1".to_owned()));
    let version = version.context("JSON that is not glTF: it has no asset.version")?;
    ensure!(version.starts_with('2'), "glTF version {version} is not supported; export glTF 2.0");
    for name in &preamble.extensions_required {
        let is_about = |topics: &[&str]| topics.iter().any(|topic| name.contains(topic));
        if is_about(&["draco", "meshopt"]) {
            let kind = if is_about(&["draco"]) { "Draco" } else { "meshopt" };
            bail!("{kind} compression ({name}) is not supported; export without compression");
        }
        ensure!(
            is_about(&HARMLESS)
                || matches!(&**name, "KHR_mesh_quantization" | "EXT_mesh_gpu_instancing"),
            "the required extension {name} is not supported"
        );
    }
    let newer = text("minVersion").filter(|least| !least.parse::<f64>().is_ok_and(|it| it <= 2.0));
    Ok(newer.map(|least| {
        format!("it needs glTF {least}, and was read as 2.0, so parts may be missing")
    }))
}
