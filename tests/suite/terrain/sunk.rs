//! Shapes that are deep in a height field, or below it.

use widehit::{Aabb, Backend, BakedHull, Capsule, Layers, Sphere, Vec3, VecWorld, Walk};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{Prop, contacts, deepest, hulls};
use crate::support::terrain::{DIAGONALS, Terrain};
use crate::support::terrain_checks::check_sent_up;

fn flat(sides: [usize; 2]) -> Terrain {
    Terrain::new(sides, [1.0; 3], |_, _| 0.0)
}

#[test]
fn on_a_slope_the_deepest_contact_is_the_way_up_at_any_depth() {
    let (rng, hulls) = (&mut Rng(330), hulls());
    for _ in 0..rounds(600) {
        let [along_x, along_z] = [(); 2].map(|()| rng.pick(&[0.0, 0.0, 0.25, -1.0, 3.0]));
        let slope =
            Terrain::new([17, 17], [1.0; 3], |x, z| (x - 8.0) * along_x + (z - 8.0) * along_z);
        let (field, normal) =
            (slope.field(), Vec3::new(-along_x, 1.0, -along_z).normalized().unwrap());
        let prop = Prop::random(rng, 1.0, &hulls);
        let (below, above) = (prop.reach_below(normal), prop.reach_below(-normal));
        let depth = (below + above) * rng.pick(&[0.3, 0.499, 0.5, 0.501, 0.6, 0.9, 0.99]);
        let center = Vec3::new(8.0, 0.0, 8.0) + normal * (below - depth);
        let (level, shape, tolerance) =
            (field.bsp(), prop.at(center), prop.tolerance(center, 50.0));

        let first = deepest(&contacts(&[level], &shape, 0.02, false)).unwrap();
        let ((_, gap), (_, hit)) =
            (level.nearest(&shape, 0.0).unwrap(), level.sweep(&shape, Vec3::X).unwrap());
        for (found, distance) in [
            (first.normal, first.distance()),
            (-gap.normal, gap.distance),
            (hit.normal, -hit.depth),
        ] {
            let is_right =
                (found - normal).length() < 1e-3 && (distance + depth).abs() <= tolerance;
            assert!(is_right, "{found:?} {distance}, not {normal:?} {depth}: {prop:?} {center:?}");
        }
    }
}

/// Sinks shapes deep into one random field, and tells how many of them touched it well within its rim.
fn sink(rng: &mut Rng, hulls: &[BakedHull]) -> usize {
    let mut terrain = Terrain::random(rng, 40);
    terrain.holes.fill(false);
    let (field, mut tried) = (terrain.field(), 0);
    let forms =
        Vec::from_iter(Backend::available().map(|backend| field.bsp().with_backend(backend)));
    for _ in 0..40 {
        let prop = Prop::random(rng, 0.7, hulls);
        let center = terrain.point_near(rng) - Vec3::Y * (prop.size() * rng.range(0.0, 0.4));
        let (room, Aabb { min, max }) = (3.0 * prop.size(), forms[0].aabb());
        let is_within = (min.x + room..max.x - room).contains(&center.x)
            && (min.z + room..max.z - room).contains(&center.z);
        if is_within && forms[0].query(&prop.at(center)).any() {
            check_sent_up(&forms, (prop, center));
            tried += 1;
        }
    }
    tried
}

#[test]
fn among_hills_terraces_and_cliffs_a_shape_is_sent_up() {
    let (rng, hulls) = (&mut Rng(331), hulls());
    let tried: usize = (0..rounds(200)).map(|_| sink(rng, &hulls)).sum();
    assert!(tried > rounds(250), "{tried}");
}

