//! Bakes a level from an OBJ file.

use std::error::Error;
use std::io::BufRead;

use widehit::{Baked, BspBuilder, Mesh, Triangle};

pub fn bake(mut obj: impl BufRead) -> Result<Baked, Box<dyn Error>> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) = tobj::load_obj_buf(&mut obj, &options, |_| Ok(Default::default()))?;
    let mut triangles: Vec<Triangle> = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        triangles.extend(
            Mesh::new::<[f32; 3]>(mesh.positions.as_chunks().0, mesh.indices.as_chunks().0)?.iter(),
        );
    }
    Ok(BspBuilder::new(Mesh::from_triangles(&triangles)).build()?)
}
