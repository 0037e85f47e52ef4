//! Plain-data shapes, each beside its wide twin: the same fields, with a register for each number.

use core::fmt::Debug;
use core::ops::Deref;

use bytemuck::Pod;

use crate::lanes::{Lanes, MAX_WIDTH, Row, Wide3, inlined};

/// Makes a struct of `f32` fields a [`Shape`]. Given the wide twin's fields, and an expression for the lanes that are
/// not empty, it also implements [`Twin`] for the wide twin.
macro_rules! shape {
    ($shape:ty, $wide:ident { $($field:ident),* }, $columns:literal, |$it:ident| $is_valid:expr) => {
        shape!($shape, $wide, $columns);

        impl<L: Lanes> $crate::shape::Twin<L> for $wide<L> {
            #[inline(always)]
            fn read(column: impl Fn(usize) -> L) -> Self {
                Self { $($field: $crate::shape::Field::read(&column, core::mem::offset_of!($shape, $field) / 4)),* }
            }

            #[inline(always)]
            fn write(&self, mut column: impl FnMut(usize, L)) {
                $($crate::shape::Field::write(self.$field, &mut column, core::mem::offset_of!($shape, $field) / 4);)*
            }

            #[inline(always)]
            fn is_valid(&self) -> L::Mask {
                let $it = self;
                $is_valid
            }
        }
    };
    ($shape:ty, $wide:ident, $columns:literal) => {
        impl $crate::shape::Shape for $shape {
            type Columns<'a> = [&'a [f32]; $columns];
        }

        impl $crate::shape::Layout for $shape {
            type ColumnStarts = [$crate::lanes::Pointer; $columns];
            type WideTwin<L: Lanes> = $wide<L>;
        }

        impl $shape {
            /// Whether each field is within `tolerance` of the other's, or both are empty.
            pub fn abs_diff_eq(&self, other: &Self, tolerance: f32) -> bool {
                $crate::shape::Shape::abs_diff_eq(self, other, tolerance)
            }
        }
    };
}

mod aabb;
mod capsule;
mod cylinder;
mod dop;
mod envelope;
mod frustum;
mod kinds;
mod mesh;
mod obb;
mod plane;
mod point;
mod ray;
#[cfg(feature = "serde")]
mod serde;
mod sphere;
mod triangle;

pub use aabb::Aabb;
pub(crate) use aabb::WideAabb;
pub use capsule::Capsule;
pub(crate) use capsule::WideCapsule;
pub use cylinder::Cylinder;
pub(crate) use cylinder::WideCylinder;
pub(crate) use dop::WideDop;
pub use dop::{Dop, Dop14, Dop18, Dop26};
pub(crate) use envelope::{Enclosure, Envelope, Enveloped, rounding_near};
pub(crate) use frustum::WideFrustum;
pub use frustum::{DepthRange, Frustum};
pub(crate) use kinds::{
    AsPrimitive, Kind, Kinds, Primitive, every_volume_is, only_for, with_kind, with_primitive,
    with_volumes,
};
pub use mesh::Mesh;
pub use obb::Obb;
pub(crate) use obb::WideObb;
pub use plane::Plane;
pub(crate) use plane::WidePlane;
pub use ray::Ray;
pub(crate) use ray::WideRay;
pub use sphere::Sphere;
pub(crate) use sphere::WideSphere;
pub use triangle::Triangle;
pub(crate) use triangle::WideTriangle;

/// A shape that a batch can hold. This trait is sealed.
///
/// A batch has a column for each `f32` in the shape, in the order of the shape's fields.
pub trait Shape: Layout + Enveloped + Pod + Debug + PartialEq + Send + Sync {
    /// One slice for each column: `[&'a [f32]; N]`.
    type Columns<'a>: AsRef<[&'a [f32]]>;

    /// Whether it has a NaN or a negative size, and so meets nothing.
    #[inline]
    fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// Whether each field is within `tolerance` of the other's, or both are empty.
    fn abs_diff_eq(&self, other: &Self, tolerance: f32) -> bool {
        let near = |(a, b): (&f32, &f32)| a == b || (a - b).abs() <= tolerance;
        match (self.is_empty(), other.is_empty()) {
            (false, false) => self.fields().iter().zip(other.fields()).all(near),
            (mine, theirs) => mine == theirs,
        }
    }
}

/// What a query takes in place of a shape: the shape itself, or a point as an array, a tuple, or a
/// vector of glam or mint. You may implement it for your own types.
///
/// ```
/// let room = widehit::Aabb::new([0.0; 3], [4.0; 3]);
/// assert!(room.contains(&[1.0, 2.0, 3.0]));
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a shape nor a point")]
pub trait AsShape {
    /// The shape that it stands for.
    type Shape: Shape;

