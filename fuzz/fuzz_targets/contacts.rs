//! Separations, manifolds and casts: the back ends against each other, and against the oracle.

#![no_main]

use widehit::traits::{Collides, Intersects};
use widehit::{Aabb, Capsule, Cylinder, Obb, Sphere, Triangle, Vec3};
use widehit_fuzz::support::contact_checks as checks;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::{Input, each_capsule_pair, each_cylinder_pair, each_volume_pair, in_range};

fn check<A: Sample + Collides<B> + Intersects<B>, B: Sample>(skip: &mut u8, input: &mut Input) {
    *skip = skip.wrapping_sub(1);
    if *skip != u8::MAX {
        return;
    }
    let (margin, len): (f32, u8) = (input.float(), input.byte() % 12);
    let [first, second]: [(A, B, Vec3); 2] =
        [(); 2].map(|()| (input.shape(), input.shape(), input.vector()));
    checks::pairwise(
        &Vec::from_iter((0..len).map(|row| [first, second][usize::from(row % 3 == 1)])),
        margin,
    );

    let (a, b, motion) = first;
    if a.is_hollow() || b.is_hollow() {
        assert_eq!(
            (a.separation(&b), a.manifold(&b, margin), a.sweep_against(motion, &b)),
            (None, None, None)
        );
    } else if in_range(&a) && in_range(&b) {
        checks::contacts(&(a, b), margin.max(0.0));
        // The oracle of a cast is slow.
        if len == 1 && in_range(&motion) {
            checks::cast(&(a, b), motion);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let skip: &mut u8 = &mut (input.byte() % 31);
    each_volume_pair!(check(skip, input));
    each_capsule_pair!(check(skip, input));
    check::<Sphere, Triangle>(skip, input);
    check::<Triangle, Capsule>(skip, input);
    check::<Aabb, Triangle>(skip, input);
    check::<Triangle, Obb>(skip, input);
    each_cylinder_pair!(check(skip, input));
    check::<Cylinder, Triangle>(skip, input);
    check::<Vec3, Cylinder>(skip, input);
});
