//! The traits that a pair of shapes implements to have contacts, and the macros that implement them from a table.

use super::casts::by_steps;
use super::cores::Core;
use super::patch::WideManifold;
use super::separation::WideSeparation;
use super::touch::Touch;
use crate::kernel::sweep::{Blocked, Motion};
use crate::kernel::{Intersects, Mover, Shrink};
use crate::lanes::{Lanes, Wide3, inlined};
use crate::shape::{Layout, Triangle, WideTriangle};

pub(super) type Wide<S, L> = <S as Layout>::WideTwin<L>;

/// The contact kernels of `a`, of this type, with `b`. The results are meaningless in lanes with an empty shape.
pub(crate) trait Contacts<B: Core>: Core {
    fn separation<L: Lanes>(a: &Self::WideTwin<L>, b: &B::WideTwin<L>) -> WideSeparation<L>;

    /// The manifold of the shapes, if they are within `margin`. The default has one point, and serves
    /// pairs with a sphere.
    #[inline(always)]
    fn manifold<L: Lanes>(a: &Self::WideTwin<L>, b: &B::WideTwin<L>, margin: L) -> WideManifold<L> {
        WideManifold::single(&Self::separation(a, b), L::zero(), margin)
    }

    /// Sweeps `b` by `motion` against `a`, in the `live` lanes. The normal points toward `b`.
    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &Self::WideTwin<L>,
        b: &B::WideTwin<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        by_steps::<L, Self, B>(a, b, motion, live, inlined!(|a, b| Self::separation(a, b)))
    }

    /// A point on each of two shapes that a sweep has brought together.
    #[inline(always)]
    fn touch_points<L: Lanes>(
        a: &Self::WideTwin<L>,
        b: &B::WideTwin<L>,
        _: &Blocked<L>,
    ) -> [Wide3<L>; 2] {
        let WideSeparation { on_a, on_b, .. } = Self::separation(a, b);
        [on_a, on_b]
    }
}

/// The contacts of a level's triangle, which goes first, with a volume. They are found in two steps, so
/// that the level can change the normal between them.
pub(crate) trait OnTriangle: Core + Mover + Shrink + Intersects<Triangle> {
    fn separation_from<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
    ) -> WideSeparation<L>;

    /// The manifold of the triangle and the shape, given their `separation`. Where its distance is infinite, only
    /// its normal is used.
    fn manifold_from<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L>;

    /// Cheaply finds the point of the triangle at which a sweep has stopped the shape, in the lanes where it can.
    /// `normal` is the sweep's, and points toward the shape.
    fn touch<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
        normal: Wide3<L>,
    ) -> Touch<L>;
}

/// Implements [`Contacts`] for each pair. A row names the arguments that follow the two shapes.
macro_rules! contacts {
    ($(($a:ident: $first:ty, $b:ident: $second:ty) {
        separation: $separation:expr,
        $(manifold($margin:ident): $manifold:expr,)?
        $(sweep($motion:ident, $live:ident): $sweep:expr,)?
        $(touch_points($blocked:ident): $points:expr,)?
    })*) => {$(
        impl Contacts<$second> for $first {
            #[inline(always)]
            fn separation<L: Lanes>($a: &Wide<Self, L>, $b: &Wide<$second, L>) -> WideSeparation<L> {
                $separation
            }

            $(#[inline(always)]
            fn manifold<L: Lanes>($a: &Wide<Self, L>, $b: &Wide<$second, L>, $margin: L) -> WideManifold<L> {
                $manifold
            })?

            $(#[inline(always)]
            fn sweep<L: Lanes>(
                $a: &Wide<Self, L>, $b: &Wide<$second, L>, $motion: &Motion<Wide3<L>>, $live: L::Mask,
            ) -> Blocked<L> {
                $sweep
            })?

            $(#[inline(always)]
            fn touch_points<L: Lanes>(
                $a: &Wide<Self, L>, $b: &Wide<$second, L>, $blocked: &Blocked<L>,
            ) -> [Wide3<L>; 2] {
                $points
            })?
        }
    )*};
}

/// Implements [`OnTriangle`] for each volume. A row names the arguments that follow the two shapes.
macro_rules! on_triangle {
    ($(($it:tt: $volume:ty, $triangle:ident) {
        separation: $separation:expr,
        manifold($known:ident, $margin:ident): $manifold:expr,
        touch($normal:ident): $touch:expr,
    })*) => {$(
        impl OnTriangle for $volume {
            #[inline(always)]
            fn separation_from<L: Lanes>($it: &Wide<Self, L>, $triangle: &WideTriangle<L>) -> WideSeparation<L> {
                $separation
            }

            #[inline(always)]
            #[allow(unused_variables, reason = "a sphere's one point is that of its separation")]
            fn manifold_from<L: Lanes>(
                $it: &Wide<Self, L>, $triangle: &WideTriangle<L>, $known: &WideSeparation<L>, $margin: L,
            ) -> WideManifold<L> {
                $manifold
            }

            #[inline(always)]
            fn touch<L: Lanes>($it: &Wide<Self, L>, $triangle: &WideTriangle<L>, $normal: Wide3<L>) -> Touch<L> {
                $touch
            }
        }
    )*};
}

pub(super) use {contacts, on_triangle};
