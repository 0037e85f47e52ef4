//! The calls that take many pairs of hulls.

use super::Hull;
use super::groups::{GROUP, Group, HullPairs, hits, manifolds, separations};
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::error::{Error, prefix};
use crate::fixed::Assured;
use crate::math::{self, Vec3};

impl<'a> Hull<'a> {
    /// The [separation](Self::separation) of each of many pairs, with the same bits, in less than half the time.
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
        in_groups(pairs.into_iter(), out, |group, out| {
            separations(&Group::within(group, f32::INFINITY), out)
        })
    }

    /// The [manifold](Self::manifold) of each of many pairs, with the same bits.
    ///
    /// # Errors
    /// If `out` is shorter than `pairs`.
    pub fn manifolds_pairwise(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self), IntoIter: ExactSizeIterator>,
        margin: f32,
        out: &mut [Option<Manifold>],
    ) -> Result<&mut [Option<Manifold>], Error> {
        in_groups(pairs.into_iter(), out, |group, out| {
            manifolds(&Group::within(group, math::max(margin, 0.0)), out)
        })
    }

    /// The [sweep](Self::sweep_against) of each pair's first hull, by one of the `motions`.
    ///
    /// # Errors
    /// If there is not a motion for each pair, or `out` is shorter than `pairs`.
    pub fn sweeps_pairwise<'o>(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self), IntoIter: ExactSizeIterator>,
        motions: &[Vec3],
        out: &'o mut [Option<ShapeHit>],
    ) -> Result<&'o mut [Option<ShapeHit>], Error> {
        let (pairs, mut chunks) = (pairs.into_iter(), motions.chunks(GROUP));
        Error::check_len(pairs.len(), motions.len())?;
        in_groups(pairs, out, |group, out| hits(group, chunks.next().assured(), out))
    }
}

fn in_groups<'a, R>(
    mut pairs: impl ExactSizeIterator<Item = (&'a Hull<'a>, &'a Hull<'a>)>,
    out: &mut [Option<R>],
    mut answer: impl FnMut(HullPairs, &mut [Option<R>]),
) -> Result<&mut [Option<R>], Error> {
    let (out, empty) = (prefix(out, pairs.len())?, Hull::default());
    let mut groups = [[[&empty; 2]; GROUP]; 2];
    let mut take = |group: &mut [_; GROUP]| {
        group.iter_mut().zip(&mut pairs).for_each(|(slot, (a, b))| *slot = [a, b]);
    };
    take(&mut groups[1]);
    for results in out.chunks_mut(GROUP) {
        groups[0] = groups[1];
        take(&mut groups[1]);
        answer(groups.as_flattened(), results);
    }
    Ok(out)
}
