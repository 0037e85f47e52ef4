//! The broad phase.

use core::ffi::c_void;
use core::mem::transmute;

use bytemuck::{must_cast_ref, must_cast_slice_mut};
use widehit::traits::Intersects;
use widehit::{Aabb, Capsule, Chunk, Layers, Obb, Pairs, Query, Ray, Shapes, Sphere, Tree};

use crate::batch::{AnyBatch, WhBatch};
use crate::kinds::{Kind, WH_AABB, WH_CAPSULE, WH_OBB, WH_SPHERE, any_shape, with_kind};
use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{WH_ALIGNMENT, buffer, chunks, input, inputs, list, optional, output};
use crate::results::{WH_MAX_NEAREST, WhContact, WhPair, WhRayHit, WhSeparation, WhShapeHit};
use crate::shapes::{WhFrustum, WhLayers, WhRay, WhShape, WhVec3};
use crate::status::WhStatus::{
    WH_BAD_INDEX, WH_NOT_BUILT_IN, WH_TOO_MANY, WH_TOO_SMALL, WH_WRONG_KIND,
};
use crate::status::{Outcome, WhStatus, require, status};

/// A hierarchy over some batches, to find their pairs and to search them.
#[repr(C)]
pub struct WhTree {
    opaque: [u64; 128],
}

impl Opaque for WhTree {
    type Inner = BroadPhase;
    const SEAL: [u8; 8] = *b"wh tree\xff";
}

pub(crate) struct BroadPhase {
    tree: Tree<&'static mut [Chunk]>,
    /// Its memory may hold a few more, but a program that relied on that would fail only later.
    capacity: usize,
    contents: Contents,
}

/// The caller's batches.
#[derive(Default)]
struct Contents {
    shapes: Shapes<'static>,
    /// The only one, if there is no margin either. Code that knows its kind is faster, and far smaller.
    plain: Option<AnyBatch>,
}

/// Any other tree links the tests of all pairs of volumes.
const MAY_BE_MIXED: bool = cfg!(feature = "mixed-trees");

/// Evaluates `$work` with `$source` as what a tree is built over.
macro_rules! with_source {
    ($contents:expr, $source:ident => $work:expr) => {
        if let Some($source) = $contents.plain {
            with_kind!($source: volume => $work)
        } else {
            require(MAY_BE_MIXED, WH_NOT_BUILT_IN)?;
            let $source = $contents.shapes;
            $work
        }
    };
}

impl Contents {
    /// It also gives the layers of the shapes, if there are any.
    unsafe fn read<'a>(
        batches: *const WhBatch,
        count: u32,
        margin: f32,
        layers: *const WhLayers,
    ) -> Outcome<(Self, Option<&'a [Layers]>)> {
        // SAFETY: the two types have one layout, and the caller keeps the rules for pointers.
        let contents = Self::new(unsafe { inputs(batches.cast(), count as usize)? }, margin)?;
        // SAFETY: the caller keeps the rules for pointers.
        let read = || unsafe { inputs(layers.cast(), contents.shapes.len()) };
        let layers = (!layers.is_null()).then(read).transpose()?;
        Ok((contents, layers))
    }

    fn new(batches: &[AnyBatch], margin: f32) -> Outcome<Self> {
        require(batches.is_sorted_by(|a, b| a.kind() < b.kind()), WH_WRONG_KIND)?;
        let (mut spheres, mut aabbs, mut obbs, mut capsules) = Default::default();
        for batch in batches {
            match batch.kind() {
                WH_SPHERE => spheres = batch.get::<Sphere>()?,
                WH_AABB => aabbs = batch.get::<Aabb>()?,
                WH_OBB => obbs = batch.get::<Obb>()?,
                _ => capsules = batch.get::<Capsule>()?,
            }
        }
        let only_kind = if let [only] = batches { only.kind() } else { 0 };
        // One kind alone has a faster test for its pairs.
        let shapes = match only_kind {
            WH_SPHERE if Sphere::IS_BUILT_IN => Shapes::from(&spheres),
            WH_AABB if Aabb::IS_BUILT_IN => Shapes::from(&aabbs),
            WH_OBB if Obb::IS_BUILT_IN => Shapes::from(&obbs),
            WH_CAPSULE if Capsule::IS_BUILT_IN => Shapes::from(&capsules),
            _ if MAY_BE_MIXED => Shapes::new(&spheres, &aabbs, &obbs).with_capsules(&capsules),
            _ => Shapes::default(),
        };
        // SAFETY: `Shapes` points to the batches' columns, and not to the batches. The caller keeps those in place.
        let shapes =
            unsafe { transmute::<Shapes<'_>, Shapes<'static>>(shapes.with_margin(margin)) };
        let plain = batches.first().copied().filter(|_| only_kind != 0 && margin == 0.0);
        Ok(Self { shapes, plain })
    }

    /// Whether the shapes are their own bounds, so that whatever the tree finds needs no further test.
    fn are_bounds(&self) -> bool {
        Aabb::IS_BUILT_IN && self.plain.is_some_and(|batch| batch.kind() == WH_AABB)
    }
}

