//! Separations, manifolds and casts of pairs that nearly touch. Every result is written out.

use parry3d::math::{Matrix, Pose, Rotation, Vector};
use parry3d::query::details::{
    cast_shapes_support_map_support_map, closest_points_segment_segment_with_locations_nD,
    contact_ball_ball, contact_cuboid_cuboid, contact_manifold_cuboid_cuboid,
    contact_manifold_pfm_pfm, contact_support_map_support_map,
};
use parry3d::query::{Contact, ContactManifold, PointQuery, ShapeCastHit, ShapeCastOptions};
use parry3d::shape::{
    Ball, Capsule as Pill, Cuboid, Cylinder as Drum, PolygonalFeatureMap, SupportMap,
};
use widehit::traits::{Bounded, Collides};
use widehit::{
    Capsule, Cylinder, KeptManifold, Manifold, Obb, Separation, ShapeHit, Sphere, Vec3, VecBatch,
    traits,
};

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

/// How we are asked. The peers have only calls for one pair.
#[derive(Clone, Copy)]
enum Calls {
    InBulk,
    PairByPair,
}

/// A shape as parry has it, about the origin.
trait Parry: Sample + Bounded {
    #[cfg(feature = "native-peers")]
    const IS_IN_BOX3D: bool = true;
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

impl Parry for Cylinder {
    #[cfg(feature = "native-peers")]
    const IS_IN_BOX3D: bool = false;
    type Local = Drum;
    fn local(half: Vec3) -> Drum {
        Drum::new(half.y, half.x)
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
    parry: Vec<Posed<A::Local, B::Local>>,
}

pub type Posed<A, B> = (Pose, A, Pose, B);

impl<A: Parry + Collides<B>, B: Parry> Scene<A, B> {
    fn new([least, most]: [f32; 2]) -> Self {
        let mut rng = Rng(13);
        let placements: Vec<[Placement; 2]> = (0..PAIRS)
            .map(|_| {
                let distance: f32 = rng.range(least, most);
                at_distance::<A, B>(&mut rng, distance)
            })
            .collect();
        Self::of(placements)
    }

    /// What a broad phase hands on: a quarter touch, and the rest are beyond the margin, with AABBs that touch.
    fn mostly_apart() -> Self {
        let mut rng = Rng(13);
        let pair = |_| {
            let [least, most] = if rng.one_in(4) { [NEAR[0], 0.0] } else { [1.1 * MARGIN, 1.0] };
            loop {
                let distance: f32 = rng.range(least, most);
                let pair @ [a, b] = at_distance::<A, B>(&mut rng, distance);
                if a.shape::<A>().aabb().intersects(&b.shape::<B>().aabb()) {
                    break pair;
                }
            }
        };
        Self::of((0..PAIRS).map(pair).collect())
    }

    /// Our entry, which makes one call for all pairs or one for each.
    fn entry<'a, T: Clone + 'a>(
        &'a self,
        calls: Calls,
        in_bulk: impl Fn(&VecBatch<A>, &VecBatch<B>, &mut [Option<T>]) + 'a,
        one: impl Fn(&A, &B) -> Option<T> + 'a,
        distance: fn(&T) -> f32,
    ) -> Entry<'a> {
        let (first, second) = &self.ours;
        let pairs: Vec<(A, B)> = first.iter().zip(second.iter()).collect();
        let work = move |out: &mut [Option<T>]| match calls {
            Calls::InBulk => in_bulk(first, second, out),
            Calls::PairByPair => pairs.iter().zip(out).for_each(|((a, b), slot)| *slot = one(a, b)),
        };
        written("widehit", vec![None; PAIRS], work, move |found| {
            found.as_ref().is_some_and(|it| distance(it) < 0.0)
        })
    }

    /// Box3D's entry, if it has both shapes.
    #[cfg(feature = "native-peers")]
    fn box3d(&self, is_resting: bool) -> Option<Entry<'static>> {
        (A::IS_IN_BOX3D && B::IS_IN_BOX3D)
            .then(|| box3d::manifolds::<A, B>(&self.placements, is_resting))
    }

