//! Height fields against the levels that are baked from their triangles.

mod cases;
mod digging;
mod sunk;

use widehit::{Bsp, Capsule, Layers, Ray, Sphere, Vec3, VecBatch, VecWorld, Walk};

use crate::support::level_checks::{agreed, cast_many};
use crate::support::levels::view;
use crate::support::rng::Rng;
use crate::support::surfaces::{Prop, hulls};
use crate::support::terrain::{DIAGONALS, Terrain};
use crate::support::terrain_checks::{check_ray, check_shape, heading, is_below, twins};
use crate::support::{assert_reached, rounds};

/// Gives `check` random fields with their twins: as they are, with some triangles ignored, or with their backs ignored.
fn each_terrain(seed: u64, count: usize, mut check: impl FnMut(&mut Rng, &Terrain, &[Bsp])) {
    let rng = &mut Rng(seed);
    for round in 0..rounds(count) {
        let terrain = Terrain::random(rng, if round % 8 == 0 { 80 } else { 24 });
        let (field, baked) = (terrain.field(), terrain.baked());
        let form = |level| match round % 5 {
            0 => Bsp::ignoring(&level, 1),
            1 => level.ignoring_backs(),
            _ => level,
        };
        check(rng, &terrain, &twins(&form(field.bsp()), &form(baked.bsp())));
    }
}

#[test]
fn triangles_tags_and_cells() {
    each_terrain(320, 40, |_, terrain, twins| {
        let all = agreed(twins, |level| {
            (level.aabb(), level.triangle_count(), Vec::from_iter(level.triangles()))
        })
        .2;
        assert!(twins[0].cell_at(Vec3::ZERO).faces().eq(all.iter().map(|(face, _)| *face)));
        assert_eq!(twins[0].cells_near_to_far(Vec3::ZERO).count(), 1);
        let field = terrain.field();
        for (face, triangle) in &all {
            let ([x, z], middle) =
                (field.cell_of(face.index), (triangle.a + triangle.b + triangle.c) / 3.0);
            assert_eq!(
                [x, z],
                [middle.x / terrain.scale.x, middle.z / terrain.scale.z].map(|at| at as usize)
            );
            assert!(
                triangle.normal().unwrap().y > 0.0
                    && (field.height_at(middle.x, middle.z).unwrap() - middle.y).abs() < 1e-3
            );
        }
        // An answer that is too long to sort comes in the field's own order, and has each triangle once.
        let mut faces = agreed(&twins[..twins.len() - 1], |level| {
            level.query(&level.aabb()).fill(&mut vec![0; all.len()]).unwrap().to_vec()
        });
        faces.sort_unstable();
        assert!(faces.iter().copied().eq(all.iter().map(|(face, _)| face.index as u32)));
    });
}

#[test]
fn rays_packets_and_points() {
    let mut hits = 0;
    each_terrain(321, 60, |rng, terrain, twins| {
        let mut rays = Vec::new();
        for _ in 0..60 {
            let (target, direction) = (terrain.point_near(rng), heading(rng, terrain));
            let ray = Ray::new(target - direction * rng.pick(&[0.0, 1.0, 30.0, 3e3]), direction);
            rays.push(ray.with_max_distance(rng.pick(&[
                0.0,
                1.0,
                2.5,
                40.0,
                f32::INFINITY,
                f32::INFINITY,
            ])));
        }
        hits += rays.iter().filter(|ray| check_ray(twins, ray)).count();
        let eye = Ray::new(terrain.point_near(rng) + Vec3::Y * 3.0, Vec3::new(0.6, -0.8, 0.0));
        rays.extend(view(&eye, [64, 2]));
        rays.extend(
            (0..64_u8).map(|at| Ray::new(eye.origin + Vec3::Z * (f32::from(at) / 512.0), -Vec3::Y)),
        );
        cast_many(twins, &rays);

        let balls =
            VecBatch::from_iter((0..64).map(|_| Sphere::new(terrain.point_near(rng), 0.25)));
        agreed(twins, |level| Vec::from_iter(level.overlaps(&balls, &mut [0]).unwrap().ones()));
        let baked = twins.last().unwrap();
        for _ in 0..40 {
            let point = terrain.point_near(rng) + rng.vector(-0.3, 0.3)
                - Vec3::Y * rng.pick(&[0.0, 0.0, 500.0]);
            let expected = is_below(baked, point, 0.02);
            assert!(
                expected.is_none_or(|expected| twins[0].is_solid(point) == expected),
                "{point:?}"
            );
        }
    });
    assert!(hits > rounds(600), "{hits}");
}

