//! A hull in a level, against brute force over its triangles.

use widehit::{Affine, BakedHull, Bsp, Face, Hull, Manifold, Vec3};

use crate::support::contact_checks::gap_along;
use crate::support::hulls::Rock;
use crate::support::level_checks::{agreed, forms, has_landed, is_normal_of_face};
use crate::support::levels::{awkward_levels, bake, mapped, rays, tiled_floors};
use crate::support::oracle::{Exact, TOLERANCE, scale};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::linear;
use crate::support::touching::Placeable;
use crate::support::vector::v;

/// Checks that each point lies on its triangle, and has the hull across from it.
fn contacts(forms: &[Bsp], (rock, hull): (&Rock, &Hull), margin: f32) -> Vec<(Face, Manifold)> {
    let found = agreed(forms, |level| {
        let mut found = Vec::new();
        level.contacts(hull, margin).for_each(|face, patch| found.push((face, *patch)));
        found
    });
    // A sunk hull's points are those of where it is freed.
    let is_sunk = forms[0].query(hull).any();
    for (face, patch) in &found {
        let (triangle, case) =
            (forms[0].triangle(face.index).unwrap(), (rock, margin, face, patch));
        let slack = 2.0 * scale(rock, &triangle) * TOLERANCE;
        for point in patch.points() {
            let opposite = v(point.position) + v(patch.normal) * point.distance.into();
            assert!(triangle.body().signed_distance(v(point.position)) <= slack, "{case:?}");
            assert!(f64::from(point.distance - margin) <= slack, "{case:?}");
            assert!(
                is_sunk
                    || *point == patch.points()[0]
                    || rock.body().signed_distance(opposite).abs() <= slack,
                "{case:?}"
            );
        }
    }
    found
}

#[test]
fn awkward_levels_match_brute_force() {
    let (mut rng, mut memory) = (Rng(180), Vec::new());
    for triangles in awkward_levels() {
        let baked = bake(&triangles);
        let (forms, unit) =
            (forms(&baked.bsp(), &mut memory), baked.bsp().aabb().size().length() / 100.0);
        let all = (0..triangles.len()).map(|index| (index, forms[0].triangle(index).unwrap()));
        let kept: Vec<_> =
            all.filter(|(_, at)| at.a != at.b && at.b != at.c && at.c != at.a).collect();
        for ray in rays(&mut rng, &triangles, rounds(20)) {
            let size = unit * rng.power(-1, 3);
            let (rock, margin) = (
                Rock::put(ray.origin, rng.vector(0.2, 1.0) * size, rng.quat()),
                size * rng.pick(&[0.0, 0.05, 1.0]),
            );
            let (baked, motion) = (rock.bake(), ray.direction * (unit * 20.0));
            let hull = rock.place(&baked);

            let mut touched = agreed(&forms, |level| {
                let mut faces = Vec::new();
                level.query(&hull).for_each(|face| faces.push(face.index));
                faces
            });
            touched.sort_unstable();
            let expected = kept.iter().filter(|(_, triangle)| hull.intersects(triangle));
            assert!(expected.map(|&(index, _)| index).eq(touched.iter().copied()), "{rock:?}");
            assert_eq!(agreed(&forms, |level| level.query(&hull).any()), !touched.is_empty());

            let hits = kept.iter().filter_map(|(index, triangle)| {
                Some((*index, hull.sweep_against(motion, triangle)?))
            });
            let first =
                hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)));
            let swept = agreed(&forms, |level| level.sweep(&hull, motion));
            let swept = swept.map(|(face, hit)| (face.index, hit));
            // At a seam, a neighbour's face may give the normal.
            let swept = swept.zip(first).map_or(swept, |((index, mut hit), (_, own))| {
                if has_landed(hit.normal, own.normal, motion)
                    && is_normal_of_face(&forms[0], &hit, &hull.aabb())
                {
                    hit.normal = own.normal;
                }
                Some((index, hit))
            });
            let [found, first] = [swept, first].map(|it| {
                it.map(|(index, hit)| {
                    (!hit.starts_inside()).then_some((index, hit.time, hit.normal))
                })
            });
            assert_eq!(found, first, "{rock:?} {motion:?}");

            let gaps = kept
                .iter()
                .filter_map(|(index, triangle)| Some((*index, triangle.separation(&hull)?)));
            let least = gaps
                .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
                .filter(|(_, gap)| gap.distance <= margin);
            let nearest = agreed(&forms, |level| level.nearest(&hull, margin))
                .map(|(face, gap)| (face.index, gap.swapped()));
            assert!(
                nearest == least
                    || least.zip(nearest).is_some_and(|(least, _)| least.1.distance < 0.0),
                "{rock:?}"
            );
            assert!(
                !contacts(&forms, (&rock, &hull), margin).is_empty() || least.is_none(),
                "{rock:?}"
            );
        }
    }
}