    #[cfg(not(feature = "native-peers"))]
    fn box3d(&self, _: bool) -> Option<Entry<'static>> {
        None
    }

    fn of(placements: Vec<[Placement; 2]>) -> Self {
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

/// `prepare` gives a pair the form that parry's `contact` is quickest with.
fn separations<A: Parry + Collides<B>, B: Parry, P>(
    calls: Calls,
    prepare: impl Fn(&Posed<A::Local, B::Local>) -> P,
    contact: impl Fn(&P) -> Option<Contact>,
) -> Times {
    let scene = Scene::<A, B>::new(NEAR);
    let pairs: Vec<P> = scene.parry.iter().map(prepare).collect();
    let parry = |out: &mut [Option<Contact>]| {
        pairs.iter().zip(out).for_each(|(pair, slot)| *slot = contact(pair));
    };
    let entries = [
        scene.entry(
            calls,
            |a, b, out| _ = a.separations_pairwise(b, out).unwrap(),
            |a, b| a.separation(b),
            |found: &Separation| found.distance,
        ),
        written("parry", vec![None; PAIRS], parry, |found| {
            found.is_some_and(|found| found.dist < 0.0)
        }),
    ];
    race(PAIRS, SLACK, entries.into_iter().chain(scene.box3d(false)).collect())
}

/// Runs one of parry's functions for a pair in the first shape's frame, and brings its result back.
pub fn in_world<A, B>(
    local: impl Fn(&Pose, &A, &B, f32) -> Option<Contact>,
) -> impl Fn(&Posed<A, B>) -> Option<Contact> {
    move |(pose_a, a, pose_b, b)| {
        let mut contact: Contact = local(&pose_a.inv_mul(pose_b), a, b, MARGIN)?;
        contact.transform_by_mut(pose_a, pose_b);
        Some(contact)
    }
}

/// Balls need not be turned.
fn balls((pose_a, a, pose_b, b): &Posed<Ball, Ball>) -> Option<Contact> {
    let between = Pose::from_translation(pose_b.translation - pose_a.translation);
    let contact: Contact = contact_ball_ball(&between, a, b, MARGIN)?;
    Some(Contact {
        point1: contact.point1 + pose_a.translation,
        point2: contact.point2 + pose_b.translation,
        ..contact
    })
}

/// A ball needs only its centre's projection, which is far quicker than the general contact. The solid's axes are
/// prepared as a matrix, as ours are.
fn ball_and_solid<S: PointQuery>(
    ((pose_a, ball, pose_b, solid), axes): &(Posed<Ball, S>, Matrix),
) -> Option<Contact> {
    let center: Vector = pose_a.translation;
    let projection =
        solid.project_local_point(axes.mul_transpose_vec3(center - pose_b.translation), false);
    let point: Vector = pose_b.translation + *axes * projection.point;
    let side: f32 = if projection.is_inside { -1.0 } else { 1.0 };
    let (direction, length) = (point - center).normalize_and_length();
    let normal: Vector = direction * side;
    Some(Contact::new(
        center + normal * ball.radius,
        point,
        normal,
        -normal,
        length * side - ball.radius,
    ))
}

fn with_axes<S: Copy>(pair: &Posed<Ball, S>) -> (Posed<Ball, S>, Matrix) {
    (*pair, Matrix::from_quat(pair.2.rotation))
}

/// The capsules are in the world's frame, as ours are.
fn pills([a, b]: &[Pill; 2]) -> Option<Contact> {
    let [first, second] = [&a.segment, &b.segment];
    let (on_a, on_b) = closest_points_segment_segment_with_locations_nD(
        (&first.a, &first.b),
        (&second.a, &second.b),
    );
    let (on_a, on_b) = (first.point_at(&on_a), second.point_at(&on_b));
    let (normal, length) = (on_b - on_a).normalize_and_length();
    let distance: f32 = length - a.radius - b.radius;
    Some(Contact::new(
        on_a + normal * a.radius,
        on_b - normal * b.radius,
        normal,
        -normal,
        distance,
    ))
}

/// GJK is ten times faster on a capsule's axis than on its surface.
fn pill_and_box(pose: &Pose, a: &Pill, b: &Cuboid, margin: f32) -> Option<Contact> {
    let contact: Contact = contact_support_map_support_map(pose, &a.segment, b, margin + a.radius)?;
    let point1: Vector = contact.point1 + contact.normal1 * a.radius;
    Some(Contact { point1, dist: contact.dist - a.radius, ..contact })
}

/// What a refreshed manifold may be off by. Parry lets a point slide by a millimetre, which allows as much.
const STALENESS: f32 = 0.002;

/// Our entry for pairs at rest. The rounds take two sets of poses in turn, and a manifold that is stale is made anew.
pub fn refreshing<'a, A: traits::Convex + 'a, B: traits::Convex + 'a>(
    mut poses: [Vec<(A, B)>; 2],
) -> Entry<'a> {
    let mut kept: Vec<Option<KeptManifold>> = vec![None; PAIRS];
    let work = move |out: &mut [Option<Manifold>]| {
        poses.reverse();
        for (((a, b), kept), slot) in poses[0].iter().zip(&mut kept).zip(out) {
            *slot = kept.as_ref().and_then(|kept| kept.refreshed(a, b, STALENESS));
            if slot.is_none() {
                *slot = traits::Convex::manifold(a, b, MARGIN);
                *kept = slot.as_ref().map(|found| KeptManifold::new(a, b, found));
            }
        }
    };
    written("widehit", vec![None; PAIRS], work, |found| found.is_some_and(|it| it.distance() < 0.0))
}

