//! Cylinders and rounded hulls in levels, height fields, worlds and compounds, against the calls for one pair.

use widehit::{AnyShape, Backend, Compound, Layers, Ray, ShapeHit, Sphere, Swing, Vec3, VecWorld};

use crate::support::compounds::{HULLS, check_pair, check_ray, scattered_by};
use crate::support::level_checks::{agreed, forms};
use crate::support::levels::{bake, hall, rays};
use crate::support::rng::Rng;
use crate::support::surfaces::{CURVED, Maker, PLAIN};
use crate::support::terrain::Terrain;
use crate::support::terrain_checks::{check_sent_up, check_shape, heading, twins};
use crate::support::{assert_reached, rounds};

/// So many rounds for each curved prop.
fn makers(count: usize) -> impl Iterator<Item = Maker> {
    CURVED.into_iter().cycle().take(rounds(count) * CURVED.len())
}

/// Curved as often as not.
fn any(rng: &mut Rng, reach: f32) -> AnyShape<'static> {
    let make = if rng.one_in(2) { PLAIN } else { rng.pick(&CURVED) };
    make(rng, 1.0, &HULLS).at(rng.vector(-reach, reach))
}

fn first<T>(hits: impl Iterator<Item = (T, ShapeHit)>) -> Option<(T, ShapeHit)> {
    hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)))
}

#[test]
fn a_level_gives_the_answers_of_its_triangles_wherever_it_is_placed() {
    let (mut rng, triangles, mut memory, mut hits) = (Rng(3420), hall(), Vec::new(), 0);
    let baked = bake(&triangles);
    let forms = forms(&baked.bsp(), &mut memory);
    for make in makers(100) {
        let (ray, prop) = (rays(&mut rng, &triangles, 1)[0], make(&mut rng, 1.0, &HULLS));
        let (center, motion) = (ray.origin + rng.vector(-1.0, 1.0), ray.direction * 6.0);
        let (shape, case) = (prop.at(center), (prop, center, motion));
        agreed(&forms, |level| {
            (level.query(&shape).count(), level.sweep(&shape, motion), level.nearest(&shape, 9.0))
        });

        let level = match rng.below(2) {
            0 => (&forms[0]).into(),
            _ => forms[0].placed(rng.vector(-1.0, 1.0), rng.quat(), rng.pick(&[0.5, 1.0, 1.5])),
        };
        let shape = prop.at(center.transform(level.pose()));
        let gap = |index| shape.separation(&level.triangle(index).unwrap()).unwrap().distance;
        let (gaps, mut touched) = (Vec::from_iter((0..triangles.len()).map(gap)), Vec::new());
        level.query(&shape).for_each(|face| touched.push(face.index));
        for (index, &gap) in gaps.iter().enumerate() {
            assert!(
                gap.abs() < 1e-3 || touched.contains(&index) == (gap < 0.0),
                "{index} {case:?}"
            );
        }
        let (least, swept) =
            (gaps.into_iter().fold(f32::MAX, f32::min), level.sweep(&shape, motion));
        if least < 1e-3 {
            assert!(least > -1e-3 || swept.unwrap().1.starts_inside(), "{case:?}");
            continue;
        }
        let nearest = level.nearest(&shape, f32::INFINITY).unwrap().1.distance;
        assert!((nearest - least).abs() < 1e-3, "{nearest} {least} {case:?}");
        let each =
            level.triangles().filter_map(|(_, it)| Some(((), shape.sweep_against(motion, &it)?)));
        let (found, expected) = (swept.map(|it| it.1), first(each).map(|it| it.1));
        // Only the way along the normal is promised, so a graze may come sooner or later.
        let steepness = found.or(expected).map_or(0.0, |hit| -hit.normal.dot(motion));
        let [time, own] = [found, expected].map(|hit| hit.map_or(1.0, |hit| hit.time));
        assert!((time - own).abs() * steepness < 1e-3, "{found:?} {expected:?} {case:?}");
        hits += usize::from(found.is_some());
    }
    assert_reached(hits, 10);
}

#[test]
fn a_height_field_answers_as_its_baked_twin_and_sends_them_up() {
    let (rng, mut sent) = (&mut Rng(3421), 0);
    for make in makers(10) {
        let mut terrain = Terrain::random(rng, 24);
        let (field, baked) = (terrain.field(), terrain.baked());
        for _ in 0..12 {
            let prop = make(rng, 1.0, &HULLS);
            let lift = prop.reach_below(Vec3::Y) * rng.pick(&[0.0, 0.9, 1.0]);
            let center = terrain.point_near(rng) + Vec3::Y * lift;
            let motion = heading(rng, &terrain) * rng.pick(&[0.0, 1.0, 20.0]);
            let twins = twins(&field.bsp(), &baked.bsp());
            check_shape(&twins, (prop, center), motion, rng.pick(&[0.0, 0.02, 0.5]));
        }

        terrain = Terrain::rolling(24);
        let field = terrain.field();
        let forms = Vec::from_iter(Backend::available().map(|on| field.bsp().with_backend(on)));
        for _ in 0..4 {
            let prop = make(rng, 0.7, &HULLS);
            let ground = terrain.point(10 + rng.below(4), 10 + rng.below(4));
            let center = ground + rng.vector(-0.3, 0.3) * prop.size();
            if forms[0].query(&prop.at(center)).any() {
                check_sent_up(&forms, (prop, center));
                sent += 1;
            }
        }
    }
    assert!(sent > rounds(10), "{sent}");
}

