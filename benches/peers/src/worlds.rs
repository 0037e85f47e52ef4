//! Boxes that move, leave and arrive, frame after frame.
//!
//! Ours gives the pairs that began and ended, exactly. A peer gives only the new pairs of fattened boxes.

use std::hint::black_box;
use std::time::Instant;

use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use widehit::{Aabb, Vec3};

use crate::kernels::parry_aabb;
#[cfg(feature = "native-peers")]
use crate::native::box3d_world::Box3d;
use crate::race::{Entry, Report, Times, entry, race};
use crate::support::drift::{Drift, Ours, Tracker};
use crate::support::scenes::{pruning, pruning_like};

/// The frames in one call, so that no round is too short to hold its share of upkeep.
const FRAMES: usize = 32;

/// Box3D's margin: an eighth of the radius. Its cap of 5 cm is left out, since that only slows it here.
fn margin(aabb: &Aabb) -> f32 {
    aabb.half_extents().length() / 8.0
}

/// The fattened boxes of a peer, now and at the last update.
pub struct Fattened {
    boxes: Vec<[Aabb; 2]>,
    moved: Vec<u32>,
}

impl Fattened {
    pub fn new(len: usize) -> Self {
        Self { boxes: vec![[Aabb::EMPTY; 2]; len], moved: Vec::with_capacity(2 * len) }
    }

    pub fn insert(&mut self, number: usize, aabb: Aabb) -> Aabb {
        self.boxes[number] = [Aabb::EMPTY; 2];
        self.fatten(number, aabb)
    }

    /// The new fat box, if the old one no longer holds `aabb`.
    #[inline]
    pub fn set(&mut self, number: usize, aabb: Aabb) -> Option<Aabb> {
        let (fat, own) = (parry_aabb(&self.boxes[number][0]), parry_aabb(&aabb));
        let is_held: bool = fat.mins.cmple(own.mins).all() & own.maxs.cmple(fat.maxs).all();
        (!is_held).then(|| self.fatten(number, aabb))
    }

    fn fatten(&mut self, number: usize, aabb: Aabb) -> Aabb {
        let margin = Vec3::splat(margin(&aabb));
        self.boxes[number][0] = Aabb::new(aabb.min - margin, aabb.max + margin);
        self.moved.push(number as u32);
        self.boxes[number][0]
    }

    /// Counts what `query` finds for each new fat box, and its old one did not touch. That spares the peer
    /// its table of pairs.
    pub fn new_candidates(&mut self, mut query: impl FnMut(&Aabb, &mut dyn FnMut(usize))) -> usize {
        let mut found: usize = 0;
        for &number in &self.moved {
            let [now, before] = &self.boxes[number as usize];
            query(now, &mut |other| {
                found += usize::from(!before.intersects(&self.boxes[other][1]))
            });
        }
        self.settle();
        found
    }

    fn settle(&mut self) {
        self.moved.drain(..).for_each(|at| self.boxes[at as usize][1] = self.boxes[at as usize][0]);
    }
}

/// It either refits and walks the changed branches, as rapier does, or queries for each mover.
struct Parry {
    bvh: Bvh,
    workspace: BvhWorkspace,
    fattened: Fattened,
    is_in_bulk: bool,
    frame: usize,
    /// The leaves that changed in the frame before, and whether one has been removed since.
    moved_before: Vec<u32>,
    has_removed: bool,
}

impl Parry {
    fn new(len: usize, is_in_bulk: bool) -> Self {
        let (bvh, workspace) = (Bvh::new(), BvhWorkspace::default());
        Self {
            bvh,
            workspace,
            fattened: Fattened::new(len),
            is_in_bulk,
            frame: 0,
            moved_before: Vec::new(),
            has_removed: false,
        }
    }
}

impl Tracker for Parry {
    fn insert(&mut self, number: usize, aabb: Aabb) {
        self.bvh.insert(parry_aabb(&self.fattened.insert(number, aabb)), number as u32);
    }

    fn set(&mut self, odds: usize, boxes: &[Aabb]) {
        for (number, aabb) in (0_u32..).step_by(odds).zip(boxes) {
            match self.fattened.set(number as usize, *aabb) {
                Some(_) if self.is_in_bulk => {
                    _ = self.bvh.insert_or_update_partially(parry_aabb(aabb), number, margin(aabb))
                }
                Some(fat) => self.bvh.insert(parry_aabb(&fat), number),
                None => {}
            }
        }
    }

    fn remove(&mut self, number: usize) {
        self.bvh.remove(number as u32);
        self.has_removed = true;
    }

