//! One shape against many.

use core::ops::ControlFlow;

use super::scan::store;
use super::{Batch, Bits, Hits, Soa, Storage};
use crate::error::{Collector, Error, prefix};
use crate::fixed::Assured;
use crate::kernel::{Culling, Intersects, Roomy, Sieve, Sifts, has_short_test};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Narrow, dispatch, inlined};
use crate::math::Vec3;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Cylinder, Obb, Operand, Ray, Shape, Sphere, Triangle};

impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Sets a bit for each shape that `query` touches. Here and in `indices`, `any`, `first` and `count`, the query may
    /// be a hull or an `AnyShape` too.
    ///
    /// ```
    /// # use widehit::{Aabb, Hits, Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut words = [0; Hits::words_for(3)];
    /// assert!(balls.overlaps(&Aabb::new([-1.0; 3], [5.0; 3]), &mut words)?.ones().eq([0, 1]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
    #[inline]
    pub fn overlaps<'w>(
        &self,
        query: &impl Operand<OwnShape: Sifts<S>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error> {
        let words = prefix(words, Hits::words_for(self.len()))?;
        self.scan(&*query.own_shape(), words, false);
        Ok(Hits::new(words, self.len()))
    }

    /// Lists the indices of the shapes that `query` touches, in rising order.
    ///
    /// ```
    /// # use widehit::{Aabb, Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// assert_eq!(balls.indices(&Aabb::new([-1.0; 3], [5.0; 3]), &mut [0; 3])?, [0, 1]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `indices` cannot hold them all. The error says how many there are.
    pub fn indices<'i>(
        &self,
        query: &impl Operand<OwnShape: Sifts<S>>,
        indices: &'i mut [u32],
    ) -> Result<&'i mut [u32], Error> {
        let (query, mut found, mut words) =
            (*query.own_shape(), Collector::new(indices), [0; WORDS]);
        let len = 64 * words.len();
        for (part, shapes) in self.chunks(len).enumerate() {
            shapes.scan(&query, &mut words, false);
            let used = words.get(..Hits::words_for(shapes.len())).assured();
            Hits::new(used, shapes.len())
                .ones()
                .for_each(|bit| found.push((part * len + bit) as u32));
        }
        found.finish()
    }

    /// Whether `query` touches any shape. It stops soon after the first.
    #[inline]
    pub fn any(&self, query: &impl Operand<OwnShape: Sifts<S>>) -> bool {
        self.first(query).is_some()
    }

    /// The lowest index among the shapes that `query` touches.
    #[inline]
    pub fn first(&self, query: &impl Operand<OwnShape: Sifts<S>>) -> Option<usize> {
        Some(self.scan(&*query.own_shape(), &mut [], true)).filter(|&index| index != NO_HIT)
    }

    /// The number of shapes that `query` touches.
    #[inline]
    pub fn count(&self, query: &impl Operand<OwnShape: Sifts<S>>) -> usize {
        self.scan(&*query.own_shape(), &mut [], false)
    }
}

const NO_HIT: usize = usize::MAX;
/// The size of the stack buffer, in words of 64 hits, through which a long batch is scanned in parts.
const WORDS: usize = 16;

impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Fills as many `words` as there are, and returns the number of hits. With `first_only` it returns
    /// the index of the first instead, or [`NO_HIT`].
    #[inline]
    fn scan(&self, query: &impl Sifts<S>, words: &mut [u64], first_only: bool) -> usize {
        query.sift(Scan { batch: self, words, first_only })
    }
}

struct Scan<'a, S, C> {
    batch: &'a Soa<S, C>,
    words: &'a mut [u64],
    first_only: bool,
}

/// A pointer to [`scan`] or to [`scan_few`].
macro_rules! compiled {
    ($scan:ident) => {
        precompiled!(
            $scan::<Q, S> as fn(&Batch<S>, &Q, &mut [u64], bool) -> usize,
            for [Sphere, Aabb] [Aabb, Aabb] [Obb, Aabb]
                [Sphere, Sphere] [Aabb, Sphere] [Obb, Sphere]
                [Sphere, Obb] [Aabb, Obb] [Obb, Obb]
                [Culling, Sphere] [Culling, Aabb] [Culling, Obb]
                [Vec3, Sphere] [Vec3, Aabb] [Vec3, Obb] [Sphere, Vec3] [Aabb, Vec3] [Obb, Vec3]
                [Ray, Sphere] [Ray, Aabb] [Ray, Obb]
                [Capsule, Capsule] [Sphere, Capsule] [Capsule, Sphere] [Culling, Capsule]
                [Cylinder, Cylinder] [Sphere, Cylinder] [Culling, Cylinder]
                [Sphere, Triangle] [Aabb, Triangle] [Obb, Triangle] [Capsule, Triangle]
        )
    };
}

