//! What the body can stand on.
//!
//! Ground is a surface within the slope limit, steep faces that hold the body up together, or any part of
//! an obstacle that is low enough to [step over](super::stairs).

use super::surroundings::Surroundings;
use super::walker::{Place, Touch, Walker, direction};
use crate::kernel::Mover;
use crate::math::{self, Vec3};

/// The most glides down to the ground at the base of a steep surface. Each leaves a curved surface on a tangent, and
/// the next falls back onto it.
const MAX_GLIDES: usize = 8;

enum Dropped {
    /// The body is on the ground, or in the air.
    Done,
    /// The body has not moved, and would touch a steep surface with `spare` of its reach left.
    Steep { spare: f32 },
    /// The body starts inside something.
    Inside,
}

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// The normal of the ground, if there is any.
    #[inline(never)]
    pub(super) fn ground(&self, place: &Place<S::Part>) -> Option<Vec3> {
        place.touch.as_ref().map(|touch| touch.facing).filter(|&facing| self.is_walkable(facing))
    }

    /// Drops the body onto ground that is within `reach`. Otherwise the body stays, and `place.touch` notes any
    /// steep surface below.
    ///
    /// Returns false if the body starts more than `inside_slops` slops deep in something.
    #[inline(never)]
    pub(super) fn settle(&self, place: &mut Place<S::Part>, reach: f32, inside_slops: f32) -> bool {
        let (spare, steep) = match (self.drop(place, reach, inside_slops), &mut place.touch) {
            (Dropped::Steep { spare }, Some(steep)) => (spare, steep),
            (dropped, _) => return !matches!(dropped, Dropped::Inside),
        };
        // A round body follows the ground down by rolling off an edge, which must hold it on the way. One that heads
        // for the edge is not held, or the snap distance would add to the height of a jump.
        let rolls_down = M::IS_ROUND
            && steep.is_edge
            && self.walk.snap_distance() > self.walk.step_height
            && self.horizontal(self.motion).dot(steep.normal) > 0.0;
        if !self.is_held(steep, spare, rolls_down) {
            steep.facing = steep.normal;
            return true;
        }
        place.at = steep.at;
        // A low obstacle without a tread counts as flat.
        if !self.is_walkable(steep.facing) {
            steep.facing = self.walk.up;
        }
        true
    }

    /// Whether something holds the body on a `steep` surface, which it has met with `spare` of its reach left.
    #[inline(always)]
    fn is_held(&self, steep: &mut Touch<S::Part>, spare: f32, rolls_down: bool) -> bool {
        let mut probe = Place { at: steep.at, touch: None };
        let depth = if rolls_down { math::max(spare, self.walk.snap_distance()) } else { spare };
        // With no ground at the foot of the steep surface, the body slides off.
        if !self.base(&mut probe, steep, depth) {
            return false;
        }
        // The body stands in a gully, or at the foot of the steep surface.
        if self.rest_on_base(steep, &probe, spare) {
            return true;
        }
        if rolls_down && self.is_within_snap(steep, &probe) {
            return true;
        }
        // Otherwise the body is held only if the surface belongs to an obstacle that is low enough to step on.
        self.crest(steep, &mut probe).is_some()
    }

    /// Looks for ground again with a slightly wider box, and keeps it in `place.touch`. A box that a ledge held by just
    /// a slop in the last step may miss that ledge by rounding in this one.
    pub(super) fn regain_ledge(&self, place: &mut Place<S::Part>) {
        let wider = Self { body: self.body.inflated(self.slop), ..*self };
        wider.sweep(place.at, self.walk.up * -self.slop, &mut place.touch);
        place.touch.take_if(|touch| !self.is_walkable(touch.normal));
    }

    /// Sweeps down by `reach`, and moves the body onto walkable ground. A steep surface is left for `settle` to judge.
    #[inline(never)]
    fn drop(&self, place: &mut Place<S::Part>, reach: f32, inside_slops: f32) -> Dropped {
        let Place { at, touch: below } = place;
        let (up, is_flat) = (self.walk.up, M::IS_ROUND && self.walk.flat_foot);
        let reach = reach + 2.0 * self.skin;
        // Sweep beyond `reach`: the round body touches an edge up to a radius lower than a flat foot would.
        let beyond = self.radius * if is_flat { 1.0 } else { 1.0 / 16.0 };
        *below = None;
        let time = self.sweep_unless_inside(*at, up * -(reach + beyond), below, inside_slops);
        if time.is_some_and(|time| time < 0.0) {
            return Dropped::Inside;
        }
        let Some(touch) = below else { return Dropped::Done };
        let (tread, dropped) = (self.find_tread(touch), self.height(*at - touch.at));

        // A flat foot rests on the plane of the tread, if the ground ends at its edge.
        if is_flat && let Some(tread) = tread {
            let apart = tread - self.point(touch.at, touch.facing);
            let sunk = self.height(apart) - self.rise(touch.facing, apart);
            let dropped = dropped - math::max(sunk, 0.0);
            if (-self.skin..=reach).contains(&dropped) && self.beside(touch, 1.0).is_none() {
                *at -= up * math::max(dropped, 0.0);
                return Dropped::Done;
            }
        }
        // Compare the gap along the normal, since over a steep surface a gap of a slop is a long drop.
        if (dropped - reach) * self.height(touch.normal) > 2.0 * self.slop {
            *below = None;
        } else if self.is_walkable(touch.normal) {
            *at = touch.at;
        } else {
            return Dropped::Steep { spare: reach - dropped };
        }
        Dropped::Done
    }

    /// Replaces `steep` with the ground that `probe` is on, if the body is in the same place on both, and returns
    /// whether it did. A body that only grazes `steep` may also slip a little aside, and down by `reach`.
    #[inline(never)]
    fn rest_on_base(&self, steep: &mut Touch<S::Part>, probe: &Place<S::Part>, reach: f32) -> bool {
        let Some(base) = &probe.touch else { return false };
        let (aside, down) =
            (self.horizontal(base.at - steep.at).max_abs(), self.height(steep.at - base.at));
        let lean = self.height(steep.normal);
        let may_slip =
            lean * lean < self.leeway() && (self.is_walkable(base.normal) || !base.is_edge);
        if aside <= self.skin && down <= self.skin {
            *steep = Touch { at: steep.at, ..*base };
        } else if may_slip && aside <= self.radius / 2.0 && down <= reach {
            *steep = *base;
        } else {
            return false;
        }
        true
    }

    /// Whether the ground that `probe` is on lies right under an `edge`, and no farther than the snap distance.
    #[inline(never)]
    fn is_within_snap(&self, edge: &Touch<S::Part>, probe: &Place<S::Part>) -> bool {
        probe.touch.as_ref().is_some_and(|base| {
            let drop =
                self.height(self.point(edge.at, edge.normal) - self.point(base.at, base.normal));
            drop <= self.walk.snap_distance() + self.skin
                && self.horizontal(base.at - edge.at).max_abs() <= self.radius
        })
    }

    /// Slides `probe` down from `steep`, and returns whether it finds ground. It gives up below a step height plus a
    /// radius, or below `reach` if that is more.
    #[inline(never)]
    pub(super) fn base(
        &self,
        probe: &mut Place<S::Part>,
        steep: &Touch<S::Part>,
        reach: f32,
    ) -> bool {
        probe.at = steep.at;
        let depth = math::max(self.walk.step_height + self.radius, reach);
        let lowest = self.height(probe.at) - depth;
        let below = self.height(self.point(probe.at, steep.normal)) - self.radius / 32.0;
        // A glide leaves an edge on a tangent, so the first one is short, or it would overshoot a tread.
        let (mut fall, mut glides) = (self.radius * 0.75, 0);
        loop {
            self.glide(probe, self.walk.up * -fall, self.walk.min_up, below);
            (fall, glides) = (2.0 * depth, glides + 1);
            let is_found = self.ground(probe).is_some();
            if is_found || glides == MAX_GLIDES || self.height(probe.at) < lowest {
                return is_found;
            }
        }
    }

    /// If a round body touches the edge of a tread (a walkable surface), gives `touch` that tread's part and its normal
    /// as `facing`, and returns a point of the tread.
    #[inline(never)]
    pub(super) fn find_tread(&self, touch: &mut Touch<S::Part>) -> Option<Vec3> {
        // Near an edge, a sweep may report either the edge or the steep face. Treat both alike, or a
        // flat foot would jump.
        let is_near_edge =
            touch.is_edge || (self.walk.flat_foot && !self.is_walkable(touch.normal));
        if !(M::IS_ROUND && is_near_edge) {
            return None;
        }
        let (part, point, normal) = self.beside(touch, -1.0)?;
        // Beyond a ridge the ground falls away, and the ridge itself is what the body stands on.
        if self.height(normal) < self.height(touch.normal) - self.leeway() {
            return None;
        }
        (touch.part, touch.facing) = (part, normal);
        Some(point)
    }

    /// Casts a ray for a walkable surface just beside the edge in `touch`: toward the body if `side` is 1, and away if
    /// it is -1. Returns the part, the point and the normal.
    #[inline(never)]
    fn beside(&self, touch: &Touch<S::Part>, side: f32) -> Option<(S::Part, Vec3, Vec3)> {
        // The ray starts above the edge, which is in the open, and far enough to allow for the error of a
        // grazing contact's point.
        let probe = 4.0 * self.slop + self.radius / 32.0;
        let (above, aside) =
            (self.walk.up * (2.0 * probe), direction(self.horizontal(touch.normal)));
        let origin = self.point(touch.at, touch.normal) + above + aside * self.slop;
        let hit = self.world.cast(&self.body, origin, (aside * (side * probe) - above) * 2.5);
        hit.filter(|&(_, _, normal)| self.is_walkable(normal))
    }
}
