//! What a radius does to a hull, against shapes and formulas that are round already.

use std::f32::consts::PI;

use widehit::{
    Aabb, AnyShape, BakedCompound, BakedHull, Capsule, Compound, Hull, Obb, Plane, Ray, Sphere,
    Vec3,
};

use crate::support::compounds::HULLS;
use crate::support::contact_checks::{assert_same, hard_pair};
use crate::support::hulls::Cobble;
use crate::support::parties::Party;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::Prop;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn cuboid(half: [f32; 3]) -> BakedHull {
    BakedHull::from_points(&Aabb::new(-Vec3::from(half), half).corners()).unwrap()
}

#[test]
fn a_rounded_point_or_segment_is_a_sphere_or_a_capsule() {
    let mut rng = Rng(3410);
    for round in 0..rounds(400) {
        let (a, radius) = (rng.vector(-1.0, 1.0), rng.range(0.05, 1.0));
        let b = if round % 2 == 0 { a } else { rng.vector(-1.0, 1.0) };
        let baked = BakedHull::from_points(&[a, b]).unwrap();
        let (hull, capsule) = (baked.hull().rounded(radius), Capsule::new(a, b, radius));
        let other = Prop::random(&mut rng, 1.0, &HULLS).at(rng.vector(-2.0, 2.0));
        let (start, point) = (rng.direction().round() * 9.0, rng.vector(-2.0, 2.0));
        // It aims at the core, since a graze is ill-conditioned.
        let ray = Ray::new(start, (a + b) / 2.0 - start);
        macro_rules! answers {
            ($it:expr) => {{
                let (gap, hit) = ($it.separation(&other).unwrap(), ray.cast(&$it).unwrap());
                let thrown = Sphere::new(start, 0.5).sweep_against(ray.direction, &$it).unwrap();
                let deepest = other.manifold(&$it, 9.0).unwrap().distance();
                [
                    Vec3::new(gap.distance, deepest, $it.clearance(&point)),
                    Vec3::new(hit.distance, thrown.time, 0.0),
                    Vec3::new($it.volume(), $it.surface_area(), 0.0) / 10.0,
                    hit.normal / 100.0,
                    $it.closest_point(point).unwrap(),
                    $it.aabb().min,
                    $it.aabb().max,
                ]
            }};
        }
        let (found, expected) = (answers!(hull), answers!(capsule));
        assert!(
            found.iter().zip(&expected).all(|(a, b)| a.abs_diff_eq(b, 2e-4)),
            "{found:?} {expected:?} {capsule:?} {other:?}"
        );
        assert!(hull.center_of_mass().unwrap().abs_diff_eq(&((a + b) / 2.0), 1e-5), "{capsule:?}");
    }
}

/// Steiner's formula: the faces gain slabs, the edges quarters of tubes, and the corners a ball between them.
#[test]
fn a_rounded_box_measures_as_its_slabs_tubes_and_ball() {
    for (half @ [x, y, z], scale) in [([1.0, 2.0, 3.0], 1.0), ([1.0, 0.0, 2.0], -2.0_f32)] {
        let (baked, radius) = (cuboid(half), 0.5);
        let hull = baked.hull().rounded(radius).placed(Vec3::X, [0.1, 0.2, 0.3, 0.9], scale);
        let (faces, edges) = (8.0 * (x * y + y * z + z * x), 2.0 * (x + y + z));
        let area = faces + 2.0 * PI * radius * edges + 4.0 * PI * radius * radius;
        let round = PI * radius * radius * (edges + 4.0 / 3.0 * radius);
        let volume = 8.0 * x * y * z + faces * radius + round;
        assert!((hull.surface_area() / scale.powi(2) / area - 1.0).abs() < 1e-5, "{half:?}");
        assert!((hull.volume() / scale.abs().powi(3) / volume - 1.0).abs() < 1e-5, "{half:?}");
        assert!(hull.center_of_mass().unwrap().abs_diff_eq(&Vec3::X, 1e-5), "{half:?}");
    }
}

