//! Pushes a body out of whatever it starts inside.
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

/// A body that is sunk by fewer slops than this counts as clear. From one slop on, seams would catch it.
pub(super) const CLEAR_SLOPS: f32 = 0.5;
/// The depth, in slops, beyond which a trapped body sheds skin. It is a little more than the 1.25 at which a sweep
/// can leave the body.
const SUNK_SLOPS: f32 = 1.5;
/// The most contacts that one search for a push adds.
const MAX_PUSHES: usize = 10;
/// The most contacts from which a search for a push is started.
const MAX_STARTS: usize = 8;
/// The longest push, as a multiple of the deepest contact's depth. It is enough to get out of a corner of two degrees.
const MAX_LEVERAGE: f32 = 64.0;

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// The offset that gets the body clear, or `None` if it is stuck. Where there is no room for the skin, the body
    /// keeps half of it, and then none.
    #[inline(never)]
    pub(super) fn recover(&mut self, mover: &M) -> Option<Vec3> {
        for share in [0.5, 0.0, 0.0] {
            let Some(deepest) = self.overlap(Vec3::ZERO, CLEAR_SLOPS, f32::MAX) else {
                return Some(Vec3::ZERO);
            };
            if let Some(push) = self.way_out(deepest) {
                return Some(push);
            }
            // Keep the skin if the body is only as deep as a sweep can leave it. Shedding it then would let the body
            // creep into a wedge.
            if self.overlap(Vec3::ZERO, SUNK_SLOPS, f32::MAX).is_none() {
                return Some(Vec3::ZERO);
            }
            self.body = mover.inflated(self.skin * share);
        }
        None
    }

    /// The deepest contact of the body at `at` that is deeper than `inside_slops` slops, and less deep than `limit`.
    #[inline(never)]
    fn overlap(&self, at: Vec3, inside_slops: f32, limit: f32) -> Option<(S::Part, Impact)> {
        let at_rest = Motion { inside_slops, earliest: -limit, ..Motion::new(Vec3::ZERO) };
        self.world.sweep(&self.body.moved(at), at_rest)
    }

    /// The shortest push found that frees the body. It searches from the deepest `contact`, and also from shallower
    /// ones while a triangle cuts the body's core.
    fn way_out(&self, (mut part, mut contact): (S::Part, Impact)) -> Option<Vec3> {
        let is_cut = contact.depth >= self.radius - self.slop;
        let longest = MAX_LEVERAGE * (contact.depth + self.slop);
        let (mut best, mut shortest) = (None, longest * longest);
        for _ in 0..MAX_STARTS {
            // The body's centre may be in the solid behind a face. Then passing through to the face's
            // front is a way out too.
            let (face, point) = self.world.plane(part, contact.normal);
            let (is_behind, is_edgewise) =
                (face.dot(contact.normal) < -0.5, face.dot(contact.normal).abs() <= 0.5);
            // For a tall flat-footed body, the shortest way out of one floor triangle is past its edge, where the floor
            // goes on. So try the face's normal too.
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

    /// A push that clears everything. It leaves the contact `first` along its normal or, if `through`, on
    /// the opposite side.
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
            // A push out of one triangle must not carry the body's centre through another.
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
