//! Calls on many shapes, in the caller's own columns.

use core::mem::MaybeUninit;

use bytemuck::{must_cast_ref, must_cast_slice};
use widehit::traits::Shape;
use widehit::{Batch, Error, Hits, Vec3};

use crate::kinds::{Kind, admit, given, with_kind};
use crate::pointers::{cleared, input, inputs, list, output, outputs};
use crate::results::{WhManifold, WhPair, WhRayHit, WhSeparation, WhShapeHit, unnamed};
use crate::shapes::{WhFrustum, WhRay, WhShape, WhVec3};
use crate::status::{Outcome, WhStatus, status};

/// Volumes of one kind, in arrays of your own: a column for each float in the shape's struct, in that order. For
/// spheres these are x, y, z and radius. Nothing is copied, and a column needs no padding or special alignment.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhBatch {
    /// `WH_SPHERE`, `WH_AABB`, `WH_OBB`, `WH_CAPSULE` or `WH_CYLINDER`, which have 4, 6, 15, 7 and 8 columns.
    kind: u32,
    /// The floats in each column.
    count: u32,
    /// Those that the kind does not have need no value.
    columns: [MaybeUninit<*const f32>; 15],
}

/// A batch for whose columns the caller has vouched.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct AnyBatch(WhBatch);

#[inline(always)]
unsafe fn any_batch<'a>(batch: *const WhBatch) -> Outcome<&'a AnyBatch> {
    // SAFETY: the two types have one layout, and the caller keeps the rules for pointers.
    unsafe { input(batch.cast()) }
}

impl AnyBatch {
    #[inline(always)]
    pub(crate) fn kind(&self) -> u32 {
        self.0.kind
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.count as usize
    }

    /// How long the columns live is the caller's word too, so a tree may keep the result.
    #[inline]
    pub(crate) fn get<S>(&self) -> Outcome<Batch<'static, S>>
    where
        S: Kind + Shape<Columns<'static>: Default + AsMut<[&'static [f32]]>>,
    {
        admit::<S>(self.kind())?;
        let mut columns = S::Columns::default();
        for (column, first) in columns.as_mut().iter_mut().zip(&self.0.columns) {
            // SAFETY: whoever made this type has vouched for the columns of its kind.
            *column = unsafe { inputs(first.assume_init(), self.len())? };
        }
        Ok(Batch::from_columns(columns)?)
    }
}

#[inline(always)]
fn words_for(shapes: usize, places: &mut [MaybeUninit<u64>]) -> Outcome<&mut [u64]> {
    cleared(places, Hits::words_for(shapes))
}

/// Sets a bit for each shape of the batch that a volume touches: bit `i % 64` of `words[i / 64]` for shape `i`.
/// It writes `WH_WORDS(batch->count)` words, and `capacity` must be at least that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_overlaps(
    batch: *const WhBatch,
    shape: *const WhShape,
    words: *mut u64,
    capacity: u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (batch, shape, words) =
            unsafe { (any_batch(batch)?, given(shape)?, outputs(words, capacity as usize)?) };
        with_kind!(batch: volume => with_kind!(shape: volume => {
            batch.overlaps(&shape, words_for(batch.len(), words)?)
        }))?;
        Ok(())
    })
}

/// Sets a bit, in the same way, for each shape that a camera may see. None that it does see is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_cull(
    batch: *const WhBatch,
    frustum: *const WhFrustum,
    words: *mut u64,
    capacity: u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (batch, frustum, words) =
            unsafe { (any_batch(batch)?, input(frustum)?, outputs(words, capacity as usize)?) };
        let frustum = frustum.into();
        with_kind!(batch: volume => batch.cull(&frustum, words_for(batch.len(), words)?))?;
        Ok(())
    })
}

/// The first shape of the batch that a ray touches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_cast(
    batch: *const WhBatch,
    ray: *const WhRay,
    hit: *mut WhRayHit,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (batch, ray, hit) = unsafe { (any_batch(batch)?, input(ray)?, output(hit)?) };
        hit.write(with_kind!(batch: volume => batch.cast(must_cast_ref(ray))))
    })
}

