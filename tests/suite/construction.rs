//! Conversions, merges, transforms and k-DOPs enclose their input, and stay tight.

use widehit::traits::{Bounded, Contains, Merge, Transform, Volume};
use widehit::{
    Aabb, Affine, Backend, BspBuilder, Capsule, Containment, Cylinder, Dop, DopTree, Error,
    Frustum, Mesh, Obb, Ray, Sphere, Triangle, Vec3, VecBatch,
};

use crate::support::checks::{self, image};
use crate::support::levels::bake;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{
    DENSE, Sample, affine, camera, empty_forms, fields, spoiled, uniform,
};
use crate::support::touching::near_touching;
use crate::support::vector::{ORIGIN, UNIT, V, v};

#[test]
fn conversions_and_merges_enclose() {
    fn check<S: Sample + Merge + Contains<S> + Contains<T>, T: Sample + Into<S>>() {
        let mut rng = Rng(50);
        for _ in 0..rounds(150) {
            let (a, b) = near_touching::<S, T>(&mut rng);
            checks::merge(&a, &b);
            let converted: S = b.into();
            assert!(
                converted.body().excess(&b.body()) <= b.body().largest_coordinate() * 1e-15,
                "{b:?}"
            );
            assert_eq!(converted.classify(&b), Containment::Contains);
            assert_eq!(VecBatch::from_iter([empty_forms(&a)[0], a, S::default()]).merged(), a);
            assert!(empty_forms(&b).into_iter().all(|empty| Into::<S>::into(empty).is_hollow()));
        }
    }
    each_volume_pair!(check());
    check::<Sphere, Vec3>();
    check::<Aabb, Vec3>();
    check::<Aabb, Triangle>();
    check::<Obb, Vec3>();
}

#[test]
fn merges_are_tight() {
    let mut rng = Rng(51);
    for _ in 0..rounds(2_000) {
        let [a, b] = uniform::<Sphere>(&mut rng, 2, 1.5)[..] else { unreachable!() };
        let across = ((a.center - b.center).length() + a.radius + b.radius) / 2.0;
        assert!(checks::merge(&a, &b).radius <= across.max(a.radius).max(b.radius) + 1e-6);
    }
    let aabb = Aabb::new([0.0; 3], [2.0, 4.0, 4.0]);
    assert!(Sphere::from(aabb).abs_diff_eq(&Sphere::new([1.0, 2.0, 2.0], 3.0), 1e-6));
    assert_eq!(
        aabb.merge(&Vec3::new(-1.0, 5.0, 1.0)),
        Aabb::new([-1.0, 0.0, 0.0], [2.0, 5.0, 4.0])
    );
    let obb = Obb::from_quat([0.0; 3], [1.0, 2.0, 3.0], rng.quat());
    let beside = Obb { center: obb.axes[0] * 2.0, ..obb };
    assert!((obb.merge(&beside).volume() - 96.0).abs() < 0.5);
    let balls = VecBatch::from_iter([
        Sphere::new([0.0; 3], 1.0),
        Sphere::EMPTY,
        Sphere::new([4.0; 3], 2.0),
    ]);
    assert_eq!(balls.aabb(), Aabb::new([-1.0; 3], [6.0; 3]));
}

#[test]
fn merging_what_is_already_held_changes_nothing() {
    fn check<S: Sample + Merge, T: Sample + Into<S>>() {
        let mut rng = Rng(55);
        for _ in 0..rounds(100) {
            let (a, b) = near_touching::<S, T>(&mut rng);
            let merged = a.merge(&b);
            assert_eq!([merged.merge(&a), merged.merge(&b), merged.merge(&merged)], [merged; 3]);
        }
    }
    each_volume_pair!(check());

    let far = Obb::from_quat([500.0, 0.0, 0.0], [1.0, 0.5, 0.2], [0.1, 0.2, 0.3, 0.9]);
    assert_eq!((0..10_000).fold(Obb::EMPTY, |all, _| all.merge(&far)), far);
    let flush = Obb { half_extents: Vec3::new(1.0, 0.25, 0.2), ..far };
    assert_eq!([far.merge(&flush), flush.merge(&far)], [far; 2]);
}

