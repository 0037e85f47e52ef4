//! The one answer for two shapes, of which one is a compound: the best of those of their parts.

use core::ops::ControlFlow;

use super::contacts::deepest_manifold;
use super::pairs::{Course, Single, ask_singles, ask_singles_by, each_pair};
use super::patches::OwnParts;
use super::search::ENOUGH;
use crate::bsp::PlacedBsp;
use crate::contact::{Separation, ShapeHit};
use crate::hull::{AnyConvex, OwnedConvex};
use crate::joined::surround;
use crate::kernel::Motion;
use crate::math;
use crate::math::tolerance::{LIFT, TOLERANCE};
use crate::narrow::{FindHit, FindSeparation, FindSwing, Held, IsTouching, Named};
use crate::seamless::{SLIGHT_TURN, Surrounding, is_alike};
use crate::swing::{SwingHit, course};

#[cfg_attr(not(precompile), inline)]
pub(crate) fn touch(pair: [Held; 2]) -> bool {
    let mut is_touching = false;
    each_pair(pair, None, 0.0, &mut |indices, singles| {
        is_touching = ask_singles(IsTouching, indices, singles).is_some();
        ENOUGH.filter(|_| is_touching)
    });
    is_touching
}

/// The lowest pair of indices of two parts that touch. A level's index is that of the first of its
/// [faces](crate::Faces) there.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn first_touching(pair: [Held; 2]) -> Option<[usize; 2]> {
    let mut first: Option<[usize; 2]> = None;
    each_pair(pair, None, 0.0, &mut |indices @ [i, j], singles| {
        if first.is_some_and(|first| first < indices) {
            return None;
        }
        let face = |level: &PlacedBsp, part: &OwnedConvex| {
            Some(level.faces(&part.convex()).try_for_each(ControlFlow::Break).break_value()?.index)
        };
        let found = match singles {
            [Single::Level(level), Single::Convex(part)] => [face(level, part)?, j],
            [Single::Convex(part), Single::Level(level)] => [i, face(level, part)?],
            _ => ask_singles(IsTouching, indices, singles)?.0,
        };
        first = Some(first.map_or(found, |first| first.min(found)));
        None
    });
    first
}

