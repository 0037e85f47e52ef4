//! The contacts that lie at a seam between colliders.
//!
//! A contact can be a ghost only if another collider with the same layers lies against its point, and rises above its
//! plane. That is rare, and quick to rule out. So nearly every pair keeps its own manifold, and only the rest are
//! solved with their [surface](super::surface).

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::entry::Entry;
use super::partners::Link;
use super::shape::Held;
use super::solids::{Solid, Visitor};
use super::surface::{Joined, Meeting, Memo, StopAtPart, common_part};
use super::view::WorldView;
use crate::bsp::{Face, PlacedBsp, StopAtContact, Wanted};
use crate::contact::{Manifold, ManifoldPoint};
use crate::kernel::Body;
use crate::lanes::{Lanes, Stack, inlined};
use crate::math::tolerance::{FEATURE, LIFT, SEAM};
use crate::math::{self, Vec3};
use crate::narrow::{FindManifold, ask};
use crate::seamless::{SLIGHT_TURN, is_alike};
use crate::shape::{Aabb, Sphere};

/// The contacts of a level that wait until all are known to be at no seam. With more, they are found again.
const WAITING: usize = if f32::SHORT_CIRCUIT { 4 } else { 8 };

/// Where to look for the colliders at a contact.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Among {
    All,
    /// Those that touch the shape, which is a collider, or are near it.
    Partners,
}

/// A convex collider's manifold with a shape, as a part of its surface.
pub(super) enum Mended {
    Unchanged,
    Changed(Manifold),
    /// The surface goes on in front of it, and the shape does not lie over it.
    Gone,
}

/// A quick test for each collider of a pair: whether it has a third partner that may lie flush with the other, within
/// the `margin` of where the two meet.
#[inline(always)]
pub(super) fn may_have_seams(
    view: &WorldView,
    ([a, b], link): ([u32; 2], Link),
    margin: f32,
) -> [bool; 2] {
    let contents = &view.contents;
    let (Some(first), Some(second)) =
        (contents.entries.get(a as usize), contents.entries.get(b as usize))
    else {
        return [false; 2];
    };
    // Where the two are only near, `low` is above `high`, by no more than the margin.
    let (low, high) = (first.min.max(second.min), first.max.min(second.max));
    // This is more than any flushness of the two. An endless collider has none but the other's.
    let extent = math::min((first.max - first.min).max_abs(), (second.max - second.min).max_abs());
    let coordinate = (-low).max(high).max_abs();
    let reach =
        Vec3::splat(margin + extent * FEATURE + (coordinate + extent / FEATURE) * (8.0 * SEAM));
    let (min, max) = (low - reach, high + reach);
    let rows = [[min.x, min.y, min.z, 0.0], [max.x, max.y, max.z, 0.0]];

    let is_near = inlined!(|index: u32| {
        contents.entries.get(index as usize).is_some_and(inlined!(|it: &Entry| it.reaches(&rows)))
    });
    let has_third = inlined!(|index: u32, second: u32| {
        let Some(partners) = contents.partners.get(index as usize) else { return false };
        partners
            .any_other((second, link), is_near)
            .unwrap_or_else(|| has_other(view, &Aabb { min, max }, [a, b]))
    });
    [has_third(a, b), has_third(b, a)]
}

