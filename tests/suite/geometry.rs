//! Containment, rays, planes, frusta and clearance against the oracles.

use widehit::traits::{Contains, Intersects, Merge, Shape, Target, Volume};
use widehit::{
    Aabb, Backend, Capsule, Containment, Cylinder, DepthRange, Frustum, Obb, Plane, Ray, Side,
    Sphere, Triangle, Vec3, VecBatch,
};

use crate::support::checks;
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{DENSE, Sample, camera, empty_forms, spoiled, uniform};
use crate::support::touching::{
    awkward_half, awkward_rotations, near_touching, size_and_position, small_gap,
};
use crate::support::vector::v;

/// The two shapes on either side of where `test` changes its mind, on a walk from `start`.
fn at_the_boundary<S: Sample>(
    rng: &mut Rng,
    start: Vec3,
    size: f32,
    reach: f32,
    test: impl Fn(&S) -> bool,
) -> [S; 2] {
    let (half, turn) = (awkward_half(rng, size), awkward_rotations(rng)[0]);
    let step = rng.direction().round() * reach;
    let shape = |t: f32| S::placed(start + step * t, half, turn);
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..30 {
        let middle = (low + high) / 2.0;
        *(if test(&shape(middle)) { &mut low } else { &mut high }) = middle;
    }
    [shape(low), shape(high)]
}

#[test]
fn containment_errs_one_way() {
    fn check<O: Sample + Contains<I>, I: Sample>() {
        let (mut rng, mut held) = (Rng(40), 0);
        for _ in 0..rounds(400) {
            let (size, center) = size_and_position(&mut rng);
            let outer =
                O::placed(center, rng.vector(0.5, 1.0) * size, awkward_rotations(&mut rng)[0]);
            let holds = |inner: &I| outer.classify(inner) == Containment::Contains;
            for inner in at_the_boundary(&mut rng, center, size / 3.0, size * 2.0, holds) {
                checks::containment(&outer, &inner);
                held += usize::from(holds(&inner));
                assert!(
                    empty_forms(&inner)
                        .iter()
                        .all(|inner| outer.classify(inner) == Containment::Disjoint)
                );
            }
            let (outer, inner) = near_touching::<O, I>(&mut rng);
            checks::containment(&outer, &inner);
        }
        assert!(held >= rounds(400) / 2);
    }
    each_volume_pair!(check());
    each_capsule_pair!(check());
    each_cylinder_pair!(check());
    check::<Cylinder, Triangle>();
    check::<Cylinder, Vec3>();
    check::<Capsule, Triangle>();
    check::<Sphere, Triangle>();
    check::<Aabb, Triangle>();
    check::<Obb, Triangle>();
    check::<Obb, Vec3>();
}

#[test]
fn a_volume_contains_itself() {
    let mut rng = Rng(41);
    for _ in 0..rounds(2_000) {
        let ((sphere, aabb), (obb, _)) =
            (near_touching::<Sphere, Aabb>(&mut rng), near_touching::<Obb, Vec3>(&mut rng));
        assert!(sphere.contains(&sphere) && aabb.contains(&aabb) && obb.contains(&obb));
        assert!(sphere.aabb().contains(&sphere) && obb.aabb().contains(&obb));
        let (capsule, _) = near_touching::<Capsule, Vec3>(&mut rng);
        assert!(capsule.contains(&capsule) && capsule.aabb().contains(&capsule));
        let (drum, _) = near_touching::<Cylinder, Vec3>(&mut rng);
        assert!(drum.contains(&drum) && drum.aabb().contains(&drum), "{drum:?}");
    }
}

