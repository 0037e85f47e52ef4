//! The contract for each kind of query, as a check on one input. Tests and fuzz targets share these.

use widehit::traits::{Contains, Intersects, Merge, Target, Transform, Volume};
use widehit::{Affine, Containment, DepthRange, Frustum, Plane, Ray, RayHit, Side, Sphere, Vec3};

use super::expansion;
use super::oracle::{
    Body, Core, Exact, TOLERANCE, farthest_of, judge, judge_overlap, minimize, scale,
};
use super::scenes::Sample;
use super::vector::{UNIT, V, v};

#[track_caller]
pub fn containment<O: Sample + Contains<I>, I: Sample>(outer: &O, inner: &I) {
    judge_containment(outer, inner, outer.classify(inner));
}

#[track_caller]
pub fn judge_containment(outer: &impl Exact, inner: &impl Exact, class: Containment) {
    let excess = outer.body().excess(&inner.body());
    judge_overlap(outer, inner, class != Containment::Disjoint);
    judge(class == Containment::Contains, excess, scale(outer, inner), &(outer, inner));
}

/// For a ray that ends.
#[track_caller]
pub fn cast<T: Sample + Target>(ray: &Ray, target: &T) {
    judge_cast(ray, target, ray.cast(target));
}

#[track_caller]
pub fn judge_cast(ray: &Ray, target: &impl Exact, hit: Option<RayHit>) {
    judge_overlap(ray, target, hit.is_some());
    let (Some(hit), body, slack) = (hit, target.body(), scale(ray, target) * TOLERANCE) else {
        return;
    };
    let (case, direction) = ((ray, target, hit), v(ray.direction));
    let at = |distance: f64| v(ray.origin) + direction * distance;
    let distance = f64::from(hit.distance);
    assert!((0.0..=ray.max_distance).contains(&hit.distance), "{case:?}");
    assert!(body.signed_distance(at(distance)) <= slack, "off the target: {case:?}");
    assert!((v(hit.point) - at(distance)).length() <= slack, "{case:?}");
    assert!(v(hit.normal).dot(direction) <= direction.length() * 1e-6, "{case:?}");
    assert!((hit.normal.length() - 1.0).abs() < 1e-5 || ray.direction == Vec3::ZERO, "{case:?}");
    match body.core {
        Core::Triangle([a, b, c]) => {
            // Against a face that is more than rounding, the hit is on its plane.
            let normal = (b - a).cross(c - a);
            assert!((at(distance) - a).dot(normal).abs() <= slack * normal.length(), "{case:?}");
        }
        _ if distance > 0.0 => {
            let deepest = minimize(|t| body.signed_distance(at(t * distance))).0;
            assert!(deepest >= -slack, "not the first contact: {case:?}");
        }
        _ => {}
    }
}

/// The least and the greatest height of a body above a plane.
pub fn heights(body: &Body, normal: V, offset: f64) -> [f64; 2] {
    let heights = body.core.extremes(normal).into_iter().map(|corner| corner.dot(normal) - offset);
    let radius = body.radius * normal.length();
    [heights.clone().fold(f64::MAX, f64::min) - radius, heights.fold(f64::MIN, f64::max) + radius]
}

#[track_caller]
pub fn side<S: Sample + Volume>(plane: &Plane, volume: &S) {
    judge_side(plane, volume, plane.side(volume).unwrap());
}

#[track_caller]
pub fn judge_side(plane: &Plane, volume: &impl Exact, side: Side) {
    let [low, high] = heights(&volume.body(), v(plane.normal), plane.offset.into());
    let scale = volume.body().largest_coordinate();
    judge(side == Side::Crossing, low.max(-high), scale, &(plane, volume));
    assert!(side == Side::Crossing || (side == Side::Front) == (low > 0.0));
}

