//! From a pair of shapes in each lane to the results: the body of a kernel's loop, and all of a call for one pair.
//!
//! A negative or NaN margin counts as zero.

use super::results::{Manifold, Separation, store_manifolds, store_separations};
use crate::kernel::{Contacts, Core};
use crate::lanes::{Lanes, Mask, inlined};
use crate::shape::Twin;

#[inline(always)]
pub(super) fn separations<L: Lanes, A: Contacts<B>, B: Core>(
    a: &A::WideTwin<L>,
    b: &B::WideTwin<L>,
    margin: L,
    is_swapped: bool,
    out: &mut [Option<Separation>],
) {
    let separation = A::separation(a, b);
    let lanes = a.is_valid() & b.is_valid() & separation.is_within(margin.max(L::zero()));
    store_separations(&if is_swapped { separation.swapped() } else { separation }, lanes, out);
}

#[inline(always)]
pub(super) fn manifolds<L: Lanes, A: Contacts<B>, B: Core>(
    a: &A::WideTwin<L>,
    b: &B::WideTwin<L>,
    margin: L,
    is_swapped: bool,
    out: &mut [Option<Manifold>],
) {
    let mut manifold = A::manifold(a, b, margin.max(L::zero()));
    if manifold.points[0].is_present().none() {
        return out.iter_mut().take(L::WIDTH).for_each(inlined!(|slot| *slot = None));
    }
    if is_swapped {
        manifold = manifold.swapped();
    }
    store_manifolds(&manifold, a.is_valid() & b.is_valid(), out);
}
