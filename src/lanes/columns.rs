//! Borrowed columns of one length, so that a group of lanes needs one bounds check and not one
//! for each column.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::backend::HAS_SIMD;
use super::{Lanes, MAX_WIDTH, OCTET};

/// The start of a column.
#[derive(Clone, Copy, Debug)]
pub struct Pointer(*const f32);

// SAFETY: a `Pointer` is read only through `Columns`, where it stands for a `&[f32]`.
unsafe impl Send for Pointer {}
// SAFETY: as above.
unsafe impl Sync for Pointer {}

/// An array with a pointer for each column.
pub(crate) trait Row: Copy + Send + Sync + Unpin + 'static {
    const LEN: usize;
    fn from_fn(pointer: impl FnMut(usize) -> Pointer) -> Self;
    fn get(&self, column: usize) -> Pointer;
}

impl<const N: usize> Row for [Pointer; N] {
    const LEN: usize = N;

    #[inline(always)]
    fn from_fn(mut pointer: impl FnMut(usize) -> Pointer) -> Self {
        // Every batch call runs this in the caller's crate, where iterators may not be optimised.
        let (mut row, mut column) = ([Pointer(core::ptr::null()); N], 0);
        while column < N {
            (row[column], column) = (pointer(column), column + 1);
        }
        row
    }

    #[inline(always)]
    fn get(&self, column: usize) -> Pointer {
        self[column]
    }
}

/// Borrowed `f32` columns of one length. Invariant: every pointer starts `len + spare` values that are
/// borrowed for `'a`.
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a, R> {
    starts: R,
    len: usize,
    /// The rows past the end that can be read as well, though they mean nothing.
    spare: Spare,
    borrow: PhantomData<&'a [f32]>,
}

impl<'a, R: Row> Columns<'a, R> {
    /// The columns that `column` gives, as far as the shortest reaches.
    #[inline(always)]
    pub(crate) fn new(column: impl Fn(usize) -> &'a [f32]) -> Self {
        let mut len = usize::MAX;
        let starts = R::from_fn(|index| {
            let values = column(index);
            len = len.min(values.len());
            Pointer(values.as_ptr())
        });
        Self { starts, len, spare: Spare::new(0), borrow: PhantomData }
    }

    /// Columns of `len` values that start `stride` apart; empty if `values` is too short for that.
    #[inline(always)]
    pub(crate) fn strided(values: &'a [f32], stride: usize, len: usize) -> Self {
        let fits = len <= stride && stride <= values.len() / R::LEN;
        let (stride, len) = if fits { (stride, len) } else { (0, 0) };
        let starts = R::from_fn(|index| Pointer(values.as_ptr().wrapping_add(index * stride)));
        Self { starts, len, spare: Spare::new(stride - len), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> &'a [f32] {
        // SAFETY: this is the invariant of the type.
        unsafe { core::slice::from_raw_parts(self.starts.get(column).0, self.len) }
    }

    /// The `len` rows from `start` on, if there are that many.
    #[inline(always)]
    pub(crate) fn slice(&self, start: usize, len: usize) -> Option<Self> {
        (len <= self.len.checked_sub(start)?).then(|| {
            let starts = R::from_fn(|index| Pointer(self.starts.get(index).0.wrapping_add(start)));
            let spare = Spare::new(self.len - start - len + self.spare.rows());
            Self { starts, len, spare, borrow: PhantomData }
        })
    }

    /// These columns, extended into their spare rows to at least `len` rows; `None` if there are too few. The added
    /// rows hold meaningless values.
    #[inline(always)]
    pub(crate) fn padded_to(&self, len: usize) -> Option<Self> {
        (len <= self.len + self.spare.rows()).then(|| Self {
            len: self.len.max(len),
            spare: Spare::new(0),
            ..*self
        })
    }

    /// A reader of whole registers, if there are enough rows to fill one.
    #[inline(always)]
    pub(crate) fn groups<L: Lanes>(&self) -> Option<Groups<'a, R, L>> {
        let last = self.len.checked_sub(L::WIDTH)?;
        Some(Groups { columns: *self, last, lanes: PhantomData })
    }
}

/// A number of spare rows. Only a register of several lanes needs them, so a target without SIMD counts none.
#[derive(Clone, Copy, Debug)]
struct Spare([usize; HAS_SIMD as usize]);

