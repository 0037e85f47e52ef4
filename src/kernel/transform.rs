//! Shapes under an affine map. Volumes grow by a bound on the rounding, so they hold the exact image.

use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::{FRAME, ROUNDOFF, UNDERFLOW};
use crate::math::{Affine, Vec3};
use crate::shape::{
    Aabb, Capsule, Cylinder, Frustum, Layout, Obb, Plane, Ray, Shape, Sphere, Triangle, Twin,
    WideAabb, WideCapsule, WideCylinder, WideObb, WidePlane, WideRay, WideSphere, WideTriangle,
    every_volume_is,
};

/// Marks the shapes that `transform` accepts. This trait is sealed.
pub trait Transform: Shape + Image {
    /// This shape under an affine map. Each shape's own `transform` says how it is rounded.
    #[must_use]
    fn transform(&self, map: impl Into<Affine>) -> Self {
        image(self, &map.into())
    }
}

fn image<S: Image>(shape: &S, map: &Affine) -> S {
    S::from_wide(S::image::<f32>(&shape.wide(), &Map::new::<S>(map)))
}

every_volume_is!(Transform);

pub(crate) trait Image: Layout {
    /// What `image` reads of a [`Map`] besides the matrix.
    const NEEDS: Needs;
    fn image<L: Lanes>(shape: &Self::WideTwin<L>, map: &Map<L>) -> Self::WideTwin<L>;
}

/// Which of the expensive parts of a [`Map`] a shape's transform needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    Nothing,
    Stretch,
    Inverse,
}

/// Bounds the rounding of a mapped coordinate, per unit of the summed magnitudes of its terms.
const SLACK: f32 = 6.0 * ROUNDOFF;

#[derive(Clone, Copy, Debug)]
pub struct Map<L> {
    axes: [Wide3<L>; 3],
    translation: Wide3<L>,
    stretch: L,
    /// The columns of the inverse matrix; NaN if there is none.
    inverse: [Wide3<L>; 3],
}

impl<L: Lanes> Map<L> {
    #[inline(always)]
    pub(crate) fn new<S: Image>(map: &Affine) -> Self {
        let inverse = if S::NEEDS == Needs::Inverse { map.inverse() } else { None };
        let [x, y, z] = map.axes;
        let [u, v, w] = inverse.map_or([Vec3::splat(f32::NAN); 3], |inverse| inverse.axes);
        Self {
            axes: [Wide3::splat(x), Wide3::splat(y), Wide3::splat(z)],
            translation: Wide3::splat(map.translation),
            stretch: L::splat(if S::NEEDS == Needs::Stretch { map.stretch() } else { 0.0 }),
            inverse: [Wide3::splat(u), Wide3::splat(v), Wide3::splat(w)],
        }
    }

    /// A radius that holds the image of a ball, about a centre that is off by `error`.
    #[inline(always)]
    fn radius(&self, radius: L, error: L) -> L {
        (radius * self.stretch + error).scale(1.0 + 4.0 * ROUNDOFF)
    }

    #[inline(always)]
    fn point(&self, point: Wide3<L>) -> Wide3<L> {
        point.combine(&self.axes) + self.translation
    }

    /// A bound on the distance between a point's image and the exact one.
    #[inline(always)]
    fn error(&self, point: Wide3<L>) -> L {
        let [x, y, z] = self.axes;
        let terms = point.abs().combine(&[x.abs(), y.abs(), z.abs()]) + self.translation.abs();
        // A map that flattens can leave terms so small that they, or their squares, underflow.
        (terms.length_squared() + L::splat(UNDERFLOW)).sqrt().scale(SLACK)
    }

    /// Where a product with one of the box's bounds may underflow, and so lose more than [`SLACK`].
    #[inline(always)]
    fn underflows(&self, aabb: &WideAabb<L>) -> L::Mask {
        let [x, y, z] = self.axes;
        let entry = least_nonzero(x).min(least_nonzero(y)).min(least_nonzero(z));
        (entry * least_nonzero(aabb.min).min(least_nonzero(aabb.max))).lt(L::splat(UNDERFLOW))
    }

    #[inline(always)]
    fn is_valid(&self) -> L::Mask {
        self.point(Wide3::all(L::splat(1.0))).is_number()
    }
}

/// The least magnitude among the coordinates, with zeros counting as one.
#[inline(always)]
fn least_nonzero<L: Lanes>(vector: Wide3<L>) -> L {
    let (Wide3 { x, y, z }, zero, one) = (vector.abs(), L::zero(), L::splat(1.0));
    L::select(x.gt(zero), x, one).min(L::select(y.gt(zero), y, one)).min(L::select(
        z.gt(zero),
        z,
        one,
    ))
}

