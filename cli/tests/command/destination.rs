//! An output never destroys an input, and text from a file never steers a terminal.

#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::gltf::{buffer, square};
use crate::support::{CUBE, Folder};

#[test]
fn no_path_or_link_leads_an_output_onto_an_input() {
    let folder = Folder::new();
    fs::create_dir(folder.path("data")).unwrap();
    let buffers = json!([
        { "uri": "data/l%65vel.bin", "byteLength": 52 },
        { "uri": "animation.bin", "byteLength": 4 },
    ]);
    folder.write("level.gltf", square(&[("/buffers", buffers)]));
    folder.write("data/level.bin", buffer());
    folder.write("animation.bin", "keys");
    folder.run("bake level.gltf -o level.bsp").succeeded();

    for (command, input) in [
        ("bake level.gltf", "level.gltf"),
        ("bake level.gltf", "data/level.bin"),
        ("bake level.gltf", "animation.bin"),
        ("render level.bsp", "level.bsp"),
        ("fit level.gltf", "level.gltf"),
        ("fit level.gltf", "data/level.bin"),
    ] {
        let before = folder.read(input);
        symlink(input, folder.path("soft")).unwrap();
        symlink(".", folder.path("here")).unwrap();
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        for output in [input, &format!("data/../{input}"), &format!("here/{input}"), "soft", "hard"]
        {
            folder.run(&format!("{command} -o {output}")).failed_with(&["would replace the input"]);
        }
        let appended = File::options().append(true).open(folder.path(input)).unwrap();
        let mut redirected = folder.command(&format!("{command} -o /dev/stdout"));
        assert_eq!(redirected.stdout(appended).output().unwrap().status.code(), Some(1));
        assert_eq!(folder.read(input), before);
        ["soft", "here", "hard"]
            .iter()
            .for_each(|link| fs::remove_file(folder.path(link)).unwrap());
    }
}

/// Not even the administrator can make a file in this folder. The mesh is bad too, and comes second.
#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_cannot_be_written_is_told_first() {
    let folder = Folder::new();
    folder.write("bad.obj", "f 1 2 3");
    for command in ["bake", "render"] {
        folder
            .run(&format!("{command} bad.obj -o /proc/out"))
            .failed_with(&["/proc/out: cannot write"]);
    }
}

#[test]
fn a_level_on_standard_output_is_whole_and_alone() {
    let folder = Folder::new();
    let report = folder.bake("cube.obj", CUBE).succeeded().out;
    let mut command = folder.command("bake cube.obj -o /dev/stdout");
    let piped = command.output().unwrap();
    assert_eq!((piped.stdout, piped.stderr), (folder.read("level.bsp"), report.clone().into()));
    let redirected = command.stdout(File::create(folder.path("copy")).unwrap()).output().unwrap();
    assert_eq!(
        (folder.read("copy"), redirected.stderr),
        (folder.read("level.bsp"), report.clone().into())
    );
    assert_eq!(folder.run("bake cube.obj -o /dev/null").succeeded().out, report);
}

#[test]
fn text_from_files_and_their_names_is_escaped() {
    const HOSTILE: &str = "\u{1B}[2J\nwarning:\u{202E}\u{9B}";
    let folder = Folder::new();
    let mut outcomes = vec![
        folder.bake(HOSTILE, "f 1 2 3"),
        folder.bake(HOSTILE, CUBE.replace("f 3 7 8 4\n", "")),
        folder.run(&format!("info {HOSTILE}")),
        folder.run(&format!("info level.bsp {HOSTILE}")),
        folder.run(&format!("bake {HOSTILE} -o gone/{HOSTILE}")),
    ];
    for (pointer, value) in [
        ("/buffers/0/uri", json!(HOSTILE)),
        ("/accessors/0/type", json!(HOSTILE)),
        ("/extensionsRequired", json!([HOSTILE])),
        ("/materials/0/name", json!(HOSTILE)),
        ("/asset/version", json!(HOSTILE)),
        ("/asset/minVersion", json!(HOSTILE)),
    ] {
        outcomes.push(Folder::new().bake("odd.gltf", square(&[(pointer, value)])));
    }
    for printed in outcomes.iter().map(|outcome| format!("{}{}", outcome.out, outcome.err)) {
        assert!(printed.contains(r"\u{1b}[2J\nwarning:\u{202e}\u{9b}"), "{printed:?}");
        assert!(!printed.contains(['\u{1B}', '\u{202E}', '\u{9B}']), "{printed:?}");
    }
    let plain = folder.bake("l'été.obj", format!("usemtl 石\\\"e\u{301}\"\n{CUBE}"));
    assert!(plain.out.contains("石\\\"e\u{301}\""), "{}", plain.out);
}
