// Loads a shared library at run time.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define open_module LoadLibraryA
#define close_module FreeLibrary
#define find_symbol GetProcAddress
#define is_loaded(path) (GetModuleHandleA(path) != NULL)
typedef HMODULE Module;
typedef FARPROC Symbol;
#else
#include <dlfcn.h>
#define open_module(path) dlopen(path, RTLD_NOW)
#define close_module dlclose
#define find_symbol dlsym
#define is_loaded(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
typedef void *Module, *Symbol;
#endif

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(1)))

// Sets the pointer to a function that `place` points to.
static inline void find_function(Module module, const char *name, void *place) {
    const Symbol symbol = find_symbol(module, name);
    REQUIRE(symbol != NULL);
    memcpy(place, &symbol, sizeof symbol);
}
