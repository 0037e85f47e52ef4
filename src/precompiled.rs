//! Compiles hot loops once, here.
//!
//! Generic code is compiled in the crate that calls it, with that crate's settings, and lane code is
//! hundreds of times slower without optimisation. A `static` is compiled in the crate that defines it.
//! So a call looks for its types among statics that point at instances of the loop. An optimising
//! caller folds the search away, and the linker drops the instances that nobody calls.
//!
//! The `compile-on-use` feature turns this off, for programs that would rather build sooner. So do the crate's unit
//! tests, which call few of the loops.

/// `precompiled!(search::<S> as fn(&S) -> bool, for [Sphere] [Aabb])` gives a pointer to
/// `search::<S>`. For the listed types it points into this crate.
#[cfg(not(any(test, feature = "compile-on-use")))]
macro_rules! precompiled {
    ($function:ident::<$($generic:ident),*> as $pointer:ty, for $([$($known:ty),*])*) => {{
        use core::any::{Any, TypeId};

        type Pointer<$($generic),*> = $pointer;
        let wanted = TypeId::of::<Pointer<$($generic),*>>();
        let instance: &dyn Any = $(if wanted == TypeId::of::<Pointer<$($known),*>>() {
            static INSTANCE: Pointer<$($known),*> = $function::<$($known),*>;
            &INSTANCE
        } else)* {
            &()
        };
        match instance.downcast_ref::<Pointer<$($generic),*>>() {
            Some(&instance) => instance,
            None => $function::<$($generic),*>,
        }
    }};
}

#[cfg(any(test, feature = "compile-on-use"))]
macro_rules! precompiled {
    ($function:ident::<$($generic:ident),*> as $pointer:ty, for $([$($known:ty),*])*) => {{
        $($(let _: Option<$known>;)*)*
        $function::<$($generic),*> as $pointer
    }};
}

pub(crate) use precompiled;
