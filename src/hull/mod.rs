//! Convex hulls: building them, and their tests.
//!
//! Whatever a hull meets becomes a polytope too (`convex`), in the hull's frame (`pair`). Then `distance` finds how
//! far apart the two are, `depth` how far they overlap, `patch` where they touch, and `sweep` when.
//!
//! Lanes `L` hold the vertices or faces of one polytope. Lanes `P` hold pairs: one, or those of a group (`groups`).

#[cfg(feature = "alloc")]
mod build;
mod contacts;
mod contain;
mod convex;
pub(crate) mod cylinder;
mod depth;
mod distance;
mod format;
mod groups;
mod many;
mod mass;
mod mixed;
mod outline;
mod owned;
mod pair;
mod patch;
mod planes;
mod polytope;
mod portal;
mod posing;
mod queries;
mod rays;
mod rounds;
mod side;
mod simplex;
mod skin;
mod supports;
mod surface;
mod sweep;
mod to_world;
mod way_out;

#[cfg(feature = "alloc")]
pub use build::BakedHull;
pub(crate) use convex::{AnyConvex, Corners, Scratch};
use convex::{PosedCore, ZERO};
pub use format::HullLoadError;
pub(crate) use groups::GROUP;
pub(crate) use mixed::{InBulk, manifolds, separations, touches};
pub(crate) use owned::OwnedConvex;
use polytope::{Polytope, Vector, number};
pub(crate) use queries::{hit_between, manifold_between, separation_between, touch};

use crate::lanes::Backend;
use crate::math::{self, Affine, DVec3, Placement, Vec3};
use crate::shape::{Layout, WideObb};

/// A convex hull, borrowed from flash or memory, in some place.
///
/// Build one with `BakedHull` or the `widehit` command, and open it with [`from_bytes`](Self::from_bytes). Each
/// [placed](Self::placed) copy shares the same data. No query allocates, panics or recurses.
///
/// ```
/// use widehit::{BakedHull, Ray, Sphere};
///
/// let baked = BakedHull::cylinder(0.5, 1.0, 16)?;
/// let barrel = baked.hull().placed([4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 2.0);
///
/// let ball = Sphere::new([4.0, 2.0, 0.0], 0.5);
/// assert!(!ball.intersects(&barrel));
/// assert!((barrel.separation(&ball).unwrap().distance - 0.5).abs() < 1e-5);
/// assert_eq!(Ray::new([4.0, 9.0, 0.5], [0.0, -1.0, 0.0]).cast(&barrel).unwrap().distance, 8.0);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Hull<'a> {
    body: PosedCore<'a>,
    /// The polytope's origin, in the frame of the points that it was built from. `own_reach` is its reach before
    /// scaling.
    origin: Vector,
    own_reach: f32,
    /// The radius before scaling.
    own_radius: f32,
    backend: Backend,
}

impl<'a> Hull<'a> {
    /// The most vertices in a hull.
    pub const MAX_VERTICES: usize = 256;

    fn new(polytope: Polytope<'a>, origin: Vector, own_reach: f32) -> Self {
        let reach = if polytope.vertex_count == 0 { f32::NAN } else { own_reach };
        let body = PosedCore { polytope, anchor: origin, reach, ..PosedCore::EMPTY };
        Self { body, origin, own_reach, own_radius: 0.0, backend: Backend::best() }
    }

