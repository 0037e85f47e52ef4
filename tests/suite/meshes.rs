//! Triangles against triangles, and levels against levels.

use widehit::{
    AnyShape, Backend, Error, HeightField, Layers, Obb, PlacedBsp, Swing, Triangle, Vec3, VecBatch,
    VecWorld,
};

use crate::support::contact_checks::{Judge, hard_pair};
use crate::support::levels::{awkward_levels, bake, block, fan, terrain};
use crate::support::meshes::{Place, check, check_casts};
use crate::support::oracle::judge_overlap;
use crate::support::rng::Rng;
use crate::support::touching::near_touching;
use crate::support::{data, rounds};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const HOME: Place = (Vec3::ZERO, UPRIGHT, 1.0);

fn cube(half: f32) -> Vec<Triangle> {
    block([-half; 3], [half; 3])
}

/// Two on a coarse grid in one plane, so that many share a corner or an edge, or have no area.
fn coplanar(rng: &mut Rng) -> (Triangle, Triangle) {
    let axes = [(); 2].map(|()| Vec3::from([(); 3].map(|()| rng.below(5) as f32 - 2.0)));
    let mut one = || {
        Triangle::from(
            [(); 3].map(|()| axes[0] * rng.below(5) as f32 + axes[1] * rng.below(5) as f32),
        )
    };
    (one(), one())
}

#[test]
fn near_touching_triangles() {
    let (mut rng, mut touching) = (Rng(330), 0);
    let pairs = Vec::from_iter((0..rounds(6_000)).map(|round| match round % 3 {
        0 => coplanar(&mut rng),
        1 => near_touching(&mut rng),
        _ => hard_pair(&mut rng),
    }));
    for pair @ (a, b) in &pairs {
        let Some(mut judge) = Judge::new(pair) else { continue };
        let (touches, gap) = (a.intersects(b), a.separation(b).unwrap());
        judge_overlap(a, b, touches);
        judge.separation(&gap);
        assert!(touches || gap.distance > 0.0, "{gap:?} {pair:?}");
        touching += usize::from(touches);
    }
    assert!((pairs.len() / 4..pairs.len() * 7 / 8).contains(&touching), "{touching}");

    let (first, second): (VecBatch<Triangle>, VecBatch<Triangle>) = pairs.iter().copied().unzip();
    for backend in Backend::available() {
        let mut words = vec![0; pairs.len().div_ceil(64)];
        let hits = first.with_backend(backend).overlaps_pairwise(&second, &mut words).unwrap();
        assert!(
            hits.ones().eq((0..pairs.len()).filter(|&at| pairs[at].0.intersects(&pairs[at].1)))
        );
    }
}

#[test]
fn two_slivers_along_one_line_have_a_true_normal() {
    let a = Triangle::new(
        [-0.00011958981, 0.00097333035, 5.6679244e-5],
        [-0.00054328673, -0.000489078, -0.00078562554],
        [-0.00038868093, 3.913339e-5, -0.0004778916],
    );
    let b = Triangle::new(
        [-0.00049162144, -0.00031634438, -0.0006826213],
        [-0.0003450386, 0.00018983895, -0.0003910989],
        [-0.00038868038, 3.9134145e-5, -0.0004778932],
    );
    Judge::new(&(a, b)).unwrap().separation(&a.separation(&b).unwrap());
}

#[test]
fn one_inside_the_other_is_told_by_a_corner() {
    let (large, small) = (bake(&cube(2.0)), bake(&cube(0.5)));
    let (large, small) = (large.bsp(), small.bsp());
    assert!(!large.intersects(&small));
    assert!((large.separation(&small, f32::INFINITY).unwrap().1.distance - 1.5).abs() < 1e-6);
    assert!(
        large.is_solid(small.triangle(0).unwrap().a)
            && !small.is_solid(large.triangle(0).unwrap().a)
    );
}

#[test]
fn a_triangle_without_area_is_a_point() {
    let (baked, dot) = (bake(&cube(0.5)), |x: f32| Triangle::from([[x, 0.0, 0.0]; 3]));
    let level = baked.bsp();
    assert!(!level.query(&dot(3.0)).any() && level.query(&dot(0.5)).any());
    assert_eq!([3.0, 0.5].map(|x| level.nearest(&dot(x), 9.0).unwrap().1.distance), [2.5, 0.0]);
    // A level skips a triangle that repeats a corner, but keeps one whose corners lie in a line.
    let needle = |x: f32| [Triangle::new([x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x + 2.0, 0.0, 0.0])];
    assert!(check([&cube(0.5), &needle(3.0)], [HOME; 2]).is_empty());
    assert_eq!(check([&cube(0.5), &needle(0.5)], [HOME; 2]).len(), 2);
}

