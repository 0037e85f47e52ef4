//! The habits of real exporters, each in a small file under `tests/files`.

use std::fs;

use serde_json::{Value, json};
use widehit::{Affine, Baked, Triangle, Vec3};

use crate::support::{Folder, assert_refused, baked};

fn file(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn triangles(name: &str, text: &str) -> Vec<Triangle> {
    let level = Baked::from_bytes(&baked(name, text)).unwrap();
    level.bsp().triangles().map(|(_, triangle)| triangle).collect()
}

const UNIT: Triangle = Triangle { a: Vec3::ZERO, b: Vec3::X, c: Vec3::Y };

#[test]
fn harmless_oddities_give_their_triangles() {
    for name in [
        "integer-as-float.gltf",
        "harmless-extension.gltf",
        "invisible-node.gltf",
        "colour-line.stl",
        "nan-colour.obj",
    ] {
        assert_eq!(triangles(name, &file(name)), [UNIT], "{name}");
    }
    assert_eq!(triangles("zeros.gltf", &file("accessor-of-zeros.gltf")), [UNIT; 2]);
    let spaced = file("end-solid.stl");
    for text in [&spaced, &spaced.replace("endloop", "END LOOP").replace("endfacet", "end facet")] {
        let expected = Triangle::new([0.0, 0.0, 1.0], [2.0, 0.0, 1.0], [0.0, 2.0, 1.0]);
        assert_eq!(triangles("spaced.stl", text), [expected]);
    }
    let required = file("invisible-node.gltf").replace("extensionsUsed", "extensionsRequired");
    assert_eq!(triangles("required.gltf", &required), [UNIT]);
}

#[test]
fn a_nan_in_any_spelling_is_an_error_only_as_a_coordinate() {
    assert_refused("nan.obj", file("windows-nan.obj"), "line 3: \"-1.#IND00\" is not a finite");
    let (obj, stl) = (file("nan-colour.obj"), file("colour-line.stl"));
    for nan in ["-1.#IND00", "1.#QNAN0", "1.#INF", "-1.#J", "-nan(ind)", "inf"] {
        assert_refused("nan.obj", obj.replace("v 0 1 0", &format!("v 0 1 {nan}")), "line 3");
        assert_refused("nan.stl", stl.replace("x 0 1 0", &format!("x 0 1 {nan}")), "line 7");
        assert_eq!(triangles("colour.obj", &obj.replace("nan", nan)), [UNIT]);
        assert_eq!(
            triangles("normal.stl", &stl.replace("l 0 0 1", &format!("l {nan} {nan} {nan}"))),
            [UNIT]
        );
    }
    assert_eq!(triangles("comment.obj", &obj.replace("f 1 2 3", "f 1 2 3#Face")), [UNIT]);
    assert_refused("joined.obj", obj.replace("nan\n", "nan "), "line 1: \"v\" is not a number");
}

#[test]
fn a_part_that_is_scaled_to_nothing_widens_no_bounds() {
    let folder = Folder::new();
    folder.bake("hidden.gltf", file("scale-zero.gltf")).succeeded();
    assert_eq!(folder.run("fit hidden.gltf --json").json()["aabb"]["max"], json!([1.0, 1.0, 0.0]));
    let info = folder.run("info level.bsp --json").json();
    assert_eq!((&info["max"], &info["skipped"]), (&json!([1.0, 1.0, 0.0]), &json!(1)));
}

#[test]
fn joints_and_their_inverse_binds_place_a_skin() {
    let posed = |change: &dyn Fn(&mut Value)| {
        let mut document: Value = serde_json::from_str(&file("skinned.gltf")).unwrap();
        change(&mut document);
        triangles("skinned.gltf", &document.to_string())
    };
    let at = |x: f32| [Triangle::new([x, 0.0, 0.0], [x + 2.0, 0.0, 0.0], [x, 2.0, 0.0])];
    assert_eq!(posed(&|_| {}), at(10.0));
    assert_eq!(posed(&|file| file["nodes"][0]["scale"] = json!([5, 5, 5])), at(10.0));
    let below_another = |file: &mut Value| {
        let parent = json!({ "children": [1], "translation": [5, 0, 0] });
        file["nodes"].as_array_mut().unwrap().push(parent);
        file["scenes"][0]["nodes"] = json!([0]);
    };
    assert_eq!(posed(&below_another), at(15.0));
    let with_a_second_joint = |file: &mut Value| {
        // The second set has the weights for joint indices too, so it names joint 1.
        let attributes = &mut file["meshes"][0]["primitives"][0]["attributes"];
        (attributes["JOINTS_1"], attributes["WEIGHTS_1"]) = (json!(2), json!(2));
        file["skins"][0] = json!({ "joints": [1, 0] });
    };
    assert_eq!(
        posed(&with_a_second_joint),
        [UNIT.transform(Affine::from_translation([5.0, 0.0, 0.0]))]
    );
    let mirrored = posed(&|file| file["nodes"][1]["scale"] = json!([-1, 1, 1]));
    assert_eq!(mirrored[0].normal(), UNIT.normal());
}

#[test]
fn other_formats_are_refused_by_name() {
    let brush =
        "{\n\"classname\" \"worldspawn\"\n{\n( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wall 0 0 0 1 1\n}\n}\n";
    for (text, format) in [
        ("<?xml version=\"1.0\"?>\n<COLLADA version=\"1.4.1\">\n</COLLADA>", "COLLADA is not"),
        (brush, ".map is not"),
        (&format!("// Game: Quake\n// entity 0\n{brush}"), ".map is not"),
        ("; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}", "FBX is not"),
        ("#usda 1.0\ndef Mesh \"floor\" {\n}", "USD is not"),
        (r#"{"asset": {"version": 1}, "scenes": {}}"#, "glTF version 1 is not"),
        (r#"{"asset": {}, "scene": "main", "scenes": {"main": {}}}"#, "glTF version 1 is not"),
        (r#"{"scenes": {"main": {}}}"#, "glTF version 1 is not"),
        ("glTF\x01\0\0\0\x14\0\0\0\0\0\0\0\0\0\0\0", "glTF version 1 is not"),
        (r#"{"name": "a package"}"#, "JSON that is not glTF"),
    ] {
        assert_refused("model", text, format);
    }
}
