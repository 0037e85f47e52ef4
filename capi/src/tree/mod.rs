//! The broad phase: a tree's memory, and building it.

pub(crate) mod pairs;
pub(crate) mod queries;

use core::ffi::c_void;
use core::mem::transmute;

use widehit::{Aabb, Capsule, Chunk, Layers, Obb, Shapes, Sphere, Tree};

use crate::batch::{AnyBatch, WhBatch};
use crate::kinds::{Kind, WH_AABB, WH_CAPSULE, WH_OBB, WH_SPHERE, with_kind};
use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{WH_ALIGNMENT, chunks, inputs, output};
use crate::shapes::WhLayers;
use crate::status::WhStatus::{WH_NOT_BUILT_IN, WH_TOO_MANY, WH_TOO_SMALL, WH_WRONG_KIND};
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
                WH_CAPSULE => capsules = batch.get::<Capsule>()?,
                _ => return Err(WH_WRONG_KIND),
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
