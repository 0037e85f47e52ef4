//! A box that is cut into parts must sink as the whole box does, however deep.

use widehit::{Aabb, AnyShape, BakedCompound, HeightField, Layers, Manifold, Obb, Vec3, VecWorld};

use super::UPRIGHT;
use super::seams::{assert_only_along, paving, routes};
use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{WITHIN, deepest, extruded};

/// The cube from -0.5 to 0.5: in halves, in eighths, in 64, on a thin sole, and in parts that overlap.
fn cut_cubes() -> [BakedCompound; 5] {
    let cut = |[xs, ys, zs]: [&[f32]; 3]| {
        let mut parts = Vec::new();
        for (x, y) in xs.windows(2).flat_map(|x| ys.windows(2).map(move |y| (x, y))) {
            parts.extend(zs.windows(2).map(|z| Aabb::new([x[0], y[0], z[0]], [x[1], y[1], z[1]])));
        }
        parts
    };
    let (whole, halves, quarters) =
        (&[-0.5, 0.5][..], &[-0.5, 0.0, 0.5][..], &[-0.5, -0.25, 0.0, 0.25, 0.5][..]);
    let overlapping =
        vec![Aabb::new([-0.5; 3], [0.5, -0.4, 0.5]), Aabb::new([-0.5, -0.45, -0.5], [0.5; 3])];
    [
        cut([whole, halves, whole]),
        cut([halves; 3]),
        cut([quarters; 3]),
        cut([whole, &[-0.5, -0.48, 0.5], whole]),
        overlapping,
    ]
    .map(|parts| BakedCompound::new(&parts).unwrap())
}

fn turn(rng: &mut Rng) -> [f32; 4] {
    let (slight, any) = (rng.vector(-0.03, 0.03), rng.quat());
    rng.pick(&[UPRIGHT, [0.0, any[0], 0.0, 1.0], [slight.x, any[0], slight.z, 1.0], any])
}

/// The middle and the rotation of a cube that is so deep below y = 0.
fn sunk(rng: &mut Rng, depth: f32) -> (Vec3, [f32; 4]) {
    let (rotation, place) = (turn(rng), rng.vector(-1.5, 1.5));
    let place = rng.pick(&[place, place, Vec3::new(0.25, 0.0, 0.5)]);
    let lowest = Obb::from_quat(Vec3::ZERO, [0.5; 3], rotation).aabb().min.y;
    (Vec3 { y: -lowest - depth, ..place }, rotation)
}

const DEPTHS: [f32; 7] = [0.005, 0.012, 0.03, 0.1, 0.26, 0.3, 0.45];

#[test]
fn in_a_floor_of_any_make() {
    let (mut rng, cubes, tiles) =
        (Rng(360), cut_cubes(), [paving([8; 2], 1.0), paving([12; 2], 0.5)]);
    let (floors, field) = (
        tiled_floors().map(|it| bake(&it)),
        HeightField::new(vec![0_f32; 81], [9; 2], [1.0; 3]).unwrap(),
    );
    let (levels, ground) = (floors.each_ref().map(|it| it.bsp()), field.bsp());
    let mut all = Vec::from_iter(levels.iter().map(|it| AnyShape::Level(it.into())));
    all.push(ground.placed([-4.0, 0.0, -4.0], UPRIGHT, 1.0).into());
    all.extend(tiles.iter().map(|it| AnyShape::from(it.compound())));
    for (cube, floor) in cubes.iter().flat_map(|cube| all.iter().map(move |floor| (cube, floor))) {
        for _ in 0..rounds(6) {
            let depth = rng.pick(&DEPTHS);
            let (middle, rotation) = sunk(&mut rng, depth);
            let placed = cube.compound().placed(middle, rotation, rng.pick(&[1.0, 1.0, -1.0]));
            assert_only_along(placed, *floor, (-Vec3::Y, depth), rng.pick(&[0.0, 0.02]), 2e-3);
        }
    }
}

