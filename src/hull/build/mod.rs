//! Builds a hull from points, and writes its stored form.
//!
//! 1. [Quickhull](quickhull) finds the hull as triangles. [`polyhedron`] drives it, and handles clouds that are flat,
//!    a line or a point.
//! 2. Coplanar triangles merge into [faces], and sharp edges get bevels.
//! 3. If the caller limits the vertices and there are too many, [`limit`] finds a larger hull with fewer. For a
//!    rounded hull, [`inner`] finds a smaller one, and [`nearest`] measures the radius.
//! 4. The vertices and normals are rounded to `f32`. Only then is each plane's offset measured, against the vertices
//!    as they are stored.

mod collapse;
mod faces;
mod inner;
mod limit;
mod nearest;
mod polyhedron;
mod quickhull;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::fmt;

use super::Hull;
use super::format::{HullLoadError, MAGIC, VERSION};
use super::polytope::block;
use crate::error::Error;
use crate::fit::check_finite;
use crate::fixed::Assured;
use crate::lanes::OCTET;
use crate::math::{self, DVec3, Vec3};
use polyhedron::Polyhedron;

/// The most vertices that Quickhull adds. Some may prove to be no corners, so this is well above a hull's limit.
const ROUGH_VERTICES: usize = 4 * Hull::MAX_VERTICES;

/// The greatest coordinate. A hull with few vertices can be many times as large as its points, and must be finite.
const MAX_COORDINATE: f32 = 1e30;

/// Covers the rounding of a distance in `f64`, per unit of the cloud's size. Any less and a radius could fall short.
const MEASURING_ERROR: f64 = 64.0 * f64::EPSILON;

/// A convex hull that owns its data. [`hull`](Self::hull) lends it to queries, and [`as_bytes`](Self::as_bytes)
/// gives its stored form.
///
/// ```
/// use widehit::{Aabb, BakedHull, Hull};
///
/// let mut points = Aabb::new([0.0; 3], [2.0; 3]).corners().to_vec();
/// points.extend([[1.0, 1.0, 2.0], [1.0, 1.0, 1.0]].map(widehit::Vec3::from));
/// let baked = BakedHull::from_points(&points)?;
///
/// let cube = Hull::from_bytes(baked.as_bytes()).unwrap();
/// assert_eq!((cube.vertices().len(), cube.faces().count(), cube.volume()), (8, 6, 8.0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct BakedHull {
    bytes: Box<[u8]>,
}

