//! Every fit holds its points, or names the first that is not finite.

#![no_main]

use widehit::{Aabb, Error, Obb, Sphere, Triangle, Vec3};
use widehit_fuzz::support::oracle::Exact;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::{Input, in_range};

/// `per_item` is the number of points in each item that the fit was given.
fn check<S: Sample>(fitted: Result<S, Error>, points: &[Vec3], per_item: usize) {
    if let Some(first) = points.iter().position(|point| !point.is_finite()) {
        assert_eq!(fitted, Err(Error::NonFinite { index: first / per_item }));
        return;
    }
    let volume = fitted.unwrap();
    assert_eq!(volume.is_hollow(), points.is_empty(), "{volume:?}");
    if points.iter().all(in_range) {
        let body = volume.body();
        assert!(points.iter().all(|point| body.excess(&point.body()) <= 0.0), "{volume:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let points: Vec<Vec3> =
        (0..100).map_while(|_| (!input.0.is_empty()).then(|| input.vector())).collect();
    check(Sphere::from_points(&points), &points, 1);
    check(Sphere::from_points_minimal(&points), &points, 1);
    check(Sphere::from_points_centroid(&points), &points, 1);
    check(Obb::from_points(&points), &points, 1);
    check(Obb::from_points_covariance(&points), &points, 1);

    let (triples, _) = points.as_chunks::<3>();
    let triangles: Vec<Triangle> = triples.iter().copied().map(Triangle::from).collect();
    check(Obb::from_triangles_covariance(&triangles), triples.as_flattened(), 3);

    // The oracle rounds an AABB's centre, so compare its bounds directly.
    if let Ok(Aabb { min, max }) = Aabb::from_points(&points) {
        let (min, max) = (min.to_array(), max.to_array());
        for point in points.iter().map(|point| point.to_array()) {
            assert!((0..3).all(|axis| (min[axis]..=max[axis]).contains(&point[axis])));
        }
    }
});
