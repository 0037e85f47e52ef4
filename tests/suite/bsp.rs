//! A level's queries against brute force.

use widehit::{
    Aabb, Affine, Capsule, Cell, Cylinder, Frustum, Obb, Ray, Sphere, Triangle, Vec3, VecBatch,
};

use crate::support::level_checks::{self as checks, Walker, agreed, forms};
use crate::support::levels::{
    self, awkward_levels, bake, bake_with, block, hall, inside_out, mapped,
};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::scenes::{Sample, camera, uniform};
use crate::support::vector::{V, v};
use crate::support::{data, rounds};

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
        checks::query(&forms, &Cylinder::placed(ray.origin, half, turn));

        let (half, motion) = (half * 0.4, ray.direction * (size * rng.pick(&[0.0, 0.05, 1.0])));
        checks::sweep(&forms, &Sphere::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Aabb::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Capsule::placed(ray.origin, half, turn), motion);
        checks::sweep(&forms, &Cylinder::placed(ray.origin, half, turn), motion);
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
        let triangles = data::triangles(name);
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
    check::<Obb>();
    check::<Capsule>();
}

/// The turns that a surface makes about a point, by the solid angles of Van Oosterom and Strackee.
fn winding(triangles: &[Triangle], point: V) -> f64 {
    let half_angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.corners().map(|corner| (v(corner) - point).unit());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.iter().map(half_angle).sum::<f64>() / std::f64::consts::TAU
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
        let (_, hit) = level.cast(&ray).unwrap_or_else(|| panic!("{ray:?} escaped"));
        // It may pass beside an edge at a silhouette, but it must not come out on the other side.
        if hit.distance > 1.01 {
            let beyond = v(ray.origin) + v(ray.direction) * f64::from(0.5 + hit.distance / 2.0);
            let change = winding(triangles, beyond) - winding(triangles, v(ray.origin));
            assert!(change.abs() < 0.5, "{ray:?} slipped through");
        }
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
        check_watertight(&data::triangles(name), sealed, rounds(50_000));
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
        let gaps = Vec::from_iter(parts.iter().map(|part| part.body().signed_distance(v(point))));
        let to_room = room.body().signed_distance(v(point));
        // Within the tolerance of a triangle, a point may count as on it.
        if gaps.iter().chain([&to_room]).any(|gap| gap.abs() < 6.0 * f64::from(widehit::TOLERANCE))
        {
            continue;
        }
        let (in_part, in_room) = (gaps.iter().any(|&gap| gap < 0.0), to_room < 0.0);
        assert_eq!(
            baked.each_ref().map(|baked| baked.bsp().is_solid(point)),
            [in_part, in_part, in_part || !in_room],
            "{point:?}"
        );
    }
    assert!(baked[0].bsp().is_solid(pile[3].a) && !baked[2].bsp().is_solid([f32::NAN; 3]));
}

#[test]
fn a_height_field_has_air_above_and_solid_below() {
    const SIDE: u8 = 12;
    let mut rng = Rng(73);
    for relief in [0.0, 0.5, 3.0, 12.0] {
        let heights = [(); 256].map(|()| rng.range(0.0, relief));
        let at = |x: u8, z: u8| Vec3::new(x.into(), heights[usize::from(x * 16 + z)], z.into());
        let field: Vec<_> = (0..SIDE * SIDE)
            .map(|cell| (cell % SIDE, cell / SIDE))
            .flat_map(|(x, z)| {
                let [a, b, c, d] = [at(x, z), at(x, z + 1), at(x + 1, z), at(x + 1, z + 1)];
                [Triangle::new(a, b, c), Triangle::new(c, b, d)]
            })
            .collect();
        let rock = Aabb::new([4.0, -0.5, 4.0], [6.0, relief + 2.0, 6.0]);
        let rocky = [&field[..], &levels::hexahedron(rock.corners())].concat();
        // With y up, z up, and x down.
        for turn in [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]] {
            let map = Affine::from_scale_rotation_translation([1.0; 3], turn, [0.0; 3]);
            let [bare, rocky] = [&field, &rocky].map(|level| bake(&mapped(level, map)));
            for depth in [5.0, 50.0, 500.0] {
                assert!(bare.bsp().is_solid(Vec3::new(5.3, -depth, 4.1).transform(map)), "{depth}");
            }
            for _ in 0..rounds(100) {
                let Triangle { a, b, c } = rng.pick(&field);
                let ground = a + (b - a) * rng.range(0.01, 0.49) + (c - a) * rng.range(0.01, 0.49);
                for (lift, is_below) in [(1.0, false), (-1.0, true), (0.05, false), (-0.05, true)] {
                    let point = ground + Vec3::Y * lift;
                    let solid =
                        [&bare, &rocky].map(|level| level.bsp().is_solid(point.transform(map)));
                    let expected = [is_below, is_below || rock.contains(&point)];
                    assert_eq!(solid, expected, "{point:?} with relief {relief}, by {turn:?}");
                }
            }
        }
    }
}

