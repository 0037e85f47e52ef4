//! A scene that changes from frame to frame: boxes that drift, leave and arrive.

use widehit::{Aabb, Handle, Layers, Vec3, VecWorld};

use super::rng::Rng;

/// Movers turn back after this many frames, so the scene keeps its density.
const LAP: usize = 256;

/// What keeps track of the boxes. Each has a number, which one that arrives takes from one that left.
pub trait Tracker {
    fn insert(&mut self, number: usize, aabb: Aabb);
    fn set(&mut self, number: usize, aabb: Aabb);
    fn remove(&mut self, number: usize);
    /// Ends a frame, and returns a count of what it found.
    fn update(&mut self) -> usize;
}

#[derive(Clone)]
pub struct Drift {
    pub boxes: Vec<Aabb>,
    /// The number and the velocity of each mover.
    movers: Vec<(usize, Vec3)>,
    churn: usize,
    bounds: Aabb,
    frame: usize,
    rng: Rng,
}

impl Drift {
    /// One box in `odds` moves, by up to 2 an axis in a frame. `churn` leave, and as many arrive elsewhere.
    pub fn new(boxes: Vec<Aabb>, odds: usize, churn: usize) -> Self {
        let mut rng = Rng(7);
        let movers = (0..boxes.len()).step_by(odds).map(|at| (at, rng.vector(-2.0, 2.0))).collect();
        let centers: Vec<Vec3> = boxes.iter().map(Aabb::center).collect();
        let bounds = Aabb::from_points(&centers).unwrap();
        Self { boxes, movers, churn, bounds, frame: 0, rng }
    }

    pub fn start(&self, tracker: &mut impl Tracker) -> usize {
        self.boxes.iter().enumerate().for_each(|(number, &aabb)| tracker.insert(number, aabb));
        tracker.update()
    }

    pub fn frame(&mut self, tracker: &mut impl Tracker) -> usize {
        self.frame += 1;
        if self.frame.is_multiple_of(LAP) {
            self.movers.iter_mut().for_each(|(_, velocity)| *velocity = -*velocity);
        }
        for &(number, velocity) in &self.movers {
            let Aabb { min, max } = self.boxes[number];
            let moved = Aabb::new(min + velocity, max + velocity);
            self.boxes[number] = moved;
            tracker.set(number, moved);
        }
        for _ in 0..self.churn {
            let (number, Aabb { min, max }) = (self.rng.below(self.boxes.len()), self.bounds);
            let center = [(min.x, max.x), (min.y, max.y), (min.z, max.z)]
                .map(|(low, high)| self.rng.range(low, high));
            self.boxes[number] = Aabb::from_center_size(center, self.boxes[number].size());
            tracker.remove(number);
            tracker.insert(number, self.boxes[number]);
        }
        tracker.update()
    }
}

/// A world that reads every pair which begins or ends.
pub struct Ours {
    pub world: VecWorld<'static>,
    pub handles: Vec<Handle>,
}

impl Ours {
    pub fn new(len: usize) -> Self {
        let world = VecWorld::with_capacity(len, len * 3 / 2).unwrap();
        Self { world, handles: vec![Handle::default(); len] }
    }
}

impl Tracker for Ours {
    fn insert(&mut self, number: usize, aabb: Aabb) {
        self.handles[number] = self.world.insert(aabb, Layers::ALL, number as u64).unwrap();
    }

    fn set(&mut self, number: usize, aabb: Aabb) {
        self.world.set(self.handles[number], aabb).unwrap();
    }

    fn remove(&mut self, number: usize) {
        self.world.remove(self.handles[number]).unwrap();
    }

    fn update(&mut self) -> usize {
        self.world.update().unwrap();
        let pairs = self.world.pairs().unwrap();
        pairs.began().chain(pairs.ended()).filter(|(a, b)| a != b).count()
    }
}
