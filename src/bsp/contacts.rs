//! The manifolds of a shape with the triangles around it.
//!
//! The triangles near the shape are taken in a fixed order, so that it does not matter which tree found them.
//! Those within the margin are kept with their separations, and compared with each other (`ghosts`). Only then,
//! with its normal settled, is each clipped to a manifold.
//!
//! A shape may have more contacts than there is room for. Then a first pass keeps only its floors, and a second
//! reports the contacts some at a time, each time compared with those floors too.

use core::mem::MaybeUninit;

use super::ghosts::mend;
use super::overlap::StopAtFace;
use super::path::slack_of;
use super::touches::{TOGETHER, TriangleContact, TriangleContacts};
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::contact::{Manifold, store_manifolds};
use crate::kernel::{WideManifold, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, inlined};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, WideTriangle};

/// The triangles that one search of the level lists. With more, each pass searches again, which changes no
/// result. Without SIMD the stack is short.
const LISTED: usize = if f32::SHORT_CIRCUIT { 256 } else { 1024 };
/// A margin that takes in any level, and has a square.
const FARTHEST: f32 = (1_u64 << 32) as f32;

/// Takes each contact in turn, and tells whether that was enough.
pub(crate) type StopAtContact<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

/// A shape whose contacts are searched for.
pub(super) trait ContactShape: Sized {
    /// Whether it may have an acute corner. That can leave a triangle over an edge, and yet not touch the neighbour.
    const MAY_BE_SHARP: bool = false;

    /// Its bounds, and a point well inside it.
    fn bounds_and_center(&self) -> (Aabb, Vec3);
    /// Offers `stop` the triangles that may be within `distance` of it, and tells whether that took one.
    fn near(&self, level: &Bsp, distance: f32, stop: StopAtFace) -> bool;
    /// [`ContactSearch::offer_in`], in the lanes that suit the shape.
    fn offer(search: &mut ContactSearch<Self>, indices: &[u32]) -> bool;
    /// [`ContactSearch::report_in`], in the lanes that suit the shape.
    fn report(search: &mut ContactSearch<Self>, wanted: u64, real: u64) -> bool;
}

/// Tells whether `stop` took one.
#[inline(never)]
pub(super) fn search<S: ContactShape>(
    level: &Bsp,
    shape: &S,
    margin: f32,
    stop: StopAtContact,
) -> bool {
    let (bounds, center) = shape.bounds_and_center();
    if bounds.is_empty() {
        return false;
    }
    // An overlap test is far cheaper than a separation, and rules out most triangles near the shape.
    let distance = math::min(margin, FARTHEST) + slack_of(&bounds);
    let near = |stop: StopAtFace| shape.near(level, distance, stop);
    let mut memory = [MaybeUninit::uninit(); LISTED];
    let mut listed = Stack::new(&mut memory);
    let are_few = !list(&near, &mut listed, &mut |_| true);
    if listed.len() == 0 {
        return false;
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
            return true;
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
        return S::report(&mut search, 1, 1);
    }
    false
}

/// Puts the indices of the triangles that are `near` in `listed`. When that is full it goes to `is_enough`, which may
/// stop the search.
#[inline(always)]
fn list(
    near: &impl Fn(StopAtFace) -> bool,
    listed: &mut Stack<u32>,
    is_enough: &mut dyn FnMut(&[u32]) -> bool,
) -> bool {
    listed.truncate(0);
    near(&mut |face| {
        if listed.len() == LISTED {
            if is_enough(listed.items()) {
                return true;
            }
            listed.truncate(0);
        }
        listed.push_if(true, face.index as u32);
        false
    })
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
            let triangles = self.level.gather::<L>(group);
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
