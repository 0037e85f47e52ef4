//! The command's mesh readers refuse any bytes, or make a sound model of them.

#![no_main]

use widehit_cli::from_bytes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = from_bytes(bytes) else { return };
    assert!(model.vertices.as_flattened().iter().all(|value| value.is_finite()));
    assert!(model.triangles.as_flattened().iter().all(|&at| (at as usize) < model.vertices.len()));
    assert_eq!(model.tags(&[]).unwrap().of_triangles.len(), model.triangles.len());

    // Every binary format and UTF-16 has zero bytes. A mark that is there already is not doubled.
    let Ok(text) = str::from_utf8(bytes) else { return };
    if !text.contains(['\0', '\u{FEFF}']) && !text.starts_with("glTF") {
        let windows = format!("\u{FEFF}{}", text.replace("\r\n", "\n").replace('\r', "\n"));
        assert_eq!(from_bytes(windows.replace('\n', "\r\n").as_bytes()).unwrap(), model);
    }
});
