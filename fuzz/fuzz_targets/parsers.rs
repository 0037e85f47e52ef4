//! Each parser refuses any bytes, or makes something sound of them: the command's mesh readers, the
//! example's box files, and serialised shapes.

#![no_main]

#[path = "../../examples/broadphase/box_file.rs"]
mod box_file;

use widehit::{Aabb, Ray};
use widehit_cli::from_bytes;

/// What was read comes back the same after it is written again.
fn boxes_and_rays(bytes: &[u8]) {
    for aabb in box_file::parse(bytes).iter().flatten() {
        let [min, max] =
            [aabb.min, aabb.max].map(|corner| format!("{} {} {}", corner.x, corner.y, corner.z));
        assert!(
            box_file::parse(format!("{min} {max}").as_bytes())
                .unwrap()
                .get(0)
                .unwrap()
                .abs_diff_eq(&aabb, 0.0)
        );
        assert!(
            serde_json::from_str::<Aabb>(&serde_json::to_string(&aabb).unwrap())
                .unwrap()
                .abs_diff_eq(&aabb, 0.0)
        );
    }
    if let Ok(ray) = serde_json::from_slice::<Ray>(bytes) {
        assert!(
            serde_json::from_str::<Ray>(&serde_json::to_string(&ray).unwrap())
                .unwrap()
                .abs_diff_eq(&ray, 0.0)
        );
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxes_and_rays(bytes);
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
