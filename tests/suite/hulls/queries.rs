//! Bounds, points, rays, planes and frusta; and hulls that are empty or odd.

use widehit::{
    Aabb, BakedHull, Capsule, Containment, Cylinder, Frustum, Hull, Obb, Plane, Ray, Sphere,
    Triangle, Vec3,
};

use super::*;
use crate::support::checks;
use crate::support::oracle::{TOLERANCE, scale};
use crate::support::parties::{Party, Stone};
use crate::support::scenes::camera;
use crate::support::touching::{
    Placeable, contact_normal, near_touching, near_touching_at, small_gap, support,
};
use crate::support::vector::v;

fn is_in_range(rock: &impl Exact) -> bool {
    (1e-6..1e6).contains(&rock.body().size())
}

#[test]
fn bounds_hold_the_points_tightly() {
    fn check<R: Stone>(count: usize) {
        let mut rng = Rng(165);
        for _ in 0..rounds(count) {
            let (rock, _) = near_touching::<R, Vec3>(&mut rng);
            let (bounds, body) = (ask!((rock, Vec3::ZERO), |hull, _b| hull.aabb()), rock.body());
            let slack = body.size() * TOLERANCE + body.largest_coordinate() * 3e-7;
            for (axis, normal) in crate::support::vector::UNIT.into_iter().enumerate() {
                let [low, high] = checks::heights(&body, normal, 0.0);
                for room in [low - v(bounds.min).0[axis], v(bounds.max).0[axis] - high] {
                    assert!((0.0..=slack).contains(&room), "{bounds:?} {rock:?}");
                }
            }
        }
    }
    check::<Rock>(1_000);
    check::<Cobble>(500);
}

#[test]
fn near_touching_points_and_spheres() {
    fn check<R: Stone>(count: usize) {
        let mut rng = Rng(166);
        for _ in 0..rounds(count) {
            let (rock, ball) = hard_pair::<R, Sphere>(&mut rng);
            if !is_in_range(&rock) {
                continue;
            }
            let (clearance, closest, class) = ask!((rock, ball), |hull, ball| {
                (
                    hull.clearance(&ball),
                    hull.closest_point(ball.center).unwrap(),
                    hull.classify(&ball),
                )
            });
            let (body, case) = (rock.body(), (rock, ball, clearance, closest));
            let distance = body.signed_distance(v(ball.center));
            let (exact, slack) = (
                distance - f64::from(ball.radius),
                (scale(&rock, &ball) + distance.abs()) * TOLERANCE,
            );
            assert!(
                (f64::from(clearance) - exact).abs() <= slack && (clearance <= 0.0 || exact > 0.0),
                "{case:?}"
            );
            let slack = slack + body.largest_coordinate() * 1e-6;
            assert!(body.signed_distance(v(closest)) <= slack, "{case:?}");
            assert!(
                ((v(closest) - v(ball.center)).length() - distance.max(0.0)).abs() <= slack,
                "{case:?}"
            );
            checks::judge_containment(&rock, &ball, class);
        }
    }
    check::<Rock>(1_000);
    check::<Cobble>(500);
}

#[test]
fn near_touching_containment() {
    macro_rules! check {
        ($outer:ty, $count:literal: $($inner:ty),*) => {$(
            let mut rng = Rng(167);
            for _ in 0..rounds($count) {
                let rock: $outer = plain(&mut rng, 2.0);
                let inner = <$inner>::put(rock.body().middle().round(), rng.vector(0.0, 0.05), rng.quat());
                let way = rng.direction() * 4.0;
                let excess = |part: f64| rock.body().excess(&inner.body().moved(way * part));
                let (part, _) = (0..30).fold((0.0, 0.5), |(part, step), _| {
                    (if excess(part + step) < 0.0 { part + step } else { part }, step / 2.0)
                });
                let inner = inner.moved((way * (part + small_gap(&mut rng, 1.0))).round());
                checks::judge_containment(&rock, &inner, ask!((rock, inner), |a, b| a.classify(&b)));
            }
        )*};
    }
    check!(Rock, 150: Vec3, Sphere, Capsule, Aabb, Obb, Triangle, Rock);
    check!(Rock, 30: Cobble, Cylinder);
    check!(Cobble, 30: Vec3, Sphere, Capsule, Aabb, Obb, Triangle, Rock, Cobble, Cylinder);
}

