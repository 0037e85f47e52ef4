//! Conversions to and from other crates' types, behind their features.

/// Converts both ways through `[f32; 3]`.
#[allow(unused_macros, reason = "every feature may be off")]
macro_rules! vectors {
    ($($vector:ty),*) => {$(
        impl From<$vector> for crate::Vec3 {
            #[inline]
            fn from(vector: $vector) -> Self {
                <[f32; 3]>::from(vector).into()
            }
        }

        impl From<crate::Vec3> for $vector {
            #[inline]
            fn from(vector: crate::Vec3) -> Self {
                vector.to_array().into()
            }
        }
    )*};
}

#[cfg(feature = "glam")]
mod glam {
    use crate::Affine;

    vectors!(glam::Vec3, glam::Vec3A);

    impl From<glam::Affine3A> for Affine {
        fn from(map: glam::Affine3A) -> Self {
            let [x, y, z, translation] = map.to_cols_array_2d().map(Into::into);
            Self { axes: [x, y, z], translation }
        }
    }

    impl From<Affine> for glam::Affine3A {
        fn from(Affine { axes: [x, y, z], translation }: Affine) -> Self {
            Self::from_cols(x.into(), y.into(), z.into(), translation.into())
        }
    }

    impl From<glam::Mat4> for Affine {
        /// The matrix must be affine: its last row is not read.
        fn from(matrix: glam::Mat4) -> Self {
            let [x, y, z, translation] =
                matrix.to_cols_array_2d().map(|[x, y, z, _]| [x, y, z].into());
            Self { axes: [x, y, z], translation }
        }
    }
}

#[cfg(feature = "mint")]
mod mint {
    use crate::{Affine, Vec3};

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
