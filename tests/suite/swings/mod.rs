//! Casts that turn.

mod cases;
mod sliding;

use std::f32::consts::TAU;

use widehit::traits::Convex;
use widehit::{
    Aabb, AnyShape, Backend, Capsule, Chunk, Cylinder, Layers, Obb, Sphere, Swing, SwingHit,
    Triangle, Vec3, VecWorld,
};

use crate::support::compounds::{HULLS, scattered};
use crate::support::hulls::{Cobble, Rock};
use crate::support::levels::{bake, hall};
use crate::support::oracle::Exact;
use crate::support::parties::{Party, ask};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::surfaces::Prop;
use crate::support::swings::{Swinging, check};
use crate::support::touching::{Placeable, awkward_half, awkward_rotations, support};
use crate::support::vector::v;
use crate::support::world_model::Thing;

fn random_swing(rng: &mut Rng, center: Vec3, size: f32) -> Swing {
    let axis = rng.pick(&[
        Vec3::X,
        Vec3::Y,
        rng.clone().direction().round(),
        rng.clone().direction().round(),
    ]);
    let angle = rng.pick(&[0.0, 0.01, 1.5, 1.5, 3.0, TAU, 2.0 * TAU]) * rng.range(-1.0, 1.0);
    let pivot = center + rng.vector(-size, size) * rng.pick(&[0.0, 1.0, 1.0, 4.0]);
    Swing::new(pivot, rng.vector(-size, size) * rng.pick(&[0.0, 1.0, 4.0]), axis * angle)
}

/// A mover and a thin target, which lies where some point of the mover passes or nearly does, and their swings.
fn encounter<A: Placeable, B: Placeable>(rng: &mut Rng) -> ((A, B), [Swing; 2]) {
    let (size, [first, second]) = (rng.power(-6, 6), awkward_rotations(rng));
    let center = rng.vector(-size, size) * rng.pick(&[0.0, 1.0, 1.0, 30.0]);
    let mover = A::put(center, awkward_half(rng, size), first);
    let (own, time) = (random_swing(rng, center, size), f64::from(rng.range(0.1, 1.0)));

    let mut thin = || rng.pick(&[0.0, 1e-4, 1e-3, 1e-2]);
    let half = Vec3::new(thin(), thin(), thin())
        + rng.pick(&[Vec3::ZERO, Vec3::X, Vec3::X, Vec3::X + Vec3::Z]);
    let (half, toward) = (half * size, rng.direction());
    let passed = support(rng, &Swinging(mover.body(), own).at(time), toward);
    let place = passed + toward * f64::from(size * rng.range(-0.2, 0.2) * rng.power(-12, 0));
    let target = B::put(Vec3::ZERO, half, second);
    let target = target.moved((place - support(rng, &target.body(), -toward)).round());
    if !rng.one_in(4) {
        return ((mover, target), [own, Swing::REST]);
    }
    // The target starts where it must, to be near that place at that time.
    let other = random_swing(rng, place.round(), size);
    let back = place - Swinging(place.round().body(), other).at(time).middle();
    let other = Swing { pivot: other.pivot + back.round(), ..other };
    ((mover, target.moved(back.round())), [own, other])
}

#[derive(Debug, Default)]
struct Tally {
    casts: usize,
    hits: usize,
    inside: usize,
    stopped_early: usize,
}

impl Tally {
    /// `cast` gives what the library finds for two shapes as the oracle has them.
    fn run<A: Placeable, B: Placeable>(
        &mut self,
        count: usize,
        cast: impl Fn(&A, &B, &[Swing; 2]) -> Option<SwingHit>,
    ) {
        let mut rng = Rng(333 + self.casts as u64);
        for _ in 0..rounds(count) {
            let (pair, swings) = encounter::<A, B>(&mut rng);
            let found = cast(&pair.0, &pair.1, &swings);
            check(
                [Swinging(pair.0.body(), swings[0]), Swinging(pair.1.body(), swings[1])],
                found,
                &pair,
            );
            self.casts += 1;
            self.hits += usize::from(found.is_some());
            self.inside += usize::from(found.is_some_and(|hit| hit.starts_inside()));
            self.stopped_early += usize::from(found.is_some_and(|hit| hit.stopped_early));
        }
    }

