//! Other people's files, in the folder that `WIDEHIT_DATA` names.

use std::path::PathBuf;

use widehit::{Aabb, Mesh, Triangle};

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

/// The triangles of an OBJ file, in its order.
pub fn triangles(name: &str) -> Vec<Triangle> {
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (models, _) = tobj::load_obj(path(name), &options).unwrap();
    let meshes = models.iter().map(|tobj::Model { mesh, .. }| {
        Mesh::new::<[f32; 3]>(mesh.positions.as_chunks().0, mesh.indices.as_chunks().0).unwrap()
    });
    meshes.flat_map(|mesh| mesh.iter()).collect()
}

/// The levels that characters walk in, with their up axis and their units in a metre.
pub const WALKED_LEVELS: [(&str, widehit::Vec3, f32); 4] = [
    ("lqdm13_a3", widehit::Vec3::Z, 40.0),
    ("lqdm4_a6", widehit::Vec3::Z, 40.0),
    ("dungeon", widehit::Vec3::Y, 1.0),
    ("nav_test", widehit::Vec3::Y, 1.0),
];
