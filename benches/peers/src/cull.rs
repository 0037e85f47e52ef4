//! 100,000 volumes around a camera, against the loop that an engine would write with glam.

use std::hint::black_box;

use glam::{Vec3A, Vec4};
use widehit::traits::Volume;
use widehit::{Aabb, Backend, Hits, Sphere, VecBatch};

use crate::race::{Entry, Report, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::scenes::{Sample, central_frustum, uniform};

const COUNT: usize = 100_000;
const SIDE: f32 = 200.0;

fn cull<V: Sample + Volume, G>(convert: fn(&V) -> G, in_front: impl Fn(&G, Vec4) -> bool) -> Times {
    let (shapes, frustum) = (uniform::<V>(&mut Rng(1), COUNT, SIDE), central_frustum(SIDE));
    let (ours, theirs) =
        (&VecBatch::from(&shapes[..]), shapes.iter().map(convert).collect::<Vec<G>>());
    let planes =
        frustum.planes().map(|plane| Vec3A::from(plane.normal.to_array()).extend(-plane.offset));

    let ours = |backend: Backend| -> Entry {
        let mut words = vec![0; Hits::words_for(COUNT)];
        entry(format!("widehit {backend}"), move || {
            ours.with_backend(backend).cull(&frustum, &mut words).unwrap().count()
        })
    };
    let mut entries: Vec<Entry> = Backend::available().map(ours).collect();
    entries.reverse();
    entries.push(entry("glam loop", || {
        let planes = black_box(planes);
        let is_kept =
            |shape: &&G| planes.iter().fold(true, |all, &plane| all & in_front(shape, plane));
        theirs.iter().filter(is_kept).count()
    }));
    entries.push(entry("glam loop with early exit", || {
        let planes = black_box(planes);
        theirs.iter().filter(|shape| planes.iter().all(|&plane| in_front(shape, plane))).count()
    }));
    race(COUNT, 3, entries)
}

pub fn run(report: &Report) {
    report.row("cull/spheres", || {
        let convert = |sphere: &Sphere| (Vec3A::from(sphere.center.to_array()), sphere.radius);
        cull(convert, |&(center, radius), plane| {
            Vec3A::from_vec4(plane).dot(center) + plane.w >= -radius
        })
    });
    report.row("cull/aabbs", || {
        let convert =
            |aabb: &Aabb| [aabb.center(), aabb.half_extents()].map(|v| Vec3A::from(v.to_array()));
        cull(convert, |&[center, half], plane| {
            let normal = Vec3A::from_vec4(plane);
            normal.dot(center) + plane.w >= -normal.abs().dot(half)
        })
    });
}
