//! Fitted volumes hold their input exactly, and are as tight as they claim.

use widehit::{Aabb, Capsule, Cylinder, Error, Obb, Sphere, Triangle, Vec3};

use crate::support::oracle::{Exact, solve};
use crate::support::rng::Rng;
use crate::support::vector::{ORIGIN, V, v};
use crate::support::{Hash, data, rounds};

const KINDS: [&str; 9] =
    ["solid", "repeated", "line", "plane", "circle", "sphere", "grid", "outlier", "needle"];

/// Points of one kind, about a unit in size, turned and rounded.
fn cloud(rng: &mut Rng, kind: &str, count: usize) -> Vec<Vec3> {
    let turn = if rng.one_in(3) { [0.0, 0.0, 0.0, 1.0] } else { rng.quat() };
    let [a, b, c] = Obb::from_quat(Vec3::ZERO, Vec3::ZERO, turn).axes;
    let few = [(); 3].map(|()| rng.vector(-1.0, 1.0));
    let mut point = |index: usize| {
        let any = rng.vector(-1.0, 1.0);
        match kind {
            "repeated" => rng.pick(&few),
            "line" => Vec3::X * any.x,
            "plane" => Vec3::new(any.x, any.y, 0.0),
            "circle" => Vec3::new(any.x, any.y, 0.0).normalized().unwrap(),
            "sphere" => rng.direction().round(),
            "grid" => [(); 3].map(|()| rng.pick(&[-1.0, 0.0, 1.0])).into(),
            "outlier" if index + 1 == count => any * 3.0,
            "needle" => Vec3::new(any.x, any.y * 1e-3, any.z * 1e-5),
            _ => any,
        }
    };
    (0..count).map(&mut point).map(|local| a * local.x + b * local.y + c * local.z).collect()
}

/// Clouds of every kind and of every size in the contract's range, some far from the origin.
fn scattered(seed: u64, count: usize) -> impl Iterator<Item = Vec<Vec3>> {
    let mut rng = Rng(seed);
    (0..count).map(move |round| {
        let most = rng.pick(&[4, 16, 200]);
        let len = 1 + rng.below(most);
        let far = if rng.one_in(3) { rng.power(0, 22) } else { 0.0 };
        let (offset, size) = (rng.vector(-far, far), rng.power(-20, 24));
        let points = cloud(&mut rng, KINDS[round % KINDS.len()], len);
        points.into_iter().map(|point| (point + offset) * size).collect()
    })
}

fn strip(points: &[Vec3]) -> Vec<Triangle> {
    let corner = |index: usize| points[index % points.len()];
    (0..points.len()).map(|i| Triangle::new(corner(i), corner(i + 1), corner(i + 2))).collect()
}

/// Fast, minimal and centroid.
fn spheres(points: &[Vec3]) -> [Sphere; 3] {
    [Sphere::from_points, Sphere::from_points_minimal, Sphere::from_points_centroid]
        .map(|fit| fit(points).unwrap())
}

/// Tight, by the covariance of the points, and by that of triangles on them.
fn obbs(points: &[Vec3]) -> [Obb; 3] {
    let surface = Obb::from_triangles_covariance(&strip(points));
    [Obb::from_points(points), Obb::from_points_covariance(points), surface].map(Result::unwrap)
}

fn sorted_halves(obb: &Obb) -> [f64; 3] {
    let mut halves = v(obb.half_extents).0;
    halves.sort_by(f64::total_cmp);
    halves
}

fn volume(obb: &Obb) -> f64 {
    8.0 * sorted_halves(obb).iter().product::<f64>()
}

/// A bound on the spacing of `f32` values among the points.
fn spacing(points: &[Vec3]) -> f64 {
    points.iter().map(|&point| v(point).largest()).fold(0.0, f64::max) * f64::from(f32::EPSILON)
}

fn assert_holds(volume: &impl Exact, points: &[Vec3]) {
    let body = volume.body();
    for point in points {
        assert!(body.excess(&point.body()) <= 0.0, "{point:?} is outside {volume:?}");
    }
}

/// Returns the cylinder around the points.
fn assert_cylinder_holds(points: &[Vec3]) -> Cylinder {
    let fit @ Cylinder { center, half_height, radius, axis } =
        Cylinder::from_points(points).unwrap();
    assert!((v(axis).dot(v(axis)) - 1.0).abs() <= Obb::AXIS_TOLERANCE.into(), "{fit:?}");
    for point in points {
        let (offset, unit) = (v(*point) - v(center), v(axis).unit());
        assert!(
            offset.dot(unit).abs() <= half_height.into()
                && offset.cross(unit).length() <= radius.into(),
            "{point:?} is outside {fit:?}"
        );
    }
    fit
}

