//! A world beside a plain list of its colliders, which is searched by brute force. Tests and the fuzzer share it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use widehit::storage::WorldMemory;
use widehit::{
    Aabb, AnyShape, Baked, BakedHull, Bsp, Error, Face, Handle, Layers, Manifold, PairTests,
    Sphere, Vec3, VecWorld, World,
};

use super::levels::block;
use super::rng::Rng;
use super::scenes::Sample;

static BARREL: LazyLock<BakedHull> = LazyLock::new(|| BakedHull::cylinder(1.0, 2.0, 6).unwrap());
/// A cube, of which every third triangle has the tag 1.
static BAKED: LazyLock<Baked> = LazyLock::new(|| {
    let tags: Vec<u32> = (0..12).map(|index| u32::from(index % 3 == 0)).collect();
    let triangles = block([-1.0; 3], [1.0; 3]);
    widehit::BspBuilder::new(widehit::Mesh::from_triangles(&triangles))
        .with_tags(&tags)
        .build()
        .unwrap()
});
pub static CUBE: LazyLock<Bsp> = LazyLock::new(|| BAKED.bsp());

/// Evaluates `$work` with `$convex` as the shape, unless that is a level.
macro_rules! with_convex {
    ($shape:expr, $convex:ident => $work:expr, $level:pat => $other:expr) => {
        match $shape {
            AnyShape::Sphere($convex) => $work,
            AnyShape::Aabb($convex) => $work,
            AnyShape::Obb($convex) => $work,
            AnyShape::Capsule($convex) => $work,
            AnyShape::Hull($convex) => $work,
            AnyShape::Level($level) => $other,
            _ => unreachable!(),
        }
    };
}

mod searches;
pub mod transcript;

/// A source of choices: seeded, or a fuzzer's bytes.
pub trait Choose {
    fn below(&mut self, bound: usize) -> usize;

    /// On a grid of quarters, so that shapes often just touch and hits tie.
    fn point(&mut self, reach: usize) -> Vec3 {
        [(); 3].map(|()| self.below(8 * reach + 1) as f32 / 4.0 - reach as f32).into()
    }

    fn layers(&mut self) -> Layers {
        match self.below(4) {
            0 => Layers::new(self.below(4) as u32, self.below(4) as u32),
            _ => Layers::ALL,
        }
    }
}

impl Choose for Rng {
    fn below(&mut self, bound: usize) -> usize {
        Rng::below(self, bound)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Thing {
    kind: usize,
    pub center: Vec3,
    half: Vec3,
    rotation: [f32; 4],
    velocity: Vec3,
    pub layers: Layers,
    pub word: u64,
    pub margin: f32,
    pub group: u32,
}

impl Thing {
    /// The first kinds are a sphere, an AABB, an OBB, a capsule, a hull and a level. The others are odd ones.
    pub fn new(from: &mut impl Choose, kinds: usize, reach: usize) -> Self {
        let kind = if kinds > 6 && from.below(8) == 0 {
            6 + from.below(4)
        } else {
            from.below(kinds.min(6))
        };
        let (center, half, Vec3 { x, y, z }) = (from.point(reach), from.point(1), from.point(1));
        let rotation = if from.below(2) == 0 { [x, y, z, 1.0] } else { [0.0, 0.0, 0.0, 1.0] };
        let velocity = from.point(1) * [0.0, 0.0, 1.0 / 16.0, 0.25, 2.0][from.below(5)];
        let (half, layers, word) =
            (half.to_array().map(f32::abs).into(), from.layers(), from.below(99) as u64);
        Self { kind, center, half, rotation, velocity, layers, word, margin: 0.0, group: 0 }
    }

    pub fn shape(&self) -> AnyShape<'static> {
        let Self { center, half, rotation, .. } = *self;
        let far = f32::INFINITY;
        match self.kind {
            0 => AnyShape::Sphere(Sample::placed(center, half, rotation)),
            1 => AnyShape::Aabb(Sample::placed(center, half, rotation)),
            2 => AnyShape::Obb(Sample::placed(center, half, rotation)),
            3 => AnyShape::Capsule(Sample::placed(center, half, rotation)),
            4 => AnyShape::Hull(BARREL.hull().placed(center, rotation, half.x)),
            5 => AnyShape::Level(CUBE.placed(center, rotation, 2.0 * half.x)),
            6 => AnyShape::Aabb(Aabb::new([-far; 3], [far, center.y - 2.0, far])),
            7 => AnyShape::Aabb(Aabb::new(center + half + Vec3::X, center)),
            8 => AnyShape::Sphere(Sphere::new([center.x, f32::NAN, 0.0], 1.0)),
            _ => AnyShape::Sphere(Sphere::new(center, 8.0 * half.x)),
        }
    }
}

fn bounds(shape: &AnyShape) -> Aabb {
    let bounds = with_convex!(shape, convex => convex.aabb(), level => level.aabb());
    assert!(shape.aabb() == bounds || bounds.is_empty());
    bounds
}

fn touch(a: &AnyShape, b: &AnyShape) -> bool {
    with_convex!(a,
        a => with_convex!(b, b => a.intersects(b), level => level.query(a).any()),
        level => with_convex!(b, b => level.query(b).any(), _ => false))
}

type Pair = (Handle, Handle);
/// A collider, and its face if it is a level.
type Name = (Handle, Option<Face>);

#[derive(Clone, Default)]
pub struct Model {
    pub things: BTreeMap<Handle, Thing>,
    /// As of the last update.
    touching: BTreeSet<Pair>,
    words: BTreeMap<Handle, u64>,
    removed: Vec<(Handle, Thing)>,
    /// Whether its operations give colliders margins and groups.
    pub has_margins: bool,
    /// The pairs that have begun or ended, and the updates that were refused.
    pub events: usize,
    pub refusals: usize,
}

impl Model {
    pub fn insert<M: WorldMemory<'static>>(&mut self, world: &mut World<M>, thing: Thing) {
        match world.insert(thing.shape(), thing.layers, thing.word) {
            Ok(handle) => {
                let lowest =
                    (0..).find(|&index| self.things.keys().all(|other| other.index != index));
                assert!(
                    Some(handle.index) == lowest && self.removed.iter().all(|it| it.0 != handle)
                );
                self.things.insert(handle, thing);
            }
            Err(error) => {
                let capacity = self.things.len();
                assert_eq!(error, Error::WorldFull { needed: capacity + 1, capacity });
            }
        }
    }

