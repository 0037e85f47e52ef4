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
set_target_properties(first second plugin whole PROPERTIES PREFIX "" SUFFIX .module)

add_executable(engine engine.c)
target_link_libraries(engine PRIVATE ${CMAKE_DL_LIBS})