#[test]
fn in_a_floor_of_colliders() {
    let (mut rng, tiles) = (Rng(361), paving([6; 2], 1.0));
    for cube in &cut_cubes() {
        for _ in 0..rounds(20) {
            let (depth, mut world) = (rng.pick(&DEPTHS), VecWorld::new());
            let (middle, rotation) = sunk(&mut rng, depth);
            let mut shapes = Vec::from_iter(tiles.compound().parts().map(|it| (it, 0)));
            shapes.insert(
                rng.pick(&[0, 36]),
                (cube.compound().placed(middle, rotation, 1.0).into(), 1),
            );
            shapes
                .iter()
                .for_each(|&(shape, word)| _ = world.insert(shape, Layers::ALL, word).unwrap());
            world.update().unwrap();
            let mut found = Vec::new();
            world.pairs().unwrap().manifolds(0.02).for_each(|a, b, it| {
                found.extend(
                    (a.word != b.word).then(|| if a.word == 0 { *it } else { it.swapped() }),
                );
            });
            let ghost = found.iter().find(|it| (it.normal - Vec3::Y).length() > WITHIN);
            let is_true = deepest(&found).is_some_and(|it| (it.distance() + depth).abs() < 2e-3);
            assert!(
                ghost.is_none() && is_true,
                "{ghost:?} {depth} {middle:?} {rotation:?} {cube:?} {:?}",
                deepest(&found)
            );
        }
    }
}

#[test]
fn in_another() {
    let (mut rng, cubes) = (Rng(362), cut_cubes());
    for _ in 0..rounds(60) {
        let away = rng.vector(-0.9, 0.9) * rng.pick(&[1.0, 1.0, 1.0, 0.0]);
        let places = [(Vec3::ZERO, turn(&mut rng)), (away, turn(&mut rng))];
        let [a, b] = places
            .map(|(middle, rotation)| cubes[rng.below(5)].compound().placed(middle, rotation, 1.0));
        let [ours, theirs] =
            places.map(|(middle, rotation)| Obb::from_quat(middle, [0.5; 3], rotation));
        let shortest = -ours.separation(&theirs).unwrap().distance;
        for found in routes(a, b.into(), 0.0).into_iter().filter(|_| shortest > 1e-3) {
            let depth = deepest(&found).map_or(0.0, |it| -it.distance());
            assert!(
                (shortest / 2.0..=2.0 * shortest).contains(&depth),
                "{depth} {shortest} {a:?} {b:?}"
            );
        }
    }
}

#[test]
fn a_crushed_one_gets_the_depth_of_each_side() {
    let room = bake(&extruded(&[[-4.0, 0.0], [4.0, 0.0], [4.0, 0.96], [-4.0, 0.96]], 4.0));
    let level = room.bsp();
    for cube in &cut_cubes()[..3] {
        let placed = cube.compound().placed([0.1, 0.49, 0.2], UPRIGHT, 1.0);
        for found in routes(placed, AnyShape::Level((&level).into()), 0.0) {
            let has = |y: f32, depth: f32| {
                found
                    .iter()
                    .any(|it: &Manifold| it.normal.y == y && (it.distance() + depth).abs() < 1e-4)
            };
            assert!(has(-1.0, 0.01) && has(1.0, 0.03), "{found:?}");
        }
    }
}

#[test]
fn a_thin_part_across_a_seam_is_not_forgotten() {
    let (top, leg) = (
        Aabb::new([-1.0, 0.7, -0.5], [1.0, 0.8, 0.5]),
        Aabb::new([0.85, 0.0, -0.45], [0.95, 0.7, -0.35]),
    );
    let (table, cubes) = (BakedCompound::new(&[top, leg]).unwrap(), cut_cubes());
    let cube = cubes[1].compound().placed([0.367, 0.755, -0.313], UPRIGHT, 1.0);
    let (_, patch) = table.compound().manifold(&cube, 0.0).unwrap();
    assert!(patch.normal.y.abs() == 1.0 && (patch.distance() + 0.55).abs() < 0.01, "{patch:?}");
}
