//! A level's queries against brute force over its triangles. Tests and fuzz targets share these.

use widehit::traits::{Bounded, Collider, Collides, Intersects, Mover};
use widehit::{
    Aabb, Backend, Bsp, BspBuilder, Capsule, Chunk, Cylinder, Error, Face, Manifold, Mesh, Obb,
    Ray, RayHit, ShapeHit, Sphere, Triangle, Vec3, VecBatch,
};

use super::drum::Drum;
use super::oracle::{Body, Core, Exact, TOLERANCE, minimize, solve};
use super::scenes::Sample;
use super::vector::{V, v};

/// A mover that tests can place and shrink.
pub trait Walker: Sample + Mover + Intersects<Triangle> + Collides<Triangle> + Into<Aabb> {
    /// A mover this wide each way from its centre, and this high along `up`.
    fn standing(center: Vec3, up: Vec3, radius: f32, half_height: f32) -> Self;
}

impl Walker for Sphere {
    fn standing(center: Vec3, _: Vec3, radius: f32, _: f32) -> Self {
        Sphere::new(center, radius)
    }
}

impl Walker for Capsule {
    fn standing(center: Vec3, up: Vec3, radius: f32, half_height: f32) -> Self {
        Capsule::new(
            center - up * (half_height - radius),
            center + up * (half_height - radius),
            radius,
        )
    }
}

impl Walker for Cylinder {
    fn standing(center: Vec3, up: Vec3, radius: f32, half_height: f32) -> Self {
        Cylinder::new(center, up, half_height, radius)
    }
}

impl Walker for Aabb {
    fn standing(center: Vec3, up: Vec3, radius: f32, half_height: f32) -> Self {
        let half =
            Vec3::splat(radius) + Vec3::from(up.to_array().map(f32::abs)) * (half_height - radius);
        Aabb::new(center - half, center + half)
    }
}

impl Walker for Obb {
    /// It is turned about `up`, and fits in the AABB's place.
    fn standing(center: Vec3, up: Vec3, radius: f32, half_height: f32) -> Self {
        let upright = Obb::from(Aabb::standing(center, up, 0.7 * radius, half_height));
        Obb::from_quat(center, upright.half_extents, [0.3 * up.x, 0.3 * up.y, 0.3 * up.z, 1.0])
    }
}

/// The body with its surface moved in by `depth`.
pub fn shrunk(body: &Body, depth: f64) -> Body {
    match body.core {
        Core::Block { center, half, axes } => Body {
            core: Core::Block { center, half: V(half.0.map(|half| (half - depth).max(0.0))), axes },
            radius: 0.0,
        },
        Core::Cylinder(drum) => {
            let [half_height, radius] =
                [drum.half_height, drum.radius].map(|it| (it - depth).max(0.0));
            Body { core: Core::Cylinder(Drum { half_height, radius, ..drum }), radius: 0.0 }
        }
        core => Body { core, radius: (body.radius - depth).max(0.0) },
    }
}

/// The least gap to a triangle while a body moves by `motion`.
pub fn closest_pass(body: &Body, motion: V, triangle: &Triangle) -> f64 {
    // In the body's frame the triangle sweeps out a prism. Its surface is these triangles.
    let [a, b, c] = triangle.corners().map(v);
    let walls = [[a, b], [b, c], [c, a]]
        .into_iter()
        .flat_map(|[p, q]| [[p, q, q - motion], [p, q - motion, p - motion]]);
    let surface = walls.chain([[a, b, c], [a - motion, b - motion, c - motion]]);
    let middle = body.middle();
    let through = minimize(|t| triangle.body().core.distance_to_point(middle + motion * t)).0
        - body.size() * 1e-9;
    surface
        .map(|face| body.gap(&Body { core: Core::Triangle(face), radius: 0.0 }))
        .fold(through, f64::min)
}

