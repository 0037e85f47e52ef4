//! Decides which crate compiles the hot loops. `src/precompiled.rs` says why that matters.

use std::env::{var, var_os};
use std::path::PathBuf;

/// Whether this is the `release` profile itself, which optimises the caller too. Any other may not.
///
/// `PROFILE` is also "release" in those that inherit from it, and only the folder of the build tells them apart. If
/// that is ever laid out differently, the cost is a longer build, and not a slower program.
fn is_plain_release() -> bool {
    let out: PathBuf = var_os("OUT_DIR").unwrap_or_default().into();
    out.ancestors()
        .find(|folder| folder.ends_with("build"))
        .is_some_and(|folder| folder.ends_with("release/build"))
}

fn main() {
    let is_optimised: bool = var("OPT_LEVEL").is_ok_and(|level| level != "0");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(precompile)");
    if cfg!(feature = "precompile") || is_optimised && !is_plain_release() {
        println!("cargo::rustc-cfg=precompile");
    }
}
