//! A packet's way through a level.
//!
//! The fat ray walks the tree from near to far. For each group of triangles that it reaches:
//!
//! 1. Drop the triangles whose bounds it misses.
//! 2. Screen the rest against each bundle's [`Beam`], which leaves a bit for each pair of a bundle and a triangle.
//! 3. Run the exact ray test on each such pair, and keep the nearest hit in each lane.
//! 4. Shorten the fat ray to the greatest distance that any ray still needs.
//!
//! Each group and each pair is charged to a budget. The search gives up when it has cost as much as the rays would
//! alone.

use core::ops::ControlFlow;

use super::bundle::Bundle;
use super::gather::Packet;
use crate::batch::Bits;
use crate::bsp::source::{Group, TriangleSource};
use crate::bsp::{Bsp, Face};
use crate::kernel::{Edges, RayHit, RelativeTriangle};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, inlined, prefetch};
use crate::shape::{Ray, Twin};

/// The budgeted costs of casting one ray alone and of screening a leaf, in tests of a bundle against a triangle.
const RAY_COST: usize = 10;
const LEAF_COST: usize = 3;

/// Where the results go, from the first ray that has none yet.
pub(in crate::bsp) enum Answers<'a> {
    Nearest(&'a mut [Option<(Face, RayHit)>]),
    Clear(&'a mut [bool]),
}

struct PacketSearch<'a, L: Lanes> {
    level: &'a Bsp<'a>,
    packet: &'a Packet<L>,
    bundles: &'a mut [Bundle<L>],
    /// The greatest distance that any ray still needs to search.
    latest: L,
    cap: L,
    /// The work left before the search gives up, in tests of a bundle against a triangle.
    budget: usize,
    /// The addresses of the answers and of the next packet's rays, which are prefetched a little at a time.
    ahead: [*const u8; 2],
    fetched: usize,
}

impl Bsp<'_> {
    /// Finds the nearest hit of each ray in `bundles`. It breaks once that has cost more than casting
    /// the rays one by one.
    #[inline(always)]
    pub(super) fn search<L: Lanes, S: TriangleSource>(
        &self,
        source: &S,
        packet: &Packet<L>,
        bundles: &mut [Bundle<L>],
        rays: &[Ray],
        answers: &Answers,
    ) -> ControlFlow<()> {
        let (path, next) = (&packet.path, rays.as_ptr().wrapping_add(packet.len).cast());
        let (cap, out) = match answers {
            Answers::Nearest(out) => (f32::INFINITY, out.as_ptr().cast()),
            Answers::Clear(_) => (-1.0, next),
        };
        let mut search = PacketSearch {
            level: self,
            packet,
            bundles,
            latest: L::splat(path.end),
            cap: L::splat(cap),
            budget: RAY_COST * packet.len,
            ahead: [out, next],
            fetched: 0,
        };
        if !S::IS_SPECIALISED || packet.spread > 0.0 || self.ignores_backs {
            source.along(self, path, inlined!(|group: &Group<L>| search.offer(group, true)))
        } else {
            source.along(self, path, inlined!(|group: &Group<L>| search.offer(group, false)))
        }
    }
}

impl<L: Lanes> PacketSearch<'_, L> {
    /// Tests the packet against a group of triangles. If `scattered` is false, the rays must share an origin and be
    /// stopped by back faces. The half of the test that depends on the origin is then done once for all.
    #[inline(always)]
    fn offer(&mut self, group: &Group<L>, scattered: bool) -> ControlFlow<(), Option<f32>> {
        let Packet { leader, path, spread, .. } = self.packet;
        let (live, entries) = group.near(&path.axes, self.latest);
        if live.none() {
            return self.spend(1).map_continue(|()| None);
        }

        let relative_to = group.relative_to(&leader.sheared, leader.axes);
        let (edges, mut pairs) = (Edges::new(&relative_to, L::splat(*spread)), 0_u64);
        for (position, bundle) in self.bundles.iter().enumerate() {
            let lanes = edges.may_meet(&bundle.beam, scattered) & entries.le(bundle.latest);
            pairs |= u64::from((lanes & live).bits()) << (MAX_WIDTH * position);
        }
        self.spend(LEAF_COST + pairs.count_ones() as usize)?;
        if pairs == 0 {
            return ControlFlow::Continue(None);
        }

        let (corners, table) = (group.corners(), relative_to.columns());
        for pair in Bits(pairs) {
            self.fetch_ahead();
            let lane = pair % MAX_WIDTH;
            let index = group.indices.get(group.first + lane);
            if let Some(index) = index.filter(|&index| !self.level.ignores(index))
                && let Some(bundle) = self.bundles.get_mut(pair / MAX_WIDTH)
            {
                let triangle = if scattered {
                    let triangle = Twin::read(inlined!(|column| L::splat(
                        corners[column].as_ref()[lane % L::WIDTH]
                    )));
                    bundle.sheared.project(&triangle, &bundle.sheared.view(&triangle))
                } else {
                    RelativeTriangle::splat(&table, lane)
                };
                let mut live = L::everywhere();
                if scattered && self.level.ignores_backs {
                    live = !self.level.meets_back(index, bundle.sheared.ray().direction);
                }
                bundle.offer(&triangle, index, live, self.cap);
            }
        }
        let mut latest = L::splat(-1.0);
        for bundle in &*self.bundles {
            latest = latest.max(bundle.distance);
        }
        self.latest = latest.greatest();
        ControlFlow::Continue(Some(self.latest.lane(0)))
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) -> ControlFlow<()> {
        let Some(rest) = self.budget.checked_sub(work) else { return ControlFlow::Break(()) };
        self.budget = rest;
        ControlFlow::Continue(())
    }

    /// Prefetches a little more of the answers and of the next rays. They stream from outer caches, and prefetching all
    /// at once would stall.
    #[inline(always)]
    fn fetch_ahead(&mut self) {
        const LINE: usize = 64;
        if self.fetched < self.packet.len * size_of::<Ray>() {
            let [out, next] = self.ahead;
            // An answer takes twice the bytes of a ray.
            prefetch(out.wrapping_add(2 * self.fetched));
            prefetch(out.wrapping_add(2 * self.fetched + LINE));
            prefetch(next.wrapping_add(self.fetched));
            self.fetched += LINE;
        }
    }
}
