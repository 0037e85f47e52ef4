//! Jolt's four-wide tests of shapes against many AABBs. They read the same columns as ours.

use widehit::traits::Shape;
use widehit::{Aabb, Sphere, VecBatch};

use crate::race::{Entry, entry};

/// The boxes that fit in the first-level cache.
const TILE: usize = 1024;

#[derive(Clone, Copy, Debug)]
#[repr(u32)]
enum Route {
    Count,
    Branch,
    Sort,
}

#[repr(C)]
pub struct Job {
    columns: *const *const f32,
    len: usize,
    tile: usize,
    route: Route,
    query_indices: *mut u32,
    box_indices: *mut u32,
}

unsafe extern "C" {
    fn jolt_spheres(queries: *const f32, count: usize, job: *const Job) -> usize;
    fn jolt_boxes(queries: *const f32, count: usize, job: *const Job) -> usize;
}

/// A shape that Jolt tests against four boxes at once.
pub trait Query: Shape {
    const RUN: unsafe extern "C" fn(*const f32, usize, *const Job) -> usize;
}

impl Query for Sphere {
    const RUN: unsafe extern "C" fn(*const f32, usize, *const Job) -> usize = jolt_spheres;
}

impl Query for Aabb {
    const RUN: unsafe extern "C" fn(*const f32, usize, *const Job) -> usize = jolt_boxes;
}

/// Counts the hits of one query after another.
pub fn scans<Q: Query>(queries: &[Q], boxes: &[Aabb]) -> Entry<'static> {
    search("Jolt", vec![queries.to_vec()], boxes, boxes.len(), Route::Count)
}

/// Counts the pairs of each set of queries, a tile of boxes at a time.
pub fn count<Q: Query>(sets: &[Vec<Q>], boxes: &[Aabb]) -> Vec<Entry<'static>> {
    vec![search("Jolt", sets.to_vec(), boxes, TILE, Route::Count)]
}

/// Writes those pairs out, in a way that suits few of them and in one that suits many.
pub fn list<Q: Query>(sets: &[Vec<Q>], boxes: &[Aabb]) -> Vec<Entry<'static>> {
    [("Jolt branching", Route::Branch), ("Jolt sorting", Route::Sort)]
        .map(|(name, route)| search(name, sets.to_vec(), boxes, TILE, route))
        .into()
}

fn search<Q: Query>(
    name: &str,
    sets: Vec<Vec<Q>>,
    boxes: &[Aabb],
    tile: usize,
    route: Route,
) -> Entry<'static> {
    assert!(boxes.len().is_multiple_of(4) && tile.is_multiple_of(4));
    let batch = VecBatch::from(boxes);
    let run = move |queries: &[Q],
                    route: Route,
                    [query_indices, box_indices]: &mut [Vec<u32>; 2]| {
        let columns: [*const f32; 6] = std::array::from_fn(|at| batch.column(at).unwrap().as_ptr());
        let job = Job {
            columns: columns.as_ptr(),
            len: batch.len(),
            tile,
            route,
            query_indices: query_indices.as_mut_ptr(),
            box_indices: box_indices.as_mut_ptr(),
        };
        // SAFETY: each of the six columns has `len` values, which make whole groups of four. A count writes nothing,
        // and the other routes get room for four more pairs than it found.
        unsafe { Q::RUN(queries.as_ptr().cast(), queries.len(), &job) }
    };
    let counts = sets.iter().map(|queries| run(queries, Route::Count, &mut Default::default()));
    let room: usize = counts.max().unwrap_or(0) + 4;
    let mut pairs: [Vec<u32>; 2] = [vec![0; room], vec![0; room]];
    entry(name, move || sets.iter().map(|queries| run(queries, route, &mut pairs)).sum())
}
