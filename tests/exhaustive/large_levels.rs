//! Levels with far triangles, and answers too long to sort.

use widehit::{Aabb, Affine, Bsp, Capsule, Obb, Ray, Sphere, Triangle, Vec3, include_bsp};

use crate::support::level_checks::{self as checks, agreed, forms};
use crate::support::levels::{self, bake, bake_with, block, hall, inside_out, terrain, turned};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::Sample;

/// A star, an ocean that floods the hall, a sky box, and two distances at once.
fn far_triangles() -> [Vec<Triangle>; 4] {
    let star = Triangle::new([1e7; 3], [1e7, 1.01e7, 1e7], [1e7, 1e7, 1.01e7]);
    let ocean =
        |reach: f32| Triangle::new([-reach, 1.0, -reach], [0.0, 1.0, reach], [reach, 1.5, -reach]);
    let sky = inside_out(&block([-1e7; 3], [1e7; 3]));
    [vec![star], vec![ocean(1e7)], sky.clone(), [sky, vec![ocean(1e4)]].concat()]
}

fn check_near(level: &Bsp, near: &[Triangle]) {
    let (mut memory, mut rng) = (Vec::new(), Rng(82));
    let forms = forms(level, &mut memory);
    for ray in levels::rays(&mut rng, near, rounds(60)) {
        checks::cast(&forms, &ray);
        checks::cast(&forms, &Ray::new(ray.origin, rng.pick(near).a - ray.origin));
        checks::cast(&forms, &Ray::new(ray.origin + Vec3::Y * 20.0, ray.direction));
        checks::cast_many(&forms, &levels::view(&ray, [64, 1]));
        let (half, turn) = (rng.vector(0.0, 1.0) * rng.pick(&[1e-3, 1.0, 30.0]), rng.quat());
        checks::query(&forms, &Obb::placed(ray.origin, half, turn));
        checks::query(&forms, &Capsule::placed(ray.origin, half, turn));
        let motion = ray.direction * rng.pick(&[0.0, 3.0, 300.0]);
        checks::sweep(&forms, &Sphere::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Aabb::placed(ray.origin, half, turn), motion);
    }
    checks::query(&forms, &level.aabb());
}

#[test]
fn far_triangles_change_no_answer_near_or_far() {
    for near in [hall(), turned(&hall(), 1.0, 0.0)] {
        for far in far_triangles() {
            let baked = bake(&[&near[..], &far].concat());
            check_near(&Bsp::from_bytes(baked.as_bytes()).unwrap(), &near);
        }
    }
}

/// The hall and an ocean, as the first release baked them: in one tree, with planes five units thick.
#[test]
fn a_far_triangle_from_the_first_release_is_still_found() {
    let level = Bsp::from_bytes(include_bsp!("../data/version-1-far.bsp")).unwrap();
    assert_eq!(level.triangle(hall().len()), Some(far_triangles()[1][0]));
    check_near(&level, &hall());
}

#[test]
fn the_tree_of_far_triangles_adds_no_cell_and_counts_no_face_twice() {
    let (sky, rock) = (inside_out(&block([-1e4; 3], [1e4; 3])), block([-1.0; 3], [1.0; 3]));
    let triangles = [&rock[..], &block([2.0; 3], [3.0; 3]), &sky].concat();
    let baked = bake_with(&triangles, |builder| builder.with_solid_outside(true), &[]);
    let level = baked.bsp();
    let mut ids: Vec<usize> = level.cells_near_to_far(Vec3::ZERO).map(|cell| cell.id()).collect();
    ids.sort_unstable();
    ids.dedup();
    assert!(ids.len() == level.node_count() / 2 + 1 && ids[ids.len() - 1] < level.node_count());
    for cell in level.cells_near_to_far(Vec3::ZERO) {
        let room =
            Aabb::new(cell.aabb().min - Vec3::splat(0.01), cell.aabb().max + Vec3::splat(0.01));
        assert!(cell.faces().all(|face| room.intersects(&triangles[face.index])));
    }
    let points = [[0.1; 3], [1.5; 3], [5e3; 3], [2e4; 3]];
    assert_eq!(points.map(|point| level.is_solid(point)), [true, false, false, true]);
}

/// Answers of a few triangles, of hundreds and of thousands take three different ways.
#[test]
fn answers_of_every_length_come_once_and_in_one_order() {
    let lift =
        Affine::from_scale_rotation_translation([1.0; 3], [0.0, 0.0, 0.0, 1.0], [50.0, 9.0, 50.0]);
    let spokes = levels::mapped(&levels::fan(300), lift);
    let ground = [terrain(100), spokes, far_triangles()[3].clone()].concat();
    for triangles in [turned(&ground[..ground.len() - 13], 1.0, 0.0), ground] {
        let (baked, mut memory, mut rng) = (bake(&triangles), Vec::new(), Rng(83));
        let (forms, mut unsorted) = (forms(&baked.bsp(), &mut memory), 0);
        let hub = triangles[20_000].a;
        for radius in [0.0, 2.0, 5.0, 5.5, 6.0, 6.5, 7.0, 8.0, 10.0, 40.0] {
            for center in [hub, rng.pick(&triangles[..20_000]).a] {
                let ball = Sphere::new(center, radius);
                checks::query(&forms, &ball);
                checks::query(&forms, &ball.aabb());
                let faces = agreed(&forms, |level| {
                    level.query(&ball).fill(&mut [0; 30_000]).unwrap().to_vec()
                });
                unsorted += usize::from(!faces.is_sorted());
            }
        }
        assert!(unsorted > 0, "no answer came in the order of the stored tree");
    }
}

#[test]
fn a_fan_of_slivers_is_listed_whole() {
    let (baked, mut memory) = (bake(&levels::fan(3_000)), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    assert_eq!(agreed(&forms, |level| level.query(&Sphere::new(Vec3::ZERO, 0.0)).count()), 3_000);
    checks::query(&forms, &Sphere::new([6.0, 0.0, 6.0], 3.0));
}
