//! Rays, sweeps and other searches of a world.
//!
//! The tree's order depends on history. So each search puts its results in the order of their handles, and lets
//! only a collider's own shape and bounds decide.

use core::ops::ControlFlow;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::contents::Contents;
use super::handle::Spot;
use super::tables::WorldTables;
use super::{AnyShape, Handle, Part, collider};
use crate::bsp::{PlacedBsp, with_point};
use crate::contact::{Separation, ShapeHit};
use crate::error::{Collector, Error};
use crate::fixed::{Assured, sort_by_key};
use crate::kernel::{Culling, Intersects, Motion};
use crate::math::Vec3;
use crate::narrow::{Convex, Piece, piece_at};
use crate::seamless::Surrounding;
use crate::shape::{Aabb, Frustum, Triangle};
use crate::tree::{Layers, Query};

/// The colliders of a world that a search may find. It sees every change so far, updated or not.
///
/// Each search gives what the one-pair call gives, with the query as the first shape, but may leave out a false hit
/// within the tolerance. Ties go to the lowest handle.
///
/// ```
/// use widehit::{Aabb, Capsule, Layers, Ray, Vec3, VecWorld};
///
/// let mut world = VecWorld::new();
/// let hero = world.insert(Capsule::new([0.0; 3], Vec3::Y, 0.5), Layers::ALL, 0)?;
/// let wall = world.insert(Aabb::new([4.0, 0.0, -9.0], [5.0, 3.0, 9.0]), Layers::ALL, 0)?;
///
/// let (part, hit) = world.view().skipping(hero).cast(&Ray::new(Vec3::Y, Vec3::X)).unwrap();
/// assert_eq!((part.collider, hit.distance), (wall, 4.0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "this only describes a search"]
pub struct WorldView<'w> {
    pub(super) contents: Contents<'w, 'w>,
    pub(super) layers: Option<Layers>,
    /// The groups and the indices of colliders that searches leave out, with `u32::MAX` for a stale handle. The extra
    /// element is for the crate's own use, such as the collider that a walker rides on.
    skipped: [u32; WorldView::MAX_SKIPPED + 1],
    skipped_len: usize,
    /// A bit for each element of `skipped` that is a group, and not a collider's index.
    groups: u64,
    ignored: u32,
    ignores_backs: bool,
    filter: Option<&'w Filter<'w>>,
}

type Filter<'w> = dyn Fn(Handle, u64) -> bool + Sync + 'w;

// A view changes nothing, and what a filter does with its own state is the caller's concern.
impl UnwindSafe for WorldView<'_> {}
impl RefUnwindSafe for WorldView<'_> {}

impl<'w> WorldView<'w> {
    /// The most colliders and groups that a view can [skip](Self::skipping). To leave out more, give them a group or a
    /// layer, or use [a filter](Self::with_filter).
    pub const MAX_SKIPPED: usize = 32;

    #[inline]
    pub(super) fn new(contents: Contents<'w, 'w>) -> Self {
        Self {
            contents,
            layers: None,
            skipped: [0; _],
            skipped_len: 0,
            groups: 0,
            ignored: 0,
            ignores_backs: false,
            filter: None,
        }
    }

    /// Keeps the colliders that would pair with one that has these layers.
    ///
    /// `Layers::new(!0, ENEMY)` keeps the members of `ENEMY`. No layers keep a collider whose filter is zero.
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Keeps the colliders whose handle and word `filter` accepts, in place of any filter before.
    ///
    /// It is asked before a collider's shape is tested, in no set order, and maybe more than once.
    ///
    /// ```
    /// # use widehit::{Layers, Ray, Sphere, Vec3, VecWorld};
    /// # let mut world = VecWorld::new();
    /// for (x, team) in [(2.0, 7), (4.0, 8)] {
    ///     world.insert(Sphere::new([x, 0.0, 0.0], 0.5), Layers::ALL, team)?;
    /// }
    /// let is_foe = |_, team| team != 7;
    /// let (part, _) = world.view().with_filter(&is_foe).cast(&Ray::new([0.0; 3], Vec3::X)).unwrap();
    /// assert_eq!(part.word, 8);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn with_filter(self, filter: &'w (impl Fn(Handle, u64) -> bool + Sync)) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Leaves out a collider, as well as any before: the one that asks, say, and then what it carries.
    ///
    /// # Panics
    /// If that makes more than [`MAX_SKIPPED`](Self::MAX_SKIPPED). To get an error instead, use
    /// [`try_skipping`](Self::try_skipping).
    #[inline(always)]
    #[track_caller]
    pub fn skipping(self, collider: Handle) -> Self {
        let Ok(view) = self.try_skipping(collider) else {
            panic!("a view can skip at most `WorldView::MAX_SKIPPED` colliders")
        };
        view
    }

