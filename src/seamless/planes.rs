//! The planes between a shape and the pieces, from near to far, and which of them are real.
//!
//! The nearest piece gives its plane, which hides every piece that stays below it: the rest of a flat surface, and the
//! sides of the blocks in a floor. Then the nearest piece that is left gives its own, and so on.
//!
//! That leaves the ghosts of concave surfaces, such as the foot of a ramp that a ball has not reached. A ghost's
//! point is on an edge that some nearer piece shares, and that piece is all below its own plane. So a contact is a
//! ghost if its point is not above every nearer plane. This needs no list of neighbours, and no matching of edges.

use super::block::{Block, PieceId, groups_of, is_alike, lanes_of};
use super::buried::Burial;
use super::neighborhood::{Neighborhood, Scene};
use super::pose::{Pose, Zone};
use super::shapes::ContactShape;
use crate::lanes::{Backend, Lanes, Mask, OCTET, Wide3, dispatch};
use crate::math::tolerance::{FEATURE, LIFT};
use crate::math::{self, Vec3};
use crate::shape::Triangle;

/// The most planes that a solution keeps. A piece whose plane finds no room is still reported, but hides no others.
pub(super) const PLANES: usize = 16;

/// An edge that rises from a plane at less than this slope belongs to a sliver beside a crease, and is not a ridge.
const LEVEL: f32 = 1.0 / 64.0;
/// The cosine of the widest tip that counts as having no thickness in a seam: about 18 degrees.
const SHARP: f32 = 0.95;
/// Two pieces whose normals have a cosine above this can tie in distance, although neither is buried.
pub(crate) const SLIGHT_TURN: f32 = 0.995;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The plane hides the pieces below it, and they take its normal.
    Real,
    /// The plane comes from an edge inside the surface. It hides nothing, and is kept to detect other ghosts.
    Ghost,
    /// The plane tied in distance with a later one, which hides its piece.
    Buried,
}

/// A piece's `Block::rank`, and its position in the scene's list. Planes are taken in this order.
type Turn = (f32, u32);

/// The separating plane between the shape and one piece, through the piece's witness point.
#[derive(Clone, Copy)]
pub(crate) struct ContactPlane {
    pub point: Vec3,
    pub normal: Vec3,
    /// The normal of the nearest face, on the side of `normal`.
    pub face: Vec3,
    pub distance: f32,
    pub grain: f32,
    pub seam: f32,
    pub role: Role,
    pub is_on_face: bool,
    pub id: PieceId,
    /// The piece's triangle, or `None` for a solid.
    pub triangle: Option<Triangle>,
    pub turn: Turn,
}

impl ContactPlane {
    const NONE: Self = Self {
        point: Vec3::ZERO,
        normal: Vec3::ZERO,
        face: Vec3::ZERO,
        distance: 0.0,
        grain: 0.0,
        seam: 0.0,
        role: Role::Real,
        is_on_face: false,
        id: PieceId { collider: 0, part: 0 },
        triangle: None,
        turn: (0.0, 0),
    };

    #[inline]
    pub(super) fn of(block: &Block, lane: usize) -> Self {
        let (gaps, lane) = (&block.gaps, lane % OCTET);
        let (normal, front) = (gaps.normal.get(lane), block.front.get(lane));
        Self {
            point: gaps.point.get(lane),
            normal,
            face: if front.dot(normal) < 0.0 { Vec3::ZERO - front } else { front },
            distance: gaps.distance[lane],
            grain: gaps.grain[lane],
            seam: block.seam[lane],
            role: Role::Real,
            is_on_face: block.on_face >> lane & 1 == 1,
            id: block.ids[lane],
            triangle: block.triangle(lane),
            turn: (block.rank[lane], block.start + lane as u32),
        }
    }

