//! Every convex shape as a polytope with a radius, so that one set of tests serves a hull against any of them.

use super::Hull;
use super::polytope::{Index, Polytope, StoredBlock, Vector, block, load, row};
use crate::kernel::{across, face_normal, part_near};
use crate::lanes::{Lanes, OCTET, Wide3};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, AsPrimitive, Cylinder, Layout, Obb, Primitive, Triangle, WideAabb};

/// Either shape of a pair that has a hull.
#[derive(Clone, Copy)]
pub(crate) enum AnyConvex<'a> {
    Primitive(Primitive),
    Hull(&'a Hull<'a>),
}

impl AnyConvex<'_> {
    #[inline(always)]
    pub(crate) fn of(shape: &impl AsPrimitive) -> Self {
        Self::Primitive(shape.primitive())
    }

    #[inline(always)]
    pub(crate) fn cylinder(&self) -> Option<&Cylinder> {
        if let Self::Primitive(Primitive::Cylinder(cylinder)) = self {
            Some(cylinder)
        } else {
            None
        }
    }
}

/// A polytope that is scaled, turned, moved, and then grown by a radius.
#[derive(Clone, Copy)]
pub(super) struct PosedCore<'a> {
    pub polytope: Polytope<'a>,
    /// The polytope's origin is the exact sum of `anchor` and `offset`. One `f32` could not place it within the
    /// tolerance.
    pub anchor: Vector,
    pub offset: Vector,
    pub axes: [Vector; 3],
    pub scale: f32,
    /// No vertex is farther than this from the origin, once scaled. It is NaN if the shape is empty.
    pub reach: f32,
    pub radius: f32,
}

impl PosedCore<'_> {
    pub(super) const EMPTY: Self = Self {
        polytope: Polytope::EMPTY,
        anchor: ZERO,
        offset: ZERO,
        axes: AXES,
        scale: 1.0,
        reach: f32::NAN,
        radius: 0.0,
    };
}

/// Holds the polytope of a shape that is not a hull.
#[derive(Default)]
pub(crate) struct Scratch {
    vertices: [StoredBlock<3>; 1],
    planes: [StoredBlock<4>; 1],
}

pub(super) const ZERO: Vector = Vector { x: 0.0, y: 0.0, z: 0.0 };
pub(super) const AXES: [Vector; 3] =
    [Vector { x: 1.0, ..ZERO }, Vector { y: 1.0, ..ZERO }, Vector { z: 1.0, ..ZERO }];

/// The starts and the corners of a [`Polytope`].
type FaceTables = (&'static [Index], &'static [[Index; 2]]);

macro_rules! faces {
    ([$($start:literal),*] $($vertex:literal $neighbor:literal),*) => {
        (&[$([$start, 0]),*], &[$([[$vertex, 0], [$neighbor, 0]]),*])
    };
}

const POINT: FaceTables = (&[], &[]);
/// A segment's faces: four bevels around it.
const SEGMENT: FaceTables = faces!([0, 2, 4, 6, 8] 0 1, 1 3, 0 2, 1 0, 0 3, 1 1, 0 0, 1 2);
/// A triangle's faces: the front, the back, and a bevel on each edge.
const TRIANGLE: FaceTables =
    faces!([0, 3, 6, 8, 10, 12] 0 2, 1 3, 2 4, 0 4, 2 3, 1 2, 0 1, 1 0, 1 1, 2 0, 2 1, 0 0);
/// A box's faces: the low and the high one on each axis. Bits 0, 1 and 2 of a vertex's index choose the high sides.
const BOX: FaceTables = faces!([0, 4, 8, 12, 16, 20, 24]
    0 2, 4 5, 6 3, 2 4, 1 4, 3 3, 7 5, 5 2,
    0 4, 1 1, 5 5, 4 0, 2 0, 6 5, 7 1, 3 4,
    0 0, 2 3, 3 1, 1 2, 4 2, 5 1, 7 3, 6 0);

