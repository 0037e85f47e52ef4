//! The part of the suite that shows that another target agrees with the host. It builds in a third
//! of the time, and `.ci/cross` runs it under emulation.

#[macro_use]
mod support;

#[path = "suite/cases.rs"]
mod cases;
#[path = "suite/flush_to_zero.rs"]
mod flush_to_zero;
#[path = "suite/hashes/mod.rs"]
mod hashes;
