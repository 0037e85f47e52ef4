//! Sorts pairs of mixed kinds into lanes.
//!
//! Each combination of volumes has a bucket, which is answered when it is full, so that every group of lanes is too.
//! The pairs that have a hull share one, but for those with an AABB or a cylinder, which are answered at once.

use core::ops::ControlFlow;

use self::MemberKind::Volume;
use super::cylinders::{CylinderPairs, CylinderTests};
use super::hulls::HullTests;
use super::piece::Tables;
use crate::contact::{Answer, Manifold, Rows, Separation, Table};
use crate::fixed::{Assured, ShortList};
use crate::hull::{AnyConvex, GROUP, InBulk};
use crate::lanes::{Backend, Lanes};
use crate::math::Vec3;
use crate::shape::{Kind, with_kind};

/// The most pairs of a tree that are answered together. It is the same on every processor, and so is the answers'
/// order.
pub(crate) const BUCKET: usize = GROUP;

#[derive(Clone, Copy)]
pub(crate) enum MemberKind {
    Volume(Kind),
    Hull,
}

/// The kinds that the pairs of a bucket have in common. If either is a hull, they only share that each pair has one.
pub(crate) type Alike = [MemberKind; 2];

/// Pairs sorted by their kinds, which wait until there are enough to fill the lanes. The caller chooses the `T` that
/// stands for a pair.
pub(crate) struct Buckets<T, const N: usize> {
    hulls: ShortList<T, N>,
    volumes: [[ShortList<T, N>; Kind::COUNT]; Kind::COUNT],
}

impl<T: Copy + Default, const N: usize> Buckets<T, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { hulls: ShortList::new(), volumes: [[ShortList::new(); _]; _] }
    }

    /// Adds a pair, and passes its bucket to `answer` if the bucket is now full.
    #[inline]
    pub(crate) fn push(
        &mut self,
        kinds: Alike,
        pair: T,
        answer: &mut impl FnMut(Alike, &[T]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let bucket = match kinds {
            [Volume(a), Volume(b)] => &mut self.volumes[a.index()][b.index()],
            [Volume(Kind::Aabb | Kind::Cylinder), _] | [_, Volume(Kind::Aabb | Kind::Cylinder)] => {
                return answer(kinds, &[pair]);
            }
            [MemberKind::Hull, _] | [_, MemberKind::Hull] => &mut self.hulls,
        };
        if bucket.push_if(true, pair) {
            answer(kinds, bucket.drain())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Passes every bucket that is not empty to `answer`.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        answer: &mut impl FnMut(Alike, &[T]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut drain = |alike, bucket: &mut ShortList<T, N>| match bucket.drain() {
            [] => ControlFlow::Continue(()),
            pairs => answer(alike, pairs),
        };
        drain([MemberKind::Hull; 2], &mut self.hulls)?;
        for (a, row) in Kind::ALL.into_iter().zip(&mut self.volumes) {
            Kind::ALL
                .into_iter()
                .zip(row)
                .try_for_each(|(b, bucket)| drain([Volume(a), Volume(b)], bucket))?;
        }
        ControlFlow::Continue(())
    }
}

/// The pairs of one bucket, wherever their shapes are.
pub(crate) trait Bucket {
    /// The kernel's input for one `side` of each pair, which is a volume of this `kind`. `room` is scratch with a slot
    /// for each pair.
    fn rows<'a>(&'a self, kind: Kind, side: usize, room: &'a mut [&'a [f32]]) -> Rows<'a>;

    fn pair(&self, place: usize) -> Option<[AnyConvex<'_>; 2]>;

    fn tables(&self) -> Tables;
}

/// A type of answer that the hull and cylinder tables can compute for many pairs at once.
pub(crate) trait Bulk: Answer {
    fn of_hulls(tests: &HullTests) -> InBulk<Self>;

    fn of_cylinders(tests: &CylinderTests) -> &CylinderPairs<Self>;
}

macro_rules! bulk {
    ($($answer:ty => $entry:ident),*) => {$(
        impl Bulk for $answer {
            #[inline]
            fn of_hulls(tests: &HullTests) -> InBulk<Self> {
                tests.$entry
            }

            #[inline]
            fn of_cylinders(tests: &CylinderTests) -> &CylinderPairs<Self> {
                &tests.$entry
            }
        }
    )*};
}

bulk!(() => touches, Separation => separations, Manifold => manifolds);

/// Writes the answers of a `bucket` to `out`, which has a place for each pair. Those beyond their margin get none.
#[inline(never)]
pub(crate) fn ask_alike<R: Bulk, const N: usize>(
    (alike, bucket): (Alike, &impl Bucket),
    margins: &[f32; N],
    backend: Backend,
    out: &mut [Option<R>],
) {
    let tables = bucket.tables();
    let has_cylinder = alike.iter().any(|kind| matches!(kind, Volume(Kind::Cylinder)));
    let cylinders = tables.cylinders.filter(|_| has_cylinder).map(R::of_cylinders);
    let [Volume(a), Volume(b)] = alike else {
        let answer = cylinders.map(|tests| tests.with_hulls).or(tables.hulls.map(R::of_hulls));
        return answer.map(|answer| ask_hulls(answer, bucket, margins, out)).assured();
    };
    let kernel = match cylinders {
        Some(tests) => (tests.kernel)(a, b),
        None => {
            with_kind!(Kinds::COMMON, a, A => with_kind!(Kinds::COMMON, b, B => R::kernel::<A, B>()))
        }
    };
    let (first, second) = (&mut [&[][..]; N], &mut [&[][..]; N]);
    let rows = [
        bucket.rows(a, 0, first),
        bucket.rows(b, 1, second),
        Rows::Each(Table::of_column(margins)),
    ];
    kernel.run(&rows, backend, out);
}

#[inline(never)]
fn ask_hulls<R>(answer: InBulk<R>, bucket: &impl Bucket, margins: &[f32], out: &mut [Option<R>]) {
    const TOGETHER: usize = if f32::SHORT_CIRCUIT { 1 } else { GROUP };
    let mut pairs = [[AnyConvex::of(&Vec3::ZERO); 2]; TOGETHER];
    for (start, out) in (0..).step_by(TOGETHER).zip(out.chunks_mut(TOGETHER)) {
        let pairs = pairs.get_mut(..out.len()).assured();
        for (place, slot) in (start..).zip(&mut *pairs) {
            bucket.pair(place).map(|pair| *slot = pair).assured();
        }
        answer(pairs, margins.get(start..).assured(), out);
    }
}
