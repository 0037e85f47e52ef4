//! Contacts of batches: pairwise, and for a list of pairs.

use super::{Answer, Collides, Manifold, Rows, Separation, ShapeHit, Table};
use crate::batch::{Soa, Storage};
use crate::error::{Error, prefix};
use crate::math::Vec3;
use crate::shape::Shape;

/// The result of a batch call: the front part of the caller's buffer, which the call has filled.
pub(crate) type Written<'o, R> = Result<&'o mut [Option<R>], Error>;

/// Separations, manifolds and casts. Each call writes what the one-pair call gives to the front of `out`, and
/// returns that part. It is an error if `out` is too short, if batches that go together row by row differ in
/// length, or if an index is out of range; nothing is written then.
impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// The separation of each shape from the one in the same row of `other`.
    ///
    /// # Errors
    /// If the batches differ in length, or `out` is shorter than they are.
    pub fn separations_pairwise<'o, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        out: &'o mut [Option<Separation>],
    ) -> Written<'o, Separation>
    where
        S: Collides<T>,
    {
        self.against_many(other, None, Rows::One(&[f32::INFINITY]), out)
    }

    /// The manifold of each shape with the one in the same row of `other`.
    ///
    /// ```
    /// # use widehit::{Aabb, Sphere, VecBatch};
    /// let floors = VecBatch::from_iter([Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]); 2]);
    /// let balls = VecBatch::from_iter([0.75, 5.0].map(|y| Sphere::new([0.0, y, 0.0], 1.0)));
    /// let mut patches = [None; 2];
    /// floors.manifolds_pairwise(&balls, 0.02, &mut patches)?;
    /// assert_eq!(patches.map(|patch| patch.map(|patch| patch.distance())), [Some(-0.25), None]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the batches differ in length, or `out` is shorter than they are.
    pub fn manifolds_pairwise<'o, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        margin: f32,
        out: &'o mut [Option<Manifold>],
    ) -> Written<'o, Manifold>
    where
        S: Collides<T>,
    {
        self.against_many(other, None, Rows::One(&[margin]), out)
    }

    /// Moves each shape by the same row of `motions`, against the same row of `targets`.
    ///
    /// # Errors
    /// If the batches differ in length, or `out` is shorter than they are.
    pub fn sweeps_pairwise<'o, T: Shape>(
        &self,
        motions: &Soa<Vec3, impl Storage<Vec3>>,
        targets: &Soa<T, impl Storage<T>>,
        out: &'o mut [Option<ShapeHit>],
    ) -> Written<'o, ShapeHit>
    where
        S: Collides<T>,
    {
        Error::check_len(self.len(), motions.len())?;
        self.against_many(targets, None, Rows::Each(Table::new(&motions.view())), out)
    }

    /// For each pair `[i, j]`, the separation of shape `i` from shape `j` of `other`.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut gaps = [None; 2];
    /// balls.separations_indexed(&balls, &[[0, 2], [2, 1]], &mut gaps)?;
    /// assert_eq!(gaps.map(|gap| gap.unwrap().distance), [6.0, 2.0]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an index is out of range, or `out` is shorter than `pairs`.
    pub fn separations_indexed<'o, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        pairs: &[[u32; 2]],
        out: &'o mut [Option<Separation>],
    ) -> Written<'o, Separation>
    where
        S: Collides<T>,
    {
        self.against_many(other, Some(pairs), Rows::One(&[f32::INFINITY]), out)
    }

    /// For each pair `[i, j]`, the manifold of shape `i` with shape `j` of `other`.
    ///
    /// # Errors
    /// If an index is out of range, or `out` is shorter than `pairs`.
    pub fn manifolds_indexed<'o, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        pairs: &[[u32; 2]],
        margin: f32,
        out: &'o mut [Option<Manifold>],
    ) -> Written<'o, Manifold>
    where
        S: Collides<T>,
    {
        self.against_many(other, Some(pairs), Rows::One(&[margin]), out)
    }

    /// For each pair `[i, j]`, moves shape `i` against shape `j` of `targets`.
    ///
    /// `motions` has a row for each pair, so that it can be the difference of two shapes' motions.
    ///
    /// # Errors
    /// If an index is out of range, `motions` is not as long as `pairs`, or `out` is shorter than `pairs`.
    pub fn sweeps_indexed<'o, T: Shape>(
        &self,
        motions: &Soa<Vec3, impl Storage<Vec3>>,
        targets: &Soa<T, impl Storage<T>>,
        pairs: &[[u32; 2]],
        out: &'o mut [Option<ShapeHit>],
    ) -> Written<'o, ShapeHit>
    where
        S: Collides<T>,
    {
        Error::check_len(pairs.len(), motions.len())?;
        self.against_many(targets, Some(pairs), Rows::Each(Table::new(&motions.view())), out)
    }

    /// Runs the kernel for the result `R` on the listed `pairs` of this batch and `other`. Without `pairs`, each row is
    /// paired with the same row of `other`.
    #[inline]
    fn against_many<'o, T: Shape, R: Answer>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        pairs: Option<&[[u32; 2]]>,
        arguments: Rows,
        out: &'o mut [Option<R>],
    ) -> Written<'o, R>
    where
        S: Collides<T>,
    {
        let (mine, theirs) = (Table::new(&self.view()), Table::new(&other.view()));
        let (len, sources) = if let Some(pairs) = pairs {
            Error::check_pairs(pairs, [self.len(), other.len()])?;
            (pairs.len(), [Rows::Listed(mine, pairs, 0), Rows::Listed(theirs, pairs, 1), arguments])
        } else {
            Error::check_len(self.len(), other.len())?;
            (self.len(), [Rows::Each(mine), Rows::Each(theirs), arguments])
        };
        let out = prefix(out, len)?;
        R::kernel::<S, T>().run(&sources, self.backend(), out);
        Ok(out)
    }
}
