//! Sorts pairs of mixed kinds into lanes.
//!
//! Each combination of kinds has a bucket, which is answered when it is full, so that every group of lanes is too.
//! Two hulls have a bucket of their own. A hull with another shape fills the lanes by itself, and is answered at once.

use core::ops::ControlFlow;

use self::MemberKind::Volume;
use super::hulls::HullTests;
use super::piece::{Member, Question};
use super::question::{FindManifold, FindSeparation, ask_held};
use crate::contact::{Answer, Manifold, Rows, Separation};
use crate::fixed::{Assured, ShortList};
use crate::hull::{AnyConvex, GROUP, Hull, HullPairs};
use crate::lanes::Backend;
use crate::shape::{Kind, with_kind};

/// The most pairs that are answered together. It is the same on every processor, and so is the order of the answers.
pub(crate) const BUCKET: usize = GROUP;

#[derive(Clone, Copy)]
pub(crate) enum MemberKind {
    Volume(Kind),
    Hull,
}

/// The kinds that the pairs of a bucket have in common.
type Alike = [MemberKind; 2];

/// Pairs that wait for company. The caller chooses the `T` that stands for one.
pub(crate) struct Buckets<T, const N: usize> {
    hulls: ShortList<T, N>,
    volumes: [[ShortList<T, N>; Kind::COUNT]; Kind::COUNT],
}

impl<T: Copy + Default, const N: usize> Buckets<T, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { hulls: ShortList::new(), volumes: [[ShortList::new(); _]; _] }
    }

    /// Adds a pair, and gives its bucket to `answer` if that is now full.
    #[inline]
    pub(crate) fn push(
        &mut self,
        kinds: Alike,
        pair: T,
        answer: &mut impl FnMut(Alike, &[T]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let bucket = match kinds {
            [Volume(a), Volume(b)] => &mut self.volumes[a.index()][b.index()],
            [MemberKind::Hull, MemberKind::Hull] => &mut self.hulls,
            [MemberKind::Hull, _] | [_, MemberKind::Hull] => return answer(kinds, &[pair]),
        };
        if bucket.push_if(true, pair) {
            answer(kinds, bucket.drain())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Gives `answer` all that still wait.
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

/// The numbered shapes of a tree or a world.
pub(crate) trait Members {
    /// `None` for a level, which is no member.
    fn kind(&self, index: u32) -> Option<MemberKind>;

    fn member(&self, index: u32) -> Option<Member<'_>>;

    /// The volumes of this `kind` that one `side` of the `pairs` names. `room` has a place for each.
    fn rows<'a>(
        &'a self,
        kind: Kind,
        pairs: &'a [[u32; 2]],
        side: usize,
        room: &'a mut [&'a [f32]],
    ) -> Rows<'a>;
}

/// A question that pairs of hulls answer in lanes too.
pub(crate) trait Bulk: Question<Answer: Answer> {
    fn margin(self) -> f32;

    fn of_hulls(self, pairs: HullPairs, tests: &HullTests, out: &mut [Option<Self::Answer>]);
}

macro_rules! bulk {
    ($($question:ty => $answer:ty, $entry:ident;)*) => {$(
        impl Bulk for $question {
            #[inline]
            fn margin(self) -> f32 {
                self.0
            }

            #[inline]
            fn of_hulls(self, pairs: HullPairs, tests: &HullTests, out: &mut [Option<$answer>]) {
                (tests.$entry)(pairs, self.0, out);
            }
        }
    )*};
}

bulk!(FindSeparation => Separation, separations; FindManifold => Manifold, manifolds;);

/// Writes the answer of each of up to 256 `pairs` to the same place in `out`, but for those with a level. At most `N`
/// are answered together.
#[inline]
pub(crate) fn ask_many<Q: Bulk, const N: usize>(
    question: Q,
    sides: [&impl Members; 2],
    pairs: &[[u32; 2]],
    backend: Backend,
    out: &mut [Option<Q::Answer>],
) {
    let mut answer = |alike, places: &[u8]| {
        let (mut chosen, mut found) = ([[0; 2]; N], [None; N]);
        for (pair, &place) in chosen.iter_mut().zip(places) {
            *pair = pairs.get(usize::from(place)).copied().assured();
        }
        ask_alike(
            question,
            sides,
            (alike, chosen.get(..places.len()).assured()),
            backend,
            &mut found,
        );
        for (&place, found) in places.iter().zip(&found) {
            out.get_mut(usize::from(place)).map(|slot| *slot = *found).assured();
        }
        ControlFlow::Continue(())
    };
    let mut buckets = Buckets::<u8, N>::new();
    for (place, &[a, b]) in (0..=u8::MAX).zip(pairs) {
        if let (Some(a), Some(b)) = (sides[0].kind(a), sides[1].kind(b)) {
            let _ = buckets.push([a, b], place, &mut answer);
        }
    }
    let _ = buckets.finish(&mut answer);
}

/// Writes the answers of one bucket to the front of `out`, which holds `None`s.
#[inline(never)]
pub(crate) fn ask_alike<Q: Bulk, const N: usize>(
    question: Q,
    [mine, theirs]: [&impl Members; 2],
    (alike, pairs): (Alike, &[[u32; 2]]),
    backend: Backend,
    out: &mut [Option<Q::Answer>; N],
) {
    let out = out.get_mut(..pairs.len()).assured();
    let members = pairs.iter().filter_map(|&[a, b]| Some([mine.member(a)?, theirs.member(b)?]));
    match alike {
        [Volume(a), Volume(b)] => {
            let kernel = with_kind!(Kinds::VOLUMES, a, A => {
                with_kind!(Kinds::VOLUMES, b, B => Q::Answer::kernel::<A, B>())
            });
            let (first, second) = (&mut [&[][..]; N], &mut [&[][..]; N]);
            let rows =
                [mine.rows(a, pairs, 0, first), theirs.rows(b, pairs, 1, second), Rows::NONE];
            kernel.run(&rows, question.margin(), backend, out);
        }
        [MemberKind::Hull, MemberKind::Hull] => {
            let (empty, mut tests) = (Hull::default(), None);
            let mut hulls = [[&empty; 2]; N];
            for (slot, [a, b]) in hulls.iter_mut().zip(members) {
                if let (AnyConvex::Hull(first), AnyConvex::Hull(second)) = (a.shape, b.shape) {
                    (*slot, tests) = ([first, second], a.hull_tests);
                }
            }
            tests.map(|tests| question.of_hulls(&hulls, tests, out)).assured();
        }
        [MemberKind::Hull, _] | [_, MemberKind::Hull] => {
            for (slot, [a, b]) in out.iter_mut().zip(members) {
                *slot = ask_held(question, [&a.shape, &b.shape], a.hull_tests.or(b.hull_tests));
            }
        }
    }
}