pub type Patch = ContactManifold<(), ()>;

/// Parry's entry for pairs at rest, as Rapier runs it: while a pair has hardly drifted, only its distances are renewed.
/// Each pair comes with its poses and the reach of the second shape, and `manifold` gets its index.
pub fn recycling<'a>(
    pairs: Vec<(Pose, Pose, f32)>,
    manifold: impl Fn(usize, &Pose, &mut Patch) + 'a,
) -> Entry<'a> {
    let (mut kept, mut nudge): (Vec<Option<Pose>>, Vector) = (vec![None; PAIRS], Vector::ZERO);
    let work = move |out: &mut [Patch]| {
        nudge.x = 1e-4 - nudge.x;
        for (index, (((a, b, reach), kept), patch)) in
            pairs.iter().zip(&mut kept).zip(out).enumerate()
        {
            let between: Pose = a.inv_mul(&Pose::from_parts(b.translation + nudge, b.rotation));
            let drift = |last: Pose| {
                let turn: f32 = (between.rotation * last.rotation.inverse()).xyz().length();
                between.translation.distance(last.translation) + 2.0 * turn * reach
            };
            if kept.is_some_and(|last| drift(last) <= STALENESS / 2.0) {
                patch.update_separations(&between);
            } else {
                manifold(index, &between, patch);
                *kept = Some(between);
            }
        }
    };
    written("parry recycling", vec![Patch::new(); PAIRS], work, |patch| {
        patch.points.iter().any(|point| point.dist < 0.0)
    })
}

