//! Lays a finished tree out as words.

use alloc::vec::Vec;

use crate::bsp::format::{self, Node, header};
use crate::math::Vec3;
use crate::shape::{Aabb, Mesh, Plane};

#[derive(Default)]
pub(super) struct Parts {
    pub nodes: Vec<Node>,
    pub planes: Vec<Plane>,
    pub references: Vec<u32>,
}

fn bits(vector: Vec3) -> [u32; 3] {
    // Adding zero turns -0.0 into 0.0.
    (vector + Vec3::ZERO).to_array().map(f32::to_bits)
}

/// The distinct positions in order of first use, and each corner's index among them.
fn weld(mesh: &Mesh) -> (Vec<[u32; 3]>, Vec<u32>) {
    let mut order: Vec<([u32; 3], usize)> = mesh.vertices().map(bits).zip(0..).collect();
    order.sort_unstable();
    let mut twin = alloc::vec![0; order.len()];
    for equal in order.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|vertex| twin[vertex.1] = equal[0].1);
    }
    let (mut vertices, mut renamed) = (Vec::new(), alloc::vec![None; order.len()]);
    let rename = |corner: usize| {
        *renamed[twin[corner]].get_or_insert_with(|| {
            vertices.extend(mesh.vertex(corner).map(bits));
            vertices.len() as u32 - 1
        })
    };
    let corners =
        (0..mesh.len()).filter_map(|index| mesh.corners(index)).flatten().map(rename).collect();
    (vertices, corners)
}

fn push_indices(words: &mut Vec<u32>, indices: &[u32], items: usize) {
    if format::is_wide(items as u64) {
        words.extend(indices);
    } else {
        words.extend(
            indices.chunks(2).map(|pair| pair[0] | pair.get(1).map_or(0, |high| high << 16)),
        );
    }
}

/// Lays out a whole stored level, with its header and checksum. The words are little-endian in memory.
pub(super) fn write(
    mesh: &Mesh,
    tags: &[u32],
    solid_outside: bool,
    bounds: &Aabb,
    parts: &Parts,
) -> Vec<u32> {
    let (vertices, corners) = weld(mesh);
    let tagged = tags.iter().any(|&tag| tag != 0);
    let mut words = alloc::vec![0; header::BOUNDS];
    words[header::MAGIC] = format::MAGIC;
    words[header::VERSION] = format::VERSION;
    words[header::FLAGS] =
        (u32::from(tagged) * format::TAGGED) | (u32::from(solid_outside) * format::SOLID_OUTSIDE);
    words[header::VERTICES] = vertices.len() as u32;
    words[header::TRIANGLES] = mesh.len() as u32;
    words[header::PLANES] = parts.planes.len() as u32;
    words[header::NODES] = parts.nodes.len() as u32;
    words[header::REFERENCES] = parts.references.len() as u32;
    words.extend([bounds.min, bounds.max].into_iter().flat_map(bits));

    words.extend(parts.nodes.iter().flat_map(|node| node.encode()));
    words.extend(bytemuck::must_cast_slice::<Plane, u32>(&parts.planes));
    words.extend(vertices.as_flattened());
    words.extend(if tagged { tags } else { &[] });
    push_indices(&mut words, &corners, vertices.len());
    push_indices(&mut words, &parts.references, mesh.len());

    words.iter_mut().for_each(|word| *word = word.to_le());
    words[header::CHECKSUM] = format::checksum(&words[header::FLAGS..]).to_le();
    words
}
