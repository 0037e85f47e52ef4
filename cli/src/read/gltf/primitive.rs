//! From a primitive's accessors to its points and triangles.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::accessor::{Accessors, Elements, to_index};
use super::document::Primitive;

/// A primitive whose size is known, and whose elements have not been read.
pub(super) struct Geometry<'a> {
    pub positions: Elements<'a, 3>,
    indices: Option<Elements<'a, 1>>,
    mode: Mode,
}

#[derive(Clone, Copy)]
enum Mode {
    PointsOrLines,
    Triangles,
    Strip,
    Fan,
}

/// The vertices that a primitive uses, and its triangles as positions among those.
pub(super) struct Part {
    pub vertices: Vec<usize>,
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Geometry<'a> {
    /// `None` if it has no positions.
    pub fn open(primitive: &Primitive, accessors: &'a Accessors) -> Result<Option<Self>> {
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let mode = match primitive.mode.map_or(4, |mode| mode.0) {
            0..=3 => Mode::PointsOrLines,
            4 => Mode::Triangles,
            5 => Mode::Strip,
            6 => Mode::Fan,
            mode => bail!("unknown primitive mode {mode}"),
        };
        let indices = primitive.indices.map(|indices| accessors.open(indices)).transpose()?;
        Ok(Some(Self { positions: accessors.open(positions)?, indices, mode }))
    }

    fn corner_count(&self) -> usize {
        self.indices.map_or(self.positions.len(), Elements::len)
    }

    /// The number of triangles, and a number that the vertices are sure to reach.
    pub fn size(&self) -> [usize; 2] {
        let triangles = match self.mode {
            Mode::PointsOrLines => 0,
            Mode::Triangles => self.corner_count() / 3,
            Mode::Strip | Mode::Fan => self.corner_count().saturating_sub(2),
        };
        let least = if self.indices.is_some() { 1 } else { usize::MAX };
        [triangles, self.corner_count().min(least)]
    }

    pub fn read(&self) -> Result<Part> {
        let Some(indices) = self.indices else {
            let corners: Vec<u32> = (0..self.positions.len() as u32).collect();
            let vertices = (0..self.positions.len()).collect();
            return Ok(Part { vertices, triangles: self.assemble(&corners)? });
        };
        // Primitives may share their positions, so each takes only those that it uses.
        let (mut vertices, mut corners, mut renumbered) = (Vec::new(), Vec::new(), HashMap::new());
        for [index] in (0..indices.len()).map(|at| indices.get(at)) {
            let index = to_index(index, self.positions.len())?;
            corners.push(*renumbered.entry(index).or_insert_with(|| {
                vertices.push(index);
                vertices.len() as u32 - 1
            }));
        }
        Ok(Part { vertices, triangles: self.assemble(&corners)? })
    }

    fn assemble(&self, corners: &[u32]) -> Result<Vec<[u32; 3]>> {
        let runs = corners.windows(3);
        Ok(match self.mode {
            Mode::PointsOrLines => Vec::new(),
            Mode::Triangles => {
                let (triangles, rest) = corners.as_chunks();
                ensure!(rest.is_empty(), "{} corners do not make whole triangles", corners.len());
                triangles.to_vec()
            }
            Mode::Strip => runs
                .enumerate()
                .map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]])
                .collect(),
            Mode::Fan => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
        })
    }
}
