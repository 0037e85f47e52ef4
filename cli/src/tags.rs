//! From materials to tags.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::Model;

/// The bit masks of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tags {
    pub of_triangles: Vec<u32>,
    pub of_materials: Vec<u32>,
    /// The materials that found no bit of their own. They all have one tag.
    pub crowded: Vec<usize>,
}

impl Model {
    /// Gives the `chosen` materials their masks, and each of the others a bit that those leave free.
    pub fn tags(&self, chosen: &[(String, u32)]) -> Result<Tags> {
        let mut masks = HashMap::new();
        for (name, mask) in chosen {
            let is_named =
                |&position: &usize| self.materials[position].spellings().any(|it| it == *name);
            let positions: Vec<usize> = (0..self.materials.len()).filter(is_named).collect();
            ensure!(
                !positions.is_empty(),
                "--tag names {name:?}, but the materials in use are {:?}",
                self.materials
            );
            for position in positions {
                let earlier = masks.insert(position, *mask);
                ensure!(
                    earlier.is_none_or(|earlier| earlier == *mask),
                    "--tag gives {name:?} two masks"
                );
            }
        }
        let taken = masks.values().fold(0, |taken, mask| taken | mask);
        let free: Vec<u32> = (0..32).map(|bit| 1 << bit).filter(|bit| taken & bit == 0).collect();

        let (mut of_materials, mut unchosen) = (Vec::new(), Vec::new());
        for position in 0..self.materials.len() {
            of_materials.push(masks.get(&position).copied().unwrap_or_else(|| {
                unchosen.push(position);
                free.get(unchosen.len() - 1).or(free.last()).copied().unwrap_or(0)
            }));
        }
        let crowded = if unchosen.len() > free.len() {
            unchosen.split_off(free.len().saturating_sub(1))
        } else {
            Vec::new()
        };
        let tag = |material: &Option<u32>| material.map_or(0, |at| of_materials[at as usize]);
        let of_triangles = self.triangle_materials.iter().map(tag).collect();
        Ok(Tags { of_triangles, of_materials, crowded })
    }
}
