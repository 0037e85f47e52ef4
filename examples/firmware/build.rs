//! Bakes the level on the host, so that the board only reads it.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use widehit::{BspBuilder, Mesh, Triangle};

const LEVEL: &str = "../courtyard.obj";
/// The tag that `src/lib.rs` lets bullets pass.
const FENCE: u32 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let (models, _) =
        tobj::load_obj(LEVEL, &tobj::LoadOptions { triangulate: true, ..Default::default() })?;
    let (mut triangles, mut tags): (Vec<Triangle>, Vec<u32>) = Default::default();
    for tobj::Model { mesh, name } in &models {
        triangles.extend(
            Mesh::new::<[f32; 3]>(mesh.positions.as_chunks().0, mesh.indices.as_chunks().0)?.iter(),
        );
        tags.resize(triangles.len(), if name == "fence" { FENCE } else { 0 });
    }
    let baked = BspBuilder::new(Mesh::from_triangles(&triangles)).with_tags(&tags).build()?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("level.bsp"), baked)?;

    if env::var("CARGO_CFG_TARGET_OS")? == "none" {
        println!("cargo::rustc-link-search={}", env::var("CARGO_MANIFEST_DIR")?);
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
    }
    println!("cargo::rerun-if-changed={LEVEL}");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
