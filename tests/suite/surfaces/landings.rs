//! Casts that land with an edge or a rim just over a seam.

use widehit::{
    Aabb, AnyShape, BakedCompound, BakedHull, Cylinder, HeightField, Layers, Obb, Swing, Vec3,
    VecWorld,
};

use super::colliders::{TILE_KINDS, with_tiles};
use crate::support::levels::{bake, block, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// Far from the origin the slop is large, and so is the band beside a seam in which casts tie.
const FAR: Vec3 = Vec3::new(700.0, 0.0, 700.0);

/// Drops boxes, hulls and wheels that lean a little, and reach over the line z = `seam.z` by about a slop. `cast` gives
/// the normals of sweeps and swings. Some of the boxes are a part of a compound.
fn drop_at_seam<const N: usize>(
    seam: Vec3,
    ground: Vec3,
    cast: impl Fn(&AnyShape, &Swing) -> [Vec3; N],
) {
    let cube = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners()).unwrap();
    let mut rng = Rng(360);
    for round in 0..rounds(240) {
        let (lean, over) = (rng.range(5e-4, 3e-3), rng.range(-2e-4, 6e-4));
        let rotation = [lean / 2.0, 0.0, 0.0, 1.0];
        let center = seam + Vec3::new(rng.range(0.4, 0.6), 0.5, over + 0.25 * lean - 0.25);
        let parts =
            [1.0, 0.0].map(|y| Aabb::new([-1.0, 3.0 * y - 1.0, -1.0], [1.0, 3.0 * y + 1.0, 1.0]));
        let cart = BakedCompound::new(&parts).unwrap();
        let shape: AnyShape = match round % 4 {
            0 => Obb::from_quat(center, [0.25; 3], rotation).into(),
            1 => cube.hull().placed(center, rotation, 0.25).into(),
            2 => cart.compound().placed(center, rotation, 0.25).into(),
            _ => Cylinder::new(center, [0.0, -lean, 1.0], 0.25, 0.25).into(),
        };
        for normal in cast(&shape, &Swing::new(center, Vec3::Y * -0.75, Vec3::Y * 1e-4)) {
            assert!(normal.dot(ground) > 0.999, "{normal:?} {shape:?}");
        }
    }
}

fn in_world(world: &VecWorld) -> impl Fn(&AnyShape, &Swing) -> [Vec3; 2] {
    |shape, swing| {
        let view = world.view();
        [
            view.sweep(shape, swing.translation).unwrap().1.normal,
            view.swing(shape, swing).unwrap().1.normal,
        ]
    }
}

/// The shape moves, or the surface does, or each goes half of the way.
fn alone(target: AnyShape) -> impl Fn(&AnyShape, &Swing) -> [Vec3; 5] {
    move |shape, swing| {
        let part =
            |share: f32| Swing::new(swing.pivot, swing.translation * share, swing.rotation * share);
        [
            -target.sweep_against(-swing.translation, shape).unwrap().normal,
            -target.swing_against(&part(-1.0), shape, &Swing::REST).unwrap().normal,
            shape.swing_against(&part(0.5), &target, &part(-0.5)).unwrap().normal,
            shape.sweep_against(swing.translation, &target).unwrap().normal,
            shape.swing_against(swing, &target, &Swing::REST).unwrap().normal,
        ]
    }
}

#[test]
fn a_flat_level_gives_its_own_normal() {
    for floor in &tiled_floors()[..3] {
        let baked = bake(floor);
        let level = baked.bsp();
        let placed = level.placed(FAR, UPRIGHT, 1.0);
        drop_at_seam(FAR, Vec3::Y, alone(placed.into()));
        drop_at_seam(FAR, Vec3::Y, |shape, swing| {
            [
                placed.sweep(shape, swing.translation).unwrap().1.normal,
                placed.swing(shape, swing).unwrap().1.normal,
            ]
        });
    }
}

#[test]
fn a_ridge_gives_no_sideways_normal() {
    let ridge = [[-0.02; 2], [0.0; 2], [-0.02; 2]].concat();
    let field = HeightField::new(ridge, [2, 3], [1.0; 3]).unwrap();
    let level = field.bsp();
    drop_at_seam(FAR + Vec3::Z, Vec3::Y, alone(level.placed(FAR, UPRIGHT, 1.0).into()));
}

#[test]
fn tiles_of_a_world_and_parts_of_a_compound_give_the_normal_of_their_floor() {
    with_tiles(|tiles| {
        for kind in 0..TILE_KINDS {
            let (mut world, mut rng) = (VecWorld::new(), Rng(361));
            let centers = [0.5, -0.5].map(|z| FAR + Vec3::new(0.5, -0.5, z));
            let pair = centers.map(|center| tiles.tile(kind, center, 1.0, &mut rng));
            for tile in pair {
                world.insert(tile, Layers::ALL, 0).unwrap();
            }
            drop_at_seam(FAR, Vec3::Y, in_world(&world));
            if kind < 3 {
                let deck = BakedCompound::new(&pair).unwrap();
                drop_at_seam(FAR, Vec3::Y, alone(deck.compound().into()));
            }
        }
    });
}

#[test]
fn a_mesh_and_a_floor_meet_with_the_normal_of_the_floor_whichever_moves() {
    let (chest, mut rng) = (bake(&block([-0.25; 3], [0.25; 3])), Rng(362));
    for floor in &tiled_floors()[..3] {
        let floor = bake(floor);
        let (floor, chest) = (floor.bsp(), chest.bsp());
        for _ in 0..rounds(40) {
            let (lean, over) = (rng.range(5e-4, 3e-3), rng.range(-2e-4, 6e-4));
            let center = FAR + Vec3::new(rng.range(0.4, 0.6), 0.5, over + 0.25 * lean - 0.25);
            let chest = chest.placed(center, [lean / 2.0, 0.0, 0.0, 1.0], 1.0).into();
            let swing = Swing::new(center, Vec3::Y * -0.75, Vec3::Y * 1e-4);
            for normal in alone(floor.placed(FAR, UPRIGHT, 1.0).into())(&chest, &swing) {
                assert!(normal.y > 0.999, "{normal:?} {lean} {over}");
            }
        }
    }
}

#[test]
fn a_real_rim_keeps_its_normal() {
    let baked = bake(&block([0.0, -1.0, -1.0], [1.0, 0.0, 1.0]));
    // A box that stands on an edge comes down with its side on the rim.
    let turn = [0.0, 0.0, std::f32::consts::FRAC_PI_8.tan(), 1.0];
    let chest = Obb::from_quat([-0.2, 1.0, 0.0], [0.25; 3], turn);
    let (_, hit) = baked.bsp().sweep(&chest, Vec3::Y * -2.0).unwrap();
    assert!(hit.normal.abs_diff_eq(&Vec3::new(-1.0, 1.0, 0.0).normalized().unwrap(), 1e-5));
}

#[test]
fn a_box_that_comes_in_low_lands_on_top_of_two_tiles() {
    let mut world = VecWorld::new();
    for [near, far] in [[0.0, 9.0], [-9.0, 0.0]] {
        world.insert(Aabb::new([-9.0, -1.0, near], [9.0, 0.0, far]), Layers::ALL, 0).unwrap();
    }
    let chest = Aabb::new([-3.0, 1.0, -1.25], [-2.0, 2.0, -0.25]);
    let (_, hit) = world.view().sweep(&chest, [4.0, -2.0, 0.5]).unwrap();
    assert_eq!((hit.time, hit.normal), (0.5, Vec3::Y));
}
