//! A test of overlap between one shape in every lane, the *query*, and a shape in each, the *rows*.
//!
//! Within the tolerance, two shapes of one type may answer differently when swapped. So a search that runs its lanes
//! along the first shapes must still put those first.

use super::overlap::Overlap;
use crate::lanes::Lanes;
use crate::shape::{Enclosure, Enveloped, Layout, Shape};

type Wide<S, L> = <S as Layout>::WideTwin<L>;

pub(crate) trait Facing: 'static {
    type Query: Shape;
    type Row: Shape;

    /// Whether `screen` is cheaper than `overlap`, as for [`Overlap`].
    const SCREENED: bool;
    /// Whether both shapes have envelopes.
    const ARE_ENCLOSED: bool = !matches!(
        (Self::Query::ENCLOSURE, Self::Row::ENCLOSURE),
        (Enclosure::None, _) | (_, Enclosure::None)
    );
    /// Whether both shapes are their own envelopes, as points and AABBs are.
    const ARE_BOXES: bool = matches!(
        (Self::Query::ENCLOSURE, Self::Row::ENCLOSURE),
        (Enclosure::Exact, Enclosure::Exact)
    );

    fn screen<L: Lanes>(query: &Wide<Self::Query, L>, rows: &Wide<Self::Row, L>) -> L::Mask;
    fn overlap<L: Lanes>(query: &Wide<Self::Query, L>, rows: &Wide<Self::Row, L>) -> L::Mask;
}

/// The test of an `S` against a `T`, with `S` as the query.
pub(crate) struct QueryFirst<S, T>(S, T);

impl<S: Shape + Overlap<T>, T: Shape> Facing for QueryFirst<S, T> {
    type Query = S;
    type Row = T;

    const SCREENED: bool = S::SCREENED;

    #[inline(always)]
    fn screen<L: Lanes>(query: &Wide<S, L>, rows: &Wide<T, L>) -> L::Mask {
        S::screen::<L>(query, rows)
    }

    #[inline(always)]
    fn overlap<L: Lanes>(query: &Wide<S, L>, rows: &Wide<T, L>) -> L::Mask {
        S::overlap::<L>(query, rows)
    }
}

/// The test of an `S` against a `T`, with `T` as the query. The kernel still gets the `S` first.
pub(crate) struct RowsFirst<S, T>(S, T);

impl<S: Shape + Overlap<T>, T: Shape> Facing for RowsFirst<S, T> {
    type Query = T;
    type Row = S;

    const SCREENED: bool = S::SCREENED;

    #[inline(always)]
    fn screen<L: Lanes>(query: &Wide<T, L>, rows: &Wide<S, L>) -> L::Mask {
        S::screen::<L>(rows, query)
    }

    #[inline(always)]
    fn overlap<L: Lanes>(query: &Wide<T, L>, rows: &Wide<S, L>) -> L::Mask {
        S::overlap::<L>(rows, query)
    }
}
