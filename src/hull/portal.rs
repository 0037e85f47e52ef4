//! The fast path of a sweep, with a pair in each lane.
//!
//! The cores touch when a ray from the origin enters their Minkowski difference. This finds a triangle of
//! differences that the ray passes through, and moves it toward the origin until it lies in the surface. That is
//! the portal refinement of Snethen, "XenoCollide" (2008).
//!
//! It answers only what it can prove: a miss by a plane that the ray stays clear of, and a hit by a tetrahedron
//! in which the ray gets deeper than the slop.

use core::mem::MaybeUninit;

use super::pair::{Frames, Pair};
use super::simplex::Corner;
use super::supports::Difference;
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::AGREEMENT;

/// The most steps in each of the two loops: finding a portal, and refining it.
const STEPS: usize = 24;

/// The result of the portal search. A lane that is in neither `hits` nor `misses` is undecided.
pub(super) struct Verdict<P: Lanes> {
    pub hits: P::Mask,
    pub misses: P::Mask,
    pub time: P,
    /// The unit normal of a hit, toward `b`.
    pub normal: Wide3<P>,
    pub on_a: Wide3<P>,
}

impl<P: Lanes> Frames<P> {
    /// Sweeps `b` by minus `ray` against `a`, in the `lanes`.
    #[inline(always)]
    pub(super) fn through_portal<'a, L: Lanes>(
        &self,
        pair: impl Fn(usize) -> &'a Pair<'a>,
        lanes: P::Mask,
        ray: Wide3<P>,
        slop: P,
        mut each_step: impl FnMut(),
    ) -> Verdict<P> {
        let mut memory = [[MaybeUninit::uninit(); _]; 2];
        let mut difference = Difference::new(self, pair, &mut memory);
        let mut lowest = inlined!(|direction, lanes| {
            each_step();
            difference.lowest::<L>(direction, lanes)
        });
        let (zero, nowhere) = (P::zero(), !P::everywhere());
        let mut verdict =
            Verdict { hits: nowhere, misses: nowhere, time: zero, normal: ray, on_a: ray };
        // Finds the lowest point along `direction`, and moves the lanes in which that proves a miss from `active` to
        // the verdict. The gap must exceed two slops, since thin shapes count as that much thicker.
        let mut probe = inlined!(|direction: Wide3<P>, active: &mut P::Mask| {
            let found = lowest(direction, *active);
            let gap = direction.dot(found.point) - direction.dot(ray).max(zero);
            let misses = *active & gap.gt((slop + slop) * direction.abs().sum());
            (verdict.misses, *active) = (verdict.misses | misses, *active & !misses);
            found
        });
        // Whether the ray passes on the right of the line from one point to the other.
        let is_right = inlined!(|from: &Corner<P>, to: &Corner<P>| ray
            .dot(from.point.cross(to.point))
            .lt(zero));

        // First enclose the ray, as it is seen along itself.
        let (mut active, mut enclosed) = (lanes, nowhere);
        let first = probe(ray, &mut active);
        let second = probe(ray.cross(first.point.cross(ray)), &mut active);
        let swaps = is_right(&first, &second);
        let [mut a, mut b, mut c] =
            [Corner::select(swaps, &second, &first), Corner::select(swaps, &first, &second), first];
        for _ in 0..STEPS {
            if active.none() {
                break;
            }
            let new = probe((b.point - a.point).cross(ray), &mut active);
            c = Corner::select(active, &new, &c);
            let (drops_a, drops_b) =
                (active & is_right(&b, &c), active & !is_right(&b, &c) & is_right(&c, &a));
            (a, b) = (Corner::select(drops_a, &c, &a), Corner::select(drops_b, &c, &b));
            (enclosed, active) = (enclosed | active & !(drops_a | drops_b), drops_a | drops_b);
        }

        let (mut active, mut arrived) = (enclosed, nowhere);
        for _ in 0..STEPS {
            if active.none() {
                break;
            }
            let normal = (b.point - a.point).cross(c.point - a.point);
            let new = probe(normal, &mut active);
            let arrives =
                active & normal.dot(a.point - new.point).le(self.grain * normal.max_abs());
            (arrived, active) = (arrived | arrives, active & !arrives);
            // Of the three triangles that the new corner makes, keep the one that the ray passes through.
            let is_left =
                inlined!(|corner: &Corner<P>| ray.cross(new.point).dot(corner.point).ge(zero));
            let (drops_b, drops_c) =
                (active & is_left(&c) & !is_left(&a), active & is_left(&a) & !is_left(&b));
            a = Corner::select(active & !(drops_b | drops_c), &new, &a);
            (b, c) = (Corner::select(drops_b, &new, &b), Corner::select(drops_c, &new, &c));
        }
        if !arrived.none() {
            let (normal, has_length) = (b.point - a.point).cross(c.point - a.point).normalized();
            verdict.normal = normal;
            self.prove(&mut verdict, [a, b, c], lowest(-normal, arrived).point, ray, slop);
            verdict.hits = verdict.hits & arrived & has_length;
        }
        verdict
    }

    /// Sets the verdict's hits, time and point from a `portal` that lies in the surface and has the verdict's normal. A
    /// hit needs the ray to get deeper than the slop within the tetrahedron of the portal and the `apex` opposite.
    #[inline(always)]
    fn prove(
        &self,
        verdict: &mut Verdict<P>,
        portal: [Corner<P>; 3],
        apex: Wide3<P>,
        ray: Wide3<P>,
        slop: P,
    ) {
        let (normal, zero) = (verdict.normal, P::zero());
        let closing = normal.dot(ray);
        let time = normal.dot(portal[0].point) / closing;
        let deep = time + slop.scale(1.25) / closing;
        let (touch, sunk) = (ray * time, ray * deep - apex);

        let mut hits = closing.gt(zero) & time.gt(zero) & deep.le(P::splat(1.0));
        let (mut on_a, mut offset, mut total) = (Wide3::all(zero), Wide3::all(zero), zero);
        for index in 0..3 {
            let (from, to) = (portal[(index + 1) % 3].point, portal[(index + 2) % 3].point);
            let inward = (from - apex).cross(to - apex);
            hits = hits & (-inward.dot(sunk)).gt(slop * inward.abs().sum());
            let weight = normal.dot((from - touch).cross(to - touch)).max(zero);
            on_a = on_a + portal[index].on_a * weight;
            (offset, total) = (offset + (portal[index].point - touch) * weight, total + weight);
        }
        let is_on_surface =
            offset.max_abs().le(self.grain.scale(AGREEMENT) * total) & total.gt(zero);
        (verdict.hits, verdict.time, verdict.on_a) =
            (hits & is_on_surface, time, on_a * total.inverse());
    }
}