    #[inline]
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }

    /// Whether the normal is a triangle's face normal. Such a contact cannot be buried while the triangle is in sight.
    #[inline]
    pub(super) fn is_on_triangle(&self) -> bool {
        self.is_on_face && self.triangle.is_some()
    }

    /// Replaces a slightly tilted normal by the triangle's face normal, if that separates the two as far. Rounding
    /// tilts the normal between edges that lie along each other and all but touch.
    #[inline]
    fn preferring_face(self, near: &Neighborhood) -> Self {
        let is_tilted =
            !self.is_on_face && self.triangle.is_some() && self.normal.dot(self.face) > SLIGHT_TURN;
        let gap = || self.face.dot(near.pose.place(near.shape.farthest(-self.face)) - self.point);
        if is_tilted && near.shape.radius() == 0.0 && gap() >= self.distance - self.seam {
            return Self { normal: self.face, is_on_face: true, ..self };
        }
        self
    }

    /// Whether this plane's piece is a triangle that the true `shape` does not touch.
    #[inline(never)]
    pub(crate) fn is_triangle_apart(&self, shape: &dyn ContactShape, backend: Backend) -> bool {
        let (Some(triangle), mut blocks) = (&self.triangle, [Block::after(0)]) else {
            return false;
        };
        blocks[0].push(self.id, Some(triangle), 0.0);
        shape.separate(&Pose::TRUE, 0.0, backend, &mut blocks);
        blocks[0].gaps.distance[0] > 0.0
    }

    /// The support point of this plane's piece along `direction`, which is of about unit length.
    fn farthest(&self, direction: Vec3, scene: &dyn Scene) -> Vec3 {
        match self.triangle {
            Some(triangle) => farthest_corner(&triangle, direction),
            None => scene.farthest(self.id, direction),
        }
    }

    /// Whether the `nearer` plane shows this contact to be a ghost: one at an edge beyond which the surface goes on.
    pub(super) fn is_ghost_under(&self, nearer: &Self, slack: f32, scene: &dyn Scene) -> bool {
        // A normal that counts as a face normal may still lean enough to put the far parts of that face above its
        // plane.
        let face = if nearer.is_on_triangle() { nearer.face } else { nearer.normal };
        let height_of =
            |point: Vec3| math::min(nearer.height_of(point), face.dot(point - nearer.point));
        let (height, slack) = (height_of(self.point), slack + self.seam + nearer.seam);
        if height > slack || self.is_on_triangle() || nearer.role == Role::Buried {
            return false;
        }
        if is_alike(self.normal, nearer.normal) {
            return nearer.role == Role::Ghost;
        }
        // Where a whole edge is equally near, the point is anywhere on it. A slight tilt finds its highest end.
        let crest = self.farthest(self.normal + nearer.normal * (FEATURE / 2.0), scene);
        let rise = if self.is_on_face { 0.0 } else { (crest - self.point).length() * LEVEL };
        height < -slack && !self.is_on_face || height_of(crest) <= slack + rise
    }
}

#[inline]
pub(super) fn farthest_corner(&Triangle { a, b, c }: &Triangle, direction: Vec3) -> Vec3 {
    let farther =
        |one: Vec3, other: Vec3| if (other - one).dot(direction) > 0.0 { other } else { one };
    farther(farther(a, b), c)
}

/// A pose of a shape, and the nearest planes there.
#[derive(Clone)]
pub(crate) struct Solution {
    pub(super) pose: Pose,
    /// The region whose pieces the planes were found among.
    pub(super) zone: Zone,
    pub(super) lift: f32,
    /// How far a piece may stand above a plane that hides it, besides the seams of the two.
    pub(super) slack: f32,
    /// No contact is reported as deeper than this.
    pub(super) greatest_depth: f32,
    pub(crate) burial: Burial,
    planes: [ContactPlane; PLANES],
    len: usize,
}

impl Solution {
    /// The empty solution. As a constant it is built in place, and not copied from elsewhere on the stack.
    pub(crate) const NONE: Self = Self {
        pose: Pose::TRUE,
        zone: Zone { offset: Vec3::ZERO, reach: 0.0 },
        lift: 0.0,
        slack: 0.0,
        greatest_depth: 0.0,
        burial: Burial::None,
        planes: [ContactPlane::NONE; PLANES],
        len: 0,
    };

    #[inline]
    pub(super) fn planes(&self) -> &[ContactPlane] {
        &self.planes[..self.len.min(PLANES)]
    }

    /// The real planes, and their indices.
    #[inline]
    pub(crate) fn real(&self) -> impl Iterator<Item = (usize, &ContactPlane)> + Clone {
        self.planes().iter().enumerate().filter(|(_, plane)| plane.role == Role::Real)
    }

