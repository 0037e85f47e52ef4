use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use widehit::{Triangle, Vec3};

use crate::support::{Folder, assert_refused, baked, spellings};

/// The corners of a unit square in the order of a strip, and then the indices of a fan.
pub fn buffer() -> Vec<u8> {
    let floats = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    floats.into_iter().flat_map(f32::to_le_bytes).chain([0, 1, 3, 2]).collect()
}

/// The square, facing +z, with the values at some JSON pointers set.
pub fn square(changes: &[(&str, Value)]) -> String {
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(buffer()));
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "name": "ice" }],
        "images": [{ "uri": "missing.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 4, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }, { "buffer": 0, "byteOffset": 48, "byteLength": 4 }],
        "buffers": [{ "uri": uri, "byteLength": 52 }],
    });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    serde_json::to_string_pretty(&document).unwrap()
}

fn glb() -> Vec<u8> {
    let mut json = square(&[("/buffers", json!([{ "byteLength": 52 }]))]).into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(80 + json.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(52), b"BIN\0", &buffer()].concat()
}

fn triangles(changes: &[(&str, Value)]) -> Vec<Triangle> {
    let model = widehit_cli::from_bytes(square(changes).as_bytes()).unwrap();
    model
        .triangles
        .iter()
        .map(|corners| corners.map(|at| model.vertices[at as usize]).into())
        .collect()
}

#[test]
fn every_container_bakes_the_same_level() {
    let clean = baked("square.gltf", square(&[]));
    for bytes in spellings(&square(&[])).into_iter().chain([glb()]) {
        assert_eq!(baked("SQUARE", bytes), clean);
    }
    let (folder, split) = (Folder::new(), square(&[("/buffers/0/uri", json!("my%20data.bin"))]));
    folder.bake("split.gltf", &split).failed_with(&["split.gltf", "my data.bin is missing"]);
    folder.write("my data.bin", buffer());
    assert!(folder.bake("split.gltf", &split).succeeded().out.contains("0x00000001  ice"));
    assert_eq!(folder.read("level.bsp"), clean);
}

#[test]
fn strips_fans_and_mirrors_keep_their_outside() {
    let fan =
        [("/meshes/0/primitives/0/mode", json!(6)), ("/meshes/0/primitives/0/indices", json!(1))];
    for (changes, facing) in [
        (&[][..], Vec3::Z),
        (&fan, Vec3::Z),
        (&[("/nodes/0/scale", json!([-1, 1, 1]))], Vec3::Z),
        (&[("/nodes/0/scale", json!([1, 1, -1]))], -Vec3::Z),
    ] {
        let normals: Vec<_> = triangles(changes).iter().map(Triangle::normal).collect();
        assert_eq!(normals, [Some(facing); 2]);
    }
}

