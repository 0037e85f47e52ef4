//! Casts that turn, against dense sampling.

#![no_main]

use widehit::traits::Convex;
use widehit::{Capsule, Cylinder, Obb, Sphere, Swing, Triangle};
use widehit_fuzz::support::oracle::Exact;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::support::swings::{Swinging, check};
use widehit_fuzz::{Input, in_range};

fn swing(input: &mut Input) -> Swing {
    match input.byte() % 4 {
        0 => Swing::REST,
        _ => Swing::new(input.vector(), input.vector(), input.vector()),
    }
}

fn pair<A: Sample + Exact + Convex, B: Sample + Exact + Convex>(input: &mut Input) {
    let (mover, target, own, other) =
        (input.shape::<A>(), input.shape::<B>(), swing(input), swing(input));
    let found = mover.swing_against(&own, &target, &other);
    assert!(found.is_none_or(|hit| (0.0..=1.0).contains(&hit.time)), "{found:?}");
    // Faster than this, the samples would be too few.
    let is_tame = |it: &Swing| {
        [it.pivot, it.translation, it.rotation].iter().all(|it| in_range(it) && it.length() < 32.0)
    };
    let are_sound: bool =
        in_range(&mover) && in_range(&target) && !mover.is_empty() && !target.is_empty();
    if are_sound
        && mover.body().size() + target.body().size() > 1e-3
        && is_tame(&own)
        && is_tame(&other)
    {
        check(
            [Swinging(mover.body(), own), Swinging(target.body(), other)],
            found,
            &(mover, target),
        );
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    match input.byte() % 8 {
        0 => pair::<Obb, Obb>(input),
        1 => pair::<Obb, Triangle>(input),
        2 => pair::<Capsule, Obb>(input),
        3 => pair::<Capsule, Capsule>(input),
        4 => pair::<Cylinder, Obb>(input),
        5 => pair::<Cylinder, Cylinder>(input),
        6 => pair::<Cylinder, Triangle>(input),
        _ => pair::<Triangle, Sphere>(input),
    }
});
