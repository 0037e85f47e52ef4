use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::{Layout, Shape, Twin};
use crate::lanes::{Lanes, Pointer, Wide3};
use crate::math::tolerance::ROUNDOFF;
use crate::math::{self, DVec3, HalfSpace, Vec3};

/// A hull with `K` faces in fixed directions, after Klosowski and others (1998). `K` is 14, 18 or 26.
///
/// It is the space between a pair of planes for each of its [directions](Self::directions). Its
/// columns are the lower limit along each of them, and then the upper limits.
///
/// Two hulls *intersect* if their limits overlap along every direction. Hulls that are close may
/// pass without touching, as with any k-DOP.
///
/// ```
/// # use widehit::Dop;
/// let left = Dop::<18>::from_points(&[[0.0, 0.0, 0.0], [3.0, 3.0, 0.0]])?;
/// let right = Dop::<18>::from_points(&[[2.0, 0.0, 0.0], [5.0, 3.0, 0.0]])?;
/// // A diagonal slab parts two slanting rods whose AABBs overlap.
/// assert!(left.aabb().intersects(&right.aabb()) && !left.intersects(&right));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Dop<const K: usize>([f32; K]);

/// An AABB with its corners cut.
///
/// ```
/// # use widehit::{Dop14, Vec3};
/// // The corner of the AABB is cut off.
/// let dop = Dop14::from_points(&[Vec3::X, Vec3::Y, Vec3::Z])?;
/// assert!(!dop.intersects(&Dop14::from_points(&[[0.5; 3]])?));
/// # Ok::<(), widehit::Error>(())
/// ```
pub type Dop14 = Dop<14>;
/// An AABB with its edges cut.
///
/// ```
/// # use widehit::{Dop18, Vec3};
/// // The edge of the AABB is cut off.
/// let dop = Dop18::from_points(&[Vec3::ZERO, Vec3::X, Vec3::Y])?;
/// assert!(!dop.intersects(&Dop18::from_points(&[[0.9, 0.9, 0.0]])?));
/// # Ok::<(), widehit::Error>(())
/// ```
pub type Dop18 = Dop<18>;
/// An AABB with its corners and edges cut.
///
/// ```
/// # use widehit::{Aabb, Dop26, Vec3};
/// let points = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
/// assert!(Dop26::from_points(&points)?.volume() < Aabb::from_points(&points)?.volume() / 5.0);
/// # Ok::<(), widehit::Error>(())
/// ```
pub type Dop26 = Dop<26>;

#[rustfmt::skip]
const DIRECTIONS: [[i8; 3]; 13] = [
    [1, 0, 0], [0, 1, 0], [0, 0, 1],
    [1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1],
    [1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1],
];

impl<const K: usize> Dop<K> {
    const SLABS: usize = {
        assert!(matches!(K, 14 | 18 | 26), "a Dop has 14, 18 or 26 faces");
        K / 2
    };

    /// The hull that meets nothing.
    pub const EMPTY: Self = {
        let (mut limits, mut slab) = ([f32::NEG_INFINITY; K], 0);
        while slab < Self::SLABS {
            limits[slab] = f32::INFINITY;
            slab += 1;
        }
        Self(limits)
    };

    #[inline(always)]
    fn direction(slab: usize) -> [i8; 3] {
        DIRECTIONS[if K == 14 && slab >= 3 { slab + 6 } else { slab }]
    }

    /// The directions, whose coordinates are 0, 1 or -1: x, y and z first.
    pub fn directions() -> impl ExactSizeIterator<Item = Vec3> {
        (0..Self::SLABS).map(|slab| Self::direction(slab).map(f32::from).into())
    }

    /// The least dot product of a point of the hull with each direction.
    pub fn min(&self) -> &[f32] {
        &self.0[..Self::SLABS]
    }

    /// The greatest dot product of a point of the hull with each direction.
    pub fn max(&self) -> &[f32] {
        &self.0[Self::SLABS..]
    }

    /// A hull from its lower limits followed by its upper limits.
    pub const fn from_limits(limits: [f32; K]) -> Self {
        let _ = Self::SLABS;
        Self(limits)
    }

    /// Whether each limit is within `tolerance` of the other's, or both are empty.
    pub fn abs_diff_eq(&self, other: &Self, tolerance: f32) -> bool {
        Shape::abs_diff_eq(self, other, tolerance)
    }

