use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use widehit::{Aabb, BakedHull, Compound, Hull, Sphere, Vec3};

use crate::support::{CUBE, Folder};

fn fit(mesh: &str) -> Value {
    let folder = Folder::new();
    folder.write("mesh.obj", mesh);
    folder.run("fit mesh.obj").succeeded();
    folder.run("fit mesh.obj --json").json()
}

fn cloud(points: &[[f32; 3]]) -> String {
    points.iter().map(|[x, y, z]| format!("v {x:e} {y:e} {z:e}\n")).collect()
}

fn octahedron(radius: f32) -> Vec<[f32; 3]> {
    [radius, -radius].map(|x| [[x, 0.0, 0.0], [0.0, x, 0.0], [0.0, 0.0, x]]).concat()
}

/// A spiral over the unit sphere. Each point is a vertex of the hull.
fn globe(count: u16) -> Vec<[f32; 3]> {
    let point = |index: u16| {
        let y = (2.0 * f32::from(index) + 1.0) / f32::from(count) - 1.0;
        let ((sine, cosine), radius) = ((2.4 * f32::from(index)).sin_cos(), (1.0 - y * y).sqrt());
        [radius * cosine, y, radius * sine]
    };
    (0..count).map(point).collect()
}

/// The value of `HULL` in what `--rust` printed.
fn hull_bytes(constants: &str) -> Vec<u8> {
    let (_, list) = constants.split_once("pub const HULL: &[u8] = &[").unwrap();
    let byte = |item: &str| u8::from_str_radix(&item.trim()[2..], 16).unwrap();
    list.split_once(",\n];").unwrap().0.split(',').map(byte).collect()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn the_hull_is_written_as_its_constant_has_it() {
    let folder = Folder::new();
    folder.write("mesh.obj", CUBE);
    let constants = folder.run("fit mesh.obj --rust -o cube.hull").succeeded().out;
    assert_eq!(folder.read("cube.hull"), hull_bytes(&constants));
    #[cfg(unix)]
    assert_eq!(
        folder.command("fit mesh.obj -o /dev/stdout").output().unwrap().stdout,
        hull_bytes(&constants)
    );
}

#[test]
fn boxes_dops_and_the_hull_fit_a_cube() {
    let fits = fit(CUBE);
    assert_near(&fits["sphere"]["radius"], 3_f64.sqrt());
    for name in ["aabb", "obb", "dop14", "dop18", "dop26", "hull"] {
        assert_near(&fits[name]["volume"], 8.0);
    }
}

#[test]
fn a_cylinder_fits_a_drum() {
    let drum = BakedHull::cylinder(2.0, 3.0, 24).unwrap();
    let points = Vec::from_iter(drum.hull().vertices().map(|Vec3 { x, y, z }| [y + 5.0, z, x]));
    let cylinder = &fit(&cloud(&points))["cylinder"];
    assert_near(&cylinder["volume"], 12.0 * std::f64::consts::PI);
    assert_near(&cylinder["half_height"], 1.5);
    assert_near(&cylinder["radius"], 2.0);
    assert_near(&cylinder["center"][0], 5.0);
    assert_eq!(cylinder["axis"], json!([1.0, 0.0, 0.0]));
}

#[test]
fn dops_cut_corners_off_a_point_cloud() {
    let fits = fit("v 6 0 0\nv 4 0 0\nv 5 1 0\nv 5 -1 0\nv 5 0 1\nv 5 0 -1\n");
    // An octahedron, and the rhombic dodecahedron around it.
    assert_near(&fits["dop14"]["volume"], 4.0 / 3.0);
    assert_near(&fits["dop18"]["volume"], 2.0);
    assert_near(&fits["dop26"]["volume"], 4.0 / 3.0);
    let vast = fit("v 1e17 0 0\nv -1e17 0 0\nv 0 1e17 0\nv 0 -1e17 0\nv 0 0 1e17\nv 0 0 -1e17");
    assert_near(&(vast["dop14"]["volume"].as_f64().unwrap() / 1e51).into(), 4.0 / 3.0);
    assert_near(&fit("v 1 2 3")["dop26"]["volume"], 0.0);
}

#[test]
fn constants_keep_every_bit() {
    let folder = Folder::new();
    folder.write("pair.obj", "v 0.1 1e-9 3\nv 0.7 0 5\n");
    let Sphere { center: Vec3 { x, y, z }, radius } =
        Sphere::from_points_minimal(&[[0.1, 1e-9, 3.0], [0.7, 0.0, 5.0]]).unwrap();
    let expected = format!("center: Vec3::new({x:?}, {y:?}, {z:?}),\n    radius: {radius:?},");
    assert!(folder.run("fit pair.obj --rust").succeeded().out.contains(&expected));
}

#[test]
fn the_hull_of_a_cube_has_six_faces_that_look_outward() {
    let hull = &fit(CUBE)["hull"];
    let vertices: Vec<[f32; 3]> = serde_json::from_value(hull["vertices"].clone()).unwrap();
    let faces: Vec<[usize; 4]> = serde_json::from_value(hull["faces"].clone()).unwrap();
    assert_eq!((vertices.len(), faces.len()), (8, 6));
    for face in faces {
        let [a, b, c, _] = face.map(|index| Vec3::from(vertices[index]));
        assert_eq!((b - a).cross(c - a).dot(a - Vec3::new(1.0, 1.0, 1.0)), 4.0);
    }
}

#[test]
fn the_hull_has_a_volume_beyond_the_range_of_f32() {
    for radius in [1e-40, 1e-20, 1.0, 1e18] {
        let volume = fit(&cloud(&octahedron(radius)))["hull"]["volume"].as_f64().unwrap();
        assert_near(&(volume / f64::from(radius).powi(3)).into(), 4.0 / 3.0);
    }
}

#[test]
fn the_hull_of_a_point_a_segment_or_a_triangle_has_no_volume() {
    for count in 1..=3 {
        let hull = &fit(&cloud(&octahedron(1.0)[..count]))["hull"];
        assert_eq!(hull["vertices"].as_array().unwrap().len(), count);
        assert_eq!(hull["volume"], 0.0);
    }
}

#[test]
fn the_printed_hull_opens_and_holds_the_mesh() {
    let folder = Folder::new();
    let far = globe(50).into_iter().map(|point| point.map(|x| x + 1e4)).collect();
    let flat = globe(50).into_iter().map(|[x, _, z]| [x, 1.0, z]).collect();
    for points in [globe(1), globe(2), globe(2000), far, flat, octahedron(1e-20), octahedron(1e18)]
    {
        folder.write("mesh.obj", cloud(&points));
        for limit in [4, 20, 256] {
            let outcome = folder.run(&format!("fit mesh.obj --rust --max-vertices {limit}"));
            let bytes = hull_bytes(&outcome.succeeded().out);
            let hull = Hull::from_bytes(&bytes).unwrap();
            assert!(hull.vertices().len() <= limit, "{hull:?}");
            for &point in &points {
                assert!(hull.contains(&Vec3::from(point)), "{limit}: {point:?} in {hull:?}");
            }
        }
    }
}

#[test]
fn every_output_says_whether_the_hull_was_grown() {
    let folder = Folder::new();
    for (count, option, limit) in [
        (256, "", 256),
        (257, "", 256),
        (12, " --max-vertices 12", 12),
        (13, " --max-vertices 12", 12),
    ] {
        folder.write("mesh.obj", cloud(&globe(count)));
        let run = |form: &str| folder.run(&format!("fit mesh.obj{option}{form}"));
        assert_eq!(run(" --json").json()["hull"]["grown"], count > limit);
        for text in ["", " --rust"].map(|form| run(form).succeeded().out) {
            let remark = format!("grown to keep within {limit} vertices");
            assert_eq!(text.contains(&remark), count > limit, "{text}");
        }
    }
}

#[test]
fn a_rounded_hull_holds_the_mesh_with_the_radius_that_every_output_gives() {
    let folder = Folder::new();
    let far = globe(50).into_iter().map(|point| point.map(|x| x + 1e4)).collect();
    for points in [globe(1), globe(2), globe(300), far, octahedron(1e-20), octahedron(1e18)] {
        folder.write("mesh.obj", cloud(&points));
        let run =
            |form: &str| folder.run(&format!("fit mesh.obj --rounded --max-vertices 5{form}"));
        let (baked, radius) = BakedHull::from_points_rounded(&points, 5).unwrap();
        let constants = run(" --rust -o mesh.hull").succeeded().out;
        assert!(constants.contains(&format!("pub const HULL_RADIUS: f32 = {radius:?};")));
        assert_eq!([hull_bytes(&constants), folder.read("mesh.hull")], [baked.as_bytes(); 2]);
        assert!(run("").succeeded().out.contains(&format!("rounded by a radius of {radius:?}")));
        let hull = &run(" --json").json()["hull"];
        assert_eq!(hull["radius"].as_f64().map(|it| it as f32), Some(radius));
        assert_eq!(hull["grown"], false);
        let rounded = baked.hull().rounded(radius);
        assert!(points.iter().all(|point| rounded.contains(point)), "{rounded:?}");
    }
}

#[test]
fn the_volume_of_a_rounded_hull_counts_its_radius() {
    let folder = Folder::new();
    folder.write("mesh.obj", cloud(&globe(300)));
    let volume = |options: &str| {
        folder.run(&format!("fit mesh.obj --json{options}")).json()["hull"]["volume"].as_f64()
    };
    assert!(volume(" --rounded --max-vertices 12") > volume(""));
    assert!(!folder.run("fit mesh.obj --rust").succeeded().out.contains("HULL_RADIUS"));
}

#[test]
#[cfg(unix)]
fn the_radius_of_a_hull_on_standard_output_is_a_warning() {
    let folder = Folder::new();
    folder.write("mesh.obj", cloud(&globe(30)));
    let mut command = folder.command("fit mesh.obj --rounded --max-vertices 8 -o /dev/stdout");
    let (baked, radius) = BakedHull::from_points_rounded(&globe(30), 8).unwrap();
    let output = command.output().unwrap();
    assert_eq!(output.stdout, baked.as_bytes());
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("radius, {radius:?}")));
}

