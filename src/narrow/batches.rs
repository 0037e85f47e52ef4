//! The contacts of one convex shape with each of a batch.

use core::marker::PhantomData;

use super::concave::ConcaveQuestion;
use super::hulls::HullTests;
use super::piece::{Piece, Question};
use super::question::{FindHit, FindManifold, FindSeparation, ask};
use crate::batch::{Soa, Storage};
use crate::contact::{
    Answer, Collides, Kernel, Manifold, Rows, Separation, ShapeHit, Table, Written,
};
use crate::error::prefix;
use crate::hull::AnyConvex;
use crate::kernel::{Intersects, Motion, Reaches};
use crate::math::Vec3;
use crate::shape::{Layout, Operand, Shape, with_primitive};

/// The query is any [`Convex`](crate::traits::Convex) shape. Each call writes what the one-pair call gives to the front
/// of `out`, and returns that part.
///
/// ```
/// use widehit::{Capsule, Sphere, VecBatch};
///
/// let balls: VecBatch<Sphere> = (0..20).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.25)).collect();
/// let arm = Capsule::new([2.0, 1.0, 0.0], [5.0, 1.0, 0.0], 0.25);
/// let mut gaps = [None; 20];
/// balls.separations(&arm, &mut gaps)?;
/// assert_eq!(gaps[3].map(|gap| gap.distance), Some(0.5));
/// # Ok::<(), widehit::Error>(())
/// ```
impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// `query.separation(&shape)` for each shape.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut gaps = [None; 3];
    /// balls.separations(&Sphere::new([-4.0, 0.0, 0.0], 1.0), &mut gaps)?;
    /// assert_eq!(gaps.map(|gap| gap.unwrap().distance), [2.0, 6.0, 10.0]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn separations<'o>(
        &self,
        query: &impl Operand<OwnShape: Piece + Reaches<S>>,
        out: &'o mut [Option<Separation>],
    ) -> Written<'o, Separation> {
        self.against_one(&*query.own_shape(), FindSeparation(f32::INFINITY), &[f32::INFINITY], out)
    }

    /// `query.manifold(&shape, margin)` for each shape.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn manifolds<'o>(
        &self,
        query: &impl Operand<OwnShape: Piece + Reaches<S>>,
        margin: f32,
        out: &'o mut [Option<Manifold>],
    ) -> Written<'o, Manifold> {
        self.against_one(&*query.own_shape(), FindManifold(margin), &[margin], out)
    }

    /// `mover.sweep_against(motion, &shape)` for each shape.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut hits = [None; 3];
    /// balls.sweeps(&Sphere::new([4.0, 4.0, 0.0], 1.0), [0.0, -4.0, 0.0], &mut hits)?;
    /// assert_eq!(hits.map(|hit| hit.map(|hit| hit.time)), [None, Some(0.5), None]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn sweeps<'o>(
        &self,
        mover: &impl Operand<OwnShape: Piece + Reaches<S>>,
        motion: impl Into<Vec3>,
        out: &'o mut [Option<ShapeHit>],
    ) -> Written<'o, ShapeHit> {
        let motion = Motion::new(motion.into());
        self.against_one(&*mover.own_shape(), FindHit(&motion), motion.delta.fields(), out)
    }

    /// Answers `question` for `query` against each shape of the batch. `argument` is the question's margin or motion,
    /// in the form that a kernel reads.
    #[inline]
    fn against_one<'o, P: Piece + Reaches<S>, Q: Question<Answer: Answer>>(
        &self,
        query: &P,
        question: Q,
        argument: &[f32],
        out: &'o mut [Option<Q::Answer>],
    ) -> Written<'o, Q::Answer> {
        let out = prefix(out, self.len())?;
        match (ask(FindKernel(PhantomData), query, &P::reached(S::zeroed())), query.convex()) {
            (Some(kernel), Some(AnyConvex::Primitive(query))) => {
                let fields = with_primitive!(P::KINDS, &query, it => it.fields());
                let rows =
                    [Rows::One(fields), Rows::Each(Table::new(&self.view())), Rows::One(argument)];
                kernel.run(&rows, self.backend(), out);
            }
            // Hulls, levels and compounds have no batch kernel. They use SIMD within one pair, so ask pair by pair.
            _ => out
                .iter_mut()
                .zip(self)
                .for_each(|(out, shape)| *out = ask(question, query, &P::reached(shape))),
        }
        Ok(out)
    }
}

/// A question whose answer is the batch kernel that computes an `R` for the pair's kinds of shape, if there is one.
#[derive(Clone, Copy)]
struct FindKernel<R>(PhantomData<R>);

impl<R: Answer> ConcaveQuestion for FindKernel<R> {
    type Answer = Kernel<R>;
}

impl<R: Answer> Question for FindKernel<R> {
    #[inline(always)]
    fn of_shapes<A: Intersects<B> + Collides<B>, B: Shape>(
        self,
        _: &A,
        _: &B,
    ) -> Option<Kernel<R>> {
        Some(R::kernel::<A, B>())
    }

    fn of_hull(self, _: &AnyConvex, _: &AnyConvex) -> Option<Kernel<R>> {
        None
    }

    fn of_held_hull(self, _: &AnyConvex, _: &AnyConvex, _: &HullTests) -> Option<Kernel<R>> {
        None
    }
}
