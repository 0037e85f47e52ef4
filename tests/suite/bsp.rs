//! A level's queries against brute force.

use widehit::{Aabb, Affine, Capsule, Cell, Frustum, Obb, Ray, Sphere, Triangle, Vec3, VecBatch};

use crate::support::level_checks::{self as checks, Walker, agreed, forms};
use crate::support::levels::{self, bake, bake_with, block, hall, inside_out, mapped};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, camera, uniform};
use crate::support::touching::{
    awkward_half, awkward_rotations, contact_normal, size_and_position, small_gap, support,
};
use crate::support::vector::v;

fn turned(triangles: &[Triangle], scale: f32, offset: f32) -> Vec<Triangle> {
    mapped(
        triangles,
        Affine::from_scale_rotation_translation([scale; 3], [0.3, 0.5, 0.1, 0.8], [offset; 3]),
    )
}

/// Upright, slanted, tiny, huge and far away; and a soup with slivers and duplicates.
fn awkward_levels() -> Vec<Vec<Triangle>> {
    let mut rng = Rng(61);
    let mut soup: Vec<_> = (0..300)
        .map(|_| Triangle::placed(rng.vector(0.0, 9.0), awkward_half(&mut rng, 3.0), rng.quat()))
        .collect();
    soup.extend_from_within(..40);
    vec![
        hall(),
        turned(&hall(), 1e-4, 0.0),
        turned(&hall(), 1e5, 0.0),
        turned(&hall(), 1.0, 2e3),
        soup,
    ]
}

fn check_queries(triangles: &[Triangle], count: usize) {
    let (baked, mut memory, mut rng) = (bake(triangles), Vec::new(), Rng(62));
    let forms = forms(&baked.bsp(), &mut memory);
    let size = baked.bsp().aabb().size().length();
    for ray in levels::rays(&mut rng, triangles, count) {
        checks::cast(&forms, &ray.with_max_distance(size * rng.pick(&[0.1, 2.0])));
        let target = rng.pick(triangles);
        checks::cast(&forms, &Ray::between(ray.origin, target.a).with_max_distance(2.0));
        checks::cast(
            &forms,
            &Ray::new(target.b, rng.pick(&[Vec3::X, -Vec3::Y, Vec3::Z]) * size)
                .with_max_distance(1.0),
        );

        let (half, turn) = (rng.vector(0.002, 0.03) * size, rng.quat());
        checks::query(&forms, &Sphere::placed(ray.origin, half, turn));
        checks::query(&forms, &Aabb::from_corners(target.c, ray.origin));
        checks::query(&forms, &Obb::placed(ray.origin, half, turn));
        checks::query(&forms, &Capsule::placed(ray.origin, half, turn));

        let (half, motion) = (half * 0.4, ray.direction * (size * rng.pick(&[0.0, 0.05, 1.0])));
        checks::sweep(&forms, &Sphere::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Aabb::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Capsule::placed(ray.origin, half, turn), motion);
    }
    let everything = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    assert_eq!(baked.bsp().query(&everything).count(), baked.report().triangles);
}

#[test]
fn queries_match_brute_force() {
    awkward_levels().iter().for_each(|level| check_queries(level, rounds(200)));
}

const SHARED: [&str; 4] =
    ["levels/lqdm13_a3.obj", "levels/lqdm4_a6.obj", "levels/dungeon.obj", "levels/nav_test.obj"];

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn shared_levels_match_brute_force_and_are_small() {
    for name in SHARED {
        let triangles = levels::shared(name);
        check_queries(&triangles, rounds(100));
        let report = bake_with(&triangles, |builder| builder, &vec![1; triangles.len()]).report();
        println!(
            "{name}: {report:?}, {} bytes a triangle with tags",
            report.bytes / report.triangles
        );
        assert!(report.bytes <= 48 * report.triangles);
    }
}

