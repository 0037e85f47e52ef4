//! Separations, manifolds and casts of pairs that nearly touch. Every result is written out.

use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::details::{
    cast_shapes_support_map_support_map, contact_ball_ball, contact_ball_convex_polyhedron,
    contact_cuboid_cuboid, contact_manifold_cuboid_cuboid, contact_manifold_pfm_pfm,
    contact_support_map_support_map,
};
use parry3d::query::{Contact, ContactManifold, ShapeCastHit, ShapeCastOptions};
use parry3d::shape::{Ball, Capsule as Pill, Cuboid, SupportMap};
use widehit::traits::Collides;
use widehit::{Capsule, Manifold, Obb, Separation, ShapeHit, Sphere, Vec3, VecBatch};

#[cfg(feature = "native-peers")]
use crate::native::box3d_contacts as box3d;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::rng::Rng;
use crate::support::scenes::{Placement, Sample, at_distance};

pub const PAIRS: usize = 4096;
/// The signed distances of the pairs for separations and manifolds.
pub const NEAR: [f32; 2] = [-0.05, 0.05];
/// The distances at which casts start.
pub const APART: [f32; 2] = [0.05, 2.0];
/// It takes in every pair.
pub const MARGIN: f32 = 0.06;
/// Peers differ on pairs that barely overlap or barely miss.
pub const SLACK: usize = PAIRS / 50;

/// A shape as parry has it, about the origin.
trait Parry: Sample {
    type Local;
    fn local(half: Vec3) -> Self::Local;
}

impl Parry for Sphere {
    type Local = Ball;
    fn local(half: Vec3) -> Ball {
        Ball::new(half.x)
    }
}

impl Parry for Capsule {
    type Local = Pill;
    fn local(half: Vec3) -> Pill {
        Pill::new_x(half.x, half.y)
    }
}

impl Parry for Obb {
    type Local = Cuboid;
    fn local(half: Vec3) -> Cuboid {
        Cuboid::new(vector(half))
    }
}

pub fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

pub fn pose(at: &Placement) -> Pose {
    Pose::from_parts(vector(at.center), Rotation::from_array(at.rotation).normalize())
}

struct Scene<A: Parry, B: Parry> {
    placements: Vec<[Placement; 2]>,
    ours: (VecBatch<A>, VecBatch<B>),
    parry: Vec<(Pose, A::Local, Pose, B::Local)>,
}

impl<A: Parry + Collides<B>, B: Parry> Scene<A, B> {
    fn new([least, most]: [f32; 2]) -> Self {
        let mut rng = Rng(13);
        let placements: Vec<[Placement; 2]> = (0..PAIRS)
            .map(|_| {
                let distance: f32 = rng.range(least, most);
                at_distance::<A, B>(&mut rng, distance)
            })
            .collect();
        Self {
            ours: (
                placements.iter().map(|[a, _]| a.shape()).collect(),
                placements.iter().map(|[_, b]| b.shape()).collect(),
            ),
            parry: placements
                .iter()
                .map(|[a, b]| (pose(a), A::local(a.half), pose(b), B::local(b.half)))
                .collect(),
            placements,
        }
    }
}

/// Times only the work. The count, which checks it, is taken in the first call alone.
pub fn written<'a, T: 'a>(
    name: &str,
    mut out: Vec<T>,
    mut work: impl FnMut(&mut [T]) + 'a,
    counts: impl Fn(&T) -> bool + 'a,
) -> Entry<'a> {
    let mut count: Option<usize> = None;
    entry(name, move || {
        work(std::hint::black_box(&mut out));
        *count.get_or_insert_with(|| out.iter().filter(|result| counts(result)).count())
    })
}

fn separations<A: Parry + Collides<B>, B: Parry>(
    contact: impl Fn(&Pose, &A::Local, &Pose, &B::Local) -> Option<Contact>,
) -> Times {
    let scene = Scene::<A, B>::new(NEAR);
    let (a, b) = &scene.ours;
    let parry = |out: &mut [Option<Contact>]| {
        for ((pose_a, a, pose_b, b), slot) in scene.parry.iter().zip(out) {
            *slot = contact(pose_a, a, pose_b, b);
        }
    };
    let entries = vec![
        written(
            "widehit",
            vec![None; PAIRS],
            |out| _ = a.separations_pairwise(b, out).unwrap(),
            |found: &Option<Separation>| found.unwrap().distance < 0.0,
        ),
        written("parry", vec![None; PAIRS], parry, |found| {
            found.is_some_and(|found| found.dist < 0.0)
        }),
        #[cfg(feature = "native-peers")]
        box3d::manifolds::<A, B>(&scene.placements, false),
    ];
    race(PAIRS, SLACK, entries)
}

/// Runs one of parry's functions for a pair in the first shape's frame, and brings its result back.
pub fn in_world<A, B>(
    local: impl Fn(&Pose, &A, &B, f32) -> Option<Contact>,
) -> impl Fn(&Pose, &A, &Pose, &B) -> Option<Contact> {
    move |pose_a, a, pose_b, b| {
        let mut contact: Contact = local(&pose_a.inv_mul(pose_b), a, b, MARGIN)?;
        contact.transform_by_mut(pose_a, pose_b);
        Some(contact)
    }
}

/// Balls need not be turned.
fn balls(pose_a: &Pose, a: &Ball, pose_b: &Pose, b: &Ball) -> Option<Contact> {
    let between = Pose::from_translation(pose_b.translation - pose_a.translation);
    let contact: Contact = contact_ball_ball(&between, a, b, MARGIN)?;
    Some(Contact {
        point1: contact.point1 + pose_a.translation,
        point2: contact.point2 + pose_b.translation,
        ..contact
    })
}

