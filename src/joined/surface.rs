//! A solid or a level and the fellows around it, as one surface.

use core::ops::ControlFlow;

use super::seams::Among;
use super::solids::{Solid, Visitor};
use super::{Fellow, Meeting};
use crate::bsp::{Face, Wanted};
use crate::contact::{Manifold, ManifoldPoint};
use crate::fixed::Assured;
use crate::kernel::{Body, RayTarget};
use crate::math::tolerance::FEATURE;
use crate::math::{self, Vec3};
use crate::seamless::{
    AddPiece, Burial, PieceId, Pose, Scene, Search, Solution, WayUp, Zone, is_alike,
};
use crate::shape::{Aabb, Ray, Triangle};
use crate::tree::Layers;

/// A fellow is first solved with its neighbours alone if the shape is more than this many times its size.
const SMALL: f32 = 8.0;

/// A callback that takes each contact of one fellow, with its face if that is a level, and returns true to stop.
pub(super) type StopAtPart<'a> = &'a mut dyn FnMut(Option<Face>, &Manifold) -> bool;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joined {
    Levels,
    All,
}

impl Meeting<'_> {
    /// Calls `stop` with each contact of the fellow that is met, solved as a part of its surface. Returns whether
    /// `stop` ended it.
    #[inline(never)]
    pub(super) fn contacts(
        &self,
        (shape, memo): (&dyn Visitor, &mut Memo),
        joined: Joined,
        wanted: Wanted,
        stop: StopAtPart,
    ) -> bool {
        let (margin, mut solution) = (wanted.margin, Solution::NONE);
        let mut surface = Surface { meeting: self, shape, joined, margin, extent: Extent::Alone };
        surface.solve(memo, &mut solution);
        // A normal from the rim of the levels is a ghost too if a solid goes on there.
        if joined == Joined::Levels
            && solution.real().any(|(_, it)| {
                !it.is_on_face && self.goes_on((it.point, &[]), it.normal, Among::All, false)
            })
        {
            surface.joined = Joined::All;
            surface.solve(memo, &mut solution);
        }
        // A solid that holds a shape down would hide the ground, which must push back.
        if solution.burial == Burial::HeldDown && surface.is_ground(self.met) {
            surface.joined = Joined::Levels;
            surface.solve(memo, &mut solution);
        }
        let (unreported, mut is_reported) = (surface.unreported_contact(&solution), false);
        let is_enough = surface.search().report(&solution, wanted.report, &mut |id, manifold| {
            let face = surface.face_of(id);
            let Some(deeper) = unreported
                .filter(|it| manifold.distance() < 0.0 && is_alike(it.normal, manifold.normal))
            else {
                return stop(face, manifold);
            };
            is_reported = true;
            let least = |point: &ManifoldPoint| {
                if point.distance == manifold.distance() {
                    deeper.distance()
                } else {
                    f32::INFINITY
                }
            };
            stop(face, &manifold.with_distances(|point| math::min(least(point), point.distance)))
        });
        let Some(deeper) = unreported.filter(|_| !is_enough && !is_reported) else {
            return is_enough;
        };
        let first_face = self.with(self.met, |fellow| match fellow {
            Fellow::Level(level) => {
                Some(level.faces(&self.own).try_for_each(ControlFlow::Break).break_value())
            }
            Fellow::Solid(_) => None,
        });
        first_face != Some(None) && stop(first_face.flatten(), &deeper)
    }
}

/// A cache of the last whole surfaces solved, for reuse by the other fellows in them. It changes no result.
///
/// It holds two, because the tiles that a shape touches may have another margin than those that it is only near.
#[derive(Default)]
pub(crate) struct Memo([Option<(SurfaceKey, Solution)>; 2]);

impl Memo {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|known| *known = None);
    }
}

/// The key of a meeting, which of its fellows make the surface, and the margin.
type SurfaceKey = ((PieceId, Layers), Joined, f32);

