//! Plain-data shapes, each beside its wide twin: the same fields, with a register for each number.

use core::fmt::Debug;

use bytemuck::Pod;

use crate::lanes::{Lanes, Row};

/// Makes a struct of `f32` fields a [`Shape`].
macro_rules! shape {
    ($shape:ty, $wide:ident, $columns:literal) => {
        impl $crate::shape::Shape for $shape {
            type Columns<'a> = [&'a [f32]; $columns];
        }

        impl $crate::shape::Layout for $shape {
            type Row = [$crate::lanes::Pointer; $columns];
            type Wide<L: Lanes> = $wide<L>;
        }
    };
}

mod aabb;
mod obb;
mod point;
mod sphere;
mod triangle;

pub use aabb::Aabb;
pub(crate) use aabb::WideAabb;
pub use obb::Obb;
pub(crate) use obb::WideObb;
pub use sphere::Sphere;
pub(crate) use sphere::WideSphere;
pub use triangle::Triangle;
pub(crate) use triangle::WideTriangle;

/// A shape that a batch can hold. This trait is sealed.
///
/// A batch has a column for each `f32` in the shape, in the order of the shape's fields.
pub trait Shape: Layout + Debug + PartialEq + Send + Sync {
    /// One slice for each column: `[&'a [f32]; N]`.
    type Columns<'a>: AsRef<[&'a [f32]]>;
}

/// How a shape lies in columns and in lanes.
pub trait Layout: Pod {
    /// A pointer for each column.
    type Row: Row;
    /// The wide twin.
    type Wide<L: Lanes>: Twin<L>;

    /// The number of columns.
    const FIELDS: usize = <Self::Row as Row>::LEN;

    #[inline(always)]
    fn fields(&self) -> &[f32] {
        bytemuck::must_cast_slice(core::slice::from_ref(self))
    }

    #[inline(always)]
    fn from_fields(mut field: impl FnMut(usize) -> f32) -> Self {
        let mut shape = [Self::zeroed()];
        let fields: &mut [f32] = bytemuck::must_cast_slice_mut(&mut shape);
        for column in 0..Self::FIELDS {
            fields[column] = field(column);
        }
        shape[0]
    }

    /// This shape in every lane.
    #[inline(always)]
    fn wide<L: Lanes>(&self) -> Self::Wide<L> {
        Twin::read(
            #[inline(always)]
            |column| L::splat(self.fields()[column]),
        )
    }

    /// The shape in a single lane.
    #[inline(always)]
    fn from_wide(wide: Self::Wide<f32>) -> Self {
        let mut shape = [Self::zeroed()];
        let fields: &mut [f32] = bytemuck::must_cast_slice_mut(&mut shape);
        wide.write(|column, value| fields[column] = value);
        shape[0]
    }
}

/// A shape in each lane.
pub trait Twin<L: Lanes>: Copy {
    fn read(column: impl Fn(usize) -> L) -> Self;
    fn write(&self, column: impl FnMut(usize, L));
    /// The lanes whose shape is not empty.
    fn is_valid(&self) -> L::Mask;
}