impl Scratch {
    /// Stores a polytope with these `vertices`, whose origin is `offset` from `anchor`. Each of `normals` is a face's
    /// normal and one vertex of that face.
    #[inline(always)]
    fn body<const V: usize, const F: usize>(
        &mut self,
        [anchor, offset]: [Vector; 2],
        vertices: [Vector; V],
        normals: [(Vector, Vector); F],
        (starts, corners): FaceTables,
    ) -> PosedCore<'_> {
        self.vertices = [block(&vertices.map(|Vector { x, y, z }| [x, y, z]))];
        self.planes = [block(
            &normals.map(|(normal, vertex)| [normal.x, normal.y, normal.z, normal.dot(vertex)]),
        )];
        let planes = if F == 0 { &[][..] } else { &self.planes };
        let polytope =
            Polytope { vertices: &self.vertices, planes, starts, corners, vertex_count: V };
        let greatest =
            |measure: fn(Vector) -> f32| vertices.into_iter().map(measure).fold(0.0, math::max);
        // The part of an AABB near a point can be so small that its squared length underflows, hence `max_abs` too.
        let reach =
            math::max(math::sqrt(greatest(Vector::length_squared)), greatest(Vector::max_abs));
        PosedCore { polytope, anchor, offset, axes: AXES, scale: 1.0, reach, radius: 0.0 }
    }

    fn point(&mut self, point: Vector) -> PosedCore<'_> {
        self.body([point, ZERO], [ZERO], [], POINT)
    }

    fn segment(&mut self, start: Vector, end: Vector) -> PosedCore<'_> {
        let half = (end - start).scale(0.5);
        let along = half.unit();
        let [u, v] = if along.is_number() { across(along) } else { [AXES[0], AXES[1]] };
        self.body(
            [start, half],
            [-half, half],
            [(u, half), (v, half), (-u, half), (-v, half)],
            SEGMENT,
        )
    }

    fn triangle(&mut self, triangle: &Triangle) -> PosedCore<'_> {
        let triangle = triangle.wide::<f32>();
        let (normal, [a, b, c]) = (face_normal(&triangle), [triangle.a, triangle.b, triangle.c]);
        let outward = |from: Vector, to: Vector| (to - from).unit().cross(normal).unit();
        let rim = [outward(a, b), outward(b, c), outward(c, a)];
        if !(rim[0] + rim[1] + rim[2]).is_number() {
            let longer = |x: [Vector; 2], y: [Vector; 2]| {
                if (x[1] - x[0]).max_abs() > (y[1] - y[0]).max_abs() { x } else { y }
            };
            let [start, end] = longer(longer([a, b], [b, c]), [c, a]);
            return self.segment(start, end);
        }
        let middle = ((b - a) + (c - a)).scale(1.0 / 3.0);
        let [p, q, r] = [-middle, b - a - middle, c - a - middle];
        self.body(
            [a, middle],
            [p, q, r],
            [(normal, p), (-normal, p), (rim[0], p), (rim[1], q), (rim[2], r)],
            TRIANGLE,
        )
    }

    /// A triangle as a hull, for the tests that have no kernel for a triangle.
    pub(crate) fn flat_hull(&mut self, triangle: &Triangle) -> Hull<'_> {
        let body = if triangle.is_empty() { PosedCore::EMPTY } else { self.triangle(triangle) };
        Hull { body, ..Hull::default() }
    }

    fn cuboid(&mut self, center: [Vector; 2], half: Vector) -> PosedCore<'_> {
        let side = |index: usize, bit: usize| if index & bit == 0 { -1.0 } else { 1.0 };
        let corner =
            |index| half.times(Vector::new(side(index, 1), side(index, 2), side(index, 4)));
        let [x, y, z] = AXES;
        let normals = [(-x, -half), (x, half), (-y, -half), (y, half), (-z, -half), (z, half)];
        self.body::<8, 6>(center, core::array::from_fn(corner), normals, BOX)
    }
}

/// The part of an AABB that matters to `hull` while it moves by `travel`, and the whole AABB. Both are relative to the
/// hull's anchor.
pub(super) fn near_part(aabb: &Aabb, hull: &PosedCore, travel: Vector) -> [WideAabb<f32>; 2] {
    let whole = aabb.wide::<f32>().relative_to(hull.anchor);
    [part_near(&whole, &WideAabb::point(hull.offset).padded(hull.reach), travel), whole]
}

impl<'a> AnyConvex<'a> {
    /// This shape as a core to be tested against `hull`; `None` if it is empty. An AABB may be endless, so it gives
    /// only its [`near_part`]. A cylinder is no polytope, and has [tests of its own](super::cylinder).
    #[inline(never)]
    pub(super) fn body<'s>(
        &self,
        hull: &PosedCore,
        travel: Vector,
        scratch: &'s mut Scratch,
    ) -> Option<PosedCore<'s>>
    where
        'a: 's,
    {
        let primitive = match self {
            Self::Hull(other) => return Some(other.body),
            Self::Primitive(primitive) => primitive,
        };
        match primitive {
            Primitive::Sphere(sphere) => (!sphere.is_empty()).then(|| PosedCore {
                radius: sphere.radius,
                ..scratch.point(sphere.center.wide())
            }),
            Primitive::Capsule(capsule) => (!capsule.is_empty()).then(|| PosedCore {
                radius: capsule.radius,
                ..scratch.segment(capsule.a.wide(), capsule.b.wide())
            }),
            Primitive::Aabb(aabb) => (!aabb.is_empty()).then(|| {
                let [part, _] = near_part(aabb, hull, travel);
                scratch.cuboid([hull.anchor, part.center()], part.half_extents())
            }),
            Primitive::Obb(obb) => (!obb.is_empty()).then(|| {
                let obb = obb.wide::<f32>();
                PosedCore { axes: obb.axes, ..scratch.cuboid([obb.center, ZERO], obb.half_extents) }
            }),
            Primitive::Cylinder(_) => crate::fixed::broken(),
            Primitive::Triangle(triangle) => {
                (!triangle.is_empty()).then(|| scratch.triangle(triangle))
            }
        }
    }
}

