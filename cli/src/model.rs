//! What every reader makes.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use widehit::BspBuilder;

use crate::Name;
use crate::parts::{Part, Parts};

const MAX_TRIANGLES: usize = BspBuilder::MAX_TRIANGLES;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// The geometry of a mesh file, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// All finite. Some may belong to no triangle.
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, a position in `materials`.
    pub triangle_materials: Vec<Option<u32>>,
    /// The names that triangles use, in order of first use.
    pub materials: Vec<Name>,
    /// What the file holds and the model does not.
    pub warnings: Vec<String>,
    /// The other files that hold part of it.
    pub companions: Vec<PathBuf>,
    pub(crate) parts: Parts,
    material_positions: HashMap<Name, u32>,
}

impl Model {
    /// Lets a reader that knows its counts refuse them before it does any work.
    pub(crate) fn check_size(triangles: u64, vertices: u64) -> Result<()> {
        let limits =
            [(triangles, MAX_TRIANGLES, "triangles"), (vertices, MAX_VERTICES, "vertices")];
        for (count, limit, what) in limits {
            ensure!(count <= limit as u64, "{count} {what} exceed the limit of {limit}");
        }
        Ok(())
    }

    pub(crate) fn push_vertex(&mut self, vertex: [f32; 3]) -> Result<u32> {
        ensure!(vertex.iter().all(|x| x.is_finite()), "the vertex {vertex:?} is not finite");
        ensure!(self.vertices.len() < MAX_VERTICES, "more than {MAX_VERTICES} vertices");
        self.vertices.push(vertex);
        Ok(self.vertices.len() as u32 - 1)
    }

    pub(crate) fn push_triangle(
        &mut self,
        corners: [u32; 3],
        material: Option<&Name>,
    ) -> Result<()> {
        ensure!(self.triangles.len() < MAX_TRIANGLES, "more than {MAX_TRIANGLES} triangles");
        let material = material.map(|name| self.material_position(name));
        self.triangles.push(corners);
        self.triangle_materials.push(material);
        Ok(())
    }

    /// The triangles that follow belong to this `copy` of the object that [`Parts::add_object`] has numbered.
    pub(crate) fn enter_part(&mut self, object: usize, copy: usize) {
        self.parts.enter(self.triangles.len(), (object, copy));
    }

    /// The objects, solids or nodes that have triangles, in the order of the file.
    pub fn parts(&self) -> Vec<Part> {
        self.parts.split(&self.triangles)
    }

    fn material_position(&mut self, name: &Name) -> u32 {
        if let Some(&position) = self.material_positions.get(name) {
            return position;
        }
        let position = self.materials.len() as u32;
        self.materials.push(name.clone());
        self.material_positions.insert(name.clone(), position);
        position
    }

    /// Warns once, however often the cause recurs.
    pub(crate) fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Exporters hide a part by scaling it to a point. Its triangles must keep their indices, but not
    /// widen any bounds, so they move to a corner of one that shows.
    pub(crate) fn gather_collapsed(&mut self) {
        let is_point = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.vertices[corner as usize]);
            a == b && b == c
        };
        if let Some(&[shown, ..]) = self.triangles.iter().find(|corners| !is_point(corners)) {
            self.triangles.iter_mut().filter(|it| is_point(it)).for_each(|it| *it = [shown; 3]);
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
