//! A placed level against the oracle's view of its triangles, placed in `f64`.

use widehit::traits::{Bounded, Collider};
use widehit::{
    Aabb, BakedHull, Capsule, Face, Layers, Obb, PlacedBsp, Ray, Sphere, Vec3, VecBatch, VecWorld,
    Walk,
};

use crate::support::level_checks::{Walker, shrunk};
use crate::support::levels::{bake, block, hall, ramp, rays};
use crate::support::oracle::{Body, Core, Exact, TOLERANCE};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::empty_forms;
use crate::support::vector::v;
use crate::support::world_model::CUBE;

/// Gives `check` a placed level, its exact triangles, the tolerance, and a point near one of its corners.
fn each_case(count: usize, mut check: impl FnMut(&mut Rng, PlacedBsp, &[Body], f64, Vec3)) {
    let (triangles, mut rng) =
        ([block([-2.0; 3], [1.0, 0.0, 1.0]), ramp(0.0, 0.0, 1.0)].concat(), Rng(150));
    let baked = bake(&triangles);
    for _ in 0..rounds(count) {
        let (level, scale) = (baked.bsp(), rng.pick(&[1.0, 0.125, 3.7, -1.0_f32]));
        let position = rng.vector(-1.0, 1.0) * rng.pick(&[0.0, 2.0, 500.0]);
        let placed = match rng.below(3) {
            0 => level.placed(position, [0.0, 0.0, 0.0, 1.0], scale),
            1 => level.placed(position, rng.quat(), scale),
            _ => level.placed_along(position, [(); 3].map(|()| rng.direction().round()), scale),
        };
        let ([x, y, z], origin) = (placed.pose().axes.map(v), v(position));
        let place =
            |at: Vec3| origin + x * f64::from(at.x) + y * f64::from(at.y) + z * f64::from(at.z);
        let exact = Vec::from_iter(
            triangles
                .iter()
                .map(|it| Body { core: Core::Triangle(it.corners().map(place)), radius: 0.0 }),
        );
        let corner = place(rng.pick(&rng.clone().pick(&triangles).corners())).round();
        assert!(placed.aabb().contains(&corner));
        let near = corner + rng.vector(-1.5, 1.5) * scale;
        check(
            &mut rng,
            placed,
            &exact,
            TOLERANCE * f64::from(position.length() + 8.0 * scale.abs()),
            near,
        );
    }
}

#[test]
fn overlaps_contacts_and_distances() {
    fn check<S: Walker + Collider>() {
        let mut touches = 0;
        each_case(60, |rng, placed, exact, tolerance, near| {
            let size = placed.pose().axes[0].length();
            let mut shape = S::placed(near, rng.vector(0.1, 0.9) * size, rng.quat());
            // Half of them are brought to where they just touch.
            if let Some((_, gap)) = placed.nearest(&shape, f32::INFINITY).filter(|_| rng.one_in(2))
            {
                shape = shape.shifted(gap.normal * gap.distance);
            }
            let (gaps, mut found) =
                (Vec::from_iter(exact.iter().map(|it| shape.body().gap(it))), Vec::new());
            placed.query(&shape).for_each(|face| found.push(face.index));
            for (index, &gap) in gaps.iter().enumerate() {
                assert!(
                    if found.contains(&index) { gap <= tolerance } else { gap > 0.0 },
                    "{gap} {shape:?} {placed:?}"
                );
            }
            let batch = VecBatch::from_iter([shape]);
            assert_eq!(placed.overlaps(&batch, &mut [0]).unwrap().any(), !found.is_empty());

            let (least, (face, gap)) = (
                gaps.iter().copied().fold(f64::MAX, f64::min),
                placed.nearest(&shape, f32::INFINITY).unwrap(),
            );
            assert!(
                f64::from(gap.distance) <= least.max(0.0) + tolerance
                    && (least <= 0.0 || f64::from(gap.distance) >= least - tolerance)
            );
            assert!(
                gap.point_b.body().gap(&exact[face.index]) <= tolerance
                    && gap.point_a.body().gap(&shape.body()) <= tolerance
                    || least <= 0.0
            );
            let mut deepest = f32::INFINITY;
            placed.contacts(&shape, 0.5 * size).for_each(|face, patch| {
                deepest = deepest.min(patch.distance());
                assert!(
                    patch
                        .points()
                        .iter()
                        .all(|it| it.position.body().gap(&exact[face.index]) <= tolerance)
                );
                assert!((patch.normal.length() - 1.0).abs() < 1e-5);
            });
            let is_near = 0.0 < least && least < 0.49 * f64::from(size);
            assert!(
                !is_near || (f64::from(deepest) - least).abs() <= tolerance,
                "{deepest} {least}"
            );
            touches += usize::from(!found.is_empty());
        });
        assert!(touches > 10 || rounds(60) < 60);
    }
    each_mover!(check());
    check::<Obb>();
}

