//! What every search can be asked, and what a placed level has of a plain one.

use std::panic::{RefUnwindSafe, UnwindSafe};

use widehit::{
    Affine, Backend, Bsp, Error, Layers, PlacedBsp, Ray, Shapes, Sphere, Vec3, VecBatch, VecTree,
    VecWorld, Walk, WorldView,
};

use crate::support::levels::{bake, bake_with, block, hall, inside_out, rays};
use crate::support::rng::Rng;
use crate::support::scenes::{central_frustum, uniform};
use crate::support::world_model::CUBE;

#[test]
fn contacts_count_and_fill_what_they_visit() {
    macro_rules! check {
        ($search:expr, |$($item:ident),*| $stored:expr) => {{
            let (search, mut visited) = ($search, Vec::new());
            search.for_each(|$($item),*| visited.push(Some($stored)));
            let len = visited.len();
            assert_eq!((search.count(), search.any()), (len, len > 0));
            assert_eq!(search.fill(&mut vec![None; len + 1]).unwrap(), visited);
            if let Some(found) = len.checked_sub(1) {
                assert_eq!(search.fill(&mut vec![None; found]), Err(Error::BufferTooSmall { needed: len, found }));
            }
            len
        }};
    }
    for (side, at) in [(3.0, 1.0), (9e3, 9.0)] {
        let balls = VecBatch::<Sphere>::from_iter(uniform(&mut Rng(287), 30, side));
        let (shapes, mut tree, mut world) = (Shapes::from(&balls), VecTree::new(), VecWorld::new());
        tree.rebuild(&shapes).unwrap();
        balls.iter().for_each(|ball| _ = world.insert(ball, Layers::ALL, 0).unwrap());
        world.update().unwrap();
        let (ball, placed) = (Sphere::new([at; 3], 0.5), PlacedBsp::from(&*CUBE));
        let lens = [
            check!(tree.pairs().separations(&shapes).unwrap(), |a, b, it| (a, b, *it)),
            check!(tree.pairs().manifolds(&shapes).unwrap(), |a, b, it| (a, b, *it)),
            check!(world.pairs().unwrap().manifolds(0.0), |a, b, it| (a, b, *it)),
            check!(world.view().contacts(&ball, 0.0), |part, it| (part, *it)),
            check!(CUBE.contacts(&ball, 0.0), |face, it| (face, *it)),
            check!(placed.contacts(&ball, 0.0), |face, it| (face, *it)),
        ];
        assert_eq!(lens.map(|len| len > 0), [side < 9.0; 6]);
    }
}

/// A few fit in one list, some take several, and most of a world is looked at in turn.
#[test]
fn a_views_contacts_come_by_handle_however_many_they_are() {
    let (mut rng, mut world) = (Rng(288), VecWorld::new());
    let balls = Vec::from_iter((0..8_000).map(|_| Sphere::new(rng.vector(-9.0, 9.0), 0.1)));
    let layers =
        |at: usize| if at.is_multiple_of(5) { Layers::new(1, !0) } else { Layers::new(2, !0) };
    let handles = Vec::from_iter(
        balls.iter().enumerate().map(|(at, &it)| world.insert(it, layers(at), 0).unwrap()),
    );
    world.remove(handles[7]).unwrap();
    let view = world.view().with_layers(Layers::new(!0, 2)).skipping(handles[1]);
    for radius in [2.0, 3.2, 4.5, 9.0, 99.0] {
        let (blast, mut found) = (Sphere::new([0.0; 3], radius), Vec::new());
        view.contacts(&blast, 0.0).for_each(|part, _| found.push(part.collider));
        let is_met = |&at: &usize| {
            !at.is_multiple_of(5) && at != 1 && at != 7 && balls[at].manifold(&blast, 0.0).is_some()
        };
        assert_eq!(found, Vec::from_iter((0..balls.len()).filter(is_met).map(|at| handles[at])));
    }
}

#[test]
fn a_line_of_sight_ends_at_the_first_hit() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let (mut world, asked) = (VecWorld::new(), AtomicUsize::new(0));
    for x in 0..500_u16 {
        // The ray starts in the bounds of each, so no hit is near enough to rule out another.
        world
            .insert(Sphere::new([9.0 + f32::from(x) / 512.0, 9.0, 0.0], 10.0), Layers::ALL, 0)
            .unwrap();
    }
    let count = |_, _| asked.fetch_add(1, Relaxed) < usize::MAX;
    assert!(!world.view().with_filter(&count).line_of_sight([0.0; 3], [9.0, 9.0, 0.0]));
    assert_eq!(asked.load(Relaxed), 1);
}

#[test]
fn only_rays_pass_through_backs() {
    let baked = bake(&inside_out(
        &[block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), block([1.0, 0.0, -9.0], [9.0, 0.2, 9.0])]
            .concat(),
    ));
    let (level, walk) = (baked.bsp(), Walk::Y_UP.with_step_height(0.3));
    let (one_sided, down, mut world) =
        (level.ignoring_backs(), Ray::new(Vec3::Y, -Vec3::Y), VecWorld::new());
    assert_eq!([level, one_sided].map(|it| it.cast(&down).unwrap().1.distance), [1.0, 2.0]);
    // The mirror leaves the fronts inward.
    let mirrored = level.placed([0.0; 3], [0.0, 0.0, 0.0, 1.0], -1.0).ignoring_backs();
    assert_eq!(mirrored.cast(&Ray::new([0.0, 3.0, 0.0], -Vec3::Y)).unwrap().1.distance, 3.0);
    world.insert(&level, Layers::ALL, 0).unwrap();
    let mut ball = Sphere::new([0.0, 0.5, 0.0], 0.5);
    for _ in 0..30 {
        let motion = Vec3::new(0.1, -0.1, 0.0);
        let moved = level.walk(&ball, motion, &walk);
        assert_eq!(one_sided.walk(&ball, motion, &walk), moved);
        assert_eq!(
            PlacedBsp::from(&level).ignoring_backs().walk(&ball, motion, &walk),
            PlacedBsp::from(&level).walk(&ball, motion, &walk)
        );
        assert_eq!(
            world.view().ignoring_backs().walk(&ball, motion, &walk, None),
            world.view().walk(&ball, motion, &walk, None)
        );
        assert_eq!(
            one_sided.is_solid(ball.center - Vec3::Y),
            level.is_solid(ball.center - Vec3::Y)
        );
        ball.center += moved.offset;
    }
    assert!((ball.center.y - 0.7).abs() < 1e-2);
}

