//! widehit for C and C++. This layer checks arguments and converts results, and has no geometry of its own.
//!
//! cbindgen makes `include/widehit.h` from these files, so their doc comments are written for C programmers.
//! The header opens with the text in `cbindgen.toml`, which has *the rules for pointers* that every function here
//! relies on. Each function checks all of its pointers in one `unsafe` block, and the rest of it is safe code.

#![no_std]

// The header lists functions in the order of these modules.
mod status;

mod pointers;

mod opaque;

mod padding;

mod shapes;

mod kinds;

mod constructors;

mod results;

mod pair;

mod pair_list;

mod batch;

mod tree;

mod stored;

mod hull;

mod compound;

mod level;

mod world;

mod walk;

use core::ffi::c_char;

/// The version of this header: 10,000 times the major number, plus 100 times the minor, plus the patch.
/// Only a new patch keeps every size and layout, so if you load the library at run time, compare `wh_version() / 100`.
pub const WH_VERSION: u32 = 200;

const _: () = {
    const fn number(digits: &str) -> u32 {
        let Ok(number) = u32::from_str_radix(digits, 10) else { panic!("not a number") };
        number
    }
    let major = number(env!("CARGO_PKG_VERSION_MAJOR"));
    let minor = number(env!("CARGO_PKG_VERSION_MINOR"));
    assert!(WH_VERSION == 10_000 * major + 100 * minor + number(env!("CARGO_PKG_VERSION_PATCH")));
};

/// The `WH_VERSION` of the library that is linked.
#[unsafe(no_mangle)]
pub extern "C" fn wh_version() -> u32 {
    WH_VERSION
}

/// The instructions that queries use on this processor: "avx", "sse2", "neon", "simd128" or "scalar".
/// All give the same bits.
#[unsafe(no_mangle)]
pub extern "C" fn wh_backend() -> *const c_char {
    let name = widehit::Backend::best().name().as_bytes();
    let known = [c"avx", c"sse2", c"neon", c"simd128"].into_iter().find(|it| it.to_bytes() == name);
    known.unwrap_or(c"scalar").as_ptr()
}

/// A library without `std` must have this. Nothing calls it, and `.ci/c` checks that it is not even linked.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
