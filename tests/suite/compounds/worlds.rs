//! Compounds as the colliders and the queries of a world.

use std::collections::BTreeSet;

use widehit::{
    Aabb, AnyShape, ArrayWorld, BakedCompound, Handle, Layers, LendingWorld, Loan, OwningWorld,
    Part, Ray, SharedShape, Sphere, Vec3, VecWorld,
};

use super::{UPRIGHT, anywhere, some};
use crate::support::compounds::{scattered, singles};
use crate::support::rng::Rng;
use crate::support::world_model::Thing;
use crate::support::{assert_reached, rounds};

fn any<'a>(rng: &mut Rng, all: &'a [BakedCompound], kinds: usize) -> AnyShape<'a> {
    let center = rng.vector(-6.0, 6.0);
    if rng.one_in(2) {
        anywhere(rng, all, center).into()
    } else {
        Thing::new(rng, kinds, 6).shape()
    }
}

/// The convex piece or the level that a result names.
#[track_caller]
fn named<'a>(shape: &AnyShape<'a>, index: Option<usize>) -> AnyShape<'a> {
    assert_eq!(index.is_some(), matches!(shape, AnyShape::Compound(_)));
    singles(shape)[index.unwrap_or(0)]
}

/// Each has layers of its own, so none makes a surface with another.
fn layers(index: usize) -> Layers {
    Layers::new(1 | 2 << index, !0)
}

#[test]
fn pairs_events_and_manifolds_are_those_of_the_one_pair_calls() {
    let (mut rng, mut manifolds) = (Rng(353), 0);
    let (all, mut world, mut before) = (some(&mut rng), VecWorld::new(), BTreeSet::new());
    let handles =
        Vec::from_iter((0..24).map(|index| world.insert(Sphere::EMPTY, layers(index), 0).unwrap()));
    let mut shapes = [AnyShape::from(Sphere::EMPTY); 24];
    for _ in 0..rounds(15) {
        for _ in 0..8 {
            shapes[rng.below(24)] = any(&mut rng, &all, 10);
        }
        world.set_all(&handles, &shapes).and_then(|()| world.update()).unwrap();
        let is_level = |at: usize| matches!(shapes[at], AnyShape::Level(_));
        let pairs = (0..24).flat_map(|a| (a + 1..24).map(move |b| (a, b)));
        let touch = |&(a, b): &(usize, usize)| {
            !(is_level(a) && is_level(b))
                && shapes[a].aabb().intersects(&shapes[b].aabb())
                && shapes[a].intersects(&shapes[b])
        };
        let now = BTreeSet::from_iter(pairs.filter(touch).map(|(a, b)| (handles[a], handles[b])));
        let pairs = world.pairs().unwrap();
        assert!(pairs.began().eq(&now - &before) && pairs.ended().eq(&before - &now));

        let mut found = Vec::new();
        pairs.manifolds(0.1).for_each(|a, b, patch| found.push((a, b, *patch)));
        for &(a, b) in &now {
            let (a, b) = if is_level(b.index as usize) { (b, a) } else { (a, b) };
            let [first, second] = [a, b].map(|it| shapes[it.index as usize]);
            let ours = found.iter().filter(|it| (it.0.collider, it.1.collider) == (a, b));
            let mut expected = Vec::new();
            match (first, second) {
                (AnyShape::Compound(compound), other) => {
                    let other_part = |j| matches!(other, AnyShape::Compound(_)).then_some(j);
                    compound
                        .contacts(&other, 0.1)
                        .for_each(|[i, j], it| expected.push((Some(i), other_part(j), *it)));
                    assert!(
                        ours.map(|it| (it.0.index, it.1.index, it.2)).eq(expected.iter().copied()),
                        "{first:?} {second:?}"
                    );
                }
                (other, AnyShape::Compound(compound)) => {
                    assert_eq!(
                        ours.clone().count(),
                        compound.contacts(&other, 0.1).count(),
                        "{first:?} {second:?}"
                    );
                    assert!(ours.clone().all(|it| it.1.index.is_some()
                        && it.0.face.is_some() == is_level(a.index as usize)));
                }
                _ => continue,
            }
            manifolds += expected.len();
        }
        before = now;
    }
    assert_reached(manifolds, 100);
}

