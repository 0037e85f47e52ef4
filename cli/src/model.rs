//! What every reader makes.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use widehit::BspBuilder;

const MAX_VERTICES: usize = 3 * BspBuilder::MAX_TRIANGLES;

/// The geometry of a mesh file, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// All finite. Some may belong to no triangle.
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, a position in `materials`.
    pub triangle_materials: Vec<Option<u32>>,
    /// The names that triangles use, in order of first use.
    pub materials: Vec<String>,
    /// What the file holds and the model does not.
    pub warnings: Vec<String>,
    material_positions: HashMap<String, u32>,
}

impl Model {
    pub(crate) fn push_vertex(&mut self, vertex: [f32; 3]) -> Result<u32> {
        ensure!(vertex.iter().all(|x| x.is_finite()), "the vertex {vertex:?} is not finite");
        ensure!(self.vertices.len() < MAX_VERTICES, "more than {MAX_VERTICES} vertices");
        self.vertices.push(vertex);
        Ok(self.vertices.len() as u32 - 1)
    }

    pub(crate) fn push_triangle(
        &mut self,
        corners: [u32; 3],
        material: Option<&str>,
    ) -> Result<()> {
        let limit = BspBuilder::MAX_TRIANGLES;
        ensure!(self.triangles.len() < limit, "more than {limit} triangles");
        let material = material.map(|name| self.material_position(name));
        self.triangles.push(corners);
        self.triangle_materials.push(material);
        Ok(())
    }

    fn material_position(&mut self, name: &str) -> u32 {
        if let Some(&position) = self.material_positions.get(name) {
            return position;
        }
        let position = self.materials.len() as u32;
        self.materials.push(name.to_owned());
        self.material_positions.insert(name.to_owned(), position);
        position
    }

    /// Warns once, however often the cause recurs.
    pub(crate) fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Joins vertices at the same position, and drops those of no triangle.
    pub fn weld(&mut self) {
        let (mut welded, mut positions) = (Vec::new(), HashMap::new());
        for corner in self.triangles.as_flattened_mut() {
            // Adding zero turns -0 into 0.
            let vertex = self.vertices[*corner as usize].map(|x| x + 0.0);
            *corner = *positions.entry(vertex.map(f32::to_bits)).or_insert_with(|| {
                welded.push(vertex);
                welded.len() as u32 - 1
            });
        }
        self.vertices = welded;
    }
}