    /// Whether there may be pieces whose planes found no room.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.len == PLANES
    }

    /// The distance of the nearest piece in this pose, within a seam.
    #[inline]
    pub(super) fn least_distance(&self) -> f32 {
        self.planes().first().map_or(f32::INFINITY, |plane| plane.distance)
    }

    /// Whether the shape is in no piece in this pose, as far as rounding can tell. An edge gets less slack than a face,
    /// since a sharp tip in a seam is far deeper in the surface than in the piece on either side.
    #[inline]
    pub(super) fn is_free(&self) -> bool {
        let slack = |it: &ContactPlane| if it.is_on_face { self.lift / 4.0 } else { it.seam / 4.0 };
        self.planes().iter().all(|plane| plane.distance >= -slack(plane))
    }

    /// Whether the shape lies between two flush solids, or between the edges of two triangles that meet. A shape
    /// without thickness fits there, and within rounding so does a sharp tip. It then touches both.
    pub(super) fn is_in_crack(&self) -> bool {
        let walls = self
            .planes()
            .iter()
            .filter(|it| !it.is_on_triangle() && it.distance.abs() <= self.lift);
        walls.clone().any(|one| {
            walls.clone().any(|other| {
                one.normal.dot(other.normal) < -SHARP && one.height_of(other.point) <= self.lift
            })
        })
    }

    /// How far the true shape is above a plane.
    #[inline]
    pub(super) fn true_distance(&self, plane: &ContactPlane) -> f32 {
        self.pose.true_distance(plane.point, plane.normal, plane.distance)
    }

    /// Converts a contact's `distance` in this pose to the one reported: the true shape's, and no deeper than
    /// `greatest_depth`.
    #[inline]
    pub(crate) fn reported_distance(&self, point: Vec3, normal: Vec3, distance: f32) -> f32 {
        math::max(self.pose.true_distance(point, normal, distance), -self.greatest_depth) + 0.0
    }

    /// How deep the true shape is below the real planes.
    pub(super) fn true_depth(&self) -> f32 {
        self.real().fold(0.0, |depth, (_, plane)| math::max(-self.true_distance(plane), depth))
    }

    /// Makes the plane at `index` a real one, with a `normal` along which the true shape has this `depth`.
    pub(super) fn make_real(&mut self, index: usize, (normal, depth): (Vec3, f32)) {
        let plane = &mut self.planes[index % PLANES];
        (plane.role, plane.normal) = (Role::Real, normal);
        plane.distance = normal.dot(self.pose.offset) - depth;
    }

    /// Finds the planes for the pose and the zone that `near` is set to, replacing any earlier ones.
    #[inline(never)]
    pub(super) fn find(&mut self, near: &mut Neighborhood) {
        (self.pose, self.zone, self.len, self.burial) = (near.pose, near.zone, 0, Burial::None);
        (self.slack, self.greatest_depth) = (near.size * (LIFT / 8.0), f32::INFINITY);
        // Beyond this distance, the pieces that would show a contact to be a ghost may not have been listed.
        let limit = near.zone.room_at(near.pose.offset) + near.pose.shrinkage(near.size);
        near.reopen();
        let mut last: Turn = (f32::NEG_INFINITY, 0);
        while self.len < PLANES
            && let Some(plane) = self.next_plane(near, last, limit)
        {
            last = plane.turn;
            if self.planes().iter().all(|known| known.turn.1 != last.1)
                && let Some(buried) = self.add(plane.preferring_face(near), near.scene)
            {
                // The pieces that the buried plane hid may now be exposed, so go back to its turn and take them too.
                near.reopen();
                last = buried;
            }
        }
        self.lift = near.lift();
    }

    /// Appends `plane`, marks the earlier planes that it buries, and decides whether it is a ghost. Returns the turn of
    /// the first real plane that it has buried, if any.
    fn add(&mut self, mut plane: ContactPlane, scene: &dyn Scene) -> Option<Turn> {
        let (len, slack, mut buried) = (self.len % PLANES, self.slack, None);
        let earlier = &mut self.planes[..len];
        for other in earlier.iter_mut() {
            let slack = slack + plane.seam + other.seam;
            // If `other`'s piece is below the new plane it can be no nearer, so only a tie can have put it first.
            if plane.distance <= other.distance + 2.0 * slack
                && !is_alike(plane.normal, other.normal)
                && (other.role != Role::Ghost || plane.normal.dot(other.normal) < SLIGHT_TURN)
                && plane.height_of(other.farthest(plane.normal, scene)) <= slack
            {
                buried = buried.or((other.role == Role::Real).then_some(other.turn));
                other.role = Role::Buried;
            }
        }
        // A plane that has buried a real one stays real, since it must hide the pieces which that one hid.
        if buried.is_none() && earlier.iter().any(|other| plane.is_ghost_under(other, slack, scene))
        {
            plane.role = Role::Ghost;
        }
        (self.planes[len], self.len) = (plane, len + 1);
        buried
    }

    /// The plane of the nearest piece within `limit` that no plane hides, and whose turn comes after `last`.
    fn next_plane(&self, near: &mut Neighborhood, last: Turn, limit: f32) -> Option<ContactPlane> {
        let (scene, backend, mut found) = (near.scene, near.backend, None::<ContactPlane>);
        near.each(&mut |blocks| {
            let (mut least, mut best) = (found.map_or(f32::INFINITY, |plane| plane.turn.0), None);
            dispatch!(backend, L => for (index, block) in blocks.iter_mut().enumerate() {
                self.hide::<L>(block, scene);
                for first in groups_of::<L>(block.open) {
                    let rank = L::load(&block.rank, first);
                    let is_due = rank.ge(L::splat(last.0)) & rank.lt(L::splat(least)) & rank.le(L::splat(limit));
                    for lane in lanes_of(is_due.bits() << first & block.open) {
                        let rank = block.rank[lane];
                        if rank < least && (rank > last.0 || block.start + lane as u32 > last.1) {
                            (least, best) = (rank, Some((index, lane)));
                        }
                    }
                }
            });
            if let Some((index, lane)) = best {
                found = blocks.get(index).map(|block| ContactPlane::of(block, lane));
            }
            false
        });
        found
    }

    /// Calls `stop` with each block, after marking which planes hide its pieces, until it returns true. Tells whether
    /// it did.
    pub(super) fn each_block(
        &self,
        near: &mut Neighborhood,
        stop: &mut dyn FnMut(&Block) -> bool,
    ) -> bool {
        let (scene, backend) = (near.scene, near.backend);
        near.each(&mut |blocks| {
            dispatch!(backend, L => for block in blocks.iter_mut() {
                self.hide::<L>(block, scene);
            });
            blocks.iter().any(&mut *stop)
        })
    }

    /// Marks the pieces of `block` that are hidden by real planes which it has not yet been tested against.
    #[inline(always)]
    fn hide<L: Lanes>(&self, block: &mut Block, scene: &dyn Scene) {
        let tried = core::mem::replace(&mut block.planes_tried, self.len as u32) as usize;
        for (index, plane) in self.planes().iter().enumerate().skip(tried) {
            if plane.role != Role::Real || block.open == 0 {
                continue;
            }
            let (slack, mut hidden) = (self.slack + plane.seam, 0);
            for first in groups_of::<L>(block.open & !block.solids) {
                let piece = block.triangles::<L>(first).relative_to(Wide3::splat(plane.point));
                let top =
                    Wide3::splat(plane.normal).along(&[piece.a, piece.b, piece.c]).max_element();
                hidden |= top.le(L::load(&block.seam, first) + L::splat(slack)).bits() << first;
            }
            hidden &= !block.solids;
            for lane in lanes_of(block.open & block.solids) {
                let top = plane.height_of(scene.farthest(block.ids[lane], plane.normal));
                hidden |= u32::from(top <= block.seam[lane] + slack) << lane;
            }
            // Whatever its normal's error, a plane hides the piece that gave it.
            for lane in 0..OCTET {
                let id = block.ids[lane];
                hidden |=
                    u32::from((id.collider == plane.id.collider) & (id.part == plane.id.part))
                        << lane;
            }
            hidden &= block.open;
            for lane in 0..OCTET {
                block.hider[lane] =
                    if hidden >> lane & 1 == 1 { index as u8 } else { block.hider[lane] };
            }
            block.open &= !hidden;
        }
    }
}
