//! The kinds of collider.

use super::Handle;
use super::edit::{Change, Editor};
use super::entry::Flags;
use super::hulls::HullTests;
use crate::Error;
use crate::bsp::{Bsp, PlacedBsp};
use crate::hull::{AnyConvex, Hull};
use crate::lanes::inlined;
use crate::math::is_same;
use crate::shape::{Aabb, Capsule, Obb, Sphere};

/// The shape of a collider, of whichever kind.
///
/// ```
/// use widehit::{Aabb, AnyShape, Layers, Sphere, VecWorld};
///
/// let props: [AnyShape; 2] = [Sphere::new([0.0; 3], 1.0).into(), Aabb::new([2.0; 3], [3.0; 3]).into()];
/// let mut world = VecWorld::new();
/// for prop in props {
///     let handle = world.insert(prop, Layers::ALL, 0)?;
///     assert_eq!(world.shape(handle)?.aabb(), prop.aabb());
/// }
/// # Ok::<(), widehit::Error>(())
/// ```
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

impl AnyShape<'_> {
    /// An AABB around it.
    pub fn aabb(&self) -> Aabb {
        with_volume!(AnyShape: self, volume => volume.aabb(),
            Self::Hull(hull) => hull.aabb(),
            Self::Level(level) => level.aabb(),
        )
    }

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

/// Marks what a collider can be: a sphere, AABB, OBB, capsule, [`Hull`], [`PlacedBsp`], a `&Bsp` where it was
/// baked, or an [`AnyShape`]. This trait is sealed.
///
/// A program links the tests of hulls only if it gives a world a `Hull` or an `AnyShape`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a collider")]
pub trait WorldShape<'a>: Store<'a> {}

pub(crate) trait Store<'a>: Sized {
    /// Gives each collider its shape. None of these is generic, so all can be precompiled.
    fn store(
        world: &mut Editor<'_, 'a>,
        colliders: &[Handle],
        shapes: &[Self],
    ) -> Result<(), Error>;
}

macro_rules! kinds {
    ($($kind:ident($shape:ty), $flags:expr, $bounds:expr, $is_same:expr $(, $hull_tests:expr)?;)*) => {
        $(
            impl<'a> From<$shape> for AnyShape<'a> {
                #[inline]
                fn from(shape: $shape) -> Self {
                    Self::$kind(shape)
                }
            }

            impl<'a> WorldShape<'a> for $shape {}

            impl<'a> Store<'a> for $shape {
                #[cfg_attr(not(precompile), inline)]
                fn store(world: &mut Editor<'_, 'a>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
                    $(world.state.hull_tests = Some($hull_tests);)?
                    world.set_each(colliders, shapes, $flags, inlined!(|stored, shape| match stored {
                        AnyShape::$kind(old) if $is_same(shape, old) => Change::None,
                        AnyShape::$kind(old) => {
                            *old = *shape;
                            Change::Move($bounds(shape))
                        }
                        other => {
                            *other = AnyShape::$kind(*shape);
                            Change::Kind(shape.aabb())
                        }
                    }))
                }
            }
        )*

        impl<'a> WorldShape<'a> for AnyShape<'a> {}

        impl<'a> Store<'a> for AnyShape<'a> {
            #[cfg_attr(not(precompile), inline)]
            fn store(world: &mut Editor<'_, 'a>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
                colliders.iter().zip(shapes).try_for_each(|(&collider, shape)| match shape {
                    $(Self::$kind(shape) => Store::store(world, &[collider], core::slice::from_ref(shape)),)*
                })
            }
        }
    };
}

kinds! {
    Sphere(Sphere), Flags::SHAPED, Sphere::aabb, is_same;
    Aabb(Aabb), Flags::NONE, Aabb::clone, is_same;
    Obb(Obb), Flags::SHAPED, Obb::aabb, is_same;
    Capsule(Capsule), Flags::SHAPED, Capsule::aabb, is_same;
    Hull(Hull<'a>), Flags::SHAPED, Hull::aabb, Hull::is_same, &HullTests::ALL;
    Level(PlacedBsp<'a>), Flags::SHAPED.with(Flags::LEVEL), PlacedBsp::aabb, is_same_level;
}

impl<'a> WorldShape<'a> for &'a Bsp<'a> {}

impl<'a> Store<'a> for &'a Bsp<'a> {
    fn store(
        world: &mut Editor<'_, 'a>,
        colliders: &[Handle],
        levels: &[Self],
    ) -> Result<(), Error> {
        let mut levels = colliders.iter().zip(levels);
        levels.try_for_each(|(&collider, &level)| {
            PlacedBsp::store(world, &[collider], &[level.into()])
        })
    }
}

fn is_same_level<'a>(a: &PlacedBsp<'a>, b: &PlacedBsp<'a>) -> bool {
    core::ptr::eq(a.level, b.level) && is_same(&a.placement, &b.placement)
}
