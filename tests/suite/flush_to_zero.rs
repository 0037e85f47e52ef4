//! Console engines turn subnormal numbers off. That changes an answer only where products underflow, and
//! then to another that keeps the contract.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code, reason = "only assembly can set the mode")]

use std::arch::asm;
use std::fmt::Debug;
use std::hint::black_box;

use widehit::traits::{Collides, Intersects, Transform};
use widehit::{
    Aabb, Affine, Capsule, Cylinder, Manifold, Obb, Ray, Separation, ShapeHit, Sphere, Triangle,
    Vec3, VecTree, Walk,
};

use crate::support::contact_checks::{Judge, hard_pair};
use crate::support::hulls::Rock;
use crate::support::level_checks::{Walker, forms};
use crate::support::levels::{bake, hall, mapped, rays, view};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, affine, uniform};
use crate::support::touching::near_touching;

/// The least sum of two sizes for which the contract holds: 2^-20.
const SMALLEST: f32 = 1.0 / 1_048_576.0;

/// The margin of a manifold, per unit of that sum.
const MARGIN: f32 = 0.1;

/// Turns flushing on or off, for this thread's results and operands alike.
fn toggle_flushing() {
    // SAFETY: this changes only how this thread rounds what is below 2^-126.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!("stmxcsr [{0}]", "xor dword ptr [{0}], 0x8040", "ldmxcsr [{0}]", in(reg) &mut 0_u32);
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("mrs {0}, fpcr", "eor {0}, {0}, #0x1000000", "msr fpcr, {0}", out(reg) _);
    }
}

fn either_way<T>(query: &dyn Fn() -> T) -> [T; 2] {
    // The compiler assumes the default mode, and must not move the work across the switch.
    let gradual = black_box(query)();
    toggle_flushing();
    let flushed = black_box(query)();
    toggle_flushing();
    [gradual, flushed]
}

#[track_caller]
fn same_either_way<T: PartialEq + Debug>(case: impl Debug, query: impl Fn() -> T) {
    let [gradual, flushed] = either_way(&query);
    assert_eq!(flushed, gradual, "{case:?}");
}

type Contacts = (Option<Separation>, Option<Manifold>, Option<ShapeHit>);

/// The edges of a hard pair may be a millionth of its size, and some kernels take their fourth powers. So a small pair
/// may get other contacts, which the oracle then judges.
#[track_caller]
fn same_or_right<A: Exact, B: Exact>(
    pair: &(A, B),
    (size, motion): (f32, Vec3),
    query: &dyn Fn() -> Contacts,
) {
    let [gradual, flushed] = either_way(query);
    if size >= 1.0 {
        assert_eq!(flushed, gradual, "{pair:?} by {motion:?}");
    } else if let Some(mut judge) = (flushed != gradual).then(|| Judge::new(pair)).flatten() {
        judge.separation(&flushed.0.unwrap());
        judge.manifold(flushed.1.as_ref(), MARGIN * size);
        judge.cast(flushed.2.as_ref(), motion);
    }
}

#[test]
#[should_panic = "halved"]
fn the_mode_takes_effect() {
    same_either_way("halved", || (black_box(f32::MIN_POSITIVE) / 2.0).to_bits());
}

#[test]
fn pairs_that_all_but_touch() {
    fn check<A: Sample + Transform + Intersects<B>, B: Sample>() {
        let mut rng = Rng(90);
        for _ in 0..rounds(2_000) {
            let (a, b) = near_touching::<A, B>(&mut rng);
            same_either_way((a, b), || a.intersects(&b));
            let map = affine(&mut rng, a.body().size() as f32);
            same_either_way((a, map), || a.transform(map));
        }
    }
    each_volume_pair!(check());
    check::<Sphere, Triangle>();
    check::<Aabb, Triangle>();
    check::<Obb, Triangle>();
    check::<Capsule, Triangle>();
    check::<Ray, Triangle>();
    check::<Ray, Sphere>();
    check::<Ray, Obb>();
}