impl Spare {
    #[inline(always)]
    fn new(rows: usize) -> Self {
        Self([rows; _])
    }

    #[inline(always)]
    fn rows(self) -> usize {
        self.0.first().copied().unwrap_or(0)
    }
}

/// Reads columns a register of rows at a time. Invariant: `last + L::WIDTH` is the length of the columns.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a, R, L> {
    columns: Columns<'a, R>,
    last: usize,
    lanes: PhantomData<L>,
}

impl<R: Row, L: Lanes> Groups<'_, R, L> {
    /// The first row of the group that covers `start`.
    ///
    /// This is how a last partial group is handled: it moves back until it is whole, and repeats
    /// rows that came before. A row's answer does not depend on its lane, so they repeat too.
    #[inline(always)]
    pub(crate) fn first_row(&self, start: usize) -> usize {
        start.min(self.last)
    }

    /// One column of the group that covers `start`.
    #[inline(always)]
    pub(crate) fn load(&self, column: usize, start: usize) -> L {
        // With debug assertions on, `add` and `read` would check each load through memory.
        let first = self.columns.starts.get(column).0.wrapping_add(self.first_row(start));
        // SAFETY: the first row is at most `last`, so `L::WIDTH` values follow it in the column,
        // and `L::Array` is that many `f32`.
        L::from_array(unsafe { *first.cast::<L::Array>() })
    }

    /// Gathers the values of one column at the given `rows`. An index out of range reads the last row.
    #[inline(always)]
    pub(crate) fn gather<G: Lanes>(&self, column: usize, rows: &[usize; MAX_WIDTH]) -> G {
        let start = self.columns.starts.get(column).0;
        let end = self.last + (L::WIDTH - 1);
        G::from_fn(
            // SAFETY: `end` is the last row of the column.
            inlined!(|lane| unsafe { start.add(rows[lane].min(end)).read() }),
        )
    }
}

/// Room for `N + MORE` values of `T`, in contiguous memory.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Padded<T, const N: usize, const MORE: usize = 16>([T; N], [T; MORE]);

// SAFETY: both fields are arrays of a `Zeroable` type.
unsafe impl<T: Pod, const N: usize, const MORE: usize> Zeroable for Padded<T, N, MORE> {}
// SAFETY: two arrays of one `Pod` type leave no padding in a `repr(C)` struct.
unsafe impl<T: Pod, const N: usize, const MORE: usize> Pod for Padded<T, N, MORE> {}

/// 32 aligned bytes: the unit in which you give a tree or a level its memory.
///
/// ```
/// use widehit::{Chunk, Sphere, Tree};
///
/// let mut memory = [Chunk::ZERO; Tree::chunks_for(2)];
/// let balls = [Sphere::new([0.0; 3], 1.0); 2];
/// assert_eq!(Tree::build(&balls[..], &mut memory)?.pairs().count(), 1);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Chunk(pub(crate) [f32; OCTET]);

impl Chunk {
    /// A chunk to fill new storage with.
    pub const ZERO: Self = Self([0.0; OCTET]);
}

#[test]
fn columns_never_reach_past_their_memory() {
    let values = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let strided = |stride, len| Columns::<[Pointer; 2]>::strided(&values, stride, len);
    assert_eq!([strided(3, 3).len(), strided(4, 1).len(), strided(3, 4).len()], [3, 0, 0]);
    assert_eq!(strided(3, 3).slice(1, 2).map(|part| part.column(1)), Some(&values[4..6]));
    assert!(strided(3, 3).slice(2, 2).is_none() && strided(3, 3).slice(4, 0).is_none());
    assert_eq!(Columns::<[Pointer; 2]>::new(|column| &values[column * 5..]).len(), 2);

    let padded = |columns: Columns<[Pointer; 2]>, len| columns.padded_to(len).map(|it| it.len());
    let short = [padded(strided(3, 1), 3), padded(strided(3, 3).slice(1, 1).unwrap(), 2)];
    assert_eq!(short, [3, 2].map(|len| HAS_SIMD.then_some(len)));
    assert_eq!(
        [padded(strided(3, 1), 4), padded(strided(3, 3).slice(1, 1).unwrap(), 3)],
        [None; 2]
    );

    let columns = strided(3, 3);
    let groups = columns.groups::<f32>().unwrap();
    assert_eq!([groups.load(1, 9), groups.gather(1, &[9; MAX_WIDTH])], [5.0; 2]);
}