/// The answer with the least `order`, a distance or a time, over all pairs of parts. `ask` is given the greatest order
/// that still matters.
#[inline]
fn best<T: Copy>(
    pair: [Held; 2],
    (course, mut limit): (Option<Course>, f32),
    order: fn(&T) -> f32,
    ask: impl Fn([usize; 2], [&Single; 2], f32) -> Named<T>,
) -> Named<T> {
    let mut best: Named<T> = None;
    each_pair(pair, course, limit, &mut |indices, singles| {
        let (indices, found) = ask(indices, singles, limit)?;
        if best.is_none_or(|(known, best)| (order(&found), indices) < (order(&best), known)) {
            (best, limit) =
                (Some((indices, found)), math::min(math::max(order(&found), 0.0), limit));
        }
        Some(math::max(limit, 0.0))
    });
    best
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn separation(pair: [Held; 2], margin: f32) -> Named<Separation> {
    let ask = |indices, singles: [&Single; 2], limit| {
        ask_singles(FindSeparation(limit), indices, singles)
    };
    let nearest = best(pair, (None, math::max(0.0, margin)), |it: &Separation| it.distance, ask)?;
    Some(in_whole(pair, &nearest.1).unwrap_or(nearest)).filter(|(_, it)| it.distance <= margin)
}

/// The deepest contact of the two whole shapes, if they overlap and it disagrees with the `deepest` pair of parts. A
/// sunk shape may leave the whole in another way than it leaves any one part.
#[inline]
fn in_whole(pair: [Held; 2], deepest: &Separation) -> Named<Separation> {
    let (indices, manifold) =
        if deepest.distance < 0.0 { deepest_manifold(pair, 0.0)? } else { return None };
    let agrees = is_alike(manifold.normal, deepest.normal)
        && (manifold.distance() - deepest.distance).abs() <= -deepest.distance * LIFT;
    let is_deeper = manifold.distance() < deepest.distance;
    // A manifold may fall a little short of a separation, since it prefers the normal of a face.
    let size = |shape: &Held| {
        if let Held::Compound(it) = shape { it.root_box().half_extents.length() } else { 0.0 }
    };
    let slack = (deepest.point_a.max_abs() + 2.0 * (size(&pair[0]) + size(&pair[1]))) * TOLERANCE;
    let is_turned = manifold.normal.dot(deepest.normal) < SLIGHT_TURN;
    (is_deeper && !agrees || is_turned || manifold.distance() > deepest.distance + slack)
        .then(|| (indices, manifold.deepest()))
}

/// The first hit of any two parts. For a start inside, the depth is that of two parts, and not that of the whole
/// shapes.
#[inline(never)]
pub(super) fn first_hit(pair: [Held; 2], motion: &Motion) -> Named<ShapeHit> {
    let course: Course =
        &|start, side| (*start, if side == 0 { motion.delta } else { -motion.delta });
    let ask = |indices, singles: [&Single; 2], latest| {
        let motion = Motion { latest, ..*motion };
        ask_singles(FindHit(&motion), indices, singles)
            .filter(|(_, hit)| motion.admits(&hit.impact()))
    };
    best(pair, (Some(course), motion.latest), |it: &ShapeHit| it.time - it.depth, ask)
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn hit(pair: [Held; 2], motion: &Motion) -> Named<ShapeHit> {
    let (indices, hit) = first_hit(pair, motion)?;
    let land = |hit: ShapeHit, visitor: &AnyConvex, is_surface_first, parts: Surrounding| {
        if is_surface_first {
            hit.landed_on(visitor, motion.delta, parts)
        } else {
            hit.landed(visitor, motion.delta, parts)
        }
    };
    let first = (indices, landed(pair, (indices, hit), land));
    let own = Separation {
        distance: -hit.depth,
        normal: -hit.normal,
        point_a: hit.point,
        point_b: hit.point,
    };
    Some(in_whole(pair, &own).map_or(first, |(indices, it)| {
        let Separation { distance, normal, point_a, .. } = it.swapped();
        (indices, ShapeHit { normal, point: point_a, depth: -distance, ..hit })
    }))
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn swing(pair: [Held; 2], question: FindSwing) -> Named<SwingHit> {
    let swings = question.swings;
    let course: Course = &|start, side| course(start, [swings[side % 2], swings[1 - side % 2]]);
    let ask = |indices, singles: [&Single; 2], latest| {
        let question = FindSwing { latest, ..question };
        ask_singles_by(question, indices, singles, |a, b| question.of_convex(a, b))
    };
    let (indices, hit) = best(pair, (Some(course), question.latest), SwingHit::order, ask)?;
    let land = |hit: SwingHit, visitor: &AnyConvex, is_surface_first, parts: Surrounding| {
        hit.landed(visitor, (swings, is_surface_first), parts)
    };
    Some((indices, landed(pair, (indices, hit), land)))
}

/// The `hit` of piece `i` of the `first` shape and piece `j` of the `second`, mended for the seams of each that is a
/// compound. `land` gets the other one's piece, whether the compound is the first, and its parts.
#[inline]
fn landed<T>(
    [first, second]: [Held; 2],
    ([i, j], mut hit): ([usize; 2], T),
    land: impl Fn(T, &AnyConvex, bool, Surrounding) -> T,
) -> T {
    for (surface, is_first, other, index) in [(second, false, first, i), (first, true, second, j)] {
        if let Held::Compound(compound) = surface
            && compound.len() > 1
            && let Some(visitor) = other.piece(index)
        {
            let parts = OwnParts(surface, 0);
            hit = land(hit, &visitor.convex(), is_first, &|landing| surround(&parts, landing));
        }
    }
    hit
}
