//! Any convex shape by value, so that it can be moved: a part of a compound, or a shape in a swing.

use super::Hull;
use super::convex::{AnyConvex, Corners, PosedCore, ZERO};
use crate::kernel::{Body, InFrame};
use crate::lanes::{Narrow, Wide3};
use crate::math::{self, Placement, Vec3};
use crate::shape::{AsPrimitive, Primitive, Triangle, with_primitive};

#[derive(Clone, Copy)]
pub(crate) enum OwnedConvex<'a> {
    Primitive(Primitive),
    Hull(Hull<'a>),
}

impl<'a> From<AnyConvex<'a>> for OwnedConvex<'a> {
    #[inline]
    fn from(shape: AnyConvex<'a>) -> Self {
        match shape {
            AnyConvex::Primitive(primitive) => Self::Primitive(primitive),
            AnyConvex::Hull(hull) => Self::Hull(*hull),
        }
    }
}

impl<'a> OwnedConvex<'a> {
    #[inline(always)]
    pub(crate) fn convex(&self) -> AnyConvex<'_> {
        match self {
            Self::Primitive(primitive) => AnyConvex::Primitive(*primitive),
            Self::Hull(hull) => AnyConvex::Hull(hull),
        }
    }

    /// This shape, taken from the local frame of the placement `at` to the world and rounded to nearest. An AABB
    /// becomes an OBB.
    #[inline]
    pub(crate) fn placed(&self, at: &Placement) -> Self {
        match self {
            Self::Primitive(primitive) => {
                let placed: Option<Primitive> = with_primitive!(Kinds::PRIMITIVES, primitive,
                    volume => Some(volume.out_of_frame(at).primitive()),
                    Triangle { a, b, c } => {
                        Some(Triangle::new(at.world_point(*a), at.world_point(*b), at.world_point(*c)).primitive())
                    }
                );
                placed.map_or(*self, Self::Primitive)
            }
            Self::Hull(hull) => {
                let Placement { position, axes: [x, y, z], scale } = hull.placement();
                let axes = [at.turn(x), at.turn(y), at.turn(z)];
                Self::Hull(hull.centered(at.world_point(position), axes, scale * at.scale))
            }
        }
    }

    /// This shape in coordinates relative to `origin`. An AABB becomes an OBB.
    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Vec3) -> Self {
        match self {
            Self::Primitive(Primitive::Obb(obb)) => Self::Primitive(obb.moved(-origin).primitive()),
            _ => self.placed(&Placement { position: -origin, ..Placement::IDENTITY }),
        }
    }

    /// The centre and the radius of a ball around it, but for rounding; `None` if it is empty.
    #[inline(always)]
    pub(crate) fn ball(&self) -> Option<(Vec3, f32)> {
        let primitive = match self {
            Self::Hull(hull) => return (!hull.is_empty()).then(|| (hull.center(), hull.reach())),
            Self::Primitive(primitive) => primitive,
        };
        let (Corners { center, axes, disc, .. }, radius) = Corners::of(primitive);
        let [x, y, z] = [axes[0].dot(axes[0]), axes[1].dot(axes[1]), axes[2].dot(axes[2])];
        let rim = disc.map_or(0.0, |(_, radius)| radius);
        let is_empty: bool = with_primitive!(Kinds::PRIMITIVES, primitive, it => it.is_empty());
        (!is_empty).then(|| (center, math::sqrt(x + y + z + rim * rim) + radius))
    }

    /// The radius that grows its [corners](Self::corners) into the shape.
    #[inline]
    pub(crate) fn radius(&self) -> f32 {
        match self {
            Self::Primitive(primitive) => Corners::of(primitive).1,
            Self::Hull(hull) => hull.body.radius,
        }
    }

    /// The radius of some ball that fits inside.
    #[inline]
    pub(crate) fn thickness(&self) -> f32 {
        match self {
            Self::Primitive(it) => {
                with_primitive!(Kinds::PRIMITIVES, it, volume => volume.thickness(), _ => 0.0)
            }
            Self::Hull(hull) => hull.thickness(),
        }
    }

    #[inline]
    pub(crate) fn corners(&self) -> Corners<'a> {
        match self {
            Self::Primitive(primitive) => Corners::of(primitive).0,
            Self::Hull(hull) => {
                let Placement { position, axes: [x, y, z], scale } = hull.placement();
                let axes = [x * scale, y * scale, z * scale];
                Corners { blocks: hull.body.polytope.vertices, center: position, axes, disc: None }
            }
        }
    }
}

impl Hull<'_> {
    /// This hull with its [center](Self::center) at `center`, and with these axes and this scale.
    #[inline]
    pub(crate) fn centered(&self, center: Vec3, [x, y, z]: [Vec3; 3], scale: f32) -> Self {
        let (anchor, axes) =
            (Wide3::<f32>::splat(center), [Wide3::splat(x), Wide3::splat(y), Wide3::splat(z)]);
        let moved = self.with_body(PosedCore { anchor, offset: ZERO, axes, scale, ..self.body });
        let reach = if self.is_empty() { f32::NAN } else { moved.body.reach };
        Self { body: PosedCore { reach, ..moved.body }, ..moved }
    }

    /// The radius of some ball that fits inside.
    #[inline]
    pub(super) fn thickness(&self) -> f32 {
        let (_, height) = self.body.polytope.nearest_plane::<Narrow>(ZERO, self.body.scale);
        math::max(-height, 0.0) + self.body.radius
    }

    /// Its radius before scaling.
    #[inline]
    pub(crate) fn own_radius(&self) -> f32 {
        self.own_radius
    }
}
