//! The contacts that lie at a seam between fellows.
//!
//! A contact can be a ghost only if another fellow lies against its point, and rises above its plane. That is rare, and
//! quick to rule out. So nearly every pair keeps its own manifold, and only the rest are solved with their
//! [surface](super::surface).

use core::mem::MaybeUninit;

use super::solids::{Solid, Visitor};
use super::surface::{Joined, Memo, StopAtPart, common_part};
use super::{Fellow, Meeting};
use crate::bsp::{Face, PlacedBsp, StopAtContact, Wanted};
use crate::contact::{Manifold, ManifoldPoint};
use crate::kernel::Body;
use crate::lanes::{Lanes, Stack};
use crate::math::tolerance::{FEATURE, LIFT, SEAM};
use crate::math::{self, Vec3};
use crate::narrow::{FindManifold, ask};
use crate::seamless::{SLIGHT_TURN, is_alike};
use crate::shape::{Aabb, Sphere};

/// How many of a level's contacts are buffered until all are known to be at no seam. If there are more, they are
/// computed a second time.
const WAITING: usize = if f32::SHORT_CIRCUIT { 4 } else { 8 };

/// Where to look for the fellows at a contact.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    All,
    /// Only the colliders that touch the shape or are near it. The shape must itself be a collider.
    Partners,
}

/// What becomes of a solid's own manifold with a shape, once the solid is taken as a part of its surface.
#[derive(Default)]
pub(crate) enum Mended {
    #[default]
    Unchanged,
    Changed(Manifold),
    /// There is no contact: the surface goes on in front of the solid, and the shape does not lie over the solid.
    Gone,
}

impl Mended {
    #[inline]
    pub(crate) fn swapped(self) -> Self {
        if let Self::Changed(manifold) = self { Self::Changed(manifold.swapped()) } else { self }
    }

    /// Calls `stop` with the mended manifold, which is `own` if unchanged, and returns its result; false if the contact
    /// is gone.
    #[inline(always)]
    pub(crate) fn offer(&self, own: &Manifold, stop: impl FnOnce(&Manifold) -> bool) -> bool {
        stop(match self {
            Self::Unchanged => own,
            Self::Changed(mended) => mended,
            Self::Gone => return false,
        })
    }
}