    /// Whether it has a NaN, or `min > max` along some direction.
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The volume; zero if empty, and infinite if its AABB is endless.
    ///
    /// ```
    /// use widehit::{Dop14, Vec3};
    ///
    /// let octahedron = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
    /// assert!((Dop14::from_points(&octahedron)?.volume() - 4.0 / 3.0).abs() < 1e-5);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    // Each face is found by clipping its plane with all the others. The volume is the sum of the pyramids from the
    // middle to those faces.
    pub fn volume(&self) -> f32 {
        let corner = |limits: &[f32]| DVec3([0, 1, 2].map(|axis| limits[axis].into()));
        let (min, max) = (corner(self.min()), corner(self.max()));
        let size = max - min;
        if self.is_empty() || !size.0.iter().all(|&length| length > 0.0) {
            return 0.0;
        } else if size.length().is_infinite() {
            return f32::INFINITY;
        }
        // Work relative to the AABB's middle, so that a hull far from the origin keeps its precision.
        let sides: [HalfSpace; K] = core::array::from_fn(|face| {
            let sign = if face < Self::SLABS { -1.0 } else { 1.0 };
            let normal = DVec3(Self::direction(face % Self::SLABS).map(f64::from)) * sign;
            let offset = f64::from(self.0[face]) * sign - normal.dot(min + size * 0.5);
            // A plane beyond the AABB cuts nothing, and may be at infinity.
            let offset = math::min(offset / normal.length(), size.length());
            let offset = math::max(offset, -size.length());
            HalfSpace { normal: normal * (1.0 / normal.length()), offset }
        });
        let pyramid = |(face, side): (usize, &HalfSpace)| {
            let square = side.square(DVec3::default(), 2.0 * size.length());
            let others = sides.iter().take(face).chain(sides.iter().skip(face + 1));
            math::clipped_area(square, others) * side.offset / 3.0
        };
        math::max(sides.iter().enumerate().map(pyramid).sum(), 0.0) as f32
    }
}

impl<const K: usize> Default for Dop<K> {
    /// The empty hull.
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const K: usize> fmt::Debug for Dop<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dop").field("min", &self.min()).field("max", &self.max()).finish()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideDop<L, const K: usize>(pub [L; K]);

impl<const K: usize> Shape for Dop<K> {
    type Columns<'a> = [&'a [f32]; K];
}

impl<const K: usize> Layout for Dop<K> {
    type ColumnStarts = [Pointer; K];
    type WideTwin<L: Lanes> = WideDop<L, K>;
}

impl<L: Lanes, const K: usize> WideDop<L, K> {
    const SLABS: usize = Dop::<K>::SLABS;

    /// The hull of a point, rounded outward.
    #[inline(always)]
    pub(crate) fn point(point: Wide3<L>) -> Self {
        let slack = point.abs().sum().scale(4.0 * ROUNDOFF);
        let (mut limits, coordinates) = ([L::zero(); K], [point.x, point.y, point.z]);
        for slab in 0..Self::SLABS {
            let mut along = L::zero();
            for axis in 0..3 {
                match Dop::<K>::direction(slab)[axis] {
                    1 => along = along + coordinates[axis],
                    -1 => along = along - coordinates[axis],
                    _ => {}
                }
            }
            (limits[slab], limits[slab + Self::SLABS]) =
                if slab < 3 { (along, along) } else { (along - slack, along + slack) };
        }
        Self(limits)
    }

    /// The k-DOP around this one and `other`. A NaN in `other` is passed on.
    #[inline(always)]
    pub(crate) fn merged(mut self, other: &Self) -> Self {
        for low in 0..Self::SLABS {
            let high = low + Self::SLABS;
            self.0[low] = self.0[low].min(other.0[low]);
            self.0[high] = self.0[high].max(other.0[high]);
        }
        self
    }

    /// The intersection of this k-DOP and `other`. A NaN in `other` is passed on.
    #[inline(always)]
    pub(crate) fn clipped(mut self, other: &Self) -> Self {
        for low in 0..Self::SLABS {
            let high = low + Self::SLABS;
            self.0[low] = self.0[low].max(other.0[low]);
            self.0[high] = self.0[high].min(other.0[high]);
        }
        self
    }

    /// This hull where `valid`, and [`Dop::EMPTY`] elsewhere.
    #[inline(always)]
    pub(crate) fn or_empty(mut self, valid: L::Mask) -> Self {
        for field in 0..K {
            self.0[field] = L::select(valid, self.0[field], L::splat(Dop::<K>::EMPTY.0[field]));
        }
        self
    }
}

impl<L: Lanes, const K: usize> Twin<L> for WideDop<L, K> {
    #[inline(always)]
    fn read(column: impl Fn(usize) -> L) -> Self {
        let mut limits = [L::zero(); K];
        for field in 0..K {
            limits[field] = column(field);
        }
        Self(limits)
    }

    #[inline(always)]
    fn write(&self, mut column: impl FnMut(usize, L)) {
        for field in 0..K {
            column(field, self.0[field]);
        }
    }

    #[inline(always)]
    fn is_valid(&self) -> L::Mask {
        let mut valid = L::everywhere();
        for low in 0..Self::SLABS {
            valid = valid & self.0[low].le(self.0[low + Self::SLABS]);
        }
        valid
    }
}