/// The corners of a shape's core: rows of weights on three `axes`, from a `center`.
#[derive(Clone, Copy)]
pub(crate) struct Corners<'a> {
    pub blocks: &'a [StoredBlock<3>],
    pub center: Vec3,
    pub(super) axes: [Vec3; 3],
    /// The unit normal and the radius of a disc about each corner. Only a cylinder has one.
    pub disc: Option<(Vec3, f32)>,
}

/// A block of corner weights. In each column, a row is one if its bit is set in that column's mask, and otherwise
/// `rest`.
const fn weights(masks: [u8; 3], rest: f32) -> [StoredBlock<3>; 1] {
    let (mut block, mut at) = ([[rest.to_le_bytes(); OCTET]; 3], 0_usize);
    while at < 3 * OCTET {
        if masks[at / OCTET] >> (at % OCTET) & 1 == 1 {
            block[at / OCTET][at % OCTET] = 1_f32.to_le_bytes();
        }
        at += 1;
    }
    [block]
}

/// A box's corners: every sum of the three axes with either sign. A segment and a point are boxes whose other axes are
/// zero.
static BOX_WEIGHTS: [StoredBlock<3>; 1] = weights([0xaa, 0xcc, 0xf0], -1.0);
/// A triangle's corners: each axis by itself.
static TRIANGLE_WEIGHTS: [StoredBlock<3>; 1] = weights([0x01, 0x02, 0xfc], 0.0);

impl Corners<'_> {
    #[inline(always)]
    pub(crate) fn of_box(&Obb { center, half_extents: half, axes: [x, y, z] }: &Obb) -> Self {
        Self {
            blocks: &BOX_WEIGHTS,
            center,
            axes: [x * half.x, y * half.y, z * half.z],
            disc: None,
        }
    }

    /// The corners of a primitive's core, and the radius that grows that into the shape.
    #[inline]
    pub(super) fn of(primitive: &Primitive) -> (Self, f32) {
        let segment = |center: Vec3, half: Vec3| Self {
            blocks: &BOX_WEIGHTS,
            center,
            axes: [half, Vec3::ZERO, Vec3::ZERO],
            disc: None,
        };
        match *primitive {
            Primitive::Sphere(sphere) => (segment(sphere.center, Vec3::ZERO), sphere.radius),
            Primitive::Capsule(it) => {
                (segment((it.a + it.b) * 0.5, (it.b - it.a) * 0.5), it.radius)
            }
            Primitive::Cylinder(it) => (
                Self {
                    disc: Some((it.axis, it.radius)),
                    ..segment(it.center, it.axis * it.half_height)
                },
                0.0,
            ),
            Primitive::Aabb(aabb) => (Self::of_box(&Obb::around(&aabb)), 0.0),
            Primitive::Obb(obb) => (Self::of_box(&obb), 0.0),
            Primitive::Triangle(Triangle { a, b, c }) => {
                let center = (a + b + c) / 3.0;
                (
                    Self {
                        blocks: &TRIANGLE_WEIGHTS,
                        center,
                        axes: [a - center, b - center, c - center],
                        disc: None,
                    },
                    0.0,
                )
            }
        }
    }

    /// For a cylinder, the corners of the box around it that reaches exactly as far along a unit `direction`, and how
    /// much farther from the centre they may be. `None` for any other shape.
    #[inline]
    pub(crate) fn boxed(&self, direction: Vec3) -> Option<(Self, f32)> {
        let (axis, radius) = self.disc?;
        let level = axis.cross(axis.cross(direction)).cross(axis).normalized();
        let level = level.unwrap_or_else(|| across(axis.wide::<f32>())[0].into()) * radius;
        Some((
            Self { axes: [self.axes[0], level, level.cross(axis)], disc: None, ..*self },
            radius / 2.0,
        ))
    }

    /// Loads one register of corners from `block`, starting at the lane `first`. They are relative to the centre.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(&self, block: &StoredBlock<3>, first: usize) -> Wide3<L> {
        let [x, y, z] = self.axes;
        load::<L, 3>(block, first).combine(&[Wide3::splat(x), Wide3::splat(y), Wide3::splat(z)])
    }

    /// All the corners. Some come more than once, since blocks are padded.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Vec3> {
        (0..self.blocks.len() * OCTET).map(|index| self.get(index))
    }

    /// The corner with this `index`, or the centre if there is none.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Vec3 {
        let [x, y, z] = row(self.blocks, index);
        self.center + self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }
}
