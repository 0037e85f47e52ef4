//! Whether a volume holds the whole of another shape.

use super::cylinder;
use super::line::Line;
use super::overlap::{Intersects, Overlap};
use super::spheres::within;
use super::volume::Solid;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{FRAME, ROUNDING};
use crate::shape::{
    Aabb, AsShape, Capsule, Cylinder, Layout, Obb, Shape, Sphere, Triangle, WideAabb, WideCapsule,
    WideObb, WideSphere, every_volume_is,
};

/// How a shape lies in a volume.
///
/// ```
/// # use widehit::{Aabb, Containment, Sphere};
/// let room = Aabb::new([-4.0; 3], [4.0; 3]);
/// let classes = [0.0, 4.0, 8.0].map(|x| room.classify(&Sphere::new([x, 0.0, 0.0], 1.0)));
/// assert_eq!(classes, [Containment::Contains, Containment::Intersects, Containment::Disjoint]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Containment {
    /// They share no point, as when either is empty.
    #[default]
    Disjoint,
    /// They touch, and part of the shape is outside.
    Intersects,
    /// The whole shape is in the volume, or on its surface.
    Contains,
}

impl Containment {
    #[inline(always)]
    pub(crate) fn new(touches: bool, holds: bool) -> Self {
        match (touches, holds) {
            (false, _) => Self::Disjoint,
            (true, false) => Self::Intersects,
            (true, true) => Self::Contains,
        }
    }
}

/// Marks the pairs of shapes that `contains` and `classify` accept. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit cannot tell whether `{Self}` contains `{Inner}`")]
pub trait Contains<Inner: Shape>: Intersects<Inner> + Hold<Inner> {
    /// Whether the whole of `inner` is in this volume, as for [`Sphere::contains`].
    #[inline]
    fn contains(&self, inner: &Inner) -> bool {
        self.classify(inner) == Containment::Contains
    }

    /// Whether `inner` is outside this volume, partly in it, or wholly in it.
    #[inline]
    fn classify(&self, inner: &Inner) -> Containment {
        let [touches, holds] = classify::<f32, Self, Inner>(&self.wide(), &inner.wide());
        Containment::new(touches, holds)
    }
}

pub(crate) trait Hold<Inner: Layout>: Layout {
    /// The lanes in which `outer` holds `inner`, given that neither is empty.
    fn hold<L: Lanes>(outer: &Self::WideTwin<L>, inner: &Inner::WideTwin<L>) -> L::Mask;
}

/// Two masks: the lanes in which the shapes touch, and those of them in which `outer` wholly contains `inner`.
#[inline(always)]
pub(crate) fn classify<L: Lanes, O: Contains<I>, I: Shape>(
    outer: &O::WideTwin<L>,
    inner: &I::WideTwin<L>,
) -> [L::Mask; 2] {
    let touches = O::overlap(outer, inner);
    if touches.none() { [touches; 2] } else { [touches, touches & O::hold(outer, inner)] }
}

macro_rules! containers {
    ($($shape:ty { $($inner:ty => |$a:ident, $b:ident| $test:expr;)* })*) => {$(
        containers!(@one $shape, Vec3, _outer, _point, L::everywhere());
        containers!(@one $shape, Triangle, outer, triangle, {
            <Self as Overlap<Vec3>>::overlap(outer, &triangle.a)
                & <Self as Overlap<Vec3>>::overlap(outer, &triangle.b)
                & <Self as Overlap<Vec3>>::overlap(outer, &triangle.c)
        });
        containers!(@one $shape, Capsule, outer, capsule, {
            let [a, b] = capsule.ends();
            <Self as Hold<Sphere>>::hold(outer, &a) & <Self as Hold<Sphere>>::hold(outer, &b)
        });
        $(containers!(@one $shape, $inner, $a, $b, $test);)*

        impl $shape {
            /// Whether the whole of `inner` is in this volume or on its surface. False if it is empty.
            ///
            /// It never misses, and may say yes if `inner` sticks out by less than
            /// [`TOLERANCE`](crate::TOLERANCE).
            #[inline]
            pub fn contains<Inner: AsShape>(&self, inner: &Inner) -> bool
            where
                Self: Contains<Inner::Shape>,
            {
                Contains::contains(self, &inner.as_shape())
            }

            /// Whether `inner` is outside this volume, partly in it, or wholly in it.
            #[inline]
            pub fn classify<Inner: AsShape>(&self, inner: &Inner) -> Containment
            where
                Self: Contains<Inner::Shape>,
            {
                Contains::classify(self, &inner.as_shape())
            }
        }
    )*};
    (@one $shape:ty, $inner:ty, $a:ident, $b:ident, $test:expr) => {
        impl Contains<$inner> for $shape {}

        impl Hold<$inner> for $shape {
            #[inline(always)]
            fn hold<L: Lanes>($a: &Self::WideTwin<L>, $b: &<$inner as Layout>::WideTwin<L>) -> L::Mask {
                $test
            }
        }
    };
}