#[test]
fn crossing_triangles_are_all_listed() {
    let (large, small) = (cube(1.0), cube(0.5));
    let pairs = check([&large, &small], [HOME, (Vec3::Z, UPRIGHT, 1.0)]);
    let listed = |side: usize| {
        Vec::from_iter((0..12).filter(|&index| pairs.iter().any(|pair| pair[side] == index)))
    };
    let facing = |mesh: &[Triangle], wanted: fn(f32) -> bool| {
        Vec::from_iter((0..12).filter(|&index| wanted(mesh[index as usize].normal().unwrap().z)))
    };
    assert_eq!(
        [listed(0), listed(1)],
        [facing(&large, |z| z == 1.0), facing(&small, |z| z == 0.0)]
    );

    let (large, small) = (bake(&large), bake(&small));
    let (large, small) = (large.bsp(), small.bsp());
    let refusal =
        large.touching_triangles(small.placed(Vec3::Z, UPRIGHT, 1.0), &mut [[0; 2]; 3]).err();
    assert_eq!(refusal, Some(Error::BufferTooSmall { needed: pairs.len(), found: 3 }));
}

#[test]
fn two_meshes_give_what_every_pair_of_triangles_does() {
    let (mut rng, mut touching) = (Rng(331), 0);
    let mut meshes = awkward_levels();
    meshes.retain(|mesh| mesh.len() < 400);
    meshes.extend([cube(1.0), fan(24), terrain(7)]);
    for _ in 0..rounds(120) {
        let pair = [(); 2].map(|()| &meshes[rng.below(meshes.len())][..]);
        let [first, second] = pair.map(|mesh| bake(mesh).bsp().aabb());
        let (size, far) = (first.size().length(), rng.pick(&[0.0, 0.0, 1.0, 300.0]));
        let home = (
            rng.vector(-far, far) * size,
            rng.pick(&[UPRIGHT, rng.clone().quat()]),
            rng.pick(&[1.0, -0.5, 3.0]),
        );
        let places = match rng.below(4) {
            // Faces lie on each other.
            0 => [
                HOME,
                (
                    rng.pick(&[Vec3::ZERO, Vec3::X, Vec3::Y]),
                    rng.pick(&[UPRIGHT, [0.0, 1.0, 0.0, 0.0]]),
                    1.0,
                ),
            ],
            _ => {
                let (rotation, scale) = (
                    rng.quat(),
                    (size * home.2 / second.size().length()).clamp(-1e3, 1e3) * rng.range(0.2, 1.5),
                );
                let center = |mesh: &[Triangle], (at, turn, scale): Place| {
                    bake(mesh).bsp().placed(at, turn, scale).aabb().center()
                };
                let offset = center(pair[0], home) - center(pair[1], (Vec3::ZERO, rotation, scale));
                [home, (offset + rng.vector(-0.7, 0.7) * (size * home.2), rotation, scale)]
            }
        };
        touching += usize::from(!check(pair, places).is_empty());
    }
    assert!((rounds(20)..rounds(100)).contains(&touching), "{touching}");
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn a_real_mesh_that_grazes_itself() {
    let (mut rng, spot) = (Rng(332), data::triangles("meshes/spot.obj"));
    let baked = bake(&spot);
    for _ in 0..rounds(3) {
        let (level, rotation, away) = (baked.bsp(), rng.quat(), rng.direction().round());
        let steps = (0..300_u16).rev().map(|step| away * (f32::from(step) / 100.0));
        let offset = steps
            .into_iter()
            .find(|&at| level.intersects(level.placed(at, rotation, 1.0)))
            .unwrap();
        assert!(!check([&spot; 2], [HOME, (offset, rotation, 1.0)]).is_empty());
        assert!(check([&spot; 2], [HOME, (offset + away / 100.0, rotation, 1.0)]).is_empty());
    }
}

#[test]
fn fields_tags_and_worlds_take_part() {
    let field = HeightField::new(vec![0.0; 81], [9, 9], [1.0; 3]).unwrap();
    let tagged = crate::support::levels::bake_with(
        &cube(0.5),
        |it| it,
        &[0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0],
    );
    let (ground, chest) = (field.bsp(), tagged.bsp());
    let at = |height: f32| chest.placed([4.25, height, 4.25], UPRIGHT, 1.0);
    assert!(ground.intersects(at(0.5)) && !ground.intersects(at(0.6)));
    assert!((ground.separation(at(2.0), 9.0).unwrap().1.distance - 1.5).abs() < 1e-5);
    let room = &mut [[0; 2]; 200];
    let has_bottom = |pairs: &mut [[u32; 2]]| pairs.iter().any(|pair| (4..6).contains(&pair[0]));
    assert!(has_bottom(at(0.5).touching_triangles(&ground, room).unwrap()));
    assert!(!has_bottom(at(0.5).ignoring(1).touching_triangles(&ground, room).unwrap()));
    assert!(!at(f32::NAN).intersects(&ground) && ground.separation(at(f32::NAN), 9.0).is_none());

    let mut world = VecWorld::new();
    let floor = world.insert(&ground, Layers::ALL, 0).unwrap();
    let [resting, lifted] = [0.5, 2.0].map(|height| AnyShape::from(at(height)));
    assert!(world.view().overlaps(&resting) && !world.view().overlaps(&lifted));
    assert_eq!(
        world.view().separation(&lifted, floor).map(|it| it.1),
        lifted.separation(&AnyShape::from(PlacedBsp::from(&ground)))
    );
    world.insert(resting, Layers::ALL, 0).and_then(|_| world.update()).unwrap();
    assert_eq!(world.pairs().unwrap().count(), 0);
}

#[test]
fn a_mesh_is_cast_at_a_mesh_as_a_box_is_at_a_box() {
    let (triangles, mut rng, mut hits) = (cube(0.5), Rng(362), 0);
    let baked = bake(&triangles);
    let level = baked.bsp();
    for _ in 0..rounds(60) {
        let places =
            [(rng.direction().round() * 3.0, rng.quat(), 1.0), (Vec3::ZERO, rng.quat(), 2.0)];
        let start = places[0].0;
        let swing = Swing::new(start, rng.vector(-2.0, 2.0) - start, rng.vector(-1.0, 1.0));
        hits += usize::from(check_casts([&triangles; 2], places, &swing));

        let [mover, target] =
            places.map(|(at, turn, scale)| AnyShape::from(level.placed(at, turn, scale)));
        let [first, second] =
            places.map(|(at, turn, scale)| Obb::from_quat(at, [scale / 2.0; 3], turn));
        let mut world = VecWorld::new();
        world.insert(target, Layers::ALL, 0).unwrap();
        let (view, motion) = (world.view(), swing.translation);
        let back = Swing::new(Vec3::ZERO, start / 8.0, Vec3::Y);
        for (found, expected) in [
            (
                view.sweep(&mover, motion).map(|it| it.1.time),
                first.sweep_against(motion, &second).map(|it| it.time),
            ),
            (
                view.swing(&mover, &swing).map(|it| it.1.time),
                first.swing_against(&swing, &second, &Swing::REST).map(|it| it.time),
            ),
            (
                mover.swing_against(&swing, &target, &back).map(|it| it.time),
                first.swing_against(&swing, &second, &back).map(|it| it.time),
            ),
        ] {
            assert!(
                (found.unwrap_or(2.0) - expected.unwrap_or(2.0)).abs() < 1e-3,
                "{found:?} {expected:?}"
            );
        }
    }
    assert!(hits > rounds(30), "{hits}");
}

#[test]
fn a_mesh_slides_over_the_seams_of_a_floor() {
    let (field, baked) =
        (HeightField::new(vec![0.0; 81], [9, 9], [1.0; 3]).unwrap(), bake(&cube(0.5)));
    let chest = baked.bsp();
    let resting = AnyShape::from(chest.placed([1.25, 0.5, 1.5], UPRIGHT, 1.0));
    assert_eq!(field.bsp().sweep(&resting, [5.0, 0.0, 3.0]), None);
    let (_, hit) = field.bsp().sweep(&resting, [1.0, -1.0, 0.0]).unwrap();
    assert!(hit.time < 1e-4 && hit.normal == Vec3::Y && !hit.starts_inside(), "{hit:?}");
    assert_eq!(field.bsp().swing(&resting, &Swing::new([1.0, 0.0, 1.0], Vec3::X, Vec3::Y)), None);
}

#[test]
fn a_resting_mesh_is_not_lifted_through_or_far_above_its_floor() {
    let tile = |y: f32| Triangle::new([-4.0, y, -4.0], [0.0, y, 4.0], [4.0, y, -4.0]);
    let far = Triangle::new([1e3, 0.0, 0.0], [1e3, 1.0, 0.0], [1e3, 0.0, 1.0]);
    let (floor, chest) = (bake(&[tile(0.0), far]), bake(&cube(0.5)));
    let chest = chest.bsp();
    let resting = AnyShape::from(chest.placed([0.0, 0.5, 0.0], UPRIGHT, 1.0));
    assert!(floor.bsp().sweep(&resting, [0.0, -0.003, 0.0]).is_some());
    assert!(floor.bsp().sweep(&resting, [0.0, 0.003, 0.0]).is_none());

    // A hook's face looks down at the shelf that it hangs from, and its bulk is below that.
    let face = Triangle::new([-1.0, 1e-6, -1.0], [1.0, 1e-6, -1.0], [0.0, 1e-6, 1.0]);
    let hook =
        bake(&[face, Triangle::new([20.0, -5.0, 0.0], [21.0, -5.0, 0.0], [20.0, -5.0, 1.0])]);
    let hook = hook.bsp();
    assert!(floor.bsp().sweep(&AnyShape::from(PlacedBsp::from(&hook)), -Vec3::Y).is_some());
}
