//! Wavefront OBJ. Only the names of materials matter, so no .mtl file is opened.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use super::polygon;
use crate::selection::{Matches, Selector};
use crate::text::{is_numeric, number, quoted, words};
use crate::{Model, Name};

/// The most corners of a face.
const MAX_CORNERS: usize = 1 << 20;

/// Statements that add no surface.
const IGNORED: &str = "vt vn vp vc vw s mg mtllib maplib usemap lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv \
    sp end con";

struct Face {
    line: usize,
    corners: Range<usize>,
    material: Option<usize>,
    owners: Owners,
}

/// The numbers that the model gave to an object and to a group, or zero for none.
#[derive(Clone, Copy, Default)]
struct Owners {
    object: usize,
    group: usize,
}

/// Faces wait for the end of the file, since they may name vertices that come later.
#[derive(Default)]
struct Reader {
    model: Model,
    faces: Vec<Face>,
    corners: Vec<usize>,
    names: Vec<Name>,
    material: Option<usize>,
    owners: Owners,
    /// A group may be left and taken up again.
    group_numbers: HashMap<Name, usize>,
    /// How the selection has matched the present object, and the present groups.
    object: Matches,
    groups: Matches,
    /// Whether the present groups have a face, line or point yet, and whether they were named around objects.
    groups_are_used: bool,
    groups_hold_objects: bool,
    has_left_out_faces: bool,
    /// For each vertex, whether it stands in a part that is selected.
    is_selected: Vec<bool>,
    /// The line and the number of corners of each face that has fewer than three.
    short_faces: Vec<(usize, usize)>,
    /// The line and keyword of each statement that was not understood.
    unknown: Vec<(usize, String)>,
}

pub(super) fn read(text: &[u8], selector: &mut Selector) -> Result<Model> {
    let mut reader = Reader::default();
    let mut lines = text.lines().zip(1..);
    let (mut statement, mut last_line) = (Vec::<u8>::new(), 0);
    while let Some((mut part, line)) = lines.next() {
        statement.clear();
        while let Some(head) =
            part.trim_ascii_end().strip_suffix(b"\\").filter(|head| !head.contains(&b'#'))
        {
            statement.extend(head.iter().chain(b" "));
            part = lines.next().map_or(&[], |(next, _)| next);
        }
        statement.extend(part);
        reader.statement(&statement, line, selector).with_context(|| format!("line {line}"))?;
        last_line = line;
    }
    if let Some(&(line, count)) = reader.short_faces.last() {
        let is_cut: bool = line == last_line && !text.ends_with(b"\n");
        ensure!(
            !is_cut,
            "line {line}: a face needs 3 corners, found {count}; is the file truncated?"
        );
    }
    reader.finish()
}

impl Reader {
    fn statement(&mut self, statement: &[u8], line: usize, selector: &mut Selector) -> Result<()> {
        let (text, is_selected) =
            (statement.to_str_lossy(), selector.keeps(self.object | self.groups));
        let mut words = words(&text);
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
                self.is_selected.push(is_selected);
            }
            "f" | "fo" => {
                self.groups_are_used = true;
                if is_selected {
                    self.face(words, line)?;
                } else {
                    self.has_left_out_faces = true;
                }
            }
            "l" | "p" => self.groups_are_used = true,
            "o" => {
                let name = Name::after_keyword(statement);
                self.object = selector.meet(&name);
                self.owners.object = self.model.parts.add_object(name);
                // A group that is named just before an object holds objects. Any other is part of one.
                self.groups_hold_objects |= !self.groups_are_used;
                if !self.groups_hold_objects {
                    self.groups = Matches::default();
                }
            }
            "g" => {
                // The format lists groups here, but some exporters write one name with spaces.
                let names = statement
                    .fields_with(char::is_whitespace)
                    .skip(1)
                    .map(Name::from)
                    .chain([Name::after_keyword(statement)]);
                self.groups =
                    names.fold(Matches::default(), |all, name| all | selector.meet(&name));
                (self.groups_are_used, self.groups_hold_objects) = (false, false);
                let number = self.group_numbers.entry(Name::after_keyword(statement));
                self.owners.group =
                    *number.or_insert_with_key(|name| self.model.parts.add_object(name.clone()));
            }
            "usemtl" => {
                let name = Name::after_keyword(statement);
                self.material =
                    (!matches!(name.as_bytes(), b"" | b"(null)")).then_some(self.names.len());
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
        ensure!(count <= MAX_CORNERS, "a face has more than {MAX_CORNERS} corners");
        if count < 3 {
            self.short_faces.push((line, count));
        } else {
            self.faces.push(Face { line, corners, material: self.material, owners: self.owners });
        }
        Ok(())
    }

    fn finish(self) -> Result<Model> {
        let (mut model, mut crossed) = (self.model, Vec::new());
        // Beside objects, a group is often only one material of an object.
        let is_by_group: bool = self.faces.iter().all(|face| face.owners.object == 0);
        for Face { line, corners, material, owners } in self.faces {
            model.enter_part(if is_by_group { owners.group } else { owners.object }, 0);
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
                model.push_triangle(triangle, material.map(|at| &self.names[at]))?;
            }
        }
        if let Some(line) = crossed.first() {
            let count = crossed.len();
            model.warn(&format!(
                "line {line}: a face crosses itself, and was cut as a fan ({count} in all)"
            ));
        }
        if let Some((line, corners)) = self.short_faces.first() {
            let count = self.short_faces.len();
            model.warn(&format!(
                "line {line}: a face needs 3 corners, so one with {corners} was skipped like a line ({count} in all)"
            ));
        }
        if let Some((line, keyword)) = self.unknown.first() {
            ensure!(!model.vertices.is_empty(), "line {line}: {keyword} is not an OBJ statement");
            let count = self.unknown.len();
            model.warn(&format!(
                "line {line}: skipped the unknown statement {keyword} ({count} in all)"
            ));
        }
        // A file without faces is a cloud of points, and it is they that are selected.
        if model.triangles.is_empty() {
            let mut is_selected = self.is_selected.into_iter();
            model.vertices.retain(|_| is_selected.next() == Some(true) && !self.has_left_out_faces);
        }
        Ok(model)
    }
}
