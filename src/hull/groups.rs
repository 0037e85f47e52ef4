//! Tests a group of pairs of hulls together. Each pair takes one lane, except that overlaps and sweeps that the lanes
//! cannot settle are finished one pair at a time.
//!
//! 1. The search for the distance runs on a register of pairs at a time, and settles most of those that are apart.
//! 2. The others are finished one by one, each with its own faces in the lanes.
//! 3. The pairs go back into lanes to be clipped, and brought into the world's frame.
//!
//! Many hulls do not fit in a cache, so each step also prefetches the memory that a later pair will need.

use super::Hull;
use super::convex::PosedCore;
use super::distance::{COLUMNS, Enough, Nearest};
use super::pair::{Frames, Pair, gather};
use super::sweep::PairMotion;
use super::to_world::ToWorld;
use crate::batch::Bits;
use crate::contact::{Manifold, Separation, ShapeHit, store_manifolds, store_separations};
use crate::fixed::Assured;
use crate::kernel::{Motion, WideSeparation};
use crate::lanes::{
    Backend, Lanes, MAX_WIDTH, Mask, OCTET, Wide3, dispatch, inlined, prefetch_lines,
};
use crate::math::Vec3;

/// The number of pairs in a group. In a larger group, fewer overlapping pairs wait for their faces to
/// arrive from memory.
pub(crate) const GROUP: usize = 2 * OCTET;

/// One pair of hulls for each result, of which there are at most [`GROUP`]. The next group's pairs may follow, only
/// to be prefetched.
pub(super) type HullPairs<'a> = &'a [[&'a Hull<'a>; 2]];

/// Pairs of hulls, each with its own margin, which is not negative.
#[derive(Clone, Copy)]
pub(super) struct Group<'a> {
    pub pairs: HullPairs<'a>,
    pub margins: [f32; GROUP],
    /// For each pair, 1.0 if its result is to have the two hulls in the opposite order, and otherwise 0.0.
    pub swaps: [f32; GROUP],
}

impl<'a> Group<'a> {
    #[inline]
    pub(super) fn within(pairs: HullPairs<'a>, margin: f32) -> Self {
        Self { pairs, margins: [margin; GROUP], swaps: [0.0; GROUP] }
    }

    #[inline(always)]
    fn swapped<P: Lanes>(&self, first: usize) -> P::Mask {
        P::load(&self.swaps, first).gt(P::zero())
    }
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn touches(group: &Group, out: &mut [Option<()>]) {
    let (Some([first, _]), mut pairs) = (group.pairs.first(), [Pair::NONE; GROUP]) else { return };
    pair_up(group.pairs, out.len(), &mut pairs);
    dispatch!(first.backend, L => {
        for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            let pair = inlined!(|lane: usize| &pairs[(start + lane) % GROUP]);
            let enough = inlined!(|lane: usize| pair(lane).touching(group.margins[(start + lane) % GROUP]));
            let (frames, lanes) = (Frames::<L>::new(pair), present::<L>(pair));
            let (near, far) = (
                L::from_fn(inlined!(|lane| enough(lane).near)),
                L::from_fn(inlined!(|lane| enough(lane).far)),
            );
            let mut searched = [[0.0; MAX_WIDTH]; COLUMNS];
            let nearest = frames.search::<L>(pair, lanes, frames.center, Enough { near, far }, inlined!(|| ()));
            nearest.write(inlined!(|column: usize, values: L| values.store(&mut searched[column], 0)));
            out.fill(None);
            for lane in Bits(lanes.bits().into()) {
                let nearest = Nearest::read(inlined!(|column: usize| searched[column][lane % MAX_WIDTH]));
                if let Some(slot) = out.get_mut(lane) {
                    *slot = pair(lane).checked(nearest, enough(lane)).map(drop);
                }
            }
        }
    });
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn separations(group: &Group, out: &mut [Option<Separation>]) {
    let (Some([first, _]), mut cores) = (group.pairs.first(), Cores::NONE) else { return };
    cores.separate(group, out.len(), false);
    dispatch!(first.backend, L => {
        for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            let found = cores.pose::<L>(group.pairs, start).separation(&cores.separation(start));
            let lanes = found.is_within(L::load(&group.margins, start));
            store_separations(&found.or_else(group.swapped::<L>(start), &found.swapped()), lanes, out);
        }
    });
}

