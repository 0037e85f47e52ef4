//! Many pairs of hulls at once. Their searches for the distance share the lanes, and the rest is as for one pair.

use super::Hull;
use super::convex::AnyConvex;
use super::distance::{Enough, Frames};
use super::pair::Pair;
use crate::batch::Bits;
use crate::contact::{Manifold, Separation};
use crate::error::{Error, prefix};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, dispatch, inlined};
use crate::math;

/// Up to [`MAX_WIDTH`] pairs.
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
    for results in out.chunks_mut(MAX_WIDTH) {
        let mut group = [[&empty; 2]; MAX_WIDTH];
        group.iter_mut().zip(&mut pairs).for_each(|(slot, (a, b))| *slot = [a, b]);
        answer(&group, margin, results);
    }
    Ok(out)
}

#[inline(never)]
pub(crate) fn separations(group: Group, margin: f32, out: &mut [Option<Separation>]) {
    out.fill(None);
    each_separation(group, margin, false, &mut |position, pair, cores| {
        if let (Some([a, b]), Some(slot)) = (group.get(position), out.get_mut(position)) {
            let found = a.placed_separation(pair, cores, &AnyConvex::Hull(b));
            *slot = Separation::from_lane(&found).filter(|_| found.is_within(margin));
        }
    });
}

#[inline(never)]
pub(crate) fn manifolds(group: Group, margin: f32, out: &mut [Option<Manifold>]) {
    out.fill(None);
    each_separation(group, margin, true, &mut |position, pair, cores| {
        if let (Some([a, b]), Some(slot)) = (group.get(position), out.get_mut(position)) {
            let found = a.placed_separation(pair, cores, &AnyConvex::Hull(b));
            *slot = Manifold::from_lane(&a.clipped(pair, cores, found, margin));
        }
    });
}

/// Takes the position of a pair in its group, and the separation of its cores.
type Visit<'a> = &'a mut dyn FnMut(usize, &Pair, &WideSeparation<f32>);

/// Visits the pairs that may be within `margin`. The visitor may say that it `needs_faces`.
#[inline(never)]
fn each_separation(group: Group, margin: f32, needs_faces: bool, visit: Visit) {
    let Some([first, _]) = group.first() else { return };
    dispatch!(first.backend, L => {
        for (chunk, hulls) in group.chunks(L::WIDTH).enumerate() {
            let mut pairs = [Pair::NONE; MAX_WIDTH];
            for (slot, [a, b]) in pairs.iter_mut().zip(hulls) {
                *slot = Pair::new(&a.body, &b.body).unwrap_or(Pair::NONE);
            }
            let pair = inlined!(|lane: usize| &pairs[lane % MAX_WIDTH]);
            let (frames, lanes) = (Frames::<L>::new(pair), L::from_fn(inlined!(|lane| pair(lane).unit)).gt(L::zero()));
            let far = L::from_fn(inlined!(|lane| pair(lane).limit(margin)));
            let found = frames.search::<L>(pair, lanes, frames.center, Enough { near: frames.grain, far });

            let overlap = found.distance.le(frames.grain + frames.grain);
            let with_faces = lanes & if needs_faces { found.gap.le(far) } else { overlap };
            for lane in Bits(with_faces.bits().into()) {
                pair(lane).a.prefetch_faces();
                pair(lane).b.prefetch_faces();
            }
            // Like pairs go together, so that branches are predicted.
            for lane in Bits((lanes & !overlap).bits().into()).chain(Bits((lanes & overlap).bits().into())) {
                let enough = Enough { near: pair(lane).grain, far: far.lane(lane) };
                if let Some(nearest) = pair(lane).checked(found.lane(lane), enough) {
                    visit(chunk * L::WIDTH + lane, pair(lane), &pair(lane).separation_from::<L>(&nearest));
                }
            }
        }
    });
}