fn assert_all_hold(points: &[Vec3]) {
    let column = |axis: usize| points.iter().map(move |point| point.to_array()[axis]);
    let ends = [f32::min, f32::max].map(|pick| [0, 1, 2].map(|i| column(i).reduce(pick).unwrap()));
    assert_eq!(Aabb::from_points(points), Ok(Aabb::new(ends[0], ends[1])));
    assert_eq!(Aabb::from_triangles(&strip(points)), Aabb::from_points(points));
    spheres(points).iter().for_each(|sphere| assert_holds(sphere, points));
    assert_holds(&Capsule::from_points(points).unwrap(), points);
    assert_cylinder_holds(points);
    for obb in obbs(points) {
        assert_holds(&obb, points);
        for (i, j) in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0)] {
            let error = v(obb.axes[i]).dot(v(obb.axes[j])) - f64::from(i == j);
            assert!(error.abs() <= Obb::AXIS_TOLERANCE.into(), "{obb:?}");
        }
    }
}

/// The least radius about the circumcentre of any two, three or four points.
fn brute_radius(points: &[Vec3]) -> f64 {
    let subsets = (1..1_u32 << points.len()).filter(|subset| subset.count_ones() <= 4);
    let radii = subsets.map(|subset| {
        let mut chosen = (0..points.len()).filter(|i| subset >> i & 1 == 1).map(|i| v(points[i]));
        let origin = chosen.next().unwrap();
        let bisect = |rows: [V; 3], heights: V| {
            solve([0, 1, 2].map(|i| V(rows.map(|row| row.0[i]))), heights * 0.5)
        };
        let center = match chosen.map(|point| point - origin).collect::<Vec<_>>()[..] {
            [a] => a * 0.5,
            [a, b] => bisect([a, b, a.cross(b)], V([a.dot(a), b.dot(b), 0.0])),
            [a, b, c] => bisect([a, b, c], V([a.dot(a), b.dot(b), c.dot(c)])),
            _ => ORIGIN,
        };
        let distances = points.iter().map(|&point| (v(point) - origin - center).length());
        distances.reduce(f64::max).unwrap()
    });
    radii.fold(f64::INFINITY, f64::min)
}

#[test]
fn no_input_gives_the_empty_volume() {
    assert_eq!(Aabb::from_points(&[Vec3::ZERO; 0]), Ok(Aabb::EMPTY));
    assert_eq!(Aabb::from_triangles(&[]), Ok(Aabb::EMPTY));
    assert_eq!(spheres(&[]), [Sphere::EMPTY; 3]);
    assert_eq!(obbs(&[]), [Obb::EMPTY; 3]);
}

#[test]
fn errors_name_the_first_input_that_is_not_finite() {
    let mut rng = Rng(1);
    for index in 0..40 {
        let mut points = [[1.0; 3]; 40];
        let mut triangles = [[[1.0; 3]; 3]; 40];
        for spoiled in [index, 39] {
            points[spoiled][rng.below(3)] = rng.pick(&[f32::NAN, f32::INFINITY, -f32::INFINITY]);
            triangles[spoiled][rng.below(3)] = points[spoiled];
        }
        let triangles = triangles.map(Triangle::from);
        let errors = [
            Aabb::from_points(&points).err(),
            Aabb::from_triangles(&triangles).err(),
            Sphere::from_points(&points).err(),
            Sphere::from_points_minimal(&points).err(),
            Sphere::from_points_centroid(&points).err(),
            Obb::from_points(&points).err(),
            Obb::from_points_covariance(&points).err(),
            Obb::from_triangles_covariance(&triangles).err(),
        ];
        assert_eq!(errors, [Some(Error::NonFinite { index }); 8]);
    }
}

#[test]
fn every_fit_holds_every_point() {
    scattered(2, rounds(1000)).for_each(|points| assert_all_hold(&points));
}

#[test]
fn extreme_values_give_volumes_that_are_not_empty() {
    let mut rng = Rng(3);
    let values = [f32::MAX, f32::MIN, 1e30, -1e20, 1.0, 1e-30, -1e-45, 0.0, -0.0];
    for _ in 0..rounds(500) {
        let values = [(); 3].map(|()| rng.pick(&values));
        let points: Vec<Vec3> =
            (0..=rng.below(50)).map(|_| [(); 3].map(|()| rng.pick(&values)).into()).collect();
        assert!(!spheres(&points).iter().any(Sphere::is_empty), "{points:?}");
        assert!(!obbs(&points).iter().any(Obb::is_empty), "{points:?}");
    }
}