/// Whether the bounds of any collider but those of a `pair` meet `region`.
#[inline(never)]
fn has_other(view: &WorldView, region: &Aabb, pair: [u32; 2]) -> bool {
    let visit = &mut |index: usize, _: &Aabb| {
        if pair.contains(&(index as u32)) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    view.each_near(region, visit).is_break()
}

impl Meeting<'_> {
    /// How near another collider must be to lie flush with this one, which has these `bounds`. It is NaN, so that none
    /// does, if the collider is a speck to the shape.
    #[inline(always)]
    fn flushness(&self, bounds: &Aabb) -> f32 {
        let (own, other) = (self.own.size().max_abs(), bounds.size().max_abs());
        let gap = math::min(own, other) * (2.0 * LIFT) + self.own.max_abs() * (4.0 * SEAM);
        if own * FEATURE < other { gap } else { f32::NAN }
    }

    /// Whether `test` accepts another collider that has this one's layers, and whose bounds meet `region`.
    #[inline(never)]
    fn has_fellow(&self, region: &Aabb, among: Among, test: &dyn Fn(Held) -> bool) -> bool {
        let Some((layers, _)) = self.layers_and_bounds() else { return false };
        let found = self.view.each_near(region, &mut |index, _| {
            let is_among = || among == Among::All || self.is_partner(index);
            let is_found = index != self.collider
                && is_among()
                && self.fellow(index, layers).is_some_and(test);
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.is_break()
    }

    /// Whether the surface may go on in front of a `manifold`, whose nearest face has the normal `face`.
    fn is_at_seam(&self, manifold: &Manifold, face: Vec3, among: Among, asks_levels: bool) -> bool {
        let (normal, points) = (manifold.normal, manifold.points());
        // A patch on a face is buried only if its middle is. Its rim may well touch a wall.
        let point = if is_alike(normal, face) || is_alike(normal, -face) {
            points.iter().fold(Vec3::ZERO, |sum, point| sum + point.position) / points.len() as f32
        } else {
            manifold.deepest().point_a
        };
        self.goes_on((point, points), normal, among, asks_levels)
    }

    /// Whether another collider lies against a `point` of the surface, and rises above the plane with this `normal`.
    ///
    /// A solid that holds the point counts only if it is flush with one of the `others`. If not, the two just overlap.
    #[inline(never)]
    pub(super) fn goes_on(
        &self,
        (point, others): (Vec3, &[ManifoldPoint]),
        normal: Vec3,
        among: Among,
        asks_levels: bool,
    ) -> bool {
        let gap = self.layers_and_bounds().map_or(f32::NAN, |(_, bounds)| self.flushness(&bounds));
        let ball = Sphere::new(point, gap);
        let rises = |corner: Vec3| normal.dot(corner - point) > gap / 4.0;
        self.has_fellow(&ball.aabb(), among, &|other| match other {
            Held::Convex(other) => {
                let distance = |point: Vec3| {
                    ask(FindManifold(gap), &other, &Sphere::new(point, 0.0)).map(|it| it.distance())
                };
                let is_flush =
                    |point: Vec3| distance(point).is_some_and(|distance| distance >= -gap);
                rises(Solid::new(other, self.view.hull_tests(), &self.own).farthest(normal))
                    && distance(point).is_some_and(|distance| {
                        distance >= -gap || others.iter().any(|it| is_flush(it.position))
                    })
            }
            Held::Level(level) => {
                let has_higher = &mut |face: Face| {
                    level.triangle(face.index).is_some_and(|it| it.corners().into_iter().any(rises))
                };
                asks_levels && self.view.seen(level).faces(&ball.aabb()).offer(has_higher)
            }
        })
    }

    /// Whether a level's triangle near the shape is flush with the top of the `solid`, and has another normal than its
    /// `own` manifold's. A level has no thickness, so it does not lie against the side of a solid that is set into it.
    fn is_under_level(&self, solid: &Solid, own: &Manifold, among: Among) -> bool {
        let Some((_, bounds)) = self.layers_and_bounds() else { return false };
        let gap = self.flushness(&bounds);
        let region = common_part(
            &bounds.inflated(gap),
            &self.own.inflated(math::max(own.distance(), 0.0) + gap),
        );
        self.has_fellow(&region, among, &|other| {
            let Held::Level(level) = other else { return false };
            self.view.seen(level).faces(&region).offer(&mut |face| {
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

    /// For a convex collider that is the first shape of its `own` manifold.
    #[inline(never)]
    pub(super) fn mend(
        &self,
        shape: (&dyn Visitor, &mut Memo),
        own: &Manifold,
        margin: f32,
        among: Among,
    ) -> Mended {
        let held =
            self.layers_and_bounds().and_then(|(layers, _)| self.fellow(self.collider, layers));
        let Some(Held::Convex(member)) = held else { return Mended::Unchanged };
        let solid = Solid::new(member, self.view.hull_tests(), &self.own);
        let face = solid.face_toward(own.normal);
        // A flat side that leans a little may take its normal from a corner of the solid that is just beside its patch.
        let is_at_corner = || {
            let corner = solid.farthest(own.normal);
            self.own.inflated(self.own.size().max_abs() / 16.0).intersects(&corner)
                && self.goes_on((corner, &[]), own.normal, among, true)
        };
        let is_leaning = face.dot(own.normal) > SLIGHT_TURN && !is_alike(face, own.normal);
        let goes_on = self.is_at_seam(own, face, among, true)
            || is_leaning && is_at_corner()
            || self.is_under_level(&solid, own, among);
        if !goes_on {
            return Mended::Unchanged;
        }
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

    /// Offers `stop` the contacts of the collider, which is this `level`, and tells whether that took one. `alone` does
    /// so as if there were no other collider.
    #[inline(never)]
    pub(super) fn on_level(
        &self,
        (level, alone): (&PlacedBsp, &dyn Fn(StopAtContact) -> bool),
        (shape, memo): (&dyn Visitor, &mut Memo),
        wanted: Wanted,
        stop: StopAtPart,
    ) -> bool {
        let bounds = self.layers_and_bounds().map_or(Aabb::EMPTY, |(_, bounds)| bounds);
        // The level alone may push a thin shape far toward a collider that it does not touch.
        let near = self.own.inflated(wanted.margin + self.own.size().max_abs() / 2.0);
        let region = common_part(&near, &bounds.inflated(self.flushness(&bounds)));
        let [has_level, has_solid] = [true, false].map(|is_level| {
            self.has_fellow(&region, Among::All, &|it| matches!(it, Held::Level(_)) == is_level)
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
            // The other levels have had their say in this manifold.
            self.is_at_seam(manifold, front.unwrap_or(Vec3::ZERO), Among::All, false)
        });
        match (is_at_seam, count <= WAITING) {
            (true, _) => self.contacts((shape, memo), Joined::All, wanted, stop),
            (false, true) => waiting.items().iter().any(|(face, manifold)| stop(*face, manifold)),
            (false, false) => among_levels(memo, stop),
        }
    }
}
