//! The game in a world, on a Cortex-M4F.

#![no_std]
#![no_main]

use widehit::Bsp;
use widehit_firmware::LEVEL;
use widehit_firmware::meter::{Clock, Tally, exit, peak_stack, report};
use widehit_firmware::world::{SmallWorld, play};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut WORLD: SmallWorld = SmallWorld::new();
    static mut OPENED: Option<Bsp> = None;

    let Ok(level) = Bsp::from_bytes(LEVEL) else { exit(false) };
    let (mut clock, mut frames, mut hash) = (Clock::start(), Tally::default(), None::<u32>);
    let stack: u32 = peak_stack(|| {
        hash = play(WORLD, OPENED.insert(level), &mut || {
            clock.lap().into_iter().for_each(|lap| frames.add(lap))
        });
    });
    report("world hash", "", hash.unwrap_or(0));
    report("static", " bytes", size_of::<SmallWorld>() as u32);
    report("stack", " bytes", stack);
    frames.report("frame");
    exit(hash.is_some())
}