#[test]
fn copies_of_a_point_have_no_size() {
    for point in scattered(4, 50).map(|points| points[0]).chain([Vec3::new(0.1, 0.2, 0.3)]) {
        assert_eq!(spheres(&[point; 7]), [Sphere::new(point, 0.0); 3]);
        for obb in obbs(&[point; 7]) {
            assert_eq!((obb.center, obb.half_extents), (point, Vec3::ZERO));
        }
    }
}

#[test]
fn spheres_match_the_best_of_all_subsets() {
    let late_outlier = [[-5, 0, 0], [5, 0, 0], [0, 4, 4], [0, -4, -4], [1, -4, 4], [0, 4, 4]];
    let late_outlier = late_outlier.map(|point| point.map(|value| value as f32).into()).to_vec();
    for mut points in scattered(5, rounds(2000)).chain([late_outlier]) {
        points.truncate(9);
        let (least, rounding) = (brute_radius(&points), 4.0 * spacing(&points));
        let [fast, minimal, _] = spheres(&points).map(|sphere| f64::from(sphere.radius));
        assert!(minimal <= least + rounding, "{minimal} for {least}: {points:?}");
        assert!(fast <= least * 1.03 + rounding, "{fast} for {least}: {points:?}");
    }
}

#[test]
fn many_points_on_a_circle_or_sphere_give_that_sphere() {
    let mut rng = Rng(6);
    for kind in ["circle", "sphere"].repeat(rounds(100)) {
        let radius = Sphere::from_points_minimal(&cloud(&mut rng, kind, 500)).unwrap().radius;
        assert!((radius - 1.0).abs() < 1e-6, "{kind}: {radius}");
    }
}

#[test]
fn the_centroid_sphere_lies_about_the_mean() {
    let points = [(0.0, 1.0, 0.0), (0.0, 1.0, 0.0), (0.0, 1.0, 0.0), (8.0, 1.0, 0.0)];
    let sphere = Sphere::from_points_centroid(&points).unwrap();
    assert_eq!(sphere.center, Vec3::new(2.0, 1.0, 0.0));
    assert!((6.0..6.000_001).contains(&sphere.radius));
}

#[test]
fn the_tight_box_beats_the_aligned_and_the_covariance_box() {
    for points in scattered(7, rounds(1000)) {
        let ([tight, principal, _], spacing) = (obbs(&points), spacing(&points));
        if sorted_halves(&tight)[0] > 2.0 * spacing {
            let size = v(Aabb::from_points(&points).unwrap().size());
            assert!(volume(&tight) <= size.0.iter().map(|edge| edge + 3.0 * spacing).product());
            assert!(volume(&tight) <= volume(&principal), "{points:?}");
        }
    }
    let aligned = Aabb::new([-1.0, 2.0, 3.0], [4.0, 4.0, 7.0]);
    assert_eq!(Obb::from_points(&aligned.corners()).unwrap().volume(), aligned.volume());
}

#[test]
fn turned_cubes_bricks_rectangles_and_segments_are_recovered() {
    let mut rng = Rng(8);
    let shapes = [[9.0; 3], [2.0, 5.0, 9.0], [0.0, 9.0, 18.0], [0.0, 9.0, 9.0], [0.0, 0.0, 9.0]];
    for half in shapes.repeat(rounds(300)) {
        let source = Obb::from_quat(rng.vector(-50.0, 50.0), half, rng.quat());
        let inner = |_| {
            let along = |i: usize| source.axes[i] * (half[i] * rng.range(-1.0, 1.0));
            [0, 1, 2].map(along).into_iter().fold(source.center, |point, step| point + step)
        };
        let mut points: Vec<Vec3> = (0..100).map(inner).collect();
        points.truncate(rng.pick(&[0, 10, 100]));
        points.extend(source.corners());
        let found = sorted_halves(&Obb::from_points(&points).unwrap());
        assert!((0..3).all(|i| found[i] <= f64::from(half[i]) + 0.01), "{found:?} {source:?}");
    }
}

#[test]
fn a_capsule_is_recovered_from_its_surface() {
    let mut rng = Rng(39);
    for _ in 0..rounds(20) {
        let (axis, radius) = (rng.direction() * rng.pick(&[0.0, 1.0, 8.0]), 0.5);
        let exact = Capsule::new((-axis).round(), axis.round(), radius as f32);
        let mut surface = || {
            let direction = rng.direction();
            (axis * direction.dot(axis).signum() + direction * radius).round()
        };
        let points: Vec<Vec3> = (0..2_000).map(|_| surface()).collect();
        let fit = Capsule::from_points(&points).unwrap();
        assert!(fit.volume() < 1.1 * exact.volume(), "{fit:?} {exact:?}");
    }
    assert_eq!(Capsule::from_points(&[[0.0; 3]; 0]), Ok(Capsule::EMPTY));
    assert_eq!(
        Capsule::from_points(&[[0.0; 3], [f32::NAN; 3]]),
        Err(Error::NonFinite { index: 1 })
    );
}

