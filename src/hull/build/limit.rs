//! A hull with few vertices that still holds every point. Three quick ways are tried, and the smallest is taken.
//!
//! - Stop Quickhull early, and swell what it has. That suits round clouds.
//! - Start from a large simplex, and cut it by planes that touch the cloud. That keeps flat sides flat.
//! - Limit the cloud's shadow on a plane, and raise a prism on that. That suits plates and drums.
//!
//! A small volume can still have a long spike. So [`collapse`](super::collapse) lowers that result's vertices, and
//! makes another from the true hull. Either replaces it if it is no larger, and sticks out less.

use alloc::vec::Vec;

use super::collapse::Wrapped;
use super::nearest::overhang;
use super::polyhedron::Polyhedron;
use super::{BakedHull, ROUGH_VERTICES, mean};
use crate::math::{self, DVec3};

/// The factor by which the first simplex is scaled beyond holding the cloud, so that the cuts leave nothing of it.
const ROOM: f64 = 4.0;

/// Solids are compared by their volume with a coat this thick, per unit of the cloud's extent, because a flat one's own
/// volume is noise.
const COAT: f64 = 1e-3;

/// A later solid replaces an earlier one only if it sticks out by less than this share of that one's distance. The
/// earlier ones have fewer faces, which is not worth losing for a gain that is only rounding.
const TIGHTER: f64 = 0.99;

/// The height of the highest of `points` along `normal`.
fn top(points: &[DVec3], normal: DVec3) -> f64 {
    points.iter().fold(f64::NEG_INFINITY, |top, point| math::max(point.dot(normal), top))
}

/// The vertices of `inner`, scaled about their mean until they hold `points`, and then by `room`.
fn swollen(inner: &Polyhedron, points: &[DVec3], room: f64) -> Vec<DVec3> {
    let center: DVec3 = mean(&inner.vertices);
    let needed = |normal: DVec3| {
        (top(points, normal) - center.dot(normal))
            / (top(&inner.vertices, normal) - center.dot(normal))
    };
    // The planes of a sliver are all but parallel, and only its bevels bound its rim.
    let bevels = inner.faces.iter().filter(|face| face.corners.len() == 2).map(|face| face.normal);
    let factor =
        inner.planes.iter().map(|plane| plane.0).chain(bevels).map(needed).fold(1.0, math::max)
            * room;
    inner.vertices.iter().map(|&vertex| center + (vertex - center) * factor).collect()
}

/// The part of `solid` that is no higher than `offset` along `normal`.
fn cut(solid: &Polyhedron, normal: DVec3, offset: f64) -> Polyhedron {
    let height = |point: DVec3| point.dot(normal) - offset;
    let mut points: Vec<DVec3> =
        solid.vertices.iter().copied().filter(|&vertex| height(vertex) <= 0.0).collect();
    for face in &solid.faces {
        for (from, to) in face.corners.iter().zip(face.corners.iter().cycle().skip(1)) {
            let (from, to) = (solid.vertices[from.vertex], solid.vertices[to.vertex]);
            if height(from) < 0.0 && height(to) > 0.0 {
                points.push(from + (to - from) * (height(from) / (height(from) - height(to))));
            }
        }
    }
    Polyhedron::around(&points, ROUGH_VERTICES)
}

/// Cuts a large simplex by the planes of `rough`, first those that take off the most volume. Returns the last solid on
/// the way that has at most `most` vertices.
fn whittled(points: &[DVec3], rough: &Polyhedron, most: usize) -> Option<Polyhedron> {
    let mut planes: Vec<(DVec3, f64, f64)> =
        rough.planes.iter().map(|&(normal, area)| (normal, top(points, normal), area)).collect();
    let mut solid =
        Polyhedron::around(&swollen(&Polyhedron::around(points, 4), points, ROOM), ROUGH_VERTICES);
    let mut best = None;
    // Go on past the limit, since the vertex count falls again when a side of the simplex is cut away.
    for _ in 0..most + 8 {
        let gain = |&(normal, offset, area): &(DVec3, f64, f64)| {
            (top(&solid.vertices, normal) - offset) * area
        };
        let Some((index, _)) =
            planes.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        let (normal, offset, _) = planes.swap_remove(index);
        let smaller = cut(&solid, normal, offset);
        if smaller.vertices.len() > most + 16 || smaller.planes.is_empty() {
            break;
        }
        best = Some(core::mem::replace(&mut solid, smaller))
            .filter(|last| last.vertices.len() <= most)
            .or(best);
    }
    Some(solid).filter(|last| last.vertices.len() <= most).or(best)
}

