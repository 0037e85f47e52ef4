//! The manifolds of a shape with the triangles around it.
//!
//! Ghosts are found by comparing contacts with each other (see `ghosts`), so the contacts are gathered
//! first, and sorted so that it does not matter which tree found them. If there are too many for that, they
//! are taken some at a time, in the order of `overlap`.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::ghosts::{self, Touch};
use super::nearest::with_slack;
use super::path::Path;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::contact::{Collider, Kernel, Manifold, Rows, Separation};
use crate::lanes::{MAX_WIDTH, Stack};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, AsShape, Layout};

/// The contacts that are compared with each other. It is the same on every processor, as the results must be.
const TOGETHER: usize = 32;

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
        self.level.each_contact(&Body::new(&self.shape), self.margin, &mut |face, manifold| {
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

/// A shape of any type, so that what follows is compiled once.
pub(super) struct Body<'a> {
    pub fields: &'a [f32],
    pub bounds: Aabb,
    manifolds: Kernel<Manifold>,
    pub slanted: Option<Kernel<Manifold>>,
}

impl<'a> Body<'a> {
    #[inline]
    pub(super) fn new<S: Collider>(shape: &'a S) -> Self {
        let manifolds = S::LEVEL_MANIFOLD_KERNEL;
        Self { fields: shape.fields(), bounds: shape.aabb(), manifolds, slanted: S::SLANTED_KERNEL }
    }
}

/// Takes each contact in turn, and tells whether that was enough.
type Stop<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

impl Bsp<'_> {
    /// Ties go to the lowest index.
    pub(super) fn deepest_contact(&self, body: &Body) -> Option<(Face, Separation)> {
        let mut deepest: Option<(Face, Separation)> = None;
        self.each_contact(body, 0.0, &mut |face, manifold| {
            if deepest
                .is_none_or(|(best, found)| (manifold.distance(), face) < (found.distance, best))
            {
                deepest = Some((face, manifold.deepest()));
            }
            false
        });
        deepest
    }

    #[inline(never)]
    fn each_contact(&self, body: &Body, margin: f32, stop: Stop) {
        if body.bounds.is_empty() {
            return;
        }
        let (own, reach) = (with_slack(&body.bounds), Vec3::splat(margin));
        let path = Path::at_rest(self, &Aabb::new(own.min - reach, own.max + reach));
        let manifolds = |candidates: &Candidates| {
            let (mut found, triangles) = ([None; MAX_WIDTH], Rows::Each(candidates.table()));
            let out = found.get_mut(..candidates.len()).unwrap_or_default();
            body.manifolds.run(
                &[triangles, Rows::One(body.fields), Rows::NONE],
                margin,
                self.backend,
                out,
            );
            found
        };

        let mut memory = [MaybeUninit::uninit(); TOGETHER];
        let mut touches = Stack::<Touch>::new(&mut memory);
        let gathered = self.candidates(&path, Order::Any, &mut |candidates| {
            for (position, manifold) in manifolds(candidates).iter().enumerate() {
                let index = candidates.index(position) as usize;
                if let (Some(manifold), Some(face)) = (manifold, self.face_of(index))
                    && touches.items().iter().all(|touch| touch.face != face)
                {
                    if touches.len() == TOGETHER {
                        return ControlFlow::Break(());
                    }
                    touches
                        .push_if(true, Touch::new(face, candidates.triangle(position), manifold));
                }
            }
            ControlFlow::Continue(Interest { latest: path.end, inset: 0.0 })
        });
        if gathered.is_continue() {
            ghosts::remove(self, body, margin, touches.items(), true);
            let mut last = None;
            // There are few, and they are large, so each turn looks for the next and none is moved.
            while let Some(next) = touches
                .items()
                .iter()
                .filter(|touch| Some(touch.face) > last)
                .min_by_key(|touch| touch.face)
                && !next.report(stop)
            {
                last = Some(next.face);
            }
            return;
        }

        touches.truncate(0);
        let mut flush = |touches: &mut Stack<Touch>| {
            ghosts::remove(self, body, margin, touches.items(), false);
            let is_enough = touches.items().iter().any(|touch| touch.report(stop));
            touches.truncate(0);
            is_enough
        };
        let touched = |candidates: &Candidates| {
            Bits(
                manifolds(candidates)
                    .iter()
                    .rev()
                    .fold(0, |bits, found| bits << 1 | u64::from(found.is_some())),
            )
        };
        let is_enough = self.list(&path, &touched, &mut |face| {
            if let Some(triangle) = self.triangle(face.index)
                && let Some(manifold) =
                    body.manifolds.once([triangle.fields(), body.fields, &[]], margin)
            {
                touches.push_if(true, Touch::new(face, triangle, &manifold));
            }
            touches.len() == TOGETHER && flush(&mut touches)
        });
        if !is_enough {
            flush(&mut touches);
        }
    }
}
