//! Builds the forks from the top down, with no memory but theirs.
//!
//! Splits are chosen by the surface-area heuristic over bins, as in Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007). A fork splits its children until it has eight. The
//! weights below are those with which rays made the fewest steps through five levels and meshes.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Chunk;
use crate::math::{max, min, sqrt};
use crate::shape::Aabb;
use crate::tree::{Block, FAN};

/// An inner node of the unpacked tree: the bounds of eight children, and the node id of each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fork {
    pub bounds: [Chunk; 6],
    pub children: [u32; FAN],
}

pub(super) const FORK_CHUNKS: usize = size_of::<Fork>() / size_of::<Chunk>();

/// The bit that marks a node id as a leaf. The rest of a leaf's id is its first row, above three bits that hold its
/// number of rows minus one. A fork's id is the position of its first chunk.
pub(super) const LEAF: u32 = 1 << 31;

/// From this depth on, items are split in half and not by cost, which bounds the depth for any input.
const CAREFUL_DEPTH: u32 = 16;
/// The greatest depth of the tree. After `CAREFUL_DEPTH`, ten tiers of even splits bring 2^32 triangles down to leaves.
pub(super) const MAX_DEPTH: usize = CAREFUL_DEPTH as usize + 10;

const BINS: usize = 32;
/// The number of keys by which items are binned: their centre on each axis, and their size, which
/// sets a huge one apart.
const KEYS: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    pub bounds: Aabb,
    pub index: u32,
}

impl Item {
    fn keys(&self) -> [f32; KEYS] {
        let Aabb { min, max } = self.bounds;
        [min.x + max.x, min.y + max.y, min.z + max.z, (max - min).max_abs()]
    }
}

/// The bounds and the number of some items, which is all that the cost of a split needs.
#[derive(Clone, Copy, Default)]
struct Cluster {
    bounds: Aabb,
    len: usize,
}

impl Cluster {
    fn of(items: &[Item]) -> Self {
        items
            .iter()
            .fold(Self::default(), |all, item| all.and(Self { bounds: item.bounds, len: 1 }))
    }

    fn and(self, other: Self) -> Self {
        let (a, b) = (self.bounds, other.bounds);
        Self { bounds: Aabb::new(a.min.min(b.min), a.max.max(b.max)), len: self.len + other.len }
    }

    fn area(&self) -> f32 {
        let size = self.bounds.max - self.bounds.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// The surface-area cost. It grows more slowly than the count, since a leaf costs nearly the same however full it
    /// is, and a ray meets only some of many leaves.
    fn cost(&self) -> f32 {
        let root = sqrt(self.len.div_ceil(FAN) as f32 + 0.1 * self.len as f32);
        self.area() * root * sqrt(root)
    }

    /// The priority of splitting this cluster, among the children of a fork.
    fn urgency(&self) -> f32 {
        self.area() * sqrt(self.len as f32)
    }
}

/// An upper bound on the number of forks. Each has more triangles below it than a leaf can hold, and one with a fork
/// among its children has seven other children.
pub(super) fn most_forks(triangles: usize) -> usize {
    triangles / (FAN - 1) + 1
}

/// Builds the tree in `forks`, and returns those that are used. It reorders `items` so that each leaf's are adjacent.
/// The forks are their own work queue: one that is not yet built holds its range of items and its depth.
///
/// The forks are their own queue: one that waits holds its run of items and its depth.
pub(super) fn build<'f>(items: &mut [Item], forks: &'f mut [Fork]) -> Option<&'f [Fork]> {
    let waiting = |run: [usize; 2], depth: u32| {
        let mut fork = Fork::zeroed();
        fork.children[..3].copy_from_slice(&[run[0] as u32, run[1] as u32, depth]);
        fork
    };
    *forks.first_mut()? = waiting([0, items.len()], 0);
    let (mut next, mut used) = (0, 1);
    while next < used {
        let [start, len, depth, ..] = forks.get(next)?.children;
        let run = items.get_mut(start as usize..)?.get_mut(..len as usize)?;
        let mut fork = Fork::zeroed();
        for (lane, (offset, child)) in divide(run, depth < CAREFUL_DEPTH)?.into_iter().enumerate() {
            let first = start as usize + offset;
            fork.bounds.set_bound(lane, &child.bounds);
            if child.len > FAN {
                *forks.get_mut(used)? = waiting([first, child.len], depth + 1);
                (fork.children[lane], used) = ((used * FORK_CHUNKS) as u32, used + 1);
            } else if child.len > 0 {
                fork.children[lane] = LEAF | (first * FAN + child.len - 1) as u32;
            }
        }
        *forks.get_mut(next)? = fork;
        next += 1;
    }
    forks.get(..used)
}

