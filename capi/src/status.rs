//! Status codes, and their texts.

use core::ffi::{CStr, c_char};

use WhStatus::*;
use bytemuck::Contiguous;
use widehit::{CompoundLoadError, Error, HullLoadError, LoadError};

/// How a call went. `wh_status_text` says what each code means. Later releases may add more.
#[allow(non_camel_case_types, reason = "these are their names in C")]
#[derive(Clone, Copy, Contiguous)]
#[repr(i32)]
pub enum WhStatus {
    WH_OK = 0,
    WH_NULL_POINTER = 1,
    WH_MISALIGNED = 2,
    WH_TOO_SMALL = 3,
    WH_NOT_INITIALIZED = 4,
    WH_BAD_INDEX = 5,
    WH_BAD_ARGUMENT = 6,
    WH_WRONG_KIND = 7,
    WH_NOT_BUILT_IN = 8,
    WH_COUNT_MISMATCH = 9,
    WH_TOO_MANY = 10,
    WH_WRONG_FORMAT = 11,
    WH_UNKNOWN_VERSION = 12,
    WH_WRONG_LENGTH = 13,
    WH_CORRUPT = 14,
    WH_STALE_HANDLE = 15,
    WH_HANDLE_IN_USE = 16,
    WH_WORLD_FULL = 17,
    WH_TOO_MANY_PAIRS = 18,
    WH_NOT_UPDATED = 19,
    WH_SHARED_MEMORY = 20,
    WH_BAD_SAMPLE = 21,
    WH_READ_ONLY = 22,
    WH_BAD_PART = 23,
}

/// A short English sentence for a `WhStatus`. It is never null, and lasts as long as the library is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn wh_status_text(status: i32) -> *const c_char {
    WhStatus::from_integer(status).map_or(c"this is no status code of widehit", text).as_ptr()
}

fn text(status: WhStatus) -> &'static CStr {
    match status {
        WH_OK => c"the call succeeded",
        WH_NULL_POINTER => c"a pointer is null",
        WH_MISALIGNED => {
            c"a pointer is misaligned; lent memory needs 32 bytes, and a baked level 4"
        }
        WH_TOO_SMALL => c"a buffer or the lent memory is too small",
        WH_NOT_INITIALIZED => c"an object has not been initialized or opened",
        WH_BAD_INDEX => c"an index is out of range",
        WH_BAD_ARGUMENT => c"an argument has a value that it may not have",
        WH_WRONG_KIND => c"the call does not take this kind of shape, or not in this place",
        WH_NOT_BUILT_IN => c"the library was built without this; see WIDEHIT_FEATURES",
        WH_COUNT_MISMATCH => c"two counts that must be the same differ",
        WH_TOO_MANY => c"a count is beyond the call's limit",
        WH_WRONG_FORMAT => c"the bytes are not in this format: the magic number is missing",
        WH_UNKNOWN_VERSION => c"the bytes are in a version of the format that this release lacks",
        WH_WRONG_LENGTH => c"there are fewer bytes than their header describes",
        WH_CORRUPT => c"the bytes are corrupt",
        WH_STALE_HANDLE => c"the handle names no collider",
        WH_HANDLE_IN_USE => c"another collider has the handle's index",
        WH_WORLD_FULL => c"the world has no room for the collider",
        WH_TOO_MANY_PAIRS => c"more pairs touch than the world has room for",
        WH_NOT_UPDATED => c"the world has changed since its last update",
        WH_SHARED_MEMORY => c"the two worlds share their memory",
        WH_BAD_SAMPLE => c"a height is not finite, is beyond 2^30, or does not fit its sample",
        WH_READ_ONLY => c"the height field was opened without can_dig",
        WH_BAD_PART => c"a part of the compound is empty, or lies beyond 2^30",
    }
}

pub(crate) type Outcome<T = ()> = Result<T, WhStatus>;

/// Runs the body of a function, so that it can use `?`.
#[inline(always)]
pub(crate) fn status(body: impl FnOnce() -> Outcome) -> WhStatus {
    body().err().unwrap_or(WH_OK)
}

#[inline(always)]
pub(crate) fn require(condition: bool, otherwise: WhStatus) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl From<Error> for WhStatus {
    fn from(error: Error) -> Self {
        match error {
            Error::BufferTooSmall { .. } => WH_TOO_SMALL,
            Error::IndexOutOfRange { .. } => WH_BAD_INDEX,
            Error::LengthMismatch { .. } => WH_COUNT_MISMATCH,
            Error::TooMany { .. } => WH_TOO_MANY,
            Error::StaleHandle { .. } => WH_STALE_HANDLE,
            Error::HandleInUse { .. } => WH_HANDLE_IN_USE,
            Error::WorldFull { .. } => WH_WORLD_FULL,
            Error::TooManyPairs { .. } => WH_TOO_MANY_PAIRS,
            Error::NotUpdated => WH_NOT_UPDATED,
            Error::BadSample { .. } => WH_BAD_SAMPLE,
            Error::BadPart { .. } => WH_BAD_PART,
            _ => WH_BAD_ARGUMENT,
        }
    }
}

impl From<LoadError> for WhStatus {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::NotBsp | LoadError::WrongEndian => WH_WRONG_FORMAT,
            LoadError::UnknownVersion { .. } => WH_UNKNOWN_VERSION,
            LoadError::Misaligned => WH_MISALIGNED,
            LoadError::Truncated { .. } | LoadError::TrailingBytes { .. } => WH_WRONG_LENGTH,
            _ => WH_CORRUPT,
        }
    }
}

impl From<HullLoadError> for WhStatus {
    fn from(error: HullLoadError) -> Self {
        match error {
            HullLoadError::NotHull => WH_WRONG_FORMAT,
            HullLoadError::UnknownVersion { .. } => WH_UNKNOWN_VERSION,
            HullLoadError::Length { .. } => WH_WRONG_LENGTH,
            _ => WH_CORRUPT,
        }
    }
}

impl From<CompoundLoadError> for WhStatus {
    fn from(error: CompoundLoadError) -> Self {
        match error {
            CompoundLoadError::NotCompound => WH_WRONG_FORMAT,
            CompoundLoadError::UnknownVersion { .. } => WH_UNKNOWN_VERSION,
            CompoundLoadError::Length { .. } => WH_WRONG_LENGTH,
            _ => WH_CORRUPT,
        }
    }
}
