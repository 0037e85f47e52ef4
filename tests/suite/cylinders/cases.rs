//! Small inputs whose answers were worked out on paper, of kinds that other libraries have got wrong.

use std::f32::consts::PI;

use widehit::{Aabb, Affine, Cylinder, Obb, Ray, Separation, Swing, Vec3};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{empty_forms, linear};
use crate::support::vector::v;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Gives `check` a cylinder of radius 3 and height 4 along y: at the origin, and then in other frames.
fn in_each_frame(check: impl Fn(Cylinder, Affine, [f32; 4])) {
    let mut rng = Rng(3440);
    let others = (0..rounds(100)).map(|_| (rng.vector(-5.0, 5.0), rng.quat()));
    for (center, turn) in [(Vec3::ZERO, UPRIGHT)].into_iter().chain(others) {
        let frame = Affine::from_scale_rotation_translation([1.0; 3], turn, center);
        check(Cylinder::from_quat(center, 2.0, 3.0, turn), frame, turn);
    }
}

#[test]
fn rays_along_the_axis_and_square_to_it() {
    in_each_frame(|drum, frame, _| {
        for (origin, direction, expected) in [
            ([0.0, 0.0, 0.0], Vec3::Y, Some(0.0)),
            ([1.0, 5.0, 0.0], -Vec3::Y, Some(3.0)),
            ([0.0, -5.0, 0.0], Vec3::Y, Some(3.0)),
            ([3.1, 5.0, 0.0], -Vec3::Y, None),
            ([1.0, 5.0, 0.0], Vec3::Y, None),
            ([-5.0, 1.0, 0.0], Vec3::X, Some(2.0)),
            ([-5.0, 2.1, 0.0], Vec3::X, None),
        ] {
            let ray = Ray::new(Vec3::from(origin).transform(frame), linear(frame, direction));
            let (hit, case) = (ray.cast(&drum), (ray, drum));
            assert_eq!([hit.is_some(), drum.intersects(&ray)], [expected.is_some(); 2], "{case:?}");
            let Some((hit, distance)) = hit.zip(expected) else { continue };
            assert!((hit.distance - distance).abs() < 1e-4, "{hit:?} {case:?}");
            assert!(hit.normal.abs_diff_eq(&-ray.direction, 1e-4), "{hit:?} {case:?}");
        }
    });
}

#[test]
fn two_on_one_axis_and_one_centre_part_along_it() {
    in_each_frame(|large, _, _| {
        let small = Cylinder { half_height: 0.5, radius: 1.0, ..large };
        for (a, b) in [(large, small), (small, large)] {
            let Separation { distance, normal, .. } = a.separation(&b).unwrap();
            assert!(a.intersects(&b) && (distance + 2.5).abs() < 1e-4, "{distance} {a:?}");
            assert!(normal.cross(a.axis).length() < 1e-4, "{normal:?} {a:?}");
        }
        assert!(large.contains(&small) && !small.contains(&large));
    });
}

#[test]
fn lying_on_a_floor_it_has_a_point_at_each_end() {
    in_each_frame(|drum, frame, turn| {
        let floor =
            Obb::from_quat(Vec3::new(3.99, 0.0, 0.0).transform(frame), [1.0, 9.0, 9.0], turn);
        for patch in [drum.manifold(&floor, 0.0), floor.manifold(&drum, 0.0)].map(Option::unwrap) {
            let [a, b] = patch.points() else { panic!("{patch:?} {drum:?}") };
            assert!(((a.position - b.position).length() - 4.0).abs() < 1e-3, "{patch:?} {drum:?}");
            assert!(
                [a, b].iter().all(|it| (it.distance + 0.01).abs() < 1e-4),
                "{patch:?} {drum:?}"
            );
        }
    });
}

#[test]
fn a_small_cube_on_a_cap_has_four_points() {
    in_each_frame(|drum, frame, turn| {
        let cube = Obb::from_quat(Vec3::new(2.0, 2.049, 2.0).transform(frame), [0.05; 3], turn);
        for patch in [drum.manifold(&cube, 0.0), cube.manifold(&drum, 0.0)].map(Option::unwrap) {
            let is_level = patch.points().iter().all(|it| (it.distance + 0.001).abs() < 1e-4);
            assert!(patch.points().len() == 4 && is_level, "{patch:?} {drum:?}");
        }
    });
}

