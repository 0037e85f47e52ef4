//! An `AnyShape`, a hull and a triangle as the query of each call, against the calls on the shapes themselves.

use widehit::traits::Convex;
use widehit::{
    Aabb, Affine, AnyShape, BakedHull, Capsule, Hull, Layers, Obb, PlacedBsp, Plane, Ray, Shapes,
    Sphere, Triangle, Vec3, VecBatch, VecTree, VecWorld,
};

use crate::support::levels::{bake, hall};
use crate::support::oracle::Exact;
use crate::support::rng::Rng;
use crate::support::scenes::{Sample, central_frustum, spoiled, uniform};
use crate::support::vector::v;
use crate::support::world_model::{CUBE, Choose, Thing};
use crate::support::{assert_reached, rounds};

macro_rules! with_convex {
    ($shape:expr, $it:ident => $work:expr, $level:pat => $other:expr) => {
        match $shape {
            AnyShape::Sphere($it) => $work,
            AnyShape::Aabb($it) => $work,
            AnyShape::Obb($it) => $work,
            AnyShape::Capsule($it) => $work,
            AnyShape::Hull($it) => $work,
            AnyShape::Level($level) => $other,
            _ => unreachable!(),
        }
    };
}

/// Of every kind, with empty and endless ones.
fn any(rng: &mut Rng, reach: usize) -> AnyShape<'static> {
    Thing::new(rng, 10, reach).shape()
}

#[test]
fn a_pair_gives_the_bits_of_the_shapes_inside() {
    let (mut rng, mut touching) = (Rng(280), 0);
    for _ in 0..rounds(3_000) {
        let (a, b, motion) = (any(&mut rng, 1), any(&mut rng, 1), rng.point(3));
        macro_rules! answers {
            ($a:expr, $b:expr) => {
                (
                    $a.intersects($b),
                    $a.separation($b),
                    $a.manifold($b, 0.25),
                    $a.sweep_against(motion, $b),
                )
            };
        }
        let found = answers!(a, &b);
        touching += usize::from(found.0);
        with_convex!(&a, first => assert_eq!(answers!(first, &b), found), _ => ());
        with_convex!(&b, second => assert_eq!(answers!(a, second), found), _ => ());
        with_convex!(&a, a => with_convex!(&b, b => assert_eq!(answers!(a, b), found), _ => ()), _ => ());
    }
    assert!(touching > rounds(500), "{touching}");
}

#[test]
fn a_level_answers_as_its_own_queries_and_two_have_no_manifold() {
    let (mut rng, mut pushed) = (Rng(281), 0);
    for _ in 0..rounds(1_000) {
        let level = CUBE.placed(rng.point(1), rng.quat(), 1.0);
        let (any, other, motion) = (AnyShape::from(level), any(&mut rng, 2), rng.point(3));
        let mut patches = Vec::new();
        level.contacts(&other, 0.25).for_each(|_, patch| patches.push(*patch));
        let (nearest, manifold) =
            (level.nearest(&other, f32::INFINITY).map(|it| it.1), any.manifold(&other, 0.25));
        assert_eq!(
            [any.intersects(&other), other.intersects(&any)],
            [level.query(&other).any(); 2]
        );
        assert_eq!(other.sweep_against(motion, &any), level.sweep(&other, motion).map(|it| it.1));
        if let AnyShape::Level(other_level) = other {
            assert_eq!(any.intersects(&other), level.intersects(other_level));
            assert_eq!(nearest, other_level.separation(level, f32::INFINITY).map(|it| it.1));
            assert!(other.separation(&any) == nearest && manifold.is_none() && patches.is_empty());
            continue;
        }
        assert_eq!(
            (other.separation(&any), any.separation(&other)),
            (nearest, nearest.map(|it| it.swapped()))
        );
        assert_eq!(other.manifold(&any, 0.25), manifold.map(|it| it.swapped()));
        assert_eq!(
            manifold.map(|it| it.distance()),
            patches.iter().map(|it| it.distance()).reduce(f32::min)
        );

        // A level that moves meets a ball where the oracle says that the two touch.
        let ball = Sphere::new(rng.point(3), 0.5);
        if let Some(hit) = any.sweep_against(motion, &ball) {
            let moved = level.placed_along(
                level.pose().translation + motion * hit.time,
                level.pose().axes,
                1.0,
            );
            let gap =
                moved.triangles().map(|(_, it)| it.body().signed_distance(v(ball.center)) - 0.5);
            assert!((gap.fold(f64::MAX, f64::min) + f64::from(hit.depth)).abs() < 1e-3, "{hit:?}");
            assert!(
                hit.point.abs_diff_eq(&(ball.center + hit.normal * 0.5), 1e-2),
                "{hit:?} {ball:?}"
            );
            pushed += 1;
        }
    }
    assert!(pushed > rounds(30), "{pushed}");
}

