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

use super::ghosts::mend;
use super::nearest::slack_of;
use super::touches::{TOGETHER, Touch, Touches};
use super::{Bsp, Face, Faces};
use crate::batch::Bits;
use crate::contact::{Collider, Manifold, Separation, store_manifolds};
use crate::kernel::{OnTriangle, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, dispatch, inlined};
use crate::math;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, AsShape, Capsule, Layout, Obb, Sphere, Triangle};

/// The triangles that one search of the level lists. With more, each pass searches again.
const LISTED: usize = 256;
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
    /// The manifold of each triangle that is within `margin` of a point or a volume. The triangle is the
    /// first shape, so the points are on the level and the normals point away from it.
    ///
    /// There are no ghosts: no normal comes from an edge or a corner inside a flat or concave surface,
    /// however it is cut into triangles. Such a triangle takes the surface's normal, or is left out if the
    /// shape does not lie over it. A negative or NaN margin counts as zero.
    pub fn contacts<S: AsShape<Shape: Collider>>(
        &self,
        shape: &S,
        margin: f32,
    ) -> LevelContacts<'_, S::Shape> {
        LevelContacts { level: self, shape: shape.as_shape(), margin: math::max(margin, 0.0) }
    }
}

impl<S: Collider> LevelContacts<'_, S> {
    /// Calls `visit` with each triangle and its manifold until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(Face, &Manifold) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        self.level.each_contact(&self.shape.as_volume(), self.margin, &mut |face, manifold| {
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
type Stop<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

impl Bsp<'_> {
    /// Ties go to the lowest index.
    pub(super) fn deepest_contact(&self, shape: &impl OnTriangle) -> Option<(Face, Separation)> {
        let mut deepest: Option<(Face, Separation)> = None;
        self.each_contact(shape, 0.0, &mut |face, manifold| {
            if deepest
                .is_none_or(|(best, found)| (manifold.distance(), face) < (found.distance, best))
            {
                deepest = Some((face, manifold.deepest()));
            }
            false
        });
        deepest
    }

    #[inline]
    fn each_contact<S: OnTriangle>(&self, shape: &S, margin: f32, stop: Stop) {
        precompiled!(search::<S> as fn(&Bsp, &S, f32, Stop), for [Sphere] [Aabb] [Obb] [Capsule])(
            self, shape, margin, stop,
        );
    }
}

