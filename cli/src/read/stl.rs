//! STL, binary and text. Stored normals are ignored: the order of the corners tells the outside.

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

use crate::selection::{Matches, Selector};
use crate::text::{is_numeric, numbers, quoted, words};
use crate::{Model, Name};

pub(super) const HEADER: usize = 84;
const FACET: usize = 50;

fn claimed_triangles(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?).into())
}

fn length_for(triangles: u64) -> u64 {
    HEADER as u64 + FACET as u64 * triangles
}

/// The length is the only sure sign: many binary files start with "solid" too.
pub(super) fn is_whole_binary(bytes: &[u8]) -> bool {
    claimed_triangles(bytes).map(length_for) == Some(bytes.len() as u64)
}

/// Refuses a binary STL with too many triangles by its `start` and its `length` alone.
pub(super) fn check_size(start: &[u8], length: u64) -> Result<()> {
    let whole = claimed_triangles(start).filter(|&claimed| length_for(claimed) == length);
    Model::check_size(whole.unwrap_or(0), 0)
}

/// Whether bytes that are not text may be a binary STL of the wrong length.
pub(super) fn is_like_binary(bytes: &[u8]) -> bool {
    let plausible = |count: u64| count > 0 && length_for(count) < 2 * bytes.len() as u64;
    bytes.starts_with(b"solid") || claimed_triangles(bytes).is_some_and(plausible)
}

pub(super) fn read_binary(bytes: &[u8]) -> Result<Model> {
    let claimed =
        claimed_triangles(bytes).context("truncated inside the header of a binary STL")?;
    let (facets, _padding) = bytes[HEADER..].as_chunks::<FACET>();
    let held = facets.len() as u64;
    ensure!(
        held >= claimed,
        "truncated: the header claims {claimed} triangles, but the file holds {held}"
    );
    ensure!(
        held == claimed,
        "the header claims {claimed} triangles, but the file has bytes for {held}"
    );
    Model::check_size(claimed, 0)?;

    let mut model = Model::default();
    for (index, facet) in facets.iter().enumerate() {
        let floats = facet.as_chunks::<4>().0;
        let corner = |first: usize| [0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis]));
        push_facet(&mut model, [3, 6, 9].map(corner))
            .with_context(|| format!("triangle {index}"))?;
    }
    Ok(model)
}

fn push_facet(model: &mut Model, [a, b, c]: [[f32; 3]; 3]) -> Result<()> {
    Model::check_size(model.triangles.len() as u64 + 1, 0)?;
    let corners = [model.push_vertex(a)?, model.push_vertex(b)?, model.push_vertex(c)?];
    model.push_triangle(corners, None)
}

#[derive(Default)]
struct TextReader {
    model: Model,
    in_solid: bool,
    /// How the selection has matched the present solid.
    solid: Matches,
    facet: Option<Vec<[f32; 3]>>,
}

pub(super) fn read_text(text: &[u8], selector: &mut Selector) -> Result<Model> {
    let (mut reader, last) = (TextReader::default(), text.lines().count());
    for (statement, line) in text.lines().zip(1..) {
        reader.statement(statement, selector).with_context(|| {
            if line == last {
                format!("line {line}, which ends a truncated file")
            } else {
                format!("line {line}")
            }
        })?;
    }
    ensure!(!reader.in_solid, "line {last}: truncated: the file ends without \"endsolid\"");
    Ok(reader.model)
}

impl TextReader {
    /// Line ends mean nothing in STL, except that they end the name of a solid.
    fn statement(&mut self, statement: &[u8], selector: &mut Selector) -> Result<()> {
        let text = statement.to_str_lossy();
        let mut words = words(&text).peekable();
        while let Some(keyword) = words.next() {
            let mut lower = keyword.to_ascii_lowercase();
            if lower == "end" {
                // Some programs write "end solid" and "end facet".
                lower += &words.next().unwrap_or_default().to_ascii_lowercase();
            }
            match (lower.as_str(), &mut self.facet) {
                ("color" | "colour", _) => {
                    while words.next_if(|word| is_numeric(word)).is_some() {}
                }
                ("facet", None) => (self.in_solid, self.facet) = (true, Some(Vec::new())),
                ("normal", Some(_)) => drop(words.nth(2)),
                ("outer" | "loop" | "endloop", Some(_)) => {}
                ("vertex", Some(corners)) => corners.push(numbers(words.by_ref().take(3))?),
                ("endfacet", Some(corners)) => {
                    let &[a, b, c] = corners.as_slice() else {
                        bail!("a facet needs 3 vertices, found {}", corners.len());
                    };
                    if selector.keeps(self.solid) {
                        push_facet(&mut self.model, [a, b, c])?;
                    }
                    self.facet = None;
                }
                (word, None) if word.starts_with("solid") || word.starts_with("endsolid") => {
                    self.in_solid = word.starts_with("solid");
                    if self.in_solid {
                        let name = Name::after_keyword(statement);
                        self.solid = selector.meet(&name);
                        let object = self.model.parts.add_object(name);
                        self.model.enter_part(object, 0);
                    }
                    break;
                }
                _ => bail!("{} does not belong here in an STL file", quoted(keyword)),
            }
        }
        Ok(())
    }
}