/// Half-spaces `normal.dot(p) >= offset`, straight from the inequalities of clip space.
fn clip_space(rows: &[[f32; 4]; 4], depth: DepthRange) -> Vec<(V, f64)> {
    let row =
        |index: usize| (V([0, 1, 2].map(|i| rows[index][i].into())), -f64::from(rows[index][3]));
    let (w, mut spaces) = (row(3), Vec::new());
    for (normal, offset) in [row(0), row(1), row(2)] {
        spaces.extend([(w.0 - normal, w.1 - offset), (w.0 + normal, w.1 + offset)]);
    }
    if depth == DepthRange::ZeroToOne {
        spaces[5] = row(2);
    }
    spaces.retain(|space| space.0.length() > 0.0);
    spaces.into_iter().map(|(normal, offset)| (normal.unit(), offset / normal.length())).collect()
}

/// The points where three planes meet that lie in all the half-spaces.
fn corners(spaces: &[(V, f64)], noise: f64) -> impl Iterator<Item = V> {
    let triples =
        (0..spaces.len()).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| [i, j, k])));
    triples.map(|triple| triple.map(|index| spaces[index])).filter_map(move |[a, b, c]| {
        let sum = b.0.cross(c.0) * a.1 + c.0.cross(a.0) * b.1 + a.0.cross(b.0) * c.1;
        let corner = sum * (1.0 / a.0.dot(b.0.cross(c.0)));
        let is_inside = spaces.iter().all(|space| space.0.dot(corner) >= space.1 - noise);
        (corner.largest() < 1e30 && is_inside).then_some(corner)
    })
}

#[track_caller]
pub fn cull<S: Sample + Volume>(rows: &[[f32; 4]; 4], depth: DepthRange, volume: &S) {
    let frustum = Frustum::from_row_major(*rows, depth);
    assert_eq!(frustum.keeps(volume), frustum.cull_class(volume) != Containment::Disjoint);
    judge_cull(rows, depth, volume, frustum.cull_class(volume));
}

#[track_caller]
pub fn judge_cull(
    rows: &[[f32; 4]; 4],
    depth: DepthRange,
    volume: &impl Exact,
    class: Containment,
) {
    let (body, case) = (volume.body(), (rows, depth, volume));
    let spans: Vec<_> =
        clip_space(rows, depth).iter().map(|space| heights(&body, space.0, space.1)).collect();
    let worst = |end: usize| spans.iter().map(|span| -span[end]).fold(f64::MIN, f64::max);
    judge(class != Containment::Disjoint, worst(1), body.largest_coordinate(), &case);
    judge(class == Containment::Contains, worst(0), body.largest_coordinate(), &case);
}

#[track_caller]
pub fn frustum<S: Sample>(rows: &[[f32; 4]; 4], depth: DepthRange, shape: &S)
where
    Frustum: Intersects<S>,
{
    judge_frustum(rows, depth, shape, Frustum::from_row_major(*rows, depth).intersects(shape));
}

/// For any volume.
#[track_caller]
pub fn judge_frustum(rows: &[[f32; 4]; 4], depth: DepthRange, shape: &impl Exact, answer: bool) {
    let (frustum, body) = (Frustum::from_row_major(*rows, depth), shape.body());
    let scale = body.largest_coordinate();
    let mut spaces = clip_space(rows, depth);
    if let Core::Cylinder(_) | Core::Hull { .. } = body.core {
        // The frustum may have no end, so it is cut to a box that holds the shape with room to spare.
        spaces.extend(UNIT.into_iter().flat_map(|axis| [axis, -axis]).map(|it| (it, -2.0 * scale)));
        let corners = Vec::from_iter(corners(&spaces, scale * 1e-12));
        let farthest = |direction| farthest_of(&corners, direction);
        let gap = match corners.len() {
            0 => f64::INFINITY,
            _ => expansion::signed_distance(body.core.farthest(), farthest) - body.radius,
        };
        judge(answer, gap, scale, &(frustum, shape));
        return;
    }
    let Core::Block { center, half, axes } = body.core else {
        let [a, b] = body.core.edges()[0];
        let along = |t: f64| distance_to(&spaces, a + (b - a) * t, scale * 1e-12);
        let gap = (if a == b { along(0.0) } else { minimize(along).0 }) - body.radius;
        judge(answer, gap, scale, &(frustum, shape));
        return;
    };
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let normal = axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3]).unit() * sign;
        let grown = if answer { scale * TOLERANCE / 3.0_f64.sqrt() } else { 0.0 };
        spaces.push((
            normal,
            normal.dot(center) - normal.dot(axes[axis]).abs() * half.0[axis] - grown,
        ));
    }
    assert_eq!(corners(&spaces, scale * 1e-12).next().is_some(), answer, "{frustum:?} {shape:?}");
}