/// Rods, drums and coins, from their rims or from all over, and with a dense patch that pulls the principal axes.
#[test]
fn a_cylinder_is_recovered_from_its_points() {
    let mut rng = Rng(40);
    for _ in 0..rounds(300) {
        // At the root of a half, a prism's corners spread alike in all directions.
        let half: f32 = rng.pick(&[1e-3, 0.1, 0.5, 0.5_f32.sqrt(), 1.0, 2.0, 10.0, 1e3]);
        let (sides, inner, patch) =
            (rng.pick(&[8, 13, 64]), rng.pick(&[0, 500]), rng.pick(&[0, 200]));
        let Obb { center, axes: [x, y, z], .. } =
            Obb::from_quat(rng.vector(-3.0, 3.0), Vec3::ZERO, rng.quat());
        let at = |turns: f32, out: f32, up: f32| {
            let (sine, cosine) = (turns * std::f32::consts::TAU).sin_cos();
            center + (x * cosine + z * sine) * out + y * (up * half)
        };
        let corners = |side: usize| [-1.0, 1.0].map(|up| at(side as f32 / sides as f32, 1.0, up));
        let mut points: Vec<Vec3> = (0..sides).flat_map(corners).collect();
        points.extend((0..inner).map(|_| at(rng.range(0.0, 1.0), 1.0, rng.range(-1.0, 1.0))));
        points.extend((0..patch).map(|_| at(rng.range(0.0, 0.1), 0.9, rng.range(0.8, 1.0))));
        let (fit, exact) = (assert_cylinder_holds(&points), Cylinder::new(center, y, half, 1.0));
        assert!(fit.volume() < 1.005 * exact.volume(), "{fit:?} {exact:?} {sides} {inner} {patch}");
        assert!(points.iter().all(|point| fit.contains(point) && Aabb::from(fit).contains(point)));
    }
}

#[test]
fn points_without_volume_get_a_cylinder_without_any() {
    let ring = [[3.0, 0.0, 7.0], [-3.0, 0.0, 7.0], [0.0, 3.0, 7.0], [1.0, -2.0, 7.0]];
    let disc = assert_cylinder_holds(&ring.map(Vec3::from));
    assert!(disc.axis == Vec3::Z && disc.half_height == 0.0 && disc.radius < 3.001, "{disc:?}");
    let line =
        assert_cylinder_holds(&[0.0, 2.0, 0.5].map(|along| Vec3::new(2.0, 3.0, 6.0) * along));
    assert!(line.radius < 1e-5 && line.half_height < 7.001, "{line:?}");
    assert_eq!(assert_cylinder_holds(&[Vec3::X; 2]), Cylinder::new(Vec3::X, Vec3::Y, 0.0, 0.0));
    assert_eq!(Cylinder::from_points(&[[0.0; 3]; 0]), Ok(Cylinder::EMPTY));
    assert_eq!(Aabb::from(Cylinder::EMPTY), Aabb::EMPTY);
    assert_eq!(
        Cylinder::from_points(&[[0.0; 3], [f32::NAN; 3]]),
        Err(Error::NonFinite { index: 1 })
    );
}

#[test]
fn flat_clouds_get_the_smallest_rectangle() {
    let mut rng = Rng(9);
    for count in (3..20).cycle().take(rounds(500)) {
        let points = cloud(&mut rng, "plane", count);
        let exact: Vec<V> = points.iter().map(|&point| v(point)).collect();
        let edges = || exact.iter().flat_map(|&a| exact.iter().map(move |&b| b - a));
        let normals = edges().map(|edge| edge.cross(exact[1] - exact[0]));
        let normal = normals.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap();
        let width = |along: V| edges().map(|edge| edge.dot(along.unit())).fold(0.0, f64::max);
        let areas =
            edges().filter(|&edge| edge != ORIGIN).map(|e| width(e) * width(e.cross(normal)));
        let least = areas.fold(f64::INFINITY, f64::min);
        let [thickness, short, long] = sorted_halves(&Obb::from_points(&points).unwrap());
        assert!(thickness < 1e-6 && 4.0 * short * long <= least * 1.01, "{points:?}");
        assert!(thickness == 0.0 || Aabb::from_points(&points).unwrap().volume() > 0.0);
    }
}

