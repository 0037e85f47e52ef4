//! Conversions, merges, transforms and k-DOPs enclose their input, and stay tight.

use widehit::traits::{Contains, Merge, Transform};
use widehit::{
    Aabb, Affine, Backend, Containment, Dop, DopTree, Error, Mesh, Obb, Sphere, Triangle, Vec3,
    VecBatch,
};

use crate::support::checks::{self, class_of};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{DENSE, Sample, affine, empty_forms, fields, spoiled, uniform};
use crate::support::touching::near_touching;
use crate::support::vector::{UNIT, V, v};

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
            assert_eq!(class_of(&converted, &b), Containment::Contains);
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
            let (mut scalar, mut wide) = (VecBatch::new(), VecBatch::new());
            shapes.with_backend(Backend::SCALAR).transform_into(map, &mut scalar).unwrap();
            shapes.with_backend(backend).transform_into(map, &mut wide).unwrap();
            for ((shape, a), b) in shapes.iter().zip(&scalar).zip(&wide) {
                assert!(
                    a.is_hollow() && b.is_hollow()
                        || !shape.is_hollow() && fields(&a) == fields(&b)
                );
            }
        }
    }
    check::<Sphere>(|sphere| sphere.radius >= 0.0);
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