#[cfg_attr(not(precompile), inline)]
pub(super) fn manifolds(group: &Group, out: &mut [Option<Manifold>]) {
    let (Some([first, _]), mut cores) = (group.pairs.first(), Cores::NONE) else { return };
    cores.separate(group, out.len(), true);
    // Most pairs from a physics engine are beyond their margin. The rest move to the front, to fill fewer registers.
    let (mut hulls, mut near, mut places, mut len) = ([[*first; 2]; GROUP], *group, [0; GROUP], 0);
    for (place, pair) in group.pairs.iter().enumerate().take(out.len().min(GROUP)) {
        if cores.is_near(place) {
            let front = len % GROUP;
            (hulls[front], places[front]) = (*pair, place);
            (near.margins[front], near.swaps[front]) = (group.margins[place], group.swaps[place]);
            cores.shift(place, front);
            len += 1;
        }
    }
    out.fill(None);
    cores.clip(&Group { pairs: &hulls, ..near }, first.backend, out.get_mut(..len).assured());
    for (front, &place) in places.iter().enumerate().take(len).rev() {
        if place != front {
            let found = out.get_mut(front).and_then(Option::take);
            out.get_mut(place).map(|slot| *slot = found).assured();
        }
    }
}

/// Casts the first hull of each pair along its motion against the second, and writes each hit to `out`.
#[cfg_attr(not(precompile), inline)]
pub(super) fn hits(group: HullPairs, motions: &[Vec3], out: &mut [Option<ShapeHit>]) {
    let Some([first, _]) = group.first() else { return };
    dispatch!(first.backend, L => {
        for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            hits_from::<L>(start, group, motions, out);
        }
    });
}

#[inline(always)]
fn hits_from<L: Lanes>(
    start: usize,
    group: HullPairs,
    motions: &[Vec3],
    out: &mut [Option<ShapeHit>],
) {
    let (mut pairs, mut casts) = ([Pair::NONE; MAX_WIDTH], [PairMotion::NONE; MAX_WIDTH]);
    for (lane, ([a, b], delta)) in (0..L::WIDTH).zip(group.iter().zip(motions).skip(start)) {
        if let Some(pair) = Pair::new(&a.body, &b.body).filter(|_| delta.is_finite()) {
            casts[lane] = a.cast(&pair, a.reach_of(&b.body), &Motion::new(*delta), true);
            pairs[lane] = pair;
        }
    }
    let (pair, cast) = (
        inlined!(|lane: usize| &pairs[lane % MAX_WIDTH]),
        inlined!(|lane: usize| &casts[lane % MAX_WIDTH]),
    );
    let (lanes, mut positions) = (present::<L>(pair), start..start + L::WIDTH);
    let (ray, slop) = rays(cast);
    let fetch = inlined!(|position| prefetch_ahead(group, position));
    let frames = Frames::<L>::new(pair);
    let verdict = frames.through_portal::<L>(
        pair,
        lanes & (frames.radii[0] + frames.radii[1]).le(L::zero()),
        ray,
        slop,
        inlined!(|| positions.next().map_or((), fetch)),
    );

    out.fill(None);
    for lane in Bits((lanes & !verdict.misses).bits().into()) {
        if let (Some(stop), Some([a, _]), Some(slot)) = (
            pair(lane).stop::<L, L>(cast(lane), &verdict, lane),
            group.get(start + lane),
            out.get_mut(lane),
        ) {
            *slot = ShapeHit::from_lane(&a.placed_hit(pair(lane), cast(lane), &stop, true));
        }
    }
}

#[inline(always)]
fn rays<'a, P: Lanes>(cast: impl Fn(usize) -> &'a PairMotion) -> (Wide3<P>, P) {
    (-gather!(vector cast.motion.delta), gather!(cast.slop))
}

