//! The calls on one shape or two, and on lists of pairs.

use widehit::traits::Convex;
use widehit::{AnyShape, Face, KeptManifold, Manifold, Ray, Swing, Vec3};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::pair::*;
use crate::pair_list::*;
use crate::shapes::WhShape;
use crate::status::{Outcome, WhStatus};
use crate::twins::{self, Stored, Twin, cast, opaque, pointer, with};

pub fn pair(input: &mut Input, stored: &Stored) {
    let ((first, a), (second, b)) = (stored.shape(input), stored.shape(input));
    let (ray, motion, margin): (Ray, Vec3, f32) = (input.shape(), input.vector(), input.float());
    macro_rules! both {
        ($a:ident, $b:ident => $work:expr) => {
            match $a {
                Twin::Triangle($a) => with!($b: solid => Outcome::Ok($work)),
                _ => with!($a: solid => with!($b: solid | Triangle => Outcome::Ok($work))),
            }
        };
    }
    expect(with!(a: solid | Triangle | Level => Ok(a.aabb())), |out| c!(wh_bounds(&first, out)));
    let hit = match a {
        Twin::Compound(a) => Ok(found(a.cast(&ray))),
        _ => with!(a | Triangle | Hull => Ok(unnamed(ray.cast(&a)))),
    };
    expect(hit, |out| c!(wh_cast(&first, &cast(ray), out)));
    expect(both!(a, b => a.intersects(&b)), |out| c!(wh_intersects(&first, &second, out)));
    expect(both!(a, b => unnamed(Convex::separation(&a, &b))), |out| {
        c!(wh_separation(&first, &second, out))
    });
    expect(both!(a, b => Convex::manifold(&a, &b, margin)), |out| {
        c!(wh_manifold(&first, &second, margin, out))
    });
    expect(both!(a, b => unnamed(Convex::sweep_against(&a, motion, &b))), |out| {
        c!(wh_sweep(&first, cast(motion), &second, out))
    });

    let (room, (turn, swing)) = (input.byte(), twins::swing(input));
    let other: Option<Swing> = (room % 2 == 1).then(|| twins::swing(input).1);
    let its_swing: Swing = other.unwrap_or(Swing::REST);
    expect(both!(a, b => unnamed(Convex::swing_against(&a, &swing, &b, &its_swing))), |out| {
        c!(wh_swing(&first, &turn, &second, pointer(other.as_ref()), out))
    });
    let merged: bool = room % 3 == 1;
    expect_list(room, contacts(a, b, margin, merged), |out, room, count| {
        c!(wh_contacts(&first, &second, margin, merged, out, room, count))
    });
}

fn contacts(a: Twin, b: Twin, margin: f32, merged: bool) -> Outcome<Vec<Vec<Field>>> {
    let mut found: Vec<Vec<Field>> = Vec::new();
    match a {
        Twin::Level(level) => with!(b: solid => {
            let (all, add) = (level.contacts(&b, margin), |face: Face, it: &Manifold| {
                found.push(all![face, Unnamed, *it]);
            });
            if merged { all.merged() } else { all }.for_each(add);
            Ok(())
        })?,
        Twin::Compound(compound) => {
            let other: AnyShape = with!(b: solid | Level => Ok(b.into()))?;
            let all = compound.contacts(&other, margin);
            if merged { all.merged() } else { all }.for_each(|[own, index], it| {
                let piece: Vec<Field> = match b {
                    Twin::Level(level) => all![0_u64, index as u32, level.tag(index).unwrap()],
                    Twin::Compound(_) => all![index],
                    _ => all![Unnamed],
                };
                found.push(all![own, piece, *it]);
            });
        }
        _ => return Err(WhStatus::WH_WRONG_KIND),
    }
    Ok(found)
}

/// A `WhShapePair`, with its fields in reach.
#[repr(C)]
struct Pair(*const WhShape, *const WhShape, f32, *mut WhKeptManifold);

/// Some frames of a list of pairs among a few shapes, of which one changes each time.
pub fn list(input: &mut Input, stored: &Stored) {
    let (len, margin, tolerance): (usize, f32, f32) =
        (input.byte().into(), input.float(), input.float());
    let mut few: [(WhShape, Twin); 4] = [(); 4].map(|()| stored.shape(input));
    let mut ours: Vec<Box<WhKeptManifold>> = (0..len).map(|_| opaque()).collect();
    let mut kept: Vec<Option<(KeptManifold, f32)>> = vec![None; len];
    for frame in 0..3 {
        let (mut pairs, mut answers) = (Vec::new(), Vec::new());
        for (at, (ours, kept)) in ours.iter_mut().zip(&mut kept).enumerate() {
            let ((first, a), (second, b)) = (&few[at % 4], &few[at / 4 % 4]);
            let (margin, is_kept): (f32, bool) =
                (margin * ((at + at / 16 * frame) % 3) as f32, at % 5 > 1);
            let place = if is_kept { &raw mut **ours } else { std::ptr::null_mut() };
            pairs.push(Pair(first, second, margin, place));
            answers.push(a.solid().and_then(|a| {
                let b: AnyShape = b.solid()?;
                let own: f32 = margin.max(0.0);
                let last = kept.filter(|&(_, old)| own == old || (own - old).abs() <= tolerance);
                Ok(last.and_then(|(it, _)| it.refreshed(&a, &b, tolerance)).or_else(|| {
                    let new: Option<Manifold> = a.manifold(&b, margin);
                    *kept = new.filter(|_| is_kept).map(|it| (KeptManifold::new(&a, &b, &it), own));
                    new
                }))
            }));
        }
        let answers: Outcome<Vec<Option<Manifold>>> = answers.into_iter().collect();
        let has_failed: bool = answers.is_err();
        expect_each(len, answers, |out| {
            c!(wh_manifolds(pairs.as_ptr().cast(), len as u32, tolerance, out))
        });
        if has_failed {
            return;
        }
        few[frame] = stored.shape(input);
    }
}