#[test]
fn rays_and_points() {
    each_case(150, |rng, placed, exact, tolerance, near| {
        let (index, weights) = (rng.below(exact.len()), rng.vector(0.1, 0.45));
        let [a, b, c] = placed.triangle(index).unwrap().corners();
        let ray = Ray::new(near, a + (b - a) * weights.x + (c - a) * weights.y - near);
        if (b - a)
            .cross(c - a)
            .normalized()
            .is_some_and(|normal| normal.dot(ray.direction).abs() > 0.05)
        {
            let (face, hit) = placed.cast(&ray).unwrap();
            assert!(
                hit.distance <= 1.01 && hit.point.body().gap(&exact[face.index]) <= tolerance,
                "{hit:?}"
            );
            let [a, b, c] = placed.triangle(face.index).unwrap().corners();
            assert!(
                hit.normal.cross((b - a).cross(c - a).normalized().unwrap()).length() < 1e-2
                    && hit.normal.dot(ray.direction) <= 0.0
            );
            assert!(!placed.line_of_sight(near, ray.at(1.1)));
            assert_eq!(
                placed.cast_many(&[ray; 70], &mut [None; 70]).unwrap()[69],
                Some((face, hit))
            );
            assert_eq!(
                placed.lines_of_sight(&[ray, ray.with_max_distance(-1.0)], &mut [true; 2]).unwrap(),
                [false, true]
            );
        }
        let least = exact.iter().map(|it| near.body().gap(it)).fold(f64::MAX, f64::min);
        let (_, nearest) = placed.closest_point(near, (least + tolerance) as f32).unwrap();
        assert!(((v(nearest) - v(near)).length() - least).abs() <= tolerance);
        assert!(placed.closest_point(near, (least - tolerance) as f32).is_none());
        let [inside, outside] = [-1.0, -2.5].map(|at| Vec3::splat(at).transform(placed.pose()));
        assert!(placed.is_solid(inside) && !placed.is_solid(outside));
    });
}

/// Far from the origin, a position is rounded by much more than the level's own slop.
#[test]
fn a_mover_that_was_stopped_does_not_start_inside() {
    fn check<M: Walker>() {
        let mut stops = 0;
        each_case(100, |rng, placed, exact, tolerance, near| {
            let size = placed.pose().axes[0].length();
            let mover = M::placed(near, rng.vector(0.1, 0.4) * size, rng.quat());
            let motion = (placed.aabb().center() - near) * 2.0;
            let Some((face, impact)) =
                placed.sweep(&mover, motion).filter(|it| !it.1.starts_inside())
            else {
                return;
            };
            let stopped = mover.shifted(motion * impact.time);
            let slop = f64::from(placed.slop(&stopped));
            assert!(stopped.body().gap(&exact[face.index]) <= tolerance && slop <= tolerance);
            assert!(exact.iter().all(|it| shrunk(&stopped.body(), 2.0 * slop).gap(it) > 0.0));
            assert_eq!(placed.sweep(&stopped, Vec3::ZERO), None, "{stopped:?} {placed:?}");
            stops += 1;
        });
        assert!(stops > 30 || rounds(100) < 100);
    }
    each_mover!(check());
    check::<Obb>();
}

