//! A group of pairs of hulls. Each takes a lane, except on the way out of an overlap and in a doubtful sweep.
//!
//! 1. The search for the distance runs on a register of pairs at a time, and settles most of those that are apart.
//! 2. The others are finished one by one, each with its own faces in the lanes.
//! 3. The pairs go back into lanes to be clipped, and brought into the world's frame.
//!
//! Many hulls do not fit in a cache, so each step also asks for the memory that a later pair will need.

use super::Hull;
use super::convex::PosedCore;
use super::distance::{COLUMNS, Enough, Nearest};
use super::pair::{Frames, Pair, gather};
use super::sweep::PairMotion;
use super::to_world::ToWorld;
use crate::batch::Bits;
use crate::contact::{Manifold, Separation, ShapeHit, store_manifolds, store_separations};
use crate::kernel::{Motion, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, OCTET, Wide3, dispatch, inlined, prefetch_lines};
use crate::math::Vec3;

/// The pairs in a group. With more of them, fewer overlaps wait for their faces to arrive from memory.
pub(crate) const GROUP: usize = 2 * OCTET;

/// A pair for each result, which are at most [`GROUP`]. Those of the next group may follow, to be fetched.
pub(crate) type HullPairs<'a> = &'a [[&'a Hull<'a>; 2]];

#[cfg_attr(not(precompile), inline)]
pub(crate) fn separations(group: HullPairs, margin: f32, out: &mut [Option<Separation>]) {
    let (Some([first, _]), mut cores) = (group.first(), Cores::NONE) else { return };
    cores.separate(group, out.len(), margin, false);
    dispatch!(first.backend, L => {
        for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            let found = cores.pose::<L>(group, start).separation(&cores.separation(start));
            store_separations(&found, found.is_within(margin), out);
        }
    });
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn manifolds(group: HullPairs, margin: f32, out: &mut [Option<Manifold>]) {
    let (Some([first, _]), mut cores) = (group.first(), Cores::NONE) else { return };
    cores.separate(group, out.len(), margin, true);
    dispatch!(first.backend, L => {
        for (start, out) in (0..).step_by(L::WIDTH).zip(out.chunks_mut(L::WIDTH)) {
            let (pair, found) = (cores.pairs_from(start), cores.separation::<L>(start));
            let (lanes, limit) = (found.distance.is_number(), limits::<L>(pair, margin));
            let patch = Frames::new(pair).patch::<L>(pair, lanes, &found, limit);
            let pose = cores.pose(group, start);
            store_manifolds(&pose.manifold(&patch, &pose.separation(&found), margin), lanes, out);
        }
    });
}

/// The first hull of each pair moves.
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
    let verdict = Frames::<L>::new(pair).through_portal::<L>(
        pair,
        lanes,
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

/// Asks for what will be needed after the pair at `position`. A processor drops much of a burst of such requests,
/// so each step of a search makes a few.
#[inline(always)]
fn prefetch_ahead(group: HullPairs, position: usize) {
    let ahead = |distance: usize| group.get(position + distance).into_iter().flatten();
    ahead(GROUP).for_each(|&hull| prefetch_lines::<3, Hull>(hull));
    ahead(MAX_WIDTH).for_each(|hull| hull.body.polytope.prefetch_vertices());
}

#[inline(always)]
fn limits<'a, P: Lanes>(pair: impl Fn(usize) -> &'a Pair<'a>, margin: f32) -> P {
    P::from_fn(inlined!(|lane| pair(lane).limit(margin)))
}

/// The pairs of a group, and their separations in their own frames.
struct Cores<'a> {
    pairs: [Pair<'a>; GROUP],
    /// The normal, the two points, and the distance. That is NaN if the pair is empty or beyond the margin.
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
        WideSeparation { distance: column(9), normal, on_a, on_b, grain: gather!(pair.grain) }
    }

    #[inline(always)]
    fn set<P: Lanes>(&mut self, first: usize, found: &WideSeparation<P>, lanes: P::Mask) {
        let mut column =
            inlined!(|column: usize, values: P| values.store(&mut self.columns[column], first));
        found.normal.write(&mut column, 0);
        found.on_a.write(&mut column, 3);
        found.on_b.write(&mut column, 6);
        column(9, P::select(lanes, found.distance, P::splat(f32::NAN)));
    }

    /// Takes the first `len` pairs. The caller may say that it `needs_faces` next.
    #[cfg_attr(not(precompile), inline)]
    fn separate(&mut self, group: HullPairs<'a>, len: usize, margin: f32, needs_faces: bool) {
        let Some([first, _]) = group.first() else { return };
        for (slot, [a, b]) in self.pairs.iter_mut().zip(group).take(len) {
            *slot = Pair::new(&a.body, &b.body).unwrap_or(Pair::NONE);
        }
        dispatch!(first.backend, L => {
            let (mut searched, mut unsettled) = ([[0.0; GROUP]; COLUMNS], Bits(0));
            for start in (0..len.min(GROUP)).step_by(L::WIDTH) {
                let (nearest, lanes) = self.search::<L>(group, start, margin, needs_faces);
                nearest.write(inlined!(|column: usize, values: L| values.store(&mut searched[column], start)));
                unsettled.0 |= u64::from(lanes.bits()) << start;
                self.prefetch_planes(unsettled);
            }
            while let Some(position) = unsettled.next() {
                self.prefetch_planes(unsettled);
                let pair = &self.pairs[position % GROUP];
                let nearest = Nearest::read(inlined!(|column: usize| searched[column][position % GROUP]));
                pair.a.prefetch_corners();
                if let Some(nearest) = pair.checked(nearest, Enough { near: pair.grain, far: pair.limit(margin) }) {
                    let found = pair.separation_from::<L>(&nearest);
                    self.set(position, &found, true);
                }
            }
        });
    }

    /// Settles most of the pairs that are apart. It gives what the search has found, and the other lanes.
    #[inline(always)]
    fn search<L: Lanes>(
        &mut self,
        group: HullPairs,
        first: usize,
        margin: f32,
        needs_faces: bool,
    ) -> (Nearest<L>, L::Mask) {
        let pair = self.pairs_from(first);
        let (frames, lanes) = (Frames::<L>::new(pair), present::<L>(pair));
        let (enough, mut positions) =
            (Enough { near: frames.grain, far: limits(pair, margin) }, first..first + L::WIDTH);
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

    /// Asks for those of the first of these pairs.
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
