//! From the frame of the pair in each lane, back to the world.

use super::convex::PosedCore;
use super::pair::{Pair, gather};
use super::patch::Patch;
use crate::kernel::{WideManifold, WidePoint, WideSeparation};
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::GRAIN;

pub(super) struct ToWorld<P> {
    anchor: Wide3<P>,
    offset: Wide3<P>,
    axes: [Wide3<P>; 3],
    unit: P,
    radii: [P; 2],
}

impl<P: Lanes> ToWorld<P> {
    /// Gathers the frame of each lane's pair. `hull` gives that pair's first body.
    #[inline(always)]
    pub(super) fn new<'a>(
        hull: impl Fn(usize) -> &'a PosedCore<'a>,
        pair: impl Fn(usize) -> &'a Pair<'a>,
    ) -> Self {
        Self {
            anchor: gather!(vector hull.anchor),
            offset: gather!(vector hull.offset),
            axes: gather!(axes hull.axes),
            unit: gather!(pair.unit),
            radii: [gather!(pair.radii[0]), gather!(pair.radii[1])],
        }
    }

    #[inline(always)]
    fn point(&self, point: Wide3<P>) -> Wide3<P> {
        self.anchor + (self.offset + (point * self.unit).combine(&self.axes))
    }

    /// Converts the separation of the `cores` in the pair's frame to that of the whole shapes in the world.
    #[inline(always)]
    pub(super) fn separation(&self, cores: &WideSeparation<P>) -> WideSeparation<P> {
        let ([of_a, of_b], radius) = (self.radii, self.radii[0] + self.radii[1]);
        WideSeparation {
            distance: (cores.distance - radius) * self.unit,
            normal: cores.normal.combine(&self.axes),
            on_a: self.point(cores.on_a + cores.normal * of_a),
            on_b: self.point(cores.on_b - cores.normal * of_b),
            grain: (cores.grain + radius.scale(GRAIN)) * self.unit,
        }
    }

    /// Converts `patch` to a manifold in the world, where `separation` already is. If that has an infinite distance,
    /// the patch's deepest point gives one.
    #[inline(always)]
    pub(super) fn manifold(
        &self,
        patch: &Patch<P>,
        separation: &WideSeparation<P>,
        margin: P,
    ) -> WideManifold<P> {
        let point = inlined!(|slot: usize| WidePoint {
            position: self.point(patch.points[slot].place.combine(&patch.axes)),
            distance: patch.points[slot].distance * self.unit,
            id: patch.id(slot),
        });
        let (deepest, is_known) = (point(0), separation.distance.lt(P::splat(f32::INFINITY)));
        let (on_a, distance) =
            (deepest.position, P::select(is_known, separation.distance, deepest.distance));
        let separation = WideSeparation {
            distance,
            on_a,
            on_b: on_a + separation.normal * distance,
            ..*separation
        };
        WideManifold::new(&separation, deepest.id, [point(1), point(2), point(3)], margin)
    }
}
