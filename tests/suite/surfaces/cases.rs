//! Poses whose right contacts are known: some that were once wrong, crushed shapes, and very many triangles.

use widehit::{Aabb, AnyShape, BakedHull, Capsule, Manifold, Obb, Sphere, Triangle, Vec3};

use super::ramps;
use crate::support::level_checks::forms;
use crate::support::levels::{bake, block, fan, inside_out, terrain, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::{
    Kind, Prop, Sunk, WITHIN, check_level, contacts, deepest, extruded, hulls, mesh_of, push_out,
    recut, stairs,
};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn contacts_in<'a>(
    triangles: &[Triangle],
    shape: impl Into<AnyShape<'a>>,
    margin: f32,
) -> Vec<Manifold> {
    let found =
        contacts(&forms(&bake(triangles).bsp(), &mut Vec::new()), &shape.into(), margin, false);
    assert!(!found.is_empty());
    found
}

#[track_caller]
fn assert_deepest(found: &[Manifold], normal: Vec3, distance: f32) {
    let first = deepest(found).unwrap();
    assert!(
        (first.normal - normal).length() < 1e-3 && (first.distance() - distance).abs() < 1e-3,
        "{found:?}"
    );
}

#[track_caller]
fn assert_only_up(found: &[Manifold], distance: f32) {
    assert!(found.iter().all(|patch| (patch.normal - Vec3::Y).length() < WITHIN), "{found:?}");
    assert_deepest(found, Vec3::Y, distance);
}

/// Two quads that meet at x = 0.
fn seam() -> Vec<Triangle> {
    extruded(&[[-4.0, 0.0], [0.0, 0.0], [4.0, 0.0]], 4.0)
}

#[test]
fn a_crate_that_grazes_a_stair_a_kerb_or_a_ridge_is_about_that_deep() {
    let stair = extruded(&[[1.25, 0.9375], [1.25, 1.125], [1.5, 1.125]], 4.0);
    let chest = Obb::from_quat([0.876, 1.654, 1.443], [0.5; 3], [0.0, 0.1, -0.03, 1.0]);
    assert!(deepest(&contacts_in(&stair, chest, 0.02)).unwrap().distance() > -0.003);

    let chest = Obb::from_quat([-0.171, 0.778, -0.19], [0.5; 3], [0.96, -0.57, 0.52, 1.0]);
    let found = contacts_in(&block([0.0, 0.0, -1.0], [1.0, 0.25, 1.0]), chest, 0.02);
    assert!(deepest(&found).unwrap().distance() > -0.009);

    let (p, q, r, s) =
        ([-2.0, 0.0, 0.8], [0.44, 0.004, 0.38], [0.03, 0.004, -2.1], [-0.16, 4.26, -3.3]);
    let ridge = [[p, q, r], [s, r, q], [s, q, [0.457, 3.65, 0.44]], [[-2.0, -2.4, 0.8], q, p]]
        .map(|[a, b, c]| Triangle::new(a, b, c));
    let found =
        contacts_in(&ridge, Aabb::new([-0.243, 0.0027, -0.014], [0.379, 1.467, 0.927]), 0.0);
    assert!(deepest(&found).unwrap().distance() > -0.005, "{found:?}");
}

#[test]
fn a_crate_in_a_floor_of_blocks_is_only_pushed_up() {
    let turn = [-0.001_020_142_6, 0.917_245_86, -0.001_760_845_2, 0.398_316_35];
    let chest = Obb::from_quat([-0.219_581_13, 0.494_264_72, 0.863_577_6], [0.75, 0.5, 0.75], turn);
    assert_only_up(&contacts_in(&tiled_floors()[2], chest, 0.02), chest.aabb().min.y);
}

#[test]
fn a_cone_that_is_sunk_by_a_tenth_is_pushed_up() {
    let baked = BakedHull::cone(0.5, 1.0, 16).unwrap();
    let cone = baked.hull().placed([0.0, 0.4, 0.6], [0.01, 0.0, 0.0, 1.0], 1.0);
    assert_only_up(&contacts_in(&tiled_floors()[0], cone, 0.02), -0.11);
}

