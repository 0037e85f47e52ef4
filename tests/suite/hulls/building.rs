//! From points to hulls.

use std::f32::consts::{PI, TAU};

use widehit::{BakedHull, Error, Hull, Obb, Vec3};

use crate::support::hulls::Model;
use crate::support::oracle::{Body, Core, TOLERANCE};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::vector::{ORIGIN, UNIT, V, v};

/// Checks that the hull opens, that each face is flat with all vertices behind it, and that no point is outside.
#[track_caller]
fn assert_holds<'a>(baked: &'a BakedHull, points: &[Vec3]) -> Hull<'a> {
    let case = &points[..points.len().min(40)];
    let hull =
        Hull::from_bytes(baked.as_bytes()).unwrap_or_else(|error| panic!("{error}: {case:?}"));
    let corners: Vec<V> = hull.vertices().map(v).collect();
    let size = corners.iter().map(|&corner| (corner - corners[0]).length()).fold(0.0, f64::max);
    let slack = size * TOLERANCE + corners[0].largest() * 2.4e-7;
    for face in hull.faces() {
        let ring: Vec<V> = face.map(|vertex| corners[vertex]).collect();
        let normal = ring
            .windows(2)
            .fold(ORIGIN, |sum, edge| sum + (edge[0] - ring[0]).cross(edge[1] - ring[0]));
        // Rounding the corners of a narrow face tilts it.
        let slack = slack * normal.length() + corners[0].largest().max(size) * 5e-7 * size * size;
        let height = |point: V| (point - ring[0]).dot(normal);
        assert!(ring.iter().all(|&corner| height(corner) >= -slack), "a bent face: {case:?}");
        assert!(
            corners
                .iter()
                .copied()
                .chain(points.iter().map(|&point| v(point)))
                .all(|at| height(at) <= slack),
            "{case:?}"
        );
    }
    let bounds = hull.aabb();
    for point in points {
        assert!(
            hull.contains(point) && hull.intersects(point) && bounds.contains(point),
            "{point:?} of {case:?}"
        );
    }
    hull
}

/// A lattice, a sphere, a cylinder or a blob; squashed, shaken, turned and moved.
fn awkward_cloud(rng: &mut Rng, len: usize) -> Vec<Vec3> {
    let (kind, noise, size) =
        (rng.below(4), rng.pick(&[0.0, 1.0]) * rng.power(-26, -10), rng.power(-12, 12));
    let half = [(); 3].map(|()| [1.0, 1.0, 1.0, 1.0, 0.0, rng.power(-26, -4)][rng.below(6)] * size);
    let turn = if rng.one_in(2) { rng.quat() } else { [0.0, 0.0, 0.0, 1.0] };
    let Obb { center, axes, .. } = Obb::from_quat(
        rng.vector(-size, size) * rng.pick(&[0.0, 1.0, 64.0, 16_384.0]),
        [0.0; 3],
        turn,
    );
    let point = |_| {
        let (direction, lattice) =
            (rng.direction(), Vec3::from([(); 3].map(|()| rng.below(4) as f32)));
        let rim =
            V([direction.0[0], 0.0, direction.0[2]]).unit() + UNIT[1] * rng.pick(&[-1.0, 1.0]);
        let local =
            [lattice, direction.round(), rim.round(), rng.vector(-1.0, 1.0)][kind].to_array();
        (0..3).fold(center, |sum, axis| sum + axes[axis] * (local[axis] * half[axis]))
            + rng.vector(-size, size) * noise
    };
    (0..len).map(point).collect()
}

#[test]
fn awkward_clouds_give_valid_hulls() {
    let mut rng = Rng(172);
    for _ in 0..rounds(1_000) {
        let len = 1 + rng.below(120) / rng.pick(&[1, 10]);
        let points = awkward_cloud(&mut rng, len);
        let baked = BakedHull::from_points(&points).unwrap();
        let hull = assert_holds(&baked, &points);
        let slack = hull.aabb().size().length() * 1e-6;
        assert!(
            hull.vertices()
                .all(|corner| points.iter().any(|&point| (point - corner).length() <= slack)),
            "{points:?}"
        );
    }
}

#[test]
fn a_limited_hull_still_holds_every_point() {
    let mut rng = Rng(173);
    for _ in 0..rounds(200) {
        let (points, most) = (awkward_cloud(&mut rng, 150), rng.pick(&[4, 5, 6, 8, 12, 32]));
        let baked = BakedHull::from_points_limited(&points, most).unwrap();
        assert!(assert_holds(&baked, &points).vertices().len() <= most, "{points:?}");
    }
}

