//! Builds the forks from the top down, with no memory but theirs.
//!
//! Splits are chosen by the surface-area heuristic over bins, as in Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies" (2007).

use bytemuck::{Pod, Zeroable};

use super::{FAN, Fork};
use crate::lanes::Chunk;
use crate::math::Vec3;
use crate::shape::{Aabb, Layout};

/// From this depth on, runs are only halved, so that no level can make a longer chain.
const CAREFUL_DEPTH: u32 = 16;
/// Ten more levels bring 2^32 triangles down to leaves.
pub(super) const MAX_DEPTH: usize = CAREFUL_DEPTH as usize + 10;

const BINS: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    pub bounds: Aabb,
    pub index: u32,
}

impl Item {
    fn doubled_center(&self) -> Vec3 {
        self.bounds.min + self.bounds.max
    }
}

/// Some items, as far as their cost goes.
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

    /// A leaf costs nearly the same however full it is.
    fn cost(&self) -> f32 {
        self.area() * (self.len.div_ceil(FAN) as f32 + 0.1 * self.len as f32)
    }
}

/// A fork holds more triangles than a leaf can, and if it has a fork below it, seven other children.
pub(super) fn most_forks(triangles: usize) -> usize {
    triangles / (FAN - 1) + 1
}

/// Orders `items` into rows, and returns the forks that are used.
///
/// The forks are their own queue: one that waits holds its run of items and its depth.
pub(super) fn build<'f>(items: &mut [Item], forks: &'f mut [Fork]) -> Option<&'f [Fork]> {
    let waiting = |run: [usize; 2], depth: u32| {
        let mut fork = Fork::zeroed();
        (fork.children[0], fork.children[1][0]) = (run.map(|row| row as u32), depth);
        fork
    };
    *forks.first_mut()? = waiting([0, items.len()], 0);
    let (mut next, mut used) = (0, 1);
    while next < used {
        let [[start, len], [depth, _], ..] = forks.get(next)?.children;
        let run = items.get_mut(start as usize..)?.get_mut(..len as usize)?;
        let mut fork = Fork { bounds: [Chunk::ZERO; 6], children: [[0; 2]; FAN] };
        for (lane, (offset, child)) in divide(run, depth < CAREFUL_DEPTH)?.into_iter().enumerate() {
            let first = start as usize + offset;
            for (column, &field) in fork.bounds.iter_mut().zip(child.bounds.fields()) {
                column.0[lane] = field;
            }
            fork.children[lane] = [first as u32, child.len as u32];
            if child.len > FAN {
                *forks.get_mut(used)? = waiting([first, child.len], depth + 1);
                (fork.children[lane], used) = ([used as u32, 0], used + 1);
            }
        }
        *forks.get_mut(next)? = fork;
        next += 1;
    }
    forks.get(..used)
}

/// The children of a fork, each with the position of its first item.
fn divide(items: &mut [Item], careful: bool) -> Option<[(usize, Cluster); FAN]> {
    let mut children = [(0, Cluster::default()); FAN];
    children[0].1 = Cluster::of(items);
    for free in 1..FAN {
        let urgency = |child: &Cluster| if careful { child.area() } else { child.len as f32 };
        let large = children.iter_mut().filter(|child| child.1.len > FAN);
        let next = large.reduce(|a, b| if urgency(&b.1) > urgency(&a.1) { b } else { a });
        let Some((start, child)) = next else { break };
        let run = items.get_mut(*start..)?.get_mut(..child.len)?;
        let cut = if careful { partition(run) } else { None }.unwrap_or(run.len() / 2);
        let (first, second) = run.split_at_checked(cut)?;
        *child = Cluster::of(first);
        children[free] = (*start + cut, Cluster::of(second));
    }
    Some(children)
}

/// Moves one side of the cheapest split to the front, and returns its length.
fn partition(items: &mut [Item]) -> Option<usize> {
    let centers = items.iter().map(Item::doubled_center);
    let span = centers.fold(Aabb::EMPTY, |span, at| Aabb::new(at.min(span.min), at.max(span.max)));
    let scales = span.size().to_array().map(|size| BINS as f32 / size);
    let bin_of = |item: &Item, axis: usize| -> usize {
        let offset = (item.doubled_center() - span.min).to_array();
        ((offset[axis % 3] * scales[axis % 3]) as usize).min(BINS - 1)
    };
    let mut bins = [[Cluster::default(); BINS]; 3];
    for item in &*items {
        for axis in 0..3 {
            let bin = &mut bins[axis][bin_of(item, axis)];
            *bin = bin.and(Cluster { bounds: item.bounds, len: 1 });
        }
    }

    let (mut best, mut least) = (None, f32::INFINITY);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut below, mut from) = (Cluster::default(), *bins);
        for bin in (1..BINS).rev() {
            from[bin - 1] = from[bin - 1].and(from[bin]);
        }
        for bin in 1..BINS {
            below = below.and(bins[bin - 1]);
            let cost = below.cost() + from[bin].cost();
            if below.len > 0 && from[bin].len > 0 && cost < least {
                (best, least) = (Some((axis, bin)), cost);
            }
        }
    }

    let ((axis, bin), mut cut) = (best?, 0);
    for next in 0..items.len() {
        if bin_of(&items[next], axis) < bin {
            // The cut never passes `next`, which the compiler cannot see.
            items.swap(cut.min(next), next);
            cut += 1;
        }
    }
    Some(cut)
}

#[test]
fn forks_stay_within_their_count_and_depth() {
    extern crate std;

    // Alike, which no plane divides; in a row; and ever farther apart, which makes chains.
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
                match fork.children[lane].map(|word| word as usize) {
                    [child, 0] => waiting.push((child, depth + 1)),
                    [first, len] => {
                        found.extend(items[first..][..len].iter().map(|item| item.index))
                    }
                }
                assert!(fork.children[lane][1] as usize <= FAN);
            }
        }
        found.sort_unstable();
        assert!(found.into_iter().eq(0..len));
    }
}
