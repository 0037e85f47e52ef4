//! Damaged levels. The checksum is made right, so that the damage reaches the checks behind it.

#![no_main]

use widehit::{Bsp, include_bsp};
use widehit_fuzz::Input;
use widehit_fuzz::support::stored::{exercise, reseal, words};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut stored: Vec<u32> = words(bytes);
    let mut input = Input(bytes);
    let (is_patch, point, motion) = (input.byte() != b'W', input.vector(), input.vector());
    if is_patch {
        stored = words(include_bsp!("../../tests/data/version-1.bsp"));
        let target: &mut [u8] = bytemuck::cast_slice_mut(&mut stored);
        for &[low, high, value] in input.0.as_chunks().0 {
            target[usize::from(u16::from_le_bytes([low, high])) % target.len()] = value;
        }
    }
    if stored.len() > 3 {
        reseal(&mut stored);
    }
    match Bsp::from_bytes(bytemuck::cast_slice(&stored)) {
        Ok(level) => _ = exercise(&level, point, motion),
        Err(error) => assert!(error.to_string().contains("BSP")),
    }
});
