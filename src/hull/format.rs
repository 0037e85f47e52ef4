//! The stored form of a hull, and the checks on opening it. `docs/formats.md` specifies it.

use core::fmt;

use bytemuck::must_cast_slice;

use super::Hull;
use super::polytope::{Polytope, StoredBlock, Vector, number, row};
use crate::fixed::{Assured, take};
use crate::lanes::OCTET;
use crate::math::tolerance::{HULL_FLATNESS, ROUNDING, UNDERFLOW};
use crate::math::{self, DVec3};

pub(super) const MAGIC: [u8; 4] = *b"WHUL";
pub(super) const VERSION: u32 = 1;

/// The position of each field in the header, in words.
pub(super) mod header {
    pub const MAGIC: usize = 0;
    pub const VERSION: usize = 1;
    // Word 2 is the checksum.
    pub const VERTICES: usize = 3;
    pub const FACES: usize = 4;
    pub const CORNERS: usize = 5;
    /// The first of the origin's three floats.
    pub const ORIGIN: usize = 6;
    pub const REACH: usize = 9;
    pub const WORDS: usize = 10;
}

/// The most faces: two triangles for each vertex, and a bevel on each of its three edges.
const MAX_FACES: usize = 5 * Hull::MAX_VERTICES;
const MAX_CORNERS: usize = 12 * Hull::MAX_VERTICES;

/// The least cosine between the normals of two faces that share an edge. Sharper edges have a bevel.
pub(super) const SHARPEST: f32 = -0.5;

/// Why [`Hull::from_bytes`] refused some bytes.
///
/// ```
/// # use widehit::{Hull, HullLoadError};
/// assert!(matches!(Hull::from_bytes(&[0; 256]), Err(HullLoadError::NotHull)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HullLoadError {
    /// The bytes do not start with the magic number.
    NotHull,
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
    /// A value is out of range, a vertex is in front of a face, or the faces do not close.
    Invalid {
        /// The kind of item, such as `"vertex"`.
        item: &'static str,
        /// Its position among those of its kind.
        index: usize,
    },
}

impl fmt::Display for HullLoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotHull => f.write_str("not a widehit hull: the magic number is missing"),
            Self::UnknownVersion { found } => {
                write!(f, "the hull has version {found}, but this release reads version {VERSION}")
            }
            Self::Length { expected, found } => {
                write!(f, "the hull should have {expected} bytes, but there are {found}")
            }
            Self::Checksum => f.write_str("the hull is corrupt: its checksum is wrong"),
            Self::Invalid { item, index } => write!(f, "the hull's {item} {index} is invalid"),
        }
    }
}

impl core::error::Error for HullLoadError {}

fn check(is_valid: bool, item: &'static str, index: usize) -> Result<(), HullLoadError> {
    if is_valid { Ok(()) } else { Err(HullLoadError::Invalid { item, index }) }
}

