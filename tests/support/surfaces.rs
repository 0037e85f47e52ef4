//! Oracles for the contacts of a sunk shape. They know a way out because they made the way in, and know nothing of how
//! the library finds one.

use std::fmt::Debug;

use widehit::{
    Aabb, AnyShape, BakedHull, Bsp, Capsule, Cylinder, Hull, Manifold, Obb, Ray, Sphere, Triangle,
    Vec3,
};

use super::cylinders::compose;
use super::level_checks::agreed;
use super::rng::Rng;
use super::vector::{ORIGIN, V, v};

/// The contract's figure, written out so that the library cannot widen it.
pub const WITHIN: f32 = 1.0 / 1024.0;

/// A shape that can be put anywhere. It is about its origin.
#[derive(Clone, Copy, Debug)]
pub struct Prop<'a> {
    pub kind: Kind<'a>,
    pub half: Vec3,
    pub rotation: [f32; 4],
}

#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    Ball,
    Upright,
    Box,
    Capsule,
    Cylinder,
    /// With bounds of about two units.
    Hull(&'a BakedHull),
    /// Such a hull with this radius, before it is scaled.
    Rounded(&'a BakedHull, f32),
}

/// Draws a prop about a unit across, as [`Prop::random`] does.
pub type Maker = for<'a> fn(&mut Rng, f32, &'a [BakedHull]) -> Prop<'a>;

/// Those that [`Prop::random`] does not draw.
pub const CURVED: [Maker; 2] = [cylinder, rounded];
pub const PLAIN: Maker = |rng, unit, hulls| Prop::random(rng, unit, hulls);

/// A barrel, a coin or a rod, which stands or lies.
pub fn cylinder<'a>(rng: &mut Rng, unit: f32, _: &'a [BakedHull]) -> Prop<'a> {
    let (Vec3 { x, y, .. }, thin) = (rng.vector(0.25, 0.75), rng.range(0.01, 0.05));
    let [radius, half_height] = rng.pick(&[[x, y], [x, y], [x, thin], [thin, 1.0]]);
    let rotation = compose(tilt(rng), [rng.pick(&[0.0, 1.0]), 0.0, 0.0, 1.0]);
    Prop { kind: Kind::Cylinder, half: Vec3::new(radius, half_height, radius) * unit, rotation }
}

pub fn rounded<'a>(rng: &mut Rng, unit: f32, hulls: &'a [BakedHull]) -> Prop<'a> {
    let (hull, radius) = (&hulls[rng.below(hulls.len())], rng.pick(&[0.02, 0.2, 0.2, 2.0]));
    let half = Vec3::splat(rng.range(0.25, 0.75) * unit / (1.0 + radius));
    Prop { kind: Kind::Rounded(hull, radius), half, rotation: tilt(rng) }
}

/// A cone, a barrel, a wedge and a rock.
pub fn hulls() -> Vec<BakedHull> {
    let mut rng = Rng(290);
    let wedge = [
        [-1.0, -0.5, -1.0],
        [1.0, -0.5, -1.0],
        [-1.0, 0.5, 0.0],
        [1.0, 0.5, 0.0],
        [0.0, -0.5, 1.0],
    ];
    let rock = [(); 20].map(|()| rng.direction().round());
    let all = [
        BakedHull::cone(1.0, 2.0, 16),
        BakedHull::cylinder(0.7, 2.0, 12),
        BakedHull::from_points(&wedge),
        BakedHull::from_points(&rock),
    ];
    all.map(Result::unwrap).into()
}

/// Any rotation; or one that is level, or tilted by a little, as things that rest are.
pub fn tilt(rng: &mut Rng) -> [f32; 4] {
    let (lean, turn) = (rng.vector(-1.0, 1.0) * rng.power(-12, -1), rng.range(-1.0, 1.0));
    match rng.below(8) {
        0 => [0.0, 0.0, 0.0, 1.0],
        1 => [0.0, turn, 0.0, 1.0],
        2..=4 => [lean.x, turn, lean.z, 1.0],
        _ => rng.quat(),
    }
}

impl<'a> Prop<'a> {
    /// A crate, a slab, a beam, a thick or thin capsule, a ball or a hull, about a `unit` across.
    pub fn random(rng: &mut Rng, unit: f32, hulls: &'a [BakedHull]) -> Self {
        let (Vec3 { x, y, z }, thin) = (rng.vector(0.25, 0.75), rng.range(0.01, 0.05));
        let (kind, half) = match rng.below(12) {
            0..=2 => (Kind::Box, [x, y, z]),
            3 => (Kind::Box, [1.0, thin, z]),
            4 => (Kind::Box, [1.0, thin, thin]),
            5 => (Kind::Upright, [x, y, z]),
            6 => (Kind::Capsule, [x, y / 2.0, 0.0]),
            7 => (Kind::Capsule, [1.0, thin, 0.0]),
            8 => (Kind::Ball, [x; 3]),
            _ => (Kind::Hull(&hulls[rng.below(hulls.len())]), [x; 3]),
        };
        Self { kind, half: Vec3::from(half) * unit, rotation: tilt(rng) }
    }

