//! Other people's files, in the folder that `WIDEHIT_DATA` names.

use std::path::PathBuf;

use widehit::Aabb;

pub fn path(name: &str) -> PathBuf {
    let folder = std::env::var_os("WIDEHIT_DATA").expect("WIDEHIT_DATA names no data folder");
    PathBuf::from(folder).join(name)
}

pub fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn boxes(name: &str) -> Vec<Aabb> {
    let values: Vec<f32> =
        text(name).split_whitespace().map(|word| word.parse().unwrap()).collect();
    bytemuck::cast_slice(&values).to_vec()
}