impl<S: Shape, C: Storage<S>> Sieve<S> for Scan<'_, S, C> {
    type Found = usize;

    #[inline]
    fn exact<Q: Intersects<S>>(self, query: &Q) -> usize {
        let Self { batch, words, first_only } = self;
        // Up to this many shapes, dispatching to the widest back end costs more than its lanes gain.
        let few = if const { has_short_test::<Q, S>() } { 2 * MAX_WIDTH } else { MAX_WIDTH - 1 };
        // Each branch makes its own view, and the second copies the query, so that only the second has to
        // put them in memory.
        if const { Narrow::WIDTH > 1 } && batch.len() <= few && batch.backend().lanes() > 1 {
            return compiled!(scan_few)(&batch.view(), query, words, first_only);
        }
        compiled!(scan)(&batch.view(), &{ *query }, words, first_only)
    }

    fn rough(self, bounds: &Aabb, touches: &dyn Fn(&S) -> bool) -> usize
    where
        Aabb: Intersects<S>,
    {
        let (mut count, mut near) = (0, [0; WORDS]);
        self.words.fill(0);
        for (part, shapes) in self.batch.chunks(64 * WORDS).enumerate() {
            scan(&shapes, &Roomy(*bounds), &mut near, false);
            let near = Hits::new(near.get(..Hits::words_for(shapes.len())).assured(), shapes.len());
            for row in
                near.ones().filter(|&row| shapes.get(row).is_some_and(|shape| touches(&shape)))
            {
                let index = part * 64 * WORDS + row;
                if self.first_only {
                    return index;
                }
                if let Some(word) = self.words.get_mut(index / 64) {
                    *word |= 1 << (index % 64);
                }
                count += 1;
            }
        }
        if self.first_only { NO_HIT } else { count }
    }
}

fn scan<Q: Intersects<S>, S: Shape>(
    batch: &Batch<S>,
    query: &Q,
    words: &mut [u64],
    first_only: bool,
) -> usize {
    dispatch!(batch.fitting_backend(), L => scan_in::<L, Q, S>(batch, query, words, first_only))
}

/// Like `scan`, for at most 32 shapes, in the `Narrow` lanes that need no dispatch.
#[inline]
fn scan_few<Q: Intersects<S>, S: Shape>(
    batch: &Batch<S>,
    query: &Q,
    words: &mut [u64],
    first_only: bool,
) -> usize {
    let (query, mut word) = (query.wide::<Narrow>(), 0);
    let mut first = batch.len().saturating_sub(Narrow::WIDTH);
    while let Some(shapes) = batch.group::<Narrow>(first) {
        word |= Q::overlap(&query, &shapes).bits() << (first % 32);
        if first == 0 {
            break;
        }
        first = first.saturating_sub(Narrow::WIDTH);
    }
    let word = u64::from(word) & Bits::below(batch.len()).0;
    let _ = store(words)(0, word);
    match word {
        _ if !first_only => word.count_ones() as usize,
        0 => NO_HIT,
        _ => word.trailing_zeros() as usize,
    }
}

#[inline(always)]
fn scan_in<L: Lanes, Q: Intersects<S>, S: Shape>(
    batch: &Batch<S>,
    query: &Q,
    words: &mut [u64],
    first_only: bool,
) -> usize {
    let (query, mut store, mut count) = (query.wide::<L>(), store(words), 0);
    let Some(shapes) = batch.reader::<L>() else { return if first_only { NO_HIT } else { 0 } };
    let first = shapes.scan(
        Q::SCREENED.then_some(inlined!(|start| Q::screen(&query, &shapes.load(start)))),
        inlined!(|start| Q::overlap(&query, &shapes.load(start))),
        inlined!(|base, word| {
            if first_only && word != 0 {
                return ControlFlow::Break(base + word.trailing_zeros() as usize);
            }
            count += word.count_ones() as usize;
            let _ = store(base, word);
            ControlFlow::Continue(())
        }),
    );
    first.break_value().unwrap_or(if first_only { NO_HIT } else { count })
}