#[test]
fn a_hull_meets_it_as_its_box_does() {
    let cube = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners()).unwrap();
    each_case(60, |rng, placed, _, tolerance, near| {
        let (rotation, half) = (rng.quat(), 0.4 * placed.pose().axes[0].length());
        let (hull, obb) =
            (cube.hull().placed(near, rotation, half), Obb::from_quat(near, [half; 3], rotation));
        let gaps = [placed.nearest(&hull, 99.0), placed.nearest(&obb, 99.0)]
            .map(|it| it.unwrap().1.distance);
        assert_eq!(placed.query(&hull).any(), gaps[1] <= 0.0);
        if gaps[1] > 0.0 {
            let motion = placed.aabb().center() - near;
            let times = [placed.sweep(&hull, motion), placed.sweep(&obb, motion)]
                .map(|it| it.map_or(1.0, |it| it.1.time));
            assert!(
                f64::from((gaps[0] - gaps[1]).abs()) <= tolerance
                    && (times[0] - times[1]).abs() < 1e-2,
                "{gaps:?} {times:?}"
            );
        }
    });
}

#[test]
fn where_it_was_baked_it_gives_the_levels_own_answers() {
    let (baked, mut rng) = (bake(&hall()), Rng(151));
    let level = baked.bsp();
    let placed = level.placed(Vec3::ZERO, [0.0, 0.0, 0.0, 1.0], 1.0);
    for ray in rays(&mut rng, &hall(), rounds(200)) {
        let (aabb, capsule) = (
            Aabb::standing(ray.origin, Vec3::Y, 0.3, 0.9),
            Capsule::standing(ray.origin, Vec3::Y, 0.3, 0.9),
        );
        assert_eq!(placed.cast(&ray), level.cast(&ray));
        assert_eq!(placed.sweep(&aabb, ray.direction), level.sweep(&aabb, ray.direction));
        assert_eq!(placed.nearest(&capsule, 1.0), level.nearest(&capsule, 1.0));
        assert_eq!(
            placed.walk(&aabb, ray.direction, &Walk::Y_UP),
            level.walk(&aabb, ray.direction, &Walk::Y_UP)
        );
    }
}

#[test]
fn empty_and_endless_shapes_and_places() {
    fn check<S: Walker + Collider>(placed: PlacedBsp) {
        for shape in
            empty_forms(&S::placed(Vec3::splat(1.0), Vec3::splat(1.0), [0.0, 0.0, 0.0, 1.0]))
        {
            assert!(
                !placed.query(&shape).any() && placed.sweep(&shape, Vec3::X).is_none(),
                "{shape:?}"
            );
            assert!(
                placed.nearest(&shape, 9.0).is_none() && placed.slop(&shape) == 0.0,
                "{shape:?}"
            );
        }
    }
    let (turned, far) = (CUBE.placed([0.0, 1.0, 0.0], [0.0, 0.3, 0.0, 1.0], 2.0), f32::INFINITY);
    each_mover!(check(turned));
    check::<Obb>(turned);
    let sea = |height| Aabb::new([-far; 3], [far, height, far]);
    assert_eq!([-1.1, -0.9, far].map(|height| turned.query(&sea(height)).count()), [0, 10, 12]);
    let (_, gap): (Face, _) = turned.nearest(&sea(-1.5), far).unwrap();
    assert!((gap.distance - 0.5).abs() < 1e-4 && gap.normal.abs_diff_eq(&Vec3::Y, 1e-4), "{gap:?}");

    let ball = Sphere::new(Vec3::ZERO, 1.2);
    let places =
        [(0.0, 1.0, 0.0), (0.0, 1.0, -far), (0.0, 0.0, 1.0), (f32::NAN, 1.0, 1.0), (0.0, 1.0, far)];
    for nowhere in places.map(|(x, w, scale)| CUBE.placed([x, 0.0, 0.0], [0.0, 0.0, 0.0, w], scale))
    {
        assert!(nowhere.is_empty() && nowhere.aabb().is_empty() && !nowhere.is_solid(Vec3::ZERO));
        assert!(!nowhere.query(&ball).any() && !nowhere.query(&Bounded::aabb(&ball)).any());
        assert!(
            nowhere.cast(&Ray::new(Vec3::ZERO, Vec3::X)).is_none()
                && nowhere.closest_point(Vec3::ZERO, far).is_none()
        );
        assert_eq!(nowhere.cell_at(Vec3::ZERO).faces().count(), 0);
        assert_eq!(nowhere.walk(&ball, Vec3::X, &Walk::Y_UP).offset, Vec3::X);
    }
}

