//! Baking any soup, and its queries against brute force.

#![no_main]

use widehit::{Aabb, Bsp, Capsule, Obb, Ray, Sphere, Triangle, Vec3, Walk};
use widehit_fuzz::support::level_checks::{self as checks, Walker};
use widehit_fuzz::support::levels::bake_with;
use widehit_fuzz::support::stored::exercise;
use widehit_fuzz::{Input, in_range};

fn moving<M: Walker>(forms: &[Bsp], center: Vec3, motion: Vec3, up: Vec3) {
    let (level, mover) = (forms[0], M::standing(center, Vec3::Y, 0.5, 1.0));
    checks::query(forms, &mover);
    checks::sweep(forms, &mover, motion);
    // The contract measures a mover that is thinner than its slop differently.
    if level.slop(&mover) < 1e-3 && motion.length() < 1e3 {
        level.triangle(0).iter().for_each(|triangle| checks::sweep_pair(&mover, motion, triangle));
        let moved = checks::agreed(forms, |level| {
            level.walk(&mover, motion, &Walk::new(up).with_step_height(0.3))
        });
        let after = M::standing(center + moved.offset, Vec3::Y, 0.499, 0.999);
        let was_clear: bool = !level.query(&M::standing(center, Vec3::Y, 0.51, 1.01)).any();
        assert!(!was_clear || !level.query(&after).any(), "{mover:?} {motion:?} {moved:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let (choice, point, motion, up) =
        (input.byte(), input.vector(), input.vector(), input.vector());
    let mut corners: Vec<Vec3> =
        std::iter::from_fn(|| (!input.0.is_empty()).then(|| input.vector())).take(60).collect();
    corners.retain(|corner| corner.is_finite() && corner.length() < 1e9);
    let soup: Vec<Triangle> = corners
        .windows(3)
        .step_by(1 + usize::from(choice >> 7) * 2)
        .map(|c| Triangle::new(c[0], c[1], c[2]))
        .collect();

    let (baked, mut memory) =
        (bake_with(&soup, |builder| builder.with_solid_outside(choice & 64 != 0), &[]), Vec::new());
    let level = Bsp::from_bytes(baked.as_bytes()).unwrap();
    assert_eq!(level.query(&level.aabb()).count(), baked.report().triangles);
    if !(soup.iter().all(in_range) && in_range(&point) && in_range(&motion)) {
        exercise(&level, point, motion);
        return;
    }
    let forms: Vec<Bsp> = checks::forms(&level, &mut memory);
    match choice % 6 {
        0 => checks::cast(&forms, &Ray::new(point, motion).with_max_distance(16.0)),
        1 => checks::query(
            &forms,
            &Obb::from_quat(point, [0.0, 1.0, 2.0], [motion.x, motion.y, motion.z, 1.0]),
        ),
        2 => moving::<Sphere>(&forms, point, motion, up),
        3 => moving::<Aabb>(&forms, point, motion, up),
        4 => moving::<Capsule>(&forms, point, motion, up),
        _ => {
            checks::agreed(&forms, |level| {
                (level.is_solid(point), level.line_of_sight(point, motion))
            });
            assert_eq!(
                level.line_of_sight(point, motion),
                level.cast(&Ray::between(point, motion)).is_none()
            );
            assert_eq!(level.cells_near_to_far(point).next(), Some(level.cell_at(point)));
        }
    }
});
