//! Opens stored bytes that may be padded, as an archive or a disc pads them to a sector.

use widehit::{CompoundLoadError, HullLoadError, LoadError};

use crate::status::{Outcome, WhStatus};

pub(crate) trait Refusal: Into<WhStatus> {
    /// The length that the header describes, if the bytes were refused for having another.
    fn expected_len(&self) -> Option<usize>;
}

macro_rules! refusals {
    ($($error:ident::$variant:ident),*) => {$(
        impl Refusal for $error {
            #[inline]
            fn expected_len(&self) -> Option<usize> {
                let Self::$variant { expected, .. } = *self else { return None };
                TryFrom::try_from(expected).ok()
            }
        }
    )*};
}

refusals!(LoadError::TrailingBytes, HullLoadError::Length, CompoundLoadError::Length);

/// Opens as many of the `bytes` as their header describes. The checksum covers that header.
#[inline(always)]
pub(crate) fn open_padded<'a, T, E: Refusal>(
    mut bytes: &'a [u8],
    from_bytes: impl Fn(&'a [u8]) -> Result<T, E>,
) -> Outcome<T> {
    // A loop, so that firmware holds one copy of the loader.
    loop {
        let error: E = match from_bytes(bytes) {
            Ok(opened) => return Ok(opened),
            Err(error) => error,
        };
        let shorter = error.expected_len().filter(|&len| len < bytes.len());
        bytes = shorter.and_then(|len| bytes.get(..len)).ok_or(error.into())?;
    }
}
