//! One core that moves in a line, against the other. The rule is that of every sweep.
//!
//! The cores touch when a ray from the origin enters their Minkowski difference. The fast path finds a triangle of
//! differences that the ray passes through, and moves it toward the origin until it lies in the surface. That is
//! the portal refinement of Snethen, "XenoCollide" (2008).
//!
//! It answers only what it can prove: a miss by a plane that the ray stays clear of, and a hit by a tetrahedron
//! in which the ray gets deeper than the slop. Grazes, starts inside and round shapes take Newton's method.

use core::cell::Cell;

use super::pair::{Difference, Pair};
use super::polytope::{Polytope, Vector};
use crate::kernel::{Motion, advance};
use crate::lanes::{Lanes, inlined};
use crate::math;
use crate::math::tolerance::AGREEMENT;

/// The steps of each of the fast path's two loops.
const STEPS: usize = 24;

/// Where `b` is stopped.
pub(super) struct Stop {
    /// A start inside has its gap here, which is negative.
    pub time: f32,
    /// Toward `b`.
    pub normal: Vector,
    /// A point on each, at that time.
    pub points: [Vector; 2],
}

enum Verdict {
    Hit(Stop),
    Miss,
    Unsure,
}

impl Pair<'_> {
    /// Moves `b`.
    #[inline(always)]
    pub(super) fn sweep<L: Lanes>(&self, motion: &Motion<Vector>, slop: f32) -> Option<Stop> {
        match if self.radius == 0.0 {
            self.through_portal::<L>(-motion.delta, slop)
        } else {
            Verdict::Unsure
        } {
            Verdict::Hit(stop) => (stop.time <= motion.latest).then_some(stop),
            Verdict::Miss => None,
            Verdict::Unsure => L::outlined(inlined!(|| self.by_steps::<L>(motion, slop))),
        }
    }

    #[inline(always)]
    fn through_portal<L: Lanes>(&self, ray: Vector, slop: f32) -> Verdict {
        // Even shapes that are thickened for being thin miss by this much.
        let lowest = inlined!(|direction: Vector| {
            let found = self.lowest::<L>(direction);
            let gap = direction.dot(found.point) - math::max(direction.dot(ray), 0.0);
            (found, gap > 2.0 * slop * direction.abs().sum())
        });
        // Positive if the ray passes on the left of the line from one point to the other.
        let side = inlined!(|from: Difference, to: Difference| ray.dot(from.point.cross(to.point)));

        // First enclose the ray, as it is seen along itself.
        let (mut a, false) = lowest(ray) else { return Verdict::Miss };
        let (mut b, false) = lowest(ray.cross(a.point.cross(ray))) else { return Verdict::Miss };
        if side(a, b) < 0.0 {
            (a, b) = (b, a);
        }
        let mut steps = 0..STEPS;
        let mut portal = loop {
            let (c, false) = lowest((b.point - a.point).cross(ray)) else { return Verdict::Miss };
            if steps.next().is_none() {
                return Verdict::Unsure;
            } else if side(b, c) < 0.0 {
                a = c;
            } else if side(c, a) < 0.0 {
                b = c;
            } else {
                break [a, b, c];
            }
        };

        for _ in 0..STEPS {
            let [a, b, c] = [portal[0].point, portal[1].point, portal[2].point];
            let normal = (b - a).cross(c - a);
            let (new, false) = lowest(normal) else { return Verdict::Miss };
            if normal.dot(a - new.point) <= self.grain * normal.max_abs() {
                return self.stop_at::<L>(&portal, ray, normal, slop);
            }
            // Of the three triangles that the new corner makes, keep the one that the ray passes through.
            let across = ray.cross(new.point);
            let [left_a, left_b, left_c] =
                [across.dot(a) >= 0.0, across.dot(b) >= 0.0, across.dot(c) >= 0.0];
            let replaced = usize::from(left_c & !left_a) + 2 * usize::from(left_a & !left_b);
            portal[replaced % 3] = new;
        }
        Verdict::Unsure
    }

    /// The `portal` lies in the surface, and has this inward `normal`.
    #[inline(always)]
    fn stop_at<L: Lanes>(
        &self,
        portal: &[Difference; 3],
        ray: Vector,
        normal: Vector,
        slop: f32,
    ) -> Verdict {
        let (corners, (normal, has_length)) =
            ([portal[0].point, portal[1].point, portal[2].point], normal.normalized());
        let closing = normal.dot(ray);
        let time = normal.dot(corners[0]) / closing;
        let (deep, apex) = (time + 1.25 * slop / closing, self.lowest::<L>(-normal).point);
        let (touch, sunk) = (ray * time, ray * deep - apex);

        let (mut is_proved, mut on_a, mut offset, mut total) =
            (has_length & (closing > 0.0), Vector::all(0.0), Vector::all(0.0), 0.0);
        for index in 0..3 {
            let (from, to) = (corners[(index + 1) % 3], corners[(index + 2) % 3]);
            let inward = (from - apex).cross(to - apex);
            is_proved &= -inward.dot(sunk) > slop * inward.abs().sum();
            let weight = math::max(normal.dot((from - touch).cross(to - touch)), 0.0);
            on_a = on_a + self.vertex_a(portal[index].vertices[0].into()) * weight;
            (offset, total) = (offset + (corners[index] - touch) * weight, total + weight);
        }
        let is_on_surface = offset.max_abs() <= AGREEMENT * self.grain * total && total > 0.0;
        if !(is_proved && is_on_surface && time > 0.0 && deep <= 1.0) {
            return Verdict::Unsure;
        }
        Verdict::Hit(Stop { time, normal, points: [on_a * total.inverse(); 2] })
    }

    #[inline(always)]
    fn by_steps<L: Lanes>(&self, motion: &Motion<Vector>, slop: f32) -> Option<Stop> {
        // Shapes that together are thinner than four slops could never sink deep enough to be stopped.
        let thickness =
            thickness::<L>(self.a, self.scales[0]) + thickness::<L>(self.b, self.scales[1]);
        let (radius, guess) =
            (math::max(slop + slop - thickness, self.radius), Cell::new(self.center));
        let separation = inlined!(|time: f32| {
            let found =
                self.shifted(motion.delta * time).separation::<L>(guess.get(), f32::INFINITY)?;
            guess.set(found.normal);
            Some(found)
        });
        let gap = inlined!(|time, _, _| separation(time).map_or(
            (motion.delta, f32::INFINITY),
            |found| (found.normal, found.distance - radius)
        ));
        let blocked = advance::<f32>(motion, slop, true, gap);
        let touch = blocked.lanes.then(inlined!(|| separation(math::max(blocked.time, 0.0))))??;
        Some(Stop {
            time: blocked.time,
            normal: blocked.normal,
            points: [touch.on_a, touch.on_b - touch.normal * self.radius],
        })
    }
}

/// The radius of the largest ball about the origin that fits inside.
#[inline(always)]
fn thickness<L: Lanes>(polytope: &Polytope, scale: f32) -> f32 {
    math::max(-polytope.nearest_plane::<L>(Vector::all(0.0), scale).1, 0.0)
}