#[test]
fn rays_planes_and_frusta_take_one() {
    let mut rng = Rng(282);
    for _ in 0..rounds(1_000) {
        let (shape, ray) = (any(&mut rng, 2), Ray::new(rng.point(2), rng.point(1)));
        let plane = Plane::new(rng.direction().round(), rng.range(-2.0, 2.0));
        let frustum = central_frustum(2.0).transform(Affine::from_translation(rng.point(2)));
        macro_rules! answers {
            ($it:expr) => {
                (
                    (ray.cast($it), plane.side($it), frustum.cull_class($it), frustum.keeps($it)),
                    [ray.intersects($it), plane.intersects($it), frustum.intersects($it)],
                    [$it.intersects(&ray), $it.intersects(&plane), $it.intersects(&frustum)],
                )
            };
        }
        let found = answers!(&shape);
        assert_eq!(found.1, found.2);
        with_convex!(&shape, it => assert_eq!(answers!(it), found), level => {
            let hit = level.cast(&ray).map(|it| it.1);
            let bounds = &level.aabb();
            assert_eq!(found.0, (hit, plane.side(bounds), frustum.cull_class(bounds), frustum.keeps(bounds)));
            let corners = || level.triangles().flat_map(|(_, it)| it.corners());
            let [low, high] = [f32::min, f32::max].map(|end| corners().map(|it| plane.signed_distance(it)).reduce(end));
            assert_eq!(found.1[..2], [hit.is_some(), low.is_some() && low <= Some(0.0) && high >= Some(0.0)]);
            assert!(found.1[2] || !corners().any(|corner| frustum.intersects(&corner)));
        });
    }
}

#[test]
fn a_batch_gives_what_the_one_pair_call_gives() {
    macro_rules! check {
        ($query:expr, $batch:expr) => {{
            let (query, batch) = ($query, &$batch);
            let wanted = Vec::from_iter(
                (0..batch.len()).filter(|&at| query.intersects(&batch.get(at).unwrap())),
            );
            assert_eq!(
                Vec::from_iter(batch.overlaps(query, &mut [!0; 20]).unwrap().ones()),
                wanted,
                "{query:?}"
            );
            assert_eq!(
                (batch.count(query), batch.first(query)),
                (wanted.len(), wanted.first().copied())
            );
            assert!(
                batch
                    .indices(query, &mut [0; 1_100])
                    .unwrap()
                    .iter()
                    .map(|&at| at as usize)
                    .eq(wanted)
            );
        }};
    }
    let mut rng = Rng(283);
    let obbs = VecBatch::<Obb>::from_iter(uniform(&mut rng, 1_100, 9.0));
    let balls = VecBatch::<Sphere>::from_iter(
        spoiled(&mut rng, 70, 3.0)
            .into_iter()
            .filter(|it: &Sphere| it.center.length() + it.radius < 1e6),
    );
    let rays = VecBatch::from_iter((0..40).map(|_| Ray::new(rng.point(3), rng.point(1))));
    for _ in 0..rounds(60) {
        let (query, motion) = (&any(&mut rng, 3), rng.point(2));
        check!(query, obbs);
        check!(query, balls);
        check!(query, rays);
        let each = || balls.iter();
        let gaps = Vec::from_iter(each().map(|it| query.separation(&it)));
        assert_eq!(balls.separations(query, &mut [None; 70]).unwrap(), gaps);
        let patches = Vec::from_iter(each().map(|it| query.manifold(&it, 0.5)));
        assert_eq!(balls.manifolds(query, 0.5, &mut [None; 70]).unwrap(), patches);
        let hits = Vec::from_iter(each().map(|it| query.sweep_against(motion, &it)));
        assert_eq!(balls.sweeps(query, motion, &mut [None; 70]).unwrap(), hits);
    }

    // The tolerance follows the larger shape, so a vast one touches across gaps that the hull's bounds do not span.
    let baked = BakedHull::from_points(&Aabb::new([-0.5; 3], [0.5; 3]).corners()).unwrap();
    let planets = VecBatch::from_iter(
        (0..60).map(|step| Sphere::new([0.0, -4096.5 - step as f32 / 1024.0, 0.0], 4096.0)),
    );
    assert!((2..50).contains(&planets.count(&baked.hull())));
    check!(&baked.hull(), planets);
}