#[test]
fn searches_name_the_parts_that_give_their_answers() {
    let (mut rng, mut hits) = (Rng(354), 0);
    let all = some(&mut rng);
    for _ in 0..rounds(8) {
        let (shapes, mut world) =
            (Vec::from_iter((0..12).map(|_| any(&mut rng, &all, 6))), VecWorld::new());
        let handles = Vec::from_iter(
            shapes.iter().enumerate().map(|(at, &it)| world.insert(it, layers(at), 0).unwrap()),
        );
        let (view, met) =
            (world.view(), |part: Part| named(&shapes[part.collider.index as usize], part.index));
        for _ in 0..12 {
            let (query, motion, origin) =
                (any(&mut rng, &all[..4], 5), rng.vector(-6.0, 6.0), rng.vector(-6.0, 6.0));
            let each = || handles.iter().copied().zip(&shapes);

            let swept =
                each().filter_map(|(handle, it)| Some((handle, query.sweep_against(motion, it)?)));
            let first =
                swept.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)));
            let found = view.sweep(&query, motion);
            assert_eq!(found.map(|(part, hit)| (part.collider, hit)), first, "{query:?}");
            if let Some((part, hit)) = found.filter(|it| !it.1.starts_inside()) {
                assert_eq!(
                    named(&query, part.query_part).sweep_against(motion, &met(part)),
                    Some(hit)
                );
                hits += 1;
            }

            let mut gaps = Vec::from_iter(
                each().filter_map(|(handle, it)| Some((handle, query.separation(it)?))),
            );
            gaps.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
            for (found, expected) in
                view.nearest(&query, f32::INFINITY, &mut [None; 3]).iter().zip(gaps)
            {
                let (part, gap) = found.unwrap();
                assert_eq!((part.collider, gap), expected);
                assert!(
                    gap.distance < 0.0
                        || named(&query, part.query_part).separation(&met(part)) == Some(gap)
                );
            }

            let room = &mut [Part::default(); 12];
            let touched = view.overlapping(&query, room).unwrap();
            assert!(
                touched
                    .iter()
                    .map(|it| it.collider)
                    .eq(each().filter(|it| query.intersects(it.1)).map(|it| it.0))
            );
            for &part in &*touched {
                let lowest = singles(&shapes[part.collider.index as usize])
                    .iter()
                    .position(|it| named(&query, part.query_part).intersects(it));
                assert_eq!(lowest, Some(part.index.unwrap_or(0)));
            }
            view.contacts(&query, 0.1).for_each(|part, _| {
                // One that is sunk has the contacts at the end of its way out.
                let gap = named(&query, part.query_part).separation(&met(part)).unwrap();
                assert!(
                    gap.distance < 0.101 || touched.iter().any(|it| it.collider == part.collider)
                );
            });

            let (ray, room) = (Ray::new(origin, motion), &mut [None; 99]);
            let crossed =
                Vec::from_iter(view.cast_all(&ray, room).unwrap().iter().flatten().copied());
            assert!(
                view.cast(&ray) == crossed.first().copied()
                    && crossed.is_sorted_by_key(|it| it.1.distance)
            );
            assert!(
                crossed
                    .iter()
                    .all(|(part, hit)| part.face.is_some() || ray.cast(&met(*part)) == Some(*hit))
            );
            let solids = shapes
                .iter()
                .flat_map(singles)
                .filter(|it| !matches!(it, AnyShape::Level(_)) && ray.cast(it).is_some());
            assert_eq!(crossed.iter().filter(|it| it.0.face.is_none()).count(), solids.count());
            assert_eq!(
                view.line_of_sight(origin, origin + motion),
                crossed.first().is_none_or(|it| it.1.distance > 1.0)
            );
        }
    }
    assert!(hits > rounds(10), "{hits}");
}

#[test]
fn margins_give_manifolds_and_no_events() {
    let baked = BakedCompound::new(&[0.0, 2.0].map(|x| Sphere::new([x, 0.0, 0.0], 0.5))).unwrap();
    let mut world = VecWorld::new();
    let body = world.insert(baked.compound(), Layers::ALL, 0).unwrap();
    world.insert(Aabb::new([3.0, -9.0, -9.0], [4.0, 9.0, 9.0]), Layers::ALL, 0).unwrap();
    world.set_margin(body, 1.0).and_then(|()| world.update()).unwrap();
    let (pairs, mut found) = (world.pairs().unwrap(), Vec::new());
    pairs.manifolds(0.0).for_each(|a, _, patch| found.push((a.index, patch.distance())));
    assert_eq!((pairs.count(), found), (0, vec![(Some(1), 0.5)]));
}

#[test]
fn a_world_owns_one_or_has_it_on_loan() {
    let baked = scattered(&mut Rng(355), 9, 2.0);
    let inside =
        baked.compound().placed(Vec3::X * 50.0, UPRIGHT, 1.0).closest_point(Vec3::ZERO).unwrap().1;
    let (probe, mut owning) = (Sphere::new(inside, 0.1), OwningWorld::new());
    let shared = SharedShape::from(baked.clone());
    let body = owning.insert(&shared, Layers::ALL, 0).unwrap();
    let ball = owning.insert(probe, Layers::ALL, 0).unwrap();
    // A hull that comes later must not take the compound's tests away.
    owning
        .insert(SharedShape::from(crate::support::compounds::HULLS[0].clone()), Layers::NONE, 0)
        .unwrap();
    owning.set(body, shared.placed(Vec3::X * 50.0, UPRIGHT, 1.0)).unwrap();
    drop(shared);
    owning.update().unwrap();
    assert!(owning.clone().pairs().unwrap().began().eq([(body, ball)]));
    assert!(matches!(owning.shape(body), Ok(AnyShape::Compound(it)) if it.len() == 9));

    let mut lending = LendingWorld::new(ArrayWorld::<4, 4>::new());
    let handles: [Handle; 2] = [Sphere::EMPTY, probe]
        .map(|it| lending.lend(&[]).unwrap().insert(it, Layers::ALL, 0).unwrap());
    let loans = [Loan::new(handles[0], baked.compound().placed(Vec3::X * 50.0, UPRIGHT, 1.0))];
    let mut world = lending.lend(&loans).unwrap();
    world.update().unwrap();
    assert!(world.pairs().unwrap().manifolds(0.0).any() && world.pairs().unwrap().count() == 1);
}