#[test]
fn a_hole_misleads_only_near_itself() {
    let mut rng = Rng(74);
    let (cube, room) = (Aabb::new([-1.0; 3], [1.0; 3]), Aabb::new([-1.0, -3.0, -3.0], [3.0; 3]));
    // Half of the face at x = -1 is missing.
    let holed = &levels::hexahedron(cube.corners())[1..];
    let part = bake(holed);
    let sealed = bake_with(&inside_out(holed), |builder| builder.with_solid_outside(true), &[]);
    for _ in 0..rounds(2_000) {
        let point = rng.vector(-3.0, 3.0);
        if room.contains(&point) || (winding(holed, v(point))).abs() < 0.01 {
            let inside = cube.contains(&point);
            let solid = [&part, &sealed].map(|level| level.bsp().is_solid(point));
            assert_eq!(solid, [inside, !inside], "{point:?}");
        }
    }
}

#[test]
fn deep_under_a_ground_with_props_is_solid() {
    let crates =
        (0..20_u8).map(f32::from).flat_map(|at| block([at - 10.0, 0.1, 5.0], [at - 9.5, 2.0, 6.0]));
    let ground = crate::support::hero::extruded(&[[-10.0, 0.0], [10.0, 0.0]], 10.0);
    let baked = bake(&Vec::from_iter(ground.into_iter().chain(crates)));
    for (y, is_solid) in [(-1.0, true), (-30.0, true), (-900.0, true), (1.0, false), (30.0, false)]
    {
        assert_eq!(baked.bsp().is_solid([0.3, y, 0.1]), is_solid, "{y}");
    }
}

#[test]
fn far_from_a_small_open_mesh_is_open_space() {
    let (cube, mut rng) = (levels::hexahedron(Aabb::new([-0.05; 3], [0.05; 3]).corners()), Rng(75));
    for lid in 0..6 {
        let cup = [&cube[..2 * lid], &cube[2 * lid + 2..]].concat();
        for turn in [[0.0, 0.0, 0.0, 1.0], [0.02, 0.01, 0.0, 1.0], rng.quat()] {
            let at = |place: Vec3| {
                mapped(&cup, Affine::from_scale_rotation_translation([1.0; 3], turn, place))
            };
            // With two, the open space between them is within the level's bounds.
            let [one, two] = [at(Vec3::ZERO), [at(Vec3::ZERO), at(Vec3::splat(3.0))].concat()];
            for baked in [bake(&one), bake(&two)] {
                for axis in [Vec3::X, Vec3::Y, Vec3::Z] {
                    for distance in [-9.0, -2.0, -0.3, 0.3, 2.0, 9.0] {
                        let point = axis * distance + rng.vector(-0.02, 0.02);
                        assert!(!baked.bsp().is_solid(point), "{lid} {turn:?} {point:?}");
                    }
                }
                assert!(baked.bsp().is_solid(Vec3::ZERO));
            }
        }
    }
}

#[test]
#[ignore = "needs WIDEHIT_DATA"]
fn far_from_a_real_link_is_open_space() {
    let (baked, mut rng) = (bake(&data::triangles("meshes/panda_link6.obj")), Rng(76));
    let (level, bounds) = (baked.bsp(), baked.bsp().aabb());
    assert!(!level.is_solid([0.5, -0.02, 0.03]));
    for _ in 0..2_000 {
        let beside = rng.pick(&[Vec3::X, Vec3::Y, Vec3::Z]) * rng.pick(&[-3.0, -0.4, 0.4, 3.0]);
        let point = bounds.center() + rng.vector(-0.09, 0.09) + beside;
        assert!(!level.is_solid(point), "{point:?}");
    }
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
