//! Which object of a file each triangle belongs to.

use std::collections::BTreeMap;

use crate::Name;

/// An object's number, and which of its copies is meant.
type Key = (usize, usize);

pub struct Part {
    /// It is empty if the file gives none.
    pub name: Name,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Parts {
    names: Vec<Name>,
    /// The first triangle of each run that belongs to one part. Those before the first run belong to no object.
    runs: Vec<(usize, Key)>,
}

impl Parts {
    /// Gives the object's number, from 1.
    pub(crate) fn add_object(&mut self, name: Name) -> usize {
        self.names.push(name);
        self.names.len()
    }

    pub(crate) fn enter(&mut self, first_triangle: usize, key: Key) {
        if self.runs.last().is_none_or(|last| last.1 != key) {
            self.runs.push((first_triangle, key));
        }
    }

    pub(crate) fn split(&self, triangles: &[[u32; 3]]) -> Vec<Part> {
        let runs = [(0, (0, 0))].iter().chain(&self.runs);
        let ends = self.runs.iter().map(|run| run.0).chain([triangles.len()]);
        let mut parts: BTreeMap<Key, Vec<[u32; 3]>> = BTreeMap::new();
        for (&(first, key), end) in runs.zip(ends) {
            // A node that is hidden by a scale of zero has such triangles.
            for triangle in triangles[first..end].iter().filter(|[a, b, c]| a != b || b != c) {
                parts.entry(key).or_default().push(*triangle);
            }
        }
        let name = |object: usize| {
            object.checked_sub(1).map_or_else(Name::default, |at| self.names[at].clone())
        };
        parts
            .into_iter()
            .map(|((object, _), triangles)| Part { name: name(object), triangles })
            .collect()
    }
}