impl Meeting<'_> {
    /// The widest gap across which another fellow lies flush with the one that is met. It is NaN, so that none does, if
    /// the one that is met is tiny beside the shape.
    #[inline(always)]
    fn flushness(&self) -> f32 {
        let (own, other) = (self.own.size().max_abs(), self.bounds.size().max_abs());
        let gap = math::min(own, other) * (2.0 * LIFT) + self.own.max_abs() * (4.0 * SEAM);
        if own * FEATURE < other { gap } else { f32::NAN }
    }

    /// Whether `test` accepts another fellow whose bounds meet `region`.
    #[inline(never)]
    fn has_fellow(&self, region: &Aabb, among: Among, test: &dyn Fn(Fellow) -> bool) -> bool {
        self.fellows.any_near(region, &mut |id| {
            let is_among = || among == Among::All || self.fellows.is_partner(id.collider);
            id != self.met && is_among() && self.with(id, |it| Some(test(it))) == Some(true)
        })
    }

    /// Whether the surface may go on in front of a `manifold`, whose nearest face has the normal `face`.
    fn is_at_seam(&self, manifold: &Manifold, face: Vec3, among: Among, asks_levels: bool) -> bool {
        let (normal, points) = (manifold.normal, manifold.points());
        // For a face contact, test the middle of the patch: its rim may touch a wall without the patch being buried.
        let point = if is_alike(normal, face) || is_alike(normal, -face) {
            points.iter().fold(Vec3::ZERO, |sum, point| sum + point.position) / points.len() as f32
        } else {
            manifold.deepest().point_a
        };
        self.goes_on((point, points), normal, among, asks_levels)
    }

    /// Whether another fellow lies against a `point` of the surface, and rises above the plane with this `normal`.
    ///
    /// A solid that holds `point` deep inside counts only if its surface is flush with one of the contact points
    /// `others`. Otherwise the two solids merely overlap.
    #[inline(never)]
    pub(super) fn goes_on(
        &self,
        (point, others): (Vec3, &[ManifoldPoint]),
        normal: Vec3,
        among: Among,
        asks_levels: bool,
    ) -> bool {
        let gap = self.flushness();
        let ball = Sphere::new(point, gap);
        let rises = |corner: Vec3| normal.dot(corner - point) > gap / 4.0;
        self.has_fellow(&ball.aabb(), among, &|other| match other {
            Fellow::Solid(other) => {
                let distance = |point: Vec3| {
                    ask(FindManifold(gap), &other, &Sphere::new(point, 0.0)).map(|it| it.distance())
                };
                let is_flush =
                    |point: Vec3| distance(point).is_some_and(|distance| distance >= -gap);
                rises(Solid::new(other, &self.own).farthest(normal))
                    && distance(point).is_some_and(|distance| {
                        distance >= -gap || others.iter().any(|it| is_flush(it.position))
                    })
            }
            Fellow::Level(level) => {
                let has_higher = &mut |face: Face| {
                    level.triangle(face.index).is_some_and(|it| it.corners().into_iter().any(rises))
                };
                asks_levels && level.faces(&ball.aabb()).offer(has_higher)
            }
        })
    }

    /// Whether a level's triangle near the shape is flush with the top of the `solid`, and has another normal than its
    /// `own` manifold's. A level has no thickness, so it does not lie against the side of a solid that is set into it.
    fn is_under_level(&self, solid: &Solid, own: &Manifold, among: Among) -> bool {
        let gap = self.flushness();
        let region = common_part(
            &self.bounds.inflated(gap),
            &self.own.inflated(math::max(own.distance(), 0.0) + gap),
        );
        self.has_fellow(&region, among, &|other| {
            let Fellow::Level(level) = other else { return false };
            level.faces(&region).offer(&mut |face| {
                let Some((triangle, Some(front))) =
                    level.triangle(face.index).map(|it| (it, it.normal()))
                else {
                    return false;
                };
                let normal =
                    if front.dot(self.own.center() - triangle.a) < 0.0 { -front } else { front };
                !is_alike(normal, own.normal)
                    && normal.dot(solid.farthest(normal) - triangle.a).abs() <= gap
            })
        })
    }

    /// Corrects the `own` manifold of the solid that is met, if it may be a ghost's, by solving it with the whole
    /// surface. The solid is the manifold's first shape.
    #[inline(never)]
    pub(crate) fn mend(
        &self,
        shape: (&dyn Visitor, &mut Memo),
        own: &Manifold,
        margin: f32,
        among: Among,
    ) -> Mended {
        if self.is_in_doubt(own, among) {
            self.mend_in_doubt(shape, own, margin)
        } else {
            Mended::Unchanged
        }
    }

    /// Like `mend`, for a manifold that is already known to be [in doubt](Self::is_in_doubt).
    #[inline]
    pub(crate) fn mend_in_doubt(
        &self,
        shape: (&dyn Visitor, &mut Memo),
        own: &Manifold,
        margin: f32,
    ) -> Mended {
        let mut mended = Mended::Gone;
        self.contacts(shape, Joined::All, Wanted::within(margin), &mut |_, found| {
            mended = if is_alike(found.normal, own.normal) {
                Mended::Unchanged
            } else {
                Mended::Changed(*found)
            };
            true
        });
        mended
    }

    /// Whether the solid that is met may have this contact `normal`: either no fellow lies against it, or solving the
    /// whole surface gives it that normal.
    #[inline]
    pub(crate) fn allows(
        &self,
        shape: (&dyn Visitor, &mut Memo),
        normal: Vec3,
        margin: f32,
    ) -> bool {
        !self.has_fellow(&self.bounds.inflated(self.flushness()), Among::All, &|_| true)
            || self.contacts(shape, Joined::All, Wanted::within(margin), &mut |_, it| {
                is_alike(it.normal, normal)
            })
    }

    /// Whether a solid's `own` manifold may be a ghost's.
    #[inline(never)]
    pub(crate) fn is_in_doubt(&self, own: &Manifold, among: Among) -> bool {
        let mut room = None;
        let Some(Fellow::Solid(member)) = self.fellows.get(self.met, &mut room) else {
            return false;
        };
        let solid = Solid::new(member, &self.own);
        let face = member.face_toward(own.normal).0;
        // A flat side that leans a little may take its normal from a corner of the solid that is just beside its patch.
        let is_at_corner = || {
            let corner = solid.farthest(own.normal);
            self.own.inflated(self.own.size().max_abs() / 16.0).intersects(&corner)
                && self.goes_on((corner, &[]), own.normal, among, true)
        };
        let is_leaning = face.dot(own.normal) > SLIGHT_TURN && !is_alike(face, own.normal);
        self.is_at_seam(own, face, among, true)
            || is_leaning && is_at_corner()
            || self.fellows.has_levels() && self.is_under_level(&solid, own, among)
    }

    /// Calls `stop` with each contact of `level`, the fellow that is met, as a part of its surface. Returns whether
    /// `stop` ended it. `alone` lists the level's contacts as if it had no fellows.
    #[inline(never)]
    pub(crate) fn on_level(
        &self,
        (level, alone): (&PlacedBsp, &dyn Fn(StopAtContact) -> bool),
        (shape, memo): (&dyn Visitor, &mut Memo),
        wanted: Wanted,
        stop: StopAtPart,
    ) -> bool {
        // The level alone may push a thin shape far toward a collider that it does not touch.
        let near = self.own.inflated(wanted.margin + self.own.size().max_abs() / 2.0);
        let region = common_part(&near, &self.bounds.inflated(self.flushness()));
        let [has_level, has_solid] = [true, false].map(|is_level| {
            self.has_fellow(&region, Among::All, &|it| matches!(it, Fellow::Level(_)) == is_level)
        });
        let among_levels = |memo: &mut Memo, stop: StopAtPart| match has_level {
            true => self.contacts((shape, memo), Joined::Levels, wanted, stop),
            false => alone(&mut |face, manifold| stop(Some(face), manifold)),
        };
        if !has_solid {
            return among_levels(memo, stop);
        }

        let mut memory = [MaybeUninit::uninit(); WAITING];
        let (mut waiting, mut count) = (Stack::new(&mut memory), 0_usize);
        let is_at_seam = among_levels(memo, &mut |face, manifold| {
            count = count.saturating_add(1);
            waiting.push_if(count <= WAITING, (face, *manifold));
            let front = face.and_then(|face| level.triangle(face.index)?.normal());
            // Only solids need checking here, since the manifold already takes the other levels into account.
            self.is_at_seam(manifold, front.unwrap_or(Vec3::ZERO), Among::All, false)
        });
        match (is_at_seam, count <= WAITING) {
            (true, _) => self.contacts((shape, memo), Joined::All, wanted, stop),
            (false, true) => waiting.items().iter().any(|(face, manifold)| stop(*face, manifold)),
            (false, false) => among_levels(memo, stop),
        }
    }
}
