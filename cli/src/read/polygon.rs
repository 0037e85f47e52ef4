//! Cutting a face into triangles that keep its winding.

use earcut::Earcut;

/// The triangles of a face, as positions in `corners`; `None` if its outline crosses itself so
/// that no triangles cover it.
pub(super) fn triangulate(corners: &[[f32; 3]]) -> Option<Vec<[u32; 3]>> {
    let flat = flatten(corners);
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| flat[corner as usize]);
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    };
    // A fan is right unless it folds over, and it keeps corners in a line, which stitch T-junctions.
    let fan = fan(corners.len());
    let total: f64 = fan.iter().map(area).sum();
    if fan.iter().all(|triangle| area(triangle) >= -1e-9 * total) {
        return Some(fan);
    }

    let mut indices: Vec<u32> = Vec::new();
    Earcut::new().earcut(flat.iter().copied(), &[], &mut indices);
    let mut ears = indices.as_chunks::<3>().0.to_vec();
    if ears.iter().map(area).sum::<f64>() < 0.0 {
        ears.iter_mut().for_each(|ear| ear.swap(1, 2));
    }
    let covered: f64 = ears.iter().map(|ear| area(ear).abs()).sum();
    (!ears.is_empty() && (covered - total).abs() <= 1e-4 * total).then_some(ears)
}

pub(super) fn fan(corners: usize) -> Vec<[u32; 3]> {
    (2..corners as u32).map(|last| [0, last - 1, last]).collect()
}

/// Drops the axis that the face looks along most, so that the outline runs anticlockwise.
fn flatten(corners: &[[f32; 3]]) -> Vec<[f64; 2]> {
    let offset = |corner: &[f32; 3], axis: usize| {
        f64::from(corner[axis % 3]) - f64::from(corners[0][axis % 3])
    };
    let normal = [0, 1, 2].map(|axis| {
        let cross = |edge: &[[f32; 3]]| {
            offset(&edge[0], axis + 1) * offset(&edge[1], axis + 2)
                - offset(&edge[0], axis + 2) * offset(&edge[1], axis + 1)
        };
        corners.windows(2).map(cross).sum::<f64>()
    });
    let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    let sign = normal[axis].signum();
    corners
        .iter()
        .map(|corner| [offset(corner, axis + 1), sign * offset(corner, axis + 2)])
        .collect()
}