#[inline(never)]
fn search<S: OnTriangle>(level: &Bsp, shape: &S, margin: f32, stop: Stop) {
    let bounds = shape.aabb();
    if bounds.is_empty() {
        return;
    }
    // An overlap test is far cheaper than a separation, and rules out most triangles near the shape.
    let near = level.query(&shape.inflated(math::min(margin, FARTHEST) + slack_of(&bounds)));
    let mut memory = [MaybeUninit::uninit(); LISTED];
    let mut listed = Stack::new(&mut memory);
    let are_few = !list(&near, &mut listed, &mut |_| true);
    if listed.len() == 0 {
        return;
    }

    let (touches, pass) = (Touches::NONE, Pass::Only);
    let mut search = Search {
        level,
        shape,
        bounds,
        margin,
        stop,
        touches,
        pass,
        deepest: None,
        least_reported: f32::INFINITY,
    };
    loop {
        let is_enough = !are_few && list(&near, &mut listed, &mut |full| search.offer(full));
        if is_enough || search.offer(listed.items()) || search.make_room() {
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
        search.offer(&[index]);
        search.report(1, 1);
    }
}

/// Puts the indices of `faces` in `listed`. When that is full it goes to `is_enough`, which may stop the search.
#[inline(always)]
fn list<S: OnTriangle>(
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

struct Search<'a, S> {
    level: &'a Bsp<'a>,
    shape: &'a S,
    bounds: Aabb,
    margin: f32,
    stop: Stop<'a>,
    touches: Touches,
    pass: Pass,
    /// The distance and the index of the deepest triangle, until that is reported.
    deepest: Option<(f32, u32)>,
    least_reported: f32,
}

/// Each method tells whether the caller has had enough.
impl<S: OnTriangle> Search<'_, S> {
    /// Keeps the triangles with these indices that are within the margin.
    #[inline(never)]
    fn offer(&mut self, indices: &[u32]) -> bool {
        let size =
            Some(self.bounds.size().max_abs()).filter(|size| size.is_finite()).unwrap_or(0.0);
        dispatch!(self.level.backend, L => {
            for group in indices.chunks(L::WIDTH) {
                let triangles = Triangle::gather::<L>(inlined!(|lane| self.level.triangle(*group.get(lane)? as usize)));
                let separation = S::separation_from(&self.shape.wide(), &triangles);
                let lanes = separation.is_within(self.margin) & L::first(group.len());
                if lanes.none() {
                    continue;
                }
                let columns = Touch::new(&triangles, &separation, size).columns();
                for lane in Bits(lanes.bits().into()) {
                    if self.touches.len == TOGETHER {
                        if self.pass == Pass::Only {
                            self.pass = Pass::First;
                        }
                        if self.make_room() {
                            return true;
                        }
                    }
                    let (distance, index) = (separation.distance.lane(lane), group.get(lane).copied().unwrap_or(0));
                    let is_new = !matches!(self.pass, Pass::Second { .. });
                    if is_new && self.deepest.is_none_or(|(least, _)| distance < least) {
                        self.deepest = Some((distance, index));
                    }
                    self.touches.push(index, &columns, lane);
                }
            }
            false
        })
    }

    /// Forgets all contacts but the floors. Unless this is the first of two passes, it reports them first.
    #[inline(never)]
    fn make_room(&mut self) -> bool {
        if self.touches.len == 0 {
            return false;
        }
        let (all, center) = (self.touches.all(), self.bounds.center());
        let (floors, [real, covered]) = match self.pass {
            Pass::Only => (0, self.level.real_contacts(&self.touches, center, true)),
            Pass::First => {
                self.touches.retain(self.level.floors(&self.touches));
                return false;
            }
            Pass::Second { floors } => {
                (floors, self.level.real_contacts(&self.touches, center, false))
            }
        };
        let is_enough = self.report(all & !covered & !Bits::below(floors).0, real);
        self.touches.len = floors;
        is_enough
    }

    /// Clips and reports the `wanted` contacts. Those that are not `real` get another normal first.
    #[inline(never)]
    fn report(&mut self, wanted: u64, real: u64) -> bool {
        let touches = &self.touches;
        dispatch!(self.level.backend, L => {
            for first in touches.groups::<L>() {
                if wanted >> first & Bits::below(L::WIDTH).0 == 0 {
                    continue;
                }
                let (touch, live, is_real) = (touches.group::<L>(first), mask::<L>(wanted >> first), mask::<L>(real >> first));
                let (mut separation, mut credible) = (touch.separation(), L::splat(f32::NEG_INFINITY));
                if !(live & !is_real).none() {
                    let (normal, least) = mend(&touch, touches, real, self.bounds.center());
                    separation = WideSeparation {
                        normal: Wide3::select(is_real, touch.normal, normal),
                        distance: L::select(is_real, touch.distance, L::splat(f32::INFINITY)),
                        ..separation
                    };
                    credible = L::select(is_real, credible, least);
                }
                let manifold = S::manifold_from(&self.shape.wide(), &touch.triangle, &separation, self.margin);
                let (lanes, mut found) = (live & manifold.points[0].distance.ge(credible), [None; MAX_WIDTH]);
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
        })
    }
}

/// The lanes that have a bit.
#[inline(always)]
fn mask<L: Lanes>(bits: u64) -> L::Mask {
    L::from_fn(inlined!(|lane| f32::from((bits >> lane & 1) as u8))).gt(L::zero())
}