/// Lists each pair of a shape of `a` and one of `b` that touch, with no tree. This is the fastest way for a few hundred
/// against any number. Their order is the same on every processor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_pairs(
    a: *const WhBatch,
    b: *const WhBatch,
    pairs: *mut WhPair,
    capacity: u32,
    count: *mut u32,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, mut out) =
            unsafe { (any_batch(a)?, any_batch(b)?, list(pairs, capacity, count)?) };
        let shapes: usize = a.len().max(b.len());
        let add = |a: usize, b: usize| out.push_pair(WhPair::new(a, b), shapes);
        let _ =
            with_kind!(a: volume => with_kind!(b: volume => a.pairs_with(&b).try_for_each(add)));
        out.finish()
    })
}

/// The library's results pass through the stack on their way to C, this many at a time.
const BLOCK: usize = 32;

/// Answers one block of pairs, given the position of its first.
type Answer<'a, R> = &'a dyn Fn(usize, &[[u32; 2]], &mut [Option<R>]) -> Result<(), Error>;

#[inline(never)]
fn in_blocks<R: Copy, T>(
    pairs: &[WhPair],
    out: &mut [MaybeUninit<T>],
    convert: impl Fn(&Option<R>) -> T,
    answer: Answer<R>,
) -> Outcome {
    let mut results = [None; BLOCK];
    for (block, (pairs, out)) in pairs.chunks(BLOCK).zip(out.chunks_mut(BLOCK)).enumerate() {
        answer(block * BLOCK, must_cast_slice(pairs), &mut results)?;
        out.iter_mut().zip(&results).for_each(|(slot, result)| _ = slot.write(convert(result)));
    }
    Ok(())
}

/// `wh_separation` for `count` pairs, each of a shape of `a` and one of `b`, in SIMD lanes. The two may be one batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_separations(
    a: *const WhBatch,
    b: *const WhBatch,
    pairs: *const WhPair,
    count: u32,
    separations: *mut WhSeparation,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, pairs, out) = unsafe {
            (any_batch(a)?, any_batch(b)?, inputs(pairs, len)?, outputs(separations, len)?)
        };
        let mut run = |answer: Answer<_>| in_blocks(pairs, out, |&it| unnamed(it).into(), answer);
        with_kind!(a: volume => with_kind!(b: volume => {
            run(&|_, pairs, results| a.separations_indexed(&b, pairs, results).map(drop))
        }))
    })
}

/// `wh_manifold` for `count` pairs, in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_manifolds(
    a: *const WhBatch,
    b: *const WhBatch,
    pairs: *const WhPair,
    count: u32,
    margin: f32,
    manifolds: *mut WhManifold,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, pairs, out) = unsafe {
            (any_batch(a)?, any_batch(b)?, inputs(pairs, len)?, outputs(manifolds, len)?)
        };
        let mut run = |answer: Answer<_>| in_blocks(pairs, out, |it| it.as_ref().into(), answer);
        with_kind!(a: volume => with_kind!(b: volume => {
            run(&|_, pairs, results| a.manifolds_indexed(&b, pairs, margin, results).map(drop))
        }))
    })
}

/// `wh_sweep` for `count` pairs, in the same way. There is a motion for each pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_batch_sweeps(
    movers: *const WhBatch,
    targets: *const WhBatch,
    pairs: *const WhPair,
    count: u32,
    motions: *const WhVec3,
    hits: *mut WhShapeHit,
) -> WhStatus {
    status(|| {
        let len = count as usize;
        // SAFETY: the caller keeps the rules for pointers.
        let (a, b, pairs, motions, out) = unsafe {
            let (a, b) = (any_batch(movers)?, any_batch(targets)?);
            (a, b, inputs(pairs, len)?, inputs(motions, len)?, outputs(hits, len)?)
        };
        let mut run = |answer: Answer<_>| in_blocks(pairs, out, |&it| unnamed(it).into(), answer);
        with_kind!(a: volume => with_kind!(b: volume => run(&|start, pairs, results| {
            a.sweeps_indexed(&block_of(motions, start), &b, pairs, results).map(drop)
        })))
    })
}

#[inline(never)]
fn block_of(motions: &[WhVec3], start: usize) -> widehit::ArrayBatch<Vec3, BLOCK> {
    let mut block = widehit::ArrayBatch::new();
    // It stops when the block is full.
    let _ = motions.iter().skip(start).try_for_each(|&motion| block.push(motion.into()));
    block
}
