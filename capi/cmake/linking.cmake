# What a program or a plug-in needs to link the static library: to drop the functions that it does not call, and to
# export none. Each function has a section of its own.
#
# It sets `link_flags` for pkg-config, and the target's options.

set(drop_unused "")
set(hide "")
if(APPLE)
    set(drop_unused "-Wl,-dead_strip")
    set(hide "-Wl,-hidden-lwidehit")
    target_link_directories(widehit INTERFACE
        "$<BUILD_INTERFACE:$<TARGET_FILE_DIR:widehit>>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>")
elseif(NOT MSVC AND NOT CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
    set(drop_unused "-Wl,--gc-sections")
    set(exclude "-Wl,--exclude-libs=libwidehit.a")
    if(MINGW)
        include(CheckLinkerFlag)
        check_linker_flag(C "${exclude}" WIDEHIT_CAN_EXCLUDE_LIBS)
    endif()
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR WIDEHIT_CAN_EXCLUDE_LIBS)
        set(hide "${exclude}")
    endif()
endif()
set(link_flags "${drop_unused} ${hide}")

# Whoever links the whole archive wants its functions exported. This looks for that among the consumer's libraries.
set(until_no_whole_archive "([^-]|-[^-]|--[^n])*")
set(whole "((WHOLE_ARCHIVE|-force_load).?[|]?[^|]*|--whole-archive${until_no_whole_archive})widehit")
string(REPLACE "," "$<COMMA>" whole "${whole}")
set(is_whole "$<BOOL:$<FILTER:$<JOIN:$<TARGET_PROPERTY:LINK_LIBRARIES>,|>,INCLUDE,${whole}>>")
string(REPLACE "," "$<COMMA>" hide "${hide}")
target_link_options(widehit INTERFACE ${drop_unused} "$<$<NOT:${is_whole}>:${hide}>")