    fn update(&mut self) -> usize {
        let Self { bvh, workspace, fattened, .. } = self;
        if self.frame == 0 {
            bvh.rebuild(workspace, BvhBuildStrategy::Binned);
        }
        // Without any upkeep its tree decays. Each call improves a twentieth of it.
        let is_due: bool = self
            .frame
            .is_multiple_of((fattened.boxes.len() / (1 + fattened.moved.len())).clamp(8, 256));
        self.frame += 1;
        let are_few: bool =
            16 * (fattened.moved.len() + self.moved_before.len()) < fattened.boxes.len();
        if is_due {
            bvh.refit(workspace);
            bvh.optimize_incremental(workspace);
            bvh.refit(workspace);
        } else if self.is_in_bulk && are_few && !self.has_removed {
            bvh.refit_partial(&self.moved_before, &fattened.moved);
        } else if self.is_in_bulk {
            bvh.refit(workspace);
        }
        self.moved_before.clone_from(&fattened.moved);
        self.has_removed = false;
        if !self.is_in_bulk {
            return fattened.new_candidates(|fat, visit| {
                bvh.intersect_aabb(&parry_aabb(fat)).for_each(|other| visit(other as usize));
            });
        }
        let mut found: usize = 0;
        bvh.traverse_bvtt_single_tree::<true>(workspace, &mut |_, _| found += 1);
        fattened.settle();
        found
    }
}

fn playing(name: &str, mut scene: Drift, mut tracker: impl Tracker + 'static) -> Entry<'static> {
    scene.start(&mut tracker);
    entry(name, move || (0..FRAMES).map(|_| scene.frame(&mut tracker)).sum())
}

fn frames(scene: Drift) -> Times {
    let len: usize = scene.arrivals.len();
    let entries = vec![
        playing("widehit", scene.clone(), Ours::new(&scene)),
        playing("parry in bulk", scene.clone(), Parry::new(len, true)),
        playing("parry one by one", scene.clone(), Parry::new(len, false)),
        #[cfg(feature = "native-peers")]
        playing("Box3D", scene.clone(), Box3d::new(len)),
    ];
    race(FRAMES, usize::MAX, entries)
}

/// The seconds to fill a world, and those of each frame. Each is the least of three like runs, which leaves out the
/// host's noise and keeps the world's own.
fn times(scene: &Drift, frames: usize) -> (f64, Vec<f64>) {
    let mut least: Vec<f64> = vec![f64::INFINITY; 1 + frames];
    for _ in 0..3 {
        let (mut scene, mut ours) = (scene.clone(), Ours::new(scene));
        for (frame, least) in least.iter_mut().enumerate() {
            let start = Instant::now();
            black_box(if frame == 0 { scene.start(&mut ours) } else { scene.frame(&mut ours) });
            *least = least.min(start.elapsed().as_secs_f64());
        }
    }
    (least.remove(0), least)
}

/// Ours alone. The first frame, in which all movers start, stands apart.
fn sizes() {
    println!("colliders  scene         fill, ms  first, us  median, us  worst/median");
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        for (name, odds, churn) in
            [("all", 1, 0), ("tenth", 10, 0), ("hundredth", 100, 0), ("churn", 10, count / 200)]
        {
            let scene = Drift::new(pruning_like(count), odds, churn);
            let (fill, mut frames) = times(&scene, (100_000_000 / count).clamp(300, 3_000));
            let first: f64 = frames.remove(0);
            frames.sort_by(f64::total_cmp);
            let (median, worst) = (frames[frames.len() / 2], frames[frames.len() - 1]);
            let [fill, first, micros] = [fill * 1e3, first * 1e6, median * 1e6];
            println!(
                "{count:>9}  {name:<10} {fill:>11.2} {first:>10.1} {micros:>11.2} {:>13.1}",
                worst / median
            );
        }
    }
}

pub fn run(report: &Report) {
    report.row("world/all", || frames(Drift::new(pruning(), 1, 0)));
    report.row("world/tenth", || frames(Drift::new(pruning(), 10, 0)));
    report.row("world/hundredth", || frames(Drift::new(pruning(), 100, 0)));
    report.row("world/churn", || frames(Drift::new(pruning(), 10, 50)));
    report.row("world/wander", || frames(Drift::new(pruning(), 10, 0).turning_every(8)));
    report.row("world/jitter", || frames(Drift::new(pruning(), 10, 0).turning_every(1)));
    #[cfg(feature = "native-peers")]
    report.row("world/pile", crate::pile::frames);
    if report.prefix == "world-sizes" {
        sizes();
    }
}
