//! What must not compile. `.ci/api` checks that each marked line gets an error with those words.

use widehit::traits::{Bounded, Convex, Intersects, Mover, Shape};
use widehit::{Aabb, Dop14, Dop26, Frustum, Plane, Ray, Sphere, Triangle, VecBatch};

fn pairs(ray: Ray, triangle: Triangle, frustum: Frustum) {
    frustum.intersects(&frustum); // error: widehit cannot test
    triangle.plane().intersects(&frustum); // error: widehit cannot test
    ray.intersects(&ray); // error: widehit cannot test
    ray.intersects(&frustum); // error: widehit cannot test
}

fn hulls(coarse: Dop14, fine: Dop26) {
    coarse.intersects(&fine); // error: widehit cannot test
}

fn batches(rays: VecBatch<Ray>, ray: Ray) {
    rays.any(&ray); // error: widehit cannot test
}

fn contacts(triangle: Triangle, sphere: Sphere, ray: Ray, rays: VecBatch<Ray>) {
    triangle.separation(&triangle.plane()); // error: is not a convex shape
    sphere.manifold(&ray, 0.0); // error: is not a convex shape
    rays.separations(&sphere, &mut []); // error: widehit has no contacts
}

fn containment(aabb: Aabb, plane: Plane) {
    aabb.contains(&plane); // error: widehit cannot tell
}

fn hidden<M: Mover + Shape>(mover: M) {
    mover.inflated(1.0); // error: is private
    let _ = M::FIELDS; // error: is private
}

#[derive(Clone, Copy, Debug)]
struct Blob;

impl Bounded for Blob {} // error: is not a convex shape
impl Intersects<Sphere> for Blob {} // error: the trait bound
impl Convex for Blob {} // error: is not a convex shape

fn main() {}