/// `WH_TREE_BYTES` and `WH_WORLD_BYTES` are made of these.
pub const WH_BASE_BYTES: usize = 2048;
pub const WH_BYTES_PER_TREE_SHAPE: usize = 64;

const _: () = {
    let mut capacity = 0;
    // The share that rounding adds is greatest in small trees.
    while capacity <= Tree::MAX_LEN {
        let promised =
            WH_BASE_BYTES / WH_ALIGNMENT + WH_BYTES_PER_TREE_SHAPE / WH_ALIGNMENT * capacity;
        assert!(Tree::chunks_for(capacity) <= promised);
        capacity += 1 + capacity / 128;
    }
};

/// The memory that a tree of up to `capacity` shapes needs, or zero beyond the limit of 2^27 shapes.
/// `WH_TREE_BYTES` is a constant that is at least as large.
#[unsafe(no_mangle)]
pub extern "C" fn wh_tree_bytes(capacity: u32) -> usize {
    Tree::chunks_for(capacity as usize).checked_mul(size_of::<Chunk>()).unwrap_or(0)
}

/// Makes an empty tree for up to `capacity` shapes. It keeps `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_init(
    tree: *mut WhTree,
    capacity: u32,
    memory: *mut c_void,
    bytes: usize,
) -> WhStatus {
    let make = || {
        let capacity = capacity as usize;
        require(capacity <= Tree::MAX_LEN, WH_TOO_MANY)?;
        // SAFETY: the caller keeps the rules for pointers.
        let memory = unsafe { chunks(memory, bytes, Tree::chunks_for(capacity))? };
        Ok(BroadPhase { tree: Tree::new_in(memory), capacity, contents: Contents::default() })
    };
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { init(tree, make) })
}

/// Builds the tree from scratch over `count` batches, with at most one of each kind, in the order of their kinds.
/// Indices run on from one batch to the next. The tree keeps the columns, and reads them in its searches.
///
/// `wh_tree_contacts` will list the shapes that are within `margin` of each other. `layers` has an entry for each
/// shape, and is copied. If it is null, all shapes meet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_rebuild(
    tree: *mut WhTree,
    batches: *const WhBatch,
    count: u32,
    margin: f32,
    layers: *const WhLayers,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, (contents, layers)) =
            unsafe { (open_mut(tree)?, Contents::read(batches, count, margin, layers)?) };
        require(contents.shapes.len() <= own.capacity, WH_TOO_SMALL)?;
        with_source!(contents, source => match layers {
            Some(layers) => own.tree.rebuild_layered(&source, layers)?,
            None => own.tree.rebuild(&source)?,
        });
        own.contents = contents;
        Ok(())
    })
}

/// Like `wh_tree_rebuild` for as many shapes as before, but faster, since each keeps its place in the tree. Answers
/// stay right however far shapes move. If `layers` is null, they stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_refit(
    tree: *mut WhTree,
    batches: *const WhBatch,
    count: u32,
    margin: f32,
    layers: *const WhLayers,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, (contents, layers)) =
            unsafe { (open_mut(tree)?, Contents::read(batches, count, margin, layers)?) };
        with_source!(contents, source => own.tree.refit(&source)?);
        own.contents = contents;
        Ok(layers.map_or(Ok(()), |layers| own.tree.set_layers(layers))?)
    })
}

/// Whether refits have left the tree so loose that a rebuild soon pays for itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_should_rebuild(
    tree: *const WhTree,
    should: *mut bool,
) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { output(should)?.write(open(tree)?.tree.should_rebuild()) })
}

/// Which pairs of a tree to find. All zeros, like a null pointer, ask for all of its own.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhPairSearch {
    /// If this is not null, each pair has a shape of the tree and then one of this other tree.
    other: *const WhTree,
    /// Splits the search into so many parts, for a job system. In order, they give the pairs of the whole.
    parts: u32,
    /// The one to search, from zero.
    part: u32,
    /// Makes `wh_tree_pairs` test only the shapes' bounds, which are grown by the margin.
    bounds_only: bool,
}

/// The pairs of bounds that a search asks for, the batches of their two sides, and whether bounds are enough.
unsafe fn candidates<'a>(
    tree: *const WhTree,
    search: *const WhPairSearch,
) -> Outcome<(Pairs<'a>, &'a Contents, Option<&'a Contents>, bool)> {
    const ALL: WhPairSearch =
        WhPairSearch { other: core::ptr::null(), parts: 0, part: 0, bounds_only: false };
    // SAFETY: the caller keeps the rules for pointers.
    let (own, search, other) = unsafe {
        let search = optional(search)?.unwrap_or(&ALL);
        (open(tree)?, search, (!search.other.is_null()).then(|| open(search.other)).transpose()?)
    };
    let pairs = other.map_or(own.tree.pairs(), |other| own.tree.pairs_with(&other.tree));
    let part = pairs.split(search.parts as usize).nth(search.part as usize).ok_or(WH_BAD_INDEX)?;
    Ok((part, &own.contents, other.map(|other| &other.contents), search.bounds_only))
}