/// The sweep of a level that has only this triangle.
pub fn sweep_alone(mover: &impl Walker, motion: Vec3, triangle: &Triangle) -> Option<ShapeHit> {
    let corners = triangle.corners();
    let baked = BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2]]).unwrap()).build().unwrap();
    if baked.bsp().triangles().next().is_none() {
        // A level skips a triangle that repeats a corner.
        return mover.sweep_against(motion, triangle);
    }
    baked.bsp().sweep(mover, motion).map(|(_, hit)| hit)
}

/// A sweep against one triangle. The mover must be many slops thick.
#[track_caller]
pub fn sweep_pair<M: Walker>(mover: &M, motion: Vec3, triangle: &Triangle) {
    let (body, impact) = (mover.body(), sweep_alone(mover, motion, triangle));
    let reach = triangle
        .corners()
        .map(|corner| (v(corner) - body.middle()).largest())
        .into_iter()
        .fold(0.0, f64::max);
    let slop = body.largest_coordinate() / 2_097_152.0 + (reach + 2.0 * body.size()) / 524_288.0;
    let (case, gap_at) = ((mover, motion, triangle, impact), |body: Body, t: f64| {
        body.moved(v(motion) * t).gap(&triangle.body())
    });
    let Some(impact) = impact else {
        assert!(
            closest_pass(&shrunk(&body, 2.5 * slop), v(motion), triangle) > 0.0,
            "tunnelled: {case:?}"
        );
        return;
    };
    assert!(
        (impact.normal.length() - 1.0).abs() < 1e-5 && (0.0..=1.0).contains(&impact.time),
        "{case:?}"
    );
    assert!(gap_at(body, impact.time.into()) <= 2.0 * slop, "stopped in the air: {case:?}");
    let (point, there) = (v(impact.point), body.moved(v(motion) * f64::from(impact.time)));
    let slack = 2.0 * slop + tolerance(&there, triangle) + tolerance(&body, triangle);
    assert!(triangle.body().signed_distance(point) <= slack, "off the triangle: {case:?}");
    assert!(
        impact.starts_inside() || there.signed_distance(point) <= slack,
        "off the mover: {case:?}"
    );
    if impact.starts_inside() {
        let out = shrunk(&body, slop.min(body.size() / 8.0))
            .moved(v(impact.normal) * f64::from(impact.depth));
        assert!(gap_at(body, 0.0) <= 0.0 && gap_at(out, 0.0) > 0.0, "not a way out: {case:?}");
    } else {
        // A box finds its normal in its own frame. Turning that back rounds it, which a graze can show.
        let rounding = v(motion).length() * f64::from(f32::EPSILON);
        assert!(v(impact.normal).dot(v(motion)) < rounding, "{case:?}");
        let (deep, shallow) = (shrunk(&body, 2.5 * slop), shrunk(&body, slop / 16.0));
        assert!(
            closest_pass(&deep, v(motion) * impact.time.into(), triangle) > 0.0,
            "stopped late: {case:?}"
        );
        // Where an edge pierces a sliver, the oracle's search ends near zero and not at it.
        let gap = closest_pass(&shallow, v(motion), triangle);
        assert!(gap <= slop * 1e-6, "stopped without sinking: {case:?}");
    }
}

/// The level in place and unpacked, on every back end.
pub fn forms<'a>(level: &Bsp<'a>, memory: &'a mut Vec<Chunk>) -> Vec<Bsp<'a>> {
    memory.resize(level.unpacked_chunks(), Chunk::ZERO);
    let both = [*level, level.unpack(memory).unwrap()];
    Backend::available().flat_map(|backend| both.map(|level| level.with_backend(backend))).collect()
}

/// The answer that every form gives.
#[track_caller]
pub fn agreed<T: PartialEq + std::fmt::Debug>(forms: &[Bsp], query: impl Fn(&Bsp) -> T) -> T {
    let answer = query(&forms[0]);
    forms[1..].iter().for_each(|form| assert_eq!(query(form), answer));
    answer
}