#[test]
fn a_flat_floor_has_one_normal_and_no_seam_stops_a_slide() {
    let (mut rng, mut memory) = (Rng(181), Vec::new());
    let tilted = Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [40.0; 3]);
    for (floor, map) in
        tiled_floors().iter().flat_map(|floor| [(floor, Affine::IDENTITY), (floor, tilted)])
    {
        let baked = bake(&mapped(floor, map));
        let (forms, up) = (forms(&baked.bsp(), &mut memory), linear(map, Vec3::Y));
        for _ in 0..rounds(40) {
            let rotation = if rng.one_in(2) { rng.quat() } else { [0.0, 0.0, 0.0, 1.0] };
            let rock =
                Rock::put(rng.vector(-2.0, 2.0).transform(map), rng.vector(0.25, 1.0), rotation);
            let (baked, height) = (
                rock.bake(),
                gap_along(&Vec3::ZERO.transform(map).body(), &rock.body(), v(up)) as f32,
            );
            let (margin, gap) =
                rng.pick(&[(0.0, -0.05), (0.0, -0.001), (0.05, 0.0), (0.05, 0.02), (0.05, -0.03)]);
            let laid = rock.moved(up * (gap - height));
            let found = contacts(&forms, (&laid, &laid.place(&baked)), margin);
            assert!(
                found.iter().all(|(_, patch)| (patch.normal - up).length() < 0.01),
                "a ghost for {laid:?}: {found:?}"
            );
            let deepest = found.iter().map(|(_, patch)| patch.distance()).fold(f32::MAX, f32::min);
            // A leaning tip can end under a triangle that it does not touch.
            let most = gap.max(0.7 * gap) + 2e-3;
            assert!((gap - 2e-3..most).contains(&deepest), "not {gap} for {laid:?}: {found:?}");

            let resting = rock.moved(up * -height).place(&baked);
            let slide = linear(map, Vec3 { y: 0.0, ..rng.vector(-1.0, 1.0) });
            assert_eq!(
                agreed(&forms, |level| level.sweep(&resting, slide)),
                None,
                "{rock:?} {slide:?}"
            );
            assert!(forms[0].sweep(&resting, up * (-4.0 * forms[0].slop(&resting))).is_some());
        }
    }
}

/// Such a tip is barely inside the triangle on either side, so a move along the floor seems to free it.
#[test]
fn a_sharp_tip_in_a_seam_gets_the_normal_of_the_floor() {
    let tilted = Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [40.0; 3]);
    let (floor, up) = (bake(&mapped(&tiled_floors()[2], tilted)), linear(tilted, Vec3::Y));
    let (level, mut rng) = (floor.bsp(), Rng(183));
    let spikes = (0..rounds(400)).map(|_| {
        let tip = Vec3::new(rng.range(-4e-4, 4e-4), rng.range(-2e-3, -7e-4), -1.5);
        let (lean, width) = (rng.vector(-1.0, 1.0), rng.range(0.1, 0.8));
        let rim = [(); 5].map(|()| Vec3 { y: 1.3, ..lean } + rng.vector(-width, width));
        Vec::from_iter(rim.into_iter().chain([tip]).map(|it| it.transform(tilted)))
    });
    // This one tapers by three degrees, so at the floor it is thinner than the seam's rounding.
    let needle = [
        [40.20514, 41.206_936, 40.600_643],
        [40.17085, 41.267_292, 40.569_412],
        [40.301_777, 41.10834, 40.59878],
        [40.288_803, 41.21566, 40.621_933],
        [40.242_012, 41.2498, 40.69018],
        [38.69685, 40.57514, 39.52988],
    ];
    // This one counts as free of both edges while it is still a little below the floor.
    let wedged = [
        [41.31319, 40.562866, 40.782078],
        [41.205227, 40.77848, 40.202263],
        [41.48808, 40.869488, 40.337337],
        [41.66155, 40.647305, 40.366577],
        [41.573376, 40.78668, 40.69621],
        [38.696846, 40.575096, 39.52983],
    ];
    for points in spikes.chain([needle, wedged].map(|it| it.map(Vec3::from).to_vec())) {
        let spike = BakedHull::from_points(&points).unwrap();
        let mut normals = Vec::new();
        level.contacts(&spike.hull(), 0.0).for_each(|_, patch| normals.push(patch.normal));
        let is_up = |normal: &Vec3| (*normal - up).length() < 0.01;
        assert!(!normals.is_empty() && normals.iter().all(is_up), "{points:?} {normals:?}");
    }
}