#[test]
fn a_placed_level_has_the_options_and_the_cells_of_a_plain_one() {
    let (triangles, mut rng) = (hall(), Rng(289));
    let tags = Vec::from_iter((0..triangles.len() as u32).map(|index| index % 4));
    let baked = bake_with(&triangles, |builder| builder, &tags);
    let (whole, (position, rotation)) = (baked.bsp(), ([3.0, 1.0, 0.0], rng.quat()));
    let rest = whole.ignoring(1).ignoring_backs().with_backend(Backend::SCALAR);
    let before = rest.placed(position, rotation, 2.0);
    let after = whole
        .placed([9.0; 3], rng.quat(), 1.0)
        .ignoring(1)
        .ignoring_backs()
        .with_backend(Backend::SCALAR)
        .placed(position, rotation, 2.0);
    let (pose, frustum) = (before.pose(), central_frustum(9.0));
    assert!(
        after
            .triangles()
            .eq(rest.triangles().map(|(face, _)| (face, before.triangle(face.index).unwrap())))
    );
    assert_eq!(
        (
            after.triangle_count(),
            after.node_count(),
            after.depth(),
            after.is_solid_outside(),
            after.tag(3)
        ),
        (whole.triangle_count(), whole.node_count(), whole.depth(), false, Some(3))
    );
    let all =
        Vec::from_iter(rays(&mut rng, &triangles, 60).into_iter().map(|ray| ray.transform(pose)));
    for ray in &all {
        let (ball, walk) = (Sphere::new(ray.origin, 1.0), Walk::Y_UP);
        let ask = |level: PlacedBsp| {
            let hits = level.cast_all(ray, &mut [None; 32]).unwrap().to_vec();
            assert_eq!(hits.first().copied().flatten(), level.cast(ray));
            let rays =
                (hits, level.line_of_sight(ray.origin, ray.at(3.0)), level.is_solid(ray.origin));
            let shapes = (
                level.query(&ball).count(),
                level.contacts(&ball, 0.1).count(),
                level.nearest(&ball, 9.0),
            );
            (
                rays,
                shapes,
                level.sweep(&ball, ray.direction),
                level.closest_point(ray.origin, 9.0),
                level.walk(&ball, ray.direction, &walk),
            )
        };
        assert_eq!(ask(after), ask(before));

        let own = ray.transform(pose.inverse().unwrap()).origin;
        let cells = |cells: widehit::Cells| {
            Vec::from_iter(cells.map(|cell| (cell.id(), Vec::from_iter(cell.faces()))))
        };
        assert_eq!(cells(after.cells_near_to_far(ray.origin)), cells(rest.cells_near_to_far(own)));
        assert_eq!(cells(after.cells_far_to_near(ray.origin)), cells(rest.cells_far_to_near(own)));
        let cell = after.cell_at(ray.origin);
        assert!(cell == rest.cell_at(own) && cell.faces().eq(rest.cell_at(own).faces()));
        assert!(cell.aabb().contains(&ray.origin) || !whole.aabb().contains(&own));
        let seen = frustum.transform(Affine::from_translation(ray.origin));
        let kept = Vec::from_iter(after.cells_near_to_far(ray.origin).within(&seen));
        for cell in after.cells_near_to_far(ray.origin) {
            let local = whole.cells_near_to_far(own).find(|it| *it == cell).unwrap().aabb();
            assert!(kept.contains(&cell) || !seen.intersects(&local.center().transform(pose)));
        }
    }
    assert_eq!(after.cast_many(&all, &mut [None; 60]), before.cast_many(&all, &mut [None; 60]));
    assert_eq!(
        after.lines_of_sight(&all, &mut [false; 60]),
        before.lines_of_sight(&all, &mut [false; 60])
    );
    assert_eq!(after.placed(position, rotation, 0.0).cells_near_to_far(Vec3::ZERO).count(), 0);

    // To a world, other options are a change.
    let (mut world, placed) = (VecWorld::new(), CUBE.placed(position, rotation, 1.0));
    let level = world.insert(placed, Layers::ALL, 0).unwrap();
    world.set(level, placed.ignoring(1)).unwrap();
    let widehit::AnyShape::Level(held) = world.shape(level).unwrap() else { unreachable!() };
    assert_eq!((placed.triangles().count(), held.triangles().count()), (12, 8));
}

#[test]
fn levels_and_views_can_be_shared_among_threads() {
    fn shared<T: Send + Sync + UnwindSafe + RefUnwindSafe + Copy>() -> usize {
        size_of::<T>()
    }
    assert!(shared::<PlacedBsp>() <= 72 && shared::<Bsp>() <= 256 && shared::<WorldView>() <= 288);
}
