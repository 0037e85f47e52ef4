//! Seams between the colliders of a world.

use widehit::{
    Aabb, AnyShape, Backend, BakedHull, Bsp, Capsule, Handle, Layers, Manifold, Obb, Ray, Vec3,
    VecWorld,
};

use super::{POSES, assert_only_planes, margin};
use crate::support::levels::{bake, block};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{Kind, Prop, Sunk, assert_true_contacts, extruded, hulls, tilt};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// The ground does not pair with itself.
const GROUND: Layers = Layers::new(1, 2);
const BODY: Layers = Layers::new(2, !0);

/// A cube of one unit about the origin, and its top alone.
pub struct Tiles<'a> {
    pub hull: &'a BakedHull,
    pub block: &'a Bsp<'a>,
    pub top: &'a Bsp<'a>,
}

pub const TILE_KINDS: usize = 6;

pub fn with_tiles(work: impl FnOnce(Tiles)) {
    let hull = BakedHull::from_points(&Aabb::new([-0.5; 3], [0.5; 3]).corners()).unwrap();
    let (block, top) =
        (bake(&block([-0.5; 3], [0.5; 3])), bake(&extruded(&[[-0.5, 0.5], [0.5, 0.5]], 0.5)));
    work(Tiles { hull: &hull, block: &block.bsp(), top: &top.bsp() });
}

impl<'a> Tiles<'a> {
    /// The last kind is a mix of the others.
    pub fn tile(&self, kind: usize, center: Vec3, width: f32, rng: &mut Rng) -> AnyShape<'a> {
        let turn = rng.pick(&[UPRIGHT, [0.0, 1.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]]);
        match kind {
            0 => Aabb::from_center_size(center, [width; 3]).into(),
            1 => Obb::from_quat(center, [width / 2.0; 3], turn).into(),
            2 => self.hull.hull().placed(center, turn, width).into(),
            3 => self.block.placed(center, turn, width).into(),
            4 => self.top.placed(center, turn, width).into(),
            _ => self.tile(rng.below(5), center, width, rng),
        }
    }

    /// A floor at y = 0 around the origin, with so many tiles on each side.
    pub fn floor(&self, kind: usize, side: u8, width: f32, layers: Layers) -> VecWorld<'a> {
        let (mut world, mut rng, middle) = (VecWorld::new(), Rng(305), f32::from(side) / 2.0 - 0.5);
        for (x, z) in (0..side).flat_map(|x| (0..side).map(move |z| (x, z))) {
            let center = Vec3::new(f32::from(x) - middle, -0.5, f32::from(z) - middle) * width;
            world
                .insert(
                    self.tile(kind, center, width, &mut rng),
                    layers,
                    u64::from(x) << 8 | u64::from(z),
                )
                .unwrap();
        }
        world
    }
}

fn of_view(world: &VecWorld, shape: &AnyShape, margin: f32) -> Vec<Manifold> {
    let mut found = Vec::new();
    world.view().contacts(shape, margin).for_each(|_, patch| found.push(*patch));
    found
}

/// The manifolds of one collider, with the other of each pair first.
pub fn of_pairs(world: &mut VecWorld, body: Handle, margin: f32) -> Vec<(u64, Manifold)> {
    let mut found = Vec::new();
    world.update().unwrap();
    world.pairs().unwrap().manifolds(margin).for_each(|a, b, patch| match body {
        _ if a.collider == body => found.push((b.word, patch.swapped())),
        _ if b.collider == body => found.push((a.word, *patch)),
        _ => {}
    });
    found
}

/// The contacts of a shape as the query of a view, and as a collider. Every back end must agree.
fn both_ways<'a>(
    world: &mut VecWorld<'a>,
    shape: AnyShape<'a>,
    layers: Layers,
    margin: f32,
) -> [Vec<Manifold>; 2] {
    let on = |backend: Backend| {
        world.set_backend(backend);
        let (viewed, body) =
            (of_view(world, &shape, margin), world.insert(shape, layers, 0).unwrap());
        let paired = of_pairs(world, body, margin).into_iter().map(|(_, patch)| patch).collect();
        world.remove(body).unwrap();
        [viewed, paired]
    };
    let all = Vec::from_iter(Backend::available().map(on));
    assert!(all.iter().all(|found| *found == all[0]), "{shape:?}");
    all[0].clone()
}