#[test]
fn touching_counts() {
    let drum = Cylinder::new(Vec3::ZERO, Vec3::Y, 2.0, 5.0);
    let rim = Vec3::new(3.0, 2.0, 4.0);
    assert!(drum.contains(&rim) && drum.intersects(&Aabb::new(rim, rim + Vec3::splat(1.0))));
    assert!(drum.intersects(&Cylinder { center: rim * 2.0, ..drum }));
    assert!(drum.intersects(&Cylinder::new([0.0, 3.0, 0.0], Vec3::X, 9.0, 1.0)));
    assert!(drum.intersects(&Cylinder::new([6.0, 0.0, 0.0], Vec3::Z, 0.0, 1.0)));
    assert!(drum.intersects(&Cylinder::new(rim, [4.0, 0.0, -3.0], 9.0, 0.0)));
    assert!(drum.contains(&drum) && drum.aabb().contains(&drum));
}

#[test]
fn an_endless_box_is_a_floor() {
    let floor = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]);
    for height in [-0.25, 0.01, 2.0_f32] {
        // Its lowest point is 0.6 radii and 0.8 half heights down.
        let drum = Cylinder::new([70.0, 2.2 + height, -3.0], [0.6, 0.8, 0.0], 2.0, 1.0);
        let (gap, hit) =
            (floor.separation(&drum).unwrap(), drum.sweep_against([1.0, -4.0, 0.0], &floor));
        assert!((gap.distance - height).abs() < 1e-4 && gap.normal.y > 0.9999, "{gap:?}");
        assert!((hit.unwrap().time - height.max(0.0) / 4.0).abs() < 1e-4, "{hit:?}");
        assert_eq!(floor.intersects(&drum), height < 0.0);
    }
}

#[test]
fn constructors_make_a_unit_axis_or_nothing() {
    let mut rng = Rng(3441);
    for _ in 0..rounds(1_000) {
        let (axis, length) = (rng.direction().round(), rng.power(-60, 60));
        let (a, b) = (rng.vector(-9.0, 9.0), rng.vector(-9.0, 9.0));
        let turn = rng.quat().map(|part| part * length);
        for (drum, expected) in [
            (Cylinder::new(a, axis * length, 1.0, 1.0), axis),
            (Cylinder::between(a, b, 1.0), (b - a).normalized().unwrap()),
            (Cylinder::from_quat(a, 1.0, 1.0, turn), Obb::from_quat(a, [1.0; 3], turn).axes[1]),
        ] {
            let error = (v(drum.axis).dot(v(drum.axis)) - 1.0).abs();
            assert!(error <= Obb::AXIS_TOLERANCE.into() && drum.axis.abs_diff_eq(&expected, 1e-6));
        }
        let pipe = Cylinder::between(a, b, 0.5);
        assert!(
            (pipe.center + pipe.axis * pipe.half_height).abs_diff_eq(&b, 1e-5)
                && pipe.radius == 0.5
        );
    }
    assert_eq!(Cylinder::between(Vec3::X, Vec3::X, 1.0), Cylinder::new(Vec3::X, Vec3::Y, 0.0, 1.0));
    for empty in [
        Cylinder::EMPTY,
        Cylinder::default(),
        Cylinder::new(Vec3::X, Vec3::ZERO, 1.0, 1.0),
        Cylinder::new(Vec3::X, [f32::INFINITY, 0.0, 0.0], 1.0, 1.0),
        Cylinder::between(Vec3::X, [f32::NAN; 3], 1.0),
        Cylinder::from_quat(Vec3::X, 1.0, 1.0, [0.0; 4]),
    ] {
        assert!(
            empty.is_empty() && !empty.intersects(&Aabb::new([-9.0; 3], [9.0; 3])),
            "{empty:?}"
        );
    }
}

