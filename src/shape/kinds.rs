//! The one list of the kinds of volume, and the types and matches that are made from it.
//!
//! No match on a kind has a default, and each table of tests states that it covers the list. So a kind that is added
//! here fails to compile wherever it lacks something.

use super::{Sphere, Triangle};
use crate::math::Vec3;

/// Calls a macro with its own arguments, followed by the list of volume types.
macro_rules! with_volumes {
    ($($then:ident)::+!($($argument:tt)*)) => {
        $($then)::+! { $($argument)* Sphere, Aabb, Obb, Capsule, Cylinder }
    };
}

macro_rules! kinds {
    ($dollar:tt $($volume:ident),*) => {
        /// A kind of volume.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Kind {
            $($volume),*
        }

        impl Kind {
            pub(crate) const COUNT: usize = [$(Self::$volume),*].len();
            pub(crate) const ALL: [Self; Self::COUNT] = [$(Self::$volume),*];

            /// The kind's index in the list of volumes. The remainder shows the compiler that it is in range.
            #[inline(always)]
            pub(crate) fn index(self) -> usize {
                self as usize % Self::COUNT
            }
        }

        /// A convex shape that is plain data.
        #[derive(Clone, Copy)]
        pub(crate) enum Primitive {
            $($volume($crate::$volume),)*
            Triangle(Triangle),
        }

        $(impl AsPrimitive for $crate::$volume {
            const PRIMITIVE_KINDS: Kinds = Kinds::of(Kind::$volume);

            #[inline(always)]
            fn primitive(&self) -> Primitive {
                Primitive::$volume(*self)
            }
        })*

        /// `with_primitive!(KINDS, &primitive, volume => work, triangle => other_work)` is a match on a primitive that
        /// is known to be one of the [`Kinds`]. With one arm, that serves a triangle too.
        macro_rules! with_primitive {
            ($dollar kinds:expr, $dollar value:expr, $dollar name:ident => $dollar work:expr) => {
                with_primitive!($dollar kinds, $dollar value, $dollar name => $dollar work,
                    $dollar name => $dollar work)
            };
            ($dollar kinds:expr, $dollar value:expr, $dollar name:ident => $dollar work:expr,
                $dollar triangle:pat => $dollar other:expr) => {{
                use $crate::shape::{Kind, Kinds, Primitive, only_for};
                match $dollar value {
                    $(Primitive::$volume($dollar name) => {
                        only_for!($dollar kinds, Kinds::of(Kind::$volume), $dollar work)
                    })*
                    Primitive::Triangle($dollar triangle) => only_for!($dollar kinds, Kinds::TRIANGLE, $dollar other),
                }
            }};
        }

        /// `with_kind!(KINDS, kind, V => work)` evaluates `work` with `V` as the type of that [`Kind`].
        macro_rules! with_kind {
            ($dollar kinds:expr, $dollar kind:expr, $dollar name:ident => $dollar work:expr) => {{
                use $crate::shape::{Kind, Kinds, only_for};
                match $dollar kind {
                    $(Kind::$volume => only_for!($dollar kinds, Kinds::of(Kind::$volume), {
                        type $dollar name = $crate::$volume;
                        $dollar work
                    }),)*
                }
            }};
        }

        /// `every_volume_is!(A, B)` compiles only if each volume meets those bounds. `with each C` stands for `C<V>`,
        /// for every volume `V`.
        macro_rules! every_volume_is {
            (with each $dollar pair:ident) => { every_volume_is!($($dollar pair<$crate::$volume>),*); };
            ($dollar($dollar bound:path),+) => {
                const _: () = {
                    #[allow(dead_code, reason = "it is only checked")]
                    trait Required: $dollar($dollar bound +)+ {}
                    $(impl Required for $crate::$volume {})*
                };
            };
        }
    };
}

with_volumes!(kinds!($));

/// Evaluates `$work` for a shape of one `$kind`. `$work` is compiled only if that kind is among `$kinds`, in any
/// profile, so a program builds and links only the tests of the types that it queries with.
macro_rules! only_for {
    ($kinds:expr, $kind:expr, $work:expr) => {
        if const { $kinds.has($kind) } { $work } else { $crate::fixed::broken() }
    };
}

#[allow(clippy::single_component_path_imports, reason = "this gives the macros a path")]
pub(crate) use {every_volume_is, only_for, with_kind, with_primitive, with_volumes};

/// A bit set of the kinds of shape that a value of some type may be.
#[derive(Clone, Copy)]
pub(crate) struct Kinds(u32);

impl Kinds {
    pub(crate) const VOLUMES: Self = Self::first(Kind::COUNT);
    pub(crate) const TRIANGLE: Self = Self(1 << Kind::COUNT);
    pub(crate) const HULL: Self = Self(2 << Kind::COUNT);
    pub(crate) const LEVEL: Self = Self(4 << Kind::COUNT);
    pub(crate) const COMPOUND: Self = Self(8 << Kind::COUNT);
    pub(crate) const CONCAVE: Self = Self::LEVEL.and(Self::COMPOUND);
    pub(crate) const CYLINDER: Self = Self::of(Kind::Cylinder);
    /// The volumes whose tests every tree and world includes. Any other volume brings its own table of tests.
    pub(crate) const COMMON: Self = Self::VOLUMES.without(Self::CYLINDER);
    pub(crate) const PRIMITIVES: Self = Self::VOLUMES.and(Self::TRIANGLE);

    pub(crate) const fn of(kind: Kind) -> Self {
        Self(1 << kind as u32)
    }

    /// The first `count` kinds in the list of volumes.
    pub(crate) const fn first(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The kinds that this set's convex shapes have after a rotation: an AABB becomes an OBB. Levels and
    /// compounds are dropped.
    pub(crate) const fn turned(self) -> Self {
        let rest = self.without(Self::CONCAVE.and(Self::of(Kind::Aabb)));
        if self.has(Self::of(Kind::Aabb)) { rest.and(Self::of(Kind::Obb)) } else { rest }
    }

    pub(crate) const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A point, a volume or a triangle.
pub(crate) trait AsPrimitive {
    const PRIMITIVE_KINDS: Kinds;

    fn primitive(&self) -> Primitive;
}

impl AsPrimitive for Triangle {
    const PRIMITIVE_KINDS: Kinds = Kinds::TRIANGLE;

    #[inline(always)]
    fn primitive(&self) -> Primitive {
        Primitive::Triangle(*self)
    }
}

impl AsPrimitive for Vec3 {
    const PRIMITIVE_KINDS: Kinds = Sphere::PRIMITIVE_KINDS;

    #[inline(always)]
    fn primitive(&self) -> Primitive {
        Sphere::new(*self, 0.0).primitive()
    }
}
