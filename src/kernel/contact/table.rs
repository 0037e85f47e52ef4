//! What a pair of shapes must supply, and the form of its row.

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

/// The contacts of `a`, of this type, with `b`. Lanes with an empty shape hold anything.
pub(crate) trait Contacts<B: Core>: Core {
    fn separation<L: Lanes>(a: &Self::WideTwin<L>, b: &B::WideTwin<L>) -> WideSeparation<L>;

    /// Without more, one of the shapes is a sphere, which touches at a point.
    #[inline(always)]
    fn manifold<L: Lanes>(a: &Self::WideTwin<L>, b: &B::WideTwin<L>, margin: L) -> WideManifold<L> {
        WideManifold::single(&Self::separation(a, b), L::zero(), margin)
    }

    /// Moves `b`, in the `live` lanes. The normal is toward it.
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

    /// Where the distance of `separation` is infinite, only its normal counts.
    fn manifold_from<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L>;

    /// A shortcut to the point where a sweep has stopped the shape, with this `normal` toward it.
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
