//! A hull of any points opens, keeps its limit and holds them, or is refused for a stated reason.

#![no_main]

use widehit::{BakedHull, Error, Hull, Vec3};
use widehit_fuzz::Input;
use widehit_fuzz::support::vector::{V, v};

fn check(built: Result<BakedHull, Error>, points: &[Vec3], limit: usize) {
    if let Some(index) = points.iter().position(|point| !point.is_finite()) {
        return assert_eq!(built, Err(Error::NonFinite { index }));
    }
    if points.iter().any(|&point| v(point).largest() > f64::from(1e30_f32)) {
        return assert!(matches!(built, Err(Error::BadArgument { .. })), "{built:?}");
    }
    let baked: BakedHull = built.unwrap_or_else(|error| panic!("{error}: {points:?}"));
    let hull = Hull::from_bytes(baked.as_bytes())
        .unwrap_or_else(|error| panic!("{error}: {limit} {points:?}"));
    let (vertices, aabb): (Vec<V>, _) = (hull.vertices().map(v).collect(), hull.aabb());
    assert!(vertices.len() <= limit && vertices.is_empty() == points.is_empty(), "{hull:?}");

    let size =
        vertices.iter().map(|vertex| vertex.length()).fold(f32::MIN_POSITIVE.into(), f64::max);
    // Offsets from the hull's origin would be subnormal.
    if (f32::from_bits(1)..1e-30).contains(&aabb.size().to_array().into_iter().fold(0.0, f32::max))
    {
        return;
    }
    for point in points {
        let is_held: bool =
            hull.contains(point) && hull.intersects(point) && aabb.intersects(point);
        // Without trusting a query: some vertex lies as far as the point, away from the first point.
        let away: V = v(*point) - v(points[0]);
        let is_reached =
            |&vertex: &V| (v(*point) - vertex).dot(away) <= 1e-4 * size * away.length();
        assert!(is_held && vertices.iter().any(is_reached), "{point:?} of {limit} {points:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let (limit, is_round) = (usize::from(input.byte()).max(3) + 1, input.byte() >= 192);
    let mut points: Vec<Vec3> =
        (0..400).map_while(|_| (!input.0.is_empty()).then(|| input.vector())).collect();
    if is_round {
        // On a sphere nearly every point is a vertex, so that limits are reached.
        points.iter_mut().for_each(|point| *point = point.normalized().unwrap_or(*point));
    }
    match BakedHull::from_points(&points) {
        Err(Error::TooManyVertices { max }) => assert!(points.len() > max),
        built => check(built, &points, Hull::MAX_VERTICES),
    }
    check(BakedHull::from_points_limited(&points, limit), &points, limit);
});
