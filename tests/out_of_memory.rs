//! A heap that says no gives an error, and what was to grow stays as it was. These tests need their own allocator.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use widehit::{Error, Handle, Layers, Sphere, VecBatch, VecTree, VecWorld};

thread_local! {
    static LARGEST_BLOCK: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Stingy;

// SAFETY: it is the system's allocator, or else reports a failure with a null pointer.
unsafe impl GlobalAlloc for Stingy {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_BLOCK.get() {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller keeps the same rules.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: every block came from the system's allocator.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Stingy = Stingy;

#[track_caller]
fn refused<T>(call: impl FnOnce() -> Result<T, Error>) {
    LARGEST_BLOCK.set(50_000);
    let error = call().err();
    LARGEST_BLOCK.set(usize::MAX);
    assert!(matches!(error, Some(Error::OutOfMemory { bytes: 50_001.. })), "{error:?}");
}

fn ball(x: u16) -> Sphere {
    Sphere::new([x.into(), 0.0, 0.0], 0.75)
}

#[test]
fn a_world_keeps_its_colliders_and_events() {
    let mut world = VecWorld::with_capacity(200, 200).unwrap();
    let handles = Vec::from_iter((0..200).map(|x| world.insert(ball(x), Layers::ALL, 0).unwrap()));
    refused(|| world.insert(ball(0), Layers::ALL, 0));
    refused(|| world.restore(Handle { index: 16_000_000, generation: 1 }, ball(0), Layers::ALL, 0));
    refused(|| VecWorld::with_capacity(1, 1 << 26));

    let mut small = VecWorld::new();
    let only = small.insert(ball(0), Layers::ALL, 7).unwrap();
    refused(|| small.copy_from(&world));
    assert!(small.handles().eq([only]) && small.view().overlaps(&[0.0; 3]));

    world.set_all(&handles, &[ball(0); 200]).unwrap();
    refused(|| world.update());
    world.update().unwrap();
    assert!(world.handles().eq(handles));
    assert_eq!(world.pairs().unwrap().began().len(), 200 * 199 / 2);
}

#[test]
fn a_tree_keeps_its_shapes() {
    let many = VecBatch::from_iter((0..4_000).map(ball));
    let mut tree = VecTree::new();
    tree.rebuild(&VecBatch::from_iter((0..10).map(ball))).unwrap();
    refused(|| tree.rebuild(&many));
    assert_eq!(tree.pairs().count(), 9);
}