#[test]
fn it_measures_as_a_tube_and_two_discs() {
    let drum = Cylinder::new([1.0; 3], [1.0, 2.0, 3.0], 2.0, 3.0);
    for (drum, expected) in [
        (drum, [36.0, 42.0]),
        (Cylinder { half_height: 0.0, ..drum }, [0.0, 18.0]),
        (Cylinder { radius: 0.0, ..drum }, [0.0, 0.0]),
    ] {
        assert!(!drum.is_empty() && (drum.volume() / PI - expected[0]).abs() < 1e-4);
        assert!((drum.surface_area() / PI - expected[1]).abs() < 1e-4);
    }
    for empty in empty_forms(&drum) {
        assert!(empty.is_empty() && empty.aabb() == Aabb::EMPTY, "{empty:?}");
        assert_eq!([empty.volume(), empty.surface_area()], [0.0; 2]);
        assert!(empty.transform(Affine::IDENTITY).is_empty());
    }
}

#[test]
fn a_map_that_keeps_its_shape_does_not_fatten_it() {
    in_each_frame(|drum, frame, turn| {
        let own = Cylinder::new(Vec3::ZERO, Vec3::Y, 2.0, 3.0);
        assert!(own.transform(frame).abs_diff_eq(&drum, 1e-4), "{drum:?}");
        let stretch = Affine::from_scale_rotation_translation([-2.0, 0.5, 2.0], turn, drum.center);
        let expected = Cylinder { half_height: 1.0, radius: 6.0, ..drum };
        assert!(own.transform(stretch).abs_diff_eq(&expected, 1e-4), "{drum:?}");
    });
}

/// Rounding leaves each of these rays just in the plane of the base, or just below it.
#[test]
fn a_ray_along_a_cap_hits_the_near_side() {
    for (floor, half) in (1..21_u8).flat_map(|floor| (1..21_u8).map(move |half| (floor, half))) {
        let (floor, half) = (f32::from(floor) / 10.0, f32::from(half) / 10.0);
        let barrel = Cylinder::new([0.0, floor + half, 0.0], Vec3::Y, half, 0.5);
        let hit = Ray::new([-3.0, floor, 0.0], Vec3::X).cast(&barrel).unwrap();
        assert!((hit.distance - 2.5).abs() < 1e-4 && hit.normal == -Vec3::X, "{barrel:?} {hit:?}");
    }
}

#[test]
fn a_barrel_tips_on_its_rim_until_its_side_lands() {
    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let barrel = Cylinder::new([0.0, 0.5, 0.0], Vec3::Y, 0.5, 0.3);
    for heading in (0..40_u8).map(|step| f32::from(step) * 0.17) {
        let out = Vec3::new(heading.cos(), 0.0, heading.sin());
        let tip = |angle: f32| Swing::new(out * 0.3, Vec3::ZERO, Vec3::Y.cross(out) * angle);
        assert_eq!(barrel.swing_against(&tip(1.5), &floor, &Swing::REST), None, "{heading}");
        let hit = barrel.swing_against(&tip(2.0), &floor, &Swing::REST).unwrap();
        assert!(!hit.stopped_early && (hit.time - PI / 4.0).abs() < 1e-3, "{heading} {hit:?}");
    }
}

/// The widest gap of each pair is between two rims, at a peak that no way uphill from an axis leads to.
#[test]
fn deep_rims_have_their_shortest_way_out() {
    let coin = |center: [f32; 3], axis: [f32; 3], [half, radius]: [f32; 2]| {
        Cylinder::new(center, axis, half, radius)
    };
    let pairs = [
        (
            coin(
                [0.0; 3],
                [0.268_902_66, 0.452_434_36, 0.850_290_83],
                [0.082_818_26, 0.744_349_54],
            ),
            coin(
                [0.522_112_85, 0.751_662_25, -0.611_024_4],
                [-0.655_586_7, 0.665_885, 0.356_094_45],
                [0.031_845_53, 0.968_088_2],
            ),
            -0.608_365_6,
        ),
        (
            coin(
                [0.0; 3],
                [-0.905_364_16, -0.422_860_6, 0.038_789_704],
                [0.385_011_1, 0.577_923_4],
            ),
            coin(
                [0.924_708_5, 0.046_587_11, 0.870_494_5],
                [-0.409_333_65, 0.845_359_3, -0.343_239_8],
                [0.442_932_72, 0.849_764_35],
            ),
            -0.368_105_1,
        ),
    ];
    for (a, b, distance) in pairs {
        for found in [a.separation(&b), b.separation(&a)].map(Option::unwrap) {
            assert!((found.distance - distance).abs() < 1e-5, "{found:?}");
        }
    }
}