#[test]
fn near_touching_rays() {
    fn check<R: Stone>(count: usize) {
        let mut rng = Rng(168);
        for _ in 0..rounds(count) {
            let ((rock, point), _, normal) = near_touching_at::<R, Vec3>(&mut rng);
            let along = normal.cross(rng.direction()).unit()
                - normal * f64::from(rng.range(-1.0, 1.0) * rng.power(-24, -2));
            let direction =
                [-normal, rng.direction(), along, along][rng.below(4)] * rock.body().size();
            let before = rng.pick(&[0.0, 1.0, 2.0, 50.0]);
            let ray = Ray::new((v(point) - direction * before).round(), direction.round());
            let ray = ray.with_max_distance(before as f32 + rng.pick(&[0.0, 3.0]));
            if is_in_range(&rock) {
                let (hit, touches) =
                    ask!((rock, point), |hull, _b| (ray.cast(&hull), hull.intersects(&ray)));
                checks::judge_cast(&ray, &rock, hit);
                assert_eq!(hit.is_some(), touches);
            }
        }
    }
    check::<Rock>(1_000);
    check::<Cobble>(500);
}

#[test]
fn near_touching_planes() {
    fn check<R: Stone>(count: usize) {
        let mut rng = Rng(169);
        for _ in 0..rounds(count) {
            let (rock, _) = near_touching::<R, Vec3>(&mut rng);
            let (body, normal) =
                (rock.body(), contact_normal(&mut rng, &rock.body(), &rock.body()));
            let offset = support(&mut rng, &body, normal).dot(normal)
                + small_gap(&mut rng, body.largest_coordinate());
            let sign = rng.pick(&[-1.0, 1.0]);
            let plane = Plane::new(normal.round() * sign, offset as f32 * sign);
            if is_in_range(&rock) {
                checks::judge_side(
                    &plane,
                    &rock,
                    ask!((rock, Vec3::ZERO), |hull, _b| plane.side(&hull).unwrap()),
                );
            }
        }
    }
    check::<Rock>(1_000);
    check::<Cobble>(500);
}

#[test]
fn frusta_cull_and_meet_hulls() {
    let (mut rng, mut answers) = (Rng(170), [0; 3]);
    for _ in 0..rounds(1_500) {
        let (rows, depth) = camera(&mut rng, Vec3::ZERO, 4.0);
        let (frustum, rock) = (Frustum::from_row_major(rows, depth), plain::<Rock>(&mut rng, 3.0));
        let frame = Obb {
            half_extents: rock.frame.half_extents * rng.pick(&[0.1, 1.0, 4.0]),
            ..rock.frame
        };
        let (class, meets) = ask!((rock, Rock { model: &MODELS[0], frame }), |rock, cube| {
            assert_eq!(frustum.keeps(&rock), frustum.cull_class(&rock) != Containment::Disjoint);
            (frustum.cull_class(&rock), frustum.intersects(&cube))
        });
        checks::judge_cull(&rows, depth, &rock, class);
        checks::judge_frustum(&rows, depth, &frame, meets);
        answers[usize::from(meets) + usize::from(frustum.keeps(&frame))] += 1;
    }
    assert!(rounds(1_500) < 1_500 || answers.iter().all(|&count| count > 10), "{answers:?}");
}

#[test]
fn frusta_cull_and_meet_rounded_hulls() {
    let mut rng = Rng(3413);
    for _ in 0..rounds(150) {
        let (rows, depth) = camera(&mut rng, Vec3::ZERO, 4.0);
        let (frustum, start) =
            (Frustum::from_row_major(rows, depth), plain::<Cobble>(&mut rng, 0.0));
        let (way, mut slot) = (rng.direction().round() * 8.0, None);
        let mut meets = |part: f32| {
            frustum.intersects(&start.moved(way * part).real(&mut slot, Backend::best()))
        };
        // It stops on either side of where the answer changes.
        let (part, step) = (0..20).fold((0.0, 1.0), |(part, step), _| {
            (if meets(part + step / 2.0) { part + step / 2.0 } else { part }, step / 2.0)
        });
        for cobble in [0.0, part, part + step].map(|part| start.moved(way * part)) {
            let (class, meets) = ask!((cobble, Vec3::ZERO), |hull, _b| {
                (frustum.cull_class(&hull), frustum.intersects(&hull))
            });
            checks::judge_cull(&rows, depth, &cobble, class);
            checks::judge_frustum(&rows, depth, &cobble, meets);
        }
    }
}

