//! What a solver keeps from the last frame: manifolds, and impulses.

use widehit::traits::Convex;
use widehit::{Aabb, Capsule, Cylinder, KeptManifold, Manifold, Obb, Sphere, Triangle, Vec3};

use crate::support::contact_checks::{gap_along, signed_distance};
use crate::support::hulls::{Cobble, Rock};
use crate::support::oracle::{Body, Exact};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::Placement;
use crate::support::touching::{Placeable, awkward_half, awkward_rotations};
use crate::support::vector::v;

const TOLERANCE: f32 = 0.01;

/// Holds a refreshed manifold to its promise, for these bodies.
#[track_caller]
fn check([a, b]: [Body; 2], found: &Manifold, first: &Manifold) {
    let slack = f64::from(TOLERANCE) + 2e-5 * (a.largest_coordinate() + b.largest_coordinate());
    let (distance, normal) = (f64::from(found.distance()), v(found.normal));
    assert!((signed_distance(&a, &b) - distance).abs() <= slack, "{found:?}");
    assert!(
        (gap_along(&a, &b, normal) - distance).abs() <= slack
            && (normal.length() - 1.0).abs() < 1e-5
    );
    for point in found.points() {
        let position = v(point.position);
        assert!(
            point.distance >= found.distance() && first.points().iter().any(|it| it.id == point.id)
        );
        assert!(a.signed_distance(position) <= slack, "{found:?}");
        assert!(
            b.signed_distance(position + normal * f64::from(point.distance)) <= slack,
            "{found:?}"
        );
    }
    assert_eq!(found.points().len(), first.points().len());
}

/// Two shapes of sizes that may be far apart, which then shift, turn and grow by about the tolerance.
fn poses(rng: &mut Rng) -> [[Placement; 2]; 2] {
    let sizes = rng.pick(&[[1.0, 1.0], [1.0, 1.0], [30.0, 0.3], [0.3, 30.0]]);
    let (rotations, center) = (awkward_rotations(rng), rng.vector(-9.0, 9.0));
    let first = [0, 1].map(|at| Placement {
        center: center + rng.vector(-1.0, 1.0),
        half: awkward_half(rng, sizes[at]),
        rotation: rotations[at],
    });
    let some = |rng: &mut Rng| TOLERANCE * rng.pick(&[0.0, 0.0, 0.02, 0.1, 0.3, 1.0]);
    let second = first.map(|at| {
        let (shift, turn, growth) = (
            some(rng),
            some(rng) / sizes[0].min(sizes[1]) / 2.0,
            some(rng) * f32::from(rng.one_in(4)),
        );
        let rotation = at.rotation.map(|part| part + rng.range(-turn, turn));
        Placement {
            center: at.center + rng.vector(-shift, shift),
            half: at.half + rng.vector(0.0, growth),
            rotation,
        }
    });
    [first, second]
}

fn put<S: Placeable>(at: &Placement) -> S {
    S::put(at.center, at.half, at.rotation)
}

/// Tells whether the manifold could be refreshed.
fn refresh<A: Convex, B: Convex>(before: (&A, &B), now: (&A, &B), bodies: [Body; 2]) -> bool {
    let Some(first) = before.0.manifold(before.1, 1.0) else { return false };
    let found = KeptManifold::new(before.0, before.1, &first).refreshed(now.0, now.1, TOLERANCE);
    found.inspect(|found| check(bodies, found, &first)).is_some()
}

#[test]
fn a_refreshed_manifold_keeps_its_tolerance() {
    fn of<A: Placeable + Convex, B: Placeable + Convex>() {
        let (mut rng, count) = (Rng(313), rounds(200));
        let refreshed = (0..count).filter(|_| {
            let [before, now] = poses(&mut rng).map(|[a, b]| (put::<A>(&a), put::<B>(&b)));
            refresh((&before.0, &before.1), (&now.0, &now.1), [now.0.body(), now.1.body()])
        });
        assert!((count / 20..count * 9 / 10).contains(&refreshed.count()));
    }
    of::<Obb, Obb>();
    of::<Aabb, Obb>();
    of::<Capsule, Obb>();
    of::<Obb, Sphere>();
    of::<Sphere, Aabb>();
    of::<Capsule, Capsule>();
    of::<Cylinder, Obb>();
    of::<Cylinder, Cylinder>();
}

