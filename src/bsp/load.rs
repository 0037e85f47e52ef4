//! Opening stored bytes, and checking everything that traversal relies on.

use super::format::{self, Indices, MAX_COORDINATE, MAX_DEPTH, Node, header};
use super::{Bsp, LoadError};
use crate::fixed::take;
use crate::lanes::Backend;
use crate::math::Vec3;
use crate::math::tolerance::ROUNDING;
use crate::shape::Aabb;

/// Includes a baked level as `&'static [u8]`, aligned for [`Bsp::from_bytes`].
///
/// The path is relative to the calling file, as for [`include_bytes!`].
#[macro_export]
macro_rules! include_bsp {
    ($path:expr $(,)?) => {{
        #[repr(C, align(4))]
        struct Aligned<Bytes: ?::core::marker::Sized>(Bytes);
        const LEVEL: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        &LEVEL.0
    }};
}

impl<'a> Bsp<'a> {
    /// Opens a baked level in place. It reads every byte once, and copies nothing.
    ///
    /// No bytes that it accepts can make a query panic, hang or read out of bounds.
    ///
    /// # Errors
    /// If the bytes are not one whole, valid level that starts at a multiple of four.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let head = read_header(bytes)?;
        let level = Self::cut(bytes, &head)?;
        let words: &[u32] = bytemuck::try_cast_slice(bytes).unwrap_or_default();
        let computed = format::checksum(words.get(header::FLAGS..).unwrap_or_default());
        if computed != head[header::CHECKSUM] {
            return Err(LoadError::Checksum { stored: head[header::CHECKSUM], computed });
        }
        let known_flags = head[header::FLAGS] & !(format::TAGGED | format::SOLID_OUTSIDE) == 0;
        require(known_flags, "header word", header::FLAGS)?;
        level.check_geometry()?;
        let depth = level.check_tree()?;
        Ok(Self { depth, ..level })
    }

    /// Opens bytes that are known to be a valid level, such as the builder's, without the checksum or the
    /// checks of the tree.
    #[cfg(feature = "alloc")]
    pub(super) fn trusted(bytes: &'a [u8], depth: u8) -> Self {
        let level = read_header(bytes).and_then(|head| Self::cut(bytes, &head));
        Self { depth, ..level.expect("the builder writes a whole level") }
    }

    /// Divides the bytes into their sections.
    fn cut(bytes: &'a [u8], head: &[u32; header::WORDS]) -> Result<Self, LoadError> {
        let count = |word: usize| u64::from(head[word]);
        let (vertices, triangles) = (count(header::VERTICES), count(header::TRIANGLES));
        let index_words =
            |len: u64, items: u64| if format::is_wide(items) { len } else { len.div_ceil(2) };
        let words = [
            header::WORDS as u64,
            2 * count(header::NODES),
            4 * count(header::PLANES),
            3 * vertices,
            if head[header::FLAGS] & format::TAGGED != 0 { triangles } else { 0 },
            index_words(3 * triangles, vertices),
            index_words(count(header::REFERENCES), triangles),
        ];
        let (expected, found) = (4 * words.iter().sum::<u64>(), bytes.len());
        match expected.cmp(&(found as u64)) {
            core::cmp::Ordering::Greater => return Err(LoadError::Truncated { expected, found }),
            core::cmp::Ordering::Less => return Err(LoadError::TrailingBytes { expected, found }),
            core::cmp::Ordering::Equal => {}
        }
        let mut rest: &[u32] =
            bytemuck::try_cast_slice(bytes).map_err(|_| LoadError::Misaligned)?;
        let [_, nodes, planes, points, tags, corners, references] =
            words.map(|len| take::<u32, u32>(&mut rest, len as usize));
        let indices = |words: &'a [u32], items: u64| {
            if format::is_wide(items) {
                Indices::Wide(words)
            } else {
                Indices::Narrow(bytemuck::must_cast_slice(words))
            }
        };
        let corner = |first: usize| [0, 1, 2].map(|axis| f32::from_bits(head[first + axis]));
        let bounds = Aabb::new(corner(header::BOUNDS), corner(header::BOUNDS + 3));
        let nodes = nodes.as_chunks().0;
        let near_scale = nodes.first().and_then(|&root| Node::decode(root).near_scale());
        Ok(Self {
            nodes,
            root: near_scale.is_some().into(),
            near_scale: near_scale.unwrap_or(bounds.max_abs()),
            planes: planes.as_chunks().0,
            vertices: points.as_chunks().0,
            tags,
            corners: indices(corners, vertices),
            references: indices(references, triangles),
            unpacked: Default::default(),
            surface: None,
            triangle_count: triangles as usize,
            reference_count: head[header::REFERENCES] as usize,
            bounds,
            depth: 0,
            solid_outside: head[header::FLAGS] & format::SOLID_OUTSIDE != 0,
            ignored: 0,
            ignores_backs: false,
            backend: Backend::best(),
        })
    }

    #[inline(never)]
    fn check_geometry(&self) -> Result<(), LoadError> {
        let limit = Aabb::new([-MAX_COORDINATE; 3], [MAX_COORDINATE; 3]);
        require(limit.contains(&self.bounds), "header word", header::BOUNDS)?;
        let Aabb { min, max } = self.bounds;
        let is_outside = |&vertex: &[u32; 3]| {
            let Vec3 { x, y, z } = format::vector(vertex);
            !(min.x <= x && x <= max.x && min.y <= y && y <= max.y && min.z <= z && z <= max.z)
        };
        refuse("vertex", self.vertices.iter().position(is_outside))?;
        for (index, &plane) in self.planes.iter().enumerate() {
            let plane = format::plane(plane);
            let is_unit = (plane.normal.dot(plane.normal) - 1.0).abs() <= ROUNDING;
            require(is_unit && plane.offset.is_finite(), "plane", index)?;
        }
        let exists = |vertex: usize| vertex < self.vertices.len();
        let corner = self.corners.first_failing(0..3 * self.triangle_count, exists);
        refuse("triangle", corner.map(|corner| corner / 3))
    }

    /// Checks that the nodes form one tree, and returns its depth. Nodes and references are stored in the order of this
    /// depth-first walk, so each must be the next unused one. That rules out cycles and sharing without a visited set.
    #[inline(never)]
    fn check_tree(&self) -> Result<u8, LoadError> {
        let (mut waiting, mut len) = ([(0_u32, 0_u8); MAX_DEPTH], 0);
        let (mut index, mut depth, mut deepest) = (0, 0, 0);
        let (mut next_node, mut next_reference) = (1, 0);
        loop {
            let at = index as usize;
            let node = self.node(index).ok_or(LoadError::Invalid { item: "node", index: at })?;
            if node.kind == Node::LEAF {
                let fits = node.link as usize <= self.reference_count - next_reference;
                require(node.value as usize == next_reference && fits, "node", at)?;
                self.check_leaf(node)?;
                (next_reference, deepest) = (node.references().end, deepest.max(depth));
                let Some(&next) = waiting.get(usize::wrapping_sub(len, 1)) else { break };
                ((index, depth), len) = (next, len - 1);
                continue;
            }
            let has_plane = match node.kind {
                Node::PLANE => (node.value as usize) < self.planes.len(),
                kind => kind < Node::PLANE && f32::from_bits(node.value).is_finite(),
            };
            require(has_plane, "node", at)?;
            if node.link != next_node {
                return Err(LoadError::NotATree { node: at });
            }
            let slot = waiting.get_mut(len).filter(|_| usize::from(depth) < MAX_DEPTH);
            *slot.ok_or(LoadError::TooDeep { node: at })? = (node.link + 1, depth + 1);
            (index, depth, len, next_node) = (node.link, depth + 1, len + 1, next_node + 2);
        }
        if next_node as usize != self.nodes.len() {
            return Err(LoadError::NotATree { node: next_node as usize });
        }
        require(next_reference == self.reference_count, "reference", next_reference)?;
        Ok(deepest)
    }

    /// Checks that a leaf lists only triangles that exist, in strictly rising order.
    fn check_leaf(&self, leaf: Node) -> Result<(), LoadError> {
        if leaf.link == 0 {
            return Ok(());
        }
        let mut least = 0;
        let rises = |triangle: usize| {
            triangle < self.triangle_count
                && core::mem::replace(&mut least, triangle + 1) <= triangle
        };
        refuse("reference", self.references.first_failing(leaf.references(), rises))
    }
}

fn refuse(item: &'static str, fault: Option<usize>) -> Result<(), LoadError> {
    fault.map_or(Ok(()), |index| Err(LoadError::Invalid { item, index }))
}

fn require(holds: bool, item: &'static str, index: usize) -> Result<(), LoadError> {
    refuse(item, (!holds).then_some(index))
}

fn read_header(bytes: &[u8]) -> Result<[u32; header::WORDS], LoadError> {
    let words = bytes.as_chunks::<4>().0;
    let word = |index: usize| words.get(index).map(|&word| u32::from_le_bytes(word));
    match (word(header::MAGIC), word(header::VERSION)) {
        (Some(magic), _) if magic == format::MAGIC.swap_bytes() => Err(LoadError::WrongEndian),
        (Some(magic), _) if magic != format::MAGIC => Err(LoadError::NotBsp),
        (_, Some(found)) if found != format::VERSION => Err(LoadError::UnknownVersion { found }),
        _ if words.len() < header::WORDS => {
            Err(LoadError::Truncated { expected: 4 * header::WORDS as u64, found: bytes.len() })
        }
        _ => Ok(core::array::from_fn(|index| word(index).unwrap_or(0))),
    }
}
