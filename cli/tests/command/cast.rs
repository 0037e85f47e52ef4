use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, spellings};

/// Triangle 0 has a repeated corner, 1 is glass at z = 1, and 2 is stone at z = 0.
fn level() -> Folder {
    let folder = Folder::new();
    let mesh = "v 0 0 1\nv 4 0 1\nv 0 4 1\nv 0 0 0\nv 4 0 0\nv 0 4 0\n\
        f 1 1 2\nusemtl glass\nf 1 2 3\nusemtl stone\nf 4 5 6\n";
    folder.bake("two.obj", mesh).succeeded();
    folder
}

#[test]
fn each_ray_gets_a_line() {
    let (folder, rays) =
        (level(), "# down\n#1 1 4 0 0 1\n#careful!\n1 1 4 0 0 -2\n\n1 1 4 0 0 1 # up\n");
    for bytes in spellings(rays) {
        assert_eq!(folder.cast("level.bsp", bytes).succeeded().out, "1.5 1\nmiss\n");
    }
    assert_eq!(folder.cast("level.bsp --ignore 1", rays).succeeded().out, "2 2\nmiss\n");
}

#[test]
fn bad_rays_are_refused_with_the_line() {
    let folder = level();
    for (ray, cause) in [
        ("1 2 3", "found 3"),
        ("1 2 3 4 5 6 7", "found 7"),
        ("1,5 0 0 0 0 1", "decimal comma"),
        ("nan 0 0 0 0 1", "finite"),
        ("1 1 1 0 0 0", "zero"),
        ("1 1 4 0 0 -1.#IND00", "finite"),
        ("#DIV/0! 1 4 0 0 -1", "spreadsheet"),
        (" #N/A\t1\t4\t0\t0\t-1", "spreadsheet"),
        ("#NAME?,1,4,0,0,-1", "spreadsheet"),
        ("1 1 #WERT! 0 0 -1", "found 2"),
    ] {
        folder.cast("level.bsp", format!("\r\n{ray}")).failed_with(&["line 2", cause]);
    }
}

#[test]
fn it_answers_before_the_input_ends() {
    let folder = level();
    for ray in spellings("1 1 4 0 0 -1\n").into_iter().filter(|ray| !ray.ends_with(b"1")) {
        let mut command = folder.command("cast level.bsp");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(&ray).unwrap();
        let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(answer.unwrap().unwrap(), "3 1");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = level();
    for arguments in ["info level.bsp", "fit two.obj", "bake two.obj -o level.bsp"] {
        let closed = || io::pipe().unwrap().1;
        assert!(
            folder.command(arguments).stdout(closed()).stderr(closed()).status().unwrap().success()
        );
    }
}