    pub fn at(&self, center: Vec3) -> AnyShape<'a> {
        let (half, frame) = (self.half, Obb::from_quat(center, self.half, self.rotation));
        match self.kind {
            Kind::Ball => Sphere::new(center, half.x).into(),
            Kind::Upright => Aabb::new(center - half, center + half).into(),
            Kind::Box => frame.into(),
            Kind::Cylinder => Cylinder::from_quat(center, half.y, half.x, self.rotation).into(),
            Kind::Capsule => Capsule::new(
                center - frame.axes[0] * half.x,
                center + frame.axes[0] * half.x,
                half.y,
            )
            .into(),
            Kind::Hull(baked) => baked.hull().placed(center, self.rotation, half.x).into(),
            Kind::Rounded(baked, radius) => {
                baked.hull().rounded(radius).placed(center, self.rotation, half.x).into()
            }
        }
    }

    pub fn size(&self) -> f32 {
        self.at(Vec3::ZERO).aabb().size().length()
    }

    /// How far it reaches below its origin along a unit `normal`.
    pub fn reach_below(&self, normal: Vec3) -> f32 {
        let along = |point: Vec3| -point.dot(normal);
        let lowest =
            |points: &mut dyn Iterator<Item = Vec3>| points.map(along).fold(f32::MIN, f32::max);
        match self.at(Vec3::ZERO) {
            AnyShape::Sphere(ball) => ball.radius,
            AnyShape::Capsule(rod) => along(rod.a).max(along(rod.b)) + rod.radius,
            AnyShape::Cylinder(Cylinder { half_height, radius, axis, .. }) => {
                half_height * axis.dot(normal).abs() + radius * axis.cross(normal).length()
            }
            AnyShape::Aabb(aabb) => lowest(&mut aabb.corners().into_iter()),
            AnyShape::Obb(obb) => lowest(&mut obb.corners().into_iter()),
            AnyShape::Hull(hull) => lowest(&mut hull.vertices()) + hull.radius(),
            _ => unreachable!(),
        }
    }

    /// What the contract allows it at `center`, among corners that are up to `far` out.
    pub fn tolerance(&self, center: Vec3, far: f32) -> f32 {
        self.size() * WITHIN + far.max(v(center).largest() as f32) / 65_536.0
    }
}

/// A shape that has sunk, and a move that frees it.
#[derive(Clone, Copy, Debug)]
pub struct Sunk<'a> {
    pub prop: Prop<'a>,
    pub center: Vec3,
    pub back: Vec3,
}

impl<'a> Sunk<'a> {
    /// Moves a `prop` along a ray from a free place until it touches, and then on by `depth`. It gives `None` if that
    /// takes about half of it through a surface.
    pub fn dropped(
        level: &Bsp,
        prop: Prop<'a>,
        Ray { origin, direction, .. }: Ray,
        depth: f32,
    ) -> Option<Self> {
        let (travel, start) = (4.0 * prop.size(), prop.at(origin));
        let (_, hit) =
            level.sweep(&start, direction * travel).filter(|_| !level.query(&start).any())?;
        let sunk = Self {
            prop,
            center: origin + direction * (travel * hit.time + depth),
            back: direction * -depth,
        };
        let mut is_half_through = false;
        level.query(&Sphere::new(sunk.center, prop.size())).for_each(|face| {
            let triangle = level.triangle(face.index).unwrap();
            let normal = triangle.normal().unwrap_or(Vec3::Y);
            let (below, above) = (prop.reach_below(normal), prop.reach_below(-normal));
            let middle = normal.dot(sunk.center - triangle.a) + (above - below) / 2.0;
            let before = middle + normal.dot(sunk.back);
            let is_on_line =
                Ray::new(sunk.center - direction * travel, direction).cast(&triangle).is_some();
            is_half_through |=
                is_on_line && (middle * before <= 0.0 || middle.abs() < (above + below) / 16.0);
        });
        (!is_half_through).then_some(sunk)
    }

