//! The pairs of a tree, or between two.

use widehit::{Pairs, Shapes};

use super::WhTree;
use super::contents::{Contents, MAY_BE_MIXED};
use crate::opaque::open;
use crate::pointers::{list, optional};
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
        let ((found, mine, theirs, bounds_only), mut out) =
            unsafe { (candidates(tree, search)?, list(pairs, capacity, count)?) };
        let (own, other): (Shapes, Shapes);
        let found = match theirs {
            _ if bounds_only || mine.are_bounds() && theirs.is_none_or(Contents::are_bounds) => {
                found
            }
            Some(_) if !MAY_BE_MIXED => return Err(WH_NOT_BUILT_IN),
            Some(theirs) => {
                (own, other) = (mine.with_tests(), theirs.with_tests());
                found.touching_between(&own, &other)?
            }
            None => {
                own = mine.with_tests();
                found.touching(&own)?
            }
        };
        let shapes: usize = mine.shapes.len().max(theirs.unwrap_or(mine).shapes.len());
        let _ = found.try_for_each(|a, b| out.push_pair(WhPair::new(a, b), shapes));
        out.finish()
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
        let shapes: usize = mine.shapes.len().max(theirs.unwrap_or(mine).shapes.len());
        let _ = manifolds.try_for_each(|a, b, it| out.push_pair(WhContact::new(a, b, it), shapes));
        out.finish()
    })
}
