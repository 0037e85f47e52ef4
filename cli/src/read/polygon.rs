//! Cutting a face into triangles that keep its winding.

use std::collections::HashMap;

use earcut::Earcut;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

/// The most corners for ear clipping, which is the more forgiving but takes quadratic time.
const MAX_EARS: usize = 4096;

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

    let mut ears = if flat.len() <= MAX_EARS { clip_ears(&flat) } else { delaunay(&flat)? };
    if ears.iter().map(area).sum::<f64>() < 0.0 {
        ears.iter_mut().for_each(|ear| ear.swap(1, 2));
    }
    let covered: f64 = ears.iter().map(|ear| area(ear).abs()).sum();
    (!ears.is_empty() && (covered - total).abs() <= 1e-4 * total).then_some(ears)
}

fn clip_ears(outline: &[[f64; 2]]) -> Vec<[u32; 3]> {
    let mut indices: Vec<u32> = Vec::new();
    Earcut::new().earcut(outline.iter().copied(), &[], &mut indices);
    indices.as_chunks().0.to_vec()
}

/// The part of the constrained Delaunay triangulation that lies to the left of the outline.
fn delaunay(outline: &[[f64; 2]]) -> Option<Vec<[u32; 3]>> {
    // The bridge to a hole visits its ends twice, and a vertex may be given only once.
    let (mut points, mut corners, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let mut vertex_of = |(corner, &[x, y]): (usize, &[f64; 2])| {
        let point = mitigate_underflow(Point2::new(x, y));
        *known.entry([point.x, point.y].map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
            points.push(point);
            corners.push(corner as u32);
            points.len() - 1
        })
    };
    let mut ring: Vec<usize> = outline.iter().enumerate().map(&mut vertex_of).collect();
    ring.push(ring[0]);
    ring.dedup();
    let edges: Vec<[usize; 2]> = ring.windows(2).map(|ends| [ends[0], ends[1]]).collect();

    let mut crosses = false;
    let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(
        points,
        edges.clone(),
        |_| crosses = true,
    );
    let mesh = mesh.ok().filter(|_| !crosses)?;

    let mut edges = edges;
    edges.sort_unstable();
    let is_outline = |ends: [usize; 2]| edges.binary_search(&ends).is_ok();
    let mut waiting: Vec<_> = mesh
        .directed_edges()
        .filter(|edge| is_outline(edge.vertices().map(|end| end.index())))
        .collect();
    let (mut inside, mut triangles) = (vec![false; mesh.num_all_faces()], Vec::new());
    while let Some(edge) = waiting.pop() {
        if let Some(face) = edge.face().as_inner()
            && !std::mem::replace(&mut inside[face.index()], true)
        {
            triangles.push(face.vertices().map(|vertex| corners[vertex.index()]));
            let open = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            waiting.extend(open.map(|edge| edge.rev()));
        }
    }
    Some(triangles)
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