/// The lanes that have a pair.
#[inline(always)]
fn present<'a, P: Lanes>(pair: impl Fn(usize) -> &'a Pair<'a>) -> P::Mask {
    gather!(pair.unit).gt(P::zero())
}

/// Prefetches the hulls and vertices of pairs that come after the one at `position`. A processor drops much of a burst
/// of prefetches, so each step of a search issues only a few.
#[inline(always)]
fn prefetch_ahead(group: HullPairs, position: usize) {
    let ahead = |distance: usize| group.get(position + distance).into_iter().flatten();
    ahead(GROUP).for_each(|&hull| prefetch_lines::<3, Hull>(hull));
    ahead(MAX_WIDTH).for_each(|hull| hull.body.polytope.prefetch_vertices());
}

/// Fills `pairs` with the first `len` pairs of `group`, each brought into a frame of its own.
#[inline(always)]
fn pair_up<'a>(group: HullPairs<'a>, len: usize, pairs: &mut [Pair<'a>; GROUP]) {
    for (slot, [a, b]) in pairs.iter_mut().zip(group).take(len) {
        *slot = Pair::new(&a.body, &b.body).unwrap_or(Pair::NONE);
    }
}

/// The index of the distance in `Cores::columns`.
const DISTANCE: usize = 9;

/// The pairs of a group, and their separations in their own frames.
struct Cores<'a> {
    pairs: [Pair<'a>; GROUP],
    /// The columns of each pair's normal, two witness points and distance. The distance is NaN if the pair is empty or
    /// beyond its margin.
    columns: [[f32; GROUP]; 10],
}

impl<'a> Cores<'a> {
    const NONE: Self = Self { pairs: [Pair::NONE; GROUP], columns: [[0.0; GROUP]; 10] };

