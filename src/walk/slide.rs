//! The moves that a step is made of. Positions are offsets from where the mover started.

use super::{Contact, Walk};
use crate::bsp::{Bsp, Face};
use crate::kernel::{Impact, Motion, Mover};
use crate::math::tolerance::SKIN_SLOPS;
use crate::math::{self, Vec3};
use crate::shape::Ray;

/// Surfaces met in one slide. Three make a corner; a curved wall needs a few more.
const MAX_SLIDES: usize = 6;
/// Pushes out of the deepest triangle. A sharp wedge converges slowly.
const MAX_PUSHES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slide {
    /// Along everything.
    Free,
    /// Up walkable slopes, but not up steep ones.
    Across,
    /// Down steep slopes, until there is ground.
    Down,
}

#[derive(Clone, Copy)]
pub(super) struct Slid {
    pub offset: Vec3,
    pub ground: Option<Contact>,
    pub obstacle: Option<Contact>,
}

pub(super) struct Walker<'a, M> {
    level: &'a Bsp<'a>,
    /// The mover in its skin.
    body: M,
    pub walk: &'a Walk,
    pub skin: f32,
    /// How far a slide leans away from a surface, so that rounding cannot bring it back.
    nudge: f32,
}

impl<'a, M: Mover> Walker<'a, M> {
    pub(super) fn new(level: &'a Bsp, mover: &M, walk: &'a Walk) -> Option<Self> {
        let slop = level.slop(mover);
        let skin = math::max(walk.skin, SKIN_SLOPS * slop);
        (slop > 0.0 && skin.is_finite()).then(|| Self {
            level,
            body: mover.inflated(skin),
            walk,
            skin,
            nudge: slop / 2.0,
        })
    }

    /// A sweep that a start inside stops only if it goes deeper.
    pub(super) fn sweep(&self, from: Vec3, delta: Vec3) -> Option<(Face, Impact)> {
        self.level.sweep_by(
            &self.body.moved(from),
            Motion { inside_slops: f32::MAX, ..Motion::new(delta) },
        )
    }

    /// The offset that gets the mover clear, and whether its own surface is still inside.
    pub(super) fn recover(&self) -> (Vec3, bool) {
        let (mut offset, mut best) = (Vec3::ZERO, (Vec3::ZERO, f32::MAX));
        let at_rest = Motion { inside_slops: 0.5, ..Motion::new(Vec3::ZERO) };
        for _ in 0..MAX_PUSHES {
            let Some((_, deepest)) = self.level.sweep_by(&self.body.moved(offset), at_rest) else {
                return (offset, false);
            };
            if deepest.depth < best.1 {
                best = (offset, deepest.depth);
            }
            // Out of one triangle must not mean through another.
            let push = deepest.normal * (deepest.depth + self.nudge);
            let center = self.body.aabb().center();
            let blocked = self.level.cast(&Ray::new(center + offset, push).with_max_distance(1.0));
            offset += push
                * blocked
                    .filter(|(_, hit)| hit.distance > 0.0)
                    .map_or(1.0, |(_, hit)| hit.distance / 2.0);
        }
        (best.0, best.1 > self.skin)
    }

    pub(super) fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.walk.up) >= self.walk.min_up
    }

    pub(super) fn thickness(&self) -> f32 {
        self.body.thickness()
    }

    /// How far above the mover's lowest point a contact with this normal is.
    pub(super) fn height_of(&self, normal: Vec3) -> f32 {
        (self.body.support(-normal) - self.body.support(-self.walk.up)).dot(self.walk.up)
    }

    /// The ground that a contact gives, if any.
    ///
    /// A round mover on the edge of a stair has a steep normal, so look just beyond the edge.
    pub(super) fn footing(&self, at: Vec3, contact: Contact) -> Option<Contact> {
        let (up, normal) = (self.walk.up, contact.normal);
        if self.is_walkable(normal) {
            return Some(contact);
        }
        if normal.dot(up) <= 0.0 || self.height_of(normal) > self.walk.step_height + self.skin {
            return None;
        }
        let inward = (up * normal.dot(up) - normal).normalized()?;
        // A grazing contact's normal, and so its point, is a little off.
        let probe = self.skin + self.walk.step_height / 32.0;
        let above = self.body.support(-normal) + at + (inward + up * 2.0) * probe;
        let (face, hit) = self.level.cast(&Ray::new(above, -up).with_max_distance(4.0 * probe))?;
        self.is_walkable(hit.normal).then_some(Contact { face, normal: hit.normal })
    }

    /// Where the mover comes to stand if it drops by up to `reach`.
    pub(super) fn land(&self, from: Vec3, reach: f32) -> Option<(Vec3, Contact)> {
        // The sweep must go a slop deep to count, so it looks a little farther.
        let drop = self.walk.up * -(reach + self.skin);
        let (face, impact) = self.sweep(from, drop)?;
        let at = from + drop * impact.time;
        Some((at, self.footing(at, Contact { face, normal: impact.normal })?))
    }

    #[inline(never)]
    pub(super) fn slide(&self, from: Vec3, wish: Vec3, mode: Slide) -> Slid {
        let mut slid = Slid { offset: from, ground: None, obstacle: None };
        let (mut normals, mut delta, mut left) = ([Vec3::ZERO; MAX_SLIDES], wish, wish);
        for count in 0..MAX_SLIDES {
            if delta == Vec3::ZERO {
                break;
            }
            let Some((face, Impact { time, normal, .. })) = self.sweep(slid.offset, delta) else {
                slid.offset += delta;
                break;
            };
            (slid.offset, left) = (slid.offset + delta * time, left * (1.0 - time));
            let contact = Contact { face, normal };
            normals[count] = normal;
            if mode == Slide::Down {
                slid.ground = self.footing(slid.offset, contact);
                if slid.ground.is_some() {
                    break;
                }
            } else if mode == Slide::Free || !self.is_walkable(normal) {
                slid.obstacle = Some(contact);
                let lean = normal.dot(self.walk.up);
                // A steep slope acts as an upright wall, so that pushing at it gains no height.
                if mode == Slide::Across && lean > 0.0 {
                    normals[count] = (normal - self.walk.up * lean).normalized().unwrap_or(normal);
                }
            }
            delta = self.deflect(left, normals.get(..=count).unwrap_or_default());
        }
        slid
    }

    /// The part of `wish` that goes into none of the surfaces: along the newest, along its crease
    /// with another, or nothing in a corner.
    fn deflect(&self, wish: Vec3, normals: &[Vec3]) -> Vec3 {
        let Some((&newest, earlier)) = normals.split_last() else { return wish };
        let allowance = -1e-4 * wish.max_abs();
        let is_free = |delta: Vec3| earlier.iter().all(|normal| normal.dot(delta) >= allowance);
        let along = wish - newest * math::min(wish.dot(newest), 0.0);
        if is_free(along) {
            return along + newest * self.nudge;
        }
        let creases = earlier.iter().rev().filter_map(|&other| {
            let crease = newest.cross(other).normalized()?;
            Some((crease * crease.dot(wish), (newest + other).normalized()?))
        });
        let mut free = creases.filter(|(along, _)| is_free(*along));
        free.next().map_or(Vec3::ZERO, |(along, away)| along + away * self.nudge)
    }
}