#[test]
fn transforms_nest_and_instances_repeat() {
    let nodes = json!([
        { "children": [1, 2], "translation": [10, 0, 0], "rotation": [0.5, 0.5, 0.5, 0.5], "scale": [2, 3, 1] },
        { "mesh": 0 },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let placed = triangles(&[("/nodes", nodes)]);
    assert_eq!(placed.len(), 4);
    assert_eq!(placed[0], Triangle::new([10.0, 0.0, 0.0], [10.0, 2.0, 0.0], [10.0, 0.0, 3.0]));
    assert_eq!(placed[2], Triangle::new([15.0, 0.0, 0.0], [15.0, 2.0, 0.0], [15.0, 0.0, 3.0]));

    let many = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let placed = triangles(&[("/nodes/0/extensions", many)]);
    assert_eq!((placed.len(), placed[6].a), (8, Vec3::new(1.0, 1.0, 0.0)));
}

#[test]
fn sparse_accessors_replace_elements() {
    let indices = json!({ "bufferView": 1, "componentType": 5121 });
    let sparse =
        json!({ "count": 1, "indices": indices, "values": { "bufferView": 0, "byteOffset": 36 } });
    assert_eq!(triangles(&[("/accessors/0/sparse", sparse)])[0].a, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn bad_files_are_refused() {
    for (pointer, value, cause) in [
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "Draco compression"),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "meshopt compression"),
        ("/asset/version", json!("1.0"), "version 1.0"),
        ("/nodes/0/children", json!([0]), "cycle"),
        ("/nodes", json!([{ "children": [1] }, { "children": [0] }]), "cycle"),
        ("/nodes/0/mesh", json!(7), "no mesh 7"),
        ("/nodes/0/mesh", json!(0.5), "0.5 is not a count or an index"),
        ("/nodes/0/skin", json!(0), "no skin 0"),
        ("/extensionsRequired", json!(["CESIUM_RTC"]), "CESIUM_RTC is not supported"),
        ("/nodes/0/rotation", json!([0, 0, 0, 0]), "not finite"),
        ("/accessors/0/count", json!(u32::MAX), "claims 4294967295 elements"),
        ("/bufferViews/0/byteOffset", json!(u32::MAX), "claims more"),
        ("/buffers/0/byteLength", json!(u32::MAX), "claims 4294967295 bytes"),
        ("/meshes/0/primitives/0/mode", json!(1), "no triangles"),
        ("/meshes/0/primitives/0/mode", json!(4), "whole triangles"),
    ] {
        assert_refused("bad.gltf", square(&[(pointer, value)]), cause);
    }
    assert_refused("cut.gltf", &square(&[])[..200], "truncated");
    assert_refused("cut.glb", &glb()[..200], "truncated");
}

#[test]
fn an_accessor_without_data_is_blamed_on_draco_only_if_that_is_used() {
    let bare = ("/accessors/0/bufferView", Value::Null);
    assert_eq!(triangles(std::slice::from_ref(&bare)), [[Vec3::ZERO; 3].into(); 2]);
    let draco = ("/extensionsUsed", json!(["KHR_draco_mesh_compression"]));
    assert_refused("draco.gltf", square(&[bare.clone(), draco]), "Draco");
    let vast = ("/accessors/0/count", json!(1 << 20));
    assert_refused("vast.gltf", square(&[bare, vast]), "far more than the file holds");
}

#[test]
fn a_newer_version_is_warned_of() {
    for (least, is_warned) in [("2.0", false), ("2.1", true), ("2.10", true)] {
        let baked = Folder::new().bake("new.gltf", square(&[("/asset/minVersion", json!(least))]));
        assert_eq!(baked.succeeded().err.contains(&format!("needs glTF {least}")), is_warned);
    }
}

/// The square's buffer is followed by `len` zeros, which view 2 holds.
fn padded(len: usize, changes: &[(&str, Value)]) -> String {
    let mut document: Value = serde_json::from_str(&square(changes)).unwrap();
    let uri = format!("data:;base64,{}", STANDARD.encode([buffer(), vec![0; len]].concat()));
    document["buffers"][0] = json!({ "uri": uri, "byteLength": 52 + len });
    let view = json!({ "buffer": 0, "byteOffset": 52, "byteLength": len });
    document["bufferViews"].as_array_mut().unwrap().push(view);
    document.to_string()
}

/// The allocations stand for the time: a reader that decodes the accessor anew makes room for it anew.
#[test]
fn primitives_that_share_an_accessor_take_only_their_part_of_it() {
    let allocated = |primitives: usize| {
        let primitive = json!({ "attributes": { "POSITION": 0 }, "indices": 1, "mode": 6 });
        let changes = [
            ("/meshes/0/primitives", vec![primitive; primitives].into()),
            ("/accessors/0/bufferView", json!(2)),
            ("/accessors/0/count", json!(10_000)),
        ];
        let text = padded(120_000, &changes);
        let read = || widehit_cli::from_bytes(text.as_bytes()).unwrap().triangles.len();
        allocation_counter::measure(|| assert_eq!(read(), 2 * primitives)).bytes_total
    };
    assert!(allocated(200) < 2 * allocated(1));
}

#[test]
fn copies_that_multiply_past_the_limit_are_refused_before_any_is_made() {
    let many = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let changes = [
        ("/nodes", vec![json!({ "mesh": 0, "extensions": many }); 5].into()),
        ("/scenes", json!([])),
        ("/accessors/0/bufferView", json!(2)),
        ("/accessors/0/count", json!(2_002)),
    ];
    let (text, cause) = (padded(24_024, &changes), "20020000 triangles exceed the limit");
    let refuse = || {
        assert!(widehit_cli::from_bytes(text.as_bytes()).unwrap_err().to_string().contains(cause))
    };
    assert!(allocation_counter::measure(refuse).bytes_max < 1 << 20);
}

#[test]
fn no_damaged_byte_panics() {
    let whole = glb();
    for at in 0..whole.len() {
        for byte in [0, b'1', b'9', 0xFF] {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            let _ = widehit_cli::from_bytes(&damaged);
        }
    }
}
