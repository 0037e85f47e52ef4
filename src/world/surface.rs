//! A collider and those around it that have its layers, as one surface.

use core::ops::ControlFlow;

use super::memory::PairLists;
use super::partners::Link;
use super::seams::Among;
use super::shape::Held;
use super::solids::{Solid, Visitor};
use super::view::WorldView;
use crate::bsp::{Face, Wanted};
use crate::contact::{Manifold, ManifoldPoint};
use crate::fixed::Assured;
use crate::hull::AnyConvex;
use crate::kernel::{Body, RayTarget};
use crate::math::tolerance::FEATURE;
use crate::math::{self, Vec3};
use crate::narrow::Member;
use crate::seamless::{
    AddPiece, Burial, PieceId, Pose, Scene, Search, Solution, WayUp, Zone, is_alike,
};
use crate::shape::{Aabb, Primitive, Ray, Triangle, with_primitive};
use crate::tree::Layers;

/// A collider is first solved with its neighbours alone if the shape is more than this many times its size.
const SMALL: f32 = 8.0;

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

    /// The collider with this index, if it can make one surface with those that have these `layers`. A round one has no
    /// face to lie flush with.
    #[inline]
    pub(super) fn fellow(&self, index: usize, layers: Layers) -> Option<Held<'_>> {
        let slot = self
            .view
            .contents
            .slots
            .get(index)
            .filter(|slot| slot.layers == layers && Some(index) != self.own_index)?;
        match self.view.contents.externals.shape_of(slot).held(self.view.hull_tests()) {
            Held::Convex(Member { shape: AnyConvex::Primitive(volume), .. })
                if is_round(&volume) =>
            {
                None
            }
            held => Some(held),
        }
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
        let (margin, mut solution) = (wanted.margin, Solution::NONE);
        let mut surface =
            Surface { meeting: self, shape, layers, joined, margin, extent: Extent::Alone };
        surface.solve(&bounds, memo, &mut solution);
        // A normal from the rim of the levels is a ghost too if a solid goes on there.
        if joined == Joined::Levels
            && solution.real().any(|(_, it)| {
                !it.is_on_face && self.goes_on((it.point, &[]), it.normal, Among::All, false)
            })
        {
            surface.joined = Joined::All;
            surface.solve(&bounds, memo, &mut solution);
        }
        // A solid that holds a shape down would hide the ground, which must push back.
        if solution.burial == Burial::HeldDown
            && surface.is_ground(PieceId { collider: self.collider as u32, triangle: 0 })
        {
            surface.joined = Joined::Levels;
            surface.solve(&bounds, memo, &mut solution);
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
        let Some(Held::Level(level)) = self.fellow(self.collider, layers) else {
            return stop(None, &deeper);
        };
        let first =
            self.view.seen(level).faces(&self.own).try_for_each(ControlFlow::Break).break_value();
        first.is_some_and(|face| stop(Some(face), &deeper))
    }

    /// Whether the shape makes a pair with the collider that has this index; always, if it is a query.
    #[inline]
    pub(super) fn is_partner(&self, index: usize) -> bool {
        let contents = &self.view.contents;
        let partners = self.own_index.and_then(|own| contents.partners.get(own));
        partners.is_none_or(|partners| {
            partners.link_to(PairLists::view(contents.pairs).0, index as u32) != Link::Apart
        })
    }
}

/// The last whole surfaces that a search has solved, for the other colliders in them. It changes no result.
///
/// It holds two, because the tiles that a shape touches may have another margin than those that it is only near.
#[derive(Default)]
pub(super) struct Memo([Option<(SurfaceKey, Solution)>; 2]);

