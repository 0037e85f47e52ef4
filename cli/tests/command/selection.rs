//! Which parts of a file are read, and what is said of the others.

use serde_json::{Value, json};

use crate::support::{Folder, baked};

const TREE: &str = include_str!("../files/colonly.gltf");
const PHYSICS: &str = include_str!("../files/physics.gltf");

/// The least and the greatest x of what `fit` reads.
#[track_caller]
fn span(folder: &Folder, arguments: &str) -> [f64; 2] {
    let fits = folder.run(&format!("fit --json {arguments}")).json();
    ["min", "max"].map(|end| fits["aabb"][end][0].as_f64().unwrap())
}

#[test]
fn nodes_are_chosen_by_name_with_their_children() {
    let folder = Folder::new();
    folder.write("tree.gltf", TREE);
    let mut document: Value = serde_json::from_str(TREE).unwrap();
    document["scenes"][0]["nodes"] = json!([1]);
    let trunk = baked("trunk.gltf", document.to_string());
    for options in ["--only *-colonly", "--except Tree", "--only Tree* --except Tre?"] {
        folder.run(&format!("bake tree.gltf -o level.bsp {options}")).succeeded();
        assert_eq!(folder.read("level.bsp"), trunk, "{options}");
    }

    document["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"children": [1], "translation": [9, 0, 0]}));
    document["scenes"][0]["nodes"] = json!([0, 2]);
    folder.write("nested.gltf", document.to_string());
    assert_eq!(span(&folder, "nested.gltf --except node2"), [-2.0, 2.0]);
    for options in ["--only node2", "--only Tree-colonly"] {
        assert_eq!(span(&folder, &format!("nested.gltf {options}")).map(f64::round), [9.0, 9.0]);
    }
}

#[test]
fn objects_groups_and_solids_are_chosen_by_name() {
    let folder = Folder::new();
    let corners = |x: u8| format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\n");
    let parts = ["", "o wall\n", "g trim near\n", "o door\n", "g props\no lamp\n"];
    let text = |face: &str| {
        String::from_iter((0..).zip(parts).map(|(x, part)| format!("{part}{}{face}", corners(x))))
    };
    folder.write("faces.obj", text("f -3 -2 -1\n"));
    for (options, expected) in [
        ("--only wall", [1.0, 2.0]),
        ("--only near", [2.0, 2.0]),
        ("--only wall --except trim", [1.0, 1.0]),
        ("--only door --only props", [3.0, 4.0]),
        ("--except *", [0.0, 0.0]),
    ] {
        assert_eq!(span(&folder, &format!("faces.obj {options}")), expected, "{options}");
    }
    let face = "f -3 -2 -1\n";
    let [a, b, c] = [1, 2, 3].map(corners);
    folder.write("outer.obj", format!("g both\no a\n{a}{face}o b\n{b}{face}g other\n{c}{face}"));
    assert_eq!(span(&folder, "outer.obj --only both"), [1.0, 2.0]);
    folder.write("inner.obj", format!("{a}o path\ng guide\nl 1 2\no wall\n{face}"));
    assert_eq!(span(&folder, "inner.obj --except guide"), [1.0, 1.0]);
    folder.run("fit inner.obj --except wall").failed_with(&["no triangles"]);
    folder.write("points.obj", text(""));
    assert_eq!(span(&folder, "points.obj --only door"), [3.0, 3.0]);

    let solid = |x: u8| {
        format!("solid part{x}\nfacet\n{}endfacet\nendsolid\n", corners(x).replace('v', "vertex"))
    };
    folder.write("three.stl", [1, 2, 3].map(solid).concat());
    assert_eq!(span(&folder, "three.stl --except part1"), [2.0, 3.0]);
}

#[test]
fn a_name_that_matches_nothing_is_an_error_that_lists_them() {
    let folder = Folder::new();
    folder.write("tree.gltf", TREE);
    for option in ["--only", "--except"] {
        let outcome = folder.run(&format!("bake tree.gltf -o level.bsp --only T* {option} *-col"));
        outcome.failed_with(&["tree.gltf", option, r#""*-col""#, r#""Tree", "Tree-colonly""#]);
    }
    folder.write("plain.obj", crate::support::CUBE);
    folder.run("fit plain.obj --only cube").failed_with(&["no part has a name"]);
    assert!(!folder.path("level.bsp").exists());
}

#[test]
fn colliders_that_are_not_baked_are_named() {
    let warnings = |text: &str| Folder::new().bake("scene.gltf", text).succeeded().err;
    let found = warnings(PHYSICS);
    assert!(found.contains("KHR_physics_rigid_bodies") && found.contains(r#": "Wall""#), "{found}");

    let of_geometry =
        |geometry: Value| json!({"KHR_physics_rigid_bodies": {"collider": {"geometry": geometry}}});
    for (extensions, is_named) in [
        (of_geometry(json!({"mesh": 0})), false),
        (of_geometry(json!({"node": 0})), false),
        (of_geometry(json!({"mesh": 0, "convexHull": true})), true),
        (of_geometry(json!({"shape": 0})), true),
        (json!({"KHR_physics_rigid_bodies": {"motion": {}}}), false),
        (json!({"OMI_physics_body": {"collider": {"shape": 0}}}), true),
    ] {
        let mut document: Value = serde_json::from_str(PHYSICS).unwrap();
        document["nodes"][0]["extensions"] = extensions;
        assert_eq!(warnings(&document.to_string()).contains("Floor"), is_named, "{document}");
    }
}

#[test]
fn a_gltf_in_latin_1_keeps_its_names_apart() {
    let mut document: Value = serde_json::from_str(TREE).unwrap();
    document["asset"]["copyright"] = json!("©");
    document["materials"] = json!([{"name": "café"}, {"name": "cafè"}]);
    document["nodes"][0]["name"] = json!("Föhre");
    (0..2).for_each(|at| document["meshes"][at]["primitives"][0]["material"] = json!(at));
    let (folder, text) = (Folder::new(), document.to_string());
    let latin_1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
    folder.bake("tree.gltf", latin_1).succeeded();
    assert_eq!(folder.read("level.bsp"), baked("tree.gltf", text));
    for pattern in ["Föhre", "Fö*", "F?hre", r"F\xf6hre"] {
        assert_eq!(span(&folder, &format!("tree.gltf --only {pattern}")), [-2.0, 2.0]);
    }
}
