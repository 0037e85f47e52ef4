//! Convex hulls in `f64`, by brute force: every three points are tried as a face, and every two edges as an axis.

use std::fmt;
use std::sync::LazyLock;

use widehit::{BakedHull, Hull, Obb, Vec3};

use super::oracle::{Body, Core, Exact};
use super::rng::Rng;
use super::touching::Placeable;
use super::vector::{UNIT, V, v};

/// The hull of a few points that do not lie in one plane.
pub struct Model {
    name: &'static str,
    pub points: Vec<V>,
    pub edges: Vec<[usize; 2]>,
    /// Those that lie in the surface, with outward normals. On a face of more corners they overlap.
    triangles: Vec<([usize; 3], V)>,
}

impl Model {
    pub fn new(name: &'static str, points: Vec<V>) -> Self {
        let (len, mut triangles, mut edges) = (points.len(), Vec::new(), Vec::new());
        for index in 0..len * len * len {
            let corners @ [a, b, c] = [index / len / len, index / len % len, index % len];
            let normal = (points[b] - points[a]).cross(points[c] - points[a]);
            let is_behind = |point: &V| (*point - points[a]).dot(normal.unit()) <= 1e-13;
            if a < b.min(c) && normal.length() > 1e-13 && points.iter().all(is_behind) {
                triangles.push((corners, normal));
                edges.extend([[a, b], [a, c], [b.min(c), b.max(c)]]);
            }
        }
        edges.sort_unstable();
        edges.dedup();
        Self { name, points, edges, triangles }
    }

    pub fn holds(&self, point: V) -> bool {
        self.triangles.iter().all(|&([a, ..], normal)| (point - self.points[a]).dot(normal) < 0.0)
    }

    /// `corners` are its points, as they are placed.
    pub fn distance_to_surface(&self, corners: &[V], point: V) -> f64 {
        let parts = self
            .triangles
            .iter()
            .map(|(triangle, _)| Core::Triangle(triangle.map(|at| corners[at])));
        parts.map(|part| part.distance_to_point(point)).fold(f64::MAX, f64::min)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

pub static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let mut rng = Rng(160);
    let cube = Core::Block { center: V([0.0; 3]), half: V([1.0; 3]), axes: UNIT }.vertices();
    let hexagon =
        [[1.0, 0.0], [0.5, 0.875], [-0.5, 0.875], [-1.0, 0.0], [-0.5, -0.875], [0.5, -0.875]];
    let ring = |y: f64| hexagon.map(|[x, z]| V([x, y, z]));
    let mut noisy =
        |noise: f32| cube.iter().map(|&corner| corner + v(rng.vector(-noise, noise))).collect();
    vec![
        Model::new("cube", cube.clone()),
        Model::new("cube that is off by rounding", noisy(2e-7)),
        Model::new("cube that is barely bent", noisy(2e-5)),
        Model::new("bent cube", noisy(4e-3)),
        Model::new("tetrahedron", [0, 3, 5, 6].map(|corner| cube[corner]).into()),
        Model::new("wedge", cube[..6].into()),
        Model::new("octahedron", UNIT.into_iter().flat_map(|axis| [axis, -axis]).collect()),
        Model::new("prism", [ring(-1.0), ring(1.0)].concat()),
        Model::new("cone", [&ring(-1.0)[..], &[UNIT[1]]].concat()),
        Model::new("rock", (0..16).map(|_| rng.direction()).collect()),
        Model::new("pebble", (0..9).map(|_| v(rng.vector(-1.0, 1.0))).collect()),
    ]
});

