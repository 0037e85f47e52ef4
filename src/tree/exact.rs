//! Queries that go on from the tree's bounds to the shapes themselves.

use core::ops::ControlFlow;

use super::Query;
use super::shapes::Shapes;
use crate::contact::{Separation, ShapeHit};
use crate::error::{Error, collectors};
use crate::kernel::{Motion, RayHit, RayTarget, Sifts};
use crate::math::Vec3;
use crate::narrow::{FindHit, FindSeparation, Member, Piece, Toucher, ask, with_member};
use crate::shape::{Aabb, Ray};

/// The shapes of a tree that a query really touches. Nothing runs until you ask for them.
///
/// ```
/// use widehit::{Capsule, Shapes, Sphere, VecBatch, VecTree};
///
/// let poles = VecBatch::from_iter([Capsule::new([0.0; 3], [4.0; 3], 0.1)]);
/// let (shapes, mut tree) = (Shapes::from(&poles), VecTree::new());
/// tree.rebuild(&shapes)?;
/// let near = tree.query(&Sphere::new([4.0, 0.0, 0.0], 1.0));
/// assert!(near.any() && !near.touching(&shapes)?.any());
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct Touching<'a, Q> {
    query: Query<'a, Q>,
    shapes: &'a Shapes<'a>,
}

/// These take the `shapes` that the tree was built over. It is an error if they are not as many.
impl<'a, Q: Sifts<Aabb> + Toucher> Query<'a, Q> {
    /// Keeps the shapes that the query really touches, and not only their bounds.
    ///
    /// ```
    /// # use widehit::{Shapes, Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// // This meets a corner of the first ball's bounds, but not the ball.
    /// let near = tree.query(&Sphere::new([0.9; 3], 0.1));
    /// assert!(near.any() && !near.touching(&Shapes::from(&balls))?.any());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn touching(self, shapes: &'a Shapes<'a>) -> Result<Touching<'a, Q>, Error> {
        self.check_len(shapes)?;
        Ok(Touching { query: self, shapes })
    }
}

impl<Q: Sifts<Aabb> + Toucher> Touching<'_, Q> {
    collectors!(
        "shapes",
        |index: usize| -> u32 { index as u32 },
        by | this,
        stop | this.offer(stop)
    );

    #[inline]
    fn offer(&self, stop: &mut dyn FnMut(usize) -> bool) {
        let touches = |member: Member| self.query.shape.is_touching(&member, true);
        self.query.offer(false, &mut |index| {
            self.shapes.member(index as u32).is_some_and(touches) && stop(index)
        });
    }
}

impl Query<'_, Ray> {
    /// The first of `shapes` that the ray hits, and the hit. Ties go to the lowest index.
    ///
    /// ```
    /// # use widehit::{Ray, Shapes, Sphere, Vec3, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// let ray = Ray::new([2.0, 0.0, 0.0], Vec3::X);
    /// let (index, hit) = tree.query(&ray).cast(&Shapes::from(&balls))?.unwrap();
    /// assert_eq!((index, hit.distance), (1, 1.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast(&self, shapes: &Shapes) -> Result<Option<(usize, RayHit)>, Error> {
        self.check_len(shapes)?;
        let ray = &self.shape;
        // Only the first hit needs its normal.
        let first = self.nearest(|index| {
            let member = shapes.member(index as u32)?;
            with_member!(member, member.tables,
                volume => ray.distance_to(volume),
                (it, tests) => Some((tests.cast)(it, ray)?.distance)
            )
        });
        Ok(first.and_then(|(index, _)| Some((index, shapes.member(index as u32)?.hit_by(ray)?))))
    }
}

/// These take the `shapes` that the tree was built over. It is an error if they are not as many.
///
/// Each gives what the one-pair call gives, with the query first. Ties go to the lowest index.
///
/// ```
/// use widehit::{Shapes, Sphere, VecBatch, VecTree};
///
/// let foes: VecBatch<_> = (1..99).map(|x| Sphere::new([x as f32 * 4.0, 0.0, 0.0], 1.0)).collect();
/// let (shapes, mut tree) = (Shapes::from(&foes), VecTree::new());
/// tree.rebuild(&shapes)?;
///
/// let mut three = [None; 3];
/// let nearest = tree.query(&[9.0, 0.0, 0.0]).nearest_shapes(&shapes, 10.0, &mut three)?;
/// assert!(nearest.iter().flatten().map(|(index, _)| *index).eq([1, 2, 0]));
///
/// let (index, hit) = tree.query(&Sphere::new([0.0; 3], 1.0)).sweep([8.0, 0.0, 0.0], &shapes)?.unwrap();
/// assert_eq!((index, hit.time), (0, 0.25));
/// # Ok::<(), widehit::Error>(())
/// ```
impl<Q: Piece> Query<'_, Q> {
    /// The shape that stops the query as it moves by `motion`. If it starts inside some, that is the deepest.
    ///
    /// ```
    /// # use widehit::{Shapes, Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// let stone = Sphere::new([4.0, 4.0, 0.0], 1.0);
    /// let (index, hit) = tree.query(&stone).sweep([0.0, -4.0, 0.0], &Shapes::from(&balls))?.unwrap();
    /// assert_eq!((index, hit.time), (1, 0.5));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn sweep(
        &self,
        motion: impl Into<Vec3>,
        shapes: &Shapes,
    ) -> Result<Option<(usize, ShapeHit)>, Error> {
        let motion = Motion::new(motion.into());
        Ok(self.bounds(shapes)?.first_hit(motion.delta, 1.0, |index| {
            Some((index, ask(FindHit(&motion), &self.shape, &shapes.member(index as u32)?)?))
        }))
    }

    /// The shape with the least signed distance from the query, if that is at most `max_distance`.
    ///
    /// ```
    /// # use widehit::{Shapes, Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// let (index, gap) = tree.query(&[12.0, 0.0, 0.0]).nearest_shape(&Shapes::from(&balls), 5.0)?.unwrap();
    /// assert_eq!((index, gap.distance), (2, 3.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn nearest_shape(
        &self,
        shapes: &Shapes,
        max_distance: f32,
    ) -> Result<Option<(usize, Separation)>, Error> {
        let mut nearest = [None];
        self.nearest_shapes(shapes, max_distance, &mut nearest)?;
        Ok(nearest[0])
    }

    /// As many of the nearest shapes as `out` holds, from near to far, up to `max_distance`.
    ///
    /// It returns the front of `out` that they fill, and leaves `None` in the rest.
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn nearest_shapes<'o>(
        &self,
        shapes: &Shapes,
        max_distance: f32,
        out: &'o mut [Option<(usize, Separation)>],
    ) -> Result<&'o mut [Option<(usize, Separation)>], Error> {
        Ok(self.bounds(shapes)?.nearest_of(max_distance, out, |index| {
            Some((
                index,
                ask(FindSeparation(f32::INFINITY), &self.shape, &shapes.member(index as u32)?)?,
            ))
        }))
    }

    /// Checks the length of `shapes`, and returns this query with its shape replaced by that shape's AABB. The walks
    /// that follow are then compiled once, and not for each type of shape.
    fn bounds(&self, shapes: &Shapes) -> Result<Query<'_, Aabb>, Error> {
        self.check_len(shapes)?;
        Ok(self.with_shape(self.shape.own_bounds()))
    }
}
