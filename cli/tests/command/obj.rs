use widehit::{Triangle, Vec3};

use crate::support::{CUBE, Folder, assert_refused, baked, spellings};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn every_spelling_bakes_the_same_level() {
    let clean = baked("cube.obj", CUBE);
    for bytes in spellings(CUBE) {
        assert_eq!(baked("cube.obj", bytes), clean);
    }
    for name in ["CUBE.OBJ", "cube", "cube.txt"] {
        assert_eq!(baked(name, CUBE), clean);
    }
    for face in ["f -8 -4 -2 -6", "f 1/1/1 5//2 7/3 3 # left", "f 1 5 \\\n 7 3"] {
        assert_eq!(baked("cube.obj", CUBE.replace("f 1 5 7 3", face)), clean);
    }
    assert_eq!(
        baked("cube.obj", [b"# caf\xE9\nmtllib gone.mtl\n", CUBE.as_bytes()].concat()),
        clean
    );
}

#[test]
fn concave_faces_keep_their_area_and_winding_from_any_first_corner() {
    let mut outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for facing in [Vec3::Z, -Vec3::Z] {
        for _ in 0..outline.len() {
            let vertices: String = outline.iter().map(|(x, y)| format!("v {x} {y} 5\n")).collect();
            let model =
                widehit_cli::from_bytes((vertices + "f 1 2 3 4 5 6 7 8").as_bytes()).unwrap();
            let triangle =
                |corners: &[u32; 3]| Triangle::from(corners.map(|at| model.vertices[at as usize]));
            let triangles: Vec<_> = model.triangles.iter().map(triangle).collect();
            assert_eq!(triangles.iter().map(Triangle::area).sum::<f32>(), 7.0);
            assert!(triangles.iter().filter_map(Triangle::normal).all(|normal| normal == facing));
            outline.rotate_left(1);
        }
        outline.reverse();
    }
}

#[test]
fn what_is_skipped_or_guessed_is_said() {
    let bow_tie = "v 0 0 0\nv 2 2 0\nv 2 0 0\nv 0 1 0\nf 1 2 3 4\nextra 1\n";
    let warnings = Folder::new().bake("odd.obj", bow_tie).succeeded().err;
    assert!(warnings.contains("line 5: a face crosses itself"), "{warnings}");
    assert!(warnings.contains("line 6: skipped the unknown statement"), "{warnings}");
}

#[test]
fn bad_files_are_refused_with_the_line() {
    for (rest, cause) in [
        ("", "no triangles"),
        ("f 1 1 2", "no triangles"),
        ("f 1 2", "line 4: a face needs 3 corners"),
        ("v 1 2", "line 4: a vertex needs 3 coordinates"),
        ("v 1,5 0 0", "line 4: \"1,5\" has a decimal comma"),
        ("v 1e99 0 0", "line 4: \"1e99\" is not a finite"),
        ("v1 0 0", "line 4: \"v1\" is not an OBJ statement"),
        ("f 1 2 4", "line 4: vertex index 4"),
        ("f 0 1 2", "line 4: vertex index 0"),
        ("f -1 -2 -4", "line 4: vertex index -4"),
        ("surf 0 1 0 1 1 2 3", "line 4: free-form"),
        ("v 1e12 0 0\nf 1 2 4", "beyond the limit"),
    ] {
        assert_refused("bad.obj", format!("{CORNERS}{rest}"), cause);
    }
    assert_refused("empty.obj", "", "empty");
    assert_refused("packed.obj", b"\x1F\x8B\x08\0", "gzip");
    assert_refused("half.obj", b"\xFF\xFEv\0 ", "truncated");
}
