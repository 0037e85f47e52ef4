use std::fs::File;

use crate::support::{Folder, assert_refused, baked, spellings};

const TEXT: &str = "solid my part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\n\
    vertex 0 1 0\nendloop\nendfacet\nendsolid my part\n";

fn binary(title: &str, claimed: u32) -> Vec<u8> {
    let floats = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 1.0, 0.0];
    let mut bytes = format!("{title:80}").into_bytes();
    bytes.extend(claimed.to_le_bytes());
    bytes.extend(floats.into_iter().flat_map(f32::to_le_bytes));
    bytes.extend([0, 0]);
    bytes
}

#[test]
fn text_and_binary_bake_the_same_level() {
    let clean = baked("part.obj", "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3");
    let padded = [binary("solid part", 1), vec![b'\n']].concat();
    let others = [binary("", 1), binary("solid part", 1), padded, TEXT.to_uppercase().into()];
    for bytes in spellings(TEXT).into_iter().chain(others) {
        assert_eq!(baked("PART.STL", &bytes), clean);
        assert_eq!(baked("part", &bytes), clean);
    }
}

#[test]
fn bad_files_are_refused() {
    assert_refused("huge.stl", binary("solid", u32::MAX), "claims 4294967295 triangles");
    assert_refused("more.stl", binary("", 0), "claims 0 triangles");
    assert_refused("cut.stl", &binary("solid", 1)[..120], "truncated");
    assert_refused("none.stl", "solid\nendsolid\n", "no triangles");
    assert_refused("comma.stl", TEXT.replace('.', ","), "line 5: \"1,5\" has a decimal comma");
    for end in ["endsolid", "loop\nendfacet", " 1 0\nendloop"] {
        assert_refused("cut.stl", &TEXT[..TEXT.find(end).unwrap()], "truncated");
    }
}

#[test]
fn too_many_triangles_are_refused_by_the_header() {
    let folder = Folder::new();
    folder.write("vast.stl", binary("", 17_000_000));
    // The rest is a hole, which takes no room on the disk.
    let file = File::options().write(true).open(folder.path("vast.stl")).unwrap();
    file.set_len(84 + 50 * 17_000_000).unwrap();
    let refuse = || {
        let error = widehit_cli::read(&folder.path("vast.stl")).unwrap_err();
        assert!(format!("{error:#}").contains("17000000 triangles exceed the limit"));
    };
    assert!(allocation_counter::measure(refuse).bytes_max < 1 << 20);
}

#[test]
fn no_prefix_gives_triangles() {
    for whole in [binary("solid", 1), TEXT[..TEXT.rfind(" my part").unwrap()].into()] {
        for end in 0..whole.len() {
            let model = widehit_cli::from_bytes(&whole[..end]);
            assert!(model.unwrap_or_default().triangles.is_empty());
        }
    }
}
