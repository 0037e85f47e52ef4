//! A small rigid-body solver for boxes, balls and convex hulls, to show what the contacts are for.
//!
//! It uses sequential impulses, after Catto, "Iterative Dynamics with Temporal Coherence" (2005). Each point starts
//! from the impulse that it had in the last step. A point with a gap lets the bodies close just that gap, so nothing
//! needs to overlap before it is stopped, however fast it comes.

use std::collections::BTreeMap;

use widehit::{AnyShape, Hull, Manifold, Obb, Sphere, Vec3};

pub const TICK: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);
/// The margin of a body at rest. It allows for the speed that a step may give it.
const LEAST_MARGIN: f32 = 0.05;
/// An overlap that is left alone, and the part of a deeper one that a tick undoes.
const SLOP: f32 = 0.002;
const PUSH: f32 = 0.2;
/// The rate at which spin decays, per second. Without it, a barrel that leans on an edge rocks for ever.
const DAMPING: f32 = 1.0;
const ITERATIONS: usize = 50;

/// What a body collides as.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    Box,
    /// The largest ball in its box, which is a cube.
    Ball,
    /// A hull, and its centre of mass as it was built.
    Hull(Hull<'a>, Vec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// A box about the centre of mass. It gives the body its place, its mass and its inertia.
    pub shape: Obb,
    pub form: Form<'a>,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl<'a> Body<'a> {
    pub fn at_rest(shape: Obb) -> Self {
        Self { shape, form: Form::Box, velocity: Vec3::ZERO, spin: Vec3::ZERO }
    }

    pub fn from_ball(Sphere { center, radius }: Sphere) -> Self {
        Self {
            form: Form::Ball,
            ..Self::at_rest(Obb::from_quat(center, [radius; 3], [0.0, 0.0, 0.0, 1.0]))
        }
    }

    /// A hull at rest with its centre of mass at `center`; `None` if it is empty.
    pub fn from_hull(hull: Hull<'a>, center: Vec3, rotation: [f32; 4]) -> Option<Self> {
        let (pivot, bounds) = (hull.center_of_mass()?, hull.aabb());
        let [below, above] = [pivot - bounds.min, bounds.max - pivot].map(Vec3::to_array);
        let shape = Obb::from_quat(center, [0, 1, 2].map(|i| below[i].max(above[i])), rotation);
        Some(Self { form: Form::Hull(hull, pivot), ..Self::at_rest(shape) })
    }

    pub fn collider(&self) -> AnyShape<'a> {
        let Obb { center, half_extents, axes: axes @ [x, y, z] } = self.shape;
        match self.form {
            Form::Box => self.shape.into(),
            Form::Ball => Sphere::new(center, half_extents.x).into(),
            Form::Hull(hull, pivot) => hull
                .placed_along(center - x * pivot.x - y * pivot.y - z * pivot.z, axes, 1.0)
                .into(),
        }
    }

    /// No point of it goes farther than this in the next step.
    pub fn margin(&self) -> f32 {
        LEAST_MARGIN
            + (self.velocity.length() + self.spin.length() * self.shape.half_extents.length())
                * TICK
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

/// What holds a body up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// A collider that does not move, and the rough normal of one of its planes.
    Plane(u32, [i8; 3]),
    Body(usize),
}

impl Support {
    pub fn plane(collider: u32, patch: &Manifold) -> Self {
        Self::Plane(collider, patch.normal.to_array().map(|part| (part * 16.0).round() as i8))
    }
}

/// The support, which is the first shape of their manifold, and the body.
pub type Pair = (Support, usize);

struct Contact {
    pair: Pair,
    id: u32,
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
    /// The id and the impulse of each point of each pair.
    last_impulses: BTreeMap<Pair, Vec<(u32, [f32; 3])>>,
}

impl<'a> Solver<'a> {
    pub fn new(bodies: Vec<Body<'a>>, friction: f32) -> Self {
        Self { bodies, friction, ..Self::default() }
    }

    /// Advances the bodies by a tick, given the manifolds of all that are within their margins.
    pub fn step(&mut self, patches: &[(Pair, Manifold)]) {
        let mut contacts: Vec<Contact> =
            patches.iter().flat_map(|(pair, patch)| self.points(*pair, patch)).collect();
        // The result depends on the order, so it gets one that changes little from step to step.
        contacts.sort_by_key(|contact| (contact.pair, contact.id));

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
        self.last_impulses.clear();
        for contact in &contacts {
            self.last_impulses
                .entry(contact.pair)
                .or_default()
                .push((contact.id, contact.total().to_array()));
        }
        self.bodies.iter_mut().for_each(Body::advance);
    }

    fn points(&self, pair: Pair, patch: &Manifold) -> impl Iterator<Item = Contact> {
        let normal: Vec3 = patch.normal;
        let across: Vec3 = normal.cross(if normal.x.abs() < 0.7 { Vec3::X } else { Vec3::Y });
        let directions =
            [normal, across, normal.cross(across)].map(|direction| direction / direction.length());
        let last: [[f32; 3]; 4] =
            patch.warm_start(self.last_impulses.get(&pair).into_iter().flatten().copied());
        patch.points().iter().zip(last.map(Vec3::from)).map(move |(point, last)| {
            let mass = |direction: Vec3| {
                let speeds = sides(pair).map(|(index, _)| {
                    let [velocity, spin] = self.bodies[index].response(point.position, direction);
                    Body { velocity, spin, ..self.bodies[index] }
                        .velocity_at(point.position)
                        .dot(direction)
                });
                1.0 / speeds.sum::<f32>()
            };
            let closable: f32 = point.distance.max((PUSH * (point.distance + SLOP)).min(0.0));
            Contact {
                pair,
                id: point.id,
                position: point.position,
                directions,
                masses: directions.map(mass),
                impulses: directions.map(|direction| last.dot(direction)),
                least_speed: -closable / TICK,
            }
        })
    }

    fn apply(&mut self, contact: &Contact, impulse: Vec3) {
        for (index, sign) in sides(contact.pair) {
            let body: &mut Body = &mut self.bodies[index];
            let [velocity, spin] = body.response(contact.position, impulse * sign);
            (body.velocity, body.spin) = (body.velocity + velocity, body.spin + spin);
        }
    }

    fn relax(&mut self, contact: &mut Contact) {
        for axis in 0..3 {
            let direction: Vec3 = contact.directions[axis];
            let speeds = sides(contact.pair).map(|(index, sign)| {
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
fn sides((support, body): Pair) -> impl Iterator<Item = (usize, f32)> {
    let support = if let Support::Body(index) = support { Some((index, -1.0)) } else { None };
    support.into_iter().chain([(body, 1.0)])
}
