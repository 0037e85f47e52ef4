//! Calls on one shape or two.

use bytemuck::{must_cast, must_cast_ref};
use widehit::traits::Convex;
use widehit::{Manifold, Ray, Swing};

use crate::kinds::{Compound, Given, Level, WH_COMPOUND, WH_LEVEL, WH_TRIANGLE, given, with_kind};
use crate::pointers::{input, list, optional, output};
use crate::results::*;
use crate::shapes::{WhAabb, WhRay, WhShape, WhSwing, WhVec3};
use crate::status::{Outcome, WhStatus, status};

/// Evaluates `$work` for any two solids or triangles, except two triangles.
macro_rules! with_pair {
    ($a:ident, $b:ident => $work:expr) => {
        if $a.kind() == WH_TRIANGLE {
            with_kind!($a: Triangle => with_kind!($b: solid => $work))
        } else {
            with_kind!($a: solid => with_kind!($b: solid | Triangle => $work))
        }
    };
}

/// A box that holds a shape of any kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_bounds(shape: *const WhShape, bounds: *mut WhAabb) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (shape, bounds) = unsafe { (given(shape)?, output(bounds)?) };
        let aabb = with_kind!(shape: solid | Triangle | Level => shape.aabb());
        bounds.write(must_cast::<_, WhAabb>(aabb))
    })
}

/// Where a ray first touches a solid or a triangle. In a compound, the hit names the part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_cast(
    shape: *const WhShape,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (shape, ray, hit) = unsafe { (given(shape)?, input(ray)?, output(hit)?) };
        let ray: Ray = must_cast(*ray);
        if shape.kind() == WH_COMPOUND {
            return hit.write(shape.get::<Compound>()?.cast(&ray));
        }
        hit.write(unnamed(with_kind!(shape: volume | Hull | Triangle => ray.cast(&shape))))
    })
}

/// Whether two shapes touch. Here and in the next four calls they are solids or triangles, but not two triangles.
/// Those name no part of a compound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_intersects(
    a: *const WhShape,
    b: *const WhShape,
    touches: *mut bool,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, touches) = unsafe { (given(a)?, given(b)?, output(touches)?) };
        touches.write(with_pair!(a, b => a.intersects(&b)))
    })
}

/// The signed distance from `a` to `b`, the normal, and a point on each. It is found unless a shape is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_separation(
    a: *const WhShape,
    b: *const WhShape,
    separation: *mut WhSeparation,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, separation) = unsafe { (given(a)?, given(b)?, output(separation)?) };
        separation.write(unnamed(with_pair!(a, b => Convex::separation(&a, &b))))
    })
}

/// The patch in which `a` touches `b`, or comes within `margin` of it. A compound gives only its deepest, and
/// `wh_contacts` all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_manifold(
    a: *const WhShape,
    b: *const WhShape,
    margin: f32,
    manifold: *mut WhManifold,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, manifold) = unsafe { (given(a)?, given(b)?, output(manifold)?) };
        manifold.write(manifold_of(a, b, margin)?.as_ref())
    })
}

#[inline(always)]
pub(crate) fn manifold_of(a: &Given, b: &Given, margin: f32) -> Outcome<Option<Manifold>> {
    Ok(with_pair!(a, b => Convex::manifold(&a, &b, margin)))
}

/// Where `target` stops `mover` as that moves by `motion`. If both move, pass the difference of their motions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_sweep(
    mover: *const WhShape,
    motion: WhVec3,
    target: *const WhShape,
    hit: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (mover, target, hit) = unsafe { (given(mover)?, given(target)?, output(hit)?) };
        hit.write(unnamed(
            with_pair!(mover, target => Convex::sweep_against(&mover, motion, &target)),
        ))
    })
}

/// Where `target` stops `mover` as that makes a `swing`. The target makes `its_swing`, or stands still if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_swing(
    mover: *const WhShape,
    swing: *const WhSwing,
    target: *const WhShape,
    its_swing: *const WhSwing,
    hit: *mut WhSwingHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (mover, own, target, other, hit) = unsafe {
            (given(mover)?, input(swing)?, given(target)?, optional(its_swing)?, output(hit)?)
        };
        let (own, other): (&Swing, &Swing) =
            (must_cast_ref(own), other.map_or(&Swing::REST, must_cast_ref));
        let found = with_pair!(mover, target => Convex::swing_against(&mover, own, &target, other));
        hit.write(unnamed(found))
    })
}

/// Lists the contacts within `margin` of a level `a` with a solid `b`, or of a compound `a` with a solid or a level.
/// There is one for each triangle and part. If they are `merged`, a level gives one for each plane instead, whose ids
/// stay over seams. Only a compound that is `a` names its parts against a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_contacts(
    a: *const WhShape,
    b: *const WhShape,
    margin: f32,
    merged: bool,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, mut out) = unsafe { (given(a)?, given(b)?, list(contacts, capacity, count)?) };
        if a.kind() == WH_LEVEL {
            let level = a.get::<Level>()?;
            let add = |face, it: &_| out.push(WhContact::new(face, WhPart::default(), it));
            with_kind!(b: solid => merged_if!(merged, level.contacts(&b, margin)).for_each(add));
            return out.finish();
        }
        let (compound, level) = (a.get::<Compound>()?, b.get::<Level>().ok());
        let has_pieces: bool = matches!(b.kind(), WH_COMPOUND | WH_LEVEL);
        let add = |[own, index]: [usize; 2], manifold: &_| {
            let tag: u32 = level.and_then(|level| level.tag(index)).unwrap_or(0);
            let other = if has_pieces { WhPart { tag, ..index.into() } } else { WhPart::default() };
            out.push(WhContact::new(own, other, manifold));
        };
        merged_if!(merged, compound.contacts(&b.as_any()?, margin)).for_each(add);
        out.finish()
    })
}
