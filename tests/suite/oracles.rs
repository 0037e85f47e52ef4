//! The search for signed distances, which judges cylinders, against answers that are known another way.

use widehit::{Obb, Triangle};

use crate::support::contact_checks::{hard_pair, signed_distance};
use crate::support::drum::Drum;
use crate::support::hulls::Rock;
use crate::support::oracle::{Body, Core};
use crate::support::rng::Rng;
use crate::support::touching::{Placeable, awkward_half};
use crate::support::vector::v;
use crate::support::{expansion, rounds};

#[test]
fn the_search_agrees_with_brute_force_on_polytopes() {
    fn check<A: Placeable, B: Placeable>(rng: &mut Rng) {
        let pair = hard_pair::<A, B>(rng);
        let (a, b) = (pair.0.body(), pair.1.body());
        let found = expansion::signed_distance(a.core.farthest(), b.core.farthest());
        let error = (found - signed_distance(&a, &b)).abs();
        // Brute force takes a box's axes to be square, which they are only within rounding.
        assert!(error <= (a.size() + b.size() + found.abs()) * 3e-7, "{error:e} for {pair:?}");
    }
    let mut rng = Rng(3400);
    for _ in 0..rounds(100) {
        check::<Obb, Obb>(&mut rng);
        check::<Triangle, Triangle>(&mut rng);
        check::<Rock, Obb>(&mut rng);
    }
}

/// The differences of two parallel cylinders make a third, so the distance is that of a point.
#[test]
fn the_search_agrees_with_the_formula_for_parallel_cylinders() {
    let mut rng = Rng(3401);
    for _ in 0..rounds(100) {
        let axis = rng.direction();
        let [a, mut b] = [1.0, rng.pick(&[1.0, 1e-3])].map(|size| {
            let [half_height, radius, _] = v(awkward_half(&mut rng, size)).0;
            Drum { center: axis, axis, half_height, radius }
        });
        let sum =
            Drum { half_height: a.half_height + b.half_height, radius: a.radius + b.radius, ..a };
        let [along, across] =
            [(); 2].map(|()| rng.pick(&[0.0, 1e-6, 0.5, 0.999_99, 1.0, 1.001, 2.0]));
        let spoke = a.spoke(rng.direction());
        b.center = a.center + axis * (sum.half_height * along) + spoke * (sum.radius * across);
        let [first, second] = [a, b].map(|it| Body { core: Core::Cylinder(it), radius: 0.0 });
        let error = first.gap(&second) - sum.signed_distance(b.center);
        let size = first.size() + second.size();
        assert!((-size * 1e-10..=size * 2.4e-7).contains(&error), "{error:e} for {a:?} {b:?}");

        // Each rim's farthest point from the other's axis sticks out most.
        let exact = b.rim_points(spoke).map(|point| a.signed_distance(point));
        let error = exact[0].max(exact[1]) - first.excess(&second);
        assert!(error.abs() <= size * 1e-7, "{error:e} for {a:?} {b:?}");
    }
}
