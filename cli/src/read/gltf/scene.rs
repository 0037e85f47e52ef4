//! From a hierarchy of nodes to triangles in world space.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use widehit::BspBuilder;

use super::accessor::{Accessors, to_index};
use super::document::{Document, Node, Primitive, item};
use super::transform::Transform;
use crate::Model;

/// A primitive in its mesh's space.
#[derive(Default)]
struct Part {
    points: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    material: Option<String>,
}

struct Flattener<'a> {
    document: &'a Document,
    accessors: Accessors<'a>,
    model: Model,
}

/// Depth first, in the order of the file.
pub(super) fn flatten<'a>(document: &'a Document, accessors: Accessors<'a>) -> Result<Model> {
    let mut flattener = Flattener { document, accessors, model: Model::default() };
    let roots = flattener.roots()?;
    let mut waiting: Vec<_> =
        roots.into_iter().rev().map(|root| (root, Transform::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes.len()];
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&document.nodes, index, "node")?;
        ensure!(!std::mem::replace(&mut seen[index], true), "the scene holds node {index} twice");
        let world = parent.after(&Transform::of(node));
        flattener.node(node, world).with_context(|| format!("node {index}"))?;
        waiting.extend(node.children.iter().rev().map(|&child| (child, world)));
    }
    Ok(flattener.model)
}

/// The nodes without a parent, once it is certain that all the nodes form trees.
fn tree_roots(nodes: &[Node]) -> Result<Vec<usize>> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        let had_parent = std::mem::replace(&mut has_parent[child], true);
        ensure!(!had_parent, "node {child} has two parents, or is part of a cycle");
    }
    let roots: Vec<_> = (0..nodes.len()).filter(|&node| !has_parent[node]).collect();
    let (mut waiting, mut reached) = (roots.clone(), vec![false; nodes.len()]);
    while let Some(node) = waiting.pop() {
        reached[node] = true;
        waiting.extend(&nodes[node].children);
    }
    match reached.iter().position(|reached| !reached) {
        Some(node) => bail!("the ancestors of node {node} form a cycle"),
        None => Ok(roots),
    }
}

impl Flattener<'_> {
    fn roots(&mut self) -> Result<Vec<usize>> {
        let Document { scene, scenes, nodes, .. } = self.document;
        let (all, scene) = (tree_roots(nodes)?, scene.unwrap_or(0));
        if scenes.len() > 1 {
            self.model.warn(&format!("of {} scenes, only scene {scene} was read", scenes.len()));
        }
        Ok(if scenes.is_empty() { all } else { item(scenes, scene, "scene")?.nodes.clone() })
    }

    fn node(&mut self, node: &Node, mut world: Transform) -> Result<()> {
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = item(&self.document.meshes, index, "mesh")?;
        if node.skin.is_some() {
            // The format says that a skinned mesh ignores the transform of its node.
            world = Transform::IDENTITY;
            self.model.warn("skinned meshes were read in their bind pose");
        }
        if node.weights.as_ref().unwrap_or(&mesh.weights).iter().any(|&weight| weight != 0.0) {
            self.model.warn("morph targets were not applied");
        }
        let instances = self.instances(node)?;
        for primitive in &mesh.primitives {
            let part = self.part(primitive).with_context(|| format!("mesh {index}"))?;
            let limit = BspBuilder::MAX_TRIANGLES;
            let added = part.triangles.len().saturating_mul(instances.len());
            ensure!(added <= limit, "its instances make more than {limit} triangles");
            for instance in &instances {
                self.place(&part, &world.after(instance))?;
            }
        }
        Ok(())
    }

    fn instances(&mut self, node: &Node) -> Result<Vec<Transform>> {
        let Some(instancing) = &node.extensions.instancing else {
            return Ok(vec![Transform::IDENTITY]);
        };
        let accessor = |name: &str| instancing.attributes.get(name).copied();
        let moves = accessor("TRANSLATION").map_or(Ok(Vec::new()), |at| self.accessors.read(at))?;
        let turns = accessor("ROTATION").map_or(Ok(Vec::new()), |at| self.accessors.read(at))?;
        let scales = accessor("SCALE").map_or(Ok(Vec::new()), |at| self.accessors.read(at))?;
        let counts = [moves.len(), turns.len(), scales.len()];
        let count = counts.into_iter().fold(1, usize::max);
        ensure!(
            counts.iter().all(|&len| len == 0 || len == count),
            "its instance attributes differ in length"
        );
        let instance = |at: usize| {
            Transform::from_parts(
                moves.get(at).copied(),
                turns.get(at).copied(),
                scales.get(at).copied(),
            )
        };
        Ok((0..count).map(instance).collect())
    }

    fn part(&mut self, primitive: &Primitive) -> Result<Part> {
        let mut part = Part::default();
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(part) };
        let positions = self.accessors.read::<3>(positions)?;
        let corners: Vec<u32> = match primitive.indices {
            // Primitives may share their positions, so each takes only those that it uses.
            Some(indices) => {
                let (mut corners, mut renumbered) = (Vec::new(), HashMap::new());
                for [index] in self.accessors.read(indices)? {
                    let index = to_index(index, positions.len())?;
                    corners.push(*renumbered.entry(index).or_insert_with(|| {
                        part.points.push(positions[index]);
                        part.points.len() as u32 - 1
                    }));
                }
                corners
            }
            None => {
                part.points = positions;
                (0..part.points.len() as u32).collect()
            }
        };
        part.triangles = assemble(primitive.mode.unwrap_or(4), &corners)?;
        if let Some(index) = primitive.material {
            let name = item(&self.document.materials, index, "material")?.name.clone();
            let name = name.filter(|name| !name.is_empty());
            part.material = Some(name.unwrap_or_else(|| format!("material{index}")));
        }
        Ok(part)
    }

    fn place(&mut self, part: &Part, world: &Transform) -> Result<()> {
        let (first, mirrored) = (self.model.vertices.len() as u32, world.mirrors());
        for &point in &part.points {
            self.model.push_vertex(world.point(point).map(|value| value as f32))?;
        }
        for &[a, b, c] in &part.triangles {
            // A mirror would turn the mesh inside out.
            let corners = if mirrored { [a, c, b] } else { [a, b, c] };
            self.model
                .push_triangle(corners.map(|corner| first + corner), part.material.as_deref())?;
        }
        Ok(())
    }
}

fn assemble(mode: u32, corners: &[u32]) -> Result<Vec<[u32; 3]>> {
    let runs = corners.windows(3);
    Ok(match mode {
        // Points and lines.
        0..=3 => Vec::new(),
        4 => {
            let (triangles, rest) = corners.as_chunks();
            ensure!(rest.is_empty(), "{} corners do not make whole triangles", corners.len());
            triangles.to_vec()
        }
        5 => runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect(),
        6 => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
        _ => bail!("unknown primitive mode {mode}"),
    })
}
