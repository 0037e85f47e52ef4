//! The manifolds of a shape with the triangles around it.
//!
//! The triangles near the shape are taken in a fixed order, so that it does not matter which tree found them.
//! Those within the margin are kept with their separations, and compared with each other (`ghosts`). Only then,
//! with its normal settled, is each clipped to a manifold.
//!
//! A shape may have more contacts than there is room for. Then a first pass keeps only its floors, and a second
//! reports the contacts some at a time, each time compared with those floors too.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::colliders::{ColliderOrHull, OnLevel};
use super::ghosts::mend;
use super::nearest::slack_of;
use super::overlap::TouchesLevel;
use super::touches::{TOGETHER, TriangleContact, TriangleContacts};
use super::{Bsp, Face, Faces};
use crate::batch::Bits;
use crate::contact::{Manifold, Separation, store_manifolds};
use crate::kernel::{WideManifold, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, inlined};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Triangle, WideTriangle};

/// The triangles that one search of the level lists. With more, each pass searches again, which changes no
/// result. Without SIMD the stack is short.
const LISTED: usize = if f32::SHORT_CIRCUIT { 256 } else { 1024 };
/// A margin that takes in any level, and has a square.
const FARTHEST: f32 = (1_u64 << 32) as f32;

/// The contacts of a shape with a level. Nothing runs until you ask for them.
///
/// Each triangle comes at most once, in an order that is the same on every back end, in place or unpacked.
/// It may change between releases.
///
/// ```
/// use widehit::{Aabb, BspBuilder, Mesh, Vec3};
///
/// let floor = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2], [0, 2, 3]])?).build()?;
/// // It is sunk deeper than it reaches over the seam.
/// let chest = Aabb::new([-0.01, -0.1, -1.0], [1.0, 1.0, 0.01]);
/// baked.bsp().contacts(&chest, 0.0).for_each(|_, patch| assert_eq!(patch.normal, Vec3::Y));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct LevelContacts<'a, S> {
    level: &'a Bsp<'a>,
    shape: S,
    margin: f32,
}

impl Bsp<'_> {
    /// The manifold of each triangle that is within `margin` of a point, a volume or a hull. The triangle
    /// is the first shape, so the points are on the level and the normals point away from it.
    ///
    /// There are no ghosts: no normal comes from an edge or a corner inside a flat or concave surface,
    /// however it is cut into triangles. Such a triangle takes the surface's normal, or is left out if the
    /// shape does not lie over it. A negative or NaN margin counts as zero.
    ///
    /// ```
    /// # use widehit::*;
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let (ball, mut depths) = (Sphere::new([0.0, 0.75, 0.0], 1.0), Vec::new());
    /// level.contacts(&ball, 0.0).for_each(|_, patch| depths.push(patch.distance()));
    /// assert_eq!(depths, [-0.25]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn contacts<S: ColliderOrHull>(
        &self,
        shape: &S,
        margin: f32,
    ) -> LevelContacts<'_, S::Shape> {
        LevelContacts::new(self, shape.as_collider(), margin)
    }
}

impl<'a, S> LevelContacts<'a, S> {
    #[inline]
    pub(super) fn new(level: &'a Bsp<'a>, shape: S, margin: f32) -> Self {
        Self { level, shape, margin: math::max(margin, 0.0) }
    }
}

impl<S: OnLevel> LevelContacts<'_, S> {
    /// Calls `visit` with each triangle and its manifold until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(Face, &Manifold) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        self.shape.each_contact(self.level, self.margin, &mut |face, manifold| {
            result = visit(face, manifold);
            result.is_break()
        });
        result
    }

    /// Calls `visit` with each triangle and its manifold.
    pub fn for_each(&self, mut visit: impl FnMut(Face, &Manifold)) {
        let _ = self.try_for_each::<()>(|face, manifold| {
            visit(face, manifold);
            ControlFlow::Continue(())
        });
    }
}

/// Takes each contact in turn, and tells whether that was enough.
pub(super) type StopAtContact<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

impl Bsp<'_> {
    /// The shape is first. Ties go to the lowest index.
    pub(super) fn deepest_contact(&self, shape: &impl OnLevel) -> Option<(Face, Separation)> {
        let mut deepest: Option<(Face, Separation)> = None;
        shape.each_contact(self, 0.0, &mut |face, manifold| {
            if deepest
                .is_none_or(|(best, found)| (manifold.distance(), face) < (found.distance, best))
            {
                deepest = Some((face, manifold.deepest().swapped()));
            }
            false
        });
        deepest
    }
}

