//! The numerical contract, for `intersects` on one pair.

use widehit::traits::Intersects;
use widehit::{Aabb, Batch, Capsule, Cylinder, Obb, Ray, Sphere, Triangle, Vec3};

use crate::support::checks::heights;
use crate::support::oracle::{TOLERANCE, judge_overlap, scale};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{DENSE, Sample, empty_forms, scaled, uniform};
use crate::support::touching::{near_touching, near_touching_at};
use crate::support::vector::UNIT;

macro_rules! each_pair {
    ($check:ident) => {
        each_pair_without_cylinders!($check);
        each_pair_with_a_cylinder!($check);
    };
}

macro_rules! each_pair_without_cylinders {
    ($check:ident) => {
        each_volume_pair!($check());
        $check::<Capsule, Capsule>();
        $check::<Sphere, Capsule>();
        $check::<Capsule, Aabb>();
        $check::<Obb, Capsule>();
        $check::<Ray, Capsule>();
        $check::<Vec3, Sphere>();
        $check::<Vec3, Aabb>();
        $check::<Vec3, Obb>();
        $check::<Obb, Vec3>();
        $check::<Capsule, Vec3>();
        $check::<Sphere, Triangle>();
        $check::<Triangle, Aabb>();
        $check::<Obb, Triangle>();
        $check::<Capsule, Triangle>();
        $check::<Ray, Sphere>();
        $check::<Ray, Aabb>();
        $check::<Obb, Ray>();
        $check::<Ray, Triangle>();
    };
}

macro_rules! each_pair_with_a_cylinder {
    ($check:ident) => {
        $check::<Cylinder, Cylinder>();
        $check::<Sphere, Cylinder>();
        $check::<Cylinder, Capsule>();
        $check::<Aabb, Cylinder>();
        $check::<Cylinder, Obb>();
        $check::<Cylinder, Triangle>();
        $check::<Vec3, Cylinder>();
        $check::<Ray, Cylinder>();
    };
}

#[test]
fn the_published_tolerances_are_the_contracts() {
    assert_eq!(f64::from(widehit::TOLERANCE), TOLERANCE);
    assert_eq!(Obb::AXIS_TOLERANCE, 1.0 / 1_048_576.0);
}

/// Run with `--nocapture` to see the widest false hit of each kernel.
fn errs_one_way<A: Sample + Intersects<B>, B: Sample>() {
    let mut rng = Rng(1);
    let (count, mut hits, mut widest) = (rounds(10_000), 0, 0.0_f64);
    for _ in 0..count {
        let ((a, b), point, normal) = near_touching_at::<A, B>(&mut rng);
        let (answer, first, second) = (a.intersects(&b), a.body(), b.body());
        // The search is slow. A point near both proves most hits, and a plane between most misses.
        let is_proven = match answer {
            true => {
                first.signed_distance(point).max(0.0) + second.signed_distance(point)
                    <= widest.max(1e-9) * scale(&a, &b)
            }
            // A plane along the axes also proves a gap that is too fine for the search.
            false => [normal]
                .into_iter()
                .chain(UNIT.into_iter().flat_map(|it| [it, -it]))
                .any(|normal| heights(&first, normal, 0.0)[1] < heights(&second, normal, 0.0)[0]),
        };
        if !is_proven {
            widest = widest.max(judge_overlap(&a, &b, answer));
        }
        hits += usize::from(answer);
    }
    let name = format!("{}-{}", crate::support::name::<A>(), crate::support::name::<B>());
    println!("{name}: {hits} of {count} hit, widest gap 2^{:.1}", widest.log2());
    assert!(hits > count / 10 && hits < count, "{name} is not near touching");
}

#[test]
fn near_touching_pairs_err_one_way() {
    each_pair_without_cylinders!(errs_one_way);
}

#[test]
fn near_touching_cylinders_err_one_way() {
    each_pair_with_a_cylinder!(errs_one_way);
}

#[test]
fn random_pairs_match_the_oracle() {
    fn check<A: Sample + Intersects<B>, B: Sample>() {
        let mut rng = Rng(2);
        let count = rounds(1_000);
        for (a, b) in
            uniform::<A>(&mut rng, count, 2.5).iter().zip(&uniform::<B>(&mut rng, count, 2.5))
        {
            judge_overlap(a, b, a.intersects(b));
        }
    }
    each_pair!(check);
}

