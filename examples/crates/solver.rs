//! A small rigid-body solver for boxes and convex hulls, to show what the contacts are for.
//!
//! It uses sequential impulses, after Catto, "Iterative Dynamics with Temporal Coherence" (2005). Each point
//! starts from the impulse that its id had in the last step. A point with a gap lets the bodies close just
//! that gap, so nothing needs to overlap before it is stopped.

use std::collections::BTreeMap;

use widehit::traits::Convex;
use widehit::{Bsp, Error, Hull, Manifold, Obb, Shapes, Vec3, VecBatch, VecTree, WorldView};

pub const TICK: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);
/// A little more than two bodies close in on each other in a tick.
const MARGIN: f32 = 0.2;
/// An overlap that is left alone, and the part of a deeper one that a tick undoes.
const SLOP: f32 = 0.002;
const PUSH: f32 = 0.2;
/// The rate at which spin decays, per second. Without it, a barrel that leans on an edge rocks for ever.
const DAMPING: f32 = 1.0;
const ITERATIONS: usize = 50;

/// What does not move: a level, or the colliders of a world.
pub trait Ground {
    /// Calls `visit` with the manifold of each plane within `margin` of a `shape`, and a number for its collider.
    fn touch(&self, shape: &impl Convex, margin: f32, visit: impl FnMut(u64, &Manifold));
}

impl Ground for Bsp<'_> {
    fn touch(&self, shape: &impl Convex, margin: f32, mut visit: impl FnMut(u64, &Manifold)) {
        self.contacts(shape, margin).merged().for_each(|_, patch| visit(0, patch));
    }
}

impl Ground for WorldView<'_> {
    fn touch(&self, shape: &impl Convex, margin: f32, mut visit: impl FnMut(u64, &Manifold)) {
        self.contacts(shape, margin).merged().for_each(|part, patch| visit(part.word, patch));
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// A box about the centre of mass. It gives the body its place, its mass and its inertia.
    pub shape: Obb,
    /// A hull that collides in the box's stead, and its centre of mass as it was built.
    pub hull: Option<(Hull<'a>, Vec3)>,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl<'a> Body<'a> {
    pub fn at_rest(shape: Obb) -> Self {
        Self { shape, hull: None, velocity: Vec3::ZERO, spin: Vec3::ZERO }
    }

    /// A hull at rest with its centre of mass at `center`; `None` if it is empty.
    pub fn from_hull(hull: Hull<'a>, center: Vec3, rotation: [f32; 4]) -> Option<Self> {
        let (pivot, bounds) = (hull.center_of_mass()?, hull.aabb());
        let [below, above] = [pivot - bounds.min, bounds.max - pivot].map(Vec3::to_array);
        let shape = Obb::from_quat(center, [0, 1, 2].map(|i| below[i].max(above[i])), rotation);
        Some(Self { hull: Some((hull, pivot)), ..Self::at_rest(shape) })
    }

    pub fn placed_hull(&self) -> Option<Hull<'a>> {
        let ((hull, pivot), Obb { center, axes: [x, y, z], .. }) = (self.hull?, self.shape);
        Some(hull.placed_along(center - x * pivot.x - y * pivot.y - z * pivot.z, [x, y, z], 1.0))
    }

    /// Calls `visit` with each manifold of the `ground` that is near.
    pub fn touch(&self, ground: &impl Ground, visit: impl FnMut(u64, &Manifold)) {
        match self.placed_hull() {
            Some(hull) => ground.touch(&hull, MARGIN, visit),
            None => ground.touch(&self.shape, MARGIN, visit),
        }
    }

    /// The changes of velocity and of spin that an `impulse` at `point` makes.
    fn response(&self, point: Vec3, impulse: Vec3) -> [Vec3; 2] {
        let Obb { center, half_extents: half, axes } = self.shape;
        let (mass, torque) = (8.0 * half.x * half.y * half.z, (point - center).cross(impulse));
        let mut spin = Vec3::ZERO;
        for (axis, own) in axes.into_iter().zip(half.to_array()) {
            spin += axis * (3.0 * axis.dot(torque) / (mass * (half.dot(half) - own * own)));
        }
        [impulse / mass, spin]
    }

    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.shape.center)
    }

    fn advance(&mut self) {
        let [x, y, _] = self.shape.axes.map(|axis| axis + self.spin.cross(axis) * TICK);
        let (x, z) = (x / x.length(), x.cross(y) / x.cross(y).length());
        self.shape.axes = [x, z.cross(x), z];
        self.shape.center += self.velocity * TICK;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    /// A collider of the ground, and the rough normal of one of its planes.
    Plane(u64, [i8; 3]),
    Body(usize),
}

/// What holds a body up, the body, and the id of the point.
type Key = (Support, usize, u32);

struct Contact {
    key: Key,
    position: Vec3,
    /// The normal, and two directions across it.
    directions: [Vec3; 3],
    /// The impulse that changes the speed along each direction by one.
    masses: [f32; 3],
    impulses: [f32; 3],
    /// The least speed at which the bodies may part.
    least_speed: f32,
}

#[derive(Default)]
pub struct Solver<'a> {
    pub bodies: Vec<Body<'a>>,
    friction: f32,
    tree: VecTree,
    last_impulses: BTreeMap<Key, Vec3>,
}

impl<'a> Solver<'a> {
    pub fn new(bodies: Vec<Body<'a>>, friction: f32) -> Self {
        Self { bodies, friction, ..Self::default() }
    }

