use bytemuck::{Pod, Zeroable};

use super::{Layout, Plane, Twin, WidePlane};
use crate::lanes::{Lanes, inlined};
use crate::math::tolerance::{ROUNDING, TOLERANCE};
use crate::math::{self, DVec3, Vec3};

/// The range of clip-space depth that a projection maps the view to. Either end may be the near one.
///
/// ```
/// # use widehit::{DepthRange, Frustum, Sphere};
/// let identity = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
/// let ball = Sphere::new([0.0, 0.0, -0.5], 0.1);
/// assert!(Frustum::from_row_major(identity, DepthRange::MinusOneToOne).keeps(&ball));
/// assert!(!Frustum::from_row_major(identity, DepthRange::ZeroToOne).keeps(&ball));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthRange {
    /// From 0 to 1, as in Direct3D, Vulkan, Metal and WebGPU.
    ZeroToOne,
    /// From -1 to 1, as in OpenGL.
    MinusOneToOne,
}

/// What a camera sees: the space in front of six planes.
///
/// Perspective and orthographic views both work, with reversed or infinite depth too. Its columns are
/// those of each [plane](Self::planes) in turn.
///
/// ```
/// # use widehit::{DepthRange, Frustum, Sphere};
/// // An orthographic camera that sees from 0 to 10 along z.
/// let rows = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.1, 0.0], [0.0, 0.0, 0.0, 1.0]];
/// let view = Frustum::from_row_major(rows, DepthRange::ZeroToOne);
/// assert!(view.keeps(&Sphere::new([0.0, 0.0, 5.0], 1.0)));
/// assert!(!view.keeps(&Sphere::new([0.0, 0.0, 12.0], 1.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Frustum {
    planes: [Plane; 6],
}

/// Stands for a plane at infinity: everything is far in front of it.
const UNBOUNDED: Plane = Plane { normal: Vec3::ZERO, offset: -1e30 };

/// Puts a plane, whose fields the user may have set directly, in the form that the tests rely on: with a unit normal,
/// or as `UNBOUNDED`.
fn sound(&plane: &Plane) -> Plane {
    let Plane { normal, offset } = plane;
    if offset == f32::NEG_INFINITY && !plane.is_empty() || normal == Vec3::ZERO && offset <= 0.0 {
        UNBOUNDED
    } else if (normal.dot(normal) - 1.0).abs() <= ROUNDING / 2.0 {
        plane
    } else {
        Plane::new(normal, offset)
    }
}

impl Frustum {
    /// The frustum of a view-projection matrix that acts on column vectors, given by its rows.
    ///
    /// A matrix that is not finite gives an empty frustum.
    // Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes" (2001).
    pub fn from_row_major(rows: [[f32; 4]; 4], depth: DepthRange) -> Self {
        let [x, y, z, w] = rows;
        let plane = |row: [f32; 4], sign: f64, w_weight: f64| {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|i| f64::from(w[i]) * w_weight + f64::from(row[i]) * sign);
            if [a, b, c] == [0.0; 3] && d >= 0.0 {
                UNBOUNDED
            } else {
                Plane::normalized(DVec3([a, b, c]), -d)
            }
        };
        let low_end = if depth == DepthRange::ZeroToOne { 0.0 } else { 1.0 };
        let sides = [
            (x, 1.0, 1.0),
            (x, -1.0, 1.0),
            (y, 1.0, 1.0),
            (y, -1.0, 1.0),
            (z, 1.0, low_end),
            (z, -1.0, 1.0),
        ];
        Self { planes: sides.map(|(row, sign, w_weight)| plane(row, sign, w_weight)) }
    }

    /// Like `from_row_major`, but from the matrix's columns, as glam's `to_cols_array_2d` gives them.
    ///
    /// A DirectXMath or Flax matrix acts on row vectors, so its rows in memory go here too.
    pub fn from_column_major(columns: [[f32; 4]; 4], depth: DepthRange) -> Self {
        Self::from_row_major([0, 1, 2, 3].map(|row| columns.map(|column| column[row])), depth)
    }

    /// The space in front of up to six planes. The places that are left get planes at infinity.
    ///
    /// Only [`corners`](Self::corners) cares about their order.
    ///
    /// ```
    /// use widehit::{DepthRange, Frustum, Sphere};
    ///
    /// let light = [[0.1, 0.0, 0.0, 0.0], [0.0, 0.1, 0.0, 0.0], [0.0, 0.0, 0.1, 0.0], [0.0, 0.0, 0.0, 1.0]];
    /// let cascade = Frustum::from_row_major(light, DepthRange::ZeroToOne);
    ///
    /// // What lies between the light and a shadow cascade casts into it. With reversed depth, the
    /// // near plane is the last.
    /// let [left, right, bottom, top, _near, far] = cascade.planes();
    /// let casters = Frustum::from_planes([left, right, bottom, top, far]);
    /// let cloud = Sphere::new([0.0, 0.0, -500.0], 1.0);
    /// assert!(casters.keeps(&cloud) && !cascade.keeps(&cloud));
    /// ```
    pub fn from_planes<const N: usize>(planes: [Plane; N]) -> Self {
        const { assert!(N <= 6, "a frustum has at most six planes") };
        Self { planes: core::array::from_fn(|side| planes.get(side).map_or(UNBOUNDED, sound)) }
    }

    /// The corners, rounded to nearest. Bits 0, 1 and 2 of the index choose the second of the first,
    /// the middle and the last two [planes](Self::planes).
    ///
    /// `None` if it is empty or endless, or if its planes are not in opposite pairs.
    pub fn corners(&self) -> Option<[Vec3; 8]> {
        let corners: [Vec3; 8] = core::array::from_fn(|corner| {
            let planes = [0, 1, 2].map(|pair| self.planes[2 * pair + (corner >> pair & 1)]);
            let [a, b, c] = DVec3::inverse_rows(planes.map(|plane| plane.normal.into()));
            let [x, y, z] = planes.map(|plane| f64::from(plane.offset));
            (a * x + b * y + c * z).round()
        });
        let slack = corners.iter().fold(0.0, |most, at| math::max(at.max_abs(), most)) * TOLERANCE;
        let is_inside = |at: &Vec3| {
            at.is_finite() && self.planes.iter().all(|plane| plane.signed_distance(*at) >= -slack)
        };
        corners.iter().all(is_inside).then_some(corners)
    }

    /// The planes, facing inward: from a matrix, the low and the high end of clip-space x, y and depth.
    ///
    /// A plane at infinity has a zero normal.
    pub fn planes(&self) -> [Plane; 6] {
        self.planes
    }

    /// Whether it has a NaN, and so meets nothing.
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideFrustum<L> {
    pub planes: [WidePlane<L>; 6],
}

shape!(Frustum, WideFrustum, 24);

impl<L: Lanes> Twin<L> for WideFrustum<L> {
    #[inline(always)]
    fn read(column: impl Fn(usize) -> L) -> Self {
        let mut planes = [Plane::zeroed().wide::<L>(); 6];
        for index in 0..6 {
            planes[index] = WidePlane::read(inlined!(|field| column(4 * index + field)));
        }
        Self { planes }
    }

    #[inline(always)]
    fn write(&self, mut column: impl FnMut(usize, L)) {
        for index in 0..6 {
            self.planes[index].write(inlined!(|field, values| column(4 * index + field, values)));
        }
    }

    #[inline(always)]
    fn is_valid(&self) -> L::Mask {
        let mut valid = L::everywhere();
        for plane in &self.planes {
            valid = valid & plane.is_valid();
        }
        valid
    }
}
