//! Skinned meshes, in the pose that the file gives their joints.

use anyhow::{Result, ensure};

use super::accessor::{Accessors, Elements, to_index};
use super::document::{Primitive, Skin, item};
use super::transform::Transform;

/// What moves the vertices of one primitive.
pub(super) struct Rig<'a> {
    skin: &'a Skin,
    /// The world transform of every node.
    worlds: &'a [Transform],
    inverse_binds: Option<Elements<'a, 16>>,
    /// Sets of four joints and their weights.
    influences: Vec<[Elements<'a, 4>; 2]>,
}

impl<'a> Rig<'a> {
    pub fn open(
        skin: &'a Skin,
        worlds: &'a [Transform],
        primitive: &Primitive,
        vertices: usize,
        accessors: &'a Accessors,
    ) -> Result<Self> {
        let inverse_binds = skin.inverse_bind_matrices.map(|at| accessors.open(at)).transpose()?;
        ensure!(
            inverse_binds.is_none_or(|matrices| matrices.len() >= skin.joints.len()),
            "its skin has fewer inverse bind matrices than joints"
        );
        let attribute = |name: &str, set: usize| primitive.attributes.get(&format!("{name}_{set}"));
        let mut influences = Vec::new();
        for (&joints, &weights) in
            (0..).map_while(|set| attribute("JOINTS", set).zip(attribute("WEIGHTS", set)))
        {
            let set = [accessors.open(joints)?, accessors.open(weights)?];
            ensure!(
                set.iter().all(|elements| elements.len() >= vertices),
                "it has fewer joints or weights than positions"
            );
            influences.push(set);
        }
        Ok(Self { skin, worlds, inverse_binds, influences })
    }

    /// What takes a vertex to world space. One that no joint pulls stays where it is.
    pub fn transform(&self, vertex: usize) -> Result<Transform> {
        let mut pulls = Vec::new();
        for [joints, weights] in &self.influences {
            let pairs = joints.get(vertex).into_iter().zip(weights.get(vertex));
            for (joint, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
                let joint = to_index(joint, self.skin.joints.len())?;
                let unbind = self.inverse_binds.map(|all| Transform::from_matrix(all.get(joint)));
                let world = item(self.worlds, self.skin.joints[joint], "node")?;
                pulls.push((weight, world.after(&unbind.unwrap_or(Transform::IDENTITY))));
            }
        }
        Ok(Transform::blend(&pulls).unwrap_or(Transform::IDENTITY))
    }
}