#[test]
fn surface_covariance_ignores_triangles_without_area() {
    let mut rng = Rng(10);
    for _ in 0..rounds(100) {
        let corners = Obb::from_quat(rng.vector(-9.0, 9.0), [1.0, 2.0, 4.0], rng.quat()).corners();
        let mut triangles = vec![Triangle::from([corners[0]; 3]); 50];
        for (u, w, far) in [(1, 2, 4), (2, 4, 1), (4, 1, 2)] {
            for face in [[0, u, u + w], [0, u + w, w]] {
                triangles
                    .extend([0, far].map(|side| Triangle::from(face.map(|i| corners[i + side]))));
            }
        }
        assert!(Obb::from_triangles_covariance(&triangles).unwrap().volume() < 64.01);
        let segment = [Triangle::new(corners[0], corners[7], corners[7])];
        assert!(sorted_halves(&Obb::from_triangles_covariance(&segment).unwrap())[1] < 1e-5);
    }
}

#[test]
fn scaling_by_a_power_of_two_scales_the_result() {
    let mut rng = Rng(11);
    for kind in KINDS.repeat(rounds(10)) {
        let (points, factor) = (cloud(&mut rng, kind, 50), rng.power(-20, 24));
        let grown: Vec<Vec3> = points.iter().map(|&point| point * factor).collect();
        assert_eq!(
            spheres(&grown),
            spheres(&points).map(|s| crate::support::scenes::scaled(&s, factor))
        );
        assert_eq!(
            obbs(&grown),
            obbs(&points).map(|obb| crate::support::scenes::scaled(&obb, factor))
        );
    }
}

#[test]
fn fits_have_the_same_bits_on_every_processor() {
    let mut hash = Hash::default();
    for points in scattered(12, 200) {
        hash.add_floats(&Aabb::from_points(&points).unwrap());
        hash.add_floats(&spheres(&points));
        hash.add_floats(&obbs(&points));
    }
    assert_eq!(hash.0, 0x066b_5dd8_b71c_a280, "{:#x}", hash.0);
}

#[test]
fn cylinders_have_the_same_bits_on_every_processor() {
    let mut hash = Hash::default();
    scattered(13, 50).for_each(|points| hash.add_floats(&Cylinder::from_points(&points).unwrap()));
    assert_eq!(hash.0, 0xc75c_cf5e_4701_b2a2, "{:#x}", hash.0);
}

fn hulls() -> Vec<Vec<Vec3>> {
    let bytes = std::fs::read(data::path("meshes/convex_hulls.bin")).unwrap();
    let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut hulls = Vec::new();
    while let Some(count) = words.next() {
        let mut point = || [(); 3].map(|()| f32::from_bits(words.next().unwrap())).into();
        hulls.push((0..count).map(|_| point()).collect());
    }
    assert_eq!(hulls.len(), 6755);
    hulls
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn real_clouds_are_held_and_their_fast_spheres_are_tight() {
    let mut worst = 1.0_f32;
    for points in hulls() {
        assert_all_hold(&points);
        let [fast, minimal, _] = spheres(&points);
        worst = worst.max(fast.radius / minimal.radius);
    }
    println!("fast sphere over minimal: at most {worst}");
    assert!(worst <= 1.03);
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn real_clouds_get_boxes_near_the_best_flush_with_a_face() {
    let (hulls, table) = (hulls(), data::text("meshes/hull_boxes.txt"));
    let ratio = |line: &str| {
        let (index, best) = line.split_once(' ').unwrap();
        let obb = Obb::from_points(&hulls[index.parse::<usize>().unwrap()]).unwrap();
        volume(&obb) / best.parse::<f64>().unwrap()
    };
    let ratios: Vec<f64> = table.lines().filter(|line| !line.starts_with('#')).map(ratio).collect();
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    println!("mean {mean}, worst {}", ratios.iter().copied().fold(0.0, f64::max));
    assert!(ratios.len() == 270 && mean <= 1.04);
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn real_meshes_have_their_known_minimal_spheres() {
    for (name, radius) in [("meshes/spot.obj", 1.03074), ("meshes/newt.obj", 2.25431)] {
        let points: Vec<Vec3> = data::triangles(name).iter().flat_map(Triangle::corners).collect();
        assert_all_hold(&points);
        let [fast, minimal, _] = spheres(&points);
        println!("{name}: minimal {}, fast {}", minimal.radius, fast.radius);
        assert!((minimal.radius - radius).abs() < 1e-5 && fast.radius <= radius * 1.03);
    }
}