#[test]
fn a_world_gives_the_answers_of_its_colliders() {
    let mut rng = Rng(3422);
    for _ in 0..rounds(3) {
        let (mut world, shapes) = (VecWorld::new(), [(); 60].map(|()| any(&mut rng, 3.0)));
        let all = shapes.map(|shape| (world.insert(shape, Layers::ALL, 0).unwrap(), shape));
        world.update().unwrap();
        let pairs = (0..60).flat_map(|i| (i + 1..60).map(move |j| (all[i], all[j])));
        let touching = Vec::from_iter(pairs.filter(|(a, b)| a.1.intersects(&b.1)));
        assert!(touching.len() > 10);
        assert!(world.pairs().unwrap().touching().eq(touching.iter().map(|(a, b)| (a.0, b.0))));
        let mut patches = 0;
        world.pairs().unwrap().manifolds(0.0).for_each(|a, b, _| {
            assert!(touching.iter().any(|it| (it.0.0, it.1.0) == (a.collider, b.collider)));
            patches += 1;
        });
        assert!(patches > touching.len() / 2);

        for _ in 0..40 {
            let (probe, motion, view) = (any(&mut rng, 5.0), rng.vector(-6.0, 6.0), world.view());
            assert_eq!(view.overlaps(&probe), shapes.iter().any(|it| probe.intersects(it)));
            let ray = Ray::new(probe.aabb().center(), motion);
            let hits = all.iter().filter_map(|(handle, it)| Some((*handle, ray.cast(it)?)));
            assert_eq!(
                view.cast(&ray).map(|(part, hit)| (part.collider, hit)),
                hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
            );
            if view.overlaps(&probe) {
                continue;
            }
            let hits =
                all.iter().filter_map(|(at, it)| Some((*at, probe.sweep_against(motion, it)?)));
            assert_eq!(
                view.sweep(&probe, motion).map(|(part, hit)| (part.collider, hit)),
                first(hits)
            );
            let gaps = all.iter().filter_map(|(at, it)| Some((*at, probe.separation(it)?)));
            assert_eq!(
                view.nearest(&probe, 99.0, &mut [None])[0].map(|(part, gap)| (part.collider, gap)),
                gaps.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
            );
        }
    }
}

#[test]
fn a_list_of_pairs_gives_the_bits_of_each_pair() {
    let mut rng = Rng(3423);
    let pairs = Vec::from_iter((0..rounds(600)).map(|_| (any(&mut rng, 0.7), any(&mut rng, 0.7))));
    let (listed, mut out) = (|| pairs.iter().map(|(a, b)| (a, b, 0.1)), vec![None; pairs.len()]);
    AnyShape::manifolds_pairwise(listed(), &mut out).unwrap();
    for ((a, b, margin), found) in listed().zip(&out) {
        assert_eq!(*found, a.manifold(b, margin), "{a:?} {b:?}");
    }
    assert!(out.iter().flatten().count() > pairs.len() / 4);
}

#[test]
fn a_stored_compound_gives_the_answers_of_its_parts() {
    let (mut rng, mut touching) = (Rng(3424), 0);
    for make in makers(4) {
        let count = rng.pick(&[1, 5, 12]);
        let baked = scattered_by(make, &mut rng, count, 1.5);
        for _ in 0..20 {
            let whole = Compound::from_bytes(baked.as_bytes()).unwrap();
            let whole =
                whole.placed(rng.vector(-1.0, 1.0), rng.quat(), rng.pick(&[1.0, 0.4, -1.5]));
            let [pivot, motion, turn] = [1.0, 4.0, 2.0].map(|size| rng.vector(-size, size));
            let (other, swing) = (any(&mut rng, 1.5), Swing::new(pivot, motion, turn));
            touching += usize::from(check_pair(&whole, &other, &swing, rng.pick(&[0.0, 0.1, 1.0])));
            check_ray(&whole, &Ray::new(motion, pivot - motion));
            assert!(whole.parts().all(|part| whole.aabb().contains(&part.aabb())));
            let gaps = whole.parts().map(|part| part.separation(&motion).unwrap().distance);
            let clearance = whole.clearance(&Sphere::new(motion, 0.0));
            assert!(
                (clearance - gaps.fold(f32::MAX, f32::min)).abs() < 1e-3,
                "{whole:?} {motion:?}"
            );
        }
    }
    assert!(touching > rounds(8), "{touching}");
}