#[derive(Clone, Copy)]
enum Extent {
    /// The fellow that is met, and no other.
    Alone,
    /// The fellows whose bounds meet this box.
    Within(Aabb),
}

#[derive(Clone, Copy)]
struct Surface<'a> {
    meeting: &'a Meeting<'a>,
    shape: &'a dyn Visitor,
    joined: Joined,
    margin: f32,
    extent: Extent,
}

impl Surface<'_> {
    fn search(&self) -> Search<'_> {
        Search {
            scene: self,
            shape: self.shape,
            margin: self.margin,
            backend: self.meeting.backend,
        }
    }

    /// Finds the `solution` for the fellow that is met.
    #[inline(never)]
    fn solve(&self, memo: &mut Memo, solution: &mut Solution) {
        let within = |region: Aabb| Self { extent: Extent::Within(region), ..*self };
        // A floor may be the shape, with thousands of crates as its surface. So a fellow far smaller than the shape is
        // first solved with its neighbours alone. That fails if a contact lies where they end and the surface goes on.
        let (meeting, bounds) = (self.meeting, &self.meeting.bounds);
        let size = bounds.size().max_abs();
        if size * SMALL < meeting.own.size().max_abs() {
            let ring = bounds.inflated(bounds.thickness() + size * FEATURE);
            within(ring).search().solve(solution);
            if !solution.real().any(|(_, it)| {
                !ring.intersects(&it.point)
                    && meeting.goes_on((it.point, &[]), it.normal, Among::All, true)
            }) {
                return;
            }
        }
        let key = (meeting.key, self.joined, self.margin);
        if let Some((_, whole)) = memo.0.iter().flatten().find(|(known, _)| *known == key) {
            return solution.clone_from(whole);
        }
        within(Aabb::EVERYWHERE).search().solve(solution);
        memo.0.reverse();
        memo.0[0] = Some((key, solution.clone()));
    }

    fn face_of(&self, id: PieceId) -> Option<Face> {
        self.meeting.with(id, |fellow| {
            if let Fellow::Level(level) = fellow { level.face(id.part as usize) } else { None }
        })
    }

    /// A penetrating contact of another fellow that will not be asked for its own, so that the fellow that is met must
    /// report it. A thin shape that has pierced a thin fellow can be deepest under another, which it does not touch.
    fn unreported_contact(&self, solution: &Solution) -> Option<Manifold> {
        // A level asks the other levels in any case, but a solid only where it has a contact of its own.
        let (met, is_solid) = (self.meeting.met, !self.meeting.is_level(self.meeting.met));
        let is_met =
            |id: PieceId| id.collider == met.collider && (id.part == met.part || !is_solid);
        solution.real().find_map(|(_, plane)| {
            let distance = solution.reported_distance(plane.point, plane.normal, plane.distance);
            let is_apart = |solid: &Solid| {
                Some(self.shape.manifold_with(&Pose::TRUE, &solid.member, 0.0).is_none())
            };
            let is_unreported = distance < 0.0
                && !is_met(plane.id)
                && (!self.meeting.fellows.is_partner(plane.id.collider)
                    || self.with_solid(plane.id, is_apart) == Some(true)
                    || is_solid && plane.is_triangle_apart(self.shape, self.search().backend));
            let point = ManifoldPoint { position: plane.point, distance, id: 0 };
            is_unreported.then(|| Manifold::from_points(plane.normal, point, core::iter::empty()))
        })
    }

    fn add_fellow(&self, id: PieceId, near: &Aabb, add: AddPiece) -> bool {
        let Meeting { fellows, own, .. } = self.meeting;
        let is_enough = self.meeting.with(id, |fellow| match fellow {
            Fellow::Level(level) => Some(level.faces(near).offer(&mut |face: Face| {
                let id = PieceId { part: face.index as u32, ..id };
                level
                    .rounded_triangle(face.index)
                    .is_some_and(|(triangle, far)| add(id, Some(&triangle), far))
            })),
            Fellow::Solid(member) => (self.joined == Joined::All).then(|| {
                add(id, None, Solid::new(member, own).largest_coordinate(&fellows.bounds(id)))
            }),
        });
        is_enough == Some(true)
    }

    #[inline(always)]
    fn with_solid<R>(&self, id: PieceId, work: impl FnOnce(&Solid) -> Option<R>) -> Option<R> {
        self.meeting.with(id, |fellow| match fellow {
            Fellow::Solid(member) => work(&Solid::new(member, &self.meeting.own)),
            Fellow::Level(_) => None,
        })
    }
}

