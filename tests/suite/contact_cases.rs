//! The cases that ask for separations, manifolds, casts, hulls and a level's contacts.

use serde_json::Value;
use widehit::traits::{Collider, Collides};
use widehit::{Backend, BakedHull, Capsule, ShapeHit, Triangle, Vec3};

use super::{aabb, copies, level, list, number, obb, point, sphere};
use crate::support::oracle::{Exact, TOLERANCE, scale};
use crate::support::scenes::Sample;
use crate::support::vector::v;

/// Gives `$body` the volume that `$value` describes. Anything else takes `$otherwise`.
macro_rules! with_volume {
    ($value:expr, $shape:ident => $body:expr, $otherwise:expr) => {{
        let (kind, fields) = $value.as_object().unwrap().iter().next().unwrap();
        match kind.as_str() {
            "sphere" => {
                let $shape = sphere(fields);
                $body
            }
            "aabb" => {
                let $shape = aabb(fields);
                $body
            }
            "obb" => {
                let $shape = obb(fields);
                $body
            }
            "capsule" => {
                let $shape = capsule(fields);
                $body
            }
            _ => $otherwise,
        }
    }};
}

fn capsule(value: &Value) -> Capsule {
    Capsule::new(point(&value["a"]), point(&value["b"]), number(&value["r"]))
}

fn triangle(shape: &Value) -> Triangle {
    assert!(shape["triangle"].is_array(), "unknown shape {shape}");
    [0, 1, 2].map(|corner| point(&shape["triangle"][corner])).into()
}

#[track_caller]
fn assert_normal(found: Vec3, expected: &Value) {
    assert!((found.length() - 1.0).abs() < 1e-5, "{found:?}");
    assert!(expected.is_null() || (found - point(expected)).length() <= 0.01, "{found:?}");
}

#[track_caller]
fn assert_hit(found: Option<ShapeHit>, expect: &Value) {
    assert_eq!(found.is_none(), expect["t"].is_null(), "{found:?}");
    if let Some(hit) = found {
        assert!((hit.time - number(&expect["t"])).abs() <= 1e-4, "{hit:?}");
        assert_normal(hit.normal, &expect["normal"]);
    }
}

/// The distance from `position` to the convex patch with these corners, which are in any order.
fn distance_to_patch(corners: &[Vec3], position: Vec3) -> f64 {
    let pairs = corners.iter().flat_map(|&b| corners.iter().map(move |&c| (b, c)));
    let parts = pairs.map(|(b, c)| Triangle::new(corners[0], b, c).body());
    parts.map(|part| part.signed_distance(v(position))).fold(f64::MAX, f64::min)
}

fn pair<A: Sample + Collides<B>, B: Sample + Collides<A>>(
    backend: Backend,
    op: &str,
    (a, b): (A, B),
    input: &Value,
    expect: &Value,
) {
    let (mine, theirs) = (copies(a), copies(b));
    let (mine, theirs) = (mine.with_backend(backend), theirs.with_backend(backend));
    if op == "shape_cast" {
        let (motion, mut hits) = (point(&input["delta"]), [None; 11]);
        let found = a.sweep_against(motion, &b);
        assert_eq!(*theirs.sweeps(&a, motion, &mut hits).unwrap(), [found; 11]);
        return assert_hit(found, expect);
    }

    let distance = f64::from(number(&expect["distance"]));
    let tolerance = TOLERANCE * (scale(&a, &b) + distance.abs());
    let agrees = |found: f32, normal: Vec3| {
        assert!((f64::from(found) - distance).abs() <= tolerance, "{found}");
        assert_normal(normal, &expect["normal"]);
    };
    if op == "separation" {
        let (forward, backward) = (a.separation(&b).unwrap(), b.separation(&a).unwrap());
        assert_eq!(*theirs.separations(&a, &mut [None; 11]).unwrap(), [Some(forward); 11]);
        assert_eq!(*mine.separations(&b, &mut [None; 11]).unwrap(), [Some(backward); 11]);
        agrees(forward.distance, forward.normal);
        agrees(backward.distance, -backward.normal);
        return;
    }

    let margin = input.get("margin").map_or(0.0, number);
    let (patch, span) = (a.manifold(&b, margin).unwrap(), list(&expect["span"], point));
    assert_eq!(*theirs.manifolds(&a, margin, &mut [None; 11]).unwrap(), [Some(patch); 11]);
    agrees(patch.distance(), patch.normal);
    assert!(patch.points().len() >= number(&expect["min_points"]) as usize, "{patch:?}");
    for point in patch.points() {
        assert!(distance_to_patch(&span, point.position) <= tolerance, "{patch:?}");
    }
}

