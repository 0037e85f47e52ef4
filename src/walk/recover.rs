//! The way out of a start inside.
//!
//! Each contact is a plane that the body must get in front of. The deepest one is added to those before
//! it, the shortest push that satisfies them all is found, and the body is tested again there. A
//! contact that the push has ended is never added.
//!
//! A triangle that cuts the body's core may point the wrong way: the top of a crate pushes a tall body
//! down into the floor. Then the search starts again from each of the other contacts, and the shortest
//! way out wins.

use super::planes::Planes;
use super::surroundings::Surroundings;
use super::walker::Walker;
use crate::kernel::{Impact, Motion, Mover};
use crate::math::Vec3;

/// A body that is less deep than this is clear. From one slop on, seams would catch it.
pub(super) const CLEAR_SLOPS: f32 = 0.5;
/// A little more than the 1.25 slops at which a sweep can leave it.
const SUNK_SLOPS: f32 = 1.5;
/// Contacts that one search adds.
const MAX_PUSHES: usize = 10;
/// Contacts that a search may start from.
const MAX_STARTS: usize = 8;
/// The longest push, in depths of the deepest contact. It gets out of a corner of two degrees.
const MAX_LEVERAGE: f32 = 64.0;

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// The offset that gets the body clear. Where there is no room for its skin, it sheds that.
    #[inline(never)]
    pub(super) fn recover(&mut self, mover: &M) -> Option<Vec3> {
        for share in [0.5, 0.0, 0.0] {
            let Some(deepest) = self.overlap(Vec3::ZERO, CLEAR_SLOPS, f32::MAX) else {
                return Some(Vec3::ZERO);
            };
            if let Some(push) = self.way_out(deepest) {
                return Some(push);
            }
            // To shed skin for the depth that sweeps allow would let it creep into a wedge.
            if self.overlap(Vec3::ZERO, SUNK_SLOPS, f32::MAX).is_none() {
                return Some(Vec3::ZERO);
            }
            self.body = mover.inflated(self.skin * share);
        }
        None
    }

    /// The deepest contact that is deeper than so many slops, and less deep than `limit`.
    #[inline(never)]
    fn overlap(&self, at: Vec3, inside_slops: f32, limit: f32) -> Option<(S::Part, Impact)> {
        let at_rest = Motion { inside_slops, earliest: -limit, ..Motion::new(Vec3::ZERO) };
        self.world.sweep(&self.body.moved(at), at_rest)
    }

    /// The shortest push that the searches find, given the deepest contact.
    fn way_out(&self, (mut part, mut contact): (S::Part, Impact)) -> Option<Vec3> {
        let is_cut = contact.depth >= self.radius - self.slop;
        let longest = MAX_LEVERAGE * (contact.depth + self.slop);
        let (mut best, mut shortest) = (None, longest * longest);
        for _ in 0..MAX_STARTS {
            // The centre may be in the solid behind a face. Then the front of it is a way out too.
            let (face, point) = self.world.plane(part, contact.normal);
            let (is_behind, is_edgewise) =
                (face.dot(contact.normal) < -0.5, face.dot(contact.normal).abs() <= 0.5);
            // A tall flat-footed body leaves a floor's triangle soonest by an edge, although the floor goes on there.
            let by_face = (!M::IS_ROUND && is_cut && is_edgewise).then(|| Impact {
                normal: face,
                depth: (point - self.point(Vec3::ZERO, face)).dot(face),
                ..contact
            });
            let starts = (0..=u8::from(is_cut && is_behind)).map(|through| (contact, through == 1));
            for (first, through) in starts.chain(by_face.map(|it| (it, false))) {
                let Some(push) = self.search(&first, through) else { continue };
                if push.dot(push) < shortest {
                    (best, shortest) = (Some(push), push.dot(push));
                }
            }
            let Some(next) =
                is_cut.then(|| self.overlap(Vec3::ZERO, CLEAR_SLOPS, contact.depth)).flatten()
            else {
                break;
            };
            (part, contact) = next;
        }
        best
    }

    /// A push that clears everything, and leaves `first` along its normal, or else `through` its face.
    #[inline(never)]
    fn search(&self, first: &Impact, through: bool) -> Option<Vec3> {
        let (mut normal, mut depth) = (first.normal, first.depth);
        let (mut planes, mut push) = (Planes::<6>::new(), Vec3::ZERO);
        let center = self.body.aabb().center();
        let mut origin = center;
        if through {
            depth = (self.point(push, -normal) - self.point(push, normal)).dot(normal) - depth;
            normal = -normal;
            origin += normal * depth;
        }
        for _ in 0..MAX_PUSHES {
            planes.push(normal, normal.dot(push) + depth + self.slop / 4.0);
            push = planes.nearest(Vec3::ZERO, self.slop / 8.0)?;
            // Out of one triangle must not mean through another.
            let crossed = self.world.cast(&self.body, origin, center + push - origin);
            if let Some((_, point, front)) =
                crossed.filter(|hit| (hit.1 - origin).max_abs() > self.slop)
            {
                (normal, depth) = (front, (point - self.point(push, front)).dot(front));
            } else if let Some((_, contact)) = self.overlap(push, CLEAR_SLOPS, f32::MAX) {
                (normal, depth) = (contact.normal, contact.depth);
            } else {
                return Some(push);
            }
        }
        None
    }
}