#[test]
fn a_cube_that_just_reaches_over_a_seam_is_only_pushed_up() {
    with_tiles(|tiles| {
        for (kind, layers) in (0..TILE_KINDS).flat_map(|kind| [(kind, Layers::ALL), (kind, GROUND)])
        {
            let cube = Obb::from_quat([-0.498, 0.495, 0.25], [0.5; 3], UPRIGHT);
            for found in
                both_ways(&mut tiles.floor(kind, 2, 2.0, layers), cube.into(), Layers::ALL, 0.02)
            {
                let is_up = |patch: &Manifold| {
                    (patch.normal - Vec3::Y).length() < 1e-5
                        && (patch.distance() + 0.005).abs() < 1e-5
                };
                assert!(found.len() >= 4 && found.iter().all(is_up), "{kind}: {found:?}");
            }
        }
    });
}

#[test]
fn a_floor_of_colliders_is_one_plane() {
    let (mut rng, hulls) = (Rng(306), hulls());
    with_tiles(|tiles| {
        for (kind, (side, width)) in
            (0..TILE_KINDS).flat_map(|kind| [(kind, (4, 2.0)), (kind, (12, 0.5))])
        {
            let mut world = tiles.floor(kind, side, width, GROUND);
            for _ in 0..rounds(POSES / 5) {
                let prop = Prop::random(&mut rng, 1.0, &hulls);
                let (below, above) = (prop.reach_below(Vec3::Y), prop.reach_below(-Vec3::Y));
                let depth = (below + above) * rng.range(0.5, 1.0) * rng.power(-10, -3);
                let mut center = rng.vector(-1.0, 1.0);
                if rng.one_in(2) {
                    // Its lowest point is about as near to a seam as it is deep.
                    let lowest = prop
                        .at(Vec3::ZERO)
                        .separation(&Aabb::new([-9.0; 3], [9.0, -8.0, 9.0]))
                        .unwrap()
                        .point_a;
                    center =
                        rng.vector(-2.0, 2.0) * depth - lowest + Vec3::Z * rng.pick(&[0.0, 0.2]);
                }
                let sunk = Sunk {
                    prop,
                    center: Vec3 { y: below - depth, ..center },
                    back: Vec3::Y * depth,
                };
                let margin = margin(&mut rng, &sunk);
                for found in both_ways(&mut world, sunk.shape(), BODY, margin) {
                    assert_only_planes(&found, &sunk, &[Vec3::Y], 4.0);
                }
            }
        }
    });
}

#[test]
fn shapes_that_lean_a_little_at_a_corner_of_four_tiles_are_only_pushed_up() {
    let hulls = hulls();
    let wedge = Prop {
        kind: Kind::Hull(&hulls[2]),
        half: Vec3::splat(0.418_974_5),
        rotation: [-0.000_879_261_9, 0.107_293_49, -0.000_707_392_7, 1.0],
    };
    let beam = Prop {
        kind: Kind::Box,
        half: Vec3::new(1.0, 0.012_514_347, 0.012_514_347),
        rotation: [-0.021_040_589, 0.280_161_5, 0.018_981_058, 1.0],
    };
    with_tiles(|tiles| {
        for (prop, center, depth) in [
            (wedge, [-0.320_997_63, 0.210_156_92, 0.498_208_22], 6.6e-4),
            (beam, [0.859_763, 0.037_312_02, -0.309_562_44], 4.5e-5),
        ] {
            let sunk = Sunk { prop, center: center.into(), back: Vec3::Y * depth };
            for kind in 0..TILE_KINDS {
                let mut world = tiles.floor(kind, 4, 2.0, GROUND);
                for found in both_ways(&mut world, sunk.shape(), BODY, 0.0) {
                    assert_only_planes(&found, &sunk, &[Vec3::Y], 4.0);
                }
            }
        }
    });
}

