//! A tree's contacts and exact queries, against every pair and every shape in turn.

use std::ops::ControlFlow;

use widehit::traits::{Collider, Collides, Intersects};
use widehit::{
    Aabb, Backend, Capsule, Error, Layers, Obb, Ray, Shapes, Sphere, Vec3, VecBatch, VecTree,
};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::scenes::{Sample, empty_forms, uniform};

#[derive(Clone, Copy, Debug)]
enum Any {
    Sphere(Sphere),
    Aabb(Aabb),
    Obb(Obb),
    Capsule(Capsule),
}

macro_rules! with {
    ($any:expr, $shape:ident => $body:expr) => {
        match $any {
            Any::Sphere($shape) => $body,
            Any::Aabb($shape) => $body,
            Any::Obb($shape) => $body,
            Any::Capsule($shape) => $body,
        }
    };
}

struct Scene(VecBatch<Sphere>, VecBatch<Aabb>, VecBatch<Obb>, VecBatch<Capsule>);

impl Scene {
    /// Each kind has an empty shape, and two that are the same.
    fn new(rng: &mut Rng, count: usize) -> Self {
        fn batch<S: Sample>(rng: &mut Rng, count: usize) -> VecBatch<S> {
            let mut shapes = uniform::<S>(rng, count, 12.0);
            shapes.insert(count / 2, rng.pick(&empty_forms(&shapes[0])));
            shapes.iter().chain(&shapes[..1]).copied().collect()
        }
        Self(batch(rng, count), batch(rng, count + 3), batch(rng, count), batch(rng, count + 1))
    }

    fn shapes(&self) -> Shapes<'_> {
        Shapes::new(&self.0, &self.1, &self.2).with_capsules(&self.3)
    }

    fn all(&self) -> Vec<Any> {
        let round = self.0.iter().map(Any::Sphere).chain(self.1.iter().map(Any::Aabb));
        round.chain(self.2.iter().map(Any::Obb)).chain(self.3.iter().map(Any::Capsule)).collect()
    }
}

fn tree_of(shapes: &Shapes) -> VecTree {
    let mut tree = VecTree::new();
    tree.rebuild(shapes).unwrap();
    tree
}

#[test]
fn pairs_lead_to_every_contact_within_the_margin() {
    let mut rng = Rng(141);
    for (count, margin) in [(1, 0.0), (60, 0.0), (60, 0.4)] {
        let (mine, theirs) = (Scene::new(&mut rng, count), Scene::new(&mut rng, count + 5));
        let (shapes, others) = (mine.shapes().with_margin(margin), theirs.shapes());
        let (tree, other) = (tree_of(&shapes), tree_of(&others));
        for is_alone in [true, false] {
            let mut expected = Vec::new();
            for (i, a) in mine.all().into_iter().enumerate() {
                let rest = if is_alone { mine.all() } else { theirs.all() }.into_iter().enumerate();
                for (j, b) in rest.skip(if is_alone { i + 1 } else { 0 }) {
                    let found =
                        with!(a, a => with!(b, b => a.manifold(&b, margin).zip(a.separation(&b))));
                    expected.extend(found.map(|(patch, gap)| ((i, j, patch), (i, j, gap))));
                }
            }
            let orders = Backend::available().map(|backend| {
                let (pairs, second) = if is_alone {
                    (tree.pairs(), &shapes)
                } else {
                    (tree.pairs_with(&other), &others)
                };
                let (pairs, mut patches, mut gaps) =
                    (pairs.with_backend(backend), Vec::new(), Vec::new());
                pairs
                    .clone()
                    .manifolds_between(&shapes, second)
                    .unwrap()
                    .for_each(|a, b, patch| patches.push((a, b, *patch)));
                pairs
                    .separations_between(&shapes, second)
                    .unwrap()
                    .for_each(|a, b, gap| gaps.push((a, b, *gap)));
                Vec::from_iter(patches.into_iter().zip(gaps))
            });
            let mut orders = Vec::from_iter(orders);
            assert!(orders.iter().all(|order| *order == orders[0]));
            orders[0].sort_by_key(|((a, b, _), _)| (*a, *b));
            assert!(orders[0] == expected && (count == 1 || expected.len() > 99));
        }
    }
}

