//! The scenes of `contacts`, with a different convex hull in place of each shape.

use parry3d::math::{Pose, Vector};
use parry3d::query::Contact;
use parry3d::query::details::{contact_manifold_pfm_pfm, contact_support_map_support_map};
use parry3d::shape::ConvexPolyhedron;
use widehit::{BakedHull, Hull, Manifold, Separation, ShapeHit, Vec3};

use crate::contacts::{
    APART, MARGIN, NEAR, PAIRS, Patch, SLACK, in_world, motions, parry_casts, pose, recycling,
    refreshing, vector, written,
};
#[cfg(feature = "native-peers")]
use crate::native::box3d_contacts as box3d;
use crate::race::{Entry, Report, Times, race};
use crate::support::rng::Rng;
use crate::support::scenes::{Placement, SPARSE};

const VERTICES: usize = 16;

/// A hull about the origin, and its place.
pub struct Rock {
    pub points: Vec<Vec3>,
    pub at: Placement,
    baked: BakedHull,
}

impl Rock {
    /// Its points lie on an ellipsoid, and not too near each other, so every library keeps them all.
    fn new(rng: &mut Rng, center: Vec3) -> Self {
        let at = Placement { center, half: rng.vector(0.2, 1.0), rotation: rng.quat() };
        let mut directions: Vec<Vec3> = Vec::new();
        while directions.len() < VERTICES {
            let direction: Vec3 = rng.direction().round();
            if directions.iter().all(|known| known.dot(direction) < 0.95) {
                directions.push(direction);
            }
        }
        let stretch = |unit: &Vec3| (vector(*unit) * vector(at.half)).to_array().into();
        let points: Vec<Vec3> = directions.iter().map(stretch).collect();
        let baked = BakedHull::from_points(&points).unwrap();
        assert_eq!(baked.hull().vertices().len(), VERTICES);
        Self { points, at, baked }
    }

    fn hull(&self) -> Hull<'_> {
        self.baked.hull().placed(self.at.center, self.at.rotation, 1.0)
    }

    fn polyhedron(&self) -> ConvexPolyhedron {
        let points: Vec<Vector> = self.points.iter().copied().map(vector).collect();
        let polyhedron = ConvexPolyhedron::from_convex_hull(&points).unwrap();
        assert_eq!(polyhedron.points().len(), VERTICES);
        polyhedron
    }
}

/// Pairs that lie in a random direction from each other, at a signed distance in this range.
fn scene([least, most]: [f32; 2]) -> Vec<[Rock; 2]> {
    let mut rng = Rng(13);
    let pair = |_| {
        let (distance, center) = (rng.range(least, most), rng.vector(0.0, SPARSE));
        let [a, mut b] = [(); 2].map(|()| Rock::new(&mut rng, center));
        let mut step: Vec3 = rng.direction().round() * 4.0;
        for _ in 0..20 {
            let is_near: bool = a.hull().separation(&b.hull()).unwrap().distance < distance;
            b.at.center += if is_near { step } else { -step };
            step = step * 0.5;
        }
        [a, b]
    };
    (0..PAIRS).map(pair).collect()
}

fn ours<'a, T: Clone + 'a>(
    name: &str,
    rocks: &'a [[Rock; 2]],
    test: impl Fn(&[[Hull; 2]], &mut [Option<T>]) + 'a,
    counts: impl Fn(&Option<T>) -> bool + 'a,
) -> Entry<'a> {
    let pairs: Vec<[Hull; 2]> = rocks.iter().map(|pair| pair.each_ref().map(Rock::hull)).collect();
    written(name, vec![None; PAIRS], move |out| test(&pairs, out), counts)
}

fn polyhedra(rocks: &[[Rock; 2]]) -> Vec<(Pose, ConvexPolyhedron, Pose, ConvexPolyhedron)> {
    rocks.iter().map(|[a, b]| (pose(&a.at), a.polyhedron(), pose(&b.at), b.polyhedron())).collect()
}