#[inline(always)]
fn sphere_image<L: Lanes>(sphere: &WideSphere<L>, map: &Map<L>) -> WideSphere<L> {
    let radius = map.radius(sphere.radius, map.error(sphere.center));
    let image = WideSphere { center: map.point(sphere.center), radius };
    or_empty::<L, Sphere>(sphere.is_valid() & image.is_valid(), &image, &Sphere::EMPTY)
}

#[inline(always)]
fn capsule_image<L: Lanes>(capsule: &WideCapsule<L>, map: &Map<L>) -> WideCapsule<L> {
    let radius = map.radius(capsule.radius, map.error(capsule.a.abs().max(capsule.b.abs())));
    let image = WideCapsule { a: map.point(capsule.a), b: map.point(capsule.b), radius };
    or_empty::<L, Capsule>(capsule.is_valid() & image.is_valid(), &image, &Capsule::EMPTY)
}

#[inline(always)]
fn cylinder_image<L: Lanes>(cylinder: &WideCylinder<L>, map: &Map<L>) -> WideCylinder<L> {
    let error = map.error(cylinder.center.abs() + cylinder.reach());
    let image = super::cylinder::image(cylinder, &map.axes, map.point(cylinder.center), error);
    or_empty::<L, Cylinder>(cylinder.is_valid() & image.is_valid(), &image, &Cylinder::EMPTY)
}

/// Transforms a plane. The normal is mapped by the inverse transpose, which keeps the front in front
/// under a mirror too.
#[inline(always)]
fn plane_image<L: Lanes>(plane: &WidePlane<L>, map: &Map<L>) -> WidePlane<L> {
    let normal = plane.normal.along(&map.inverse);
    let length = normal.length();
    // A frustum's plane at infinity has a zero normal, and stays where it is.
    let length = L::select(length.le(L::zero()), L::splat(1.0), length);
    let normal = Wide3::new(normal.x / length, normal.y / length, normal.z / length);
    WidePlane { normal, offset: plane.offset / length + normal.dot(map.translation) }
}

/// The AABB around a transformed AABB, by Arvo, "Transforming Axis-Aligned Bounding Boxes" (Graphics Gems, 1990).
#[inline(always)]
fn aabb_image<L: Lanes>(aabb: &WideAabb<L>, map: &Map<L>) -> WideAabb<L> {
    let mut image = WideAabb::point(map.translation);
    // Allow for underflow only in the lanes where it can happen, so that a bound of zero stays zero.
    let floor = L::select(map.underflows(aabb), L::splat(UNDERFLOW), L::zero());
    let mut terms = WideAabb::point(map.translation.abs() + Wide3::all(floor));
    let (mut min, mut max) = (aabb.min, aabb.max);
    for axis in map.axes {
        let (a, b) = (product(axis, min.x), product(axis, max.x));
        let (low, high) = (a.min(b), a.max(b));
        image = WideAabb { min: image.min + low, max: image.max + high };
        terms = WideAabb { min: terms.min + low.abs(), max: terms.max + high.abs() };
        (min, max) = (min.rotated(), max.rotated());
    }
    WideAabb { min: image.min - terms.min.scale(SLACK), max: image.max + terms.max.scale(SLACK) }
        .or_empty(aabb.is_valid() & map.is_valid())
}

/// `axis * bound`, with NaN replaced by zero, so that zero times an infinite bound is zero.
#[inline(always)]
fn product<L: Lanes>(axis: Wide3<L>, bound: L) -> Wide3<L> {
    let (Wide3 { x, y, z }, zero) = (axis * bound, L::zero());
    Wide3::new(
        L::select(x.is_number(), x, zero),
        L::select(y.is_number(), y, zero),
        L::select(z.is_number(), z, zero),
    )
}

/// The OBB around a transformed OBB. The exact image is a parallelepiped, and the new axes follow its longest edge, and
/// then its widest face.
#[inline(always)]
fn obb_image<L: Lanes>(obb: &WideObb<L>, map: &Map<L>) -> WideObb<L> {
    let (half, [x, y, z]) = (obb.half_extents, obb.axes);
    let edges = [x.combine(&map.axes), y.combine(&map.axes), z.combine(&map.axes)];
    let lengths = Wide3::new(edges[0].length(), edges[1].length(), edges[2].length()).times(half);
    let y_leads = lengths.y.gt(lengths.x) & lengths.y.ge(lengths.z);
    let z_leads = lengths.z.gt(lengths.x) & lengths.z.gt(lengths.y);
    let [first, second, third] = turned(edges, y_leads, z_leads);
    let [_, second_half, third_half] =
        turned([Wide3::all(half.x), Wide3::all(half.y), Wide3::all(half.z)], y_leads, z_leads);

    let u = or_else(first.unit(), Wide3::splat(Vec3::X));
    let (w, v) = (u.cross(second), third.cross(u));
    let second_is_wider = (w.length() * second_half.x).ge(v.length() * third_half.x);
    // A cross product of nearly parallel edges is not quite perpendicular to them, so cross with `u` again.
    let spare =
        Wide3::select(u.x.abs().lt(L::splat(0.5)), Wide3::splat(Vec3::X), Wide3::splat(Vec3::Y));
    let across = Wide3::select(second_is_wider, w.unit().cross(u), v.unit());
    let w = u.cross(across);
    let w = Wide3::select(w.length_squared().gt(L::splat(0.25)), w, u.cross(spare)).unit();
    let axes = turned([u, w.cross(u).unit(), w], z_leads, y_leads);

    let local = [edges[0].along(&axes), edges[1].along(&axes), edges[2].along(&axes)];
    let reach = WideObb { axes: local, ..*obb }.reach();
    let slack = reach.sum().scale(FRAME / 2.0) + map.error(obb.center.abs() + obb.reach());
    let image =
        WideObb { center: map.point(obb.center), half_extents: reach + Wide3::all(slack), axes };
    or_empty::<L, Obb>(obb.is_valid() & image.is_valid(), &image, &Obb::EMPTY)
}

