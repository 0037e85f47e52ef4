//! Two levels, against every pair of their triangles. Tests and the fuzzer share it.

use widehit::{AnyShape, Backend, Bsp, Chunk, Face, PlacedBsp, Swing, Triangle, Vec3};

use super::hulls::polytope_distance;
use super::levels::bake;
use super::oracle::{Core, TOLERANCE};
use super::vector::{V, v};

/// A position, a rotation and a scale.
pub type Place = (Vec3, [f32; 4], f32);

/// The triangles that a query can meet, where they are placed, with no rounding.
fn exact(level: &PlacedBsp) -> Vec<(u32, [V; 3])> {
    let (axes, origin) = (level.pose().axes.map(v), v(level.pose().translation));
    let placed =
        |at: Vec3| origin + axes[0] * at.x.into() + axes[1] * at.y.into() + axes[2] * at.z.into();
    level
        .level()
        .triangles()
        .map(|(face, it)| (face.index as u32, it.corners().map(placed)))
        .collect()
}

/// Checks all that two meshes can be asked, in every form and on every back end. It gives the pairs that touch.
#[track_caller]
pub fn check(meshes: [&[Triangle]; 2], places: [Place; 2]) -> Vec<[u32; 2]> {
    let baked = meshes.map(bake);
    let mut memory = baked.each_ref().map(|it| vec![Chunk::ZERO; it.bsp().unpacked_chunks()]);
    let (stored, [ours, theirs]) = (baked.each_ref().map(|it| it.bsp()), &mut memory);
    let unpacked = [stored[0].unpack(ours).unwrap(), stored[1].unpack(theirs).unwrap()];
    fn placed<'a>(level: &'a Bsp, (position, rotation, scale): Place) -> PlacedBsp<'a> {
        level.placed(position, rotation, scale)
    }

    let mut answers = Vec::new();
    for (backend, (a, b)) in Backend::available().flat_map(|backend| {
        [(&stored[0], &stored[1]), (&unpacked[0], &unpacked[1]), (&unpacked[0], &stored[1])]
            .map(|it| (backend, it))
    }) {
        let [a, b] =
            [placed(a, places[0]), placed(b, places[1])].map(|it| it.with_backend(backend));
        let mut room = vec![[0; 2]; meshes[0].len() * meshes[1].len().min(500)];
        let (pairs, nearest) =
            (a.touching_triangles(b, &mut room).unwrap().to_vec(), a.separation(b, f32::INFINITY));
        assert_eq!(a.intersects(b), !pairs.is_empty(), "{places:?}");
        if let Some((_, gap)) = nearest {
            assert_eq!(a.separation(b, gap.distance), nearest, "{places:?}");
            assert_eq!(a.separation(b, gap.distance.next_down()), None, "{places:?}");
        }
        answers.push((pairs, nearest));
    }
    assert!(answers.iter().all(|it| *it == answers[0]), "{places:?} {answers:?}");

    let (pairs, nearest) = answers.swap_remove(0);
    let levels = [placed(&stored[0], places[0]), placed(&stored[1], places[1])];
    let [ours, theirs] = levels.each_ref().map(exact);
    let largest = |level: &PlacedBsp| {
        let (own, world) = (level.level().aabb(), level.aabb());
        let own = v(own.min).largest().max(v(own.max).largest()) * v(level.pose().axes[0]).length();
        own.max(v(world.min).largest()).max(v(world.max).largest())
    };
    // Each is also taken into the other's frame.
    let tolerance = (largest(&levels[0]) + largest(&levels[1])) * TOLERANCE;
    let (mut least, limit) =
        (f64::INFINITY, nearest.map_or(f64::INFINITY, |it| f64::from(it.1.distance).max(0.0)));
    for ((i, a), (j, b)) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))) {
        let is_far = |a: &[V; 3], b: &[V; 3]| {
            (0..3).any(|axis| {
                a.iter().all(|a| b.iter().all(|b| b.0[axis] - a.0[axis] > limit + 2.0 * tolerance))
            })
        };
        let gap = if is_far(a, b) || is_far(b, a) {
            f64::INFINITY
        } else {
            polytope_distance(&Core::Triangle(*a), &Core::Triangle(*b))
        };
        let is_listed = pairs.binary_search(&[*i, *j]).is_ok();
        assert!(if is_listed { gap <= tolerance } else { gap > 0.0 }, "{i} {j} {gap:e} {places:?}");
        if let Some((_, found)) =
            nearest.filter(|([a, b], _)| [a.index as u32, b.index as u32] == [*i, *j])
        {
            assert!(
                (f64::from(found.distance) - gap).abs() <= tolerance + gap * TOLERANCE,
                "{found:?} {gap} {places:?}"
            );
            let off =
                |corners: &[V; 3], point| Core::Triangle(*corners).distance_to_point(v(point));
            assert!(
                off(a, found.point_a).max(off(b, found.point_b)) <= tolerance,
                "{found:?} {places:?}"
            );
        }
        least = least.min(gap);
    }
    assert!(
        pairs.is_sorted_by(|a, b| a < b) && nearest.is_none() == (least == f64::INFINITY),
        "{places:?}"
    );
    assert!(
        nearest.is_none_or(|it| f64::from(it.1.distance) <= least + 2.0 * tolerance),
        "{nearest:?} {least} {places:?}"
    );
    pairs
}

/// Holds the casts of one placed mesh at another to those of its triangles, one by one. Tells whether the sweep hits.
pub fn check_casts(meshes: [&[Triangle]; 2], places: [Place; 2], swing: &Swing) -> bool {
    let baked = meshes.map(bake);
    let levels = baked.each_ref().map(|it| it.bsp());
    let [mover, target] = [0, 1].map(|side| {
        let (position, rotation, scale) = places[side];
        levels[side].placed(position, rotation, scale)
    });
    let (whole, triangles) = (AnyShape::from(mover), || mover.triangles().map(|(_, it)| it));
    let sweep = target.sweep(&whole, swing.translation).map(|(_, hit)| hit.time);
    let swept = triangles().filter_map(|it| {
        target.sweep(&it, swing.translation).map(|(face, hit)| (it, face, hit.time))
    });
    let swung = triangles()
        .filter_map(|it| target.swing(&it, swing).map(|(face, hit)| (it, face, hit.time)));
    let swing = target.swing(&whole, swing).map(|(_, hit)| hit.time);
    // A lone triangle that rests on the target may be stopped by it, where one of a mesh slides.
    let rests = |&(own, face, _): &(Triangle, Face, f32)| {
        let [a, b, c] = target.triangle(face.index).unwrap().corners().map(v);
        let normal = (b - a).cross(c - a).unit();
        let height = |corner: Vec3| normal.dot(v(corner) - a).abs();
        own.corners()
            .into_iter()
            .map(height)
            .any(|it| it.is_nan() || it <= 16.0 * f64::from(target.slop(&own)))
    };
    for (first, each) in [(sweep, Vec::from_iter(swept)), (swing, Vec::from_iter(swung))] {
        if !each.iter().any(rests) {
            assert_eq!(first, each.iter().map(|it| it.2).reduce(f32::min));
        }
    }
    sweep.is_some()
}
