//! Seeded shapes and scenes.

use widehit::{Aabb, Obb, Shape, Sphere, Vec3};

use super::oracle::Exact;
use super::rng::Rng;

/// A shape that scenes can be made of.
pub trait Sample: Shape + Exact {
    /// The shape that fills a box with this centre, these half extents and this rotation.
    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self;

    /// The columns that are lengths, and so change with scale: the first so many.
    const LENGTHS: usize = size_of::<Self>() / 4;

    /// Whether the contract calls it empty.
    fn is_hollow(&self) -> bool {
        fields(self).iter().any(|field| field.is_nan()) || self.is_inverted()
    }

    fn is_inverted(&self) -> bool {
        false
    }

    /// The same shape, made empty without a NaN if it can be.
    fn inverted(&self, _axis: usize) -> Self {
        with_field(self, 0, f32::NAN)
    }
}

impl Sample for Vec3 {
    fn placed(center: Vec3, _: Vec3, _: [f32; 4]) -> Self {
        center
    }
}

impl Sample for Sphere {
    fn placed(center: Vec3, half: Vec3, _: [f32; 4]) -> Self {
        Sphere::new(center, half.x)
    }

    fn is_inverted(&self) -> bool {
        self.radius < 0.0
    }

    fn inverted(&self, axis: usize) -> Self {
        Sphere::new(self.center, [-1e-30, -self.radius - 1e-3, f32::NEG_INFINITY][axis])
    }
}

impl Sample for Aabb {
    fn placed(center: Vec3, half: Vec3, _: [f32; 4]) -> Self {
        Aabb::new(center - half, center + half)
    }

    fn is_inverted(&self) -> bool {
        (0..3).any(|axis| self.min.to_array()[axis] > self.max.to_array()[axis])
    }

    fn inverted(&self, axis: usize) -> Self {
        with_field(self, 3 + axis, self.min.to_array()[axis].next_down())
    }
}

impl Sample for Obb {
    const LENGTHS: usize = 6;

    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        Obb::from_quat(center, half, rotation)
    }

    fn is_inverted(&self) -> bool {
        self.half_extents.to_array().iter().any(|&half| half < 0.0)
    }

    fn inverted(&self, axis: usize) -> Self {
        with_field(self, 3 + axis, -1e-30)
    }
}

pub fn fields<S: Shape>(shape: &S) -> Vec<f32> {
    bytemuck::cast_slice(std::slice::from_ref(shape)).to_vec()
}

pub fn from_fields<S: Shape>(fields: &[f32]) -> S {
    bytemuck::cast_slice(fields)[0]
}

pub fn with_field<S: Shape>(shape: &S, column: usize, value: f32) -> S {
    let mut fields = fields(shape);
    fields[column] = value;
    from_fields(&fields)
}

pub fn scaled<S: Sample>(shape: &S, factor: f32) -> S {
    let mut fields = fields(shape);
    fields[..S::LENGTHS].iter_mut().for_each(|field| *field *= factor);
    from_fields(&fields)
}

/// Every way in which this shape can be broken so that it acts as empty.
pub fn empty_forms<S: Sample>(shape: &S) -> Vec<S> {
    let nans = (0..size_of::<S>() / 4).map(|column| with_field(shape, column, f32::NAN));
    nans.chain((0..3).map(|axis| shape.inverted(axis))).collect()
}

/// The side of the cube in which about 0.2% of pairs touch.
pub const SPARSE: f32 = 20.0;
/// The side of the cube in which about 17% of pairs touch.
pub const DENSE: f32 = 4.0;

/// Shapes with centres uniform in a cube, half extents in 0.2 to 1, and random rotations.
pub fn uniform<S: Sample>(rng: &mut Rng, count: usize, side: f32) -> Vec<S> {
    let mut shape = || S::placed(rng.vector(0.0, side), rng.vector(0.2, 1.0), rng.quat());
    (0..count).map(|_| shape()).collect()
}

/// A uniform scene in which one shape in eight is empty, infinite, huge or tiny in some field.
pub fn spoiled<S: Sample>(rng: &mut Rng, count: usize, side: f32) -> Vec<S> {
    let odd = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 1e-40, 0.0, -0.0];
    let mut shapes = uniform(rng, count, side);
    for shape in &mut shapes {
        match rng.below(16) {
            0 => *shape = rng.pick(&empty_forms(shape)),
            1 => *shape = with_field(shape, rng.below(S::LENGTHS), rng.pick(&odd)),
            _ => {}
        }
    }
    shapes
}
