//! Names the formats that people mistake for a readable mesh or height map.

use crate::text::UNMARKED_UTF_16;

/// How such files begin.
const STARTS: &[(&[u8], &str)] = &[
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
    (b"PXR-USDC", "USD is not supported; export OBJ, STL or glTF"),
    (b"WBSP", "this is a baked level, and not a mesh"),
    (b"WCMP", "this is a stored compound, and not a mesh"),
    (b"ply\n", "PLY is not supported; export OBJ, STL or glTF"),
    (b"ply\r", "PLY is not supported; export OBJ, STL or glTF"),
    (b"version https://git-lfs", "this is a Git LFS pointer; fetch the file with `git lfs pull`"),
];

/// How pictures of other kinds begin.
const PICTURES: &[(&[u8], &str)] = &[
    (b"II*\0", "TIFF"),
    (b"MM\0*", "TIFF"),
    (b"\x76\x2F\x31\x01", "OpenEXR"),
    (b"\xFF\xD8\xFF\xE0", "JPEG"),
    (b"\xFF\xD8\xFF\xE1", "JPEG"),
    (b"8BPS", "Photoshop's format"),
    (b"DDS |", "DDS"),
    (b"TERRAGEN", "Terragen's format"),
];

/// What stands near the start of a text format. The first match counts.
const MARKS: &[(&str, &str)] = &[
    ("<COLLADA", "COLLADA"),
    ("<X3D", "X3D"),
    ("<?xml", "XML"),
    ("; FBX", "FBX"),
    ("FBXHeaderExtension", "FBX"),
    ("versioninfo\n{", "Hammer's .vmf"),
    ("\"classname\" \"", "Quake's .map"),
    ("#usda", "USD"),
    ("#VRML", "VRML"),
    ("ISO-10303-21", "STEP"),
];

/// Why a file that begins with these bytes cannot be read, if that is sure.
pub(super) fn by_start(bytes: &[u8]) -> Option<&'static str> {
    if let [1..=0x7F, 0, 1..=0x7F, 0, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] = bytes {
        return Some(UNMARKED_UTF_16);
    }
    STARTS.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, cause)| cause)
}

/// Why a file that begins with these bytes is no height map. Raw samples can be anything, so short marks do not count.
pub(super) fn height_map_by_start(bytes: &[u8]) -> Option<String> {
    let begins = |(start, _): &&(&[u8], &str)| start.len() >= 4 && bytes.starts_with(start);
    let picture = PICTURES
        .iter()
        .find(begins)
        .map(|(_, format)| format!("{format} is not supported; export a grey PNG"));
    picture
        .or_else(|| STARTS.iter().find(begins).map(|(_, cause)| format!("no height map: {cause}")))
}

/// The likely reason that no reader took this text.
pub(super) fn by_text(text: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&text[..text.len().min(4096)]);
    let (_, format) = MARKS.iter().find(|(mark, _)| head.contains(mark))?;
    Some(format!("{format} is not supported; export OBJ, STL or glTF"))
}