/// The distance from a point to the space that half-spaces share: to the nearest of its feet on their
/// planes, lines and corners that lies in them all.
fn distance_to(spaces: &[(V, f64)], point: V, noise: f64) -> f64 {
    let subsets = (0..1_u32 << spaces.len()).filter(|subset| subset.count_ones() <= 3);
    let feet = subsets.map(|subset| {
        // Each step stays in the planes so far.
        let (mut foot, mut fixed) = (point, Vec::<V>::new());
        for (normal, offset) in
            (0..spaces.len()).filter(|i| subset >> i & 1 == 1).map(|i| spaces[i])
        {
            let free = fixed.iter().fold(normal, |free, &axis| free - axis * free.dot(axis)).unit();
            foot = foot + free * ((offset - normal.dot(foot)) / normal.dot(free));
            fixed.push(free);
        }
        foot
    });
    let inside =
        feet.filter(|&foot| spaces.iter().all(|space| space.0.dot(foot) >= space.1 - noise));
    inside.map(|foot| (foot - point).length()).fold(f64::INFINITY, f64::min)
}

#[track_caller]
pub fn clearance<S: Sample + Volume + Intersects<Sphere>>(volume: &S, ball: &Sphere) {
    let (found, body, case) = (volume.clearance(ball), volume.body(), (volume, ball));
    let distance = body.signed_distance(v(ball.center));
    let exact = distance - f64::from(ball.radius);
    let slack = (scale(volume, ball) + distance.abs()) * TOLERANCE;
    assert!(
        (f64::from(found) - exact).abs() <= slack && (found <= 0.0 || exact > 0.0),
        "{found} {case:?}"
    );
    assert_eq!(volume.clearance(&ball.center), volume.clearance(&Sphere::new(ball.center, 0.0)));

    let closest = v(volume.closest_point(ball.center).unwrap());
    let slack = slack + body.largest_coordinate() * 1e-6;
    assert!(body.signed_distance(closest) <= slack, "{case:?}");
    assert!(((closest - v(ball.center)).length() - distance.max(0.0)).abs() <= slack, "{case:?}");
}

pub fn image(map: &Affine, point: V) -> V {
    (0..3).fold(v(map.translation), |sum, i| sum + v(map.axes[i]) * point.0[i])
}

/// Checks that the transformed volume holds the exact image, and returns it.
#[track_caller]
pub fn transform<S: Sample + Transform>(volume: &S, map: &Affine, directions: &[V]) -> S {
    let (image, body) = (volume.transform(*map), volume.body());
    let outer = image.body();
    for &direction in directions {
        let excess = body.core.greatest(|corner| {
            outer.signed_distance(self::image(map, corner + direction * body.radius))
        });
        assert!(excess <= 0.0, "{volume:?} {map:?} {image:?}");
        if body.core.is_cylinder() {
            // It has no radius for the directions to act on.
            break;
        }
    }
    image
}

/// Checks that the merged volume holds both, and returns it.
#[track_caller]
pub fn merge<S: Sample + Merge + Contains<S> + Contains<T>, T: Sample + Into<S>>(
    a: &S,
    b: &T,
) -> S {
    let merged = a.merge(b);
    // The oracle's own rounding, where a face of the result is exactly a face of a part.
    let noise = merged.body().largest_coordinate() * 1e-15;
    for part in [a.body(), b.body()] {
        assert!(merged.body().excess(&part) <= noise, "{a:?} {b:?} {merged:?}");
    }
    assert_eq!([merged.classify(a), merged.classify(b)], [Containment::Contains; 2], "{a:?} {b:?}");
    merged
}
