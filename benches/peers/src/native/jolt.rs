//! Jolt's four-wide tests of one shape against many AABBs. They read the same columns as ours.

use widehit::{Aabb, Sphere, VecBatch};

use crate::race::{Entry, entry};

type Hits<Q> = unsafe extern "C" fn(*const Q, *const *const f32, usize) -> usize;

unsafe extern "C" {
    fn jolt_sphere_hits(query: *const [f32; 4], columns: *const *const f32, len: usize) -> usize;
    fn jolt_box_hits(query: *const [f32; 6], columns: *const *const f32, len: usize) -> usize;
}

pub fn spheres(queries: &[Sphere], boxes: &[Aabb]) -> Entry<'static> {
    scans(jolt_sphere_hits, bytemuck::cast_slice(queries).to_vec(), boxes)
}

pub fn aabbs(queries: &[Aabb], boxes: &[Aabb]) -> Entry<'static> {
    scans(jolt_box_hits, bytemuck::cast_slice(queries).to_vec(), boxes)
}

fn scans<Q: 'static>(hits: Hits<Q>, queries: Vec<Q>, boxes: &[Aabb]) -> Entry<'static> {
    assert!(boxes.len().is_multiple_of(4));
    let batch = VecBatch::from(boxes);
    entry("Jolt", move || {
        let columns: [*const f32; 6] = std::array::from_fn(|at| batch.column(at).unwrap().as_ptr());
        // SAFETY: each of the six columns has `len` values, which make whole groups of four.
        queries.iter().map(|query| unsafe { hits(query, columns.as_ptr(), batch.len()) }).sum()
    })
}
