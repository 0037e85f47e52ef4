//! Lays pairs out as columns of one length, whatever they come from.
//!
//! Nothing here knows the type of a shape, so it is compiled once.

use core::ops::Range;

use crate::batch::Batch;
use crate::fixed::Assured;
use crate::lanes::{Backend, Columns, Lanes, MAX_WIDTH, Pointer, dispatch, unrolled};
use crate::shape::{Layout, Shape, with_volumes};

macro_rules! most_fields {
    ($($shape:ident),*) => {{
        let mut most = 0;
        $(most = if <$crate::$shape>::FIELDS > most { <$crate::$shape>::FIELDS } else { most };)*
        most
    }};
}

/// The greatest number of columns in any volume or triangle.
const FIELDS: usize = with_volumes!(most_fields!(Triangle,));

/// The number of rows that are copied at a time. More would spread a call's cost further, but take more stack.
const BLOCK: usize = if f32::SHORT_CIRCUIT { 1 } else { 4 * MAX_WIDTH };

/// The columns of any shape. If the shape has fewer than `FIELDS`, the extra ones repeat its last.
pub(super) type AnyColumns<'a> = Columns<'a, [Pointer; FIELDS]>;

/// A batch of any shape.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    columns: AnyColumns<'a>,
    fields: usize,
    /// The index that the first row has in a list of pairs.
    start: usize,
}

impl<'a> Table<'a> {
    #[inline]
    pub(crate) fn new<S: Shape>(batch: &Batch<'a, S>) -> Self {
        let columns = batch.columns();
        Self {
            columns: Columns::new(|column| columns.column(column.min(S::FIELDS - 1))),
            fields: S::FIELDS,
            start: 0,
        }
    }

    /// A table with the single column `values`.
    #[inline]
    pub(crate) fn of_column(values: &'a [f32]) -> Self {
        Self { columns: Columns::new(|_| values), fields: 1, start: 0 }
    }

    #[inline]
    pub(crate) fn numbered_from(self, start: usize) -> Self {
        Self { start, ..self }
    }
}

/// The source of the first shapes, the second shapes or the arguments of some pairs. Fields that a shape lacks are
/// zero, so a point is a sphere.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    /// The fields of the same shape for every pair.
    One(&'a [f32]),
    /// A row for each pair.
    Each(Table<'a>),
    /// The rows of a table that a list of pairs names. The last field, 0 or 1, chooses the side of each pair.
    Listed(Table<'a>, &'a [[u32; 2]], usize),
    /// A separate slice of a volume's fields for each pair.
    Scattered(&'a [&'a [f32]]),
}

impl<'a> Rows<'a> {
    /// The argument of a query that takes none.
    pub(crate) const NONE: Self = Self::One(&[]);

    /// Borrows `rows` without a copy, if the source is a table with at least `fields` columns and enough rows
    /// to fill `lanes`.
    #[inline]
    fn in_place(&self, rows: &Range<usize>, fields: usize, lanes: usize) -> Option<AnyColumns<'a>> {
        match self {
            Self::Each(table) if table.fields >= fields => {
                table.columns.slice(rows.start, rows.len().max(lanes))
            }
            _ => None,
        }
    }

    /// Copies `rows` to the start of each column of `block`, and repeats the last until they fill the lanes.
    fn copy(&self, rows: &Range<usize>, backend: Backend, block: &mut [[f32; BLOCK]]) {
        let (table, listed) = match *self {
            Self::One(_) if rows.start > 0 => return,
            Self::One(fields) => {
                for (field, column) in block.iter_mut().enumerate() {
                    *column = [fields.get(field).copied().unwrap_or(0.0); BLOCK];
                }
                return;
            }
            Self::Scattered(shapes) => {
                let shapes = shapes.get(rows.clone()).assured();
                return dispatch!(backend, L => transpose::<L>(shapes, block)).assured();
            }
            Self::Each(table) => (table, None),
            Self::Listed(table, pairs, side) => (table, Some((pairs, side))),
        };
        let (mut indices, len) = ([0; BLOCK], rows.len().max(backend.lanes()));
        for (index, row) in indices.iter_mut().zip(rows.start..).take(len) {
            let row = row.min(rows.end - 1);
            *index = listed.map_or(row, |(pairs, side)| {
                pairs.get(row).map_or(0, |pair| (pair[side % 2] as usize).wrapping_sub(table.start))
            });
        }
        for (field, column) in block.iter_mut().enumerate().take(table.fields) {
            let values = table.columns.column(field % FIELDS);
            for (slot, &index) in column.iter_mut().zip(&indices).take(len) {
                *slot = values.get(index).copied().unwrap_or(f32::NAN);
            }
        }
    }
}

