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

/// The vertices and triangles of an OBJ file that has only positive indices and convex faces.
pub fn mesh(name: &str) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for line in text(name).lines() {
        match &line.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", x, y, z, ..] => vertices.push([x, y, z].map(|word| word.parse().unwrap())),
            ["f", first, rest @ ..] => {
                let index =
                    |word: &str| word.split('/').next().unwrap().parse::<u32>().unwrap() - 1;
                triangles.extend(rest.windows(2).map(|edge| [first, edge[0], edge[1]].map(index)));
            }
            _ => {}
        }
    }
    (vertices, triangles)
}
