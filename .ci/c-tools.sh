# What the checks of the C library share. Source it from the repository's root, after tools.sh.

readonly HEADER=capi/include/widehit.h
readonly WORK=$PWD/target/c
readonly -a WARNINGS=(-Wall -Wextra -pedantic -Werror)
# The programs in capi/tests that check themselves.
readonly -a TESTS=(answers searches frames saving arguments)
# What capi/tests/saving.c and capi/tests/loading print on every machine, until a result is changed on purpose.
readonly SAVED='saving: 1610765762' RELOADED='reloaded: 2125823631'
export CARGO_TERM_QUIET=true
mkdir -p "$WORK"

declared_functions() {
  grep -oP 'WH_CALL \Kwh_\w+' $HEADER | sort
}

# expect_self_contained NM LIBRARY: it offers just the header's functions, cannot panic, and needs only memcpy and its
# kin, the compiler's arithmetic and its probes of the stack.
expect_self_contained() {
  local needs='_?(mem(cpy|move|set|cmp|set_pattern16)|bcmp|bzero)|__aeabi_\w+|__udivdi3'
  needs+='|_+chkstk\w*|_fltused|_GLOBAL_OFFSET_TABLE_'
  "$1" -g --defined-only "$2" 2>/dev/null | awk 'NF == 3 { sub(/^_wh_/, "wh_", $3); print $3 }' |
    grep -vE '^(__(real|xmm|ymm)@|__x86.get_pc_thunk)' | sort | diff - <(declared_functions) ||
    fail "$2 must offer just the header's functions"
  if "$1" -C "$2" 2>/dev/null | grep -E 'panic|[^$]unwind[^$]' | grep -v __aeabi_unwind ||
    "$1" -A -u "$2" 2>/dev/null | grep -vE " ($needs)\$"; then
    fail "$2 must not have these symbols"
  fi
}

# install_library FOLDER PREFIX OPTION...: builds the library in that folder, and installs it.
install_library() {
  need cmake cmake make
  need pkg-config pkg-config
  rm -rf "$2"
  cmake -S capi -B "$1" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF \
    --no-warn-unused-cli "${@:3}" >/dev/null
  cmake --build "$1" --config Debug >/dev/null
  cmake --install "$1" --config Debug --prefix "$2" >/dev/null
}

# build_with PREFIX PROGRAM COMPILER ARGUMENT...: compiles a program against an installed library.
build_with() {
  local -a library
  read -ra library < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs widehit)
  "$3" -g "${WARNINGS[@]}" -I"$WORK" -o "$2" "${@:4}" "${library[@]}" -lm
}

# run_test NAME RUNNER PROGRAM
run_test() {
  local report
  report=$("$2" "$3" | tr -d '\r')
  echo "$report"
  [[ $1 != saving || $report == "$SAVED" ]] || fail "that should be '$SAVED'"
}

write_level() {
  play_on_host "$WORK/level.bsp" >/dev/null
  od -An -v -tu1 "$WORK/level.bsp" | sed 's/[0-9]\+/&,/g' >"$WORK/level.inc"
}

# block LANGUAGE: prints the manual's first block of that language.
block() {
  awk -v fence="\`\`\`$1" 'inside && /^```/ { exit } inside; $0 == fence { inside = 1 }' "${PAGE:-docs/c.md}"
}

# manual PREFIX RUNNER OPTION...: builds the manual's example outside the checkout. It must print what the manual says.
manual() (
  local -r folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  block c >"$folder/main.c"
  block cmake >"$folder/CMakeLists.txt"
  cmake -S "$folder" -B "$folder/build" -Dwidehit_DIR="$1/lib/cmake/widehit" -DCMAKE_C_FLAGS="${WARNINGS[*]}" \
    "${@:3}" >/dev/null
  cmake --build "$folder/build" >/dev/null
  "$2" "$(find "$folder/build" -type f \( -name game -o -name game.exe \))" | tr -d '\r' | diff - <(block text)
)

# reload PREFIX FOLDER RUNNER OPTION...: builds the modules of capi/tests/loading, and reloads one under a game.
reload() {
  rm -rf "$2"
  cmake -S capi/tests/loading -B "$2" -Dwidehit_DIR="$1/lib/cmake/widehit" -DCMAKE_C_FLAGS="${WARNINGS[*]}" \
    "${@:4}" >/dev/null
  cmake --build "$2" >/dev/null
  "$3" "$(find "$2" -name engine -o -name engine.exe)" "$2/first.module" "$2/second.module" | tr -d '\r' |
    diff - <(echo "$RELOADED")
}

# load_at_run_time LIBRARY RUNNER COMPILER: a program outside the checkout loads it, and casts a ray through a level.
load_at_run_time() (
  local -r folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cp capi/tests/loading/{ray.c,modules.h} tests/data/version-1.bsp "$folder"
  cd "$folder"
  "$3" -std=c99 "${WARNINGS[@]}" -I"${1%/*/*}/include" -o ray.exe ray.c
  "$2" ./ray.exe "$1" version-1.bsp
)