#[test]
fn a_cone_that_is_sunk_almost_to_its_middle_is_pushed_up() {
    let cone = BakedHull::cone(1.0, 2.0, 16).unwrap();
    for step in 0..64 {
        let height = 0.09 + f32::from(step as u8) / 1024.0;
        let found = contacts_in(&seam(), cone.hull().placed([0.0, height, 0.0], UPRIGHT, 1.0), 0.0);
        assert_only_up(&found, height - 1.0);
    }
}

#[test]
fn thin_shapes_that_pierce_a_seam_are_pushed_up() {
    let slab =
        Obb::from_quat([0.8, 0.42, 2.0], [1.0, 0.015, 0.25], [0.0, 0.0, 0.258_819, 0.965_926]);
    assert_only_up(&contacts_in(&seam(), slab, 0.02), -0.093);
    let rod = Capsule::new(slab.center - slab.axes[0], slab.center + slab.axes[0], 0.015);
    assert_only_up(&contacts_in(&seam(), rod, 0.02), -0.095);
}

#[test]
fn a_sweep_that_starts_in_a_seam_is_sent_up() {
    let (baked, half) = (bake(&seam()), Vec3::new(0.3, 0.9, 0.3));
    let (level, hull) =
        (baked.bsp(), BakedHull::from_points(&Aabb::new(-half, half).corners()).unwrap());
    for center in [Vec3::new(0.0, 0.4, 2.0), Vec3::new(0.1, 0.4, 2.0)] {
        let (obb, hull) =
            (Obb::from_quat(center, half, UPRIGHT), hull.hull().placed(center, UPRIGHT, 1.0));
        for shape in [obb.into(), obb.aabb().into(), AnyShape::from(hull)] {
            let placed = level.placed([0.0; 3], [0.0, 1.0, 0.0, 0.0], 2.0);
            let mut world = widehit::VecWorld::new();
            world.insert(placed, widehit::Layers::ALL, 0).unwrap();
            let hits = [
                level.sweep(&shape, Vec3::X).unwrap().1,
                placed.sweep(&shape, Vec3::X).unwrap().1,
                world.view().sweep(&shape, Vec3::X).unwrap().1,
                shape.sweep_against(Vec3::X, &AnyShape::from(placed)).unwrap(),
            ];
            for hit in hits {
                let is_up =
                    (hit.normal - Vec3::Y).length() < WITHIN && (hit.depth - 0.5).abs() < 1e-4;
                assert!(hit.time == 0.0 && is_up && hit.point.y.abs() < 1e-5, "{hit:?} {shape:?}");
            }
        }
    }
}

#[test]
fn the_nearest_triangle_of_a_cube_is_as_deep_as_the_cube() {
    let (cube, baked) = (Aabb::new([-0.05; 3], [0.05; 3]), bake(&block([-0.05; 3], [0.05; 3])));
    let link =
        Obb::from_quat([0.0847, -0.0513, -0.0856], [0.05, 0.03, 0.02], [5.0, -1.0, 8.0, 0.0]);
    let ((_, found), solid) =
        (baked.bsp().nearest(&link, 1.0).unwrap(), link.separation(&cube).unwrap());
    assert!(
        (found.distance + 0.004_71).abs() < 1e-5 && (found.normal - solid.normal).length() < WITHIN,
        "{found:?}"
    );
}

#[test]
fn a_ball_between_a_floor_and_a_ceiling_gets_both() {
    let slot = [seam(), extruded(&[[4.0, 0.98], [-4.0, 0.98]], 4.0)].concat();
    let found = contacts_in(&slot, Sphere::new([1.0, 0.49, 0.5], 0.5), 0.02);
    let mut sides = Vec::from_iter(
        found.iter().map(|patch| (patch.normal.y, (patch.distance() * 1e4).round())),
    );
    sides.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(sides, [(-1.0, -100.0), (1.0, -100.0)]);
}