#[test]
fn a_buried_shape_touches_nothing_but_what_is_buried_with_it() {
    let (field, ball) = (flat([9, 9]).field(), Sphere::new([4.0, -0.51, 4.0], 0.5));
    let level = field.bsp();
    assert!(
        !level.query(&ball).any()
            && !level.contacts(&ball, 1.0).any()
            && level.is_solid(ball.center)
    );

    let mut world = VecWorld::new();
    world.insert(&level, Layers::ALL, 0).unwrap();
    world
        .insert(level.placed([4.25, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0), Layers::ALL, 0)
        .unwrap();
    for x in [0.0, 4.0] {
        world.insert(Aabb::new([x, -2.0, 0.0], [x + 4.0, -1.0, 8.0]), Layers::ALL, 1).unwrap();
    }
    let mut found = Vec::new();
    world.view().contacts(&ball, 0.1).for_each(|part, patch| found.push((part.word, patch.normal)));
    assert_eq!(found, [(1, Vec3::Y); 2]);
}

#[test]
fn tiles_that_are_turned_send_a_shape_up_together() {
    let (rng, hulls) = (&mut Rng(332), hulls());
    let field = Terrain { diagonal: DIAGONALS[2], ..flat([5, 5]) }.field();
    let level = field.bsp();
    for _ in 0..rounds(150) {
        let (turn, scale) = (rng.quat(), rng.pick(&[1.0, 2.0, -1.0]));
        let (pose, mut world) = (level.placed(Vec3::ZERO, turn, scale).pose(), VecWorld::new());
        for corner in [[0.0; 3], [-4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [-4.0, 0.0, -4.0]] {
            world
                .insert(
                    level.placed(Vec3::from(corner).transform(pose), turn, scale),
                    Layers::ALL,
                    0,
                )
                .unwrap();
        }
        let (up, prop) = (pose.axes[1].normalized().unwrap(), Prop::random(rng, 1.0, &hulls));
        let depth = (prop.reach_below(up) + prop.reach_below(-up)) * rng.range(0.55, 0.95);
        let spot = Vec3::new(rng.range(-0.4, 0.4), 0.0, rng.range(-0.4, 0.4)).transform(pose);
        let center = spot + up * (prop.reach_below(up) - depth);
        world.insert(prop.at(center), Layers::ALL, 1).unwrap();
        world.update().unwrap();

        let mut found = Vec::new();
        world.pairs().unwrap().manifolds(0.0).for_each(|_, _, patch| found.push(*patch));
        let is_deep =
            (deepest(&found).unwrap().distance() + depth).abs() <= prop.tolerance(center, 20.0);
        assert!(
            is_deep && found.iter().all(|it| (it.normal - up).length() < 2e-3),
            "{prop:?} {depth} {found:?}"
        );
    }
}

#[test]
fn a_shape_that_is_held_down_is_still_pushed_up() {
    let (field, mut world) = (flat([9, 9]).field(), VecWorld::new());
    let level = field.bsp();
    world.insert(&level, Layers::ALL, 0).unwrap();
    world.insert(Aabb::new([-90.0, 0.0, -90.0], [90.0, 90.0, 90.0]), Layers::ALL, 1).unwrap();
    let mut ground = Vec::new();
    world.view().contacts(&Sphere::new([4.2, -0.3, 4.1], 0.5), 0.0).for_each(|part, patch| {
        ground.extend((part.word == 0).then_some(patch.normal));
    });
    assert!(!ground.is_empty() && ground.iter().all(|normal| normal.y > 0.99), "{ground:?}");
}

#[test]
fn a_walker_comes_up_when_the_ground_rises_around_it() {
    let (rng, walk) = (&mut Rng(333), Walk::Y_UP.with_step_height(0.3));
    let field = Terrain::rolling(40).field();
    let (level, mut world) = (field.bsp(), VecWorld::new());
    world.insert(&level, Layers::ALL, 0).unwrap();
    for _ in 0..rounds(200) {
        let (x, z, depth) = (rng.range(5.0, 35.0), rng.range(5.0, 35.0), rng.range(0.5, 1.7));
        let feet = Vec3::new(x, field.height_at(x, z).unwrap() - depth, z);
        let (fall, bounds) =
            ([0.0, -0.1, 0.0], Aabb::from_center_size(feet + Vec3::Y * 0.9, [0.6, 1.8, 0.6]));
        let body = Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
        let offsets = [
            level.walk(&body, fall, &walk).offset,
            level.walk(&bounds, fall, &walk).offset,
            world.view().walk(&body, fall, &walk, None).moved.offset,
        ];
        for after in offsets.map(|offset| feet + offset) {
            assert!(
                (-0.01..0.3).contains(&(after.y - field.height_at(after.x, after.z).unwrap())),
                "{feet:?} {after:?}"
            );
        }
    }
    let buried = Sphere::new([9.0, -20.0, 9.0], 0.5);
    assert_eq!(level.walk(&buried, -Vec3::Y, &walk).offset, -Vec3::Y);
}

#[test]
fn a_field_is_a_floor_under_another() {
    // The roof is low in one far corner, so its bounds take in the whole cave.
    let tile = flat([9, 9]).field();
    for roof in [2.0, 10.0] {
        let top =
            Terrain::new([17, 9], [1.0; 3], |x, z| if x + z == 0.0 { -1.0 } else { roof }).field();
        let (levels, mut world) = ([top.bsp(), tile.bsp()], VecWorld::new());
        let top = world.insert(&levels[0], Layers::ALL, 0).unwrap();
        for x in [0.0, 8.0] {
            world
                .insert(levels[1].placed([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0), Layers::ALL, 0)
                .unwrap();
        }
        for (x, y) in
            [5.0, 7.9, 16.1].into_iter().flat_map(|x| [0.1, -0.01, -0.4, -1.2].map(|y| (x, y)))
        {
            if x > 16.0 && y < -0.1 {
                continue;
            }
            let (body, mut least) =
                (Aabb::new([x - 0.4, y, 4.0], [x + 0.4, y + 1.5, 4.8]), f32::MAX);
            world.view().contacts(&body, 0.2).for_each(|part, patch| {
                assert!(
                    part.collider != top && patch.normal.y > 0.999,
                    "{x} {y} {part:?} {patch:?}"
                );
                least = least.min(patch.distance());
            });
            let rise = world.view().walk(&body, -Vec3::Y, &Walk::Y_UP, None).moved.offset.y;
            assert!(
                (least - y).abs() < 1e-3 && (rise + y).abs() < 1e-2,
                "{roof} {x} {y}: {least} {rise}"
            );
        }
    }
}

/// Each of these once broke a search: in a crease that hid its farther side, in a gully, or by slipping under a floor.
#[test]
fn shapes_at_the_foot_of_a_cliff() {
    let hulls = hulls();
    for seed in [913, 1_944, 23_038, 34_698, 124_009, 141_727, 168_561, 259_354, 306_633] {
        assert!(sink(&mut Rng(seed), &hulls) > 0, "{seed}");
    }
}
