use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// From 0 to 2 along each axis, facing outward.
pub const CUBE: &str = "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 2 2 0\nv 0 0 2\nv 2 0 2\nv 0 2 2\nv 2 2 2\n\
    f 1 5 7 3\nf 2 4 8 6\nf 1 2 6 5\nf 3 7 8 4\nf 1 3 4 2\nf 5 6 8 7\n";

/// A temporary folder that the command runs in.
pub struct Folder(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn failed_with(&self, parts: &[&str]) {
        assert!(matches!(self.code, Some(1 | 2)), "{:?}: {}", self.code, self.err);
        assert!(parts.iter().all(|part| self.err.contains(part)), "{parts:?} in {}", self.err);
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeded().out).unwrap()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_widehit"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        finish(&mut self.command(arguments))
    }

    pub fn cast(&self, arguments: &str, rays: impl AsRef<[u8]>) -> Outcome {
        self.write("rays", rays);
        finish(
            self.command(&format!("cast {arguments}"))
                .stdin(File::open(self.path("rays")).unwrap()),
        )
    }

    /// Bakes into `level.bsp`.
    pub fn bake(&self, name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        self.write(name, bytes);
        self.run(&format!("bake {name} -o level.bsp"))
    }
}

fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code(), out, err }
}

#[track_caller]
pub fn baked(name: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = Folder::new();
    folder.bake(name, bytes).succeeded();
    folder.read("level.bsp")
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let folder = Folder::new();
    folder.bake(name, bytes).failed_with(&[name, cause]);
    assert!(!folder.path("level.bsp").exists());
}

/// The same text as different programs save it.
pub fn spellings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t ").into(),
        text.trim_end().into(),
    ]
}