#[test]
fn rays_report_the_first_contact() {
    fn check<T: Sample + Target>() {
        let mut rng = Rng(42);
        for _ in 0..rounds(4_000) {
            let (ray, target) = near_touching::<Ray, T>(&mut rng);
            checks::cast(&ray, &target);
            checks::cast(&uniform::<Ray>(&mut rng, 1, 1.0)[0], &uniform::<T>(&mut rng, 1, 1.0)[0]);
        }
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
    check::<Capsule>();
    check::<Cylinder>();
    check::<Triangle>();
}

#[test]
fn ray_normals_face_the_ray() {
    let ray = Ray::new([-4.0, 0.6, 0.0], [2.0, 0.0, 0.0]);
    let near = |hit: Option<widehit::RayHit>, distance: f32, normal: [f32; 3]| {
        let hit = hit.unwrap();
        assert!(
            (hit.distance - distance).abs() < 1e-4 && hit.normal.abs_diff_eq(&normal.into(), 1e-4),
            "{hit:?}"
        );
    };
    near(ray.cast(&Sphere::new([0.0; 3], 1.0)), 1.6, [-0.8, 0.6, 0.0]);
    near(ray.cast(&Capsule::new([0.0, 0.0, -1.0], [0.0, 0.0, 5.0], 1.0)), 1.6, [-0.8, 0.6, 0.0]);
    near(ray.cast(&Capsule::new([9.0, 0.0, 0.0], [0.0; 3], 1.0)), 1.6, [-0.8, 0.6, 0.0]);
    near(ray.cast(&Aabb::new([-1.0; 3], [1.0; 3])), 1.5, [-1.0, 0.0, 0.0]);
    let turned =
        Obb::from_axes([0.0; 3], [1.0; 3], [[0.8, -0.6, 0.0], [0.6, 0.8, 0.0], [0.0, 0.0, 1.0]]);
    near(ray.cast(&turned), 1.6, [-0.8, 0.6, 0.0]);
    near(ray.cast(&Plane::new([4.0, -3.0, 0.0], -5.0)), 1.6, [-0.8, 0.6, 0.0]);
    near(
        ray.cast(&Triangle::new([1.0, 0.0, -1.0], [1.0, 2.0, 0.0], [1.0, 0.0, 1.0])),
        2.5,
        [-1.0, 0.0, 0.0],
    );
    near(
        ray.cast(&Triangle::new([1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [3.0, 0.0, 0.0])),
        2.5,
        [0.0, 0.0, -1.0],
    );
    near(ray.cast(&Sphere::new([-4.0, 0.0, 0.0], 1.0)), 0.0, [-1.0, 0.0, 0.0]);
    assert_eq!(ray.with_max_distance(1.4).cast(&Aabb::new([-1.0; 3], [1.0; 3])), None);
    assert_eq!(ray.cast(&Plane::new(Vec3::Y, 1.0)), None);
    assert_eq!(ray.cast(&Plane::new(Vec3::X, -5.0)), None);
    assert_eq!(ray.cast(&Plane::new(Vec3::ZERO, 0.0)), None);
}

#[test]
fn rays_against_planes_err_one_way() {
    let mut rng = Rng(43);
    for _ in 0..rounds(3_000) {
        let (size, point) = size_and_position(&mut rng);
        let plane = Plane::from_point_normal(
            point,
            Obb::from_quat(point, point, awkward_rotations(&mut rng)[0]).axes[1],
        );
        for ray in
            at_the_boundary::<Ray>(&mut rng, point, size, size * 9.0, |ray| ray.intersects(&plane))
        {
            let ends = ray.body().core.vertices();
            let [a, b] = [0, 1].map(|end| ends[end].dot(v(plane.normal)) - f64::from(plane.offset));
            let (hit, scale) = (ray.cast(&plane), ray.body().largest_coordinate());
            crate::support::oracle::judge(
                hit.is_some(),
                a.min(b).max(-a.max(b)),
                scale,
                &(ray, plane),
            );
            assert!(hit.is_none_or(
                |hit| f64::from(plane.signed_distance(hit.point)).abs() <= scale * 1e-5
            ));
        }
    }
}

#[test]
fn rays_that_graze_a_plane_hit_it_within_their_length() {
    let (mut rng, mut hits) = (Rng(47), 0);
    for _ in 0..rounds(3_000) {
        let (size, point) = size_and_position(&mut rng);
        let normal = rng.direction();
        let plane = Plane::from_point_normal(point, normal.round());
        let along = normal.cross(rng.direction()) * size.into();
        let [lift, climb] = [(); 2].map(|()| normal * small_gap(&mut rng, size.into()));
        let ray =
            Ray::new((v(point) + lift).round(), (along + climb).round()).with_max_distance(64.0);

        let ends = ray.body().core.vertices();
        let [a, b] = [0, 1].map(|end| ends[end].dot(v(plane.normal)) - f64::from(plane.offset));
        let (hit, scale) = (ray.cast(&plane), ray.body().largest_coordinate());
        crate::support::oracle::judge(hit.is_some(), a.min(b).max(-a.max(b)), scale, &(ray, plane));
        assert!(hit.is_none_or(|hit| (0.0..=64.0).contains(&hit.distance)), "{ray:?} {plane:?}");
        hits += usize::from(hit.is_some());
    }
    assert!(hits > rounds(3_000) / 4);
}

#[test]
fn planes_culling_and_clearance_err_one_way() {
    fn check<S: Sample + Volume + Intersects<Sphere>>() {
        let mut rng = Rng(44);
        for _ in 0..rounds(1_000) {
            let (size, eye) = size_and_position(&mut rng);
            let (rows, depth) = camera(&mut rng, eye, size);
            let (frustum, start) =
                (Frustum::from_row_major(rows, depth), middle_of_view(&rows, eye, size));
            let plane = Plane::from_point_normal(eye, rng.direction().round());
            for volume in at_the_boundary::<S>(&mut rng, eye, size, size * 9.0, |v| {
                plane.side(v) == Some(Side::Crossing)
            }) {
                checks::side(&plane, &volume);
            }
            for least in [Containment::Intersects, Containment::Contains] {
                for volume in at_the_boundary::<S>(&mut rng, start, size / 30.0, size * 3.0, |v| {
                    frustum.cull_class(v) >= least
                }) {
                    checks::cull(&rows, depth, &volume);
                }
            }
            let (volume, ball) = near_touching::<S, Sphere>(&mut rng);
            checks::clearance(&volume, &ball);
            checks::clearance(&uniform::<S>(&mut rng, 1, 2.0)[0], &uniform(&mut rng, 1, 2.0)[0]);
        }
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
    check::<Capsule>();
    check::<Cylinder>();
}

fn middle_of_view(rows: &[[f32; 4]; 4], eye: Vec3, far: f32) -> Vec3 {
    let [right, up] =
        [0, 1].map(|row| Vec3::new(rows[row][0], rows[row][1], rows[row][2]).normalized().unwrap());
    eye + right.cross(up) * (far * 0.6)
}

#[test]
fn volumes_against_a_frustum_are_exact() {
    fn check<S: Sample + Volume>()
    where
        Frustum: Intersects<S>,
    {
        let (mut rng, mut sharper) = (Rng(45), 0);
        for _ in 0..rounds(1_000) {
            let (size, eye) = size_and_position(&mut rng);
            let (rows, depth) = camera(&mut rng, eye, size);
            let (frustum, start) =
                (Frustum::from_row_major(rows, depth), middle_of_view(&rows, eye, size));
            let [inside, outside] =
                at_the_boundary::<S>(&mut rng, start, size, size * 9.0, |shape| {
                    frustum.intersects(shape)
                });
            checks::frustum(&rows, depth, &inside);
            checks::frustum(&rows, depth, &outside);
            sharper += usize::from(frustum.keeps(&outside) && !frustum.intersects(&outside));
        }
        assert!(sharper >= rounds(1_000) / 20);
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
    check::<Capsule>();
    check::<Cylinder>();
}

#[test]
fn a_frustum_reads_rows_or_columns_and_survives_bad_ones() {
    let (rows, depth) = camera(&mut Rng(46), Vec3::X, 9.0);
    let columns = [0, 1, 2, 3].map(|column| rows.map(|row| row[column]));
    assert_eq!(Frustum::from_row_major(rows, depth), Frustum::from_column_major(columns, depth));
    assert!(Frustum::from_row_major(rows, depth).intersects(&middle_of_view(&rows, Vec3::X, 9.0)));
    let everything = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    assert_eq!(
        Frustum::from_row_major(rows, depth).cull_class(&everything),
        Containment::Intersects
    );
    let broken = Frustum::from_row_major([[f32::NAN; 4]; 4], DepthRange::ZeroToOne);
    assert!(broken.is_empty() && !broken.keeps(&everything) && !broken.intersects(&everything));
}

#[test]
fn a_frustum_gives_its_planes_back_and_can_lose_some() {
    let mut rng = Rng(48);
    for _ in 0..rounds(300) {
        let (size, eye) = size_and_position(&mut rng);
        let (rows, depth) = camera(&mut rng, eye, size);
        let frustum = Frustum::from_row_major(rows, depth);
        assert_eq!(Frustum::from_planes(frustum.planes()), frustum);

        let [left, right, bottom, top, near, far] = frustum.planes();
        let (open, ball) = (
            Frustum::from_planes([left, right, bottom, top, far]),
            Sphere::new(eye + rng.vector(-size, size), size / 4.0),
        );
        let reaches = |plane: Plane| plane.side(&ball) != Some(Side::Back);
        assert_eq!(open.keeps(&ball), [left, right, bottom, top, far].into_iter().all(reaches));
        assert_eq!(frustum.keeps(&ball), open.keeps(&ball) && reaches(near));
        assert_eq!(open.corners(), None);
    }
    let (long, endless) = (Vec3::X * 4.0, f32::NEG_INFINITY);
    let by_hand = [Plane { normal: long, offset: 8.0 }, Plane { normal: Vec3::Y, offset: endless }];
    assert_eq!(Frustum::from_planes(by_hand), Frustum::from_planes([Plane::new(Vec3::X, 2.0)]));
    assert!(Frustum::from_planes([Plane::new(Vec3::ZERO, 0.0)]).is_empty());
    assert!(Frustum::from_planes([]).intersects(&Vec3::splat(1e9)));
}

#[test]
fn a_frustums_corners_are_those_of_clip_space() {
    let mut rng = Rng(49);
    for _ in 0..rounds(300) {
        let (size, eye) = (rng.power(-18, 14), rng.vector(-1.0, 1.0));
        let (rows, depth) = camera(&mut rng, eye * size, size);
        let frustum = Frustum::from_row_major(rows, depth);
        let is_endless = rows[2][..3] == [0.0; 3];
        assert_eq!(frustum.corners().is_none(), is_endless, "{frustum:?}");
        for (index, corner) in frustum.corners().into_iter().flatten().enumerate() {
            let [x, y, z, w] =
                rows.map(|[a, b, c, d]| v(corner).dot(v([a, b, c].into())) + f64::from(d));
            let low = [-1.0, -1.0, if depth == DepthRange::ZeroToOne { 0.0 } else { -1.0 }];
            for (axis, clip) in [x / w, y / w, z / w].into_iter().enumerate() {
                let expected = if index >> axis & 1 == 1 { 1.0 } else { low[axis] };
                assert!((clip - expected).abs() < 1e-3, "{frustum:?}");
            }
        }
    }
}

#[test]
fn batches_give_what_one_volume_gives() {
    macro_rules! check {
        ($($volume:ty),*) => {$({
            let mut rng = Rng(47);
            for (len, backend) in (0..20).chain([70]).flat_map(|len| Backend::available().map(move |on| (len, on))) {
                let mut shapes = spoiled::<$volume>(&mut rng, len, DENSE);
                shapes.extend_from_within(..len / 2);
                let batch = VecBatch::from(&shapes[..]);
                let batch = batch.with_backend(backend);
                let (ball, ray) = (Sphere::new(rng.vector(0.0, DENSE), 0.2), Ray::new([-1.0; 3], rng.vector(0.5, 1.0)));
                let ((rows, depth), room) = (camera(&mut rng, ball.center, 4.0), Obb::from_quat([2.0; 3], [2.0; 3], rng.quat()));
                let (frustum, plane) = (Frustum::from_row_major(rows, depth), Plane::new([1.0; 3], 6.0));

                let mut classes = [Containment::Contains; 200];
                let each = |class: &dyn Fn(&$volume) -> Containment| shapes.iter().map(class).collect::<Vec<_>>();
                assert_eq!(batch.classify(&ball, &mut classes).unwrap(), each(&|shape| shape.classify(&ball)));
                assert_eq!(batch.classify_in(&room, &mut classes).unwrap(), each(&|shape| room.classify(shape)));
                assert_eq!(batch.cull_classes(&frustum, &mut classes).unwrap(), each(&|shape| frustum.cull_class(shape)));
                let kept = (0..shapes.len()).filter(|&index| frustum.keeps(&shapes[index]));
                assert!(batch.cull(&frustum, &mut [0; 2]).unwrap().ones().eq(kept));
                let touching = (0..shapes.len()).filter(|&index| frustum.intersects(&shapes[index]));
                assert!(batch.overlaps(&frustum, &mut [0; 2]).unwrap().ones().eq(touching));
                let sides: Vec<_> = shapes.iter().map(|shape| plane.side(shape)).collect();
                assert_eq!(batch.sides(&plane, &mut [None; 200]).unwrap(), sides);
                assert!(shapes.iter().zip(&sides).all(|(shape, side)| shape.is_empty() == side.is_none()));

                let gaps: Vec<f32> = shapes.iter().map(|shape| shape.clearance(&ball)).collect();
                assert_eq!(batch.clearances(&ball, &mut [0.0; 200]).unwrap(), gaps);
                let least = gaps.iter().copied().enumerate().filter(|gap| gap.1 < f32::INFINITY);
                assert_eq!(batch.least_clearance(&ball), least.min_by(|a, b| a.1.total_cmp(&b.1)));
                let hits = shapes.iter().enumerate().filter_map(|(index, shape)| Some((index, ray.cast(shape)?)));
                assert_eq!(batch.cast(&ray), hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)));
                assert_eq!(batch.least_clearance(&ball.center), batch.least_clearance(&Sphere::new(ball.center, 0.0)));
                let mut points = VecBatch::new();
                batch.closest_points_into(ball.center, &mut points).unwrap();
                let points = points.iter().map(|point| (!point.is_empty()).then_some(point));
                assert!(points.eq(shapes.iter().map(|shape| shape.closest_point(ball.center))));
                assert!(shapes.iter().all(|shape| !shape.is_empty() || shape.closest_point(ball.center).is_none()));
            }
        })*};
    }
    check!(Sphere, Aabb, Obb, Capsule, Cylinder);
}

#[test]
fn batches_merge_as_one_volume_does() {
    fn check<S: Sample + Merge + From<Sphere>>() {
        let mut rng = Rng(47);
        let (shapes, mut merged) =
            (VecBatch::from_iter(spoiled::<S>(&mut rng, 40, DENSE)), VecBatch::new());
        let balls = VecBatch::from_iter(uniform::<Sphere>(&mut rng, 40, DENSE));
        shapes.merge_into(&balls, &mut merged).unwrap();
        assert!(
            merged.iter().eq(shapes.iter().zip(&balls).map(|(shape, ball)| shape.merge(&ball)))
        );
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Obb>();
}

#[test]
fn a_capsule_measures_as_a_tube_and_a_ball() {
    let (capsule, pi) = (Capsule::new([1.0; 3], [1.0, 4.0, 5.0], 3.0), std::f32::consts::PI);
    assert!((capsule.volume() / pi - 81.0).abs() < 1e-4);
    assert!((capsule.surface_area() / pi - 66.0).abs() < 1e-4);
    for empty in empty_forms(&capsule) {
        assert_eq!([empty.volume(), empty.surface_area()], [0.0; 2]);
    }
}