fn kept(level: &Bsp) -> impl Iterator<Item = (usize, Triangle)> {
    let all = (0..level.triangle_count()).map(|index| (index, level.triangle(index).unwrap()));
    all.filter(|(_, Triangle { a, b, c })| a != b && b != c && c != a)
}

fn all_hits(level: &Bsp, ray: &Ray, room: usize) -> Vec<(usize, RayHit)> {
    let mut room = vec![None; room];
    level
        .cast_all(ray, &mut room)
        .unwrap()
        .iter()
        .flatten()
        .map(|&(face, hit)| (face.index, hit))
        .collect()
}

#[track_caller]
pub fn cast(forms: &[Bsp], ray: &Ray) {
    let found = agreed(forms, |level| level.cast(ray)).map(|(face, hit)| (face.index, hit));
    let hits = kept(&forms[0]).filter_map(|(index, triangle)| Some((index, ray.cast(&triangle)?)));
    let mut hits = Vec::from_iter(hits);
    hits.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    assert_eq!(found, hits.first().copied(), "{ray:?}");
    assert_eq!(agreed(forms, |level| all_hits(level, ray, hits.len())), hits, "{ray:?}");
    if let Some(found) = hits.len().checked_sub(1) {
        let refusal = forms[0].cast_all(ray, &mut vec![None; found]).err();
        assert_eq!(refusal, Some(Error::BufferTooSmall { needed: hits.len(), found }));
    }

    let fronts = agreed(forms, |level| {
        let level = level.ignoring_backs();
        let fronts = all_hits(&level, ray, hits.len());
        assert_eq!(level.cast(ray).map(|(face, hit)| (face.index, hit)), fronts.first().copied());
        assert_eq!(level.lines_of_sight(&[*ray], &mut [false]).unwrap(), [fronts.is_empty()]);
        fronts
    });
    assert!(hits.iter().filter(|hit| fronts.contains(hit)).eq(&fronts));
    for hit @ (index, _) in &hits {
        let [a, b, c] = forms[0].triangle(*index).unwrap().corners().map(v);
        let normal = (b - a).cross(c - a);
        // A sliver's normal is not sure.
        let is_wide = normal.length() > 1e-4 * (b - a).length().max((c - a).length()).powi(2);
        let leaving = normal.unit().dot(v(ray.direction).unit());
        if is_wide && leaving.abs() > 1e-3 {
            assert_eq!(fronts.contains(hit), leaving < 0.0, "{ray:?} {hit:?}");
        }
    }

    // And in f64: nothing is clearly crossed before that.
    let end = found.map_or(ray.max_distance, |found| found.1.distance).into();
    for (index, triangle) in kept(&forms[0]) {
        let [a, b, c] = triangle.corners().map(v);
        let V([s, t, distance]) = solve([b - a, c - a, -v(ray.direction)], v(ray.origin) - a);
        let steepness = (b - a).cross(c - a).unit().dot(v(ray.direction)).abs();
        let slack =
            (triangle.body().largest_coordinate() + v(ray.origin).largest()) * 1e-5 / steepness;
        assert!(
            !(s > 1e-9
                && t > 1e-9
                && s + t < 1.0
                && (slack..end).contains(&(distance + slack))
                && distance > 0.0),
            "{ray:?} passed {index}"
        );
    }
}

/// Every form gives the bits of a single ray in place, for the rays together and for each alone.
#[track_caller]
pub fn cast_many(forms: &[Bsp], rays: &[Ray]) {
    cast_together(forms, rays);
    cast_together(&Vec::from_iter(forms.iter().map(Bsp::ignoring_backs)), rays);
}

