//! The C library's calls against the Rust calls that they stand for, on any bits and any kind of shape.
//!
//! Each buffer is a block of just the promised size, so that AddressSanitizer sees a step past its end.

#![no_main]

/// A static library cannot be a dependency, so its modules are compiled in here.
#[allow(dead_code, reason = "some constants are only for the header")]
#[path = "../../../capi/src"]
mod capi {
    pub mod batch;
    pub mod compound;
    pub mod constructors;
    pub mod hull;
    pub mod kinds;
    pub mod level;
    pub mod opaque;
    pub mod padding;
    pub mod pair;
    pub mod pair_list;
    pub mod pointers;
    pub mod results;
    pub mod shapes;
    pub mod status;
    pub mod stored;
    pub mod tree;
    pub mod walk;
    pub mod world;
}

mod answers;
mod batches;
mod fields;
mod levels;
mod pairs;
mod stored_forms;
mod twins;
mod worlds;

use capi::*;
use widehit_fuzz::Input;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let stored = twins::Stored::open(input);
    let checks = [
        pairs::pair,
        pairs::list,
        batches::batch,
        batches::trees,
        levels::level,
        fields::field,
        stored_forms::damaged,
        stored_forms::hull,
        stored_forms::compound,
        worlds::world,
    ];
    checks[usize::from(input.byte()) % checks.len()](input, &stored);
});