/// Lists the pairs of shapes that touch, whatever the margin, with the lower index first. `search` may be null.
/// Their order is the same on every processor, but depends on where the shapes were at the last rebuild.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_pairs(
    tree: *const WhTree,
    search: *const WhPairSearch,
    pairs: *mut WhPair,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let ((found, mine, theirs, bounds_only), out, count) = unsafe {
            (candidates(tree, search)?, buffer(pairs, capacity as usize)?, output(count)?)
        };
        let found = match theirs {
            _ if bounds_only || mine.are_bounds() && theirs.is_none_or(Contents::are_bounds) => {
                found
            }
            Some(_) if !MAY_BE_MIXED => return Err(WH_NOT_BUILT_IN),
            Some(theirs) => found.touching_between(&mine.shapes, &theirs.shapes)?,
            None => found.touching(&mine.shapes)?,
        };
        count.write_len(found.fill(must_cast_slice_mut(out)))
    })
}

/// Lists the pairs of shapes that are within the margin, with their manifolds. `search` may be null.
/// Between two trees, the larger margin counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_contacts(
    tree: *const WhTree,
    search: *const WhPairSearch,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let ((found, mine, theirs, _), mut out) =
            unsafe { (candidates(tree, search)?, list(contacts, capacity, count)?) };
        let manifolds = found.manifolds_between(&mine.shapes, &theirs.unwrap_or(mine).shapes)?;
        manifolds.for_each(|a, b, manifold| out.push(WhContact::new(a, b, manifold)));
        out.finish()
    })
}

#[inline(always)]
fn within<'a, Q: Intersects<Aabb>>(query: Query<'a, Q>, layers: Option<&WhLayers>) -> Query<'a, Q> {
    match layers {
        Some(layers) => query.with_layers(layers.into()),
        None => query,
    }
}

/// Lists the shapes that a volume touches. Here and in the next four calls, `layers` are those of the query, and
/// null finds every shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_overlaps(
    tree: *const WhTree,
    layers: *const WhLayers,
    shape: *const WhShape,
    indices: *mut u32,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, shape, out, count) = unsafe {
            let out = buffer(indices, capacity as usize)?;
            (open(tree)?, optional(layers)?, any_shape(shape)?, out, output(count)?)
        };
        count.write_len(with_kind!(shape: volume => {
            let query = within(own.tree.query(&shape), layers);
            if own.contents.are_bounds() {
                query.fill(out)
            } else {
                query.touching(&own.contents.shapes)?.fill(out)
            }
        }))
    })
}

/// Lists the shapes whose bounds a camera may see.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_cull(
    tree: *const WhTree,
    layers: *const WhLayers,
    frustum: *const WhFrustum,
    indices: *mut u32,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, frustum, out, count) = unsafe {
            let out = buffer(indices, capacity as usize)?;
            (open(tree)?, optional(layers)?, input(frustum)?, out, output(count)?)
        };
        count.write_len(within(own.tree.cull(&frustum.into()), layers).fill(out))
    })
}

/// The first shape that a ray touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_cast(
    tree: *const WhTree,
    layers: *const WhLayers,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, ray, hit) =
            unsafe { (open(tree)?, optional(layers)?, input(ray)?, output(hit)?) };
        let query = within(own.tree.query(must_cast_ref::<_, Ray>(ray)), layers);
        hit.write(query.cast(&own.contents.shapes)?)
    })
}

/// The shape that stops a volume as it moves by `motion`. If it starts inside some, that is the deepest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_sweep(
    tree: *const WhTree,
    layers: *const WhLayers,
    mover: *const WhShape,
    motion: WhVec3,
    hit: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, mover, hit) =
            unsafe { (open(tree)?, optional(layers)?, any_shape(mover)?, output(hit)?) };
        hit.write(with_kind!(mover: volume => {
            within(own.tree.query(&mover), layers).sweep(motion, &own.contents.shapes)?
        }))
    })
}

/// The shapes that are nearest to a volume, from near to far, up to `max_distance`. It finds at most `capacity`,
/// which must not exceed `WH_MAX_NEAREST`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_tree_nearest(
    tree: *const WhTree,
    layers: *const WhLayers,
    shape: *const WhShape,
    max_distance: f32,
    nearest: *mut WhSeparation,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (own, layers, shape, out) = unsafe {
            (open(tree)?, optional(layers)?, any_shape(shape)?, list(nearest, capacity, count)?)
        };
        let (shapes, mut room) = (&own.contents.shapes, [None; WH_MAX_NEAREST as usize]);
        let room = room.get_mut(..capacity as usize).ok_or(WH_TOO_MANY)?;
        let found = with_kind!(shape: volume => {
            within(own.tree.query(&shape), layers).nearest_shapes(shapes, max_distance, room)?
        });
        out.finish_with(found.iter().copied())
    })
}
