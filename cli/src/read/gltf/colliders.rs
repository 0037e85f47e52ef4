//! The colliders that physics extensions attach to nodes. Only meshes are baked, so the others get a warning.

use serde_json::Value;

use super::document::Node;
use crate::name::{Name, listed};

/// Whether the node at `index` has a collider which is not just its own mesh.
pub(super) fn has_unbaked(node: &Node, index: usize) -> bool {
    let (all, is) =
        (&node.extensions, |value: &Value, at: usize| value.as_f64() == Some(at as f64));
    let (collider, geometry) =
        (&all.rigid_bodies["collider"], &all.rigid_bodies["collider"]["geometry"]);
    let is_own_mesh: bool = geometry["convexHull"] != true
        && node
            .mesh
            .is_some_and(|mesh| is(&geometry["mesh"], mesh.0) || is(&geometry["node"], index));
    !collider.is_null() && !is_own_mesh
        || !all.omi_body["collider"].is_null()
        || !all.omi_collider.is_null()
}

pub(super) fn warning(nodes: &[Name]) -> String {
    format!(
        "the colliders of KHR_physics_rigid_bodies and OMI_physics_body are not baked; export these as meshes: {}",
        listed(nodes)
    )
}
