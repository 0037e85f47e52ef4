//! A level's closest points, separations and contacts.

use std::ops::ControlFlow;

use widehit::traits::{Collider, Collides};
use widehit::{Aabb, Affine, Bsp, Capsule, Cylinder, Obb, Sphere, Triangle, Vec3, include_bsp};

use crate::support::contact_checks::gap_along;
use crate::support::level_checks::{self as checks, forms};
use crate::support::levels::{
    awkward_levels, bake, block, fan, hall, inside_out, mapped, rays, tiled_floors,
};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, linear};
use crate::support::vector::v;

macro_rules! each_volume {
    ($check:ident($($argument:expr),*)) => {{
        $check::<Sphere>($($argument),*);
        $check::<Capsule>($($argument),*);
        $check::<Aabb>($($argument),*);
        $check::<Obb>($($argument),*);
        $check::<Cylinder>($($argument),*);
    }};
}

fn match_brute_force(level: &Bsp, count: usize) {
    fn check<S: Sample + Collider>(forms: &[Bsp], center: Vec3, size: f32, rng: &mut Rng)
    where
        Triangle: Collides<S>,
    {
        let shape = S::placed(center, rng.vector(0.2, 1.0) * size, rng.quat());
        checks::contacts(forms, &shape, size * rng.pick(&[0.0, 0.05, 1.0]));
    }
    let (mut rng, mut memory) = (Rng(145), Vec::new());
    let triangles =
        Vec::from_iter((0..level.triangle_count()).filter_map(|index| level.triangle(index)));
    let (forms, unit) = (forms(level, &mut memory), level.aabb().size().length() / 100.0);
    for ray in rays(&mut rng, &triangles, count) {
        let (point, size) =
            (ray.origin + ray.direction * (unit * rng.power(-3, 8)), unit * rng.power(-1, 3));
        checks::closest_point(&forms, point, unit * rng.pick(&[0.0, 3.0, f32::INFINITY]));
        check::<Vec3>(&forms, ray.origin, size, &mut rng);
        each_volume!(check(&forms, ray.origin, size, &mut rng));
    }
}

#[test]
fn awkward_levels_match_brute_force() {
    for triangles in awkward_levels() {
        match_brute_force(&bake(&triangles).bsp(), rounds(40));
    }
}