#[track_caller]
fn cast_together(forms: &[Bsp], rays: &[Ray]) {
    let bits = |hit: Option<(Face, RayHit)>| {
        hit.map(|(face, RayHit { distance, point, normal, .. })| {
            (face, distance.to_bits(), bytemuck::cast::<_, [u32; 6]>([point, normal]))
        })
    };
    let expected: Vec<_> = rays.iter().map(|ray| bits(forms[0].cast(ray))).collect();
    let (mut hits, mut clear) = (vec![None; rays.len()], vec![false; rays.len()]);
    for (form, level) in forms.iter().enumerate() {
        level.cast_many(rays, &mut hits).unwrap();
        level.lines_of_sight(rays, &mut clear).unwrap();
        for (at, ray) in rays.iter().enumerate() {
            let alone = level.lines_of_sight(&[*ray], &mut [false]).unwrap()[0];
            let found = ([hits[at], level.cast(ray)].map(bits), [clear[at], alone]);
            let wanted = ([expected[at]; 2], [expected[at].is_none(); 2]);
            assert_eq!(found, wanted, "ray {at} in form {form}: {ray:?}");
        }
    }
}

#[track_caller]
pub fn query<S: Sample + Bounded + Intersects<Triangle>>(forms: &[Bsp], shape: &S) {
    let mut found = agreed(forms, |level| {
        let mut faces = Vec::new();
        level.query(shape).for_each(|face| faces.push(face.index));
        assert_eq!(level.query(shape).any(), !faces.is_empty());
        faces
    });
    found.sort_unstable();
    let triangles: VecBatch<Triangle> = kept(&forms[0]).map(|(_, triangle)| triangle).collect();
    let mut words = vec![0; triangles.len() / 64 + 1];
    let hits = triangles.overlaps(shape, &mut words).unwrap();
    let accepted = kept(&forms[0]).enumerate().filter(|(position, _)| hits.contains(*position));
    assert_eq!(found, accepted.map(|(_, (index, _))| index).collect::<Vec<_>>(), "{shape:?}");
}

#[track_caller]
pub fn sweep<M: Walker>(forms: &[Bsp], mover: &M, motion: Vec3) {
    let found = agreed(forms, |level| level.sweep(mover, motion))
        .map(|(face, impact)| (face.index, impact));
    // Baking is slow, so it is spared the triangles that are plainly out of reach.
    let own = mover.aabb();
    let swept = own.merge(&Aabb::new(own.min + motion, own.max + motion));
    let is_near = |other: &Aabb| {
        let far = [swept.min, swept.max, other.min, other.max]
            .map(|end| v(end).largest())
            .into_iter()
            .fold(0.0, f64::max);
        let room = Vec3::splat(far as f32 / 256.0);
        swept.is_empty() || Aabb::new(other.min - room, other.max + room).intersects(&swept)
    };
    let impacts = kept(&forms[0])
        .filter(|(_, triangle)| is_near(&triangle.aabb()))
        .filter_map(|(index, triangle)| Some((index, sweep_alone(mover, motion, &triangle)?)));
    let first = impacts.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)));
    // A shape that starts inside is deeper in the surface than in any one triangle, which `surfaces` checks.
    let is_inside =
        |hit: Option<(usize, ShapeHit)>| hit.is_some_and(|(_, hit)| hit.starts_inside());
    let is_on_neighbor = found.zip(first).is_some_and(|((index, hit), (own_index, own))| {
        (index, hit.time, hit.point) == (own_index, own.time, own.point)
            && has_landed(hit.normal, own.normal, motion)
            && is_normal_of_face(&forms[0], &hit, &mover.aabb())
    });
    assert!(
        found == first || is_on_neighbor || is_inside(found) && is_inside(first),
        "{mover:?} {motion:?}: {found:?} {first:?}"
    );
}

/// Whether a cast that has landed on a seam may have this `normal` in place of its piece's `own`: the shape must run
/// into it faster.
pub fn has_landed(normal: Vec3, own: Vec3, velocity: Vec3) -> bool {
    let [normal, own, velocity] = [normal, own, velocity].map(v);
    normal != own && (normal - own).dot(velocity) <= TOLERANCE * velocity.length()
}