    /// Like [`skipping`](Self::skipping), but the limit is an error.
    ///
    /// ```
    /// # use widehit::{Layers, Sphere, VecWorld, WorldView};
    /// # let mut world = VecWorld::new();
    /// let limbs = [0, 1, 2].map(|word| world.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, word).unwrap());
    /// let others = limbs.into_iter().try_fold(world.view(), WorldView::try_skipping)?;
    /// assert!(!others.overlaps(&[0.0; 3]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If that makes more than [`MAX_SKIPPED`](Self::MAX_SKIPPED).
    #[inline(always)]
    pub fn try_skipping(self, collider: Handle) -> Result<Self, Error> {
        // Every call takes an element, even for a stale handle. So in a fixed chain of calls the count is a constant,
        // and no panic is linked.
        Error::check_count(self.skipped_len + 1, Self::MAX_SKIPPED)?;
        Ok(self.also_skipping(collider))
    }

    /// Leaves out all colliders of a [group](crate::World::set_group), besides those already left out. Group zero means
    /// "no group", and leaves out nothing.
    ///
    /// # Panics
    /// As for [`skipping`](Self::skipping). A group counts as one collider.
    #[inline(always)]
    #[track_caller]
    pub fn skipping_group(self, group: u32) -> Self {
        self.skipping(Handle::default()).with_last_as_group(group)
    }

    /// Like [`skipping_group`](Self::skipping_group), but the limit is an error.
    ///
    /// # Errors
    /// If that makes more than [`MAX_SKIPPED`](Self::MAX_SKIPPED).
    #[inline(always)]
    pub fn try_skipping_group(self, group: u32) -> Result<Self, Error> {
        Ok(self.try_skipping(Handle::default())?.with_last_as_group(group))
    }

    /// Leaves out the triangles whose tag shares a bit with `mask`, as [`Bsp::ignoring`](crate::Bsp::ignoring) does.
    pub fn ignoring(self, mask: u32) -> Self {
        Self { ignored: self.ignored | mask, ..self }
    }

    /// Lets rays pass through the backs of levels' triangles, as [`Bsp::ignoring_backs`](crate::Bsp::ignoring_backs)
    /// does. Volumes and hulls stay solid.
    pub fn ignoring_backs(self) -> Self {
        Self { ignores_backs: true, ..self }
    }

