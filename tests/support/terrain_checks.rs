//! A height field against the level that is baked from its triangles, and against what must hold below it.

use std::fmt::Debug;

use widehit::{AnyShape, Backend, Bsp, Face, Manifold, Ray, ShapeHit, Sphere, Vec3};

use super::level_checks::agreed;
use super::rng::Rng;
use super::surfaces::{Prop, WITHIN, contacts, deepest, largest, push_out};
use super::terrain::Terrain;

/// The field on each back end, and last its baked twin.
pub fn twins<'a>(field: &Bsp<'a>, baked: &Bsp<'a>) -> Vec<Bsp<'a>> {
    Backend::available().map(|backend| field.with_backend(backend)).chain([*baked]).collect()
}

/// Whether a triangle is straight above each of four points around `point`, at this distance.
fn are_below(baked: &Bsp, point: Vec3, distance: f32) -> [bool; 4] {
    let is_below = |[x, z]: [f32; 2]| {
        let above = Ray::new(point + Vec3::new(x, 0.0, z) * distance + Vec3::Y * 999.0, -Vec3::Y);
        baked.cast(&above).is_some_and(|(_, hit)| hit.point.y > point.y)
    };
    [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(is_below)
}

/// Whether `point` is below the ground, unless it is within `doubt` of the ground or of the side of a hole.
pub fn is_below(baked: &Bsp, point: Vec3, doubt: f32) -> Option<bool> {
    let all = [0.001, doubt / 2.0, doubt].map(|distance| are_below(baked, point, distance));
    let is_sure: bool =
        all == [[all[0][0]; 4]; 3] && !baked.query(&Sphere::new(point, doubt)).any();
    is_sure.then_some(all[0][0])
}

/// Along an axis or a diagonal of the cells, nearly level, or any way.
pub fn heading(rng: &mut Rng, terrain: &Terrain) -> Vec3 {
    let Vec3 { x, y, z } = rng.direction().round();
    match rng.below(6) {
        0 => Vec3::Y * rng.pick(&[-1.0, -1.0, 1.0]),
        1 => Vec3::from(
            [terrain.scale.x, 0.25, terrain.scale.z].map(|step| step * rng.pick(&[-1.0, 0.0, 1.0])),
        ),
        2 => Vec3::new(x, y * rng.power(-12, -2), z),
        _ => Vec3::new(x, y, z),
    }
}

#[track_caller]
fn same<T: PartialEq + Debug>(twins: &[Bsp], case: &dyn Debug, query: impl Fn(&Bsp) -> T) -> T {
    let expected: T = query(twins.last().unwrap());
    twins.iter().for_each(|level| assert_eq!(query(level), expected, "{case:?}"));
    expected
}

/// Tells whether it hits.
#[track_caller]
pub fn check_ray(twins: &[Bsp], ray: &Ray) -> bool {
    same(twins, ray, |level| level.cast_all(ray, &mut [None; 512]).unwrap().to_vec());
    same(twins, ray, |level| level.line_of_sight(ray.origin, ray.at(3.0)));
    for limit in [0.0, 0.75, f32::INFINITY] {
        same(twins, ray, |level| level.closest_point(ray.origin, limit));
    }
    same(twins, ray, |level| level.cast(ray)).is_some()
}

fn sorted_faces(level: &Bsp, shape: &AnyShape) -> Vec<Face> {
    let mut faces = Vec::new();
    level.query(shape).for_each(|face| faces.push(face));
    faces.sort();
    faces
}

/// Tells whether the shape is deeply sunk: whether its middle is below the ground, or the baked level sends it there.
#[track_caller]
pub fn check_shape(twins: &[Bsp], (prop, center): (Prop, Vec3), motion: Vec3, margin: f32) -> bool {
    let ((baked, fields), shape, case) =
        (twins.split_last().unwrap(), prop.at(center), (prop, center, motion, margin));
    let faces: Vec<Face> = same(twins, &case, |level| sorted_faces(level, &shape));
    same(twins, &case, |level| level.slop(&shape));

    // A hull's middle is somewhere near the middle of its bounds.
    let doubt: f32 = if matches!(shape, AnyShape::Hull(_)) { prop.size() / 4.0 } else { 0.002 };
    let middle: Vec3 = shape.aabb().center();
    let push: Option<Vec3> =
        push_out(&contacts(&[*baked], &shape, margin, false), prop.size() * WITHIN);
    let is_deep: bool = [Some(Vec3::ZERO), push]
        .iter()
        .flatten()
        .any(|&push| is_below(baked, middle + push, doubt) != Some(false));
    // Over a hole, a shape can be just half sunk too.
    let is_half = |(_, hit): (Face, ShapeHit)| {
        (hit.depth - prop.reach_below(hit.normal)).abs() <= prop.size() * WITHIN
    };
    // A sweep has no margin, so its way out may lead below the ground where that of the contacts does not.
    let is_sent_down = |(_, hit): (Face, ShapeHit)| {
        hit.starts_inside() && is_below(baked, middle + hit.normal * hit.depth, doubt) == Some(true)
    };
    let swept: Option<(Face, ShapeHit)> = baked.sweep(&shape, motion);
    let is_deep: bool = is_deep || swept.is_some_and(|it| is_half(it) || is_sent_down(it));
    let is_over_ground: bool = is_below(baked, middle - Vec3::Y * 99.0, doubt) != Some(false);
    let is_deep: bool =
        is_deep || is_over_ground && push.is_some_and(|push| push.y < -prop.size() * WITHIN);
    let is_long: bool = baked.query(&Sphere::new(middle, 2.0 * prop.size() + margin)).count() > 256;
    let alike: &[Bsp] = if is_deep || is_long { fields } else { twins };
    let found: Vec<Manifold> = contacts(alike, &shape, margin, false);
    contacts(alike, &shape, margin, true);
    same(if faces.is_empty() { twins } else { alike }, &case, |level| {
        (level.nearest(&shape, 2.0), level.sweep(&shape, motion))
    });
    let is_buried: bool = is_below(baked, middle, doubt) == Some(true);
    assert!(
        !is_buried || !faces.is_empty() || found.is_empty(),
        "it is buried: {case:?} {found:?}"
    );
    is_deep
}

/// For a shape that touches a field, well within its rim and far from any hole. Whatever its depth, it must be sent
/// above the ground, and no contact may be much deeper than the way straight up is long.
#[track_caller]
pub fn check_sent_up(fields: &[Bsp], (prop, center): (Prop, Vec3)) {
    let (level, shape, case) = (&fields[0], prop.at(center), (prop, center));
    let tolerance: f32 = prop.tolerance(center, largest(&level.aabb()));
    let fall: f32 = level.aabb().max.y + prop.size() - center.y;
    let drop: f32 = fall + prop.size();
    let (_, landing) = level.sweep(&prop.at(center + Vec3::Y * fall), Vec3::Y * -drop).unwrap();
    let found: Vec<Manifold> = contacts(fields, &shape, 0.0, false);
    let Some(first) = deepest(&found) else {
        return assert!(
            level.nearest(&shape, 1.0).unwrap().1.distance > -tolerance,
            "no contact: {case:?}"
        );
    };
    let rise: f32 = (fall - drop * landing.time).max(0.0);
    assert!(
        -first.distance() <= 2.0 * rise + tolerance,
        "deeper than twice {rise}: {case:?} {found:?}"
    );

    // A whole push could take a thin shape through a hill that it did not touch, so this goes by halves, as solvers do.
    let (mut at, mut found) = (center, found);
    for _ in 0..60 {
        let push = push_out(&found, tolerance / 4.0);
        at += push.unwrap_or_else(|| panic!("no room: {case:?} {found:?}")) * 0.5;
        found = contacts(&fields[..1], &prop.at(at), 0.0, false);
    }
    let is_free: bool = deepest(&found).is_none_or(|it| it.distance() >= -tolerance);
    assert!(
        is_free && !level.is_solid(prop.at(at).aabb().center()),
        "left at {at:?}: {case:?} {first:?}"
    );

    if first.distance() < -tolerance {
        let (_, gap) = agreed(fields, |level| level.nearest(&shape, 0.0)).unwrap();
        assert_eq!(gap.distance, first.distance(), "{case:?}");
        if let Some((_, hit)) = agreed(fields, |level| level.sweep(&shape, Vec3::ZERO)) {
            assert!(
                (hit.depth + first.distance()).abs() <= tolerance,
                "{case:?} {hit:?} {first:?}"
            );
        }
    }
}