/// A shape whose contacts are searched for.
pub(super) trait ContactShape: Sized {
    /// Whether it may have an acute corner. That can leave a triangle over an edge, and yet not touch the neighbour.
    const MAY_BE_SHARP: bool = false;

    /// Its bounds, and a point well inside it.
    fn bounds_and_center(&self) -> (Aabb, Vec3);
    /// A shape that holds all within `distance` of this one.
    fn surroundings(&self, distance: f32) -> impl TouchesLevel;
    /// [`ContactSearch::offer_in`], in the lanes that suit the shape.
    fn offer(search: &mut ContactSearch<Self>, indices: &[u32]) -> bool;
    /// The same for [`ContactSearch::report_in`].
    fn report(search: &mut ContactSearch<Self>, wanted: u64, real: u64) -> bool;
}

#[inline(never)]
pub(super) fn search<S: ContactShape>(level: &Bsp, shape: &S, margin: f32, stop: StopAtContact) {
    let (bounds, center) = shape.bounds_and_center();
    if bounds.is_empty() {
        return;
    }
    // An overlap test is far cheaper than a separation, and rules out most triangles near the shape.
    let near = level.query(&shape.surroundings(math::min(margin, FARTHEST) + slack_of(&bounds)));
    let mut memory = [MaybeUninit::uninit(); LISTED];
    let mut listed = Stack::new(&mut memory);
    let are_few = !list(&near, &mut listed, &mut |_| true);
    if listed.len() == 0 {
        return;
    }

    let (touches, pass) = (TriangleContacts::NONE, Pass::Only);
    let mut search = ContactSearch {
        level,
        shape,
        bounds,
        center,
        margin,
        stop,
        touches,
        pass,
        deepest: None,
        least_reported: f32::INFINITY,
    };
    loop {
        let is_enough =
            !are_few && list(&near, &mut listed, &mut |full| S::offer(&mut search, full));
        if is_enough || S::offer(&mut search, listed.items()) || search.make_room() {
            return;
        }
        if search.pass != Pass::First {
            break;
        }
        search.pass = Pass::Second { floors: search.touches.len };
    }

    // Triangles that cut through each other can rule out all of their normals. Any is better than none.
    if let Some((distance, index)) = search.deepest
        && search.least_reported > distance + 0.5 * distance.abs() + slack_of(&bounds)
    {
        (search.pass, search.touches.len) = (Pass::Only, 0);
        S::offer(&mut search, &[index]);
        S::report(&mut search, 1, 1);
    }
}

/// Puts the indices of `faces` in `listed`. When that is full it goes to `is_enough`, which may stop the search.
#[inline(always)]
fn list<S: TouchesLevel>(
    faces: &Faces<S>,
    listed: &mut Stack<u32>,
    is_enough: &mut dyn FnMut(&[u32]) -> bool,
) -> bool {
    listed.truncate(0);
    let result = faces.try_for_each(|face| {
        if listed.len() == LISTED {
            if is_enough(listed.items()) {
                return ControlFlow::Break(());
            }
            listed.truncate(0);
        }
        listed.push_if(true, face.index as u32);
        ControlFlow::Continue(())
    });
    result.is_break()
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// There has been room for every contact.
    Only,
    /// There has not, so this pass only finds the floors.
    First,
    /// So many contacts at the front are left from the first pass.
    Second { floors: usize },
}

pub(super) struct ContactSearch<'a, S> {
    pub level: &'a Bsp<'a>,
    pub shape: &'a S,
    pub margin: f32,
    bounds: Aabb,
    center: Vec3,
    stop: StopAtContact<'a>,
    touches: TriangleContacts,
    pass: Pass,
    /// The distance and the index of the deepest triangle, until that is reported.
    deepest: Option<(f32, u32)>,
    least_reported: f32,
}

