# Builds the target widehit::widehit with cargo. docs/c.md says how to use it.
cmake_minimum_required(VERSION 3.20)

file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(widehit VERSION ${version} DESCRIPTION "A SIMD collision kernel that needs no heap" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(WIDEHIT_FEATURES "" CACHE STRING "The features in Cargo.toml to build in, if not all")
set(WIDEHIT_RUST_TARGET "" CACHE STRING "Rust's name for the target, if that is not this machine")
if(CMAKE_PROJECT_NAME MATCHES "^widehit(_repository)?$")
    set(is_top_level ON)
endif()
option(WIDEHIT_INSTALL "Install the library, its header and its packages" ${is_top_level})
find_program(WIDEHIT_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" REQUIRED DOC "Cargo, of Rust 1.90 or later")

set(cargo_options --locked --release
    --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --target-dir "${PROJECT_BINARY_DIR}/cargo")
if(WIDEHIT_RUST_TARGET)
    list(APPEND cargo_options --target "${WIDEHIT_RUST_TARGET}")
elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "To cross-compile widehit, set WIDEHIT_RUST_TARGET, as in thumbv7em-none-eabihf.")
endif()
set(features default)
if(WIDEHIT_FEATURES)
    string(REPLACE ";" "," features "${WIDEHIT_FEATURES}")
endif()

# Cargo's own archive also holds Rust's copies of sqrtf, fmod and the like, which would replace those of the program.
# So the library is made of widehit's one object. Cargo does not track that file, and must be made to write it again.
set(object "${PROJECT_BINARY_DIR}/widehit${CMAKE_C_OUTPUT_EXTENSION}")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.rs ../src/*.rs)
add_custom_command(
    OUTPUT "${object}"
    COMMAND "${WIDEHIT_CARGO}" clean --quiet ${cargo_options} --package widehit-capi
    # Make keeps its job server from this command, and cargo would warn of that.
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS
        "${WIDEHIT_CARGO}" rustc ${cargo_options} --no-default-features "--features=${features}"
        -- "--emit=obj=${object}"
    DEPENDS ${sources} Cargo.toml Cargo.lock ../Cargo.toml
    COMMENT "Compiling widehit, which takes a minute or two"
    VERBATIM)

add_library(widehit STATIC "${object}")
add_library(widehit::widehit ALIAS widehit)
set_target_properties(widehit PROPERTIES LINKER_LANGUAGE C)
target_include_directories(widehit PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# Each function has a section of its own, so the linker can drop those that are not called.
if(MSVC)
    set(drop_unused "")
elseif(APPLE)
    set(drop_unused "-Wl,-dead_strip")
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # A shared library would otherwise export them all, and so keep them.
    set(drop_unused "-Wl,--gc-sections,--exclude-libs=libwidehit.a")
else()
    set(drop_unused "-Wl,--gc-sections")
endif()
target_link_options(widehit INTERFACE ${drop_unused})

if(NOT WIDEHIT_INSTALL)
    return()
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/widehit")
install(TARGETS widehit EXPORT widehit)
install(FILES include/widehit.h TYPE INCLUDE)
install(EXPORT widehit NAMESPACE widehit:: FILE widehit-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(widehit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/widehit-config-version.cmake" DESTINATION "${package_dir}")

# The prefix may be chosen as late as `cmake --install`, so the paths start from the file's own place.
file(RELATIVE_PATH to_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(widehit.pc.in widehit.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/widehit.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
