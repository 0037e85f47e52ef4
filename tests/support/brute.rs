//! Every pair, one at a time.

use widehit::Aabb;

pub fn meet(a: &Aabb, b: &Aabb) -> bool {
    let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(|corner| corner.to_array());
    (0..3).all(|i| {
        a_min[i] <= b_max[i] && b_min[i] <= a_max[i] && a_min[i] <= a_max[i] && b_min[i] <= b_max[i]
    })
}

pub fn pairs_between(a: &[Aabb], b: &[Aabb]) -> Vec<[usize; 2]> {
    let all = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| [i, j]));
    all.filter(|&[i, j]| meet(&a[i], &b[j])).collect()
}

pub fn pairs(boxes: &[Aabb]) -> Vec<[usize; 2]> {
    let all = (0..boxes.len()).flat_map(|i| (i + 1..boxes.len()).map(move |j| [i, j]));
    all.filter(|&[i, j]| meet(&boxes[i], &boxes[j])).collect()
}