    /// The collider that stops a convex shape as it moves by `motion`. If it starts inside
    /// some, that is the deepest.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let (part, hit) = world.view().sweep(&Sphere::new([0.0; 3], 1.0), [6.0, 0.0, 0.0]).unwrap();
    /// assert!(part.collider == wall && (hit.time - 0.5).abs() < 1e-5);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn sweep(&self, mover: &impl Convex, motion: impl Into<Vec3>) -> Option<(Part, ShapeHit)> {
        let (mover, motion) = (*mover.own_shape(), Motion::new(motion.into()));
        let (part, hit) = self.first_hit(mover.own_bounds(), &motion, |other| {
            let (spot, hit) = collider::hit(&mover, &motion, other, self.tables())?;
            let (Some(face), AnyShape::Level(level), false) =
                (spot.face(), other, mover.is_concave())
            else {
                return Some((spot, hit));
            };
            let (face, impact) = level.true_impact((face, hit.impact()), &mover);
            Some((Spot::on_face(Some(face)), ShapeHit::without_point(impact)))
        })?;
        let met = self.triangle(part).filter(|_| !mover.is_concave());
        let hit = met.map_or(hit, |it| with_point(hit.impact(), &mover, motion.delta, it));
        let around: Surrounding = &|it| self.surround(part, it);
        let landed = match piece_at(&mover, || Some(hit.point - motion.delta * hit.time)) {
            Some(piece) => hit.landed(&piece.convex(), motion.delta, around),
            None => hit.landed(&mover, motion.delta, around),
        };
        Some((part, landed))
    }

    /// Writes the colliders that a convex shape touches to the front of `out`, by handle, and returns
    /// that part. `out` may hold [`Handle`]s or [`Part`]s. A level comes once, with the first of its
    /// [faces](crate::Faces), and a compound with the first of its parts.
    ///
    /// ```
    /// # use widehit::{Aabb, Handle, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let mut found = [Handle::default(); 8];
    /// assert_eq!(world.view().overlapping(&Sphere::new([0.0; 3], 4.5), &mut found)?, [wall]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    pub fn overlapping<'o, T: Copy + From<Part> + Into<Handle>>(
        &self,
        shape: &impl Convex,
        out: &'o mut [T],
    ) -> Result<&'o mut [T], Error> {
        let mut found = Collector::new(out);
        let _ = self.each_overlap(&*shape.own_shape(), |part| {
            found.push(part.into());
            ControlFlow::Continue(())
        });
        found.finish().map(|parts| sorted(parts, |&part| part.into().index.into()))
    }

    /// Whether a convex shape touches any collider.
    pub fn overlaps(&self, shape: &impl Convex) -> bool {
        self.each_overlap(&*shape.own_shape(), |_| ControlFlow::Break(())).is_break()
    }

    /// As many of the nearest colliders to a convex shape as `out` holds, from near to far, up to
    /// `max_distance`. It returns the front of `out` that they fill, and leaves `None` in the rest.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let mut found = [None; 1];
    /// world.view().nearest(&Sphere::new([0.0; 3], 1.0), 10.0, &mut found);
    /// assert_eq!(found[0].map(|(part, gap)| (part.collider, gap.distance)), Some((wall, 3.0)));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn nearest<'o>(
        &self,
        shape: &impl Convex,
        max_distance: f32,
        out: &'o mut [Option<(Part, Separation)>],
    ) -> &'o mut [Option<(Part, Separation)>] {
        let shape = *shape.own_shape();
        self.query(shape.own_bounds()).nearest_of(max_distance, out, |index| {
            self.ask(index, |other| {
                collider::separation(&shape, other, max_distance, self.tables())
            })
        })
    }

    /// The separation of a convex shape from one collider, of whichever kind.
    ///
    /// It is `None` if either is empty, or this view has no such collider.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, VecWorld};
    /// let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, 0.0, -9.0], [5.0, 3.0, 9.0]), Layers::ALL, 0)?;
    /// let (_, gap) = world.view().separation(&[1.0, 1.0, 0.0], wall).unwrap();
    /// assert_eq!(gap.distance, 3.0);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn separation(&self, shape: &impl Convex, collider: Handle) -> Option<(Part, Separation)> {
        self.visible(collider)?;
        self.ask(collider.index as usize, |other| {
            collider::separation(&*shape.own_shape(), other, f32::INFINITY, self.tables())
        })
    }

    /// Writes the colliders whose AABBs the frustum [`keeps`](Frustum::keeps) to the front of `out`, in order, and
    /// returns that part.
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    pub fn cull<'o>(
        &self,
        frustum: &Frustum,
        out: &'o mut [Handle],
    ) -> Result<&'o mut [Handle], Error> {
        let mut found = Collector::new(out);
        self.each_seen(frustum, |handle| found.push(handle));
        found.finish().map(|handles| sorted(handles, |handle| handle.index.into()))
    }

    /// Visits the colliders that [`cull`](Self::cull) finds, in the tree's order.
    #[inline]
    pub(crate) fn each_seen(&self, frustum: &Frustum, mut visit: impl FnMut(Handle)) {
        self.query(Culling(*frustum)).for_each(|index| {
            if let Some((handle, _)) =
                self.bounds(index).filter(|(_, bounds)| frustum.keeps(bounds))
            {
                visit(handle);
            }
        });
    }

    #[inline]
    pub(super) fn query<Q: Intersects<Aabb>>(&self, shape: Q) -> Query<'w, Q> {
        let Contents { state, tree, .. } = self.contents;
        let query = state.tree.query(tree, shape).with_backend(state.backend());
        self.layers.map_or(query, |layers| query.with_layers(layers))
    }

    /// The handle and bounds of the collider at `index`, or `None` if this view skips it or its filter refuses it.
    #[inline]
    pub(super) fn bounds(&self, index: usize) -> Option<(Handle, Aabb)> {
        let entry = self.contents.entries.get(index)?;
        let handle = Handle { index: index as u32, generation: entry.generation };
        let is_kept = !self.skips(handle.index)
            && self
                .filter
                .is_none_or(|filter| filter(handle, self.contents.part(handle.index).word));
        is_kept.then(|| (handle, entry.bounds()))
    }

    #[inline(always)]
    fn skips(&self, index: u32) -> bool {
        let is_in = |group: u32| {
            self.contents.slots.get(index as usize).is_some_and(|slot| slot.is_in(group))
        };
        let mut skipped = self.skipped().iter().zip(0_u32..);
        skipped.any(
            |(&it, place)| {
                if self.groups.wrapping_shr(place) & 1 == 1 { is_in(it) } else { it == index }
            },
        )
    }

    /// Replaces the last element of `skipped` with `group`, so that the view skips that group instead.
    #[inline(always)]
    fn with_last_as_group(mut self, group: u32) -> Self {
        let last = self.skipped_len.wrapping_sub(1);
        if let Some(place) = self.skipped.get_mut(last) {
            (*place, self.groups) = (group, self.groups | 1 << last);
        }
        self
    }

    #[inline(always)]
    fn skipped(&self) -> &[u32] {
        self.skipped.get(..self.skipped_len).assured()
    }

    /// `level` with this view's ignored tags and its rule for back faces applied.
    #[inline]
    pub(super) fn seen<'a>(&self, level: &PlacedBsp<'a>) -> PlacedBsp<'a> {
        let level = level.ignoring(self.ignored);
        if self.ignores_backs { level.ignoring_backs() } else { level }
    }

    /// Runs `test` on the shape of the collider at `index`, as this view sees it, and returns the result with the
    /// `Part` that it met. It is `None` if the view skips the collider or filters it out.
    #[inline]
    pub(crate) fn ask<R>(
        &self,
        index: usize,
        test: impl FnOnce(&AnyShape) -> Option<(Spot, R)>,
    ) -> Option<(Part, R)> {
        let ((collider, _), slot) = (self.bounds(index)?, self.contents.slots.get(index)?);
        let mut shape = self.contents.externals.shape_of(slot);
        let narrowed;
        if let AnyShape::Level(level) = shape {
            narrowed = AnyShape::Level(self.seen(level));
            shape = &narrowed;
        }
        test(shape).map(|(spot, found)| {
            (Part { collider, word: slot.word, ..Part::default() }.at(spot), found)
        })
    }

    /// Visits the colliders that `shape` touches, in the tree's order.
    #[inline]
    pub(crate) fn each_overlap(
        &self,
        shape: &impl Piece,
        mut visit: impl FnMut(Part) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.each_near(&shape.own_bounds(), &mut |index, _| {
            let found = self.ask(index, |other| collider::overlap(shape, other, self.tables()));
            found.map_or(ControlFlow::Continue(()), |(part, ())| visit(part))
        })
    }
}