#[test]
fn a_tree_takes_one_and_a_hull() {
    let (mut rng, barrel, mut found) = (Rng(284), BakedHull::cone(0.5, 1.0, 7).unwrap(), 0);
    let (balls, logs) = (
        VecBatch::<Sphere>::from_iter(uniform(&mut rng, 40, 5.0)),
        VecBatch::<Capsule>::from_iter(uniform(&mut rng, 40, 5.0)),
    );
    let hulls: Vec<Hull> =
        (0..40).map(|_| barrel.hull().placed(rng.vector(0.0, 5.0), rng.quat(), 1.0)).collect();
    let (shapes, mut tree) =
        (Shapes::from(&balls).with_capsules(&logs).with_hulls(&hulls), VecTree::new());
    tree.rebuild(&shapes).unwrap();
    let all: Vec<AnyShape> = balls
        .iter()
        .map(Into::into)
        .chain(logs.iter().map(Into::into))
        .chain(hulls.iter().map(|&it| it.into()))
        .collect();
    let sorted = |indices: &mut [u32]| {
        indices.sort_unstable();
        Vec::from_iter(indices.iter().map(|&index| index as usize))
    };
    for _ in 0..rounds(150) {
        let (any, motion) = (any(&mut rng, 4), rng.point(3));
        let those = |test: &dyn Fn(&AnyShape) -> bool| {
            Vec::from_iter((0..all.len()).filter(|&at| test(&all[at])))
        };
        let hits = all
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, any.sweep_against(motion, it)?)));
        let gaps = all.iter().enumerate().filter_map(|(at, it)| Some((at, any.separation(it)?)));
        let wanted = (
            those(&|it| any.intersects(&it.aabb())),
            those(&|it| any.intersects(it)),
            hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth))),
            gaps.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)),
        );
        macro_rules! answers {
            ($query:expr) => {
                (
                    sorted($query.fill(&mut [0; 120]).unwrap()),
                    sorted($query.touching(&shapes).unwrap().fill(&mut [0; 120]).unwrap()),
                    $query.sweep(motion, &shapes).unwrap(),
                    $query.nearest_shape(&shapes, f32::INFINITY).unwrap(),
                )
            };
        }
        assert_eq!(answers!(tree.query(&any)), wanted, "{any:?}");
        if let AnyShape::Hull(hull) = &any {
            assert_eq!(answers!(tree.query(hull)), wanted);
        }
        found += wanted.1.len();
    }
    assert_reached(found, 100);
}

