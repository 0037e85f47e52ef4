//! Shapes that turn as they move through a level.

use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::format::MAX_COORDINATE;
use super::path::Path;
use super::{Bsp, Face, PlacedBsp};
use crate::math::tolerance::{GENEROUS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::narrow::{Convex, FindSwing, Piece};
use crate::shape::{Aabb, Ray};
use crate::swing::{Swing, SwingHit, course_of_bounds};

macro_rules! swings {
    ($($level:ident),*) => {$(
        impl $level<'_> {
            /// The triangle that stops a convex shape or a compound as it makes a `swing`, when, and where.
            ///
            /// It keeps the rules of a [`sweep`](Self::sweep), so a shape may slide and spin on a floor, and over its
            /// seams. The slop is larger by 2^-19 of the shape's distance from the pivot, at most.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Capsule, Mesh, Swing, Vec3};
            /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
            /// # let level = baked.bsp();
            /// // The level is one triangle: a floor at y = 0.
            /// let axe = Capsule::new([0.0, 1.1, 0.0], [2.0, 1.1, 0.0], 0.1);
            /// let (_, hit) = level.swing(&axe, &Swing::new(axe.a, Vec3::ZERO, -Vec3::Z)).unwrap();
            /// assert!((hit.time.sin() - 0.5).abs() < 1e-4);
            /// # Ok::<(), widehit::Error>(())
            /// ```
            pub fn swing(&self, mover: &impl Convex, swing: &Swing) -> Option<(Face, SwingHit)> {
                let level = PlacedBsp::from(self);
                let question = FindSwing { swings: [swing, &Swing::REST], latest: 1.0 };
                let ([_, index], hit) = question.ask(&*mover.own_shape(), &level)?;
                Some((level.face(index)?, hit))
            }
        }
    )*};
}

swings!(Bsp, PlacedBsp);

impl PlacedBsp<'_> {
    /// The first triangle to meet a convex `shape` during the swings of `question`. If `moves`, the level makes the
    /// first swing, and otherwise the shape does.
    #[inline]
    pub(crate) fn first_swung(
        &self,
        shape: &impl Piece,
        question: FindSwing,
        moves: bool,
    ) -> Option<(Face, SwingHit)> {
        let [first, second] = question.swings;
        let swings = if moves { [second, first] } else { [first, second] };
        let course = course_of_bounds(&shape.own_bounds(), swings);
        let (face, hit) =
            self.first_on_course(course, question.latest, SwingHit::order, &|index, latest| {
                let (triangle, question) =
                    (self.triangle(index)?, FindSwing { latest, ..question });
                if moves {
                    question.of_convex(&triangle, shape)
                } else {
                    question.of_convex(shape, &triangle)
                }
            })?;
        let sides = (question.swings, moves);
        Some((face, hit.landed(shape, sides, &|it| self.surround_on(face, it))))
    }

    /// The first hit among the triangles near the box `start` as it moves by `delta`. `test` gets a triangle's index,
    /// and the time after which no hit matters. `order` gives a hit's time, or its depth negated.
    #[inline(never)]
    pub(super) fn first_on_course<R: Copy>(
        &self,
        (start, delta): (Aabb, Vec3),
        mut latest: f32,
        order: fn(&R) -> f32,
        test: &dyn Fn(usize, f32) -> Option<R>,
    ) -> Option<(Face, R)> {
        if start.is_empty() || self.is_empty() {
            return None;
        }
        let (start, delta) = match start.max_abs() <= MAX_COORDINATE {
            true => (self.placement.local_bounds(&start), self.placement.local_vector(delta)),
            false => (self.level.aabb(), Vec3::ZERO),
        };
        let half =
            start.half_extents() + Vec3::splat((start.max_abs() + delta.max_abs()) * TOLERANCE);
        let reached = |latest: f32| math::min(latest * GENEROUS, 1.0);
        let path =
            Path::new(&Ray::new(start.center(), delta).with_max_distance(reached(latest)), half);
        let mut first: Option<(usize, R)> = None;
        let offer = &mut |candidates: &Candidates| {
            for index in candidates.indices() {
                if let Some(hit) = test(index, latest)
                    && first
                        .is_none_or(|(best, found)| (order(&hit), index) < (order(&found), best))
                {
                    (first, latest) =
                        (Some((index, hit)), math::min(math::max(order(&hit), 0.0), latest));
                }
            }
            ControlFlow::Continue(Interest { latest: reached(latest), inset: 0.0 })
        };
        let _ = self.options.apply(self.level, |level| level.candidates(&path, Order::Any, offer));
        first.and_then(|(index, hit)| Some((self.face(index)?, hit)))
    }
}
