//! Seeded shapes and scenes.

use widehit::traits::{Collides, Shape};
use widehit::{Aabb, Affine, Capsule, DepthRange, Frustum, Obb, Ray, Sphere, Triangle, Vec3};

use super::oracle::Exact;
use super::rng::Rng;

/// A shape that scenes can be made of.
pub trait Sample: Shape + Exact {
    /// The shape that fills a box with this centre, these half extents and this rotation.
    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self;

    /// The columns that are lengths, and so change with scale: the first so many.
    const LENGTHS: usize = size_of::<Self>() / 4;

    /// The number of points that its columns start with.
    const POINTS: usize = Self::LENGTHS / 3;

    fn shifted(&self, offset: Vec3) -> Self {
        let mut fields = fields(self);
        (0..3 * Self::POINTS).for_each(|column| fields[column] += offset.to_array()[column % 3]);
        from_fields(&fields)
    }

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
    const POINTS: usize = 1;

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

impl Sample for Triangle {
    /// A flat box makes a sliver, a needle, a segment or a point.
    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        let [x, y, _] = Obb::from_quat(center, half, rotation).axes;
        let corners = [x * -half.x, x * half.x, x * (half.x - half.z) + y * half.y]
            .map(|corner| center + corner);
        let first = (half.x.to_bits() % 3) as usize;
        [0, 1, 2].map(|index| corners[(first + index) % 3]).into()
    }
}

impl Sample for Capsule {
    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        let axis = Obb::from_quat(center, half, rotation).axes[0] * half.x;
        Capsule::new(center - axis, center + axis, half.y)
    }

    fn is_inverted(&self) -> bool {
        self.radius < 0.0
    }

    fn inverted(&self, _: usize) -> Self {
        Capsule { radius: -1e-30, ..*self }
    }
}

impl Sample for Ray {
    const LENGTHS: usize = 6;
    const POINTS: usize = 1;

    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        let axis = Obb::from_quat(center, half, rotation).axes[0] * half.x;
        Ray::new(center - axis, axis * 0.75).with_max_distance(3.0)
    }

    fn is_inverted(&self) -> bool {
        self.max_distance < 0.0
    }

    fn inverted(&self, _: usize) -> Self {
        self.with_max_distance(-1e-30)
    }
}

/// Any of: rotation with scale and mirror, shear, and a map that flattens space.
pub fn affine(rng: &mut Rng, size: f32) -> Affine {
    let scale =
        [Vec3::splat(rng.range(-3.0, 3.0)), rng.vector(-3.0, 3.0), Vec3::splat(1.0)][rng.below(3)];
    let mut map =
        Affine::from_scale_rotation_translation(scale, rng.quat(), rng.vector(-size, size));
    match rng.below(8) {
        0 | 1 => map.axes = [(); 3].map(|()| rng.vector(-2.0, 2.0)),
        2 => map.axes[2] = map.axes[0] * rng.pick(&[0.0, 1.0]),
        3 => map.axes = [1.0, 0.0, -2.0].map(|factor| map.axes[0] * factor),
        _ => {}
    }
    map
}

/// The rows of a view-projection matrix for a camera at `eye`, of any kind of projection.
pub fn camera(rng: &mut Rng, eye: Vec3, far: f32) -> ([[f32; 4]; 4], DepthRange) {
    let (near, zoom) = (far / rng.range(4.0, 50.0), rng.range(0.4, 4.0));
    let [right, up, ahead] = Obb::from_quat(eye, eye, rng.quat()).axes;
    let row = |axis: Vec3, scale: f32, shift: f32| {
        [axis.x * scale, axis.y * scale, axis.z * scale, shift - axis.dot(eye) * scale]
    };
    let (range, along) = (far - near, row(ahead, 1.0, 0.0));
    let (z, w, zoom, depth) = match rng.below(5) {
        0 => (row(ahead, far / range, -far * near / range), along, zoom, DepthRange::ZeroToOne),
        1 => (
            row(ahead, (far + near) / range, -2.0 * far * near / range),
            along,
            zoom,
            DepthRange::MinusOneToOne,
        ),
        2 => (row(ahead, -near / range, far * near / range), along, zoom, DepthRange::ZeroToOne),
        3 => (row(ahead, 0.0, near), along, zoom, DepthRange::ZeroToOne),
        _ => (
            row(ahead, 1.0 / range, -near / range),
            [0.0, 0.0, 0.0, 1.0],
            zoom / far,
            DepthRange::ZeroToOne,
        ),
    };
    ([row(right, zoom, 0.0), row(up, zoom * 1.5, 0.0), z, w], depth)
}