    fn of_primitives<A: Placeable + Convex, B: Placeable + Convex>(&mut self, count: usize) {
        self.run::<A, B>(count, |a, b, [own, other]| a.swing_against(own, b, other));
    }
}

/// A hundred times the rounds make 200,000.
#[test]
fn thin_things_are_never_missed() {
    let mut tally = Tally::default();
    tally.of_primitives::<Obb, Obb>(400);
    tally.of_primitives::<Obb, Capsule>(200);
    tally.of_primitives::<Obb, Triangle>(200);
    tally.of_primitives::<Aabb, Sphere>(150);
    tally.of_primitives::<Capsule, Aabb>(150);
    tally.of_primitives::<Capsule, Capsule>(300);
    tally.of_primitives::<Capsule, Triangle>(200);
    tally.of_primitives::<Sphere, Triangle>(150);
    tally.of_primitives::<Triangle, Triangle>(150);
    tally.run::<Rock, Capsule>(40, |a, b, [own, other]| {
        a.place(&a.bake()).swing_against(own, b, other)
    });
    tally.run::<Obb, Rock>(40, |a, b, [own, other]| {
        a.swing_against(own, &b.place(&b.bake()), other)
    });
    tally.run::<Rock, Rock>(20, |a, b, [own, other]| {
        a.place(&a.bake()).swing_against(own, &b.place(&b.bake()), other)
    });
    println!("{tally:?}");
    assert!(
        tally.hits - tally.inside > tally.casts / 4 && tally.hits < tally.casts * 9 / 10,
        "{tally:?}"
    );
    assert!(tally.stopped_early <= tally.casts / 1000, "{tally:?}");
}

#[test]
fn thin_things_are_never_missed_by_cylinders_and_rounded_hulls() {
    fn run<A: Party, B: Party>(tally: &mut Tally, count: usize) {
        tally.run::<A, B>(count, |a, b, [own, other]| {
            ask(&(*a, *b), |_, a, b| a.swing_against(own, &b, other))
        });
    }
    let mut tally = Tally::default();
    tally.of_primitives::<Cylinder, Cylinder>(60);
    tally.of_primitives::<Cylinder, Triangle>(60);
    tally.of_primitives::<Obb, Cylinder>(60);
    tally.of_primitives::<Capsule, Cylinder>(40);
    run::<Cylinder, Cobble>(&mut tally, 20);
    run::<Cobble, Capsule>(&mut tally, 20);
    run::<Obb, Cobble>(&mut tally, 20);
    run::<Cobble, Cobble>(&mut tally, 10);
    assert!(tally.hits > tally.inside && tally.stopped_early <= tally.casts / 1000, "{tally:?}");
}

fn first<T>(hits: impl Iterator<Item = (T, SwingHit)>) -> Option<(T, SwingHit)> {
    hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)))
}

#[test]
fn a_level_gives_the_first_of_its_triangles() {
    let (mut rng, baked, mut hits) = (Rng(334), bake(&hall()), 0);
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let forms = [baked.bsp(), baked.bsp().unpack(&mut memory).unwrap()];
    for _ in 0..rounds(200) {
        let place = rng.pick(&[
            (Vec3::ZERO, [0.0, 0.0, 0.0, 1.0], 1.0),
            (Vec3::splat(40.0), rng.clone().quat(), 1.5),
        ]);
        let levels = forms.each_ref().map(|level| level.placed(place.0, place.1, place.2));
        let center =
            Vec3 { y: rng.range(0.5, 3.0), ..rng.vector(-9.0, 9.0) }.transform(levels[0].pose());
        let (mover, swing) =
            (Prop::random(&mut rng, 1.0, &HULLS).at(center), random_swing(&mut rng, center, 1.5));
        let each = levels[0]
            .triangles()
            .filter_map(|(face, it)| Some((face, mover.swing_against(&swing, &it, &Swing::REST)?)));
        let (expected, found) = (first(each), levels[0].swing(&mover, &swing));
        for level in
            levels.iter().flat_map(|level| Backend::available().map(|it| level.with_backend(it)))
        {
            assert_eq!(level.swing(&mover, &swing), found);
        }
        if expected.is_some_and(|it| it.1.starts_inside()) {
            assert_eq!(
                found.map(|it| it.1.depth),
                levels[0].sweep(&mover, Vec3::ZERO).map(|it| it.1.depth)
            );
            continue;
        }
        assert_eq!(found, expected, "{mover:?} {swing:?}");
        hits += usize::from(found.is_some());

        // A level may swing too, as a door does.
        let (door, other) = (AnyShape::from(levels[1]), random_swing(&mut rng, center, 1.0));
        let each = levels[0]
            .triangles()
            .filter_map(|(_, it)| Some(((), it.swing_against(&other, &mover, &swing)?)));
        assert_eq!(
            door.swing_against(&other, &mover, &swing),
            first(each).map(|it| it.1),
            "{mover:?} {swing:?} {other:?}"
        );
    }
    assert!(hits > rounds(20), "{hits}");
}

