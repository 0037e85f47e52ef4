use core::fmt;

use super::format::{MAX_DEPTH, VERSION};

/// Why [`Bsp::from_bytes`](crate::Bsp::from_bytes) refused some bytes.
///
/// ```
/// # use widehit::{Baked, LoadError};
/// assert!(matches!(Baked::from_bytes(&[0; 256]), Err(LoadError::NotBsp)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes do not start with the magic number.
    NotBsp,
    /// The magic number is reversed: something has swapped the bytes of each word.
    WrongEndian,
    /// The format is of a version that this release does not know.
    UnknownVersion {
        /// The version in the header.
        found: u32,
    },
    /// The bytes do not start at a multiple of four. [`include_bsp!`](crate::include_bsp) sees to that.
    Misaligned,
    /// There are fewer bytes than the header describes.
    Truncated {
        /// The length that the header describes.
        expected: u64,
        /// The length that was given.
        found: usize,
    },
    /// There are more bytes than the header describes.
    TrailingBytes {
        /// The length that the header describes.
        expected: u64,
        /// The length that was given.
        found: usize,
    },
    /// The contents do not match their checksum.
    Checksum {
        /// The checksum in the header.
        stored: u32,
        /// The checksum of the contents.
        computed: u32,
    },
    /// The nodes are not one tree: a link makes a cycle, shares a child or skips some.
    NotATree {
        /// The node with the wrong link.
        node: usize,
    },
    /// The tree is deeper than [`Bsp::MAX_DEPTH`](crate::Bsp::MAX_DEPTH).
    TooDeep {
        /// The first node that passes the limit.
        node: usize,
    },
    /// A value is out of range or not finite.
    Invalid {
        /// The kind of item, such as `"vertex"`.
        item: &'static str,
        /// Its position among those of its kind.
        index: usize,
    },
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotBsp => f.write_str("not a widehit BSP: the magic number is missing"),
            Self::WrongEndian => {
                f.write_str("the BSP's words are big-endian, and must be little-endian")
            }
            Self::UnknownVersion { found } => {
                write!(f, "the BSP has version {found}, but this release reads version {VERSION}")
            }
            Self::Misaligned => f.write_str("the BSP is not aligned to 4 bytes"),
            Self::Truncated { expected, found } => {
                write!(f, "the BSP is truncated: it has {found} bytes of {expected}")
            }
            Self::TrailingBytes { expected, found } => {
                write!(f, "the BSP ends after {expected} bytes, but there are {found}")
            }
            Self::Checksum { stored, computed } => {
                write!(f, "the BSP is corrupt: its checksum is {computed:08x}, not {stored:08x}")
            }
            Self::NotATree { node } => {
                write!(f, "the BSP's node {node} has a cyclic or stray link")
            }
            Self::TooDeep { node } => write!(f, "the BSP's node {node} is deeper than {MAX_DEPTH}"),
            Self::Invalid { item, index } => write!(f, "the BSP's {item} {index} is out of range"),
        }
    }
}

impl core::error::Error for LoadError {}
