//! A group of pairs in which a hull meets any shape, in either order.
//!
//! The other shapes become hulls with a radius, so that all go through the lanes of `groups` together.

use core::mem::MaybeUninit;

use super::Hull;
use super::convex::{AnyConvex, PosedCore, Scratch, ZERO};
use super::groups::{self, GROUP, Group};
use super::queries::{hull_first, manifold_between, separation_between, touch_within};
use crate::contact::{Manifold, Separation};
use crate::lanes::Lanes;
use crate::math;

/// Answers up to [`GROUP`] pairs, each with a margin. If there are several, none has an AABB: that may be endless, and
/// its normal needs more care.
pub(crate) type InBulk<R> = fn(&[[AnyConvex; 2]], &[f32], &mut [Option<R>]);

macro_rules! in_bulk {
    ($($name:ident -> $answer:ty, $one:expr;)*) => {$(
        #[cfg_attr(not(precompile), inline)]
        pub(crate) fn $name(pairs: &[[AnyConvex; 2]], margins: &[f32], out: &mut [Option<$answer>]) {
            if f32::SHORT_CIRCUIT || pairs.len() == 1 {
                for (([a, b], &margin), slot) in pairs.iter().zip(margins).zip(out) {
                    *slot = $one(a, b, margin);
                }
            } else {
                as_group(pairs, margins, &mut |group| groups::$name(group, out));
            }
        }
    )*};
}

in_bulk! {
    touches -> (), touch_within;
    separations -> Separation, separation_between;
    manifolds -> Manifold, manifold_between;
}

#[inline(never)]
fn as_group(pairs: &[[AnyConvex; 2]], margins: &[f32], answer: &mut dyn FnMut(&Group)) {
    let mut scratch = [const { MaybeUninit::uninit() }; GROUP];
    let mut made = [MaybeUninit::uninit(); GROUP];
    let empty = Hull::default();
    let (mut hulls, mut group) = ([[&empty; 2]; GROUP], Group::within(&[], 0.0));
    let rooms = scratch.iter_mut().zip(&mut made);
    for (place, (([a, b], &margin), (scratch, made))) in
        pairs.iter().zip(margins).zip(rooms).enumerate()
    {
        let Some((hull, other, is_first)) = hull_first(a, b) else { continue };
        let other = match other {
            AnyConvex::Hull(other) => *other,
            AnyConvex::Primitive(_) => {
                let body = other.body(&hull.body, ZERO, scratch.write(Scratch::default()));
                made.write(Hull { body: body.unwrap_or(PosedCore::EMPTY), ..empty })
            }
        };
        hulls[place] = [hull, other];
        (group.margins[place], group.swaps[place]) = (math::max(margin, 0.0), f32::from(!is_first));
    }
    answer(&Group { pairs: &hulls[..pairs.len().min(GROUP)], ..group });
}
