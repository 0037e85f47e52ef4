//! What calls return, and how it comes from the library's types.

use bytemuck::{Pod, Zeroable, must_cast};
use widehit::{Face, Handle, Manifold, Part, RayHit, Separation, ShapeHit, SwingHit};

use crate::padding::Flag;
use crate::shapes::WhVec3;

/// The name of a collider in a world. It goes stale when the collider is removed. All zeros name nothing.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WhHandle {
    /// The lowest index that was free when the collider came. It can index your own arrays.
    pub(crate) index: u32,
    /// Tells apart the colliders that have had this index.
    generation: u32,
}

impl From<WhHandle> for Handle {
    fn from(handle: WhHandle) -> Self {
        must_cast(handle)
    }
}

impl From<Handle> for WhHandle {
    fn from(handle: Handle) -> Self {
        must_cast(handle)
    }
}

/// The `index` of a `WhPart` that has none.
pub const WH_NO_INDEX: u32 = u32::MAX;

/// What a query has met.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhPart {
    /// The collider in a world, or else zeros.
    pub(crate) collider: WhHandle,
    /// The triangle of a level, the part of a compound, the shape that a search of a batch or a tree has found, or
    /// else `WH_NO_INDEX`.
    pub(crate) index: u32,
    /// The triangle's tag, or else zero.
    pub(crate) tag: u32,
}

impl Default for WhPart {
    fn default() -> Self {
        Self { collider: WhHandle::default(), index: WH_NO_INDEX, tag: 0 }
    }
}

impl From<usize> for WhPart {
    fn from(index: usize) -> Self {
        Self { index: index as u32, ..Self::default() }
    }
}

impl From<Face> for WhPart {
    fn from(face: Face) -> Self {
        Self { tag: face.tag, ..face.index.into() }
    }
}

impl From<Part> for WhPart {
    fn from(part: Part) -> Self {
        Self::in_world(part.collider, part.face, part.index)
    }
}

impl WhPart {
    pub(crate) fn in_world(collider: Handle, face: Option<Face>, part: Option<usize>) -> Self {
        let piece = face.map(Self::from).or(part.map(Self::from));
        Self { collider: collider.into(), ..piece.unwrap_or_default() }
    }
}

/// Gives the result of a call on two shapes the form of a search's.
pub(crate) fn unnamed<R>(result: Option<R>) -> Option<(WhPart, R)> {
    result.map(|result| (WhPart::default(), result))
}

/// Copies the fields of a result that may be missing, with the part that it is about.
macro_rules! found {
    ($theirs:ty => $ours:ident: $($field:ident),*) => {
        impl<P: Into<WhPart>> From<Option<(P, $theirs)>> for $ours {
            #[inline]
            fn from(found: Option<(P, $theirs)>) -> Self {
                let Some((part, result)) = found else { return Self::default() };
                Self { found: true.into(), part: part.into(), $($field: result.$field.into()),* }
            }
        }
    };
}

/// Where a ray first touches something. Volumes and hulls are solid: a ray that starts inside one hits at zero.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhRayHit {
    found: Flag,
    part: WhPart,
    /// In lengths of the ray's direction.
    distance: f32,
    point: WhVec3,
    /// The unit normal of the surface, toward the ray.
    normal: WhVec3,
}

found!(RayHit => WhRayHit: distance, point, normal);

/// Puts all the hits of one ray in order: from near to far, and then by collider and by triangle or part.
pub(crate) fn sort_hits(hits: &mut [WhRayHit]) {
    // No distance is negative, so their bits have their order.
    let key = |hit: &WhRayHit| {
        u64::from(hit.distance.to_bits()) << 32 | u64::from(hit.part.collider.index)
    };
    widehit::for_c::sort_with_ties(hits, key, |hit| hit.part.index.into());
}

/// Where a moving shape is stopped. Sliding along a surface and leaving it are free.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhShapeHit {
    found: Flag,
    part: WhPart,
    /// The fraction of the motion, from 0 to 1, at which they first touch.
    time: f32,
    /// The unit normal, toward the mover.
    normal: WhVec3,
    /// Where the target is touched.
    point: WhVec3,
    /// Above zero if the mover starts inside. That far along the normal frees it.
    depth: f32,
}

found!(ShapeHit => WhShapeHit: time, normal, point, depth);

/// Where a shape that turns is stopped. Its fields are those of a `WhShapeHit`, and one more.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhSwingHit {
    found: Flag,
    part: WhPart,
    time: f32,
    normal: WhVec3,
    point: WhVec3,
    depth: f32,
    /// Whether the search ran out of steps, as it may after many grazes. The way is free up to `time`: cast again for
    /// the rest.
    stopped_early: Flag,
}

found!(SwingHit => WhSwingHit: time, normal, point, depth, stopped_early);

/// A `WhShapeHit` without the point.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhImpact {
    found: Flag,
    part: WhPart,
    time: f32,
    normal: WhVec3,
    depth: f32,
}

found!(ShapeHit => WhImpact: time, normal, depth);

/// How far apart two shapes are, and which way. In a search, the query is the first shape.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhSeparation {
    found: Flag,
    part: WhPart,
    /// The gap, or minus the length of the shortest move that would part them.
    distance: f32,
    /// The unit normal, from the first shape toward the second.
    normal: WhVec3,
    /// The point of the first shape that is nearest to the second, or deepest in it.
    point_a: WhVec3,
    /// The same on the second shape.
    point_b: WhVec3,
}

found!(Separation => WhSeparation: distance, normal, point_a, point_b);

/// A point of a `WhManifold`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WhManifoldPoint {
    /// Where it is on the first shape.
    position: WhVec3,
    /// How far the second shape is from there, along the normal; negative where they overlap.
    distance: f32,
    /// It stays the same while the same features touch, so a solver can find the last frame's impulse by it.
    id: u32,
}

/// The patch in which two shapes touch.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhManifold {
    /// The unit normal, from the first shape toward the second.
    normal: WhVec3,
    /// The points in use. It is zero if the shapes are not within the margin.
    count: u32,
    /// The deepest is the first.
    points: [WhManifoldPoint; 4],
}

impl From<Option<&Manifold>> for WhManifold {
    #[inline]
    fn from(manifold: Option<&Manifold>) -> Self {
        let Some(manifold) = manifold else { return Self::default() };
        let points = manifold.points();
        let point = |index: usize| points.get(index).map(|&it| must_cast(it)).unwrap_or_default();
        Self {
            normal: manifold.normal.into(),
            count: points.len() as u32,
            points: core::array::from_fn(point),
        }
    }
}

/// Two parts that are in contact, and their patch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhContact {
    /// The first shape of the manifold.
    a: WhPart,
    b: WhPart,
    manifold: WhManifold,
}

impl WhContact {
    #[inline]
    pub(crate) fn new(a: impl Into<WhPart>, b: impl Into<WhPart>, manifold: &Manifold) -> Self {
        Self { a: a.into(), b: b.into(), manifold: Some(manifold).into() }
    }
}

/// A search for contacts, with one for each plane if they are to be `$merged`.
macro_rules! merged_if {
    ($merged:expr, $search:expr) => {{
        let search = $search;
        if $merged { search.merged() } else { search }
    }};
}

pub(crate) use merged_if;

/// Two shapes, by their indices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhPair {
    a: u32,
    b: u32,
}

impl WhPair {
    #[inline(always)]
    pub(crate) fn new(a: usize, b: usize) -> Self {
        Self { a: a as u32, b: b as u32 }
    }
}

/// The most results that one search for the nearest shapes can give.
pub const WH_MAX_NEAREST: u32 = 32;
