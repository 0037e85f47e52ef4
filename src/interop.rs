//! Conversions that let arrays, tuples, and the types of glam and mint stand in for this crate's points and transforms.

use crate::math::Vec3;
use crate::shape::{Aabb, AsShape, Dop, Obb, Sphere};

/// Lets types that convert into [`Vec3`] stand for a point in queries and merges.
macro_rules! points {
    ($($point:ty),*) => {$(
        impl AsShape for $point {
            type Shape = Vec3;

            #[inline]
            fn as_shape(&self) -> Vec3 {
                (*self).into()
            }
        }

        points!(@into $point: [] Sphere, [] Aabb, [] Obb, [const K: usize] Dop<K>);
    )*};
    (@into $point:ty: $([$($generics:tt)*] $volume:ty),*) => {$(
        impl<$($generics)*> From<$point> for $volume {
            #[inline]
            fn from(point: $point) -> Self {
                point.as_shape().into()
            }
        }
    )*};
}

points!([f32; 3], (f32, f32, f32));

/// Implements conversions between `Vec3` and each of these vector types, both ways, through `[f32; 3]`.
#[allow(unused_macros, reason = "every feature may be off")]
macro_rules! vectors {
    ($($vector:ty),*) => {$(
        impl From<$vector> for Vec3 {
            #[inline]
            fn from(vector: $vector) -> Self {
                <[f32; 3]>::from(vector).into()
            }
        }

        impl From<Vec3> for $vector {
            #[inline]
            fn from(vector: Vec3) -> Self {
                vector.to_array().into()
            }
        }

        points!($vector);
    )*};
}

/// Each release of glam has types of its own, so each gets the same conversions.
#[allow(unused_macros, reason = "every feature may be off")]
macro_rules! glam {
    ($glam:ident) => {
        vectors!($glam::Vec3, $glam::Vec3A);
        glam!(@maps $glam::Affine3, $glam::Affine3A);

        impl From<$glam::Mat4> for crate::Affine {
            /// The matrix must be affine: its last row is not read.
            fn from(matrix: $glam::Mat4) -> Self {
                let [x, y, z, translation] =
                    matrix.to_cols_array_2d().map(|[x, y, z, _]| [x, y, z].into());
                Self { axes: [x, y, z], translation }
            }
        }

        impl From<crate::Affine> for $glam::Mat4 {
            fn from(map: crate::Affine) -> Self {
                $glam::Affine3A::from(map).into()
            }
        }

        impl From<$glam::Quat> for crate::Affine {
            /// A rotation about the origin.
            fn from(rotation: $glam::Quat) -> Self {
                Self::from_scale_rotation_translation([1.0; 3], rotation, Vec3::ZERO)
            }
        }
    };
    (@maps $($map:ty),*) => {$(
        impl From<$map> for crate::Affine {
            fn from(map: $map) -> Self {
                let [x, y, z, translation] = map.to_cols_array_2d().map(Into::into);
                Self { axes: [x, y, z], translation }
            }
        }

        impl From<crate::Affine> for $map {
            fn from(crate::Affine { axes: [x, y, z], translation }: crate::Affine) -> Self {
                Self::from_cols(x.into(), y.into(), z.into(), translation.into())
            }
        }
    )*};
}

#[cfg(feature = "glam")]
glam!(glam);
#[cfg(feature = "glam-033")]
glam!(glam_033);

#[cfg(feature = "mint")]
mod mint_types {
    use super::{Aabb, AsShape, Dop, Obb, Sphere, Vec3};
    use crate::Affine;

    vectors!(mint::Vector3<f32>, mint::Point3<f32>);

    impl mint::IntoMint for Vec3 {
        type MintType = mint::Vector3<f32>;
    }

    impl From<mint::ColumnMatrix3x4<f32>> for Affine {
        fn from(mint::ColumnMatrix3x4 { x, y, z, w }: mint::ColumnMatrix3x4<f32>) -> Self {
            Self { axes: [x.into(), y.into(), z.into()], translation: w.into() }
        }
    }

    impl From<Affine> for mint::ColumnMatrix3x4<f32> {
        fn from(Affine { axes: [x, y, z], translation }: Affine) -> Self {
            Self { x: x.into(), y: y.into(), z: z.into(), w: translation.into() }
        }
    }
}