    /// Dropped at a random point of the `triangles` from in front, often at an edge or a corner.
    pub fn random(
        rng: &mut Rng,
        level: &Bsp,
        triangles: &[Triangle],
        prop: Prop<'a>,
    ) -> Option<Self> {
        let (triangle, size) = (rng.pick(triangles), prop.size());
        let (first, second) = (rng.range(-0.3, 1.0).max(0.0), rng.range(-0.3, 1.0).max(0.0));
        let target =
            triangle.a + ((triangle.b - triangle.a) + (triangle.c - triangle.b) * second) * first;
        let aslant = rng.direction().round() * rng.pick(&[0.0, 0.3, 0.9]);
        let direction = -(triangle.normal()? + aslant).normalized()?;
        let origin =
            target + rng.vector(-0.3, 0.3) * size - direction * (size * rng.range(0.6, 1.2));
        let depth = size * rng.range(0.5, 1.0) * rng.power(-11, -3);
        Self::dropped(level, prop, Ray::new(origin, direction), depth)
    }

    pub fn shape(&self) -> AnyShape<'a> {
        self.prop.at(self.center)
    }
}

/// The shortest move that keeps to all the `contacts` but for `slack`, by Hildreth's method; `None` if it finds none.
pub fn push_out(contacts: &[Manifold], slack: f32) -> Option<Vec3> {
    let mut planes =
        Vec::from_iter(contacts.iter().map(|it| (v(it.normal), f64::from(it.distance()), 0.0)));
    let (mut push, slack): (V, f64) = (ORIGIN, slack.into());
    for _ in 0..20_000 {
        let mut change: f64 = 0.0;
        for (normal, distance, force) in &mut planes {
            let more: f64 = (-*distance - slack / 2.0 - normal.dot(push)).max(-*force);
            (*force, push, change) = (*force + more, push + *normal * more, change.max(more.abs()));
        }
        if change < slack / 1024.0 {
            return Some(push.round());
        }
    }
    planes
        .iter()
        .all(|(normal, distance, _)| distance + normal.dot(push) >= -slack)
        .then(|| push.round())
}

pub fn deepest(contacts: &[Manifold]) -> Option<Manifold> {
    contacts.iter().copied().min_by(|a, b| a.distance().total_cmp(&b.distance()))
}

/// Checks that no contact is too deep, and that keeping to them frees the shape from those `pieces` that were within
/// the `margin`, or from all if the push is no longer than that.
#[track_caller]
pub fn assert_true_contacts(
    sunk: &Sunk,
    (contacts, margin): (&[Manifold], f32),
    pieces: &[impl widehit::traits::Convex + Debug],
    tolerance: f32,
) {
    let case = (sunk, margin, contacts);
    let depth = deepest(contacts).map_or(0.0, |it| -it.distance());
    assert!(depth <= 2.0 * sunk.back.length() + tolerance, "too deep, at {depth}: {case:?}");
    let Some(push) = push_out(contacts, tolerance / 4.0) else { panic!("no room: {case:?}") };
    let (before, after) = (sunk.shape(), sunk.prop.at(sunk.center + push));
    for piece in pieces.iter().filter(|piece| piece.aabb().intersects(&after.aabb())) {
        let gap = |shape: &AnyShape| shape.separation(piece).unwrap().distance;
        let is_excused = || push.length() > margin && gap(&before) > margin - tolerance;
        assert!(
            gap(&after) >= -tolerance || is_excused(),
            "still {} in, after {push:?}: {piece:?} {case:?}",
            gap(&after)
        );
    }
}

/// The contacts in a level, which every form of it must agree on, and whose points must lie on it.
#[track_caller]
pub fn contacts(forms: &[Bsp], shape: &AnyShape, margin: f32, is_merged: bool) -> Vec<Manifold> {
    let found = agreed(forms, |level| {
        let (search, mut found) = (level.contacts(shape, margin), Vec::new());
        if is_merged { search.merged() } else { search }
            .for_each(|face, patch| found.push((face, *patch)));
        found
    });
    for (face, patch) in &found {
        let triangle = forms[0].triangle(face.index).unwrap();
        let slack = shape.aabb().size().length() * WITHIN + largest(&triangle.aabb()) / 65_536.0;
        for (slot, point) in patch.points().iter().enumerate() {
            let gap = match is_merged {
                true => forms[0]
                    .closest_point(point.position, f32::MAX)
                    .map(|(_, at)| (at - point.position).length()),
                false => triangle.separation(&point.position).map(|gap| gap.distance),
            };
            assert!(gap.unwrap() <= slack, "off the level: {shape:?} {face:?} {patch:?}");
            assert!(
                (patch.distance()..=margin + slack).contains(&point.distance),
                "out of order: {shape:?} {patch:?}"
            );
            assert!(
                patch.points()[..slot].iter().all(|it| it.id != point.id),
                "one id twice: {shape:?} {patch:?}"
            );
        }
    }
    found.into_iter().map(|(_, patch)| patch).collect()
}

pub fn largest(bounds: &Aabb) -> f32 {
    v(bounds.min).largest().max(v(bounds.max).largest()) as f32
}

