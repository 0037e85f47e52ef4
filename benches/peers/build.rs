//! Compiles the calls to Embree and Jolt, and links Embree's library.

fn main() {
    #[cfg(feature = "native-peers")]
    {
        use std::env::var;

        println!("cargo::rerun-if-changed=src/native/embree.c");
        println!("cargo::rerun-if-env-changed=EMBREE_DIR");
        let prefix: String =
            var("EMBREE_DIR").expect("set EMBREE_DIR to the prefix of Embree 4, or run .ci/peers");
        cc::Build::new()
            .file("src/native/embree.c")
            .include(format!("{prefix}/include"))
            .compile("embree_calls");
        println!("cargo::rustc-link-search={prefix}/lib");
        println!("cargo::rustc-link-lib=embree4");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{prefix}/lib");

        println!("cargo::rerun-if-changed=src/native/jolt.cpp");
        println!("cargo::rerun-if-env-changed=JOLT_DIR");
        let source: String =
            var("JOLT_DIR").expect("set JOLT_DIR to the folder that holds Jolt/, or run .ci/peers");
        cc::Build::new()
            .cpp(true)
            .std("c++17")
            // Where a loop happens to lie would otherwise move its time by a fifth.
            .flag_if_supported("-falign-loops=64")
            .file("src/native/jolt.cpp")
            .include(source)
            .compile("jolt_calls");
        if !var("CFLAGS").is_ok_and(|flags| flags.contains("-march=native")) {
            println!(
                "cargo::warning=Box3D and Jolt want CFLAGS and CXXFLAGS of '-O3 -march=native -DNDEBUG'"
            );
        }
    }
}