#[test]
fn the_mass_of_a_lopsided_one_is_that_of_the_points_that_it_holds() {
    const SIDE: usize = 40;
    let baked = BakedHull::from_points(&[Vec3::ZERO, Vec3::X * 3.0, Vec3::Y, Vec3::Z]).unwrap();
    let (hull, mut rng) = (baked.hull().rounded(0.75), Rng(3411));
    let (corner, step) = (hull.aabb().min, hull.aabb().size() / SIDE as f32);
    let sample = |cell: usize| {
        let [x, y, z] =
            [1, SIDE, SIDE * SIDE].map(|it| (cell / it % SIDE) as f32 + rng.range(0.0, 1.0));
        corner + Vec3::new(x * step.x, y * step.y, z * step.z)
    };
    let held = Vec::from_iter((0..SIDE.pow(3)).map(sample).filter(|point| hull.contains(point)));
    let middle = held.iter().fold(Vec3::ZERO, |sum, &point| sum + point / held.len() as f32);
    let volume = held.len() as f32 * step.x * step.y * step.z;
    assert!((hull.volume() / volume - 1.0).abs() < 0.005, "{} {volume}", hull.volume());
    let found = hull.center_of_mass().unwrap();
    assert!(found.abs_diff_eq(&middle, 0.005), "{found:?} {middle:?}");
}

#[test]
fn placing_keeps_the_radius_and_scales_it_in_either_order() {
    let (baked, turn, ball) = (cuboid([1.0; 3]), [0.1, 0.2, 0.3, 0.9], Sphere::new([9.0; 3], 1.0));
    let core = baked.hull();
    assert_eq!([core.radius(), core.rounded(2.0).rounded(0.25).radius()], [0.0, 0.25]);
    for scale in [1.0, 3.0, -0.5, 0.0_f32] {
        let place = |hull: Hull<'_>| {
            let hull = hull.placed(Vec3::X, turn, scale);
            (hull.radius(), hull.aabb(), hull.separation(&ball))
        };
        let late = core.placed(Vec3::X, turn, scale).rounded(0.25);
        let expected = (0.25 * scale.abs(), late.aabb(), late.separation(&ball));
        assert_eq!(late.radius(), expected.0);
        assert_eq!(place(core.rounded(0.25)), expected);
        assert_eq!(place(core.placed(Vec3::Y, UPRIGHT, 7.0).rounded(0.25)), expected);
        assert_eq!(place(core.rounded(9.0).rounded(-0.0)), place(core));
        assert!(late.vertices().eq(core.placed(Vec3::X, turn, scale).vertices()));
        assert!(late.faces().flatten().eq(core.faces().flatten()));
    }
}

