//! The stored form of a compound, and the checks on opening it. `docs/formats.md` specifies it.

use core::fmt;

use super::Compound;
use crate::fixed::{Assured, take};
use crate::hull::{Hull, HullLoadError, OwnedConvex};
use crate::lanes::{Backend, OCTET};
use crate::math::tolerance::AXIS_ERROR;
use crate::math::{self, DVec3, Vec3};
use crate::narrow::Piece;
use crate::shape::{Aabb, AsPrimitive, Capsule, Cylinder, Layout, Obb, Primitive, Sphere};

pub(super) const MAGIC: [u8; 4] = *b"WCMP";
pub(super) const VERSION: u32 = 1;

/// A little-endian number.
pub(super) type Word = [u8; 4];
/// Eight bounds, a column for each field. A lane that holds none is all NaN.
pub(super) type Block = [[Word; OCTET]; 6];
/// A part's kind in the low byte with its slot above that, and then its fields.
pub(super) type Record = [Word; 16];

/// The words of the header: the magic number, the version, the checksum, and then the counts of a [`Plan`].
pub(super) const HEADER: usize = 6;

/// The kinds of part.
pub(super) const SPHERE: u32 = 0;
pub(super) const CAPSULE: u32 = 1;
pub(super) const BOX: u32 = 2;
pub(super) const HULL: u32 = 3;
pub(super) const CYLINDER: u32 = 4;

/// The number of tiers in the largest compound's tree.
pub(super) const MAX_TIERS: usize = 6;
const _: () = assert!(OCTET.pow(MAX_TIERS as u32) == Compound::MAX_PARTS);
/// The most words of all the hulls together. The whole then has less than 2^31 bytes.
pub(super) const MAX_HULL_WORDS: usize = 1 << 28;
/// The greatest coordinate of a part.
pub(super) const MAX_COORDINATE: f32 = (1 << 30) as f32;

/// Why [`Compound::from_bytes`] refused some bytes.
///
/// ```
/// # use widehit::{Compound, CompoundLoadError};
/// assert!(matches!(Compound::from_bytes(&[0; 256]), Err(CompoundLoadError::NotCompound)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CompoundLoadError {
    /// The bytes do not start with the magic number.
    NotCompound,
    /// The format is of a version that this release does not know.
    UnknownVersion {
        /// The version in the header.
        found: u32,
    },
    /// There are fewer or more bytes than the header describes.
    Length {
        /// The length that the header describes.
        expected: usize,
        /// The length that was given.
        found: usize,
    },
    /// The contents do not match their checksum.
    Checksum,
    /// A value is out of range, or the tree does not hold a part.
    Invalid {
        /// The kind of item, such as `"part"`.
        item: &'static str,
        /// Its position among those of its kind.
        index: usize,
    },
    /// One of its hulls does not open.
    Hull {
        /// Its position among the hulls.
        index: usize,
        /// What is wrong with it.
        cause: HullLoadError,
    },
}

impl fmt::Display for CompoundLoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotCompound => f.write_str("not a widehit compound: the magic number is missing"),
            Self::UnknownVersion { found } => {
                write!(
                    f,
                    "the compound has version {found}, but this release reads version {VERSION}"
                )
            }
            Self::Length { expected, found } => {
                write!(f, "the compound should have {expected} bytes, but there are {found}")
            }
            Self::Checksum => f.write_str("the compound is corrupt: its checksum is wrong"),
            Self::Invalid { item, index } => write!(f, "the compound's {item} {index} is invalid"),
            Self::Hull { index, cause } => {
                write!(f, "the compound's hull {index} does not open: {cause}")
            }
        }
    }
}

impl core::error::Error for CompoundLoadError {}

fn check(is_valid: bool, item: &'static str, index: usize) -> Result<(), CompoundLoadError> {
    if is_valid { Ok(()) } else { Err(CompoundLoadError::Invalid { item, index }) }
}

/// The counts from which the length of every section follows.
#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    pub parts: usize,
    pub hulls: usize,
    pub hull_words: usize,
}

impl Plan {
    pub(super) fn blocks(&self) -> usize {
        tiers(self.parts).map(|(_, blocks)| blocks).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let each_part = size_of::<Record>() + size_of::<Word>();
        4 * (HEADER + self.hulls + 1 + self.hull_words)
            + self.blocks() * size_of::<Block>()
            + self.parts * each_part
    }
}

/// The first block of each tier and the number of its blocks, from the leaves up to the one at the root.
#[inline]
pub(super) fn tiers(parts: usize) -> impl Iterator<Item = (usize, usize)> {
    let leaves = (parts > 0).then_some((0, parts.div_ceil(OCTET)));
    core::iter::successors(leaves, |&(start, len)| {
        (len > 1).then_some((start + len, len.div_ceil(OCTET)))
    })
}

