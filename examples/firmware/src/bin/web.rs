//! The game as a wasm module.

#![no_main]

/// The hash, or zero if the lanes are not simd128.
// SAFETY: nothing else in the module is named `play`.
#[unsafe(no_mangle)]
extern "C" fn play() -> u32 {
    let hash: Option<u32> = widehit_firmware::Game::new().play(&mut |_| {});
    hash.filter(|_| widehit::Backend::best().name() == "simd128").unwrap_or(0)
}
