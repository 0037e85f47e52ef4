//! Two placed meshes, against every pair of their triangles.

#![no_main]

use widehit::{Swing, Triangle, Vec3};
use widehit_fuzz::support::meshes::{Place, check, check_casts};
use widehit_fuzz::{Input, in_range};

fn place(input: &mut Input) -> Option<Place> {
    if input.byte() < 128 {
        return Some((Vec3::ZERO, [0.0, 0.0, 0.0, 1.0], 1.0));
    }
    let (position, axis, scale) = (input.vector(), input.vector(), input.float());
    (in_range(&position) && in_range(&axis) && (1.0 / 64.0..=64.0).contains(&scale.abs()))
        .then_some((position, [axis.x, axis.y, axis.z, 1.0], scale))
}

fn mesh(input: &mut Input) -> Vec<Triangle> {
    let count: u8 = 1 + input.byte() % 24;
    let triangles =
        (0..count).map(|_| Triangle::new(input.vector(), input.vector(), input.vector()));
    triangles.filter(in_range).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let (places, ours, theirs) = (place(input).zip(place(input)), mesh(input), mesh(input));
    if let Some(places) = places {
        check([&ours, &theirs], places.into());
        let swing = Swing::new(input.vector(), input.vector(), input.vector());
        let is_tame: bool = in_range(&swing.pivot) && in_range(&swing.translation);
        if is_tame && swing.rotation.length() < 8.0 {
            check_casts([&ours, &theirs], places.into(), &swing);
        }
    }
});
