//! One manifold for each plane.

use widehit::{
    Aabb, AnyShape, BakedHull, Bsp, Capsule, Cylinder, Layers, Manifold, Obb, Sphere, Vec3,
    VecWorld,
};

use crate::support::level_checks::forms;
use crate::support::levels::{bake, block, inside_out, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{contacts, extruded, recut};

/// The points by id, relative to `origin`.
fn points_of(patch: &Manifold, origin: Vec3) -> Vec<(u32, Vec3)> {
    let mut points =
        Vec::from_iter(patch.points().iter().map(|point| (point.id, point.position - origin)));
    points.sort_by_key(|point| point.0);
    points
}

/// Checks that a shape has one manifold with so many points wherever it is put, and that each id stays with its point.
#[track_caller]
fn assert_ids_stay<'a>(
    forms: &[Bsp],
    shape: impl Fn(Vec3) -> AnyShape<'a>,
    places: &[Vec3],
    count: usize,
) {
    let mut first: Option<Vec<(u32, Vec3)>> = None;
    for &place in places {
        let found = contacts(forms, &shape(place), 0.02, true);
        assert!(
            found.len() == 1 && found[0].points().len() == count,
            "{:?}: {found:?}",
            shape(place)
        );
        let points = points_of(&found[0], place);
        let is_same =
            |(a, b): (&(u32, Vec3), &(u32, Vec3))| a.0 == b.0 && (a.1 - b.1).length() < 0.005;
        assert!(
            first.get_or_insert(points.clone()).iter().zip(&points).all(is_same),
            "{first:?} became {points:?}"
        );
    }
}

#[test]
fn ids_stay_while_a_shape_slides_over_seams() {
    let (mut rng, barrel) = (Rng(302), BakedHull::cylinder(0.5, 1.0, 12).unwrap());
    for floor in tiled_floors() {
        let (baked, mut memory) = (bake(&floor), Vec::new());
        let forms = forms(&baked.bsp(), &mut memory);
        // Half of these put its middle or its side on a seam.
        let mut place = || {
            Vec3::from(
                rng.vector(-3.0, 3.0)
                    .to_array()
                    .map(|it| if rng.one_in(2) { it } else { (2.0 * it).round() / 2.0 }),
            )
        };
        let places = Vec::from_iter((0..rounds(20)).map(|_| Vec3 { y: 0.0, ..place() }));
        for (turn, sunk) in [
            ([0.0, 0.0, 0.0, 1.0], 0.0),
            ([0.0, 0.3, 0.0, 1.0], 0.002),
            ([0.001, 0.3, 0.002, 1.0], 0.004),
        ] {
            let up = Vec3::Y * (0.5 - sunk);
            assert_ids_stay(
                &forms,
                |at| Obb::from_quat(at + up, [0.5; 3], turn).into(),
                &places,
                4,
            );
            assert_ids_stay(
                &forms,
                |at| barrel.hull().placed(at + up, turn, 1.0).into(),
                &places,
                4,
            );
            assert_ids_stay(
                &forms,
                |at| Capsule::new(at + up, at + up + Vec3::new(1.0, turn[0], turn[1]), 0.5).into(),
                &places,
                2,
            );
            assert_ids_stay(&forms, |at| Sphere::new(at + up, 0.5).into(), &places, 1);
        }
    }
}

/// There the seam's edge is as near as the face, and has all but the same normal.
#[test]
fn a_round_shape_a_hair_beside_a_seam_has_one_manifold() {
    let mut rng = Rng(309);
    let wheel = Cylinder {
        center: Vec3::new(-8.770172e-6, 0.43956527, 4.532355e-6),
        half_height: 0.43189168,
        radius: 0.439561,
        axis: Vec3::new(-9.762133e-6, 3.5762898e-6, 1.0),
    };
    for baked in tiled_floors().map(|floor| bake(&floor)) {
        let check = |shape: AnyShape| {
            let found = contacts(&[baked.bsp()], &shape, 0.02, true);
            assert!(found.len() == 1 && found[0].normal.y > 0.9999, "{shape:?}: {found:?}");
        };
        check(wheel.into());
        for _ in 0..rounds(200) {
            let (hair, radius) = (rng.power(-20, -10), rng.range(0.05, 0.8));
            let center = Vec3::Y * radius + rng.vector(-hair, hair);
            let half = (Vec3::Z + rng.vector(-hair, hair)) * rng.range(0.05, 0.8);
            check(Sphere::new(center, radius).into());
            check(Capsule::new(center - half, center + half, radius).into());
            check(Cylinder::between(center - half, center + half, radius).into());
        }
    }
}

#[test]
fn a_box_that_slides_along_a_rim_keeps_its_patch_and_the_ids_of_its_corners() {
    let (mut rng, mut memory, mut ids) = (Rng(303), Vec::new(), None);
    let baked = bake(&recut(&mut rng, &extruded(&[[-4.0, 0.0], [0.0, 0.0]], 4.0), 7));
    let forms = forms(&baked.bsp(), &mut memory);
    for place in (0..rounds(60)).map(|_| Vec3::Z * rng.range(-3.0, 3.0)) {
        let chest = Aabb::from_center_size(place + Vec3::new(-0.2, 0.499, 0.0), [1.0; 3]);
        let found = contacts(&forms, &chest.into(), 0.02, true);
        let points = points_of(&found[0], place);
        let id_at = |x: f32, z: f32, slack: f32| {
            points.iter().find(|it| (it.1 - Vec3::new(x, 0.0, z)).length() < slack).map(|it| it.0)
        };
        let corners = [-0.5, 0.5].map(|z| id_at(0.0, z, 0.35).and(id_at(-0.7, z, 1e-5)));
        assert!(
            found.len() == 1 && !corners.contains(&None) && *ids.get_or_insert(corners) == corners,
            "{found:?}"
        );
    }
}

#[test]
fn a_post_under_a_box_keeps_its_four_corners() {
    let (baked, mut memory) = (bake(&block([-0.1, -1.0, -0.1], [0.1, 0.0, 0.1])), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    let on_post = |x: f32| {
        contacts(&forms, &Aabb::from_center_size([x, 0.499, 0.1], [1.0; 3]).into(), 0.02, true)
    };
    let [first, later] = [on_post(0.0), on_post(0.2)].map(|found| {
        assert_eq!(found.len(), 1);
        points_of(&found[0], Vec3::ZERO)
    });
    assert!(
        first.len() == 4
            && first.iter().zip(&later).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).length() < 1e-5),
        "{first:?} {later:?}"
    );
}

#[test]
fn a_corner_has_three_manifolds_in_a_level_a_view_and_a_pair() {
    let baked = bake(&recut(&mut Rng(304), &inside_out(&block([0.0; 3], [4.0; 3])), 6));
    let (level, chest, mut world) =
        (baked.bsp(), Aabb::new([-0.001; 3], [1.0; 3]), VecWorld::new());
    let mut found = [const { Vec::new() }; 3];
    level.contacts(&chest, 0.02).merged().for_each(|_, patch| found[0].push(*patch));
    world.insert(&level, Layers::ALL, 0).unwrap();
    world.view().contacts(&chest, 0.02).merged().for_each(|_, patch| found[1].push(*patch));
    world.insert(chest, Layers::ALL, 1).unwrap();
    world.update().unwrap();
    world.pairs().unwrap().manifolds(0.02).merged().for_each(|_, _, patch| found[2].push(*patch));
    assert!(
        found[0].len() == 3 && found[0].iter().all(|patch| patch.points().len() == 4),
        "{:?}",
        found[0]
    );
    assert!(found[0] == found[1] && found[0] == found[2]);
}
