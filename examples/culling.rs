//! Culls a field of boxes against a camera: by scanning, exactly, and through a tree.

use widehit::{Aabb, DepthRange, Error, Frustum, Hits, VecBatch, VecTree};

fn main() -> Result<(), Error> {
    let cell = |index: u32| -> [f32; 3] {
        [(index % 316) as f32 * 3.0 - 474.0, 0.0, (index / 316) as f32 * -3.0]
    };
    let boxes: VecBatch<Aabb> =
        (0..100_000).map(|index| Aabb::from_center_size(cell(index), [2.0; 3])).collect();

    // At the origin, looking down -z, with reversed and infinite depth.
    let view_projection: [[f32; 4]; 4] =
        [[2.0, 0.0, 0.0, 0.0], [0.0, 3.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.1], [0.0, 0.0, -1.0, 0.0]];
    let frustum = Frustum::from_row_major(view_projection, DepthRange::ZeroToOne);

    let mut words: Vec<u64> = vec![0; Hits::words_for(boxes.len())];
    println!("kept by culling: {}", boxes.cull(&frustum, &mut words)?.count());
    println!("touching the frustum: {}", boxes.count(&frustum));

    let mut tree = VecTree::new();
    tree.rebuild(&boxes)?;
    println!("kept by the tree: {}", tree.cull(&frustum).count());
    Ok(())
}
