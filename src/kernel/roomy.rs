//! A screen for a query that has no test in lanes.

use bytemuck::{Pod, Zeroable};

use super::facing::RowsFirst;
use super::figure::{AsFigure, Figure};
use super::overlap::{Intersects, Overlap};
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::TOLERANCE;
use crate::shape::{Aabb, Enveloped, Layout, Shape, Twin, WideAabb};

/// No shape is wider than this many times its largest number.
const WIDTHS: f32 = 4.0;

/// A query's bounds, used as a screen. Against each shape they grow by the tolerance for false hits, so that they pass
/// every shape that the query's own test may accept.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Roomy(pub Aabb);

impl Shape for Roomy {
    type Columns<'a> = <Aabb as Shape>::Columns<'a>;
}

impl Layout for Roomy {
    type ColumnStarts = <Aabb as Layout>::ColumnStarts;
    type WideTwin<L: Lanes> = WideAabb<L>;
}

impl Enveloped for Roomy {}

impl AsFigure for Roomy {
    fn figure(&self) -> Figure<'_> {
        self.0.figure()
    }
}

impl<S: Shape> Intersects<S> for Roomy where Aabb: Intersects<S> {}

impl<S: Shape> Overlap<S> for Roomy
where
    Aabb: Intersects<S>,
{
    type WithSecondAsQuery = RowsFirst<Self, S>;

    #[inline(always)]
    fn overlap<L: Lanes>(bounds: &WideAabb<L>, other: &S::WideTwin<L>) -> L::Mask {
        let room = (largest(bounds) + largest(other)).scale(WIDTHS * TOLERANCE);
        <Aabb as Overlap<S>>::overlap(&bounds.grown(Wide3::all(room)), other) & bounds.is_valid()
    }
}

/// The largest of a shape's finite numbers.
#[inline(always)]
fn largest<L: Lanes>(shape: &impl Twin<L>) -> L {
    let mut largest = L::zero();
    shape.write(inlined!(|_, values: L| {
        largest = L::select(values.abs().lt(L::splat(f32::INFINITY)), values.abs(), L::zero())
            .max(largest);
    }));
    largest
}
