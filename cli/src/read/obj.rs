//! Wavefront OBJ. Only the names of materials matter, so no .mtl file is opened.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::polygon;
use crate::Model;
use crate::text::{is_numeric, number, quoted, words};

/// The most corners of a face.
const MAX_CORNERS: usize = 1 << 20;

/// Statements that add no surface.
const IGNORED: &str = "vt vn vp vc vw g o s l p mg mtllib maplib usemap lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv \
    sp end con";

struct Face {
    line: usize,
    corners: Range<usize>,
    material: Option<usize>,
}

/// Faces wait for the end of the file, since they may name vertices that come later.
#[derive(Default)]
struct Reader {
    model: Model,
    faces: Vec<Face>,
    corners: Vec<usize>,
    names: Vec<String>,
    material: Option<usize>,
    /// The line and keyword of each statement that was not understood.
    unknown: Vec<(usize, String)>,
}

pub(super) fn read(text: &str) -> Result<Model> {
    let mut reader = Reader::default();
    let mut lines = text.lines().zip(1..);
    let mut statement = String::new();
    while let Some((mut part, line)) = lines.next() {
        statement.clear();
        while let Some(head) = part.trim_end().strip_suffix('\\').filter(|head| !head.contains('#'))
        {
            statement.extend([head, " "]);
            part = lines.next().map_or("", |(next, _)| next);
        }
        statement += part;
        reader.statement(&statement, line).with_context(|| format!("line {line}"))?;
    }
    reader.finish()
}

impl Reader {
    fn statement(&mut self, statement: &str, line: usize) -> Result<()> {
        let mut words = words(statement);
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword.to_ascii_lowercase().as_str() {
            "v" => {
                let values = words.by_ref().take(3).map(number).collect::<Result<Vec<_>>>()?;
                let Some(&vertex) = values.first_chunk() else {
                    bail!(
                        "a vertex needs 3 coordinates, found {}; is the file truncated?",
                        values.len()
                    );
                };
                // A weight or a colour may follow, and need not be finite.
                words.find(|word| !is_numeric(word)).map(number).transpose()?;
                self.model.push_vertex(vertex)?;
            }
            "f" | "fo" => self.face(words, line)?,
            "usemtl" => {
                // Names such as "Material #25" are common, so this line has no comment.
                let name = statement.split_whitespace().skip(1).collect::<Vec<_>>().join(" ");
                self.material = (!matches!(&*name, "" | "(null)")).then_some(self.names.len());
                self.names.push(name);
            }
            "surf" => bail!("free-form surfaces are not supported; export them as polygons"),
            other if IGNORED.split(' ').any(|known| known == other) => {}
            other if other.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') => {
                self.unknown.push((line, quoted(keyword)));
            }
            // It may be a damaged vertex, and skipping that would shift every later index.
            _ => bail!("{} is not an OBJ statement", quoted(keyword)),
        }
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<()> {
        let (start, known) = (self.corners.len(), self.model.vertices.len());
        for word in words {
            let index = word.split_once('/').map_or(word, |(vertex, _)| vertex).parse::<isize>();
            let index =
                index.ok().with_context(|| format!("{} is not a vertex index", quoted(word)))?;
            self.corners.push(match index {
                0 => bail!("vertex index 0: OBJ counts from 1"),
                1.. => index as usize - 1,
                _ => known.checked_add_signed(index).with_context(|| {
                    format!("vertex index {index}, but only {known} vertices come before it")
                })?,
            });
        }
        let corners = start..self.corners.len();
        let count = corners.len();
        ensure!(count >= 3, "a face needs 3 corners, found {count}; is the file truncated?");
        ensure!(count <= MAX_CORNERS, "a face has more than {MAX_CORNERS} corners");
        self.faces.push(Face { line, corners, material: self.material });
        Ok(())
    }

    fn finish(self) -> Result<Model> {
        let (mut model, mut crossed) = (self.model, Vec::new());
        for Face { line, corners, material } in self.faces {
            let (corners, known) = (&self.corners[corners], model.vertices.len());
            if let Some(missing) = corners.iter().find(|&&corner| corner >= known) {
                bail!(
                    "line {line}: vertex index {}, but the file has {known} vertices",
                    missing + 1
                );
            }
            let triangles = if corners.len() == 3 {
                polygon::fan(3)
            } else {
                let points: Vec<_> = corners.iter().map(|&corner| model.vertices[corner]).collect();
                polygon::triangulate(&points).unwrap_or_else(|| {
                    crossed.push(line);
                    polygon::fan(corners.len())
                })
            };
            for triangle in triangles {
                let triangle = triangle.map(|at| corners[at as usize] as u32);
                model.push_triangle(triangle, material.map(|at| self.names[at].as_str()))?;
            }
        }
        if let Some(line) = crossed.first() {
            let count = crossed.len();
            model.warn(&format!(
                "line {line}: a face crosses itself, and was cut as a fan ({count} in all)"
            ));
        }
        if let Some((line, keyword)) = self.unknown.first() {
            ensure!(!model.vertices.is_empty(), "line {line}: {keyword} is not an OBJ statement");
            let count = self.unknown.len();
            model.warn(&format!(
                "line {line}: skipped the unknown statement {keyword} ({count} in all)"
            ));
        }
        Ok(model)
    }
}
