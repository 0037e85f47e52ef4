//! Placed hulls and placed levels, against the oracle.

#![no_main]

use widehit::{
    Aabb, BakedHull, Capsule, Cylinder, Hull, Obb, PlacedBsp, Ray, Sphere, Triangle, Vec3,
};
use widehit_fuzz::support::contact_checks::Judge;
use widehit_fuzz::support::hulls::{Cobble, MODELS, Rock};
use widehit_fuzz::support::oracle::{Body, Core, Exact, TOLERANCE, judge_overlap};
use widehit_fuzz::support::vector::v;
use widehit_fuzz::support::world_model::CUBE;
use widehit_fuzz::{Input, in_range};

/// `None` for one that is flat, since the oracle needs a solid.
fn rock(input: &mut Input) -> Option<Rock> {
    let (model, frame) = (&MODELS[usize::from(input.byte()) % MODELS.len()], input.shape::<Obb>());
    let sides: [f32; 3] = frame.half_extents.to_array();
    let is_solid: bool = sides.iter().all(|side| (1.0 / 256.0..=64.0).contains(side));
    (is_solid && in_range(&frame)).then_some(Rock { model, frame })
}

/// Half of them have no radius.
fn cobble(rock: Rock, input: &mut Input) -> Cobble {
    Cobble { rock, own_radius: f32::from(input.byte().saturating_sub(127)) / 64.0 }
}

fn place<'a>(cobble: &Cobble, baked: &'a BakedHull) -> Hull<'a> {
    cobble.rock.place(baked).rounded(cobble.own_radius)
}

/// Holds a hull and another shape to the contract. `$pair` is what the oracle sees of them.
macro_rules! judge {
    ($pair:expr, $hull:expr, $other:expr, $margin:expr, $motion:expr) => {{
        let pair = $pair;
        if let Some(mut judge) = Judge::new(&pair) {
            judge_overlap(&pair.0, &pair.1, $hull.intersects($other));
            judge.separation(&$hull.separation($other).unwrap());
            judge.manifold($hull.manifold($other, $margin).as_ref(), $margin);
            if let Some(motion) = $motion {
                judge.cast($hull.sweep_against(motion, $other).as_ref(), motion);
            }
        }
    }};
}

/// A hull in a level meets what it meets of the triangles alone.
fn in_level(hull: &Hull, margin: f32, motion: Vec3) {
    let triangles = || CUBE.triangles().map(|(face, triangle)| (face.index, triangle));
    let touched = triangles().filter(|(_, triangle)| hull.intersects(triangle));
    assert!(CUBE.query(hull).count() <= touched.count());
    let gaps = triangles().map(|(_, triangle)| hull.separation(&triangle).unwrap().distance);
    let (least, mut contacts) = (gaps.fold(f32::INFINITY, f32::min), 0);
    CUBE.contacts(hull, margin).for_each(|_, _| contacts += 1);
    assert!(contacts > 0 || least > margin - 1e-3, "{least}");
    let (_, nearest) = CUBE.nearest(hull, f32::INFINITY).unwrap();
    assert!(least < 0.0 || nearest.distance == least, "{nearest:?} {least}");
    if let Some((face, impact)) = CUBE.sweep(hull, motion).filter(|(_, hit)| !hit.starts_inside()) {
        let alone = hull.sweep_against(motion, &CUBE.triangle(face.index).unwrap());
        assert_eq!(alone.map(|hit| hit.time), Some(impact.time));
    }
}

