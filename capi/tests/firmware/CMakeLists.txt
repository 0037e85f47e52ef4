# The two games for the board. `.ci/c` builds this with cortex-m4f.cmake, and says where level.inc is.
cmake_minimum_required(VERSION 3.20)
project(firmware LANGUAGES C)

include(FetchContent)
FetchContent_Declare(widehit SOURCE_DIR "${PROJECT_SOURCE_DIR}/../../..")
FetchContent_MakeAvailable(widehit)

foreach(game game world left_out)
    add_executable(${game} ${game}.c level.c board.c)
    target_include_directories(${game} PRIVATE "${LEVEL_DIR}")
    # A fused multiply and add would round the game's own sums differently from Rust's.
    target_compile_options(${game} PRIVATE
        -std=c99 -O2 -Wall -Wextra -pedantic -Werror -ffp-contract=off -fno-math-errno)
    target_link_options(${game} PRIVATE
        -nostartfiles --specs=nano.specs -Wl,-z,noexecstack "-T${PROJECT_SOURCE_DIR}/board.ld")
    target_link_libraries(${game} PRIVATE widehit::widehit)
endforeach()