/// The signed distance of two cores, of which neither is a cylinder.
pub fn polytope_distance(a: &Core, b: &Core) -> f64 {
    let (corners, edges) = ([a.vertices(), b.vertices()], [a.edges(), b.edges()]);
    let mut axes = Vec::new();
    let directions = |side: usize| edges[side].iter().map(|&[from, to]| to - from).chain(UNIT);
    directions(0).for_each(|first| axes.extend(directions(1).map(|second| first.cross(second))));
    for (core, corners) in [a, b].into_iter().zip(&corners) {
        let normal =
            |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]);
        match core {
            Core::Hull { model, .. } => {
                axes.extend(model.triangles.iter().map(|face| normal(face.0)))
            }
            Core::Block { axes: [x, y, z], .. } => {
                axes.extend([x.cross(*y), y.cross(*z), z.cross(*x)])
            }
            Core::Triangle(_) => axes.push(normal([0, 1, 2])),
            Core::Segment(_) => {}
            Core::Cylinder(_) => panic!("a cylinder is no polytope"),
        }
    }
    let gap = |axis: &V| {
        let [(low_a, high_a), (low_b, high_b)] = corners.each_ref().map(|corners| {
            let heights = corners.iter().map(|corner| corner.dot(*axis));
            heights.fold((f64::MAX, f64::MIN), |(low, high), height| {
                (low.min(height), high.max(height))
            })
        });
        (low_b - high_a).max(low_a - high_b) / axis.length()
    };
    let widest = axes.iter().filter(|axis| axis.length() > 0.0).map(gap).fold(f64::MIN, f64::max);
    if widest < -1e-13 * corners.concat().into_iter().map(V::largest).fold(0.0, f64::max) {
        return widest;
    }

    // Of the nearest points one is a corner, or both are inside edges.
    let to_corners = [(a, 1), (b, 0)].into_iter().flat_map(|(core, side): (&Core, usize)| {
        corners[side].iter().map(|&corner| core.distance_to_point(corner))
    });
    let between = edges[0].iter().flat_map(|&[p, q]| {
        edges[1].iter().map(move |&edge @ [r, s]| {
            let across = (s - r).cross((q - p).cross(s - r));
            let along = ((r - p).dot(across) / (q - p).dot(across)).clamp(0.0, 1.0);
            Core::Segment(edge).distance_to_point(p + (q - p) * along)
        })
    });
    to_corners.chain(between).fold(f64::MAX, f64::min)
}

/// A model that fills a box, before it is built.
#[derive(Clone, Copy, Debug)]
pub struct Rock {
    pub model: &'static Model,
    pub frame: Obb,
}

impl Rock {
    /// What the built hull is scaled by, so that queries are tested at a scale other than one.
    fn scale(&self) -> f32 {
        [1.0, 0.75, 3.0][self.frame.half_extents.y.to_bits() as usize % 3]
    }

    pub fn bake(&self) -> BakedHull {
        let V(half) = v(self.frame.half_extents) * (1.0 / f64::from(self.scale()));
        let stretch = |V(point): &V| V([0, 1, 2].map(|axis| point[axis] * half[axis])).round();
        BakedHull::from_points(&self.model.points.iter().map(stretch).collect::<Vec<_>>()).unwrap()
    }

    /// `baked` is the result of [`bake`](Self::bake).
    pub fn place<'a>(&self, baked: &'a BakedHull) -> Hull<'a> {
        let hull =
            Hull::from_bytes(baked.as_bytes()).unwrap_or_else(|error| panic!("{error}: {self:?}"));
        hull.placed_along(self.frame.center, self.frame.axes, self.scale())
    }
}

impl Exact for Rock {
    fn body(&self) -> Body {
        let (Obb { center, half_extents, axes }, model) = (self.frame, self.model);
        let axes = [0, 1, 2].map(|axis| v(axes[axis]) * v(half_extents).0[axis]);
        Body { core: Core::Hull { model, center: v(center), axes }, radius: 0.0 }
    }
}

impl Placeable for Rock {
    fn put(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        let choice = Rng(u64::from(half.x.to_bits() ^ half.z.to_bits() >> 3)).below(MODELS.len());
        Self { model: &MODELS[choice], frame: Obb::from_quat(center, half, rotation) }
    }

    fn moved(&self, offset: Vec3) -> Self {
        Self { frame: self.frame.moved(offset), ..*self }
    }
}

/// A rounded rock.
#[derive(Clone, Copy, Debug)]
pub struct Cobble {
    pub rock: Rock,
    /// Before the rock's scale.
    pub own_radius: f32,
}

impl Exact for Cobble {
    fn body(&self) -> Body {
        let radius = f64::from(self.own_radius) * f64::from(self.rock.scale());
        Body { radius, ..self.rock.body() }
    }
}

impl Placeable for Cobble {
    /// The radius is anything from a thin skin to most of the shape.
    fn put(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        let mut rng = Rng(u64::from(half.y.to_bits() ^ half.z.to_bits() >> 5));
        let share = rng.pick(&[1e-6, 1e-3, 0.05, 0.3, 0.3, 0.6, 0.999]);
        let rock = Rock::put(center, half * (1.0 - share), rotation);
        Self { rock, own_radius: v(half).largest() as f32 * share / rock.scale() }
    }

    fn moved(&self, offset: Vec3) -> Self {
        Self { rock: self.rock.moved(offset), ..*self }
    }
}
