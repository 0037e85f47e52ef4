//! Measures stack and instructions on the board, and reports them by semihosting.

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_semihosting::{debug, hio};

/// Under `qemu -icount shift=0` an instruction takes 1 ns, and SysTick runs at 25 MHz.
const INSTRUCTIONS_A_TICK: u32 = 40;
const TICKS: u32 = 0x00ff_ffff;
const PAINT: u32 = 0xcccc_cccc;

/// Without `core::fmt`, which would add to the size and bring panics with it.
pub fn report(name: &str, unit: &str, mut value: u32) {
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
pub fn peak_stack(work: impl FnOnce()) -> u32 {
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
pub struct Tally {
    calls: u32,
    total: u32,
    most: u32,
}

impl Tally {
    pub fn add(&mut self, instructions: u32) {
        *self = Self {
            calls: self.calls + 1,
            total: self.total + instructions,
            most: self.most.max(instructions),
        };
    }

    pub fn report(&self, name: &str) {
        report(name, " mean", self.total / self.calls.max(1));
        report(name, " most", self.most);
    }
}

/// Counts the instructions between one call of `lap` and the next.
pub struct Clock(Option<u32>);

impl Clock {
    pub fn start() -> Self {
        // SAFETY: this is the only use of the peripherals.
        let mut clock: SYST = unsafe { cortex_m::Peripherals::steal() }.SYST;
        clock.set_clock_source(SystClkSource::Core);
        clock.set_reload(TICKS);
        clock.enable_counter();
        Self(None)
    }

    pub fn lap(&mut self) -> Option<u32> {
        let now: u32 = SYST::get_current();
        Some((self.0.replace(now)?.wrapping_sub(now) & TICKS) * INSTRUCTIONS_A_TICK)
    }
}

pub fn exit(has_succeeded: bool) -> ! {
    debug::exit(if has_succeeded { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    loop {
        cortex_m::asm::wfi();
    }
}