    pub fn step(&mut self, ground: &impl Ground) -> Result<(), Error> {
        let mut contacts: Vec<Contact> = self.contacts(ground)?;
        for body in &mut self.bodies {
            body.velocity += GRAVITY * TICK;
            body.spin = body.spin * (1.0 - DAMPING * TICK);
        }
        for contact in &contacts {
            self.apply(contact, contact.total());
        }
        for _ in 0..ITERATIONS {
            contacts.iter_mut().for_each(|contact| self.relax(contact));
        }
        self.last_impulses =
            contacts.iter().map(|contact| (contact.key, contact.total())).collect();
        self.bodies.iter_mut().for_each(Body::advance);
        Ok(())
    }

    /// All the collision work of a step.
    fn contacts(&mut self, ground: &impl Ground) -> Result<Vec<Contact>, Error> {
        let boxes: VecBatch<Obb> = self.bodies.iter().map(|body| body.shape).collect();
        let shapes = Shapes::from(&boxes).with_margin(MARGIN);
        self.tree.rebuild(&shapes)?;

        let mut contacts: Vec<Contact> = Vec::new();
        for (index, body) in self.bodies.iter().enumerate() {
            body.touch(ground, |collider, patch| {
                let normal: [i8; 3] =
                    patch.normal.to_array().map(|part| (part * 16.0).round() as i8);
                contacts.extend(self.points(Support::Plane(collider, normal), index, patch));
            });
        }
        self.tree.pairs().manifolds(&shapes)?.for_each(|a, b, patch| {
            // A hull lies within its box, so it can be near only to what the box is near.
            let (first, second) = (&self.bodies[a], &self.bodies[b]);
            let patch: Option<Manifold> = match (first.placed_hull(), second.placed_hull()) {
                (None, None) => Some(*patch),
                (None, Some(hull)) => first.shape.manifold(&hull, MARGIN),
                (Some(hull), None) => hull.manifold(&second.shape, MARGIN),
                (Some(hull), Some(other)) => hull.manifold(&other, MARGIN),
            };
            if let Some(patch) = patch {
                contacts.extend(self.points(Support::Body(a), b, &patch));
            }
        });
        // The solver's result depends on the order, so it gets one that changes little from step to step.
        contacts.sort_by_key(|contact| contact.key);
        Ok(contacts)
    }

    fn points(
        &self,
        support: Support,
        body: usize,
        patch: &Manifold,
    ) -> impl Iterator<Item = Contact> {
        let normal: Vec3 = patch.normal;
        let across: Vec3 = normal.cross(if normal.x.abs() < 0.7 { Vec3::X } else { Vec3::Y });
        let directions =
            [normal, across, normal.cross(across)].map(|direction| direction / direction.length());
        // Four points cannot hold every corner of a patch. New ones share the load of those that they replace.
        let earlier = self.last_impulses.range((support, body, 0)..=(support, body, u32::MAX));
        let (mut unclaimed, mut heirs): (Vec3, usize) = (Vec3::ZERO, patch.points().len());
        for (&(_, _, id), &impulse) in earlier {
            if patch.points().iter().any(|point| point.id == id) {
                heirs -= 1
            } else {
                unclaimed += impulse
            }
        }
        patch.points().iter().map(move |point| {
            let key: Key = (support, body, point.id);
            let mass = |direction: Vec3| {
                let speeds = sides(key).map(|(index, _)| {
                    let [velocity, spin] = self.bodies[index].response(point.position, direction);
                    Body { velocity, spin, ..self.bodies[index] }
                        .velocity_at(point.position)
                        .dot(direction)
                });
                1.0 / speeds.sum::<f32>()
            };
            let last: Vec3 =
                self.last_impulses.get(&key).copied().unwrap_or(unclaimed / heirs as f32);
            let closable: f32 = point.distance.max((PUSH * (point.distance + SLOP)).min(0.0));
            Contact {
                key,
                position: point.position,
                directions,
                masses: directions.map(mass),
                impulses: directions.map(|direction| last.dot(direction)),
                least_speed: -closable / TICK,
            }
        })
    }

    fn apply(&mut self, contact: &Contact, impulse: Vec3) {
        for (index, sign) in sides(contact.key) {
            let body: &mut Body = &mut self.bodies[index];
            let [velocity, spin] = body.response(contact.position, impulse * sign);
            (body.velocity, body.spin) = (body.velocity + velocity, body.spin + spin);
        }
    }

    fn relax(&mut self, contact: &mut Contact) {
        for axis in 0..3 {
            let direction: Vec3 = contact.directions[axis];
            let speeds = sides(contact.key).map(|(index, sign)| {
                sign * self.bodies[index].velocity_at(contact.position).dot(direction)
            });
            let (before, grip) = (contact.impulses[axis], self.friction * contact.impulses[0]);
            let (goal, [least, most]) = if axis == 0 {
                (contact.least_speed, [0.0, f32::MAX])
            } else {
                (0.0, [-grip, grip])
            };
            let wanted: f32 = before + (goal - speeds.sum::<f32>()) * contact.masses[axis];
            contact.impulses[axis] = wanted.clamp(least, most);
            self.apply(contact, direction * (contact.impulses[axis] - before));
        }
    }
}

impl Contact {
    fn total(&self) -> Vec3 {
        (0..3).fold(Vec3::ZERO, |sum, axis| sum + self.directions[axis] * self.impulses[axis])
    }
}

/// The bodies of a contact, and which way along its normal each is pushed.
fn sides((support, body, _): Key) -> impl Iterator<Item = (usize, f32)> {
    let support = if let Support::Body(index) = support { Some((index, -1.0)) } else { None };
    support.into_iter().chain([(body, 1.0)])
}
