use std::collections::BTreeSet;
use std::io::Cursor;

use crate::support::{CUBE, Folder};

fn render(folder: &Folder, options: &str) -> Vec<[u8; 3]> {
    folder.run(&format!("render level.bsp -o view.png --size 41x31{options}")).succeeded();
    let mut reader = png::Decoder::new(Cursor::new(folder.read("view.png"))).read_info().unwrap();
    assert_eq!(reader.info().size(), (41, 31));
    let mut pixels = vec![[0; 3]; 41 * 31];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

fn colours(pixels: &[[u8; 3]]) -> usize {
    BTreeSet::from_iter(pixels).len()
}

#[test]
fn the_default_camera_frames_the_level() {
    let folder = Folder::new();
    folder.bake("cube.obj", CUBE).succeeded();
    for options in ["", " --up z", " --eye 1,9,1"] {
        let pixels = render(&folder, options);
        assert_eq!(colours(&pixels[..41]), 1);
        assert_ne!(pixels[pixels.len() / 2], pixels[0]);
    }
    assert_eq!(colours(&render(&folder, " --eye -5,1,1 --target -9,1,1")), 1);
}

#[test]
fn the_default_camera_sees_into_a_sealed_room() {
    let inward = |line: &str| match line.strip_prefix("f ") {
        Some(corners) => format!("f {}\n", corners.chars().rev().collect::<String>()),
        None => format!("{line}\n"),
    };
    let room: String = CUBE.lines().map(inward).collect();
    let folder = Folder::new();
    folder
        .bake("room.obj", room + "usemtl rug\nv .5 .1 .5\nv 1 .1 1.5\nv 1.5 .1 .5\nf 9 10 11")
        .succeeded();
    assert_ne!(render(&folder, ""), render(&folder, " --ignore 1"));
    assert_eq!(render(&folder, " --eye 4,4,4"), render(&folder, " --eye 4,4,4 --ignore 1"));
}

#[test]
fn bad_cameras_are_refused() {
    let folder = Folder::new();
    folder.bake("cube.obj", CUBE).succeeded();
    for option in ["--size 0x5", "--fov 180", "--eye 1,2", "--eye 1,1,1", "--up 0,0,0"] {
        let name = option.split(' ').next().unwrap();
        folder.run(&format!("render level.bsp -o view.png {option}")).failed_with(&[name]);
    }
}