/// The index of the shape if it is a collider, which colliders make its surface, and the margin.
type SurfaceKey = (Option<usize>, Layers, Joined, f32);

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
        // A floor may be the shape, with thousands of crates as its surface. So a collider that is far smaller than the
        // shape is first solved with those around it. That fails if a contact is where they end and the surface goes
        // on.
        let (meeting, size) = (self.meeting, bounds.size().max_abs());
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
        let key = (meeting.own_index, self.layers, self.joined, self.margin);
        if let Some((_, whole)) = memo.0.iter().flatten().find(|(known, _)| *known == key) {
            return solution.clone_from(whole);
        }
        within(Aabb::EVERYWHERE).search().solve(solution);
        memo.0.reverse();
        memo.0[0] = Some((key, solution.clone()));
    }

    fn face_of(&self, id: PieceId) -> Option<Face> {
        let (index, Held::Level(level)) =
            (id.triangle as usize, self.meeting.fellow(id.collider as usize, self.layers)?)
        else {
            return None;
        };
        level.tag(index).map(|tag| Face { index, tag })
    }

    /// A thin shape that has pierced a thin collider can be deepest under another, which it does not touch. That one is
    /// not asked for its contacts, so the first must report this one.
    fn unreported_contact(&self, solution: &Solution) -> Option<Manifold> {
        // A level asks the other levels in any case, but a solid only where it has a contact of its own.
        let is_solid = matches!(
            self.meeting.fellow(self.meeting.collider, self.layers),
            Some(Held::Convex(_))
        );
        solution.real().find_map(|(_, plane)| {
            let distance = solution.reported_distance(plane.point, plane.normal, plane.distance);
            let is_apart =
                |solid: Solid| self.shape.manifold_with(&Pose::TRUE, &solid.member, 0.0).is_none();
            let is_unreported = distance < 0.0
                && plane.id.collider as usize != self.meeting.collider
                && (!self.meeting.is_partner(plane.id.collider as usize)
                    || self.solid(plane.id).is_some_and(is_apart)
                    || is_solid && plane.is_triangle_apart(self.shape, self.search().backend));
            let point = ManifoldPoint { position: plane.point, distance, id: 0 };
            is_unreported.then(|| Manifold::from_points(plane.normal, point, core::iter::empty()))
        })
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
        // A middle that is in a solid is on no side of the surface, and the solids around it are buried.
        let mut is_blocked = false;
        let inside = view.each_near(&Aabb::from_corners(segment.origin, end), &mut |index, _| {
            match self.meeting.fellow(index, self.layers) {
                Some(Held::Level(level)) => {
                    let first = view.seen(level).two_sided().cast(segment);
                    is_blocked |= first
                        .and_then(|(face, _)| level.triangle(face.index))
                        .is_some_and(|triangle| blocks(&triangle));
                }
                Some(Held::Convex(solid)) if self.joined == Joined::All => {
                    match solid.hit_by(segment) {
                        Some(hit) if hit.distance <= 0.0 => return ControlFlow::Break(()),
                        hit => is_blocked |= hit.is_some(),
                    }
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        is_blocked && inside.is_continue()
    }

    fn has_ground(&self) -> bool {
        self.meeting.view.may_have_ground()
    }

    fn is_ground(&self, id: PieceId) -> bool {
        let fellow = self.meeting.fellow(id.collider as usize, self.layers);
        matches!(fellow, Some(Held::Level(level)) if level.is_height_field())
    }

    fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp> {
        let Meeting { view, own, .. } = self.meeting;
        view.way_up(own, (point, size), &|index| self.meeting.fellow(index, self.layers).is_some())
    }
}

/// It is empty if they do not meet, or if the second has a NaN.
#[inline]
pub(super) fn common_part(a: &Aabb, b: &Aabb) -> Aabb {
    Aabb::new(a.min.max(b.min), a.max.min(b.max))
}

#[inline(always)]
fn is_round(volume: &Primitive) -> bool {
    fn of<V: Body>(_: &V) -> bool {
        V::IS_ROUND
    }
    with_primitive!(Kinds::VOLUMES, volume, it => of(it), _ => false)
}
