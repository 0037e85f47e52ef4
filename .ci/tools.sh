# Tools for other targets, installed on first use. Source it from the repository's root.
#
# Rust for a target comes from rustup if that target is installed there, and otherwise from
# conda-forge. Emulators and linkers come from Debian. CROSS_CACHE says where downloads go.

: "${CROSS_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/rust-cross}"
# The newest release for which conda-forge has both the aarch64 and the wasm32 library.
readonly CROSS_RUST=1.94.0
readonly CROSS_PREFIX=$CROSS_CACHE/rust-$CROSS_RUST
readonly FUZZ_VERSION=0.13.2

fail() {
  echo "$*" >&2
  exit 1
}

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

# with_rust_for TARGET COMMAND...: runs it with a cargo that can build for the target.
with_rust_for() {
  if ! rustup target list --installed 2>/dev/null | grep -x "$1" >/dev/null; then
    need_conda "$CROSS_PREFIX" \
      rust{,-src,-std-aarch64-unknown-linux-gnu,-std-wasm32-unknown-unknown}=$CROSS_RUST
    # This cargo must find its own rustc, and not rustup's.
    local -x PATH=$CROSS_PREFIX/bin:$PATH
    if [[ ! -d $CROSS_PREFIX/lib/rustlib/$1 ]]; then
      local -x RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
      [[ $1 == *-linux-* ]] || CARGO_UNSTABLE_BUILD_STD=core
    fi
  fi
  "${@:2}"
}

# cargo_for TARGET SUBCOMMAND ARGUMENT...: builds into target/cross.
cargo_for() {
  CARGO_TARGET_DIR=$PWD/target/cross with_rust_for "$1" cargo "$2" --target "$1" "${@:3}"
}

# cargo_emulated ARCH DEBIAN_ARCH SUBCOMMAND ARGUMENT...: runs Linux programs under qemu.
cargo_emulated() {
  local -r arch=$1 name=CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU
  need "qemu-$arch" qemu-user
  need "$arch-linux-gnu-gcc" "gcc-$arch-linux-gnu" "libc6-dev-$2-cross"
  local -x "${name}_LINKER=$arch-linux-gnu-gcc" "${name}_RUNNER=qemu-$arch -L /usr/$arch-linux-gnu"
  cargo_for "$arch-unknown-linux-gnu" "${@:3}"
}

# build_counts CARGO...: builds benches/counts/main.rs with that command, and prints the path of the program.
build_counts() {
  "$@" build -q --release --bench counts --message-format=json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# need_crate NAME VERSION: installs a program that is written in Rust.
need_crate() {
  PATH=$CROSS_CACHE/tools/bin:$PATH
  "$1" --version 2>/dev/null | grep -qwF "$2" ||
    cargo install -q --locked --debug --root "$CROSS_CACHE/tools" "$1@$2"
}

need_cargo_fuzz() {
  need g++ g++
  need_crate cargo-fuzz $FUZZ_VERSION
}

# expect_no_extras FILE: a program that uses none must link none of their code.
expect_no_extras() {
  local -r modules='hull|(tree|bsp)::hulls|compound|swing|bsp::(meshes|swings|concave)'
  if nm -C "$1" | grep -E "widehit::($modules)::|[cC]ylinder"; then
    echo "$1 links cylinders, hulls, compounds, swings or pairs of meshes" >&2 && return 1
  fi
}

# play_on_host [LEVEL]: prints the hashes of the firmware's games, and writes their level.
play_on_host() {
  # With the features that the build script has, the library is built once for both.
  cargo run -q --manifest-path examples/firmware/Cargo.toml --features widehit/default --bin host -- "$@"
}

# expect_host_hash REPORT: its first line must be one that the host prints.
expect_host_hash() {
  echo "$1"
  local host
  host=$(play_on_host)
  grep -qxF "${1%%$'\n'*}" <<<"$host" || { echo "the host has another $host" >&2 && return 1; }
}

# run_on_board IMAGE: prints what it reports on a Cortex-M4F.
run_on_board() {
  need qemu-system-arm qemu-system-arm
  timeout 120 qemu-system-arm -M mps2-an386 -display none -monitor none -serial none \
    -icount shift=0 -semihosting-config enable=on,target=native -kernel "$1" 2>&1
}

# on_board IMAGE CODE STACK [INSTRUCTIONS]: holds it to the host's hash, to so many bytes, and to so many
# instructions a frame.
on_board() {
  local report
  report=$(run_on_board "$1")
  report+=$'\n'$(size -A "$1" | awk '$1 == ".text" { print "code bytes: " $2 }')
  expect_host_hash "$report"
  expect_no_extras "$1"
  awk -F ': ' -v code="$2" -v stack="$3" -v frame="${4:-}" -v limits=$(($# - 1)) '
    BEGIN { most["code bytes"] = code; most["stack bytes"] = stack; most["frame most"] = frame }
    $1 in most { seen++; if ($2 > most[$1]) { print $0 " exceeds " most[$1]; over = 1 } }
    END { exit over || seen != limits }' <<<"$report"
}
