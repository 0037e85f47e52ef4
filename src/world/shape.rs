//! The kinds of collider.

use super::edit::{Change, Editor};
use super::entry::Flags;
use super::tables::WorldTables;
use super::{AnyWorldMemory, Handle, World};
use crate::Error;
use crate::bsp::{Bsp, PlacedBsp};
use crate::compound::Compound;
use crate::fixed::Assured;
use crate::hull::{AnyConvex, Hull};
use crate::kernel::{Body, Intersects, Sieve, Sifts};
use crate::lanes::inlined;
use crate::math::is_same;
use crate::narrow::{Held, Member, MemberKind, Piece, Toucher};
use crate::shape::{Aabb, Capsule, Cylinder, Kind, Layout, Obb, Shape, Sphere, with_volumes};

macro_rules! any_shape {
    ($($volume:ident),*) => {
        /// The shape of a collider, of whichever kind. It is [`Convex`](crate::traits::Convex), so any query takes
        /// it, and gives what it gives for the shape inside.
        ///
        /// A level in it answers as its own queries do. Two levels have every call but a manifold. No hull contains a
        /// level. A plane's `side` and a frustum's culling go by its bounds.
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
        /// assert!(!props[0].intersects(&props[1]) && world.view().overlaps(&props[1]));
        /// # Ok::<(), widehit::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        // With a plain tag, a world of zeros is a valid one.
        #[repr(u8)]
        pub enum AnyShape<'a> {
            $(
                #[doc = concat!("A volume: [`", stringify!($volume), "`].")]
                $volume($crate::$volume),
            )*
            /// A convex hull.
            Hull(Hull<'a>),
            /// A level. Only its triangles collide, and not the solid behind them.
            Level(PlacedBsp<'a>),
            /// Several convex shapes as one.
            Compound(Compound<'a>),
        }

        impl AnyShape<'_> {
            /// Borrows this shape for the narrow phase. `tests` are the tables of the world that holds it.
            #[inline(always)]
            pub(crate) fn held(&self, tests: WorldTables) -> Held<'_> {
                let shape = match self {
                    $(Self::$volume(volume) => AnyConvex::of(volume),)*
                    Self::Hull(hull) => AnyConvex::Hull(hull),
                    Self::Level(level) => return Held::Level(level),
                    Self::Compound(compound) => return Held::Compound(compound),
                };
                Held::Convex(Member { shape, tables: tests.pairs() })
            }

            #[inline(always)]
            pub(crate) fn is_height_field(&self) -> bool {
                matches!(self, Self::Level(level) if level.is_height_field())
            }

            /// The radius of the largest ball that fits inside a volume, or NaN for any other shape.
            #[inline(always)]
            pub(super) fn thickness(&self) -> f32 {
                match self {
                    $(Self::$volume(volume) => volume.thickness(),)*
                    Self::Hull(_) | Self::Level(_) | Self::Compound(_) => f32::NAN,
                }
            }

            /// The shape's kind, or `None` for a level or a compound; and its fields, which are empty unless it is a
            /// volume.
            #[inline(always)]
            pub(super) fn kind_and_fields(&self) -> (Option<MemberKind>, &[f32]) {
                match self {
                    $(Self::$volume(volume) => (Some(MemberKind::Volume(Kind::$volume)), volume.fields()),)*
                    Self::Hull(_) => (Some(MemberKind::Hull), &[]),
                    Self::Level(_) | Self::Compound(_) => (None, &[]),
                }
            }

            /// An AABB around it.
            pub fn aabb(&self) -> Aabb {
                match self {
                    $(Self::$volume(volume) => volume.aabb(),)*
                    Self::Hull(hull) => hull.aabb(),
                    Self::Level(level) => level.aabb(),
                    Self::Compound(compound) => compound.aabb(),
                }
            }

            /// An AABB around the shape, as from `aabb`. It goes through `tests`, the tables of the world that holds
            /// the shape, so that it links no code for kinds that the world lacks.
            #[inline]
            pub(crate) fn bounds(&self, tests: WorldTables) -> Aabb {
                match self.held(tests) {
                    Held::Convex(member) => member.own_bounds(),
                    Held::Level(level) => level.aabb(),
                    Held::Compound(compound) => tests.compounds().map(|it| (it.aabb)(compound)).assured(),
                }
            }
        }

        impl<S: Shape + Toucher> Sifts<S> for AnyShape<'_>
        where
            $($crate::$volume: Intersects<S>),*
        {
            fn sift<F: Sieve<S>>(&self, search: F) -> F::Found {
                match self {
                    $(Self::$volume(volume) => search.exact(volume),)*
                    Self::Hull(_) | Self::Level(_) | Self::Compound(_) => {
                        search.rough(&self.aabb(), &|it| it.is_touching(self, false))
                    }
                }
            }
        }
    };
}

with_volumes!(any_shape!());

/// Marks what a collider can be: any volume, a [`Hull`], a [`Compound`], a [`PlacedBsp`], a `&Bsp` where
/// it was baked, or an [`AnyShape`]. This trait is sealed.
///
/// A program links the tests of cylinders, of hulls and of compounds only if it gives a world such a shape.
/// A `Compound` and an `AnyShape` link all three.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a collider")]
pub trait WorldShape<'a>: Store<'a> {}