/// With `is_resting`, peers keep what they cached, and the second shape moves back and forth by 1e-4.
fn manifolds<A: Parry + Collides<B>, B: Parry>(
    scene: &Scene<A, B>,
    calls: Calls,
    is_resting: bool,
    manifold: impl Fn(&Pose, &A::Local, &B::Local, &mut Patch),
) -> Times {
    let mut nudge: Vector = Vector::ZERO;
    let parry = |out: &mut [Patch]| {
        nudge.x = if is_resting { 1e-4 - nudge.x } else { 0.0 };
        for ((pose_a, a, pose_b, b), patch) in scene.parry.iter().zip(out) {
            if !is_resting {
                // Clearing keeps the normal, from which the next search would start.
                patch.clear();
                patch.local_n1 = Vector::ZERO;
            }
            let pose_b = Pose::from_parts(pose_b.translation + nudge, pose_b.rotation);
            manifold(&pose_a.inv_mul(&pose_b), a, b, patch);
        }
    };
    let nudged = |by: Vec3| -> Vec<(A, B)> {
        let pair = |[a, b]: &[Placement; 2]| {
            (a.shape(), Placement { center: b.center + by, ..*b }.shape())
        };
        scene.placements.iter().map(pair).collect()
    };
    let entries = [
        match is_resting {
            true => refreshing([Vec3::ZERO, Vec3::X * 1e-4].map(nudged)),
            false => scene.entry(
                calls,
                |a, b, out| _ = a.manifolds_pairwise(b, MARGIN, out).unwrap(),
                |a, b| a.manifold(b, MARGIN),
                Manifold::distance,
            ),
        },
        written("parry", vec![Patch::new(); PAIRS], parry, |patch| {
            patch.points.iter().any(|point| point.dist < 0.0)
        }),
    ];
    let recycled = is_resting.then(|| {
        let pairs = scene.placements.iter().map(|[a, b]| (pose(a), pose(b), b.half.length()));
        recycling(pairs.collect(), |index, between, patch| {
            let (_, a, _, b) = &scene.parry[index];
            manifold(between, a, b, patch);
        })
    });
    race(PAIRS, SLACK, entries.into_iter().chain(recycled).chain(scene.box3d(is_resting)).collect())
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

fn round_separations(report: &Report, family: &str, calls: Calls) {
    report.row(&format!("{family}/spheres"), || {
        separations::<Sphere, Sphere, _>(calls, Clone::clone, balls)
    });
    report.row(&format!("{family}/sphere-obb"), || {
        separations::<Sphere, Obb, _>(calls, with_axes, ball_and_solid)
    });
    report.row(&format!("{family}/capsules"), || {
        let placed = |(pose_a, a, pose_b, b): &Posed<Pill, Pill>| {
            [a.transform_by(pose_a), b.transform_by(pose_b)]
        };
        separations::<Capsule, Capsule, _>(calls, placed, pills)
    });
}

fn box_manifolds(scene: &Scene<Obb, Obb>, calls: Calls, is_resting: bool) -> Times {
    manifolds(scene, calls, is_resting, |pose, a, b, patch| {
        contact_manifold_cuboid_cuboid(pose, a, b, MARGIN, patch)
    })
}

/// Parry's dispatcher sends a cylinder with a box or with another to this routine, which is called here directly.
fn cylinder_manifolds<B: Parry<Local: PolygonalFeatureMap>>() -> Times
where
    Cylinder: Collides<B>,
{
    manifolds::<Cylinder, B>(&Scene::new(NEAR), Calls::InBulk, false, |pose, a, b, patch| {
        contact_manifold_pfm_pfm(pose, a, 0.0, None, b, 0.0, None, MARGIN, patch);
    })
}

pub fn run(report: &Report) {
    use Calls::{InBulk, PairByPair};

    round_separations(report, "separation", InBulk);
    report.row("separation/capsule-obb", || {
        separations::<Capsule, Obb, _>(InBulk, Clone::clone, in_world(pill_and_box))
    });
    report.row("separation/obbs", || {
        separations::<Obb, Obb, _>(InBulk, Clone::clone, in_world(contact_cuboid_cuboid))
    });
    report.row("manifold/obbs", || box_manifolds(&Scene::new(NEAR), InBulk, false));
    report.row("manifold/obbs-resting", || box_manifolds(&Scene::new(NEAR), InBulk, true));
    report.row("manifold/capsule-obb", || {
        manifolds::<Capsule, Obb>(&Scene::new(NEAR), InBulk, false, |pose, a, b, patch| {
            contact_manifold_pfm_pfm(pose, &a.segment, a.radius, None, b, 0.0, None, MARGIN, patch);
        })
    });
    report.row("cylinder/sphere", || {
        separations::<Sphere, Cylinder, _>(InBulk, with_axes, ball_and_solid)
    });
    report.row("cylinder/manifold", || {
        cylinder_manifolds::<Obb>().mean_with(cylinder_manifolds::<Cylinder>())
    });
    report.row("cast/obbs", casts::<Obb>);
    report.row("cast/capsules", casts::<Capsule>);
    round_separations(report, "one", PairByPair);
    report.row("one/obbs", || box_manifolds(&Scene::new(NEAR), PairByPair, false));
    report.row("one/obbs-apart", || box_manifolds(&Scene::mostly_apart(), PairByPair, false));
}