#[test]
fn a_world_gives_the_first_of_its_colliders() {
    let (mut rng, mut hits) = (Rng(335), 0);
    let baked = [3, 20].map(|count| scattered(&mut rng, count, 1.5));
    for _ in 0..rounds(10) {
        let compound = |rng: &mut Rng, at: Vec3| {
            AnyShape::from(baked[rng.below(2)].compound().placed(at, rng.quat(), 1.0))
        };
        let (mut world, mut shapes) = (VecWorld::new(), Vec::new());
        for index in 0..24 {
            let at = rng.vector(-8.0, 8.0);
            let shape = if index % 6 == 0 {
                compound(&mut rng, at)
            } else {
                Thing::new(&mut rng, 6, 8).shape()
            };
            shapes.push((world.insert(shape, Layers::ALL, 0).unwrap(), shape));
        }
        for round in 0..30 {
            let center = rng.vector(-8.0, 8.0);
            let mover = if round % 4 == 0 {
                compound(&mut rng, center)
            } else {
                Prop::random(&mut rng, 1.0, &HULLS).at(center)
            };
            let swing = random_swing(&mut rng, center, 1.5);
            let each = shapes.iter().filter_map(|(handle, it)| {
                Some((*handle, mover.swing_against(&swing, it, &Swing::REST)?))
            });
            let found = world.view().swing(&mover, &swing);
            assert_eq!(
                found.map(|(part, hit)| (part.collider, hit)),
                first(each),
                "{mover:?} {swing:?}"
            );
            let Some((part, hit)) = found.filter(|it| !it.1.starts_inside()) else { continue };
            let piece = |shape: AnyShape<'_>, index: Option<usize>| match shape {
                AnyShape::Compound(compound) => compound.part(index.unwrap()).unwrap().aabb(),
                whole => index.map_or(whole.aabb(), |_| Aabb::EMPTY),
            };
            let met = piece(world.shape(part.collider).unwrap(), part.index);
            assert!(
                met.body().signed_distance(v(hit.point)) < 1e-3
                    && !piece(mover, part.query_part).is_empty()
            );
            hits += 1;
        }
    }
    assert!(hits > rounds(30), "{hits}");
}

/// Their rotations differ in the fifth digit, so they sink into each other over a long arc.
#[test]
fn two_that_turn_together_meet_at_a_point_of_the_target() {
    let (corner, [x, y, z]) = (Vec3::splat(-8.749_927), [-0.327_553_42, 0.587_915_9, 0.739_637_55]);
    let axes = [[x, y, z], [z, x, y], [y, z, x]].map(Vec3::from);
    let plate = Obb { center: Vec3::ZERO, half_extents: Vec3::new(0.0, 8.75, 8.749_927), axes };
    let block = Obb { center: corner, half_extents: -corner, axes };
    let swings = [corner, Vec3 { z: -8.75, ..corner }].map(|turn| Swing::new(corner, corner, turn));
    let found = plate.swing_against(&swings[0], &block, &swings[1]);
    assert!(found.is_some());
    check([Swinging(plate.body(), swings[0]), Swinging(block.body(), swings[1])], found, &());
}
