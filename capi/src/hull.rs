//! Convex hulls. Once it is open, a hull is a shape like any other.

use core::ffi::c_void;

use widehit::Hull;

use crate::opaque::{Opaque, init, open};
use crate::pointers::{inputs, list};
use crate::shapes::WhVec3;
use crate::status::{WhStatus, status};
use crate::stored::open_padded;

/// A convex hull that is open. `wh_hull` makes a shape of it.
#[repr(C)]
pub struct WhHull {
    opaque: [u64; 32],
}

impl Opaque for WhHull {
    type Inner = Hull<'static>;
    const SEAL: [u8; 8] = *b"wh hull\xff";
}

/// Checks and opens the bytes that `widehit fit PROP -o PROP.hull` writes, at any alignment. Padding may follow them.
/// It keeps `data`. The time grows with the square of the vertices, so open a hull once and place it often.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_hull_open(
    hull: *mut WhHull,
    data: *const c_void,
    bytes: usize,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(hull, || open_padded(inputs(data.cast(), bytes)?, Hull::from_bytes)) })
}

/// Opens `rounded` as the same hull, with all that is within `radius` of its faces. That replaces any earlier radius,
/// and a negative one makes it empty. Placing scales it too. It shares the hull's bytes, and may be `hull` itself.
///
/// A file holds no radius, so a hull from `widehit fit --rounded` needs this call, with the radius that it prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_hull_rounded(
    hull: *const WhHull,
    radius: f32,
    rounded: *mut WhHull,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers. The hull has been read before `rounded` is written.
    status(|| unsafe {
        let copy = open(hull).map(|hull| hull.rounded(radius));
        init(rounded, || copy)
    })
}

/// Lists a hull's vertices, of which there are at most 256. They leave out its radius.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_hull_vertices(
    hull: *const WhHull,
    vertices: *mut WhVec3,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { list(vertices, capacity, count)?.finish_with(open(hull)?.vertices()) })
}

/// Lists a hull's faces, to draw it. Each is the number of its corners, and then their indices among the vertices,
/// counter-clockwise from outside. `capacity` and `count` are in those numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_hull_faces(
    hull: *const WhHull,
    numbers: *mut u32,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (hull, mut out) = unsafe { (open(hull)?, list(numbers, capacity, count)?) };
        for face in hull.faces() {
            out.push(face.len() as u32);
            face.for_each(|vertex| out.push(vertex as u32));
        }
        out.finish()
    })
}
