//! The pairs of a tree, or between two.

use core::ops::ControlFlow;

use bytemuck::must_cast_slice_mut;
use widehit::Pairs;

use super::{Contents, MAY_BE_MIXED, WhTree};
use crate::opaque::open;
use crate::pointers::{buffer, list, optional, output};
use crate::results::{WhContact, WhPair};
use crate::status::WhStatus::{WH_BAD_INDEX, WH_NOT_BUILT_IN};
use crate::status::{Outcome, WhStatus, status};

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
        // Shapes in one heap have a quadratic number of pairs. This gives up where the header says that it does.
        let shapes: usize = mine.shapes.len().max(theirs.unwrap_or(mine).shapes.len());
        let mut left: u64 = 2 * u64::from(capacity) + 16 * shapes as u64 + (1 << 16);
        let _ = manifolds.try_for_each(|a, b, manifold| {
            out.push(WhContact::new(a, b, manifold));
            left.checked_sub(1).map_or(ControlFlow::Break(()), |less| {
                left = less;
                ControlFlow::Continue(())
            })
        });
        out.finish()
    })
}