impl BakedHull {
    /// The convex hull of any points. It may be flat, a segment or a point; without points it is empty.
    ///
    /// A point that is within 2^-20 of the cloud's size from the hull of the others makes no vertex, and triangles
    /// that are as near to one plane make one face. The same points give the same bytes on every processor.
    ///
    /// # Errors
    /// If a point is not finite or lies beyond 1e30, or the hull has more than [`Hull::MAX_VERTICES`].
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Self::around(&widened(points)?, None)
    }

    /// Like [`from_points`](Self::from_points), with at most `max_vertices`. If the true hull has more, this one is
    /// larger, and still holds every point.
    ///
    /// # Errors
    /// If a point is not finite or lies beyond 1e30, or the limit is not from 4 to [`Hull::MAX_VERTICES`].
    pub fn from_points_limited(
        points: &[impl Copy + Into<Vec3>],
        max_vertices: usize,
    ) -> Result<Self, Error> {
        check_limit(max_vertices)?;
        Self::around(&widened(points)?, Some(max_vertices))
    }

    /// A hull of at most `max_vertices` of the points, and the radius with which it holds them all.
    ///
    /// Give the radius to [`Hull::rounded`], and keep it yourself: the stored form has none. The rounded hull sticks
    /// out of the true one by that radius, on all sides, and has no sharp edge.
    /// If the true hull keeps the limit, this is it, and the radius only covers what building it rounds away.
    ///
    /// ```
    /// use widehit::{BakedHull, Vec3};
    ///
    /// let drum: Vec<Vec3> = BakedHull::cylinder(1.0, 2.0, 64)?.hull().vertices().collect();
    /// let (baked, radius) = BakedHull::from_points_rounded(&drum, 32)?;
    /// let smooth = baked.hull().rounded(radius);
    /// assert!(radius < 0.03 && drum.iter().all(|point| smooth.contains(point)));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a point is not finite or lies beyond 1e30, or the limit is not from 4 to [`Hull::MAX_VERTICES`].
    pub fn from_points_rounded(
        points: &[impl Copy + Into<Vec3>],
        max_vertices: usize,
    ) -> Result<(Self, f32), Error> {
        check_limit(max_vertices)?;
        Ok(Self::within(&widened(points)?, max_vertices))
    }

    /// A prism about the y axis, centred on the origin, whose corners lie on a cylinder. One is toward x.
    ///
    /// # Errors
    /// If a length is negative or not finite, a corner lies beyond 1e30, or there are not 3 to 128 `sides`.
    pub fn cylinder(radius: f32, height: f32, sides: usize) -> Result<Self, Error> {
        require(
            (3..=Hull::MAX_VERTICES / 2).contains(&sides),
            "a cylinder must have 3 to 128 sides",
        )?;
        let mut points = ring(radius, height, sides)?;
        points.extend(points.clone().into_iter().map(|point| Vec3 { y: height / 2.0, ..point }));
        Self::from_points(&points)
    }

    /// A pyramid on the bottom of that [`cylinder`](Self::cylinder), with its tip in the middle of the top.
    ///
    /// # Errors
    /// If a length is negative or not finite, a corner lies beyond 1e30, or there are not 3 to 255 `sides`.
    pub fn cone(radius: f32, height: f32, sides: usize) -> Result<Self, Error> {
        require((3..Hull::MAX_VERTICES).contains(&sides), "a cone must have 3 to 255 sides")?;
        let mut points = ring(radius, height, sides)?;
        points.push(Vec3::new(0.0, height / 2.0, 0.0));
        Self::from_points(&points)
    }

    /// Copies and checks a stored hull.
    ///
    /// # Errors
    /// As for [`Hull::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, HullLoadError> {
        Hull::from_bytes(bytes).map(|_| Self { bytes: bytes.into() })
    }

    /// The hull, placed as its points were. This checks and copies nothing.
    pub fn hull(&self) -> Hull<'_> {
        Hull::sections(&self.bytes).ok().assured()
    }

    /// The stored form, for [`Hull::from_bytes`].
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn around(points: &[DVec3], limit: Option<usize>) -> Result<Self, Error> {
        let whole = Polyhedron::around(points, ROUGH_VERTICES);
        if whole.is_whole && whole.vertices.len() <= limit.unwrap_or(Hull::MAX_VERTICES) {
            return Ok(Self::new(&whole));
        }
        let limit = limit.ok_or(Error::TooManyVertices { max: Hull::MAX_VERTICES })?;
        Ok(Self::new(&limit::enclosing(points, &whole, limit)))
    }

    fn within(points: &[DVec3], limit: usize) -> (Self, f32) {
        let mut solid = Polyhedron::around(points, ROUGH_VERTICES);
        if solid.vertices.len() > limit {
            solid = Polyhedron::around(&inner::chosen(&solid.vertices, limit), ROUGH_VERTICES);
        }
        let (origin, vertices) = as_stored(&solid.vertices);
        let vertices: Vec<DVec3> = vertices.into_iter().map(|it| Vec3::from(it).into()).collect();
        let offsets = points.iter().map(|&point| point - origin.into());
        let size: f64 = offsets.clone().map(DVec3::length).fold(0.0, math::max);
        let radius: f64 = nearest::overhang(offsets, &vertices) + size * MEASURING_ERROR;
        (Self::new(&solid), math::round_up(radius))
    }

    fn new(Polyhedron { vertices, faces, .. }: &Polyhedron) -> Self {
        let (origin, vertices) = as_stored(vertices);
        let stored = || vertices.iter().map(|&vertex| DVec3::from(Vec3::from(vertex)));
        let plane = |face: &faces::MergedFace| {
            let normal @ Vec3 { x, y, z } = face.normal.round();
            [
                x,
                y,
                z,
                stored().map(|vertex| vertex.dot(normal.into())).fold(f64::MIN, math::max) as f32,
            ]
        };
        let faces = faces::spread(faces, vertices.len());
        let planes: Vec<[f32; 4]> = faces.iter().map(plane).collect();
        let corners = || faces.iter().flat_map(|face| &face.corners);

        let mut bytes = Vec::from(MAGIC);
        let counts = [vertices.len(), faces.len(), corners().count()].map(|count| count as u32);
        let floats =
            [origin.x, origin.y, origin.z, stored().map(DVec3::length).fold(0.0, math::max) as f32];
        bytes.extend(
            [VERSION, 0]
                .into_iter()
                .chain(counts)
                .chain(floats.map(f32::to_bits))
                .flat_map(u32::to_le_bytes),
        );
        bytes.extend(vertices.chunks(OCTET).flat_map(block).flatten().flatten());
        bytes.extend(planes.chunks(OCTET).flat_map(block).flatten().flatten());
        let starts = faces.iter().scan(0, |start, face| {
            *start += face.corners.len();
            Some(*start)
        });
        let indices =
            corners().flat_map(|corner| [corner.vertex, corner.neighbor]).chain([0]).chain(starts);
        bytes.extend(indices.flat_map(|index| (index as u16).to_le_bytes()));
        bytes.resize(bytes.len().next_multiple_of(4), 0);

        math::seal(bytes.as_chunks_mut().0);
        Self { bytes: bytes[..].into() }
    }
}