    /// That shape.
    fn as_shape(&self) -> Self::Shape;
}

impl<S: Shape> AsShape for S {
    type Shape = S;

    #[inline(always)]
    fn as_shape(&self) -> S {
        *self
    }
}

/// Whatever a call takes as a shape: an [`AsShape`], or one that borrows its data, as a hull does.
///
/// It is public only so that a search's type can name the shape that it keeps. Nothing exports it.
pub trait Operand {
    /// The shape that it stands for.
    type OwnShape: Copy;

    /// Returns the shape that this value stands for. A large one is only borrowed.
    fn own_shape(&self) -> impl Deref<Target = Self::OwnShape>;
}

impl<T: AsShape> Operand for T {
    type OwnShape = T::Shape;

    #[inline(always)]
    fn own_shape(&self) -> impl Deref<Target = T::Shape> {
        ByValue(self.as_shape())
    }
}

struct ByValue<S>(S);

impl<S> Deref for ByValue<S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        &self.0
    }
}

/// How a shape lies in columns and in lanes.
///
/// Even a private associated type clashes with a user's of the same name, so this trait's have long names.
pub(crate) trait Layout: Pod {
    /// A pointer for each column.
    type ColumnStarts: Row;
    /// The wide twin.
    type WideTwin<L: Lanes>: Twin<L>;

    /// The number of columns.
    const FIELDS: usize = <Self::ColumnStarts as Row>::LEN;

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
    fn wide<L: Lanes>(&self) -> Self::WideTwin<L> {
        Twin::read(inlined!(|column| L::splat(self.fields()[column])))
    }

    /// Gathers into each lane the shape that `shape` gives for it. A lane that gets `None` is NaN, and so empty.
    #[inline(always)]
    fn gather<L: Lanes>(shape: impl Fn(usize) -> Option<Self>) -> Self::WideTwin<L> {
        let mut shapes = [Self::from_fields(|_| f32::NAN); MAX_WIDTH];
        for lane in 0..L::WIDTH {
            shapes[lane] = shape(lane).unwrap_or(shapes[lane]);
        }
        Twin::read(inlined!(|column| L::from_fn(|lane| shapes[lane].fields()[column])))
    }

    #[inline(always)]
    fn for_each_lane<L: Lanes>(wide: &Self::WideTwin<L>, mut visit: impl FnMut(usize, Self)) {
        let mut memory = [Self::zeroed(); MAX_WIDTH];
        let columns: &mut [f32] = bytemuck::must_cast_slice_mut(&mut memory);
        wide.write(inlined!(|column, values| values.store(columns, column * MAX_WIDTH)));
        for lane in 0..L::WIDTH {
            visit(lane, Self::from_fields(|column| columns[column * MAX_WIDTH + lane]));
        }
    }

    /// Converts a wide twin of one lane back to the plain shape.
    #[inline(always)]
    fn from_wide(wide: Self::WideTwin<f32>) -> Self {
        let mut shape = [Self::zeroed()];
        let fields: &mut [f32] = bytemuck::must_cast_slice_mut(&mut shape);
        wide.write(|column, value| fields[column] = value);
        shape[0]
    }
}

/// A shape in each lane.
pub(crate) trait Twin<L: Lanes>: Copy {
    fn read(column: impl Fn(usize) -> L) -> Self;
    fn write(&self, column: impl FnMut(usize, L));
    /// The lanes whose shape is not empty.
    fn is_valid(&self) -> L::Mask;
}

/// A part of a wide twin, whose columns start at `first`.
trait Field<L> {
    fn read(column: &impl Fn(usize) -> L, first: usize) -> Self;
    fn write(self, column: &mut impl FnMut(usize, L), first: usize);
}

macro_rules! fields {
    ($($type:ty, |$it:pat_param, $column:ident, $first:ident| $read:expr, $write:expr;)*) => {$(
        impl<L: Lanes> Field<L> for $type {
            #[inline(always)]
            fn read($column: &impl Fn(usize) -> L, $first: usize) -> Self {
                $read
            }

            #[inline(always)]
            fn write(self, $column: &mut impl FnMut(usize, L), $first: usize) {
                let $it = self;
                $write;
            }
        }
    )*};
}

fields! {
    L, |number, column, first| column(first), column(first, number);
    Wide3<L>, |vector, column, first| Wide3::read(column, first), Wide3::write(vector, column, first);
    [Wide3<L>; 3], |[x, y, z], column, first|
        [Wide3::read(column, first), Wide3::read(column, first + 3), Wide3::read(column, first + 6)],
        { x.write(column, first); y.write(column, first + 3); z.write(column, first + 6) };
}