#[test]
fn a_merged_batch_holds_all_and_is_no_larger_than_by_way_of_its_aabb() {
    fn check<S: Sample + Merge + Volume + Bounded + From<Aabb>>() {
        let mut rng = Rng(56);
        for count in [2, 3, 10, 100, 1_000].repeat(rounds(4)) {
            let side = rng.pick(&[1.0, 50.0]);
            let mut batch = VecBatch::<S>::from_iter(uniform(&mut rng, count, side));
            batch.push(S::default());
            let (merged, body) = (batch.merged(), batch.merged().body());
            assert!(batch.iter().take(count).all(|shape| body.excess(&shape.body()) <= 1e-13));
            assert!(merged.volume() <= S::from(batch.aabb()).volume(), "{count}: {merged:?}");
        }
    }
    check::<Sphere>();
    check::<Obb>();

    let crate_box = Obb::from_quat([0.0; 3], [0.5; 3], [0.1, 0.2, 0.3, 0.9]);
    let row = (0..100_u8).map(|x| Obb { center: crate_box.axes[0] * f32::from(x), ..crate_box });
    assert!(VecBatch::from_iter(row).merged().volume() < 100.5);
}

#[test]
fn maps_compose_and_invert() {
    let (mut rng, mut inverted) = (Rng(57), 0);
    for _ in 0..rounds(1_000) {
        let (a, b, point) = (affine(&mut rng, 9.0), affine(&mut rng, 9.0), rng.vector(-9.0, 9.0));
        assert!((v(point.transform(a * b)) - image(&a, image(&b, v(point)))).length() < 1e-3);

        let [x, y, z] = a.axes.map(v);
        let Some(inverse) = a.inverse() else {
            assert!(x.dot(y.cross(z)).abs() < 1e-12, "{a:?}");
            continue;
        };
        let condition: f32 = inverse.axes.map(Vec3::length).iter().sum();
        let error = (image(&inverse, image(&a, v(point))) - v(point)).length();
        assert!(error <= f64::from(condition) * 1e-5, "{a:?}");
        inverted += 1;
    }
    assert!((rounds(600)..rounds(900)).contains(&inverted));
    let [x, y] = [Vec3::new(0.1, 0.7, 0.3), Vec3::new(0.9, 0.2, 0.6)];
    for axes in [[x, y, x], [x, y, Vec3::splat(f32::NAN)], [x * 1e-40, y, Vec3::Z]] {
        assert_eq!(Affine { axes, translation: Vec3::ZERO }.inverse(), None);
    }
    assert_eq!(Affine::from_translation([f32::INFINITY; 3]).inverse(), None);
}

#[test]
fn rays_planes_and_frusta_take_their_points_along() {
    let (mut rng, mut seen) = (Rng(59), 0);
    for _ in 0..rounds(1_000) {
        let (map, ray) = (affine(&mut rng, 9.0), uniform::<Ray>(&mut rng, 1, 9.0)[0]);
        let moved = ray.transform(map);
        assert_eq!(moved.max_distance, ray.max_distance);
        assert!((v(moved.at(2.5)) - image(&map, v(ray.at(2.5)))).length() < 1e-4);

        let (rows, depth) = camera(&mut rng, ray.origin, 9.0);
        let (frustum, inverse) = (Frustum::from_row_major(rows, depth), map.inverse());
        let moved = frustum.transform(map);
        assert_eq!(moved.is_empty(), inverse.is_none());
        if inverse.is_none_or(|inverse| inverse.axes.iter().any(|axis| axis.length() > 9.0)) {
            continue;
        }
        for (before, after) in frustum.planes().into_iter().zip(moved.planes()) {
            assert_eq!(before.transform(map), after);
            assert!(before == after || (after.normal.length() - 1.0).abs() < 1e-6);
            let (point, normal) = (v(rng.vector(-9.0, 18.0)), v(before.normal));
            let height = point.dot(normal) - f64::from(before.offset);
            let [here, foot] = [point, point - normal * height]
                .map(|at| image(&map, at).dot(v(after.normal)) - f64::from(after.offset));
            assert!(here * height > -1e-6 && (normal == ORIGIN || foot.abs() < 1e-3), "{map:?}");
            seen += 1;
        }
    }
    assert!(seen > rounds(1_000));
}

