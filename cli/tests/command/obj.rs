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

/// Each is too long for ear clipping. The second has a hole, and a bridge to it that is walked twice.
#[test]
fn long_concave_faces_keep_their_area_and_winding() {
    const TEETH: i32 = 5_000;
    let comb = (0..TEETH).flat_map(|x| [(2 * x, 10), (2 * x + 1, 1_010)]);
    let comb: Vec<_> = comb.chain([(2 * TEETH, 10), (2 * TEETH, 0), (0, 0)]).collect();
    let holed = [&comb[..], &[(2, 2), (6, 2), (6, 6), (2, 6), (2, 2), (0, 0)]].concat();
    let crossed = [&comb[..], &[(9, 2_000)]].concat();
    for (outline, area) in [(comb, 5_100_000.0), (holed, 5_099_984.0), (crossed, 0.0)] {
        let vertices: String = outline.iter().map(|(x, y)| format!("v {x} {y} 5\n")).collect();
        let face: String = (1..=outline.len()).map(|corner| format!(" {corner}")).collect();
        let model = widehit_cli::from_bytes(format!("{vertices}f{face}").as_bytes()).unwrap();
        assert_eq!(model.warnings.is_empty(), area > 0.0, "{:?}", model.warnings);
        let triangles = model.triangles.iter().filter(|_| area > 0.0);
        let triangles =
            triangles.map(|it| Triangle::from(it.map(|at| model.vertices[at as usize])));
        assert!(triangles.clone().all(|triangle| triangle.normal() == Some(-Vec3::Z)));
        assert_eq!(triangles.map(|triangle| f64::from(triangle.area())).sum::<f64>(), area);
    }
}

#[test]
fn latin_1_names_keep_their_own_tags() {
    let folder = Folder::new();
    folder.write(
        "two.obj",
        [CORNERS.as_bytes(), b"usemtl caf\xE9\nf 1 2 3\nusemtl caf\xE8\nf 3 2 1"].concat(),
    );
    let report = folder.run("bake two.obj -o level.bsp --tag café=8").succeeded().out;
    let rows = [r"0x00000008  caf\xe9", r"0x00000001  caf\xe8"];
    assert!(rows.iter().all(|row| report.contains(row)), "{report}");
    let level = folder.read("level.bsp");
    folder.run(r"bake two.obj -o level.bsp --tag caf\xe9=8").succeeded();
    assert_eq!(folder.read("level.bsp"), level);

    for bytes in spellings(&format!("{CORNERS}usemtl café\nf 1 2 3\nusemtl cafè\nf 3 2 1\n")) {
        folder.write("two.obj", bytes);
        let report = folder.run("bake two.obj -o level.bsp --tag café=8").succeeded().out;
        assert!(
            report.contains("0x00000001  cafè") && folder.read("level.bsp") == level,
            "{report}"
        );
    }
}

#[test]
fn utf_16_without_a_mark_is_refused_by_name() {
    let folder = Folder::new();
    folder.bake("cube.obj", CUBE).succeeded();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let unmarked = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
        for (name, text) in [("a.obj", CUBE), ("a.stl", "solid a\nendsolid\n"), ("a.gltf", "{}")] {
            assert_refused(name, unmarked(text), "UTF-16 without a byte-order mark");
        }
        folder.cast("level.bsp", unmarked("1 1 4 0 0 -1\n")).failed_with(&["byte-order mark"]);
    }
}

#[test]
fn a_face_of_two_corners_is_skipped_like_a_line() {
    let (folder, text) = (Folder::new(), include_str!("../files/two-corners.obj"));
    let clean = baked("clean.obj", text.replace("f 1 4\n", ""));
    for bytes in spellings(text).into_iter().chain([format!("{text}f 1\nf 2 3\n").into()]) {
        let warnings = folder.bake("odd.obj", bytes).succeeded().err;
        assert!(warnings.contains("line 5: a face needs 3 corners, so one with 2 was skipped"));
        assert_eq!(folder.read("level.bsp"), clean);
    }
    assert_refused("cut.obj", format!("{text}f 2 3"), "is the file truncated?");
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