/// Brings the second or the third vector to the front, keeping their cyclic order.
#[inline(always)]
fn turned<L: Lanes>([x, y, z]: [Wide3<L>; 3], second: L::Mask, third: L::Mask) -> [Wide3<L>; 3] {
    [
        Wide3::select(second, y, Wide3::select(third, z, x)),
        Wide3::select(second, z, Wide3::select(third, x, y)),
        Wide3::select(second, x, Wide3::select(third, y, z)),
    ]
}

#[inline(always)]
fn or_else<L: Lanes>(vector: Wide3<L>, fallback: Wide3<L>) -> Wide3<L> {
    Wide3::select(vector.is_number(), vector, fallback)
}

#[inline(always)]
fn or_empty<L: Lanes, S: Layout>(
    valid: L::Mask,
    shape: &S::WideTwin<L>,
    empty: &S,
) -> S::WideTwin<L> {
    let mut fields = [L::zero(); Obb::FIELDS];
    shape.write(inlined!(|column, values| {
        fields[column] = L::select(valid, values, L::splat(empty.fields()[column]))
    }));
    Twin::read(inlined!(|column| fields[column]))
}

macro_rules! transforms {
    ($($(#[$doc:meta])* $shape:ty, $needs:ident => |$wide:ident, $map:ident| $image:expr;)*) => {$(
        impl Transform for $shape {}

        impl Image for $shape {
            const NEEDS: Needs = Needs::$needs;

            #[inline(always)]
            fn image<L: Lanes>($wide: &Self::WideTwin<L>, $map: &Map<L>) -> Self::WideTwin<L> {
                $image
            }
        }

        impl $shape {
            $(#[$doc])*
            #[must_use]
            pub fn transform(&self, map: impl Into<Affine>) -> Self {
                Transform::transform(self, map)
            }
        }
    )*};
}

transforms! {
    /// The image of this point, rounded to nearest.
    Vec3, Nothing => |point, map| map.point(*point);
    /// The images of the corners, rounded to nearest. A mirror turns the front to the other side.
    Triangle, Nothing => |triangle, map| {
        WideTriangle { a: map.point(triangle.a), b: map.point(triangle.b), c: map.point(triangle.c) }
    };
    /// The smallest sphere around the image, rounded outward: its radius grows by the map's largest
    /// stretch, under shear too. Empty stays empty.
    Sphere, Stretch => |sphere, map| sphere_image(sphere, map);
    /// The AABB around the image, rounded outward. Empty stays empty.
    Aabb, Nothing => |aabb, map| aabb_image(aabb, map);
    /// An OBB around the image, rounded outward; the image itself unless the map slants the box.
    /// Empty stays empty.
    Obb, Nothing => |obb, map| obb_image(obb, map);
    /// A capsule around the image, rounded outward: its radius grows by the map's largest stretch.
    /// Empty stays empty.
    Capsule, Stretch => |capsule, map| capsule_image(capsule, map);
    /// A cylinder around the image, rounded outward; the image itself unless the map slants it or makes it oval.
    /// Empty stays empty.
    Cylinder, Nothing => |cylinder, map| cylinder_image(cylinder, map);
    /// The image, rounded to nearest. The direction is mapped and not normalised, so a distance along
    /// the image means the same point as along this ray.
    Ray, Nothing => |ray, map| {
        WideRay { origin: map.point(ray.origin), direction: ray.direction.combine(&map.axes), ..*ray }
    };
    /// The image, rounded to nearest, with the same points in front. It is empty if the map has no
    /// [inverse](Affine::inverse).
    Plane, Inverse => |plane, map| plane_image(plane, map);
    /// The frustum of the images of the planes. It is empty if the map has no
    /// [inverse](Affine::inverse).
    Frustum, Inverse => |frustum, map| {
        let mut image = *frustum;
        for plane in &mut image.planes {
            *plane = plane_image(plane, map);
        }
        image
    };
}