containers! {
    Sphere {
        Sphere => |outer, inner| {
            let room = outer.radius.scale(1.0 + ROUNDING) - inner.radius;
            room.ge(L::zero()) & within(inner.center - outer.center, room)
        };
        Aabb => |sphere, aabb| within((sphere.center - aabb.min).max(aabb.max - sphere.center), sphere.radius);
        Obb => |sphere, obb| sphere_holds_obb(sphere, obb);
        Cylinder => |sphere, inner| cylinder::sphere_holds(sphere, inner);
    }
    Aabb {
        Sphere => |aabb, sphere| aabb_holds(aabb, sphere.center, Wide3::all(sphere.radius));
        Aabb => |outer, inner| outer.min.le(inner.min) & inner.max.le(outer.max);
        Obb => |aabb, obb| aabb_holds(aabb, obb.center, obb.reach().scale(1.0 - ROUNDING));
        Cylinder => |aabb, inner| aabb_holds(aabb, inner.center, inner.reach() - Wide3::all(inner.size().scale(FRAME)));
    }
    Obb {
        Sphere => |obb, sphere| obb_holds(obb, obb.local(sphere.center), Wide3::all(sphere.radius));
        Aabb => |obb, aabb| {
            let center = ((aabb.min - obb.center) + (aabb.max - obb.center)).scale(0.5);
            let [x, y, z] = obb.axes;
            obb_holds(obb, center.along(&obb.axes), aabb.half_extents().along(&[x.abs(), y.abs(), z.abs()]))
        };
        Obb => |outer, inner| {
            let inner = inner.in_frame_of(outer);
            obb_holds(outer, inner.center, inner.reach())
        };
        Cylinder => |obb, inner| {
            let [x, y, z] = obb.axes;
            let reach = Wide3::new(Cylinder::reach(inner, x), Cylinder::reach(inner, y), Cylinder::reach(inner, z));
            obb_holds(obb, obb.local(inner.center), reach)
        };
    }
    Capsule {
        Sphere => |capsule, sphere| capsule_holds(capsule, sphere.center - capsule.a, sphere.radius);
        Aabb => |capsule, aabb| capsule_holds_box(capsule, &WideObb::around(&aabb.relative_to(capsule.a)));
        Obb => |capsule, obb| capsule_holds_box(capsule, &obb.relative_to(capsule.a));
        Cylinder => |capsule, inner| cylinder::capsule_holds(capsule, inner);
    }
    Cylinder {
        Sphere => |outer, sphere| cylinder::holds_ball(outer, sphere.center - outer.center, sphere.radius);
        Aabb => |outer, aabb| cylinder::holds_box(outer, &WideObb::around(&aabb.relative_to(outer.center)));
        Obb => |outer, obb| cylinder::holds_box(outer, &obb.relative_to(outer.center));
        Cylinder => |outer, inner| cylinder::holds_cylinder(outer, inner);
    }
}

every_volume_is!(with each Contains);

/// The lanes in which the capsule contains a ball of this `radius`, whose `center` is relative to `capsule.a`.
#[inline(always)]
fn capsule_holds<L: Lanes>(capsule: &WideCapsule<L>, center: Wide3<L>, radius: L) -> L::Mask {
    let slack = (capsule.radius + capsule.axis().max_abs()).scale(ROUNDING);
    let room = capsule.radius + slack - radius;
    room.ge(L::zero()) & within(Line::new(capsule.axis()).nearest_to_point(center).1, room)
}

/// The lanes in which the capsule contains `obb`, which is relative to `capsule.a`. A capsule is convex, so it is
/// enough to test the corners.
#[inline(always)]
fn capsule_holds_box<L: Lanes>(capsule: &WideCapsule<L>, obb: &WideObb<L>) -> L::Mask {
    let mut holds = L::everywhere();
    for corner in 0..8 {
        holds = holds & capsule_holds(capsule, obb.corner(corner), L::zero());
    }
    holds
}

#[inline(always)]
fn sphere_holds_obb<L: Lanes>(sphere: &WideSphere<L>, obb: &WideObb<L>) -> L::Mask {
    within(obb.local(sphere.center).abs() + obb.half_extents, sphere.radius.scale(1.0 + FRAME))
}

/// The lanes in which `aabb` contains the box with this `center` and the half extents `reach`. Rounding is monotonic,
/// so the differences need no slack.
#[inline(always)]
fn aabb_holds<L: Lanes>(aabb: &WideAabb<L>, center: Wide3<L>, reach: Wide3<L>) -> L::Mask {
    reach.le((center - aabb.min).min(aabb.max - center))
}

/// The lanes in which `obb` contains the box with this `center` and the half extents `reach`, both in
/// the frame of `obb`.
#[inline(always)]
fn obb_holds<L: Lanes>(obb: &WideObb<L>, center: Wide3<L>, reach: Wide3<L>) -> L::Mask {
    (center.abs() + reach).le(obb.half_extents + Wide3::all(obb.half_extents.sum().scale(FRAME)))
}
