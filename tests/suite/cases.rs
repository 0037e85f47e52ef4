//! Small inputs of the kinds that break collision libraries, with exact answers.
//!
//! `WIDEHIT_CASES` names another file to run in place of those in `data`.

#[path = "contact_cases.rs"]
mod contacts;

use serde_json::Value;
use widehit::traits::{Intersects, Shape, Target, Transform};
use widehit::{
    Aabb, Affine, Backend, Baked, Bsp, BspBuilder, Containment, DepthRange, Frustum, Mesh, Obb,
    Ray, Sphere, TOLERANCE, Triangle, Vec3, VecBatch, VecTree,
};

use crate::support::oracle::Exact;

fn number(value: &Value) -> f32 {
    value.as_str().map_or_else(|| value.as_f64().unwrap() as f32, |text| text.parse().unwrap())
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().unwrap().iter().map(item).collect()
}

fn numbers<const N: usize>(value: &Value) -> [f32; N] {
    list(value, number).try_into().unwrap()
}

fn aabb(value: &Value) -> Aabb {
    if value.is_null() {
        Aabb::EMPTY
    } else {
        Aabb::new(numbers(&value["min"]), numbers(&value["max"]))
    }
}

fn obb(value: &Value) -> Obb {
    Obb::from_quat(numbers(&value["c"]), numbers(&value["h"]), numbers(&value["q"]))
}

/// Enough copies to fill a register and leave a tail.
fn copies<S: Shape>(shape: S) -> VecBatch<S> {
    [shape; 11].into_iter().collect()
}

fn assert_overlap<A: Shape + Intersects<B>, B: Shape>(
    backend: Backend,
    a: A,
    b: B,
    expect: &Value,
) {
    let expected = if expect["overlap"].as_bool().unwrap() { 11 } else { 0 };
    assert_eq!(copies(b).with_backend(backend).count(&a), expected);
}

fn point(value: &Value) -> Vec3 {
    numbers(value).into()
}

fn sphere(value: &Value) -> Sphere {
    if value.is_null() {
        Sphere::EMPTY
    } else {
        Sphere::new(point(&value["c"]), number(&value["r"]))
    }
}

fn assert_time(found: Option<f32>, expect: &Value) {
    match (found, expect["t"].as_f64()) {
        (Some(found), Some(t)) => {
            assert!((f64::from(found) - t).abs() <= 1e-5 * t + 1e-6, "{found}")
        }
        (found, t) => assert_eq!(found.map(f64::from), t),
    }
}

fn assert_cast(backend: Backend, input: &Value, target: impl Target, expect: &Value) {
    let ray = Ray::new(point(&input["o"]), point(&input["d"]));
    assert_time(ray.cast(&target).map(|hit| hit.distance), expect);
    assert_time(
        copies(target).with_backend(backend).cast(&ray).map(|(_, hit)| hit.distance),
        expect,
    );
}

fn assert_radius(sphere: Sphere, factor: f32, expect: &Value) {
    let least = number(&expect["min_radius"]);
    assert!(
        sphere.radius <= least * factor + TOLERANCE * (least + sphere.center.length()),
        "{sphere:?}"
    );
}

fn transformed<S: Transform>(backend: Backend, shape: S, input: &Value) -> S {
    let (map, mut images) =
        (Affine::from_rows(list(&input["m"], numbers).try_into().unwrap()), VecBatch::new());
    copies(shape).with_backend(backend).transform_into(map, &mut images).unwrap();
    images.get(5).unwrap()
}

fn level(input: &Value) -> Baked {
    let triangles =
        list(&input["mesh"]["tris"], |corners| numbers(corners).map(|index| index as u32));
    BspBuilder::new(Mesh::new(&list(&input["mesh"]["verts"], point), &triangles).unwrap())
        .build()
        .unwrap()
}