#[test]
fn large_clouds_build() {
    let mut rng = Rng(174);
    let sphere: Vec<Vec3> = (0..100_000).map(|_| rng.direction().round()).collect();
    assert_eq!(BakedHull::from_points(&sphere), Err(Error::TooManyVertices { max: 256 }));
    for (most, excess) in [(256, 1.1), (32, 1.6)] {
        let baked = BakedHull::from_points_limited(&sphere, most).unwrap();
        let hull = assert_holds(&baked, &sphere[..5_000]);
        assert!(
            hull.vertices().len() <= most && hull.volume() < excess * 4.0 / 3.0 * PI,
            "{}",
            hull.volume()
        );
        assert!(sphere.iter().all(|point| hull.intersects(point)));
    }
    let lattice: Vec<Vec3> =
        (0..100_000).map(|_| [(); 3].map(|()| rng.below(20) as f32).into()).collect();
    let baked = BakedHull::from_points_limited(&lattice, 8).unwrap();
    assert_eq!((baked.hull().faces().count(), baked.hull().volume()), (6, 6_859.0));
}

fn real_clouds() -> Vec<Vec<Vec3>> {
    let bytes = std::fs::read(crate::support::data::path("meshes/convex_hulls.bin")).unwrap();
    let (mut words, mut clouds) = (bytes.as_chunks::<4>().0.iter().copied(), Vec::new());
    while let Some(len) = words.next().map(u32::from_le_bytes) {
        let point = |_| [(); 3].map(|()| f32::from_le_bytes(words.next().unwrap())).into();
        clouds.push((0..len).map(point).collect());
    }
    assert_eq!(clouds.len(), 6_755);
    clouds
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn real_clouds_give_valid_hulls() {
    for points in real_clouds() {
        assert_holds(&BakedHull::from_points(&points).unwrap(), &points);
        assert_holds(&BakedHull::from_points_limited(&points, 12).unwrap(), &points);
        assert_rounded_holds(&points, 12);
    }
}

/// How far the farthest of `points` is from `hull`, by its faces and edges. It must have a volume.
fn overhang(points: impl Iterator<Item = Vec3>, hull: &Hull) -> f64 {
    let corners: Vec<V> = hull.vertices().map(v).collect();
    let model = Model::new("inner", corners.clone());
    let outside = points.map(v).filter(|&point| !model.holds(point));
    outside.map(|point| model.distance_to_surface(&corners, point)).fold(0.0, f64::max)
}

/// Checks that the rounded hull keeps its limit, has only vertices of the cloud, and holds it. Returns its radius.
#[track_caller]
fn assert_rounded_holds(points: &[Vec3], most: usize) -> f32 {
    let (baked, radius) = BakedHull::from_points_rounded(points, most).unwrap();
    let hull = Hull::from_bytes(baked.as_bytes()).unwrap().rounded(radius);
    let (bounds, case) = (hull.aabb(), &points[..points.len().min(150)]);
    let is_given = |corner: Vec3| {
        points.iter().any(|&point| (point - corner).length() <= bounds.size().length() * 1e-6)
    };
    assert!(hull.vertices().len() <= most && hull.vertices().all(is_given), "{most} of {case:?}");
    for point in points {
        assert!(hull.contains(point) && bounds.contains(point), "{point:?}: {most} of {case:?}");
    }
    radius
}

/// How far the limited hull and the rounded one stick out of the true one, at 32 vertices.
fn excess(points: &[Vec3]) -> [f32; 2] {
    let (whole, limited) = (
        BakedHull::from_points(points).unwrap(),
        BakedHull::from_points_limited(points, 32).unwrap(),
    );
    let corners = assert_holds(&limited, points).vertices();
    assert!(corners.len() <= 32);
    let distances = corners.map(|at| (whole.hull().closest_point(at).unwrap() - at).length());
    [distances.fold(0.0, f32::max), assert_rounded_holds(points, 32)]
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn few_vertices_fit_a_real_link() {
    let triangles = crate::support::data::triangles("meshes/panda_link1.obj");
    let [limited, rounded] = excess(&Vec::from_iter(triangles.iter().flat_map(|it| it.corners())));
    assert!(limited <= 0.010 && rounded <= 0.006, "{limited} {rounded}");
}

/// Two domed drums at right angles. The long, flat sides between them make a spike cheap in volume.
fn elbow() -> Vec<Vec3> {
    let mut rng = Rng(187);
    let point = |index: usize| {
        let Vec3 { x, y, z } = rng.direction().round() * 0.06;
        [Vec3::new(x, y * 0.4 - 0.08, z), Vec3::new(x, y, z * 0.4 - 0.19)][index % 2]
    };
    (0..300).map(point).collect()
}

#[test]
fn few_vertices_have_the_same_bytes_on_every_processor() {
    let (rounded, radius) = BakedHull::from_points_rounded(&elbow(), 32).unwrap();
    let mut hash = crate::support::Hash::default();
    hash.add_floats(&radius);
    for baked in [BakedHull::from_points_limited(&elbow(), 32).unwrap(), rounded] {
        baked.as_bytes().iter().for_each(|&byte| hash.add(byte.into()));
    }
    assert_eq!(hash.0, 0xe2ec_80c4_efcb_25e6, "{:#x}", hash.0);
}

#[test]
fn few_vertices_fit_an_elbow() {
    let [limited, rounded] = excess(&elbow());
    assert!(limited <= 0.009 && rounded <= 0.005, "{limited} {rounded}");
}

#[test]
fn a_rounded_hull_holds_every_point() {
    let mut rng = Rng(188);
    for _ in 0..rounds(200) {
        let len = 1 + rng.below(150) / rng.pick(&[1, 1, 20]);
        assert_rounded_holds(&awkward_cloud(&mut rng, len), rng.pick(&[4, 5, 8, 32, 256]));
    }
    let sphere: Vec<Vec3> = (0..20_000).map(|_| rng.direction().round()).collect();
    assert!(assert_rounded_holds(&sphere, 256) < 0.02);
    let (none, radius) = BakedHull::from_points_rounded(&[Vec3::X; 0], 4).unwrap();
    assert!(none.hull().is_empty() && radius == 0.0);
}

#[test]
fn the_radius_is_the_least_that_holds_the_points() {
    let mut rng = Rng(189);
    for _ in 0..rounds(30) {
        // With so few digits, the vertices are stored and listed without rounding.
        let snapped = |x: f32| (x * 1024.0).round() / 1024.0 + 8.0;
        let point = |_| rng.direction().round().to_array().map(snapped).into();
        let points: Vec<Vec3> = (0..80).map(point).collect();
        let (baked, radius) = BakedHull::from_points_rounded(&points, 4 + rng.below(20)).unwrap();
        let needed: f64 = overhang(points.iter().copied(), &baked.hull());
        assert!((needed..needed * (1.0 + 2e-7)).contains(&radius.into()), "{radius} {needed}");
    }
}

#[test]
fn points_lines_and_planes_keep_their_corners() {
    let line = [3.0, 0.0, 1.0, 3.0, 2.0].map(|along| Vec3::new(1.0, 2.0, 3.0) * along);
    let square = [[0.0, 0.0], [2.0, 0.0], [1.0, 1.0], [2.0, 2.0], [1.0, 0.0], [0.0, 2.0]]
        .map(|[x, z]| Vec3::new(x, 5.0, z));
    for (points, counts, center, area) in [
        (&[Vec3::X; 3][..], (1, 0), Vec3::X, 0.0),
        (&line, (2, 0), Vec3::new(1.5, 3.0, 4.5), 0.0),
        (&square, (4, 2), Vec3::new(1.0, 5.0, 1.0), 8.0),
    ] {
        let baked = BakedHull::from_points(points).unwrap();
        let hull = assert_holds(&baked, points);
        assert_eq!((hull.vertices().len(), hull.faces().count()), counts);
        assert_eq!(
            (hull.volume(), hull.surface_area(), hull.center_of_mass()),
            (0.0, area, Some(center))
        );
    }
}

#[test]
fn cylinders_and_cones_have_their_textbook_mass() {
    for sides in [3, 4, 7, 32, 128] {
        let base = sides as f32 * (TAU / sides as f32).sin() * 2.0;
        for (baked, counts, volume, height) in [
            (BakedHull::cylinder(2.0, 3.0, sides), (2 * sides, sides + 2), 3.0 * base, 0.0),
            (BakedHull::cone(2.0, 3.0, sides), (sides + 1, sides + 1), base, -0.75),
        ] {
            let baked = baked.unwrap();
            // A quarter turn about z takes y to -x.
            let hull = baked.hull().placed([5.0, 6.0, 7.0], [0.0, 0.0, 1.0, 1.0], 2.0);
            assert_eq!((hull.vertices().len(), hull.faces().count()), counts);
            assert!((hull.volume() / (8.0 * volume) - 1.0).abs() < 1e-5);
            assert!(
                (hull.center_of_mass().unwrap() - Vec3::new(5.0 - 2.0 * height, 6.0, 7.0)).length()
                    < 1e-5
            );
        }
    }
}

#[test]
fn the_mass_is_that_of_a_grid_of_samples() {
    let mut rng = Rng(175);
    let points: Vec<Vec3> = (0..12).map(|_| rng.vector(0.0, 1.0)).collect();
    let model =
        Box::leak(Box::new(Model::new("blob", points.iter().map(|&point| v(point)).collect())));
    let samples = (0..125_000).map(|index: u32| {
        V([index % 50, index / 50 % 50, index / 2_500].map(|step| (f64::from(step) + 0.5) / 50.0))
    });
    let inside: Vec<V> = samples.filter(|&sample| model.holds(sample)).collect();
    let center =
        inside.iter().fold(ORIGIN, |sum, &sample| sum + sample) * (1.0 / inside.len() as f64);
    let baked = BakedHull::from_points(&points).unwrap();
    assert!((f64::from(baked.hull().volume()) - inside.len() as f64 / 125_000.0).abs() < 1e-3);
    assert!((v(baked.hull().center_of_mass().unwrap()) - center).length() < 1e-3);
    let body = Body { core: Core::Hull { model, center: ORIGIN, axes: UNIT }, radius: 0.0 };
    assert!(baked.hull().vertices().all(|corner| body.signed_distance(v(corner)).abs() < 1e-6));
}

#[test]
fn bad_input_is_refused_by_name() {
    let message = |result: Result<BakedHull, Error>| result.unwrap_err().to_string();
    let spoiled = [Vec3::X, Vec3::Y, Vec3::new(0.0, f32::NAN, 0.0), Vec3::splat(f32::INFINITY)];
    assert!(message(BakedHull::from_points(&spoiled)).contains(" 2 "));
    assert!(message(BakedHull::from_points(&[Vec3::splat(f32::MAX)])).contains("1e30"));
    for most in [0, 3, 257] {
        assert!(message(BakedHull::from_points_limited(&[Vec3::X], most)).contains("4 to 256"));
        let rounded = BakedHull::from_points_rounded(&[Vec3::X], most);
        assert!(message(rounded.map(|it| it.0)).contains("4 to 256"));
    }
    assert!(message(BakedHull::cylinder(1.0, 1.0, 129)).contains("3 to 128"));
    assert!(message(BakedHull::cone(1.0, 1.0, 2)).contains("3 to 255"));
    assert!(message(BakedHull::cone(-1.0, 1.0, 8)).contains("negative"));

    let mut rng = Rng(176);
    let sphere: Vec<Vec3> = (0..257).map(|_| rng.direction().round()).collect();
    assert!(message(BakedHull::from_points(&sphere)).contains("256"));
    assert_eq!(BakedHull::from_points(&sphere[1..]).unwrap().hull().vertices().len(), 256);
}

/// Rounding gives a tilted disc a thickness, and so a volume that says nothing about its size.
#[test]
fn a_limited_hull_of_a_disc_stays_near_it() {
    let mut rng = Rng(185);
    for _ in 0..rounds(60) {
        let Obb { center, axes: [x, _, z], .. } =
            Obb::from_quat(rng.vector(10.0, 20.0), [0.0; 3], rng.quat());
        let corner = |side: u8| {
            let (sine, cosine) = (f32::from(side) / 64.0 * TAU).sin_cos();
            center + x * cosine + z * sine
        };
        let points: Vec<Vec3> = (0..64).map(corner).collect();
        let baked = BakedHull::from_points_limited(&points, 32).unwrap();
        assert!(
            assert_holds(&baked, &points).vertices().all(|vertex| (vertex - center).length() < 1.5),
            "{points:?}"
        );
    }
}

#[test]
fn a_limited_sliver_keeps_its_rim() {
    let corner = |side: u8| (f32::from(side) / 16.0 * TAU).sin_cos();
    for bump in [1.2e-6, 1.5e-6, 2e-6, 4e-6] {
        let points = Vec::from_iter(
            (0..16).map(corner).map(|(z, x)| Vec3::new(x, 0.0, z)).chain([Vec3::Y * bump]),
        );
        assert_holds(&BakedHull::from_points_limited(&points, 16).unwrap(), &points);
    }
}

#[test]
fn subnormal_clouds_open() {
    let mut rng = Rng(186);
    for size in [1e-37, 1e-39, 1e-42, 3e-45] {
        let baked =
            BakedHull::from_points(&[(); 12].map(|()| rng.vector(-1.0, 1.0) * size)).unwrap();
        assert!(!Hull::from_bytes(baked.as_bytes()).unwrap().is_empty());
    }
}
