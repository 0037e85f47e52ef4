//! Decides which crate compiles the hot loops. `src/precompiled.rs` says why that matters.

use std::env::var;

fn main() {
    // Only a debugging build is likely to optimise this crate and not its caller.
    let is_debugging = var("PROFILE").is_ok_and(|profile| profile == "debug");
    let is_optimised = var("OPT_LEVEL").is_ok_and(|level| level != "0");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(precompile)");
    if cfg!(feature = "precompile") || is_debugging && is_optimised {
        println!("cargo::rustc-cfg=precompile");
    }
}