#[test]
fn transforms_enclose_the_exact_image() {
    fn check<S: Sample + Transform>(is_sound: fn(&S) -> bool) {
        let mut rng = Rng(52);
        let directions: Vec<V> = (0..8).map(|_| rng.direction()).collect();
        for _ in 0..rounds(3_000) {
            let (volume, _) = near_touching::<S, Vec3>(&mut rng);
            let map = affine(&mut rng, volume.body().size() as f32 * 4.0);
            assert!(is_sound(&checks::transform(&volume, &map, &directions)), "{volume:?} {map:?}");
        }
        for (len, backend) in (0..20).flat_map(|len| Backend::available().map(move |on| (len, on)))
        {
            let (shapes, map) =
                (VecBatch::<S>::from_iter(spoiled(&mut rng, len, DENSE)), affine(&mut rng, 9.0));
            let mut wide = VecBatch::new();
            shapes.with_backend(backend).transform_into(map, &mut wide).unwrap();
            for (shape, b) in shapes.iter().zip(&wide) {
                let a = shape.transform(map);
                assert!(
                    a.is_hollow() && b.is_hollow()
                        || !shape.is_hollow() && fields(&a) == fields(&b)
                );
            }
        }
    }
    check::<Sphere>(|sphere| sphere.radius >= 0.0);
    check::<Capsule>(|capsule| capsule.radius >= 0.0);
    check::<Cylinder>(|drum| {
        !drum.is_empty()
            && (v(drum.axis).dot(v(drum.axis)) - 1.0).abs() <= Obb::AXIS_TOLERANCE.into()
    });
    check::<Aabb>(|aabb| !aabb.is_empty());
    check::<Obb>(|obb| {
        let error = |k: usize| {
            (v(obb.axes[k / 3]).dot(v(obb.axes[k % 3])) - f64::from(k / 3 == k % 3)).abs()
        };
        (0..9).all(|k| error(k) <= Obb::AXIS_TOLERANCE.into())
    });
}

#[test]
fn transforms_enclose_where_products_underflow() {
    let mut rng = Rng(58);
    for _ in 0..rounds(1_000) {
        let tiny = rng.range(1.0, 2.0) * rng.power(-75, -35) * rng.power(-74, -35);
        let axes = [Vec3::X * rng.range(-2.0, 2.0), Vec3::ZERO, Vec3::ZERO];
        let flatten = Affine { axes, translation: Vec3::ZERO };
        let needle = Obb::from_quat([0.0, 0.0, 1.0], [0.0, 11.625, 0.0], [0.0, 0.0, tiny, 1.0]);
        checks::transform(&needle, &flatten, &UNIT);
        checks::transform(&Sphere::new([tiny, 1.0, 0.0], 0.0), &flatten, &UNIT);
        checks::transform(&Aabb::new([tiny, 0.0, 0.0], [tiny, 1.0, 1.0]), &flatten, &UNIT);
    }
    let raised = Aabb::new([0.0; 3], [1.0; 3]).transform(Affine::from_translation(Vec3::Y));
    assert_eq!([raised.min.x, raised.min.z], [0.0; 2]);
}

#[test]
fn transforms_are_tight() {
    let mut rng = Rng(53);
    for _ in 0..rounds(1_000) {
        let (scale, ball) = (rng.vector(-3.0, 3.0), Sphere::new([0.0; 3], 2.0));
        let map = Affine::from_scale_rotation_translation(scale, rng.quat(), [0.0; 3]);
        let stretch = scale.to_array().map(f32::abs).into_iter().fold(0.0, f32::max);
        assert!((ball.transform(map).radius / stretch - 2.0).abs() < 1e-5);

        // Power iteration finds the direction that a shear stretches most.
        let axes = [(); 3].map(|()| rng.vector(-2.0, 2.0));
        let apply = |x: V| (0..3).fold(V([0.0; 3]), |sum, i| sum + v(axes[i]) * x.0[i]);
        let longest =
            (0..300).fold(rng.direction(), |x, _| V(axes.map(|axis| v(axis).dot(apply(x)))).unit());
        let image = checks::transform(&ball, &Affine { axes, ..map }, &[longest]);
        assert!(f64::from(image.radius) <= apply(longest).length() * 2.02);

        let obb = uniform::<Obb>(&mut rng, 1, DENSE)[0];
        let rigid = Affine::from_scale_rotation_translation([-2.0; 3], rng.quat(), [1.0; 3]);
        assert!(obb.transform(rigid).half_extents.abs_diff_eq(&(obb.half_extents * 2.0), 1e-4));
        assert!(obb.transform(Affine::IDENTITY).abs_diff_eq(&obb, 1e-4));
    }
    let floor = Aabb::new(
        [f32::NEG_INFINITY, -1.0, f32::NEG_INFINITY],
        [f32::INFINITY, 0.0, f32::INFINITY],
    );
    let raised = floor.transform(Affine::from_translation(Vec3::Y));
    assert!(raised.abs_diff_eq(&Aabb::new(floor.min + Vec3::Y, floor.max + Vec3::Y), 1e-5));
}

