//! Many pairs of hulls at once. Their searches for the distance share the lanes, and the rest is as for one pair.

use super::Hull;
use super::convex::AnyConvex;
use super::distance::{COLUMNS, Enough, Frames, Nearest};
use super::pair::Pair;
use crate::batch::Bits;
use crate::contact::{Manifold, Separation};
use crate::error::{Error, prefix};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, dispatch, inlined, prefetch_lines};
use crate::math;

/// The pairs in a group. While one half of them is searched, the faces of the other arrive from memory.
pub(crate) const GROUP: usize = 2 * MAX_WIDTH;

/// A pair for each result, which are at most [`GROUP`]. Those of the next group may follow, to be fetched.
pub(crate) type Group<'a> = &'a [[&'a Hull<'a>; 2]];

impl<'a> Hull<'a> {
    /// The [separation](Self::separation) of each of many pairs, with the same bits, in about half the time.
    ///
    /// ```
    /// use widehit::{BakedHull, Hull};
    ///
    /// let barrel = BakedHull::cylinder(1.0, 2.0, 8)?;
    /// let row = [0.0, 3.0, 4.0].map(|x| barrel.hull().placed([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0));
    /// let mut gaps = [None; 2];
    /// Hull::separations_pairwise(row.iter().zip(&row[1..]), &mut gaps)?;
    /// assert_eq!(gaps.map(|gap| gap.unwrap().distance > 0.0), [true, false]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than `pairs`.
    pub fn separations_pairwise(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self), IntoIter: ExactSizeIterator>,
        out: &mut [Option<Separation>],
    ) -> Result<&mut [Option<Separation>], Error> {
        in_groups(pairs.into_iter(), f32::INFINITY, out, separations)
    }

    /// The same for each pair's [manifold](Self::manifold).
    ///
    /// # Errors
    /// If `out` is shorter than `pairs`.
    pub fn manifolds_pairwise(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self), IntoIter: ExactSizeIterator>,
        margin: f32,
        out: &mut [Option<Manifold>],
    ) -> Result<&mut [Option<Manifold>], Error> {
        in_groups(pairs.into_iter(), math::max(margin, 0.0), out, manifolds)
    }
}

fn in_groups<'a, R>(
    mut pairs: impl ExactSizeIterator<Item = (&'a Hull<'a>, &'a Hull<'a>)>,
    margin: f32,
    out: &mut [Option<R>],
    answer: fn(Group, f32, &mut [Option<R>]),
) -> Result<&mut [Option<R>], Error> {
    let (out, empty) = (prefix(out, pairs.len())?, Hull::default());
    let mut groups = [[[&empty; 2]; GROUP]; 2];
    let mut take = |group: &mut [_; GROUP]| {
        for (slot, (a, b)) in group.iter_mut().zip(&mut pairs) {
            *slot = [a, b];
            slot.iter().for_each(|&hull| prefetch_lines::<3, Hull>(hull));
        }
    };
    take(&mut groups[1]);
    for results in out.chunks_mut(GROUP) {
        groups[0] = groups[1];
        take(&mut groups[1]);
        answer(groups.as_flattened(), margin, results);
    }
    Ok(out)
}

#[inline(never)]
pub(crate) fn separations(group: Group, margin: f32, out: &mut [Option<Separation>]) {
    out.fill(None);
    each_separation(group, out.len(), margin, false, &mut |position, pair, cores| {
        if let (Some([a, b]), Some(slot)) = (group.get(position), out.get_mut(position)) {
            let found = a.placed_separation(pair, cores, &AnyConvex::Hull(b));
            *slot = Separation::from_lane(&found).filter(|_| found.is_within(margin));
        }
    });
}

#[inline(never)]
pub(crate) fn manifolds(group: Group, margin: f32, out: &mut [Option<Manifold>]) {
    out.fill(None);
    each_separation(group, out.len(), margin, true, &mut |position, pair, cores| {
        if let (Some([a, b]), Some(slot)) = (group.get(position), out.get_mut(position)) {
            let found = a.placed_separation(pair, cores, &AnyConvex::Hull(b));
            *slot = Manifold::from_lane(&a.clipped(pair, cores, found, margin));
        }
    });
}

/// Takes the position of a pair in its group, and the separation of its cores.
type Visit<'a> = &'a mut dyn FnMut(usize, &Pair, &WideSeparation<f32>);

/// Visits those of the first `len` pairs that may be within `margin`. The visitor may say that it `needs_faces`.
#[inline(never)]
fn each_separation(group: Group, len: usize, margin: f32, needs_faces: bool, visit: Visit) {
    let (Some([first, _]), mut pairs) = (group.first(), [Pair::NONE; GROUP]) else { return };
    for (slot, [a, b]) in pairs.iter_mut().zip(group).take(len) {
        *slot = Pair::new(&a.body, &b.body).unwrap_or(Pair::NONE);
    }
    dispatch!(first.backend, L => {
        let (mut found, mut present, mut overlapping) = ([[0.0; GROUP]; COLUMNS], 0, 0);
        for start in (0..len.min(GROUP)).step_by(L::WIDTH) {
            let pair = inlined!(|lane: usize| &pairs[(start + lane) % GROUP]);
            let (frames, lanes) = (Frames::<L>::new(pair), L::from_fn(inlined!(|lane| pair(lane).unit)).gt(L::zero()));
            let far = L::from_fn(inlined!(|lane| pair(lane).limit(margin)));
            let nearest = frames.search::<L>(pair, lanes, frames.center, Enough { near: frames.grain, far });
            nearest.write(inlined!(|column: usize, values: L| values.store(&mut found[column], start)));

            let overlap = nearest.distance.le(frames.grain + frames.grain);
            for lane in Bits((lanes & if needs_faces { nearest.gap.le(far) } else { overlap }).bits().into()) {
                pair(lane).a.prefetch_faces();
                pair(lane).b.prefetch_faces();
            }
            present |= u64::from(lanes.bits()) << start;
            overlapping |= u64::from(overlap.bits()) << start;
        }
        // Like pairs go together, so that branches are predicted.
        for position in Bits(present & !overlapping).chain(Bits(present & overlapping)) {
            if let Some([a, b]) = group.get(GROUP + position) {
                a.body.polytope.prefetch_vertices();
                b.body.polytope.prefetch_vertices();
            }
            let (pair, nearest) = (&pairs[position % GROUP], Nearest::read(inlined!(|column: usize| found[column][position % GROUP])));
            if let Some(nearest) = pair.checked(nearest, Enough { near: pair.grain, far: pair.limit(margin) }) {
                visit(position, pair, &pair.separation_from::<L>(&nearest));
            }
        }
    });
}