#[inline]
pub(super) fn bound(block: &Block, lane: usize) -> Aabb {
    Aabb::from_fields(|field| f32::from_le_bytes(block[field % 6][lane % OCTET]))
}

pub(super) fn merged(block: &Block) -> Aabb {
    // `min` and `max` drop a NaN in their first argument, so unused lanes are ignored.
    let merge = |all: Aabb, it: Aabb| Aabb::new(it.min.min(all.min), it.max.max(all.max));
    (0..OCTET).map(|lane| bound(block, lane)).fold(Aabb::EMPTY, merge)
}

/// Whether a part's `axes` are so nearly orthonormal that they stay valid for a box after the compound is rotated.
pub(super) fn are_square(axes: [Vec3; 3]) -> bool {
    let [x, y, z] = axes.map(DVec3::from);
    let errors = [x.dot(x) - 1.0, y.dot(y) - 1.0, z.dot(z) - 1.0, x.dot(y), y.dot(z), z.dot(x)];
    errors.into_iter().all(|error| error.abs() <= f64::from(AXIS_ERROR / 2.0))
}

/// Whether a cylinder's axis is so near to unit length that it stays valid after the compound is rotated.
pub(super) fn is_unit(axis: Vec3) -> bool {
    (DVec3::from(axis).length_squared() - 1.0).abs() <= f64::from(AXIS_ERROR / 2.0)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sections<'a> {
    pub blocks: &'a [Block],
    /// The part in each slot. A slot is a lane of the lowest tier.
    pub order: &'a [Word],
    records: &'a [Record],
    /// The first word of each hull, and then the number of words.
    starts: &'a [Word],
    hulls: &'a [Word],
}

#[inline]
pub(super) fn number(word: Word) -> usize {
    u32::from_le_bytes(word) as usize
}

impl<'a> Sections<'a> {
    /// Splits `bytes` into sections. It checks the header and the length, but not the contents.
    pub(super) fn of(bytes: &'a [u8]) -> Result<Self, CompoundLoadError> {
        let (words, found) = (bytes.as_chunks::<4>().0, bytes.len());
        match *words {
            [MAGIC, version, ..] if version != VERSION.to_le_bytes() => {
                return Err(CompoundLoadError::UnknownVersion {
                    found: u32::from_le_bytes(version),
                });
            }
            [MAGIC, ..] => {}
            _ => return Err(CompoundLoadError::NotCompound),
        }
        let Some((&[.., parts, hulls, hull_words], _)) = words.split_first_chunk::<HEADER>() else {
            return Err(CompoundLoadError::Length { expected: 4 * HEADER, found });
        };
        let plan =
            Plan { parts: number(parts), hulls: number(hulls), hull_words: number(hull_words) };
        check(plan.parts <= Compound::MAX_PARTS, "header word", 3)?;
        check(plan.hulls <= plan.parts, "header word", 4)?;
        check(plan.hull_words <= MAX_HULL_WORDS, "header word", 5)?;
        if plan.bytes() != found {
            return Err(CompoundLoadError::Length { expected: plan.bytes(), found });
        }
        let rest = &mut words.get(HEADER..).assured();
        let (blocks, order) = (take(rest, plan.blocks()), take(rest, plan.parts));
        let (records, starts) = (take(rest, plan.parts), take(rest, plan.hulls + 1));
        Ok(Self { blocks, order, records, starts, hulls: rest })
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub(super) fn is_same(&self, other: &Self) -> bool {
        core::ptr::eq(self.records, other.records)
    }

    pub(super) fn all_bounds(&self) -> Aabb {
        self.blocks.last().map_or(Aabb::EMPTY, merged)
    }

    #[inline]
    fn slot_of(&self, index: usize) -> Option<usize> {
        Some(number(self.records.get(index)?[0]) >> 8)
    }

    #[inline]
    pub(super) fn bounds_of(&self, index: usize) -> Option<Aabb> {
        let slot = self.slot_of(index)?;
        Some(bound(self.blocks.get(slot / OCTET)?, slot))
    }

    #[inline]
    fn hull_bytes(&self, index: usize) -> Option<&'a [u8]> {
        let &[start, end] = self.starts.get(index..)?.first_chunk()?;
        Some(self.hulls.get(number(start)..number(end))?.as_flattened())
    }

