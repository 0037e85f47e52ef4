//! The calls that a compound has in common with a hull.

use super::Compound;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::hull::{AnyConvex, OwnedConvex};
use crate::kernel::{AsSphere, Containment, MetBy, Motion, Probe};
use crate::math::{self, DVec3, Vec3};
use crate::narrow::{
    Convex, FindHit, FindManifold, FindSeparation, FindSwing, Held, IsTouching, Piece, Toucher,
    ask, ask_concave,
};
use crate::shape::{Operand, Primitive, Sphere, with_primitive};
use crate::swing::{Swing, SwingHit};

impl Compound<'_> {
    /// Whether a part shares a point with another shape, as for [`Hull::intersects`](crate::Hull::intersects).
    #[inline]
    pub fn intersects(&self, other: &impl Operand<OwnShape: Toucher + MetBy<Sphere>>) -> bool {
        Convex::intersects(self, other)
    }

    /// The nearest parts, and their [separation](Sphere::separation). Where the two shapes overlap, this is the deepest
    /// of the [`contacts`](Self::contacts).
    #[inline]
    pub fn separation(&self, other: &impl Convex) -> Option<([usize; 2], Separation)> {
        ask_concave(FindSeparation(f32::INFINITY), self, &*other.own_shape())
    }

    /// The deepest of the [`contacts`](Self::contacts). A solver needs them all.
    #[inline]
    pub fn manifold(&self, other: &impl Convex, margin: f32) -> Option<([usize; 2], Manifold)> {
        ask_concave(FindManifold(margin), self, &*other.own_shape())
    }

    /// The parts that meet first when this compound moves by `motion`, as for [`Sphere::sweep_against`].
    #[inline]
    pub fn sweep_against(
        &self,
        motion: impl Into<Vec3>,
        target: &impl Convex,
    ) -> Option<([usize; 2], ShapeHit)> {
        ask_concave(FindHit(&Motion::new(motion.into())), self, &*target.own_shape())
    }

    /// The parts that meet first when this compound makes a `swing`, as for [`Sphere::swing_against`].
    #[inline]
    pub fn swing_against(
        &self,
        swing: &Swing,
        target: &impl Convex,
        its_swing: &Swing,
    ) -> Option<([usize; 2], SwingHit)> {
        FindSwing { swings: [swing, its_swing], latest: 1.0 }.ask(self, &*target.own_shape())
    }

    /// Whether one part holds the whole of `inner`, or each part of it. A shape that lies across a seam is in neither.
    #[inline]
    pub fn contains(&self, inner: &impl Convex) -> bool {
        match Held::of(&*inner.own_shape()) {
            Some(Held::Convex(inner)) => self.holds(&inner.shape),
            Some(Held::Compound(inner)) => inner.every_part(&|part| self.holds(part)),
            Some(Held::Level(_)) | None => false,
        }
    }

    /// Whether `inner` is outside every part, in [one](Self::contains), or neither.
    pub fn classify(&self, inner: &impl Convex) -> Containment {
        let holds = self.contains(inner);
        Containment::new(holds || ask(IsTouching, self, &*inner.own_shape()).is_some(), holds)
    }

    #[cfg_attr(not(precompile), inline)]
    fn holds(&self, inner: &AnyConvex) -> bool {
        let inner = OwnedConvex::from(*inner);
        let (corners, radius) = (inner.corners(), inner.radius());
        self.any_near(&inner.convex().own_bounds(), &mut |_, part| match part {
            AnyConvex::Hull(hull) => hull.holds_piece::<AnyConvex>(&inner.convex()),
            AnyConvex::Primitive(volume) => match inner.convex().cylinder() {
                Some(cylinder) => {
                    with_primitive!(Kinds::VOLUMES, volume, it => it.contains(cylinder), _ => false)
                }
                None => {
                    corners.iter().all(|corner| holds_ball(volume, &Sphere::new(corner, radius)))
                }
            },
        })
    }

    /// The least gap from a part to a point or a sphere, as for [`Sphere::clearance`].
    #[inline]
    pub fn clearance(&self, probe: &impl Probe) -> f32 {
        let ball = probe.as_shape().as_sphere();
        let distance = self.separation(&ball).map_or(f32::INFINITY, |(_, found)| found.distance);
        if distance > 0.0 && self.intersects(&ball) { 0.0 } else { distance }
    }

    /// The part that is nearest to `point`, and its point that is: `point` itself if that is inside. It is `None` if
    /// either is empty.
    #[inline]
    pub fn closest_point(&self, point: impl Into<Vec3>) -> Option<(usize, Vec3)> {
        let point = point.into();
        let ([part, _], found) = self.separation(&point)?;
        Some((part, if found.distance <= 0.0 { point } else { found.point_a }))
    }

    /// The sum of the parts' volumes. Where they overlap, each counts.
    pub fn volume(&self) -> f32 {
        self.placed_parts().map(|part| f64::from(measures(&part).0)).sum::<f64>() as f32 + 0.0
    }

    /// The sum of the parts' areas, buried faces included.
    pub fn surface_area(&self) -> f32 {
        self.placed_parts().map(|part| f64::from(measures(&part).1)).sum::<f64>() as f32 + 0.0
    }

    /// The mean of the parts' centres of mass, weighted by their volumes if they have any; `None` if it is empty.
    pub fn center_of_mass(&self) -> Option<Vec3> {
        let (has_volume, mut sum, mut total) = (self.volume() > 0.0, DVec3::default(), 0.0);
        for (volume, _, center) in self.placed_parts().map(|part| measures(&part)) {
            let weight = if has_volume { f64::from(math::max(volume, 0.0)) } else { 1.0 };
            (sum, total) = (sum + DVec3::from(center?) * weight, total + weight);
        }
        (total > 0.0).then(|| (sum * total.recip()).round())
    }
}

#[inline]
fn holds_ball(volume: &Primitive, ball: &Sphere) -> bool {
    with_primitive!(Kinds::VOLUMES, volume, it => it.contains(ball), _ => false)
}

/// A part's volume, surface area and centre of mass.
fn measures(part: &OwnedConvex) -> (f32, f32, Option<Vec3>) {
    match part {
        OwnedConvex::Hull(hull) => (hull.volume(), hull.surface_area(), hull.center_of_mass()),
        OwnedConvex::Primitive(volume) => with_primitive!(Kinds::VOLUMES, volume,
            it => (it.volume(), it.surface_area(), part.ball().map(|(center, _)| center)),
            _ => (0.0, 0.0, None)
        ),
    }
}
