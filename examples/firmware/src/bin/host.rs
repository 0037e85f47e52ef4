//! Prints the hashes that every other target must reach. Given a path, it also writes the level there.

use widehit::Bsp;
use widehit_firmware::world::{SmallWorld, play};
use widehit_firmware::{Game, LEVEL};

fn main() {
    let hash: u32 = Game::new().play(&mut |_| {}).expect("nothing is refused");
    println!("hash: {hash}");
    let level: Bsp = Bsp::from_bytes(LEVEL).expect("it was just baked");
    let hash: u32 = play(&mut SmallWorld::new(), &level, &mut || {}).expect("nothing is refused");
    println!("world hash: {hash}");
    if let Some(path) = std::env::args_os().nth(1) {
        std::fs::write(path, LEVEL).expect("the path can be written");
    }
}