#[test]
fn a_refreshed_manifold_of_a_hull_keeps_its_tolerance() {
    let (mut rng, count) = (Rng(314), rounds(150));
    let refreshed = (0..count).filter(|_| {
        let [[a, b], [c, d]] = poses(&mut rng);
        let rock: Rock = put(&a);
        let (moved, baked) =
            (Rock { frame: Obb::from_quat(c.center, a.half, c.rotation), ..rock }, rock.bake());
        let (before, now): (Sphere, Sphere) = (put(&b), put(&d));
        // The oracle has no depth for a centre that is in a hull.
        moved.body().signed_distance(v(now.center)) > 0.0
            && refresh(
                (&rock.place(&baked), &before),
                (&moved.place(&baked), &now),
                [moved.body(), now.body()],
            )
    });
    assert!(refreshed.count() > count / 20);
}

#[test]
fn a_refreshed_manifold_of_a_rounded_hull_keeps_its_tolerance() {
    let (mut rng, count) = (Rng(3414), rounds(150));
    let refreshed = (0..count).filter(|_| {
        let [[a, b], [c, d]] = poses(&mut rng);
        let first: Cobble = put(&a);
        let frame = Obb::from_quat(c.center, first.rock.frame.half_extents, c.rotation);
        // A radius that changes moves the surface too.
        let own_radius = first.own_radius + TOLERANCE * rng.pick(&[0.0, 0.0, 0.1, 2.0]);
        let second = Cobble { rock: Rock { frame, ..first.rock }, own_radius };
        let (baked, before, now): (_, Obb, Obb) = (first.rock.bake(), put(&b), put(&d));
        let [old, new] = [first, second].map(|it| it.rock.place(&baked).rounded(it.own_radius));
        refresh((&old, &before), (&new, &now), [second.body(), now.body()])
    });
    assert!(refreshed.count() > count / 20);
}

#[test]
fn shapes_that_travel_together_stay_refreshed() {
    let pair = |center: Vec3, rotation| {
        let cart = Obb::from_quat(center, [3.0, 0.5, 2.0], rotation);
        (cart, Obb { center: center + cart.axes[1], half_extents: Vec3::splat(0.5), ..cart })
    };
    let ((cart, load), mut rng) = (pair(Vec3::ZERO, [0.0, 0.0, 0.0, 1.0]), Rng(315));
    let first = cart.manifold(&load, 0.02).unwrap();
    let kept = KeptManifold::new(&cart, &load, &first);
    assert_eq!(kept.refreshed(&cart, &load, 0.0), Some(first));
    for _ in 0..50 {
        let (cart, load) = pair(rng.vector(-50.0, 50.0), rng.quat());
        check([cart.body(), load.body()], &kept.refreshed(&cart, &load, 1e-4).unwrap(), &first);
    }
    assert_eq!(kept.refreshed(&cart, &load, f32::NAN), None);
    assert_eq!(kept.refreshed(&cart, &Obb::EMPTY, f32::INFINITY), None);
    let (tile, ground) =
        (Triangle::new(Vec3::ZERO, Vec3::X, Vec3::Z), Aabb::new([f32::NEG_INFINITY; 3], [0.0; 3]));
    assert_eq!(KeptManifold::new(&tile, &load, &first).refreshed(&tile, &load, 9.0), None);
    assert_eq!(KeptManifold::new(&ground, &load, &first).refreshed(&ground, &load, 9.0), None);
}

#[test]
fn a_warm_start_keeps_each_impulse_or_shares_it() {
    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let patch = floor.manifold(&Aabb::new([0.0; 3], [1.0; 3]), 0.0).unwrap();
    let ([a, b, c, d], gone) = ([0, 1, 2, 3].map(|at| patch.points()[at].id), u32::MAX);
    let start = |last: &[(u32, f32)]| {
        patch.warm_start(last.iter().map(|&(id, push)| (id, [push, -push]))).map(|[push, back]| {
            assert_eq!(push, -back);
            push
        })
    };
    assert_eq!(start(&[]), [0.0; 4]);
    assert_eq!(start(&[(d, 4.0), (c, 3.0), (b, 2.0), (a, 1.0)]), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(start(&[(c, 3.0), (gone, 2.0), (a, 1.0), (gone - 1, 8.0)]), [1.0, 5.0, 3.0, 5.0]);
    assert_eq!(start(&[(b, 2.0)]), [0.0, 2.0, 0.0, 0.0]);
    assert_eq!(start(&[(a, 1.0), (b, 2.0), (gone, 4.0), (c, 3.0), (d, 4.0)]), [2.0, 3.0, 4.0, 5.0]);
    let point = floor.manifold(&Sphere::new(Vec3::Y, 1.0), 0.0).unwrap();
    assert_eq!(point.warm_start([(0, [1.0]), (gone, [2.0])]), [[3.0], [0.0], [0.0], [0.0]]);
}