/// Holds `contacts`, merged or not, `nearest` and a sweep to the contract, and gives the contacts.
#[track_caller]
pub fn check_level(forms: &[Bsp], sunk: &Sunk, margin: f32) -> Vec<Manifold> {
    let (level, shape, mut near) = (&forms[0], sunk.shape(), Vec::new());
    level
        .query(&Sphere::new(sunk.center, 3.0 * sunk.prop.size()))
        .for_each(|face| near.extend(level.triangle(face.index)));
    let tolerance = sunk
        .prop
        .tolerance(sunk.center, near.iter().map(|it| largest(&it.aabb())).fold(0.0, f32::max));
    let [found, merged] = [false, true].map(|is_merged| contacts(forms, &shape, margin, is_merged));
    assert_true_contacts(sunk, (&found, margin), &near, tolerance);
    assert_true_contacts(sunk, (&merged, margin), &near, tolerance);

    let touching =
        if margin == 0.0 { found.clone() } else { contacts(&forms[..1], &shape, 0.0, false) };
    if let Some(first) = deepest(&touching).filter(|it| it.distance() < -tolerance) {
        let is_deepest = |normal: Vec3, distance: f32| {
            distance == first.distance()
                && touching.iter().any(|it| (it.normal, it.distance()) == (normal, distance))
        };
        let (_, gap) = agreed(forms, |level| level.nearest(&shape, 0.0)).unwrap();
        assert!(is_deepest(-gap.normal, gap.distance), "nearest: {gap:?} {first:?} {sunk:?}");
        if let Some((_, hit)) = agreed(forms, |level| level.sweep(&shape, Vec3::ZERO)) {
            let is_same = |it: &Manifold| {
                (it.normal - hit.normal).length() <= WITHIN
                    && (it.distance() + hit.depth).abs() <= tolerance
            };
            assert!(
                touching.iter().any(is_same) && (first.distance() + hit.depth).abs() <= tolerance,
                "sweep: {hit:?} {first:?} {sunk:?}"
            );
        }
    }
    found
}

/// The same surface in more pieces: slivers, T-junctions and overlaps, in another order.
pub fn recut(rng: &mut Rng, triangles: &[Triangle], times: usize) -> Vec<Triangle> {
    let mut all = triangles.to_vec();
    for _ in 0..times {
        let mut parts = Vec::new();
        for triangle in all {
            let mut corners = triangle.corners();
            let length = |from: usize| (corners[(from + 1) % 3] - corners[from]).length();
            let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap();
            corners.rotate_left(if rng.one_in(4) { rng.below(3) } else { longest });
            let ([a, b, c], at) = (corners, rng.pick(&[0.5, 0.5, 0.5, 0.3, 0.02]));
            let overlap = if rng.one_in(8) { 0.1 } else { 0.0 };
            parts.extend([
                Triangle::new(a, a + (b - a) * (at + overlap), c),
                Triangle::new(a + (b - a) * at, b, c),
            ]);
        }
        all = parts;
    }
    for index in 1..all.len() {
        all.swap(index, rng.below(index + 1));
    }
    all
}

pub fn mesh_of(hull: &Hull) -> Vec<Triangle> {
    let (corners, mut mesh) = (Vec::from_iter(hull.vertices()), Vec::new());
    for face in hull.faces().map(|face| Vec::from_iter(face.map(|index| corners[index]))) {
        mesh.extend(face[1..].windows(2).map(|edge| Triangle::new(face[0], edge[0], edge[1])));
    }
    mesh
}

fn quad([a, b, c, d]: [[f32; 3]; 4]) -> [Triangle; 2] {
    [Triangle::new(a, b, c), Triangle::new(a, c, d)]
}

/// The surface that a line of (x, y) points sweeps from z = -`half` to `half`. It faces up where x rises.
pub fn extruded(profile: &[[f32; 2]], half: f32) -> Vec<Triangle> {
    let strip = |&[[x0, y0], [x1, y1]]: &[[f32; 2]; 2]| {
        quad([[x0, y0, -half], [x0, y0, half], [x1, y1, half], [x1, y1, -half]])
    };
    profile.windows(2).flat_map(|pair| strip(pair.try_into().unwrap())).collect()
}

/// Steps of 0.1875 by 0.25 that rise along x from the origin, between two landings.
pub fn stairs(steps: u8, half: f32) -> Vec<Triangle> {
    let corners = (0..steps)
        .map(f32::from)
        .flat_map(|at| [[at * 0.25, at * 0.1875], [at * 0.25, (at + 1.0) * 0.1875]]);
    let top = [f32::from(steps) * 0.25 + half, f32::from(steps) * 0.1875];
    extruded(&Vec::from_iter([[-half, 0.0]].into_iter().chain(corners).chain([top])), half)
}