#[test]
fn a_triangle_meets_triangles_and_levels_as_the_oracle_says() {
    let (mut rng, triangles, mut touching) = (Rng(285), hall(), 0);
    let baked = bake(&triangles);
    for round in 0..rounds(120) {
        let other = rng.pick(&triangles);
        let mut own =
            Triangle::placed(other.a + rng.vector(-0.5, 0.5), rng.vector(0.2, 1.0), rng.quat());
        if round % 8 == 0 {
            own.c = rng.pick(&[own.a, (own.a + own.b) / 2.0]);
        }
        let (gap, found) = (own.body().gap(&other.body()), own.separation(&other).unwrap());
        assert!(
            (f64::from(found.distance).max(0.0) - gap.max(0.0)).abs() < 1e-3,
            "{own:?} {other:?}"
        );
        let near = triangles
            .iter()
            .filter(|it| it.aabb().intersects(&Aabb::from_center_size(own.a, [9.0; 3])));
        let least = near.map(|it| own.body().gap(&it.body())).fold(f64::MAX, f64::min);
        let (level, placed) = (baked.bsp(), baked.bsp());
        let placed = placed.placed([0.0; 3], [0.0, 0.0, 0.0, -1.0], 1.0);
        let touches = level.query(&own).any();
        assert!(
            if touches { least < 1e-3 } else { least > 0.0 } && placed.query(&own).any() == touches
        );
        assert!(
            (f64::from(level.nearest(&own, 9.0).unwrap().1.distance).max(0.0) - least.max(0.0))
                .abs()
                < 1e-3
        );
        assert_eq!(level.contacts(&own, 0.0).any(), touches);
        touching += usize::from(touches);
    }
    assert!(touching > rounds(20), "{touching}");
}

#[test]
fn one_bound_serves_every_query() {
    /// The shape holds the origin, and so touches everything here.
    fn ask(shape: &impl Convex) {
        let (ball, down) = (Sphere::new(Vec3::ZERO, 0.25), Vec3::new(0.0, -1.0, 0.0));
        let (balls, mut tree, mut world) =
            (VecBatch::from_iter([ball]), VecTree::new(), VecWorld::new());
        let (shapes, level) = (Shapes::from(&balls), CUBE.placed(down, [0.0, 0.0, 0.0, 1.0], 1.0));
        tree.rebuild(&shapes).unwrap();
        let handle = world.insert(ball, Layers::ALL, 0).unwrap();
        let (query, view, floor) = (
            tree.query(shape),
            world.view(),
            bake(&Vec::from_iter(level.triangles().map(|it| it.1))),
        );
        let (floor, cube) = (
            floor.bsp(),
            BakedHull::from_points(&Aabb::new([-4.0; 3], [4.0; 3]).corners()).unwrap(),
        );
        let plate = Triangle::new([-1.0, -1.0, 0.0], [0.0, 1.0, 0.0], [1.0, -1.0, 0.0]);
        let frustum = central_frustum(4.0);
        let (ray, plates) = (Ray::new(-down, down), VecBatch::from_iter([plate]));
        let answers = [
            shape.aabb().intersects(shape) && shape.intersects(shape) && ball.intersects(shape),
            shape.separation(shape).is_some()
                && ball.separation(shape).is_some()
                && cube.hull().contains(shape),
            shape.manifold(&ball, 0.0).is_some() && shape.sweep_against(down, &ball).is_some(),
            Ray::new(-down, down).cast(shape).is_some()
                && Plane::new(down, 0.0).side(shape).is_some(),
            shape.intersects(&Ray::new(-down, down))
                && central_frustum(4.0).cull_class(shape) == central_frustum(4.0).cull_class(&ball),
            balls.any(shape) && balls.separations(shape, &mut [None]).unwrap()[0].is_some(),
            query.any()
                && query.touching(&shapes).unwrap().any()
                && query.sweep(down, &shapes).unwrap().is_some(),
            query.nearest_shape(&shapes, 0.0).unwrap().is_some(),
            floor.query(shape).any()
                && CUBE.sweep(shape, down * 2.0).is_some()
                && floor.slop(shape) > 0.0,
            floor.contacts(shape, 0.1).any() && floor.nearest(shape, 0.1).is_some(),
            level.query(shape).any()
                && PlacedBsp::from(&*CUBE).sweep(shape, down * 2.0).is_some()
                && level.slop(shape) > 0.0,
            level.contacts(shape, 0.1).any() && level.nearest(shape, 0.1).is_some(),
            view.overlaps(shape)
                && view.sweep(shape, down).is_some()
                && view.contacts(shape, 0.0).any(),
            view.separation(shape, handle).is_some()
                && view.nearest(shape, 0.0, &mut [None]).len() == 1,
            ray.intersects(shape) && frustum.intersects(shape) == shape.intersects(&frustum),
            plate.intersects(shape) && Vec3::ZERO.intersects(shape),
            plates.any(shape) && VecBatch::from_iter([Vec3::ZERO]).any(shape),
            plates.separations(shape, &mut [None]).unwrap()[0].is_some()
                && VecBatch::from_iter([ray]).any(shape),
        ];
        assert_eq!(answers, [true; 18]);
        assert!(!Plane::new(down, 9.0).intersects(shape));
    }
    let barrel = BakedHull::cylinder(0.25, 0.5, 8).unwrap();
    ask(&[0.0; 3]);
    ask(&Triangle::new([-0.25, 0.0, -0.25], [0.0, 0.0, 0.25], [0.25, 0.0, -0.25]));
    ask(&barrel.hull());
    ask(&AnyShape::from(Capsule::new([0.0; 3], [0.1; 3], 0.1)));
}

