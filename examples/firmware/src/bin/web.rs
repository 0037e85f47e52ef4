//! The games as a wasm module.

#![no_main]

use widehit::Bsp;
use widehit_firmware::world::{self, SmallWorld};

/// The hash, or zero if the lanes are not simd128.
// SAFETY: nothing else in the module is named `play`.
#[unsafe(no_mangle)]
extern "C" fn play() -> u32 {
    let hash: Option<u32> = widehit_firmware::Game::new().play(&mut |_| {});
    hash.filter(|_| widehit::Backend::best().name() == "simd128").unwrap_or(0)
}

/// The hash of the game in a world, or zero if something was refused.
// SAFETY: nothing else in the module is named `play_world`.
#[unsafe(no_mangle)]
extern "C" fn play_world() -> u32 {
    let Ok(level) = Bsp::from_bytes(widehit_firmware::LEVEL) else { return 0 };
    world::play(&mut SmallWorld::new(), &level, &mut || {}).unwrap_or(0)
}
