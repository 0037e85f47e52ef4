//! Shapes that turn as they move through a world.

use super::compounds::Way;
use super::handle::Spot;
use super::{AnyShape, Part, WorldView, collider};
use crate::kernel::Motion;
use crate::math::Vec3;
use crate::narrow::{Convex, FindSwing, Held, Piece, piece_at};
use crate::seamless::Surrounding;
use crate::shape::{Kinds, only_for};
use crate::swing::{Swing, SwingHit, course_of_bounds};

impl WorldView<'_> {
    /// The collider that stops a convex shape or a compound as it makes a `swing`, by the rules of
    /// [`Bsp::swing`](crate::Bsp::swing). If it starts inside some, that is the deepest.
    ///
    /// ```
    /// # use widehit::{Capsule, Layers, Swing, Vec3, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let post = world.insert(Capsule::new([1.0, 0.0, -1.0], [1.0, 2.0, -1.0], 0.02), Layers::ALL, 0)?;
    /// let sword = Capsule::new([0.0, 1.0, 0.0], [2.0, 1.0, 0.0], 0.01);
    /// let (part, hit) = world.view().swing(&sword, &Swing::new(sword.a, Vec3::ZERO, Vec3::Y * 3.0)).unwrap();
    /// assert!(part.collider == post && (hit.time - 0.255).abs() < 1e-3);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn swing(&self, mover: &impl Convex, swing: &Swing) -> Option<(Part, SwingHit)> {
        let (mover, swings) = (*mover.own_shape(), [swing, &Swing::REST]);
        let (start, delta) = course_of_bounds(&mover.own_bounds(), swings);
        let mut first: Option<(Part, SwingHit)> = None;
        self.query(start).along(delta, 1.0, &mut |index| {
            let question = FindSwing { swings, latest: first.map_or(1.0, |(_, hit)| hit.time) };
            let (part, hit) = self.ask(index, |other| {
                self.swung(&mover, other, question, (&start, delta, question.latest))
            })?;
            let is_first =
                first.is_none_or(|(known, best)| (hit.order(), part) < (best.order(), known));
            is_first.then(|| first.insert((part, hit)).1.time)
        });
        let (part, hit) = first?;
        let around: Surrounding = &|it| self.surround(part, it);
        let landed = match piece_at(&mover, || Some(swing.at(hit.time).inverse()?.point(hit.point)))
        {
            Some(piece) => hit.landed(&piece.convex(), (swings, false), around),
            None => hit.landed(&mover, (swings, false), around),
        };
        Some((part, landed))
    }

    /// Swings `mover` against the collider `other`. The mover must stay within the swept box `way`, which picks the
    /// parts of a compound to test.
    #[inline]
    fn swung<P: Piece>(
        &self,
        mover: &P,
        other: &AnyShape,
        question: FindSwing,
        way: Way,
    ) -> Option<(Spot, SwingHit)> {
        let (tables, held) = (self.tables(), other.held(self.tables()));
        let (indices, hit) = match held {
            Held::Convex(member) => question.ask(mover, &member),
            Held::Level(level) => question.ask(mover, level),
            Held::Compound(compound) if mover.is_concave() => {
                only_for!(P::KINDS, Kinds::CONCAVE, question.ask(mover, compound))
            }
            // This goes part by part, so that a world with compounds links no swing unless it makes one.
            Held::Compound(compound) => {
                let (index, hit) = self.first_part(compound, way, SwingHit::order, &|part| {
                    let Held::Convex(part) = part.held(tables) else { return None };
                    question.of_convex(mover, &part)
                })?;
                let sweep = || {
                    collider::hit(mover, &Motion::new(Vec3::ZERO), other, tables)
                        .map(|(_, hit)| hit)
                };
                Some(([0, index], if hit.starts_inside() { hit.leaving_as(sweep()) } else { hit }))
            }
        }?;
        Some((Spot::between([Held::of(mover)?, held], indices), hit))
    }
}
