//! Distances in `f64`, by search. The kernels use separating axes; nothing here does.

use std::fmt::Debug;

use widehit::{Aabb, Capsule, Obb, Ray, Sphere, Triangle, Vec3};

use super::drum::Drum;
use super::expansion;
use super::hulls::{Model, polytope_distance};
use super::vector::{ORIGIN, UNIT, V, v};

/// The contract's figure, written out so that the library cannot widen it.
pub const TOLERANCE: f64 = 1.0 / 65_536.0;

/// A convex core, grown by a radius.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub core: Core,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Core {
    Segment([V; 2]),
    Triangle([V; 3]),
    /// The axes are taken as they are, skew included.
    Block {
        center: V,
        half: V,
        axes: [V; 3],
    },
    /// The axes stretch the model, and may flatten it.
    Hull {
        model: &'static Model,
        center: V,
        axes: [V; 3],
    },
    Cylinder(Drum),
}

/// A shape whose stored values the oracle can read.
pub trait Exact: Copy + Debug {
    /// Whether the contract measures its tolerance by coordinates, and not by size.
    const BY_COORDINATES: bool = false;
    fn body(&self) -> Body;
}

impl Exact for Vec3 {
    fn body(&self) -> Body {
        Sphere::new(*self, 0.0).body()
    }
}

impl Exact for Sphere {
    fn body(&self) -> Body {
        Body { core: Core::Segment([v(self.center); 2]), radius: self.radius.into() }
    }
}

impl Exact for Aabb {
    fn body(&self) -> Body {
        let (center, half) = ((v(self.max) + v(self.min)) * 0.5, (v(self.max) - v(self.min)) * 0.5);
        Body { core: Core::Block { center, half, axes: UNIT }, radius: 0.0 }
    }
}

impl Exact for Obb {
    fn body(&self) -> Body {
        let (center, half, axes) = (v(self.center), v(self.half_extents), self.axes.map(v));
        Body { core: Core::Block { center, half, axes }, radius: 0.0 }
    }
}

impl Exact for Triangle {
    const BY_COORDINATES: bool = true;

    fn body(&self) -> Body {
        Body { core: Core::Triangle(self.corners().map(v)), radius: 0.0 }
    }
}

impl Exact for Capsule {
    fn body(&self) -> Body {
        Body { core: Core::Segment([v(self.a), v(self.b)]), radius: self.radius.into() }
    }
}

/// For rays that end.
impl Exact for Ray {
    const BY_COORDINATES: bool = true;

    fn body(&self) -> Body {
        let end = v(self.origin) + v(self.direction) * self.max_distance.into();
        Body { core: Core::Segment([v(self.origin), end]), radius: 0.0 }
    }
}

/// The least value of a convex function on 0..=1 and where it is, by golden-section search.
pub fn minimize(function: impl Fn(f64) -> f64) -> (f64, f64) {
    minimize_in(72, function)
}