#[test]
fn an_empty_hull_meets_nothing() {
    let (cone, nothing) =
        (BakedHull::cone(1.0, 1.0, 8).unwrap(), BakedHull::from_points(&[Vec3::ZERO; 0]).unwrap());
    let (solid, turn, ball) = (cone.hull(), [0.0, 0.0, 0.0, 1.0], Sphere::new([0.0; 3], 9.0));
    for empty in [
        Hull::default(),
        Hull::from_bytes(nothing.as_bytes()).unwrap().placed([0.0; 3], turn, 1.0),
        solid.placed([f32::NAN; 3], turn, 1.0),
        solid.placed([0.0, f32::INFINITY, 0.0], turn, 1.0),
        solid.placed([0.0; 3], [0.0; 4], 1.0),
        solid.placed([0.0; 3], turn, f32::NEG_INFINITY),
        solid.placed([0.0; 3], turn, f32::NAN),
    ] {
        assert!(empty.is_empty() && empty.aabb().is_empty() && empty.vertices().len() == 0);
        assert!(!empty.intersects(&solid) && !solid.intersects(&empty) && !ball.intersects(&empty));
        assert!(!empty.contains(&Vec3::ZERO) && !solid.contains(&empty));
        assert_eq!((empty.separation(&ball), solid.manifold(&empty, f32::INFINITY)), (None, None));
        assert_eq!(
            (empty.sweep_against(Vec3::X, &ball), ball.sweep_against(Vec3::X, &empty)),
            (None, None)
        );
        assert_eq!(
            (Ray::new(Vec3::ZERO, Vec3::X).cast(&empty), Plane::new(Vec3::X, 0.0).side(&empty)),
            (None, None)
        );
        assert_eq!(
            (empty.volume(), empty.center_of_mass(), empty.clearance(&ball)),
            (0.0, None, f32::INFINITY)
        );
    }
    assert!(!solid.intersects(&Sphere::EMPTY) && !solid.intersects(&Aabb::EMPTY));
    assert_eq!(solid.sweep_against([f32::NAN; 3], &ball), None);
    // Placing starts afresh, and a scale of zero leaves a point.
    let point = solid.placed([f32::NAN; 3], turn, 1.0).placed([0.0, 11.0, 0.0], turn, 0.0);
    assert_eq!(point.separation(&ball).unwrap().distance, 2.0);
}

#[test]
fn an_endless_box_is_a_floor() {
    let floor = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]);
    let barrel = BakedHull::cylinder(1.0, 2.0, 12).unwrap();
    for height in [-0.25, 0.0, 2.0] {
        let hull = barrel.hull().placed([70.0, 1.0 + height, -3.0], [0.0, 0.6, 0.0, 0.8], 1.0);
        let (gap, patch) = (floor.separation(&hull).unwrap(), floor.manifold(&hull, 2.5).unwrap());
        assert!((gap.distance - height).abs() < 1e-4 && gap.normal.y > 0.9999, "{gap:?}");
        assert!(gap.point_a.y.abs() < 1e-4 && patch.points().len() == 4, "{patch:?}");
        let hit = hull.sweep_against([1.0, -4.0, 0.0], &floor).unwrap();
        assert!((hit.time - height.max(0.0) / 4.0).abs() < 1e-4, "{hit:?}");
    }
}