/// Each method tells whether the caller has had enough.
impl<S: ContactShape> ContactSearch<'_, S> {
    /// Keeps the triangles with these indices that are within the margin.
    #[inline(always)]
    pub(super) fn offer_in<L: Lanes>(
        &mut self,
        indices: &[u32],
        separate: impl Fn(&WideTriangle<L>) -> WideSeparation<L>,
    ) -> bool {
        let size =
            Some(self.bounds.size().max_abs()).filter(|size| size.is_finite()).unwrap_or(0.0);
        for group in indices.chunks(L::WIDTH) {
            let triangles = Triangle::gather::<L>(inlined!(|lane| self
                .level
                .triangle(*group.get(lane)? as usize)));
            let separation = separate(&triangles);
            let lanes = separation.is_within(self.margin) & L::first(group.len());
            if lanes.none() {
                continue;
            }
            let touch = TriangleContact::new(&triangles, &separation, size);
            let (columns, is_new) = (touch.columns(), !matches!(self.pass, Pass::Second { .. }));
            // Nearly always they are all near, and go in at once.
            let is_whole = L::WIDTH > 1
                && lanes.bits().count_ones() as usize == group.len()
                && self.touches.push_group(group, &touch);
            for lane in Bits(lanes.bits().into()) {
                if !is_whole && self.touches.len == TOGETHER {
                    if self.pass == Pass::Only {
                        self.pass = Pass::First;
                    }
                    if self.make_room() {
                        return true;
                    }
                }
                let (distance, index) =
                    (separation.distance.lane(lane), group.get(lane).copied().unwrap_or(0));
                if is_new && self.deepest.is_none_or(|(least, _)| distance < least) {
                    self.deepest = Some((distance, index));
                }
                if !is_whole {
                    self.touches.push(index, &columns, lane);
                }
            }
        }
        false
    }

    /// Forgets all contacts but the floors. Unless this is the first of two passes, it reports them first.
    #[inline(never)]
    fn make_room(&mut self) -> bool {
        if self.touches.len == 0 {
            return false;
        }
        let (all, center) = (self.touches.all(), self.center);
        let (floors, [real, covered]) = match self.pass {
            Pass::Only => (0, self.level.real_contacts(&self.touches, center, !S::MAY_BE_SHARP)),
            Pass::First => {
                self.touches.retain(self.level.floors(&self.touches));
                return false;
            }
            Pass::Second { floors } => {
                (floors, self.level.real_contacts(&self.touches, center, false))
            }
        };
        let is_enough = S::report(self, all & !covered & !Bits::below(floors).0, real);
        self.touches.len = floors;
        is_enough
    }

    /// Clips and reports the `wanted` contacts. Those that are not `real` get another normal first.
    #[inline(always)]
    pub(super) fn report_in<L: Lanes>(
        &mut self,
        wanted: u64,
        real: u64,
        clip: impl Fn(&WideTriangle<L>, &WideSeparation<L>) -> WideManifold<L>,
    ) -> bool {
        let touches = &self.touches;
        for first in touches.groups::<L>() {
            if wanted >> first & Bits::below(L::WIDTH).0 == 0 {
                continue;
            }
            let (touch, live, is_real) =
                (touches.group::<L>(first), mask::<L>(wanted >> first), mask::<L>(real >> first));
            let (mut separation, mut credible) = (touch.separation(), L::splat(f32::NEG_INFINITY));
            if !(live & !is_real).none() {
                let (normal, least) = mend(&touch, touches, real, self.center);
                separation = WideSeparation {
                    normal: Wide3::select(is_real, touch.normal, normal),
                    distance: L::select(is_real, touch.distance, L::splat(f32::INFINITY)),
                    ..separation
                };
                credible = L::select(is_real, credible, least);
            }
            let manifold = clip(&touch.triangle, &separation);
            let (lanes, mut found) =
                (live & manifold.points[0].distance.ge(credible), [None; MAX_WIDTH]);
            store_manifolds(&manifold, lanes, &mut found);
            for lane in Bits((lanes & manifold.points[0].is_present()).bits().into()) {
                let face = self.level.face_of(touches.index(first + lane) as usize);
                if let (Some(face), Some(manifold)) = (face, &found[lane % MAX_WIDTH]) {
                    if (self.stop)(face, manifold) {
                        return true;
                    }
                    self.least_reported = math::min(manifold.distance(), self.least_reported);
                    self.deepest = self.deepest.filter(|&(_, index)| index as usize != face.index);
                }
            }
        }
        false
    }
}

/// The lanes that have a bit.
#[inline(always)]
fn mask<L: Lanes>(bits: u64) -> L::Mask {
    L::from_fn(inlined!(|lane| f32::from((bits >> lane & 1) as u8))).gt(L::zero())
}