/// Such a shape's tolerance is wider than the level's own, and must not depend on the tree.
#[test]
fn a_shape_far_larger_than_the_level_meets_what_the_pair_test_accepts() {
    let (baked, mut memory) = (bake(&hall()), Vec::new());
    let forms = forms(&baked.bsp(), &mut memory);
    let top = baked.bsp().aabb().max.y;
    for step in -40..10 {
        let center = Vec3::Y * (1e5 + top + step as f32 / 8.0);
        checks::query(&forms, &Sphere::new(center, 1e5));
        checks::query(&forms, &Obb::from_quat(center, [1e5; 3], [0.0, 0.0, 0.0, 1.0]));
    }
}

#[test]
fn sweeps_block_on_penetration_alone() {
    fn check<M: Walker>() {
        let mut rng = Rng(63);
        for _ in 0..rounds(500) {
            let ((size, center), [turn, own_turn]) =
                (size_and_position(&mut rng), awkward_rotations(&mut rng));
            let triangle = Triangle::placed(center, awkward_half(&mut rng, size), turn);
            let half = rng.vector(0.05, 1.0) * size;
            let (fixed, moving) = (triangle.body(), M::placed(Vec3::ZERO, half, own_turn).body());
            let normal = contact_normal(&mut rng, &fixed, &moving);
            let touch = support(&mut rng, &fixed, normal) - support(&mut rng, &moving, -normal);
            // Head on, grazing, or sliding; from afar, or from the contact itself.
            let sideways = normal.cross(rng.direction()).unit() * f64::from(size);
            let (push, gap) = (
                f64::from(size),
                small_gap(&mut rng, fixed.largest_coordinate() + f64::from(size)),
            );
            let motion = sideways * rng.pick(&[0.0, 3.0])
                + normal * rng.pick(&[0.0, -push, push, gap * 8.0]);
            let start = touch + normal * gap - motion * rng.pick(&[0.0, 0.5, 1.0]);
            checks::sweep_pair(
                &M::placed(start.round(), half, own_turn),
                motion.round(),
                &triangle,
            );
        }
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Capsule>();
}

#[test]
fn seams_never_stop_a_slide() {
    fn check<M: Walker>() {
        let mut rng = Rng(64);
        let tiles =
            (0..100_u8).map(|tile| [f32::from(tile % 10) * 1.1, f32::from(tile / 10) * 1.1]);
        let floor: Vec<_> =
            tiles.flat_map(|[x, z]| block([x, -1.0, z], [x + 1.1, 0.3, z + 1.1])).collect();
        let baked = bake(&floor);
        for _ in 0..rounds(300) {
            let mover = M::standing(
                Vec3::new(rng.range(3.0, 8.0), 0.8, rng.range(3.0, 8.0)),
                Vec3::Y,
                0.5,
                0.5,
            );
            let motion = Vec3::new(rng.range(-2.0, 2.0), 0.0, rng.pick(&[0.0, 1.0, -2.0]));
            assert_eq!(baked.bsp().sweep(&mover, motion), None);
            assert_eq!(baked.bsp().sweep(&mover, motion + Vec3::Y), None);
            let (_, pressed) = baked.bsp().sweep(&mover, motion - Vec3::Y * 0.01).unwrap();
            assert!(
                pressed.time < 1e-3 && pressed.normal.y > 0.999 && !pressed.starts_inside(),
                "{pressed:?}"
            );
        }
    }
    check::<Sphere>();
    check::<Aabb>();
    check::<Capsule>();
}

fn check_watertight(triangles: &[Triangle], sealed: bool, count: usize) {
    let (baked, mut rng) =
        (bake_with(triangles, |builder| builder.with_solid_outside(sealed), &[]), Rng(65));
    let level = baked.bsp();
    let facing_in = if sealed { triangles.to_vec() } else { inside_out(triangles) };
    let mut eyes: Vec<_> =
        levels::rays(&mut rng, &facing_in, 2_000).iter().map(|ray| ray.origin).collect();
    eyes.retain(|&eye| level.is_solid(eye) != sealed && !level.query(&Sphere::new(eye, 0.0)).any());
    assert!(eyes.len() > 500);
    for _ in 0..count {
        let corners = rng.pick(triangles).corners();
        let (a, b, along) = (rng.pick(&corners), rng.pick(&corners), rng.range(0.0, 1.0));
        let ray =
            Ray::between(rng.pick(&eyes), a + (b - a) * along).with_max_distance(f32::INFINITY);
        assert!(level.cast(&ray).is_some(), "{ray:?} escaped");
    }
}

#[test]
fn no_ray_escapes_through_an_edge_or_a_t_junction() {
    // Halving one edge of each triangle makes T-junctions, which a triangle without area stitches.
    let split = |&Triangle { a, b, c }: &Triangle| {
        let middle = a + (b - a) * 0.3;
        [Triangle::new(a, middle, c), Triangle::new(middle, b, c), Triangle::new(a, b, middle)]
    };
    for level in &awkward_levels()[..4] {
        check_watertight(&level.iter().flat_map(split).collect::<Vec<_>>(), true, rounds(5_000));
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn no_ray_escapes_the_shared_meshes() {
    for (name, sealed) in [("meshes/spot.obj", false), (SHARED[0], true), (SHARED[1], true)] {
        check_watertight(&levels::shared(name), sealed, rounds(50_000));
    }
}

#[test]
fn solid_follows_the_winding_number() {
    let mut rng = Rng(66);
    let parts: Vec<Obb> = uniform(&mut rng, 20, 4.0);
    let pile: Vec<_> = parts.iter().flat_map(|part| levels::hexahedron(part.corners())).collect();
    let room = Aabb::new([-1.0; 3], [5.0; 3]);
    let sealed = [inside_out(&levels::hexahedron(room.corners())), pile.clone()].concat();
    let baked = [
        bake(&pile),
        bake(&inside_out(&pile)),
        bake_with(&sealed, |builder| builder.with_solid_outside(true), &[]),
    ];
    for _ in 0..rounds(2_000) {
        let point = rng.vector(-2.0, 6.0);
        let in_part = parts.iter().any(|part| part.body().signed_distance(v(point)) <= 0.0);
        let in_room = room.body().signed_distance(v(point)) < 0.0;
        assert_eq!(
            baked.each_ref().map(|baked| baked.bsp().is_solid(point)),
            [in_part, in_part, in_part || !in_room],
            "{point:?}"
        );
    }
    assert!(baked[0].bsp().is_solid(pile[3].a) && !baked[2].bsp().is_solid([f32::NAN; 3]));
}

#[test]
fn three_rooms_come_in_order() {
    let room = |x: f32| inside_out(&block([x, 0.0, 0.0], [x + 9.0, 4.0, 6.0]));
    let baked = bake(&[room(0.0), room(10.0), room(20.0)].concat());
    let level = baked.bsp();
    for (x, expected) in [(4.0, [0, 1, 2]), (25.0, [2, 1, 0])] {
        let mut rooms: Vec<_> = level
            .cells_near_to_far([x, 2.0, 3.0])
            .flat_map(|cell| cell.faces())
            .map(|face| face.index / 12)
            .collect();
        rooms.dedup();
        assert_eq!(rooms, expected);
    }
    let first = level.cells_near_to_far([14.0, 2.0, 3.0]).flat_map(|cell| cell.faces()).next();
    assert_eq!(first.map(|face| face.index / 12), Some(1));
}

#[test]
fn cells_along_any_ray_come_in_order_and_list_what_it_hits() {
    let mut rng = Rng(67);
    for triangles in awkward_levels() {
        let baked = bake(&triangles);
        let (level, size) = (baked.bsp(), baked.bsp().aabb().size().length());
        for ray in levels::rays(&mut rng, &triangles, rounds(40)) {
            let cells: Vec<Cell> = level.cells_near_to_far(ray.origin).collect();
            assert!(
                cells.len() == level.node_count() / 2 + 1 && cells[0] == level.cell_at(ray.origin)
            );
            assert!(level.cells_far_to_near(ray.origin).eq(cells.iter().rev().copied()));
            let rank = |step: u8| {
                cells
                    .iter()
                    .position(|&cell| cell == level.cell_at(ray.at(f32::from(step) * size / 30.0)))
            };
            assert!((0..30).map(rank).is_sorted());

            let (rows, depth) = camera(&mut rng, ray.origin, size / 2.0);
            let frustum = Frustum::from_row_major(rows, depth);
            let seen: Vec<_> = level
                .cells_near_to_far(ray.origin)
                .within(&frustum)
                .flat_map(|cell| cell.faces())
                .map(|face| face.index)
                .collect();
            let visible = |&Triangle { a, b, c }: &Triangle| {
                a != b && b != c && c != a && frustum.intersects(&a)
            };
            assert!(
                (0..triangles.len())
                    .all(|index| !visible(&triangles[index]) || seen.contains(&index))
            );
        }
    }
}

#[test]
fn tags_let_bullets_pass() {
    const FENCE: u32 = 4;
    let walls =
        [block([2.0, -5.0, -5.0], [3.0, 5.0, 5.0]), block([6.0, -5.0, -5.0], [7.0, 5.0, 5.0])]
            .concat();
    let (baked, mut memory) =
        (bake_with(&walls, |builder| builder, &[[FENCE | 1; 12], [1; 12]].concat()), Vec::new());
    let (level, ray, ball) =
        (baked.bsp(), Ray::new([0.0, 1.0, 2.0], Vec3::X), Sphere::new([2.0, 1.0, 2.0], 0.5));
    let open = forms(&level.ignoring(FENCE), &mut memory);
    assert_eq!(
        level.cast(&ray).map(|(face, hit)| (face.tag, hit.distance)),
        Some((FENCE | 1, 2.0))
    );
    assert_eq!(
        agreed(&open, |level| level.cast(&ray)).map(|(face, hit)| (face.tag, hit.distance)),
        Some((1, 6.0))
    );
    assert!(
        !level.line_of_sight(Vec3::ZERO, Vec3::X * 5.0)
            && open[0].line_of_sight(Vec3::ZERO, Vec3::X * 5.0)
    );
    assert!(
        level.query(&ball).any()
            && !open[0].query(&ball).any()
            && !open[0].is_solid([2.5, 0.0, 0.0])
    );
    assert!(
        level.sweep(&ball, Vec3::X).unwrap().1.starts_inside()
            && open[0].sweep(&ball, Vec3::X).is_none()
    );
    assert_eq!(level.ignoring(1).cast(&ray), None);

    let (rays, mut hits) = ([ray, Ray::new(Vec3::ZERO, Vec3::Y)], [None; 3]);
    assert_eq!(level.cast_many(&rays, &mut hits).unwrap(), [level.cast(&ray), None]);
    assert!(level.cast_many(&rays, &mut []).is_err() && level.query(&ball).fill(&mut []).is_err());
    let balls: VecBatch<_> =
        (0..70_u8).map(|x| Sphere::new([f32::from(x) - 62.0, 0.0, 0.0], 0.1)).collect();
    assert!(level.overlaps(&balls, &mut [!0; 2]).unwrap().ones().eq([64, 65, 68, 69]));
}

#[test]
fn a_collapsed_triangle_still_has_a_way_out() {
    let (a, b) = (Vec3::ZERO, Vec3::Y * 0.5);
    for corners in [[a, a, b], [a, b, a], [b, a, a], [a, a, a]] {
        checks::sweep_pair(&Sphere::new(a, 0.5), Vec3::Y, &corners.into());
        checks::sweep_pair(&Capsule::new(-b, b, 0.5), Vec3::Y, &corners.into());
        checks::sweep_pair(&Aabb::new([-0.5; 3], [0.5; 3]), Vec3::Y, &corners.into());
    }
}

#[test]
fn an_axis_that_all_but_touches_a_corner_is_out_in_two_pushes() {
    let low = -0.023_437_5;
    let triangle = Triangle::new([low; 3], [low, low, -3.0], [7.748_604e-6, 0.5, 0.0]);
    let mut at = Vec3::Z * 7.748_604e-6;
    let push = |at: Vec3| Capsule::standing(at, Vec3::Y, 0.5, 1.0).sweep(Vec3::ZERO, &triangle);
    for _ in 0..2 {
        at += push(at).map_or(Vec3::ZERO, |impact| impact.normal * impact.depth);
    }
    assert!(push(at).is_none() && at.length() < 0.51);
}
