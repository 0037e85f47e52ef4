//! Shapes that are dropped into blocks and loose triangles, against the rule for a surface's contacts.

#![no_main]

use std::sync::LazyLock;

use widehit::{BakedHull, Bsp, Obb, Triangle, Vec3};
use widehit_fuzz::Input;
use widehit_fuzz::support::level_checks::forms;
use widehit_fuzz::support::levels::{bake, hexahedron};
use widehit_fuzz::support::rng::Rng;
use widehit_fuzz::support::surfaces::{CURVED, PLAIN, Prop, Sunk, check_level, hulls, recut};

static HULLS: LazyLock<Vec<BakedHull>> = LazyLock::new(hulls);

/// A point of a coarse grid, so that faces are often flush.
fn on_grid(input: &mut Input) -> Vec3 {
    Vec3::from([(); 3].map(|()| f32::from(input.byte() % 16) / 4.0))
}

/// A block, or some of its triangles.
fn piece(input: &mut Input) -> impl Iterator<Item = Triangle> + use<> {
    let (choice, corner, size): (u8, Vec3, Vec3) = (input.byte(), on_grid(input), on_grid(input));
    let turn: Vec3 = if choice & 3 == 0 { on_grid(input) } else { Vec3::ZERO };
    let half: Vec3 = size / 2.0 + Vec3::splat(0.125);
    let block = Obb::from_quat(corner + half, half, [turn.x, turn.y, turn.z, 2.0]);
    hexahedron(block.corners()).into_iter().take(if choice & 12 == 0 {
        1 + usize::from(choice >> 6)
    } else {
        12
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let mut rng = Rng(u64::from_le_bytes([(); 8].map(|()| input.byte())));
    let (count, cuts): (u8, u8) = (1 + input.byte() % 5, input.byte() % 3);
    let whole: Vec<Triangle> = (0..count).flat_map(|_| piece(&mut input)).collect();
    let triangles: Vec<Triangle> = recut(&mut rng, &whole, cuts.into());
    let (baked, mut memory) = (bake(&triangles), Vec::new());
    let forms: Vec<Bsp> = forms(&baked.bsp(), &mut memory);
    let prop: Prop = rng.pick(&[[PLAIN; 2], CURVED].concat())(&mut rng, 1.0, &HULLS);
    if let Some(sunk) = Sunk::random(&mut rng, &forms[0], &triangles, prop) {
        check_level(&forms, &sunk, rng.pick(&[0.0, 0.02, 0.5]));
    }
});