#[test]
fn the_first_releases_files_match_brute_force() {
    for bytes in [
        include_bsp!("../../data/version-1.bsp") as &[u8],
        include_bsp!("../../data/version-1-far.bsp"),
    ] {
        match_brute_force(&Bsp::from_bytes(bytes).unwrap(), rounds(40));
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn real_levels_match_brute_force() {
    for (name, ..) in crate::support::data::WALKED_LEVELS {
        let triangles = crate::support::data::triangles(&format!("levels/{name}.obj"));
        match_brute_force(&bake(&triangles).bsp(), rounds(10));
    }
}

/// Lays shapes on planes through the origin of `map`, which have these `normals` before it.
fn only_these_normals<S: Sample + Collider>(forms: &[Bsp], map: Affine, normals: &[Vec3])
where
    Triangle: Collides<S>,
{
    let (mut rng, origin) = (Rng(146), Vec3::ZERO.transform(map));
    let normals = Vec::from_iter(normals.iter().map(|&normal| linear(map, normal)));
    for _ in 0..rounds(60) {
        let rotation = if rng.one_in(2) { rng.quat() } else { [0.0, 0.0, 0.0, 1.0] };
        let mut center = rng.vector(-2.0, 2.0);
        let half = rng.vector(0.25, 1.0);
        if rng.one_in(2) {
            // Its middle or its side is at a seam, or a hair beyond.
            center = Vec3::from(center.to_array().map(f32::round)) + half * rng.pick(&[0.0, 1.0]);
            center += rng.vector(-1.0, 1.0) * rng.power(-24, -4);
        }
        let mut shape = S::placed(center.transform(map), half, rotation);
        let (margin, gap) =
            rng.pick(&[(0.0, -0.1), (0.0, -0.001), (0.05, 0.0), (0.05, 0.02), (0.05, -0.03)]);
        for &normal in &normals {
            let height = gap_along(&origin.body(), &shape.body(), v(normal)) as f32;
            shape = shape.shifted(normal * (gap - height));
        }
        let found = checks::contacts(forms, &shape, margin);
        for (face, patch) in &found {
            let is_real = normals.iter().any(|normal| (patch.normal - *normal).length() < 0.01);
            assert!(is_real, "a ghost on {face:?}: {patch:?} for {shape:?} within {margin}");
        }
        // In a corner, the deepest part of the shape may be behind another wall.
        let slack = 2e-3 + if normals.len() > 1 { gap.abs() } else { 0.0 };
        for normal in &normals {
            let on_plane = found.iter().filter(|(_, patch)| patch.normal.dot(*normal) > 0.99);
            let deepest = on_plane.map(|(_, patch)| patch.distance()).fold(f32::MAX, f32::min);
            assert!(
                (gap - 2e-3..gap + slack).contains(&deepest),
                "{deepest}, not {gap}, for {shape:?}: {found:?}"
            );
        }
        let (_, least) = forms[0].nearest(&shape, margin).unwrap();
        assert!(
            (gap - 2e-3..gap + slack).contains(&least.distance),
            "{least:?}, not {gap}, for {shape:?}"
        );
    }
}

fn maps() -> [Affine; 2] {
    [
        Affine::IDENTITY,
        Affine::from_scale_rotation_translation([1.0; 3], [0.3, 0.5, 0.1, 0.8], [40.0; 3]),
    ]
}

#[test]
fn a_flat_floor_has_one_normal_however_it_is_cut() {
    for (floor, map) in tiled_floors().iter().flat_map(|floor| maps().map(|map| (floor, map))) {
        let (baked, mut memory) = (bake(&mapped(floor, map)), Vec::new());
        let forms = forms(&baked.bsp(), &mut memory);
        each_volume!(only_these_normals(&forms, map, &[Vec3::Y]));
    }
}

#[test]
fn the_corner_of_a_room_has_the_normals_of_its_walls() {
    let (floor, turn) = (&tiled_floors()[1], |axis: Vec3| [axis.x, axis.y, axis.z, 1.0]);
    let side = |rotation| {
        mapped(floor, Affine::from_scale_rotation_translation([1.0; 3], rotation, [0.0; 3]))
    };
    let crossing = [floor.clone(), side(turn(-Vec3::Z)), side(turn(Vec3::X))].concat();
    for (room, map) in [inside_out(&block([0.0; 3], [9.0; 3])), crossing]
        .iter()
        .flat_map(|room| maps().map(|map| (room, map)))
    {
        let (baked, mut memory) = (bake(&mapped(room, map)), Vec::new());
        let forms = forms(&baked.bsp(), &mut memory);
        each_volume!(only_these_normals(&forms, map, &[Vec3::X, Vec3::Y, Vec3::Z]));
        // The first triangle of the floor that this touches lies behind a wall.
        let chest = Aabb::new([0.0; 3], [0.649_873_4, 1.723_779_9, 0.983_108_04]);
        for (_, patch) in
            checks::contacts(&forms, &chest, 0.05).iter().filter(|_| map == Affine::IDENTITY)
        {
            assert!([Vec3::X, Vec3::Y, Vec3::Z].contains(&patch.normal), "{patch:?}");
        }
    }
}

#[test]
fn hundreds_of_contacts_have_no_ghost() {
    let (baked, mut memory) = (bake(&fan(700)), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    let chest = Obb::from_quat([0.1, 0.45, 0.2], [0.5; 3], [0.0, 0.3, 0.0, 1.0]);
    let found = [
        checks::contacts(&forms, &chest, 0.0),
        checks::contacts(&forms, &Sphere::new([0.02, 0.9, 0.01], 1.0), 0.0),
    ];
    assert_eq!(found[0].len(), 700);
    assert!(found.iter().flatten().all(|(_, patch)| patch.normal.y > 0.9999), "{:?}", found[1]);

    let mut seen = 0;
    let stopped = forms[0].contacts(&chest, 0.0).try_for_each(|face, _| {
        seen += 1;
        if seen == 40 { ControlFlow::Break(face) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((stopped, seen), (ControlFlow::Break(found[0][39].0), 40));
}

#[test]
fn a_real_edge_and_a_real_corner_keep_their_normals() {
    let (baked, mut memory) = (bake(&block([-4.0; 3], [0.0; 3])), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    for (nearest, normal) in
        [(-Vec3::Z, Vec3::new(0.6, 0.8, 0.0)), (Vec3::ZERO, Vec3::new(2.0, 1.0, 2.0) / 3.0)]
    {
        let found = checks::contacts(&forms, &Sphere::new(nearest + normal * 0.9, 1.0), 0.0);
        for (_, patch) in found {
            assert!(
                (patch.normal - normal).length() < 1e-5 && (patch.distance() + 0.1).abs() < 1e-5,
                "{patch:?}"
            );
        }
    }
}

/// Each of the crossing triangles makes another's normal a ghost. A floor that is barely touched is no answer.
#[test]
fn a_shape_deep_in_a_tangle_gets_a_deep_contact() {
    let mut rng = Rng(151);
    for _ in 0..rounds(200) {
        let needle = |_| {
            let (along, width) =
                (rng.vector(-3.0, 3.0), rng.vector(-1.0, 1.0) * rng.pick(&[0.0, 1.0]));
            Triangle::new(along, -along, along * 0.5 + width)
        };
        let mut tangle = Vec::from_iter((0..3).map(needle));
        tangle.extend(block([-9.0; 3], [9.0, -1.0, 9.0]));
        let (baked, mut memory) = (bake(&tangle), Vec::new());
        let found =
            checks::contacts(&forms(&baked.bsp(), &mut memory), &Sphere::new([0.0; 3], 1.0), 0.0);
        assert!(found.iter().any(|(_, patch)| patch.distance() < -0.5), "{tangle:?}: {found:?}");
    }
}

#[test]
fn nothing_is_near_an_empty_shape_or_in_an_empty_level() {
    let (baked, nothing, ball) = (bake(&hall()), bake(&[]), Sphere::new([0.0; 3], 1.0));
    for (level, shape) in [
        (baked.bsp(), Sphere::EMPTY),
        (baked.bsp(), Sphere::new([f32::NAN; 3], 1.0)),
        (nothing.bsp(), ball),
    ] {
        assert_eq!(level.nearest(&shape, f32::INFINITY), None);
        level.contacts(&shape, f32::INFINITY).for_each(|face, _| panic!("{face:?}"));
    }
    for (point, limit) in [(Vec3::splat(f32::NAN), 9.0), (Vec3::ZERO, f32::NAN), (Vec3::ZERO, -1.0)]
    {
        assert_eq!(baked.bsp().closest_point(point, limit), None);
    }
    assert_eq!(baked.bsp().nearest(&ball, f32::NAN), None);
}