/// Turns the fields of volumes into the columns of `block`, four at a time. The last four may overlap those before.
#[inline(always)]
fn transpose<L: Lanes>(shapes: &[&[f32]], block: &mut [[f32; BLOCK]]) -> Option<()> {
    let last = block.len().checked_sub(4)?;
    for (start, group) in (0..BLOCK).step_by(L::WIDTH).zip(shapes.chunks(L::WIDTH)) {
        let mut lanes = [&[][..]; MAX_WIDTH];
        for lane in 0..L::WIDTH {
            lanes[lane] = group.get(lane).or(group.last())?.get(..block.len())?;
        }
        for first in (0..block.len()).step_by(4) {
            let (first, mut quads) = (first.min(last), [[0.0; 4]; MAX_WIDTH]);
            for lane in 0..L::WIDTH {
                quads[lane] = *lanes[lane].get(first..)?.first_chunk()?;
            }
            let (values, columns) =
                (L::columns_of(&quads), block.get_mut(first..)?.first_chunk_mut::<4>()?);
            unrolled!(column in [0, 1, 2, 3] { values[column].store(&mut columns[column], start); });
        }
    }
    Some(())
}

/// Views the `fields` of one shape as columns of one row. Any further columns are zero.
#[inline]
pub(super) fn row(fields: &[f32]) -> AnyColumns<'_> {
    Columns::new(|column| fields.get(column..=column).unwrap_or(&[0.0]))
}

/// A callback that takes the columns of two shapes and an argument, and the range of pairs that they hold.
type VisitRows<'a> = &'a mut dyn FnMut(&[AnyColumns; 3], Range<usize>);

/// Gives `visit` all `len` pairs, some at a time. Columns have the given numbers of `fields`, and are long
/// enough to fill the lanes of `backend`.
#[inline(never)]
pub(super) fn for_each_block(
    sources: &[Rows; 3],
    fields: [usize; 3],
    len: usize,
    backend: Backend,
    visit: VisitRows,
) {
    let (lanes, mut memory) = (backend.lanes(), [[0.0; BLOCK]; 2 * FIELDS + 3]);
    let is_in_place = |(rows, fields): (&Rows, usize)| {
        fields == 0 || rows.in_place(&(0..len), fields, lanes).is_some()
    };
    let step = if sources.iter().zip(fields).all(is_in_place) { len } else { BLOCK };
    let mut rows = 0..0;
    while rows.end < len {
        rows = rows.end..len.min(rows.end.saturating_add(step));
        let (mut free, mut columns) = (&mut memory[..], [row(&[]); 3]);
        for side in 0..3 {
            if fields[side] == 0 {
                continue;
            }
            let Some((block, rest)) = free.split_at_mut_checked(fields[side]) else { return };
            free = rest;
            columns[side] =
                sources[side].in_place(&rows, fields[side], lanes).unwrap_or_else(|| {
                    sources[side].copy(&rows, backend, block);
                    let block = &*block;
                    Columns::new(|column| {
                        block.get(column).or(block.last()).map_or(&[], |values| values)
                    })
                });
        }
        visit(&columns, rows.clone());
    }
}