#[test]
fn an_endless_aabb_meets_a_level_wherever_that_stands() {
    let far = f32::INFINITY;
    let column = Aabb::new([-0.5, 2.0, -0.5], [0.5, far, 0.5]);
    let sky = Aabb::new([-far, 2.0, -far], [far; 3]);
    let rod = Aabb::new([-far, 2.0, -0.5], [far, 3.0, 0.5]);
    for shift in [0.0, 0.25] {
        let level = CUBE.placed([shift, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0);
        let mut world = VecWorld::new();
        world.insert(level, Layers::ALL, 0).unwrap();
        for shape in [column, sky, rod] {
            let down = Vec3::new(0.0, -2.0, 0.0);
            let hits = [
                CUBE.sweep(&shape, down).map(|it| it.1),
                level.sweep(&shape, down).map(|it| it.1),
                world.view().sweep(&shape, down).map(|it| it.1),
            ];
            for hit in hits.map(|hit| hit.unwrap_or_else(|| panic!("{shape:?} {hits:?}"))) {
                assert!(
                    (hit.time - 0.5).abs() < 1e-4 && (hit.point.y - 1.0).abs() < 1e-4,
                    "{hit:?}"
                );
                assert!(hit.normal.abs_diff_eq(&Vec3::Y, 1e-4), "{hit:?}");
            }
            assert!(CUBE.sweep(&shape, -down).is_none() && CUBE.sweep(&shape, Vec3::X).is_none());
            let (_, gap) = level.nearest(&shape, far).unwrap();
            assert!((gap.distance - 1.0).abs() < 1e-4, "{gap:?}");
            assert!(
                level.contacts(&shape, 1.1).any() && !level.contacts(&shape, 0.9).any(),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn a_negative_scale_mirrors_a_level_through_its_origin() {
    let baked = bake(&block([1.0, 2.0, 3.0], [2.0, 4.0, 6.0]));
    let level = baked.bsp();
    let placed = level.placed([10.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], -2.0);
    assert!(placed.aabb().abs_diff_eq(&Aabb::new([6.0, -8.0, -12.0], [8.0, -4.0, -6.0]), 1e-2));
    assert!(placed.is_solid([7.0, -6.0, -9.0]) && !placed.is_solid([13.0, 6.0, 9.0]));
    let (_, hit) = placed.cast(&Ray::new([7.0, 0.0, -8.0], -Vec3::Y)).unwrap();
    assert_eq!((hit.distance, hit.normal), (4.0, Vec3::Y));
    let moved = placed.walk(&Sphere::new([7.0, 0.0, -8.0], 0.5), Vec3::Y * -9.0, &Walk::Y_UP);
    assert!(moved.ground.is_some() && (moved.offset.y + 3.5).abs() < 1e-2, "{moved:?}");
}
