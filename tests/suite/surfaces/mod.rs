//! The contacts of sunk shapes with surfaces. This file holds random poses in levels to the contract.

mod cases;
pub mod colliders;
mod curved;
mod landings;
mod merged;

use widehit::{BakedHull, Bsp, Manifold, Obb, Triangle, Vec3};

use crate::support::level_checks::forms;
use crate::support::levels::{
    bake, block, hall, hexahedron, inside_out, terrain, tiled_floors, turned,
};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{
    Maker, PLAIN, Sunk, WITHIN, check_level, contacts, deepest, extruded, hulls, largest, mesh_of,
    push_out, recut, stairs,
};

/// `.ci/full` makes these more than a million in all.
const POSES: usize = 100;

/// The fastest form of a level, and one of the others. Each takes its turn to agree with it.
fn in_turn<'a>(forms: &[Bsp<'a>], round: usize) -> [Bsp<'a>; 2] {
    [forms[forms.len() - 1], forms[round % (forms.len() - 1)]]
}

/// Gives `check` the forms of a level and a shape that has sunk into it, so many times.
fn each_pose(
    (triangles, unit): (&[Triangle], f32),
    (make, hulls): (Maker, &[BakedHull]),
    count: usize,
    mut check: impl FnMut(&[Bsp], &Sunk, &mut Rng),
) {
    let (baked, mut memory, mut rng) = (bake(triangles), Vec::new(), Rng(triangles.len() as u64));
    let forms = forms(&baked.bsp(), &mut memory);
    for round in 0..rounds(count) {
        let sunk = std::iter::repeat_with(|| {
            let prop = make(&mut rng, unit, hulls);
            Sunk::random(&mut rng, &forms[forms.len() - 1], triangles, prop)
        });
        let sunk = sunk.take(1000).flatten().next().expect("nothing can be dropped here");
        check(&in_turn(&forms, round), &sunk, &mut Rng(rng.bits()));
    }
}

fn margin(rng: &mut Rng, sunk: &Sunk) -> f32 {
    rng.pick(&[0.0, 0.02 * sunk.prop.size(), 4.0 * sunk.back.length()])
}

fn drop_into(triangles: &[Triangle], unit: f32, hulls: &[BakedHull]) {
    each_pose((triangles, unit), (PLAIN, hulls), POSES, |forms, sunk, rng| {
        check_level(forms, sunk, margin(rng, sunk));
    });
}

fn kerb() -> Vec<Triangle> {
    [extruded(&[[-4.0, 0.0], [4.0, 0.0]], 4.0), block([0.0, -0.5, -1.0], [1.0, 0.25, 1.0])].concat()
}

fn valley(rise: f32) -> Vec<Triangle> {
    extruded(&[[-6.0, 6.0 * rise], [0.0, 0.0], [6.0, 6.0 * rise]], 6.0)
}

fn ramps() -> Vec<Triangle> {
    extruded(&[[-6.0, 0.0], [-1.0, 0.0], [0.0, 0.05], [1.0, 0.5], [2.0, 0.55], [6.0, 0.55]], 6.0)
}

/// Boxes and loose triangles that cut through each other.
fn tangle() -> Vec<Triangle> {
    let mut rng = Rng(291);
    let mut piece = |index: usize| {
        let frame = Obb::from_quat(rng.vector(-3.0, 3.0), rng.vector(0.3, 1.5), rng.quat());
        hexahedron(frame.corners()).into_iter().take(if index.is_multiple_of(2) { 12 } else { 1 })
    };
    (0..24).flat_map(&mut piece).collect()
}

#[test]
fn dropped_on_stairs_and_kerbs() {
    for triangles in [stairs(8, 3.0), kerb(), turned(&stairs(8, 3.0), 1.0, 40.0)] {
        drop_into(&triangles, 1.0, &hulls());
        drop_into(&recut(&mut Rng(292), &triangles, 4), 1.0, &hulls());
    }
}