#[test]
fn axes_skewed_to_the_published_bound_never_miss() {
    let mut rng = Rng(3);
    let mut skew = |obb: Obb| loop {
        let nudge = Obb::AXIS_TOLERANCE / 2.0;
        let axes = obb.axes.map(|axis| axis + rng.vector(-nudge, nudge));
        if axis_error(&axes) <= Obb::AXIS_TOLERANCE.into() {
            return Obb { axes, ..obb };
        }
    };
    let mut rng = Rng(4);
    for _ in 0..rounds(5_000) {
        let (a, b) = near_touching::<Obb, Obb>(&mut rng);
        let (a, b) = (skew(a), skew(b));
        judge_overlap(&a, &b, a.intersects(&b));
        let (a, b) = near_touching::<Obb, Sphere>(&mut rng);
        let a = skew(a);
        judge_overlap(&a, &b, a.intersects(&b));
        let (a, b) = near_touching::<Obb, Aabb>(&mut rng);
        let a = skew(a);
        judge_overlap(&a, &b, a.intersects(&b));
    }
}

fn axis_error(axes: &[Vec3; 3]) -> f64 {
    let axes = axes.map(crate::support::vector::v);
    let errors = (0..9).map(|k| axes[k / 3].dot(axes[k % 3]) - f64::from(k / 3 == k % 3));
    errors.map(f64::abs).fold(0.0, f64::max)
}

#[test]
fn constructors_make_axes_orthonormal() {
    let mut rng = Rng(5);
    for _ in 0..rounds(5_000) {
        let length = rng.power(-60, 60);
        let turned = Obb::from_quat([0.0; 3], [1.0; 3], rng.quat().map(|part| part * length));
        assert!(axis_error(&turned.axes) < 2e-7);

        let first = rng.vector(-length, length);
        let second = first + rng.vector(-length, length) * rng.power(-18, 0);
        let third = rng.vector(-1.0, 1.0);
        let skewed = Obb::from_axes([0.0; 3], [1.0; 3], [first, second, third]);
        assert!(!skewed.is_empty() && axis_error(&skewed.axes) < 2e-7);
        assert!((skewed.axes[0] - first.normalized().unwrap()).length() < 1e-6);
        assert!(skewed.axes[2].dot(third) >= -1e-6);
    }
    assert!(Obb::from_quat([0.0; 3], [1.0; 3], [0.0; 4]).is_empty());
    assert!(Obb::from_axes([0.0; 3], [1.0; 3], [Vec3::X, Vec3::X, Vec3::Z]).is_empty());
}

#[test]
fn scaling_by_a_power_of_two_changes_no_answer() {
    fn check<A: Sample + Intersects<B>, B: Sample>() {
        let mut rng = Rng(6);
        for _ in 0..rounds(3_000) {
            let (a, b) = near_touching::<A, B>(&mut rng);
            let factor = rng.power(-6, 6);
            assert_eq!(
                a.intersects(&b),
                scaled(&a, factor).intersects(&scaled(&b, factor)),
                "{a:?} {b:?}"
            );
        }
    }
    each_pair!(check);
}

#[test]
fn empty_shapes_meet_nothing() {
    fn check<A: Sample + Intersects<B>, B: Sample>() {
        for size in [0.0, 1.0, 1e6, f32::INFINITY] {
            let a = A::placed(Vec3::ZERO, Vec3::splat(size), [0.1, 0.2, 0.3, 0.9]);
            let b = B::placed(Vec3::ZERO, Vec3::splat(1.0), [0.0, 0.0, 0.0, 1.0]);
            assert!(a.intersects(&b) || size.is_infinite());
            assert!(empty_forms(&b).iter().all(|b| !a.intersects(b)), "{a:?}");
            assert!(
                size.is_infinite() || empty_forms(&a).iter().all(|a| !a.intersects(&b)),
                "{a:?}"
            );
        }
    }
    each_pair!(check);
    let everything = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    assert!(!everything.intersects(&Aabb::EMPTY) && !Aabb::EMPTY.intersects(&everything));
    assert!(!everything.intersects(&Sphere::EMPTY) && !everything.intersects(&Obb::EMPTY));
    assert!(!Batch::<Aabb>::default().any(&everything));
}

#[test]
fn aabbs_are_exact_even_when_infinite() {
    let ends =
        [f32::NEG_INFINITY, -f32::MAX, -1.0, -0.0, 0.0, 1e-45, 1.0, 1.000_000_1, f32::INFINITY];
    let spans: Vec<_> = ends.iter().flat_map(|&low| ends.map(|high| (low, high))).collect();
    for axis in 0..3 {
        let slab = |(low, high): (f32, f32)| {
            let (mut min, mut max) = ([0.0; 3], [0.0; 3]);
            (min[axis], max[axis]) = (low, high);
            Aabb::new(min, max)
        };
        for &a in &spans {
            for &b in &spans {
                let shared =
                    ends.iter().any(|x| (a.0..=a.1).contains(x) && (b.0..=b.1).contains(x));
                assert_eq!(slab(a).intersects(&slab(b)), shared, "{a:?} {b:?}");
            }
        }
    }
}

