// Fails to compile if the C compiler is for another machine than Rust's own, which CMakeLists.txt names by macros.
// With none of those it is empty, and gives the library the source file that Xcode insists on.

#if defined RUST_x86_64 && !(defined __x86_64__ || defined _M_X64)
#error not x86-64
#elif defined RUST_i686 && !(defined __i386__ || defined _M_IX86)
#error not x86
#elif defined RUST_aarch64 && !(defined __aarch64__ || defined _M_ARM64)
#error not AArch64
#elif defined RUST_armv7 && !defined __arm__
#error not Arm
#endif

#if defined RUST_linux && (!defined __linux__ || defined __ANDROID__ != defined RUST_android)
#error not the same Linux
#elif defined RUST_darwin && !defined __APPLE__
#error not macOS
#elif defined RUST_windows && (!defined _WIN32 || defined __MINGW32__ == defined RUST_msvc)
#error not the same Windows
#endif

typedef int ISO_C_wants_a_declaration;
