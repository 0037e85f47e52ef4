//! The game on a Cortex-M4F. It reports its hash, its stack and its instructions by semihosting.

#![no_std]
#![no_main]

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_semihosting::{debug, hio};
use widehit_firmware::{Game, LEVEL, Part};

/// Under `qemu -icount shift=0` an instruction takes 1 ns, and SysTick runs at 25 MHz.
const INSTRUCTIONS_A_TICK: u32 = 40;
const TICKS: u32 = 0x00ff_ffff;
const PAINT: u32 = 0xcccc_cccc;

/// Without `core::fmt`, which would add to the size and bring panics with it.
fn report(name: &str, unit: &str, mut value: u32) {
    let mut digits = [b' '; 11];
    for digit in digits.iter_mut().rev() {
        (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
        if value == 0 {
            break;
        }
    }
    if let Ok(mut out) = hio::hstdout() {
        for part in [name.as_bytes(), unit.as_bytes(), b": ", digits.trim_ascii_start(), b"\n"] {
            let _ = out.write_all(part);
        }
    }
}

/// Runs `work`, and returns how deep the stack went, from its very top.
fn peak_stack(work: impl FnOnce()) -> u32 {
    unsafe extern "C" {
        static _stack_start: u32;
    }
    let unused = (cortex_m_rt::heap_start().addr()..cortex_m::register::msp::read() as usize - 64)
        .step_by(4);
    let word = core::ptr::with_exposed_provenance_mut::<u32>;
    // SAFETY: between the statics and the stack pointer lies RAM that nothing owns, and no interrupt runs.
    unused.clone().for_each(|address| unsafe { word(address).write_volatile(PAINT) });
    work();
    // SAFETY: as above.
    let deepest = unused.clone().find(|&address| unsafe { word(address).read_volatile() } != PAINT);
    deepest.map_or(0, |address| ((&raw const _stack_start).addr() - address) as u32)
}

#[derive(Clone, Copy, Default)]
struct Tally {
    calls: u32,
    total: u32,
    most: u32,
}

impl Tally {
    fn add(&mut self, instructions: u32) {
        *self = Self {
            calls: self.calls + 1,
            total: self.total + instructions,
            most: self.most.max(instructions),
        };
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut GAME: Game = Game::new();

    // SAFETY: this is the only use of the peripherals.
    let mut clock: SYST = unsafe { cortex_m::Peripherals::steal() }.SYST;
    clock.set_clock_source(SystClkSource::Core);
    clock.set_reload(TICKS);
    clock.enable_counter();

    let (mut parts, mut frames) = ([Tally::default(); 7], Tally::default());
    let (mut last, mut frame, mut hash): (Option<u32>, u32, Option<u32>) = (None, 0, None);
    let stack: u32 = peak_stack(|| {
        hash = GAME.play(&mut |part: Part| {
            let now: u32 = SYST::get_current();
            let Some(before) = last.replace(now) else { return };
            let instructions: u32 = (before.wrapping_sub(now) & TICKS) * INSTRUCTIONS_A_TICK;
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
        report(name, " mean", tally.total / tally.calls.max(1));
        report(name, " most", tally.most);
    }
    debug::exit(if hash.is_some() { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    loop {
        cortex_m::asm::wfi();
    }
}