    /// The part with this index, in the compound's own frame.
    #[inline]
    pub(super) fn part(&self, index: usize, backend: Backend) -> Option<OwnedConvex<'a>> {
        read(self.records.get(index)?, |hull| {
            Some(Hull::sections(self.hull_bytes(hull)?).ok()?.with_backend(backend))
        })
    }

    fn check_hulls(&self) -> Result<(), CompoundLoadError> {
        let ends =
            [self.starts.first(), self.starts.last()].map(|start| start.copied().map(number));
        check(ends == [Some(0), Some(self.hulls.len())], "header word", 5)?;
        (0..self.starts.len().saturating_sub(1)).try_for_each(|index| {
            let bytes =
                self.hull_bytes(index).ok_or(CompoundLoadError::Invalid { item: "hull", index })?;
            Hull::from_bytes(bytes)
                .map(drop)
                .map_err(|cause| CompoundLoadError::Hull { index, cause })
        })
    }

    fn check_parts(&self) -> Result<(), CompoundLoadError> {
        (0..self.len()).try_for_each(|index| {
            let is_listed =
                self.slot_of(index).and_then(|slot| self.order.get(slot).copied().map(number))
                    == Some(index);
            let bounds = self.part(index, Backend::best()).as_ref().and_then(sound_bounds);
            let is_held = bounds
                .zip(self.bounds_of(index))
                .is_some_and(|(own, stored)| stored.contains(&own));
            check(is_listed && is_held, "part", index)
        })
    }

    fn check_tree(&self) -> Result<(), CompoundLoadError> {
        let (mut below, mut children) = (None, self.len());
        for (start, len) in tiers(self.len()) {
            for child in 0..len * OCTET {
                let index = start + child / OCTET;
                let stored = self.blocks.get(index).map(|block| bound(block, child)).assured();
                let holds = |below: usize| {
                    self.blocks.get(below + child).is_some_and(|it| stored.contains(&merged(it)))
                };
                let is_valid = match child < children {
                    true => stored.max_abs() <= 2.0 * MAX_COORDINATE && below.is_none_or(holds),
                    false => stored.fields().iter().all(|field| field.is_nan()),
                };
                check(is_valid, "block", index)?;
            }
            (below, children) = (Some(start), len);
        }
        Ok(())
    }
}

/// Decodes the part in `record`. `hull` looks up a stored hull by its index.
#[inline]
fn read<'a>(
    record: &Record,
    hull: impl FnOnce(usize) -> Option<Hull<'a>>,
) -> Option<OwnedConvex<'a>> {
    let field = |field: usize| f32::from_le_bytes(record[(field + 1) % 16]);
    Some(OwnedConvex::Primitive(match u32::from(record[0][0]) {
        SPHERE => Sphere::from_fields(field).primitive(),
        CAPSULE => Capsule::from_fields(field).primitive(),
        CYLINDER => Cylinder::from_fields(field).primitive(),
        BOX => Obb::from_fields(field).primitive(),
        HULL => {
            let Obb { center, axes, .. } = Obb::from_fields(field);
            return Some(OwnedConvex::Hull(hull(number(record[5]))?.rounded(field(5)).centered(
                center,
                axes,
                field(3),
            )));
        }
        _ => return None,
    }))
}

/// The AABB of a part, unless that is empty, out of range or sheared.
pub(super) fn sound_bounds(part: &OwnedConvex) -> Option<Aabb> {
    let is_square = match part {
        OwnedConvex::Primitive(Primitive::Obb(obb)) => are_square(obb.axes),
        OwnedConvex::Primitive(Primitive::Cylinder(it)) => is_unit(it.axis),
        OwnedConvex::Primitive(_) => true,
        OwnedConvex::Hull(hull) => {
            are_square(hull.placement().axes) && hull.placement().scale >= 0.0
        }
    };
    Some(part.convex().own_bounds())
        .filter(|it| is_square && !it.is_empty() && it.max_abs() <= MAX_COORDINATE)
}

impl<'a> Compound<'a> {
    /// Opens a stored compound where it lies, at any alignment. It is placed as its parts were.
    ///
    /// This checks the checksum, each hull as [`Hull::from_bytes`] does, and that the tree holds every part. So open a
    /// compound once, and [place](Self::placed) it often.
    ///
    /// # Errors
    /// If the bytes are anything but a whole compound of a known version.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, CompoundLoadError> {
        let sections = Sections::of(bytes)?;
        if !math::is_sealed(bytes.as_chunks().0) {
            return Err(CompoundLoadError::Checksum);
        }
        sections.check_hulls()?;
        sections.check_parts()?;
        sections.check_tree()?;
        Ok(Self::opened(sections))
    }
}
