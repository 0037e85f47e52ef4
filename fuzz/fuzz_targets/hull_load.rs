//! Damaged hulls. The checksum is made right, so that the damage reaches the checks behind it.

#![no_main]

use widehit::{BakedHull, Hull};
use widehit_fuzz::Input;
use widehit_fuzz::hulls::exercise;
use widehit_fuzz::support::stored::{reseal, words};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let choice: u8 = input.byte();
    // Without a radius or a height, it is a segment, a polygon or a point.
    let [radius, height] = [choice & 3, choice >> 2 & 3].map(f32::from);
    let build = if choice & 16 == 0 { BakedHull::cylinder } else { BakedHull::cone };
    let sound: BakedHull = build(radius, height, 3 + usize::from(choice >> 5)).unwrap();

    let mut stored: Vec<u32> = words(bytes);
    if choice != b'W' {
        stored = words(sound.as_bytes());
        let target: &mut [u8] = bytemuck::cast_slice_mut(&mut stored);
        for _ in 0..input.byte() % 16 {
            let [low, high, value] = [(); 3].map(|()| input.byte());
            target[usize::from(u16::from_le_bytes([low, high])) % target.len()] = value;
        }
    }
    if stored.len() > 3 {
        reseal(&mut stored);
    }
    for bytes in [bytes, bytemuck::cast_slice(&stored)] {
        match Hull::from_bytes(bytes) {
            Ok(hull) => {
                [hull, sound.hull()].iter().for_each(|other| exercise(&hull, other, &mut input))
            }
            Err(error) => assert!(error.to_string().contains("hull")),
        }
    }
});
