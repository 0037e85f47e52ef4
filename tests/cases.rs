//! Small inputs of the kinds that break collision libraries, with exact answers.
//!
//! `WIDEHIT_CASES` names another file to run in place of `data/cases.json`.

use serde_json::Value;
use widehit::traits::{Intersects, Shape};
use widehit::{Aabb, Backend, Obb, VecBatch, VecTree};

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
        _ => panic!("unknown op {op}"),
    }
}

#[test]
fn cases() {
    let text = match std::env::var("WIDEHIT_CASES") {
        Ok(path) => {
            std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
        }
        Err(_) => include_str!("data/cases.json").to_owned(),
    };
    let cases: Vec<Value> = serde_json::from_str(&text).unwrap();
    assert!(!cases.is_empty());
    for case in &cases {
        for backend in Backend::available() {
            println!("{} on {backend}", case["id"]);
            run(backend, case["op"].as_str().unwrap(), &case["input"], &case["expect"]);
        }
    }
}