#[test]
fn a_bad_radius_makes_it_empty_and_a_good_one_does_not_fill_an_empty_hull() {
    let (baked, ball) = (cuboid([1.0; 3]), Sphere::new([0.0; 3], 9.0));
    let bad = [-1e-30, -1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let bad = bad.map(|radius| baked.hull().rounded(radius));
    let placed = bad.map(|hull| hull.placed(Vec3::X, UPRIGHT, -2.0));
    for empty in bad.into_iter().chain(placed).chain([Hull::default().rounded(1.0)]) {
        assert!(empty.is_empty() && empty.aabb().is_empty(), "{empty:?}");
        assert!(!empty.intersects(&ball) && !empty.contains(&Vec3::ZERO), "{empty:?}");
        assert_eq!((empty.separation(&ball), ball.manifold(&empty, f32::INFINITY)), (None, None));
        assert_eq!(ball.sweep_against(Vec3::X, &empty), None);
        assert_eq!(Ray::new(Vec3::ZERO, Vec3::X).cast(&empty), None);
        assert_eq!(Plane::new(Vec3::X, 0.0).side(&empty), None);
        assert_eq!(
            (empty.volume(), empty.surface_area(), empty.center_of_mass()),
            (0.0, 0.0, None)
        );
    }
}

#[test]
fn a_rounded_box_rests_on_the_corners_of_its_flat() {
    let baked = cuboid([0.4; 3]);
    let die = |y: f32, turn: f32| {
        baked.hull().rounded(0.1).placed([0.0, y, 0.0], [0.0, turn, 0.0, 1.0], 1.0)
    };
    let slab = Obb::from_quat([0.0, -1.0, 0.0], [9.0, 1.0, 9.0], UPRIGHT);
    for (floor, turn) in [(AnyShape::from(slab), 0.3), (die(-0.5, 0.0).into(), 0.0)] {
        // The last is so deep that the cores overlap.
        for gap in [0.01, 0.0, -0.01, -0.25] {
            let patch = floor.manifold(&die(0.5 + gap, turn), 0.02).unwrap();
            assert!(patch.points().len() == 4 && patch.normal.y > 0.9999, "{patch:?}");
            for point in patch.points() {
                let is_corner = (point.position.length() - 0.4 * 2.0_f32.sqrt()).abs() < 1e-3;
                assert!(is_corner && (point.distance - gap).abs() < 1e-4, "{patch:?}");
            }
        }
    }
}

#[test]
fn a_compound_stores_each_parts_radius() {
    let (cone, turn) = (HULLS[0].hull(), [0.1, 0.2, 0.3, 1.0]);
    let parts = [(0.25, 1.0), (0.0, 1.0), (0.5, -2.0)]
        .map(|(radius, scale)| cone.rounded(radius).placed(Vec3::X * scale, turn, scale));
    let baked = BakedCompound::new(&parts).unwrap();
    let compound = Compound::from_bytes(baked.as_bytes()).unwrap();
    for (index, given) in parts.iter().enumerate() {
        let Some(AnyShape::Hull(kept)) = compound.part(index) else { panic!("{index}") };
        assert!(kept.radius() == given.radius() && kept.aabb().abs_diff_eq(&given.aabb(), 1e-5));
        let larger = compound.placed(Vec3::Y, turn, -3.0).part(index);
        let Some(AnyShape::Hull(larger)) = larger else { panic!("{index}") };
        assert!((larger.radius() - 3.0 * given.radius()).abs() < 1e-5, "{larger:?}");
    }
    let volume: f32 = parts.iter().map(Hull::volume).sum();
    assert!((compound.volume() / volume - 1.0).abs() < 1e-5);
}

#[test]
fn many_pairs_give_the_bits_of_one() {
    let mut rng = Rng(3412);
    for len in (0..rounds(1)).flat_map(|_| [1, 3, 8, 9, 40]) {
        let cobbles: Vec<(Cobble, Cobble)> = (0..len).map(|_| hard_pair(&mut rng)).collect();
        let aim = |(a, b): &(Cobble, Cobble)| b.rock.frame.center - a.rock.frame.center;
        let (motions, mut slots) =
            (Vec::from_iter(cobbles.iter().map(aim)), vec![[None, None]; len]);
        for backend in widehit::Backend::available() {
            let mut pairs =
                Vec::from_iter(cobbles.iter().zip(&mut slots).map(|((a, b), [first, second])| {
                    [a.real(first, backend), b.real(second, backend)]
                }));
            // Sharp hulls share the lanes with round ones.
            pairs.as_flattened_mut().iter_mut().step_by(5).for_each(|it| *it = it.rounded(0.0));
            let all = || pairs.iter().map(|[a, b]| (a, b));
            let gaps = Vec::from_iter(all().map(|(a, b)| a.separation(b)));
            assert_same(
                Hull::separations_pairwise(all(), &mut [None; 40]).unwrap(),
                &gaps,
                &cobbles,
            );
            let patches = Vec::from_iter(all().map(|(a, b)| a.manifold(b, 0.01)));
            let room = &mut [None; 40];
            assert_same(Hull::manifolds_pairwise(all(), 0.01, room).unwrap(), &patches, &cobbles);
            let hits =
                Vec::from_iter(all().zip(&motions).map(|((a, b), &way)| a.sweep_against(way, b)));
            let room = &mut [None; 40];
            assert_same(Hull::sweeps_pairwise(all(), &motions, room).unwrap(), &hits, &cobbles);
        }
    }
}
