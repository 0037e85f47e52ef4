//! Each parser refuses any bytes, or makes something sound of them: the command's readers of meshes and height
//! maps, the example's box files, and serialised shapes.

#![no_main]

#[path = "../../examples/broadphase/box_file.rs"]
mod box_file;

use std::path::Path;

use widehit::{Aabb, Ray};
use widehit_cli::{HeightMap, HeightMapOptions, from_bytes};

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

/// A height map is as high as it was told, and its mesh has its field's triangles.
fn height_map(bytes: &[u8]) {
    let options = HeightMapOptions { height_scale: Some(8.0), ..HeightMapOptions::default() };
    // A picture's header can claim gigabytes.
    let is_small = |[width, depth]: [usize; 2]| HeightMap::check_mesh([width * 32, depth * 32]);
    let Ok(map) = HeightMap::from_bytes(bytes, Path::new("map.raw"), &options, is_small) else {
        return;
    };
    let (level, mesh) = (map.field.bsp(), map.mesh().unwrap());
    assert!(level.aabb().min.y >= 0.0 && level.aabb().max.y <= 8.001);
    let corners = |triangle: &[u32; 3]| {
        widehit::Triangle::from(triangle.map(|at| mesh.vertices[at as usize]))
    };
    assert!(mesh.triangles.iter().map(corners).eq(level.triangles().map(|(_, triangle)| triangle)));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    height_map(bytes);
    boxes_and_rays(bytes);
    let Ok(model) = from_bytes(bytes) else { return };
    assert!(model.vertices.as_flattened().iter().all(|value| value.is_finite()));
    assert!(model.triangles.as_flattened().iter().all(|&at| (at as usize) < model.vertices.len()));
    assert_eq!(model.tags(&[]).unwrap().of_triangles.len(), model.triangles.len());
    let in_parts: usize = model.parts().iter().map(|part| part.triangles.len()).sum();
    assert_eq!(in_parts, model.triangles.iter().filter(|[a, b, c]| a != b || b != c).count());

    // Every binary format and UTF-16 has zero bytes. A mark that is there already is not doubled.
    let Ok(text) = str::from_utf8(bytes) else { return };
    if !text.contains(['\0', '\u{FEFF}']) && !text.starts_with("glTF") {
        let windows = format!("\u{FEFF}{}", text.replace("\r\n", "\n").replace('\r', "\n"));
        assert_eq!(from_bytes(windows.replace('\n', "\r\n").as_bytes()).unwrap(), model);
    }
});