#[test]
fn a_search_for_contacts_stops_when_told() {
    let scene = Scene::new(&mut Rng(142), 150);
    let (shapes, tree) = (scene.shapes(), tree_of(&scene.shapes()));
    let (contacts, mut total) = (tree.pairs().manifolds(&shapes).unwrap(), 0);
    contacts.for_each(|_, _, _| total += 1);
    for last in [1, 17, total - 1, total] {
        let mut seen = 0;
        let result = contacts.try_for_each(|_, _, _| {
            seen += 1;
            if seen == last { ControlFlow::Break(seen) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((result, seen), (ControlFlow::Break(last), last));
    }
}

fn queries<Q>()
where
    Q: Sample + Collider + Intersects<Sphere> + Intersects<Obb> + Intersects<Capsule>,
{
    let mut rng = Rng(143);
    let scene = Scene::new(&mut rng, 40);
    let (shapes, all, tree) = (scene.shapes(), scene.all(), tree_of(&scene.shapes()));
    for query in uniform::<Q>(&mut rng, rounds(40), 14.0) {
        let (motion, limit) = (rng.vector(-9.0, 9.0), rng.pick(&[-0.1, 0.0, 1.5, f32::INFINITY]));
        let each = || all.iter().copied().enumerate();
        let touched = each().filter(|(_, any)| with!(any, shape => query.intersects(shape)));
        let touched = Vec::from_iter(touched.map(|(index, _)| index));
        let hits = each().filter_map(|(index, any)| {
            Some((index, with!(any, shape => Collides::sweep_against(&query, motion, &shape))?))
        });
        let first = hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)));
        let gaps = each().filter_map(|(index, any)| {
            Some((index, with!(any, shape => Collides::separation(&query, &shape))?))
        });
        let mut near = Vec::from_iter(gaps.filter(|(_, gap)| gap.distance <= limit));
        near.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));

        for backend in Backend::available() {
            let (search, mut found) = (tree.query(&query).with_backend(backend), Vec::new());
            search.touching(&shapes).unwrap().for_each(|index| found.push(index));
            found.sort_unstable();
            assert_eq!(found, touched);
            assert_eq!(search.sweep(motion, &shapes), Ok(first));
            assert_eq!(search.nearest_shape(&shapes, limit), Ok(near.first().copied()));
            for room in [0, 5, 200] {
                let out = &mut vec![None; room];
                let found = search.nearest_shapes(&shapes, limit, out).unwrap();
                assert!(
                    found.iter().map(|found| found.unwrap()).eq(near.iter().copied().take(room))
                );
            }
        }
    }
}

#[test]
fn exact_queries_match_brute_force() {
    queries::<Vec3>();
    queries::<Sphere>();
    queries::<Aabb>();
    queries::<Obb>();
    queries::<Capsule>();
}

#[test]
fn a_ray_finds_the_first_shape() {
    let mut rng = Rng(144);
    let scene = Scene::new(&mut rng, 40);
    let (shapes, all, tree) = (scene.shapes(), scene.all(), tree_of(&scene.shapes()));
    for _ in 0..rounds(300) {
        let ray = Ray::new(rng.vector(-2.0, 14.0), rng.direction().round());
        let hits = all
            .iter()
            .enumerate()
            .filter_map(|(index, any)| Some((index, with!(any, shape => ray.cast(shape))?)));
        assert_eq!(
            tree.query(&ray).cast(&shapes),
            Ok(hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)))
        );
    }
}

#[test]
fn layers_hide_shapes_and_wrong_shapes_are_refused() {
    let balls = VecBatch::from_iter([3.0, 6.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    let (shapes, mut tree) = (Shapes::from(&balls), VecTree::new());
    tree.rebuild_layered(&shapes, &[Layers::new(1, 1), Layers::new(2, 2)]).unwrap();
    let query = tree.query(&Vec3::ZERO).with_layers(Layers::new(2, 2));
    assert_eq!(query.nearest_shape(&shapes, 9.0).unwrap().unwrap().0, 1);
    assert_eq!(query.sweep(Vec3::X * 9.0, &shapes).unwrap().unwrap().0, 1);
    assert_eq!(tree.query(&Sphere::EMPTY).nearest_shape(&shapes, 9.0), Ok(None));
    assert_eq!(query.nearest_shape(&shapes, f32::NAN), Ok(None));
    assert_eq!(query.sweep(Vec3::splat(f32::NAN), &shapes), Ok(None));

    let (one, error) =
        (balls.slice(..1).unwrap(), Some(Error::LengthMismatch { expected: 2, found: 1 }));
    let fewer = Shapes::from(&one);
    assert_eq!(query.nearest_shape(&fewer, 9.0).err(), error);
    assert_eq!(query.sweep(Vec3::X, &fewer).err(), error);
    assert_eq!(query.touching(&fewer).err(), error);
    assert_eq!(tree.pairs().separations(&fewer).err(), error);
}
