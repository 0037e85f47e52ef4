//! The game on a Cortex-M4F. It reports its hash, its stack and its instructions.

#![no_std]
#![no_main]

use widehit_firmware::meter::{Clock, Tally, exit, peak_stack, report};
use widehit_firmware::{Game, LEVEL, Part};

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut GAME: Game = Game::new();

    let (mut parts, mut frames) = ([Tally::default(); 7], Tally::default());
    let (mut clock, mut frame, mut hash): (Clock, u32, Option<u32>) = (Clock::start(), 0, None);
    let stack: u32 = peak_stack(|| {
        hash = GAME.play(&mut |part: Part| {
            let Some(instructions) = clock.lap() else { return };
            parts[part as usize].add(instructions);
            if !matches!(part, Part::Open) {
                frame += instructions;
            }
            if matches!(part, Part::Pairs) {
                frames.add(core::mem::take(&mut frame));
            }
        });
    });

    report("hash", "", hash.unwrap_or(0));
    report("level", " bytes", LEVEL.len() as u32);
    report("static", " bytes", size_of::<Game>() as u32);
    report("stack", " bytes", stack);
    let names = ["open", "walk", "rays", "move", "rebuild", "refit", "pairs", "frame"];
    for (name, tally) in names.into_iter().zip(parts.into_iter().chain([frames])) {
        tally.report(name);
    }
    exit(hash.is_some())
}