impl<'a> Hull<'a> {
    /// Opens a stored hull where it lies, at any alignment. It is placed as its points were.
    ///
    /// This checks the checksum, that the faces close, and that every vertex is behind every face. The time
    /// grows with the vertices times the faces, so open a hull once and [place](Self::placed) it often.
    ///
    /// # Errors
    /// If the bytes are anything but a whole hull of a known version.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, HullLoadError> {
        let hull = Self::sections(bytes)?;
        if !math::is_sealed(bytes.as_chunks().0) {
            return Err(HullLoadError::Checksum);
        }
        hull.check_vertices()?;
        hull.check_faces()?;
        Ok(hull)
    }

    /// Splits `bytes` into a hull's sections. It checks the header and the length, but not the contents.
    #[inline]
    pub(crate) fn sections(bytes: &'a [u8]) -> Result<Self, HullLoadError> {
        let (words, found) = (bytes.as_chunks::<4>().0, bytes.len());
        if words.get(header::MAGIC) != Some(&MAGIC) {
            return Err(HullLoadError::NotHull);
        }
        if let Some(&version) =
            words.get(header::VERSION).filter(|&&word| word != VERSION.to_le_bytes())
        {
            return Err(HullLoadError::UnknownVersion { found: u32::from_le_bytes(version) });
        }
        let head = words.first_chunk::<{ header::WORDS }>();
        let head = head.ok_or(HullLoadError::Length { expected: 4 * header::WORDS, found })?;
        let count = |word: usize, most: usize| {
            let count = u32::from_le_bytes(head[word]);
            check(count <= most as u32, "header word", word).map(|()| count as usize)
        };
        let vertex_count = count(header::VERTICES, Self::MAX_VERTICES)?;
        let (faces, corners) =
            (count(header::FACES, MAX_FACES)?, count(header::CORNERS, MAX_CORNERS)?);
        let blocks = [vertex_count.div_ceil(OCTET), faces.div_ceil(OCTET)];
        let floats =
            blocks[0] * size_of::<StoredBlock<3>>() + blocks[1] * size_of::<StoredBlock<4>>();
        let expected = 4 * (header::WORDS + corners + faces / 2 + 1) + floats;
        if expected != found {
            return Err(HullLoadError::Length { expected, found });
        }

        let rest = &mut bytes.get(4 * header::WORDS..).assured();
        let (vertices, planes) = (take(rest, blocks[0]), take(rest, blocks[1]));
        let (corners, starts) = (take(rest, corners), take(rest, faces + 1));
        let float = |word: usize| f32::from_le_bytes(head[word]);
        let (x, y, z) =
            (float(header::ORIGIN), float(header::ORIGIN + 1), float(header::ORIGIN + 2));
        Ok(Self::new(
            Polytope { vertices, planes, starts, corners, vertex_count },
            Vector::new(x, y, z),
            float(header::REACH),
        ))
    }

    /// The stored form as a header without its checksum, and the sections that follow it.
    fn pieces(&self) -> ([[u8; 4]; header::WORDS], [&[u8]; 5]) {
        let Polytope { vertices, planes, starts, corners, vertex_count } = self.body.polytope;
        let mut head = [MAGIC; header::WORDS];
        let counts = [
            VERSION,
            0,
            vertex_count as u32,
            starts.len().saturating_sub(1) as u32,
            corners.len() as u32,
        ];
        let floats =
            [self.origin.x, self.origin.y, self.origin.z, self.own_reach].map(f32::to_bits);
        head[header::VERSION..].iter_mut().zip(counts.into_iter().chain(floats)).for_each(
            |(word, value)| {
                *word = value.to_le_bytes();
            },
        );
        let padding: &[u8] = if starts.len() % 2 == 1 { &[0; 2] } else { &[] };
        let (vertices, planes) = (must_cast_slice(vertices), must_cast_slice(planes));
        (head, [vertices, planes, must_cast_slice(corners), must_cast_slice(starts), padding])
    }

    /// The length of the stored form, in words.
    pub(crate) fn stored_words(&self) -> usize {
        header::WORDS + self.pieces().1.iter().map(|piece| piece.len()).sum::<usize>() / 4
    }

    /// Whether the two have the same stored form, however they are placed.
    pub(crate) fn is_stored_as(&self, other: &Hull) -> bool {
        self.pieces() == other.pieces()
    }

    /// Writes the stored form to `words`, which must be `stored_words` long.
    pub(crate) fn store(&self, words: &mut [[u8; 4]]) {
        let (head, body) = self.pieces();
        let bytes = head.as_flattened().iter().chain(body.into_iter().flatten());
        words.as_flattened_mut().iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = *byte);
        math::seal(words);
    }

    fn check_vertices(&self) -> Result<(), HullLoadError> {
        let (polytope, reach) = (self.body.polytope, self.own_reach);
        check((self.origin.abs().sum()).is_finite(), "header word", header::ORIGIN)?;
        let mut farthest = 0.0;
        for index in 0..polytope.vertices.len() * OCTET {
            let vertex = polytope.vertex(index);
            check(
                vertex.abs().sum().is_finite()
                    && is_padded(polytope.vertices, index, polytope.vertex_count),
                "vertex",
                index,
            )?;
            farthest = math::max(farthest, DVec3::widen(vertex).length() as f32);
        }
        // The reach must be right, because tolerances are proportional to it.
        check(
            reach >= 0.0
                && (reach - farthest).abs() <= farthest * ROUNDING + UNDERFLOW
                && farthest.is_finite(),
            "header word",
            header::REACH,
        )
    }

    fn check_faces(&self) -> Result<(), HullLoadError> {
        let (polytope, slack) =
            (self.body.polytope, 8.0 * HULL_FLATNESS * self.own_reach + UNDERFLOW);
        let Polytope { starts, corners, vertex_count, .. } = polytope;
        let (faces, mut is_used) = (polytope.face_count(), [false; Self::MAX_VERTICES]);
        let ends = [starts.first(), starts.last()].map(|start| start.copied().map(number));
        check(ends == [Some(0), Some(corners.len())], "header word", header::CORNERS)?;
        for face in 0..polytope.planes.len() * OCTET {
            check(is_padded(polytope.planes, face, faces), "face", face)?;
        }
        for face in 0..faces {
            let (normal, height) = (polytope.plane(face).0, |vertex| {
                polytope.height(face, polytope.vertex(vertex), 1.0)
            });
            let is_support = (0..vertex_count).all(|vertex| height(vertex) <= slack);
            let is_polygon = (2..=vertex_count).contains(&polytope.corners_of(face).len());
            check(
                (normal.length_squared() - 1.0).abs() <= ROUNDING && is_support && is_polygon,
                "face",
                face,
            )?;
            for edge in polytope.edges_of(face) {
                let ([from, to], neighbor) = (edge.ends, edge.neighbor);
                let twins = polytope
                    .edges_of(neighbor)
                    .filter(|twin| twin.ends == [to, from] && twin.neighbor == face);
                let is_joined = neighbor != face && from != to && twins.count() == 1;
                let is_blunt = normal.dot(polytope.plane(neighbor).0) >= SHARPEST - ROUNDING;
                check(
                    from < vertex_count && height(from) >= -slack && is_joined && is_blunt,
                    "face",
                    face,
                )?;
                is_used[from % Self::MAX_VERTICES] = true;
            }
        }
        if vertex_count < 2 {
            return Ok(());
        }
        if let Some(index) = is_used.iter().take(vertex_count).position(|&is_used| !is_used) {
            return Err(HullLoadError::Invalid { item: "vertex", index });
        }
        // Euler's formula for a sphere.
        check(2 * (vertex_count + faces) == 4 + corners.len(), "header word", header::FACES)
    }
}

/// Whether the row at `index` is one of the first `len`, or else is valid padding: a copy of the last of those.
fn is_padded<const N: usize>(blocks: &[StoredBlock<N>], index: usize, len: usize) -> bool {
    index < len || row(blocks, index) == row(blocks, len.wrapping_sub(1))
}
