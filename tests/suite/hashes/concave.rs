//! The hashes of concave things that move.

use widehit::{Chunk, Obb, Swing, Vec3};

use super::{add_hit, add_manifold, add_separation, pin};
use crate::support::compounds::{HULLS, scattered};
use crate::support::rng::Rng;
use crate::support::{levels, surfaces};

#[test]
fn compounds_and_swings() {
    let hall = levels::bake(&levels::hall());
    pin(0xa523be629d2def33, |backend, hash| {
        let (rng, level) = (&mut Rng(36), hall.bsp().with_backend(backend));
        let baked = [5, 30].map(|count| scattered(rng, count, 1.5));
        baked.iter().flat_map(|it| it.as_bytes()).for_each(|&byte| hash.add(byte.into()));
        for _ in 0..40 {
            let center = rng.vector(-6.0, 6.0);
            let [a, b] = baked.each_ref().map(|it| {
                it.compound()
                    .placed(center + rng.vector(-2.0, 2.0), rng.quat(), 1.0)
                    .with_backend(backend)
            });
            let prop = surfaces::Prop::random(rng, 1.0, &HULLS).at(center + rng.vector(-4.0, 4.0));
            let [block, beam] = [0.0, 2.0]
                .map(|x| Obb::from_quat(center + Vec3::X * x, rng.vector(0.1, 1.0), rng.quat()));
            let [own, other] =
                [(); 2].map(|()| Swing::new(center, rng.vector(-2.0, 2.0), rng.vector(-3.0, 3.0)));
            hash.add_floats(&a.aabb());
            a.contacts(&b, 0.1).for_each(|[i, j], patch| {
                hash.add((i * 100 + j) as u64);
                add_manifold(patch, hash);
            });
            level.contacts(&a, 0.1).for_each(|_, patch| add_manifold(patch, hash));
            add_separation(b.separation(&prop).map(|it| it.1), hash);
            add_hit(prop.sweep_against(own.translation, &b), hash);
            let swung = [
                prop.swing_against(&own, &a, &other),
                block.swing_against(&own, &beam, &other),
                level.swing(&prop, &own).map(|it| it.1),
            ];
            for hit in swung.iter().flatten() {
                hash.add_floats(&[
                    Vec3::new(hit.time, hit.depth, hit.stopped_early.into()),
                    hit.normal,
                    hit.point,
                ]);
            }
        }
    });
}

#[test]
fn meshes() {
    let baked = [levels::hall(), levels::terrain(9)].map(|it| levels::bake(&it));
    let mut memory = baked.each_ref().map(|it| vec![Chunk::ZERO; it.bsp().unpacked_chunks()]);
    let [first, second] = &mut memory;
    let (hall, hills) =
        (baked[0].bsp().unpack(first).unwrap(), baked[1].bsp().unpack(second).unwrap());
    pin(0xcb006a936d1d88f7, |backend, hash| {
        let (rng, hall) = (&mut Rng(37), hall.with_backend(backend));
        for _ in 0..20 {
            let hills = hills
                .placed(rng.vector(-9.0, 9.0), rng.quat(), rng.range(0.05, 0.5))
                .with_backend(backend);
            let room = &mut [[0; 2]; 2_000];
            hall.touching_triangles(hills, room)
                .unwrap()
                .as_flattened()
                .iter()
                .for_each(|&it| hash.add(it.into()));
            add_separation(hall.separation(hills, f32::INFINITY).map(|it| it.1), hash);
        }
    });
}