#[test]
fn no_ray_slips_through_a_border() {
    let rng = &mut Rng(322);
    for side in [9, 40, 700] {
        let terrain = Terrain { scale: Vec3::new(0.3, 0.2, 0.7), ..Terrain::rolling(side) };
        let field = terrain.field().with_diagonal(rng.pick(&DIAGONALS));
        for _ in 0..rounds(3_000) {
            let [x, z] = [(); 2].map(|()| 1 + rng.below(side - 3));
            let [from, to] = [[x, z], rng.pick(&[[x + 1, z], [x, z + 1], [x + 1, z + 1]])]
                .map(|[x, z]| terrain.point(x, z));
            let (target, part) = (
                from + (to - from) * rng.pick(&[0.0, 0.5, 0.37]),
                rng.pick(&[0.0, 1e-10, 1e-7, 0.5]),
            );
            let direction = rng.vector(-1.0, 1.0) * part - Vec3::Y;
            let ray = Ray::new(target - direction * rng.pick(&[0.5, 50.0]), direction);
            assert!(
                field
                    .bsp()
                    .cast(&ray.with_max_distance(rng.pick(&[51.0, f32::INFINITY])))
                    .is_some(),
                "{ray:?}"
            );
        }
    }
}

#[test]
fn shapes() {
    let (hulls, mut shallow) = (hulls(), 0);
    each_terrain(323, 50, |rng, terrain, twins| {
        for _ in 0..24 {
            let unit = rng.pick(&[0.3, 1.0, 1.0, 2.5]);
            let prop = Prop::random(rng, unit, &hulls);
            let center = terrain.point_near(rng)
                + Vec3::Y * (prop.reach_below(Vec3::Y) * rng.pick(&[0.0, 0.9, 1.0]));
            let motion = heading(rng, terrain) * rng.pick(&[0.0, 1.0, 20.0]);
            shallow += usize::from(!check_shape(
                twins,
                (prop, center),
                motion,
                rng.pick(&[0.0, 0.02, 0.5]),
            ));
        }
    });
    assert!(shallow > rounds(500), "{shallow}");
}

#[test]
fn placed_in_a_world_and_walked() {
    let (walk, mut grounded) = (Walk::Y_UP.with_step_height(0.3), 0);
    each_terrain(324, 20, |rng, terrain, twins| {
        let pair = [&twins[0], twins.last().unwrap()];
        let (turn, scale) =
            (rng.pick(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.3, 0.02, 1.0]]), rng.pick(&[1.0, 1.125]));
        let placed = pair.map(|level| level.placed([0.5, 2.0, 0.0], turn, scale));
        let start = terrain.point_near(rng).transform(placed[0].pose());
        let mut feet = Vec3 { y: placed[0].aabb().max.y + 0.1, ..start };
        let worlds = placed.map(|level| {
            let mut world = VecWorld::new();
            world.insert(level, Layers::ALL, 0).unwrap();
            world
        });
        // Past the rim it could fall, and come in below the ground.
        while let Some((_, under)) =
            placed[1].cast(&Ray::new(feet + Vec3::Y * 0.3, -Vec3::Y)).filter(|_| !rng.one_in(80))
        {
            let body = Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
            let motion = Vec3::new(0.2, -0.1 - under.distance / 4.0, 0.2 * rng.range(-1.0, 1.0));
            let [step, twin] =
                worlds.each_ref().map(|world| world.view().walk(&body, motion, &walk, None));
            let [moved, other] = placed.map(|level| level.walk(&body, motion, &walk));
            assert_eq!((step, moved), (twin, other));
            let [found, twin] = worlds.each_ref().map(|world| {
                world.view().contacts(&body, 0.1).fill(&mut [None; 64]).unwrap().to_vec()
            });
            assert_eq!(found, twin);
            (feet, grounded) =
                (feet + moved.offset, grounded + usize::from(moved.ground.is_some()));
        }
    });
    assert_reached(grounded, 60);
}