    #[inline(always)]
    fn pairs_from<'s>(&'s self, first: usize) -> impl Fn(usize) -> &'s Pair<'s> + Copy {
        inlined!(move |lane: usize| &self.pairs[(first + lane) % GROUP])
    }

    #[inline(always)]
    fn pose<P: Lanes>(&self, group: HullPairs, first: usize) -> ToWorld<P> {
        let mut bodies = [&PosedCore::EMPTY; MAX_WIDTH];
        bodies.iter_mut().zip(group.iter().skip(first)).for_each(|(body, [a, _])| *body = &a.body);
        ToWorld::new(inlined!(|lane: usize| bodies[lane % MAX_WIDTH]), self.pairs_from(first))
    }

    #[inline(always)]
    fn separation<P: Lanes>(&self, first: usize) -> WideSeparation<P> {
        let (column, pair) = (
            inlined!(|column: usize| P::load(&self.columns[column], first)),
            self.pairs_from(first),
        );
        let [normal, on_a, on_b] =
            [Wide3::read(&column, 0), Wide3::read(&column, 3), Wide3::read(&column, 6)];
        WideSeparation {
            distance: column(DISTANCE),
            normal,
            on_a,
            on_b,
            grain: gather!(pair.grain),
        }
    }

    #[inline(always)]
    fn set<P: Lanes>(&mut self, first: usize, found: &WideSeparation<P>, lanes: P::Mask) {
        let mut column =
            inlined!(|column: usize, values: P| values.store(&mut self.columns[column], first));
        found.normal.write(&mut column, 0);
        found.on_a.write(&mut column, 3);
        found.on_b.write(&mut column, 6);
        column(DISTANCE, P::select(lanes, found.distance, P::splat(f32::NAN)));
    }

    #[inline(always)]
    fn is_near(&self, place: usize) -> bool {
        !self.columns[DISTANCE][place % GROUP].is_nan()
    }

    /// Copies the pair at `from`, with its separation, to the position `to`.
    #[inline(always)]
    fn shift(&mut self, from: usize, to: usize) {
        if from != to {
            self.pairs[to % GROUP] = self.pairs[from % GROUP];
            self.columns.iter_mut().for_each(|column| column[to % GROUP] = column[from % GROUP]);
        }
    }

    /// Writes the manifolds of the first `out.len()` pairs, which must all be within their margins.
    #[inline(always)]
    fn clip(&self, group: &Group, backend: Backend, out: &mut [Option<Manifold>]) {
        dispatch!(backend, L => for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            let (pair, found, lanes) = (self.pairs_from(start), self.separation::<L>(start), L::first(out.len()));
            let limit = L::from_fn(inlined!(|lane| pair(lane).limit(group.margins[(start + lane) % GROUP])));
            let patch = Frames::new(pair).patch::<L>(pair, lanes, &found, limit);
            let pose = self.pose(group.pairs, start);
            let manifold = pose.manifold(&patch, &pose.separation(&found), L::load(&group.margins, start));
            store_manifolds(&manifold.swapped_in(group.swapped::<L>(start)), lanes, out);
        });
    }

    /// Finds the separations of the first `len` pairs. If the caller `needs_faces` next, for clipping, every pair's
    /// face planes are prefetched too.
    #[cfg_attr(not(precompile), inline)]
    fn separate(&mut self, group: &Group<'a>, len: usize, needs_faces: bool) {
        let Some([first, _]) = group.pairs.first() else { return };
        pair_up(group.pairs, len, &mut self.pairs);
        let mut far = [0.0; GROUP];
        for position in 0..GROUP {
            far[position] = self.pairs[position].core_limit(group.margins[position]);
        }

        dispatch!(first.backend, L => {
            let (mut searched, mut unsettled) = ([[0.0; GROUP]; COLUMNS], Bits(0));
            for start in (0..len.min(GROUP)).step_by(L::WIDTH) {
                let (nearest, lanes) = self.search::<L>(group.pairs, start, L::load(&far, start), needs_faces);
                nearest.write(inlined!(|column: usize, values: L| values.store(&mut searched[column], start)));
                unsettled.0 |= u64::from(lanes.bits()) << start;
                self.prefetch_planes(unsettled);
            }
            while let Some(position) = unsettled.next() {
                self.prefetch_planes(unsettled);
                let pair = &self.pairs[position % GROUP];
                let nearest = Nearest::read(inlined!(|column: usize| searched[column][position % GROUP]));
                pair.a.prefetch_corners();
                if let Some(nearest) = pair.checked(nearest, Enough { near: pair.grain, far: far[position % GROUP] }) {
                    let found = pair.separation_from::<L>(&nearest);
                    self.set(position, &found, true);
                }
            }
        });
    }

    /// Runs the distance search on one register of pairs from `first`, and stores the separations of those that are
    /// surely apart. Returns the search's result, and the lanes that must still be finished one by one.
    #[inline(always)]
    fn search<L: Lanes>(
        &mut self,
        group: HullPairs,
        first: usize,
        far: L,
        needs_faces: bool,
    ) -> (Nearest<L>, L::Mask) {
        let pair = self.pairs_from(first);
        let (frames, lanes) = (Frames::<L>::new(pair), present::<L>(pair));
        let (enough, mut positions) = (Enough { near: frames.grain, far }, first..first + L::WIDTH);
        let fetch = inlined!(|position: usize| {
            prefetch_ahead(group, position);
            self.prefetch_planes(Bits(u64::from(needs_faces) << position));
        });
        let nearest = frames.search::<L>(
            pair,
            lanes,
            frames.center,
            enough,
            inlined!(|| positions.next().map_or((), fetch)),
        );
        positions.for_each(fetch);

        let ((found, is_apart), lanes) =
            (nearest.separation(frames.grain), lanes & nearest.gap.le(enough.far));
        let is_settled = is_apart & nearest.is_sure(enough, frames.grain);
        self.set(first, &found, lanes & is_settled);
        (nearest, lanes & !is_settled)
    }

    /// Prefetches the face planes of both hulls of the first pair in `positions`, if there is one.
    #[inline(always)]
    fn prefetch_planes(&self, mut positions: Bits) {
        if let Some(Pair { a, b, .. }) =
            positions.next().and_then(|position| self.pairs.get(position))
        {
            a.prefetch_planes();
            b.prefetch_planes();
        }
    }
}
