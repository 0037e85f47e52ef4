//! Lists of pairs of any shapes: an engine's, or a world's own.

use core::ops::ControlFlow;

use super::shape::AnyShape;
use super::tables::WorldTables;
use crate::contact::{Manifold, Rows};
use crate::error::{Error, prefix};
use crate::fixed::Assured;
use crate::hull::AnyConvex;
use crate::lanes::{Backend, Lanes};
use crate::narrow::{Alike, Bucket, Buckets, Bulk, Held, Tables, ask_alike};
use crate::shape::{Aabb, Kind};

/// The most pairs that are sorted by their kinds at a time.
const SORTED: usize = if f32::SHORT_CIRCUIT { 1 } else { 256 };
/// The most pairs that go to a kernel together.
const TOGETHER: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };

/// A pair of shapes to test, and their margin.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub shapes: [&'a AnyShape<'a>; 2],
    pub margin: f32,
    /// The kinds of the two shapes, or `None` if either is a level or a compound.
    kinds: Option<Alike>,
}

impl<'a> Asked<'a> {
    /// A placeholder for the unused elements of a list.
    pub(super) const NONE: Self =
        Self { shapes: [&AnyShape::Aabb(Aabb::EMPTY); 2], margin: 0.0, kinds: None };

    #[inline(always)]
    pub(super) fn new(shapes @ [a, b]: [&'a AnyShape<'a>; 2], margin: f32) -> Self {
        Self {
            shapes,
            margin,
            kinds: a.kind_and_fields().0.zip(b.kind_and_fields().0).map(Alike::from),
        }
    }

    #[inline(always)]
    pub(super) fn is_concave(&self) -> bool {
        self.kinds.is_none()
    }
}

impl<'a> AnyShape<'a> {
    /// The [manifold](Self::manifold) of each pair of shapes with its own margin, with the bits of the call for one.
    ///
    /// This is the narrow phase of an engine that has its own broad phase. The pairs may come in any order: they are
    /// sorted into lanes by their kinds, on the stack. It writes to the front of `out`, and returns that part. A level
    /// or a compound gives only its deepest contact here, so ask those for their own `contacts`.
    ///
    /// ```
    /// use widehit::{Aabb, AnyShape, Sphere};
    ///
    /// let floor: AnyShape = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]).into();
    /// let ball: AnyShape = Sphere::new([0.0, 1.5, 0.0], 1.0).into();
    /// let mut patches = [None; 2];
    /// AnyShape::manifolds_pairwise([(&floor, &ball, 0.02), (&floor, &ball, 1.0)], &mut patches)?;
    /// assert_eq!(patches.map(|patch| patch.map(|patch| patch.distance())), [None, Some(0.5)]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than `pairs`. Nothing is written then.
    pub fn manifolds_pairwise(
        pairs: impl IntoIterator<Item = (&'a Self, &'a Self, f32), IntoIter: ExactSizeIterator>,
        out: &mut [Option<Manifold>],
    ) -> Result<&mut [Option<Manifold>], Error> {
        let (mut pairs, mut window) = (pairs.into_iter(), [Asked::NONE; SORTED]);
        let out = prefix(out, pairs.len())?;
        for out in out.chunks_mut(SORTED) {
            for (slot, (a, b, margin)) in window.iter_mut().zip(&mut pairs) {
                *slot = Asked::new([a, b], margin);
            }
            manifolds(window.get(..out.len()).assured(), out);
        }
        Ok(out)
    }
}

#[cfg_attr(not(precompile), inline)]
fn manifolds(pairs: &[Asked], out: &mut [Option<Manifold>]) {
    let mut rows = [0; SORTED];
    ask_each(pairs, Tables::ALL, Backend::best(), (out, &mut rows));
    gather_in_place(out, &mut rows).assured();
    for (pair @ Asked { shapes: [a, b], margin, .. }, slot) in pairs.iter().zip(out) {
        if pair.is_concave() {
            *slot = a.manifold(*b, *margin);
        }
    }
}

/// Permutes `items` in place, one cycle at a time, so that position `i` gets the item that was at `rows[i]`. `rows`
/// must be a permutation, and is overwritten.
#[inline]
fn gather_in_place<T: Copy>(items: &mut [T], rows: &mut [u8]) -> Option<()> {
    for start in 0..items.len() {
        if usize::from(*rows.get(start)?) != start {
            let (first, mut place) = (*items.get(start)?, start);
            loop {
                let row = usize::from(core::mem::replace(rows.get_mut(place)?, place as u8));
                if row == start {
                    break;
                }
                *items.get_mut(place)? = *items.get(row)?;
                place = row;
            }
            *items.get_mut(place)? = first;
        }
    }
    Some(())
}

/// Tests up to [`SORTED`] `pairs`, in buckets of like kinds. A pair with a level or a compound gets `None`. The results
/// fill `out` bucket by bucket, which spares a copy and its stack, so that of pair `i` is at `rows[i]`.
#[inline(never)]
pub(super) fn ask_each<R: Bulk>(
    pairs: &[Asked],
    tables: Tables,
    backend: Backend,
    (out, rows): (&mut [Option<R>], &mut [u8]),
) {
    let mut used = 0;
    let mut answer = |alike: Option<Alike>, places: &[u8]| {
        let room = out.get_mut(used..used + places.len()).assured();
        for &place in places {
            rows.get_mut(usize::from(place)).map(|row| *row = used as u8).assured();
            used += 1;
        }
        let bucket = Chosen { pairs, places, tables };
        let mut margins = [0.0; TOGETHER];
        margins.iter_mut().zip(bucket.asked()).for_each(|(margin, pair)| *margin = pair.margin);
        match alike {
            Some(alike) => ask_alike((alike, &bucket), &margins, backend, room),
            None => room.fill(None),
        }
        ControlFlow::Continue(())
    };
    let mut buckets = Buckets::<u8, TOGETHER>::new();
    for (place, pair) in pairs.iter().enumerate() {
        let _ = match pair.kinds {
            Some(kinds) => {
                buckets.push(kinds, place as u8, &mut |alike, places| answer(Some(alike), places))
            }
            None => answer(None, &[place as u8]),
        };
    }
    let _ = buckets.finish(&mut |alike, places| answer(Some(alike), places));
}

/// One bucket for the narrow phase: the elements of `pairs` at the indices in `places`.
struct Chosen<'a> {
    pairs: &'a [Asked<'a>],
    places: &'a [u8],
    tables: Tables,
}

impl<'a> Chosen<'a> {
    #[inline(always)]
    fn asked(&self) -> impl Iterator<Item = &'a Asked<'a>> {
        self.places.iter().map(|&place| self.pairs.get(usize::from(place)).unwrap_or(&Asked::NONE))
    }
}

impl Bucket for Chosen<'_> {
    #[inline]
    fn rows<'a>(&'a self, _: Kind, side: usize, room: &'a mut [&'a [f32]]) -> Rows<'a> {
        for (fields, pair) in room.iter_mut().zip(self.asked()) {
            *fields = pair.shapes[side % 2].kind_and_fields().1;
        }
        Rows::Scattered(room)
    }

    #[inline]
    fn pair(&self, place: usize) -> Option<[AnyConvex<'_>; 2]> {
        let [a, b] = self.pairs.get(usize::from(*self.places.get(place)?))?.shapes;
        let (Held::Convex(a), Held::Convex(b)) =
            (a.held(WorldTables::NONE), b.held(WorldTables::NONE))
        else {
            return None;
        };
        Some([a.shape, b.shape])
    }

    #[inline]
    fn tables(&self) -> Tables {
        self.tables
    }
}
