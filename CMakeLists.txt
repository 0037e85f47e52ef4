# The C library is in capi/. This lets `add_subdirectory` and `FetchContent` take the whole repository.
cmake_minimum_required(VERSION 3.20)
project(widehit_repository LANGUAGES C)
add_subdirectory(capi)
