//! Convex hulls. Once it is open, a hull is a shape like any other.

use core::ffi::c_void;

use widehit::Hull;

use crate::opaque::{Opaque, init};
use crate::pointers::inputs;
use crate::status::{WhStatus, status};

/// A convex hull that is open. `wh_hull` makes a shape of it.
#[repr(C)]
pub struct WhHull {
    opaque: [u64; 32],
}

impl Opaque for WhHull {
    type Inner = Hull<'static>;
    const SEAL: [u8; 8] = *b"wh hull\xff";
}

/// Checks and opens the bytes that `widehit fit PROP -o PROP.hull` writes, at any alignment. It keeps `data`.
/// The time grows with the square of the vertices, so open a hull once and place it often.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_hull_open(
    hull: *mut WhHull,
    data: *const c_void,
    bytes: usize,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(hull, || Ok(Hull::from_bytes(inputs(data.cast(), bytes)?)?)) })
}
