//! `fit --compound`.

use serde_json::{Value, json};
use widehit::{Compound, Ray, Vec3};

use crate::support::{CUBE, Folder, spellings};

/// A tube about y in eight convex objects. It is 2 high, and its radii are 0.6 and 1.
const TUBE: &str = include_str!("../files/parts.obj");
const TREE: &str = include_str!("../files/colonly.gltf");

#[track_caller]
fn stored(name: &str, text: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = Folder::new();
    folder.write(name, text);
    assert_eq!(folder.run(&format!("fit {name} --compound -o out")).succeeded().err, "");
    folder.read("out")
}

#[track_caller]
fn names(name: &str, text: impl AsRef<[u8]>, options: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write(name, text);
    let all = folder.run(&format!("fit {name} --compound --json{options}")).json();
    all["parts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_tube_keeps_its_bore() {
    let bytes = stored("tube.obj", TUBE);
    let tube = Compound::from_bytes(&bytes).unwrap();
    assert_eq!(tube.cast(&Ray::new([0.0, 5.0, 0.0], -Vec3::Y)), None);
    for index in 0..8_u8 {
        let (z, x) = ((f32::from(index) + 0.5) * std::f32::consts::FRAC_PI_4).sin_cos();
        let (part, hit) = tube.cast(&Ray::new([0.0, 1.0, 0.0], [x, 0.0, z])).unwrap();
        assert!(
            part == usize::from(index) && (hit.distance - 0.554_328).abs() < 1e-5,
            "{part} {hit:?}"
        );
    }
    assert_eq!(names("tube.obj", TUBE, " --only part2 --only part5"), ["part2", "part5"]);
}

#[test]
fn every_way_to_write_the_parts_gives_one_compound() {
    let expected = stored("tube.obj", TUBE);
    let mut texts = spellings(TUBE);
    texts.extend(
        [
            TUBE.replace("o part", "g part"),
            TUBE.replace("o part", "o hull\n#"),
            TUBE.replace("\nf 1 5 7", "\ng red\nf 1 5 7").replace("\nf 1 3 4", "\ng blue\nf 1 3 4"),
            // A group that is taken up again.
            format!("{}g part0\nf 1 5 7\n", TUBE.replace("o part", "g part")),
        ]
        .map(String::into_bytes),
    );
    texts.iter().for_each(|text| assert_eq!(stored("tube.obj", text), expected));

    let (mut vertices, mut solids) = (Vec::new(), String::new());
    for (keyword, rest) in TUBE.lines().filter_map(|line| line.split_once(' ')) {
        match keyword {
            "o" => solids += &format!("endsolid\nsolid {rest}\n"),
            "v" => vertices.push(format!("vertex {rest}\n")),
            _ => {
                let corners =
                    rest.split(' ').map(|it| &*vertices[it.parse::<usize>().unwrap() - 1]);
                solids += &format!("facet\n{}endfacet\n", String::from_iter(corners));
            }
        }
    }
    assert_eq!(stored("tube.stl", format!("solid\n{solids}endsolid\n")), expected);
}

#[test]
fn each_node_is_a_part_unless_it_is_hidden() {
    assert_eq!(names("tree.gltf", TREE, ""), ["Tree", "Tree-colonly"]);
    let mut document: Value = serde_json::from_str(TREE).unwrap();
    let far = json!({"mesh": 1, "translation": [9, 0, 0], "name": "far"});
    document["nodes"] = json!([{"mesh": 1}, {"mesh": 1, "scale": [0, 0, 0]}, far]);
    document["scenes"][0]["nodes"] = json!([0, 1, 2]);
    assert_eq!(names("row.gltf", document.to_string(), ""), ["node0", "far"]);
    let bytes = stored("row.gltf", document.to_string());
    let centers =
        Compound::from_bytes(&bytes).unwrap().parts().map(|it| it.aabb().center().x.round());
    assert_eq!(Vec::from_iter(centers), [0.0, 9.0]);
}

#[test]
fn the_constant_is_the_stored_form_and_names_stay_text() {
    let folder = Folder::new();
    folder.write("tube.obj", TUBE.replace("part3", "a\"];\u{1b}[2J\u{202e}"));
    let run =
        |form: &str| folder.run(&format!("fit tube.obj --compound -o out{form}")).succeeded().out;
    let [table, json, rust] = ["", " --json", " --rust"].map(run);
    assert!([&table, &json, &rust].iter().all(|it| !it.contains(['\u{1b}', '\u{202e}'])));
    assert!(table.lines().count() == 9 && table.contains("0.452549  part7"), "{table}");
    assert!(rust.contains("    \"a\\\"];"), "{rust}");
    let bytes = rust.split("0x").skip(1).map(|it| u8::from_str_radix(&it[..2], 16).unwrap());
    assert_eq!(Vec::from_iter(bytes), folder.read("out"));
}

#[test]
fn what_a_hull_fills_in_is_warned_of() {
    let folder = Folder::new();
    folder.write("tube.obj", format!("o tube\n{}", TUBE.replace("o part", "g material")));
    let warnings = folder.run("fit tube.obj --compound").succeeded().err;
    assert!(
        warnings.contains("only one object") && warnings.contains("is not convex"),
        "{warnings}"
    );
    folder.write("tube.obj", TUBE);
    let grown = folder.run("fit tube.obj --compound --max-vertices 6").succeeded();
    assert!(grown.err.is_empty() && grown.out.contains("grown to keep within 6 vertices"));
}

#[test]
fn what_makes_no_compound_is_refused() {
    let folder = Folder::new();
    let many =
        format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "o a\nf 1 2 3\n".repeat(Compound::MAX_PARTS + 1));
    for (text, cause) in [
        ("o a\nv 0 0 0\n".to_owned(), "no triangles"),
        (
            format!("o vast\n{}", CUBE.replace("v 2 2 2", "v 2e9 2 2")),
            "part 0, \"vast\": a vertex lies beyond",
        ),
        (many, "262145 parts exceed the limit of 262144"),
    ] {
        folder.write("bad.obj", text);
        folder.run("fit bad.obj --compound -o out").failed_with(&["bad.obj", cause]);
        assert!(!folder.path("out").exists());
    }
    folder
        .run("fit map.png --compound --height-scale 1")
        .failed_with(&["a height map has no parts"]);
    folder.write("tube.compound", stored("tube.obj", TUBE));
    folder.run("fit tube.compound").failed_with(&["a stored compound"]);
}
