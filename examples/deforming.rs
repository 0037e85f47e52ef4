//! Lowers a rippling sheet onto a slope, and finds the triangles that touch in each frame.

use widehit::{DopTree, Error, Mesh, Separation};

const SIDE: u32 = 64;

fn sheet(height: impl Fn(f32, f32) -> f32) -> Vec<[f32; 3]> {
    let at = |index: u32| -> (f32, f32) { ((index % SIDE) as f32, (index / SIDE) as f32) };
    (0..SIDE * SIDE).map(at).map(|(x, z)| [x, height(x, z), z]).collect()
}

fn main() -> Result<(), Error> {
    let quads = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE != SIDE - 1);
    let triangles: Vec<[u32; 3]> = quads
        .flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]])
        .collect();

    let ground: Vec<[f32; 3]> = sheet(|x, _| x);
    let ground: Mesh = Mesh::new(&ground, &triangles)?;
    let mut slope = DopTree::<18, _>::new_in(Vec::new());
    slope.rebuild(&ground)?;

    // The same triangles, so the slope's tree is a good start for the sheet's.
    let mut cloth = slope.clone();
    for frame in 0..8_u8 {
        let time = f32::from(frame);
        let vertices: Vec<[f32; 3]> = sheet(|x, z| x + 3.0 - 0.4 * time + (0.3 * z + time).sin());
        let mesh: Mesh = Mesh::new(&vertices, &triangles)?;
        cloth.refit(&mesh)?;
        // The trees only tell which triangles may touch.
        let (mut candidates, mut contacts) = (0_usize, Vec::<Separation>::new());
        cloth.pairs_with(&slope).for_each(|ours, theirs| {
            let touching = mesh.get(ours).zip(ground.get(theirs)).filter(|(a, b)| a.intersects(b));
            contacts.extend(touching.and_then(|(a, b)| a.separation(&b)));
            candidates += 1;
        });
        let depth: f32 = contacts.iter().fold(0.0, |depth, it| depth.max(-it.distance));
        println!(
            "frame {frame}: {} of {candidates} candidate pairs touch, {depth:.2} deep at most",
            contacts.len()
        );
    }
    Ok(())
}