/// Sums the heights of thin upright columns.
fn volume_by_columns<const K: usize>(hull: &Dop<K>) -> f64 {
    const SIDE: usize = 100;
    let (corner, step) = (v(hull.aabb().min), v(hull.aabb().size()) * (1.0 / SIDE as f64));
    let height = |cell: usize| {
        let [x, y] = [cell % SIDE, cell / SIDE].map(|index| index as f64 + 0.5);
        let foot = V([corner.0[0] + x * step.0[0], corner.0[1] + y * step.0[1], 0.0]);
        let (mut low, mut high) = (f64::MIN, f64::MAX);
        for (slab, direction) in Dop::<K>::directions().map(v).enumerate() {
            let [a, b] = [hull.min()[slab], hull.max()[slab]]
                .map(|limit| (f64::from(limit) - foot.dot(direction)) / direction.0[2]);
            (low, high) = (low.max(a.min(b)), high.min(a.max(b)));
        }
        (high - low).max(0.0)
    };
    (0..SIDE * SIDE).map(height).sum::<f64>() * step.0[0] * step.0[1]
}

fn hulls<const K: usize>() {
    let mut rng = Rng(54);
    assert_eq!(Dop::<K>::directions().len(), K / 2);
    for len in 1..30 {
        let points = uniform::<Vec3>(&mut rng, len, -9.0);
        let hull = Dop::<K>::from_points(&points).unwrap();
        for (slab, direction) in Dop::<K>::directions().enumerate() {
            let along = points.iter().map(|&point| v(point).dot(v(direction)));
            let below = along.clone().fold(f64::MAX, f64::min) - f64::from(hull.min()[slab]);
            let above = f64::from(hull.max()[slab]) - along.fold(f64::MIN, f64::max);
            assert!([below, above].iter().all(|slack| (0.0..1e-4).contains(slack)));
        }
        assert!(points.iter().all(|point| hull.contains(point)) && !hull.contains(&Vec3::X));
        assert_eq!(points.iter().fold(Dop::EMPTY, |hull, point| hull.merge(point)), hull);
        assert_eq!(hull.aabb(), Aabb::from_points(&points).unwrap());
    }
    for len in [1, 2, 3, 4, 9] {
        let hull = Dop::<K>::from_points(&uniform::<Vec3>(&mut rng, len, -9.0)).unwrap();
        let (exact, room) = (volume_by_columns(&hull), f64::from(hull.aabb().volume()));
        assert!((f64::from(hull.volume()) - exact).abs() <= room * 1e-3, "{hull:?}: {exact}");
    }
    let cube = Dop::<K>::from_points(&Aabb::new([1e4; 3], [1e4 + 2.0; 3]).corners()).unwrap();
    let endless = Dop::<K>::from_limits(std::array::from_fn(|i| [-1.0, 1.0][2 * i / K] / 0.0));
    assert_eq!([cube, Dop::EMPTY, endless].map(|hull| hull.volume()), [8.0, 0.0, f32::INFINITY]);
    assert_eq!(
        Dop::<K>::from_points(&[[0.0; 3], [f32::NAN; 3]]),
        Err(Error::NonFinite { index: 1 })
    );
    assert!(Dop::<K>::from_triangles(&[]).unwrap().is_empty());

    let frames = [(); 3].map(|()| spoiled::<Triangle>(&mut rng, 150, 5.0));
    let meshes = frames.each_ref().map(|frame| Mesh::from_triangles(frame));
    let (mut moving, mut fixed) =
        (DopTree::<K, _>::new_in(Vec::new()), DopTree::<K, _>::new_in(Vec::new()));
    moving.rebuild(&meshes[0]).unwrap();
    moving.refit(&meshes[1]).unwrap();
    fixed.rebuild(&meshes[2]).unwrap();
    assert!(moving.should_rebuild() && !fixed.should_rebuild());
    let [_, a, b] = frames
        .each_ref()
        .map(|frame| frame.iter().map(|&t| Dop::<K>::from(t)).collect::<VecBatch<_>>());
    let overlap = |a: Dop<K>, b: Dop<K>| {
        (0..K / 2).all(|s| a.min()[s].max(b.min()[s]) <= a.max()[s].min(b.max()[s]))
    };
    let all = (0..150).flat_map(|i| (0..150).map(move |j| [i, j]));
    let expected: Vec<_> =
        all.filter(|&[i, j]| overlap(a.get(i).unwrap(), b.get(j).unwrap())).collect();
    for backend in Backend::available() {
        let mut found = Vec::new();
        moving.pairs_with(&fixed).with_backend(backend).for_each(|i, j| found.push([i, j]));
        found.sort_unstable();
        assert!(!found.is_empty() && found == expected);
        assert_eq!(
            a.iter().map(|hull| b.with_backend(backend).count(&hull)).sum::<usize>(),
            found.len()
        );
    }
}