/// Splits `items` into the children of a fork, each with the position of its first item. If `careful`, splits are
/// chosen by cost, and otherwise they halve.
fn divide(items: &mut [Item], careful: bool) -> Option<[(usize, Cluster); FAN]> {
    let mut children = [(0, Cluster::default()); FAN];
    children[0].1 = Cluster::of(items);
    let (mut used, mut is_final) = (1, [false; FAN]);
    while used < FAN {
        // Split children that are too large for a leaf first. Any lanes left over go to splitting leaves in two.
        let urgency = |lane: usize| {
            let child: &Cluster = &children[lane % FAN].1;
            (child.len > FAN, if careful { child.urgency() } else { child.len as f32 })
        };
        let open = (0..used).filter(|&lane| !is_final[lane % FAN]);
        let Some(lane) = open.reduce(|a, b| if urgency(b) > urgency(a) { b } else { a }) else {
            break;
        };
        let (start, whole) = children[lane % FAN];
        let run = items.get_mut(start..)?.get_mut(..whole.len)?;
        let cut = if careful { partition(run) } else { None }.unwrap_or(run.len() / 2);
        let (first, second) = run.split_at_checked(cut)?;
        let (first, second) = (Cluster::of(first), Cluster::of(second));
        if whole.len > FAN || cut > 0 && first.area() + second.area() < 1.2 * whole.area() {
            (children[lane % FAN].1, children[used]) = (first, (start + cut, second));
            used += 1;
        } else {
            is_final[lane % FAN] = true;
        }
    }
    Some(children)
}

/// Moves one side of the cheapest split to the front, and returns its length.
fn partition(items: &mut [Item]) -> Option<usize> {
    let (mut lows, mut highs) = ([f32::INFINITY; KEYS], [f32::NEG_INFINITY; KEYS]);
    for keys in items.iter().map(Item::keys) {
        for key in 0..KEYS {
            (lows[key], highs[key]) = (min(keys[key], lows[key]), max(keys[key], highs[key]));
        }
    }
    // More than two bins for each item only cost time.
    let count = (2 * items.len()).clamp(2, BINS);
    let scales: [f32; KEYS] = core::array::from_fn(|key| count as f32 / (highs[key] - lows[key]));
    let bin_of = |item: &Item, key: usize| -> usize {
        let key = key % KEYS;
        (((item.keys()[key] - lows[key]) * scales[key]) as usize).min(count - 1) % BINS
    };
    let mut bins = [[Cluster::default(); BINS]; KEYS];
    for item in &*items {
        for key in 0..KEYS {
            let bin = &mut bins[key][bin_of(item, key)];
            *bin = bin.and(Cluster { bounds: item.bounds, len: 1 });
        }
    }

    let (mut best, mut least) = (None, f32::INFINITY);
    for (key, bins) in bins.iter().enumerate() {
        let (mut below, mut from) = (Cluster::default(), *bins);
        for bin in (1..count).rev() {
            from[(bin - 1) % BINS] = from[(bin - 1) % BINS].and(from[bin % BINS]);
        }
        for bin in (1..count).filter(|bin| bins[(bin - 1) % BINS].len > 0) {
            below = below.and(bins[(bin - 1) % BINS]);
            let cost = below.cost() + from[bin % BINS].cost();
            if from[bin % BINS].len > 0 && cost < least {
                (best, least) = (Some((key, bin)), cost);
            }
        }
    }

    let ((key, bin), mut cut) = (best?, 0);
    for next in 0..items.len() {
        if bin_of(&items[next], key) < bin {
            // `cut` never exceeds `next`, but the compiler cannot see that without the `min`.
            items.swap(cut.min(next), next);
            cut += 1;
        }
    }
    Some(cut)
}

#[test]
fn forks_stay_within_their_count_and_depth() {
    extern crate std;
    use crate::math::Vec3;

    // Boxes that coincide, which no plane divides; boxes in a row; and boxes ever farther apart,
    // which make deep chains.
    let scenes: [fn(u32) -> Vec3; 3] = [
        |_| Vec3::X,
        |index| Vec3::X * index as f32,
        |index| {
            [Vec3::X, Vec3::Y, Vec3::Z][index as usize % 3]
                * f32::from_bits((157 - index / 3 % 90) << 23)
        },
    ];
    for (scene, len) in scenes
        .into_iter()
        .flat_map(|scene| [0, 1, 8, 9, 16, 72, 270, 9_000].map(|len| (scene, len)))
    {
        let item = |index| Item { bounds: Aabb::new(scene(index), scene(index) * 1.5), index };
        let mut items: std::vec::Vec<Item> = (0..len).map(item).collect();
        let mut forks = std::vec![Fork::zeroed(); most_forks(items.len())];
        let forks = build(&mut items, &mut forks).unwrap();

        let (mut waiting, mut found) = (std::vec![(0, 1)], std::vec![]);
        while let Some((fork, depth)) = waiting.pop() {
            assert!(depth <= MAX_DEPTH);
            let fork: &Fork = &forks[fork];
            for lane in (0..FAN).filter(|&lane| fork.bounds[0].0[lane].is_finite()) {
                match fork.children[lane] {
                    child @ ..LEAF => waiting.push((child as usize / FORK_CHUNKS, depth + 1)),
                    leaf => {
                        let (first, len) = super::rows(leaf);
                        found.extend(items[first..][..len].iter().map(|item| item.index))
                    }
                }
            }
        }
        found.sort_unstable();
        assert!(found.into_iter().eq(0..len));
    }
}