/// A placed level against its triangles, placed in `f64`.
fn placed_level(level: &PlacedBsp, probe: &Capsule, motion: Vec3) {
    let ([x, y, z], origin) = (level.pose().axes.map(v), v(level.pose().translation));
    let place = |at: Vec3| origin + x * f64::from(at.x) + y * f64::from(at.y) + z * f64::from(at.z);
    let exact = |it: Triangle| Body { core: Core::Triangle(it.corners().map(place)), radius: 0.0 };
    let triangles: Vec<Body> = CUBE.triangles().map(|(_, triangle)| exact(triangle)).collect();
    let reach: f64 = triangles.iter().map(Body::largest_coordinate).fold(0.0, f64::max);
    // Turning makes a coordinate up to the root of three larger.
    let slack: f64 =
        2.0 * TOLERANCE * (reach + probe.body().largest_coordinate() + v(motion).largest());
    let least = |body: Body| triangles.iter().map(|it| body.gap(it)).fold(f64::MAX, f64::min);

    let mut touched: Vec<usize> = Vec::new();
    level.query(probe).for_each(|face| touched.push(face.index));
    for (index, triangle) in triangles.iter().enumerate() {
        let gap: f64 = probe.body().gap(triangle);
        assert!(if touched.contains(&index) { gap <= slack } else { gap > 0.0 }, "{index} {gap}");
    }
    let (gap, (_, found)) = (least(probe.body()), level.nearest(probe, f32::INFINITY).unwrap());
    assert!((f64::from(found.distance).max(0.0) - gap.max(0.0)).abs() <= slack, "{found:?} {gap}");
    let (_, nearest) = level.closest_point(probe.a, f32::INFINITY).unwrap();
    assert!(((v(nearest) - v(probe.a)).length() - least(probe.a.body())).abs() <= slack);
    level.contacts(probe, 0.25).for_each(|face, patch| {
        let strays = patch.points().iter().map(|it| it.position.body().gap(&triangles[face.index]));
        assert!(strays.fold(0.0, f64::max) <= slack, "{patch:?}");
    });
    if let Some((face, impact)) = level.sweep(probe, motion) {
        let stopped: Body = probe.body().moved(v(motion) * impact.time.into());
        // A shape that has pierced one triangle may be deepest under another, which is then among its contacts.
        let mut is_contact: bool = false;
        level.contacts(probe, 0.0).for_each(|other, _| is_contact |= other == face);
        let is_under: bool = impact.starts_inside() && gap <= slack && is_contact;
        assert!(stopped.gap(&triangles[face.index]) <= slack || is_under, "{impact:?}");
    }
    let ray = Ray::between(probe.a, probe.a + motion);
    let hit = level.cast(&ray);
    assert!(hit.is_none_or(|(face, hit)| hit.point.body().gap(&triangles[face.index]) <= slack));
    assert_eq!(level.cast_many(&[ray], &mut [None]).unwrap(), [hit]);
    assert_eq!(level.lines_of_sight(&[ray], &mut [false]).unwrap(), [hit.is_none()]);
    assert_eq!(level.line_of_sight(probe.a, probe.a + motion), hit.is_none());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let (choice, margin, motion) = (input.byte(), f32::from(input.byte()) / 64.0, input.vector());
    let Some(rock) = rock(input).filter(|_| in_range(&motion)) else { return };
    if choice % 8 == 7 {
        let (Obb { center, half_extents, axes }, probe) = (rock.frame, input.shape::<Capsule>());
        if in_range(&probe) && !probe.is_empty() {
            placed_level(&CUBE.placed_along(center, axes, half_extents.x), &probe, motion);
        }
        return;
    }
    let (baked, rock) = (rock.bake(), cobble(rock, input));
    // The oracle of a cast is slow.
    let (hull, cast) = (place(&rock, &baked), (choice >= 240).then_some(motion));
    macro_rules! against {
        ($shape:ty) => {{
            let other: $shape = input.shape();
            if in_range(&other) && !other.is_empty() {
                judge!((rock, other), hull, &other, margin, cast);
            }
        }};
    }
    match choice % 8 {
        0 if input.byte() < 128 => against!(Sphere),
        0 => against!(Cylinder),
        1 => against!(Capsule),
        2 => against!(Aabb),
        3 => against!(Obb),
        4 => against!(Triangle),
        5 => {
            if let Some(other) = self::rock(input) {
                let (baked, other) = (other.bake(), cobble(other, input));
                judge!((rock, other), hull, &place(&other, &baked), margin, cast);
            }
        }
        _ => in_level(&hull, margin, motion),
    }
});
