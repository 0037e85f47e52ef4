//! From a hierarchy of nodes to triangles in world space.

use anyhow::{Context, Result, bail, ensure};

use super::accessor::{Accessors, Elements};
use super::colliders;
use super::document::{Document, Mesh, Node, Primitive, Whole, item, name_of};
use super::primitive::Geometry;
use super::skin::Rig;
use super::transform::Transform;
use crate::selection::{Matches, Selector};
use crate::{Model, Name};

struct Flattener<'a> {
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    /// The world transform of every node. Joints need not be in the scene.
    worlds: Vec<Transform>,
    model: Model,
}

pub(super) fn flatten<'a>(
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    selector: &mut Selector,
) -> Result<Model> {
    let (roots, worlds) = hierarchy(&document.nodes)?;
    let mut flattener = Flattener { document, accessors, worlds, model: Model::default() };
    let nodes = flattener.nodes_with_meshes(roots, selector)?;
    flattener.check_size(&nodes)?;
    for (index, mesh) in nodes {
        flattener.place(index, mesh).with_context(|| format!("node {index}"))?;
    }
    Ok(flattener.model)
}

/// The nodes without a parent and each node's world transform, if all the nodes form trees.
fn hierarchy(nodes: &[Node]) -> Result<(Vec<Whole>, Vec<Transform>)> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        let had_parent = std::mem::replace(&mut has_parent[child.0], true);
        ensure!(!had_parent, "node {} has two parents, or is part of a cycle", child.0);
    }
    let roots: Vec<_> = (0..nodes.len()).filter(|&node| !has_parent[node]).map(Whole).collect();
    let mut waiting: Vec<_> = roots.iter().map(|&root| (root, Transform::IDENTITY)).collect();
    let mut worlds = vec![None; nodes.len()];
    while let Some((Whole(index), parent)) = waiting.pop() {
        let world = *worlds[index].insert(parent.after(&Transform::of(&nodes[index])));
        waiting.extend(nodes[index].children.iter().map(|&child| (child, world)));
    }
    match worlds.iter().position(Option::is_none) {
        Some(node) => bail!("the ancestors of node {node} form a cycle"),
        None => Ok((roots, worlds.into_iter().flatten().collect())),
    }
}

impl<'a> Flattener<'a> {
    /// Those of the default scene that are selected, depth first, in the order of the file.
    fn nodes_with_meshes(
        &mut self,
        roots: Vec<Whole>,
        selector: &mut Selector,
    ) -> Result<Vec<(usize, Whole)>> {
        let Document { scene, scenes, nodes, .. } = self.document;
        let scene = scene.unwrap_or_default();
        if scenes.len() > 1 {
            self.model.warn(&format!(
                "of {} scenes, only scene {} was read",
                scenes.len(),
                scene.0
            ));
        }
        let roots = if scenes.is_empty() { &roots } else { &item(scenes, scene, "scene")?.nodes };
        let mut waiting: Vec<_> =
            roots.iter().rev().map(|&root| (root, Matches::default())).collect();
        let (mut seen, mut found, mut unbaked) = (vec![false; nodes.len()], Vec::new(), Vec::new());
        while let Some((next @ Whole(index), inherited)) = waiting.pop() {
            let node = item(nodes, next, "node")?;
            ensure!(
                !std::mem::replace(&mut seen[index], true),
                "the scene holds node {index} twice"
            );
            let name: Name = name_of(node.name.as_ref(), "node", index);
            let matches: Matches = inherited | selector.meet(&name);
            if selector.keeps(matches) {
                found.extend(node.mesh.map(|mesh| (index, mesh)));
                unbaked.extend(colliders::has_unbaked(node, index).then_some(name));
            }
            waiting.extend(node.children.iter().rev().map(|&child| (child, matches)));
        }
        if !unbaked.is_empty() {
            self.model.warn(&colliders::warning(&unbaked));
        }
        Ok(found)
    }

    /// Nodes and instances multiply a mesh, so a small file can ask for far more than the limits.
    fn check_size(&self, nodes: &[(usize, Whole)]) -> Result<()> {
        let (mut sizes, mut total) = (vec![None; self.document.meshes.len()], [0_u64; 2]);
        for &(index, mesh) in nodes {
            let mut add = || {
                let whole = item(&self.document.meshes, mesh, "mesh")?;
                let size = match &mut sizes[mesh.0] {
                    Some(size) => *size,
                    unknown => *unknown
                        .insert(self.size(whole).with_context(|| format!("mesh {}", mesh.0))?),
                };
                let copies =
                    Instances::open(&self.document.nodes[index], self.accessors)?.len as u64;
                total = [0, 1].map(|at| total[at].saturating_add(size[at].saturating_mul(copies)));
                anyhow::Ok(())
            };
            add().with_context(|| format!("node {index}"))?;
        }
        Model::check_size(total[0], total[1])
    }