/// An origin, and the vertices relative to it. It is their mean, so that a small hull far away keeps its digits.
fn as_stored(vertices: &[DVec3]) -> (Vec3, Vec<[f32; 3]>) {
    let origin: Vec3 = mean(vertices).round();
    (origin, vertices.iter().map(|&vertex| (vertex - origin.into()).round().to_array()).collect())
}

/// The mean of `points`, or zero if there are none.
fn mean(points: &[DVec3]) -> DVec3 {
    let sum = points.iter().fold(DVec3::default(), |sum, &point| sum + point);
    sum * (1.0 / points.len().max(1) as f64)
}

fn check_limit(max_vertices: usize) -> Result<(), Error> {
    require(
        (4..=Hull::MAX_VERTICES).contains(&max_vertices),
        "a hull's vertex limit must be from 4 to 256",
    )
}

fn require(is_met: bool, rule: &'static str) -> Result<(), Error> {
    if is_met { Ok(()) } else { Err(Error::BadArgument { rule }) }
}

fn widened(points: &[impl Copy + Into<Vec3>]) -> Result<Vec<DVec3>, Error> {
    check_finite(points)?;
    let points = points.iter().map(|&point| point.into());
    require(
        points.clone().all(|point| point.max_abs() <= MAX_COORDINATE),
        "a hull's points must lie within 1e30",
    )?;
    Ok(points.map(DVec3::from).collect())
}

/// The bottom corners of a cylinder.
fn ring(radius: f32, height: f32, sides: usize) -> Result<Vec<Vec3>, Error> {
    let is_length = |length: f32| (0.0..=f32::MAX).contains(&length);
    require(
        is_length(radius) && is_length(height),
        "a radius and a height must be finite, and not negative",
    )?;
    let corner = |side: usize| {
        let (sine, cosine) = libm::sincos(TAU * side as f64 / sides as f64);
        (DVec3([cosine, 0.0, sine]) * f64::from(radius)).round() - Vec3::Y * (height / 2.0)
    };
    Ok((0..sides).map(corner).collect())
}

impl AsRef<[u8]> for BakedHull {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl fmt::Debug for BakedHull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BakedHull").field(&self.hull()).finish()
    }
}
