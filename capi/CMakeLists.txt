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

# CMake does not know that it is cross-compiling unless it has been given a system's name, so the compiler is asked.
function(check_that_compiler_is_for_host)
    execute_process(COMMAND "${WIDEHIT_CARGO}" -vV WORKING_DIRECTORY "${PROJECT_BINARY_DIR}"
        OUTPUT_VARIABLE about COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*host: ([^\r\n]*).*" "\\1" host "${about}")
    string(REGEX MATCHALL "[a-z0-9_]+" macros "${host}")
    list(TRANSFORM macros PREPEND -DRUST_)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(WIDEHIT_IS_NATIVE "${PROJECT_BINARY_DIR}/host" "${PROJECT_SOURCE_DIR}/cmake/host.c"
        COMPILE_DEFINITIONS ${macros})
    if(CMAKE_CROSSCOMPILING OR NOT WIDEHIT_IS_NATIVE)
        message(FATAL_ERROR "The C compiler is not for ${host}, as Rust is. "
            "To cross-compile widehit, set WIDEHIT_RUST_TARGET, as in thumbv7em-none-eabihf.")
    endif()
endfunction()
if(NOT WIDEHIT_RUST_TARGET)
    check_that_compiler_is_for_host()
endif()

set(features default)
if(WIDEHIT_FEATURES)
    string(REPLACE ";" "," features "${WIDEHIT_FEATURES}")
endif()

set(object "${PROJECT_BINARY_DIR}/widehit${CMAKE_C_OUTPUT_EXTENSION}")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.rs ../src/*.rs)
add_custom_command(
    OUTPUT "${object}"
    COMMAND "${CMAKE_COMMAND}" "-DCARGO=${WIDEHIT_CARGO}" "-DMANIFEST=${PROJECT_SOURCE_DIR}/Cargo.toml"
        "-DFOLDER=${PROJECT_BINARY_DIR}/cargo" "-DFEATURES=${features}" "-DTARGET_NAME=${WIDEHIT_RUST_TARGET}"
        "-DIS_MINGW=${MINGW}" "-DOBJECT=${object}" -P "${PROJECT_SOURCE_DIR}/cmake/compile.cmake"
    DEPENDS ${sources} Cargo.toml Cargo.lock ../Cargo.toml cmake/compile.cmake
    COMMENT "Compiling widehit, which takes a few minutes"
    VERBATIM)

# For Windows, GNU ld keeps every function that has a record for unwinding, and so would keep them all.
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT BUILD_SHARED_LIBS)
    set(droppable "${PROJECT_BINARY_DIR}/droppable${CMAKE_C_OUTPUT_EXTENSION}")
    add_custom_command(
        OUTPUT "${droppable}"
        COMMAND "${CMAKE_OBJCOPY}" -R .pdata* -R .xdata* "${object}" "${droppable}"
        DEPENDS "${object}"
        VERBATIM)
    set(object "${droppable}")
endif()

add_library(widehit "${object}" cmake/host.c)
add_library(widehit::widehit ALIAS widehit)
target_include_directories(widehit PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# It is the same in every configuration, so it has one name, by which pkg-config and the linker's options know it.
foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${configuration}" configuration)
    set_target_properties(widehit PROPERTIES ${configuration}_POSTFIX "")
endforeach()

get_target_property(type widehit TYPE)
set(link_flags "")
if(type STREQUAL "STATIC_LIBRARY")
    include(cmake/linking.cmake)
elseif(WIN32)
    # A DLL exports only what is listed.
    file(STRINGS include/widehit.h functions REGEX "WH_CALL wh_")
    list(TRANSFORM functions REPLACE ".*WH_CALL (wh_[a-z_]+).*" "\\1")
    string(REGEX MATCHALL "wh_[a-z_]+" functions "${functions}")
    list(JOIN functions "\n" functions)
    file(CONFIGURE OUTPUT widehit.def CONTENT "EXPORTS\n${functions}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/widehit.h)
    target_sources(widehit PRIVATE "${PROJECT_BINARY_DIR}/widehit.def")
    set_target_properties(widehit PROPERTIES PREFIX "")
else()
    set_target_properties(widehit PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

if(NOT WIDEHIT_INSTALL)
    return()
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/widehit")
install(TARGETS widehit EXPORT widehit)
install(FILES include/widehit.h TYPE INCLUDE)
install(FILES ../LICENSE-APACHE ../LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/licenses/widehit")
install(EXPORT widehit NAMESPACE widehit:: FILE widehit-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(widehit-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/widehit-config-version.cmake" DESTINATION "${package_dir}")

# The prefix may be chosen as late as `cmake --install`, so the paths start from the file's own place.
file(RELATIVE_PATH to_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(widehit.pc.in widehit.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/widehit.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