/// Marks what a collider of a world in the memory `M` can be: any [`WorldShape`], and in an `OwningWorld` a
/// `SharedShape` too. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a collider of this world",
    note = "any world takes a volume, a `Hull`, a `Compound`, a `&Bsp`, a `PlacedBsp` or an `AnyShape`",
    note = "only an `OwningWorld` takes a `SharedShape`, made from a volume, a height field or a baked shape"
)]
pub trait ShapeFor<'a, M>: StoreIn<'a, M> {}

pub(crate) trait StoreIn<'a, M>: Sized {
    fn store_in(world: &mut World<M>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error>;
}

#[diagnostic::do_not_recommend]
impl<'a, M: AnyWorldMemory<'a>, S: WorldShape<'a>> ShapeFor<'a, M> for S {}

impl<'a, M: AnyWorldMemory<'a>, S: WorldShape<'a>> StoreIn<'a, M> for S {
    #[inline]
    fn store_in(world: &mut World<M>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
        world.withdraw(colliders);
        S::store(&mut world.edit(), colliders, shapes)
    }
}

pub(crate) trait Store<'a>: Sized {
    /// The tables of tests that a world needs once it holds a shape of this type.
    const TABLES: WorldTables = WorldTables::NONE;

    fn into_any_shape(self) -> AnyShape<'a>;

    /// Gives each of the `colliders` its shape from `shapes`. No implementation is generic, so all can be precompiled.
    fn store(
        world: &mut Editor<'_, 'a>,
        colliders: &[Handle],
        shapes: &[Self],
    ) -> Result<(), Error>;
}

macro_rules! stores {
    ($($kind:ident($shape:ty), $flags:expr, $bounds:expr, $is_same:expr, $tables:expr;)*) => {
        $(
            impl<'a> From<$shape> for AnyShape<'a> {
                #[inline]
                fn from(shape: $shape) -> Self {
                    Self::$kind(shape)
                }
            }

            impl<'a> WorldShape<'a> for $shape {}

            impl<'a> Store<'a> for $shape {
                const TABLES: WorldTables = $tables;

                #[inline]
                fn into_any_shape(self) -> AnyShape<'a> {
                    self.into()
                }

                #[cfg_attr(not(precompile), inline)]
                fn store(world: &mut Editor<'_, 'a>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
                    world.state.tables.add(Self::TABLES);
                    if $flags.has(Flags::LEVEL) {
                        world.state.has_had_ground |= shapes.iter().any(|&it| AnyShape::from(it).is_height_field());
                    }
                    world.set_each(colliders, shapes, $flags, inlined!(|stored, shape| {
                        let is_move = match stored {
                            AnyShape::$kind(old) if $is_same(shape, old) => return Change::None,
                            AnyShape::$kind(old) => {
                                *old = *shape;
                                true
                            }
                            other => {
                                *other = AnyShape::$kind(*shape);
                                false
                            }
                        };
                        // Both arms above share this call, since bounds that round outward take a kilobyte of flash.
                        let bounds = $bounds(shape);
                        if is_move { Change::Move(bounds) } else { Change::Kind(bounds) }
                    }))
                }
            }
        )*

        impl<'a> WorldShape<'a> for AnyShape<'a> {}

        impl<'a> Store<'a> for AnyShape<'a> {
            const TABLES: WorldTables = Compound::TABLES;

            #[inline]
            fn into_any_shape(self) -> Self {
                self
            }

            #[cfg_attr(not(precompile), inline)]
            fn store(world: &mut Editor<'_, 'a>, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
                colliders.iter().zip(shapes).try_for_each(|(&collider, shape)| match shape {
                    $(Self::$kind(shape) => Store::store(world, &[collider], core::slice::from_ref(shape)),)*
                })
            }
        }
    };
}

stores! {
    Sphere(Sphere), Flags::SHAPED, Sphere::aabb, is_same, WorldTables::NONE;
    Aabb(Aabb), Flags::NONE, Aabb::clone, is_same, WorldTables::NONE;
    Obb(Obb), Flags::SHAPED, Obb::aabb, is_same, WorldTables::NONE;
    Capsule(Capsule), Flags::SHAPED, Capsule::aabb, is_same, WorldTables::NONE;
    Cylinder(Cylinder), Flags::SHAPED, Cylinder::aabb, is_same, WorldTables::CYLINDERS;
    Hull(Hull<'a>), Flags::SHAPED, Hull::aabb, Hull::is_same, WorldTables::HULLS;
    Level(PlacedBsp<'a>), Flags::SHAPED.with(Flags::LEVEL), PlacedBsp::aabb, PlacedBsp::is_same, WorldTables::NONE;
    Compound(Compound<'a>), Flags::SHAPED, Compound::aabb, Compound::is_same, WorldTables::COMPOUNDS;
}

impl<'a> WorldShape<'a> for &'a Bsp<'a> {}

impl<'a> Store<'a> for &'a Bsp<'a> {
    #[inline]
    fn into_any_shape(self) -> AnyShape<'a> {
        AnyShape::Level(self.into())
    }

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
