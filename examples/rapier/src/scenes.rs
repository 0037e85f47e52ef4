//! Worlds to try the adapter on. Their bodies never sleep, and y is up.

use std::f32::consts::TAU;

use fastrand::Rng;
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::*;
use widehit::Triangle;

use crate::Widehit;

/// Who finds a world's manifolds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manifolds {
    Widehit,
    Parry,
}

/// Fixed colliders, and the shapes of the bodies with their first poses.
#[derive(Clone)]
pub struct Scene {
    pub scenery: Vec<Collider>,
    pub bodies: Vec<(SharedShape, Pose)>,
}

impl Scene {
    /// A world of this scene, and its bodies in their order.
    pub fn start(&self, manifolds: Manifolds) -> (PhysicsWorld, Vec<RigidBodyHandle>) {
        let mut world = PhysicsWorld::new();
        if manifolds == Manifolds::Widehit {
            let shapes = self
                .scenery
                .iter()
                .map(Collider::shared_shape)
                .chain(self.bodies.iter().map(|it| &it.0));
            let dispatcher = Widehit::new(shapes).expect("a scene's shapes are finite and small");
            world.narrow_phase = NarrowPhase::with_query_dispatcher(dispatcher);
        }
        self.scenery.iter().for_each(|collider| _ = world.insert_collider(collider.clone(), None));
        let add = |(shape, pose): &(SharedShape, Pose)| {
            let body = RigidBodyBuilder::dynamic().pose(*pose).can_sleep(false);
            world.insert(body, ColliderBuilder::new(shape.clone())).0
        };
        let bodies: Vec<RigidBodyHandle> = self.bodies.iter().map(add).collect();
        (world, bodies)
    }

    /// These bodies on a box whose top is at zero, and 120 m wide.
    pub fn on_ground(bodies: impl Iterator<Item = (SharedShape, Pose)>) -> Self {
        let ground = ColliderBuilder::cuboid(60.0, 1.0, 60.0).translation(-Vector::Y);
        Self { scenery: vec![ground.build()], bodies: bodies.collect() }
    }
}

fn vector(rng: &mut Rng, low: f32, high: f32) -> Vector {
    Vector::from([(); 3].map(|()| low + (high - low) * rng.f32()))
}

fn tumbled(rng: &mut Rng, center: Vector) -> Pose {
    Pose::from_parts(center, Rotation::from_scaled_axis(vector(rng, -3.0, 3.0)))
}

/// These four are each less than a metre and a half across.
pub fn ball(rng: &mut Rng) -> SharedShape {
    SharedShape::ball(0.25 + 0.2 * rng.f32())
}

pub fn brick(rng: &mut Rng) -> SharedShape {
    let Vector { x, y, z } = vector(rng, 0.25, 0.42);
    SharedShape::cuboid(x, y, z)
}

pub fn pill(rng: &mut Rng) -> SharedShape {
    SharedShape::capsule_y(0.2 + 0.2 * rng.f32(), 0.2 + 0.1 * rng.f32())
}

pub fn rock(rng: &mut Rng) -> SharedShape {
    let half: Vector = vector(rng, 0.4, 0.6);
    let points: [Vector; 16] = [(); 16].map(|()| vector(rng, -1.0, 1.0).normalize() * half);
    SharedShape::convex_hull(&points).expect("the points span space")
}

/// A cylinder, a rounded box or a rounded hull, of about the same size.
pub fn round_shape(rng: &mut Rng) -> SharedShape {
    let Vector { x, y, z } = vector(rng, 0.15, 0.35);
    match rng.usize(..3) {
        0 => SharedShape::cylinder(y, x + 0.1),
        1 => SharedShape::round_cuboid(x, y, z, 0.08),
        _ => {
            // With a corner in each octant, it holds its own origin.
            let signs = Aabb::new(-Vector::ONE, Vector::ONE).vertices();
            let points: [Vector; 8] = signs.map(|sign| sign * vector(rng, 0.1, 0.3));
            SharedShape::round_convex_hull(&points, x / 2.0).expect("the points span space")
        }
    }
}

pub fn any_shape(rng: &mut Rng) -> SharedShape {
    [ball, brick, pill, rock][rng.usize(..4)](rng)
}

/// A wall of cubes with so many in its lowest row, and one less in each that follows.
pub fn pyramid(base: u8) -> Scene {
    let cube = SharedShape::cuboid(0.5, 0.5, 0.5);
    let places = (0..base).flat_map(|row| (0..base - row).map(move |at| [at, row].map(f32::from)));
    let pose =
        |[at, row]: [f32; 2]| Pose::translation(at + (row - f32::from(base)) / 2.0, row + 0.5, 0.0);
    Scene::on_ground(places.map(|place| (cube.clone(), pose(place))))
}

