//! Triangles, rays, planes, frusta, containment, clearance, merges, transforms and hulls, against
//! the oracles.

#![no_main]

use widehit::traits::{Contains, Intersects, Merge, Target, Transform, Volume};
use widehit::{
    Aabb, Affine, Backend, Capsule, Cylinder, Dop26, DopTree, Frustum, Mesh, Obb, Plane, Ray,
    Sphere, Triangle, Vec3, VecBatch,
};
use widehit_fuzz::support::checks;
use widehit_fuzz::support::oracle::judge_overlap;
use widehit_fuzz::support::rng::Rng;
use widehit_fuzz::support::scenes::{Sample, camera};
use widehit_fuzz::support::vector::UNIT;
use widehit_fuzz::{Input, in_range};

fn usable<S: Sample>(shape: &S) -> bool {
    !shape.is_hollow() && in_range(shape)
}

fn triangle(input: &mut Input) -> Triangle {
    Triangle::new(input.vector(), input.vector(), input.vector())
}

fn cast<T: Sample + Target>(input: &mut Input, target: T) {
    let ray =
        Ray::new(input.vector(), input.vector()).with_max_distance(f32::from(input.byte()) / 16.0);
    let (one, batch) = (ray.cast(&target), VecBatch::from_iter([target; 9]));
    for backend in Backend::available() {
        let first = batch.with_backend(backend).cast(&ray);
        assert_eq!(
            first.map(|(index, hit)| (index, hit.distance)),
            one.map(|hit| (0, hit.distance))
        );
    }
    if usable(&ray) && usable(&target) {
        checks::cast(&ray, &target);
    }
}

fn pair<S: Sample + Merge + Contains<S> + Contains<T>, T: Sample + Into<S>>(volume: &S, other: T) {
    VecBatch::from_iter([*volume, other.into()]).merged();
    if usable(volume) && usable(&other) {
        checks::containment(volume, &other);
        checks::merge(volume, &other);
    }
}

fn volume<S>(input: &mut Input)
where
    S: Sample
        + Volume
        + Target
        + Transform
        + Merge
        + From<Sphere>
        + From<Aabb>
        + From<Obb>
        + From<Vec3>,
    S: Contains<S>
        + Contains<Sphere>
        + Contains<Aabb>
        + Contains<Obb>
        + Contains<Vec3>
        + Contains<Triangle>,
{
    let (choice, volume): (u8, S) = (input.byte(), input.shape());
    match choice % 10 {
        1 => pair(&volume, input.shape::<Sphere>()),
        2 => pair(&volume, input.shape::<Aabb>()),
        3 => pair(&volume, input.shape::<Obb>()),
        4 => pair(&volume, input.vector()),
        other => alone(input, volume, other),
    }
}

/// The calls that need no merge, by a `choice` of 0, or of 5 to 9.
fn alone<S>(input: &mut Input, volume: S, choice: u8)
where
    S: Sample + Volume + Target + Transform + Contains<Sphere> + Contains<Triangle>,
{
    match choice {
        0 => cast(input, volume),
        _ if !usable(&volume) => {}
        5 => Some(triangle(input))
            .filter(usable)
            .iter()
            .for_each(|inner| checks::containment(&volume, inner)),
        6 => Some(input.shape())
            .filter(usable)
            .iter()
            .for_each(|ball| checks::clearance(&volume, ball)),
        7 => {
            let (point, normal) = (input.vector(), input.vector());
            let plane = Plane::from_point_normal(point, normal);
            if usable(&point) && usable(&normal) && !plane.is_empty() {
                checks::side(&plane, &volume);
            }
        }
        8 => {
            let map = Affine { axes: triangle(input).corners(), translation: input.vector() };
            if map.axes.iter().all(usable) && usable(&map.translation) {
                checks::transform(&volume, &map, &UNIT);
            }
        }
        _ => {
            let (rows, depth) = camera(&mut Rng(input.byte().into()), Vec3::ZERO, 8.0);
            checks::cull(&rows, depth, &volume);
        }
    }
}

fn cylinder(input: &mut Input) {
    fn both_ways<S: Sample + Contains<Cylinder>>(cylinder: &Cylinder, other: S)
    where
        Cylinder: Contains<S>,
    {
        if usable(cylinder) && usable(&other) {
            checks::containment(cylinder, &other);
            checks::containment(&other, cylinder);
        }
    }
    let (choice, cylinder): (u8, Cylinder) = (input.byte(), input.shape());
    match choice % 12 {
        1 => both_ways(&cylinder, input.shape::<Sphere>()),
        2 => both_ways(&cylinder, input.shape::<Aabb>()),
        3 => both_ways(&cylinder, input.shape::<Obb>()),
        4 => both_ways(&cylinder, input.shape::<Capsule>()),
        10 => both_ways(&cylinder, input.shape::<Cylinder>()),
        11 => frustum::<Cylinder>(input),
        other => alone(input, cylinder, other),
    }
}

fn frustum<S: Sample>(input: &mut Input)
where
    Frustum: Intersects<S>,
{
    let ((rows, depth), shape) =
        (camera(&mut Rng(input.byte().into()), Vec3::ZERO, 8.0), input.shape::<S>());
    if usable(&shape) {
        checks::frustum(&rows, depth, &shape);
    }
}

fn hulls(input: &mut Input) {
    let vertices: Vec<Vec3> = input.shapes(40);
    let indices: Vec<[u32; 3]> =
        (2..vertices.len() as u32).map(|last| [last - 2, last - 1, last]).collect();
    let (mesh, mut tree) =
        (Mesh::new(&vertices, &indices).unwrap(), DopTree::<26, _>::new_in(Vec::new()));
    tree.rebuild(&mesh).unwrap();
    tree.refit(&mesh).unwrap();
    let hulls: VecBatch<Dop26> = mesh.iter().map(Dop26::from).collect();
    assert_eq!(
        tree.pairs_with(&tree).count(),
        hulls.iter().map(|hull| hulls.count(&hull)).sum::<usize>()
    );
    if vertices.iter().all(usable) {
        let hull = Dop26::from_points(&vertices).unwrap();
        assert!(
            vertices.iter().all(|vertex| hull.contains(vertex))
                && hull.merge(&hulls.merged()) == hull
        );
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    match input.byte() % 10 {
        0 => volume::<Sphere>(input),
        1 => volume::<Aabb>(input),
        2 => volume::<Obb>(input),
        3 if input.byte() < 128 => frustum::<Sphere>(input),
        3 => frustum::<Aabb>(input),
        4 => frustum::<Obb>(input),
        5 => hulls(input),
        8 | 9 => cylinder(input),
        6 => {
            let target = triangle(input);
            cast(input, target);
        }
        _ => {
            let (capsule, triangle) =
                (Capsule::new(input.vector(), input.vector(), input.float()), triangle(input));
            let answer: bool = capsule.intersects(&triangle);
            if usable(&capsule) && usable(&triangle) {
                judge_overlap(&capsule, &triangle, answer);
            }
        }
    }
});