#[test]
fn a_ball_that_is_squeezed_between_two_rails_has_a_way_out() {
    // They are not quite parallel, so their planes lead along them, and no face of theirs looks along the way out.
    let rail = |z: f32, lean: f32| {
        let edge = |x: f32, y: f32, back: f32| [x, y, z + z.signum() * back + lean * x];
        [0.04, -0.01]
            .map(|y| Triangle::new(edge(-4.0, 0.0, 0.0), edge(4.0, 0.0, 0.0), edge(0.0, y, 0.1)))
    };
    let rails = [rail(-0.47, 6e-4), rail(0.46, -6e-4)].concat();
    let prop = Prop { kind: Kind::Ball, half: Vec3::splat(0.5), rotation: UPRIGHT };
    let sunk = Sunk { prop, center: Vec3::Y * -0.004, back: Vec3::Y * -0.2 };
    for margin in [0.0, 0.02, 0.8] {
        check_level(&forms(&bake(&rails).bsp(), &mut Vec::new()), &sunk, margin);
    }
}

#[test]
fn a_corner_that_lands_in_a_crease_gets_both_planes() {
    let (triangles, hulls) = (extruded(&[[-6.0, 1.5], [0.0, 0.0], [6.0, 1.5]], 6.0), hulls());
    let rotation = [0.714_938_4, 0.547_012_9, 0.402_635_7, -0.101_503_25];
    let prop = Prop { kind: Kind::Hull(&hulls[3]), half: Vec3::splat(0.277_173_97), rotation };
    let center = Vec3::new(-0.064_101_286, 0.260_263_4, 1.278_549_9);
    let sunk = Sunk { prop, center, back: Vec3::new(-0.000_604, 0.007_423, 0.0) };
    check_level(&forms(&bake(&triangles).bsp(), &mut Vec::new()), &sunk, 0.017);
}

#[test]
fn a_box_whose_way_out_ends_at_the_foot_of_a_ramp_gets_the_ramp() {
    let half = Vec3::new(0.659_429, 0.546_135_96, 0.671_590_2);
    let prop = Prop { kind: Kind::Upright, half, rotation: UPRIGHT };
    let center = Vec3::new(-0.614_566_7, 0.496_373_18, -1.449_603_8);
    let sunk = Sunk { prop, center, back: Vec3::new(-0.005_866, 0.117_311, 0.0) };
    let triangles = recut(&mut Rng(293), &ramps(), 4);
    let found = check_level(&forms(&bake(&triangles).bsp(), &mut Vec::new()), &sunk, 0.043_527);
    assert_deepest(&found, Vec3::new(-0.45, 1.0, 0.0).normalized().unwrap(), -0.109_45);
}

#[test]
fn a_coin_where_a_crease_meets_the_rim_gets_both_edges() {
    let half = Vec3::new(0.659_303_3, 0.048_130_453, 0.659_303_3);
    let rotation = [0.045_296_31, 0.479_463_7, 0.429_808_74, -0.065_206_05];
    let prop = Prop { kind: Kind::Cylinder, half, rotation };
    let center = Vec3::new(0.141_637_7, 0.656_555_5, -6.121_438_5);
    let sunk = Sunk { prop, center, back: Vec3::new(-0.019_209, 0.120_243, 0.008_041) };
    check_level(&forms(&bake(&ramps()).bsp(), &mut Vec::new()), &sunk, 0.038_145);
}

#[test]
fn a_rod_in_terrain_leaves_by_the_rim_where_that_is_nearer() {
    let rotation = [-0.707_290_9, 0.270_805_24, 0.364_529_25, -0.122_164_845];
    let prop = Prop { kind: Kind::Capsule, half: Vec3::new(1.0, 0.010_555_318, 0.0), rotation };
    let center = Vec3::new(8.047_126, 0.034_361_48, 2.024_052_6);
    let sunk = Sunk { prop, center, back: Vec3::new(0.011_654, 0.051_253, -0.034_444) };
    let triangles = recut(&mut Rng(293), &terrain(8), 4);
    check_level(&forms(&bake(&triangles).bsp(), &mut Vec::new()), &sunk, 0.25);
}

