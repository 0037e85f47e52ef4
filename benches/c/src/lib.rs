//! The workloads of `main.c`, as a Rust program would write them, over the same data. Each returns what it has found.

use std::hint::black_box;

use widehit::{Aabb, Batch, Bsp, Chunk, Ray, Shapes, Sphere, Tree, VecTree};

const BULK: usize = 4096;
const BOXES: usize = 10_000;
/// Columns are this far apart, so that they do not evict each other from the cache.
const STRIDE: usize = BOXES + 72;
const RAYS: usize = 100_000;
const QUERIES: usize = 256;
const MOST_PAIRS: usize = 100_000;

/// Its twin is in `main.c`.
#[repr(C)]
struct Scene {
    boxes: [[f32; STRIDE]; 6],
    balls: [[f32; STRIDE]; 4],
    queries: [Sphere; QUERIES],
    level_rays: [Ray; RAYS],
    tree_rays: [Ray; RAYS],
}

struct State {
    scene: &'static Scene,
    level: Bsp<'static>,
    boxes: Batch<'static, Aabb>,
    balls: Batch<'static, Sphere>,
    box_tree: VecTree,
    ball_tree: VecTree,
    pairs: Vec<[u32; 2]>,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn rust_new(scene: &'static Scene, level: *const u8, bytes: usize) -> Box<State> {
    // SAFETY: `main.c` passes a constant array and its length.
    let level: Bsp = Bsp::from_bytes(unsafe { std::slice::from_raw_parts(level, bytes) }).unwrap();
    let mut state = State {
        scene,
        level: level.unpack(vec![Chunk::ZERO; level.unpacked_chunks()].leak()).unwrap(),
        boxes: Batch::from_columns(scene.boxes.each_ref().map(|it| &it[..BOXES])).unwrap(),
        balls: Batch::from_columns(scene.balls.each_ref().map(|it| &it[..BOXES])).unwrap(),
        box_tree: Tree::default(),
        ball_tree: Tree::default(),
        pairs: vec![[0; 2]; MOST_PAIRS],
    };
    state.box_tree.rebuild(&state.boxes).unwrap();
    Box::new(state)
}

#[unsafe(no_mangle)]
extern "C" fn rust_bulk(state: &mut State) -> usize {
    let (boxes, mut words) = (state.boxes.slice(..BULK).unwrap(), [0_u64; BULK / 64]);
    let first_word = |query: &Sphere| -> usize {
        boxes.overlaps(query, &mut words).unwrap();
        black_box(&words)[0] as usize
    };
    state.scene.queries.iter().map(first_word).fold(0, usize::wrapping_add)
}

#[unsafe(no_mangle)]
extern "C" fn rust_level_ray(state: &mut State) -> usize {
    let hits = state.scene.level_rays.iter().filter_map(|ray| black_box(state.level.cast(ray)));
    hits.map(|(face, _)| face.index).sum()
}

#[unsafe(no_mangle)]
extern "C" fn rust_tree_ray(state: &mut State) -> usize {
    let shapes = Shapes::from(&state.boxes);
    let cast = |ray: &Ray| black_box(state.box_tree.query(ray).cast(&shapes).unwrap());
    state.scene.tree_rays.iter().filter_map(cast).map(|(index, _)| index).sum()
}

#[unsafe(no_mangle)]
extern "C" fn rust_box_pairs(state: &mut State) -> usize {
    state.box_tree.rebuild(&state.boxes).unwrap();
    state.box_tree.pairs().fill(&mut state.pairs).unwrap().len()
}

#[unsafe(no_mangle)]
extern "C" fn rust_ball_pairs(state: &mut State) -> usize {
    state.ball_tree.rebuild(&state.balls).unwrap();
    let shapes = Shapes::from(&state.balls);
    state.ball_tree.pairs().touching(&shapes).unwrap().fill(&mut state.pairs).unwrap().len()
}
