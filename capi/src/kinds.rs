//! From the kind of a shape or a batch, which C gives at run time, to code for its type.
//!
//! A function thus links the code of every kind that it takes. Each kind is a feature, so that firmware can do
//! without some.

use bytemuck::must_cast;
pub(crate) use widehit::{Aabb, Capsule, Compound, Cylinder, Hull, Obb, Sphere, Triangle};

use crate::opaque::open;
use crate::pointers::{input, inputs};
use crate::shapes::{WhPlacedCompound, WhPlacedHull, WhPlacedLevel, WhShape, WhShapeFields};
use crate::status::Outcome;

pub(crate) use widehit::PlacedBsp as Level;

/// The kinds of shape. A *volume* is a sphere, an AABB, an OBB, a capsule or a cylinder, and a *solid* is a volume, a
/// hull or a compound.
pub const WH_SPHERE: u32 = 1;
pub const WH_AABB: u32 = 2;
pub const WH_OBB: u32 = 3;
pub const WH_CAPSULE: u32 = 4;
pub const WH_TRIANGLE: u32 = 5;
pub const WH_HULL: u32 = 6;
pub const WH_LEVEL: u32 = 7;
pub const WH_CYLINDER: u32 = 8;
pub const WH_COMPOUND: u32 = 9;

pub(crate) trait Kind: Sized {
    const NUMBER: u32;
    const IS_BUILT_IN: bool;

    /// The `fields` must be in use for this kind, and keep the rules for pointers.
    unsafe fn read(fields: &WhShapeFields) -> Outcome<Self>;
}

macro_rules! kinds {
    ($($kind:ty, $number:ident, $is_built_in:expr, |$fields:ident| $read:expr;)*) => {$(
        impl Kind for $kind {
            const NUMBER: u32 = $number;
            const IS_BUILT_IN: bool = $is_built_in;

            #[inline]
            unsafe fn read($fields: &WhShapeFields) -> Outcome<Self> {
                // SAFETY: the caller vouches for the member of the union, and for any pointer in it.
                Ok(unsafe { $read })
            }
        }
    )*};
}

kinds! {
    Sphere, WH_SPHERE, cfg!(feature = "sphere"), |fields| must_cast(fields.sphere);
    Aabb, WH_AABB, cfg!(feature = "aabb"), |fields| must_cast(fields.aabb);
    Obb, WH_OBB, cfg!(feature = "obb"), |fields| must_cast(fields.obb.value);
    Capsule, WH_CAPSULE, cfg!(feature = "capsule"), |fields| must_cast(fields.capsule);
    Cylinder, WH_CYLINDER, cfg!(feature = "cylinder"), |fields| must_cast(fields.cylinder);
    Triangle, WH_TRIANGLE, cfg!(feature = "triangle"), |fields| must_cast(fields.triangle);
    Hull<'static>, WH_HULL, cfg!(feature = "hull"), |fields| {
        let WhPlacedHull { hull, position, rotation, scale } = fields.hull;
        open(hull)?.placed(position, rotation, scale)
    };
    Compound<'static>, WH_COMPOUND, cfg!(feature = "compound"), |fields| {
        let WhPlacedCompound { compound, position, rotation, scale } = fields.compound;
        open(compound)?.placed(position, rotation, scale)
    };
    Level<'static>, WH_LEVEL, true, |fields| {
        let WhPlacedLevel { level, position, rotation, scale } = fields.level;
        open(level)?.as_collider()?.placed(position, rotation, scale)
    };
}

/// `with_kind!(shape: volume | Hull => work)` evaluates `work` with `shape` as the library's type, if it is a volume
/// or a hull. Otherwise it returns from the function with the reason. It takes a batch too.
macro_rules! with_kind {
    ($name:ident: solid $(| $more:ident)* => $work:expr) => {
        with_kind!($name: volume | Hull | Compound $(| $more)* => $work)
    };
    ($name:ident: volume $(| $more:ident)* => $work:expr) => {
        with_kind!($name: Sphere | Aabb | Obb | Capsule | Cylinder $(| $more)* => $work)
    };
    ($name:ident: $($kind:ident)|+ => $work:expr) => {
        match $name.kind() {
            $(<$crate::kinds::$kind as $crate::kinds::Kind>::NUMBER => {
                let $name = $name.get::<$crate::kinds::$kind>()?;
                $work
            })+
            _ => return Err($crate::status::WhStatus::WH_WRONG_KIND),
        }
    };
}

pub(crate) use with_kind;

/// A shape for which the caller has vouched.
#[repr(transparent)]
pub(crate) struct Given(WhShape);

#[inline(always)]
pub(crate) unsafe fn given<'a>(shape: *const WhShape) -> Outcome<&'a Given> {
    // SAFETY: the two types have one layout, and the caller keeps the rules for pointers.
    unsafe { input(shape.cast()) }
}

#[inline(always)]
pub(crate) unsafe fn all_given<'a>(first: *const WhShape, len: usize) -> Outcome<&'a [Given]> {
    // SAFETY: as in `given`.
    unsafe { inputs(first.cast(), len) }
}

impl Given {
    #[inline(always)]
    pub(crate) fn kind(&self) -> u32 {
        self.0.kind.value
    }

    #[inline(always)]
    pub(crate) fn get<K: Kind>(&self) -> Outcome<K> {
        admit::<K>(self.kind())?;
        // SAFETY: the kind says that this member is in use, and the caller of `given` has vouched for it.
        unsafe { K::read(&self.0.r#as) }
    }

    /// A solid or a level, as the library's shape of any kind.
    #[inline]
    pub(crate) fn as_any(&self) -> Outcome<widehit::AnyShape<'static>> {
        let shape: &Self = self;
        Ok(with_kind!(shape: solid | Level => shape.into()))
    }

    /// The object and the place of a hull, a compound or a level.
    #[inline(always)]
    pub(crate) fn placing(&self) -> Option<WhPlacedHull> {
        let (WH_HULL | WH_COMPOUND | WH_LEVEL) = self.kind() else { return None };
        // SAFETY: the kind says that one of three members is in use, and those have one layout.
        Some(unsafe { self.0.r#as.hull })
    }
}

/// It always fails for a kind that is not built in, so the compiler drops whatever follows.
#[inline(always)]
pub(crate) fn admit<K: Kind>(kind: u32) -> Outcome {
    use crate::status::{WhStatus, require};

    require(kind == K::NUMBER, WhStatus::WH_WRONG_KIND)?;
    require(K::IS_BUILT_IN, WhStatus::WH_NOT_BUILT_IN)
}
