# Tools for other targets, installed on first use. Source it from the repository's root.
#
# Rust for a target comes from rustup if that target is installed there, and otherwise from
# conda-forge. Emulators and linkers come from Debian. CROSS_CACHE says where downloads go.

: "${CROSS_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/rust-cross}"
# The newest release for which conda-forge has both the aarch64 and the wasm32 library.
readonly CROSS_RUST=1.94.0
readonly CROSS_PREFIX=$CROSS_CACHE/rust-$CROSS_RUST
readonly FUZZ_VERSION=0.13.2

# need COMMAND PACKAGE...: installs the packages unless the command is there.
need() {
  command -v "$1" >/dev/null && return
  local -a root=()
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=120 --no-install-recommends "${@:2}" >&2
}

# need_conda PREFIX PACKAGE...
need_conda() {
  [[ -e $1/.complete ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "no ${*:2}: add the target or toolchain with rustup, or install micromamba" >&2
    return 1
  fi
  rm -rf "$1"
  MAMBA_ROOT_PREFIX=$CROSS_CACHE/mamba micromamba create -y -q -p "$1" \
    --override-channels -c conda-forge "${@:2}" >&2
  touch "$1/.complete"
}

# cargo_oldest ARGUMENT...: runs the Rust that `rust-version` names.
cargo_oldest() {
  local -r version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  local -x CARGO_TARGET_DIR=$PWD/target/oldest
  if rustup toolchain list 2>/dev/null | grep "^$version-" >/dev/null; then
    cargo "+$version" "$@"
    return
  fi
  need_conda "$CROSS_CACHE/rust-$version" "rust=$version"
  PATH=$CROSS_CACHE/rust-$version/bin:$PATH cargo "$@"
}

# cargo_for TARGET SUBCOMMAND ARGUMENT...: builds into target/cross.
cargo_for() {
  local -r target=$1
  local -x CARGO_TARGET_DIR=$PWD/target/cross
  if rustup target list --installed 2>/dev/null | grep -x "$target" >/dev/null; then
    cargo "$2" --target "$target" "${@:3}"
    return
  fi
  need_conda "$CROSS_PREFIX" \
    rust{,-src,-std-aarch64-unknown-linux-gnu,-std-wasm32-unknown-unknown}=$CROSS_RUST
  local -a library=()
  if [[ ! -d $CROSS_PREFIX/lib/rustlib/$target ]]; then
    local -x RUSTC_BOOTSTRAP=1
    if [[ $target == *-none* ]]; then library=(-Zbuild-std=core); else library=(-Zbuild-std); fi
  fi
  # This cargo must find its own rustc, and not rustup's.
  PATH=$CROSS_PREFIX/bin:$PATH cargo "$2" "${library[@]}" --target "$target" "${@:3}"
}

# cargo_emulated ARCH DEBIAN_ARCH SUBCOMMAND ARGUMENT...: runs Linux programs under qemu.
cargo_emulated() {
  local -r arch=$1 name=CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU
  need "qemu-$arch" qemu-user
  need "$arch-linux-gnu-gcc" "gcc-$arch-linux-gnu" "libc6-dev-$2-cross"
  local -x "${name}_LINKER=$arch-linux-gnu-gcc" "${name}_RUNNER=qemu-$arch -L /usr/$arch-linux-gnu"
  cargo_for "$arch-unknown-linux-gnu" "${@:3}"
}

# Builds benches/counts.rs, and prints the path of the program.
build_counts() {
  cargo build -q --release --bench counts --message-format=json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

need_cargo_fuzz() {
  need g++ g++
  PATH=$CROSS_CACHE/tools/bin:$PATH
  command -v cargo-fuzz >/dev/null ||
    cargo install -q --locked --debug --root "$CROSS_CACHE/tools" "cargo-fuzz@$FUZZ_VERSION"
}