fn hull(value: &Value) -> BakedHull {
    BakedHull::from_points(&list(&value["points"], point)).unwrap()
}

fn hulls(backend: Backend, op: &str, input: &Value, expect: &Value) {
    let baked = ["a", "b"].map(|side| hull(&input[side]["hull"]));
    let [a, b] = baked.each_ref().map(|baked| baked.hull().with_backend(backend));
    if op == "shape_cast" {
        return assert_hit(a.sweep_against(point(&input["delta"]), &b), expect);
    }
    assert_eq!(op, "separation");
    let distance = number(&expect["distance"]);
    let size = a.aabb().size().length() + b.aabb().size().length() + distance.abs();
    for (found, sign) in [(a.separation(&b).unwrap(), 1.0), (b.separation(&a).unwrap(), -1.0)] {
        assert!((found.distance - distance).abs() <= TOLERANCE as f32 * size, "{found:?}");
        assert_normal(found.normal * sign, &expect["normal"]);
    }
}

fn on_level<S: Sample + Collider>(backend: Backend, shape: S, input: &Value, expect: &Value) {
    let (baked, normals, mut found) = (level(input), list(&expect["normals"], point), Vec::new());
    let (level, margin) =
        (baked.bsp().with_backend(backend), input.get("margin").map_or(0.0, number));
    level.contacts(&shape, margin).for_each(|_, patch| found.push(*patch));
    let is_like = |a: Vec3, b: Vec3| (a - b).length() <= 0.01;
    assert!(
        found.iter().all(|patch| normals.iter().any(|&normal| is_like(patch.normal, normal))),
        "{found:?}"
    );
    assert!(
        normals.iter().all(|&normal| found.iter().any(|patch| is_like(patch.normal, normal))),
        "{found:?}"
    );
    if !normals.is_empty() {
        let deepest = found.iter().map(|patch| patch.distance()).fold(f32::MAX, f32::min);
        let error = f64::from(deepest - number(&expect["distance"])).abs();
        assert!(error <= TOLERANCE * scale(&shape, &level.aabb()), "{found:?}");
    }
}

pub fn run(backend: Backend, op: &str, input: &Value, expect: &Value) {
    let (a, b) = (&input["a"], &input["b"]);
    if op == "hull" {
        let (baked, volume) = (hull(input), number(&expect["volume"]));
        assert_eq!(baked.hull().vertices().len(), number(&expect["vertices"]) as usize);
        assert!((baked.hull().volume() - volume).abs() <= 1e-4 * volume, "{baked:?}");
    } else if a.get("hull").is_some() {
        hulls(backend, op, input, expect);
    } else if op == "mesh_contacts" {
        with_volume!(input["shape"], shape => on_level(backend, shape, input, expect), panic!("no volume in {input}"));
    } else {
        with_volume!(
            a,
            first => with_volume!(
                b,
                second => pair(backend, op, (first, second), input, expect),
                pair(backend, op, (first, triangle(b)), input, expect)
            ),
            with_volume!(b, second => pair(backend, op, (triangle(a), second), input, expect), panic!("two triangles"))
        );
    }
}
