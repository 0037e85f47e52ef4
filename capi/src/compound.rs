//! Compounds. Once it is open, a compound is a shape like any other.

use core::ffi::c_void;

use widehit::{AnyShape, Compound, Error, for_c};

use crate::kinds::{Given, Kind, WH_COMPOUND, WH_LEVEL, all_given};
use crate::opaque::{Opaque, init, open};
use crate::pointers::{cleared, inputs, output, outputs};
use crate::shapes::WhShape;
use crate::status::WhStatus::{WH_NOT_BUILT_IN, WH_TOO_MANY, WH_WRONG_KIND};
use crate::status::{Outcome, WhStatus, require, status};
use crate::stored::open_padded;

/// Convex parts that move as one, and are open. `wh_compound` makes a shape of it.
#[repr(C)]
pub struct WhCompound {
    opaque: [u64; 32],
}

impl Opaque for WhCompound {
    type Inner = Compound<'static>;
    const SEAL: [u8; 8] = *b"wh parts";
}

/// Writes the stored form of a compound of up to 262,144 volumes and hulls, with a copy of each hull. `*bytes` gets its
/// length, even if that is more than `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_compound_bake(
    parts: *const WhShape,
    count: u32,
    data: *mut c_void,
    capacity: usize,
    bytes: *mut usize,
) -> WhStatus {
    fn convex(part: &Given) -> Outcome<AnyShape<'static>> {
        require(!matches!(part.kind(), WH_COMPOUND | WH_LEVEL), WH_WRONG_KIND)?;
        part.as_any()
    }
    status(|| {
        require(Compound::IS_BUILT_IN, WH_NOT_BUILT_IN)?;
        require(count as usize <= Compound::MAX_PARTS, WH_TOO_MANY)?;
        // SAFETY: the caller keeps the rules for pointers.
        let (parts, room, bytes) = unsafe {
            (all_given(parts, count as usize)?, outputs(data.cast(), capacity)?, output(bytes)?)
        };
        parts.iter().try_for_each(|part| convex(part).map(drop))?;
        let lend = |needed: usize| {
            let lent = bytes.write(needed).and_then(|()| cleared(room, needed));
            lent.or(Err(Error::BufferTooSmall { needed, found: capacity }))
        };
        Ok(for_c::bake_compound(parts.len(), |index| convex(parts.get(index)?).ok(), lend)?)
    })
}

/// Checks and opens the bytes that `wh_compound_bake` or `widehit fit --compound` writes, at any alignment. Padding may
/// follow them. It keeps `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_compound_open(
    compound: *mut WhCompound,
    data: *const c_void,
    bytes: usize,
) -> WhStatus {
    let make = || {
        require(Compound::IS_BUILT_IN, WH_NOT_BUILT_IN)?;
        // SAFETY: the caller keeps the rules for pointers.
        open_padded(unsafe { inputs(data.cast(), bytes)? }, Compound::from_bytes)
    };
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(compound, make) })
}

/// The number of a compound's parts. A result names one by its index among them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_compound_part_count(
    compound: *const WhCompound,
    count: *mut u32,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(count)?.write(open(compound)?.len() as u32) })
}