    /// Adds a thing under a handle from another world, which may leave unused indices below it.
    pub fn adopt<M: WorldMemory<'static>>(
        &mut self,
        world: &mut World<M>,
        index: u32,
        thing: Thing,
    ) {
        let handle = Handle { index, generation: world.generation() + 2 };
        let result = world.restore(handle, thing.shape(), thing.layers, thing.word);
        if self.things.keys().any(|other| other.index == index) {
            return assert_eq!(result, Err(Error::HandleInUse { index }));
        }
        result.unwrap();
        self.things.insert(handle, thing);
    }

    /// One operation of any kind, among `kinds` of shape that lie within `reach` of the origin.
    pub fn act<M: WorldMemory<'static>>(
        &mut self,
        world: &mut World<M>,
        from: &mut impl Choose,
        kinds: usize,
        reach: usize,
    ) {
        let (new, len) = (Thing::new(from, kinds, reach), self.things.len());
        let chosen = self
            .things
            .iter_mut()
            .nth(from.below(len.max(1)))
            .map(|(&handle, thing)| (handle, thing));
        match (from.below(20), chosen) {
            (0..=2, _) | (_, None) => self.insert(world, new),
            (4 | 5, Some((handle, thing))) => {
                self.removed.push((handle, *thing));
                self.things.remove(&handle);
                world.remove(handle).unwrap();
            }
            (6, Some((handle, thing))) => {
                *thing = Thing {
                    layers: thing.layers,
                    word: thing.word,
                    margin: thing.margin,
                    group: thing.group,
                    ..new
                };
                world.set(handle, thing.shape()).unwrap();
            }
            (7, Some((handle, thing))) => {
                (thing.layers, thing.word) = (new.layers, new.word);
                world.set_layers(handle, new.layers).and(world.set_word(handle, new.word)).unwrap();
            }
            (3 | 15, Some((handle, thing))) if self.has_margins => {
                assert_eq!(world.group(handle), Ok(thing.group));
                thing.group = from.below(3) as u32;
                world.set_group(handle, thing.group).unwrap();
            }
            (8 | 13 | 14, Some((handle, thing))) if self.has_margins => {
                let before = thing.margin;
                thing.margin = [0.0, 0.125, 0.25, 1.0, before * 1.25, before / 2.0][from.below(6)];
                assert_eq!(world.margin(handle), Ok(before));
                world.set_margin(handle, thing.margin).unwrap();
            }
            (3, _) => self.insert(world, new),
            (8, Some((_, thing))) => thing.velocity = new.velocity,
            (9, Some((handle, thing))) => {
                (thing.center, thing.half) = (thing.center + new.velocity, new.half);
                world.set(handle, thing.shape()).unwrap();
            }
            (10, _) => self.use_stale_handle(world, from.below(3)),
            (11, _) => self.search(world.view(), from, reach),
            (12, _) if from.below(8) == 0 => {
                let mut other = VecWorld::new();
                other.copy_from(world).unwrap();
                world.copy_from(&other).unwrap();
            }
            (12..=16, _) => {
                self.drift(world, reach);
                self.update(world);
            }
            (17, _) => self.drift(world, reach),
            (18, _) if from.below(8) == 0 => (0..20).for_each(|_| self.update(world)),
            _ => self.update(world),
        }
        assert!(
            world.handles().eq(self.things.keys().copied()) && world.len() == self.things.len()
        );
    }

    /// Sets every shape, whether it moves or not.
    pub fn drift<M: WorldMemory<'static>>(&mut self, world: &mut World<M>, reach: usize) {
        for thing in self.things.values_mut() {
            if thing.center.length() > 2.0 * reach as f32 && thing.center.dot(thing.velocity) > 0.0
            {
                thing.velocity = -thing.velocity;
            }
            thing.center += thing.velocity;
        }
        let (handles, shapes): (Vec<_>, Vec<_>) =
            self.things.iter().map(|(handle, it)| (*handle, it.shape())).unzip();
        world.set_all(&handles, &shapes).unwrap();
    }

    /// Every call refuses it but `restore`.
    fn use_stale_handle<M: WorldMemory<'static>>(&mut self, world: &mut World<M>, age: usize) {
        let Some(at) = self.removed.len().checked_sub(1 + age) else { return };
        let (handle @ Handle { index, generation }, thing) = self.removed[at];
        let results = [
            world.set(handle, thing.shape()),
            world.set_layers(handle, Layers::NONE),
            world.set_word(handle, 0),
            world.set_margin(handle, 1.0),
            world.set_group(handle, 1),
            world.remove(handle),
            world.word(handle).map(drop),
        ];
        assert_eq!(results, [Err(Error::StaleHandle { index, generation }); 7]);
        let result = world.restore(handle, thing.shape(), thing.layers, thing.word);
        if self.things.keys().any(|other| other.index == index) {
            assert_eq!(result, Err(Error::HandleInUse { index }));
        } else {
            assert!(
                result.is_ok() && world.margin(handle) == Ok(0.0) && world.group(handle) == Ok(0)
            );
            world
                .set_margin(handle, thing.margin)
                .and(world.set_group(handle, thing.group))
                .unwrap();
            self.things.insert(handle, self.removed.remove(at).1);
        }
    }

    fn shapes(&self) -> Vec<(Handle, AnyShape<'static>, Aabb, Layers)> {
        let all = self.things.iter().map(|(&handle, thing)| (handle, thing.shape(), thing.layers));
        all.map(|(handle, shape, layers)| (handle, shape, bounds(&shape), layers)).collect()
    }

    fn share_a_group(&self, a: Handle, b: Handle) -> bool {
        self.things[&a].group != 0 && self.things[&a].group == self.things[&b].group
    }

    /// The pairs that have a margin, and whose bounds are within it.
    fn maybe_near(&self) -> BTreeSet<Pair> {
        let (shapes, mut near) =
            (if self.has_margins { self.shapes() } else { Vec::new() }, BTreeSet::new());
        let is_level = |it: &AnyShape| matches!(it, AnyShape::Level(_));
        for (at, (a, first, own, layers)) in shapes.iter().enumerate() {
            for (b, second, other, _) in
                shapes[at + 1..].iter().filter(|it| layers.interacts_with(it.3))
            {
                let margins = [a, b].map(|it| Vec3::splat(self.things[it].margin));
                let [mine, theirs] = [(own, margins[0]), (other, margins[1])]
                    .map(|(it, by)| Aabb::new(it.min - by, it.max + by));
                let can_pair =
                    !(own.is_empty() || other.is_empty() || is_level(first) && is_level(second));
                if can_pair
                    && !self.share_a_group(*a, *b)
                    && margins != [Vec3::ZERO; 2]
                    && mine.intersects(&theirs)
                {
                    near.insert((*a, *b));
                }
            }
        }
        near
    }

    pub fn update<M: WorldMemory<'static>>(&mut self, world: &mut World<M>) {
        let (shapes, mut now) = (self.shapes(), BTreeSet::new());
        for (at, (a, first, own, layers)) in shapes.iter().enumerate() {
            let near = shapes[at + 1..]
                .iter()
                .filter(|it| own.intersects(&it.2) && layers.interacts_with(it.3));
            now.extend(
                near.filter(|it| !self.share_a_group(*a, it.0) && touch(first, &it.1))
                    .map(|it| (*a, it.0)),
            );
        }
        // The parts run backward, and the update is left to do every third.
        let parts = self.events % 5;
        let run = |tests: PairTests| {
            let parts = Vec::from_iter(tests.split(parts).enumerate());
            parts.into_iter().rev().filter(|(at, _)| at % 3 != 1).for_each(|(_, part)| part.run());
        };
        if let Err(error) = world.update_with(run) {
            let Error::TooManyPairs { needed, capacity } = error else { panic!("{error}") };
            let most = now.len() + self.maybe_near().difference(&now).count();
            assert!(
                (now.len()..=most).contains(&needed)
                    && needed > capacity
                    && capacity == world.pair_capacity()
            );
            assert_eq!(world.pairs().err(), Some(Error::NotUpdated));

            return self.refusals += 1;
        }
        let pairs = world.pairs().unwrap();
        assert_eq!(Vec::from_iter(pairs.began()), Vec::from_iter(&now - &self.touching), "began");
        assert_eq!(Vec::from_iter(pairs.ended()), Vec::from_iter(&self.touching - &now), "ended");
        assert!(pairs.touching().eq(now.iter().copied()) && pairs.count() == now.len());
        self.words.extend(self.things.iter().map(|(&handle, thing)| (handle, thing.word)));
        self.words.extend(self.removed.iter().map(|(handle, thing)| (*handle, thing.word)));
        for handle in pairs.ended().flat_map(<[_; 2]>::from) {
            assert_eq!(pairs.word(handle), Ok(self.words[&handle]));
        }
        if let Some(&(_, one)) = now.last() {
            let others = now
                .iter()
                .filter_map(|&(a, b)| (a == one).then_some(b).or((b == one).then_some(a)));
            assert!(pairs.partners(one).unwrap().eq(others));
        }
        self.events += pairs.began().len() + pairs.ended().len();
        self.touching = now;
    }

    /// Whether a collider can make a surface with no other, leaving aside a `visitor`. If it can, `surfaces` checks it.
    fn is_alone(&self, collider: Handle, visitor: Option<Handle>) -> bool {
        let is_round = |it: &AnyShape| matches!(it, AnyShape::Sphere(_) | AnyShape::Capsule(_));
        let (own, layers) = (self.things[&collider].shape(), self.things[&collider].layers);
        let mut others = self.things.iter().filter(|&(&it, other)| {
            it != collider && Some(it) != visitor && other.layers == layers
        });
        let (Aabb { min, max }, room) = (bounds(&own), Vec3::splat(0.01));
        is_round(&own)
            || others.all(|(_, it)| {
                is_round(&it.shape())
                    || !bounds(&it.shape()).intersects(&Aabb::new(min - room, max + room))
            })
    }

    /// It must follow an update.
    pub fn check_manifolds<M: WorldMemory<'static>>(&self, world: &World<M>, margin: f32) {
        let (mut found, mut expected) = (Vec::new(), Vec::<(Name, Handle, Manifold)>::new());
        let manifolds = world.pairs().unwrap().manifolds(margin);
        manifolds.for_each(|a, b, manifold| {
            assert_eq!([a.word, b.word], [a, b].map(|it| world.word(it.collider).unwrap()));
            assert_eq!(b.face, None);
            found.push(((a.collider, a.face), b.collider, *manifold));
        });
        let asked = &self.touching | &self.maybe_near();
        for &(a, b) in &asked {
            let least = if self.touching.contains(&(a, b)) { margin } else { 0.0 };
            let margin = least.max(self.things[&a].margin + self.things[&b].margin);
            let is_level = matches!(self.things[&b].shape(), AnyShape::Level(_));
            let (a, b) = if is_level { (b, a) } else { (a, b) };
            let mut add = |face, manifold: Option<Manifold>| {
                expected.extend(manifold.map(|it| ((a, face), b, it)))
            };
            with_convex!(&self.things[&b].shape(), second => with_convex!(&self.things[&a].shape(),
                first => add(None, first.manifold(second, margin)),
                level => level.contacts(second, margin).for_each(|face, it| add(Some(face), Some(*it)))),
                _ => unreachable!());
        }
        let is_alone = |((a, _), b, _): &&(Name, Handle, Manifold)| {
            self.is_alone(*a, Some(*b)) && self.is_alone(*b, Some(*a))
        };
        let [mut ours, mut theirs] = [&found, &expected].map(|all| all.iter().filter(is_alone));
        while let (ours, theirs) = (ours.next(), theirs.next())
            && ours.or(theirs).is_some()
        {
            assert_eq!(ours, theirs);
        }
        assert!(found.iter().all(|((a, _), b, _)| asked.contains(&(*a.min(b), *a.max(b)))));

        for count in [0, 2, 7, 1000] {
            let mut joined = Vec::new();
            for part in manifolds.split(count) {
                part.for_each(|a, b, it| joined.push(((a.collider, a.face), b.collider, *it)));
            }
            assert_eq!(joined, found, "in {count} parts");
        }

        let (layers, mut kept) = (Layers::new(1, 2), Vec::new());
        manifolds
            .with_layers(layers)
            .for_each(|a, b, it| kept.push(((a.collider, a.face), b.collider, *it)));
        found.retain(|((a, _), b, _)| {
            [a, b].iter().all(|it| layers.interacts_with(self.things[it].layers))
        });
        assert_eq!(kept, found);
    }
}
