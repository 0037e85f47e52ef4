//! Prints the hash that every other target must reach.

fn main() {
    let hash: u32 = widehit_firmware::Game::new().play(&mut |_| {}).expect("nothing is refused");
    println!("hash: {hash}");
}