#[test]
fn a_rounded_compound_stores_its_radii() {
    let folder = Folder::new();
    folder.write("mesh.obj", CUBE);
    let options = "--compound --rounded --max-vertices 4 --json -o cube.compound";
    let parts = &folder.run(&format!("fit mesh.obj {options}")).json()["parts"];
    assert!(parts[0]["radius"].as_f64().unwrap() > 1.0);
    let bytes = folder.read("cube.compound");
    let compound = Compound::from_bytes(&bytes).unwrap();
    let corners = Aabb::new([0.0; 3], [2.0; 3]).corners();
    assert!(corners.iter().all(|corner| compound.intersects(corner)));
}

#[test]
fn a_vertex_limit_out_of_range_is_refused() {
    for limit in ["3", "257", "-1", "many"] {
        let outcome = Folder::new().run(&format!("fit mesh.obj --max-vertices={limit}"));
        outcome.failed_with(&["--max-vertices", "from 4 to 256"]);
    }
}

#[test]
#[ignore = "needs the library's source beside this package, and compiles it again"]
fn constants_compile_without_alloc() {
    let (folder, library) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    folder.write("mesh.obj", cloud(&globe(300)));
    folder.write("constants.rs", folder.run("fit mesh.obj --rust --rounded").succeeded().out);
    folder.write("cube.obj", crate::support::CUBE);
    folder.write("parts.rs", folder.run("fit cube.obj --compound --rust").succeeded().out);
    folder.write(
        "lib.rs",
        "#![no_std]\n#![deny(warnings)]\npub mod constants;\npub mod parts;\n\
        pub fn joins() -> bool { widehit::Compound::from_bytes(parts::COMPOUND).is_ok() }\n\
        pub fn opens() -> bool { widehit::Hull::from_bytes(constants::HULL).is_ok() }",
    );
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\nlib.path = 'lib.rs'\n\
        dependencies.widehit = {{ path = {}, default-features = false }}\n[workspace]",
        json!(library)
    );
    folder.write("Cargo.toml", manifest);
    // The versions in it are those that can be had offline.
    folder.write("Cargo.lock", fs::read(format!("{library}/Cargo.lock")).unwrap());
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--target-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg("--manifest-path")
        .arg(folder.path("Cargo.toml"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_vertex_beyond_the_limit_is_refused() {
    let folder = Folder::new();
    folder.write("vast.obj", cloud(&octahedron(2e18)));
    folder.run("fit vast.obj").failed_with(&["vast.obj", "limit of 1e18"]);
}

#[test]
fn a_file_without_points_is_refused() {
    let folder = Folder::new();
    folder.write("none.obj", "# nothing\n");
    folder.run("fit none.obj").failed_with(&["none.obj", "no points"]);
}
