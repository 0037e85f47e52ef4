//! A collider and those around it that have its layers, as one surface.

use core::ops::ControlFlow;

use super::memory::PairLists;
use super::seams::Among;
use super::shape::Held;
use super::solids::{Solid, Visitor};
use super::view::WorldView;
use crate::bsp::{Face, Wanted};
use crate::contact::Manifold;
use crate::fixed::Assured;
use crate::kernel::{Body, RayTarget};
use crate::math::{self, Vec3};
use crate::seamless::{AddPiece, PieceId, Pose, Scene, Search, Solution, Zone, is_alike};
use crate::shape::{Aabb, Ray, Triangle};
use crate::tree::Layers;

/// Takes each contact of one collider in turn, and tells whether that was enough.
pub(super) type StopAtPart<'a> = &'a mut dyn FnMut(Option<Face>, &Manifold) -> bool;

/// Where a shape meets a collider.
#[derive(Clone, Copy)]
pub(super) struct Meeting<'a> {
    pub view: &'a WorldView<'a>,
    pub collider: usize,
    /// The shape's bounds, and its index if it is a collider too.
    pub own: Aabb,
    pub own_index: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joined {
    Levels,
    All,
}

impl Meeting<'_> {
    /// The layers and the bounds of the collider.
    #[inline]
    pub(super) fn layers_and_bounds(&self) -> Option<(Layers, Aabb)> {
        let contents = &self.view.contents;
        Some((
            contents.slots.get(self.collider)?.layers,
            contents.entries.get(self.collider)?.bounds(),
        ))
    }

    /// The collider with this index, if it can make one surface with those that have these `layers`.
    #[inline]
    pub(super) fn fellow(&self, index: usize, layers: Layers) -> Option<Held<'_>> {
        let slot = self.view.contents.slots.get(index)?;
        (slot.layers == layers && Some(index) != self.own_index)
            .then(|| slot.shape.held(self.view.hull_tests()))
    }

    /// Offers `stop` the collider's contacts as a part of its surface, and tells whether that took one.
    #[inline(never)]
    pub(super) fn contacts(
        &self,
        (shape, memo): (&dyn Visitor, &mut Memo),
        joined: Joined,
        wanted: Wanted,
        stop: StopAtPart,
    ) -> bool {
        let Some((layers, bounds)) = self.layers_and_bounds() else { return false };
        let (margin, mut solution) = (wanted.margin, Solution::default());
        let mut surface =
            Surface { meeting: self, shape, layers, joined, margin, extent: Extent::Alone };
        surface.solve(&bounds, memo, &mut solution);
        // The levels may end at a solid.
        if joined == Joined::Levels
            && solution.real().any(|(_, it)| {
                !it.is_on_face && self.goes_on(it.point, it.normal, Among::All, false)
            })
        {
            surface.joined = Joined::All;
            surface.solve(&bounds, memo, &mut solution);
        }
        surface.search().report(&solution, wanted.report, &mut |id, manifold| {
            let (index, Some(Held::Level(level))) =
                (id.triangle as usize, self.fellow(self.collider, layers))
            else {
                return stop(None, manifold);
            };
            stop(
                level.tag(index).map(|tag| Face { index, tag }),
                &self.with_depth_of_strangers(manifold, &solution),
            )
        })
    }

    /// A thin shape that has pierced a level can be deepest under another, which it does not touch. That makes no pair,
    /// so the `manifold` of the first takes its depth.
    fn with_depth_of_strangers(&self, manifold: &Manifold, solution: &Solution) -> Manifold {
        let mut planes = solution.real().map(|(_, plane)| plane);
        let stranger = planes.find(|plane| {
            manifold.distance() < 0.0
                && is_alike(plane.normal, manifold.normal)
                && !self.is_partner(plane.id.collider as usize)
        });
        let Some(depth) = stranger.map(|plane| solution.true_distance(plane)) else {
            return *manifold;
        };
        manifold.with_distances(|point| {
            if point.distance == manifold.distance() {
                math::min(depth, point.distance)
            } else {
                point.distance
            }
        })
    }

    /// Whether the shape makes a pair with the collider that has this index. A query has no need to.
    #[inline]
    pub(super) fn is_partner(&self, index: usize) -> bool {
        let contents = &self.view.contents;
        let partners = self.own_index.and_then(|own| contents.partners.get(own));
        partners.is_none_or(|partners| {
            partners.contains(PairLists::view(contents.pairs).0, index as u32)
        })
    }
}

/// The last whole surface that a search has solved, for the other colliders in it. It changes no result.
#[derive(Default)]
pub(super) struct Memo(Option<((Option<usize>, Layers, Joined), Solution)>);

#[derive(Clone, Copy)]
enum Extent {
    /// The collider that is met, and no other.
    Alone,
    /// Those whose bounds meet this.
    Within(Aabb),
}

