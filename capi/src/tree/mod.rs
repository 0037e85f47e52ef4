//! The broad phase: a tree's memory, and building it.

mod contents;
pub(crate) mod pairs;
pub(crate) mod queries;

use core::ffi::c_void;

use contents::{Contents, with_source};
use widehit::{Chunk, Tree};

use crate::batch::WhBatch;
use crate::opaque::{Opaque, init, open, open_mut};
use crate::pointers::{WH_ALIGNMENT, chunks, output};
use crate::shapes::WhLayers;
use crate::status::WhStatus::{WH_TOO_MANY, WH_TOO_SMALL};
use crate::status::{WhStatus, require, status};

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

/// `WH_TREE_BYTES` and its kin are made of these.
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

/// The memory that a tree of up to `capacity` shapes needs, or zero beyond the limit of 2^27 shapes or of
/// `size_t`. `WH_TREE_BYTES` is a constant that is at least as large.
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