#[test]
fn an_endless_floor_is_as_sharp_as_a_small_one() {
    let floor = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]);
    let mut rng = Rng(7);
    for obb in uniform::<Obb>(&mut rng, rounds(1_000), DENSE) {
        let lowest = obb.corners().iter().map(|corner| corner.y).fold(f32::MAX, f32::min);
        for (lift, touching) in [(-1e-4, true), (1e-4, false)] {
            let obb = Obb { center: obb.center + Vec3::Y * (lift - lowest), ..obb };
            assert_eq!(floor.intersects(&obb), touching);
            assert_eq!(
                floor.intersects(&Sphere::new([obb.center.x, 1.0 + lift, 0.0], 1.0)),
                touching
            );
        }
    }
}

#[test]
fn bounds_enclose_and_are_tight() {
    fn check(body: crate::support::oracle::Body, bounds: Aabb) {
        for axis in 0..3 {
            let [low, high] = heights(&body, crate::support::vector::UNIT[axis], 0.0);
            let below = low - f64::from(bounds.min.to_array()[axis]);
            let above = f64::from(bounds.max.to_array()[axis]) - high;
            let slack = 0.0..=body.largest_coordinate() * 1e-6;
            assert!(slack.contains(&below) && slack.contains(&above), "{body:?} {bounds:?}");
        }
    }
    use crate::support::oracle::Exact;
    let mut rng = Rng(8);
    for _ in 0..rounds(10_000) {
        let (sphere, obb) = near_touching::<Sphere, Obb>(&mut rng);
        check(sphere.body(), sphere.aabb());
        check(obb.body(), obb.aabb());
        let (_, cylinder) = near_touching::<Vec3, Cylinder>(&mut rng);
        check(cylinder.body(), cylinder.aabb());
    }
    assert_eq!(Sphere::new([1.0; 3], 1.0).aabb(), Aabb::new([0.0; 3], [2.0; 3]));
    let obb = Obb::from_quat([0.0; 3], [1.0; 3], [0.0, 0.0, 0.0, 1.0]);
    assert!(empty_forms(&obb).iter().all(|obb| obb.is_empty() && obb.aabb() == Aabb::EMPTY));
    assert!(empty_forms(&Sphere::new([0.0; 3], 1.0)).iter().all(|s| s.aabb() == Aabb::EMPTY));
}

#[test]
fn measures() {
    let aabb = Aabb::from_center_size([1.0, 2.0, 3.0], [2.0, 4.0, 6.0]);
    assert_eq!(aabb, Aabb::from_corners([2.0, 0.0, 6.0], [0.0, 4.0, 0.0]));
    assert_eq!((aabb.center(), aabb.size()), (Vec3::new(1.0, 2.0, 3.0), Vec3::new(2.0, 4.0, 6.0)));
    assert_eq!((aabb.volume(), aabb.surface_area()), (48.0, 88.0));
    assert_eq!(aabb.corners()[5], Vec3::new(2.0, 0.0, 6.0));
    assert_eq!((Aabb::EMPTY.volume(), Aabb::EMPTY.surface_area()), (0.0, 0.0));
    assert_eq!(Aabb::new([0.0; 3], [f32::INFINITY, 0.0, 1.0]).volume(), 0.0);
    assert!(Aabb::from_center_size([1e9; 3], [1.0, -1.0, 1.0]).is_empty());
    assert!(Aabb::from_corners([f32::NAN, 0.0, 0.0], [1.0; 3]).is_empty());

    let obb = Obb::from_quat([0.0; 3], [1.0, 2.0, 3.0], [0.0, 0.0, 1.0, 1.0]);
    assert_eq!((obb.volume(), obb.surface_area()), (48.0, 88.0));
    assert_eq!(obb.corners()[1], Vec3::new(2.0, 1.0, -3.0));

    let ball = Sphere::new([0.0; 3], 3.0);
    assert!((ball.volume() - 113.097_336).abs() < 1e-4);
    assert!((ball.surface_area() - 113.097_336).abs() < 1e-4);
    assert_eq!((Sphere::EMPTY.volume(), Obb::EMPTY.volume()), (0.0, 0.0));
}