#[derive(Clone, Copy)]
struct Surface<'a> {
    meeting: &'a Meeting<'a>,
    shape: &'a dyn Visitor,
    layers: Layers,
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
            backend: self.meeting.view.contents.state.backend(),
        }
    }

    /// Finds the `solution` for the collider that is met, which has these `bounds`.
    #[inline(never)]
    fn solve(&self, bounds: &Aabb, memo: &mut Memo, solution: &mut Solution) {
        let within = |region: Aabb| Self { extent: Extent::Within(region), ..*self };
        // A floor may be the shape, with thousands of crates as its surface. So a collider that is smaller than the shape
        // is first solved with those around it. That fails if a contact is where they end and the surface goes on.
        let (meeting, size) = (self.meeting, bounds.size().max_abs());
        if size < meeting.own.size().max_abs() {
            let ring = bounds.inflated(size);
            within(ring).search().solve(solution);
            if !solution.real().any(|(_, it)| {
                !ring.intersects(&it.point)
                    && meeting.goes_on(it.point, it.normal, Among::All, true)
            }) {
                return;
            }
        }
        let key = (meeting.own_index, self.layers, self.joined);
        if let Some((_, whole)) = memo.0.as_ref().filter(|(known, _)| *known == key) {
            return solution.clone_from(whole);
        }
        within(Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3])).search().solve(solution);
        memo.0 = Some((key, solution.clone()));
    }

    fn add_collider(&self, index: usize, near: &Aabb, add: AddPiece) -> bool {
        let (Meeting { view, own, .. }, collider) = (self.meeting, index as u32);
        match self.meeting.fellow(index, self.layers) {
            Some(Held::Level(level)) => {
                let level = view.seen(level);
                let add_face = &mut |face: Face| {
                    let id = PieceId { collider, triangle: face.index as u32 };
                    level
                        .rounded_triangle(face.index)
                        .is_some_and(|(triangle, far)| add(id, Some(&triangle), far))
                };
                level.faces(near).offer(add_face)
            }
            Some(Held::Convex(member)) if self.joined == Joined::All => {
                let bounds = view.contents.entries.get(index).map(|entry| entry.bounds()).assured();
                let coordinate =
                    Solid::new(member, view.hull_tests(), own).largest_coordinate(&bounds);
                add(PieceId { collider, triangle: 0 }, None, coordinate)
            }
            _ => false,
        }
    }

    fn solid(&self, id: PieceId) -> Option<Solid<'_>> {
        let Held::Convex(member) = self.meeting.fellow(id.collider as usize, self.layers)? else {
            return None;
        };
        Some(Solid::new(member, self.meeting.view.hull_tests(), &self.meeting.own))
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
            return self.add_collider(self.meeting.collider, &near, add);
        };
        self.meeting.view.in_order(&common_part(&region, &near), &mut |index| {
            self.add_collider(index, &near, add)
        })
    }

    fn manifold(
        &self,
        id: PieceId,
        pose: &Pose,
        normal: Option<Vec3>,
        margin: f32,
    ) -> Option<Manifold> {
        let solid = self.solid(id)?;
        match normal {
            Some(normal) => solid.manifold_along(self.shape, pose, normal, margin),
            None => self.shape.manifold_with(pose, &solid.member, margin),
        }
    }

    fn farthest(&self, id: PieceId, direction: Vec3) -> Vec3 {
        self.solid(id).map(|solid| solid.farthest(direction)).assured()
    }

    fn face_toward(&self, id: PieceId, direction: Vec3) -> Vec3 {
        self.solid(id).map(|solid| solid.face_toward(direction)).assured()
    }

    fn is_blocked(&self, segment: &Ray, blocks: &dyn Fn(&Triangle) -> bool) -> bool {
        let (view, end) = (self.meeting.view, segment.origin + segment.direction);
        let found = view.each_near(&Aabb::from_corners(segment.origin, end), &mut |index, _| {
            let is_blocked = match self.meeting.fellow(index, self.layers) {
                Some(Held::Level(level)) => {
                    let first = view.seen(level).two_sided().cast(segment);
                    first
                        .and_then(|(face, _)| level.triangle(face.index))
                        .is_some_and(|triangle| blocks(&triangle))
                }
                Some(Held::Convex(solid)) if self.joined == Joined::All => {
                    solid.hit_by(segment).is_some_and(|hit| hit.distance > 0.0)
                }
                _ => false,
            };
            if is_blocked { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.is_break()
    }
}

/// It is empty if they do not meet, or if the second has a NaN.
#[inline]
pub(super) fn common_part(a: &Aabb, b: &Aabb) -> Aabb {
    Aabb::new(a.min.max(b.min), a.max.min(b.max))
}
