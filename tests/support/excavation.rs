//! Things that lie on a terrain, and move, while it is dug. The oracle is a world that is made afresh for each frame.

use std::collections::BTreeSet;

use widehit::storage::AnyWorldMemory;
use widehit::{
    Aabb, AnyShape, BakedHull, Chunk, Handle, HeightField, Layers, LendingWorld, Loan, Manifold,
    OwningWorld, Part, Ray, SharedShape, Vec3, VecWorld, World, storage::Slot,
};

use super::rng::Rng;
use super::surfaces::{Kind, Prop};
use super::terrain::Terrain;

type Pairs = Vec<(Handle, Handle)>;

/// All that a frame tells.
#[derive(Debug, PartialEq)]
struct Report {
    touching: Pairs,
    manifolds: Vec<(Part, Part, Manifold)>,
    hits: Vec<Option<(Part, f32)>>,
}

/// Updates a world, and gives its report, and the pairs that began and ended.
fn update<'a>(world: &mut World<impl AnyWorldMemory<'a>>, rays: &[Ray]) -> (Report, [Pairs; 2]) {
    let hits = rays
        .iter()
        .map(|ray| world.view().cast(ray).map(|(part, hit)| (part, hit.distance)))
        .collect();
    world.update().unwrap();
    let (pairs, mut manifolds) = (world.pairs().unwrap(), Vec::new());
    pairs.manifolds(0.0).for_each(|a, b, patch| manifolds.push((a, b, *patch)));
    (
        Report { touching: pairs.touching().collect(), manifolds, hits },
        [pairs.began().collect(), pairs.ended().collect()],
    )
}

/// Plays the same frames in a world that owns the field and in one that is lent it. It returns the number of events.
pub fn excavate(rng: &mut Rng, hulls: &[BakedHull], frames: usize) -> usize {
    const THINGS: usize = 24;
    const ALL: Layers = Layers::ALL;
    let mut terrain = Terrain::random(rng, 20);
    let (turn, scale) =
        (rng.pick(&[[0.0, 0.0, 0.0, 1.0], [0.1, 0.3, 0.0, 1.0]]), rng.pick(&[1.0, 1.0, 1.5]));
    let (place, mut field) = (rng.pick(&[Vec3::ZERO, Vec3::splat(30.0)]), terrain.field());
    let pose = field.bsp().placed(place, turn, scale).pose();
    let shared_hulls = Vec::from_iter(hulls.iter().cloned().map(SharedShape::from));

    let (mut slots, mut memory) =
        ([Slot::EMPTY; THINGS + 1], vec![Chunk::ZERO; World::chunks_for(THINGS + 1, 400)]);
    let (mut owning, mut lent) =
        (OwningWorld::new(), World::new_in(&mut slots, &mut memory).unwrap());
    let ground = owning
        .insert(SharedShape::from(terrain.field()).placed(place, turn, scale), ALL, 0)
        .unwrap();
    lent.insert(Aabb::EMPTY, ALL, 0).unwrap();
    let mut things: Vec<(Handle, Prop, Vec3)> = Vec::new();
    for _ in 0..THINGS {
        let (handle, prop) =
            (owning.insert(Aabb::EMPTY, ALL, 0).unwrap(), Prop::random(rng, 0.6, hulls));
        lent.insert(Aabb::EMPTY, ALL, 0).unwrap();
        things.push((
            handle,
            prop,
            terrain.point_near(rng).transform(pose) + Vec3::Y * prop.reach_below(Vec3::Y),
        ));
    }
    let margins =
        Vec::from_iter(owning.handles().map(|handle| (handle, rng.pick(&[0.0, 0.0, 0.1, 0.7]))));
    for &(handle, margin) in &margins {
        owning.set_margin(handle, margin).and(lent.set_margin(handle, margin)).unwrap();
    }

    let (mut lent, mut before, mut events) = (LendingWorld::new(lent), BTreeSet::new(), 0);
    for _ in 0..frames {
        if rng.one_in(2) {
            let (mut twin, mut same) = (terrain.clone(), rng.clone());
            terrain.dig(rng, &mut field);
            let dig = |field: &mut HeightField| {
                twin.dig(&mut same, field);
                Ok(())
            };
            owning.dig(ground, dig).unwrap();
        }
        // Most are at rest, and some never wake.
        let movers: usize = rng.pick(&[0, 2, 8]);
        things[..movers].iter_mut().for_each(|(_, _, center)| *center += rng.vector(-0.05, 0.05));
        let rays = [(); 4]
            .map(|()| Ray::new(terrain.point_near(rng).transform(pose) + Vec3::Y * 9.0, -Vec3::Y));

        let (changes, level) = (field.take_changes(), field.bsp());
        let (level, mut fresh) = (level.placed(place, turn, scale), VecWorld::new());
        fresh.insert(level, ALL, 0).unwrap();
        let mut loans = vec![Loan::new(ground, level).changed_within(changes)];
        for &(handle, prop, center) in &things {
            fresh.insert(prop.at(center), ALL, 0).unwrap();
            match prop.kind {
                Kind::Hull(baked) => {
                    let shared =
                        &shared_hulls[hulls.iter().position(|it| std::ptr::eq(it, baked)).unwrap()];
                    owning.set(handle, shared.placed(center, prop.rotation, prop.half.x)).unwrap();
                    loans.insert(rng.below(loans.len() + 1), Loan::new(handle, prop.at(center)));
                }
                _ => owning.set(handle, volume(prop.at(center)).unwrap()).unwrap(),
            }
        }
        margins.iter().for_each(|&(handle, margin)| fresh.set_margin(handle, margin).unwrap());
        let mut lent = lent.lend(&loans).unwrap();
        for &(handle, prop, center) in &things {
            volume(prop.at(center)).into_iter().for_each(|shape| lent.set(handle, shape).unwrap());
        }

        let (expected, _) = update(&mut fresh, &rays);
        let now = BTreeSet::from_iter(expected.touching.iter().copied());
        let news: [Pairs; 2] =
            [now.difference(&before), before.difference(&now)].map(|it| it.copied().collect());
        for (found, told) in [update(&mut owning, &rays), update(&mut *lent, &rays)] {
            assert_eq!((&found, &told), (&expected, &news));
        }
        events += if before.is_empty() {
            0
        } else {
            news.iter().flatten().filter(|pair| pair.0 == ground).count()
        };
        before = now;
    }
    events
}

/// The same shape, if it borrows nothing.
fn volume(shape: AnyShape) -> Option<AnyShape<'static>> {
    match shape {
        AnyShape::Sphere(it) => Some(it.into()),
        AnyShape::Aabb(it) => Some(it.into()),
        AnyShape::Obb(it) => Some(it.into()),
        AnyShape::Capsule(it) => Some(it.into()),
        _ => None,
    }
}
