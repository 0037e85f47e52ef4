//! Other people's files, in the folder that `WIDEHIT_DATA` names.

use std::path::PathBuf;

use widehit::Aabb;

pub fn path(name: &str) -> PathBuf {
    folder().expect("WIDEHIT_DATA names no data folder").join(name)
}

/// The folder that `WIDEHIT_DATA` names, or else `../shared/data` if that exists.
pub fn folder() -> Option<PathBuf> {
    let beside = Some(PathBuf::from("../shared/data")).filter(|folder| folder.is_dir());
    std::env::var_os("WIDEHIT_DATA").map(PathBuf::from).or(beside)
}

pub fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn boxes(name: &str) -> Vec<Aabb> {
    let values: Vec<f32> =
        text(name).split_whitespace().map(|word| word.parse().unwrap()).collect();
    bytemuck::cast_slice(&values).to_vec()
}
