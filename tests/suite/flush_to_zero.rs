//! Console engines turn subnormal numbers off. Inside the contract's range that changes no answer.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![allow(unsafe_code, reason = "only assembly can set the mode")]

use std::arch::asm;
use std::fmt::Debug;
use std::hint::black_box;

use widehit::traits::{Collides, Intersects, Transform};
use widehit::{Aabb, Affine, Capsule, Cylinder, Obb, Ray, Sphere, Triangle, Vec3, VecTree, Walk};

use crate::support::contact_checks::hard_pair;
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

#[track_caller]
fn same_either_way<T: PartialEq + Debug>(case: impl Debug, query: impl Fn() -> T) {
    // The compiler assumes the default mode, and must not move the work across the switch.
    let query: &dyn Fn() -> T = &query;
    let gradual = black_box(query)();
    toggle_flushing();
    let flushed = black_box(query)();
    toggle_flushing();
    assert_eq!(flushed, gradual, "{case:?}");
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
            same_either_way((a, b, motion), || {
                (a.separation(&b), a.manifold(&b, 0.1 * size), a.sweep_against(motion, &b))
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
        same_either_way((first, second, motion), || {
            (
                a.intersects(&b),
                a.separation(&b),
                a.manifold(&b, 0.1 * size),
                a.sweep_against(motion, &b),
            )
        });
    }
}

#[test]
fn worlds() {
    same_either_way("a world", || {
        crate::support::world_model::transcript::story(widehit::Backend::best())
    });
}
