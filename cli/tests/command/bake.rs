use serde_json::{Value, json};

use crate::support::{CUBE, Folder};

/// One triangle for each of the materials m0, m1 and so on, after one that has none.
fn layers(materials: usize) -> String {
    let layer = |z: usize| format!("v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\nusemtl m{z}\n");
    (0..=materials).map(layer).collect()
}

fn tags(folder: &Folder) -> Vec<Value> {
    let info = folder.run("info level.bsp --json").json();
    info["tags"].as_array().unwrap().iter().map(|tag| tag["tag"].clone()).collect()
}

#[test]
fn info_agrees_with_the_report() {
    let folder = Folder::new();
    folder.write("cube.obj", format!("{CUBE}v 0 0 0\nf 1 9 2\n"));
    let baked = folder.run("bake cube.obj -o level.bsp --solid-outside").succeeded();
    assert_eq!(baked.err, "");
    assert!(folder.run("info level.bsp").succeeded().out.starts_with(&baked.out));
    let info = folder.run("info level.bsp --json").json();
    assert_eq!((&info["triangles"], &info["skipped"]), (&json!(12), &json!(1)));
    assert_eq!((&info["min"], &info["max"]), (&json!([0.0, 0.0, 0.0]), &json!([2.0, 2.0, 2.0])));
    assert_eq!(info["bytes"], folder.read("level.bsp").len());
    assert_eq!(info["solid_outside"], true);
}

#[test]
fn open_edges_are_counted() {
    let lidless = Folder::new().bake("box.obj", CUBE.replace("f 3 7 8 4\n", "")).succeeded();
    assert!(lidless.err.contains("box.obj: 4 open edges"), "{}", lidless.err);
}

#[test]
fn materials_take_the_bits_that_chosen_tags_leave() {
    let folder = Folder::new();
    folder.bake("layers.obj", layers(3)).succeeded();
    assert_eq!(tags(&folder), [0, 1, 2, 4]);
    folder.run("bake layers.obj -o level.bsp --tag m1=0b101").succeeded();
    assert_eq!(tags(&folder), [0, 2, 5, 8]);
    folder.run("bake layers.obj -o level.bsp --tag ice=1").failed_with(&["ice", "m2"]);
    folder.run("bake layers.obj -o level.bsp --tag m0=0x100000000").failed_with(&["32 bits"]);
}

#[test]
fn materials_beyond_32_share_the_last_bit() {
    let folder = Folder::new();
    assert!(!folder.bake("layers.obj", layers(32)).succeeded().err.contains("share"));
    let crowded = folder.bake("layers.obj", layers(40)).succeeded();
    assert!(crowded.err.contains("9 of them, from \"m31\" on, share the tag 0x80000000"));
    assert!(crowded.out.contains("0x80000000  m39"));
    assert_eq!(tags(&folder).len(), 33);
}

#[test]
fn a_failure_destroys_nothing() {
    let folder = Folder::new();
    folder.write("level.bsp", "old");
    folder.bake("cube.obj", "f 1 2 3").failed_with(&["cube.obj"]);
    assert_eq!(folder.read("level.bsp"), b"old");
    folder.bake("cube.obj", CUBE).succeeded();
    folder.run("bake cube.obj -o ./cube.obj").failed_with(&["would replace the input"]);
    folder.run("bake cube.obj -o gone/level.bsp").failed_with(&["gone/level.bsp"]);
    folder.run("bake gone.obj -o level.bsp").failed_with(&["gone.obj"]);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn info_refuses_what_is_not_a_level() {
    let folder = Folder::new();
    folder.bake("cube.obj", CUBE).succeeded();
    folder.write("cut.bsp", &folder.read("level.bsp")[..101]);
    folder.write("empty.bsp", "");
    for name in ["cube.obj", "cut.bsp", "empty.bsp"] {
        folder.run(&format!("info {name}")).failed_with(&[name]);
    }
}