#[test]
fn a_placed_hull_tells_its_pose() {
    let mut rng = Rng(286);
    for _ in 0..rounds(200) {
        let center = rng.vector(-9.0, 9.0);
        let baked =
            BakedHull::from_points(&[(); 9].map(|()| center + rng.vector(-1.0, 1.0))).unwrap();
        assert_eq!(baked.hull().pose(), Affine::IDENTITY);
        let (position, rotation, scale) =
            (rng.vector(-99.0, 99.0), rng.quat(), rng.pick(&[1.0, 0.3, -2.0]));
        assert_eq!(
            baked.hull().placed(position, rotation, scale).pose(),
            CUBE.placed(position, rotation, scale).pose()
        );
    }
}

/// Corners on a coarse lattice tie, graze and share planes, and the gaps between such shapes are zero or wide.
#[test]
fn points_and_triangles_meet_each_other_and_every_figure() {
    let (mut rng, mut touching) = (Rng(288), [0; 2]);
    for _ in 0..rounds(3_000) {
        let mut triangle = || Triangle::new(rng.point(1), rng.point(1), rng.point(1));
        let (a, b) = (triangle(), triangle());
        let points = [rng.point(1), a.c, (a.a + a.b) * 0.5];
        let (point, plane) = (rng.pick(&points), Plane::new(Vec3::Y, rng.point(1).y));
        let (speck, dot) = (Triangle::new(point, point, point), Sphere::new(point, 0.0));

        let crosses = |one: &Triangle, other: &Triangle| {
            [(one.a, one.b), (one.b, one.c), (one.c, one.a)]
                .iter()
                .any(|&(from, to)| Capsule::new(from, to, 0.0).intersects(other))
        };
        let expected = crosses(&a, &b) || crosses(&b, &a);
        assert_eq!([a.intersects(&b), b.intersects(&a)], [expected; 2], "{a:?} {b:?}");
        assert_eq!(VecBatch::from_iter([b]).any(&a), expected, "{a:?} {b:?}");
        assert_eq!(
            VecBatch::from_iter([b]).separations(&a, &mut [None]).unwrap(),
            [a.separation(&b)]
        );

        let holds = a.body().signed_distance(v(point)) < 1e-9;
        let found = [
            a.intersects(&point),
            point.intersects(&a),
            a.intersects(&speck),
            VecBatch::from_iter([a]).any(&point),
            VecBatch::from_iter([point]).any(&a),
        ];
        assert_eq!(found, [holds; 5], "{a:?} {point:?}");
        assert_eq!(point.intersects(&a.a), point == a.a);

        let heights = [a.a, a.b, a.c].map(|corner| corner.y - plane.offset);
        let spans = heights.iter().any(|&it| it <= 0.0) && heights.iter().any(|&it| it >= 0.0);
        assert_eq!([a.intersects(&plane), plane.intersects(&a)], [spans; 2], "{a:?} {plane:?}");
        assert_eq!(
            [point.intersects(&plane), plane.intersects(&point)],
            [point.y == plane.offset; 2]
        );
        let ray = Ray::between(a.a, a.b);
        assert_eq!([ray.intersects(&point), point.intersects(&ray)], [ray.intersects(&dot); 2]);
        let frustum = central_frustum(1.0);
        assert_eq!(a.intersects(&frustum), frustum.intersects(&a));
        assert!(frustum.intersects(&a) || ![a.a, a.b, a.c].iter().any(|it| frustum.intersects(it)));
        touching[0] += usize::from(expected);
        touching[1] += usize::from(holds);
    }
    assert!(touching.iter().all(|&count| count > rounds(20)), "{touching:?}");
}