fn separations() -> Times {
    let rocks: Vec<[Rock; 2]> = scene(NEAR);
    let (pairs, contact) = (polyhedra(&rocks), in_world(contact_support_map_support_map));
    let parry = |out: &mut [Option<Contact>]| {
        pairs.iter().zip(out).for_each(|(pair, slot)| *slot = contact(pair));
    };
    let entries = vec![
        ours(
            "widehit",
            &rocks,
            |pairs, out| {
                _ = Hull::separations_pairwise(pairs.iter().map(|[a, b]| (a, b)), out).unwrap()
            },
            |found: &Option<Separation>| found.unwrap().distance < 0.0,
        ),
        written("parry", vec![None; PAIRS], parry, |found| {
            found.is_some_and(|found| found.dist < 0.0)
        }),
        #[cfg(feature = "native-peers")]
        box3d::hull_distances(&rocks),
    ];
    race(PAIRS, SLACK, entries)
}

/// With `is_resting`, peers keep what they cached, and the second hull moves back and forth by 1e-4.
fn manifolds(is_resting: bool) -> Times {
    let rocks: Vec<[Rock; 2]> = scene(NEAR);
    let (pairs, mut nudge) = (polyhedra(&rocks), Vector::ZERO);
    let parry = |out: &mut [Patch]| {
        nudge.x = if is_resting { 1e-4 - nudge.x } else { 0.0 };
        for ((pose_a, a, pose_b, b), patch) in pairs.iter().zip(out) {
            if !is_resting {
                // Clearing keeps the normal, from which the next search would start.
                patch.clear();
                patch.local_n1 = Vector::ZERO;
            }
            let between: Pose =
                pose_a.inv_mul(&Pose::from_parts(pose_b.translation + nudge, pose_b.rotation));
            contact_manifold_pfm_pfm(&between, a, 0.0, None, b, 0.0, None, MARGIN, patch);
        }
    };
    let nudged = |by: Vec3| -> Vec<(Hull, Hull)> {
        rocks
            .iter()
            .map(|[a, b]| (a.hull(), b.hull().placed(b.at.center + by, b.at.rotation, 1.0)))
            .collect()
    };
    let entries = vec![
        match is_resting {
            true => refreshing([Vec3::ZERO, Vec3::X * 1e-4].map(nudged)),
            false => ours(
                "widehit",
                &rocks,
                |pairs, out| {
                    _ = Hull::manifolds_pairwise(pairs.iter().map(|[a, b]| (a, b)), MARGIN, out)
                        .unwrap()
                },
                |found: &Option<Manifold>| found.unwrap().distance() < 0.0,
            ),
        },
        ours(
            "widehit pair by pair",
            &rocks,
            |pairs, out| {
                pairs.iter().zip(out).for_each(|([a, b], slot)| *slot = a.manifold(b, MARGIN))
            },
            |found: &Option<Manifold>| found.unwrap().distance() < 0.0,
        ),
        written("parry", vec![Patch::new(); PAIRS], parry, |patch| {
            patch.points.iter().any(|point| point.dist < 0.0)
        }),
        #[cfg(feature = "native-peers")]
        box3d::hull_manifolds(&rocks, is_resting),
    ];
    let recycled = is_resting.then(|| {
        let posed =
            pairs.iter().map(|(a, _, b, hull)| (*a, *b, hull.local_bounding_sphere().radius));
        recycling(posed.collect(), |index, between, patch| {
            let (_, a, _, b) = &pairs[index];
            contact_manifold_pfm_pfm(between, a, 0.0, None, b, 0.0, None, MARGIN, patch);
        })
    });
    race(PAIRS, SLACK, entries.into_iter().chain(recycled).collect())
}

fn casts() -> Times {
    let rocks: Vec<[Rock; 2]> = scene(APART);
    let placements: Vec<[Placement; 2]> = rocks.iter().map(|[a, b]| [a.at, b.at]).collect();
    let (pairs, motions) = (polyhedra(&rocks), motions(&placements));
    let entries = vec![
        ours(
            "widehit",
            &rocks,
            |pairs, out| {
                _ = Hull::sweeps_pairwise(pairs.iter().map(|[a, b]| (a, b)), &motions, out).unwrap()
            },
            Option::<ShapeHit>::is_some,
        ),
        parry_casts(&pairs, &motions),
        #[cfg(feature = "native-peers")]
        box3d::hull_casts(&rocks, &motions),
    ];
    race(PAIRS, SLACK, entries)
}

pub fn run(report: &Report) {
    report.row("hull/separation", separations);
    report.row("hull/manifold", || manifolds(false));
    report.row("hull/resting", || manifolds(true));
    report.row("hull/cast", casts);
}
