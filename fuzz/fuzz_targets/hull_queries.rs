//! Hulls in any place, against every kind of shape: the back ends against each other.

#![no_main]

use widehit::{BakedHull, Vec3};
use widehit_fuzz::Input;
use widehit_fuzz::hulls::exercise;

fn build(input: &mut Input) -> Option<BakedHull> {
    let choice: u8 = input.byte();
    let count = usize::from(choice % 32);
    match choice >> 5 {
        0 => BakedHull::cylinder(input.float(), input.float(), 3 + count).ok(),
        1 => BakedHull::cone(input.float(), input.float(), 3 + count).ok(),
        _ => {
            BakedHull::from_points(&(0..count).map(|_| input.vector()).collect::<Vec<Vec3>>()).ok()
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    if let (Some(first), Some(second)) = (build(input), build(input)) {
        exercise(&first.hull(), &second.hull(), input);
    }
});
