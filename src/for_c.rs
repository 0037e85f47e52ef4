//! What the C library needs beyond the public calls. Nothing here is for users, and any release may change it.
//!
//! **Nothing that C stores may point into our code,** since a game may unload that and load it again elsewhere. In
//! Rust, the first hull, cylinder, compound or height field brings a pointer to its tests, so that other programs link
//! none. Each of the features `_c-hulls`, `_c-cylinders`, `_c-compounds` and `_c-fields` links one kind's tests
//! outright, and then no such pointer is stored.
//!
//! **C's arrays for results have no values yet,** so they cannot be the slices that some searches fill and sort. Those
//! searches are visitors here, and the C library sorts what it has written.

use core::ops::ControlFlow;

use crate::compound::{Parts, VisitShape};
use crate::narrow::{Convex, Piece};
use crate::storage::WorldMemory;
use crate::tree::Batched;
use crate::{
    Aabb, AnyShape, Batch, Bsp, Error, Face, Frustum, Handle, Part, Ray, RayHit, Shapes, World,
    WorldView, error, fixed,
};

/// `shapes` with no pointers to tests, so that C can store them. They still serve every search but that for pairs.
#[inline]
pub fn without_tests(shapes: Shapes) -> Shapes {
    shapes.without_tests()
}

/// The batch of one kind among some `shapes`.
#[inline(always)]
pub fn batch_of<'a, S: Batched>(shapes: &Shapes<'a>) -> Batch<'a, S> {
    S::batch(shapes)
}

/// Tells a world that a collider's height field has been dug in place, and gives the `changes` in the world's frame.
#[inline]
pub fn reshape<'a>(
    world: &mut World<impl WorldMemory<'a>>,
    collider: Handle,
    changes: &Aabb,
) -> Result<Aabb, Error> {
    world.reshape(collider, changes)
}

/// [`Compound::new`](crate::Compound::new) for `len` parts that come from the callback `part`, and not from a slice.
/// `lend` gets the length of the stored form, and returns the memory to write it to.
#[inline]
pub fn bake_compound<'a, 'm>(
    len: usize,
    part: impl Fn(usize) -> Option<AnyShape<'a>>,
    lend: impl FnOnce(usize) -> Result<&'m mut [u8], Error>,
) -> Result<(), Error> {
    let with =
        &|index: usize, visit: VisitShape| visit(part(index).as_ref().and_then(Piece::convex));
    Parts { len, with }.bake(lend).map(drop)
}

/// What [`Bsp::cast_all`] finds, in no set order.
#[inline]
pub fn each_level_hit(level: &Bsp, ray: &Ray, mut visit: impl FnMut(Face, RayHit)) {
    level.each_hit(ray, &mut |(face, hit)| visit(face, hit));
}

/// What [`WorldView::cast_all`] finds, in no set order.
#[inline]
pub fn each_world_hit(view: &WorldView, ray: &Ray, visit: impl FnMut(Part, RayHit)) {
    view.each_hit(ray, visit);
}

/// What [`WorldView::overlapping`] finds, in no set order.
#[inline]
pub fn each_overlap(view: &WorldView, shape: &impl Convex, mut visit: impl FnMut(Part)) {
    let _ = view.each_overlap(&*shape.own_shape(), |part| {
        visit(part);
        ControlFlow::Continue(())
    });
}

/// What [`WorldView::cull`] finds, in no set order.
#[inline]
pub fn each_seen(view: &WorldView, frustum: &Frustum, visit: impl FnMut(Handle)) {
    view.each_seen(frustum, visit);
}

/// Sorts with no heap and no panic.
#[inline]
pub fn sort_by_key<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64) {
    fixed::sort_by_key(items, key);
}

/// Sorts by `key`, and items with equal keys by `tie`.
#[inline]
pub fn sort_with_ties<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64, tie: impl Fn(&T) -> u64) {
    fixed::sort_with_ties(items, key, tie);
}

/// The number of pairs at which a search stops counting those that do not fit in its `room`.
#[inline]
pub fn most_pairs_counted(room: usize, shapes: usize) -> usize {
    error::most_pairs_counted(room, shapes)
}
