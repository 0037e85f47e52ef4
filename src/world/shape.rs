//! The kinds of collider.

use super::Handle;
use super::edit::Editor;
use super::hulls::HullTests;
use crate::Error;
use crate::bsp::{Bsp, PlacedBsp};
use crate::hull::{AnyConvex, Hull};
use crate::shape::{Aabb, Capsule, Layout, Obb, Sphere};

/// The shape of a collider, of whichever kind.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
// With a plain tag, a world of zeros is a valid one.
#[repr(u8)]
pub enum AnyShape<'a> {
    /// A sphere.
    Sphere(Sphere),
    /// An AABB.
    Aabb(Aabb),
    /// An OBB.
    Obb(Obb),
    /// A capsule.
    Capsule(Capsule),
    /// A convex hull.
    Hull(Hull<'a>),
    /// A level. Only its triangles collide, and not the solid behind them.
    Level(PlacedBsp<'a>),
}

impl AnyShape<'_> {
    /// `None` for a level.
    #[inline]
    pub(crate) fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(match self {
            Self::Sphere(sphere) => AnyConvex::Sphere(*sphere),
            Self::Aabb(aabb) => AnyConvex::Aabb(*aabb),
            Self::Obb(obb) => AnyConvex::Obb(*obb),
            Self::Capsule(capsule) => AnyConvex::Capsule(*capsule),
            Self::Hull(hull) => AnyConvex::Hull(hull),
            Self::Level(_) => return None,
        })
    }
}

/// Evaluates `$work` with `$volume` as a reference to the shape, if that is a volume, and else `$other`.
macro_rules! with_volume {
    ($kinds:ident: $shape:expr, $volume:ident => $work:expr, $($rest:pat => $other:expr),+ $(,)?) => {
        match $shape {
            $kinds::Sphere($volume) => $work,
            $kinds::Aabb($volume) => $work,
            $kinds::Obb($volume) => $work,
            $kinds::Capsule($volume) => $work,
            $($rest => $other),+
        }
    };
}

pub(crate) use with_volume;

/// Marks what a collider can be: a sphere, AABB, OBB, capsule, [`Hull`], [`PlacedBsp`], a `&Bsp` where it was
/// baked, or an [`AnyShape`]. This trait is sealed.
///
/// A program links the tests of hulls only if it gives a world a `Hull` or an `AnyShape`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a collider")]
pub trait WorldShape<'a>: Store<'a> {}

pub(crate) trait Store<'a> {
    /// Gives a collider this shape. None of these is generic, so all are compiled in this crate.
    fn store_in(&self, world: &mut Editor<'_, 'a>, handle: Handle) -> Result<(), Error>;
}

macro_rules! kinds {
    ($($kind:ident($shape:ty), |$new:ident, $old:ident| $is_same:expr $(, $hull_tests:expr)?;)*) => {
        $(
            impl<'a> WorldShape<'a> for $shape {}

            impl<'a> Store<'a> for $shape {
                fn store_in(&self, world: &mut Editor<'_, 'a>, handle: Handle) -> Result<(), Error> {
                    let (shape, $new) = (&mut world.slot(handle)?.shape, self);
                    let is_same = matches!(shape, AnyShape::$kind($old) if $is_same);
                    *shape = AnyShape::$kind(*self);
                    if !is_same {
                        $(world.state.hull_tests = Some($hull_tests);)?
                        world.note_move(handle.index, &self.aabb(), super::entry::Kind::$kind);
                    }
                    Ok(())
                }
            }
        )*

        impl<'a> WorldShape<'a> for AnyShape<'a> {}

        impl<'a> Store<'a> for AnyShape<'a> {
            fn store_in(&self, world: &mut Editor<'_, 'a>, handle: Handle) -> Result<(), Error> {
                match self {
                    $(Self::$kind(shape) => shape.store_in(world, handle),)*
                }
            }
        }
    };
}

kinds! {
    Sphere(Sphere), |new, old| is_same(new, old);
    Aabb(Aabb), |new, old| is_same(new, old);
    Obb(Obb), |new, old| is_same(new, old);
    Capsule(Capsule), |new, old| is_same(new, old);
    Hull(Hull<'a>), |new, old| new.is_same(old), &HullTests::ALL;
    Level(PlacedBsp<'a>), |new, old| core::ptr::eq(new.level, old.level) && new.placement == old.placement;
}

impl<'a> WorldShape<'a> for &'a Bsp<'a> {}

impl<'a> Store<'a> for &'a Bsp<'a> {
    fn store_in(&self, world: &mut Editor<'_, 'a>, handle: Handle) -> Result<(), Error> {
        PlacedBsp::from(*self).store_in(world, handle)
    }
}

/// It compares bits, so a shape with a NaN can be at rest too.
#[inline(always)]
fn is_same<S: Layout>(a: &S, b: &S) -> bool {
    a.fields().iter().zip(b.fields()).fold(0, |bits, (a, b)| bits | a.to_bits() ^ b.to_bits()) == 0
}
