//! From the kind of a shape or a batch, which C gives at run time, to code for its type.
//!
//! A function thus links the code of every kind that it takes. Each kind is a feature, so that firmware can do
//! without some.

use bytemuck::must_cast;
pub(crate) use widehit::{Aabb, Capsule, Hull, Obb, Sphere, Triangle};

use crate::opaque::open;
use crate::pointers::input;
use crate::shapes::{WhPlacedHull, WhPlacedLevel, WhShape, WhShapeFields};
use crate::status::Outcome;

pub(crate) use widehit::PlacedBsp as Level;

/// The kinds of shape. The first four are *volumes*.
pub const WH_SPHERE: u32 = 1;
pub const WH_AABB: u32 = 2;
pub const WH_OBB: u32 = 3;
pub const WH_CAPSULE: u32 = 4;
pub const WH_TRIANGLE: u32 = 5;
pub const WH_HULL: u32 = 6;
pub const WH_LEVEL: u32 = 7;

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
    Obb, WH_OBB, cfg!(feature = "obb"), |fields| must_cast(fields.obb);
    Capsule, WH_CAPSULE, cfg!(feature = "capsule"), |fields| must_cast(fields.capsule);
    Triangle, WH_TRIANGLE, cfg!(feature = "triangle"), |fields| must_cast(fields.triangle);
    Hull<'static>, WH_HULL, cfg!(feature = "hull"), |fields| {
        let WhPlacedHull { hull, position, rotation, scale } = fields.hull;
        open(hull)?.placed(position, rotation, scale)
    };
    Level<'static>, WH_LEVEL, true, |fields| {
        let WhPlacedLevel { level, position, rotation, scale } = fields.level;
        open(level)?.placed(position, rotation, scale)
    };
}

/// A shape for which the caller has vouched.
#[derive(Clone, Copy)]
pub(crate) struct AnyShape<'a>(&'a WhShape);

#[inline(always)]
pub(crate) unsafe fn any_shape<'a>(shape: *const WhShape) -> Outcome<AnyShape<'a>> {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { input(shape).map(AnyShape) }
}

impl AnyShape<'_> {
    #[inline(always)]
    pub(crate) fn kind(self) -> u32 {
        self.0.kind
    }

    #[inline(always)]
    pub(crate) fn get<K: Kind>(self) -> Outcome<K> {
        admit::<K>(self.kind())?;
        // SAFETY: the kind says that this member is in use, and the caller of `any_shape` has vouched for it.
        unsafe { K::read(&self.0.r#as) }
    }
}

/// It always fails for a kind that is not built in, so the compiler drops whatever follows.
#[inline(always)]
pub(crate) fn admit<K: Kind>(kind: u32) -> Outcome {
    use crate::status::{WhStatus, require};

    require(kind == K::NUMBER, WhStatus::WH_WRONG_KIND)?;
    require(K::IS_BUILT_IN, WhStatus::WH_NOT_BUILT_IN)
}

/// `with_kind!(shape: volume | Hull => work)` evaluates `work` with `shape` as the library's type, if it is a volume
/// or a hull. Otherwise it returns from the function with the reason. It takes a batch too.
macro_rules! with_kind {
    ($name:ident: volume $(| $more:ident)* => $work:expr) => {
        with_kind!($name: Sphere | Aabb | Obb | Capsule $(| $more)* => $work)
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