#[test]
fn a_slab_on_far_smaller_colliders_is_only_pushed_up() {
    let mut rng = Rng(309);
    with_tiles(|tiles| {
        for kind in 0..4 {
            let mut world = tiles.floor(kind, 24, 0.125, GROUND);
            for _ in 0..rounds(2) {
                let half = Vec3::new(0.8, 0.1, 0.6);
                let prop = Prop { kind: Kind::Box, half, rotation: tilt(&mut rng) };
                let depth = rng.range(0.5, 1.0) * rng.power(-10, -5);
                let center = Vec3 { y: prop.reach_below(Vec3::Y) - depth, ..rng.vector(-0.2, 0.2) };
                let sunk = Sunk { prop, center, back: Vec3::Y * depth };
                for found in both_ways(&mut world, sunk.shape(), BODY, 0.0) {
                    assert_only_planes(&found, &sunk, &[Vec3::Y], 4.0);
                }
            }
        }
    });
}

#[test]
fn dropped_on_stairs_and_walls_of_colliders() {
    let (mut rng, hulls) = (Rng(307), hulls());
    with_tiles(|tiles| {
        let cells = (0..5 * 5 * 4)
            .map(|at: u8| Vec3::new(f32::from(at % 5), f32::from(at / 25), f32::from(at / 5 % 5)));
        let cells =
            Vec::from_iter(cells.filter(|at| at.y <= at.x - 1.0 || at.y == 0.0 || at.z == 0.0));
        let cubes = Vec::from_iter(cells.iter().map(|&at| Aabb::from_center_size(at, [1.0; 3])));
        let whole =
            bake(&Vec::from_iter(cubes.iter().flat_map(|it| block(it.min.into(), it.max.into()))));
        for kind in 0..4 {
            let mut world = VecWorld::new();
            cells.iter().for_each(|&at| {
                _ = world.insert(tiles.tile(kind, at, 1.0, &mut rng), GROUND, 0).unwrap()
            });
            for _ in 0..rounds(POSES / 2) {
                let (prop, target) = (Prop::random(&mut rng, 1.0, &hulls), rng.vector(1.0, 3.0));
                let direction =
                    (rng.vector(-0.5, 0.5) + Vec3::new(1.0, -1.0, -0.7)).normalized().unwrap();
                let (ray, depth) = (
                    Ray::new(target - direction * 3.0, direction),
                    prop.size() * rng.power(-10, -4),
                );
                let is_outside = !world.view().overlaps(&prop.at(ray.origin));
                let Some(sunk) =
                    Sunk::dropped(&whole.bsp(), prop, ray, depth).filter(|_| is_outside)
                else {
                    continue;
                };
                let margin = margin(&mut rng, &sunk);
                let [viewed, paired] = both_ways(&mut world, sunk.shape(), BODY, margin);
                assert_true_contacts(
                    &sunk,
                    (&viewed, margin),
                    &cubes,
                    prop.tolerance(sunk.center, 5.0),
                );
                // Colliders that are apart make no pair, whatever the margin.
                assert_true_contacts(
                    &sunk,
                    (&paired, 0.0),
                    &cubes,
                    prop.tolerance(sunk.center, 5.0),
                );
            }
        }
    });
}

#[test]
fn a_trigger_hides_nothing_and_nor_does_a_collider_that_a_view_skips() {
    with_tiles(|tiles| {
        for kind in 0..4 {
            // The cube is 2 mm into the side of a tile, and 5 mm into what lies flush with that.
            let (mut world, mut rng) = (VecWorld::new(), Rng(308));
            let cube = AnyShape::from(Obb::from_quat([-0.498, 0.495, 0.0], [0.5; 3], UPRIGHT));
            let [beside, under] =
                [1.0, -1.0].map(|x| tiles.tile(kind, Vec3::new(x, -1.0, 0.0), 2.0, &mut rng));
            world.insert(beside, GROUND, 1).unwrap();
            let other = world.insert(under, Layers::new(4, 2), 2).unwrap();
            let is_sideways = |patch: &Manifold| {
                patch.normal.x < -0.999 && (patch.distance() + 0.002).abs() < 1e-5
            };
            assert!(
                both_ways(&mut world, cube, BODY, 0.0)
                    .iter()
                    .all(|found| found.iter().any(is_sideways))
            );

            world.set_layers(other, GROUND).unwrap();
            assert!(!both_ways(&mut world, cube, BODY, 0.0).concat().iter().any(is_sideways));
            let mut found = Vec::new();
            world
                .view()
                .skipping(other)
                .contacts(&cube, 0.0)
                .for_each(|_, patch| found.push(*patch));
            assert!(!found.is_empty() && found.iter().all(is_sideways));
        }
    });
}