#[test]
fn trees_and_levels_of_every_size() {
    fn moves<M: Walker>(level: &widehit::Bsp, ray: &Ray, unit: f32) -> impl PartialEq + Debug {
        let mover = M::standing(ray.origin, Vec3::Y, 0.2 * unit, 0.4 * unit);
        let (motion, walk) =
            (ray.direction * unit, Walk::new(Vec3::Y).with_step_height(0.3 * unit));
        (
            level.query(&mover).count(),
            level.sweep(&mover, motion),
            level.walk(&mover, motion, &walk),
        )
    }
    let mut rng = Rng(91);
    for unit in [1.0 / 65_536.0, 1.0, 65_536.0] {
        let map =
            Affine::from_scale_rotation_translation([unit; 3], [0.0, 0.0, 0.0, 1.0], [0.0; 3]);
        let obbs: Vec<_> =
            uniform::<Obb>(&mut rng, 500, 9.0).iter().map(|obb| obb.transform(map)).collect();
        same_either_way(unit, || {
            let (mut tree, mut pairs) = (VecTree::new(), Vec::new());
            tree.rebuild(&obbs).unwrap();
            tree.pairs().for_each(|a, b| pairs.push([a, b]));
            pairs
        });

        let (triangles, mut memory) = (mapped(&hall(), map), Vec::new());
        let baked = bake(&triangles);
        let forms = forms(&baked.bsp(), &mut memory);
        for ray in rays(&mut rng, &triangles, rounds(300)) {
            let level = &rng.pick(&forms);
            same_either_way(ray, || (level.cast(&ray), level.is_solid(ray.origin)));
            let row = view(&ray, [200, 1]);
            same_either_way(ray, || {
                level.cast_many(&row[90..110], &mut [None; 20]).unwrap().to_vec()
            });
            same_either_way(ray, || moves::<Sphere>(level, &ray, unit));
            same_either_way(ray, || moves::<Aabb>(level, &ray, unit));
            same_either_way(ray, || moves::<Capsule>(level, &ray, unit));
        }
    }
}

#[test]
fn contacts_of_hard_pairs() {
    fn check<A: Sample + Collides<B>, B: Sample>() {
        let mut rng = Rng(149);
        for _ in 0..rounds(300) {
            let (a, b) = hard_pair::<A, B>(&mut rng);
            let size = (a.body().size() + b.body().size()) as f32;
            let motion = rng.vector(-size, size);
            if size < SMALLEST {
                continue;
            }
            same_or_right(&(a, b), (size, motion), &|| {
                (a.separation(&b), a.manifold(&b, MARGIN * size), a.sweep_against(motion, &b))
            });
        }
    }
    each_volume_pair!(check());
    each_capsule_pair!(check());
    check::<Triangle, Capsule>();
    check::<Obb, Triangle>();
    check::<Cylinder, Cylinder>();
    check::<Cylinder, Obb>();
    check::<Cylinder, Triangle>();
}

#[test]
fn capsules_whose_products_underflow() {
    let along_x =
        |[from, to]: [f32; 2], y, z, radius| Capsule::new([from, y, z], [to, y, z], radius);
    let a = along_x([-1.769_235_8e-7, -3.106_876_5e-8], -5.7e-6, -3.2e-6, 4.8e-6);
    let b = along_x([-3.243_238e-8, -3.093_530_8e-8], -1.1e-5, -1.3e-5, 1.3e-5);
    let (size, motion) = (3.6e-5, Vec3::new(-2.8e-5, -2.2e-5, -3e-5));
    let query = || (a.separation(&b), a.manifold(&b, MARGIN * size), a.sweep_against(motion, &b));
    let [gradual, flushed] = either_way(&query);
    assert_ne!(flushed, gradual, "nothing is left for the oracle to judge");
    same_or_right(&(a, b), (size, motion), &query);
}

#[test]
fn hard_pairs_of_hulls() {
    let mut rng = Rng(183);
    for _ in 0..rounds(500) {
        let (first, second) = hard_pair::<Rock, Rock>(&mut rng);
        let size = (first.body().size() + second.body().size()) as f32;
        let (baked, motion) = ([first.bake(), second.bake()], rng.vector(-size, size));
        if size < SMALLEST {
            continue;
        }
        let (a, b) = (first.place(&baked[0]), second.place(&baked[1]));
        same_either_way((first, second), || a.intersects(&b));
        same_or_right(&(first, second), (size, motion), &|| {
            (a.separation(&b), a.manifold(&b, MARGIN * size), a.sweep_against(motion, &b))
        });
    }
}

#[test]
fn worlds() {
    same_either_way("a world", || {
        crate::support::world_model::transcript::story(widehit::Backend::best())
    });
}
