use serde_json::Value;
use widehit::{Sphere, Vec3};

use crate::support::{CUBE, Folder};

fn fit(mesh: &str) -> Value {
    let folder = Folder::new();
    folder.write("mesh.obj", mesh);
    folder.run("fit mesh.obj").succeeded();
    folder.run("fit mesh.obj --json").json()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-3, "{value} is not {expected}");
}

#[test]
fn boxes_and_hulls_fit_a_cube() {
    let fits = fit(CUBE);
    assert_near(&fits["sphere"]["radius"], 3_f64.sqrt());
    for name in ["aabb", "obb", "dop14", "dop18", "dop26"] {
        assert_near(&fits[name]["volume"], 8.0);
    }
}

#[test]
fn hulls_cut_corners_off_a_point_cloud() {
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
fn a_file_without_points_is_refused() {
    let folder = Folder::new();
    folder.write("none.obj", "# nothing\n");
    folder.run("fit none.obj").failed_with(&["none.obj", "no points"]);
}