/// Shapes that drop into a pit, in layers of 36.
pub fn pile(count: u16, shape: fn(&mut Rng) -> SharedShape) -> Scene {
    let mut rng = Rng::with_seed(1);
    let mut scene = Scene::on_ground((0..count).map(|index| {
        let cell = Vector::from([index % 6, index / 36, index / 6 % 6].map(f32::from));
        let center: Vector =
            (cell - Vector::new(2.5, -0.6, 2.5)) * 1.5 + vector(&mut rng, -0.02, 0.02);
        (shape(&mut rng), tumbled(&mut rng, center))
    }));
    for out in [Vector::X, Vector::Z, -Vector::X, -Vector::Z] {
        let Vector { x, y, z } = Vector::new(6.0, 30.0, 6.0) - out.abs() * 5.5;
        scene
            .scenery
            .push(ColliderBuilder::cuboid(x, y, z).translation(out * 5.1 + Vector::Y * y).build());
    }
    scene
}

/// Towers of ten prisms, each a little out of line and turned. The towers have from 6 to 32 sides.
pub fn towers(count: u8) -> Scene {
    stacks((0..count).map(|tower| {
        let sides: u8 = [6, 8, 12, 16, 24, 32][usize::from(tower % 6)];
        let rim = (0..sides).map(|corner| (TAU * f32::from(corner) / f32::from(sides)).sin_cos());
        let corners: Vec<Vector> =
            rim.flat_map(|(x, z)| [-1.0, 1.0].map(|y| Vector::new(x, y, z) / 2.0)).collect();
        SharedShape::convex_hull(&corners).expect("a prism spans space")
    }))
}

/// A tower of ten of each shape, of which there are at most 64. Each is turned, and out of line by up to a fiftieth
/// of its width.
pub fn stacks(shapes: impl Iterator<Item = SharedShape>) -> Scene {
    let (mut rng, mut bodies) = (Rng::with_seed(2), Vec::<(SharedShape, Pose)>::new());
    for (tower, shape) in (0_u8..).zip(shapes) {
        let size: Vector = shape.compute_local_aabb().extents();
        let foot = Vector::from([tower % 8, 0, tower / 8].map(f32::from)) * 12.0
            - Vector::new(42.0, 0.0, 42.0);
        bodies.extend((0..10_u8).map(|story| {
            let center: Vector = foot
                + vector(&mut rng, -0.02, 0.02).with_y(f32::from(story) + 0.5)
                    * size.with_x(size.z);
            (shape.clone(), Pose::from_parts(center, Rotation::from_rotation_y(TAU * rng.f32())))
        }));
    }
    Scene::on_ground(bodies.into_iter())
}

/// Shapes that drop by a metre or two onto the floors of a level, each from a place of its own in the open.
///
/// The level's `up` is y or z, and it has so many `units` in a metre.
pub fn on_level(
    triangles: &[Triangle],
    (up, units): (Vector, f32),
    count: usize,
    shape: fn(&mut Rng) -> SharedShape,
) -> Scene {
    let upright = Rotation::from_rotation_arc(up, Vector::Y);
    let corners = triangles.iter().flat_map(Triangle::corners);
    let vertices: Vec<Vector> =
        corners.map(|corner| upright * Vector::from(corner) / units).collect();
    let indices =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let mesh =
        TriMesh::with_flags(vertices, indices.collect(), TriMeshFlags::MERGE_DUPLICATE_VERTICES)
            .expect("a level has triangles");
    let (mut rng, bounds, mut bodies) =
        (Rng::with_seed(3), mesh.local_aabb(), Vec::<(SharedShape, Pose)>::new());
    while bodies.len() < count {
        let center: Vector = bounds.mins + bounds.extents() * vector(&mut rng, 0.0, 1.0);
        let has_floor = |aside: Vector| {
            let hit = mesh.cast_local_ray_and_get_normal(
                &Ray::new(center + aside, -Vector::Y),
                2.5,
                false,
            );
            hit.is_some_and(|hit| !mesh.is_backface(hit.feature) && hit.normal.y > 0.7)
        };
        if [Vector::X, Vector::Z, -Vector::X, -Vector::Z]
            .map(|it| it * 0.7)
            .into_iter()
            .all(has_floor)
            && mesh.distance_to_local_point(center, false) > 0.75
            && bodies.iter().all(|(_, other)| other.translation.distance(center) > 1.5)
        {
            bodies.push((shape(&mut rng), tumbled(&mut rng, center)));
        }
    }
    Scene { scenery: vec![ColliderBuilder::new(SharedShape::new(mesh)).build()], bodies }
}