#[test]
fn dropped_in_valleys_and_on_terrain() {
    for triangles in [valley(0.05), valley(1.0), valley(3.0), ramps(), terrain(8)] {
        drop_into(&triangles, 1.0, &hulls());
        drop_into(&recut(&mut Rng(293), &triangles, 4), 1.0, &hulls());
    }
}

#[test]
fn dropped_among_blocks_and_crossing_triangles() {
    for (triangles, unit) in [(hall(), 1.0), (tangle(), 1.0), (turned(&hall(), 1e-3, 0.0), 1e-3)] {
        drop_into(&triangles, unit, &hulls());
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn dropped_in_real_levels() {
    let mut hulls = hulls();
    hulls.extend(["panda_link1", "panda_link6"].map(|name| {
        let corners = crate::support::data::triangles(&format!("meshes/{name}.obj"))
            .into_iter()
            .flat_map(|it| it.corners());
        let link = BakedHull::from_points_limited(&Vec::from_iter(corners), 48).unwrap();
        let bounds = link.hull().aabb();
        let points = link
            .hull()
            .vertices()
            .map(|at| (at - bounds.center()) * (3.0 / bounds.size().length()));
        BakedHull::from_points(&Vec::from_iter(points)).unwrap()
    }));
    for (name, _, unit) in crate::support::data::WALKED_LEVELS {
        drop_into(&crate::support::data::triangles(&format!("levels/{name}.obj")), unit, &hulls);
    }
}

/// Checks that the shape is only pushed out of the planes through the origin that have these `normals`, and by as
/// much as it is in each.
fn assert_only_planes(found: &[Manifold], sunk: &Sunk, normals: &[Vec3], far: f32) {
    let tolerance = sunk.prop.tolerance(sunk.center, far);
    let is_along =
        |patch: &Manifold, normal: Vec3| (patch.normal - normal).length() <= 2.0 * WITHIN;
    for patch in found {
        assert!(
            normals.iter().any(|&normal| is_along(patch, normal)),
            "a ghost: {patch:?} {sunk:?}"
        );
    }
    let gaps = Vec::from_iter(
        normals.iter().map(|&normal| sunk.center.dot(normal) - sunk.prop.reach_below(normal)),
    );
    let least = gaps.iter().copied().fold(f32::MAX, f32::min);
    let depth = deepest(found).map_or(0.0, |it| it.distance());
    assert!((depth - least).abs() <= tolerance, "depth {depth}, not {least}: {sunk:?} {found:?}");
    for (&normal, gap) in normals.iter().zip(gaps) {
        let least = found
            .iter()
            .filter(|patch| is_along(patch, normal))
            .map(Manifold::distance)
            .fold(f32::MAX, f32::min);
        assert!(
            least >= gap - tolerance,
            "too deep in a plane, {least} for {gap}: {sunk:?} {found:?}"
        );
    }
}

/// Sinks shapes near the origin into a surface of planes with these `normals`, each by up to 45% of its height.
fn sink_into_planes(triangles: &[Triangle], normals: &[Vec3], make: Maker) {
    let (baked, mut memory, mut rng, hulls) = (bake(triangles), Vec::new(), Rng(294), hulls());
    let (forms, far) = (forms(&baked.bsp(), &mut memory), largest(&baked.bsp().aabb()));
    for round in 0..rounds(POSES) {
        let prop = make(&mut rng, 1.0, &hulls);
        let depths = Vec::from_iter(normals.iter().map(|&normal| {
            let height = prop.reach_below(normal) + prop.reach_below(-normal);
            let share = if rng.one_in(3) { rng.range(0.0, 0.45) } else { rng.power(-12, -3) };
            height * if normals.len() > 1 { share / 2.0 } else { share }
        }));
        let mut center = rng.vector(-2.0, 2.0);
        if rng.one_in(3) {
            // Its middle or its side is at a seam, or a hair beyond.
            center =
                Vec3::from(center.to_array().map(f32::round)) + prop.half * rng.pick(&[0.0, 1.0]);
            center += rng.vector(-1.0, 1.0) * rng.power(-24, -4);
        }
        let place = |mut center: Vec3, share: f32| {
            for (&normal, depth) in normals.iter().zip(&depths).cycle().take(2000) {
                center += normal * (prop.reach_below(normal) - depth * share - center.dot(normal));
                if normals.len() == 1 {
                    break;
                }
            }
            center
        };
        let center = place(center, 1.0);
        let sunk = Sunk { prop, center, back: place(center, 0.0) - center };
        let margin = margin(&mut rng, &sunk);
        assert_only_planes(
            &check_level(&in_turn(&forms, round), &sunk, margin),
            &sunk,
            normals,
            far,
        );
    }
}

#[test]
fn a_flat_floor_is_one_plane_however_it_is_cut() {
    let floor = extruded(&[[-8.0, 0.0], [8.0, 0.0]], 8.0);
    let cuts = [0, 6, 10].map(|times| recut(&mut Rng(295), &floor, times));
    for triangles in tiled_floors().iter().chain(&cuts) {
        sink_into_planes(triangles, &[Vec3::Y], PLAIN);
    }
}

#[test]
fn valleys_and_corners_are_their_planes_however_they_are_cut() {
    let slopes = |rise: f32| [-rise, rise].map(|x| Vec3::new(x, 1.0, 0.0).normalized().unwrap());
    for times in [0, 6] {
        for rise in [0.25, 1.0, 2.0] {
            sink_into_planes(&recut(&mut Rng(296), &valley(rise), times), &slopes(rise), PLAIN);
        }
        let room = inside_out(&block([0.0; 3], [6.0; 3]));
        sink_into_planes(&recut(&mut Rng(297), &room, times), &[Vec3::X, Vec3::Y, Vec3::Z], PLAIN);
    }
}

#[test]
fn edges_give_one_way_out_however_they_are_cut() {
    for triangles in [stairs(8, 6.0), kerb(), ramps()] {
        let finer = bake(&recut(&mut Rng(298), &triangles, 7));
        each_pose((&triangles, 1.0), (PLAIN, &hulls()), POSES, |forms, sunk, _| {
            let (bounds, margin) = (forms[0].aabb(), 4.0 * sunk.back.length());
            let from_rim = (bounds.max.x - sunk.center.x)
                .min(sunk.center.x - bounds.min.x)
                .min(bounds.max.z - sunk.center.z.abs());
            if from_rim < sunk.prop.size() {
                return;
            }
            let tolerance = sunk.prop.tolerance(sunk.center, largest(&bounds));
            let found = [forms[0], finer.bsp()]
                .map(|level| contacts(&[level], &sunk.shape(), margin, false));
            let [coarse, fine] =
                found.each_ref().map(|it| push_out(it, tolerance / 4.0).unwrap().length());
            assert!((coarse - fine).abs() <= tolerance, "cut: {coarse} {fine} {sunk:?} {found:?}");
        });
    }
}

#[test]
fn a_convex_mesh_is_as_deep_as_its_hull() {
    let mut solids = hulls();
    solids.push(
        BakedHull::from_points(&Obb::from_quat([0.0; 3], [0.6; 3], [0.0, 0.0, 0.0, 1.0]).corners())
            .unwrap(),
    );
    for (solid, times) in solids.iter().flat_map(|solid| [(solid.hull(), 0), (solid.hull(), 3)]) {
        let mesh = mesh_of(&solid);
        each_pose(
            (&recut(&mut Rng(299), &mesh, times), 1.0),
            (PLAIN, &hulls()),
            POSES,
            |forms, sunk, rng| {
                let (found, gap) = (
                    check_level(forms, sunk, margin(rng, sunk)),
                    solid.separation(&sunk.shape()).unwrap(),
                );
                let distance = deepest(&found).map_or(0.0, |it| it.distance());
                let tolerance = sunk.prop.tolerance(sunk.center, 1.0);
                assert!(
                    (distance.min(0.0) - gap.distance.min(0.0)).abs() <= tolerance,
                    "hull: {distance} {gap:?} {sunk:?} {found:?}"
                );
            },
        );
    }
}