fn run(backend: Backend, op: &str, input: &Value, expect: &Value) {
    match op {
        "obb_obb" => {
            let (a, b) = (obb(&input["a"]), obb(&input["b"]));
            assert_eq!([a.intersects(&b), b.intersects(&a)], [expect["overlap"] == true; 2]);
            assert_overlap(backend, a, b, expect);
            assert_overlap(backend, b, a, expect);
        }
        "pairs" => {
            let boxes = VecBatch::from_iter(list(&input["boxes"], aabb));
            let (mut tree, mut found) = (VecTree::new(), Vec::new());
            tree.rebuild(&boxes.with_backend(backend)).unwrap();
            tree.pairs().with_backend(backend).for_each(|a, b| found.push([a, b]));
            found.sort_unstable();
            let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| [a, b]));
            let expected: Vec<[usize; 2]> = match &expect["pairs"] {
                pairs if pairs == "all" => all.collect(),
                pairs => serde_json::from_value(pairs.clone()).unwrap(),
            };
            assert_eq!(found, expected);
            assert_eq!(found.len(), expect["count"]);
        }
        "tri_aabb" => {
            let (triangle, aabb) = (
                Triangle::new(
                    point(&input["tri"][0]),
                    point(&input["tri"][1]),
                    point(&input["tri"][2]),
                ),
                aabb(&input["box"]),
            );
            assert_overlap(backend, triangle, aabb, expect);
            assert_overlap(backend, aabb, triangle, expect);
        }
        "aabb_classify_sphere" => {
            let (boxes, mut classes) = (copies(aabb(&input["box"])), [Containment::Disjoint; 11]);
            boxes.with_backend(backend).classify(&sphere(&input["sphere"]), &mut classes).unwrap();
            assert!(
                classes.iter().all(|class| format!("{class:?}").to_lowercase() == expect["class"])
            );
        }
        "ray_aabb" => assert_cast(backend, input, aabb(&input["box"]), expect),
        "ray_sphere" => assert_cast(backend, input, sphere(&input["sphere"]), expect),
        "fit_sphere" => {
            let points = list(&input["points"], point);
            let fit = Sphere::from_points_minimal(&points).unwrap();
            assert!(points.iter().all(|point| fit.body().excess(&point.body()) <= 0.0));
            assert_radius(fit, 1.001, expect);
        }
        "merge_spheres" => {
            let (a, b) = (sphere(&input["a"]), sphere(&input["b"]));
            for merged in [a.merge(&b), b.merge(&a)] {
                assert!(
                    [a, b]
                        .iter()
                        .all(|part| part.is_empty() || merged.body().excess(&part.body()) <= 0.0)
                );
                assert_radius(merged, 1.001, expect);
            }
        }
        "transform_sphere" => {
            let image = transformed(backend, sphere(&input["sphere"]), input);
            let exact = Sphere::new(point(&expect["center"]), number(&expect["min_radius"]));
            assert!(image.contains(&exact));
            assert_radius(image, 1.2, expect);
        }
        "transform_aabb" => {
            let (image, exact) =
                (transformed(backend, aabb(&input["box"]), input), aabb(&expect["box"]));
            assert_eq!(image.merge(&exact), image);
            assert!(image.abs_diff_eq(
                &exact,
                TOLERANCE * (exact.size().length() + exact.center().length())
            ));
        }
        "transform_obb" => {
            let image = transformed(backend, obb(&input["obb"]), input);
            assert!(list(&expect["must_enclose"], point).iter().all(|point| image.contains(point)));
        }
        "fit_obb" => {
            let points = list(&input["points"], point);
            let fit = Obb::from_points(&points).unwrap();
            assert!(points.iter().all(|point| fit.body().excess(&point.body()) <= 0.0));
            let (mut half, best) =
                (fit.half_extents.to_array(), numbers::<3>(&expect["achievable_half_extents"]));
            half.sort_by(f32::total_cmp);
            assert!((0..3).all(|axis| half[axis] <= best[axis] + 0.01 * best[2]), "{half:?}");
        }
        "frustum_aabb" => {
            let depth = if input["depth"] == "0..1" {
                DepthRange::ZeroToOne
            } else {
                DepthRange::MinusOneToOne
            };
            let (frustum, aabb) = (
                Frustum::from_row_major(list(&input["m"], numbers).try_into().unwrap(), depth),
                aabb(&input["box"]),
            );
            assert_overlap(backend, frustum, aabb, expect);
            let kept = copies(aabb).with_backend(backend).cull(&frustum, &mut [0]).unwrap().count();
            assert_eq!(kept, if expect["six_plane_test_keeps"] == true { 11 } else { 0 });
        }
        "ray_mesh" => {
            let ray = Ray::new(point(&input["o"]), point(&input["d"]));
            assert_time(
                level(input).bsp().with_backend(backend).cast(&ray).map(|(_, hit)| hit.distance),
                expect,
            );
        }
        "sweep_box" => {
            let mover =
                Aabb::from_center_size(point(&input["center"]), point(&input["half"]) * 2.0);
            let impact =
                level(input).bsp().with_backend(backend).sweep(&mover, point(&input["delta"]));
            assert_time(impact.map(|(_, impact)| impact.time), expect);
        }
        "point_in_solid" | "bsp_build" => {
            let baked = level(input);
            let level = Bsp::from_bytes(baked.as_bytes()).unwrap().with_backend(backend);
            let solid = list(&input["points"], |at| level.is_solid(point(at)));
            assert_eq!(solid, list(&expect["inside"], |inside| inside == true));
        }
        "separation" | "manifold" | "shape_cast" | "mesh_contacts" | "hull" => {
            contacts::run(backend, op, input, expect)
        }
        _ => panic!("unknown op {op}"),
    }
}

#[test]
fn cases() {
    let texts = match std::env::var("WIDEHIT_CASES") {
        Ok(path) => {
            vec![std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))]
        }
        Err(_) => vec![
            include_str!("../data/cases.json").to_owned(),
            include_str!("../data/contact-cases.json").to_owned(),
        ],
    };
    let cases: Vec<Value> =
        texts.iter().flat_map(|text| serde_json::from_str::<Vec<Value>>(text).unwrap()).collect();
    assert!(!cases.is_empty());
    for case in &cases {
        for backend in Backend::available() {
            println!("{} on {backend}", case["id"]);
            run(backend, case["op"].as_str().unwrap(), &case["input"], &case["expect"]);
        }
    }
}
