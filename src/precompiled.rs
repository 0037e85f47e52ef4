//! Chooses the crate in which the hot loops are compiled.
//!
//! Generic code is compiled in the crate that calls it, with that crate's settings. That suits a release build,
//! which then pays only for the loops that it uses. But a game's debugging build often optimises its dependencies
//! and not itself, and lane code is hundreds of times slower without optimisation. So in any optimised profile but
//! `release`, `build.rs` sets `cfg(precompile)`, and the loops for the common shapes are compiled here.
//!
//! A `static` is compiled in the crate that defines it. So a generic call looks for its types among statics that
//! point at instances of the loop. An optimising caller folds the search away, and the linker drops the instances
//! that nobody calls. The unit tests call few of the loops, and do without.
//!
//! A function that is not generic is compiled here unless it is `#[inline]`. Those that lead to much lane code are
//! therefore marked `#[cfg_attr(not(precompile), inline)]`, and so are all their callers.

/// `precompiled!(search::<S> as fn(&S) -> bool, for [Sphere] [Aabb])` gives a pointer to `search::<S>`. For the listed
/// types it points to a copy that is compiled in this crate. `for volumes` adds every volume to the front of the list.
macro_rules! precompiled {
    ($function:ident::<$generic:ident> as $pointer:ty, for volumes $([$known:ty])*) => {
        $crate::shape::with_volumes!(precompiled!($function::<$generic> as $pointer, for $([$known])*;))
    };
    ($function:ident::<$generic:ident> as $pointer:ty, for $([$known:ty])*; $($volume:ident),*) => {
        precompiled!($function::<$generic> as $pointer, for $([$crate::$volume])* $([$known])*)
    };
    ($($call:tt)*) => { $crate::precompiled::instance!($($call)*) };
}

#[cfg(all(precompile, not(test)))]
macro_rules! instance {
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

#[cfg(any(test, not(precompile)))]
macro_rules! instance {
    ($function:ident::<$($generic:ident),*> as $pointer:ty, for $([$($known:ty),*])*) => {{
        $($(let _: Option<$known>;)*)*
        $function::<$($generic),*> as $pointer
    }};
}

pub(crate) use {instance, precompiled};