#[test]
fn a_body_that_is_older_than_its_floor_is_as_smooth() {
    let (mut world, cube) =
        (VecWorld::new(), Aabb::from_center_size([-0.498, 0.495, 0.0], [1.0; 3]));
    let body = world.insert(cube, Layers::ALL, 0).unwrap();
    // Endless halves of the ground, and a crate that weighs on the cube.
    let (low, high) = (f32::NEG_INFINITY, f32::INFINITY);
    for (word, [min, max]) in [
        (1, [[low; 3], [0.0, 0.0, high]]),
        (2, [[0.0, low, low], [high, 0.0, high]]),
        (3, [[-1.0, 0.99, -0.5], [0.0, 2.0, 0.5]]),
    ] {
        world.insert(Aabb::new(min, max), Layers::ALL, word).unwrap();
    }
    let found = Vec::from_iter(
        of_pairs(&mut world, body, 0.02)
            .iter()
            .map(|(word, it)| (*word, it.normal, (it.distance() * 1e4).round())),
    );
    let (floor, ceiling) = found.split_at(found.len() - 1);
    assert!(
        !floor.is_empty() && floor.iter().all(|it| (it.1, it.2) == (Vec3::Y, -50.0)),
        "{found:?}"
    );
    assert_eq!(ceiling, [(3, -Vec3::Y, -50.0)]);
}

#[test]
fn a_rod_that_pierces_one_thin_plate_and_ends_under_the_next_is_pushed_up() {
    let (crossing, along) = (Vec3::X * -0.07, Vec3::new(0.866, -0.5, 0.0));
    let rod = Capsule::new(crossing - along * 0.7, crossing + along * 0.3, 0.01);
    let sheet = bake(&extruded(&[[0.0, 0.0], [2.0, 0.0]], 2.0));
    let sheet = sheet.bsp();
    let plate = |x: f32| AnyShape::from(Aabb::new([x, -0.02, -2.0], [x + 2.0, 0.0, 2.0]));
    for next in [plate(0.0), sheet.placed([0.0; 3], UPRIGHT, 1.0).into()] {
        let mut world = VecWorld::new();
        for shape in [plate(-2.0), next] {
            world.insert(shape, GROUND, 0).unwrap();
        }
        for found in both_ways(&mut world, rod.into(), BODY, 0.0) {
            let is_up = |patch: &Manifold| {
                patch.normal.y > 0.9999 && (patch.distance() + 0.16).abs() < 1e-3
            };
            assert!(!found.is_empty() && found.iter().all(is_up), "{found:?}");
        }
    }
}

#[test]
fn a_box_that_is_mostly_sunk_where_four_tiles_meet_goes_up() {
    let mut world = VecWorld::new();
    for [x, z] in [[-1.0, -1.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 0.0]] {
        world.insert(Aabb::new([x, -1.0, z], [x + 1.0, 0.0, z + 1.0]), Layers::ALL, 0).unwrap();
    }
    for [x, depth, z] in [[0.009, 0.26, 0.002], [0.043, 0.3, 0.044], [0.19, 0.45, -0.19]] {
        let (chest, mut found) =
            (Aabb::from_center_size([x, 0.25 - depth, z], [0.5; 3]), Vec::new());
        world.view().contacts(&chest, 0.02).for_each(|_, patch| found.push(*patch));
        let is_true = |it: &Manifold| it.normal == Vec3::Y && (it.distance() + depth).abs() < 1e-4;
        assert!(found.len() == 4 && found.iter().all(is_true), "{found:?}");
    }
}
