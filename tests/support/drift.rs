//! A scene that changes from frame to frame: boxes that drift, leave and arrive.

use widehit::{Aabb, Handle, Layers, Vec3, VecWorld};

use super::rng::Rng;

/// Movers turn back after this many frames, so the scene keeps its density.
const LAP: usize = 256;

/// What keeps track of the boxes. Each has a number, which one that arrives takes from one that left.
pub trait Tracker {
    fn insert(&mut self, number: usize, aabb: Aabb);
    /// Moves the movers, which are every `odds`-th from the first.
    fn set(&mut self, odds: usize, boxes: &[Aabb]);
    fn remove(&mut self, number: usize);
    /// Ends a frame, and returns a count of what it found.
    fn update(&mut self) -> usize;
}

#[derive(Clone)]
pub struct Drift {
    /// Where each box arrived.
    pub arrivals: Vec<Aabb>,
    movers: Vec<Aabb>,
    /// Each has the velocity as both its corners.
    velocities: Vec<Aabb>,
    odds: usize,
    churn: usize,
    /// The frames for which a mover keeps its heading.
    leg: usize,
    bounds: Aabb,
    frame: usize,
    rng: Rng,
}

impl Drift {
    /// One box in `odds` moves, by up to 2 an axis in a frame. `churn` leave, and as many arrive elsewhere.
    pub fn new(arrivals: Vec<Aabb>, odds: usize, churn: usize) -> Self {
        let (mut rng, movers) = (Rng(7), Vec::from_iter(arrivals.iter().step_by(odds).copied()));
        let velocities = movers.iter().map(|_| rng.vector(-2.0, 2.0).aabb()).collect();
        let centers: Vec<Vec3> = arrivals.iter().map(Aabb::center).collect();
        let bounds = Aabb::from_points(&centers).unwrap();
        Self { arrivals, movers, velocities, odds, churn, leg: LAP, bounds, frame: 0, rng }
    }

    /// The movers take a new velocity after so many frames, which must divide a lap.
    pub fn turning_every(self, leg: usize) -> Self {
        Self { leg, ..self }
    }

    pub fn boxes(&self) -> Vec<Aabb> {
        let mut boxes = self.arrivals.clone();
        boxes.iter_mut().step_by(self.odds).zip(&self.movers).for_each(|(aabb, now)| *aabb = *now);
        boxes
    }

    pub fn start(&self, tracker: &mut impl Tracker) -> usize {
        self.arrivals.iter().enumerate().for_each(|(number, &aabb)| tracker.insert(number, aabb));
        tracker.update()
    }

    pub fn frame(&mut self, tracker: &mut impl Tracker) -> usize {
        self.frame += 1;
        // Each takes its neighbour's velocity, which costs next to no time. On the way back it retraces its path.
        if self.frame.is_multiple_of(self.leg) && !self.frame.is_multiple_of(LAP) {
            let is_outward = (self.frame / LAP).is_multiple_of(2);
            if is_outward {
                self.velocities.rotate_left(1)
            } else {
                self.velocities.rotate_right(1)
            }
        }
        let velocities: &mut [f32] = bytemuck::cast_slice_mut(&mut self.velocities);
        if self.frame.is_multiple_of(LAP) {
            velocities.iter_mut().for_each(|speed| *speed = -*speed);
        }
        let places: &mut [f32] = bytemuck::cast_slice_mut(&mut self.movers);
        places.iter_mut().zip(velocities).for_each(|(place, speed)| *place += *speed);
        tracker.set(self.odds, &self.movers);
        for _ in 0..self.churn {
            let (number, Aabb { min, max }) = (self.rng.below(self.arrivals.len()), self.bounds);
            let center = [(min.x, max.x), (min.y, max.y), (min.z, max.z)]
                .map(|(low, high)| self.rng.range(low, high));
            let aabb = Aabb::from_center_size(center, self.arrivals[number].size());
            self.arrivals[number] = aabb;
            if number.is_multiple_of(self.odds) {
                self.movers[number / self.odds] = aabb;
            }
            tracker.remove(number);
            tracker.insert(number, aabb);
        }
        tracker.update()
    }
}

/// A world that reads every pair which begins or ends.
pub struct Ours {
    pub world: VecWorld<'static>,
    handles: Vec<Handle>,
    movers: Vec<Handle>,
    odds: usize,
}

impl Ours {
    pub fn new(scene: &Drift) -> Self {
        let (len, odds) = (scene.arrivals.len(), scene.odds);
        let [handles, movers] = [len, scene.movers.len()].map(|len| vec![Handle::default(); len]);
        Self { world: VecWorld::with_capacity(len, len * 3 / 2).unwrap(), handles, movers, odds }
    }
}

impl Tracker for Ours {
    fn insert(&mut self, number: usize, aabb: Aabb) {
        self.handles[number] = self.world.insert(aabb, Layers::ALL, number as u64).unwrap();
        if number.is_multiple_of(self.odds) {
            self.movers[number / self.odds] = self.handles[number];
        }
    }

    fn set(&mut self, _: usize, boxes: &[Aabb]) {
        self.world.set_all(&self.movers, boxes).unwrap();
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
