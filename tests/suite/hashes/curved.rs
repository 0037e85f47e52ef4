//! The hashes of cylinders and of rounded hulls.

use widehit::traits::{Collides, Intersects};
use widehit::{
    Backend, Containment, Cylinder, Frustum, Obb, Ray, Sphere, Swing, Triangle, Vec3, VecBatch,
};

use super::{add_hit, add_manifold, add_separation, pin};
use crate::support::compounds::HULLS;
use crate::support::contact_checks::hard_pair;
use crate::support::cylinders::hard_cylinder_pair;
use crate::support::hero::{Hero, WALK};
use crate::support::hulls::Cobble;
use crate::support::parties::Party;
use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, Sample, affine, camera, uniform};
use crate::support::surfaces::{Maker, PLAIN, cylinder, rounded};
use crate::support::{Hash, levels};

/// Props in a level, and against props of their own kind and of the others.
fn add_props(make: Maker, backend: Backend, hash: &mut Hash) {
    let (rng, triangles) = (&mut Rng(38), levels::hall());
    let baked = levels::bake(&triangles);
    let level = baked.bsp().with_backend(backend);
    for ray in levels::rays(rng, &triangles, 80) {
        let shape = make(rng, 1.0, &HULLS).at(ray.origin);
        let other =
            rng.pick(&[make, PLAIN])(rng, 1.0, &HULLS).at(ray.origin + rng.vector(-1.0, 1.0));
        let swing = Swing::new(ray.origin, ray.direction, rng.vector(-2.0, 2.0));
        hash.add_floats(&shape.aabb());
        add_separation(shape.separation(&other), hash);
        other.manifold(&shape, 0.3).inspect(|patch| add_manifold(patch, hash));
        let swung = shape.swing_against(&swing, &other, &Swing::REST);
        swung.inspect(|hit| hash.add_floats(&[Vec3::splat(hit.time), hit.normal, hit.point]));
        let shot = Ray::new(ray.at(3.0), -ray.direction).cast(&shape);
        shot.inspect(|hit| hash.add_floats(&[Vec3::splat(hit.distance), hit.normal]));
        level.contacts(&shape, 0.1).merged().for_each(|_, patch| add_manifold(patch, hash));
        add_hit(level.sweep(&shape, ray.direction * 3.0).map(|(_, hit)| hit), hash);
    }
}

fn add_pairs<B: Sample>(backend: Backend, hash: &mut Hash)
where
    Cylinder: Collides<B> + Intersects<B>,
{
    let (rng, mut words) = (&mut Rng(40), [0; 3]);
    let (a, b): (VecBatch<_>, VecBatch<_>) = (0..150).map(|_| hard_cylinder_pair::<B>(rng)).unzip();
    let motions = VecBatch::from_iter(a.iter().map(|it| rng.vector(-2.0, 2.0) * it.radius));
    let a = a.with_backend(backend);
    a.overlaps_pairwise(&b, &mut words).unwrap();
    words.into_iter().for_each(|word| hash.add(word));
    let (gaps, patches, hits) = (&mut [None; 150], &mut [None; 150], &mut [None; 150]);
    a.separations_pairwise(&b, gaps).unwrap().iter().for_each(|gap| add_separation(*gap, hash));
    let patches = a.manifolds_pairwise(&b, 0.1, patches).unwrap();
    patches.iter().flatten().for_each(|patch| add_manifold(patch, hash));
    a.sweeps_pairwise(&motions, &b, hits).unwrap().iter().for_each(|hit| add_hit(*hit, hash));
}

fn add_measures(backend: Backend, hash: &mut Hash) {
    let (rng, classes) = (&mut Rng(41), &mut [Containment::Disjoint; 67]);
    let (shapes, mut images) =
        (VecBatch::<Cylinder>::from_iter(uniform(rng, 67, DENSE)), VecBatch::new());
    let shapes = shapes.with_backend(backend);
    for ball in uniform::<Sphere>(rng, 10, DENSE) {
        let (_, hit) = shapes.cast(&Ray::new([-9.0; 3], ball.center + Vec3::splat(9.0))).unzip();
        hit.inspect(|hit| hash.add_floats(&[Vec3::splat(hit.distance), hit.normal]));
        shapes.clearances(&ball, &mut [0.0; 67]).unwrap().iter().for_each(|it| hash.add_floats(it));
        let (rows, depth) = camera(rng, ball.center, 5.0);
        let frustum = Frustum::from_row_major(rows, depth);
        shapes.cull_classes(&frustum, classes).unwrap().iter().for_each(|&it| hash.add(it as u64));
        hash.add(shapes.count(&frustum) as u64);
        let room = Cylinder::from_quat(ball.center, 3.0, 3.0, rng.quat());
        shapes.classify_in(&room, classes).unwrap().iter().for_each(|&it| hash.add(it as u64));
        shapes.transform_into(affine(rng, 9.0), &mut images).unwrap();
        images.iter().for_each(|image| hash.add_floats(&image));
    }
}

#[test]
fn cylinders() {
    let (triangles, baked) = (levels::hall(), levels::bake(&levels::hall()));
    pin(0x19f2dccd85bff25c, |backend, hash| {
        add_pairs::<Sphere>(backend, hash);
        add_pairs::<Obb>(backend, hash);
        add_pairs::<Triangle>(backend, hash);
        add_pairs::<Cylinder>(backend, hash);
        add_measures(backend, hash);
        add_props(cylinder, backend, hash);
        for ray in levels::rays(&mut Rng(42), &triangles, 20) {
            let mut hero =
                Hero::<Cylinder>::new(baked.bsp().with_backend(backend), WALK, 30.0, ray.origin);
            (0..25).for_each(|_| {
                hash.add_floats(&hero.run(ray.direction.cross(Vec3::Y) * 6.0).offset)
            });
        }
    });
}

#[test]
fn rounded_hulls() {
    pin(0xb2bb6a7ca35dda1d, |backend, hash| {
        let mut rng = Rng(39);
        for _ in 0..100 {
            let ((first, second), mut slots) =
                (hard_pair::<Cobble, Cobble>(&mut rng), (None, None));
            let (a, b) = (first.real(&mut slots.0, backend), second.real(&mut slots.1, backend));
            let size = a.aabb().size().length();
            hash.add(u64::from(a.intersects(&b)) * 4 + a.classify(&b) as u64);
            add_separation(a.separation(&b), hash);
            a.manifold(&b, 0.1 * size).inspect(|patch| add_manifold(patch, hash));
            add_hit(a.sweep_against(rng.vector(-size, size), &b), hash);
            hash.add_floats(&[
                a.volume(),
                a.surface_area(),
                a.clearance(&second.rock.frame.center),
            ]);
            hash.add_floats(&a.center_of_mass().unwrap());
        }
        add_props(rounded, backend, hash);
    });
}