#[test]
fn hulls_and_their_trees() {
    hulls::<14>();
    hulls::<18>();
    hulls::<26>();
    let error = Mesh::new(&[[0.0_f32; 3]; 3], &[[0, 1, 2], [0, 3, 1]]).unwrap_err();
    assert_eq!(error.to_string(), "triangle 1 names vertex 3, but there are only 3");
}

#[test]
fn a_mesh_holds_what_its_vertices_convert_to() {
    macro_rules! check {
        ($numbers:ty, |$stored:pat_param| $convert:expr, $vertices:expr) => {{
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(transparent)]
            struct Vertex($numbers);

            impl From<Vertex> for Vec3 {
                fn from(Vertex($stored): Vertex) -> Self {
                    $convert.into()
                }
            }
            let vertices = $vertices.map(Vertex);
            let mesh = Mesh::new(&vertices, &[[0, 1, 2]]).unwrap();
            let expected = [Triangle::new(Vec3::ZERO, Vec3::X, Vec3::Y)];
            assert!(mesh.iter().eq(expected));
            assert_eq!(BspBuilder::new(mesh).build(), Ok(bake(&expected)));
        }};
    }
    check!([f32; 3], |[x, y, z]| [x, z, y], [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    check!(
        [i32; 3],
        |at| at.map(|x| x as f32 / 65_536.0),
        [[0; 3], [65_536, 0, 0], [0, 65_536, 0]]
    );
    check!([u8; 4], |[x, y, z, _]| [x, y, z].map(f32::from), [[0; 4], [1, 0, 0, 9], [0, 1, 0, 9]]);
}

#[test]
fn shapes_print_and_compare_readably() {
    let ball = Sphere::new([1.0, 2.5, -3.0], 0.5);
    assert_eq!(format!("{ball:?}"), "Sphere { center: (1.0, 2.5, -3.0), radius: 0.5 }");
    assert!(
        ball.abs_diff_eq(&Sphere { radius: 0.6, ..ball }, 0.11)
            && !ball.abs_diff_eq(&Sphere { radius: 0.7, ..ball }, 0.11)
    );
    assert!(
        Sphere::EMPTY.abs_diff_eq(&empty_forms(&ball)[0], 0.0)
            && !ball.abs_diff_eq(&Sphere::EMPTY, 9.0)
    );
    let triangle = Triangle::new([0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [0.0, 3.0, 2.0]);
    assert_eq!(
        (triangle.area(), triangle.normal(), triangle.plane().offset),
        (3.0, Some(Vec3::Z), 2.0)
    );
}

#[test]
fn endless_volumes_still_meet_and_hold_what_they_did() {
    let unit = Obb::from_quat([0.0; 3], [1.0; 3], [0.1, 0.2, 0.3, 0.9]);
    for far in [1e30, f32::MAX, f32::INFINITY] {
        let (ground, sky) = (Aabb::new([-far; 3], [far, 0.5, far]), Sphere::new([0.0; 3], far));
        for endless in
            [ground.into(), sky.into(), unit.merge(&ground), unit.merge(&sky).merge(&ground)]
        {
            assert!(
                Obb::intersects(&endless, &unit) && endless.intersects(&unit.aabb()),
                "{endless:?}"
            );
        }
        assert!(
            unit.merge(&ground).contains(&unit)
                && Sphere::from(unit).merge(&ground).contains(&unit)
        );
    }
}
