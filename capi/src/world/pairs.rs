//! A world's update, and the pairs that it finds.

use core::ffi::c_void;

use widehit::{Error, Handle, Layers, PairTests, WorldManifolds};

use super::{Lent, WhWorld};
use crate::opaque::{Opaque, close, init, open, open_mut, take};
use crate::pointers::{List, Output, list, optional, optional_output, outputs};
use crate::results::{WhContact, WhHandle, merged_if};
use crate::shapes::WhLayers;
use crate::status::WhStatus::{WH_BAD_ARGUMENT, WH_BAD_INDEX, WH_NULL_POINTER};
use crate::status::{Outcome, WhStatus, require, status};

impl Lent {
    /// Updates it, and writes the number of pairs that touch, even if they are too many.
    #[inline(always)]
    fn update(&mut self, run: impl FnMut(PairTests), touching: Option<Output<u32>>) -> Outcome {
        let count = self.world.update_with(run).and_then(|()| Ok(self.world.pairs()?.count()));
        if let (Some(touching), Ok(count) | Err(Error::TooManyPairs { needed: count, .. })) =
            (touching, count)
        {
            touching.write(u32::try_from(count).unwrap_or(u32::MAX))?;
        }
        Ok(count.map(drop)?)
    }
}

/// Finds the pairs that have begun and ended, at a cost that follows what has changed. Unless `touching` is null, it
/// gets the number of pairs that touch. With `WH_TOO_MANY_PAIRS` at least so many touch or are near.
///
/// That failure loses nothing. Remove or move some colliders, or copy the world to a larger one, and update again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_update(world: *mut WhWorld, touching: *mut u32) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { open_mut(world)?.update(|_| (), optional_output(touching)?) })
}

/// A share of an update's work.
#[repr(C)]
pub struct WhJob {
    opaque: [u64; 16],
}

impl Opaque for WhJob {
    type Inner = PairTests<'static>;
    const SEAL: [u8; 8] = *b"wh job\xff\xff";
}

/// Has your job system call `wh_job_run` on each of `count` jobs, and waits for them all. It must not throw, jump out,
/// or use the world.
pub type WhRunJobs =
    Option<unsafe extern "C" fn(context: *mut c_void, jobs: *mut WhJob, count: u32)>;

/// `wh_world_update`, whose dear part is split into `count` jobs: at least one, and best several for each thread. It
/// fills `jobs`, and hands them to `run` with your `context`, unless there is nothing to do. It runs any job that `run`
/// leaves, and the results never depend on the split.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_update_with(
    world: *mut WhWorld,
    jobs: *mut WhJob,
    count: u32,
    run: WhRunJobs,
    context: *mut c_void,
    touching: *mut u32,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (lent, _, touching) =
            unsafe { (open_mut(world)?, outputs(jobs, len)?, optional_output(touching)?) };
        let run = run.ok_or(WH_NULL_POINTER)?;
        require(count > 0, WH_BAD_ARGUMENT)?;
        // SAFETY: `jobs` has been checked. The parts borrow the world only while this closure runs, and by its end
        // `run` has waited for them, and every job is closed.
        let share = |tests: PairTests| unsafe {
            for (index, part) in tests.split(len).enumerate() {
                let part = core::mem::transmute::<PairTests<'_>, PairTests<'static>>(part);
                let _ = init(jobs.add(index), || Ok(part));
            }
            run(context, jobs, count);
            (0..len).for_each(|index| _ = close(jobs.add(index)));
        };
        lent.update(share, touching)
    })
}

/// Runs a job, on any thread. One that has run, or whose update is over, gives `WH_NOT_INITIALIZED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_job_run(job: *mut WhJob) -> WhStatus {
    // SAFETY: the caller keeps the rules for pointers.
    status(|| unsafe { take(job) }.map(PairTests::run))
}

/// Two colliders, with the lower index first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhHandlePair {
    a: WhHandle,
    b: WhHandle,
}

/// The pairs that touch, and did not at the update before.
pub const WH_BEGAN: u32 = 1;
/// The pairs that touched at the update before, and no longer do.
pub const WH_ENDED: u32 = 2;
/// All pairs that touch.
pub const WH_TOUCHING: u32 = 3;

/// Lists the pairs that `which` names, in the order of their handles: `WH_BEGAN`, `WH_ENDED` or `WH_TOUCHING`.
/// Two levels never make a pair. This call and the next three need an update since the last change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_pairs(
    world: *const WhWorld,
    which: u32,
    pairs: *mut WhHandlePair,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, out) = unsafe { (&open(world)?.world, list(pairs, capacity, count)?) };
        let named = |(a, b): (Handle, Handle)| WhHandlePair { a: a.into(), b: b.into() };
        let listed: &mut dyn Iterator<Item = (Handle, Handle)> = match which {
            WH_BEGAN => &mut world.pairs()?.began(),
            WH_ENDED => &mut world.pairs()?.ended(),
            WH_TOUCHING => return out.finish_with(world.pairs()?.touching().map(named)),
            _ => return Err(WH_BAD_ARGUMENT),
        };
        out.finish_with(listed.map(named))
    })
}

/// Lists the colliders that touch one, in order: all that are in a trigger, say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_partners(
    world: *const WhWorld,
    collider: WhHandle,
    partners: *mut WhHandle,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, out) = unsafe { (&open(world)?.world, list(partners, capacity, count)?) };
        out.finish_with(world.pairs()?.partners(collider.into())?)
    })
}

/// Lists the contacts of the pairs that touch, with points up to `margin` apart, and of those that are within their
/// colliders' margins. A level is always `a`, and has one for each triangle. A compound has one for each part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_contacts(
    world: *const WhWorld,
    margin: f32,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, out) = unsafe { (&open(world)?.world, list(contacts, capacity, count)?) };
        list_contacts(world.pairs()?.manifolds(margin), out)
    })
}

/// Which of a world's contacts to list, and how. All zeros, like a null pointer, ask for all of them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhContactSearch {
    /// If this is not null, both colliders must pair with one which has these layers. That leaves out triggers.
    layers: *const WhLayers,
    /// Splits the search into so many parts, for a job system. In order, they give the contacts of the whole.
    parts: u32,
    /// The one to search, from zero.
    part: u32,
    /// Gives a level one contact for each plane, whose ids stay over seams.
    merged: bool,
}

/// `wh_world_contacts`, as `search` asks. That may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_contacts_with(
    world: *const WhWorld,
    search: *const WhContactSearch,
    margin: f32,
    contacts: *mut WhContact,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    const ALL: WhContactSearch =
        WhContactSearch { layers: core::ptr::null(), parts: 0, part: 0, merged: false };
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (world, search, layers, out) = unsafe {
            let search = optional(search)?.unwrap_or(&ALL);
            (
                &open(world)?.world,
                search,
                optional(search.layers)?,
                list(contacts, capacity, count)?,
            )
        };
        let all = merged_if!(search.merged, world.pairs()?.manifolds(margin))
            .with_layers(layers.map_or(Layers::ALL, Layers::from));
        let part = all.split(search.parts as usize).nth(search.part as usize);
        list_contacts(part.ok_or(WH_BAD_INDEX)?, out)
    })
}

#[inline]
fn list_contacts(manifolds: WorldManifolds, mut out: List<WhContact>) -> Outcome {
    manifolds.for_each(|a, b, manifold| out.push(WhContact::new(a, b, manifold)));
    out.finish()
}
