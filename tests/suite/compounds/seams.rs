//! Parts that lie flush have no ghosts between them.

use widehit::{
    Aabb, AnyShape, BakedCompound, BakedHull, Capsule, Compound, Layers, Manifold, Obb, Swing,
    Triangle, Vec3, VecWorld,
};

use super::UPRIGHT;
use crate::support::compounds::HULLS;
use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{Prop, WITHIN, deepest, extruded};

/// Cubes of this `width`, as boxes and as hulls, whose tops are at y = 0.
pub fn paving([across, along]: [u8; 2], width: f32) -> BakedCompound {
    let hull = BakedHull::from_points(&Aabb::new([-0.5; 3], [0.5; 3]).corners()).unwrap();
    let tile = |(x, z): (u8, u8)| {
        let from_middle = |at: u8, count: u8| f32::from(at) - f32::from(count) / 2.0 + 0.5;
        let center = Vec3::new(from_middle(x, across), -0.5, from_middle(z, along)) * width;
        match (x + 2 * z) % 3 {
            0 => AnyShape::from(hull.hull().placed(center, [0.0, 1.0, 0.0, 1.0], width)),
            _ => Aabb::from_center_size(center, [width; 3]).into(),
        }
    };
    BakedCompound::new(&Vec::from_iter(
        (0..across).flat_map(|x| (0..along).map(move |z| (x, z))).map(tile),
    ))
    .unwrap()
}

/// The contacts by each route, with the compound first: its own, a world's pair in both orders, and two views.
pub fn routes(compound: Compound, other: AnyShape, margin: f32) -> Vec<Vec<Manifold>> {
    let mut all = vec![Vec::new(); 5];
    compound.contacts(&other, margin).for_each(|_, patch| all[0].push(*patch));
    for (order, shapes) in
        [[compound.into(), other], [other, compound.into()]].into_iter().enumerate()
    {
        let (mut world, oriented) = (
            VecWorld::new(),
            |is_first: bool, it: &Manifold| if is_first { *it } else { it.swapped() },
        );
        world.insert(shapes[0], Layers::ALL, order as u64).unwrap();
        world
            .view()
            .contacts(&shapes[1], margin)
            .for_each(|_, patch| all[3 + order].push(oriented(order == 0, patch)));
        world
            .insert(shapes[1], Layers::ALL, 1 - order as u64)
            .and_then(|_| world.update())
            .unwrap();
        world
            .pairs()
            .unwrap()
            .manifolds(margin)
            .for_each(|a, _, patch| all[1 + order].push(oriented(a.word == 0, patch)));
    }
    all
}

#[track_caller]
fn assert_contacts_along(
    compound: Compound,
    other: AnyShape,
    (normal, depth): (Vec3, f32),
    margin: f32,
    tolerance: f32,
) {
    for (route, found) in routes(compound, other, margin).into_iter().enumerate() {
        let case = (route, compound, other, depth, margin, &found);
        let ghost = found.iter().find(|patch| (patch.normal - normal).length() > WITHIN);
        assert!(ghost.is_none(), "{ghost:?} in {case:?}");
        assert!(
            deepest(&found).is_some_and(|it| (it.distance() + depth).abs() <= tolerance),
            "{case:?}"
        );
    }
}

#[track_caller]
pub fn assert_only_along(
    compound: Compound,
    other: AnyShape,
    (normal, depth): (Vec3, f32),
    margin: f32,
    tolerance: f32,
) {
    assert_contacts_along(compound, other, (normal, depth), margin, tolerance);
    // If the whole is no deeper than a part, these are that part's, and an edge that is all but level may tilt them.
    let is_true = |found: Vec3, distance: f32| {
        (found - normal).length() <= 16.0 * WITHIN && (distance + depth).abs() <= tolerance
    };
    let (gap, hit) = (
        compound.separation(&other).unwrap().1,
        compound.sweep_against(Vec3::ZERO, &other).unwrap().1,
    );
    let swung = compound.swing_against(&Swing::REST, &other, &Swing::REST).unwrap().1;
    assert!(is_true(gap.normal, gap.distance), "{gap:?} {compound:?} {other:?}");
    assert!(
        is_true(-hit.normal, -hit.depth) && is_true(-swung.normal, -swung.depth),
        "{hit:?} {swung:?} {other:?}"
    );
}

#[test]
fn a_floor_of_parts_is_one_plane() {
    let mut rng = Rng(350);
    for baked in [paving([4; 2], 2.0), paving([12; 2], 0.5)] {
        for _ in 0..rounds(100) {
            let prop = Prop::random(&mut rng, 1.0, &HULLS);
            let (below, above) = (prop.reach_below(Vec3::Y), prop.reach_below(-Vec3::Y));
            let depth = ((below + above) * rng.range(0.5, 1.0) * rng.power(-10, -3)).max(3e-4);
            // Half the time its lowest point is about as near to a seam as it is deep.
            let lowest = prop
                .at(Vec3::ZERO)
                .separation(&Aabb::new([-9.0; 3], [9.0, -8.0, 9.0]))
                .unwrap()
                .point_a;
            let center = if rng.one_in(2) {
                rng.vector(-1.0, 1.0)
            } else {
                rng.vector(-2.0, 2.0) * depth - lowest
            };
            let center = Vec3 { y: below - depth, ..center };
            let (margin, tolerance) = (rng.pick(&[0.0, 0.02]), prop.tolerance(center, 4.0));
            assert_only_along(
                baked.compound(),
                prop.at(center),
                (Vec3::Y, depth),
                margin,
                tolerance,
            );
        }
    }
}