    /// A copy that also holds all within `radius` of its faces, in every query. That replaces any earlier radius.
    ///
    /// It is in the lengths of the points as they were built, so [placing](Self::placed) keeps it and scales it. If it
    /// is negative or not finite, the copy is empty. [`vertices`](Self::vertices) and [`faces`](Self::faces) leave it
    /// out.
    ///
    /// ```
    /// # use widehit::{Aabb, BakedHull};
    /// let core = BakedHull::from_points(&Aabb::new([-0.75; 3], [0.75; 3]).corners())?;
    /// let die = core.hull().rounded(0.25);
    /// assert!(die.intersects(&[1.0, 0.0, 0.0]) && !die.intersects(&[0.95; 3]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn rounded(&self, radius: f32) -> Self {
        let own_radius = if radius >= 0.0 { radius + 0.0 } else { f32::NAN };
        Self { own_radius, ..*self }.with_body(self.body)
    }

    /// The radius by which it is [rounded](Self::rounded), as it is placed.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.body.radius
    }

    /// This hull in the place and at the scale of a `body`. It is empty if that place is not valid.
    #[inline]
    fn with_body(&self, body: PosedCore<'a>) -> Self {
        let (reach, radius) = (self.own_reach * body.scale, self.own_radius * body.scale);
        let place = (body.anchor.abs() + body.offset.abs()).max_element();
        let is_valid = body.polytope.vertex_count > 0
            && (body.anchor + body.offset).is_number()
            && (place + reach + radius).is_finite();
        let reach = if is_valid { reach } else { f32::NAN };
        Self { body: PosedCore { reach, radius, ..body }, ..*self }
    }

    /// A copy that is scaled, turned by the quaternion `[x, y, z, w]` of any length, and moved to `position`.
    ///
    /// That applies to the points as they were built, and replaces any earlier placing. A negative scale mirrors
    /// them through their origin. If the quaternion is zero, or anything is not finite, the copy is empty.
    ///
    /// ```
    /// # use widehit::{Aabb, BakedHull};
    /// let baked = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners())?;
    /// let cube = baked.hull().placed([10.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 2.0);
    /// assert!(cube.aabb().abs_diff_eq(&Aabb::new([8.0, -2.0, -2.0], [12.0, 2.0, 2.0]), 1e-3));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use]
    pub fn placed(
        &self,
        position: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        scale: f32,
    ) -> Self {
        self.posed(Placement::turned(position.into(), rotation.into(), scale))
    }

    /// Like [`placed`](Self::placed), with the `axes` that x, y and z turn into. They are made orthonormal as by
    /// [`Obb::from_axes`](crate::Obb::from_axes), and may mirror the hull.
    #[must_use]
    pub fn placed_along(
        &self,
        position: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
        scale: f32,
    ) -> Self {
        self.posed(Placement::along(position.into(), axes.map(Into::into), scale))
    }

    pub(crate) fn posed(&self, Placement { position, axes, scale }: Placement) -> Self {
        let axes: [Vector; 3] = axes.map(|axis| axis.wide());
        let center = DVec3::from(position) + self.turned_origin(&axes) * f64::from(scale);
        let anchor = center.narrow();
        let offset = (center - DVec3::widen(anchor)).narrow();
        self.with_body(PosedCore { anchor, offset, axes, scale, ..self.body })
    }

    /// The map from the points that it was built from to where they are placed, rounded to nearest.
    ///
    /// ```
    /// # use widehit::{BakedHull, Vec3};
    /// let cone = BakedHull::cone(1.0, 2.0, 16)?;
    /// let pose = cone.hull().placed([4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 2.0).pose();
    /// assert!(pose.translation.abs_diff_eq(&Vec3::new(4.0, 0.0, 0.0), 1e-6) && pose.axes[1] == Vec3::Y * 2.0);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn pose(&self) -> Affine {
        let PosedCore { anchor, offset, axes, scale, .. } = self.body;
        let center = DVec3::widen(anchor) + DVec3::widen(offset);
        let position = (center - self.turned_origin(&axes) * f64::from(scale)).round();
        Placement { position, ..self.placement() }.affine()
    }

    /// The polytope's `origin`, rotated to these `axes` in `f64`.
    fn turned_origin(&self, axes: &[Vector; 3]) -> DVec3 {
        let turned = |axis: usize| DVec3::widen(axes[axis]) * f64::from(self.origin.on(axis));
        turned(0) + turned(1) + turned(2)
    }

    /// This hull in the local coordinates of `frame`. Its centre is not rounded, however far that frame's origin is.
    pub(crate) fn in_frame_of(&self, frame: &Placement) -> Self {
        let PosedCore { anchor, offset, axes, scale, reach, .. } = self.body;
        let center = Placement { scale: 1.0, ..*frame }
            .affine()
            .preimage(DVec3::widen(anchor) + DVec3::widen(offset));
        let center = center * f64::from(frame.scale).recip();
        let (anchor, axes) =
            (center.narrow(), axes.map(|axis| frame.turn_back(axis.into()).wide()));
        let (offset, scale, reach) =
            ((center - DVec3::widen(anchor)).narrow(), scale / frame.scale, reach / frame.scale);
        let radius = self.body.radius / frame.scale;
        Self {
            body: PosedCore { anchor, offset, axes, scale, reach, radius, ..self.body },
            ..*self
        }
    }

    /// A frame at the hull's centre that moves, turns and scales with it.
    pub(crate) fn placement(&self) -> Placement {
        Placement {
            position: self.center(),
            axes: self.body.axes.map(Vec3::from),
            scale: self.body.scale,
        }
    }

    /// A box that holds the hull and moves with it, as for a [volume](crate::kernel::Carried).
    #[inline]
    pub(crate) fn carriage(&self) -> WideObb<f32> {
        let PosedCore { anchor, offset, axes, .. } = self.body;
        WideObb { center: anchor + offset, half_extents: Vector::all(self.reach()), axes }
    }

    /// Whether the two share their data, their radius and their place.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let center = |Self { body, .. }: &Self| [body.anchor, body.offset].map(Vec3::from);
        core::ptr::eq(self.body.polytope.vertices, other.body.polytope.vertices)
            && math::is_same(&center(self), &center(other))
            && math::is_same(&self.placement(), &other.placement())
            && math::is_same(&self.own_radius, &other.own_radius)
            && self.backend == other.backend
    }

    /// The normal of the face that looks most nearly along `direction`, and a point of its plane.
    pub(crate) fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        let PosedCore { polytope, axes, scale, .. } = &self.body;
        let local = direction.wide::<f32>().along(axes);
        let (normal, offset) =
            polytope.plane(polytope.best_face::<f32>(|normal, _| normal.dot(local)));
        let point = normal * (offset * scale + self.body.radius);
        (normal.combine(axes).into(), self.body.to_world(point, 1.0).into())
    }

    /// The same hull, to be tested on `backend`. Of two hulls, the first one's counts.
    #[must_use]
    pub fn with_backend(&self, backend: Backend) -> Self {
        Self { backend, ..*self }
    }

    /// Whether it has no vertex or no valid place, and so meets nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.body.reach.is_nan()
    }

    /// The radius of a ball about the [center](Self::center) that holds the hull.
    pub(crate) fn reach(&self) -> f32 {
        self.body.reach + self.body.radius
    }

    /// The mean of the vertices.
    pub(crate) fn center(&self) -> Vec3 {
        (self.body.anchor + self.body.offset).into()
    }

    /// The corners, where they are placed, rounded to nearest.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + use<'a> {
        let (body, len) =
            (self.body, if self.is_empty() { 0 } else { self.body.polytope.vertex_count });
        (0..len).map(move |index| body.to_world(body.polytope.vertex(index), body.scale).into())
    }

    /// The faces, each as the indices of its [vertices](Self::vertices). Those run counter-clockwise as seen from
    /// outside, unless the hull is mirrored. A flat hull has two faces, and a segment or a point has none.
    pub fn faces(
        &self,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone + use<'a>> + Clone + use<'a>
    {
        let (polytope, len) =
            (self.body.polytope, if self.is_empty() { 0 } else { self.body.polytope.face_count() });
        let polygons =
            (0..len).map(move |face| polytope.corners_of(face)).filter(|corners| corners.len() > 2);
        polygons.map(|corners| corners.iter().map(|&[vertex, _]| number(vertex)))
    }
}

impl Default for Hull<'_> {
    /// The empty hull.
    fn default() -> Self {
        Self::new(Polytope::EMPTY, ZERO, 0.0)
    }
}

debug_summary!(Hull<'_>, |it| vertices: it.vertices().len(), radius: it.radius(), aabb: it.aabb());