#[test]
fn a_slab_in_stairs_leaves_over_the_nose_where_that_is_shorter() {
    let rotation = [0.279_918_07, 0.109_535_34, -0.320_367_8, 0.080_410_36];
    let center = [0.441_675_72, 0.581_999_3, -0.066_767_17];
    let slab = Obb::from_quat(center, [1.0, 0.049_555_987, 0.630_805_73], rotation);
    let push = push_out(&contacts_in(&stairs(8, 6.0), slab, 0.96), 1e-4).unwrap();
    assert!((push.length() - 0.142).abs() < 2e-3, "{push:?}");
}

#[test]
fn a_ball_beside_the_crease_of_a_valley_takes_no_normal_from_a_sliver() {
    let slope = |x: f32, z: f32| [x, x.abs() / 4.0, z];
    let triangles = [
        Triangle::new(slope(0.0, -4.0), slope(0.0, 4.0), slope(4.0, 0.0)),
        Triangle::new(slope(0.0, -4.0), slope(-8e-4, 0.0), slope(0.0, 4.0)),
        Triangle::new(slope(-8e-4, 0.0), slope(-4.0, -4.0), slope(-4.0, 4.0)),
    ];
    let ball = Sphere::new([0.090_790_27, 0.350_714_12, 0.0], 0.363_683_2);
    for patch in contacts_in(&triangles, ball, 0.0) {
        assert!((patch.normal.x.abs() / patch.normal.y - 0.25).abs() < WITHIN, "{patch:?}");
    }
}

#[test]
fn a_crushed_shape_gets_the_depth_of_each_side() {
    let (mut rng, hulls) = (Rng(300), hulls());
    let floors = [
        tiled_floors()[1].clone(),
        tiled_floors()[2].clone(),
        recut(&mut rng, &extruded(&[[-8.0, 0.0], [8.0, 0.0]], 8.0), 8),
    ];
    for (floor, is_flipped) in floors.iter().flat_map(|floor| [(floor, false), (floor, true)]) {
        // The ceiling is the floor's mirror image, whichever way its triangles face.
        let over = |Vec3 { x, y, z }: Vec3| Vec3::new(z + 0.25, 1.0 - y, x);
        let ceiling = Vec::from_iter(floor.iter().map(|it| Triangle::from(it.corners().map(over))));
        let baked = bake(
            &[floor.clone(), if is_flipped { inside_out(&ceiling) } else { ceiling }].concat(),
        );
        let mut memory = Vec::new();
        let forms = forms(&baked.bsp(), &mut memory);
        for _ in 0..rounds(40) {
            let (prop, [below, above]) =
                (Prop::random(&mut rng, 1.0, &hulls), [(); 2].map(|()| rng.power(-9, -2) * 0.9));
            let scale =
                (1.0 + below + above) / (prop.reach_below(Vec3::Y) + prop.reach_below(-Vec3::Y));
            let prop = Prop { half: prop.half * scale, ..prop };
            if prop.size() > 4.0 {
                continue;
            }
            let center = Vec3 { y: prop.reach_below(Vec3::Y) - below, ..rng.vector(-1.0, 1.0) };
            let (found, tolerance) =
                (contacts(&forms, &prop.at(center), 0.02, false), prop.tolerance(center, 8.0));
            assert!(
                found.iter().all(|patch| patch.normal.y.abs() > 0.9999),
                "ghost {prop:?} {center:?} {found:?}"
            );
            for (side, depth) in [(1.0, below), (-1.0, above)] {
                let own = found.iter().filter(|patch| patch.normal.y * side > 0.0);
                let least = own.map(Manifold::distance).fold(0.0, f32::min);
                assert!(
                    (least + depth).abs() <= tolerance,
                    "depth {least}, not {depth}: {prop:?} {center:?} {found:?}"
                );
            }
        }
    }
}