impl Scene for Surface<'_> {
    fn list(&self, zone: Zone, skipped: usize, add: AddPiece) -> bool {
        let mut count = 0_usize;
        let add: AddPiece = &mut |id, triangle, coordinate| {
            count += 1;
            count > skipped && add(id, triangle, coordinate)
        };
        let near = self.meeting.own.moved(zone.offset).inflated(zone.reach);
        let Extent::Within(region) = self.extent else {
            return self.add_fellow(self.meeting.met, &near, add);
        };
        self.meeting
            .fellows
            .in_order(&common_part(&region, &near), &mut |id| self.add_fellow(id, &near, add))
    }

    fn manifold(
        &self,
        id: PieceId,
        pose: &Pose,
        normal: Option<Vec3>,
        margin: f32,
    ) -> Option<Manifold> {
        self.with_solid(id, |solid| match normal {
            Some(normal) => solid.manifold_along(self.shape, pose, normal, margin),
            None => self.shape.manifold_with(pose, &solid.member, margin),
        })
    }

    fn farthest(&self, id: PieceId, direction: Vec3) -> Vec3 {
        self.with_solid(id, |solid| Some(solid.farthest(direction))).assured()
    }

    fn face_toward(&self, id: PieceId, direction: Vec3) -> Vec3 {
        self.with_solid(id, |solid| Some(solid.member.face_toward(direction).0)).assured()
    }

    fn is_blocked(&self, segment: &Ray, blocks: &dyn Fn(&Triangle) -> bool) -> bool {
        let region = Aabb::from_corners(segment.origin, segment.origin + segment.direction);
        // A segment that starts in a solid is never blocked: the shape's middle is then on neither side of the surface,
        // and the solids around it are buried.
        let mut is_blocked = false;
        let is_inside = self.meeting.fellows.any_near(&region, &mut |id| {
            let entry = self.meeting.with(id, |fellow| match fellow {
                Fellow::Level(level) => {
                    let (face, _) = level.two_sided().cast(segment)?;
                    blocks(&level.triangle(face.index)?).then_some(f32::INFINITY)
                }
                Fellow::Solid(solid) if self.joined == Joined::All => {
                    Some(solid.hit_by(segment)?.distance)
                }
                Fellow::Solid(_) => None,
            });
            is_blocked |= entry.is_some();
            entry.is_some_and(|distance| distance <= 0.0)
        });
        is_blocked && !is_inside
    }

    fn is_solid_at(&self, point: Vec3) -> bool {
        let ray = Ray::new(point, Vec3::ZERO);
        let holds = |fellow: Fellow| {
            if let Fellow::Solid(solid) = fellow { solid.hit_by(&ray) } else { None }
        };
        self.joined == Joined::All
            && self
                .meeting
                .fellows
                .any_near(&point.aabb(), &mut |id| self.meeting.with(id, holds).is_some())
    }

    fn has_ground(&self) -> bool {
        self.meeting.fellows.has_ground()
    }

    fn is_ground(&self, id: PieceId) -> bool {
        self.meeting
            .with(id, |it| Some(matches!(it, Fellow::Level(level) if level.is_height_field())))
            == Some(true)
    }

    fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp> {
        self.meeting.fellows.way_up(&self.meeting.own, point, size)
    }
}

/// The intersection of two AABBs. It is empty if they do not meet, or if the second has a NaN.
#[inline]
pub(super) fn common_part(a: &Aabb, b: &Aabb) -> Aabb {
    Aabb::new(a.min.max(b.min), a.max.min(b.max))
}
