//! Shapes under an affine map. Volumes grow by a bound on the rounding, so they hold the exact image.

use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, ROUNDOFF, UNDERFLOW};
use crate::math::{Affine, Vec3};
use crate::shape::{
    Aabb, Layout, Obb, Shape, Sphere, Triangle, Twin, WideAabb, WideObb, WideSphere, WideTriangle,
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

pub(crate) trait Image: Layout {
    /// Whether `image` reads [`Map::stretch`], which takes an eigen-solver.
    const STRETCHES: bool;
    fn image<L: Lanes>(shape: &Self::WideTwin<L>, map: &Map<L>) -> Self::WideTwin<L>;
}

/// Bounds the rounding of a mapped coordinate, per unit of its terms.
const SLACK: f32 = 6.0 * ROUNDOFF;

#[derive(Clone, Copy, Debug)]
pub struct Map<L> {
    axes: [Wide3<L>; 3],
    translation: Wide3<L>,
    stretch: L,
}

impl<L: Lanes> Map<L> {
    #[inline(always)]
    pub(crate) fn new<S: Image>(map: &Affine) -> Self {
        let [x, y, z] = map.axes;
        Self {
            axes: [Wide3::splat(x), Wide3::splat(y), Wide3::splat(z)],
            translation: Wide3::splat(map.translation),
            stretch: L::splat(if S::STRETCHES { map.stretch() } else { 0.0 }),
        }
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
    let radius =
        (sphere.radius * map.stretch + map.error(sphere.center)).scale(1.0 + 4.0 * ROUNDOFF);
    let image = WideSphere { center: map.point(sphere.center), radius };
    or_empty::<L, Sphere>(sphere.is_valid() & image.is_valid(), &image, &Sphere::EMPTY)
}

/// Arvo, "Transforming Axis-Aligned Bounding Boxes" (Graphics Gems, 1990).
#[inline(always)]
fn aabb_image<L: Lanes>(aabb: &WideAabb<L>, map: &Map<L>) -> WideAabb<L> {
    let mut image = WideAabb::point(map.translation);
    // Only where it is needed, so that a bound of zero stays zero.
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

/// A product in which zero outweighs an infinite bound.
#[inline(always)]
fn product<L: Lanes>(axis: Wide3<L>, bound: L) -> Wide3<L> {
    let (Wide3 { x, y, z }, zero) = (axis * bound, L::zero());
    Wide3::new(
        L::select(x.is_number(), x, zero),
        L::select(y.is_number(), y, zero),
        L::select(z.is_number(), z, zero),
    )
}

/// The image is a slanted box. The new frame follows its longest edge, and then its widest face.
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
    // A cross product of nearly parallel edges is not quite at right angles, so take another.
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
fn or_empty<L: Lanes, S: Layout>(valid: L::Mask, shape: &S::WideTwin<L>, empty: &S) -> S::WideTwin<L> {
    let mut fields = [L::zero(); Obb::FIELDS];
    shape.write(
        #[inline(always)]
        |column, values| {
            fields[column] = L::select(valid, values, L::splat(empty.fields()[column]))
        },
    );
    Twin::read(
        #[inline(always)]
        |column| fields[column],
    )
}

macro_rules! transforms {
    ($($(#[$doc:meta])* $shape:ty, $stretches:literal => |$wide:ident, $map:ident| $image:expr;)*) => {$(
        impl Transform for $shape {}

        impl Image for $shape {
            const STRETCHES: bool = $stretches;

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
    Vec3, false => |point, map| map.point(*point);
    /// The images of the corners, rounded to nearest. A mirror turns the front to the other side.
    Triangle, false => |triangle, map| {
        WideTriangle { a: map.point(triangle.a), b: map.point(triangle.b), c: map.point(triangle.c) }
    };
    /// The smallest sphere around the image, rounded outward: its radius grows by the map's largest
    /// stretch, under shear too. Empty stays empty.
    Sphere, true => |sphere, map| sphere_image(sphere, map);
    /// The AABB around the image, rounded outward. Empty stays empty.
    Aabb, false => |aabb, map| aabb_image(aabb, map);
    /// An OBB around the image, rounded outward; the image itself unless the map slants the box.
    /// Empty stays empty.
    Obb, false => |obb, map| obb_image(obb, map);
}