/// The lower half of a ball about (0, 1, 0), from within.
fn bowl() -> Vec<Triangle> {
    let mut rng = Rng(310);
    let below = |_| Vec3::Y + (rng.vector(-1.0, 1.0) - Vec3::Y * 1.5).normalized().unwrap();
    let baked = BakedHull::from_points(&Vec::from_iter((0..250).map(below))).unwrap();
    let mesh = inside_out(&mesh_of(&baked.hull()));
    mesh.into_iter().filter(|it| it.normal().unwrap().y > 0.5).collect()
}

#[test]
fn a_fine_bowl_has_more_planes_than_are_kept_and_none_is_a_ghost() {
    let (triangles, mut rng, mut memory) = (bowl(), Rng(301), Vec::new());
    let baked = bake(&triangles);
    let forms = forms(&baked.bsp(), &mut memory);
    for _ in 0..rounds(8) {
        let prop = Prop {
            kind: crate::support::surfaces::Kind::Ball,
            half: Vec3::splat(rng.range(0.5, 0.95)),
            rotation: UPRIGHT,
        };
        let down = (rng.vector(-0.2, 0.2) - Vec3::Y).normalized().unwrap();
        let sunk =
            Sunk::dropped(&forms[0], prop, widehit::Ray::new(Vec3::Y, down), rng.power(-9, -3))
                .unwrap();
        let margin = rng.pick(&[0.0, 0.05]);
        for patch in check_level(&forms, &sunk, margin) {
            let is_face = |it: &Triangle| (it.normal().unwrap() - patch.normal).length() <= WITHIN;
            let is_on_rim = patch.normal.y < 0.8;
            assert!(is_on_rim || triangles.iter().any(is_face), "a ghost: {patch:?} {sunk:?}");
        }
    }
}

#[test]
fn thousands_of_triangles_in_touch_all_have_their_plane() {
    let chest = Obb::from_quat([0.0, 0.45, 0.0], [0.5; 3], [0.0, 0.3, 0.0, 1.0]);
    let baked = bake(&fan(5_000));
    let (level, mut found) = (baked.bsp(), Vec::new());
    level.contacts(&chest, 0.02).for_each(|_, patch| found.push(*patch));
    assert_eq!((found.len(), level.contacts(&chest, 0.02).merged().count()), (5_000, 1));
    assert_only_up(&found, -0.05);

    // The same as a peak, whose apex is in the chest's bottom.
    let lowered = |corner: Vec3| corner - Vec3::Y * (corner.length() / 4.0);
    let peak =
        Vec::from_iter(fan(2_000).iter().map(|it| Triangle::from(it.corners().map(lowered))));
    assert_only_up(&contacts_in(&peak, chest, 0.02), -0.05);
}

#[test]
fn a_ball_in_a_ring_of_a_hundred_spikes_rests_on_them_all() {
    let spike =
        |it: &Triangle| Triangle::new(it.b * 0.06, it.b * 0.07 - Vec3::Y, it.c * 0.07 - Vec3::Y);
    let found = contacts_in(
        &Vec::from_iter(fan(100).iter().map(spike)),
        Sphere::new([0.0, 0.79, 0.0], 1.0),
        0.0,
    );
    assert_eq!(found.len(), 100);
    assert!(
        found
            .iter()
            .all(|it| (it.normal.y - 0.8).abs() < 0.005 && (it.distance() + 0.008).abs() < 2e-4),
        "{found:?}"
    );
}

#[test]
fn an_endless_box_has_contacts() {
    let water = Aabb::new([f32::NEG_INFINITY, -0.25, f32::NEG_INFINITY], [f32::INFINITY; 3]);
    let (baked, mut found) = (bake(&seam()), Vec::new());
    baked.bsp().contacts(&water, 0.0).for_each(|_, patch| found.push(*patch));
    assert_eq!(found.len(), seam().len());
    assert_only_up(&found, -0.25);
}