/// Further queries, for the walker.
impl<'w> WorldView<'w> {
    /// Visits the index and bounds of each collider whose bounds meet `region`, in the tree's order.
    pub(crate) fn each_near(
        &self,
        region: &Aabb,
        visit: &mut dyn FnMut(usize, &Aabb) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.query(*region).try_for_each(|index| match self.bounds(index) {
            Some((_, bounds)) if bounds.intersects(region) => visit(index, &bounds),
            _ => ControlFlow::Continue(()),
        })
    }

    /// The first hit that `test` finds among the colliders that these `bounds` meet as they move.
    #[inline]
    pub(crate) fn first_hit(
        &self,
        bounds: Aabb,
        motion: &Motion,
        test: impl Fn(&AnyShape) -> Option<(Spot, ShapeHit)>,
    ) -> Option<(Part, ShapeHit)> {
        self.query(bounds).first_hit(motion.delta, motion.latest, |index| self.ask(index, &test))
    }

    pub(crate) fn shape(&self, collider: Handle) -> Option<&'w AnyShape<'w>> {
        self.contents.shape(collider).ok()
    }

    /// A collider's shape and bounds, if a search could find it.
    pub(crate) fn visible(&self, collider: Handle) -> Option<(&'w AnyShape<'w>, Aabb)> {
        let (slot, (_, bounds)) =
            (self.contents.slot(collider).ok()?, self.bounds(collider.index as usize)?);
        let is_admitted = self.layers.is_none_or(|layers| layers.interacts_with(slot.layers));
        (is_admitted && !bounds.is_empty())
            .then(|| (self.contents.externals.shape_of(slot), bounds))
    }

    /// The triangle of a part of a level, where it is placed.
    pub(crate) fn triangle(&self, part: Part) -> Option<Triangle> {
        let AnyShape::Level(level) = self.shape(part.collider)? else { return None };
        level.triangle(part.face?.index)
    }

    /// Skips one more collider, without checking `MAX_SKIPPED`: any view that a user has made has room for one more. A
    /// stale handle skips nothing, so that it cannot hide the new collider at its index.
    #[inline(always)]
    pub(crate) fn also_skipping(mut self, collider: Handle) -> Self {
        if let Some(place) = self.skipped.get_mut(self.skipped_len) {
            *place = if self.contents.slot(collider).is_ok() { collider.index } else { u32::MAX };
            self.skipped_len += 1;
        }
        self
    }

    /// Like [`also_skipping`](Self::also_skipping), with the rest of the collider's group if it has one.
    #[inline(always)]
    pub(crate) fn also_skipping_whole(self, collider: Handle) -> Self {
        match self.contents.slot(collider).map_or(0, |slot| slot.group) {
            0 => self.also_skipping(collider),
            group => self.also_skipping(collider).with_last_as_group(group),
        }
    }

    #[inline]
    pub(crate) fn tables(&self) -> WorldTables {
        self.contents.state.tables.all()
    }
}

fn sorted<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64) -> &mut [T] {
    sort_by_key(items, key);
    items
}

debug_summary!(WorldView<'_>, |it| layers: it.layers, skipped: it.skipped());
