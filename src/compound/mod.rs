//! Several convex shapes under one placement.
//!
//! A compound is always its stored form, which `build` writes and `format` reads. `search` walks its tree, `pairs`
//! finds the parts of two shapes that are near each other, and `questions` and `contacts` ask about those.

mod build;
mod calls;
mod contacts;
mod figures;
mod format;
mod pairs;
mod patches;
mod questions;
mod search;
mod way_out;

#[cfg(feature = "alloc")]
pub use build::BakedCompound;
#[cfg(feature = "_c")]
pub(crate) use build::{Parts, VisitShape};
pub use contacts::CompoundContacts;
pub(crate) use contacts::{deepest_manifold, each_contact};
pub use format::CompoundLoadError;
use format::Sections;
pub(crate) use patches::{OwnParts, Side, StopAtParts};
pub(crate) use questions::{first_touching, hit, separation, swing, touch};

use crate::hull::{AnyConvex, OwnedConvex};
use crate::lanes::Backend;
use crate::math::{self, Affine, Placement, Vec3};
use crate::shape::{Aabb, Layout};

/// Several convex shapes that move as one: a car, a chair, a robot's link. It is borrowed from flash or memory.
///
/// Make one with [`new`](Self::new), `BakedCompound` or the `widehit` command. Each [placed](Self::placed) copy shares
/// the same data. It gives the answers of its [parts](Self::part) taken one by one, except that no contact comes from a
/// seam between two that lie flush, and that one which has sunk is pushed out as one body. The time follows the parts
/// that are near, and no query allocates or panics.
///
/// It is [`Convex`](crate::traits::Convex), so every search takes it. Its own calls also name what they have met, by
/// two indices: that of its own part, and that of the other shape's part or triangle. The second is zero for a convex
/// shape. Ties go to the lowest indices.
///
/// ```
/// use widehit::{Aabb, AnyShape, BakedCompound, Capsule, Sphere};
///
/// let handle = Capsule::new([0.0; 3], [0.0, 1.0, 0.0], 0.05);
/// let head = Aabb::new([-0.25, 1.0, -0.1], [0.25, 1.2, 0.1]);
/// let baked = BakedCompound::new(&[AnyShape::from(handle), head.into()])?;
/// let hammer = baked.compound().placed([4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0);
///
/// let ([part, _], gap) = hammer.separation(&Sphere::new([5.0, 1.1, 0.0], 0.25)).unwrap();
/// assert_eq!((part, gap.distance), (1, 0.5));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Compound<'a> {
    sections: Sections<'a>,
    /// The bounds of all the parts, in the compound's own frame.
    own_bounds: Aabb,
    placement: Placement,
    backend: Backend,
}

impl<'a> Compound<'a> {
    /// The most parts in a compound.
    pub const MAX_PARTS: usize = 1 << 18;

    fn opened(sections: Sections<'a>) -> Self {
        let own_bounds = sections.all_bounds();
        Self { sections, own_bounds, placement: Placement::IDENTITY, backend: Backend::best() }
    }

    /// A copy that is scaled, turned by the quaternion `[x, y, z, w]` of any length, and moved to `position`.
    ///
    /// That applies to the parts as they were given, and replaces any earlier placing. A negative scale mirrors them
    /// through their origin. If the scale or the quaternion is zero, or anything is not finite, the copy is empty.
    #[must_use]
    pub fn placed(
        &self,
        position: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        scale: f32,
    ) -> Self {
        self.at(Placement::turned(position.into(), rotation.into(), scale))
    }

    /// Like [`placed`](Self::placed), with the `axes` that x, y and z turn into. They are made orthonormal as by
    /// [`Obb::from_axes`](crate::Obb::from_axes), and may mirror the compound.
    #[must_use]
    pub fn placed_along(
        &self,
        position: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
        scale: f32,
    ) -> Self {
        self.at(Placement::along(position.into(), axes.map(Into::into), scale))
    }

    /// A copy with this `placement`. If its scale is not positive the copy is empty, since no query can be brought into
    /// such a frame.
    #[inline]
    pub(crate) fn at(&self, placement: Placement) -> Self {
        Self {
            placement: if placement.scale > 0.0 { placement } else { Placement::NOWHERE },
            ..*self
        }
    }

    #[inline]
    fn moved(&self, offset: Vec3) -> Self {
        Self {
            placement: Placement { position: self.placement.position + offset, ..self.placement },
            ..*self
        }
    }

    /// The same compound, whose tree and hulls run on `backend`.
    #[must_use]
    pub fn with_backend(&self, backend: Backend) -> Self {
        Self { backend, ..*self }
    }

    /// The map from the parts as they were given to where they are placed.
    #[inline]
    pub fn pose(&self) -> Affine {
        self.placement.affine()
    }

    /// The number of parts that it was built from.
    #[inline]
    pub fn len(&self) -> usize {
        self.sections.len()
    }

    /// Whether it has no part or no valid place, and so meets nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0 || self.placement.scale.is_nan()
    }

    /// Whether the two share their data and their place.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.sections.is_same(&other.sections)
            && math::is_same(&self.placement, &other.placement)
            && self.backend == other.backend
    }

    /// The part with this index, where it is placed.
    #[inline(never)]
    pub(crate) fn placed_part(&self, index: usize) -> Option<OwnedConvex<'a>> {
        Some(self.sections.part(index, self.backend)?.placed(&self.placement))
    }

    /// A quick AABB around the placed part with this `index`, from its stored bounds.
    #[inline]
    pub(crate) fn bounds_of(&self, index: usize) -> Aabb {
        self.sections.bounds_of(index).map_or(Aabb::EMPTY, |own| self.in_world(&own).aabb())
    }

    #[inline]
    fn placed_parts(&self) -> impl Iterator<Item = OwnedConvex<'a>> + Clone + use<'a> {
        let (this, len) = (*self, if self.is_empty() { 0 } else { self.len() });
        (0..len).filter_map(move |index| this.placed_part(index))
    }

    /// Whether it is not empty, and `test` accepts all its parts.
    #[inline]
    pub(crate) fn every_part(&self, test: &dyn Fn(&AnyConvex) -> bool) -> bool {
        !self.is_empty() && self.placed_parts().all(|part| test(&part.convex()))
    }

    /// The world-space OBB around `bounds`, which are in the compound's own frame.
    #[inline]
    fn in_world(&self, bounds: &Aabb) -> crate::Obb {
        crate::Obb::from_wide(crate::kernel::placed_box(&bounds.wide(), &self.placement))
    }
}

impl Default for Compound<'_> {
    /// The compound without a part.
    fn default() -> Self {
        Self::opened(Sections::default())
    }
}

debug_summary!(Compound<'_>, |it| parts: it.len(), pose: it.pose());