/// GJK is ten times faster on a capsule's axis than on its surface.
fn by_axis<B: SupportMap>(
    pose: &Pose,
    a: &Pill,
    (core, radius): (&B, f32),
    margin: f32,
) -> Option<Contact> {
    let contact: Contact =
        contact_support_map_support_map(pose, &a.segment, core, margin + a.radius + radius)?;
    let (point1, point2) =
        (contact.point1 + contact.normal1 * a.radius, contact.point2 + contact.normal2 * radius);
    Some(Contact { point1, point2, dist: contact.dist - a.radius - radius, ..contact })
}

pub type Patch = ContactManifold<(), ()>;

/// With `is_resting`, peers keep what they cached, and the second shape moves back and forth by 1e-4.
fn manifolds<A: Parry + Collides<B>, B: Parry>(
    is_resting: bool,
    manifold: impl Fn(&Pose, &A::Local, &B::Local, &mut Patch),
) -> Times {
    let scene = Scene::<A, B>::new(NEAR);
    let ((a, b), mut nudge) = (&scene.ours, Vector::ZERO);
    let parry = |out: &mut [Patch]| {
        nudge.x = if is_resting { 1e-4 - nudge.x } else { 0.0 };
        for ((pose_a, a, pose_b, b), patch) in scene.parry.iter().zip(out) {
            if !is_resting {
                patch.clear();
            }
            let pose_b = Pose::from_parts(pose_b.translation + nudge, pose_b.rotation);
            manifold(&pose_a.inv_mul(&pose_b), a, b, patch);
        }
    };
    let entries = vec![
        written(
            "widehit",
            vec![None; PAIRS],
            |out| _ = a.manifolds_pairwise(b, MARGIN, out).unwrap(),
            |found: &Option<Manifold>| found.unwrap().distance() < 0.0,
        ),
        written("parry", vec![Patch::new(); PAIRS], parry, |patch| {
            patch.points.iter().any(|point| point.dist < 0.0)
        }),
        #[cfg(feature = "native-peers")]
        box3d::manifolds::<A, B>(&scene.placements, is_resting),
    ];
    race(PAIRS, SLACK, entries)
}

/// For each pair, a move of the first shape to somewhere near the second.
pub fn motions(placements: &[[Placement; 2]]) -> Vec<Vec3> {
    let mut rng = Rng(14);
    placements.iter().map(|[a, b]| b.center - a.center + rng.vector(-1.0, 1.0)).collect()
}

pub fn parry_casts<'a, S: SupportMap>(
    pairs: &'a [(Pose, S, Pose, S)],
    motions: &'a [Vec3],
) -> Entry<'a> {
    let work = move |out: &mut [Option<ShapeCastHit>]| {
        for (((pose_a, a, pose_b, b), &motion), slot) in pairs.iter().zip(motions).zip(out) {
            let (velocity, options) = (
                pose_a.rotation.inverse() * -vector(motion),
                ShapeCastOptions::with_max_time_of_impact(1.0),
            );
            *slot = cast_shapes_support_map_support_map(
                &pose_a.inv_mul(pose_b),
                velocity,
                a,
                b,
                options,
            );
        }
    };
    written("parry", vec![None; PAIRS], work, Option::is_some)
}

fn casts<S: Parry<Local: SupportMap> + Collides<S>>() -> Times {
    let scene = Scene::<S, S>::new(APART);
    let motions: Vec<Vec3> = motions(&scene.placements);
    let ((a, b), columns) = (&scene.ours, VecBatch::from(&motions[..]));
    let entries = vec![
        written(
            "widehit",
            vec![None; PAIRS],
            |out| _ = a.sweeps_pairwise(&columns, b, out).unwrap(),
            Option::<ShapeHit>::is_some,
        ),
        parry_casts(&scene.parry, &motions),
        #[cfg(feature = "native-peers")]
        box3d::casts::<S>(&scene.placements, &motions),
    ];
    race(PAIRS, SLACK, entries)
}

pub fn run(report: &Report) {
    report.row("separation/spheres", || separations::<Sphere, Sphere>(balls));
    report.row("separation/sphere-obb", || {
        separations::<Sphere, Obb>(in_world(contact_ball_convex_polyhedron))
    });
    report.row("separation/capsules", || {
        separations::<Capsule, Capsule>(in_world(|pose, a, b: &Pill, margin| {
            by_axis(pose, a, (&b.segment, b.radius), margin)
        }))
    });
    report.row("separation/capsule-obb", || {
        separations::<Capsule, Obb>(in_world(|pose, a, b, margin| {
            by_axis(pose, a, (b, 0.0), margin)
        }))
    });
    report.row("separation/obbs", || separations::<Obb, Obb>(in_world(contact_cuboid_cuboid)));
    for (name, is_resting) in [("manifold/obbs", false), ("manifold/obbs-resting", true)] {
        report.row(name, || {
            manifolds::<Obb, Obb>(is_resting, |pose, a, b, patch| {
                contact_manifold_cuboid_cuboid(pose, a, b, MARGIN, patch)
            })
        });
    }
    report.row("manifold/capsule-obb", || {
        manifolds::<Capsule, Obb>(false, |pose, a, b, patch| {
            contact_manifold_pfm_pfm(pose, &a.segment, a.radius, None, b, 0.0, None, MARGIN, patch);
        })
    });
    report.row("cast/obbs", casts::<Obb>);
    report.row("cast/capsules", casts::<Capsule>);
}