/// Whether the normal of a `hit` is that of a triangle at its point, for a mover with the bounds `own`.
pub fn is_normal_of_face(level: &Bsp, hit: &ShapeHit, own: &Aabb) -> bool {
    let size = v(own.size()).largest();
    kept(level).any(|(_, triangle)| {
        let [a, b, c] = triangle.corners().map(v);
        let reach = size / 256.0 + tolerance(&hit.point.body(), &triangle);
        triangle.body().signed_distance(v(hit.point)) <= reach
            && (b - a).cross(c - a).unit().cross(v(hit.normal)).length() <= 1e-3
    })
}

/// The tolerance of a distance in a level, whose points are in the world's coordinates.
fn tolerance(body: &Body, triangle: &Triangle) -> f64 {
    (body.largest_coordinate() + triangle.body().largest_coordinate()) * TOLERANCE
}

#[track_caller]
pub fn closest_point(forms: &[Bsp], point: Vec3, limit: f32) {
    let found = agreed(forms, |level| level.closest_point(point, limit));
    let mut distance = f64::from(limit);
    if let Some((face, nearest)) = found {
        let triangle = forms[0].triangle(face.index).unwrap();
        let slack = tolerance(&point.body(), &triangle);
        assert!(triangle.body().signed_distance(v(nearest)) <= slack, "{point:?} {found:?}");
        distance = (v(nearest) - v(point)).length() - slack;
        assert!(distance <= limit.into(), "{point:?} {found:?}");
    }
    for (index, triangle) in kept(&forms[0]) {
        let other = triangle.body().signed_distance(v(point)) + tolerance(&point.body(), &triangle);
        assert!(other >= distance, "{point:?} is nearer to {index} than {found:?}");
    }
}

/// Checks what holds of contacts and separations in any level, and gives the contacts.
#[track_caller]
pub fn contacts<S: Sample + Collider>(
    forms: &[Bsp],
    shape: &S,
    margin: f32,
) -> Vec<(Face, Manifold)>
where
    Triangle: Collides<S>,
{
    let found = agreed(forms, |level| {
        let mut found = Vec::new();
        level.contacts(shape, margin).for_each(|face, patch| found.push((face, *patch)));
        found
    });
    let is_sunk = forms[0].query(shape).any();
    for (position, (face, patch)) in found.iter().enumerate() {
        let (triangle, case) =
            (forms[0].triangle(face.index).unwrap(), (shape, margin, face, patch));
        let (body, slack) = (shape.body(), tolerance(&shape.body(), &triangle));
        assert!(found[..position].iter().all(|(other, _)| other != face), "twice: {case:?}");
        assert!((patch.normal.length() - 1.0).abs() < 1e-5, "{case:?}");
        for point in patch.points() {
            let opposite = v(point.position) + v(patch.normal) * point.distance.into();
            assert!(f64::from(point.distance - margin) <= slack, "too far: {case:?}");
            assert!(
                triangle.body().signed_distance(v(point.position)) <= slack,
                "off the level: {case:?}"
            );
            // A sunk shape's points are those of where it is freed.
            if is_sunk {
                continue;
            }
            // The deepest point of a real contact is only promised its gap.
            let stray = if *point == patch.points()[0] {
                2.0 * (slack * (body.size() + f64::from(point.distance.abs()))).sqrt()
            } else {
                0.0
            };
            assert!(
                body.signed_distance(opposite).abs() <= slack + stray,
                "off the shape: {case:?}"
            );
        }
    }

    let gaps = kept(&forms[0])
        .filter_map(|(index, triangle)| Some((index, Collides::separation(&triangle, shape)?)));
    let least = gaps.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    let within = least.filter(|(_, gap)| gap.distance <= margin);
    assert!(within.is_none() || !found.is_empty(), "no contact: {shape:?} {margin} {within:?}");
    let nearest = agreed(forms, |level| level.nearest(shape, margin))
        .map(|(face, gap)| (face.index, gap.swapped()));
    if least.is_none_or(|(_, gap)| gap.distance >= 0.0) {
        assert_eq!(nearest, within, "{shape:?} {margin}");
    } else {
        assert!(nearest.is_some(), "{shape:?} {least:?}");
    }
    found
}
