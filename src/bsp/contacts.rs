//! The manifolds of a shape with the triangles around it.
//!
//! The triangles near the shape are taken in a fixed order, so that it does not matter which tree found them.
//! Those within the margin are kept with their separations, and compared with each other (`ghosts`). Only then,
//! with its normal settled, is each clipped to a manifold.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::candidates::Candidates;
use super::ghosts::mend;
use super::nearest::with_slack;
use super::overlap::ROOM;
use super::path::Path;
use super::touches::{TOGETHER, Touch, Touches};
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::contact::{AsVolume, Collider, Manifold, Separation, store_manifolds};
use crate::kernel::{OnTriangle, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, dispatch, inlined};
use crate::math::{self, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, AsShape, Capsule, Layout, Obb, Sphere, Triangle};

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
    let (own, reach) = (with_slack(&bounds), Vec3::splat(margin));
    let path = Path::at_rest(level, &Aabb::new(own.min - reach, own.max + reach));
    let mut memory = [MaybeUninit::uninit(); ROOM];
    let mut near = Stack::new(&mut memory);
    let are_few = level.sort_few(&path, &|candidates| Bits::below(candidates.len()), &mut near);
    if near.len() == 0 {
        return;
    }

    let mut search =
        Search { level, shape, bounds, margin, stop, touches: Touches::NONE, are_all: true };
    let is_enough = if are_few {
        search.offer(near.items())
    } else {
        // Only triangles that really touch come in the same order from both trees.
        let touched = |candidates: &Candidates| {
            let mut touched = 0;
            dispatch!(level.backend, L => candidates.for_each_group::<L>(inlined!(|triangles, live, first| {
                touched |= (S::separation_from(&shape.wide(), triangles).is_within(margin) & live).bits() << first;
            })));
            Bits(touched.into())
        };
        near.truncate(0);
        level.list(&path, &touched, &mut |face| {
            near.push_if(true, face.index as u32);
            if near.len() < TOGETHER {
                return false;
            }
            let is_enough = search.offer(near.items());
            near.truncate(0);
            is_enough
        }) || search.offer(near.items())
    };
    if !is_enough {
        search.report();
    }
}

struct Search<'a, S> {
    level: &'a Bsp<'a>,
    shape: &'a S,
    bounds: Aabb,
    margin: f32,
    stop: Stop<'a>,
    touches: Touches,
    /// Whether the shape has no other contacts, so far.
    are_all: bool,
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
                        self.are_all = false;
                        if self.report() {
                            return true;
                        }
                    }
                    self.touches.push(group.get(lane).copied().unwrap_or(0), &columns, lane);
                }
            }
            false
        })
    }

    /// Reports the contacts that are kept, and forgets them.
    #[inline(never)]
    fn report(&mut self) -> bool {
        if self.touches.len == 0 {
            return false;
        }
        let real = self.level.real_contacts(&self.touches, self.are_all);
        // Triangles that cut through each other can rule out every normal. Any is better than none.
        let reported =
            self.clip(real).or_else(|| self.are_all.then(|| self.clip(self.touches.all()))?);
        self.touches.len = 0;
        reported == Some(true)
    }

    /// Gives `None` if it found nothing to report.
    #[inline(never)]
    fn clip(&mut self, real: u64) -> Option<bool> {
        let (touches, mut reported) = (&self.touches, None);
        dispatch!(self.level.backend, L => {
            for first in touches.groups::<L>() {
                let (touch, live) = (touches.group::<L>(first), L::first(touches.len - first));
                let is_real = L::from_fn(inlined!(|lane| f32::from((real >> first >> lane & 1) as u8))).gt(L::zero());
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
                            return Some(true);
                        }
                        reported = Some(false);
                    }
                }
            }
            reported
        })
    }
}