#[test]
fn a_shape_without_thickness_does_not_slip_into_a_seam() {
    let baked = paving([2; 2], 2.0);
    for x in [0.0, 1e-6, -1e-4, 0.003, -0.005] {
        let card = bake(&[Triangle::new([x, -0.006, 1.2], [x, -0.006, 0.8], [x, 1.0, 1.0])]);
        let level = card.bsp();
        let shapes: [AnyShape; 3] = [
            Obb::from_quat([x, 0.494, 1.0], [0.0, 0.5, 0.2], UPRIGHT).into(),
            AnyShape::Level((&level).into()),
            Capsule::new([x, -0.006, 1.0], [x, 1.0, 0.9], 0.0).into(),
        ];
        shapes.into_iter().for_each(|it| {
            assert_contacts_along(baked.compound(), it, (Vec3::Y, 0.006), 0.0, 1e-4)
        });
    }
}

#[test]
fn a_sled_of_parts_slides_over_tiles_ridges_and_other_parts() {
    let (mut rng, sled, floor) = (Rng(351), paving([4, 2], 0.5), paving([8; 2], 1.0));
    let floors = tiled_floors().map(|floor| bake(&floor));
    let ridges = [
        [[-1.0, -1.0], [0.0, 0.0], [1.0, -1.0]].as_slice(),
        &[[-0.1, -1.0], [-0.1, 0.0], [0.1, 0.0], [0.1, -1.0]],
    ];
    let ridges = ridges.map(|profile| bake(&extruded(profile, 0.2)));
    let levels = Vec::from_iter(floors.iter().chain(&ridges).map(|it| it.bsp()));
    let spike =
        Obb::from_quat(Vec3::Y * -0.5_f32.sqrt(), [0.5, 0.5, 0.2], [0.0, 0.0, 0.414_213_57, 1.0]);
    let mut grounds = vec![AnyShape::from(floor.compound()), spike.into()];
    grounds.extend(levels.iter().map(|level| AnyShape::Level(level.into())));
    for ground in grounds {
        for _ in 0..rounds(25) {
            let depth = rng.range(0.002, 0.02);
            // A seam of the sled is often just past one of the ground's, or just past the ridge.
            let x = rng.pick(&[0.0, 0.1, -0.1, 0.5])
                + rng.range(-2.0, 2.0) * rng.pick(&[depth, depth, 0.1]);
            let placed =
                sled.compound().placed([x, 0.5 - depth, rng.range(-0.1, 0.1)], UPRIGHT, 1.0);
            assert_only_along(placed, ground, (-Vec3::Y, depth), rng.pick(&[0.0, 0.02]), 1e-3);
        }
    }
}

#[test]
fn a_part_lies_flush_with_another_collider() {
    let (baked, mut world) = (paving([2; 2], 1.0), VecWorld::new());
    world.insert(baked.compound().placed([-1.0, 0.0, 0.0], UPRIGHT, 1.0), Layers::ALL, 0).unwrap();
    world.insert(Aabb::new([0.0, -1.0, -1.0], [2.0, 0.0, 1.0]), Layers::ALL, 0).unwrap();
    for x in [-0.248, 0.248] {
        let mut normals = Vec::new();
        let chest = Obb::from_quat([x, 0.24, 0.5], [0.25; 3], UPRIGHT);
        world.view().contacts(&chest, 0.0).for_each(|_, patch| normals.push(patch.normal));
        assert!(
            normals.len() == 2 && normals.iter().all(|it| it.abs_diff_eq(&Vec3::Y, 1e-5)),
            "{normals:?}"
        );
    }
}

#[test]
fn a_real_step_between_parts_still_stops_a_shape() {
    let parts = [
        Aabb::new([-2.0, -1.0, -1.0], [0.0, 0.0, 1.0]),
        Aabb::new([0.0, -1.0, -1.0], [2.0, 0.3, 1.0]),
    ];
    let (baked, chest) =
        (BakedCompound::new(&parts).unwrap(), Aabb::new([-0.5, -0.01, -0.2], [0.005, 0.5, 0.2]));
    for found in routes(baked.compound(), chest.into(), 0.0) {
        let has = |normal: Vec3, depth: f32| {
            found.iter().any(|it| it.normal == normal && (it.distance() + depth).abs() < 1e-5)
        };
        assert!(found.len() == 2 && has(Vec3::Y, 0.01) && has(-Vec3::X, 0.005), "{found:?}");
    }
}
