//! What the races through real levels share. A row reports the level with the worse ratio.

use parry3d::shape::TriMesh;
use widehit::{Aabb, Bsp, Chunk, Triangle};

use crate::race::{Entry, Report, Times, entry, race};
use crate::support::data;
use crate::support::levels::bake;

pub const LEVELS: [&str; 2] = ["lqdm13_a3", "dungeon"];
/// Too many for branch prediction to learn.
pub const QUERIES: usize = 100_000;

pub fn read(level: &str) -> Vec<Triangle> {
    data::triangles(&format!("levels/{level}.obj"))
}

pub fn diagonal(triangles: &[Triangle]) -> f32 {
    Aabb::from_triangles(triangles).unwrap().size().length()
}

/// With `--all`, each level gets a row of its own.
pub fn row(report: &Report, workload: &str, times: impl Fn(&[Triangle]) -> Times) {
    if report.all {
        for level in LEVELS {
            report.row_with_data(&format!("{workload}/{level}"), || times(&read(level)));
        }
        return;
    }
    report.row_with_data(workload, || {
        let [a, b] = LEVELS.map(|level| times(&read(level)));
        if a.ratio() < b.ratio() { a } else { b }
    });
}

/// Ours on an unpacked level and in place, and then the peers.
pub fn against(
    triangles: &[Triangle],
    items: usize,
    ours: impl FnMut(&Bsp) -> usize + Clone,
    peers: Vec<Entry>,
) -> Times {
    let baked = bake(triangles);
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let (in_place, unpacked) = (baked.bsp(), baked.bsp().unpack(&mut memory).unwrap());
    let slack: usize = ours.clone()(&unpacked).max(items) / 200;
    let forms = [("widehit", unpacked, ours.clone()), ("widehit in place", in_place, ours)];
    let ours = forms.map(|(name, level, mut ours)| entry(name, move || ours(&level)));
    race(items, slack, ours.into_iter().chain(peers).collect())
}

pub fn parry_mesh(triangles: &[Triangle]) -> TriMesh {
    let vertices =
        triangles.iter().flat_map(Triangle::corners).map(|corner| corner.to_array().into());
    let indices =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    TriMesh::new(vertices.collect(), indices.collect()).unwrap()
}
