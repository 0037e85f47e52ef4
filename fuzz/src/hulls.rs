//! Every query of a hull, with any floats.

use std::fmt::{Debug, Write};

use widehit::{Aabb, Backend, Capsule, Cylinder, Hull, Obb, Plane, Ray, Sphere, Triangle, Vec3};

use crate::Input;
use crate::support::scenes::central_frustum;

fn placed<'a>(hull: &Hull<'a>, input: &mut Input) -> Hull<'a> {
    let choice: u8 = input.byte();
    let hull: Hull = if choice < 128 { *hull } else { hull.rounded(input.float()) };
    match choice % 4 {
        0 => hull,
        1 => hull.placed(input.vector(), [0.0, 0.0, 0.0, 1.0], 1.0),
        2 => hull.placed(input.vector(), [(); 4].map(|()| input.float()), input.float()),
        _ => hull.placed_along(input.vector(), [(); 3].map(|()| input.vector()), input.float()),
    }
}

/// The answers as text, in which zeros of unlike sign differ, and all NaNs are alike.
fn answers(hull: &Hull, other: &Hull, input: &mut Input) -> String {
    let (choice, margin, motion) = (input.byte(), input.float(), input.vector());
    let mut text = String::new();
    let mut note = |answer: &dyn Debug| writeln!(text, "{answer:?}").unwrap();
    macro_rules! contacts {
        ($a:expr, $b:expr) => {{
            let (meets, gap) = ($a.intersects($b), $a.separation($b));
            let (patch, hit) = ($a.manifold($b, margin), $a.sweep_against(motion, $b));
            assert!(!hull.is_empty() || (meets, gap, patch, hit) == (false, None, None, None));
            assert!(patch.is_none_or(|patch| (1..=4).contains(&patch.points().len())), "{patch:?}");
            assert!(hit.is_none_or(|hit| (0.0..=1.0).contains(&hit.time)), "{hit:?}");
            note(&(meets, gap, patch, hit));
        }};
    }
    macro_rules! both_ways {
        ($shape:expr) => {{
            let shape = $shape;
            contacts!(hull, &shape);
            contacts!(shape, hull);
            note(&(hull.contains(&shape), hull.classify(&shape)));
        }};
    }
    match choice % 10 {
        0 => both_ways!(input.shape::<Sphere>()),
        1 => both_ways!(input.shape::<Capsule>()),
        2 => both_ways!(input.shape::<Aabb>()),
        3 => both_ways!(input.shape::<Obb>()),
        4 => both_ways!(input.shape::<Triangle>()),
        5 => {
            both_ways!(*other);
            let pairs = [(hull, other), (other, hull), (hull, hull)];
            let (mut gaps, mut patches, mut hits) = ([None; 3], [None; 3], [None; 3]);
            Hull::separations_pairwise(pairs, &mut gaps).unwrap();
            Hull::manifolds_pairwise(pairs, margin, &mut patches).unwrap();
            Hull::sweeps_pairwise(pairs, &[motion; 3], &mut hits).unwrap();
            let alone = (
                pairs.map(|(a, b)| a.separation(b)),
                pairs.map(|(a, b)| a.manifold(b, margin)),
                pairs.map(|(a, b)| a.sweep_against(motion, b)),
            );
            assert_eq!(format!("{:?}", (gaps, patches, hits)), format!("{alone:?}"));
        }
        6 => {
            let point: Vec3 = input.vector();
            contacts!(hull, &point);
            note(&(hull.contains(&point), hull.closest_point(point)));
            note(&hull.clearance(&Sphere::new(point, margin)));
        }
        7 => {
            let ray = Ray::new(input.vector(), motion).with_max_distance(margin);
            assert_eq!(hull.intersects(&ray), ray.cast(hull).is_some());
            note(&(ray.cast(hull), Ray::new(ray.origin, motion).cast(hull)));
        }
        8 => both_ways!(input.shape::<Cylinder>()),
        _ => {
            let (plane, frustum) = (Plane::new(motion, margin), central_frustum(input.float()));
            note(&(hull.intersects(&plane), plane.side(hull)));
            note(&(hull.intersects(&frustum), frustum.keeps(hull), frustum.cull_class(hull)));
            note(&(hull.aabb(), hull.volume(), hull.surface_area(), hull.center_of_mass()));
        }
    }
    text
}

/// Places both hulls, and demands the same answers about the first from every back end.
pub fn exercise(hull: &Hull, other: &Hull, input: &mut Input) {
    let (hull, other) = (placed(hull, input), placed(other, input));
    let vertices: Vec<Vec3> = hull.vertices().collect();
    assert!(hull.faces().flatten().all(|index| index < vertices.len()));
    let mut all = Backend::available().map(|backend| {
        let [hull, other] = [hull, other].map(|hull| hull.with_backend(backend));
        (backend, answers(&hull, &other, &mut Input(input.0)))
    });
    let (_, expected) = all.next().unwrap();
    all.for_each(|(backend, found)| assert_eq!(found, expected, "{backend:?}"));
}