#[test]
fn a_level_that_starts_inside_its_target_gives_a_point_of_the_target() {
    let floor = bake(&[Triangle::new([-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0])]);
    let floor = floor.bsp();
    let (mut rng, level, mut sunk) = (Rng(289), AnyShape::from(PlacedBsp::from(&floor)), 0);
    for _ in 0..rounds(1_000) {
        let rim = Vec3::new(0.0, 0.0, -9.0);
        let log = Capsule::new(rim + rng.vector(-3.0, 3.0), rim + rng.vector(-3.0, 3.0), 0.5);
        if let Some(hit) = level.sweep_against(rng.direction().round(), &log) {
            assert!(log.body().signed_distance(v(hit.point)) < 1e-3, "{log:?} {hit:?}");
            sunk += usize::from(hit.starts_inside());
        }
    }
    assert!(sunk > rounds(100), "{sunk}");
}

#[test]
fn a_list_of_pairs_gives_the_bits_of_each_pair() {
    let (mut rng, mut near) = (Rng(312), 0);
    let cone = BakedHull::cone(1.0, 2.0, 9).unwrap();
    for len in (0..rounds(1)).flat_map(|_| (0..20).chain([255, 256, 257, 1500])) {
        // Some lists have few kinds, so that their buckets fill.
        let kinds = rng.pick(&[1, 3, 10, 10]);
        let shape = |rng: &mut Rng| match rng.below(kinds) {
            1 => cone.hull().placed(rng.point(1), rng.quat(), 0.5).into(),
            _ => Thing::new(rng, kinds, 1).shape(),
        };
        let margins = [0.0, 0.01, 0.25, 9.0, -1.0, f32::NAN, f32::INFINITY];
        let pairs = Vec::from_iter(
            (0..len).map(|_| (shape(&mut rng), shape(&mut rng), rng.pick(&margins))),
        );
        let listed = || pairs.iter().map(|(a, b, margin)| (a, b, *margin));
        let (stale, mut out) = (Vec3::X.manifold(&Vec3::X, 0.0), Vec::new());
        out.resize(len + 1, stale);
        assert_eq!(AnyShape::manifolds_pairwise(listed(), &mut out).unwrap().len(), len);
        for ((a, b, margin), found) in listed().zip(&out) {
            assert_eq!(*found, a.manifold(b, margin), "{a:?} {b:?} {margin}");
            near += usize::from(found.is_some());
        }
        assert_eq!(out[len], stale);
        if let Some(found) = len.checked_sub(1) {
            let short = AnyShape::manifolds_pairwise(listed(), &mut out[..found]);
            assert_eq!(short, Err(widehit::Error::BufferTooSmall { needed: len, found }));
        }
    }
    assert!(near > 1000, "{near}");
}