/// Each step narrows the place by the golden ratio.
pub fn minimize_in(steps: usize, function: impl Fn(f64) -> f64) -> (f64, f64) {
    const RATIO: f64 = 0.618_033_988_749_894_9;
    let (mut low, mut high) = (0.0, 1.0);
    let sample = |t: f64| (function(t), t);
    let (mut left, mut right) = (sample(1.0 - RATIO), sample(RATIO));
    for _ in 0..steps {
        if left.0 <= right.0 {
            high = right.1;
            (left, right) = (sample(high - RATIO * (high - low)), left);
        } else {
            low = left.1;
            (left, right) = (right, sample(low + RATIO * (high - low)));
        }
    }
    [sample(0.0), left, right, sample(1.0)].into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

/// The coordinates of `offset` along three axes, by Cramer's rule.
#[inline(always)]
pub fn solve([a, b, c]: [V; 3], offset: V) -> V {
    let along = |face: V| offset.dot(face) / a.dot(b.cross(c));
    V([along(b.cross(c)), along(c.cross(a)), along(a.cross(b))])
}

pub fn farthest_of(points: &[V], direction: V) -> V {
    let higher = |best: V, it: V| if (it - best).dot(direction) > 0.0 { it } else { best };
    points.iter().copied().reduce(higher).unwrap()
}

impl Core {
    /// Of a cylinder, some points of its rims. They do not span it, as [`farthest`](Self::farthest) and
    /// [`greatest`](Self::greatest) do.
    pub fn vertices(&self) -> Vec<V> {
        match *self {
            Core::Cylinder(drum) => drum.spokes().map(|spoke| drum.rim_points(spoke)).concat(),
            Core::Segment(ends) => ends.into(),
            Core::Triangle(corners) => corners.into(),
            Core::Hull { model, center, axes } => {
                let place = |&V([x, y, z]): &V| center + axes[0] * x + axes[1] * y + axes[2] * z;
                model.points.iter().map(place).collect()
            }
            Core::Block { center, half, axes } => (0..8)
                .map(|corner| {
                    let side = |i: usize| if corner >> i & 1 == 1 { half.0[i] } else { -half.0[i] };
                    (0..3).fold(center, |point, i| point + axes[i] * side(i))
                })
                .collect(),
        }
    }

    /// Gives a point that lies farthest along a direction.
    pub fn farthest(&self) -> impl Fn(V) -> V + use<> {
        let core = *self;
        let corners = if self.is_cylinder() { Vec::new() } else { self.vertices() };
        move |direction| match core {
            Core::Cylinder(drum) => {
                drum.rim_points(direction)[usize::from(direction.dot(drum.axis) > 0.0)]
            }
            _ => farthest_of(&corners, direction),
        }
    }

    /// The greatest value of a convex function.
    pub fn greatest(&self, function: impl Fn(V) -> f64) -> f64 {
        match self {
            Core::Cylinder(drum) => drum.greatest(function),
            _ => self.vertices().into_iter().map(function).fold(f64::MIN, f64::max),
        }
    }

    /// Points among which are the lowest and the highest along a direction.
    pub fn extremes(&self, direction: V) -> Vec<V> {
        match self {
            Core::Cylinder(drum) => [direction, -direction].map(|it| drum.rim_points(it)).concat(),
            _ => self.vertices(),
        }
    }

    pub fn is_cylinder(&self) -> bool {
        matches!(self, Core::Cylinder(_))
    }

    /// Of a cylinder, its axis.
    pub fn edges(&self) -> Vec<[V; 2]> {
        match *self {
            Core::Cylinder(drum) => vec![drum.caps()],
            Core::Segment(ends) => vec![ends],
            Core::Triangle([a, b, c]) => vec![[a, b], [b, c], [c, a]],
            Core::Hull { model, .. } => {
                let corners = self.vertices();
                model.edges.iter().map(|edge| edge.map(|end| corners[end])).collect()
            }
            Core::Block { .. } => {
                let corners = self.vertices();
                let links = (0..8).flat_map(|i| [1, 2, 4].map(|bit| (i, i ^ bit)));
                links.filter(|(i, j)| i < j).map(|(i, j)| [corners[i], corners[j]]).collect()
            }
        }
    }

    pub fn distance_to_point(&self, point: V) -> f64 {
        let to_segment = |a: V, b: V| {
            let along = if a == b { 0.0 } else { (point - a).dot(b - a) / (b - a).dot(b - a) };
            (point - a - (b - a) * along.clamp(0.0, 1.0)).length()
        };
        match *self {
            Core::Segment([a, b]) => to_segment(a, b),
            Core::Cylinder(drum) => drum.signed_distance(point).max(0.0),
            Core::Hull { model, center, axes } if model.holds(solve(axes, point - center)) => 0.0,
            Core::Hull { model, .. } => model.distance_to_surface(&self.vertices(), point),
            Core::Triangle([a, b, c]) => {
                let rim = to_segment(a, b).min(to_segment(b, c)).min(to_segment(c, a));
                let V([s, t, _]) = solve([b - a, c - a, (b - a).cross(c - a)], point - a);
                let face = (point - a - (b - a) * s - (c - a) * t).length();
                if s >= 0.0 && t >= 0.0 && s + t <= 1.0 { face.min(rim) } else { rim }
            }
            Core::Block { center, half, axes } => {
                let local = solve(axes, point - center);
                let excess = |i: usize| local.0[i] - local.0[i].clamp(-half.0[i], half.0[i]);
                (axes[0] * excess(0) + axes[1] * excess(1) + axes[2] * excess(2)).length()
            }
        }
    }

    fn distance_to_edges(&self, other: &Core) -> f64 {
        let along = |[a, b]: [V; 2]| minimize(|t| self.distance_to_point(a + (b - a) * t)).0;
        other.edges().into_iter().map(along).fold(f64::INFINITY, f64::min)
    }
}

impl Body {
    pub fn moved(&self, offset: V) -> Body {
        let core = match self.core {
            Core::Segment(ends) => Core::Segment(ends.map(|end| end + offset)),
            Core::Triangle(corners) => Core::Triangle(corners.map(|corner| corner + offset)),
            Core::Hull { model, center, axes } => {
                Core::Hull { model, center: center + offset, axes }
            }
            Core::Block { center, half, axes } => {
                Core::Block { center: center + offset, half, axes }
            }
            Core::Cylinder(drum) => Core::Cylinder(Drum { center: drum.center + offset, ..drum }),
        };
        Body { core, radius: self.radius }
    }

    /// The distance between two bodies; zero or less if they touch. With a hull or a cylinder it is signed.
    ///
    /// Of the closest points of two polytopes, one can be taken on an edge.
    pub fn gap(&self, other: &Body) -> f64 {
        let shift = -self.core.vertices()[0];
        let (a, b) = (self.moved(shift).core, other.moved(shift).core);
        let cores = match (a, b) {
            (Core::Cylinder(drum), Core::Segment([p, q]))
            | (Core::Segment([p, q]), Core::Cylinder(drum))
                if p == q =>
            {
                drum.signed_distance(p)
            }
            (Core::Cylinder(_), _) | (_, Core::Cylinder(_)) => {
                expansion::signed_distance(a.farthest(), b.farthest())
            }
            (Core::Hull { .. }, _) | (_, Core::Hull { .. }) => polytope_distance(&a, &b),
            (Core::Segment(ends), core) | (core, Core::Segment(ends)) if ends[0] == ends[1] => {
                core.distance_to_point(ends[0])
            }
            _ => {
                // Where an edge pierces a triangle, the search ends near zero and not at it.
                let found = a.distance_to_edges(&b).min(b.distance_to_edges(&a));
                let flat = [a, b].iter().any(|core| matches!(core, Core::Triangle(_)));
                let is_noise = flat && found < (self.size() + other.size()) * 2e-15;
                let is_apart = is_noise && (self.is_beside(other) || other.is_beside(self));
                if is_apart {
                    found.max(f64::MIN_POSITIVE)
                } else if is_noise {
                    0.0
                } else {
                    found
                }
            }
        };
        cores - self.radius - other.radius
    }

    /// Whether this core lies wholly below the other on some axis, however narrowly.
    fn is_beside(&self, other: &Body) -> bool {
        let (mine, theirs) = (self.core.vertices(), other.core.vertices());
        (0..3).any(|axis| mine.iter().all(|a| theirs.iter().all(|b| a.0[axis] < b.0[axis])))
    }

    /// The distance of a point from the surface; negative inside a solid or a radius.
    pub fn signed_distance(&self, point: V) -> f64 {
        let outside = self.core.distance_to_point(point);
        match self.core {
            Core::Block { center, half, axes } if outside == 0.0 => {
                let local = solve(axes, point - center);
                (0..3).map(|i| local.0[i].abs() - half.0[i]).fold(f64::MIN, f64::max)
            }
            Core::Hull { model, .. } if outside == 0.0 => {
                -model.distance_to_surface(&self.core.vertices(), point) - self.radius
            }
            Core::Cylinder(drum) => drum.signed_distance(point) - self.radius,
            _ => outside - self.radius,
        }
    }

    /// How far `inner` sticks out of this body; zero or less if it does not.
    pub fn excess(&self, inner: &Body) -> f64 {
        inner.core.greatest(|point| self.signed_distance(point)) + inner.radius
    }

    /// The diameter.
    pub fn size(&self) -> f64 {
        let corners = self.core.vertices();
        let starts = if let Core::Hull { .. } = self.core { &corners[..] } else { &corners[..1] };
        let spans =
            starts.iter().flat_map(|&start| corners.iter().map(move |&end| (end - start).length()));
        let span = spans.fold(0.0, f64::max);
        span + 2.0 * self.radius
    }

    pub fn largest_coordinate(&self) -> f64 {
        let points = match self.core {
            Core::Cylinder(_) => UNIT.map(|axis| self.core.extremes(axis)).concat(),
            _ => self.core.vertices(),
        };
        points.into_iter().map(V::largest).fold(0.0, f64::max) + self.radius
    }

    pub fn middle(&self) -> V {
        let corners = self.core.vertices();
        corners.iter().fold(ORIGIN, |sum, &corner| sum + corner) * (1.0 / corners.len() as f64)
    }
}

/// The length that the contract's tolerance is a fraction of.
pub fn scale<A: Exact, B: Exact>(a: &A, b: &B) -> f64 {
    if A::BY_COORDINATES || B::BY_COORDINATES {
        a.body().largest_coordinate().max(b.body().largest_coordinate())
    } else {
        a.body().size() + b.body().size()
    }
}

/// Checks that an answer errs only one way, given the exact `gap` that makes it true at zero.
/// Returns the gap that it bridged, as a fraction of `scale`.
#[track_caller]
pub fn judge(answer: bool, gap: f64, scale: f64, case: &dyn Debug) -> f64 {
    assert!(answer || gap > 0.0, "missed, with a gap of {gap:e}: {case:?}");
    if !answer || gap <= 0.0 {
        return 0.0;
    }
    assert!(gap <= scale * TOLERANCE, "false hit at {:e}: {case:?}", gap / scale);
    gap / scale
}

#[track_caller]
pub fn judge_overlap<A: Exact, B: Exact>(a: &A, b: &B, answer: bool) -> f64 {
    judge(answer, a.body().gap(&b.body()), scale(a, b), &(a, b))
}