/// The largest hulls have more faces than one word of bits, and more corners in a face than are clipped.
#[test]
fn the_largest_hulls_have_certified_contacts() {
    let mut rng = Rng(171);
    let ball: Vec<Vec3> = (0..Hull::MAX_VERTICES).map(|_| rng.direction().round()).collect();
    let baked = [
        BakedHull::from_points(&ball),
        BakedHull::cylinder(1.0, 1.0, 128),
        BakedHull::cone(1.0, 2.0, 255),
    ]
    .map(Result::unwrap);
    for _ in 0..rounds(300) {
        let turns = crate::support::touching::awkward_rotations(&mut rng);
        let [a, b] = turns.map(|turn| {
            baked[rng.below(3)].hull().placed(
                rng.vector(-1.0, 1.0) * rng.pick(&[0.0, 1.0, 1.0]),
                turn,
                1.0,
            )
        });
        let gap_along = |normal: crate::support::vector::V| {
            let heights =
                |hull: &Hull| hull.vertices().map(|at| v(at).dot(normal)).collect::<Vec<_>>();
            heights(&b).into_iter().fold(f64::MAX, f64::min)
                - heights(&a).into_iter().fold(f64::MIN, f64::max)
        };
        let (gap, slack) = (a.separation(&b).unwrap(), 4.0 * TOLERANCE);
        let distance = f64::from(gap.distance);
        assert!((gap_along(v(gap.normal)) - distance).abs() < slack, "{gap:?}");
        assert!(
            ((v(gap.point_b) - v(gap.point_a)).length() - distance.abs()).abs() < slack,
            "{gap:?}"
        );
        for _ in 0..20 {
            let other = (v(gap.normal) + rng.direction() * f64::from(rng.power(-8, 3))).unit();
            assert!(gap_along(other) < distance + slack, "{gap:?} {other:?}");
        }
        for point in a.manifold(&b, 1.0).iter().flat_map(|patch| patch.points()) {
            let opposite = point.position + gap.normal * point.distance;
            assert!(
                [a.clearance(&point.position), b.clearance(&opposite)]
                    .iter()
                    .all(|off| f64::from(off.abs()) < slack)
            );
        }
    }
}

#[test]
fn a_hull_of_one_point_touches_the_face_that_it_lies_on() {
    let (mut rng, point) = (Rng(188), BakedHull::from_points(&[Vec3::ZERO]).unwrap());
    for _ in 0..rounds(100) {
        let hull = point.hull().placed(Vec3 { x: 1.0, ..rng.vector(-1.0, 1.0) }, rng.quat(), 1.0);
        assert!(Aabb::new([-1.0; 3], [1.0; 3]).intersects(&hull), "{hull:?}");
    }
}

/// The sphere around a hull settles most planes, and must not settle this one.
#[test]
fn a_frustum_keeps_a_hull_whose_farthest_corner_touches_it() {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| [axis, -axis]);
    let octahedron = BakedHull::from_points(corners.as_flattened()).unwrap();
    // It sees from -1 to 1 on each axis.
    let rows = [0, 1, 2, 3].map(|row| [0, 1, 2, 3].map(|column| f32::from(row == column)));
    let frustum = Frustum::from_row_major(rows, widehit::DepthRange::MinusOneToOne);
    for &side in corners.as_flattened() {
        let at =
            |distance: f32| octahedron.hull().placed(side * distance, [0.0, 0.0, 0.0, 1.0], 1.0);
        assert!(frustum.keeps(&at(2.0)) && !frustum.keeps(&at(2.01)), "{side:?}");
    }
}

#[test]
fn a_negative_scale_mirrors_a_hull_through_its_origin() {
    let points =
        [[1.0, 0.0, 0.0], [3.0, 0.5, 0.0], [1.0, 2.0, 0.0], [1.5, 0.5, 1.0]].map(Vec3::from);
    let [baked, mirrored] =
        [1.0, -1.0].map(|side| BakedHull::from_points(&points.map(|it| it * side)).unwrap());
    let mut rng = Rng(190);
    for _ in 0..200 {
        let (position, turn, scale) = (rng.vector(-1.0, 1.0), rng.quat(), rng.range(0.5, 2.0));
        let found = baked.hull().placed(position, turn, -scale);
        let expected = mirrored.hull().placed(position, turn, scale);
        let chest = Obb::from_quat(rng.vector(-3.0, 3.0), [0.5; 3], rng.quat());
        let ray = Ray::between(
            rng.vector(-9.0, 9.0),
            expected.vertices().fold(Vec3::ZERO, |sum, it| sum + it / 4.0),
        );
        let answers = |hull: Hull| {
            let (patch, hit) = (hull.manifold(&chest, 99.0).unwrap(), ray.cast(&hull).unwrap());
            [
                hull.separation(&chest).unwrap().distance,
                patch.distance(),
                hit.distance,
                hit.normal.x,
            ]
        };
        for (found, expected) in answers(found).into_iter().zip(answers(expected)) {
            assert!((found - expected).abs() < 1e-3, "{found} {expected}");
        }
        assert!(found.aabb().abs_diff_eq(&expected.aabb(), 1e-3));
    }
}
