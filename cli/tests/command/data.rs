//! Files from real exporters, which are not part of the project.

use std::path::PathBuf;
use std::{env, fs};

use crate::support::Folder;

/// Part of a file's name, and its triangles with those that are skipped. The first match counts.
const COUNTS: [(&str, u64); 19] = [
    ("Spider_", 1368),
    ("Wuson", 3732),
    ("sphereWithHole", 285),
    ("concave_polygon", 64),
    ("box_longline", 944),
    ("BoxTextured", 12),
    ("box", 12),
    ("cube", 12),
    ("testmixed", 12),
    ("issue-162", 12),
    ("triangle", 1),
    ("multiple_spaces", 1),
    ("leading-decimal", 1),
    ("point_cloud", 0),
    ("line-prim", 0),
    ("lqdm13_a3", 6084),
    ("lqdm4_a6", 5478),
    ("dungeon", 10133),
    ("nav_test", 1612),
];

fn data() -> PathBuf {
    env::var_os("WIDEHIT_DATA").expect("WIDEHIT_DATA is not set").into()
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn every_file_bakes_with_its_count() {
    let folder = Folder::new();
    for entry in ["formats", "levels"].iter().flat_map(|name| data().join(name).read_dir().unwrap())
    {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let &(_, expected) = COUNTS.iter().find(|(part, _)| name.contains(part)).expect(name);
        let outcome = folder.bake(name, fs::read(&path).unwrap());
        if expected == 0 {
            outcome.failed_with(&[name, "no triangles"]);
            continue;
        }
        outcome.succeeded();
        let info = folder.run("info level.bsp --json").json();
        let count = info["triangles"].as_u64().unwrap() + info["skipped"].as_u64().unwrap();
        assert_eq!(count, expected, "{name}");
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn minimal_spheres_have_their_known_radii() {
    let folder = Folder::new();
    for (name, radius) in [("spot.obj", 1.03074), ("newt.obj", 2.25431)] {
        folder.write(name, fs::read(data().join("meshes").join(name)).unwrap());
        let fits = folder.run(&format!("fit {name} --json")).json();
        assert!((fits["sphere"]["radius"].as_f64().unwrap() - radius).abs() < 1e-5, "{name}");
    }
}