/// A prism around `points`, on the plane of the largest triangle of `rough`.
fn prism(points: &[DVec3], rough: &Polyhedron, most: usize) -> Option<Polyhedron> {
    let &(normal, _) = rough.planes.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (high, low) = (top(points, normal), -top(points, normal * -1.0));
    let shadow: Vec<DVec3> =
        points.iter().map(|&point| point - normal * (point.dot(normal) - low)).collect();
    let outline =
        Some(Polyhedron::around(&shadow, ROUGH_VERTICES)).filter(|outline| outline.is_flat)?;
    let base = enclosing(&shadow, &outline, most / 2).vertices;
    let corners = base.iter().flat_map(|&corner| [corner, corner + normal * (high - low)]);
    Some(Polyhedron::around(&Vec::from_iter(corners), ROUGH_VERTICES))
}

/// Whether a solid is flat exactly if the cloud is. The planes of a flat solid do not bound a cloud with thickness.
fn is_as_flat(solid: &Polyhedron, rough: &Polyhedron) -> bool {
    solid.is_flat == rough.is_flat && !solid.planes.is_empty()
}

/// Scales `solid` until it holds all `points`. This is done last, since each hull taken on the way to a solid may leave
/// out points within the tolerance.
fn grown(solid: &Polyhedron, points: &[DVec3]) -> Polyhedron {
    Polyhedron::around(&swollen(solid, points, 1.0), ROUGH_VERTICES)
}

/// The volume of `solid`, without and with a coat of thickness `COAT` times `extent`.
fn volumes(solid: &Polyhedron, extent: f64) -> [f64; 2] {
    let [volume, area] = BakedHull::new(solid).hull().own_volume_and_area();
    [volume, volume + area * extent * COAT]
}

/// The smallest solid from the three quick ways: swelling a partial hull, cutting a simplex, and raising a prism.
fn smallest(points: &[DVec3], rough: &Polyhedron, most: usize, extent: f64) -> Polyhedron {
    let others = [
        whittled(points, rough, most)
            .filter(|solid| is_as_flat(solid, rough))
            .map(|solid| grown(&solid, points)),
        if most >= 8 && !rough.is_flat { prism(points, rough, most) } else { None },
    ];
    let size = |solid: &Polyhedron| volumes(solid, extent)[1];
    let smaller =
        |best: Polyhedron, next: Polyhedron| if size(&next) < size(&best) { next } else { best };
    others.into_iter().flatten().fold(grown(&Polyhedron::around(points, most), points), smaller)
}

/// A solid of at most `most` vertices that holds all `points`. `rough` is the hull of those points, or of most of them.
pub(super) fn enclosing(points: &[DVec3], rough: &Polyhedron, most: usize) -> Polyhedron {
    let extent = rough
        .vertices
        .iter()
        .map(|&vertex| (vertex - rough.vertices[0]).length())
        .fold(0.0, math::max);
    let quick: Polyhedron = smallest(points, rough, most, extent);
    if rough.is_flat {
        return quick;
    }
    let [bare, coated] = volumes(&quick, extent);
    let is_no_larger = |solid: &Polyhedron| {
        let [own_bare, own_coated] = volumes(solid, extent);
        own_bare <= bare && own_coated <= coated
    };
    let excess = |solid: &Polyhedron| overhang(solid.vertices.iter().copied(), &rough.vertices);
    let tighter = |best: Polyhedron, next: Polyhedron| {
        if excess(&next) < excess(&best) * TIGHTER { next } else { best }
    };
    let wrapped = Wrapped::new(&rough.vertices, extent);
    let others = [Some(wrapped.lowered(&quick)), wrapped.collapsed(most)].into_iter().flatten();
    let held = others.filter(|solid| is_as_flat(solid, rough)).map(|solid| grown(&solid, points));
    held.filter(is_no_larger).fold(quick, tighter)
}
