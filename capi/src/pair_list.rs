//! The narrow phase of an engine that finds its own pairs.

use core::mem::MaybeUninit;

use widehit::{AnyShape, KeptManifold, Manifold};

use crate::kinds::*;
use crate::opaque::{Opaque, close, init, open};
use crate::pair::manifold_of;
use crate::pointers::{checked, inputs, outputs, written};
use crate::results::WhManifold;
use crate::shapes::WhShape;
use crate::status::{Outcome, WhStatus, require, status};

/// A pair's manifold from an earlier frame. It is plain data. Zero it at first, and when a shape is replaced.
#[repr(C)]
pub struct WhKeptManifold {
    opaque: [u32; 64],
}

impl Opaque for WhKeptManifold {
    type Inner = Kept;
    const SEAL: [u8; 8] = *b"wh patch";
}

pub(crate) struct Kept {
    manifold: KeptManifold,
    /// The one with which it was found. Another may admit other points.
    margin: f32,
}

impl Kept {
    #[inline(always)]
    fn refreshed(&self, [a, b]: &[AnyShape; 2], margin: f32, tolerance: f32) -> Option<Manifold> {
        let is_alike: bool = margin == self.margin || (margin - self.margin).abs() <= tolerance;
        is_alike.then(|| self.manifold.refreshed(a, b, tolerance))?
    }
}

/// Two solids, for `wh_manifolds`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhShapePair {
    a: *const WhShape,
    b: *const WhShape,
    margin: f32,
    /// Where this pair keeps its manifold between calls, or null.
    kept: *mut WhKeptManifold,
}

/// The library's call for a list links the tests of every kind. With fewer built in, pairs go one at a time.
const HAS_EVERY_KIND: bool = Sphere::IS_BUILT_IN
    && Aabb::IS_BUILT_IN
    && Obb::IS_BUILT_IN
    && Capsule::IS_BUILT_IN
    && Cylinder::IS_BUILT_IN
    && Hull::IS_BUILT_IN
    && Compound::IS_BUILT_IN;

/// The pairs that wait on the stack to be sorted into lanes.
const BLOCK: usize = if HAS_EVERY_KIND { 64 } else { 1 };

/// A pair that needs a new manifold.
struct Stale<'a> {
    given: [&'a Given; 2],
    shapes: [AnyShape<'static>; 2],
    margin: f32,
    /// It has been checked, unless it is null.
    kept: *mut WhKeptManifold,
    place: &'a mut MaybeUninit<WhManifold>,
}

/// `wh_manifold` for `count` pairs of any kinds and in any order, which it sorts into SIMD lanes.
///
/// A pair with a `kept` manifold gets that, moved along, for a fraction of the cost. Its distances are within
/// `tolerance` of the true ones. It is renewed once one shape has moved against the other by about half of that, or the
/// margin has changed by more than that. One with a compound or an endless box is renewed every time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_manifolds(
    pairs: *const WhShapePair,
    count: u32,
    tolerance: f32,
    manifolds: *mut WhManifold,
) -> WhStatus {
    fn solid(shape: &Given) -> Outcome<AnyShape<'static>> {
        require(shape.kind() != WH_LEVEL, WhStatus::WH_WRONG_KIND).and_then(|()| shape.as_any())
    }
    // SAFETY: the caller keeps the rules for pointers, for those in the pairs too. The front of `block` is written.
    status(|| unsafe {
        let (pairs, out) = (inputs(pairs, count as usize)?, outputs(manifolds, count as usize)?);
        let (mut block, mut len) = ([const { MaybeUninit::<Stale>::uninit() }; BLOCK], 0_usize);
        for (&WhShapePair { a, b, margin, kept }, place) in pairs.iter().zip(out) {
            let given: [&Given; 2] = [given(a)?, given(b)?];
            let shapes: [AnyShape; 2] = [solid(given[0])?, solid(given[1])?];
            // A negative or NaN margin counts as zero.
            let margin: f32 = if margin > 0.0 { margin } else { 0.0 };
            if !kept.is_null()
                && let Ok(last) = open(checked(kept)?.as_ptr())
                && let Some(refreshed) = last.refreshed(&shapes, margin, tolerance)
            {
                place.write(Some(&refreshed).into());
                continue;
            }
            if let Some(slot) = block.get_mut(len) {
                slot.write(Stale { given, shapes, margin, kept, place });
                len += 1;
            }
            if len == BLOCK {
                renew(written(&mut block))?;
                len = 0;
            }
        }
        renew(written(block.get_mut(..len).unwrap_or_default()))
    })
}

/// Answers up to a block of pairs. The caller vouches for each one's `kept`.
#[inline(never)]
unsafe fn renew(pairs: &mut [Stale]) -> Outcome {
    let mut found: [Option<Manifold>; BLOCK] = [None; BLOCK];
    if HAS_EVERY_KIND {
        let asked = pairs.iter().map(|Stale { shapes: [a, b], margin, .. }| (a, b, *margin));
        AnyShape::manifolds_pairwise(asked, &mut found)?;
    } else {
        for (Stale { given: [a, b], margin, .. }, slot) in pairs.iter().zip(&mut found) {
            *slot = manifold_of(a, b, *margin)?;
        }
    }
    for (Stale { shapes: [a, b], margin, kept, place, .. }, manifold) in
        pairs.iter_mut().zip(&found)
    {
        place.write(manifold.as_ref().into());
        // SAFETY: the caller vouches for the pointer.
        unsafe {
            match manifold {
                _ if kept.is_null() => {}
                Some(manifold) => init(*kept, || {
                    Ok(Kept { manifold: KeptManifold::new(a, b, manifold), margin: *margin })
                })?,
                None => close(*kept)?,
            }
        }
    }
    Ok(())
}
