# Has cargo make widehit's one object. Cargo's own archive also holds Rust's copies of sqrtf, fmod and the like, which
# would replace those of the program.
#
# Run it with `cmake -P`. It reads CARGO, MANIFEST, FOLDER, FEATURES, TARGET_NAME, IS_MINGW and OBJECT.
cmake_minimum_required(VERSION 3.20)

# Make keeps its job server from this command, and cargo would warn of that.
unset(ENV{MAKEFLAGS})
set(ENV{CARGO_BUILD_BUILD_DIR} "${FOLDER}")

set(options --locked --release --manifest-path "${MANIFEST}" --target-dir "${FOLDER}")
if(TARGET_NAME)
    list(APPEND options --target "${TARGET_NAME}")
endif()

# `--emit` cannot take a path with a comma in it, so the object is found where rustc leaves it.
set(flags --emit=obj)
if(IS_MINGW)
    # Only there does rustc put all functions in one section, and the option against that is not yet stable.
    list(APPEND flags -Zfunction-sections=yes)
    if(NOT DEFINED ENV{RUSTC_BOOTSTRAP})
        set(ENV{RUSTC_BOOTSTRAP} widehit_capi)
    endif()
endif()

# Cargo does not track the object, so it must be made to write that again, and no older one may be left.
file(GLOB_RECURSE older "${FOLDER}/widehit_capi-*.o")
file(REMOVE "${OBJECT}" ${older})
execute_process(COMMAND "${CARGO}" clean --quiet ${options} --package widehit-capi COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CARGO}" rustc ${options} --no-default-features "--features=${FEATURES}" -- ${flags}
    COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE made "${FOLDER}/widehit_capi-*.o")
list(LENGTH made count)
if(NOT count EQUAL 1)
    message(FATAL_ERROR "Cargo should have left one widehit_capi-*.o in ${FOLDER}, and has left ${count}.")
endif()
file(RENAME "${made}" "${OBJECT}")
