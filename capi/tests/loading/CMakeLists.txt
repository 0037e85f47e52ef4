# Shared objects that link the installed static library, and the programs that load them. `.ci/c` builds this.
cmake_minimum_required(VERSION 3.24)
project(loading LANGUAGES C)
find_package(widehit 0.1 REQUIRED)

add_library(first MODULE module.c)
add_library(second MODULE module.c)
add_library(plugin MODULE plugin.c)
foreach(module first second plugin)
    target_link_libraries(${module} PRIVATE widehit::widehit)
endforeach()

# This one is an engine that hands all of the library on.
add_library(whole MODULE plugin.c)
target_link_libraries(whole PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,widehit::widehit>")

# These say so in the linker's own words, and only the first says it of widehit.
file(WRITE "${PROJECT_BINARY_DIR}/core.c" "typedef int nothing;\n")
add_library(game-core STATIC "${PROJECT_BINARY_DIR}/core.c")
add_library(spelled MODULE plugin.c)
target_link_libraries(spelled PRIVATE -Wl,--whole-archive game-core widehit::widehit -Wl,--no-whole-archive)
add_library(after MODULE plugin.c)
target_link_libraries(after PRIVATE -Wl,--whole-archive game-core -Wl,--no-whole-archive widehit::widehit)

set_target_properties(first second plugin whole spelled after PROPERTIES PREFIX "" SUFFIX .module)

add_executable(engine engine.c)
target_link_libraries(engine PRIVATE ${CMAKE_DL_LIBS})