/// A camera amid a cube of this side, with a 60 degree view that reaches its walls.
pub fn central_frustum(side: f32) -> Frustum {
    let [right, up, ahead] = Obb::from_quat([0.0; 3], [0.0; 3], [0.1, 0.5, 0.2, 0.8]).axes;
    let row = |axis: Vec3, shift: f32| {
        [axis.x, axis.y, axis.z, shift - axis.dot(Vec3::splat(side / 2.0))]
    };
    let depth = 1.0 / (1.0 - 0.2 / side);
    let rows = [
        row(right * 0.974, 0.0),
        row(up * 1.732, 0.0),
        row(ahead * depth, -0.1 * depth),
        row(ahead, 0.0),
    ];
    Frustum::from_row_major(rows, DepthRange::ZeroToOne)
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

/// What a map does to a direction.
pub fn linear(Affine { axes: [x, y, z], .. }: Affine, vector: Vec3) -> Vec3 {
    x * vector.x + y * vector.y + z * vector.z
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

/// What [`Sample::placed`] takes.
#[derive(Clone, Copy)]
pub struct Placement {
    pub center: Vec3,
    pub half: Vec3,
    pub rotation: [f32; 4],
}

impl Placement {
    pub fn shape<S: Sample>(&self) -> S {
        S::placed(self.center, self.half, self.rotation)
    }
}

/// Two shapes as in [`uniform`], which lie in a random direction from each other at this signed distance.
pub fn at_distance<A: Sample + Collides<B>, B: Sample>(
    rng: &mut Rng,
    distance: f32,
) -> [Placement; 2] {
    let center = rng.vector(0.0, SPARSE);
    let [a, mut b] =
        [(); 2].map(|()| Placement { center, half: rng.vector(0.2, 1.0), rotation: rng.quat() });
    let mut step = rng.direction().round() * 4.0;
    for _ in 0..20 {
        let is_near = a.shape::<A>().separation(&b.shape()).unwrap().distance < distance;
        b.center += if is_near { step } else { -step };
        step = step * 0.5;
    }
    [a, b]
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

/// The scene of Pierre Terdiman's "Box pruning revisited": 10,000 boxes make 11,811 pairs.
pub fn pruning() -> Vec<Aabb> {
    let mut state = 42_u32;
    let mut draw = |mask: u32| {
        state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
        (state >> 16 & mask) as f32
    };
    let mut aabb = || {
        let center = Vec3::from([(); 3].map(|()| draw(4095) - 2048.0));
        Aabb::placed(center, [(); 3].map(|()| draw(127)).into(), [0.0; 4])
    };
    (0..10_000).map(|_| aabb()).collect()
}

/// The side of a cube in which `count` boxes are as dense as in [`pruning`].
fn pruning_side(count: usize) -> f32 {
    // A search and not a cube root, which differs between processors.
    let volume = count as u64 * 4096_u64.pow(3) / 10_000;
    (1_u64..).find(|side| side.pow(3) >= volume).unwrap() as f32
}

/// Any number of boxes with the sizes and density of [`pruning`].
pub fn pruning_like(count: usize) -> Vec<Aabb> {
    let (mut rng, side) = (Rng(42), pruning_side(count));
    (0..count)
        .map(|_| Aabb::placed(rng.vector(0.0, side), rng.vector(0.0, 127.0), [0.0; 4]))
        .collect()
}

/// Every box moved by up to `step` along each axis.
pub fn jiggled(rng: &mut Rng, boxes: &[Aabb], step: f32) -> Vec<Aabb> {
    let mut moved = |aabb: &Aabb| {
        let offset = rng.vector(-step, step);
        if aabb.is_empty() { *aabb } else { Aabb::new(aabb.min + offset, aabb.max + offset) }
    };
    boxes.iter().map(&mut moved).collect()
}

pub const AWKWARD: [&str; 11] = [
    "line", "diagonal", "plane", "clusters", "huge", "endless", "outlier", "scales", "hollow",
    "rods", "uneven",
];

/// Scenes with few pairs that defeat a plain grid or a plain sort.
pub fn awkward(name: &str, count: usize) -> Vec<Aabb> {
    let mut rng = Rng(43);
    let (mut boxes, side) = (pruning_like(count), pruning_side(count));
    let at = |center: Vec3, half: Vec3| Aabb::placed(center, half, [0.0; 4]);
    let hubs: Vec<Vec3> = (0..32).map(|_| rng.vector(0.0, side * 100.0)).collect();
    for (index, aabb) in boxes.iter_mut().enumerate() {
        let (center, half) = (aabb.center(), aabb.half_extents());
        let along = rng.range(0.0, count as f32 * 120.0);
        let across =
            Vec3::new(rng.range(0.0, 1.0), 0.0, rng.range(0.0, 1.0)) * (count as f32).sqrt();
        let rare = index % count.div_ceil(20) == 3;
        *aabb = match name {
            "line" => at(Vec3::X * along, half),
            "diagonal" => at(Vec3::splat(along), half),
            "plane" => at(across * 170.0, half),
            "huge" | "uneven" if rare => {
                at(rng.pick(&[center, hubs[index % 32]]), Vec3::splat(side / 5.0))
            }
            "endless" if index % count.div_ceil(2) == 1 => Aabb::new(center, [f32::INFINITY; 3]),
            "outlier" | "uneven" if index == count / 2 => at(Vec3::splat(1e9), half),
            "clusters" | "uneven" => at(rng.pick(&hubs) + center * 0.31, half),
            "scales" if rare => at(rng.vector(-1.0, 1.0) * rng.power(20, 120), half),
            "hollow" if rng.one_in(2) => rng.pick(&empty_forms(aabb)),
            "rods" => at(center, Vec3::new(half.x * 16.0, half.y / 4.0, half.z / 4.0)),
            _ => *aabb,
        };
    }
    boxes
}