    fn size(&self, mesh: &Mesh) -> Result<[u64; 2]> {
        mesh.primitives.iter().try_fold([0; 2], |total, primitive| {
            let size = Geometry::open(primitive, self.accessors)?.map_or([0; 2], |it| it.size());
            Ok([0, 1].map(|at| total[at] + size[at] as u64))
        })
    }

    fn place(&mut self, index: usize, Whole(mesh_index): Whole) -> Result<()> {
        let (node, mesh) = (&self.document.nodes[index], &self.document.meshes[mesh_index]);
        if node.weights.as_ref().unwrap_or(&mesh.weights).iter().any(|&weight| weight != 0.0) {
            self.model.warn("morph targets were not applied");
        }
        // The format says that a skinned mesh ignores the transform of its node.
        let world = if node.skin.is_some() { Transform::IDENTITY } else { self.worlds[index] };
        let instances = Instances::open(node, self.accessors)?;
        let object = self.model.parts.add_object(name_of(node.name.as_ref(), "node", index));
        for primitive in &mesh.primitives {
            self.place_primitive(primitive, (object, node.skin), &world, &instances)
                .with_context(|| format!("mesh {mesh_index}"))?;
        }
        Ok(())
    }

    fn place_primitive(
        &mut self,
        primitive: &Primitive,
        (object, skin): (usize, Option<Whole>),
        world: &Transform,
        instances: &Instances,
    ) -> Result<()> {
        let Some(geometry) = Geometry::open(primitive, self.accessors)? else { return Ok(()) };
        let (part, material) = (geometry.read()?, self.material(primitive)?);
        let rig = skin.map(|skin| {
            let (skin, vertices) =
                (item(&self.document.skins, skin, "skin")?, geometry.positions.len());
            Rig::open(skin, &self.worlds, primitive, vertices, self.accessors)
        });
        // Each point, and whether its joints mirror it.
        let (rig, mut posed) = (rig.transpose()?, Vec::new());
        for &vertex in &part.vertices {
            let point = geometry.positions.get(vertex);
            let pose = rig.as_ref().map(|rig| rig.transform(vertex)).transpose()?;
            posed.push(pose.map_or((point, false), |pose| (pose.point(point), pose.mirrors())));
        }

        for instance in (0..instances.len).take_while(|_| !posed.is_empty()) {
            self.model.enter_part(object, instance);
            let world = world.after(&instances.get(instance));
            let (first, mirrored) = (self.model.vertices.len() as u32, world.mirrors());
            for &(point, _) in &posed {
                self.model.push_vertex(world.point(point).map(|value| value as f32))?;
            }
            for &[a, b, c] in &part.triangles {
                // A mirror would turn the mesh inside out.
                let corners = if mirrored != posed[a as usize].1 { [a, c, b] } else { [a, b, c] };
                self.model
                    .push_triangle(corners.map(|corner| first + corner), material.as_ref())?;
            }
        }
        Ok(())
    }

    fn material(&self, primitive: &Primitive) -> Result<Option<Name>> {
        let Some(index) = primitive.material else { return Ok(None) };
        let name = item(&self.document.materials, index, "material")?.name.as_ref();
        Ok(Some(name_of(name, "material", index.0)))
    }
}

/// The copies that `EXT_mesh_gpu_instancing` makes of a node's mesh; without it, the one.
struct Instances<'a> {
    len: usize,
    moves: Option<Elements<'a, 3>>,
    turns: Option<Elements<'a, 4>>,
    scales: Option<Elements<'a, 3>>,
}

impl<'a> Instances<'a> {
    fn open(node: &Node, accessors: &'a Accessors) -> Result<Self> {
        fn open<'a, const N: usize>(
            node: &Node,
            name: &str,
            accessors: &'a Accessors,
        ) -> Result<Option<Elements<'a, N>>> {
            let index =
                node.extensions.instancing.as_ref().and_then(|all| all.attributes.get(name));
            let elements = index.map(|&index| accessors.open(index)).transpose()?;
            Ok(elements.filter(|elements| elements.len() > 0))
        }
        let moves = open(node, "TRANSLATION", accessors)?;
        let (turns, scales) = (open(node, "ROTATION", accessors)?, open(node, "SCALE", accessors)?);
        let lens = [moves.map(Elements::len), turns.map(Elements::len), scales.map(Elements::len)];
        let len = lens.into_iter().flatten().max().unwrap_or(1);
        ensure!(
            lens.into_iter().flatten().all(|other| other == len),
            "its instance attributes differ in length"
        );
        Ok(Self { len, moves, turns, scales })
    }

    fn get(&self, at: usize) -> Transform {
        Transform::from_parts(
            self.moves.map(|moves| moves.get(at)),
            self.turns.map(|turns| turns.get(at)),
            self.scales.map(|scales| scales.get(at)),
        )
    }
}
